"""The sheet that a user works on: what to paste and where, the results, and the check of the formulas."""

import math
from collections.abc import Sequence
from typing import Any

from fda_core.calibration.number import Calibration
from fda_core.export.workbook.input_sheet import (
    BESIDE_PASTED,
    IS_READY,
    NOTHING_PASTED,
    PASTED_AXIS,
    PASTED_VALUES,
    READY,
    STATUS,
    axis_title,
)
from fda_core.export.workbook.looks import Looks
from fda_core.export.workbook.model_sheet import Outcome
from fda_core.plots.style import BLUE, ORANGE

LAST_ROW = 1_048_576  # of any sheet
HEADINGS_ROW = 5  # of the results
COLUMN_WIDTHS = {
    "Target": 20,
    "Result": 20,
    "Warning": 28,
    "Expected error": 24,
    "Calibrated range": 18,
    "Test spectrum, in this workbook": 16,
    "Test spectrum, in FDA Core": 16,
    "Check": 9,
}
LINE_HEIGHT = 15  # points
CHECK_TOLERANCE = 1e-6  # of the calibrated range
CHECK_DECIMALS = 3  # more than the result has
ERRORS_BELOW_ZERO = 2  # a blank scatters around zero by about so many expected errors, and is in range

NO_RESULT = "no result"
OUT_OF_RANGE = "Outside the calibrated range"
NOT_COMPUTED = "The preprocessing fails on these values. Check their quantity."
CHECK_FAILED = "The check fails. Export the workbook again."
CAUTION = (
    "This workbook gives no prediction interval, no check for outliers, and no pass or fail. An unusual sample or a "
    "faulty scan can give a wrong result that looks right. For those checks, predict with FDA Core. The expected error "
    "holds for samples like the calibration set. The test spectrum is that set's mean, and goes through the same "
    "formulas as yours."
)


def write_front_sheet(
    book: Any, sheet: Any, looks: Looks, name: str, targets: Sequence[Calibration], outcomes: Sequence[Outcome]
) -> None:
    for column, width in enumerate(COLUMN_WIDTHS.values()):
        sheet.set_column(column, column, width)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    paste_row = HEADINGS_ROW + len(targets) + 5

    sheet.write_string("A1", name or f"Predict {', '.join(each.target for each in targets)}", looks.title)
    _write_paragraph(sheet, 2, _instructions(targets[0], paste_row), looks.paragraph)
    _write_paragraph(sheet, 3, "", looks.status)
    sheet.write_formula("A3", STATUS, looks.status, NOTHING_PASTED)
    is_at_fault = f'=AND($A$3<>"{READY}",$A$3<>"{NOTHING_PASTED}")'
    sheet.conditional_format("A3", {"type": "formula", "criteria": is_at_fault, "format": looks.alarm})

    sheet.write_row(HEADINGS_ROW - 1, 0, list(COLUMN_WIDTHS), looks.heading)
    sheet.set_row(HEADINGS_ROW - 1, 2 * LINE_HEIGHT)
    for row, (calibration, outcome) in enumerate(zip(targets, outcomes, strict=True), start=HEADINGS_ROW + 1):
        _write_result(sheet, looks, row, calibration, outcome)
        _write_check(sheet, looks, row, calibration, outcome)
    _write_paragraph(sheet, paste_row - 3, CAUTION, looks.paragraph)
    _write_paste_area(book, sheet, looks, paste_row, targets[0])
    _draw_spectra(book, sheet, paste_row, targets[0], outcomes[0])


def _write_paragraph(sheet: Any, row: int, text: str, look: Any) -> None:
    """Write text across the sheet. Excel does not fit the height of merged cells to their text."""
    sheet.merge_range(row - 1, 0, row - 1, len(COLUMN_WIDTHS) - 1, "", look)
    sheet.write_string(row - 1, 0, text, look)
    sheet.set_row(row - 1, LINE_HEIGHT * max(2, math.ceil(len(text) / sum(COLUMN_WIDTHS.values()))))


def _instructions(calibration: Calibration, paste_row: int) -> str:
    quantity = calibration.quantity.words if calibration.quantity else "the quantity that the calibration was made on"
    return (
        f"Clear the yellow cells, and paste one spectrum there as two columns: its axis from A{paste_row} down, and "
        f"its values from B{paste_row} down. The axis must be {calibration.takes}, ascending or descending. The values "
        f"must be {quantity}, as measured: the workbook does the preprocessing. If your spectrum is a row, use Paste "
        "Special with Transpose."
    )


