"""Tables for a spreadsheet. A table's ``attrs["decimals"]`` may give the decimals of its columns, by name."""

import io
import math
from collections.abc import Container, Iterable
from numbers import Real
from typing import Any

import pandas as pd

from fda_core._base.checks import point_names
from fda_core._base.display import fixed
from fda_core.spectra import Spectra

FORMULA_STARTS = ("=", "+", "-", "@")
COLUMN_WIDTHS = (10, 60)  # the least and the most, in characters
WRITTEN_NUMBER = r"[-−]?\d[\d,.]*(e[-+]\d+)?|–"


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column is aligned to the right. Numbers that were already written to their decimals count too."""
    return column.dtype.kind in "iuf" or bool(column.astype(str).str.fullmatch(WRITTEN_NUMBER).all())


def unused_name(name: str, taken: Container[object]) -> str:
    """The name for a column of our own, with underscores added if one of the user's has it."""
    while name in taken:
        name += "_"
    return name


def written_out(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with the numbers that have decimals as text, for a reader."""
    table = frame.copy()
    for name, count in frame.attrs.get("decimals", {}).items():
        if name in table:
            table[name] = [fixed(value, count) for value in frame[name]]
    return table


def _as_text(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and (cell.lstrip().startswith(FORMULA_STARTS) or cell.startswith(("\t", "\r"))):
        return f"'{cell}"
    return cell


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    named = any(name is not None for name in frame.index.names)
    return frame.reset_index(drop=not named, allow_duplicates=True)


def _with_trailing_zeros(column: pd.Series, decimals: int) -> pd.Series:
    """2.50 for 2.5, in a column that is rounded to two decimals. Any other column keeps all its digits."""
    texts = column.map(lambda value: fixed(value, decimals) if math.isfinite(value) else None)
    return texts if texts.astype(float).equals(column) else column


def with_axis_title(table: pd.DataFrame, title: str) -> pd.DataFrame:
    """Head a table's wavelengths, if it has any, as the axis of a plot is headed."""
    names = [title if name == "wavelength" else name for name in table.index.names]
    return table.rename_axis(index=names).rename(columns={"wavelength": title})


def spectra_table(spectra: Spectra, names: Iterable[str]) -> pd.DataFrame:
    """A row for each spectrum, under these names, and a column for each wavelength."""
    return pd.DataFrame(spectra.values, pd.Index(list(names), name="sample"), point_names(spectra.wavelengths))


def to_csv(frame: pd.DataFrame) -> bytes:
    """The table as CSV in which text stays text. A named index becomes the first column; an unnamed one is dropped.

    The byte-order mark tells Excel that the file is UTF-8.

    Examples
    --------
    >>> to_csv(pd.DataFrame({"sample": ["=A1"], "fat": [2.5]})).decode("utf-8-sig").split()
    ['sample,fat', "'=A1,2.5"]
    """
    table = _with_index(frame)
    decimals = frame.attrs.get("decimals", {})
    for position, (name, dtype) in enumerate(table.dtypes.items()):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(position, table.iloc[:, position].astype(object).map(_as_text))
        elif name in decimals:
            table.isetitem(position, _with_trailing_zeros(table.iloc[:, position], decimals[name]))
    table.columns = pd.Index([_as_text(name) for name in table.columns])
    return table.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _write_cell(sheet: Any, row: int, column: int, value: Any, look: object) -> None:
    """Each kind by its own call, since the general one makes formulas and links of text."""
    if pd.isna(value) or value == "":
        return
    if pd.api.types.is_bool(value):
        sheet.write_boolean(row, column, bool(value))
    elif isinstance(value, Real) and math.isfinite(value):
        sheet.write_number(row, column, value, look)
    else:
        sheet.write_string(row, column, str(value), look)


def to_excel(frame: pd.DataFrame) -> bytes:
    """The table as an Excel workbook (.xlsx) in which text stays text. The index is treated as by `to_csv`.

    Examples
    --------
    >>> content = to_excel(pd.DataFrame({"sample": ["=A1"], "fat": [2.5]}))
    >>> pd.read_excel(io.BytesIO(content), engine="calamine").to_dict("records")
    [{'sample': '=A1', 'fat': 2.5}]
    """
    import xlsxwriter  # slow to import

    table = _with_index(frame)
    decimals = frame.attrs.get("decimals", {})
    narrowest, widest = COLUMN_WIDTHS
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        bold = book.add_format({"bold": True})
        for position, (name, values) in enumerate(table.items()):
            look = book.add_format({"num_format": fixed(0, decimals[name])}) if name in decimals else None
            _write_cell(sheet, 0, position, str(name), bold)
            for row, value in enumerate(values, start=1):
                _write_cell(sheet, row, position, value, look)
            longest = max(len(text) for text in (str(name), *values) if isinstance(text, str))
            sheet.set_column(position, position, min(max(longest + 2, narrowest), widest))
        sheet.freeze_panes(1, 1)
    return buffer.getvalue()


def confusion_table(confusion: pd.DataFrame) -> pd.DataFrame:
    """Give a confusion matrix the labels as its first column, under a heading that no class can have."""
    return confusion.rename_axis(index="Reference \\ answer ", columns=None).reset_index()
