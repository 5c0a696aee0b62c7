"""Colouring points by a column of the samples: on a scale for amounts, and with a legend for classes."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

from fda_core._base.arrays import Ints
from fda_core._base.display import number
from fda_core.plots.style import GREY, PALETTE, color_scale, label

SYMBOLS = ("circle", "diamond", "square", "triangle-up")
MOST_IN_LEGEND = 12
LEGEND_CHARACTERS = 20
NO_VALUE = "no value"


def is_scale(column: pd.Series) -> bool:
    """Whether a column holds amounts, and not the names or numbers of a few classes."""
    return pd.api.types.is_numeric_dtype(column) and column.nunique() > len(PALETTE)


def class_styles(column: pd.Series) -> dict[Any, dict[str, str]]:
    """Each class's colour and symbol, in the order of the classes."""
    classes = pd.factorize(column, sort=True)[1]
    styles = itertools.cycle(itertools.product(SYMBOLS, PALETTE))
    return {name: {"color": color, "symbol": symbol} for name, (symbol, color) in zip(classes, styles, strict=False)}


def class_name(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def colored_parts(rows: Ints, colors: pd.Series, missing: str = NO_VALUE) -> list[tuple[str, Ints, dict[str, Any]]]:
    """Give a name for the legend, some of the rows and their markers, for each trace. `rows` count in `colors`."""
    has_value = colors.notna().to_numpy()[rows]
    known = rows[has_value]
    parts: list[tuple[str, Ints, dict[str, Any]]] = [(missing, rows[~has_value], {"color": GREY, "opacity": 0.5})]
    if is_scale(colors):
        values = colors.to_numpy(dtype=float, na_value=np.nan)
        scale = color_scale(colors.name, np.nanmin(values), np.nanmax(values))
        return [*parts, ("", known, scale | {"color": values[known], "showscale": True})]
    styles = class_styles(colors)
    own = colors.iloc[known]
    if len(styles) > MOST_IN_LEGEND:
        return [*parts, ("", known, {key: [styles[name][key] for name in own] for key in ("color", "symbol")})]
    return parts + [
        (class_name(name)[:LEGEND_CHARACTERS], known[(own == name).to_numpy()], style) for name, style in styles.items()
    ]


def value_text(value: Any, missing: str = NO_VALUE) -> str:
    """Write a point's value for its label."""
    if pd.isna(value):
        return missing
    return number(value, 4) if isinstance(value, float) and value % 1 else label(class_name(value))
