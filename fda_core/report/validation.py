"""A validation in short tables and plots, the same in the report, the command and the screen."""

from collections.abc import Callable, Mapping

import pandas as pd
import plotly.graph_objects as go

from fda_core._base.display import FEWEST_ERROR_DIGITS, UNDEFINED, decimals_for, fixed
from fda_core.calibration.intervals import percent
from fda_core.calibration.validation import Criterion, Validation
from fda_core.notes.phrases import listed
from fda_core.plots.predictions import against_reference, residuals_with_limits
from fda_core.report.calibration.tables import check_figures
from fda_core.routine.validation_statistics import OUTLIER_SEPS

RESULTS = {True: "passed", False: "failed", None: "not tested"}
SLOPE_DECIMALS = 4
FORMULAS = {
    "Bias": "The mean of ŷ − y. Its limit is ± t(n − 1) × s / √n, where s is the standard deviation of ŷ − y.",
    "Slope": "b in y = a + b ŷ. Its limit is 1 ± t(n − 2) × s_res / √Σ(ŷ − mean ŷ)², where s_res is the standard "
    "deviation about that line.",
    "SEP": "√(s² + w). Its limit is E × √F(n − 1, M), where E is the calibration's own error and M its degrees of "
    "freedom.",
    "Allowed": "The larger of the limit at 5% / 3 and what does not matter: 0.6 E for the bias, 0.6 E over the "
    "standard deviation of ŷ for the slope, and 1.3 E for SEP.",
    "RMSEP": "√(Σ(ŷ − y)² / n + w)",
    "Residual outlier": "A spectrum with |ŷ − y − bias| > 3 × SEP",
    "Repeatability": "√(Σ(a scan's prediction − ŷ)² / (scans − n))",
    "Detection limit": "3.3 × √(σ² + w) / S, where S is the slope of ŷ against y, and σ the standard deviation about "
    "that line.",
    "Reference method's share": "SEL² / RMSEP². Without it, the error is √(RMSEP² − SEL²).",
}
SYMBOLS = (
    "There are n samples. y is a sample's reference value and ŷ its prediction, each the mean of its scans. w is the "
    "variance of single scans' errors about their sample's mean; it is 0 without replicates, or if the calibration "
    "is of means. t is Student's two-sided 5% point, and F is Fisher's one-sided one."
)
STANDING = (
    "A fault is seen at the 5% significance level. It fails only if it is large enough to matter, and beyond what "
    "chance gives in three tests. Passing shows that the errors are as the calibration promised, and "
    "not that they are small enough for your purpose. The tests are modelled on ISO 12099; nothing here certifies "
    "conformity with it."
)


def _amount(validation: Validation, error: float) -> str:
    display = validation.display
    return display.with_unit(display.error(error))


def _freedom(freedom: float) -> str:
    return f"{freedom:,.1f}".removesuffix(".0")


def _statistic(symbol: str, criterion: Criterion) -> str:
    if criterion.passed is None:
        return UNDEFINED
    freedom = "; ".join(map(_freedom, criterion.freedom))
    return f"{symbol} = {fixed(criterion.statistic, 2)}, against {symbol}({freedom}) = {criterion.critical:.2f}"


def result_of(criterion: Criterion) -> str:
    return "seen, but passed" if criterion.passed and criterion.is_seen else RESULTS[criterion.passed]


def tests_table(validation: Validation) -> pd.DataFrame:
    bias, slope, sep = validation.bias, validation.slope, validation.sep

    def slopes(distance: float) -> str:
        return " to ".join(fixed(1 + side * distance, SLOPE_DECIMALS) for side in (-1, 1))

    rows: list[tuple[str, Criterion, str, Callable[[float], str], str]] = [
        ("Bias", bias, _amount(validation, bias.value), lambda size: f"± {_amount(validation, size)}", "t"),
        ("Slope", slope, fixed(slope.value, SLOPE_DECIMALS), slopes, "t"),
        ("SEP", sep, _amount(validation, sep.value), lambda size: f"up to {_amount(validation, size)}", "F"),
    ]
    return pd.DataFrame(
        {
            "Test": name,
            "Found": found,
            "By chance": UNDEFINED if criterion.passed is None else bounds(criterion.limit),
            "Allowed": UNDEFINED if criterion.passed is None else bounds(criterion.allowed),
            "Result": result_of(criterion),
            "Statistic": _statistic(symbol, criterion),
        }
        for name, criterion, found, bounds, symbol in rows
    )


