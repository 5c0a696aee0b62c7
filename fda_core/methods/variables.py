"""The B-spline coefficients that `auto` and `bands` work on.

Their size is set by the axis alone. The leave-one-out search finds the basis that best describes the spectra,
which for prediction is often needlessly fine.
"""

from fda_core.arrays import Floats
from fda_core.axis import stretches
from fda_core.methods.fit import Fit, shared_fit
from fda_core.methods.training import Treated
from fda_core.models import GaussianProcess

SIZE = 150


def working_size(treated: Treated, order: int) -> int:
    axis = treated.chain.wavelengths_
    return min(len(axis), max(SIZE, 2 * order * len(stretches(axis))))


def coefficients(treated: Treated) -> Floats:
    """The projection onto quadratic B-splines; with too few wavelengths for those, onto steps."""
    size = working_size(treated, 3)
    order = 3 if 3 * size <= 2 * treated.X.shape[1] else 1
    return treated.splines(order, size).projection_


def plain_process(treated: Treated) -> Fit[GaussianProcess]:
    return shared_fit(treated, "coefficients", coefficients(treated), GaussianProcess(0))
