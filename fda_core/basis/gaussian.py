"""A basis of Gaussian kernels fitted to the spectra (Kärnä and Lendasse, 2007)."""

from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from fda_core._base.arrays import Floats
from fda_core._base.checks import axis_or_channels, require_count
from fda_core._base.compute import bell, one_blas_thread, without_last_digits
from fda_core._base.estimators import checked_input
from fda_core._base.scaling import scale_of
from fda_core.basis.kernel_fit import moving_kernels
from fda_core.basis.projection import Basis
from fda_core.spectra.axis import cell_widths, stretches

SHAPES = 24  # principal shapes that stand in for the spectra during the optimisation
DEFAULT_SIZE = 13  # Kärnä and Lendasse's number for Tecator
FEWEST_POINTS = 200  # the kernels are moved on means of neighbouring points, as long as this many are left...
POINTS_PER_KERNEL = 8  # ...and this many for each kernel
OVERHANG = 0.5  # how far a centre may lie outside the axis, in spacings of the first kernels


def gaussian_kernels(axis: Floats, centers: Floats, widths: Floats) -> Floats:
    """exp(-(x - centre)² / width²), shape (kernels, points)."""
    distances = (axis - centers[:, None]) / widths[:, None]
    return bell(distances * distances)


def _principal_shapes(spectra: Floats) -> Floats:
    """A few rows with nearly the same fitting error as all the spectra, under any basis."""
    if len(spectra) <= SHAPES:
        return spectra
    wide = len(spectra) <= spectra.shape[1]
    gram = spectra @ spectra.T if wide else spectra.T @ spectra
    largest = (max(len(gram) - SHAPES, 0), len(gram) - 1)
    eigenvalues, vectors = linalg.eigh(gram, subset_by_index=largest)
    if wide:
        return vectors.T @ spectra
    return (vectors * np.sqrt(np.maximum(eigenvalues, 0))).T


def _coarsened(X: Floats, axis: Floats, cells: Floats, size: int) -> tuple[Floats, Floats, Floats]:
    """The spectra, the axis and its cells, with neighbours joined where there are more than `size` kernels resolve."""
    step = len(axis) // max(FEWEST_POINTS, POINTS_PER_KERNEL * size)
    if step < 2:
        return X, axis, cells
    starts = np.concatenate([np.arange(part.start, part.stop, step) for part in stretches(axis)])
    joined = np.add.reduceat(cells, starts)
    return np.add.reduceat(X * cells, starts, axis=1) / joined, np.add.reduceat(axis * cells, starts) / joined, joined


def _mean_squared_error(X: Floats, orthonormal: Floats, root_cells: Floats) -> float:
    """What is left of the spectra after their fit by these functions."""
    fitted = X @ (orthonormal * root_cells).T @ (orthonormal / root_cells)
    fitted -= X
    return float(np.vdot(fitted, fitted) / X.size)


