"""Which samples share a circumstance, such as a year, a lot or an instrument. Unlike replicates, they are different."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from fda_core._base.arrays import Ints, Mask
from fda_core._base.errors import DataError
from fda_core.samples.dates import UnclearDates, holds_dates, read_dates
from fda_core.samples.headings import words
from fda_core.samples.labels import with_one_spelling
from fda_core.samples.replicates import MOST_SCANS
from fda_core.spectra import Spectra

NO_BATCHES = "none"
UNLABELLED = "(no label)"
PERIODS = {"year": "Y", "quarter": "Q", "month": "M", "week": "W", "day": "D"}  # the longest first, with pandas' codes
CYCLES = {"month": 12, "week": 53}  # their numbers start again each year
ENOUGH_PERIODS = 4  # dates are cut into the longest periods that give so many batches
# What a batch is called, with the words of a heading that say so. Only those of the first kind follow each other.
IN_TIME = {
    "year": {"year", "jahr", "annee", "vintage"},
    "season": {"season", "saison", "harvest", "campaign"},
    "month": {"month", "monat"},
    "week": {"week", "woche", "semaine", "semana"},
    "day": {"day", "jour"},
    "lot": {"lot", "lote", "lotto"},
    "batch": {"batch", "session"},
}
SIDE_BY_SIDE = {
    "site": {"site", "location", "farm", "orchard", "standort"},
    "instrument": {"instrument", "spectrometer", "device"},
    "study": {"study", "trial", "experiment"},
}
# A heading with any other word may name something that was measured, as "yield per day" does.
PLAIN_WORDS = {"id", "no", "nr", "number", "code", "name", "#", "of", "production", "crop", "sampling", "measurement"}


@dataclass(frozen=True, eq=False)
class Batching:
    """The batch of each spectrum.

    Attributes
    ----------
    by : a column, or a period of one, such as "month of date"
    noun : what one batch is called, as in "a new year"
    ids : (n,), positions in `names`
    names : the earliest first if the batches are ordered, and otherwise as they appear
    is_ordered : whether one batch follows another in time
    """

    by: str
    noun: str
    ids: Ints
    names: tuple[str, ...]
    is_ordered: bool

    @property
    def labels(self) -> pd.Series:
        """The name of each spectrum's batch. They sort as the batches do."""
        return pd.Series(pd.Categorical.from_codes(self.ids, pd.Index(self.names)), name=self.by)

    @property
    def is_labelled(self) -> Mask:
        """Which spectra have a batch. Any other may belong to any of them."""
        return (np.array(self.names) != UNLABELLED)[self.ids]

    def of_means(self, row_of_scan: Ints) -> Self:
        """Give the batches of the scans' means. A mean of scans from several batches has none."""
        by_mean = pd.Series(self.ids).groupby(row_of_scan)
        ids, is_mixed = by_mean.first().to_numpy(), by_mean.nunique().to_numpy() > 1
        if not is_mixed.any():
            return replace(self, ids=ids)
        names = tuple(dict.fromkeys([*self.names, UNLABELLED]))
        return replace(self, ids=np.where(is_mixed, len(names) - 1, ids), names=names, is_ordered=False)


def column_and_period(by: str | None, columns: Collection[str]) -> tuple[str | None, str | None]:
    """Take a choice of batches apart. The column is None if the choice names none of these.

    >>> column_and_period("month of date", ["date"]), column_and_period("none", ["date"])
    (('date', 'month'), (None, None))
    """
    if by in columns:
        return by, None
    period, _, column = str(by).partition(" of ")
    return (column, period) if period in PERIODS and column in columns else (None, None)


def batch_spectra(spectra: Spectra, by: str) -> Batching | None:
    """Put the spectra in batches by a column or a period of one. Empty cells come last, as `UNLABELLED`."""
    name, period = column_and_period(by, spectra.samples.columns)
    if name is None and by == NO_BATCHES:
        return None
    column = spectra.column(by if name is None else name).reset_index(drop=True)  # refuses a column that is not there
    cells = column.dropna()
    noun = period or _noun(column) or "batch"
    if (dates := _dates(cells, is_required=period is not None)) is not None:
        noun = period or "day"
        periods = dates.dt.tz_localize(None).dt.to_period(PERIODS[noun])
        labels, order = periods.astype(str), periods.dt.start_time
    else:
        labels = with_one_spelling(cells).astype(str).str.removesuffix(".0")
        order = None if noun in SIDE_BY_SIDE else _places_in_time(labels, CYCLES.get(noun))
    names = (labels if order is None else labels[order.sort_values(kind="stable").index]).unique().tolist()
    is_ordered = order is not None and not column.hasnans
    names += [UNLABELLED] if column.hasnans else []
    ids = pd.Index(names).get_indexer(labels.reindex(column.index, fill_value=UNLABELLED))
    return Batching(by, noun, ids.astype(np.int64), tuple(names), is_ordered)


