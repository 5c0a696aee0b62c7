"""Kärnä and Lendasse: fitted Gaussian kernels, Delta Test scaling or none, and an LS-SVM."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fda_core.arrays import Floats
from fda_core.checks import require_choice
from fda_core.grouping import renumbered, subsample
from fda_core.methods.base import Method
from fda_core.methods.fit import Fit, best_of, fit_on
from fda_core.methods.training import Treated
from fda_core.models import LSSVM
from fda_core.preprocessing import Preprocess
from fda_core.progress import share, steps
from fda_core.scaling import scale_of, spread
from fda_core.selection import DeltaTestScaler

FEWEST, MOST = 3, 35
COARSE_SIZES = (6, 13, 22, 35)
FINER_STEPS = (4, 2, 1)
SCREENING_ROWS = 300
FINALISTS = 4


@dataclass(frozen=True)
class Candidate:
    """A basis, with its coefficients as they are (isometric) or standardised."""

    treated: Treated
    size: int
    standardize: bool

    def projection(self) -> Floats:
        projection = self.treated.gaussians(self.size).projection_
        coefficients = self.treated.X @ projection.T
        return projection / (spread(coefficients)[:, None] if self.standardize else scale_of(coefficients.std(axis=0)))

    def rough_error(self) -> float:
        """The LS-SVM's held-out error, on a coarse grid and not too many rows."""

        def compute() -> float:
            training = self.treated.training
            rows = subsample(training.units, SCREENING_ROWS, training.random_state)
            variables = self.treated.X[rows] @ self.projection().T
            return (
                LSSVM(grid=4, rounds=1)
                .fit_units(variables, training.y[rows], renumbered(training.units[rows]))
                .cv_rmse_
            )

        return self.treated.shared(("screened", self.size, self.standardize), compute)


class GaussianLSSVM(Method):
    """
    Parameters
    ----------
    size : int, optional
        Pins the number of kernels. By default it is chosen from 3 to 35, from coarse to fine.
    standardize : bool, optional
        Whether to standardise the isometric coefficients. By default validation decides; the paper does not.
    folds : int, optional
        Folds that tune the LS-SVM. By default, one unit is left out at a time.

    Attributes
    ----------
    basis_ : the fitted `GaussianBasis`
    standardized_ : whether its coefficients were standardised
    size_errors_ : Series of held-out RMSE by kernel count, for the counts tried under the chosen preprocessing
    """

    name, title, complexity, cost = "gaussian-lssvm", "Gaussian kernels, LS-SVM", 6, 1.5

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        size: int | None = None,
        standardize: bool | None = None,
        folds: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.size = size
        self.standardize = standardize
        self.folds = folds
        self.random_state = random_state

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        with share(0, 0.7, "fitting kernels"):
            ranked = self._screen(candidates)
        with share(0.7, 1, "tuning the LS-SVM"):
            fits = [self._fit(candidate) for candidate in steps(ranked[:FINALISTS])]
        best = ranked[best_of(fits)]
        self._keep(best)
        tried = [other for other in ranked if other.treated is best.treated and other.standardize == best.standardize]
        self.size_errors_ = pd.Series({other.size: other.rough_error() for other in tried}, name="rmse").sort_index()
        return [fits[best_of(fits)]]

    def _screen(self, treatments: list[Treated]) -> list[Candidate]:
        """Every basis that was tried, best first."""
        require_choice("standardize", self.standardize, (None, True, False))
        most = max(1, min(MOST, treatments[0].X.shape[1] // 2))
        sizes = sorted({min(size, most) for size in COARSE_SIZES}) if self.size is None else [self.size]
        scalings = (False, True) if self.standardize is None else (self.standardize,)
        coarse = [Candidate(treated, size, scaling) for treated in treatments for size in sizes for scaling in scalings]

        def rank(candidates: list[Candidate]) -> list[Candidate]:
            errors = [float(f"{candidate.rough_error():.6e}") for candidate in steps(candidates)]  # rounding errors tie
            return [candidates[index] for index in np.argsort(errors, kind="stable")]

        with share(0, 0.8):
            ranked = rank(coarse)
        with share(0.8, 1):
            for step in steps(FINER_STEPS if self.size is None else ()):
                best = ranked[0]
                tried = {other.size for other in ranked if other.treated is best.treated}
                near = sorted({best.size - step, best.size + step} - tried)
                finer = [Candidate(best.treated, size, best.standardize) for size in near if FEWEST <= size <= most]
                ranked = rank(ranked + finer)
        return ranked

    def _model(self) -> LSSVM:
        return LSSVM(folds=self.folds, random_state=self.random_state)

    def _fit(self, candidate: Candidate) -> Fit:
        return fit_on(candidate.treated, candidate.projection(), self._model())

    def _keep(self, best: Candidate) -> None:
        self.basis_, self.standardized_ = best.treated.gaussians(best.size), best.standardize

    def _finish(self, fits: list[Fit], typical: Floats) -> None:
        super()._finish(fits, typical)
        self.summary_ = f"{self.basis_.size_} kernels, LS-SVM"


class GaussianDeltaLSSVM(GaussianLSSVM):
    """As `GaussianLSSVM`, with the coefficients scaled by the Delta Test in steps of 1/`h`.

    Attributes
    ----------
    scaler_ : the fitted `DeltaTestScaler`
    selected_ : the orthonormal functions whose scalar is not zero
    """

    name, title, complexity, cost = "gaussian-delta-lssvm", "Gaussian kernels + Delta Test, LS-SVM", 7, 1.6
    selects = True

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        size: int | None = None,
        standardize: bool | None = None,
        h: int = 5,
        folds: int | None = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(
            wavelengths, preprocess, size=size, standardize=standardize, folds=folds, random_state=random_state
        )
        self.h = h

    def _scaler(self, candidate: Candidate) -> DeltaTestScaler:
        treated, training = candidate.treated, candidate.treated.training
        return treated.shared(
            ("delta", candidate.size, candidate.standardize, self.h),
            lambda: DeltaTestScaler(self.h).fit_units(treated.X @ candidate.projection().T, training.y, training.units),
        )

    def _fit(self, candidate: Candidate) -> Fit:
        scalars = self._scaler(candidate).scalars_
        return fit_on(candidate.treated, (candidate.projection() * scalars[:, None])[scalars > 0], self._model())

    def _keep(self, best: Candidate) -> None:
        super()._keep(best)
        self.scaler_ = self._scaler(best)
        self.selected_ = np.flatnonzero(self.scaler_.scalars_)
