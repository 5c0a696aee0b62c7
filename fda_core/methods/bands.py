"""A few wavelength ranges, chosen for prediction, and a Gaussian process on those alone."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fda_core.arrays import Floats, Ints
from fda_core.basis import BSplineBasis, supports
from fda_core.checks import require_count
from fda_core.errors import DataError
from fda_core.grouping import renumbered, subsample
from fda_core.methods.base import EPSILON, Method, describe_chain
from fda_core.methods.fit import Fit, fit_on, shared_fit
from fda_core.methods.training import Treated
from fda_core.methods.variables import working_size
from fda_core.models import GaussianProcess
from fda_core.preprocessing import Preprocess
from fda_core.progress import steps
from fda_core.scaling import first_best
from fda_core.selection.greedy import grow_bands

RELEVANCE_KNOTS = 32
PATH_ROWS = 300
TOLERANCE = 1.02  # fewer coefficients are taken if their error is within this factor of the least
SLOPE_SHARE = 0.25


class _Search(NamedTuple):
    fit: Fit[GaussianProcess]
    basis: BSplineBasis
    order: Ints
    errors: Floats  # after each coefficient of `order`


class BandsMethod(Method):
    """Rank B-spline coefficients by their relevance in a Gaussian process, keep the first few, and fit again.

    By default the splines have order 1, so each coefficient is the mean over a narrow range, as a filter measures
    it. At higher orders, the small weights outside a coefficient's range are cut off. Either way the model uses
    nothing outside its bands, unless the preprocessing does.

    Parameters
    ----------
    max_bands : int, optional
        A cap on the number of bands. With one, preprocessing that uses the whole spectrum is not considered.
    max_coverage : float
        The largest share of the wavelengths that the bands may cover.
    order, size : int, optional
        Pin the B-spline basis.

    Attributes
    ----------
    basis_ : the fitted `BSplineBasis`
    selected_ : the chosen coefficients
    path_ : DataFrame, one row a step of the search: action, variable, subset, cv_rmse
    best_step_ : the row of `path_` that was taken
    """

    name, title, complexity, cost = "bands", "A few bands", 4, 0.7
    selects = robust = True

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        max_bands: int | None = None,
        max_coverage: float = 0.4,
        order: int | None = None,
        size: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.max_bands = max_bands
        self.max_coverage = max_coverage
        self.order = order
        self.size = size
        self.random_state = random_state

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        searches = [self._search(treated) for treated in steps(self._allowed(candidates), describe_chain)]
        # The evidence is steadier than a held-out error, which one odd spectrum can decide.
        best = searches[first_best([-search.fit.model.log_evidence_ for search in searches])]
        self.basis_, self.selected_ = best.basis, best.order[: best.fit.model.n_features_in_]
        self.best_step_ = len(self.selected_) - 1
        subsets = [tuple(best.order[: step + 1].tolist()) for step in range(len(best.order))]
        self.path_ = pd.DataFrame({"action": "add", "variable": best.order, "subset": subsets, "cv_rmse": best.errors})
        return [best.fit]

    def _allowed(self, candidates: list[Treated]) -> list[Treated]:
        if not 0 < self.max_coverage <= 1:
            raise DataError(f"max_coverage must be above 0 and at most 1, but it is {self.max_coverage}. Try 0.4.")
        if self.max_bands is None:
            return candidates
        require_count("The cap on the number of bands", self.max_bands, 1)
        if whole := candidates[0].chain.whole_spectrum_steps():
            raise DataError(
                f"With a cap on the number of bands, the model may need nothing outside them, but {whole[0]} uses "
                "the whole spectrum. Remove that step, or remove the cap."
            )
        return [treated for treated in candidates if not treated.chain.whole_spectrum_steps()]

    def _search(self, treated: Treated) -> _Search:
        training, order = treated.training, self.order or 1
        basis = treated.splines(order, self.size or working_size(treated, order))
        ranges = supports(basis.projection_, EPSILON)
        projection = basis.projection_ * ranges
        values = treated.X @ projection.T
        name = f"ranges of {basis.size_} splines of order {order}"
        whole = shared_fit(treated, name, projection, GaussianProcess(1.5, knots=RELEVANCE_KNOTS)).model
        # The prior relevance is smooth, which keeps bands whole; the fitted slopes sharpen it.
        slopes = np.sqrt(np.mean(np.square(whole.formula_.slopes(values)), axis=0))
        merit = whole.relevance_ ** (1 - SLOPE_SHARE) * (slopes / (slopes.max() or 1.0)) ** SLOPE_SHARE
        ranking = np.argsort(-merit.astype(np.float32), kind="stable")
        taken = grow_bands(ranking, treated.chain.reach(ranges), treated.chain.axis_, self.max_bands, self.max_coverage)
        rows = subsample(training.units, PATH_ROWS, self.random_state)
        sample = values[rows], training.y[rows], renumbered(training.units[rows])
        errors = np.array([whole.error_on(taken[: step + 1], *sample) for step in range(len(taken))])
        kept = taken[: int(np.argmax(errors <= TOLERANCE * errors.min())) + 1]
        fit = fit_on(treated, projection[kept] * whole.relevance_[kept, None], GaussianProcess(0))
        return _Search(fit, basis, taken, errors)
