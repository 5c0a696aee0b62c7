"""What the text files of instruments share: a signature, lines of settings, and then columns of numbers."""

import re

import numpy as np

from fda_core._base.errors import DataError
from fda_core.io.formats.text_grid import grid_of_lines
from fda_core.io.options import ReadOptions
from fda_core.io.tables import cells
from fda_core.io.tables.grid import Grid

INSPECTED_BYTES = 2000

_STARTS_WITH_NUMBER = re.compile(r"\W*\d")


def start_of(content: bytes) -> str:
    """The ASCII characters at the start of a file, whatever its encoding."""
    return content[:INSPECTED_BYTES].replace(b"\0", b"").decode("ascii", errors="ignore")


def grid_from(lines: list[str], first: int, options: ReadOptions) -> Grid:
    """The cells from the line at the position `first` on, without any remarks below the last number."""
    numbers = [number for number, line in enumerate(lines[first:], start=first + 1) if line.strip()]
    while numbers and not _STARTS_WITH_NUMBER.match(lines[numbers[-1] - 1]):
        numbers.pop()
    if not numbers:
        raise DataError("The file is cut off: it holds no points. Copy or export it again.")
    kept = [lines[number - 1] for number in numbers]
    grid, _ = grid_of_lines(kept, numbers, options, for_spectra=True, open_ended=numbers[-1] == len(lines))
    return grid


def check_numbers(grid: Grid, first_row: int = 0) -> None:
    """Refuse words among the numbers, and a last row that is cut off."""
    for row, column in np.argwhere((grid.filled & ~grid.numeric)[first_row:]):
        text = grid.text(first_row + row, column)
        if not cells.is_missing(text):
            place = grid.place(first_row + row, column)
            raise DataError(f"In {place}, {text!r} is not a number. Correct it, or export the file again.")
    if grid.height > first_row + 1 and grid.filled[-2, -1] and not grid.filled[-1, -1]:
        raise DataError(f"The file is cut off in {grid.row_name(grid.height - 1)}. Copy or export it again.")
