"""What the bases share: coefficients are a fixed linear map of the spectrum, and so have wavelength ranges."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from fda_core.arrays import Band, Floats, Mask
from fda_core.axis import bands_of, inside
from fda_core.checks import checked_input
from fda_core.errors import DataError


def supports(projection: Floats, epsilon: float) -> Mask:
    """For each row, the points from its first to its last weight of at least `epsilon` times its largest.

    The columns are in ascending order of wavelength. Rossi et al., equations 3 and 4.
    """
    if not 0 < epsilon <= 1:
        raise DataError(f"epsilon must be above 0 and at most 1, but it is {epsilon}. The usual value is 0.01.")
    size = np.abs(projection)
    large = size >= epsilon * size.max(axis=1, keepdims=True)
    return np.logical_or.accumulate(large, axis=1) & np.logical_or.accumulate(large[:, ::-1], axis=1)[:, ::-1]


class Basis(TransformerMixin, BaseEstimator):
    """A transformer from spectra (n, m) to least-squares coefficients (n, size).

    Attributes
    ----------
    wavelengths_ : (m,), in the order given
    functions_ : (size, m), each basis function on the axis
    projection_ : (size, m), the matrix R: coefficients = R @ spectrum
    """

    wavelengths_: Floats
    functions_: Floats
    projection_: Floats

    def transform(self, X: ArrayLike) -> Floats:
        return checked_input(self, X, fitting=False) @ self.projection_.T

    def inverse_transform(self, coefficients: ArrayLike) -> Floats:
        """The fitted spectra that these coefficients stand for."""
        check_is_fitted(self)
        return np.asarray(coefficients, dtype=float) @ self.functions_

    def ranges(self, epsilon: float = 0.01) -> Floats:
        """Each coefficient's (low, high) wavelengths, shape (size, 2). Outside them, its weights are below
        `epsilon` times its largest."""
        check_is_fitted(self)
        order = np.argsort(self.wavelengths_)
        used, axis = supports(self.projection_[:, order], epsilon), self.wavelengths_[order]
        return np.column_stack([axis[used.argmax(axis=1)], axis[::-1][used[:, ::-1].argmax(axis=1)]])

    def bands(self, coefficients: ArrayLike, epsilon: float = 0.01) -> list[Band]:
        """The ranges of these coefficients, merged where they overlap or touch."""
        axis = np.sort(self.wavelengths_)
        return bands_of(inside(self.ranges(epsilon)[np.asarray(coefficients)], axis), axis)
