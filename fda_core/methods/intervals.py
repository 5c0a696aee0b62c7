"""Forward interval PLS (Nørgaard et al., 2000), the familiar way to select wavelengths."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats, Ints
from fda_core._base.checks import require_count
from fda_core._base.progress import share, steps
from fda_core._base.scaling import first_best
from fda_core.methods.base import Method, describe_chain
from fda_core.methods.baselines import PLSR_FOLDS
from fda_core.methods.fit import Fit, best_of, fit_on, shared_fit
from fda_core.methods.result import MethodResult, SelectionPart
from fda_core.methods.settings import Count
from fda_core.methods.training import TrainingSet, Treated
from fda_core.models.components import PLSR
from fda_core.models.formulas import Linear
from fda_core.models.predictor import Member, Predictor
from fda_core.models.regressor import Regressor
from fda_core.notes.phrases import counted
from fda_core.preprocessing import Preprocess

MOST_INTERVALS = 100  # the time grows as their square
PRETREATMENT_SHARE = 0.1  # of the time, for the progress bar


class PLSROnColumns(Regressor):
    """PLSR on some of the variables. The others get a coefficient of zero."""

    def __init__(self, columns: Ints, random_state: int) -> None:
        self.columns = columns
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats, group_ids: Ints) -> None:
        self.plsr_ = PLSR(folds=PLSR_FOLDS, random_state=self.random_state).fit_grouped(
            X[:, self.columns], y, group_ids
        )
        self.cv_residuals_ = self.plsr_.cv_residuals_
        coef = np.zeros(X.shape[1])
        coef[self.columns] = self.plsr_.coef_
        self.formula_ = Linear(self.plsr_.intercept_, coef)

    def describe(self) -> str:
        return self.plsr_.describe()


class IntervalPLSMethod(Method):
    """Cut the axis into equal intervals, and add the one that helps PLSR most until none lowers its tuning error.

    The pretreatment is the one that suits PLSR on the whole spectrum.

    Parameters
    ----------
    n_intervals : int
        Into how many the axis is cut; fewer where it has fewer points.
    max_intervals : int, optional
        A cap on how many are kept.

    Attributes
    ----------
    selected_ : array of int
        The points of ``chain_.wavelengths_`` that lie in the intervals that were kept.
    """

    name = "ipls"
    title = "Interval PLS (iPLS)"
    explanation = "Cuts the spectrum into equal intervals, and adds them one by one while PLSR's error falls."
    complexity = 2
    cost = 0.6
    selects = True
    has_exact_bands = True
    is_default = False
    offered_settings = (
        Count(name="n_intervals", label="Intervals", low=2, high=MOST_INTERVALS, advanced=False),
        Count(name="max_intervals", label="Most intervals kept", high=MOST_INTERVALS, empty="no limit"),
    )

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        n_intervals: int = 20,
        max_intervals: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.n_intervals = n_intervals
        self.max_intervals = max_intervals
        self.random_state = random_state

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        count = require_count("The number of intervals", self.n_intervals, 2, MOST_INTERVALS)
        most = count if self.max_intervals is None else require_count("max_intervals", self.max_intervals, 1)
        with share(0, PRETREATMENT_SHARE):
            on_whole = [
                shared_fit(treated, PLSR(folds=PLSR_FOLDS, random_state=self.random_state))
                for treated in steps(candidates, describe_chain)
            ]
        treated = on_whole[best_of(on_whole)].treated
        points = np.arange(treated.X.shape[1])
        self._intervals = np.array_split(points, min(count, len(points)))
        with share(PRETREATMENT_SHARE, 1, "adding intervals"):
            return [self._grown(treated, min(most, len(self._intervals)))]

    def _grown(self, treated: Treated, most: int) -> Fit:
        """Add intervals to `_kept` for as long as that lowers the error, and return the fit on them."""
        self._kept: list[int] = []
        fits: list[Fit] = []
        for _ in steps(range(most)):
            left = [number for number in range(len(self._intervals)) if number not in self._kept]
            trials = [self._fit_on(treated, [*self._kept, number]) for number in steps(left)]
            best = best_of(trials)
            if fits and first_best([fits[-1].model.cv_rmse_, trials[best].model.cv_rmse_]) == 0:
                break
            self._kept.append(left[best])
            fits.append(trials[best])
        return fits[-1]

    def _fit_on(self, treated: Treated, numbers: list[int]) -> Fit:
        columns = np.concatenate([self._intervals[number] for number in sorted(numbers)])
        return fit_on(treated, None, PLSROnColumns(columns, self.random_state))

    def _predictor(self, fits: list[Fit], training: TrainingSet) -> Predictor:
        """Each interval is one variable, its part of the prediction, so that the model's ranges are the intervals."""
        formula = fits[0].model.formula_
        in_interval = np.zeros((len(self._kept), len(formula.coef)))
        for row, number in zip(in_interval, sorted(self._kept), strict=True):
            row[self._intervals[number]] = 1
        total = Linear(formula.intercept, np.ones(len(in_interval)))
        return Predictor((Member(fits[0].treated.chain, in_interval * formula.coef, total, sources=in_interval),))

    def _with_parts(self, result: MethodResult) -> MethodResult:
        plsr = self.model_.plsr_
        summary = f"{len(self._kept)} of {counted(len(self._intervals), 'interval')}, {result.summary}"
        selection = SelectionPart(self.model_.columns)
        return replace(result, summary=summary, n_variables=plsr.n_components_, selection=selection)
