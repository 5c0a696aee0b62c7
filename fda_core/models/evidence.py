"""The covariance of the Gaussian process, and the hyperparameters that make the data most probable."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from fda_core._base.arrays import Floats, Ints, as_columns
from fda_core._base.compute import LARGEST_EXPONENT, bell, squared_distances
from fda_core._base.descent import Terrain, descend
from fda_core.samples.groups import group_means, renumbered, shares_of_samples

# The search runs on logs: first of `linear`, `curved` and `sharpness`, and then of the free relevances.
START = (6.0, 4.0, -2.0)  # a mostly linear model with little noise, as is usual for spectra
LOG_AMPLITUDES = (-7.0, 18.0)  # variance over that of the noise
LOG_SHARPNESS = (-9.0, 3.0)
LOG_RELEVANCE = (-6.0, 3.0)
SHARED = len(START)  # the logs that come before the relevances
FIRST_DAMPING = 1.0
SMALLEST_RISE = 0.05  # of the log evidence; loose, since the evidence is flat near its peak
ROUGH_ROWS = 150  # enough for a covariance that only starts a search, or judges candidates
IMPOSSIBLE = 1e10  # the value for a covariance that cannot be inverted, from which the search steps back
ROUNDING = 1e-13  # beside the variance of a wild row that the tuning never saw, the noise alone would vanish
SMALLEST_MISFIT = 1e-200  # keeps the log finite for a constant target


@dataclass(frozen=True)
class Covariance:
    """linear·z·z' + curved·exp(-sharpness |z - z'|²), where z = relevance ∘ x, as a multiple of the noise variance."""

    linear: float
    curved: float
    sharpness: float
    relevance: Floats

    @classmethod
    def from_logs(cls, logs: Floats, interpolation: Floats) -> Self:
        """Build a covariance from logs. `interpolation` (variables, free) gives each variable's log relevance."""
        linear, curved, sharpness = np.exp(logs[:SHARED])
        return cls(linear, curved, sharpness, np.exp(interpolation @ logs[SHARED:]))

    def __call__(self, rows: Floats, others: Floats) -> Floats:
        """The covariance of each of the `rows` with each of the `others`."""
        rows = rows * self.relevance
        others = others * self.relevance
        return self.linear * rows @ others.T + self.curved * bell(self.sharpness * squared_distances(rows, others))

    def among(self, rows: Floats, weights: Floats) -> Floats:
        """The covariance among the `rows`, whose noise has the variance 1 / weight."""
        matrix = _covariance(_Pairs.of(rows * self.relevance), self.linear, self.curved, self.sharpness, weights)[0]
        matrix[np.diag_indices_from(matrix)] *= 1 + ROUNDING
        return matrix

    def inverse(self, rows: Floats, weights: Floats) -> "Inverse":
        return _precision(self.among(rows, weights))


class Inverse(NamedTuple):
    """The inverse of a covariance matrix K, allowing for an unknown mean."""

    precision: Floats  # P, such that Py gives the dual weights
    averaging: Floats  # its product with y gives the mean
    log_determinant: float  # log |K| + log 1ᵀK⁻¹1


class _Pairs(NamedTuple):
    """z·z' and |z - z'|² for every pair of rows."""

    products: Floats
    distances: Floats

    @classmethod
    def of(cls, rows: Floats) -> Self:
        products = rows @ rows.T
        distances = -2 * products
        distances += products.diagonal()
        distances += products.diagonal()[:, None]
        return cls(products, distances)


def _covariance(
    pairs: _Pairs, linear: float, curved: float, sharpness: float, weights: Floats
) -> tuple[Floats, Floats]:
    """The covariance matrix with its noise, and its curved part. A fit spends its time here, so it works in place."""
    bells = -sharpness * pairs.distances
    np.exp(np.clip(bells, -LARGEST_EXPONENT, 0, out=bells), out=bells)
    bells *= curved
    matrix = linear * pairs.products
    matrix += bells
    matrix.flat[:: len(matrix) + 1] += 1 / weights
    return matrix, bells