def _write_result(sheet: Any, looks: Looks, row: int, calibration: Calibration, outcome: Outcome) -> None:
    display = calibration.display
    expected = calibration.expected_error
    error = f"{display.error(calibration.error_size)} ({expected.source})" if expected else "not known"
    for column, text in ("A", display.label), ("D", error), ("E", calibration.calibrated_range):
        sheet.write_string(f"{column}{row}", text, looks.cell)
    lines = max(len(error) / COLUMN_WIDTHS["Expected error"], len(display.label) / COLUMN_WIDTHS["Target"], 2)
    sheet.set_row(row - 1, LINE_HEIGHT * (math.ceil(lines) + 1))

    predicted = outcome.pasted_cell
    shown = f"MAX({predicted},0)" if calibration.predictor.scale.never_negative else predicted
    result = f'IF(AND(ISNUMBER({predicted}),H{row}="OK"),{shown},"{NO_RESULT}")'
    sheet.write_formula(f"B{row}", result, looks.number(display.decimals, bold=True, font_size=14), NO_RESULT)

    low, high = calibration.target_range
    lowest = low - ERRORS_BELOW_ZERO * (calibration.error_size if expected else 0)
    is_outside = f"OR(B{row}<{low:.15G},B{row}>{high:.15G},{predicted}<{lowest:.15G})"
    warning = (
        f'IF(H{row}<>"OK","{CHECK_FAILED}",IF(ISNUMBER(B{row}),IF({is_outside},"{OUT_OF_RANGE}",""),'
        f'IF({IS_READY},"{NOT_COMPUTED}","")))'
    )
    stored = "" if _passes_check(calibration, outcome) else CHECK_FAILED
    sheet.write_formula(f"C{row}", warning, looks.warning, stored)


def _check_value(calibration: Calibration) -> float:
    """Predict the test spectrum as FDA Core does. It is not raised to zero, which could hide a fault."""
    return float(calibration.model.corrected(calibration.numbers_for(calibration.mean_spectrum[None]))[0])


def _check_tolerance(calibration: Calibration) -> float:
    low, high = calibration.target_range
    return CHECK_TOLERANCE * (high - low)


def _passes_check(calibration: Calibration, outcome: Outcome) -> bool:
    return abs(outcome.test_value - _check_value(calibration)) <= _check_tolerance(calibration)


def _write_check(sheet: Any, looks: Looks, row: int, calibration: Calibration, outcome: Outcome) -> None:
    look = looks.number(calibration.display.decimals + CHECK_DECIMALS)
    sheet.write_formula(f"F{row}", outcome.test_cell, look, outcome.test_value)
    sheet.write_number(f"G{row}", _check_value(calibration), look)
    verdict = f'IF(IFERROR(ABS(F{row}-G{row})<={_check_tolerance(calibration):.3G},FALSE),"OK","NOT OK")'
    sheet.write_formula(f"H{row}", verdict, looks.cell, "OK" if _passes_check(calibration, outcome) else "NOT OK")


def _write_paste_area(book: Any, sheet: Any, looks: Looks, first: int, calibration: Calibration) -> None:
    count = len(calibration.wavelengths)
    quantity = calibration.quantity.label if calibration.quantity else "Value"
    sheet.write_row(first - 2, 0, [axis_title(calibration), quantity], looks.heading)
    for row in range(first - 1, first - 1 + count):
        sheet.write_row(row, 0, [None, None], looks.paste_here)
    sheet.set_selection(first - 1, 0, first - 1, 0)
    book.define_name(PASTED_AXIS, f"={sheet.name}!$A${first - 1}:$A${LAST_ROW}")
    book.define_name(PASTED_VALUES, f"={sheet.name}!$B${first - 1}:$B${LAST_ROW}")
    book.define_name(BESIDE_PASTED, f"={sheet.name}!$C${first - 1}:$H${LAST_ROW}")


def _draw_spectra(book: Any, sheet: Any, first: int, calibration: Calibration, outcome: Outcome) -> None:
    """Draw the pasted spectrum beside the calibration set's mean, where a wrong quantity or a bad scan shows."""
    axis = calibration.wavelengths
    pasted = [f"{sheet.name}!${column}${first}:${column}${first + len(axis) - 1}" for column in "AB"]
    chart = book.add_chart({"type": "scatter", "subtype": "straight"})
    for name, (x, y), color in (
        ("Mean of the calibration set", (outcome.axis_range, outcome.test_spectrum_range), ORANGE),
        ("Pasted spectrum", pasted, BLUE),
    ):
        chart.add_series({"name": name, "categories": f"={x}", "values": f"={y}", "line": {"color": color, "width": 2}})
    chart.set_x_axis({"name": axis_title(calibration), "min": axis[0], "max": axis[-1], "label_position": "low"})
    chart.set_y_axis({"major_gridlines": {"visible": False}})
    chart.set_legend({"position": "top"})
    sheet.insert_chart(f"C{first}", chart, {"x_offset": 30, "x_scale": 1.5, "y_scale": 1.1, "object_position": 3})
