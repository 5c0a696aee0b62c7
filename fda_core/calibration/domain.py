"""How far a spectrum lies from the calibration set, and how far makes it a spectral outlier.

There are three distances: Hotelling's T² within the leading principal components, the squared distance Q from
them, and the largest squared residual at any one point, which finds a spike that Q would average away. Each is
given as a multiple of its median over held-out spectra of the calibration set.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from fda_core._base.array_api import in_chunks, namespace, times
from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import whole_rows
from fda_core._base.progress import checkpoint, share, steps
from fda_core.calibration.blurring import blurring_weights, weighted_mean, with_blurred_references
from fda_core.models.instrument import filters_in
from fda_core.preprocessing import Chain
from fda_core.preprocessing.windows import leading_windows
from fda_core.spectra.distances import ROUNDING, Components, held_out_distances, limits_of, principal_axes

DISTANCES = 3
SCORES = 0  # the column of each distance
RESIDUAL = 1
PEAK = 2
MAX_ROWS = 2000  # the domain and the intervals gain nothing from more
MAX_COMPONENTS = 10  # further ones describe noise
GROUPS_PER_COMPONENT = 4  # with fewer, a component describes single samples
LIMIT_DEVIATIONS = 2.5  # on a log scale; about one ordinary spectrum in a hundred passes each limit
GROSS_DEVIATIONS = 3.5  # hardly any ordinary spectrum passes this
LARGEST_EXCESS_SHOWN = 1000  # beyond it, the digits tell nothing more
CLEARANCE = 0.5  # no point that a file gives is nearer to a spectrum than this share of the way to another sample
FEWEST_FOR_COMPONENTS = 8  # samples; among fewer, even the first component lies close to one of them
MOST_HIDDEN = 10  # samples; each costs another fit
FEWEST_SHOWN = 5  # samples that the components are always fitted on
CHOOSING_SHARE = 0.5  # of the progress bar, for finding the ordinary rows


def needed_points(chains: Iterable[Chain]) -> Mask:
    """The points of the axis that are left after the `leading_windows` of any chain."""
    return np.logical_or.reduce([chain.points_read(chain.axis_) for chain in chains])


@dataclass(frozen=True, eq=False)
class Subspace(Components):
    """The principal components of the calibration set under one chain."""

    chain: Chain
    weight: float  # of the members that use this chain
    residual_variances: Floats
    typical: Floats  # the three medians
    stretches: int = 0  # how many parts of the axis Q is taken in; with 0 it is the plain sum of squares

    @cached_property
    def _averaging(self) -> Floats:
        """The matrix (stretches, m) that gives the mean of each stretch."""
        stretch = np.arange(len(self.mean)) * self.stretches // len(self.mean)
        return (stretch == np.arange(self.stretches)[:, None]) / np.bincount(stretch)[:, None]

    def _q_by_stretch(self, relative: Floats) -> Floats:
        """The geometric mean of the stretches' mean squares, from squared residuals over their variances (n, m).

        Genuine samples often differ much in one or two bands, which would fill a plain sum. Another material differs
        a little everywhere.
        """
        xp = namespace(relative)
        logs = xp.log(times(relative, self._averaging) + ROUNDING)
        # Back on the scale of a sum of squares, since the variances come out smaller in a fold's model.
        return xp.exp(xp.sum(logs, axis=1) / self.stretches) * self.residual_variances.sum()

    def measure(self, treated: Floats) -> tuple[Floats, Floats]:
        """Give the three distances (n, 3), and the wavelength of each spectrum's largest residual."""
        xp = namespace(treated)
        t2, q, residuals = self.distances(treated)
        relative = xp.square(residuals) / self.residual_variances
        if self.stretches:
            q = self._q_by_stretch(relative)
        # Each distance is kept above zero, since its limit is set on a log scale.
        smallest_q = ROUNDING * self.score_variances.sum() + np.finfo(float).tiny
        distances = xp.stack([t2 + ROUNDING, q + smallest_q, xp.max(relative, axis=1) + 1], axis=1)
        return distances / self.typical, xp.take(xp.asarray(self.chain.wavelengths_), xp.argmax(relative, axis=1))

    def comes_near_one_of(self, samples: int) -> bool:
        """Whether it has more components than so many samples can hide behind."""
        count = len(self.loadings)
        return count > 0 and samples < max(GROUPS_PER_COMPONENT * count, FEWEST_FOR_COMPONENTS)


