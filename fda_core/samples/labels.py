"""A column of labels as classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints
from fda_core.notes import Note
from fda_core.notes.classes import labels_conflict, spellings_joined
from fda_core.samples.headings import words
from fda_core.samples.spellings import as_typed, written
from fda_core.spectra import Spectra

MOST_CLASSES = 30
FEWEST_IN_CLASS = 3  # samples of the calibration set: one to hold out, and two to learn from

_CLASS_HEADING = re.compile(r"class(?:es|e)?|klasse|clase|category|type|variety|cultivar|species|code")
_NUMERAL = re.compile(r"-?\d+(?:\.\d+)?(?:[eE]\d+)?")
# Such as 316L, 2a or 1.2.1. A remark among measurements has a space or no digit.
_CODE = re.compile(r"\d+(?:[.-]\d+){2,}|[^\W_]*(?:\d[.-]?[^\W\d_]|[^\W\d_][.-]?\d)[^\W_]*|\d+\.\d+[^\W\d_]")


class Labels(NamedTuple):
    classes: tuple[str, ...]  # in alphabetical order, with numbers in theirs
    codes: Floats  # (n,), each row's position among the classes; NaN for an empty cell
    notes: tuple[Note, ...]

    @property
    def names(self) -> np.ndarray:
        """Each row's class, or None."""
        return np.array([*self.classes, None], dtype=object)[np.nan_to_num(self.codes, nan=-1).astype(int)]


def plain_label(label: str) -> str:
    """What all spellings of one class have in common."""
    return " ".join(unicodedata.normalize("NFC", label).split()).casefold()


def _in_order(label: str) -> list[object]:
    """Numbers come first, by their value."""
    if re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]+)?", label):
        return ["", float(label)]
    parts = re.split(r"([0-9]{1,18})", label)
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]


def read_labels(column: pd.Series) -> Labels:
    """Labels that differ only in case or padding are one class, under its commonest spelling."""
    cells = ["" if pd.isna(cell) else written(cell) for cell in as_typed(column)]
    counts = Counter(cells)
    spellings: dict[str, list[str]] = {}
    for cell in counts:
        spellings.setdefault(plain_label(cell), []).append(cell)
    in_order = [spellings[key] for key in sorted(sorted(spellings), key=_in_order) if key]
    classes = tuple(" ".join(max(own, key=counts.__getitem__).split()) for own in in_order)
    code_of = {cell: code for code, own in enumerate(in_order) for cell in own}
    codes = np.array([code_of.get(cell, np.nan) for cell in cells], dtype=float)
    notes = [spellings_joined(name, own) for name, own in zip(classes, in_order, strict=True) if len(own) > 1]
    return Labels(classes, codes, tuple(notes))


def classes_by_label(classes: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """The class that each plain label means. 007 and 7 are one, unless either side has both."""
    known = {plain_label(name): name for name in classes}
    for label in filter(str.isdecimal, labels):
        alike = [[name for name in side if name.lstrip("0") == label.lstrip("0")] for side in (classes, labels)]
        if len(alike[0]) == len(alike[1]) == 1:
            known[label] = alike[0][0]
    return known


def with_one_spelling(column: pd.Series) -> pd.Series:
    """Give any column with its text as `read_labels` spells it. One that needs no change keeps its type."""
    if pd.api.types.is_numeric_dtype(column):
        return column
    names = read_labels(column).names
    is_changed = any(isinstance(cell, str) and cell != name for cell, name in zip(column, names, strict=True))
    return pd.Series(names, column.index, name=column.name) if is_changed else column


def respelled(samples: pd.DataFrame) -> pd.DataFrame:
    """Give a copy of the sample table with one spelling of each label."""
    samples = samples.copy()
    for name in samples.select_dtypes(exclude="number"):
        samples[name] = with_one_spelling(samples[name])
    return samples


def label_conflicts(column: pd.Series, group_ids: Ints, *, are_samples: bool = False) -> list[Note]:
    """Name the groups whose spectra differ in their label. Where most do, they are batches, unless `are_samples`."""
    labels = read_labels(column)
    is_mixed = pd.Series(labels.codes).groupby(group_ids).nunique() > 1
    if not is_mixed.any() or (is_mixed.mean() > 0.5 and not are_samples):
        return []
    names = labels.names
    samples = []
    for group in is_mixed.index[is_mixed]:
        rows = np.flatnonzero(group_ids == group)
        own = dict.fromkeys(filter(None, names[rows]))
        samples.append(f"{column.index[rows[0]]} ({' and '.join(own)})")
    return [labels_conflict(str(column.name), samples)]


def are_typed_codes(heading: str, cells: list[str]) -> bool:
    """Whether a column's filled cells could be classes that would not survive as numbers, as 1.1 and 1.10 would not.

    >>> are_typed_codes("site", ["1.1", "1.10", "1.2"] * 3), are_typed_codes("fat", ["1.1", "1.10", "1.2"])
    (True, False)
    """
    counts = Counter(cells)
    is_headed_so = _names_classes(heading)
    if len(counts) > MOST_CLASSES or not (is_headed_so or 2 * len(counts) <= len(cells)):
        return False
    numerals = list(filter(_NUMERAL.fullmatch, counts))
    if others := counts.keys() - numerals:
        # A slip such as 12a recurs too, in the scans of its sample, but there are fewer of those than a class has.
        are_large = len(cells) > FEWEST_IN_CLASS * len(counts)
        return is_headed_so or (are_large and any(_CODE.fullmatch(cell) and counts[cell] > 1 for cell in others))
    # Amounts and dates are padded with zeros too, and programs write 2 as 2.0.
    would_merge = len(set(map(float, numerals))) < len({cell.removesuffix(".0") for cell in numerals})
    is_respelled = any(written(float(cell)) != cell.removesuffix(".0") for cell in numerals)
    return would_merge or (is_headed_so and is_respelled)


def holds_typed_numbers(column: pd.Series) -> bool:
    """Whether a column of numbers is text only to keep their spelling, so that it can be amounts or classes."""
    if not is_text_type(column) or column.nunique() > MOST_CLASSES or holds_text(column):
        return False
    cells = column.dropna().map(str).tolist()
    return all(map(_NUMERAL.fullmatch, cells)) and are_typed_codes(str(column.name), cells)


def _names_classes(heading: str) -> bool:
    """Whether the last word says so, as in "Soil type" but not in "Type I collagen"."""
    return any(map(_CLASS_HEADING.fullmatch, words(heading)[-1:]))


def is_text_type(column: pd.Series) -> bool:
    """Whether a column was read as text, whatever its cells spell."""
    return bool(pd.api.types.is_object_dtype(column) or pd.api.types.is_string_dtype(column))


def holds_text(column: pd.Series) -> bool:
    """Whether a column is one of labels. One of numbers with a few entries such as "n.d." is not."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return bool(column.count())
    if not is_text_type(column):
        return False
    cells = column.dropna().astype(object)
    is_number = pd.to_numeric(cells, errors="coerce").notna().to_numpy()
    return bool(len(cells)) and is_number.mean() < 0.5 and cells[is_number].nunique() <= cells[~is_number].nunique()


def with_labels(spectra: Spectra, target: str) -> Spectra:
    """Return the spectra with `target` categorical, so that even codes are taken for classes, and never averaged."""
    labels = read_labels(spectra.column(target))
    samples = spectra.samples.copy()
    samples[target] = pd.Categorical(labels.names, labels.classes)
    return spectra.replace(samples=samples)
