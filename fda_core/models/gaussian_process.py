"""A Gaussian process with a linear and a Gaussian kernel, and relevance weights, all set by the evidence."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.linalg import lapack

from fda_core.arrays import Floats, Ints
from fda_core.compute import snapped
from fda_core.errors import DataError
from fda_core.grouping import independence, renumbered, subsample
from fda_core.models.formulas import GaussianSum, bell, squared_distances
from fda_core.models.inducing import EXACT_ROWS, INDUCING_ROWS, fit_inducing, inducing_note
from fda_core.models.regressor import Regressor
from fda_core.models.smoother import block_solutions
from fda_core.progress import checkpoint
from fda_core.scaling import scale_of

EVIDENCE_ROWS = 300
LOG_AMPLITUDES = (-7.0, 18.0)  # variance over that of the noise
LOG_SHARPNESS = (-9.0, 3.0)


@dataclass(frozen=True)
class Kernel:
    """linear·z·z' + curved·exp(-sharpness |z - z'|²), where z = relevance ∘ x, in units of the noise variance."""

    linear: float
    curved: float
    sharpness: float
    relevance: Floats

    @classmethod
    def from_logs(cls, logs: Floats, variables: int) -> "Kernel":
        linear, curved, sharpness = np.exp(logs[:3])
        return cls(linear, curved, sharpness, np.exp(logs[3:]) if len(logs) > 3 else np.ones(variables))

    def __call__(self, rows: Floats, others: Floats) -> Floats:
        rows, others = rows * self.relevance, others * self.relevance
        return self.linear * rows @ others.T + self.curved * bell(self.sharpness * squared_distances(rows, others))


def _precision(covariance: Floats) -> tuple[Floats, Floats, float]:
    """With a free mean: the matrix P that gives the weights Py, the row that gives the mean, and log |K| |1ᵀK⁻¹1|."""
    factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    log_determinant = 2 * np.log(np.diag(factor)).sum()
    lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse = lower + lower.T
    np.fill_diagonal(inverse, np.diag(lower))
    sums = inverse.sum(axis=0)
    inverse -= np.outer(sums, sums / sums.sum())
    return inverse, sums / sums.sum(), float(log_determinant + np.log(sums.sum()))


def negative_log_evidence(logs: Floats, X: Floats, y: Floats, weights: Floats, spread: float) -> tuple[float, Floats]:
    """The value and gradient, with the mean and the noise variance solved for.

    `logs` are the logs of the `Kernel`'s fields, and the relevance has a log-normal prior of this `spread`. Each
    row's likelihood is raised to its weight, so that replicates together count as one observation.
    """
    checkpoint()
    kernel = Kernel.from_logs(logs, X.shape[1])
    scaled = X * kernel.relevance
    products = scaled @ scaled.T
    lengths = np.diag(products)
    distances = (lengths + lengths[:, None] - 2 * products) * kernel.sharpness
    curved = kernel.curved * bell(distances)
    covariance = kernel.linear * products + curved
    covariance[np.diag_indices(len(y))] += 1 / weights
    try:
        pull, _, log_determinant = _precision(covariance)
    except np.linalg.LinAlgError:
        return 1e10, np.zeros(len(logs))
    dual, freedom = pull @ y, max(weights.sum() - 1, 1.0)
    misfit = max(float(dual @ y), 1e-200)
    pull -= np.outer(dual, dual * (freedom / misfit))  # the derivative with respect to the covariance, doubled
    curved *= pull
    gradient = np.array([kernel.linear * np.vdot(pull, products), curved.sum(), -np.vdot(curved, distances)]) / 2
    value = (freedom * np.log(misfit) + log_determinant) / 2
    if len(logs) > 3:
        pull *= kernel.linear
        pull += 2 * kernel.sharpness * curved
        pull[np.diag_indices(len(y))] -= 2 * kernel.sharpness * curved.sum(axis=0)
        gradient = np.r_[gradient, np.einsum("nd,nd->d", pull @ scaled, scaled) + logs[3:] / spread**2]
        value += logs[3:] @ logs[3:] / (2 * spread**2)
    return float(value), gradient


class GaussianProcess(Regressor):
    """Gaussian-process regression whose kernel is linear plus Gaussian, with a relevance weight for each variable.

    All hyperparameters maximise the evidence, in which replicates count once. The variables keep their relative
    scales, so standardise them first if they should start as equals. Above 300 rows the evidence is taken on a
    subsample, and above 1,500 the model is fitted through inducing points.

    Parameters
    ----------
    relevance : float
        Prior standard deviation of the log relevance weights. 0 keeps them all equal.
    max_iter : int
        Quasi-Newton steps.

    Attributes
    ----------
    relevance_ : (d,), the largest is 1
    noise_ : the standard deviation of the noise, in the target's unit
    """

    def __init__(self, relevance: float = 1.0, *, max_iter: int = 40, random_state: int = 0) -> None:
        self.relevance = relevance
        self.max_iter = max_iter
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats, units: Ints) -> None:
        if not self.relevance >= 0:
            raise DataError(f"relevance is a standard deviation and cannot be {self.relevance}. Use 0 or more.")
        mean = X.mean(axis=0)
        scale = scale_of(X - mean) * np.sqrt(X.shape[1])
        variables, centred = (X - mean) / scale, y - y.mean()
        rows = subsample(units, EVIDENCE_ROWS, self.random_state)
        kernel = self._most_probable(
            snapped(variables[rows]), snapped(centred[rows] / scale_of(centred)), renumbered(units[rows])
        )

        large = len(y) > EXACT_ROWS
        rows = subsample(units, INDUCING_ROWS if large else len(y), self.random_state)
        centers, own = variables[rows], renumbered(units[rows])
        weights = independence(y[rows], own)
        precision, averaging, _ = _precision(kernel(centers, centers) + np.diag(1 / weights))
        dual, shift = precision @ centred[rows], averaging @ centred[rows]
        self.cv_residuals_ = block_solutions(precision, dual, own)
        self.noise_ = float(np.sqrt(max(dual @ centred[rows], 0.0) / max(weights.sum() - 1, 1.0)))
        if large:
            shift, dual = fit_inducing(kernel, variables, centred, 1 / independence(y, units), centers)
            self.notes_ = (inducing_note("Gaussian process", len(y)),)
        coef = kernel.linear * kernel.relevance**2 * (dual @ centers) / scale
        scales = np.sqrt(kernel.sharpness) * kernel.relevance / scale
        self.formula_ = GaussianSum(float(y.mean() + shift - mean @ coef), coef, scales, X[rows], kernel.curved * dual)
        self.relevance_ = kernel.relevance / kernel.relevance.max()

    def _most_probable(self, X: Floats, y: Floats, units: Ints) -> Kernel:
        weights = independence(y, units)
        logs, bounds = np.array([6.0, 4.0, -2.0]), [LOG_AMPLITUDES, LOG_AMPLITUDES, LOG_SHARPNESS]
        self.n_iter_ = 0
        for free in (0, X.shape[1]) if self.relevance and X.shape[1] > 1 else (0,):
            result = optimize.minimize(
                negative_log_evidence,
                np.r_[logs, np.zeros(free)],
                (X, y, weights, self.relevance),
                method="L-BFGS-B",
                jac=True,
                bounds=bounds + [(-6.0, 3.0)] * free,
                options={"maxiter": self.max_iter, "ftol": 1e-5, "gtol": 0.02},
            )
            logs, self.n_iter_ = result.x, self.n_iter_ + max(result.nit, 1)
        return Kernel.from_logs(logs, X.shape[1])

    def describe(self) -> str:
        return "Gaussian process"
