"""Forward selection for a linear model, by its exact leave-one-out error."""

from collections.abc import Callable

import numpy as np

from fda_core.arrays import Floats, Ints, Mask
from fda_core.grouping import unit_means
from fda_core.progress import checkpoint
from fda_core.scaling import first_best


def forward_path(
    X: Floats, y: Floats, units: Ints, count: int, allowed: Callable[[list[int]], Mask] | None = None
) -> tuple[list[int], Floats]:
    """Up to `count` columns in the order chosen, and the leave-one-out RMSE after each."""
    X, y = unit_means(X, units), unit_means(y, units)
    rest, residual = X - X.mean(axis=0), y - y.mean()
    floor, spare = 1e-10 * np.square(rest).sum(axis=0), np.full(len(y), 1 - 1 / len(y))
    chosen: list[int] = []
    errors = []
    for _ in range(count):
        checkpoint()
        lengths = np.einsum("np,np->p", rest, rest)
        open_ = (lengths > floor) & (allowed(chosen) if allowed else True)
        if not open_.any():
            break
        unit = rest / np.sqrt(np.where(open_, lengths, np.inf))
        trial = (residual[:, None] - unit * (residual @ unit)) / np.maximum(spare[:, None] - unit**2, 1e-9)
        scores = np.where(open_, np.einsum("np,np->p", trial, trial), np.inf)
        best = first_best(scores)
        direction = unit[:, best]
        residual, spare = residual - direction * (residual @ direction), spare - direction**2
        rest -= np.outer(direction, direction @ rest)
        chosen.append(best)
        errors.append(np.sqrt(scores[best] / len(y)))
    return chosen or [0], np.array(errors or [0.0])
