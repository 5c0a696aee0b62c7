"""The kernel of the Gaussian process, and the hyperparameters that make the data most probable."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize
from scipy.linalg import lapack

from fda_core.arrays import Floats
from fda_core.models.formulas import bell, squared_distances
from fda_core.progress import checkpoint

START = (6.0, 4.0, -2.0)
LOG_AMPLITUDES = (-7.0, 18.0)  # variance over that of the noise
LOG_SHARPNESS = (-9.0, 3.0)
LOG_RELEVANCE = (-6.0, 3.0)


@dataclass(frozen=True)
class Kernel:
    """linear·z·z' + curved·exp(-sharpness |z - z'|²), where z = relevance ∘ x, in units of the noise variance."""

    linear: float
    curved: float
    sharpness: float
    relevance: Floats

    @classmethod
    def from_logs(cls, logs: Floats, tying: Floats) -> "Kernel":
        """`tying` (variables, free) turns the logs after the first three into each variable's log relevance."""
        linear, curved, sharpness = np.exp(logs[:3])
        return cls(linear, curved, sharpness, np.exp(tying @ logs[3:]))

    def __call__(self, rows: Floats, others: Floats) -> Floats:
        rows, others = rows * self.relevance, others * self.relevance
        return self.linear * rows @ others.T + self.curved * bell(self.sharpness * squared_distances(rows, others))


class Inverse(NamedTuple):
    """The inverse of a covariance K, allowing for an unknown mean."""

    precision: Floats  # P, such that Py gives the dual weights
    averaging: Floats  # its product with y gives the mean
    log_determinant: float  # log |K| + log 1ᵀK⁻¹1


def invert(covariance: Floats) -> Inverse:
    """Overwrites `covariance`."""
    factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    log_determinant = 2 * np.log(np.diag(factor)).sum()
    lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse = lower + lower.T
    np.fill_diagonal(inverse, np.diag(lower))
    sums = inverse.sum(axis=0)
    inverse -= np.outer(sums, sums / sums.sum())
    return Inverse(inverse, sums / sums.sum(), float(log_determinant + np.log(sums.sum())))


def negative_log_evidence(
    logs: Floats, X: Floats, y: Floats, weights: Floats, tying: Floats, spread: float
) -> tuple[float, Floats]:
    """The value and its gradient in `logs`, with the mean and the noise variance solved for.

    The free log relevances have a normal prior of this `spread`. Each row's likelihood is raised to its weight,
    so that replicates together count as one observation.
    """
    checkpoint()
    kernel, diagonal = Kernel.from_logs(logs, tying), np.diag_indices(len(y))
    scaled = X * kernel.relevance
    products = scaled @ scaled.T
    lengths = np.diag(products)
    distances = (lengths + lengths[:, None] - 2 * products) * kernel.sharpness
    curved = kernel.curved * bell(distances)
    covariance = kernel.linear * products + curved
    covariance[diagonal] += 1 / weights
    try:
        pull, _, log_determinant = invert(covariance)
    except np.linalg.LinAlgError:  # the line search then steps back
        return 1e10, np.zeros(len(logs))
    dual, freedom = pull @ y, max(weights.sum() - 1, 1.0)
    misfit = max(float(dual @ y), 1e-200)
    pull -= np.outer(dual, dual * (freedom / misfit))  # now twice the derivative with respect to the covariance
    curved *= pull
    gradient = np.array([kernel.linear * np.vdot(pull, products), curved.sum(), -np.vdot(curved, distances)]) / 2
    value = (freedom * np.log(misfit) + log_determinant) / 2
    if len(logs) > 3:
        pull *= kernel.linear
        pull += 2 * kernel.sharpness * curved
        pull[diagonal] -= 2 * kernel.sharpness * curved.sum(axis=0)
        gradient = np.r_[gradient, np.einsum("nd,nd->d", pull @ scaled, scaled) @ tying + logs[3:] / spread**2]
        value += logs[3:] @ logs[3:] / (2 * spread**2)
    return float(value), gradient


def most_probable(
    X: Floats, y: Floats, weights: Floats, tying: Floats, spread: float, max_iter: int
) -> tuple[Kernel, float]:
    """The kernel and its log evidence. The relevances are freed only once the rest has settled."""
    logs = np.array(START)
    for free in sorted({0, tying.shape[1]}):
        result = optimize.minimize(
            negative_log_evidence,
            np.r_[logs, np.zeros(free)],
            (X, y, weights, tying[:, :free], spread),
            method="L-BFGS-B",
            jac=True,
            bounds=[LOG_AMPLITUDES, LOG_AMPLITUDES, LOG_SHARPNESS] + [LOG_RELEVANCE] * free,
            options={"maxiter": max_iter, "ftol": 1e-5, "gtol": 0.02},
        )
        logs = result.x
    return Kernel.from_logs(logs, tying), -float(result.fun)
