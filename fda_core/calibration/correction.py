"""Slope and bias correction: a straight line from the model's predictions to new reference values."""

from dataclasses import dataclass, field

import numpy as np
import scipy

from fda_core._base.array_api import namespace
from fda_core._base.arrays import Floats
from fda_core._base.display import Display
from fda_core.calibration.domain import RESIDUAL, Domain, Judgement
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.calibration.intervals import difficulty
from fda_core.notes import Note
from fda_core.notes.calibration import correction_not_needed, correction_set_aside
from fda_core.notes.validation import changed_in_file_order, correction_since_change

LIKE_THE_ORIGINAL = "spectral outlier: more like the spectra from before the correction, which do not need it"
FEWEST_FOR_BIAS = 3  # samples; one can then be left out, and two remain to give an average
CONFIDENCE = 0.8  # the share of corrections whose intervals should reach their level


@dataclass(frozen=True)
class MovedDomain:
    """The domain around new spectra. With `refuses_original`, a spectrum nearer to the original domain is outside."""

    domain: Domain
    refuses_original: bool

    def judge(self, X: Floats, unit: str | None, original: Domain) -> Judgement:
        """Find how far each spectrum lies from the calibration's, and any reasons to distrust its prediction."""
        judgement = self.domain.judge(X, unit)
        if not self.refuses_original:
            return judgement
        from_original, from_moved = (log_residual(distances_by_region(each, X)) for each in (original, self.domain))
        return judgement.doubting_first(from_original < from_moved, LIKE_THE_ORIGINAL)


def distances_by_region(domain: Domain, X: Floats) -> list[Floats]:
    return [region.measure(X)[0] for region in domain.regions]


def log_residual(by_region: list[Floats]) -> Floats:
    """Q alone tells instruments apart: the scores also differ between the samples of one instrument."""
    first, *others = (namespace(distances).log(distances[:, RESIDUAL]) for distances in by_region)
    return sum(others, first)


