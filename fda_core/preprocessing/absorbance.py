"""Reflectance or transmittance to absorbance."""

import numpy as np
from numpy.typing import ArrayLike

from fda_core.arrays import Floats
from fda_core.errors import PointError
from fda_core.preprocessing.step import Step


class Absorbance(Step):
    """A = log10(1 / R), for reflectance or transmittance R.

    Parameters
    ----------
    percent : bool, optional
        Whether R runs to 100 and not to 1. By default it does if the median training value is above 1.5.
        The choice only adds a constant to every spectrum.
    """

    name = "absorbance"
    learned = ("full_scale_",)
    refuses_values = True

    def __init__(self, percent: bool | None = None, *, wavelengths: ArrayLike | None = None) -> None:
        self.percent = percent
        self.wavelengths = wavelengths

    def _learn(self, X: Floats) -> None:
        percent = np.median(X) > 1.5 if self.percent is None else self.percent
        self.full_scale_ = 100.0 if percent else 1.0

    def apply(self, X: Floats) -> Floats:
        if (X <= 0).any():
            row, column = np.argwhere(X <= 0)[0]
            raise PointError(
                int(row),
                f"has the value {X[row, column]:g} at {self.wavelengths_[column]:g}, but reflectance and transmittance "
                "are above zero. Crop that region first, or skip this step if the spectra are already absorbance.",
            )
        return np.log10(self.full_scale_ / X)

    def describe(self) -> str:
        return "absorbance"
