"""What the samples' columns hold: codes, groups, classes or reference values."""

import re

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Mask
from fda_core._base.checks import LARGEST_VALUE
from fda_core._base.errors import DataError
from fda_core.samples import headings as labels
from fda_core.samples.labels import (
    FEWEST_IN_CLASS,
    MOST_CLASSES,
    holds_text,
    holds_typed_numbers,
    is_text_type,
    read_labels,
)
from fda_core.spectra import Spectra

# A counter may skip a few numbers, and a few samples may have more or fewer scans than the rest.
MIN_REGULAR_SHARE = 0.8
# Serial numbers, years and dates are large, and differ by little: by at most this share of their size.
SMALLEST_SERIAL = 1000
MAX_SERIAL_SPREAD = 0.05
# A date with the time of day as its fraction: Excel counts days from 1900, so this is in 1982.
SMALLEST_TIMESTAMP = 30_000
# Hardly anything is measured to six digits. Counts of cells are as large, but are rounded or differ in length.
SMALLEST_BARCODE = 100_000
_DATE_HEADING = re.compile(r"\b(?:date|datum|fecha|timestamp)\b")
# Replicates form many small groups, where classes form a few large ones.
MIN_GROUPS = 5
MAX_GROUP_SIZE = 12
_GROUP_HEADING = re.compile(r"group|batch|\blot\b|gruppe|grupo|subject|animal|patient|plant|\bplot\b")
SPELLINGS = 5  # of each class at most, in a column that is worth reading as labels


def code_columns(frame: pd.DataFrame) -> list[str]:
    """Find the numeric columns that hold counters, ids or dates.

    Parameters
    ----------
    frame : DataFrame with one row a spectrum
        The sample data, such as `spectra.samples`.

    Returns
    -------
    list of str

    Examples
    --------
    >>> frame = pd.DataFrame({"Scan": [1, 2, 3, 1, 2, 3], "fat": [12, 12, 12, 30, 30, 30]})
    >>> code_columns(frame)
    ['Scan']
    """
    return [
        name
        for name, column in frame.select_dtypes("number").items()
        if _holds_codes(str(name), column.dropna().to_numpy(dtype=float))
    ]


def _holds_codes(heading: str, numbers: Floats) -> bool:
    if not len(numbers) or not np.isfinite(numbers).all():
        return False
    if _DATE_HEADING.search(" ".join(labels.words(heading))):
        return True
    are_close = np.ptp(numbers) <= MAX_SERIAL_SPREAD * numbers.min()
    if (numbers % 1).any():
        return bool(are_close and numbers.min() >= SMALLEST_TIMESTAMP)
    if labels.suggests_id(heading) or (labels.names_number(heading) and recur_evenly(numbers)):
        return True
    return counts(numbers) or _are_barcodes(numbers) or bool(are_close and numbers.min() >= SMALLEST_SERIAL)


def _are_barcodes(numbers: Floats) -> bool:
    """Whether whole numbers are long, of one length, and use their last digit."""
    lengths = np.floor(np.log10(numbers[numbers >= SMALLEST_BARCODE])).astype(int)
    have_one_length = np.bincount(lengths).max(initial=0) >= MIN_REGULAR_SHARE * len(numbers)
    are_rounded = np.mean(numbers % 10 == 0) > 0.5
    return bool(have_one_length and not are_rounded)


def counts(numbers: Floats) -> bool:
    """Whether whole numbers count samples or scans: 1, 2, 3, 4 or 1, 2, 1, 2 or 1, 1, 2, 2, in any order."""
    distinct = np.unique(numbers)
    if len(distinct) < 2 or distinct.tolist() == [0, 1]:  # the latter say no and yes
        return False
    if np.mean(np.diff(distinct) == 1) < MIN_REGULAR_SHARE:
        return False
    goes_on_or_restarts = (np.diff(numbers) == 1) | (numbers[1:] == distinct[0])
    counts_scans = goes_on_or_restarts.all() and distinct[0] == 1
    return bool(counts_scans) or recur_evenly(numbers)


def recur_evenly(values: np.ndarray) -> bool:
    """Whether nearly all the different values occur equally often."""
    occurrences = pd.Series(values).value_counts()
    return bool(occurrences.value_counts().iloc[0] >= MIN_REGULAR_SHARE * len(occurrences))