@dataclass(frozen=True)
class Correction:
    """A slope and bias correction: corrected = offset + slope × prediction. `Calibration.corrected` makes one.

    Attributes
    ----------
    slope, offset : float
        They are 1 and 0 where no line is needed, unless the user insisted.
    rmse_before, rmse_after : float
        On the samples that it was fitted on. The second is cross-validated.
    is_needed : bool
        Whether these samples show a bias or a slope that matters, as a validation would judge them.
    moved : MovedDomain or None
        The domain of the new spectra, where they are unlike the calibration set.

    Examples
    --------
    >>> from fda_core import calibrate, load_example
    >>> meat = load_example("tecator")
    >>> new = meat[172:].replace(samples=meat[172:].samples[["fat"]] + 5)
    >>> correction = calibrate(meat[:60], "fat", "plsr", "snv").corrected(new).correction
    >>> correction.is_needed, correction.samples
    (True, 42)
    """

    slope: float
    offset: float
    samples: int  # independent ones that it was fitted on
    center: float  # their mean prediction
    slope_leverage: float  # 1 / Σ(prediction - center)², or 0 where only the bias was fitted
    rmse_before: float
    rmse_after: float  # with each sample corrected by a line that was fitted without it
    is_needed: bool
    scatter: float | None  # the RMS of those errors over their difficulty; None in a file of format version 1
    moved: MovedDomain | None = field(default=None, compare=False)
    fingerprints: Fingerprints | None = None  # of the spectra that it was fitted on
    set_aside: tuple[str, ...] = ()  # the ids of samples with a gross error, which it was not fitted on
    earlier_moves: int = 0  # transfers to another instrument that were made before it
    before_change: int = field(default=0, compare=False)  # spectra left out as run before the errors changed; not saved
    order_matters: bool = field(default=False, compare=False)  # they changed part way in an undated file; not saved
    display: Display | None = field(default=None, compare=False)  # its calibration's, for the sentences

    def _written(self, amount: float) -> str:
        return in_unit(amount, self.display)

    @property
    def _basis(self) -> str:
        """A bias alone may come from the runs of one check sample."""
        return "samples" if self.slope_leverage or self.moved or not self.is_needed else "measurements"

    @property
    def changes_predictions(self) -> bool:
        return (self.slope, self.offset) != (1, 0)

    @property
    def freedom(self) -> int:
        """The degrees of freedom of its errors."""
        return self.samples - (2 if self.slope_leverage else 1)

    @property
    def refusal(self) -> Note | None:
        """Why nothing at all is changed, if that is so."""
        if self.changes_predictions or self.moved:
            return None
        written = self._written(self.rmse_before), self._written(self.rmse_after)
        return correction_not_needed(
            self.samples, self.rmse_before, self.rmse_after, self.set_aside, written, self.order_matters
        )

    @property
    def warning(self) -> Note | None:
        """The `refusal`, or else the first thing to know about the samples that it rests on."""
        return self.refusal or next(iter(self._caveats), None)

    @property
    def _caveats(self) -> list[Note]:
        found = [correction_since_change(self.samples, self.before_change)] if self.before_change else []
        if self.order_matters:
            found.append(changed_in_file_order())
        if self.set_aside:
            found.append(correction_set_aside(self.set_aside))
        return found

    def apply(self, predictions: Floats) -> Floats:
        return self.offset + self.slope * predictions

    def half_widths(self, uncorrected: Floats, predictions: Floats, distances: Floats, level: float) -> Floats:
        """Half the width of each interval, given the calibration's own half widths and uncorrected predictions.

        It is Student's interval for the errors on the new spectra. A few of those may be small by luck, and that
        luck would last for all later predictions. So it is widened to reach its level with `CONFIDENCE`, and is never
        narrower than the calibration's own.
        """
        if self.refusal:
            return uncorrected
        xp = namespace(predictions)
        leverage = self.slope_leverage * xp.square(predictions - self.center)
        widened = uncorrected * max(self.slope, 1.0) * xp.sqrt(1 + 1 / self.samples + leverage)
        if self.scatter is None:
            return widened
        freedom = self.freedom
        tail = (1 - level) / 2
        understatement = np.sqrt(freedom / scipy.special.chdtri(freedom, CONFIDENCE))
        multiple = max(-scipy.special.stdtrit(freedom, tail), -scipy.special.ndtri(tail) * understatement)
        return xp.maximum(widened, multiple * self.scatter * difficulty(distances) * xp.sqrt(1 + leverage))

    def describe(self) -> str:
        """The line, what it gained, and what became of the intervals and the domain, in words."""
        if self.refusal:
            return f"{self.refusal.wording.statement} Predictions are left as they are."
        sentences = [self._describe_line(), *self._caveats]
        if self.scatter is None:
            sentences.append(
                "An earlier release made this correction, and left the intervals and the check for outliers to the "
                "original instrument. For another instrument, correct it again."
            )
        elif self.moved:
            sentences.append("The intervals and the check for outliers are now those of spectra like these.")
        else:
            sentences.append(f"The intervals allow for the errors on these {self._basis}.")
        return " ".join(sentences)

    def _describe_line(self) -> str:
        before, after = self._written(self.rmse_before), self._written(self.rmse_after)
        if not self.changes_predictions:
            return (
                f"No line clearly lowers the error: RMSEP is {before} on {self.samples:,} new samples. "
                "Their spectra are unlike the calibration set."
            )
        offset = self._written(abs(self.offset))
        sign = "less" if self.offset < 0 else "plus"
        text = (
            f"Predictions are corrected to {self.slope:.5g} times the model's, {sign} {offset}, fitted "
            f"on {self.samples:,} {self._basis}. Their RMSEP was {before} before the correction, and is "
            f"{after} after it. That figure is cross-validated: each was left out in turn, and "
            "the correction was fitted without it."
        )
        if not self.slope_leverage:
            text += " This is the bias alone. A slope needs samples that span enough of the range to show it."
        if not self.is_needed:
            text += " These samples do not show that a correction is needed."
        return text


def in_unit(amount: float, display: Display | None) -> str:
    return display.with_unit(display.error(amount)) if display else f"{amount:.4g}"
