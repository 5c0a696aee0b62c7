"""How well a few batches tell the error in the next, and intervals that allow for that."""

from dataclasses import replace

import numpy as np
from scipy import stats

from fda_core._base.arrays import Floats, Ints
from fda_core._base.scaling import rms
from fda_core.calibration.intervals import Intervals
from fda_core.samples.groups import group_means, renumbered

FAR_LEVELS = np.array([0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 0.9999])


def freedom_of(errors: Floats, batch_ids: Ints) -> float:
    """Give the degrees of freedom of the errors' RMS, after Satterthwaite: the more the batches differ, the fewer."""
    batch_ids = renumbered(batch_ids)
    squares, sizes = np.square(errors), np.bincount(batch_ids)
    shares = sizes / len(errors)
    deviations = shares * (group_means(squares, batch_ids) - squares.mean())
    seen = np.square(deviations).sum() / (1 - np.square(shares).sum())
    # Two batches mirror each other's bias, and so seem to agree. But a bias is seen only once in each batch.
    biases = group_means(errors, batch_ids)
    scatter = np.square(errors - biases[batch_ids]).sum() / max(len(errors) - len(sizes), 1)
    from_biases = 2 * max(shares @ (biases**2 - scatter / sizes), 0) ** 2 * np.square(shares).sum()
    variance = max(seen, from_biases)
    return float(np.clip(2 * squares.mean() ** 2 / variance, 1, len(errors))) if variance else float(len(errors))


def for_new_batch(intervals: Intervals, freedom: float) -> Intervals:
    """Widen intervals as Student's t widens the normal ones, and carry them on beyond the largest error that was seen.

    Samples of one batch share part of their error, so counting them proves no level. A finite width is of more use.
    """
    beyond = FAR_LEVELS[intervals.highest_level < FAR_LEVELS]
    levels = np.r_[intervals.levels, beyond]
    normal, student = stats.norm.isf((1 - levels) / 2), stats.t.isf((1 - levels) / 2, freedom)
    scores = np.r_[intervals.scores, rms(intervals.scores) * normal[len(intervals.levels) :]] * student / normal
    return replace(intervals, scores=np.maximum.accumulate(scores), levels=levels)