def _inverse(matrix: Floats) -> tuple[Floats, float]:
    """The inverse of a covariance matrix, and its log determinant. The matrix is overwritten."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    log_determinant = 2 * np.log(factor.diagonal()).sum()
    triangle = lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T
    triangle.flat[:: len(triangle) + 1] /= 2
    return triangle + triangle.T, log_determinant


def _precision(matrix: Floats) -> Inverse:
    """Invert a covariance matrix, which is overwritten, and allow for an unknown mean."""
    inverse, log_determinant = _inverse(matrix)
    sums = inverse.sum(axis=1)
    total = sums.sum()
    if not total > 0:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    precision = blas.dger(-1 / total, sums, sums, a=inverse.T, overwrite_a=True).T  # less an outer product, in place
    return Inverse(precision, sums / total, log_determinant + math.log(total))


@dataclass(frozen=True)
class _Changes:
    """The slope of the covariance matrix in each log. These matrices are used without being built."""

    linear: float
    sharpness: float
    variables: Floats
    pairs: _Pairs
    bells: Floats
    interpolation: Floats

    @cached_property
    def _by_sharpness(self) -> Floats:
        return self.bells * self.pairs.distances

    def times(self, vector: Floats) -> Floats:
        """Each matrix times the `vector`, shape (n, logs)."""
        by_curved = self.bells @ vector
        shared = [
            self.linear * (self.pairs.products @ vector),
            by_curved,
            -self.sharpness * (self._by_sharpness @ vector),
        ]
        if not self.interpolation.size:
            return np.column_stack(shared)
        z = self.variables
        squares = np.square(z) @ self.interpolation
        crossed = z * (self.linear * (vector @ z) + 2 * self.sharpness * (self.bells @ (z * vector[:, None])))
        squared = squares * by_curved[:, None] + self.bells @ (squares * vector[:, None])
        return np.column_stack([*shared, 2 * (crossed @ self.interpolation - self.sharpness * squared)])

    def traces(self, precision: Floats) -> Floats:
        """The trace of each matrix times the `precision`."""
        shared = [
            self.linear * np.vdot(precision, self.pairs.products),
            np.vdot(precision, self.bells),
            -self.sharpness * np.vdot(precision, self._by_sharpness),
        ]
        if not self.interpolation.size:
            return np.array(shared)
        slopes = precision * self.bells
        sums = slopes.sum(axis=1)
        slopes += self.linear / (2 * self.sharpness) * precision
        slopes.flat[:: len(slopes) + 1] -= sums
        by_variable = 4 * self.sharpness * np.einsum("nd,nd->d", slopes @ self.variables, self.variables)
        return np.concatenate([shared, by_variable @ self.interpolation])


@dataclass(frozen=True)
class Evidence:
    """How probable the samples' values are under a covariance, given that the scans of each sample agree.

    Replicates share one reference value, so their agreement is no evidence. A process that was credited with it would
    learn to recognise each sample, and predict new ones badly. The replicates still teach it what to ignore.

    Parameters
    ----------
    X : array of shape (n, d)
    y : array of shape (n,) or (n, outputs)
        The columns share the covariance.
    samples : array of shape (n,)
        Which rows are scans of one sample, numbered from 0.
    interpolation : array of shape (d, free)
        Turns the free log relevances into one for each variable.
    prior_deviation : float
        Of the normal prior on the free log relevances.
    """

    X: Floats
    y: Floats
    samples: Ints
    interpolation: Floats
    prior_deviation: float

    @cached_property
    def _outputs(self) -> Floats:
        """One row for each output, with one value for all the scans of a sample."""
        return as_columns(group_means(self.y, self.samples)[self.samples]).T

    @cached_property
    def _weights(self) -> Floats:
        return shares_of_samples(self.samples)

    @cached_property
    def _plain_pairs(self) -> _Pairs:
        return _Pairs.of(self.X)

    @cached_property
    def _contrasts(self) -> tuple[sparse.csr_array, sparse.csr_array] | None:
        """The matrix that gives each further scan of a sample less its first, and its transpose."""
        rows = np.arange(len(self.samples))
        first = np.unique(self.samples, return_index=True)[1][self.samples]
        further = rows != first
        if np.array_equal(self.X, self.X[first]):  # exact copies agree under any covariance
            return None
        identity = sparse.eye_array(len(rows), format="csr")
        contrasts = identity[rows[further]] - identity[first[further]]
        return contrasts, contrasts.T.tocsr()

    def _given_agreement(self, matrix: Floats) -> tuple[Floats, Floats, float]:
        """Give the dual weights, and the precision and log determinant less those of the differences between scans."""
        if self._contrasts is None:
            precision, _, log_determinant = _precision(matrix)
            return self._outputs @ precision, precision, log_determinant
        contrasts, transposed = self._contrasts
        within, log_within = _inverse(contrasts @ (contrasts @ matrix).T)
        precision, _, log_determinant = _precision(matrix)
        duals = self._outputs @ precision
        precision -= transposed @ (transposed @ within).T
        return duals, precision, log_determinant - log_within

    def negative_log(self, logs: Floats) -> Terrain:
        """The value at `logs`, with the mean and the noise variance solved for.

        The average information (Gilmour, Thompson and Cullis, 1995) stands in for the Hessian, and costs little more
        than the gradient.
        """
        linear, curved, sharpness = np.exp(logs[:SHARED])
        log_relevances = logs[SHARED:]
        variables = self.X * np.exp(self.interpolation @ log_relevances) if len(log_relevances) else self.X
        pairs = _Pairs.of(variables) if len(log_relevances) else self._plain_pairs
        matrix, bells = _covariance(pairs, linear, curved, sharpness, self._weights)
        try:
            duals, precision, log_determinant = self._given_agreement(matrix)
        except np.linalg.LinAlgError:
            return Terrain(IMPOSSIBLE, lambda: (np.zeros(len(logs)), np.eye(len(logs))))
        outputs = len(self._outputs)
        freedom = max(int(self.samples.max()), 1)
        misfit = max(float(np.vdot(duals, self._outputs)), SMALLEST_MISFIT)
        prior_precision = np.repeat([0.0, (self.prior_deviation or 1.0) ** -2], [SHARED, len(log_relevances)])
        value = outputs * (freedom * math.log(misfit) + log_determinant) + prior_precision @ logs**2

        def derivatives() -> tuple[Floats, Floats]:
            changes = _Changes(linear, sharpness, variables, pairs, bells, self.interpolation[:, : len(log_relevances)])
            scaled = duals * math.sqrt(freedom / misfit)
            moves = [changes.times(dual) for dual in scaled]
            stretch = sum(dual @ move for dual, move in zip(scaled, moves, strict=True))
            curvature = sum(move.T @ (precision @ move) for move in moves) - np.outer(stretch, stretch) / freedom
            gradient = changes.traces(precision) - stretch
            return outputs * gradient / 2 + prior_precision * logs, outputs * curvature / 2 + np.diag(prior_precision)

        return Terrain(float(value) / 2, derivatives)

    def most_probable(self, max_iter: int, near: Covariance | None = None) -> tuple[Covariance, float]:
        """The covariance with the highest evidence, and the log of that evidence.

        The search starts with equal relevances. It frees them only once the rest has settled, or is `near` its end.
        """
        free = self.interpolation.shape[1]
        shared = np.array(START) if near is None else np.log([near.linear, near.curved, near.sharpness])
        if free and near is None:
            rows = slice(None, None, math.ceil(len(self.y) / ROUGH_ROWS))
            fewer = replace(self, X=self.X[rows], y=self.y[rows], samples=renumbered(self.samples[rows]))
            shared, _ = fewer._climb(shared, max_iter)
        logs, value = self._climb(np.concatenate([shared, np.zeros(free)]), max_iter)
        return Covariance.from_logs(logs, self.interpolation), -value

    def _climb(self, start: Floats, max_iter: int) -> tuple[Floats, float]:
        low, high = np.transpose(
            [LOG_AMPLITUDES, LOG_AMPLITUDES, LOG_SHARPNESS] + [LOG_RELEVANCE] * (len(start) - SHARED)
        )
        *_, end = islice(descend(self.negative_log, start, (low, high), FIRST_DAMPING, SMALLEST_RISE), max_iter + 1)
        return end
