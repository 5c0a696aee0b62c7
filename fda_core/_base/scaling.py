"""Centring and scaling that leave constant columns harmless."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats

NEGLIGIBLE_SPREAD = 1e-11  # as a share of the largest value, this is only rounding error
TIE = 1e-7  # errors that differ by less than this share are equal but for rounding

MEDIAN_SIZE = NormalDist().inv_cdf(0.75)  # of a normal error, in standard deviations


def spread(values: Floats) -> Floats:
    """Each column's standard deviation; infinite where it is only rounding error, so that dividing gives zero."""
    deviation = values.std(axis=0)
    return np.where(deviation > NEGLIGIBLE_SPREAD * np.abs(values).max(), deviation, np.inf)


def standardised(values: Floats) -> Floats:
    """Each column less its mean, over its standard deviation. A constant column becomes zero."""
    return (values - values.mean(axis=0)) / spread(values)


def rms(values: Floats) -> float:
    """The root mean square of all the values."""
    return float(np.sqrt(np.mean(np.square(values))))


def scale_of(values: Floats) -> float:
    """The root mean square, or 1 where all is zero: a number that is safe to divide by."""
    return rms(values) or 1.0


def first_best(errors: Floats | list[float]) -> int:
    """The flat index of the least error. Errors that differ only by rounding tie, and the earliest wins."""
    flat = np.fmin(np.ravel(errors), np.inf)  # a NaN is the worst
    least = flat.min()
    return int(np.argmax(flat <= least + TIE * abs(least)))


def best_first(errors: ArrayLike) -> list[int]:
    """The positions from the least error to the greatest, with ties as in `first_best`."""
    values = np.asarray(errors)
    remaining = list(range(len(values)))
    return [remaining.pop(first_best(values[remaining])) for _ in range(len(values))]
