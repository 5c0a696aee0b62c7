"""The most accurate model that we can build: a weighted committee of linear and Bayesian models."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fda_core._base.progress import share, steps
from fda_core._base.scaling import rms
from fda_core.methods.base import Method
from fda_core.methods.cross_fitting import few_variables, relevant_regions
from fda_core.methods.fit import Fit, shared_fit
from fda_core.methods.peak_widths import relevant_widths
from fda_core.methods.result import CommitteeMember, MethodResult
from fda_core.methods.training import COMMITTEE_ROWS, Treated
from fda_core.methods.variables import SHORTLIST, means, ranking, size_for_peaks, unfiltered
from fda_core.models.components import PLS2, PLSR
from fda_core.models.stacking import committee_weights, typical_errors
from fda_core.preprocessing import Preprocess

MEMBERS = 2  # of each family, but for the strongest: that by region has one for each of the `SHORTLIST`
SHORTLISTED_AT = 0.2  # on the progress bar


class Field(NamedTuple):
    """What the families choose from."""

    ranked: list[Treated]  # best first
    size: int  # of the basis


def _pls(field: Field) -> list[Fit]:
    """PLSR tunes so little that its own held-out errors can pick its pretreatments."""
    training = field.ranked[0].training
    model = PLSR if training.y.ndim == 1 else PLS2
    fits = [shared_fit(treated, model(random_state=training.random_state)) for treated in steps(field.ranked)]
    order = np.argsort(typical_errors(np.array([fit.errors for fit in fits])), kind="stable")
    return [fits[index] for index in order[:MEMBERS]]


def _regions(field: Field) -> list[Fit]:
    best = field.ranked[:SHORTLIST]
    return [relevant_regions(means(treated, field.size)) for treated in steps(best)]


def _few(field: Field) -> list[Fit]:
    return [few_variables(means(treated, field.size)) for treated in steps(field.ranked[:MEMBERS])]


def _widths(field: Field) -> list[Fit]:
    """This family finds its own derivative, so it takes the pretreatments that add none."""
    best = unfiltered(field.ranked)[:MEMBERS]
    return [relevant_widths(means(treated, field.size)) for treated in steps(best)]


class Family(NamedTuple):
    """One kind of model, which puts its fits under a few pretreatments forward for the committee."""

    title: str
    nominees: Callable[[Field], list[Fit]]
    cost: float


# No member is locally weighted: in cross-validation one gained up to 3% on soils and lost 3% to 6% overall, and a
# calibration file would have to hold the spectra.
FAMILIES = (
    Family("PLSR", _pls, cost=1),
    Family("Gaussian process, relevance by region", _regions, cost=4),
    Family("Gaussian process on a few coefficients", _few, cost=1.5),
    Family("Gaussian process, relevance by peak width", _widths, cost=3),
)


class AutoMethod(Method):
    """Fit each family of models under several pretreatments, and weight them by their cross-validated errors.

    Parameters
    ----------
    screening : bool
        Whether spectra whose reference value is plainly wrong are set aside.
    target_transform : {"auto", "none", "sqrt", "log"}
        What the model is fitted to. "auto" takes a transform only where it clearly lowers the held-out error.

    Attributes
    ----------
    members_ : DataFrame
        Heaviest first: model, preprocessing, weight, cv_rmse.
    """

    name = "auto"
    title = "Automatic committee"
    complexity = 8
    cost = 0.65
    robust = True
    transforms_target = True
    tuning_rows = COMMITTEE_ROWS

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        screening: bool = True,
        target_transform: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.screening = screening
        self.target_transform = target_transform
        self.random_state = random_state

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        training = candidates[0].training
        with share(0, SHORTLISTED_AT, "trying the pretreatments"):
            size = size_for_peaks(candidates)
            field = Field(ranking(candidates, size), size)
        titles: list[str] = []
        nominees: list[Fit] = []
        with share(SHORTLISTED_AT, 1):
            for family in steps(FAMILIES, lambda family: family.title, [family.cost for family in FAMILIES]):
                own = family.nominees(field)
                nominees += own
                titles += [family.title] * len(own)
        errors = np.array([training.in_unit(nominee.errors) for nominee in nominees])
        weights = committee_weights(errors, training.group_count)

        fits = []
        self._committee = []
        for index in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]:
            fit = replace(nominees[index], weight=float(weights[index]))
            fits.append(fit)
            self._committee.append(
                CommitteeMember(titles[index], fit.treated.chain.describe(), fit.weight, rms(errors[index]))
            )
        return fits

    def _with_parts(self, result: MethodResult) -> MethodResult:
        return replace(result, summary=f"committee of {len(self._committee)}", committee=tuple(self._committee))

    def restore(self, result: MethodResult) -> Self:
        self.members_ = pd.DataFrame(result.committee)
        return super().restore(result)
