"""A few wavelength ranges, chosen for prediction, and a model on those alone."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fda_core.methods.base import Fit, Method, best_of, describe_chain
from fda_core.methods.training import Treated
from fda_core.models import GaussianProcess
from fda_core.preprocessing import Preprocess
from fda_core.progress import steps
from fda_core.scaling import spread
from fda_core.selection.greedy import forward_path


class BandsMethod(Method):
    """
    Parameters
    ----------
    max_bands : int, optional
        A cap on the number of bands. With one, the model needs nothing outside them.
    order, size : int, optional
        Pin the B-spline basis.

    Attributes
    ----------
    basis_ : the fitted `BSplineBasis`
    selected_ : the chosen coefficients
    path_ : DataFrame, one row a step of the search: action, variable, subset, cv_rmse
    best_step_ : the row of `path_` that was taken
    """

    name, title, complexity, cost = "bands", "A few bands", 4, 1.0
    selects = True

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        max_bands: int | None = None,
        order: int | None = None,
        size: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.max_bands = max_bands
        self.order = order
        self.size = size
        self.random_state = random_state

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        fits, found = [], []
        for treated in steps(candidates, describe_chain):
            basis, training = treated.splines(self.order, self.size), treated.training
            coefficients = treated.X @ basis.projection_.T
            chosen, errors = forward_path(
                coefficients, training.y, training.units, min(self.max_bands or 10, len(training) // 4)
            )
            fits.append(
                Fit.of(treated, basis.projection_[chosen] / spread(coefficients)[chosen, None], GaussianProcess(0))
            )
            found.append((basis, chosen, errors))
        self.basis_, chosen, errors = found[best_of(fits)]
        subsets = [tuple(chosen[: step + 1]) for step in range(len(chosen))]
        self.path_ = pd.DataFrame({"action": "add", "variable": chosen, "subset": subsets, "cv_rmse": errors})
        self.selected_, self.best_step_ = np.array(chosen), len(chosen) - 1
        return [fits[best_of(fits)]]
