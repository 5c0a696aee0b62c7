"""What each preprocessing step does to a spectrum x, written so that a reader can repeat it."""

from fda_core.preprocessing import (
    EMSC,
    EPO,
    MSC,
    SNV,
    Absorbance,
    Crop,
    Detrend,
    ExcludeBands,
    Normalise,
    SavitzkyGolay,
    Step,
)
from fda_core.spectra.quantity import Quantity, as_quantity

SIZE_FORMULAS = {
    "area": "SUMPRODUCT(ABS(x), each point's step on the axis)",
    "norm": "SQRT(SUMSQ(x))",
    "peak": "MAX(x)",
}
TO_ABSORBANCE = {
    Quantity.ABSORBANCE: "{x}",
    Quantity.MILLIABSORBANCE: "{x}/1000",
    Quantity.KUBELKA_MUNK: "LOG10(1+{x}+SQRT({x}^2+2*{x}))",
}


def absorbance_formula(step: Absorbance, x: str) -> str:
    """Write the spreadsheet formula that turns the value called `x` into absorbance."""
    quantity = as_quantity(step.quantity)
    if quantity in TO_ABSORBANCE:
        return TO_ABSORBANCE[quantity].format(x=x)
    return f"LOG10({step.full_scale_:g}/{x})"


def formula_in_words(step: Step) -> str:
    """Name a fitted step and give its formula, with Excel's functions where it has them."""
    name = step.describe()
    return f"{name[:1].upper()}{name[1:]}: {_formula(step)}."


def _formula(step: Step) -> str:
    match step:
        case SNV():
            return "x becomes (x - AVERAGE(x)) / STDEV.P(x), which divides by n, and not by n - 1 as STDEV does"
        case EMSC():
            return (
                "x becomes (x - p) / b, from the least-squares fit x = p + b * reference, in which p is a polynomial "
                f"of degree {step.degree} in the wavelength"
            )
        case MSC():
            return "x becomes (x - INTERCEPT(x, reference)) / SLOPE(x, reference)"
        case Absorbance():
            return f"x becomes {absorbance_formula(step, 'x')}"
        case Normalise():
            return f"x is divided by {SIZE_FORMULAS[step.by]}" + ("" if step.band is None else " of that range")
        case SavitzkyGolay():
            return (
                f"each point takes this from the least-squares polynomial of degree {step.polyorder} through the "
                "points around it (Savitzky-Golay), as a function of the wavelength. At an end or a gap, the window "
                "slides inwards"
            )
        case Detrend():
            return "subtract from x its least-squares polynomial in the wavelength"
        case EPO():
            return "for each direction d in the calibration's Excel workbook, subtract SUMPRODUCT(x, d) * d from x"
        case Crop() | ExcludeBands():
            return f"go on with the {len(step.wavelengths_):,} points that are left"
    return "this has no short formula, so let FDA Core do it"