@dataclass(frozen=True)
class Region:
    """Where the calibration set lies under some chains: one chain, or those of a committee."""

    subspaces: tuple[Subspace, ...]  # heaviest first
    limits: Floats

    def measure(self, X: Floats) -> tuple[Floats, Floats]:
        """Return raw spectra's distances (n, 3), averaged over chains, and where the first chain's residuals peak."""

        def measure(rows: Floats) -> Floats:
            measured = [subspace.measure(subspace.chain.apply(rows)) for subspace in self.subspaces]
            distances = sum(subspace.weight * own for subspace, (own, _) in zip(self.subspaces, measured, strict=True))
            return namespace(rows).concat([distances, measured[0][1][:, None]], axis=1)

        found = in_chunks(measure, X)
        return found[:, :DISTANCES], found[:, DISTANCES]

    def judge(self, X: Floats, unit: str | None, verdict: str) -> "Judgement":
        """Find which raw spectra are outside the region. Each reason is led by `verdict`."""
        distances, peak_wavelengths = self.measure(X)
        excess = distances / self.limits
        far, unexplained = excess[:, SCORES], namespace(X).maximum(excess[:, RESIDUAL], excess[:, PEAK])

        def why_unexplained(row: int) -> str:
            place = f"{peak_wavelengths[row]:g} {unit or ''}".rstrip()
            return f"{verdict}: unexplained spectral features ({_times(unexplained[row])}, most near {place})"

        doubts = [
            Doubt(far > 1, lambda row: f"{verdict}: far from the calibration set ({_times(far[row])})"),
            Doubt(unexplained > 1, why_unexplained),
        ]
        return Judgement(distances, None, doubts)


class Doubt(NamedTuple):
    """One reason not to trust a prediction: the spectra that it `applies` to, and its words for the one in a row."""

    applies: Mask
    reason: Callable[[int], str]


class Judgement(NamedTuple):
    distances: Floats  # (n, 3), after preprocessing
    raw_ratios: Floats | None  # (n,), the largest distance over its limit before preprocessing, if that is tested
    doubts: list[Doubt]

    @property
    def is_doubted(self) -> Mask:
        return reduce(operator.or_, (doubt.applies for doubt in self.doubts))

    @property
    def reasons(self) -> list[list[str]]:
        """Why each spectrum is a spectral outlier."""
        reasons: list[list[str]] = [[] for _ in self.distances]
        for doubt in self.doubts:
            for row in np.flatnonzero(doubt.applies).tolist():
                reasons[row].append(doubt.reason(row))
        return reasons

    def doubting_first(self, applies: Mask, reason: str) -> "Judgement":
        """Add a doubt that is named before the others."""
        return self._replace(doubts=[Doubt(applies, lambda _: reason), *self.doubts])


@dataclass(frozen=True)
class Domain:
    """The spectra that a calibration can be trusted on.

    Scatter correction can make a grossly wrong scan look ordinary, so spectra are also judged as measured.
    """

    treated: Region
    measured: Region | None  # with looser limits; None where the model takes the spectra as they are, or readings

    @property
    def regions(self) -> list[Region]:
        return [self.treated] if self.measured is None else [self.treated, self.measured]

    @property
    def needed_points(self) -> Mask:
        """The points of the calibration's axis that a new spectrum must have."""
        return needed_points(subspace.chain for subspace in self.treated.subspaces)

    def judge(self, X: Floats, unit: str | None) -> Judgement:
        treated = self.treated.judge(X, unit, "spectral outlier")
        if self.measured is None:
            return treated
        raw = self.measured.judge(X, unit, "spectral outlier before preprocessing")
        further = [doubt._replace(applies=doubt.applies & ~treated.is_doubted) for doubt in raw.doubts]
        raw_ratios = namespace(X).max(raw.distances / self.measured.limits, axis=1)
        return Judgement(treated.distances, raw_ratios, [*treated.doubts, *further])


