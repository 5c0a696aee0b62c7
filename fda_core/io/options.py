"""What a user can say about a file, and the error that asks them to say it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from fda_core.errors import DataError

CHOICES: dict[str, tuple[str, ...]] = {
    "delimiter": (",", ";", "\t", " ", "|"),
    "decimal": (".", ","),
    "orientation": ("rows", "columns"),
    "unit": ("nm", "cm-1"),
    "join": ("id", "order"),
}


class AmbiguousFileError(DataError):
    """A file that can be read in more than one way. Read it again with `option` set to one of `choices`.

    `option` names a field of `ReadOptions`. `choices` is empty where the answer is a number or a pair of numbers.
    """

    def __init__(self, message: str, option: str = "", choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Corrections to the readers' guesses. `None` leaves a choice to the reader.

    Parameters
    ----------
    encoding : a Python codec name, such as "cp1250"
    delimiter : ",", ";", "\\t", "|", or " " for runs of spaces
    decimal : "." or ","
    orientation : "rows" for one spectrum a row, "columns" for one a column
    header_row : the row that holds the headings, counted from 1; 0 where there is none
    part : the sheet, array or signal block to take, one of `Reading.parts`
    id_column : the heading of the sample ids; "" numbers the samples instead
    spectrum_columns : the first and last column of the spectrum, counted from 1 (rows, for spectra in columns)
    axis_ends : the wavelengths of the file's first and last point; the others are spaced evenly
    unit : "nm" or "cm-1"
    reference_part : the sheet or array of reference values; "" takes none from the file of spectra
    join : "id" or "order", how reference values find their spectra
    join_column : the heading of the sample ids among the reference values
    test_part : the sheet or array that holds the test set
    """

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    orientation: str | None = None
    header_row: int | None = None
    part: str | None = None
    id_column: str | None = None
    spectrum_columns: tuple[int, int] | None = None
    axis_ends: tuple[float, float] | None = None
    unit: str | None = None
    reference_part: str | None = None
    join: str | None = None
    join_column: str | None = None
    test_part: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            value = getattr(self, name)
            if value is not None and value not in allowed:
                raise DataError(f"{name} is {value!r}. Use one of {', '.join(map(repr, allowed))}.")
        if self.header_row is not None and self.header_row < 0:
            raise DataError(f"header_row is {self.header_row}. Count rows from 1, or give 0 for no header.")
        columns, ends = self.spectrum_columns, self.axis_ends
        if columns is not None and not (len(columns) == 2 and 1 <= columns[0] <= columns[1]):
            raise DataError(f"spectrum_columns is {columns}. Give the first and the last column, counted from 1.")
        if ends is not None and not (len(ends) == 2 and all(map(math.isfinite, ends)) and ends[0] != ends[1]):
            raise DataError(f"axis_ends is {ends}. Give two different numbers: the first and the last wavelength.")
