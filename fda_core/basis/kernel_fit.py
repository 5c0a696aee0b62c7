"""Moving Gaussian kernels to a minimum of the fitting error, by damped Newton steps on the variable projection.

The parameters are the centres and then the log widths. The kernels' weights are solved for at every point.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fda_core._base.arrays import Floats, Ints
from fda_core._base.compute import compiled
from fda_core._base.descent import Terrain, descend

REACH = 5.5  # widths from its centre, beyond which a kernel is below 1e-13 and is taken as zero
RIDGE = 1e-6  # makes kernels that collapse onto each other cost something
SMALLEST_ERROR = 1e-30  # keeps the log finite for spectra that are all zero
PULL = 0.03  # towards the start, on the log error; it gives a kernel that hardly matters one place to rest
FIRST_DAMPING = 10.0  # short first steps stay in the valley where the kernels start
SMALLEST_FALL = 1e-7  # of the log error; near a minimum, each Newton step doubles the digits


@compiled
def _kernels_and_slopes(axis: Floats, root_weights: Floats, centers: Floats, widths: Floats, spans: Ints) -> Floats:
    """The kernels, their slopes in the centres, and those in the log widths: (3, kernels, points), within the spans."""
    rows = np.empty((3, len(centers), len(axis)))
    for k in range(len(centers)):
        per_width = 1 / widths[k]
        for point in range(spans[k, 0], spans[k, 1]):
            distance = (axis[point] - centers[k]) * per_width
            kernel = np.exp(-distance * distance) * root_weights[point]
            rows[0, k, point] = kernel
            rows[1, k, point] = 2 * kernel * distance * per_width
            rows[2, k, point] = 2 * kernel * distance * distance
    return rows


@compiled
def _moments(axis: Floats, centers: Floats, widths: Floats, kernels: Floats, spans: Ints, misfit: Floats) -> Floats:
    """Each kernel's sum of ``misfit * kernel * distance**power``, for the powers 0 to 4: (5, kernels)."""
    moments = np.zeros((5, len(centers)))
    for k in range(len(centers)):
        for point in range(spans[k, 0], spans[k, 1]):
            distance = (axis[point] - centers[k]) / widths[k]
            term = misfit[k, point] * kernels[k, point]
            for power in range(5):
                moments[power, k] += term
                term *= distance
    return moments


@dataclass(frozen=True)
class KernelFit:
    """The best fit of some spectra by kernels that stand still."""

    axis: Floats
    centers: Floats
    widths: Floats
    spans: Ints  # (kernels, 2), as in `local_rows`
    kernels: Floats  # (kernels, points)
    slopes: Floats  # (parameters, points)
    inverse_gram: Floats
    weights: Floats  # (kernels, spectra)
    residuals: Floats  # (spectra, points)
    error: float

    def derivatives(self) -> tuple[Floats, Floats]:
        """The gradient and the Hessian of the error in the parameters, with the weights kept at their best."""
        size = len(self.widths)
        slopes = self.slopes
        spans = np.vstack([self.spans, self.spans])
        weights = np.vstack([self.weights, self.weights])
        misfits = dot_products(slopes, spans, self.residuals, whole_spans(self.residuals))
        gradient = np.einsum("ps,ps->p", weights, misfits)

        # The Hessian at fixed weights, less what the weights win back by moving too (a Schur complement).
        overlaps = dot_products(slopes, spans, self.kernels, self.spans)
        absorbed = overlaps @ self.inverse_gram
        mixed = np.tile(absorbed, 2) * (weights @ misfits.T)
        hessian = (dot_products(slopes, spans, slopes, spans) - absorbed @ overlaps.T) * (weights @ weights.T)
        hessian -= mixed + mixed.T + np.tile(self.inverse_gram, (2, 2)) * (misfits @ misfits.T)

        # Each kernel's own curvature is a polynomial in the distance, times the kernel.
        misfit = self.weights @ self.residuals
        plain, _, second, third, fourth = _moments(
            self.axis, self.centers, self.widths, self.kernels, self.spans, misfit
        )
        centers = np.arange(size)
        log_widths = centers + size
        across = 4 * third / self.widths - 2 * gradient[:size]
        hessian[centers, centers] += (4 * second - 2 * plain) / self.widths**2
        hessian[log_widths, log_widths] += 4 * (fourth - second)
        hessian[centers, log_widths] += across
        hessian[log_widths, centers] += across
        return 2 * gradient, 2 * hessian