def _times(excess: float) -> str:
    if excess < LARGEST_EXCESS_SHOWN:
        return f"{excess:.3g} times the limit"
    return f"over {LARGEST_EXCESS_SHOWN:,} times the limit"


def _fit_subspace(chain: Chain, treated: Floats, components: int, weights: Floats) -> Subspace:
    mean = weighted_mean(treated, weights)
    shown = weights > 0
    centred = (treated[shown] - mean) * np.sqrt(weights[shown, None] / weights.sum())
    _, values, loadings = principal_axes(centred, max(components, 1))
    values, loadings = values[:components], loadings[:components]
    residual = np.square(centred - centred @ loadings.T @ loadings).sum(axis=0)
    if not components:  # the spread at each point would trace the sample that lies furthest out
        residual[:] = residual.mean()
    # The median keeps a point that happened to be quiet from raising alarms.
    floor = max(np.median(residual), ROUNDING * np.square(centred).sum(axis=0).mean()) or 1.0
    return Subspace(
        chain=chain,
        weight=1.0,
        mean=mean,
        loadings=loadings,
        score_variances=values**2,
        residual_variances=residual + floor,
        typical=np.ones(DISTANCES),
    )


def _held_out_distances(
    chain: Chain, treated: Floats, fold: Ints, components: int, kept: Mask, stretches: int = 0
) -> Floats:
    """Each row's three distances from the `kept` rows of the other folds."""

    def measure(others: Floats, own: Floats) -> Floats:
        subspace = _fit_subspace(chain, others, components, np.ones(len(others)))
        return replace(subspace, stretches=stretches).measure(own)[0]

    return held_out_distances(treated, fold, measure, np.flatnonzero(kept))


def _exposed_group(subspace: Subspace, treated: Floats, group_ids: Ints, kept: Mask) -> int | None:
    """A sample that makes up so much of one component that the mean and that component would rebuild it."""
    rows = np.flatnonzero(kept)
    scores = subspace.scores(treated[rows])
    for along, variance, loading in zip(scores.T, subspace.score_variances, subspace.loadings, strict=True):
        for sign in (1, -1):
            row = rows[(sign * along).argmax()]
            own = group_ids == group_ids[row]
            guess = subspace.mean + sign * np.sqrt(variance * (1 / own[kept].mean() - 1)) * loading
            miss = np.linalg.norm(treated[row] - guess)
            if miss < CLEARANCE * np.linalg.norm(treated[~own] - treated[row], axis=1).min():
                return int(group_ids[row])
    return None


def _hiding_weights(
    treated_by_chain: Mapping[Chain, Floats], X: Floats, group_ids: Ints, components: int, kept: Mask
) -> tuple[Floats, bool]:
    """Blurring weights without the samples that a component would show, and whether one is shown all the same."""
    weights = blurring_weights(X, group_ids, kept)
    fewest_left = max(FEWEST_SHOWN, len(np.unique(group_ids[kept])) - MOST_HIDDEN)
    while True:
        checkpoint()
        found = (
            _exposed_group(_fit_subspace(chain, treated, components, weights), treated, group_ids, kept)
            for chain, treated in treated_by_chain.items()
        )
        exposed = next((group for group in found if group is not None), None)
        if exposed is None or len(np.unique(group_ids[kept])) <= fewest_left:
            return weights, exposed is not None
        kept = kept & (group_ids != exposed)
        weights = blurring_weights(X, group_ids, kept)


