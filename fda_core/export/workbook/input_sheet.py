"""The sheet that checks what was pasted, and puts it in ascending order."""

from typing import Any

from fda_core.calibration.number import Calibration
from fda_core.export.workbook.looks import Looks
from fda_core.plots.style import AXIS_TITLES
from fda_core.spectra.axis import cell_widths

INPUT_SHEET = "Input"
FIRST_ROW = 4  # of the points, on this sheet and on those of the models; as Excel counts, from 1
AXIS_TOLERANCE = 0.05  # of a step, which allows for wavelengths that were rounded on export

# Names that formulas use. The pasted columns start at their headings, so that deleting rows breaks no formula.
PASTED_AXIS = "Pasted_axis"
PASTED_VALUES = "Pasted_values"
BESIDE_PASTED = "Beside_pasted"
STATUS = "Paste_status"
IS_READY = "Is_ready"

NOTHING_PASTED = "No spectrum has been pasted yet."
READY = "The spectrum has been read."


def axis_title(calibration: Calibration) -> str:
    return AXIS_TITLES.get(calibration.unit, str(calibration.unit))


def pasted_value(point: int) -> str:
    """Refer to the pasted value at this point of the ascending axis."""
    return f"{INPUT_SHEET}!E{FIRST_ROW + point}"


def write_input_sheet(book: Any, sheet: Any, looks: Looks, calibration: Calibration) -> None:
    axis = calibration.wavelengths
    count = len(axis)
    sheet.write_string("A1", "The calibration's axis, and the pasted spectrum in that order", looks.title)
    headings = [axis_title(calibration), "May differ by", "Pasted wavelength", "Matches (1 or 0)", "Pasted value"]
    sheet.write_row(FIRST_ROW - 2, 0, headings, looks.heading)
    sheet.set_column("A:E", 19)
    sheet.set_column("G:H", 19)
    sheet.freeze_panes(FIRST_ROW - 1, 0)

    sheet.write_column("G4", ["Pasted descending", "Status", "Ready"])
    descends = f"IFERROR(INDEX({PASTED_AXIS},2)>INDEX({PASTED_AXIS},{count + 1}),FALSE)"
    sheet.write_formula("H4", descends, None, False)
    sheet.write_formula("H5", _status_formula(count), None, NOTHING_PASTED)
    sheet.write_formula("H6", f'H5="{READY}"', None, False)
    book.define_name(STATUS, f"={INPUT_SHEET}!$H$5")
    book.define_name(IS_READY, f"={INPUT_SHEET}!$H$6")

    tolerances = AXIS_TOLERANCE * cell_widths(axis)
    for point, (wavelength, tolerance) in enumerate(zip(axis, tolerances, strict=True)):
        row = FIRST_ROW + point
        sheet.write_row(row - 1, 0, [wavelength, tolerance])
        position = f"IF($H$4,{count + 1 - point},{point + 2})"
        for column, pasted in ("C", PASTED_AXIS), ("E", PASTED_VALUES):
            cell = f"INDEX({pasted},{position})"
            sheet.write_formula(f"{column}{row}", f'IF(ISNUMBER({cell}),{cell},"")', None, "")
        sheet.write_formula(f"D{row}", f"IF(ISNUMBER(C{row}),IF(ABS(C{row}-A{row})<=B{row},1,0),0)", None, 0)


def _status_formula(count: int) -> str:
    """Write the formula that names the first thing wrong with what was pasted. Excel allows 255 characters a text."""
    axis, matches, values = (f"{column}{FIRST_ROW}:{column}{FIRST_ROW + count - 1}" for column in "CDE")
    filled_axis, filled_values = (
        f"(COUNTA({pasted})-COUNTA(INDEX({pasted},1)))" for pasted in (PASTED_AXIS, PASTED_VALUES)
    )
    faults = {
        f"COUNT(INDEX({PASTED_AXIS},1),INDEX({PASTED_VALUES},1))>0": (
            '"The numbers start in the row of the headings. Undo, and paste one row lower."'
        ),
        f"COUNTA({BESIDE_PASTED})>0": (
            '"There is something to the right of the yellow columns. Clear it. If your spectrum is a row, use Paste '
            'Special with Transpose."'
        ),
        f"{filled_axis}+{filled_values}=0": f'"{NOTHING_PASTED}"',
        f"OR({filled_axis}<>{count},{filled_values}<>{count})": (
            f'"Both columns need {count} cells, without headings, but column A has "&{filled_axis}&" and column B has "'
            f'&{filled_values}&". Clear both, and paste the wavelengths in A and the values in B."'
        ),
        f"COUNT({axis})+COUNT({values})<{2 * count}": (
            '"Some yellow cells are empty or hold text. Look for a heading, a gap, or the wrong decimal mark."'
        ),
        f"SUM({matches})<{count}": (
            f'"Column A is not the axis of this calibration, which the sheet {INPUT_SHEET} lists. For spectra on '
            'another axis, predict with FDA Core."'
        ),
        f"SUMXMY2({axis},{values})=0": '"Column B repeats the axis. Paste the measured values there."',
        f"MAX({values})=MIN({values})": '"All the values are the same, so this is not a spectrum."',
    }
    return "".join(f"IF({fault},{message}," for fault, message in faults.items()) + f'"{READY}"' + ")" * len(faults)
