"""The most accurate model that we can build: a weighted committee."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from fda_core.arrays import Floats
from fda_core.methods.base import Fit, Method, describe_chain
from fda_core.methods.training import Treated
from fda_core.models import PLSR, GaussianProcess
from fda_core.preprocessing import Preprocess
from fda_core.progress import steps
from fda_core.scaling import scale_of


class AutoMethod(Method):
    """
    Attributes
    ----------
    members_ : DataFrame, heaviest first: model, preprocessing, weight, cv_rmse
    """

    name, title, complexity, cost = "auto", "Automatic committee", 8, 3.0

    def __init__(
        self, wavelengths: ArrayLike | None = None, preprocess: Preprocess = "auto", *, random_state: int = 0
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.random_state = random_state

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        fits = []
        for treated in steps(candidates, describe_chain):
            fits += [Fit.of(treated, None, PLSR()), Fit.of(treated, treated.splines().projection_, GaussianProcess(0))]
        residuals = np.column_stack([fit.model.cv_residuals_ for fit in fits])
        weights = nnls(
            np.vstack([residuals / scale_of(residuals), np.ones(len(fits))]), np.r_[np.zeros(len(residuals)), 1]
        )[0]
        weights /= weights.sum()
        return [replace(fits[index], weight=weights[index]) for index in np.argsort(-weights) if weights[index]]

    def _finish(self, fits: list[Fit], typical: Floats) -> None:
        super()._finish(fits, typical)
        rows = [(fit.model.describe(), fit.treated.chain.describe(), fit.weight, fit.model.cv_rmse_) for fit in fits]
        self.members_ = pd.DataFrame(rows, columns=["model", "preprocessing", "weight", "cv_rmse"])
        self.summary_ = f"committee of {len(fits)}"