def _own_error(validation: Validation) -> str:
    if validation.expected is None:
        return "not known"
    (value, _), source = validation.expected
    return f"{_amount(validation, value)}: {source}"


def _range_covered(validation: Validation) -> str:
    display = validation.display
    low, high = map(display.value, validation.covered)
    start, end = map(display.value, validation.target_range)
    return f"{low} to {display.with_unit(high)}, or {validation.covered_share:.0%} of the calibrated {start} to {end}"


def _repeatability(validation: Validation) -> str:
    if validation.repeatability is None:
        return "not known: it needs replicate scans"
    value, freedom = validation.repeatability
    return f"{_amount(validation, value)}, as a standard deviation with {_freedom(freedom)} degrees of freedom"


def _detection_limit(validation: Validation) -> str:
    limit = validation.detection_limit
    if pd.isna(limit):
        return "not known: the predictions do not rise with the reference values"
    if validation.covered[0] > limit:
        return f"{_amount(validation, limit)}, an extrapolation: no sample is that low"
    return _amount(validation, limit)


def _reference_method(validation: Validation) -> str:
    if validation.reference_error is None:
        return "its own error was not given"
    given = f"Its error of {_amount(validation, validation.reference_error)}"
    if validation.own_error is None:
        return f"{given} would explain all of RMSEP"
    return (
        f"{given} explains {validation.reference_share:.0%} of the squared error. Without it, RMSEP would be "
        f"{_amount(validation, validation.own_error)}"
    )


def further_figures(validation: Validation) -> list[tuple[str, str]]:
    of_check = check_figures(validation.check, validation.display)
    level = percent(validation.check.table.attrs["level"])
    return [
        ("RMSEP", f"{_amount(validation, validation.rmsep)}, with an R² of {of_check['R²']}"),
        ("Calibration's error", _own_error(validation)),
        ("Range covered", _range_covered(validation)),
        ("Residual outliers", f"{len(validation.outliers):,}" if len(validation.outliers) else "none"),
        ("Interval coverage", f"{of_check['Interval coverage']}, at a level of {level}"),
        ("Repeatability", _repeatability(validation)),
        ("Detection limit", _detection_limit(validation)),
        ("Reference method", _reference_method(validation)),
    ]


def residuals_table(validation: Validation, rows: pd.DataFrame) -> pd.DataFrame:
    """Tabulate reference, prediction and residual for `rows`: the validation's outliers, or rows of its check."""
    display = validation.display
    decimals = max(display.decimals, decimals_for(validation.rmsep, FEWEST_ERROR_DIGITS))
    columns = {
        "Sample": rows.index.astype(str),
        display.heading("Reference"): [display.value(value) for value in rows["reference"]],
        display.heading("Prediction"): [display.value(value) for value in rows["prediction"]],
        display.heading("Residual"): [fixed(value, decimals) for value in rows["residual"]],
    }
    return pd.DataFrame(columns)


def verdicts(validations: Mapping[str, Validation]) -> str:
    """Say in a line how several targets did, as in "Passed: fat and water. Failed: protein."."""
    targets: dict[str, list[str]] = {}
    for target, each in validations.items():
        targets.setdefault(each.verdict, []).append(target)
    return " ".join(f"{verdict.capitalize()}: {listed(names)}." for verdict, names in targets.items())


def overview(validations: Mapping[str, Validation]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Target": each.display.label,
            "Samples": each.samples,
            "RMSEP": each.display.error(each.rmsep),
            "Bias": RESULTS[each.bias.passed],
            "Slope": RESULTS[each.slope.passed],
            "SEP": RESULTS[each.sep.passed],
            "Verdict": each.verdict,
        }
        for each in validations.values()
    )


def validation_plots(validation: Validation) -> tuple[go.Figure, go.Figure]:
    table = validation.check.table
    display = validation.display
    residuals = residuals_with_limits(table, display, validation.bias.value, OUTLIER_SEPS * validation.sep.value)
    return against_reference(table, display), residuals
