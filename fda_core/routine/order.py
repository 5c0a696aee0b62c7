"""The order in which spectra were run, and which of them are one check sample."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints
from fda_core._base.errors import DataError
from fda_core.notes.phrases import quoted
from fda_core.samples.columns import code_columns
from fda_core.samples.dates import DATE_FORMATS, holds_dates, read_dates
from fda_core.samples.group_rules import BY_ID
from fda_core.samples.grouping import Grouping, group_spectra
from fda_core.samples.headings import words
from fda_core.spectra import Spectra

FILE_ORDER = "file"  # as the spectra stand
RUN_ORDER = "run"  # the same, unless a column has that name
MOST_STABLE = 3  # samples that are known by their reference values alone
FEWEST_BASELINE = 5  # runs of a stable sample that give its usual prediction
BY_VALUE = "reference value"


class Order(NamedTuple):
    by: str  # a column, `BY_ID` or `FILE_ORDER`
    rows: Ints  # from first to last
    when: pd.Series  # of each of those: a date, or a number


def _column(spectra: Spectra, name: str) -> pd.Series:
    if name == BY_ID and name not in spectra.samples:
        return spectra.samples.index.astype(str).to_series(name=name)
    return spectra.column(name)


def date_columns(spectra: Spectra) -> list[str]:
    """The columns that hold dates. The ids count as one, since a reader takes dates that all differ for ids."""
    # An id that comes back again and again names a check sample, and a date in it is that of its lot.
    ids = [] if are_stable(pd.factorize(spectra.samples.index.astype(str))[0]) else [BY_ID]
    return [name for name in dict.fromkeys([*spectra.samples, *ids]) if holds_dates(_column(spectra, name))]


def _sorted_by(spectra: Spectra, by: str, date_format: str | None) -> Order:
    if by in (FILE_ORDER, RUN_ORDER) and by not in spectra.samples:
        return Order(FILE_ORDER, np.arange(len(spectra)), pd.Series(np.arange(1, len(spectra) + 1)))
    column = _column(spectra, by)
    if column.hasnans:
        sample = column.index[column.isna()][0]
        raise DataError(
            f"Sample {sample} has nothing in {by!r}. Fill it in, leave it out, or take the order of the file."
        )
    when = read_dates(column, date_format).sort_values(kind="stable")
    return Order(by, when.index.to_numpy(), when.reset_index(drop=True))


def order_of(spectra: Spectra, by: str | None = None, date_format: str | None = None) -> Order:
    """Sort by a column. By default, by the dates, or else by run numbers, or else not at all. Ties stay as they are."""
    if date_format is not None and date_format not in list(DATE_FORMATS):
        raise DataError(f"The date format must be one of {quoted(DATE_FORMATS)}, but it is {date_format!r}.")
    if by is not None:
        return _sorted_by(spectra, by, date_format)
    numbers = [name for name in code_columns(spectra.samples) if RUN_ORDER in words(str(name))]
    orders = [_sorted_by(spectra, name, date_format) for name in date_columns(spectra) or numbers or [FILE_ORDER]]
    finest = max(orders, key=lambda order: order.when.nunique())
    for other in orders:
        if not other.when.set_axis(other.rows)[finest.rows].is_monotonic_increasing:
            raise DataError(
                f"{quoted([finest.by])} and {quoted([other.by])} put the runs in different orders. Choose the order."
            )
    return finest


def known_turns(spectra: Spectra, by: str | None = None, date_format: str | None = None) -> Ints | None:
    """Each spectrum's place in the order of the runs. None unless that order was named, or a column gives it."""
    order = order_of(spectra, by, date_format)
    return None if by is None and order.by == FILE_ORDER else np.argsort(order.rows)


def are_stable(samples: Ints) -> bool:
    """Whether most runs are of samples that come back often enough to be set against their own past."""
    return bool(np.median(np.bincount(samples)[samples]) > FEWEST_BASELINE)


def stable_by_value(reference: Floats) -> Ints | None:
    """Number the samples where many spectra have very few reference values: they are scans of that many samples."""
    values, numbers = np.unique(reference, return_inverse=True)
    return numbers if len(values) <= MOST_STABLE and are_stable(numbers) else None


def group_checked(spectra: Spectra, target: str, reference: Floats, groups: str | None) -> Grouping:
    """Group spectra that all have reference values. A check sample is one sample, whatever its runs are called."""
    numbers = stable_by_value(reference) if groups is None else None
    return group_spectra(spectra, [target], groups) if numbers is None else Grouping(spectra, BY_VALUE, numbers)
