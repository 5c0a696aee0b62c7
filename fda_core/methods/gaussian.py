"""Kärnä and Lendasse: fitted Gaussian kernels, Delta Test scaling or none, and an LS-SVM."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import Tags

from fda_core._base.arrays import Floats
from fda_core._base.checks import require_choice, require_count
from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core._base.progress import share, steps
from fda_core._base.scaling import best_first, scale_of, spread
from fda_core.methods.base import Method
from fda_core.methods.fit import WORST_MEMBER, Fit, Variables, fit_on
from fda_core.methods.result import BasisPart, CommitteeMember, MethodResult, Scaling, SelectionPart
from fda_core.methods.settings import Count
from fda_core.methods.training import Treated
from fda_core.methods.variables import SHORTLIST, most_promising, rough_process
from fda_core.models.evidence import ROUGH_ROWS
from fda_core.models.lssvm import LSSVM
from fda_core.notes.methods import first_of_several
from fda_core.preprocessing import Preprocess
from fda_core.samples.groups import renumbered, subsample
from fda_core.selection import DeltaTestScaler
from fda_core.selection.delta import STARTS

FEWEST_KERNELS = 3  # the paper's
MOST_KERNELS = 60  # the paper's 35 are too few for spectra with many peaks
SIZES = (6, 13, 22, 35, MOST_KERNELS)  # each about 1.7 times the last; counts in between add little to an average
MEMBERS = 4  # averaging more gains little
FINALISTS_PER_MEMBER = 2


@dataclass(frozen=True)
class Candidate:
    """A basis, with its coefficients as they are (isometric) or standardised, and perhaps a Delta Test scaling."""

    treated: Treated
    size: int
    standardize: bool
    scaling: DeltaTestScaler | None = None  # unfitted

    @property
    def _key(self) -> Hashable:
        return key_of([self.size, self.standardize, self.scaling])

    def scaler(self) -> DeltaTestScaler:
        """The `scaling`, fitted."""

        def fit() -> DeltaTestScaler:
            training = self.treated.training
            return clone(self.scaling).fit_grouped(replace(self, scaling=None).values(), training.y, training.group_ids)

        return self.treated.once_for_target(("scaler", self._key), fit)

    def _coefficients(self) -> Variables:
        return Variables(self.treated, ("kernels", self.size), self.treated.gaussians(self.size).projection_)

    def _scaled(self, rows: Floats) -> Floats:
        """Scale one row for each coefficient, and leave out those whose scalar is zero."""
        coefficients = self._coefficients().values
        sizes = spread(coefficients)[:, None] if self.standardize else scale_of(coefficients.std(axis=0))
        scalars = np.ones(self.size) if self.scaling is None else self.scaler().scalars_
        return (rows / sizes * scalars[:, None])[scalars > 0]

    def projection(self) -> Floats:
        """The map from a treated spectrum to the model's variables."""
        return self._scaled(self._coefficients().projection)

    def values(self) -> Floats:
        """The model's variables for the training rows."""
        return np.ascontiguousarray(self._scaled(self._coefficients().values.T).T)

    def rough_error(self) -> float:
        """The LS-SVM's held-out error, on a coarse grid and not too many rows."""

        def compute() -> float:
            training = self.treated.training
            rows = subsample(training.group_ids, ROUGH_ROWS, training.random_state)
            variables = self.values()[rows]
            model = LSSVM(grid=4, rounds=1)
            return model.fit_grouped(variables, training.y[rows], renumbered(training.group_ids[rows])).cv_rmse_

        return self.treated.once_for_target(("rough error", self._key), compute)

    def log_evidence(self) -> float:
        """The evidence for a Gaussian process on these variables. It is steadier than a held-out error."""

        def compute() -> float:
            training = self.treated.training
            return rough_process().tune(self.values(), training.y, training.group_ids).log_evidence_

        return self.treated.once_for_target(("evidence", self._key), compute)


def _by_evidence(candidates: list[Candidate]) -> list[Candidate]:
    """Best first."""
    order = best_first([-candidate.log_evidence() for candidate in steps(candidates)])
    return [candidates[index] for index in order]


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    """Best first. Errors that are equal but for rounding tie."""
    errors = np.array([candidate.rough_error() for candidate in steps(candidates)], dtype=np.float32)
    return [candidates[index] for index in np.argsort(errors, kind="stable")]


