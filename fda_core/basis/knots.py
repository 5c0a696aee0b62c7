"""Where the knots go. Each unbroken stretch of the axis has a B-spline basis of its own."""

from typing import NamedTuple

import numpy as np

from fda_core.arrays import Floats
from fda_core.axis import is_even, stretches

MAX_ORDER = 8


class Piece(NamedTuple):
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
        """A stretch too short for this order takes the highest that leaves a point to spare."""
        return [max(1, min(order, count - 1)) for count in self.counts]

    def smallest(self, order: int) -> int:
        return sum(self.orders(order))

    def sizes(self, order: int, size: int) -> list[int]:
        if len(self.parts) == 1:
            return [size]
        orders = np.array(self.orders(order))
        room = np.cumsum(self.counts - orders)
        extra = np.round(room / max(room[-1], 1) * (size - orders.sum())).astype(int)
        return (orders + np.diff(extra, prepend=0)).tolist()

    def pieces(self, order: int, size: int) -> list[Piece]:
        pieces = []
        for part, even, degree, count in zip(
            self.parts, self.even, self.orders(order), self.sizes(order, size), strict=True
        ):
            points = self.axis[part]
            intervals = count - degree + 1
            share = np.clip(np.arange(1 - degree, intervals + degree), 0, intervals) / intervals
            if len(points) == 1:
                knots = points[0] + share
            elif even:
                knots = points[0] * (1 - share) + points[-1] * share
            else:  # as many points in each interval
                knots = np.interp(share * (len(points) - 1), np.arange(len(points)), points)
            pieces.append(Piece(part, degree, knots))
        return pieces