def _ordinary_rows(treated_by_chain: dict[Chain, Floats], fold: Ints, components: int) -> Mask:
    """The rows that the domain may be fitted on.

    A gross outlier would get a component of its own, which would then excuse others like it. The rows are the same
    under every chain, since the difference between means with and without an outlier would show it.
    """
    everything = np.ones(len(fold), dtype=bool)
    ordinary = everything
    for chain in steps(list(treated_by_chain)):
        held_out = _held_out_distances(chain, treated_by_chain[chain], fold, components, everything)
        ordinary = ordinary & ((held_out / limits_of(held_out, GROSS_DEVIATIONS)).max(axis=1) <= 1)
    return ordinary if len(np.unique(fold[ordinary])) > 1 else everything


class FittedDomain(NamedTuple):
    domain: Domain
    distances: Floats  # of each spectrum, from the folds that it is not in
    mean_spectrum: Floats  # of the rows that the domain is fitted on
    chains: dict[Chain, Chain]  # for each that was given, the one that the domain has and the model is to have


def _usual_components(group_ids: Ints) -> int:
    samples = len(np.unique(group_ids))
    return 0 if samples < FEWEST_FOR_COMPONENTS else min(samples // GROUPS_PER_COMPONENT, MAX_COMPONENTS)


def fit_domain(
    chains: dict[Chain, float],
    X: Floats,
    group_ids: Ints,
    fold: Ints,
    *,
    components: int | None = None,
    stretches: int = 0,
    adjust: Callable[[Floats], Floats] = np.asarray,
) -> FittedDomain:
    """The domain of the calibration set `X`. `chains` holds the fitted chains and their weights.

    A spectrum is closer to components that it helped to make than any new one will be, so limits come from the
    held-out distances. `adjust` is applied to the treated spectra. Unless their number is given, there are no
    `components` where they would show a sample. `stretches` is as in `Subspace`, and has no say in the components.
    """
    count = components or _usual_components(group_ids)
    for filters in filter(None, map(filters_in, chains)):  # a component for every reading would leave Q nothing
        count = min(count, max(len(filters.centers) - 1, 1))
    heaviest_first = sorted(chains, key=lambda chain: chains[chain], reverse=True)
    weights = {chain: chains[chain] / sum(chains.values()) for chain in heaviest_first}
    as_measured = {}
    if any(leading_windows(chain.steps_) != chain.steps_ and not filters_in(chain) for chain in chains):
        heaviest = heaviest_first[0]
        as_measured[Chain.restored(heaviest.axis_, [step.unfitted() for step in leading_windows(heaviest.steps_)])] = (
            1.0
        )
    treated_by_chain = {chain: adjust(chain.apply(X)) for chain in [*weights, *as_measured]}
    with share(0, CHOOSING_SHARE):
        ordinary = _ordinary_rows(treated_by_chain, fold, count)
    blur, is_exposed = _hiding_weights(treated_by_chain, X[:, needed_points(chains)], group_ids, count, ordinary)
    if is_exposed and not components:
        count = 0
        blur = blurring_weights(X[:, needed_points(chains)], group_ids, ordinary)
    kept = blur > 0 if len(np.unique(fold[blur > 0])) > 1 else ordinary
    blurred = {chain: with_blurred_references(chain, X, blur) for chain in treated_by_chain}

    def region(weight_of_chain: dict[Chain, float], deviations: float) -> tuple[Region, Floats]:
        subspaces = []
        distances = np.zeros((len(X), DISTANCES))
        for given, weight in weight_of_chain.items():
            checkpoint()
            chain = blurred[given]
            treated = treated_by_chain[given] if chain is given else adjust(chain.apply(X))
            held_out = _held_out_distances(chain, treated, fold, count, kept, stretches)
            typical = np.median(held_out, axis=0)
            subspace = _fit_subspace(chain, treated, count, blur)
            subspaces.append(replace(subspace, weight=weight, typical=typical, stretches=stretches))
            distances += weight * held_out / typical
        return Region(tuple(subspaces), limits_of(distances, deviations)), distances

    treated, distances = region(weights, LIMIT_DEVIATIONS)
    measured = region(as_measured, GROSS_DEVIATIONS)[0] if as_measured else None
    mean = weighted_mean(np.where(whole_rows(X.T), X, 0.0), blur)  # a point that is not needed may be missing
    return FittedDomain(Domain(treated, measured), distances, mean, blurred)