class GaussianLSSVM(Method):
    """Fit Gaussian kernels to the spectra, and an LS-SVM on their coefficients. The best few of these are averaged.

    Parameters
    ----------
    size : int, optional
        Pins the number of kernels. By default 6, 13, 22, 35 and 60 are tried.
    standardize : bool, optional
        Whether to standardise the isometric coefficients; the paper does not. With None, validation decides.
    members : int
        The most models to average, each with its own preprocessing or number of kernels. The paper has 1.
    folds : int, optional
        Folds that tune the LS-SVM. By default, one group is left out at a time.

    Attributes
    ----------
    basis_ : the fitted `GaussianBasis` of the first model, which has the highest evidence
    standardized_ : whether its coefficients were standardised
    size_errors_ : Series of held-out RMSE by kernel count, under its preprocessing
    """

    name = "gaussian-lssvm"
    title = "Gaussian kernels, LS-SVM"
    paper = "Kärnä 2007"
    complexity = 6
    cost = 0.95
    basis_kind = "kernels"

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        size: int | None = None,
        standardize: bool | None = True,
        members: int = MEMBERS,
        folds: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.size = size
        self.standardize = standardize
        self.members = members
        self.folds = folds
        self.random_state = random_state

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        most_members = require_count("members", self.members, low=1)
        with share(0, 0.1, "trying the pretreatments"):
            candidates = most_promising(candidates, SHORTLIST)
        with share(0.1, 0.7, "fitting kernels"):
            ranked = _ranked(self._candidates(candidates))
        with share(0.7, 0.8, "comparing the best"):
            finalists = _by_evidence(ranked[: FINALISTS_PER_MEMBER * most_members])
        limit = WORST_MEMBER * finalists[0].rough_error()
        good = [finalist for finalist in finalists if finalist.rough_error() <= limit][:most_members]
        with share(0.8, 0.9):
            members = [self._scaled(finalist) for finalist in steps(good)]
        best = members[0]
        self._keep(best)
        tried = [other for other in ranked if other.treated is best.treated and other.standardize == best.standardize]
        self.size_errors_ = pd.Series({other.size: other.rough_error() for other in tried}, name="rmse").sort_index()

        fits: list[Fit] = []
        self._committee = []
        weight = 1 / len(members)
        with share(0.9, 1, "tuning the LS-SVM"):
            for member in steps(members):
                lssvm = LSSVM(rounds=1, folds=self.folds, random_state=self.random_state)
                fits.append(replace(fit_on(member.treated, member.projection(), lssvm), weight=weight))
                title = f"{member.size} kernels, LS-SVM"
                self._committee.append(CommitteeMember(title, member.treated.chain.describe(), weight, lssvm.cv_rmse_))
        return fits

    def _candidates(self, treatments: list[Treated]) -> list[Candidate]:
        require_choice("standardize", self.standardize, (None, True, False))
        most = max(1, treatments[0].X.shape[1] // 2)
        sizes = sorted({min(size, most) for size in SIZES}) if self.size is None else [self.size]
        scalings = (False, True) if self.standardize is None else (self.standardize,)
        return [Candidate(treated, size, scaling) for treated in treatments for size in sizes for scaling in scalings]

    def _scaled(self, candidate: Candidate) -> Candidate:
        return candidate

    def _keep(self, best: Candidate) -> None:
        self.basis_ = best.treated.gaussians(best.size)
        self.standardized_ = best.standardize

    def _with_parts(self, result: MethodResult) -> MethodResult:
        result = replace(result, summary=self._committee[0].model, basis=BasisPart.of_kernels(self.basis_))
        if len(self._committee) == 1:
            return result
        return replace(result, summary=f"mean of {len(self._committee)} LS-SVMs", committee=tuple(self._committee))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # on scikit-learn's unrelated columns, which no few kernels describe
        return tags


class GaussianDeltaLSSVM(GaussianLSSVM):
    """Fit Gaussian kernels, and an LS-SVM on their coefficients scaled by the Delta Test in steps of 1/`h`.

    The search runs from each of `starts`, and the evidence picks among the ends: the lowest Delta Test
    is often that of too few variables.

    Attributes
    ----------
    scaler_ : the fitted `DeltaTestScaler` of the first model
    selected_ : its orthonormal functions whose scalar is not zero
    """

    name = "gaussian-delta-lssvm"
    title = "Gaussian kernels + Delta Test, LS-SVM"
    explanation = (
        "Kärnä and Lendasse: scales each Gaussian function from 0 to 1, so that similar spectra have similar "
        "targets. A scalar of 0 drops the function."
    )
    complexity = 7
    cost = 1.0
    selects = True
    offered_settings = (Count(name="h", label="Scalars move in steps of 1/h, with h", high=20),)

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        size: int | None = None,
        standardize: bool | None = True,
        members: int = MEMBERS,
        h: int = 5,
        starts: Sequence[float] = STARTS,
        folds: int | None = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(
            wavelengths,
            preprocess,
            size=size,
            standardize=standardize,
            members=members,
            folds=folds,
            random_state=random_state,
        )
        self.h = h
        self.starts = starts

    def _scaled(self, candidate: Candidate) -> Candidate:
        if not len(self.starts):
            raise DataError(f"starts is empty, so the Delta Test search has nowhere to begin. Try {STARTS}.")
        ends = [replace(candidate, scaling=DeltaTestScaler(self.h, starts=(start,))) for start in self.starts]
        return _by_evidence(ends)[0]

    def _keep(self, best: Candidate) -> None:
        super()._keep(best)
        self.scaler_ = best.scaler()

    def _with_parts(self, result: MethodResult) -> MethodResult:
        scaler = self.scaler_
        scaling = Scaling(scaler.scalars_, scaler.unscaled_delta_, scaler.path_)
        selection = SelectionPart(np.flatnonzero(scaler.scalars_), scaling=scaling)
        result = replace(super()._with_parts(result), selection=selection)
        if not result.committee:
            return result
        return replace(result, notes=(*result.notes, first_of_several(len(result.committee))))
