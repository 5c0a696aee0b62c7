"""The shape of a wavelength axis: its unbroken stretches, and ranges on it."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from fda_core.arrays import Band, Floats, Mask
from fda_core.spectra import checked_axis

GAP_RATIO = 2.5  # one missing point is an uneven step; two or more are a gap
NEIGHBOURS = 10


def axis_or_channels(wavelengths: ArrayLike | None, points: int) -> Floats:
    """The checked axis in the order given, or channel numbers from 1 where there is none."""
    return np.arange(1.0, points + 1) if wavelengths is None else checked_axis(wavelengths, points)


def stretches(axis: Floats) -> list[slice]:
    """The unbroken parts of an ascending axis. A step several times its neighbours is a gap."""
    step = np.diff(axis)
    if len(step) < 4:
        return [slice(0, len(axis))]
    width = min(2 * NEIGHBOURS + 1, len(step))
    around = np.sort(sliding_window_view(step, width), axis=1)
    nearest = np.clip(np.arange(len(step)) - NEIGHBOURS, 0, len(around) - 1)
    short, long = around[nearest, width // 5], around[nearest, min(width * 4 // 5, width - 2)]
    # Among ragged steps a long one is less remarkable.
    gaps = np.flatnonzero(step > GAP_RATIO * long * np.minimum(long / short, 3.0)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *gaps.tolist(), len(axis)])]


def is_even(axis: Floats) -> bool:
    """Whether the steps of an unbroken ascending axis differ only by rounding."""
    even = np.linspace(axis[0], axis[-1], len(axis))
    return len(axis) < 3 or bool(np.abs(axis - even).max() < (even[1] - even[0]) / 2)


def cell_widths(axis: Floats) -> Floats:
    """How much of an ascending axis each point stands for. Gaps count for nothing."""
    widths = np.full(len(axis), np.median(np.diff(axis)) if len(axis) > 1 else 1.0)
    for part in stretches(axis):
        if part.stop - part.start > 1:
            points = axis[part]
            widths[part] = np.diff(points).mean() if is_even(points) else np.gradient(points)
    return widths


def bands_of(used: Mask, axis: Floats) -> list[Band]:
    """The runs of used points on an ascending axis, as (low, high). No band spans a gap."""
    bands = []
    for part in stretches(axis):
        edges = np.flatnonzero(np.diff(used[part], prepend=False, append=False)) + part.start
        bands += [(float(axis[start]), float(axis[stop - 1])) for start, stop in edges.reshape(-1, 2)]
    return bands


def inside(bands: ArrayLike, axis: Floats) -> Mask:
    """Which points lie in any of the bands, ends included and given either way round."""
    ends = np.sort(np.asarray(bands, dtype=float).reshape(-1, 2), axis=1)
    return np.logical_or.reduce((axis >= ends[:, :1]) & (axis <= ends[:, 1:]))
