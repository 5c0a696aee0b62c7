"""Keeping a part of the axis."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.array_api import columns_of
from fda_core._base.arrays import Band, Floats, Mask
from fda_core._base.errors import DataError
from fda_core.preprocessing.step import Step
from fda_core.spectra.axis import inside


class _Window(Step):
    """A step that keeps some of the wavelengths, and leaves their values as they are."""

    _axis: Floats | None = None  # of the input, once the step is prepared

    def _keeps(self, axis: Floats) -> Mask:
        raise NotImplementedError

    def points_read(self, axis: Floats) -> Mask:
        return self._keeps(axis)

    def prepare(self, axis: Floats) -> None:
        super().prepare(axis)
        self._axis = axis
        self.kept_ = self._keeps(axis)
        if not self.kept_.any():
            raise DataError(
                f"The step '{self.describe()}' leaves no wavelengths: the axis runs from {axis.min():g} to "
                f"{axis.max():g}. Change its limits."
            )
        self.wavelengths_ = axis[self.kept_]

    def apply(self, X: Floats) -> Floats:
        return columns_of(X, np.flatnonzero(self.kept_))

    def reach(self, used: Mask) -> Mask:
        before = np.zeros((*used.shape[:-1], len(self.kept_)), dtype=bool)
        before[..., self.kept_] = used
        return before


class Crop(_Window):
    """Keep one range of wavelengths.

    Parameters
    ----------
    low, high : float, optional
        The ends of the range, both included. None leaves that end as it is.
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Examples
    --------
    >>> Crop(low=910, wavelengths=[900, 910, 920]).fit_transform([[1, 2, 3]])
    array([[2., 3.]])
    """

    def __init__(
        self, low: float | None = None, high: float | None = None, *, wavelengths: ArrayLike | None = None
    ) -> None:
        self.low = low
        self.high = high
        self.wavelengths = wavelengths

    def _keeps(self, axis: Floats) -> Mask:
        low = -np.inf if self.low is None else self.low
        high = np.inf if self.high is None else self.high
        return inside([low, high], axis)

    def describe(self) -> str:
        """Put the crop in words. Once it is fitted, name only the ends that cut something off."""
        low, high = self.low, self.high
        if low is not None and high is not None:
            low, high = sorted([low, high])
        asked = _range_text(low, high)
        if self._axis is not None:
            low = low if low is not None and low > self._axis.min() else None
            high = high if high is not None and high < self._axis.max() else None
        if low is None and high is None:
            return f"no crop ({asked} is the whole axis)" if asked else "no crop"
        return f"crop {_range_text(low, high)}"


def _range_text(low: float | None, high: float | None) -> str:
    if low is None:
        return "" if high is None else f"up to {high:g}"
    return f"from {low:g} up" if high is None else f"from {low:g} to {high:g}"


class ExcludeBands(_Window):
    """Drop some ranges of wavelengths. Later steps and the bases treat each hole as a gap.

    Parameters
    ----------
    bands : sequence of (low, high)
        The ranges to drop, ends included.
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Examples
    --------
    >>> ExcludeBands([(905, 915)], wavelengths=[900, 910, 920]).fit_transform([[1, 2, 3]])
    array([[1., 3.]])
    """

    def __init__(self, bands: Sequence[Band] = (), *, wavelengths: ArrayLike | None = None) -> None:
        self.bands = bands
        self.wavelengths = wavelengths

    def _keeps(self, axis: Floats) -> Mask:
        return ~inside(self.bands, axis)

    def describe(self) -> str:
        """Put the ranges in words. Once fitted, name one that holds no point of the axis as not applied."""
        applied = []
        missed = []
        for low, high in np.reshape(self.bands, (-1, 2)):
            if self._axis is None or inside([low, high], self._axis).any():
                applied.append(f"{low:g} to {high:g}")
            else:
                missed.append(f"{low:g} to {high:g}")
        done = f"exclude {', '.join(applied)}" if applied else "nothing excluded"
        return f"{done} (the axis has no point in {', '.join(missed)})" if missed else done


def leading_windows(steps: Sequence[Step]) -> list[Step]:
    """The crops and exclusions that come before any other step."""
    return list(takewhile(lambda step: isinstance(step, _Window), steps))


def points_read_by(steps: Sequence[Step], axis: Floats) -> Mask:
    """The points that get past the `leading_windows`. Nothing depends on the others, so they may be missing."""
    read = np.ones(len(axis), dtype=bool)
    for window in leading_windows(steps):
        read &= window.points_read(axis)
    return read
