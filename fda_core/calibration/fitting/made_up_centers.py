"""Rewriting a kernel model on made-up centres, so that it holds no spectrum of the calibration set.

A `GaussianSum` has a term for each spectrum that it was fitted on. Here the samples are put in small clusters, new
centres are drawn around each cluster's mean, and their weights are fitted to the model's own predictions.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import linalg

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.compute import bell, squared_distances
from fda_core._base.progress import steps
from fda_core._base.scaling import standardised
from fda_core._base.secret import secret_generator
from fda_core.calibration.blurring import WEIGHTS, upright, weighted_mean
from fda_core.calibration.domain import CLEARANCE, needed_points
from fda_core.methods import TrainingSet
from fda_core.models.formulas import Formula, GaussianSum, Linear
from fda_core.models.predictor import Predictor, project
from fda_core.samples.groups import group_means, renumbered, shares_of_samples, subsample
from fda_core.spectra.distances import principal_axes

MAX_ROWS = 1500  # all pairs are compared, so a larger set is subsampled
CLUSTER_SIZE = 8  # samples at least; much larger clusters cannot follow the sparse edge of a set
CENTERS_PER_SCAN = 2  # one would do for most sets, but not for those whose spectra form clumps
FEWEST_CENTERS = 100
MOST_CENTERS = 1000  # the time grows as their cube
WIDEST_CLUSTER = 1.5  # in widths of a term; more centres would not fill a wider cluster either
SCATTER = 0.5  # of a cluster's radius: how far its centres stray from the flat that its own samples span
NEIGHBOURS = 10
ALONE = 3.0  # a sample this many times further out than its neighbour's neighbours would show through its cluster
PROBE_STEP = 0.4  # towards or away from a neighbour: about as far as a new sample lies from the known ones
FURTHEST_COUNTED = 3.0  # standard deviations; a sample further out would show in a spread, whatever its weight
REDUNDANT = 1e-13  # a term that the others reproduce this closely is only rounding error, and is dropped
PENALTY = 1e-5  # relative; with less, the fit swings between the probes
IN_NO_CLUSTER = -1


def on_made_up_centers(predictor: Predictor, training: TrainingSet) -> Predictor:
    """A predictor that gives nearly the same predictions, and holds none of the `training` spectra."""
    samples = training.sample_ids
    rows = subsample(samples, MAX_ROWS, training.random_state)
    X = training.spectra(rows)
    sample_ids = renumbered(samples[rows])
    members = list(predictor.members)
    curved = {
        position: (member.formula, project(member.chain.apply(X), member.projection))
        for position, member in enumerate(members)
        if isinstance(member.formula, GaussianSum)
    }
    if not curved:
        return predictor
    # All members share the clusters. Two clusters with one sample in common would give that sample away.
    as_all_see_them = np.hstack([variables * formula.scales for formula, variables in curved.values()])
    clusters = _clusters(group_means(as_all_see_them, sample_ids))
    generator = secret_generator(X[:, needed_points(member.chain for member in members)], training.random_state)
    for position in steps(list(curved)):
        formula, variables = curved[position]
        rewritten = _rewritten(formula, variables, sample_ids, clusters, generator)
        members[position] = replace(members[position], formula=rewritten)
    return replace(predictor, members=tuple(members))


def _rewritten(
    formula: GaussianSum, variables: Floats, sample_ids: Ints, clusters: Ints, generator: np.random.Generator
) -> Formula:
    samples = group_means(variables, sample_ids)
    clustered = clusters[sample_ids] != IN_NO_CLUSTER
    of_scans = clusters[sample_ids][clustered]
    centers = _draw_centers(variables[clustered], sample_ids[clustered], of_scans, formula.scales, generator)
    # Near-copies are looked for both as the model measures distance and as a reader of the file would.
    near_for_model = _near_copies(centers * formula.scales, variables * formula.scales, sample_ids)
    centers = centers[~near_for_model & ~_near_copies(centers, variables, sample_ids)]
    probes = np.vstack([variables, _between_neighbours(samples, formula.scales, len(centers), generator)])
    if not len(centers):  # with one variable and a handful of samples, every place may be near one of them
        return _as_plane(formula, probes)
    return _fit_weights(formula, centers, _blurred_scales(formula.scales, samples, generator.spawn(1)[0]), probes)


def _blurred_scales(scales: Floats, samples: Floats, generator: np.random.Generator) -> Floats:
    """The scales as if the variables had been standardised under blurring weights.

    Scales that differ hold each variable's exact spread, and the spreads with and without a sample give its spectrum.
    Each member has weights of its own, which would otherwise cancel in the ratio of two members' scales.
    """
    if not np.ptp(scales):
        return scales
    squares = np.minimum(np.square(standardised(samples)), FURTHEST_COUNTED**2)
    variances = weighted_mean(squares, generator.uniform(*WEIGHTS, size=len(samples)))
    factors = np.where(variances > 0, variances, 1.0) ** -0.5
    return scales * factors / np.median(factors)


def _neighbours(distances: Floats) -> Ints:
    """Each point's nearest others, nearest first, from the distances between all of them."""
    return np.argsort(distances, axis=1, kind="stable")[:, 1 : NEIGHBOURS + 1]


def _clusters(points: Floats) -> Ints:
    """Label clusters of `CLUSTER_SIZE` neighbours, from the edge inwards. The last one takes what is left over."""
    distances = squared_distances(points, points)
    labels = np.full(len(points), IN_NO_CLUSTER)
    left = np.flatnonzero(~_stand_alone(distances))
    label = 0
    while len(left) >= 2 * CLUSTER_SIZE:
        outermost = left[np.square(points[left] - points[left].mean(axis=0)).sum(axis=1).argmax()]
        nearest_first = left[np.argsort(distances[outermost, left], kind="stable")]
        labels[nearest_first[:CLUSTER_SIZE]] = label
        left = nearest_first[CLUSTER_SIZE:]
        label += 1
    labels[left] = label
    return labels