def names_batches(column: pd.Series) -> bool:
    """Whether a column holds dates, or has the heading of a batch and no fractions that would show it measured."""
    is_measured = column.dtype.kind == "f" and (column.dropna() % 1 != 0).any()
    return (_noun(column) is not None and not is_measured) or holds_dates(column)


def batch_choices(spectra: Spectra, other_uses: Collection[str] = ()) -> list[Batching]:
    """List the ways in which the columns' headings and dates offer to form two batches or more."""
    found = []
    for name, column in spectra.samples.items():
        if name in other_uses or not names_batches(column):
            continue
        has_dates = _dates(column.reset_index(drop=True).dropna(), is_required=False) is not None
        found += [
            batch_spectra(spectra, by) for by in ([f"{each} of {name}" for each in PERIODS] if has_dates else [name])
        ]
    return [each for each in found if each and len(set(each.names) - {UNLABELLED}) > 1]


def evident_batches(spectra: Spectra, group_ids: Ints, other_uses: Collection[str] = ()) -> Batching | None:
    """Take the batches that a column evidently marks: of several, the largest of which there are enough."""

    def hold_several_samples(batching: Batching) -> bool:
        by_batch = pd.Series(group_ids).groupby(batching.ids)
        return bool(by_batch.nunique().median() > 1 or by_batch.size().median() > MOST_SCANS)

    def doubts(batching: Batching) -> tuple[int, int]:
        count = len(batching.names)
        return max(ENOUGH_PERIODS - count, 0), count

    return min(filter(hold_several_samples, batch_choices(spectra, other_uses)), key=doubts, default=None)


def unreadable_dates(spectra: Spectra) -> list[str]:
    """Say of each column that is meant as dates, but cannot be cut into periods, why that is."""
    causes = []
    for _, column in spectra.samples.select_dtypes(exclude="number").items():
        try:
            if holds_dates(column):
                _dates(column.reset_index(drop=True).dropna(), is_required=True)
        except DataError as error:
            causes.append(str(error))
    return causes


def _noun(column: pd.Series) -> str | None:
    nouns = IN_TIME | SIDE_BY_SIDE
    own = set(words(str(column.name))) - PLAIN_WORDS
    if not own <= set().union(*nouns.values()):
        return None
    return next((noun for noun, known in nouns.items() if own & known), None)


def _dates(cells: pd.Series, *, is_required: bool) -> pd.Series | None:
    """Read the cells as dates. Unless they are required, those that cannot be read are labels like any other."""
    is_numbered = pd.api.types.is_numeric_dtype(cells) and _noun(cells) not in (None, "day")
    if is_numbered and not is_required:  # lot 45001 is no day of Excel's
        return None
    try:
        dates = read_dates(cells) if holds_dates(cells) else cells
    except DataError as error:
        if not is_required:
            return None
        if isinstance(error, UnclearDates):
            readings = ", or ".join(error.readings.values())
            raise DataError(f"The dates in {cells.name!r} may run from {readings}. Write them as 2026-03-31.") from None
        raise
    if pd.api.types.is_datetime64_any_dtype(dates):
        return dates.set_axis(cells.index)
    if is_required:
        raise DataError(f"The column {cells.name!r} holds no dates to cut into periods. Name the column alone.")
    return None


def _places_in_time(labels: pd.Series, cycle: int | None) -> pd.Series | None:
    """Give numbers that sort the labels, where these differ in one number alone, or in a year and one more.

    >>> labels = pd.Series(["W51", "W52", "W1"])
    >>> _places_in_time(labels, 53).tolist(), _places_in_time(pd.Series(["2023/24", "2021/22"]), None).tolist()
    ([51.0, 52.0, 54.0], [2023.0024, 2021.0022])
    """
    parts = labels.str.extract(r"^(\D*)(?:((?:19|20)\d\d)\D+)?(\d+)(\D*)$")
    year, number = parts[1].astype(float), parts[2].astype(float)
    if number.hasnans or parts[0].nunique() != 1 or parts[3].nunique() != 1:
        return None
    if year.notna().any():
        return None if year.hasnans else year + number / max(10_000, 1 + number.max())
    present = np.unique(number)
    gaps = np.diff(present)
    if cycle and present[-1] <= cycle and gaps.max(initial=0) > cycle / 2:  # they run over the new year
        return number.where(number > present[gaps.argmax()], number + cycle)
    return number
