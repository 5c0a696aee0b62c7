"""Rossi et al.: B-spline coefficients, chosen by mutual information, and a model on those."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats
from fda_core._base.checks import require_count
from fda_core._base.progress import share, steps
from fda_core._base.scaling import best_first, spread
from fda_core.basis import BSplineBasis
from fda_core.methods.base import Method, describe_chain
from fda_core.methods.fit import WORST_MEMBER, Fit, Variables, fit_on
from fda_core.methods.result import BasisPart, CommitteeMember, MethodResult, Search, SearchStep, SelectionPart
from fda_core.methods.settings import Choice, Count
from fda_core.methods.training import Treated
from fda_core.methods.variables import most_promising, nothing_left, working_size
from fda_core.models.components import Decorrelated, decorrelation
from fda_core.models.rbf_network import RBFNetwork
from fda_core.models.regressor import Regressor
from fda_core.models.ridge import LeastSquares
from fda_core.notes import Note
from fda_core.notes.methods import first_of_several, too_rough_for_splines
from fda_core.preprocessing import Preprocess
from fda_core.selection import MutualInfoSelector
from fda_core.selection.forward_backward import Move

LEAST_DESCRIBED = 0.75  # of the variance between spectra; the best basis for smooth spectra keeps nearly all of it
USUAL_VARIABLES = 16  # where a search ends by default
JUDGE_CENTERS = 20  # one middling network ranks the subsets as well as the whole grid of sizes does
JUDGE_WIDTHS = (2.0, 10.0)  # the middle two of `RBFNetwork`, likewise
PRETREATMENTS = 4  # that are searched; with fewer, the networks have too little to choose from
SHORTLISTED_AT = 0.1  # on the progress bar
BASIS_SHARE = 0.2  # of the time under one pretreatment
SEARCH_SHARE = 0.4  # of the rest


class _Selection(NamedTuple):
    fit: Fit
    selector: MutualInfoSelector
    order: int
    size: int


class SplineMIMethod(Method):
    """Choose B-spline coefficients by their mutual information with the target, and fit a model on those.

    Parameters
    ----------
    order, size : int, optional
        Pin the basis. By default they have the least leave-one-out error.
    k, max_variables, stop : see `MutualInfoSelector`
    folds : int, optional
        Folds that tune the RBF network. By default, one group is left out at a time.

    Attributes
    ----------
    basis_, selector_ : the fitted `BSplineBasis` and `MutualInfoSelector`
    selected_ : the chosen coefficients
    """

    selects = True
    basis_kind = "splines"
    offered_settings = (
        Count(name="k", label="Neighbours in the estimate (k)", high=30),
        Count(name="max_variables", label="Most coefficients", high=40),
        Choice(
            name="stop",
            label="Where to stop",
            options={"best": "At the step with the least error", "first-fall": "At the first fall (as published)"},
        ),
    )

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        order: int | None = None,
        size: int | None = None,
        k: int = 6,
        max_variables: int = USUAL_VARIABLES,
        stop: str = "best",
        folds: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.order = order
        self.size = size
        self.k = k
        self.max_variables = max_variables
        self.stop = stop
        self.folds = folds
        self.random_state = random_state

    def _model(self) -> Regressor:
        raise NotImplementedError

    def _judge(self) -> Regressor:
        """The model whose held-out error picks a subset along the path."""
        return self._model()

    def _most_members(self) -> int:
        return 1

    def _decorrelates(self) -> bool:
        return False

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        with share(0, SHORTLISTED_AT, "trying the pretreatments"):
            candidates = most_promising(candidates, PRETREATMENTS)
        with share(SHORTLISTED_AT, 1):
            selections = [each for treated in steps(candidates, describe_chain) for each in self._selections(treated)]
        if not selections:
            raise nothing_left(candidates[0])
        # By the mean absolute error, which one odd spectrum cannot decide.
        errors = [np.abs(each.fit.model.cv_residuals_).mean() for each in selections]
        leading = best_first(errors)[: self._most_members()]
        members = [selections[index] for index in leading if errors[index] <= WORST_MEMBER * errors[leading[0]]]
        best = members[0]
        treated = best.fit.treated
        self.selector_ = best.selector
        self.basis_ = treated.splines(best.order, best.size)
        self._basis_notes: tuple[Note, ...] = ()
        if self.order is None and self.size is None:
            search = treated.spline_search()
            is_searched = (search.order, search.size) == (best.order, best.size)
            self._basis_notes = search.notes if is_searched else (too_rough_for_splines(best.size),)
        fits = [replace(member.fit, weight=1 / len(members)) for member in members]
        self._committee = tuple(
            CommitteeMember(fit.model.describe(), fit.treated.chain.describe(), fit.weight, fit.model.cv_rmse_)
            for fit in fits
        )
        return fits

    def _selections(self, treated: Treated) -> list[_Selection]:
        with share(0, BASIS_SHARE, "choosing the basis"):
            bases = self._bases(treated)
        with share(BASIS_SHARE, 1):
            return list(filter(None, (self._select(treated, basis) for basis in steps(bases))))

    def _bases(self, treated: Treated) -> list[BSplineBasis]:
        """The basis that describes the spectra best. Where it loses most of their differences, also narrow steps."""
        basis = treated.splines(self.order, self.size)
        is_pinned = self.order is not None or self.size is not None
        if is_pinned or treated.before_smoothing().share_described(basis) >= LEAST_DESCRIBED:
            return [basis]
        return [basis, treated.splines(order=1, size=working_size(treated, order=1))]

    def _select(self, treated: Treated, basis: BSplineBasis) -> _Selection | None:
        """Select coefficients by mutual information and fit them. Return None if they hold nothing of the spectra."""
        coefficients = Variables(treated, ("coefficients", basis.order_, basis.size_), basis.projection_).values
        varies = treated.varies(basis.projection_, coefficients)
        if not varies.any():
            return None
        coefficients = coefficients * varies
        y = treated.training.y
        group_ids = treated.training.group_ids
        judge = Decorrelated(self._judge()) if self._decorrelates() else self._judge()
        selector = MutualInfoSelector(judge, k=self.k, max_variables=self.max_variables, stop=self.stop)
        with share(0, SEARCH_SHARE, "searching by mutual information"):
            path = self._path(treated, basis, coefficients, require_count("max_variables", self.max_variables, low=1))
        with share(SEARCH_SHARE, 1, "trying each subset"):
            selected = selector.choose(path, coefficients, y, group_ids).selected_
        projection = basis.projection_[selected] * (varies / spread(coefficients))[selected, None]
        return _Selection(self._fit(treated, projection), selector, basis.order_, basis.size_)

    def _path(self, treated: Treated, basis: BSplineBasis, coefficients: Floats, most: int) -> list[Move]:
        """The search up to `most` variables. A long one continues the usual one, which both methods then share."""

        def search() -> list[Move]:
            with share(0, USUAL_VARIABLES / max(most, USUAL_VARIABLES)):
                begun = self._path(treated, basis, coefficients, USUAL_VARIABLES) if most > USUAL_VARIABLES else []
            selector = MutualInfoSelector(k=self.k, max_variables=most)
            return selector.search(coefficients, treated.training.y, treated.training.group_ids, begun)

        return treated.once_for_target(("path", basis.order_, basis.size_, self.k, most), search)

    def _fit(self, treated: Treated, projection: Floats) -> Fit:
        if not self._decorrelates():
            return fit_on(treated, projection, self._model())
        mixed = decorrelation(treated.X @ projection.T) @ projection
        return replace(fit_on(treated, mixed, self._model()), sources=projection)

    def _with_parts(self, result: MethodResult) -> MethodResult:
        path = tuple(
            SearchStep(step["action"], step["variable"], step["subset"], step["information"], step.get("cv_rmse"))
            for step in self.selector_.path_.to_dict("records")
        )
        if (count := len(self._committee)) > 1:
            notes = (*result.notes, first_of_several(count))
            result = replace(result, summary=f"mean of {count} RBF networks", committee=self._committee, notes=notes)
        return replace(
            result,
            notes=(*self._basis_notes, *result.notes),
            basis=BasisPart.of_splines(self.basis_),
            selection=SelectionPart(self.selector_.selected_, search=Search(path, self.selector_.best_step_)),
        )


class SplineMILinear(SplineMIMethod):
    """The search by mutual information, and linear regression on what it keeps."""

    name = "spline-mi-linear"
    title = "B-splines + mutual information, linear"
    explanation = (
        "Rossi et al.: adds the B-spline coefficients that tell most about the target, and drops any that become "
        "redundant. Linear regression judges each step."
    )
    paper = "Rossi 2006"
    complexity = 3
    cost = 0.8

    def _model(self) -> Regressor:
        return LeastSquares()


class SplineMINetwork(SplineMIMethod):
    """The search by mutual information, and an RBF network on what it keeps. The best few of these are averaged.

    Parameters
    ----------
    decorrelate : bool
        Whether the network sees the chosen coefficients partly decorrelated; the paper's does not.
    members : int
        The most networks to average, each with its own preprocessing and selection. The paper has 1. `basis_`,
        `selector_` and `selected_` are those of the first.
    """

    name = "spline-mi-rbfn"
    title = "B-splines + mutual information, RBF network"
    explanation = (
        "Rossi et al.: adds the B-spline coefficients that tell most about the target, and drops any that become "
        "redundant. A nonlinear network judges each step."
    )
    paper = "Rossi 2006"
    complexity = 5
    cost = 0.9

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        order: int | None = None,
        size: int | None = None,
        k: int = 6,
        max_variables: int = 24,
        stop: str = "best",
        decorrelate: bool = True,
        members: int = 3,
        folds: int | None = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(
            wavelengths,
            preprocess,
            order=order,
            size=size,
            k=k,
            max_variables=max_variables,
            stop=stop,
            folds=folds,
            random_state=random_state,
        )
        self.decorrelate = decorrelate
        self.members = members

    def _most_members(self) -> int:
        return require_count("members", self.members, low=1)

    def _decorrelates(self) -> bool:
        return self.decorrelate

    def _model(self) -> Regressor:
        return RBFNetwork(folds=self.folds, random_state=self.random_state)

    def _judge(self) -> Regressor:
        return RBFNetwork((JUDGE_CENTERS,), JUDGE_WIDTHS, folds=self.folds, random_state=self.random_state)
