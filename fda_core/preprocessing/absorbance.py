"""Reflectance or transmittance to absorbance."""

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.array_api import has_values, namespace
from fda_core._base.arrays import Floats
from fda_core._base.errors import PointError
from fda_core.preprocessing.step import Step
from fda_core.spectra.conversion import LARGEST_FRACTION, convert, plain_and_scale
from fda_core.spectra.quantity import Quantity, as_quantity

# These are no share of the light, so their logarithm is not the absorbance.
NOT_FRACTIONS = (Quantity.ABSORBANCE, Quantity.MILLIABSORBANCE, Quantity.KUBELKA_MUNK)


class Absorbance(Step):
    """Turn reflectance or transmittance R into absorbance, log10(1 / R).

    Parameters
    ----------
    percent : bool, optional
        Whether R runs to 100 and not to 1. By default `quantity` says so, or else a median training value above 1.5.
        The choice only adds a constant to every spectrum.
    quantity : Quantity or str, optional
        What the values are. Absorbance is left as it is. `compare` and `calibrate` fill it in from the spectra.
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Attributes
    ----------
    full_scale_ : float
        100 or 1.

    Examples
    --------
    >>> Absorbance().fit_transform([[100, 10, 1]])
    array([[0., 1., 2.]])
    >>> Absorbance(quantity="absorbance").fit_transform([[0.5, 0.7]])
    array([[0.5, 0.7]])
    """

    refuses_values = True

    def __init__(
        self, percent: bool | None = None, *, quantity: str | None = None, wavelengths: ArrayLike | None = None
    ) -> None:
        self.percent = percent
        self.quantity = quantity
        self.wavelengths = wavelengths

    def _learn(self, X: Floats) -> None:
        percent = self.percent
        quantity = as_quantity(self.quantity)
        if percent is None and quantity:
            percent = plain_and_scale(quantity)[1] == 100
        if percent is None:
            percent = bool(np.median(X) > LARGEST_FRACTION)
        self.full_scale_ = 100.0 if percent else 1.0

    def apply(self, X: Floats) -> Floats:
        quantity = as_quantity(self.quantity)
        if quantity in NOT_FRACTIONS:
            return convert(X, self.wavelengths_, quantity, Quantity.ABSORBANCE)
        if has_values(X) and (X <= 0).any():
            row, column = np.argwhere(X <= 0)[0]
            raise PointError(
                int(row),
                f"has the value {X[row, column]:g} at {self.wavelengths_[column]:g}, but reflectance and transmittance "
                "are above zero. Crop that region first, or skip this step if the spectra are already absorbance.",
            )
        return namespace(X).log10(self.full_scale_ / X)

    def describe(self) -> str:
        if as_quantity(self.quantity) is Quantity.ABSORBANCE:
            return "absorbance (as measured)"
        return "absorbance"