class GaussianBasis(Basis):
    """Fit Gaussian kernels to the spectra, and give each spectrum's orthonormal coefficients.

    Centres and widths start equally spread and minimise the mean squared fitting error. The kernels are then
    made orthonormal from left to right, so the distance between two rows of coefficients equals the L2 distance
    between the two fitted spectra. This is the paper's Cholesky map, computed by QR, which survives kernels
    that nearly coincide.

    On a long axis, the kernels move on means of neighbouring points: at least 200, and 8 for each kernel. No kernel
    gets narrower than one such stretch.

    Parameters
    ----------
    wavelengths : array of shape (m,), optional
        In any order. By default, channel numbers from 1.
    size : int, optional
        The number of kernels. By default 13, or the number of wavelengths if that is smaller.
    max_iter : int
        The most Newton steps; a minimum is usually reached in under 100. With 0, the kernels stay where they start.

    Attributes
    ----------
    size_ : int
        The number of kernels.
    centers_, widths_ : arrays of shape (size_,)
        In the unit of the axis, by ascending centre.
    center_path_, width_path_ : arrays of shape (steps + 1, size_)
        The same, from the start through every step.
    error_path_ : array of shape (steps + 1,)
        The objective at each step, as a mean squared error.
    initial_error_, error_ : float
        The mean squared fitting error before and after.
    functions_ : array of shape (size_, m)
        The orthonormal functions.
    projection_ : array of shape (size_, m)
        The matrix R: coefficients = R @ spectrum.

    Examples
    --------
    >>> wavelengths = np.linspace(1000, 1400, 81)
    >>> peaks = np.exp(-(((wavelengths - np.array([[1100], [1320]])) / 60) ** 2))
    >>> GaussianBasis(wavelengths, size=2).fit(peaks).centers_.round()
    array([1100., 1320.])
    """

    def __init__(self, wavelengths: ArrayLike | None = None, size: int | None = None, *, max_iter: int = 500) -> None:
        self.wavelengths = wavelengths
        self.size = size
        self.max_iter = max_iter

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Move the kernels to fit the spectra.

        Parameters
        ----------
        X : array of shape (n, m)
            Spectra.
        y : ignored

        Returns
        -------
        self

        Examples
        --------
        >>> from fda_core import load_example
        >>> basis = GaussianBasis(size=6).fit(load_example("tecator").values)
        >>> basis.error_ < basis.initial_error_
        True
        """
        values = checked_input(self, X, fitting=True)
        axis = axis_or_channels(self.wavelengths, values.shape[1])
        self.wavelengths_ = axis
        size = min(DEFAULT_SIZE, len(axis)) if self.size is None else self.size
        self.size_ = require_count("The number of kernels", size, low=1, high=len(axis))
        order = np.argsort(axis)
        cells = cell_widths(axis[order])
        self._optimise(values[:, order], axis[order], cells)
        self.centers_ = self.center_path_[-1]
        self.widths_ = self.width_path_[-1]

        # With each point weighted by the root of its cell's width, a dot product is an integral over the axis.
        root_cells = np.sqrt(cells)[np.argsort(order)]
        first = self._orthonormal(root_cells, step=0)
        last = self._orthonormal(root_cells, step=-1)
        self.functions_ = last / root_cells
        self.projection_ = last * root_cells
        self.initial_error_ = _mean_squared_error(values, first, root_cells)
        self.error_ = _mean_squared_error(values, last, root_cells)
        self.error_path_ += max(self.error_ - self.error_path_[-1], 0.0)  # the detail that the optimisation left out
        return self

    def kernels(self, step: int = -1) -> Floats:
        """Give the kernels on the axis, before they are made orthonormal.

        Parameters
        ----------
        step : int
            The step of the optimisation: 0 is the start, and -1 the end.

        Returns
        -------
        array of shape (size_, m)

        Examples
        --------
        >>> GaussianBasis(size=2).fit([[0, 1, 0, 2, 0]]).kernels(step=0).argmax(axis=1)
        array([0, 4])
        """
        return gaussian_kernels(self.wavelengths_, self.center_path_[step], self.width_path_[step])

    def _orthonormal(self, root_cells: Floats, step: int) -> Floats:
        weighted = self.kernels(step) * root_cells
        vectors, triangle = linalg.qr(weighted.T, mode="economic", check_finite=False)
        signs = np.where(np.diag(triangle) < 0, -1.0, 1.0)  # QR leaves them open; each function follows its kernel
        return (vectors * signs).T

    def _optimise(self, X: Floats, axis: Floats, cells: Floats) -> None:
        """Move the kernels along an ascending axis, and record every step."""
        size = self.size_
        spacing = cells.sum() / size  # as the unit of length, it makes centres and log widths alike in scale
        positions = (axis - axis[0]) / spacing
        means, places, cells = _coarsened(X, positions, cells, size)
        root_weights = np.sqrt(cells / cells.sum())
        scale = scale_of(means)
        shapes = _principal_shapes(without_last_digits(means / scale) * root_weights) / np.sqrt(len(X))

        first_centers = np.interp(np.linspace(0, len(axis) - 1, size), np.arange(len(axis)), positions)
        first_log_widths = np.zeros(size)
        start = np.concatenate([first_centers, first_log_widths])
        narrowest = min(np.median(cells) / spacing, 1.0)  # one point, as coarsened
        widest = 2 * size  # twice the axis
        low = np.repeat([-OVERHANG, np.log(narrowest)], size)
        high = np.repeat([positions[-1] + OVERHANG, np.log(widest)], size)
        most_steps = require_count("max_iter", self.max_iter, low=0)
        descent = moving_kernels(start, (low, high), places, root_weights, np.ascontiguousarray(shapes))
        path, log_errors = zip(*islice(descent, most_steps + 1), strict=True)

        centers, log_widths = np.hsplit(np.array(path), 2)
        order = np.argsort(centers[-1], kind="stable")
        self.center_path_ = axis[0] + spacing * centers[:, order]
        self.width_path_ = spacing * np.exp(log_widths[:, order])
        self.error_path_ = scale**2 * np.exp(log_errors)
        self.n_iter_ = max(len(path) - 1, 1)