def fit_kernels(parameters: Floats, axis: Floats, root_weights: Floats, spectra: Floats) -> KernelFit:
    """Solve for the weights. The `axis` ascends, and the `spectra` are already multiplied by the `root_weights`."""
    size = len(parameters) // 2
    centers = parameters[:size]
    widths = np.exp(parameters[size:])
    spans = np.searchsorted(axis, centers[:, None] + widths[:, None] * (-REACH, REACH))
    rows = _kernels_and_slopes(axis, root_weights, centers, widths, spans)
    kernels = rows[0]
    slopes = rows[1:].reshape(2 * size, -1)

    gram = dot_products(kernels, spans, kernels, spans) + RIDGE * np.eye(size)
    overlaps = dot_products(kernels, spans, spectra, whole_spans(spectra))
    solved = np.linalg.solve(gram, np.hstack([np.eye(size), overlaps]))
    inverse_gram = solved[:, :size]
    weights = np.ascontiguousarray(solved[:, size:])
    residuals = weighted_sums(weights, kernels, spans) - spectra
    error = np.vdot(residuals, residuals) + RIDGE * np.vdot(weights, weights) + SMALLEST_ERROR
    return KernelFit(axis, centers, widths, spans, kernels, slopes, inverse_gram, weights, residuals, float(error))


def moving_kernels(
    start: Floats, bounds: tuple[Floats, Floats], axis: Floats, root_weights: Floats, spectra: Floats
) -> Iterator[tuple[Floats, float]]:
    """The parameters and the objective at the start, and after each step until a minimum is reached.

    The objective is the log of the error, plus the `PULL`.
    """

    def terrain_at(parameters: Floats) -> Terrain:
        fit = fit_kernels(parameters, axis, root_weights, spectra)
        moves = parameters - start

        def derivatives() -> tuple[Floats, Floats]:
            gradient, hessian = fit.derivatives()
            return gradient / fit.error + 2 * PULL * moves, hessian / fit.error + 2 * PULL * np.eye(len(start))

        return Terrain(float(np.log(fit.error) + PULL * moves @ moves), derivatives)

    return descend(terrain_at, start, bounds, FIRST_DAMPING, SMALLEST_FALL)


def whole_spans(rows: Floats) -> Ints:
    """The spans of rows that may be non-zero anywhere."""
    return np.full((len(rows), 2), (0, rows.shape[1]))


@compiled
def dot_products(rows: Floats, spans: Ints, others: Floats, other_spans: Ints) -> Floats:
    """Compute ``rows @ others.T``, reading nothing outside the spans."""
    products = np.zeros((len(rows), len(others)))
    for i in range(len(rows)):
        for j in range(len(others)):
            start = max(spans[i, 0], other_spans[j, 0])
            end = min(spans[i, 1], other_spans[j, 1])
            if start < end:
                row = rows[i, start:end]
                other = others[j, start:end]
                total = 0.0
                for point in range(end - start):
                    total += row[point] * other[point]
                products[i, j] = total
    return products


@compiled
def weighted_sums(weights: Floats, rows: Floats, spans: Ints) -> Floats:
    """Compute ``weights.T @ rows``, reading nothing outside the spans."""
    sums = np.zeros((weights.shape[1], rows.shape[1]))
    for j in range(weights.shape[1]):
        for i in range(len(rows)):
            row = rows[i, spans[i, 0] : spans[i, 1]]
            total = sums[j, spans[i, 0] : spans[i, 1]]
            weight = weights[i, j]
            for point in range(len(row)):
                total[point] += weight * row[point]
    return sums
