"""Smoothing and derivatives by local polynomials, on the true axis."""

from functools import lru_cache
from math import factorial

import numpy as np
import scipy
from numpy.typing import ArrayLike

from fda_core._base.array_api import Banded
from fda_core._base.arrays import Floats, Mask
from fda_core._base.checks import require_count
from fda_core._base.errors import DataError
from fda_core.preprocessing.step import Step
from fda_core.spectra.axis import stretches

# The default window: long enough to calm the noise, and short enough to keep the peaks.
WINDOWS_PER_SPECTRUM = 50
SHORTEST_WINDOW = 7
LONGEST_WINDOW = 21
KEPT_FILTERS = 16  # every fold asks for the same few again

ACTIONS = {0: "smoothing", 1: "1st derivative", 2: "2nd derivative"}


def default_window(points: int) -> int:
    """About a fiftieth of the spectrum, from 7 to 21 points."""
    window = int(np.clip(points // WINDOWS_PER_SPECTRUM, SHORTEST_WINDOW, LONGEST_WINDOW))
    if window % 2 == 0:
        window += 1
    return window


@lru_cache(KEPT_FILTERS)
def _local_polynomials(content: bytes, window: int, polyorder: int, derivative: int) -> Banded:
    """The filter on an unbroken, ascending axis, which is given as bytes so that it can be looked up."""
    points = np.frombuffer(content)
    count = len(points)
    starts = np.clip(np.arange(count) - window // 2, 0, count - window)
    columns = starts[:, None] + np.arange(window)

    # Each polynomial is in the offset from its own point, scaled to at most 1 to keep the fit well conditioned.
    offsets = points[columns] - points[:, None]
    span = np.abs(offsets).max(axis=1, keepdims=True) if window > 1 else np.ones((count, 1))
    terms = min(polyorder + 1, window)
    powers = (offsets / span)[..., None] ** np.arange(terms)
    # At an offset of zero, the k-th derivative is k! times the k-th coefficient.
    for_coefficient = np.linalg.pinv(powers)[:, derivative]
    return Banded(columns, for_coefficient * factorial(derivative) / span**derivative)


class SavitzkyGolay(Step):
    """Fit a polynomial to a window around each point, and give its value or derivative there.

    Derivatives are per unit of the axis, whichever way it runs and however uneven it is. No window crosses a
    gap: near an end or a gap it slides inwards, and in a stretch shorter than itself it shrinks.

    Parameters
    ----------
    window : odd int, optional
        Points in each fit. By default about a fiftieth of the spectrum, from 7 to 21.
    polyorder : int
        Degree of the polynomial.
    derivative : int
        0 smooths; 1 and 2 give the first and second derivative.
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Attributes
    ----------
    window_ : int
        The window used.
    operator_ : sparse array of shape (m, m)
        The whole step as a matrix: output = operator_ @ spectrum.

    Examples
    --------
    >>> x = np.arange(1.0, 6.0)
    >>> SavitzkyGolay(window=3, derivative=1, wavelengths=x).fit_transform([x**2]).round(3)
    array([[ 2.,  4.,  6.,  8., 10.]])
    """

    saved_window: int | None = None  # what a saved model used, which outranks today's default
    window_: int = 0  # until the step is fitted

    def __init__(
        self,
        window: int | None = None,
        polyorder: int = 2,
        derivative: int = 0,
        *,
        wavelengths: ArrayLike | None = None,
    ) -> None:
        self.window = window
        self.polyorder = polyorder
        self.derivative = derivative
        self.wavelengths = wavelengths

    def prepare(self, axis: Floats) -> None:
        super().prepare(axis)
        require_count("The polynomial's degree", self.polyorder, low=0)
        require_count(
            "The derivative (which cannot exceed the polynomial's degree)", self.derivative, low=0, high=self.polyorder
        )
        order = np.argsort(axis)
        parts = [axis[order][part] for part in stretches(axis[order])]
        if self.window is None:
            self.window_ = self.saved_window or default_window(len(axis))
        else:
            self.window_ = self._checked_window(longest=max(len(points) for points in parts))
        width = min(max(self.window_, self.polyorder + 1), max(map(len, parts)))
        columns, weights = np.empty((len(axis), width), dtype=np.int64), np.zeros((len(axis), width))
        for part, points in zip(stretches(axis[order]), parts, strict=True):
            rows, own = order[part], self._windows(points)
            columns[rows] = rows[:, None]  # a shorter window is filled up with its own point, at no weight
            columns[rows, : own.columns.shape[1]] = rows[own.columns]
            weights[rows, : own.columns.shape[1]] = own.weights
        self._filter = Banded(columns, weights)

    @property
    def operator_(self) -> "scipy.sparse.csr_array":  # SciPy imports `sparse` on first use, and predicting has none
        columns, weights = self._filter.columns, self._filter.weights
        rows = np.repeat(np.arange(len(columns)), columns.shape[1])
        return scipy.sparse.csr_array((weights.ravel(), (rows, columns.ravel())), shape=(len(columns),) * 2)

    def _checked_window(self, longest: int) -> int:
        window = require_count("The smoothing window", self.window, low=self.polyorder + 1)
        if window % 2 == 0:
            raise DataError(f"The smoothing window must be odd, but it is {window}. Use {window + 1}, for example.")
        if window > longest:
            raise DataError(
                f"The smoothing window of {window} points is longer than the spectrum, whose longest unbroken "
                f"stretch has {longest} points. Choose a shorter window."
            )
        return window

    def _windows(self, points: Floats) -> Banded:
        """The matrix of one unbroken stretch. Each row holds the weights of one point's window."""
        count = len(points)
        if count <= self.derivative:
            raise DataError(
                f"The stretch of the axis from {points[0]:g} to {points[-1]:g} has only {count} point(s), too few "
                f"for derivative {self.derivative}. Exclude that stretch, or take no derivative."
            )
        window = min(max(self.window_, self.polyorder + 1), count)
        return _local_polynomials(points.astype(float).tobytes(), window, self.polyorder, self.derivative)

    def apply(self, X: Floats) -> Floats:
        return self._filter.apply(X)

    def reach(self, used: Mask) -> Mask:
        *which, points = np.nonzero(used)
        read = np.zeros(used.shape, dtype=bool)
        read[(*(each[:, None] for each in which), self._filter.columns[points])] = True
        return read

    def describe(self) -> str:
        action = ACTIONS.get(self.derivative, f"derivative {self.derivative}")
        window = self.window_ or self.window
        return f"{action} ({window} points)" if window else action
