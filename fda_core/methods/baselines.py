"""The linear methods on the whole spectrum that everything else is measured against."""

from numpy.typing import ArrayLike

from fda_core.arrays import Floats
from fda_core.methods.base import Method, describe_chain
from fda_core.methods.fit import Fit, best_of, shared_fit
from fda_core.methods.training import Treated
from fda_core.models import PCR, PLSR, Linear, Regressor, Ridge
from fda_core.preprocessing import Preprocess
from fda_core.progress import steps


class LinearMethod(Method):
    """Predictions are ``chain_.transform(X) @ coef_ + intercept_``; `coef_` lies on ``chain_.wavelengths_``."""

    def _model(self) -> Regressor:
        raise NotImplementedError

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        fits = [shared_fit(treated, "spectrum", None, self._model()) for treated in steps(candidates, describe_chain)]
        return [fits[best_of(fits)]]

    def _finish(self, fits: list[Fit], typical: Floats) -> None:
        super()._finish(fits, typical)
        formula = self.model_.formula_
        assert isinstance(formula, Linear)
        self.coef_, self.intercept_ = formula.coef, formula.intercept


class ComponentMethod(LinearMethod):
    """`n_components` pins the number of components, and `folds` the inner cross-validation."""

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        n_components: int | None = None,
        folds: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.n_components = n_components
        self.folds = folds
        self.random_state = random_state

    def _finish(self, fits: list[Fit], typical: Floats) -> None:
        super()._finish(fits, typical)
        self.n_components_ = self.n_variables_ = self.model_.n_components_


class PLSRMethod(ComponentMethod):
    name, title, complexity, cost = "plsr", "Partial least squares (PLSR)", 0, 0.05

    def _model(self) -> Regressor:
        return PLSR(self.n_components, folds=self.folds or 10, random_state=self.random_state)


class PCRMethod(ComponentMethod):
    name, title, complexity, cost = "pcr", "Principal components (PCR)", 1, 0.05

    def _model(self) -> Regressor:
        return PCR(self.n_components, folds=self.folds, random_state=self.random_state)


class RidgeMethod(LinearMethod):
    """`alpha` pins the penalty."""

    name, title, complexity, cost = "ridge", "Ridge regression", 2, 0.05

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        alpha: float | None = None,
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.alpha = alpha
        self.random_state = random_state

    def _model(self) -> Regressor:
        return Ridge(self.alpha)
