"""Principal components, the distances T² and Q of spectra from them, and limits for those distances."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from fda_core._base.array_api import row_squares, times
from fda_core._base.arrays import Floats, Ints
from fda_core._base.errors import DataError
from fda_core._base.progress import checkpoint
from fda_core._base.scaling import MEDIAN_SIZE

CHUNK_ROWS = 2000  # rows multiplied between two chances to cancel
NEGLIGIBLE_EIGENVALUE = 1e-12  # as a share of the largest, this is only rounding error
FEW_AXES = 0.25  # below this share of all axes, it is quicker to compute only those that are wanted
EXPLAINED = 0.999
MOST_COMPONENTS = 10
ROWS_PER_COMPONENT = 4
ROUNDING = 1e-10  # a share of the mean variance that counts as no residual at all
GROSS_LEVEL = 0.9999  # hardly any ordinary spectrum passes this
EXTREME = "extreme scores (T²)"
UNEXPLAINED = "unexplained features (Q)"
LOWEST_LIMIT = 2  # times the median, for spectra so alike that their distances barely spread


def principal_axes(centred: Floats, limit: int | None = None) -> tuple[Floats, Floats, Floats]:
    """The thin SVD (U, singular values, Vᵀ) without directions that are only rounding error; `limit` at most.

    It goes through the smaller Gram matrix, which is several times quicker and resolves six decades.
    """
    wide = len(centred) <= centred.shape[1]
    tall = centred.T if wide else centred
    size = tall.shape[1]
    gram = sum(chunk.T @ chunk for chunk in _chunks(tall))
    if limit is not None and limit < FEW_AXES * size:
        eigenvalues, vectors = scipy.linalg.eigh(gram, subset_by_index=(size - limit, size - 1), check_finite=False)
    else:
        eigenvalues, vectors = np.linalg.eigh(gram)
    ascending = np.flatnonzero(eigenvalues > NEGLIGIBLE_EIGENVALUE * max(eigenvalues[-1], 0.0))
    kept = ascending[::-1][:limit]
    singular_values = np.sqrt(eigenvalues[kept])
    short_vectors = vectors[:, kept]
    long_vectors = np.vstack([chunk @ short_vectors / singular_values for chunk in _chunks(tall)])
    if wide:
        return short_vectors, singular_values, long_vectors.T
    return long_vectors, singular_values, short_vectors.T


def _chunks(rows: Floats) -> Iterator[Floats]:
    for start in range(0, len(rows), CHUNK_ROWS):
        checkpoint()
        yield rows[start : start + CHUNK_ROWS]
    checkpoint()


class Distances(NamedTuple):
    t2: Floats  # Hotelling's, within the components
    q: Floats  # the squared distance from them
    residuals: Floats  # (n, m), what they leave of each spectrum


@dataclass(frozen=True, eq=False)
class Components:
    """Principal components: the `mean` (m,), the `loadings` (k, m), and the variance of the scores on each (k,)."""

    mean: Floats
    loadings: Floats
    score_variances: Floats

    def scores(self, X: Floats) -> Floats:
        return (X - self.mean) @ self.loadings.T

    def distances(self, X: Floats) -> Distances:
        centred = X - self.mean
        scores = times(centred, self.loadings)
        residuals = centred - times(scores, self.loadings.T)
        return Distances(scores**2 @ (1 / self.score_variances), row_squares(residuals), residuals)

    def t2_by_point(self, X: Floats) -> Floats:
        """Each point's part in each spectrum's T², with its sign, shape (n, m). Their squares add up to T²."""
        return (self.scores(X) / np.sqrt(self.score_variances)) @ self.loadings


@dataclass(frozen=True, eq=False)
class PCA(Components):
    """The first components of some spectra, and their `total` variance. Each loading's largest value is positive."""

    total: float

    @classmethod
    def of(cls, X: Floats, count: int) -> Self:
        mean = X.mean(axis=0)
        centred = X - mean
        _, values, loadings = principal_axes(centred, count)
        largest = np.take_along_axis(loadings, np.abs(loadings).argmax(axis=1, keepdims=True), axis=1)
        total = float(np.vdot(centred, centred)) / (len(X) - 1) or 1.0
        return cls(mean, loadings * np.sign(largest), values**2 / (len(X) - 1), total)

    @property
    def explained(self) -> Floats:
        """Each component's share of the variance."""
        return self.score_variances / self.total

    def above_zero(self, t2: Floats, q: Floats) -> Floats:
        """T² and Q, shape (n, 2), raised by a rounding error, since their limits are set on a log scale."""
        return np.column_stack([t2 + ROUNDING, q + ROUNDING * self.total])

    def measure(self, X: Floats) -> Floats:
        """T² and Q of these spectra, `above_zero`."""
        t2, q, _ = self.distances(X)
        return self.above_zero(t2, q)


