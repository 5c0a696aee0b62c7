"""The sheet that calculates one target, from the spectrum to the prediction."""

from typing import Any, NamedTuple

from fda_core.calibration.number import Calibration
from fda_core.export.workbook.calculation import PASTED, TEST, Calculation
from fda_core.export.workbook.input_sheet import axis_title
from fda_core.export.workbook.looks import Looks
from fda_core.export.workbook.steps import write_step
from fda_core.report.weights import fold


class Outcome(NamedTuple):
    """Where a model's sheet has its predictions, which may still be below zero, and its test spectrum."""

    pasted_cell: str
    test_cell: str
    test_value: float
    axis_range: str
    test_spectrum_range: str


def write_model_sheet(sheet: Any, looks: Looks, calibration: Calibration) -> Outcome:
    steps, _, weights, intercept = fold(calibration)
    sheet.write_string("A1", f"The calculation of {calibration.display.label}", looks.title)
    preprocessing = calibration.predictor.members[0].chain.describe()
    also = ", and so is the slope and bias correction" if calibration.correction else ""
    sheet.write_string("A2", f"Preprocessing: {preprocessing}. Any step without columns here is in the weights{also}.")

    test = calibration.mean_spectrum
    calculation = Calculation(sheet, looks, axis_title(calibration), calibration.wavelengths, test)
    shown = (calculation.axis_column, calculation.spectrum[TEST])
    for step in steps:
        test = write_step(calculation, step, test)
    weight_column = calculation.constants("Weight", weights)
    intercept_cell = calculation.constant("Intercept, for both spectra", intercept)
    test_value = float(intercept + test @ weights)
    prediction = calculation.number(
        "Intercept + Σ weight × value",
        lambda lane: f"{intercept_cell}+SUMPRODUCT({weight_column},{calculation.spectrum[lane]})",
        test_value,
    )
    pasted_cell, test_cell, *ranges = (
        f"'{sheet.name}'!{cells}" for cells in (prediction[PASTED], prediction[TEST], *shown)
    )
    return Outcome(pasted_cell, test_cell, test_value, *ranges)
