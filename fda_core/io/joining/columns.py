"""The columns beside the spectra: which are numbers, which are text, and which look like groups."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core.io.joining.ids import is_row_count
from fda_core.io.options import choice_needed
from fda_core.io.parts import Table
from fda_core.io.reading import ColumnSummary
from fda_core.io.tables import cells
from fda_core.notes import Note
from fda_core.notes import reading as notes
from fda_core.samples import headings as labels
from fda_core.samples.columns import is_numeric, names_codes
from fda_core.samples.labels import are_typed_codes, plain_label, read_labels
from fda_core.samples.spellings import keep_spellings

SET_NAMES = {"train", "test", "training", "validation", "calibration", "cal", "val"}
MISSING_LABELS = {"", "NA", "NaN", "nan", "#N/A"}
# Above this, a float no longer holds every whole number.
LARGEST_EXACT_INTEGER = 2**53
MOST_EXACT_DIGITS = 15
# So many distinct cells show a column's decimal mark.
SAMPLE_CELLS = 500
# Among values that are typically smaller, 1,234 is a slip of the decimal mark rather than a thousand.
SMALL_VALUE = 100
MAX_EXAMPLES = 5

_DECIMAL = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_CONCENTRATION_SUFFIX = re.compile(r"(?<=\d)\s?(?:%|ppm|[mµμk]?g/\w+)$")


@dataclass
class Samples:
    """Typed columns, one row a spectrum.

    `ids` is None where the file names no samples. `made_missing` holds, for each numeric column, the texts such as
    `<0.1` that were read as missing.
    """

    frame: pd.DataFrame
    ids: list[str] | None = None
    id_column: str | None = None
    made_missing: dict[str, list[str]] = field(default_factory=dict)
    notices: list[Note] = field(default_factory=list)


def find_heading(table: Table, name: str, *, option: str) -> str:
    """The heading that the user means by the value of this option, whatever its letter case."""
    if name in table.columns:
        return name
    for heading in table.columns:
        if labels.fold(heading) == labels.fold(name):
            return heading
    raise choice_needed(f"There is no column {name!r}.", option, table.columns)


def as_samples(table: Table, rows: int, id_column: str | None) -> Samples:
    """Turn every column but the ids into numbers or labels."""
    columns: dict[str, np.ndarray | pd.Series] = {}
    made_missing = {}
    numerals = {}
    notices: list[Note] = []
    for position, (heading, texts) in enumerate(table.columns.items()):
        has_no_heading = heading in table.unnamed or labels.fold(heading).startswith("unnamed: ")
        is_saved_index = position == 0 and has_no_heading and is_row_count(texts)
        if heading == id_column or (id_column and is_saved_index):
            continue
        numbers = _as_numbers(heading, texts, table.decimal)
        if numbers is None:
            columns[heading] = _as_labels(heading, texts, notices)
            continue
        unread = [texts[row] for row in np.flatnonzero(np.isnan(numbers)) if texts[row]]
        if codes := _as_codes(heading, texts):
            columns[heading] = _as_labels(heading, codes, notices)
            unread = [text for text, code in zip(texts, codes, strict=True) if text and not code]
        else:
            columns[heading] = numbers.astype(np.int64) if _are_integers(numbers) else numbers
            typed = (text.replace(",", ".") for text in set(texts))
            numerals[heading] = list(filter(_DECIMAL.fullmatch, typed))
        if unread:
            made_missing[heading] = unread
    ids = table.columns[id_column] if id_column else None
    frame = pd.DataFrame(columns, index=pd.RangeIndex(rows))
    for heading, own in numerals.items():
        keep_spellings(frame, heading, own)
    return Samples(frame, ids, id_column, made_missing, notices)


def _as_codes(heading: str, texts: list[str]) -> list[str] | None:
    """A column of numbers as labels, with decimal points and "" for no value. None where numbers lose nothing."""
    code_of = {text: text if cells.is_word(text) else "" for text in set(texts)}
    code_of |= {text: text.replace(",", ".") for text in code_of if cells.is_number(text)}
    codes = [code_of[text] for text in texts]
    are_amounts = any(map(_CONCENTRATION_SUFFIX.search, code_of))
    return codes if not are_amounts and are_typed_codes(heading, list(filter(None, codes))) else None


def _are_integers(numbers: Floats) -> bool:
    return bool((numbers == np.round(numbers)).all() and np.abs(numbers).max() < LARGEST_EXACT_INTEGER)


def _as_numbers(heading: str, texts: list[str], decimal: str) -> Floats | None:
    """The column as numbers, or None where it holds labels."""
    counts = Counter(texts)
    bare_texts = _without_shared_suffix(list(counts))
    decimal = cells.proven_decimal(bare_texts[:SAMPLE_CELLS]) or decimal
    value_of = dict(zip(counts, cells.to_numbers(bare_texts, decimal).tolist(), strict=True))
    numbers = np.array([value_of[text] for text in texts])
    known = numbers[~np.isnan(numbers)]
    unread = [text for text, value in value_of.items() if math.isnan(value)]
    word_count = sum(counts[text] for text in unread if cells.is_word(text))

    if any(text.isdecimal() and len(text) > MOST_EXACT_DIGITS for text in counts) and not (known % 1).any():
        return None  # such as barcodes, whose last digits a float would lose
    if names_codes(heading):
        # As numbers, the codes 1.1 and 1.10 would become one.
        would_merge_codes = len(np.unique(known)) < len(counts) - len(unread)
        if word_count or would_merge_codes:
            return None
    # A few remarks among measurements are missing values. Words among whole numbers are more often labels.
    has_fractions = (known % 1 != 0).any()
    words_allowed = len(known) if has_fractions else len(known) / 5
    if word_count > words_allowed:
        return None

    with_other_mark = [text for text in counts if cells.OTHER_MARK[decimal] in text and cells.doubtful_mark(text)]
    if 0 < len(with_other_mark) < len(counts) and np.median(np.abs(known)) < SMALL_VALUE:
        text = with_other_mark[0]
        raise DataError(
            f"The value {text!r} in the column {heading!r} has another decimal mark than the rest, and would "
            f"be read as {value_of[text]:g}. Write it with {decimal!r} as the decimal mark and no thousands mark."
        )
    return numbers


def _without_shared_suffix(texts: list[str]) -> list[str]:
    """Take off a suffix such as % or g/kg, unless the texts have several different ones."""
    suffixes = set()
    for text in texts:
        if not text[-1:].isdigit() and (match := _CONCENTRATION_SUFFIX.search(text)):
            suffixes.add(match[0].strip())
    if len(suffixes) != 1:
        return texts
    return [_CONCENTRATION_SUFFIX.sub("", text) for text in texts]


def _as_labels(heading: str, texts: list[str], notices: list[Note]) -> pd.Series:
    """Keep labels as they were typed, and say how they will be read."""
    typed = pd.Series([text for text in texts if text not in MISSING_LABELS], dtype=object)
    as_read = read_labels(typed)
    without_stop = read_labels(typed.str.rstrip(".")) if typed.str.endswith(".").any() else as_read
    if SET_NAMES.issuperset(map(plain_label, without_stop.classes)):  # these have one meaning however they are typed
        set_name = dict(zip(typed, without_stop.names, strict=True))
        texts = [set_name.get(text, text) for text in texts]
    else:
        if as_read.notes:
            notices.append(notes.similar_labels(heading, sorted(set(typed) - set(as_read.classes))))
        plain = set(map(plain_label, as_read.classes))
        if with_stop := [name for name in as_read.classes if name.endswith(".") and plain_label(name[:-1]) in plain]:
            notices.append(notes.labels_with_full_stop(heading, with_stop))
    if unread := [text for text in texts if text and text in MISSING_LABELS]:
        notices.append(notes.cells_read_as_missing(heading, len(unread), list(dict.fromkeys(unread))))
    return pd.Series([None if text in MISSING_LABELS else text for text in texts])


def summarise(samples: Samples) -> tuple[ColumnSummary, ...]:
    summaries = []
    for heading, column in samples.frame.items():
        unread = samples.made_missing.get(str(heading), [])
        summary = ColumnSummary(
            name=str(heading),
            numeric=is_numeric(column),
            missing=int(column.isna().sum()),
            made_missing=len(unread),
            examples=tuple(dict.fromkeys(unread))[:MAX_EXAMPLES],
        )
        summaries.append(summary)
    return tuple(summaries)
