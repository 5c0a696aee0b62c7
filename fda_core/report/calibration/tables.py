"""Tables of predicted numbers, for a file and for a reader, in each target's unit and decimals."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from fda_core._base.display import FEWEST_ERROR_DIGITS, UNDEFINED, Display, decimals_for, number
from fda_core._base.errors import DataError
from fda_core.calibration.check import CHECK_FIGURES, Check
from fda_core.calibration.columns import COLUMNS, DISTANCE_COLUMNS, column_name, joined
from fda_core.calibration.limits import overall_results
from fda_core.calibration.predictions import Predictions, overall_doubts
from fda_core.plots.style import r_squared
from fda_core.report.tables import unused_name
from fda_core.samples.columns import names_codes
from fda_core.samples.spellings import as_typed, has_leading_zero, kept_spellings

BOUNDS = ("lower", "upper")
NUMBERS = ("prediction", *BOUNDS, "reference", "residual")
HEADINGS = {
    "result": "Result",
    "prediction": "Prediction",
    "lower": "Lower",
    "upper": "Upper",
    "reference": "Reference",
    "residual": "Residual",
    "covered": "In interval",
    "in_domain": "Trusted",
    "reason": "Why not",
}
DISTANCE_HEADINGS = {
    "t2": "T²",
    "t2_limit": "T² limit",
    "q": "Q",
    "q_limit": "Q limit",
    "peak": "Peak",
    "peak_limit": "Peak limit",
    "raw_ratio": "Raw / limit",
}
DISTANCE_DECIMALS = 2
EXACT_DECIMALS = 6  # of a step of the last decimal; a bound that is nearer to a step than that lies on it
ROUNDING = 1e-9  # a bias below this share of the error is what rounding leaves after a correction


def _error_decimals(errors: pd.Series, display: Display) -> int:
    """The target's decimals, or as many more as keep the usual error from reading as none."""
    sizes = np.abs(errors.to_numpy(dtype=float))
    sizes = sizes[np.isfinite(sizes)]
    usual = float(np.median(sizes)) if len(sizes) else 0.0
    return max(display.decimals, decimals_for(usual, FEWEST_ERROR_DIGITS if display.is_chosen else 1))


def _decimals(table: pd.DataFrame, display: Display) -> dict[str, int]:
    decimals = {name: display.decimals for name in NUMBERS if name in table}
    if "residual" in table:
        decimals["residual"] = _error_decimals(table["residual"], display)
    return decimals


def _rounded(table: pd.DataFrame, display: Display) -> pd.DataFrame:
    """Round predictions to the decimals that the user chose, if any. Bounds go outward, so no interval shrinks."""
    if not display.is_chosen:
        return table
    scale = 10.0**display.decimals
    columns = {
        "prediction": table["prediction"].map(lambda value: round(value, display.decimals)),
        "lower": np.floor((table["lower"] * scale).round(EXACT_DECIMALS)) / scale,
        "upper": np.ceil((table["upper"] * scale).round(EXACT_DECIMALS)) / scale,
    }
    if "residual" in table:
        columns["residual"] = table["residual"].round(_error_decimals(table["residual"], display))
    return table.assign(**{name: values.to_numpy() + 0.0 for name, values in columns.items()})  # no zero has a sign


def _for_file(table: pd.DataFrame, display: Display | None) -> tuple[pd.DataFrame, dict[str, int]]:
    table = table.replace({name: {np.inf: np.nan, -np.inf: np.nan} for name in BOUNDS})
    if limits := table.attrs.get("limits"):
        low, high = (np.nan if limit is None else limit for limit in limits)
        table = table.assign(low_limit=low, high_limit=high)
    if display is None:
        return table, {}
    rounded = _rounded(table, display)
    return rounded.assign(unit=display.unit) if display.unit else rounded, _decimals(table, display)


def file_table(table: pd.DataFrame, display: Display | None) -> pd.DataFrame:
    """Lay out one target's predictions for a file. The distances come after all that a reader wants first."""
    whole = _with_level(*_for_file(table, display))
    return whole[sorted(whole, key=lambda name: name in DISTANCE_COLUMNS)]


def joined_file_table(tables: Mapping[str, pd.DataFrame], displays: Mapping[str, Display]) -> pd.DataFrame:
    """Lay out several targets' predictions for a file, between each spectrum's overall result and verdict."""
    parts = {}
    decimals: dict[str, int] = {}
    for target, table in tables.items():
        parts[target], own = _for_file(table, displays.get(target))
        decimals |= {column_name(target, name): count for name, count in own.items()}
    whole = _with_level(joined(parts), decimals)
    if len(tables) > 1:
        if (results := overall_results(tables)) is not None:
            whole.insert(0, unused_name("result", whole), results.array)
        doubts = overall_doubts(tables)
        whole[unused_name("in_domain", whole)] = (doubts == "").array
        whole[unused_name("reason", whole)] = doubts.array
    return whole


