"""A sheet on which each formula is written twice: for the pasted spectrum, and for the test spectrum."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from fda_core._base.arrays import Floats
from fda_core.export.workbook.input_sheet import FIRST_ROW, IS_READY, pasted_value
from fda_core.export.workbook.looks import Looks

PASTED, TEST = 0, 1  # the two lanes of a calculation
LANE_TITLES = ("pasted spectrum", "test spectrum")
FIRST_COLUMN = 4  # single numbers are listed to the left of it


@dataclass(frozen=True)
class Column:
    """A cell for each point. As text, it is the range of them all."""

    letter: str
    length: int

    def __getitem__(self, point: int) -> str:
        return f"{self.letter}{FIRST_ROW + point}"

    def __str__(self) -> str:
        return self.between(0, self.length - 1)

    def between(self, first: int, last: int) -> str:
        return f"${self.letter}${FIRST_ROW + first}:${self.letter}${FIRST_ROW + last}"


@dataclass(frozen=True)
class Number:
    """A single result, in each lane."""

    row: int

    def __getitem__(self, lane: int) -> str:
        return f"${'BC'[lane]}${self.row}"


class Calculation:
    """Writes a calculation from left to right. `spectrum` has each lane's column after the latest step.

    A formula is given as a function of the lane. Its value for the test spectrum is stored with it, for viewers
    that do not calculate. The pasted lane is blank until a whole spectrum is there.
    """

    def __init__(self, sheet: Any, looks: Looks, axis_title: str, axis: Floats, test_spectrum: Floats) -> None:
        self._sheet = sheet
        self._looks = looks
        self._axis_title = axis_title
        self._next_column = FIRST_COLUMN
        self._next_row = FIRST_ROW
        sheet.write_row(FIRST_ROW - 2, 0, ["Single numbers", *map(str.capitalize, LANE_TITLES)], looks.heading)
        sheet.set_row(FIRST_ROW - 2, 62)
        sheet.set_column("A:A", 44)
        sheet.set_column("B:C", 16)
        sheet.freeze_panes(FIRST_ROW - 1, 0)

        self.axis_column = self.constants(axis_title, axis)
        pasted = self._column("Pasted spectrum", len(axis))
        for point in range(len(axis)):
            self._write(pasted[point], PASTED, pasted_value(point), 0.0)
        self.spectrum = (pasted, self.constants("Test spectrum", test_spectrum))

    def _column(self, title: str, length: int) -> Column:
        position = self._next_column
        self._next_column += 1
        self._sheet.write_string(FIRST_ROW - 2, position, title, self._looks.heading)
        self._sheet.set_column(position, position, 18)
        return Column(xl_col_to_name(position), length)

    def _write(self, cell: str, lane: int, formula: str, test_value: float) -> None:
        if lane == PASTED:
            self._sheet.write_formula(cell, f'IF({IS_READY},{formula},"")', None, "")
        else:
            self._sheet.write_formula(cell, formula, None, float(test_value))

    def constants(self, title: str, values: Floats) -> Column:
        column = self._column(title, len(values))
        self._sheet.write_column(column[0], values.tolist())
        return column

    def axis(self, wavelengths: Floats) -> None:
        """List the wavelengths of the columns that follow."""
        self.constants(self._axis_title, wavelengths)

    def _row(self, title: str) -> Number:
        self._sheet.write_string(self._next_row - 1, 0, title)
        self._next_row += 1
        return Number(self._next_row - 1)

    def constant(self, title: str, value: float) -> str:
        cell = self._row(title)[PASTED]
        self._sheet.write_number(cell, value)
        return cell

    def number(self, title: str, formula: Callable[[int], str], test_value: float) -> Number:
        number = self._row(title)
        for lane in PASTED, TEST:
            self._write(number[lane], lane, formula(lane), test_value)
        return number

    def step(self, title: str, formula: Callable[[int, int], str], test_values: Floats) -> None:
        """Write the next form of the spectrum, by a formula for each lane and point."""
        pasted, test = (self._column(f"After {title}: {lane}", len(test_values)) for lane in LANE_TITLES)
        for lane, column in enumerate((pasted, test)):
            for point, value in enumerate(test_values):
                self._write(column[point], lane, formula(lane, point), value)
        self.spectrum = (pasted, test)