def _stand_alone(distances: Floats) -> Mask:
    """Which samples are far from all others, given the squared distances between them."""
    if len(distances) < CLUSTER_SIZE:  # too few to tell, and the rest would be a cluster of hardly any
        return np.zeros(len(distances), dtype=bool)
    neighbours = _neighbours(distances)
    nearest = neighbours[:, 0]
    gap = distances[np.arange(len(distances)), nearest]
    local_spread = np.median(distances[nearest[:, None], neighbours[nearest]], axis=1)
    return gap > ALONE**2 * local_spread


def _draw_centers(
    scans: Floats, sample_ids: Ints, clusters: Ints, scales: Floats, generator: np.random.Generator
) -> Floats:
    """Random points that depend on the scans only through the mean and the covariance of each cluster.

    Each sample counts once, but how its scans vary counts too: a model may have learnt to ignore just that.
    Without `SCATTER`, the flats of two targets' clusters would cross exactly at any sample that they share.
    """
    shares = shares_of_samples(sample_ids)
    weights = (shares / group_means(shares, clusters)[clusters])[:, None]
    means = group_means(weights * scans, clusters)
    deviations = np.sqrt(weights) * (scans - means[clusters])
    # A wide cluster needs more terms to fill it than a tight one.
    squared_radii = group_means(np.square(deviations * scales).sum(axis=1), clusters)
    needs = np.clip(squared_radii, np.finfo(float).tiny, WIDEST_CLUSTER**2)
    wanted = np.clip(CENTERS_PER_SCAN * len(scans), FEWEST_CENTERS, MOST_CENTERS)
    lengths = np.linalg.norm(deviations, axis=1, keepdims=True)
    of_all = _scaled_axes(deviations / np.where(lengths > 0, lengths, 1))
    centers = []
    for label, mean in enumerate(means):
        own = _scaled_axes(deviations[clusters == label])
        axes = np.vstack([own, SCATTER * np.linalg.norm(own) * of_all])
        count = math.ceil(wanted * (needs[label] / needs.sum()))
        centers.append(mean + generator.standard_normal((count, len(axes))) @ axes)
    return np.vstack(centers)


def _scaled_axes(deviations: Floats) -> Floats:
    """The principal axes, each times the spread along it. Unlike a mix of the rows, a mix of these cannot be undone."""
    _, spreads, axes = principal_axes(deviations / np.sqrt(len(deviations)))  # a full SVD can fail on repeated columns
    scaled = np.zeros((min(deviations.shape), deviations.shape[1]))  # so that rounding has no say in how many are drawn
    scaled[: len(axes)] = spreads[:, None] * upright(axes)
    return scaled


def _near_copies(centers: Floats, points: Floats, sample_ids: Ints) -> Mask:
    to_others = squared_distances(points, points)
    to_others[sample_ids[:, None] == sample_ids] = np.inf
    return (squared_distances(centers, points) <= CLEARANCE**2 * to_others.min(axis=1)).any(axis=1)


def _between_neighbours(samples: Floats, scales: Floats, count: int, generator: np.random.Generator) -> Floats:
    """Points where new samples may fall: each is a sample, moved along the lines to two of its neighbours."""
    neighbours = _neighbours(squared_distances(samples * scales, samples * scales))
    starts = np.arange(count) % len(samples)
    points = samples[starts]
    for _ in range(2):
        towards = neighbours[starts, generator.integers(neighbours.shape[1], size=count)]
        points = points + generator.normal(0, PROBE_STEP, (count, 1)) * (samples[towards] - samples[starts])
    return points


def _as_plane(formula: GaussianSum, probes: Floats) -> Linear:
    design = np.column_stack([np.ones(len(probes)), probes])
    solution = linalg.lstsq(design, formula.predict(probes))[0]
    return Linear(intercept=solution[0], coef=solution[1:])


def _fit_weights(formula: GaussianSum, centers: Floats, scales: Floats, probes: Floats) -> GaussianSum:
    """Match the formula's curved part exactly at the centres, and then mend what it still misses at the probes."""

    def terms(points: Floats, at: Floats, scales: Floats = scales) -> Floats:
        return bell(squared_distances(points * scales, at * scales))

    def curved_part(points: Floats) -> Floats:
        return terms(points, formula.centers, formula.scales) @ formula.weights

    factor, order, rank, _ = linalg.lapack.dpstrf(terms(centers, centers), tol=REDUNDANT, lower=True)
    centers = centers[order[:rank] - 1]  # LAPACK counts from 1
    factor = np.tril(factor[:rank, :rank])

    # In whitened terms, both steps are plain: a triangular solve, and then a ridge regression.
    whitened = linalg.solve_triangular(factor, curved_part(centers), lower=True)
    features = linalg.solve_triangular(factor, terms(centers, probes), lower=True).T
    wanted = curved_part(probes)
    missed = wanted - features @ whitened
    centred = features - features.mean(axis=0)
    normal = centred.T @ centred
    normal[np.diag_indices(rank)] += PENALTY * np.trace(normal) or 1.0
    whitened += linalg.solve(normal, centred.T @ missed, assume_a="pos")
    return replace(
        formula,
        intercept=formula.intercept + np.mean(wanted - features @ whitened, axis=0),
        scales=scales,
        centers=centers,
        weights=linalg.solve_triangular(factor, whitened, lower=True, trans="T"),
    )
