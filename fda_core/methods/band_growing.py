"""The ways in which `bands` grows its bands: by relevance, by need, and window by window."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.progress import steps
from fda_core._base.scaling import first_best, rms, scale_of
from fda_core.basis import BSplineBasis
from fda_core.methods.base import describe_chain
from fda_core.methods.cross_fitting import relevant_regions
from fda_core.methods.fit import Fit, fit_on
from fda_core.methods.training import Treated
from fda_core.methods.variables import local_coefficients
from fda_core.models.formulas import typical_slopes
from fda_core.models.gaussian_process import GaussianProcess
from fda_core.models.ridge import Ridge
from fda_core.models.stacking import ENOUGH_SAMPLES
from fda_core.samples.groups import independence, renumbered, subsample
from fda_core.selection.greedy import BandLimits, grow_by_rank, grow_by_windows, pruning_order
from fda_core.spectra.axis import EPSILON, supports

PATH_ROWS = 300  # every step of a search solves a system in the rows
TOLERANCE = 1.01  # fewer coefficients are taken if their error is within this factor of the least
LUCK = 0.02  # the fall in that error that chance gives, with `ENOUGH_SAMPLES`
SLOPE_SHARE = 0.25  # the part of a coefficient's merit that comes from the fitted slopes
EVIDENCE_SCALE = 10.0  # a pretreatment with this much less log evidence has 1/e of the say in the ranking
PRUNING_FLATTERY = 10.0  # pruning goes by the evidence; with less of a lead, it drops true peaks and gains nothing
RIDGE_PENALTIES = 12  # enough to rank windows


class GrownBands(NamedTuple):
    """The end of one search: the coefficients in the order taken, and the model on the first few."""

    grower: "BandGrower"
    fit: Fit[GaussianProcess]
    taken: Ints
    errors: Floats  # after each coefficient of `taken`
    flattery: float = 0.0  # the part of the fit's log evidence that the search itself may have made

    @property
    def used(self) -> Mask:
        """The points in the bands."""
        return np.logical_or.reduce(self.grower.ranges[self.taken[: self.fit.model.n_features_in_]])


class BandGrower:
    """The coefficients of one basis under one pretreatment."""

    def __init__(self, treated: Treated, basis: BSplineBasis) -> None:
        self.treated = treated
        self.basis = basis
        self.variables = local_coefficients(treated, basis)
        self.projection = self.variables.projection
        self.ranges = treated.chain.reach(supports(basis.projection_, EPSILON))
        values = self.variables.values
        self.usable = treated.varies(self.projection, values)

        training = treated.training
        self.rows = subsample(training.group_ids, PATH_ROWS, training.random_state, training.y)
        self.X = values[self.rows]
        self.y = training.y[self.rows]
        self.group_ids = renumbered(training.group_ids[self.rows])

    def can_start(self, limits: BandLimits) -> bool:
        return bool(limits.allow(self.ranges[self.usable]).any())

    @property
    def whole_fit(self) -> Fit[GaussianProcess]:
        return relevant_regions(self.variables)

    @property
    def whole(self) -> GaussianProcess:
        """The process on all the coefficients. Its `factors_` hold their relevance."""
        return self.whole_fit.model

    def merit(self) -> Floats:
        """The learned relevance is smooth, which keeps bands whole; the fitted slopes sharpen it."""
        root_spread = np.sqrt(np.where(self.usable, self.X.std(axis=0), 0))  # as the process saw them at first
        relevance = self.whole.factors_ * root_spread
        slopes = typical_slopes(self.whole.formula_, self.X) * root_spread
        merit = relevance ** (1 - SLOPE_SHARE) * slopes**SLOPE_SHARE
        return merit / scale_of(merit)

    def in_order_of(self, merit: Floats, limits: BandLimits) -> GrownBands:
        ranking = np.argsort(-merit.astype(np.float32), kind="stable")
        return self._grown(ranking[self.usable[ranking]], limits)

    def by_need(self, limits: BandLimits) -> GrownBands:
        """Add first the windows that the linear part of the process can least do without.

        This keeps regions that only correct for something else, which the relevance passes over.
        """
        covariance = self.whole.covariance_
        variables = (self.X - self.whole.mean_) * self.whole.factors_
        shares = independence(self.y, self.group_ids)
        usable = np.flatnonzero(self.usable)
        linear_part = np.sqrt(covariance.linear) * variables[:, usable]
        precision = covariance.inverse(variables, shares).precision
        order = pruning_order(linear_part, self.y - self.y.mean(axis=0), precision, samples=shares.sum())
        return self._grown(usable[order], limits)._replace(flattery=PRUNING_FLATTERY)

    def _grown(self, ranking: Ints, limits: BandLimits) -> GrownBands:
        taken = grow_by_rank(ranking, self.ranges, limits)
        whole = self.whole
        errors = [
            self._error(whole.residuals_on(taken[: step + 1], self.X, self.y, self.group_ids))
            for step in range(len(taken))
        ]
        return self._fitted(taken, np.array(errors), whole.factors_)

    def by_windows(self, limits: BandLimits) -> GrownBands | None:
        """Add the window that most lowers a ridge regression's held-out error. None if no window is allowed.

        This does better under a small cap on the bands, where the most relevant places may not suffice on their own.
        """
        usable = np.flatnonzero(self.usable)
        taken, errors = grow_by_windows(lambda columns: self._ridge_error(usable[columns]), self.ranges[usable], limits)
        if not len(taken):
            return None
        return self._fitted(usable[taken], errors, np.ones(len(self.projection)))

    def within(self, used: Mask) -> Fit[GaussianProcess] | None:
        """A process on all the coefficients that need only these points. None if there is none."""
        kept = np.flatnonzero(self.usable & ~(self.ranges & ~used).any(axis=1))
        return self._process(kept, self.whole.factors_) if len(kept) else None

    def _error(self, residuals: Floats) -> float:
        return rms(self.treated.training.in_unit(residuals, self.rows))

    def _ridge_error(self, columns: Ints) -> float:
        ridge = Ridge(grid=RIDGE_PENALTIES).fit_grouped(self.X[:, columns], self.y, self.group_ids)
        return self._error(ridge.cv_residuals_)

    def _process(self, kept: Ints, scales: Floats) -> Fit[GaussianProcess]:
        """The relevance flatters its own errors, by as much as it does those of the `whole`."""
        fit = fit_on(self.treated, self.projection[kept], GaussianProcess(relevance=0, scales=scales[kept]))
        flattery = max(rms(self.whole_fit.errors) / scale_of(self.whole.cv_residuals_), 1.0)
        return replace(fit, fair_errors=flattery * fit.model.cv_residuals_)

    def _fitted(self, taken: Ints, errors: Floats, scales: Floats) -> GrownBands:
        kept = taken[: enough(errors, self.treated.training.group_count)]
        return GrownBands(self, self._process(kept, scales), taken, errors)


def enough(errors: Floats, samples: int) -> int:
    """How many steps of a search to keep: the fewest with nearly the least error.

    With few samples a dip in the errors is mostly luck, and wider bands are safer. Stopping early must then clearly
    beat going on to the end.
    """
    doubt = LUCK * (ENOUGH_SAMPLES / samples) ** 2
    is_good = errors <= min(TOLERANCE * errors.min(), (TOLERANCE - doubt) * errors[-1])
    if not is_good.any():
        return len(errors)
    first_good = int(is_good.argmax())
    return first_good + int(np.count_nonzero(errors[first_good:] == errors[first_good]))  # a window goes in whole


def by_relevance(growers: list[BandGrower], limits: BandLimits) -> GrownBands:
    """Add coefficients in order of their merit under all the pretreatments, to the one with the highest evidence.

    This finds regions that matter only together, or only through a curved relation.
    """
    processes = [each.whole for each in steps(growers, lambda each: describe_chain(each.treated))]
    evidence = np.array([process.log_evidence_ for process in processes])
    merit = np.exp((evidence - evidence.max()) / EVIDENCE_SCALE) @ np.array([each.merit() for each in growers])
    return growers[first_best(-evidence)].in_order_of(merit, limits)


def most_evident(grown: list[GrownBands]) -> GrownBands:
    """Pick by the evidence, which is steadier than a held-out error that one odd spectrum can decide."""
    return grown[first_best([each.flattery - each.fit.model.log_evidence_ for each in grown])]
