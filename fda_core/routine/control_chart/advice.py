"""The run rules of a control chart, and what its latest points call for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from fda_core._base.arrays import Floats, Mask
from fda_core.calibration.advice import BIAS, Remedy
from fda_core.routine.changes import SHIFT_LIMIT, latest_shift, noise_of, since_return
from fda_core.routine.control_chart.baseline import freedom_of

WARNING = 2.0  # standard deviations
ACTION = 3.0
ONE_SIDE = 9  # points in a row
TREND = 6
RECENT = 20  # points; a rule that was broken before them is history
CHANCE = 0.005  # of scatter that large where nothing has changed
LATEST_SPECTRA = 5
MOST = 0.5


def _count_so_far(marks: Mask, points: int) -> np.ndarray:
    """How many of each point and those just before it are marked."""
    return sliding_window_view(np.r_[np.zeros(points - 1), marks], points).sum(axis=1)


def _beyond_action(z: Floats) -> Mask:
    return z > ACTION


def _two_of_three(z: Floats) -> Mask:
    return (z > WARNING) & (_count_so_far(z > WARNING, 3) >= 2)


def _one_side(z: Floats) -> Mask:
    return _count_so_far(z > 0, ONE_SIDE) == ONE_SIDE


def _trend(z: Floats) -> Mask:
    return _count_so_far(np.diff(z, prepend=np.inf) > 0, TREND - 1) == TREND - 1


# Each looks upward. It is also applied to the chart upside down.
RULES: dict[str, Callable[[Floats], Mask]] = {
    "beyond an action limit": _beyond_action,
    "two of three beyond one warning limit": _two_of_three,
    "nine in a row on one side": _one_side,
    "six in a row rising or falling": _trend,
}


def signals(z: Floats) -> list[str]:
    """Name the rules that each point breaks, or "" for none. `z` is in standard deviations from the centre line."""
    broken = {name: rule(z) | rule(-z) for name, rule in RULES.items()}
    return ["; ".join(name for name, marks in broken.items() if marks[point]) for point in range(len(z))]


class Finding(NamedTuple):
    remedy: Remedy
    points: int  # the latest ones, on which it rests


def _is_beyond_chance(variance: float, own_freedom: float, freedom: float) -> bool:
    if np.isinf(freedom):
        return bool(variance * own_freedom > scipy.stats.chi2.isf(CHANCE, own_freedom))
    return bool(variance > scipy.stats.f.isf(CHANCE, own_freedom, freedom))


def _scatters_too_much(z: Floats, freedom: float, is_shifted: bool) -> bool:
    """Without the worst point, which may be a slip. Points that have shifted are only held against their neighbours."""
    if len(z) <= LATEST_SPECTRA - 2 + 2 * is_shifted:
        return False
    if is_shifted:
        ranges = np.sort(np.abs(np.diff(z)))[:-3]  # a slip makes two large ones, and the step one
        return _is_beyond_chance(np.square(ranges).mean() / 2, freedom_of(len(ranges)), freedom)
    others = np.delete(z, np.abs(z - np.median(z)).argmax())
    return _is_beyond_chance(others.var(ddof=1), len(others) - 1, freedom)


def _share_one_pattern(unexplained: Floats) -> bool:
    """Whether most of what the calibration cannot explain is the same in all these spectra."""
    return bool(np.square(unexplained.mean(axis=0)).sum() > MOST * np.square(unexplained).sum(axis=1).mean())


def find_remedy(
    z: Floats,
    has_signal: Mask,
    is_outlier: Mask,
    unexplained: Floats,
    center_variance: float,
    is_stable: bool,
    freedom: float = np.inf,
) -> Finding:
    """Judge the end of a chart.

    Parameters
    ----------
    z, has_signal, is_outlier : (points,)
        Each point in standard deviations, whether it breaks a rule, and whether its spectrum is a spectral outlier.
    unexplained : (points, t)
        What the calibration's components leave of each treated spectrum.
    center_variance
        Of the centre line itself, in the same units.
    is_stable
        Whether the same samples are scanned again and again, so that only the instrument can have changed.
    freedom
        Of the standard deviation, where it is an estimate.
    """
    latest = slice(-LATEST_SPECTRA, None)
    if len(z) >= LATEST_SPECTRA and is_outlier[latest].mean() > MOST:
        is_common = is_stable or _share_one_pattern(unexplained[latest][is_outlier[latest]])
        was_ordinary = not is_stable or is_outlier[:LATEST_SPECTRA].mean() < MOST
        if was_ordinary:
            return Finding("transfer" if is_common else "new samples", LATEST_SPECTRA)
    noise, limit = 1.0, SHIFT_LIMIT
    if np.isfinite(freedom) and len(z) - 1 > freedom:  # all the runs know the spread better than the first few
        noise = noise_of(z) or 1.0
        limit = scipy.stats.t.isf(scipy.stats.norm.sf(SHIFT_LIMIT), freedom_of(len(z) - 1))
    z = z[-since_return(z / noise) :]
    shifted = latest_shift(z / noise, center_variance, limit)
    points = min(max(shifted, RECENT), len(z))
    if _scatters_too_much(z[-points:], freedom, bool(shifted)):
        return Finding("service" if is_stable else "new samples", points)
    if shifted:
        return Finding(BIAS, shifted)
    return Finding("repeat" if has_signal[latest].any() else "none", min(LATEST_SPECTRA, len(z)))
