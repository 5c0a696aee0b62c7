"""Least-squares B-spline coefficients (Rossi, François, Wertz and Verleysen, 2006)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.interpolate import BSpline

from fda_core.axis import axis_or_channels
from fda_core.basis.knots import MAX_ORDER, KnotPlacer
from fda_core.basis.projection import Basis
from fda_core.basis.search import ORDERS, search_bspline
from fda_core.checks import checked_input, require_count
from fda_core.errors import DataError


class BSplineBasis(Basis):
    """Replace each spectrum by the coefficients of its best B-spline fit.

    Knots are equally spaced on an even axis and follow the points on an uneven one. No function crosses a gap.

    Parameters
    ----------
    wavelengths : array of shape (m,), optional
    order : int, optional
        The degree plus one: 4 is cubic.
    size : int, optional
        The number of functions. Whichever of `order` and `size` is not given is found by `search_bspline`.

    Attributes
    ----------
    order_, size_ : the values used
    search_ : the `BSplineSearch`, or None where both were given
    projection_, functions_ : see `Basis`
    """

    def __init__(self, wavelengths: ArrayLike | None = None, order: int | None = None, size: int | None = None) -> None:
        self.wavelengths = wavelengths
        self.order = order
        self.size = size

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        values = checked_input(self, X, fitting=True)
        self.wavelengths_ = axis = axis_or_channels(self.wavelengths, values.shape[1])
        order, size, self.search_ = self.order, self.size, None
        if order is None or size is None:
            orders, sizes = ORDERS if order is None else [order], None if size is None else [size]
            self.search_ = search_bspline(values, axis, orders, sizes)
            order, size = self.search_.order, self.search_.size
        placer = KnotPlacer(np.sort(axis))
        self.order_ = require_count("The spline order", order, 1, MAX_ORDER)
        self.size_ = require_count("The number of B-splines", size, placer.smallest(order), len(axis))
        designs = [
            BSpline.design_matrix(placer.axis[piece.part], piece.knots, piece.order - 1)
            for piece in placer.pieces(order, size)
        ]
        try:
            factors = [linalg.cho_factor((design.T @ design).toarray()) for design in designs]
        except linalg.LinAlgError as error:
            raise DataError(
                f"{size} B-splines of order {order} are too many for these {len(axis)} wavelengths. Use fewer."
            ) from error
        functions = [design.T.toarray() for design in designs]
        rank = np.argsort(np.argsort(axis))
        self.functions_ = linalg.block_diag(*functions)[:, rank]
        self.projection_ = linalg.block_diag(*map(linalg.cho_solve, factors, functions))[:, rank]
        return self
