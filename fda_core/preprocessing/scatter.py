"""Corrections for light scatter, which scales and shifts a whole spectrum."""

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.array_api import namespace, row_squares
from fda_core._base.arrays import Floats
from fda_core._base.checks import require_count
from fda_core.preprocessing.step import Step

HIGHEST_DEGREE = 10
NEGLIGIBLE = 1e-12  # a relative spread or a slope below this is only rounding error


class SNV(Step):
    """Standard normal variate: each spectrum less its mean, over its standard deviation. A flat one becomes zero.

    Parameters
    ----------
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Examples
    --------
    >>> SNV().fit_transform([[1, 3], [10, 50]])
    array([[-1.,  1.],
           [-1.,  1.]])
    """

    whole_spectrum = True

    def apply(self, X: Floats) -> Floats:
        xp = namespace(X)
        mean = xp.mean(X, axis=1, keepdims=True)
        centred = X - mean
        deviation = xp.sqrt(row_squares(centred) / X.shape[1])[:, None]
        varies = deviation > NEGLIGIBLE * abs(mean)
        return centred / xp.where(varies, deviation, np.inf)


class MSC(Step):
    """Multiplicative scatter correction: fit x = a + b·reference to each spectrum, and give (x - a) / b.

    A spectrum with no trace of the reference (b = 0) is only shifted.

    Parameters
    ----------
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Attributes
    ----------
    reference_ : array of shape (m,)
        The mean training spectrum.

    Examples
    --------
    >>> MSC().fit([[1, 2, 3]]).transform([[12, 14, 16]])
    array([[1., 2., 3.]])
    """

    whole_spectrum = True

    def _learn(self, X: Floats) -> None:
        self.reference_ = X.mean(axis=0)

    def turn_to(self, spectrum: Floats) -> None:
        """Give the reference the shape of a like spectrum, at the level and scale that leave its result as it was."""
        level = self._baseline(self.reference_)
        old, new = self.reference_ - level, spectrum - self._baseline(spectrum)
        self.reference_ = level + new * (old @ old / (old @ new or 1.0))

    def _baseline(self, X: Floats) -> Floats:
        """What is fitted to the last axis of `X` beside the reference: here, a constant."""
        return namespace(X).mean(X, axis=-1, keepdims=True)

    def apply(self, X: Floats) -> Floats:
        level = self._baseline(self.reference_)
        shape = self.reference_ - level
        centred = X - self._baseline(X)
        sum_of_squares = shape @ shape or 1.0  # a flat reference gives slopes of zero
        slopes = centred @ shape / sum_of_squares
        divisors = namespace(X).where(abs(slopes) > NEGLIGIBLE, slopes, 1.0)
        return centred / divisors[:, None] + level


class EMSC(MSC):
    """Extended MSC (Martens and Stark, 1991): fit x = b·reference + a polynomial, and give (x - polynomial) / b.

    It takes off a smooth baseline, such as fluorescence, together with the scatter.

    Parameters
    ----------
    degree : int
        Of the polynomial, up to 10. With 0, this is `MSC`. Raman spectra often need 4 to 7.
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Attributes
    ----------
    reference_ : array of shape (m,)
        The mean training spectrum.

    Examples
    --------
    >>> peak = np.array([0, 0, 1, 0, 0])
    >>> EMSC(degree=1).fit([peak]).transform([3 * peak + np.arange(5)]).round(9) + 0
    array([[0., 0., 1., 0., 0.]])
    """

    def __init__(self, degree: int = 2, *, wavelengths: ArrayLike | None = None) -> None:
        super().__init__(wavelengths=wavelengths)
        self.degree = degree

    def prepare(self, axis: Floats) -> None:
        super().prepare(axis)
        degree = require_count("The degree of EMSC", self.degree, 0, HIGHEST_DEGREE)
        scaled = (axis - axis.mean()) / (np.ptp(axis) / 2 or 1.0)
        self._polynomials = np.linalg.qr(np.polynomial.legendre.legvander(scaled, degree))[0]

    def _baseline(self, X: Floats) -> Floats:
        return X @ self._polynomials @ self._polynomials.T

    def describe(self) -> str:
        return f"EMSC (degree {self.degree})"
