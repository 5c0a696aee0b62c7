"""Removing a slowly varying background."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.array_api import namespace
from fda_core._base.arrays import Floats
from fda_core._base.checks import require_count
from fda_core._base.compute import import_compiled
from fda_core._base.errors import DataError
from fda_core._base.progress import checkpoint
from fda_core.preprocessing.step import Step
from fda_core.spectra.axis import stretches

MAX_DEGREE = 10  # a higher one would follow the peaks
STANDARD_POINTS = 1000  # the length of spectrum that `smoothness` is stated for
LARGEST_PENALTY = 1e11  # stiffer systems lose all precision
# A baseline takes milliseconds, and every fold asks for the same ones again. So the latest are kept, in up to 100 MB.
KEPT_BASELINES = 1000
LONGEST_KEPT = 6000  # points
FEWEST_POINTS = 4  # a shorter stretch has too few second differences for a curve


class Detrend(Step):
    """Subtract from each spectrum its least-squares polynomial in the wavelength.

    Parameters
    ----------
    degree : int
        From 0 to 10: 0 removes the mean, and 1 a straight line.
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Examples
    --------
    >>> Detrend(degree=1).fit_transform([[1, 5, 3]]).round(3)
    array([[-1.,  2., -1.]])
    """

    whole_spectrum = True

    def __init__(self, degree: int = 2, *, wavelengths: ArrayLike | None = None) -> None:
        self.degree = degree
        self.wavelengths = wavelengths

    def prepare(self, axis: Floats) -> None:
        super().prepare(axis)
        degree = require_count("The degree of the trend", self.degree, low=0, high=MAX_DEGREE)
        position = (axis - axis.mean()) / (np.ptp(axis) or 1.0)
        powers = np.vander(position, degree + 1)
        self.trends_ = np.linalg.qr(powers).Q  # orthonormal, so that a fit is only a projection

    def apply(self, X: Floats) -> Floats:
        if X.shape[1] <= self.degree + 1:  # the trend passes through every point, and would leave rounding error
            return namespace(X).zeros_like(X)
        return X - X @ self.trends_ @ self.trends_.T

    def describe(self) -> str:
        return f"detrend (degree {self.degree})"


def _baseline(content: bytes, penalty: float, asymmetry: float) -> Floats | float:
    """The baseline of one unbroken stretch of a spectrum, which is given as bytes so that it can be looked up."""
    spectrum = np.frombuffer(content)
    if len(spectrum) < FEWEST_POINTS or not np.ptp(spectrum) > 0:
        return spectrum.min()
    return import_compiled("pybaselines").Baseline().asls(spectrum, lam=penalty, p=asymmetry)[0]


kept_baseline = lru_cache(KEPT_BASELINES)(_baseline)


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
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Examples
    --------
    >>> x = np.linspace(0, 1, 200)
    >>> peak = np.exp(-(((x - 0.5) / 0.02) ** 2))
    >>> corrected = AsymmetricBaseline().fit_transform([peak + 5 + 3 * x])
    >>> bool(np.abs(corrected - peak).max() < 0.1)
    True
    """

    whole_spectrum = True
    is_exportable = False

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
        # A squared second difference shrinks as the fourth power of the number of points.
        penalty = min(self.smoothness * (len(order) / STANDARD_POINTS) ** 4, LARGEST_PENALTY)
        corrected = np.empty_like(X)
        for part in stretches(self.wavelengths_[order]):
            columns = order[part]
            baseline_of = kept_baseline if len(columns) <= LONGEST_KEPT else _baseline
            for row, spectrum in enumerate(X[:, columns].astype(float)):
                checkpoint()
                corrected[row, columns] = spectrum - baseline_of(spectrum.tobytes(), penalty, self.asymmetry)
        return corrected

    def describe(self) -> str:
        return "asymmetric baseline"
