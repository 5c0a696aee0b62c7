"""The linear methods on the whole spectrum that everything else is measured against."""

from dataclasses import replace
from typing import Self

from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats
from fda_core._base.estimators import checked_input
from fda_core._base.progress import steps
from fda_core.methods.base import Method, describe_chain
from fda_core.methods.fit import Fit, best_of, shared_fit
from fda_core.methods.result import ComponentPart, MethodResult
from fda_core.methods.settings import Count
from fda_core.methods.training import Treated
from fda_core.models.components import PCR, PLSR
from fda_core.models.regressor import Regressor
from fda_core.models.ridge import Ridge
from fda_core.preprocessing import Preprocess

PLSR_FOLDS = 10


class LinearMethod(Method):
    """A linear model on every point of the treated spectrum.

    Predictions are ``chain_.transform(X) @ coef_ + intercept_``, where `coef_` lies on ``chain_.wavelengths_``.
    """

    def _model(self) -> Regressor:
        raise NotImplementedError

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        fits = [shared_fit(treated, self._model()) for treated in steps(candidates, describe_chain)]
        return [fits[best_of(fits)]]

    def restore(self, result: MethodResult) -> Self:
        formula = result.predictor.members[0].formula
        self.coef_ = formula.coef
        self.intercept_ = formula.intercept
        return super().restore(result)


class ComponentMethod(LinearMethod):
    """A linear model on the first few components.

    Parameters
    ----------
    n_components : int, optional
        Pins their number.
    folds : int, optional
        Folds of the cross-validation that chooses their number.

    Attributes
    ----------
    n_components_ : int
    vip_ : array
        Variable importance in projection, for each point of ``chain_.wavelengths_``. Its mean square is 1.
    """

    offered_settings = (
        Count(
            name="n_components",
            label="Components",
            high=100,
            empty="automatic",
            help="Leave it empty for the count with the least error. After a change, run the comparison again.",
            advanced=False,
        ),
    )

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

    def _with_parts(self, result: MethodResult) -> MethodResult:
        model = self.model_
        components = ComponentPart(
            model.cv_curve_.to_numpy(), model.loadings_, model.importance_, model.vip_, model.mean_, model.rotations_
        )
        return replace(result, n_variables=model.n_components_, components=components)

    def restore(self, result: MethodResult) -> Self:
        self.n_components_ = result.n_variables
        if result.components and result.components.vip is not None:
            self.vip_ = result.components.vip
        return super().restore(result)

    def component_scores(self, X: ArrayLike) -> Floats:
        """Give the scores, shape (n, n_components_), of raw spectra of shape (n, m). `pls_view` has the rest."""
        values = checked_input(self, X, fitting=False)
        assert self.result_.components is not None
        return self.result_.components.scores(self.chain_.apply(values))


class PLSRMethod(ComponentMethod):
    """Partial least squares regression, the yardstick of every comparison."""

    name = "plsr"
    title = "Partial least squares (PLSR)"
    is_baseline = True
    complexity = 0
    cost = 0.05

    def _model(self) -> Regressor:
        return PLSR(self.n_components, folds=self.folds or PLSR_FOLDS, random_state=self.random_state)


class PCRMethod(ComponentMethod):
    """Principal component regression."""

    name = "pcr"
    title = "Principal components (PCR)"
    is_baseline = True
    complexity = 1
    cost = 0.05

    def _model(self) -> Regressor:
        return PCR(self.n_components, folds=self.folds, random_state=self.random_state)


class RidgeMethod(LinearMethod):
    """Ridge regression.

    Parameters
    ----------
    alpha : float, optional
        Pins the penalty.
    """

    name = "ridge"
    title = "Ridge regression"
    complexity = 2
    cost = 0.05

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
