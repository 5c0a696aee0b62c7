"""Greedy searches: forward selection for a linear model, and growing bands in order of relevance."""

import numpy as np

from fda_core.arrays import Floats, Ints, Mask
from fda_core.axis import stretches
from fda_core.scaling import first_best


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


def grow_bands(ranking: Ints, ranges: Mask, axis: Floats, max_bands: int | None, max_coverage: float) -> Ints:
    """Variables in the order taken: always the best-ranked one that keeps the merged bands within the limits.

    `ranges` (variables, m) marks the points of the ascending `axis` that each variable needs. A variable passed
    over for opening one band too many is taken later if a band grows to touch it.
    """
    joined = np.ones(len(axis), dtype=bool)  # to the point before
    joined[[part.start for part in stretches(axis)]] = False
    chosen, waiting, used = [ranking[0]], ranking[1:], ranges[ranking[0]]
    while len(waiting):
        merged = used | ranges[waiting]
        allowed = merged.mean(axis=1) <= max_coverage
        if max_bands is not None:
            allowed &= (merged & ~(np.roll(merged, 1, axis=1) & joined)).sum(axis=1) <= max_bands
        if not allowed.any():
            break
        best = int(allowed.argmax())
        chosen.append(waiting[best])
        waiting, used = np.delete(waiting, best), merged[best]
    return np.array(chosen)