def _with_level(table: pd.DataFrame, decimals: dict[str, int]) -> pd.DataFrame:
    if "level" in table.attrs:
        table = table.assign(**{unused_name("level", table): table.attrs["level"]})
    name = table.index.name
    table = table.rename_axis(unused_name("sample", table) if name is None or name in table else name)
    table.attrs["decimals"] = decimals
    return table


def renamed_apart(samples: pd.DataFrame, taken: Iterable[str]) -> pd.DataFrame:
    """Rename the samples' columns that could be mistaken for results, in this table or in one with limits."""
    reserved = {*taken, *COLUMNS, "level"}
    headings: list[str] = []
    for name in map(str, samples.columns):
        headings.append(unused_name(name, {*reserved, *headings, *samples}) if name in reserved else name)
    return pd.DataFrame(
        {heading: _as_in_file(column).array for heading, (_, column) in zip(headings, samples.items(), strict=True)},
        samples.index,
    )


def _as_in_file(column: pd.Series) -> pd.Series:
    """Give codes as they were typed, since a LIMS would not find the lot 007 under 7. Amounts stay numbers."""
    if names_codes(str(column.name)) or any(map(has_leading_zero, kept_spellings(column))):
        with suppress(DataError):  # one number was typed in two ways
            return as_typed(column)
    return column


def with_other_columns(table: pd.DataFrame, samples: pd.DataFrame | None) -> pd.DataFrame:
    """Put the samples' other columns last, so that the results stay where programs look for them."""
    whole = table.copy()
    if samples is not None:
        for name, column in renamed_apart(samples, [str(table.index.name), *table]).items():
            whole[name] = column.array
    return whole


def _for_reader(columns: list[tuple[str, pd.Series, int | None]], index: pd.Index) -> pd.DataFrame:
    """Build a table from each column's heading, values and decimals. ``attrs["decimals"]`` has those of numbers."""
    cells: dict[str, object] = {"Sample": index.astype(str)}
    decimals = {}
    for heading, values, count in columns:
        name = unused_name(heading, cells)
        cells[name] = values.array
        if count is not None:
            cells[name] = values.where(np.isfinite(values)).to_numpy()
            decimals[name] = count
    table = pd.DataFrame(cells)
    table.attrs["decimals"] = decimals
    return table


def details_of(table: pd.DataFrame, display: Display, *, with_distances: bool = False) -> pd.DataFrame:
    """Put one target's predictions under plain headings, a row a spectrum."""
    decimals = _decimals(table, display)
    rounded = _rounded(table, display)
    columns = [
        (display.heading(heading) if name == "prediction" else heading, rounded[name], decimals.get(name))
        for name, heading in HEADINGS.items()
        if name in table
    ]
    if with_distances:
        known = [name for name in DISTANCE_HEADINGS if table[name].notna().any()]
        columns[-1:-1] = [(DISTANCE_HEADINGS[name], table[name], DISTANCE_DECIMALS) for name in known]
    return _for_reader(columns, table.index)


def overview_of(predictions: Predictions, displays: Mapping[str, Display]) -> pd.DataFrame:
    """List every target's prediction with half the width of its interval, and one verdict for the spectrum."""
    columns: list[tuple[str, pd.Series, int | None]] = []
    if (results := predictions.results()) is not None:
        columns.append((HEADINGS["result"], results, None))
    for target, table in predictions.tables.items():
        display = displays[target]
        margin = table["upper"] - table["prediction"]
        columns.append((display.label, _rounded(table, display)["prediction"], display.decimals))
        columns.append((f"± {target}", margin, _error_decimals(margin, display)))
        if "result" in table:
            columns.append((f"{target} result", table["result"], None))
    doubts = predictions.doubts()
    columns += [(HEADINGS["in_domain"], doubts == "", None), (HEADINGS["reason"], doubts, None)]
    return _for_reader(columns, doubts.index)


def check_figures(check: Check, display: Display) -> dict[str, str]:
    figures = dict(check.figures)
    if abs(figures["bias"]) < ROUNDING * figures["rmsep"]:
        figures["bias"] = 0.0
    texts = {name: display.with_unit(display.error(value)) for name, value in figures.items()}
    texts["slope"] = number(figures["slope"], 4)
    texts["r2"] = r_squared(figures["r2"])
    texts["coverage"] = f"{figures['coverage']:.1%}" if pd.notna(figures["coverage"]) else UNDEFINED
    return {CHECK_FIGURES[name].label: text for name, text in texts.items()}
