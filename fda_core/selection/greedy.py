"""Greedy searches: forward selection for a linear model, and growing bands within limits."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fda_core.arrays import Floats, Ints, Mask
from fda_core.axis import stretches
from fda_core.scaling import first_best

WINDOWS = 30
STALL = 0.97  # two more windows must lower the error by this factor


def forward_selection(X: Floats, y: Floats, count: int) -> Ints:
    """Up to `count` columns, each the one that most lowers the squared error of a linear fit."""
    rest, residual = X - X.mean(axis=0), y - y.mean()
    floor = 1e-10 * np.einsum("np,np->p", rest, rest)
    chosen: list[int] = []
    for _ in range(count):
        lengths = np.einsum("np,np->p", rest, rest)
        if not (lengths > floor).any():
            break
        chosen.append(first_best(-np.square(residual @ rest) / np.where(lengths > floor, lengths, np.inf)))
        if not lengths[chosen[-1]] > floor[chosen[-1]]:  # nothing is left to explain
            break
        direction = rest[:, chosen[-1]] / np.sqrt(lengths[chosen[-1]])
        rest -= np.outer(direction, direction @ rest)
    return np.unique(chosen or [0])


@dataclass(frozen=True)
class BandLimits:
    """How many bands there may be on an ascending axis, and what share of its points they may cover."""

    axis: Floats
    max_bands: int | None
    max_coverage: float

    def allow(self, used: Mask) -> Mask:
        """Which of these sets of points, (sets, m), keep within the limits."""
        allowed = used.mean(axis=1) <= self.max_coverage
        if self.max_bands is None:
            return allowed
        continued = np.roll(used, 1, axis=1)
        continued[:, [part.start for part in stretches(self.axis)]] = False
        return allowed & ((used & ~continued).sum(axis=1) <= self.max_bands)


def grow_by_rank(ranking: Ints, ranges: Mask, limits: BandLimits) -> Ints:
    """Variables in the order taken: always the best-ranked one that keeps the merged bands within the limits.

    `ranges` (variables, m) marks the points that each variable needs. A variable passed over for opening one band
    too many is taken later if a band grows to touch it.
    """
    chosen, waiting, used = [ranking[0]], ranking[1:], ranges[ranking[0]]
    while (allowed := limits.allow(used | ranges[waiting])).any():
        best = int(allowed.argmax())
        chosen.append(waiting[best])
        waiting, used = np.delete(waiting, best), used | ranges[waiting[best]]
    return np.array(chosen)


def grow_by_windows(error: Callable[[Ints], float], ranges: Mask, limits: BandLimits) -> tuple[Ints, Floats]:
    """Add whole windows of neighbouring variables, each the one that most lowers `error`, until that stalls.

    Gives the variables in the order taken, and for each the error once its window is in. There are none where no
    window fits within the limits.
    """
    waiting = np.array_split(np.arange(len(ranges)), min(WINDOWS, len(ranges)))
    chosen, errors, steps = np.empty(0, dtype=int), np.empty(0), [np.inf, np.inf]
    while waiting and not steps[-1] > STALL * min(steps[:-2], default=np.inf):
        trials = [np.r_[chosen, window] for window in waiting]
        allowed = limits.allow(np.array([ranges[trial].any(axis=0) for trial in trials]))
        if not allowed.any():
            break
        scores = [error(trial) if fits else np.inf for trial, fits in zip(trials, allowed, strict=True)]
        best = first_best(scores)
        chosen, errors = trials[best], np.r_[errors, np.full(len(waiting.pop(best)), scores[best])]
        steps.append(scores[best])
    return chosen, errors
