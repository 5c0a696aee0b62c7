"""Which spectra tell most about the others. No reference value is looked at."""

import numpy as np
from scipy import linalg

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.compute import squared_distances
from fda_core.samples.groups import subsample
from fda_core.spectra.distances import principal_axes

COMPONENTS = 20
AXES_ROWS = 1000  # enough to find the components
# The Gaussian process, on scores whose mean squared length is 1: two typical samples then correlate by 0.6.
SQUARED_REACH = 4.0
NOISE_VARIANCE = 0.01
MOST_SAMPLES = 2000  # of the candidates, and of the measured ones: their covariance is held whole
COMPARED_ROWS = 500  # among which a spectrum's neighbours are looked for
# A few broken scans may resemble each other, so the distance is not that to the very nearest.
FEWEST_NEIGHBOURS = 3
SHARE_OF_NEIGHBOURS = 0.02
# Times the upper quartile of that distance. Of some 6,000 spectra in 21 public data sets, 10 pass it.
FAR = 10


def far_from_all(X: Floats, sample_ids: Ints) -> Mask:
    """Which of the spectra `X` (n, m) are many times farther from other samples than is usual."""
    compared = subsample(sample_ids, COMPARED_ROWS, random_state=0)
    squares = squared_distances(X, X[compared])
    squares[sample_ids[:, None] == sample_ids[compared]] = np.inf
    neighbour = max(FEWEST_NEIGHBOURS, round(SHARE_OF_NEIGHBOURS * len(compared)))
    if np.isfinite(squares).sum(axis=1).min() < neighbour:  # too few samples to say what is usual
        return np.zeros(len(X), dtype=bool)
    to_neighbour = np.partition(squares, neighbour - 1, axis=1)[:, neighbour - 1]
    return to_neighbour > FAR**2 * np.percentile(to_neighbour, 75)


def balanced_scores(X: Floats) -> Floats:
    """Principal component scores (n, k) of `X` (n, m), with a mean squared length of 1.

    Each is divided by the root of its spread. A minor constituent then counts, and noise does not yet count as much.
    """
    centred = X - X.mean(axis=0)
    _, spreads, axes = principal_axes(centred[_at_most(np.arange(len(X)), AXES_ROWS)], COMPONENTS)
    if not len(spreads):
        return np.zeros((len(X), 1))
    scores = centred @ axes.T / np.sqrt(spreads)
    return scores / np.sqrt(np.square(scores).sum(axis=1).mean())


def most_informative(scores: Floats, measured: Ints, candidates: Ints, count: int) -> Ints:
    """Take, `count` times, the candidate whose value would most lower the uncertainty about all candidates.

    The uncertainty is the summed variance of a Gaussian process on the `scores`, which does not depend on the values
    themselves. `measured`, `candidates` and the result are rows of `scores`.
    """
    candidates = _at_most(candidates, MOST_SAMPLES)
    points = scores[candidates]
    covariance = _covariance(points, points)
    if len(measured):
        known = scores[_at_most(measured, MOST_SAMPLES)]
        root = linalg.cholesky(_covariance(known, known) + NOISE_VARIANCE * np.eye(len(known)), lower=True)
        explained = linalg.solve_triangular(root, _covariance(known, points), lower=True)
        covariance -= explained.T @ explained
    chosen: list[int] = []
    for _ in range(count):
        variances = covariance.diagonal() + NOISE_VARIANCE
        gains = np.einsum("ij,ij->i", covariance, covariance) / variances
        gains[chosen] = -np.inf
        best = int(gains.argmax())
        chosen.append(best)
        # This takes away their outer product in place. NumPy would first build it, which is most of the time.
        along = covariance[best].copy()
        covariance = linalg.blas.dger(-1.0, along / variances[best], along, a=covariance.T, overwrite_a=True).T
    return candidates[chosen]


def _covariance(first: Floats, second: Floats) -> Floats:
    """The constant stands for the target's unknown mean."""
    return 1 + np.exp(squared_distances(first, second) / -SQUARED_REACH)


def _at_most(rows: Ints, limit: int) -> Ints:
    return rows[subsample(rows, limit, random_state=0)]
