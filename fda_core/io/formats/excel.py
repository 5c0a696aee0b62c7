"""Excel workbooks, .xlsx and .xls."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core.io import limits
from fda_core.io.formats import excel_formats
from fda_core.io.formats.excel_extent import check_extents
from fda_core.io.formats.text_grid import grid_of_lines
from fda_core.io.options import ReadOptions
from fda_core.io.parts import Contents, NoSpectraError, Table, sheet_of
from fda_core.io.sources import ZIP_SIGNATURES, open_archive
from fda_core.io.tables import cells
from fda_core.io.tables.grid import Grid, make_grid
from fda_core.io.tables.plain_table import plain_table
from fda_core.io.tables.sheets import read_sheets

# The container of .xls files, and of other old Office documents. A workbook has one of these streams in it.
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
WORKBOOK_STREAMS = ("Workbook", "Book", "EncryptedPackage")
FAR_BELOW = 5  # times: a plain number so far under a column's lowest percentage may be a fraction
SAMPLE_CELLS = 5000

_LINE_OF_NUMBERS = re.compile(r"\d[,;\t] ?-?\d.*\d[.,]\d")

# The text of the cells that are not numbers, by row and column.
CellTexts = dict[tuple[int, int], str]


def recognises(content: bytes) -> bool:
    return content.startswith((OLE_SIGNATURE, *ZIP_SIGNATURES))


def read(content: bytes, options: ReadOptions) -> Contents:
    """Read each sheet as spectra, or else as a table of other values. Hidden sheets come last."""
    grids, hidden = _read_grids(content, options)
    contents = read_sheets(grids, options)
    contents.parts.sort(key=lambda part: sheet_of(part.name) in hidden)
    if contents.parts and sheet_of(contents.parts[0].name) not in hidden:
        for name in hidden - {options.part}:
            contents.faults.pop(name, None)
    hold_spectra = {sheet_of(part.name) for part in contents.parts}
    contents.tables = _without_hidden(contents.tables, hidden, options, hold_spectra)
    return contents


def read_tables(content: bytes, options: ReadOptions) -> Contents:
    """Read each sheet as reference values."""
    grids, hidden = _read_grids(content, options)
    tables = [plain_table(grid, name, strict=name not in hidden) for name, grid in grids.items() if grid.height]
    return Contents(tables=_without_hidden(tables, hidden, options, hold_spectra=set()))


def _without_hidden(tables: list[Table], hidden: set[str], options: ReadOptions, hold_spectra: set[str]) -> list[Table]:
    """A hidden table is often an old version of a visible one. It counts if asked for, or if there is no other."""
    visible = [table for table in tables if len(table) and table.name not in hidden | hold_spectra]
    if not visible:
        return tables
    asked_for = (options.reference_part or "").casefold()
    unwanted = [table.name for table in tables if table.name in hidden and table.name.casefold() != asked_for]
    visible[0].left_out += [f"the hidden sheet {name!r}" for name in unwanted]
    return [table for table in tables if table.name not in unwanted]


def _read_grids(content: bytes, options: ReadOptions) -> tuple[dict[str, Grid], set[str]]:
    """The cells of each sheet, and the names of the hidden sheets."""
    if content.startswith(ZIP_SIGNATURES):
        archive = open_archive(content)
        if "xl/workbook.xml" not in archive.namelist():
            raise NoSpectraError("It is a document of a kind that cannot be read. Save the table as .xlsx or CSV.")
        check_extents(archive)
    elif not any(name.encode("utf-16-le") in content for name in WORKBOOK_STREAMS):
        raise NoSpectraError("It is not a workbook, or is cut off. Export the spectra as CSV, JCAMP-DX or .xlsx.")
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError as error:
        raise DataError("The workbook is protected by a password. Save a copy without one.") from error
    formatted = excel_formats.in_xls(content) if content.startswith(OLE_SIGNATURE) else excel_formats.in_xlsx(archive)
    grids = {}
    total_cells = 0
    for index, sheet in enumerate(workbook.sheets_metadata):
        if sheet.typ == SheetTypeEnum.WorkSheet:
            numbers, texts = _read_cells(workbook.get_sheet_by_index(index, load_merged_cells=False))
            formats = formatted.get(index, {})
            _scale_to_percent(numbers, formats.pop(excel_formats.PERCENT, []))
            grids[sheet.name] = _grid_of_sheet(numbers, texts, _paddings(numbers, formats), options)
            total_cells += grids[sheet.name].numbers.size
            limits.check_limit(total_cells, limits.MAX_CELLS, "cells")
    return grids, {sheet.name for sheet in workbook.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}


def _scale_to_percent(numbers: Floats, positions: list[tuple[int, int]]) -> None:
    """Give these cells the number that they show, to Excel's 15 digits: 100 * 0.07 is not quite 7."""
    height, width = numbers.shape
    is_percent = np.zeros(numbers.shape, dtype=bool)
    for row, column in positions:
        if row < height and column < width:
            numbers[row, column] = float(f"{100 * numbers[row, column]:.15g}")
            is_percent[row, column] = numbers[row, column] > 0
    for column in np.flatnonzero(is_percent.sum(axis=0) > 1):
        shown = numbers[is_percent[:, column], column]
        others = np.where(is_percent[:, column], np.nan, numbers[:, column])
        if (are_fractions := (others > 0) & (others <= 1) & (others < shown.min() / FAR_BELOW)).any():
            row = int(are_fractions.argmax())
            raise DataError(
                f"Row {row + 1}, column {column + 1} holds {others[row]:g} among cells that are shown as percentages, "
                f"so it could mean {100 * others[row]:g}% too. Give the whole column one format."
            )


