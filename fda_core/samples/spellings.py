"""How the numbers of a column were typed, in case they turn out to be codes.

A file cannot show whether 1.10 is an amount or a class. It is read as a number, and the table's `attrs` keep the text.
"""

from collections.abc import Hashable, Iterable, Sequence
from numbers import Real

import pandas as pd

from fda_core._base.errors import DataError

# A column with more spellings holds measurements, and a table with more such columns holds spectra.
MOST_SPELLINGS = 60
MOST_COLUMNS = 100
# For each column one text, with spaces between its numbers: pandas copies `attrs` at every step.
_KEY = "spellings"


def written(cell: object) -> str:
    """A code such as 2.0 is "2": a column with an empty cell is read as floats."""
    if isinstance(cell, Real) and not isinstance(cell, bool) and float(cell).is_integer():
        return str(int(float(cell)))
    return str(cell)


def has_leading_zero(numeral: str) -> bool:
    """Only a code is typed as 007."""
    return numeral.isdecimal() and len(numeral) > 1 and numeral.startswith("0")


def kept_spellings(column: pd.Series) -> list[str]:
    """What was kept for this column. It is empty where the numbers say it all."""
    return list(column.attrs.get(_KEY, {}).get(column.name, "").split()) if column.dtype.kind in "iuf" else []


def keep_spellings(frame: pd.DataFrame, name: Hashable, numerals: Iterable[str]) -> None:
    """Keep these for a column, in place of any earlier ones, if they could be classes that numbers would respell."""
    distinct = {numeral.removesuffix(".0") for numeral in numerals}
    kept = {other: text for other, text in frame.attrs.pop(_KEY, {}).items() if other != name}
    may_be_codes = len(distinct) <= MOST_SPELLINGS or any(map(has_leading_zero, distinct))
    if may_be_codes and len(kept) < MOST_COLUMNS and any(written(float(numeral)) != numeral for numeral in distinct):
        kept[name] = " ".join(sorted(distinct))
    if kept:
        frame.attrs[_KEY] = kept


def spellings_in(column: pd.Series) -> list[str]:
    """Every way in which the numbers of a numeric column were typed."""
    numbers = set(column.dropna().tolist())
    kept = [numeral for numeral in kept_spellings(column) if float(numeral) in numbers]
    return kept + list(map(written, numbers.difference(map(float, kept))))


def as_typed(column: pd.Series) -> pd.Series:
    """The column as text if it has spellings, and otherwise as it is."""
    if not kept_spellings(column):
        return column
    typed: dict[float, str] = {}
    for numeral in spellings_in(column):
        if (other := typed.setdefault(float(numeral), numeral)) != numeral:
            raise DataError(
                f"The column {column.name!r} has both {other} and {numeral}, which were read as one number. If they "
                "are one class, type them alike. If not, add the word 'code' to the end of that heading."
            )
    return column.map(typed)


def one_below_the_other(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate tables of samples. Numbers that join a column of text do so as they were typed."""
    whole = pd.concat(frames)
    for name in {name for frame in frames for name in frame.attrs.get(_KEY, ()) if name in frame}:
        if whole[name].dtype.kind not in "iuf":
            whole[name] = pd.concat([as_typed(frame.reindex(columns=[name])[name]) for frame in frames]).to_numpy()
        else:
            pieces = [frame[name] for frame in frames if name in frame]
            keep_spellings(whole, name, [numeral for piece in pieces for numeral in spellings_in(piece)])
    return whole


def renamed(frame: pd.DataFrame, new_names: dict[str, str]) -> pd.DataFrame:
    """Rename columns, along with their spellings."""
    frame = frame.rename(columns=new_names)
    if _KEY in frame.attrs:
        frame.attrs[_KEY] = {new_names.get(name, name): text for name, text in frame.attrs[_KEY].items()}
    return frame
