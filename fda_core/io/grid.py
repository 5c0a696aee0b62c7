"""A sheet of cells, from text, Excel or an array, before anything is known about its layout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fda_core.arrays import Floats, Ints, Mask
from fda_core.io import cells
from fda_core.io.options import AmbiguousFileError

Fetch = Callable[[Sequence[int], Sequence[int]], list[str]]


@dataclass(frozen=True)
class Grid:
    """Cells as numbers, with their text on demand.

    Attributes
    ----------
    numbers : NaN wherever a cell is not a number
    filled : False for empty cells
    fetch : the text at some rows and columns of the source, row by row
    rows, columns : the position in the source of each row and column
    line_numbers : what the user calls each row of the source
    lengths : how many cells each row of the source has, where rows can be short
    open_ended : whether the last line lacks a line end, as in a file that was cut off
    """

    numbers: Floats
    filled: Mask
    fetch: Fetch
    rows: Ints
    columns: Ints
    line_numbers: Sequence[int]
    decimal: str = "."
    lengths: Ints | None = None
    open_ended: bool = False
    flipped: bool = False

    @cached_property
    def numeric(self) -> Mask:
        return ~np.isnan(self.numbers)

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.columns)

    def texts(self, row: int, columns: Sequence[int] | Ints | None = None) -> list[str]:
        return self.text_block([row], range(self.width) if columns is None else columns)[0].tolist()

    def text_block(self, rows: Sequence[int] | Ints, columns: Sequence[int] | Ints) -> np.ndarray:
        """The tidied text of these rows and columns, as an array of objects."""
        down = self.rows[np.asarray(rows, dtype=int)].tolist()
        across = self.columns[np.asarray(columns, dtype=int)].tolist()
        if self.flipped:
            down, across = across, down
        texts = list(map(cells.tidy, self.fetch(down, across))) if down and across else []
        block = np.array(texts, dtype=object).reshape(len(down), len(across))
        return block.T if self.flipped else block

    def transposed(self) -> "Grid":
        turned = {"rows": self.columns, "columns": self.rows, "flipped": not self.flipped}
        return replace(self, numbers=self.numbers.T, filled=self.filled.T, **turned)  # type: ignore[arg-type]

    def row_number(self, row: int) -> int:
        """The row's number in the source, counted from 1."""
        return int(self.rows[row]) + 1 if self.flipped else self.line_numbers[self.rows[row]]

    def column_number(self, column: int) -> int:
        return self.line_numbers[self.columns[column]] if self.flipped else int(self.columns[column]) + 1

    def row_name(self, row: int) -> str:
        return f"{'column' if self.flipped else 'row'} {self.row_number(row)}"

    def column_name(self, column: int) -> str:
        return f"{'row' if self.flipped else 'column'} {self.column_number(column)}"

    def place(self, row: int, column: int) -> str:
        return ", ".join(sorted([self.row_name(row), self.column_name(column)], reverse=True))


def make_grid(
    numbers: Floats,
    filled: Mask,
    fetch: Fetch,
    *,
    line_numbers: Sequence[int] | None = None,
    decimal: str = ".",
    lengths: Ints | None = None,
    open_ended: bool = False,
) -> Grid:
    """A grid of the rows and columns that hold anything."""
    rows, columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    line_numbers = line_numbers or range(1, len(numbers) + 1)
    numbers, filled = take(numbers, rows, columns), take(filled, rows, columns)
    return Grid(numbers, filled, fetch, rows, columns, line_numbers, decimal, lengths, open_ended)


def take(block: np.ndarray, rows: Ints, columns: Ints) -> np.ndarray:
    """Ascending rows and columns of a block, without a copy where they are consecutive."""
    return block[_as_slice(rows)][:, _as_slice(columns)]


def _as_slice(positions: Ints) -> Ints | slice:
    consecutive = len(positions) and positions[-1] - positions[0] == len(positions) - 1
    return slice(positions[0], positions[-1] + 1) if consecutive else positions


def spell(number: float, decimal: str = ".") -> str:
    """A stored number as the text that a user would have typed."""
    return repr(float(number)).removesuffix(".0").replace(".", decimal)


def choose_decimal(texts: Sequence[str], comma_is_likely: bool = False) -> str:
    """The decimal mark of these cells. Where all that have a comma look like `1,234`, ask."""
    if proven := cells.proven_decimal(texts):
        return proven
    doubtful = {cells.doubtful_mark(text.strip()): text for text in texts}
    if "," not in doubtful:
        return "."
    if comma_is_likely and "." not in doubtful:
        return ","
    raise AmbiguousFileError(
        f"The comma in {doubtful[','].strip()!r} may be a decimal mark or may separate thousands. "
        "Set decimal to ',' or '.'.",
        "decimal",
        (",", "."),
    )
