"""Giving every wavelength the same spread."""

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.scaling import spread
from fda_core.preprocessing.step import Step


class Autoscale(Step):
    """Each wavelength less its mean in the training spectra, over its standard deviation there.

    Weak bands then count as much as strong ones, and so does noise. It must be the last step, and may follow "auto".
    A wavelength that does not vary is only centred.

    Parameters
    ----------
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Attributes
    ----------
    mean_, scale_ : arrays of shape (m,)

    Examples
    --------
    >>> Autoscale().fit_transform([[1, 10], [3, 50]])
    array([[-1., -1.],
           [ 1.,  1.]])
    """

    def _learn(self, X: Floats) -> None:
        self.weigh(X, np.ones(len(X)))

    def weigh(self, X: Floats, weights: Floats) -> None:
        """Take the mean and the standard deviation of the spectra (n, m) under these weights."""
        X, weights = X[weights > 0], weights[weights > 0]
        self.mean_ = np.average(X, axis=0, weights=weights)
        deviations = np.sqrt(np.average(np.square(X - self.mean_), axis=0, weights=weights))
        self.scale_ = np.where(np.isfinite(spread(X)), deviations, 1.0)

    def apply(self, X: Floats) -> Floats:
        return (X - self.mean_) / self.scale_

    def describe(self) -> str:
        return "autoscaling"
