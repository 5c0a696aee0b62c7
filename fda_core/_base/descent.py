"""Damped Newton steps to a minimum within bounds, for the fits whose curvature is cheap to compute."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from fda_core._base.arrays import Floats
from fda_core._base.progress import checkpoint

DAMPING_FACTOR = 3.0
MOST_DAMPING = 1e12  # if a step this short does not help, only rounding error is left
POOR_STEP, GOOD_STEP = 0.3, 0.7  # the fall that a step gave, as a share of what the curvature promised


class Terrain(NamedTuple):
    """An objective at one point. Its gradient and Hessian are computed only if the descent goes on from there."""

    value: float
    derivatives: Callable[[], tuple[Floats, Floats]]


def descend(
    terrain_at: Callable[[Floats], Terrain],
    start: Floats,
    bounds: tuple[Floats, Floats],
    damping: float,
    smallest_fall: float,
) -> Iterator[tuple[Floats, float]]:
    """The parameters and the objective at the start and after each step, until a step promises too small a fall.

    `damping` is added to the first Hessian's diagonal, and then follows how well each step keeps its promise.
    """
    low, high = bounds
    parameters, here = start, terrain_at(start)
    while True:
        yield parameters, here.value
        gradient, hessian = here.derivatives()
        free = ~(((parameters <= low) & (gradient > 0)) | ((parameters >= high) & (gradient < 0)))
        if not free.all():
            gradient, hessian = gradient * free, hessian * np.outer(free, free)
        while True:
            checkpoint()
            _, step, is_indefinite = lapack.dposv(hessian + damping * np.eye(len(start)), -gradient)
            if not is_indefinite:
                promised = (damping * step - gradient) @ step / 2
                if promised < smallest_fall:
                    return
                moved = np.clip(parameters + step, low, high)
                there = terrain_at(moved)
                if there.value < here.value:
                    break
            damping *= DAMPING_FACTOR
            if damping > MOST_DAMPING:
                return
        kept = (here.value - there.value) / promised
        if kept > GOOD_STEP:
            damping /= DAMPING_FACTOR
        elif kept < POOR_STEP:
            damping *= DAMPING_FACTOR
        parameters, here = moved, there
