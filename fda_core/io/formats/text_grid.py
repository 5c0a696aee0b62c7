"""From lines of text to a grid of cells."""

import re
from collections.abc import Sequence

import numpy as np

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core.io import limits
from fda_core.io.formats import delimiters, quoting
from fda_core.io.formats.bulk import BulkConverter
from fda_core.io.formats.last_number import check_last_cell
from fda_core.io.options import ReadOptions
from fda_core.io.parts import EMPTY_FILE, NoSpectraError
from fda_core.io.tables import cells
from fda_core.io.tables.grid import Grid, make_grid

# A table with more cells or rows is converted in bulk, but for the rows at its ends, where titles and footers stand.
BULK_CELLS = 50_000
BULK_ROWS = 300
HEAD_ROWS = 8
TAIL_ROWS = 2
# A chunk of this size stays in the processor's cache.
CHUNK_CELLS = 60_000
# Where the ends of the lines do not show the decimal mark, this much more is searched.
MORE_LINES = 8
MORE_CELLS = 2000
# A comment with more words than this is taken for a row of headings.
MAX_COMMENT_WORDS = 8


def grid_of_lines(
    lines: list[str], line_numbers: list[int], options: ReadOptions, *, for_spectra: bool, open_ended: bool = False
) -> tuple[Grid, str]:
    """The cells in these lines, and the delimiter between them. `for_spectra` is False for reference values."""
    if not lines:
        raise NoSpectraError(EMPTY_FILE)
    may_end_in_number = open_ended and lines[-1][-1] in "0123456789.,"
    if not options.delimiter and delimiters.has_commas_and_spaces(delimiters.sample_of(lines)):
        lines = [re.sub(r",\s+", ";", line) for line in lines]
    sample = delimiters.sample_of(lines)
    delimiter = options.delimiter or delimiters.choose_delimiter(sample)
    if delimiter == " ":
        lines = [_with_single_spaces(line) for line in lines]
    lengths = np.array([quoting.count_cells(line, delimiter) for line in lines])
    limits.check_shape(rows=len(lines), columns=int(lengths.max()))

    sample_rows = [delimiters.outer_cells(line, delimiter) for line in sample]
    if for_spectra and delimiter == "," and not options.delimiter:
        delimiters.refuse_split_decimals(sample_rows)
    texts = [text for row in sample_rows for text in row]
    if for_spectra and not options.decimal and not cells.proven_decimal(texts):
        for line in sample[:MORE_LINES]:
            texts += quoting.split_cells(line, delimiter)[-MORE_CELLS:]
    decimal = options.decimal or cells.choose_decimal(texts, comma_is_likely=delimiter == ";")

    numbers, filled, split_rows = _convert(lines, lengths, delimiter, decimal)

    def fetch(rows: Sequence[int], columns: Sequence[int]) -> list[str]:
        needed = max(columns) + 1
        found = (split_rows.get(row) or quoting.split_cells(lines[row], delimiter, at_least=needed) for row in rows)
        return [row_texts[column] if column < len(row_texts) else "" for row_texts in found for column in columns]

    grid = make_grid(
        numbers, filled, fetch, line_numbers=line_numbers, decimal=decimal, lengths=lengths, open_ended=open_ended
    )
    if may_end_in_number and not lines[-1].endswith(delimiter):
        check_last_cell(grid)
    return grid, delimiter


def _with_single_spaces(line: str) -> str:
    """The line with one space between cells, and without the # that NumPy writes before a row of headings."""
    if "  " in line or "\t" in line:
        line = re.sub(r"[ \t]+", " ", line)
    line = line.strip()
    if line.startswith("# ") and line.count(" ") > MAX_COMMENT_WORDS:
        return line.removeprefix("# ")
    return line


def _convert(
    lines: list[str], lengths: Ints, delimiter: str, decimal: str
) -> tuple[Floats, Mask, dict[int, list[str]]]:
    """Every cell as a number, whether it is filled, and the text of the rows that were split one by one."""
    width = int(lengths.max())
    numbers = np.empty((len(lines), width))
    filled = np.zeros(numbers.shape, dtype=bool)
    is_converted = np.zeros(len(lines), dtype=bool)
    if numbers.size > BULK_CELLS or len(lines) > BULK_ROWS:
        converter = BulkConverter(delimiter, decimal, width)
        chunk_rows = max(CHUNK_CELLS // width, 1)
        end = len(lines) - TAIL_ROWS
        for start in range(HEAD_ROWS, end, chunk_rows):
            rows = slice(start, min(start + chunk_rows, end))
            missing_cells = (width - lengths[rows]).tolist()
            padded = [
                quoting.unquoted(line, delimiter) + delimiter * missing
                for line, missing in zip(lines[rows], missing_cells, strict=True)
            ]
            is_converted[rows] = converter.convert(padded, numbers[rows], filled[rows])

    split_rows = {}
    for row in np.flatnonzero(~is_converted).tolist():
        texts = quoting.split_cells(lines[row], delimiter)
        split_rows[row] = texts
        numbers[row, : len(texts)] = cells.to_numbers(texts, decimal)
        numbers[row, len(texts) :] = np.nan
        filled[row, : len(texts)] = [bool(text.strip()) for text in texts]
    return numbers, filled, split_rows
