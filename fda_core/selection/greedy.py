"""Greedy searches: forward selection and pruning for a linear model, and growing bands within limits."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fda_core._base.arrays import Floats, Ints, Mask, as_columns
from fda_core._base.scaling import first_best
from fda_core.spectra.axis import stretches

NEGLIGIBLE_REMAINDER = 1e-10  # a column with less than this share of its variance left repeats those already chosen
WINDOWS = 30  # each step tries every window, so the cost grows as the square of this
STALL = 0.97  # two more windows must lower the error by this factor


def forward_selection(X: Floats, y: Floats, count: int) -> Ints:
    """Up to `count` columns, each the one that most lowers the squared error of a linear fit."""
    remainders = X - X.mean(axis=0)  # of each column, what the chosen ones do not explain
    centred = as_columns(y - y.mean(axis=0))
    floor = NEGLIGIBLE_REMAINDER * np.einsum("np,np->p", remainders, remainders)
    chosen: list[int] = []
    for _ in range(count):
        squares = np.einsum("np,np->p", remainders, remainders)
        usable = squares > floor
        if not usable.any():
            break
        gains = np.square(centred.T @ remainders).sum(axis=0) / np.where(usable, squares, np.inf)
        best = first_best(-gains)
        chosen.append(best)
        if not usable[best]:  # nothing is left to explain
            break
        direction = remainders[:, best] / np.sqrt(squares[best])
        remainders -= np.outer(direction, direction @ remainders)
    return np.unique(chosen or [0])


def pruning_order(Z: Floats, y: Floats, precision: Floats, samples: float) -> Ints:
    """The columns of `Z` from the most needed to the least, in whole windows of neighbours.

    The model has a weight of prior variance 1 for each column. `precision` is the inverse of its covariance, of which
    Z Zᵀ is a part. Window after window has its weights set to zero, always the one that leaves the highest evidence.
    So a weak region is kept if nothing else can do its work, and a strong one goes if its neighbours can.
    """
    outputs = as_columns(y)
    duals = precision @ outputs
    weights = Z.T @ duals
    covariance = np.eye(Z.shape[1]) - Z.T @ precision @ Z
    misfit = max(float(np.vdot(outputs, duals)), np.finfo(float).tiny)

    def without(window: Ints) -> tuple[float, Floats]:
        """The loss in log evidence but for a constant, and the matrix that standardises the window's weights."""
        variances, axes = np.linalg.eigh(covariance[window[:, None], window])
        variances = np.maximum(variances, NEGLIGIBLE_REMAINDER)
        whitening = (axes / np.sqrt(variances)).T
        rise = np.square(whitening @ weights[window]).sum()
        return samples * np.log1p(rise / misfit) + np.log(variances).sum(), whitening

    left = _windows(Z.shape[1])
    pruned = []
    while left:
        losses, whitenings = zip(*map(without, left), strict=True)
        least = first_best(list(losses))
        window = left.pop(least)
        scores, links = whitenings[least] @ weights[window], whitenings[least] @ covariance[window]
        misfit += np.square(scores).sum()
        weights -= links.T @ scores
        covariance -= links.T @ links
        pruned.append(window)
    return np.concatenate(pruned[::-1])


def _windows(variables: int) -> list[Ints]:
    return np.array_split(np.arange(variables), min(WINDOWS, variables))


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
        previous_used = np.roll(used, shift=1, axis=1)
        previous_used[:, [part.start for part in stretches(self.axis)]] = False  # no band spans a gap
        band_counts = (used & ~previous_used).sum(axis=1)
        return allowed & (band_counts <= self.max_bands)


def grow_by_rank(ranking: Ints, ranges: Mask, limits: BandLimits) -> Ints:
    """Variables in the order taken: always the best-ranked one that keeps the merged bands within the limits.

    `ranges` (variables, m) marks the points that each variable needs. A variable passed over for opening one band
    too many is taken later if a band grows to touch it. There are none where no variable fits within the limits.
    """
    chosen: list[int] = []
    used = np.zeros(ranges.shape[1], dtype=bool)
    waiting = ranking
    while True:
        allowed = limits.allow(used | ranges[waiting])
        if not allowed.any():
            return np.array(chosen, dtype=int)
        best = int(allowed.argmax())
        chosen.append(waiting[best])
        used = used | ranges[waiting[best]]
        waiting = np.delete(waiting, best)


def grow_by_windows(error: Callable[[Ints], float], ranges: Mask, limits: BandLimits) -> tuple[Ints, Floats]:
    """Add whole windows of neighbouring variables, each the one that most lowers `error`, until that stalls.

    Gives the variables in the order taken, and for each the error once its window is in. There are none where no
    window fits within the limits.
    """
    waiting = _windows(len(ranges))
    chosen = np.empty(0, dtype=int)
    variable_errors: list[float] = []
    window_errors: list[float] = []
    while waiting and not _has_stalled(window_errors):
        trials = [np.concatenate([chosen, window]) for window in waiting]
        allowed = limits.allow(np.array([ranges[trial].any(axis=0) for trial in trials]))
        if not allowed.any():
            break
        errors = [error(trial) if fits else np.inf for trial, fits in zip(trials, allowed, strict=True)]
        best = first_best(errors)
        chosen = trials[best]
        window = waiting.pop(best)
        variable_errors += [errors[best]] * len(window)
        window_errors.append(errors[best])
    return chosen, np.array(variable_errors)


def _has_stalled(errors: list[float]) -> bool:
    """Whether the last two windows together have failed to improve on the least error before them."""
    return len(errors) > 2 and errors[-1] > STALL * min(errors[:-2])
