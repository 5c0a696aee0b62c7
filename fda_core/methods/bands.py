"""A few wavelength ranges, chosen for prediction, and Gaussian processes on those alone."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fda_core._base.checks import require_count
from fda_core._base.errors import DataError
from fda_core._base.progress import share, steps
from fda_core._base.scaling import rms
from fda_core.methods.band_growing import BandGrower, GrownBands, by_relevance, most_evident
from fda_core.methods.base import Method
from fda_core.methods.fit import WORST_MEMBER, Fit
from fda_core.methods.result import BasisPart, CommitteeMember, MethodResult, Search, SearchStep, SelectionPart
from fda_core.methods.settings import Count, Share
from fda_core.methods.training import COMMITTEE_ROWS, Treated
from fda_core.methods.variables import SHORTLIST, nothing_left, ranking, size_for_peaks, unfiltered, working_size
from fda_core.notes import Note
from fda_core.notes.methods import wider_than_usual
from fda_core.preprocessing import Preprocess
from fda_core.selection.greedy import BandLimits

MAX_COVERAGE = 0.4  # by default: with more, the bands no longer say which wavelengths matter
WEIGHT_POWER = 4  # a model's weight falls as this power of its held-out error
SHORTLISTED_AT = 0.25  # on the progress bar
GROWN_AT = 0.95


class BandsMethod(Method):
    """Choose B-spline coefficients for prediction, and fit Gaussian processes on those alone.

    Bands grow in order of the relevance that Gaussian processes on all the coefficients find, under the best few
    pretreatments. Under the best one without a derivative, they grow in order of what a linear model can least do
    without. Under a tighter limit they are also grown window by window. The evidence picks among these, and the
    prediction is a weighted mean over the pretreatments, all within the same bands.

    By default the splines have order 1, so each coefficient is the mean over a narrow range.
    At higher orders, the small weights outside a coefficient's range are cut off. Either way the model uses
    nothing outside its bands, unless the preprocessing does.

    Parameters
    ----------
    max_bands : int, optional
        A cap on the number of bands. With one, preprocessing that uses the whole spectrum is not considered.
    max_coverage : float
        The largest share of the wavelengths that the bands may cover. A limit that no coefficient fits within is
        refused. Only the default gives way, to the narrowest coefficient and with a note.
    order, size : int, optional
        Pin the B-spline basis.
    screening : bool
        Whether spectra whose reference value is plainly wrong are set aside.
    target_transform : {"auto", "none", "sqrt", "log"}
        What the model is fitted to. "auto" takes a transform only where it clearly lowers the held-out error.

    Attributes
    ----------
    basis_ : BSplineBasis
    path_ : DataFrame
        One row a step of the search: action, variable, subset, cv_rmse.
    best_step_ : int
        The row of `path_` that was taken.
    """

    name = "bands"
    title = "A few bands"
    explanation = "Looks for a few wavelength ranges that predict well on their own."
    complexity = 4
    cost = 0.6
    selects = True
    has_exact_bands = True
    robust = True
    transforms_target = True
    tuning_rows = COMMITTEE_ROWS
    basis_kind = "splines"
    usual_coverage = MAX_COVERAGE  # the default of `max_coverage`
    offered_settings = (
        Count(
            name="max_bands",
            label="Most bands allowed",
            high=20,
            empty="no limit",
            help="With a limit, the model needs no wavelength outside its bands. A band may hold many variables: "
            "for one reading each, design filters. Compare uses it too.",
            advanced=False,
        ),
        Share(name="max_coverage", label="Largest share of the wavelengths (%)"),
    )

    def __init__(
        self,
        wavelengths: ArrayLike | None = None,
        preprocess: Preprocess = "auto",
        *,
        max_bands: int | None = None,
        max_coverage: float = MAX_COVERAGE,
        order: int | None = None,
        size: int | None = None,
        screening: bool = True,
        target_transform: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.wavelengths = wavelengths
        self.preprocess = preprocess
        self.max_bands = max_bands
        self.max_coverage = max_coverage
        self.order = order
        self.size = size
        self.screening = screening
        self.target_transform = target_transform
        self.random_state = random_state

    def _choose(self, candidates: list[Treated]) -> list[Fit]:
        candidates = self._allowed(candidates)
        order = self.order or 1
        with share(0, SHORTLISTED_AT, "trying the pretreatments"):
            size = self.size or (size_for_peaks(candidates) if order == 1 else working_size(candidates[0], order))
            ranked = ranking(candidates, None if self.size or order > 1 else size)
        basis = candidates[0].kept_splines(order, size)
        limits = BandLimits(candidates[0].chain.axis_, self.max_bands, self.max_coverage)
        growers, limits = self._able_to_grow((BandGrower(each, basis) for each in ranked), limits)
        plain = unfiltered(ranked)[0]  # it spends none of the limit on the windows of a derivative
        if all(each.treated is not plain for each in growers) and (extra := BandGrower(plain, basis)).can_start(limits):
            growers.append(extra)
        with share(SHORTLISTED_AT, GROWN_AT):
            best = self._best_bands(growers, plain, ranked, limits)
        self.basis_ = best.grower.basis
        taken = best.taken.tolist()
        path = [
            SearchStep("add", variable, tuple(taken[: step + 1]), information=None, error=float(best.errors[step]))
            for step, variable in enumerate(taken)
        ]
        kept = best.fit.model.n_features_in_
        self._selection = SelectionPart(best.taken[:kept], search=Search(tuple(path), taken=kept - 1))
        with share(GROWN_AT, 1):
            return self._with_companions(best, growers)

    def _allowed(self, candidates: list[Treated]) -> list[Treated]:
        """The pretreatments that suit the cap on the number of bands."""
        if not 0 < self.max_coverage <= 1:
            raise DataError(f"max_coverage must be above 0 and at most 1, but it is {self.max_coverage}. Try 0.4.")
        if self.max_bands is None:
            return candidates
        require_count("The cap on the number of bands", self.max_bands, 1)
        if whole := candidates[0].chain.whole_spectrum_steps():
            raise DataError(
                f"With a cap on the number of bands, the model may need nothing outside them, but {whole[0]} uses "
                "the whole spectrum. Remove that step, or remove the cap."
            )
        return [treated for treated in candidates if not treated.chain.whole_spectrum_steps()]

    def _able_to_grow(self, growers: Iterator[BandGrower], limits: BandLimits) -> tuple[list[BandGrower], BandLimits]:
        """The first few with a coefficient that fits within the limits, and those limits."""
        self._limit_notes: tuple[Note, ...] = ()
        tried, able = [], []
        for grower in growers:
            tried.append(grower)
            if grower.can_start(limits):
                able.append(grower)
            if len(able) == SHORTLIST:
                break
        if not able:
            limits = replace(limits, max_coverage=self._narrowest_share(tried))
            able = [grower for grower in tried if grower.can_start(limits)][:SHORTLIST]
        return able, limits

    def _best_bands(
        self, growers: list[BandGrower], plain: Treated, ranked: list[Treated], limits: BandLimits
    ) -> GrownBands:
        """The best that the `growers` find. They are a few of the `ranked` pretreatments, and the `plain` one."""
        searches: list[Callable[[BandLimits], GrownBands | None]] = [partial(by_relevance, growers)]
        searches += [grower.by_need for grower in growers if grower.treated is plain]
        if self.max_bands is not None or self.max_coverage < self.usual_coverage:
            searches += [partial(BandGrower.by_windows, grower) for grower in growers]
        return most_evident([grown for search in steps(searches) if (grown := search(limits))])

    def _with_companions(self, best: GrownBands, growers: list[BandGrower]) -> list[Fit]:
        """The fit that found the bands, and then those under the other pretreatments that come close to it."""
        training = best.fit.treated.training
        others = [grower.within(best.used) for grower in steps(growers) if grower.treated is not best.fit.treated]
        fits = [best.fit, *(fit for fit in others if fit)]
        errors = np.array([rms(training.in_unit(fit.model.cv_residuals_)) for fit in fits])
        close = np.flatnonzero(errors <= WORST_MEMBER * errors[0])
        weights = (errors[close].min() / errors[close]) ** WEIGHT_POWER if errors[close].all() else np.ones(len(close))
        weights /= weights.sum()
        fits = [replace(fits[index], weight=float(weight)) for index, weight in zip(close, weights, strict=True)]
        self._committee = tuple(
            CommitteeMember(fit.model.describe(), fit.treated.chain.describe(), fit.weight, float(error))
            for fit, error in zip(fits, errors[close], strict=True)
        )
        return fits

    def _narrowest_share(self, growers: list[BandGrower]) -> float:
        """Where no coefficient fits within the limit: the default gives way, and a limit that was set does not."""
        shares = np.concatenate([grower.ranges[grower.usable].mean(axis=1) for grower in growers])
        if not len(shares):
            raise nothing_left(growers[0].treated)
        narrowest = float(shares.min())
        if self.max_coverage != self.usual_coverage:
            raise DataError(
                f"The bands may cover {100 * self.max_coverage:.3g}% of the wavelengths, but even the narrowest "
                f"coefficient needs {100 * narrowest:.3g}%. Allow that much, or use more B-splines, a lower order or "
                "less smoothing."
            )
        self._limit_notes = (wider_than_usual(narrowest, self.usual_coverage),)
        return narrowest

    def _with_parts(self, result: MethodResult) -> MethodResult:
        basis = BasisPart.of_splines(self.basis_)
        result = replace(result, basis=basis, selection=self._selection, notes=(*result.notes, *self._limit_notes))
        return result if len(self._committee) == 1 else replace(result, committee=self._committee)

    def restore(self, result: MethodResult) -> Self:
        if result.selection and (search := result.selection.search):
            self.path_ = pd.DataFrame(search.steps).drop(columns="information").rename(columns={"error": "cv_rmse"})
            self.best_step_ = search.taken
        return super().restore(result)
