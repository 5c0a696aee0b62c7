"""The error that a calibration promises, and the `Validation` that holds it to that promise."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from fda_core._base.arrays import Band
from fda_core._base.display import Display
from fda_core.calibration.advice import Advised
from fda_core.calibration.base import TargetCalibration
from fda_core.calibration.check import Check
from fda_core.calibration.correction import Correction
from fda_core.calibration.record import Record
from fda_core.calibration.transfer import Transfer
from fda_core.notes import Note
from fda_core.notes.phrases import counted

Verdict: TypeAlias = Literal["passed", "failed", "inconclusive", "not independent"]
ENOUGH_SAMPLES = 20  # with fewer, the tests pass nearly anything
POOR_R2 = 0.5  # the tests alone pass a useless calibration, if it is as poor as it said it was


class Estimate(NamedTuple):
    """A standard deviation or an RMS error, with its degrees of freedom."""

    value: float
    freedom: float


def combined(parts: list[Estimate]) -> Estimate:
    """Independent errors added in quadrature, with the degrees of freedom of Welch and Satterthwaite."""
    variances = np.square([part.value for part in parts])
    shares = variances / variances.sum()
    freedom = 1 / np.sum(np.square(shares) / [part.freedom for part in parts])
    return Estimate(float(np.sqrt(variances.sum())), float(freedom))


class ExpectedError(NamedTuple):
    estimate: Estimate
    source: str  # in words


def expected_error(record: Record, correction: Correction | None, transfer: Transfer | None) -> ExpectedError | None:
    """Take the record's error, or a correction's if that is larger, with each later transfer's added in quadrature."""
    moves = transfer.history if transfer else ()
    batches = record.batches
    source = record.error_name
    own = Estimate(record.error_to_expect or 0.0, batches.freedom if batches else record.training_groups)
    if correction and not correction.refusal:
        # Only its own samples tell of the corrected predictions, and a few can be close by luck.
        source = f"the larger of {source} and the correction's cross-validated error"
        own = Estimate(max(own.value, correction.rmse_after), correction.freedom)
        moves = moves[correction.earlier_moves :]  # its error includes that of the others
    if not own.value:
        return None
    if not moves:
        return ExpectedError(own, source)
    of_moves = [Estimate(move.error, move.standards - 1) for move in moves]
    return ExpectedError(combined([own, *of_moves]), f"{source} plus the transfer's error in quadrature")


@dataclass(frozen=True)
class Criterion:
    """One test. A `value` further than `limit` from its `ideal` is seen, and one further than `allowed` matters.

    The limit is what chance explains, and is NaN if there was no test.
    """

    value: float
    ideal: float
    limit: float
    statistic: float  # t or F
    critical: float  # the statistic at the limit
    freedom: tuple[float, ...]
    allowed: float = 0.0

    @property
    def is_seen(self) -> bool:
        return bool(abs(self.value - self.ideal) > self.limit)

    @property
    def passed(self) -> bool | None:
        if np.isnan(self.limit):
            return None
        return not self.is_seen or bool(abs(self.value - self.ideal) <= self.allowed)


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Advised):
    """The result of `Calibration.validate`.

    Attributes
    ----------
    calibration : Calibration
    display, target_range
        How the calibration shows its target, and its calibrated range.
    check : Check
        Every spectrum that was not left out, with its prediction, interval and residual. For a calibration of means,
        every sample's mean.
    samples : int
        The different samples behind the tests. Replicates count once.
    bias, slope, sep : Criterion
        Each has a `value`, and two bounds on its distance from 0 (from 1 for the slope): beyond the `limit` of
        chance it `is_seen`, and within what is `allowed` it has `passed`. That is None where there could be no test.
        Behind the limit are the `statistic`, its `critical` value and its `freedom`.
    remedy : str
        "none", "bias correction", "slope and bias correction", "new samples", or "repeat" for one sample.
        `corrected` makes the correction.
    advice : Note
        That in words. The `conclusion` includes it.
    assumes_order : bool
        Whether the advice holds only if the file is in the order of the runs. The verdict never rests on that.
    rmsep : float
    expected : ExpectedError or None
        The calibration's own error, which gives SEP its limit.
    outliers : DataFrame
        By name: the reference, prediction and residual of those more than 3 SEP from the bias. They stay in the tests.
    covered : (float, float)
        The lowest and highest reference value.
    repeatability : Estimate or None
        The standard deviation of the predictions of replicate scans, as `value`, with its `freedom`.
    detection_limit : float
    reference_error : float or None
        As it was given.
    seen : dict
        By name, the spectra that are not independent or may not be, and why.
    is_independent : bool
        False if the calibration, its correction or its transfer was fitted on any of the spectra.
    left_out : dict
        By name, what was excluded, and why.
    notes : tuple of Note
        What a reader of the conclusion must know too.

    Examples
    --------
    >>> from fda_core import calibrate, load_example
    >>> meat = load_example("tecator")
    >>> validation = calibrate(meat[:172], "fat", "plsr", "snv").validate(meat[172:])
    >>> validation.samples, validation.bias.passed, validation.sep.value < validation.sep.limit
    (42, True, True)
    """

    calibration: TargetCalibration
    display: Display
    target_range: Band
    check: Check
    samples: int
    bias: Criterion
    slope: Criterion
    sep: Criterion
    assumes_order: bool
    rmsep: float
    expected: ExpectedError | None
    outliers: pd.DataFrame
    covered: Band
    repeatability: Estimate | None
    detection_limit: float
    reference_error: float | None
    seen: Mapping[str, str]
    is_independent: bool
    left_out: Mapping[str, str]
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        return f"Validation({self.calibration.target!r} on {self.samples} samples: {self.verdict})"

    @property
    def criteria(self) -> dict[str, Criterion]:
        return {"bias": self.bias, "slope": self.slope, "SEP": self.sep}

    @property
    def verdict(self) -> Verdict:
        """One of "passed", "failed", "not independent", or "inconclusive" for too few samples or a test not made."""
        results = [criterion.passed for criterion in self.criteria.values()]
        if not self.is_independent:
            return "not independent"
        if False in results or (self.correct and not self.assumes_order):
            return "failed"
        return "inconclusive" if None in results or self.samples < ENOUGH_SAMPLES else "passed"

    @property
    def conclusion(self) -> str:
        """The verdict in plain words, with the error to expect and the range that it holds for."""
        return _conclusion(self)

    @property
    def covered_share(self) -> float:
        """The share of the calibrated range that the reference values span."""
        low, high = self.target_range
        start, end = np.clip(self.covered, low, high)
        return float((end - start) / (high - low))

    @property
    def reference_share(self) -> float | None:
        """The share of RMSEP² that the `reference_error` explains. Above 1, that error cannot be right."""
        if self.reference_error is None or not self.rmsep:
            return None
        return (self.reference_error / self.rmsep) ** 2

    @property
    def own_error(self) -> float | None:
        """RMSEP without the reference method's share: the error against the true values."""
        share = self.reference_share
        return None if share is None or share >= 1 else self.rmsep * float(np.sqrt(1 - share))