def component_count(X: Floats) -> int:
    """Count the components that explain `EXPLAINED` of the variance, from 2 to `MOST_COMPONENTS`."""
    most = PCA.of(X, int(np.clip(len(X) // ROWS_PER_COMPONENT, 2, MOST_COMPONENTS)))
    enough = int(np.searchsorted(np.cumsum(most.explained), EXPLAINED)) + 1
    return min(max(enough, 2), max(len(most.score_variances), 1))


def held_out_distances(
    X: Floats, fold: Ints, measure: Callable[[Floats, Floats], Floats], fit_on: Ints | None = None
) -> Floats:
    """Give each spectrum's distances from the other folds' spectra, or from those among the rows `fit_on`.

    ``measure(others, own)`` fits components to the others, and gives a row of distances for each of its own.
    A spectrum lies close to components that it helped to make, and a gross outlier would get one of its own.
    """
    fit_on = np.arange(len(X)) if fit_on is None else fit_on
    by_fold = [measure(X[fit_on[fold[fit_on] != number]], X[fold == number]) for number in np.unique(fold)]
    distances = np.empty((len(X), by_fold[0].shape[1]))
    distances[np.argsort(fold, kind="stable")] = np.vstack(by_fold)
    return distances


def held_out_t2_and_q(X: Floats, fold: Ints, count: int, fit_on: Ints | None = None) -> Floats:
    """Give the `held_out_distances` from this many plain principal components, shape (n, 2)."""
    return held_out_distances(X, fold, lambda others, own: PCA.of(others, count).measure(own), fit_on)


def require_level(level: float) -> None:
    if not 0.5 <= level < 1:
        raise DataError(f"The level must be at least 0.5 and below 1, but it is {level}. Try 0.99.")


def robust_limits(distances: Floats, level: float) -> Floats:
    """Set limits from the median and top decile of the log distances, so that a few outliers cannot raise them."""
    median, top_decile = np.percentile(np.log(distances), [50, 90], axis=0)
    deviation = np.maximum(top_decile - median, ROUNDING**0.5) / scipy.special.ndtri(0.9)
    return np.exp(median + scipy.special.ndtri(level) * deviation)


def excesses_over(distances: Floats, limits: Floats) -> dict[str, Floats]:
    """How many times their limits T² and Q are, unsquared, by the reason that each gives for a flag."""
    return dict(zip((EXTREME, UNEXPLAINED), np.sqrt(distances / limits).T, strict=True))


def gross_excess(distances: Floats, ordinary: Floats, level: float) -> Floats:
    """The larger excess of T² and Q over limits that hardly any of the `ordinary` distances would pass."""
    return np.sqrt(distances / robust_limits(ordinary, max(level, GROSS_LEVEL))).max(axis=1)


def verdicts(excesses: Mapping[str, Floats]) -> dict[str, Any]:
    """The columns severity, flagged and reason, from each measure over its limit."""
    stacked = np.column_stack(list(excesses.values()))
    reasons = ["; ".join(name for name, passed in zip(excesses, row, strict=True) if passed) for row in stacked > 1]
    severity = stacked.max(axis=1)
    return {"severity": severity, "flagged": severity > 1, "reason": reasons}


def limits_of(distances: Floats, deviations: float) -> Floats:
    """Set a limit on each distance, this many standard deviations above its median on a log scale.

    The deviation comes from quantiles, so that a few outliers cannot raise their own limit.
    """
    median, deviation = log_spread(distances)
    return np.exp(median + np.maximum(deviations * deviation, np.log(LOWEST_LIMIT)))


def log_spread(distances: Floats) -> tuple[Floats, Floats]:
    """The median of the logs of each distance, and their standard deviation as the quantiles show it."""
    lower_quartile, median, upper_quartile, top_decile = np.percentile(np.log(distances), [25, 50, 75, 90], axis=0)
    from_quartiles = (upper_quartile - lower_quartile) / (2 * MEDIAN_SIZE)
    from_tail = (top_decile - median) / scipy.special.ndtri(0.9)
    return median, np.maximum(from_quartiles, from_tail)
