"""Which calibrations can become a workbook, and the workbook as a whole."""

import io

import numpy as np
import xlsxwriter

from fda_core._base.errors import DataError
from fda_core.calibration.base import BaseCalibration
from fda_core.calibration.number import Calibration
from fda_core.calibration.several import numbers_in
from fda_core.export.workbook.front_sheet import write_front_sheet
from fda_core.export.workbook.input_sheet import INPUT_SHEET, write_input_sheet
from fda_core.export.workbook.looks import Looks
from fda_core.export.workbook.model_sheet import write_model_sheet
from fda_core.export.workbook.steps import LONGEST_WINDOW, has_formulas
from fda_core.preprocessing import SavitzkyGolay
from fda_core.report.weights import is_linear

MOST_POINTS = 1_000_000  # each takes one of a sheet's 1,048,576 rows
USE_ONNX = "export it as ONNX"


def why_no_workbook(calibration: BaseCalibration) -> str | None:
    """Give the reason why this calibration cannot become a workbook, and the way out. None if it can."""
    numbers = numbers_in(calibration)
    if not numbers:
        return (
            "An Excel workbook predicts a number, but this calibration says what a sample is. Predict with FDA Core, "
            f"or {USE_ONNX}."
        )
    first = next(iter(numbers.values()))
    for target, each in numbers.items():
        if reason := _obstacle(each):
            return calibration.about(target, reason)
        is_alike = (each.unit, each.quantity) == (first.unit, first.quantity)
        if not (is_alike and np.array_equal(each.wavelengths, first.wavelengths)):
            return (
                f"An Excel workbook takes one spectrum, but {first.target!r} and {target!r} were calibrated on "
                "different axes or quantities. Export each target on its own."
            )
    return None


def _obstacle(calibration: Calibration) -> str | None:
    if calibration.transfer:
        return (
            "This calibration was moved to another instrument, and an Excel workbook has no formulas for that. "
            f"Calibrate on that instrument's own spectra, or {USE_ONNX}."
        )
    if not is_linear(calibration):
        return (
            "An Excel workbook needs a linear model, and this one is not. Calibrate with a linear method, such as "
            f"'plsr', or {USE_ONNX}."
        )
    for step in calibration.predictor.members[0].chain.steps_:
        if not has_formulas(step):
            return (
                f"An Excel workbook has no formulas for the step '{step.describe()}'. Calibrate with preprocessing "
                "that leaves it out, such as 'snv+d1' or 'emsc'."
            )
        if isinstance(step, SavitzkyGolay) and step.window_ > LONGEST_WINDOW:
            return (
                f"The step '{step.describe()}' is too long for a formula in Excel. Calibrate with a window of at "
                f"most {LONGEST_WINDOW} points."
            )
    if len(calibration.wavelengths) > MOST_POINTS:
        return (
            f"An Excel workbook has room for {MOST_POINTS:,} points, but these spectra have "
            f"{len(calibration.wavelengths):,}. Calibrate on fewer, or {USE_ONNX}."
        )
    return None


def workbook_bytes(calibration: BaseCalibration) -> bytes:
    """Write a linear calibration as an Excel workbook (.xlsx) that predicts a pasted spectrum.

    It holds nothing that the calibration's own file does not. A `DataError` says why, if there can be none.

    Examples
    --------
    >>> import pandas as pd
    >>> from fda_core import calibrate, load_example
    >>> content = workbook_bytes(calibrate(load_example("tecator")[:60], "fat", "plsr", "snv"))
    >>> pd.ExcelFile(io.BytesIO(content), engine="calamine").sheet_names
    ['Predict', 'Input', 'Model 1']
    """
    if reason := why_no_workbook(calibration):
        raise DataError(reason)
    targets = list(numbers_in(calibration).values())
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        looks = Looks(book)
        front = book.add_worksheet("Predict")
        write_input_sheet(book, book.add_worksheet(INPUT_SHEET), looks, targets[0])
        # A sheet's name cannot hold every character that a target's can.
        outcomes = [
            write_model_sheet(book.add_worksheet(f"Model {number}"), looks, each)
            for number, each in enumerate(targets, start=1)
        ]
        write_front_sheet(book, front, looks, calibration.name, targets, outcomes)
        for sheet in book.worksheets()[1:]:
            sheet.protect(options={"format_columns": True})  # against slips, so without a password
    return buffer.getvalue()