def _conclusion(validation: Validation) -> str:
    advice = [validation.advice] if validation.is_independent else []
    return " ".join([*_verdict(validation), *advice, _error_found(validation)])


def conclusion_in_two(validation: Validation) -> tuple[str, str]:
    """Divide the conclusion into what to read first, which is the verdict and what follows from it, and the rest."""
    verdict, *grounds = _verdict(validation)
    first = [verdict]
    if validation.is_independent:
        (grounds if validation.remedy == "none" else first).append(validation.advice)
    (grounds if validation.verdict == "failed" else first).append(_error_found(validation))
    return " ".join(first), " ".join(grounds)


def _error_found(validation: Validation) -> str:
    display = validation.display
    low, high = map(display.value, validation.covered)
    error = display.with_unit(display.error(validation.rmsep))
    found = (
        f"The typical error (RMSEP) is {error}, for reference values from {low} to {display.with_unit(high)}. That is "
        f"{validation.covered_share:.0%} of the calibrated range."
    )
    if (r2 := validation.check.figures["r2"]) < POOR_R2:
        found += f" Beware: it predicts only {max(r2, 0):.0%} of the variation among these samples."
    if validation.left_out:
        found += f" All this is after {counted(len(validation.left_out), 'exclusion')}."
    return found


def _verdict(validation: Validation) -> list[str]:
    samples = f"{validation.samples:,} samples"
    match validation.verdict:
        case "not independent":
            return [
                "This is not a validation: some samples are not independent of the calibration, so the figures are "
                "flattered. Use only samples that played no part in it."
            ]
        case "failed":
            failed = [criterion.passed for criterion in validation.criteria.values()].count(False)
            if not failed:
                return [f"The calibration failed, although the 3 tests of all {samples} together do not show it."]
            return [f"The calibration failed {failed} of the 3 tests, on {samples}.", *_failures(validation)]
        case "passed":
            return [f"The calibration passed all 3 tests, on {samples}.", _harmless(validation)]
    untested = [name for name, criterion in validation.criteria.items() if criterion.passed is None]
    why = f"the {' and '.join(untested)} could not be tested" if untested else "so few can show only a gross fault"
    return [f"The validation is inconclusive. No test failed on these {samples}, but {why}."]


def _harmless(validation: Validation) -> str:
    display = validation.display
    faults = {
        "bias": f"a bias of {display.with_unit(display.error(validation.bias.value))}",
        "slope": f"a slope of {validation.slope.value:.3f}",
        "SEP": "a little more scatter than promised",
    }
    if seen := [faults[name] for name, criterion in validation.criteria.items() if criterion.is_seen]:
        return f"One can see {' and '.join(seen)}, but that is within what is allowed."
    return (
        "They show no bias, no fault in the slope, and no more scatter than the calibration's own error leads one to "
        "expect."
    )


def _failures(validation: Validation) -> list[str]:
    display = validation.display

    def amount(error: float) -> str:
        return display.with_unit(display.error(abs(error)))

    bias, slope, sep = validation.bias, validation.slope, validation.sep
    sentences = []
    if bias.passed is False:
        side = "high" if bias.value > 0 else "low"
        sentences.append(
            f"It predicts {amount(bias.value)} too {side} on average, where up to {amount(bias.allowed)} is allowed."
        )
        sentences.append(f"That makes up {(bias.value / validation.rmsep) ** 2:.0%} of the squared error.")
    if slope.passed is False:
        spread = "too little" if slope.value > 1 else "too much"
        sentences.append(f"Its predictions vary {spread} between low and high samples: the slope is {slope.value:.3f}.")
    if sep.passed is False:
        sentences.append(
            f"Its errors scatter too much: SEP is {amount(sep.value)}, and {amount(sep.allowed)} is allowed."
        )
    return sentences
