"""Removing a slowly varying background."""

import numpy as np
from numpy.typing import ArrayLike
from pybaselines import Baseline

from fda_core.arrays import Floats
from fda_core.axis import stretches
from fda_core.checks import require_count
from fda_core.errors import DataError
from fda_core.preprocessing.step import Step
from fda_core.progress import checkpoint


class Detrend(Step):
    """Subtract from each spectrum its least-squares polynomial of this `degree` in the wavelength."""

    name = "detrend"
    whole_spectrum = True

    def __init__(self, degree: int = 2, *, wavelengths: ArrayLike | None = None) -> None:
        self.degree = degree
        self.wavelengths = wavelengths

    def prepare(self, axis: Floats) -> None:
        super().prepare(axis)
        degree = require_count("The degree of the trend", self.degree, 0, 10)
        position = (axis - axis.mean()) / (np.ptp(axis) or 1.0)
        self.trends_ = np.linalg.qr(np.vander(position, degree + 1))[0]

    def apply(self, X: Floats) -> Floats:
        return X - X @ self.trends_ @ self.trends_.T

    def describe(self) -> str:
        return f"detrend (degree {self.degree})"


class AsymmetricBaseline(Step):
    """Subtract a smooth curve that passes under the peaks, such as the fluorescence in a Raman spectrum.

    This is asymmetric least squares (Eilers and Boelens) from pybaselines, on each unbroken stretch.

    Parameters
    ----------
    smoothness : float
        The penalty on the baseline's curvature, for a spectrum of 1,000 points. It is scaled to the true number,
        so that the baseline is as stiff at any resolution.
    asymmetry : float
        The weight of points above the baseline, between 0 and 1.
    """

    name = "asymmetric-baseline"
    whole_spectrum = True

    def __init__(
        self, smoothness: float = 1e5, asymmetry: float = 0.01, *, wavelengths: ArrayLike | None = None
    ) -> None:
        self.smoothness = smoothness
        self.asymmetry = asymmetry
        self.wavelengths = wavelengths

    def prepare(self, axis: Floats) -> None:
        super().prepare(axis)
        if not (self.smoothness > 0 and 0 < self.asymmetry < 1):
            raise DataError(
                f"The baseline needs a smoothness above 0 and an asymmetry between 0 and 1, but they are "
                f"{self.smoothness} and {self.asymmetry}. Try 1e5 and 0.01."
            )

    def apply(self, X: Floats) -> Floats:
        order = np.argsort(self.wavelengths_)
        penalty = min(self.smoothness * (len(order) / 1000) ** 4, 1e11)  # stiffer systems lose all precision
        corrected = np.empty_like(X)
        for part in stretches(self.wavelengths_[order]):
            columns = order[part]
            fitter = Baseline(self.wavelengths_[columns])
            for row, spectrum in enumerate(X[:, columns]):
                checkpoint()
                bends = len(columns) > 3 and np.ptp(spectrum) > 0
                baseline = fitter.asls(spectrum, lam=penalty, p=self.asymmetry)[0] if bends else spectrum.min()
                corrected[row, columns] = spectrum - baseline
        return corrected

    def describe(self) -> str:
        return "asymmetric baseline"
