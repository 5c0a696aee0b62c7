"""Finding where a series of errors has changed. Each `z` is in run order, and in standard deviations."""

import numpy as np
import scipy

from fda_core._base.arrays import Floats, Mask
from fda_core._base.scaling import MEDIAN_SIZE, rms

SLIP = 3.0  # standard deviations; one point counts for no more than this
FEWEST_SHIFTED = 4  # points; fewer may be slips with single samples
SHIFT_LIMIT = 3.5  # standard errors. It is high, since the best of many stretches is taken
WILD_RANGE = 4.5  # times the usual moving range; only a step or a bad scan gives one this large
LONGEST_SEARCH = 500  # points, from the latest back


def usual_ranges(ranges: Floats) -> Floats:
    """The differences between neighbours, without those that a step or a bad scan made."""
    sizes = np.abs(ranges)
    return sizes[sizes <= WILD_RANGE * np.median(sizes) / MEDIAN_SIZE]


def noise_of(z: Floats) -> float:
    """The standard deviation from moving ranges, which a step, a drift or a bad scan hardly changes."""
    return rms(usual_ranges(np.diff(z))) / np.sqrt(2) if len(z) > 1 else 0.0


def _local_level(z: Floats) -> Floats:
    return scipy.ndimage.median_filter(z, size=2 * FEWEST_SHIFTED - 1, mode="mirror")


def are_slips(z: Floats) -> Mask:
    """Mark the points that stand far out from those around them."""
    return np.abs(z - _local_level(z)) > WILD_RANGE


def step_in(z: Floats) -> int:
    """How many points come before the plainest step; 0 if there is none."""
    before = np.arange(FEWEST_SHIFTED, len(z) - FEWEST_SHIFTED + 1)
    if not len(before):
        return 0
    sums = np.cumsum(np.where(are_slips(z), _local_level(z), z))
    after = len(z) - before
    step = sums[before - 1] / before - (sums[-1] - sums[before - 1]) / after
    evidence = np.abs(step) / np.sqrt(1 / before + 1 / after)
    return int(before[evidence.argmax()]) if evidence.max() > SHIFT_LIMIT else 0


def since_last_step(z: Floats) -> int:
    """How many of the latest points are on one level."""
    while before := step_in(z):
        z = z[before:]
    return len(z)


def since_return(z: Floats) -> int:
    """How many points count: all, or those since the series plainly came back to zero."""
    if len(z) < 2 * FEWEST_SHIFTED:
        return len(z)
    latest_first = np.clip(z[::-1][:LONGEST_SEARCH], -SLIP, SLIP)
    spread = max(1.0, rms(np.diff(latest_first)) / np.sqrt(2))  # from neighbours, which a shift hardly parts
    sums = np.cumsum(latest_first)
    best, points = SHIFT_LIMIT, len(z)
    for count in range(FEWEST_SHIFTED, len(sums)):
        early = np.arange(1, len(sums) - count + 1)
        before, after = (sums[count:] - sums[count - 1]) / early, sums[count - 1] / count
        evidence = np.abs(before - after) / (spread * np.sqrt(1 / early + 1 / count))
        evidence[(abs(after) > np.abs(before) / 2) | (early < FEWEST_SHIFTED)] = 0
        if evidence.max() > best:
            best, points = evidence.max(), int(count)
    return points


def latest_shift(z: Floats, center_variance: float = 0.0, limit: float = SHIFT_LIMIT) -> int:
    """Over how many of the latest points the series is plainly off zero, and on one level; 0 if it is not."""
    counts = np.arange(1, len(z) + 1)
    means = np.cumsum(np.clip(z[::-1], -SLIP, SLIP)) / counts  # clipped, so that one slip makes no shift
    evidence = np.abs(means) / np.sqrt(1 / counts + center_variance)
    points = int(evidence.argmax()) + 1
    if evidence.max() <= limit or points < FEWEST_SHIFTED:
        return 0
    level = since_last_step(z)
    if level < len(z):
        is_off = abs(np.median(z[-level:])) > abs(means[points - 1]) / 2
        return level if is_off else points
    earlier = z[:-points]
    was_off_too = len(earlier) < FEWEST_SHIFTED or np.median(earlier) / means[points - 1] > 1 / 3
    return len(z) if was_off_too else points


def level_of(z: Floats) -> Mask:
    """Mark the points whose mean is the level of a stretch: all but the slips."""
    return np.abs(z - np.median(z)) <= WILD_RANGE * max(1.0, float(np.median(np.abs(z - np.median(z)))) / MEDIAN_SIZE)