def _paddings(numbers: Floats, formats: excel_formats.Formatted) -> CellTexts:
    """The format of each padded cell. Decimals on a column of whole numbers, such as ids, say nothing."""
    if not formats:
        return {}
    has_fractions = np.asarray((numbers % 1 > 0).any(axis=0))
    return {
        (row, column): code if has_fractions[column] else code.partition(".")[0]
        for code, positions in formats.items()
        for row, column in positions
        if column < len(has_fractions)
    }


def _as_shown(number: float, padding: str | None, decimal: str) -> str:
    """The number with the zeros that its format adds, but with any digits that the format hides."""
    if padding:
        shown = f"{number:0{len(padding)}.{len(padding.partition('.')[2])}f}"
        if float(shown) == number:
            return shown.replace(".", decimal)
    return cells.spell(number, decimal)


def _grid_of_sheet(numbers: Floats, texts: CellTexts, paddings: CellTexts, options: ReadOptions) -> Grid:
    filled = ~np.isnan(numbers)
    all_texts = list(texts.values())
    is_mostly_text = len(texts) > filled.sum()
    # A CSV that Excel opened with the wrong delimiter has each of its lines in one cell.
    if numbers.shape[1] == 1 and is_mostly_text and all(map(_LINE_OF_NUMBERS.search, all_texts[-2:])):
        line_numbers = [row + 1 for row, _ in texts]
        grid, _ = grid_of_lines(all_texts, line_numbers, options, for_spectra=False)
        return grid

    decimal = options.decimal or _decimal_mark(all_texts, is_mostly_text=bool(is_mostly_text))
    for position, text in texts.items():
        numbers[position] = cells.to_number(text, decimal)
        filled[position] = True

    def text_at(row: int, column: int) -> str:
        if not filled[row, column]:
            return ""
        return texts.get((row, column)) or _as_shown(numbers[row, column], paddings.get((row, column)), decimal)

    def fetch(rows: Sequence[int], columns: Sequence[int]) -> list[str]:
        return [text_at(row, column) for row in rows for column in columns]

    return make_grid(numbers, filled, fetch, decimal=decimal)


def _read_cells(sheet: CalamineSheet) -> tuple[Floats, CellTexts]:
    """The cells that are stored as numbers, with NaN elsewhere, and the text of the others."""
    if not sheet.end:
        return np.empty((0, 0)), {}
    height = sheet.end[0] + 1
    width = sheet.end[1] + 1
    limits.check_shape(height, width)
    numbers = np.full((height, width), np.nan)
    texts = {}
    rows: Iterator[Sequence[Any]] = sheet.iter_rows(preserve_errors=True)
    for row, values in enumerate(rows):
        if values.count("") == len(values):
            continue
        # calamine leaves out the empty columns on the left.
        first_column = width - len(values)
        # The type is compared exactly, since True and False are ints too.
        numbers[row, first_column:] = [value if type(value) in (float, int) else np.nan for value in values]
        for position in np.flatnonzero(np.isnan(numbers[row, first_column:])).tolist():
            value = values[position]
            if text := value.value if isinstance(value, CellError) else str(value).strip():
                texts[row, first_column + position] = text
    return numbers, texts


def _decimal_mark(texts: list[str], *, is_mostly_text: bool) -> str:
    """The decimal mark of numbers that are stored as text."""
    step = max(1, len(texts) // SAMPLE_CELLS)
    sample = texts[::step]
    if is_mostly_text:
        return cells.choose_decimal(sample)
    # Beside real numbers, a few cells of text such as "1,100" are headings with their thousands marked.
    return cells.proven_decimal(sample) or "."