def names_codes(heading: str) -> bool:
    """Whether a heading is one for ids or groups, whose numbers are names rather than amounts."""
    return labels.suggests_id(heading) or bool(_GROUP_HEADING.search(labels.fold(heading)))


def holds_named_codes(column: pd.Series) -> bool:
    """Whether a column has the heading of ids or groups, and no fractions that would show it to be measured."""
    is_measured = column.dtype.kind == "f" and (column.dropna() % 1 != 0).any()
    return names_codes(str(column.name)) and not is_measured


def group_columns(frame: pd.DataFrame) -> list[str]:
    """Find the columns that look like groups of replicates.

    Parameters
    ----------
    frame : DataFrame with one row a spectrum
        The sample data, such as `spectra.samples`.

    Returns
    -------
    list of str
        First the columns with repeated values that are named as groups or ids. Then the columns of text that put
        the rows into many small sets.

    Examples
    --------
    >>> import pandas as pd
    >>> group_columns(pd.DataFrame({"batch": [1, 1, 2, 2], "fat": [12.5, 12.5, 8.1, 8.1]}))
    ['batch']
    """
    by_name = []
    by_content = []
    for heading, column in frame.items():
        sizes = column.value_counts()
        if len(sizes) < 2 or sizes.max() < 2:
            continue
        if holds_named_codes(column):
            by_name.append(str(heading))
        elif not is_numeric(column) and len(sizes) >= MIN_GROUPS and 2 <= sizes.median() <= MAX_GROUP_SIZE:
            by_content.append(str(heading))
    return by_name + by_content


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def has_value(spectra: Spectra, target: str) -> Mask:
    column = spectra.column(target)
    return ~np.isnan(read_labels(column).codes if holds_text(column) else target_values(spectra, target))


def possible_classes(spectra: Spectra, *, declared: bool = False) -> list[str]:
    """The columns of text that put the samples in classes.

    With `declared`, also those that need `as_classes`, because they mix codes and text, as 304, 316 and 316L do.
    """
    most = min(MOST_CLASSES, len(spectra) // FEWEST_IN_CLASS)
    few = {name: column for name, column in spectra.samples.items() if column.nunique() <= SPELLINGS * most}
    texts = (name for name, column in few.items() if holds_text(column) or (declared and is_text_type(column)))
    return [name for name in texts if 2 <= len(read_labels(few[name]).classes) <= most]


def possible_targets(spectra: Spectra) -> list[str]:
    """The columns of numbers that can be predicted."""
    samples = spectra.samples
    filled = {name: samples[name] for name in samples if samples[name].count()}
    return [
        name for name, column in filled.items() if pd.api.types.is_numeric_dtype(column) or holds_typed_numbers(column)
    ]


def target_values(spectra: Spectra, target: str) -> Floats:
    """The target as floats, NaN where it is missing."""
    column = spectra.column(target)
    numbers = pd.to_numeric(column, errors="coerce")
    text = column[numbers.isna().to_numpy() & column.notna().to_numpy()]
    if len(text):
        raise DataError(
            f"The target {target!r} must hold numbers, but sample {text.index[0]} has {text.iloc[0]!r}. Choose a "
            "numeric column, or empty that cell. If the column holds classes, say so with as_classes or --classes."
        )
    values = numbers.to_numpy(dtype=float, na_value=np.nan)
    if (is_enormous := np.abs(values) > LARGEST_VALUE).any():
        sample, value = column.index[is_enormous.argmax()], values[is_enormous.argmax()]
        size = "infinite" if np.isinf(value) else f"too large to compute with ({value:.3g})"
        raise DataError(f"The target {target!r} is {size} for sample {sample}. Mend or empty that cell.")
    if np.isnan(values).all():
        raise DataError(f"The target {target!r} has no values. Choose another column.")
    return values


def reference_column(spectra: Spectra, target: str) -> str | None:
    """The numeric column that is named as the target, if need be in another letter case."""
    wanted = target.strip().casefold()
    alike = [name for name in possible_targets(spectra) if str(name).strip().casefold() == wanted]
    if target in alike:
        return target
    return alike[0] if alike else None
