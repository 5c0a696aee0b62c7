"""Keeping a part of the axis."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from fda_core.arrays import Band, Floats, Mask
from fda_core.axis import inside
from fda_core.errors import DataError
from fda_core.preprocessing.step import Step


class _Window(Step):
    def _keeps(self, axis: Floats) -> Mask:
        raise NotImplementedError

    def prepare(self, axis: Floats) -> None:
        super().prepare(axis)
        self.kept_ = self._keeps(axis)
        if not self.kept_.any():
            raise DataError(
                f"The step '{self.describe()}' leaves no wavelengths: the axis runs from {axis.min():g} to "
                f"{axis.max():g}. Change its limits."
            )
        self.wavelengths_ = axis[self.kept_]

    def apply(self, X: Floats) -> Floats:
        return np.compress(self.kept_, X, axis=1)

    def reach(self, used: Mask) -> Mask:
        before = np.zeros((*used.shape[:-1], len(self.kept_)), dtype=bool)
        before[..., self.kept_] = used
        return before


class Crop(_Window):
    """Keep the wavelengths from `low` to `high`, both included. None leaves that end as it is."""

    name = "crop"

    def __init__(
        self, low: float | None = None, high: float | None = None, *, wavelengths: ArrayLike | None = None
    ) -> None:
        self.low = low
        self.high = high
        self.wavelengths = wavelengths

    def _keeps(self, axis: Floats) -> Mask:
        return inside([-np.inf if self.low is None else self.low, np.inf if self.high is None else self.high], axis)

    def describe(self) -> str:
        low, high = ("the end" if limit is None else f"{limit:g}" for limit in (self.low, self.high))
        return f"crop from {low} to {high}"


class ExcludeBands(_Window):
    """Drop the wavelengths inside these (low, high) `bands`. Later steps and the bases treat each hole as a gap."""

    name = "exclude-bands"

    def __init__(self, bands: Sequence[Band] = (), *, wavelengths: ArrayLike | None = None) -> None:
        self.bands = bands
        self.wavelengths = wavelengths

    def _keeps(self, axis: Floats) -> Mask:
        return ~inside(self.bands, axis)

    def describe(self) -> str:
        return "exclude " + ", ".join(f"{low:g} to {high:g}" for low, high in np.reshape(self.bands, (-1, 2)))
