"""Where the knots go. Each unbroken stretch of the axis has a B-spline basis of its own."""

from typing import NamedTuple

import numpy as np

from fda_core._base.arrays import Floats
from fda_core.spectra.axis import is_even, stretches

MAX_ORDER = 8  # higher orders make the normal matrix ill-conditioned


class Piece(NamedTuple):
    """The B-spline basis of one unbroken stretch of the axis."""

    part: slice
    order: int
    knots: Floats  # the end knots are repeated `order` times


class KnotPlacer:
    """Divides a basis among the stretches of an ascending axis, in proportion to their points."""

    def __init__(self, axis: Floats) -> None:
        self.axis = axis
        self.parts = stretches(axis)
        self.counts = [part.stop - part.start for part in self.parts]
        self.even = [is_even(axis[part]) for part in self.parts]

    def orders(self, order: int) -> list[int]:
        """Each stretch's order. One too short for `order` takes the highest that leaves a point to spare."""
        return [max(1, min(order, count - 1)) for count in self.counts]

    def smallest(self, order: int) -> int:
        """The fewest functions that a basis of this order can have."""
        return sum(self.orders(order))

    def sizes(self, order: int, size: int) -> list[int]:
        """Each stretch's number of functions: its order, and a share of the rest by its spare points."""
        if len(self.parts) == 1:
            return [size]
        orders = np.array(self.orders(order))
        # Rounding the running total, and not each share, makes the sizes add up.
        running_spare = np.cumsum(self.counts - orders)
        running_share = running_spare / max(running_spare[-1], 1)
        running_extra = np.round(running_share * (size - orders.sum())).astype(int)
        return (orders + np.diff(running_extra, prepend=0)).tolist()

    def pieces(self, order: int, size: int) -> list[Piece]:
        """Each stretch's basis, with `size` functions in all."""
        orders = self.orders(order)
        sizes = self.sizes(order, size)
        pieces = []
        for index, part in enumerate(self.parts):
            knots = _knots(self.axis[part], orders[index], sizes[index], even=self.even[index])
            pieces.append(Piece(part, orders[index], knots))
        return pieces


def _knots(points: Floats, order: int, size: int, *, even: bool) -> Floats:
    """Equally spaced knots on an even stretch. On an uneven one, each interval holds as many points."""
    intervals = size - order + 1
    counts = np.clip(np.arange(1 - order, intervals + order), 0, intervals)
    fractions = counts / intervals
    if len(points) == 1:
        return points[0] + fractions
    has_room = order > 1 or 2 * intervals <= len(points)  # else a rounded axis could leave an interval empty
    if even and has_room:
        return points[0] * (1 - fractions) + points[-1] * fractions
    positions = counts * (len(points) - 1) / intervals  # dividing last, so that a knot on a point is exactly there
    return np.interp(positions, np.arange(len(points)), points)
