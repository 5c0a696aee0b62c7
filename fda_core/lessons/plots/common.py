"""What the lessons' plots and tables share."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats
from fda_core._base.display import number
from fda_core.plots.style import ORANGE, VERMILION, points

LOG_TICKS = {"type": "log", "dtick": "D2", "tickformat": "~g"}
HEADINGS = {
    "candidates": "Among",
    "kept": "Kept",
    "variables": "Our variables",
    "kernels": "Our kernels",
    "seconds": "Our time (s)",
    "cv_nmse": "Our 10-fold NMSE",
    "nmse": "Our test NMSE",
    "published_nmse": "Published NMSE, grass",
    "published_variables": "Published variables",
    "published_tecator_nmse": "Published NMSE, Tecator",
    "published_wine_nmse": "Published NMSE, wine",
    "published_time": "Published time, grass",
}
COUNTS = {"candidates", "kept", "variables", "kernels", "published_variables"}


def here(x: float, y: float, name: str = "now") -> dict[str, Any]:
    """A ring around the point that the controls stand at."""
    ring = {"symbol": "circle-open", "line": {"width": 3}}
    return points([x], [y], name, VERMILION, size=17, marker=ring, cliponaxis=False)


def star(x: float, y: float, name: str) -> dict[str, Any]:
    """A star on the best point of a curve."""
    return points([x], [y], name, ORANGE, size=14, marker={"symbol": "star"})


def segments(starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Return the x and y of one broken line that joins each start to its end. Both have the shape (n, 2)."""
    x, y = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2).T
    return x, y


def bars(
    names: ArrayLike, values: ArrayLike, color: str | list[str], digits: int = 2, **settings: Any
) -> dict[str, Any]:
    """Bars with their values written on them."""
    text = {"texttemplate": f"%{{y:.{digits}f}}", "textposition": "outside", "cliponaxis": False}
    return {"type": "bar", "x": names, "y": values, "marker": {"color": color}, "showlegend": False} | text | settings


def padded(*values: ArrayLike, share: float = 0.06) -> tuple[float, float]:
    """An axis range that holds all the values."""
    low = min(np.min(each) for each in values)
    high = max(np.max(each) for each in values)
    margin = share * (high - low)
    return float(low - margin), float(high + margin)


def _text(column: pd.Series) -> pd.Series:
    if column.name in COUNTS:
        return column.map(lambda count: "–" if pd.isna(count) else f"{count:,.0f}")
    if not pd.api.types.is_numeric_dtype(column):
        return column
    if str(column.name).startswith("published"):  # with the digits that were published
        return column.map(lambda value: "–" if pd.isna(value) else f"{value:g}")
    return column.map(number)


def shown_table(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that have a heading, in the order of `HEADINGS`, as text."""
    return pd.DataFrame({heading: _text(table[name]) for name, heading in HEADINGS.items() if name in table})
