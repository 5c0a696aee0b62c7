"""The variables that `auto` and `bands` work on, and the simplest Gaussian processes, which rank pretreatments.

They are B-splines of order 1, so each is the mean over a narrow range. The leave-one-out search finds the basis that
best describes the spectra, which for prediction is often needlessly fine.
"""

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core._base.progress import steps
from fda_core.basis import BSplineBasis
from fda_core.methods.fit import Fit, Variables, shared_fit
from fda_core.methods.training import Treated
from fda_core.models.evidence import ROUGH_ROWS
from fda_core.models.gaussian_process import GaussianProcess
from fda_core.models.ridge import Ridge
from fda_core.models.stacking import typical_errors
from fda_core.preprocessing import SavitzkyGolay
from fda_core.spectra.axis import EPSILON, stretches, supports

SIZE = 150  # functions: enough for narrow bands, and few enough for a Gaussian process to be quick
FINE_SIZE = 450  # for peaks that `SIZE` would blur
POINTS_PER_FINE_FUNCTION = 2
CLEAR_GAIN = 0.93  # the fine basis is slower and lets in more noise, so it must lower the error by this factor
RIDGE_PENALTIES = 23
SHORTLIST = 3  # pretreatments that the slower models are fitted under


def working_size(treated: Treated, order: int) -> int:
    """Choose how many B-splines to use: `SIZE`, or what the axis has room for. Each unbroken stretch gets a few."""
    axis = treated.chain.wavelengths_
    return min(len(axis), max(SIZE, 2 * order * len(stretches(axis))))


def size_for_peaks(candidates: list[Treated]) -> int:
    """The `working_size`, or a finer one where a ridge regression shows that it blurs peaks that matter."""
    usual = working_size(candidates[0], order=1)
    fine = min(FINE_SIZE, candidates[0].X.shape[1] // POINTS_PER_FINE_FUNCTION)
    if fine < 2 * usual:
        return usual

    def least_error(size: int) -> float:
        return min(_ridge_error(treated, size) for treated in steps(candidates))

    usual_error, fine_error = (least_error(size) for size in steps([usual, fine]))
    return fine if fine_error < CLEAR_GAIN * usual_error else usual


def _ridge_error(treated: Treated, size: int) -> float:
    training = treated.training

    def error() -> float:
        starts = np.arange(size + 1) * treated.X.shape[1] // size
        values = np.add.reduceat(treated.X, starts[:-1], axis=1) / np.diff(starts)
        return Ridge(grid=RIDGE_PENALTIES).fit_grouped(values, training.y, training.group_ids).cv_rmse_

    return treated.once_for_target(("ridge on means", size), error)


def local_coefficients(treated: Treated, basis: BSplineBasis) -> Variables:
    """The coefficients of the basis, without the small weights outside each one's range."""
    projection = basis.projection_ if basis.order_ == 1 else basis.projection_ * supports(basis.projection_, EPSILON)
    return Variables(treated, ("local coefficients", basis.order_, basis.size_), projection)


def means(treated: Treated, size: int | None = None) -> Variables:
    """The means over `size` narrow ranges."""
    return local_coefficients(treated, treated.kept_splines(1, size or working_size(treated, order=1)))


def nothing_left(treated: Treated) -> DataError:
    """Return the error for a basis so small that the preprocessing removes all that it can describe."""
    return DataError(
        f"After the preprocessing ({treated.chain.describe()}), these B-splines give every spectrum the same "
        "coefficients. Use more B-splines, or other steps."
    )


def rough_process(scales: Floats | None = None) -> GaussianProcess:
    """A process that is quick to tune, to start a search or to judge candidates: it learns no relevance."""
    return GaussianProcess(relevance=0, scales=scales, evidence_rows=ROUGH_ROWS)


def plain_process(treated: Treated, size: int | None = None) -> Fit[GaussianProcess]:
    """A Gaussian process on the means as they are, so that strong bands count most."""
    return shared_fit(treated, rough_process(), means(treated, size))


def standardised_process(treated: Treated, size: int | None = None) -> Fit[GaussianProcess]:
    """A Gaussian process in which weak and strong bands start as equals."""
    variables = means(treated, size)
    return shared_fit(treated, rough_process(1 / variables.spreads), variables)


def ranking(candidates: list[Treated], size: int | None = None) -> list[Treated]:
    """The pretreatments, best first, by the mean of those two processes."""
    residuals = [
        plain_process(treated, size).model.cv_residuals_ + standardised_process(treated, size).model.cv_residuals_
        for treated in steps(candidates)
    ]
    return [candidates[index] for index in np.argsort(typical_errors(np.array(residuals)), kind="stable")]


def unfiltered(candidates: list[Treated]) -> list[Treated]:
    """The pretreatments that add no smoothing or derivative to the fixed steps, in the order given."""
    filters = [sum(isinstance(step, SavitzkyGolay) for step in treated.chain.steps_) for treated in candidates]
    return [treated for treated, count in zip(candidates, filters, strict=True) if count == min(filters)]


def most_promising(candidates: list[Treated], count: int) -> list[Treated]:
    """The first few of the `ranking`, in the order given: those that a slow method spends its time on."""
    if len(candidates) <= count:
        return candidates
    best = {treated.key for treated in ranking(candidates)[:count]}
    return [treated for treated in candidates if treated.key in best]
