"""A column of the samples as the horizontal axis of a plot of results."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fda_core._base.errors import DataError
from fda_core.plots.style import axis, label
from fda_core.samples.dates import holds_dates, read_dates


class Horizontal(NamedTuple):
    """Each spectrum's place on the axis, or a missing value; the axis's settings; and what a reader must know."""

    places: pd.Series
    axis: dict[str, Any]
    note: str = ""


def horizontal(count: int, column: pd.Series | None) -> Horizontal:
    """Lay out `count` spectra by a column's dates, numbers or labels. Without one, they stand in run order."""
    if column is None:
        return Horizontal(pd.Series(np.arange(1, count + 1)), axis("Spectrum, in run order"))
    column = column.reset_index(drop=True)
    title, known = str(column.name), column.dropna()
    note = f"{count - len(known):,} with nothing in {title} are not drawn." if len(known) < count else ""
    if holds_dates(known):
        try:
            dates = read_dates(known).set_axis(known.index)
        except DataError:
            note = f"{note} The dates are unclear, so they stand as text, in run order. Write them as 2026-03-31."
        else:
            return Horizontal(dates.reindex(column.index), axis(title), note)
    if column.dtype.kind in "iuf":
        return Horizontal(column, axis(title), note)
    return Horizontal(known.map(label).reindex(column.index), _categories(title, known), note.strip())


def _categories(title: str, labels: pd.Series) -> dict[str, Any]:
    in_run_order = [label(each) for each in labels.unique()]
    return axis(title, type="category", categoryorder="array", categoryarray=in_run_order)
