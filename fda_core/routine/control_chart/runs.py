"""The runs of a control chart: which are of one check sample, and which scans are one run."""

import unicodedata

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.errors import DataError
from fda_core.routine.order import FEWEST_BASELINE, are_stable, date_columns, stable_by_value
from fda_core.samples.dates import holds_dates
from fda_core.samples.group_rules import BY_ID
from fda_core.samples.grouping import group_new_spectra
from fda_core.samples.groups import joined
from fda_core.samples.labels import holds_text
from fda_core.samples.replicates import stems
from fda_core.spectra import Spectra

ALL_ROWS = "all"  # as the check sample: every spectrum is a run of one sample


def _plain(name: object) -> str:
    """A name that is typed anew each day varies in its case, its spaces and a full stop at its end."""
    return "".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).rstrip(".")


def _numbered(names: pd.Series | pd.Index) -> Ints:
    return pd.factorize(names.map(_plain))[0]


def _names(spectra: Spectra) -> list[pd.Series]:
    """All that may name a check sample: the ids, those without their running numbers, and the columns of text."""
    ids = pd.Series(spectra.samples.index.astype(str))
    texts = [column for _, column in spectra.samples.items() if holds_text(column) and not holds_dates(column)]
    by_id = [] if holds_dates(ids) else [ids, pd.Series(stems(ids.tolist()))]
    return [each.astype(str).str.strip().groupby(_numbered(each)).transform("first") for each in (*by_id, *texts)]


def recurring_names(spectra: Spectra) -> list[str]:
    """The names that come back often enough to be a check sample's."""
    counts = [each.value_counts() for each in _names(spectra)]
    return list(dict.fromkeys(name for each in counts for name in each.index[each > FEWEST_BASELINE]))


def rows_of_check_sample(spectra: Spectra, name: str) -> Mask:
    for names in _names(spectra):
        if (is_named := (names.map(_plain) == _plain(name)).to_numpy()).sum() > 1:
            return is_named
    if name != ALL_ROWS:
        raise DataError(f"No sample called {name!r} comes back in these spectra. If all are one sample, give 'all'.")
    return np.ones(len(spectra), dtype=bool)


def _usual_step(predicted: Floats, numbers: Ints) -> float:
    """Between two runs of one sample. Unlike their spread, it hardly grows with a drift."""
    return float(pd.Series(predicted).groupby(numbers).diff().abs().median())


def number_samples(spectra: Spectra, reference: Floats, predicted: Floats, error: float, groups: str | None) -> Ints:
    """Number each run's sample, by `groups` or ids. Readers take no column of a few names for ids, so two signs help.

    Many runs with very few reference values are of that many samples. Without reference values, a column names
    stable samples if the predictions under each name are closer than the calibration's `error`. Dates name no sample.
    """
    if groups is not None:
        return group_new_spectra(spectra, groups).ids
    dates = date_columns(spectra)
    by_id = (
        np.arange(len(spectra))
        if BY_ID in dates
        else joined(group_new_spectra(spectra).ids, _numbered(spectra.samples.index))
    )
    if are_stable(by_id):
        return by_id
    is_known = ~np.isnan(reference)
    if is_known.any():
        by_value = stable_by_value(reference) if is_known.all() else None
        return by_id if by_value is None else by_value
    columns = [column for name, column in spectra.samples.items() if name not in dates and not column.hasnans]
    by_column = [_numbered(column) for column in columns]
    stable = [numbers for numbers in by_column if are_stable(numbers) and _usual_step(predicted, numbers) < error]
    if not stable:
        return by_id
    # An operator or a month parts the runs too, but each part would have a baseline of its own, and hide a drift.
    closest = min(_usual_step(predicted, numbers) for numbers in stable)
    return min((numbers for numbers in stable if _usual_step(predicted, numbers) <= 2 * closest), key=np.max)


def runs_of(samples: Ints, when: pd.Series, is_dated: bool) -> Ints:
    """Number the runs. Scans of one sample straight after each other are one run.

    Stable samples are the exception where days or run numbers tell their scans apart, and so is one sample alone.
    """
    if not samples.any():
        return pd.factorize(when)[0]
    is_new = np.r_[True, samples[1:] != samples[:-1]]
    if is_dated:
        days = when.dt.normalize() if pd.api.types.is_datetime64_any_dtype(when) else when
        is_new_day = is_new | days.ne(days.shift()).to_numpy()
        if are_stable(samples[is_new_day]):
            is_new = is_new_day
    return np.cumsum(is_new) - 1
