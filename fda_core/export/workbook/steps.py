"""Preprocessing steps as spreadsheet formulas, in functions that Excel 2010 and LibreOffice both have.

Each writer is given the test spectrum before its step, and returns the formula for a lane and a point.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from fda_core._base.arrays import Floats
from fda_core.export.workbook.calculation import Calculation, Column
from fda_core.preprocessing import (
    EMSC,
    EPO,
    MSC,
    SNV,
    Absorbance,
    Autoscale,
    Crop,
    Detrend,
    ExcludeBands,
    Normalise,
    SavitzkyGolay,
    Step,
)
from fda_core.report.step_formulas import absorbance_formula
from fda_core.spectra.axis import cell_widths, inside

LONGEST_WINDOW = 301  # its weights are written into a formula, and Excel allows that 8,192 characters

PointFormula: TypeAlias = Callable[[int, int], str]


def _absorbance(sheet: Calculation, step: Absorbance, test: Floats) -> PointFormula:
    x = sheet.spectrum
    return lambda lane, point: absorbance_formula(step, x[lane][point])


def _snv(sheet: Calculation, step: SNV, test: Floats) -> PointFormula:
    x = sheet.spectrum
    mean = sheet.number("SNV: mean", lambda lane: f"AVERAGE({x[lane]})", test.mean())
    deviation = sheet.number("SNV: standard deviation, with divisor n", lambda lane: f"STDEVP({x[lane]})", test.std())
    return lambda lane, point: f"({x[lane][point]}-{mean[lane]})/{deviation[lane]}"


def _msc(sheet: Calculation, step: MSC, test: Floats) -> PointFormula:
    x = sheet.spectrum
    reference = sheet.constants("MSC: reference", step.reference_)
    test_slope, test_offset = np.polyfit(step.reference_, test, 1)
    offset = sheet.number("MSC: offset", lambda lane: f"INTERCEPT({x[lane]},{reference})", test_offset)
    slope = sheet.number("MSC: slope", lambda lane: f"SLOPE({x[lane]},{reference})", test_slope)
    return lambda lane, point: f"({x[lane][point]}-{offset[lane]})/{slope[lane]}"


def _emsc(sheet: Calculation, step: EMSC, test: Floats) -> PointFormula:
    x = sheet.spectrum
    detrend = Detrend(step.degree)
    detrend.prepare(step.wavelengths_)
    detrended = _without_directions(sheet, "EMSC: polynomial", detrend.trends_.T, test)
    own_shape = detrend.apply(step.reference_[None])[0]
    level = sheet.constants("EMSC: polynomial part of the reference", step.reference_ - own_shape)
    shape = sheet.constants("EMSC: rest of the reference", own_shape)
    slope = sheet.number(
        "EMSC: slope",
        lambda lane: f"SUMPRODUCT({x[lane]},{shape})/SUMSQ({shape})",
        float(test @ own_shape / (own_shape @ own_shape)),
    )
    return lambda lane, point: f"({detrended(lane, point)})/{slope[lane]}+{level[point]}"


def _without_directions(sheet: Calculation, name: str, directions: Floats, test: Floats) -> PointFormula:
    """Take from the spectrum its part along each of some orthonormal directions, shape (k, m)."""
    x = sheet.spectrum

    def term(title: str, direction: Floats) -> PointFormula:
        column = sheet.constants(title, direction)
        in_test = float(test @ direction)
        amount = sheet.number(f"{title}, amount", lambda lane: f"SUMPRODUCT({x[lane]},{column})", in_test)
        return lambda lane, point: f"-{amount[lane]}*{column[point]}"

    terms = [term(f"{name} {number}", direction) for number, direction in enumerate(directions, start=1)]
    return lambda lane, point: x[lane][point] + "".join(each(lane, point) for each in terms)


def _detrend(sheet: Calculation, step: Detrend, test: Floats) -> PointFormula:
    return _without_directions(sheet, "Detrend: polynomial", step.trends_.T, test)


def _epo(sheet: Calculation, step: EPO, test: Floats) -> PointFormula:
    return _without_directions(sheet, "EPO: direction", step.directions_, test)


def _normalise(sheet: Calculation, step: Normalise, test: Floats) -> PointFormula:
    x = sheet.spectrum
    axis = step.wavelengths_
    used = np.arange(len(axis)) if step.band is None else np.flatnonzero(inside(step.band, axis))

    def band(column: Column) -> str:
        return column.between(used[0], used[-1])

    if step.by == "area":
        widths = cell_widths(axis)
        steps = band(sheet.constants("Step on the axis", widths))
        area = float(np.abs(test[used]) @ widths[used])
        size = sheet.number("Area", lambda lane: f"SUMPRODUCT(ABS({band(x[lane])}),{steps})", area)
    elif step.by == "norm":
        size = sheet.number("Norm", lambda lane: f"SQRT(SUMSQ({band(x[lane])}))", float(np.linalg.norm(test[used])))
    else:  # a peak below zero must give an error, as it does in `predict`
        size = sheet.number("Peak", lambda lane: f"MAX({band(x[lane])},0)", test[used].max())
    return lambda lane, point: f"{x[lane][point]}/{size[lane]}"


def _savitzky_golay(sheet: Calculation, step: SavitzkyGolay, test: Floats) -> PointFormula:
    x = sheet.spectrum
    operator = step.operator_
    windows = []
    for start, stop in zip(operator.indptr[:-1], operator.indptr[1:], strict=True):
        points = operator.indices[start:stop]
        first, last = points.min(), points.max()
        weights = np.bincount(points - first, operator.data[start:stop])
        windows.append((first, last, ";".join(f"{weight:.15G}" for weight in weights)))

    def formula(lane: int, point: int) -> str:
        first, last, weights = windows[point]
        return f"SUMPRODUCT({x[lane].between(first, last)},{{{weights}}})"

    return formula


def _window(sheet: Calculation, step: Crop | ExcludeBands, test: Floats) -> PointFormula:
    x = sheet.spectrum
    kept = np.flatnonzero(step.kept_)
    sheet.axis(step.wavelengths_)
    return lambda lane, point: x[lane][kept[point]]


WRITERS: dict[type[Step], Callable[[Calculation, Any, Floats], PointFormula]] = {
    Absorbance: _absorbance,
    Crop: _window,
    Detrend: _detrend,
    EMSC: _emsc,
    EPO: _epo,
    ExcludeBands: _window,
    MSC: _msc,
    Normalise: _normalise,
    SavitzkyGolay: _savitzky_golay,
    SNV: _snv,
}


def has_formulas(step: Step) -> bool:
    """Whether a workbook can do this step. A subclass may do anything, and autoscaling is always in the weights."""
    return type(step) in WRITERS or type(step) is Autoscale


def write_step(sheet: Calculation, step: Step, test: Floats) -> Floats:
    """Write a step's formulas, and return what it makes of the test spectrum."""
    treated = step.apply(test[None])[0]
    sheet.step(step.describe(), WRITERS[type(step)](sheet, step, test), treated)
    return treated
