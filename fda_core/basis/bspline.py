"""Least-squares B-spline coefficients (Rossi, François, Wertz and Verleysen, 2006)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.interpolate import BSpline

from fda_core._base.checks import axis_or_channels, require_count
from fda_core._base.errors import DataError
from fda_core._base.estimators import checked_input
from fda_core.basis.knots import MAX_ORDER, KnotPlacer
from fda_core.basis.projection import Basis
from fda_core.basis.search import ORDERS, search_bspline


class BSplineBasis(Basis):
    """Replace each spectrum by the coefficients of its best B-spline fit.

    Knots are equally spaced on an even axis and follow the points on an uneven one. No function crosses a gap.

    Parameters
    ----------
    wavelengths : array of shape (m,), optional
        In any order. By default, channel numbers from 1.
    order : int, optional
        The degree plus one: 4 is cubic.
    size : int, optional
        The number of functions. Whichever of `order` and `size` is not given is found by `search_bspline`.

    Attributes
    ----------
    order_, size_ : int
        The values used.
    search_ : BSplineSearch or None
        None where both were given.
    functions_ : array of shape (size_, m)
        Each B-spline on the axis.
    projection_ : array of shape (size_, m)
        The matrix R: coefficients = R @ spectrum.

    Examples
    --------
    >>> from fda_core import load_example
    >>> meat = load_example("tecator")
    >>> basis = BSplineBasis(meat.wavelengths, order=4, size=20)
    >>> basis.fit_transform(meat.values).shape
    (215, 20)
    """

    def __init__(self, wavelengths: ArrayLike | None = None, order: int | None = None, size: int | None = None) -> None:
        self.wavelengths = wavelengths
        self.order = order
        self.size = size

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Build the basis, after a search for the order or size if one was not given.

        Parameters
        ----------
        X : array of shape (n, m)
            Spectra.
        y : ignored

        Returns
        -------
        self

        Examples
        --------
        >>> from fda_core import load_example
        >>> meat = load_example("tecator")
        >>> BSplineBasis(meat.wavelengths, size=20).fit(meat.values).search_.errors.shape
        (1, 3)
        """
        values = checked_input(self, X, fitting=True)
        axis = axis_or_channels(self.wavelengths, values.shape[1])
        self.wavelengths_ = axis
        self.search_ = None
        order = self.order
        size = self.size
        if order is None or size is None:
            orders = ORDERS if order is None else [order]
            sizes = None if size is None else [size]
            self.search_ = search_bspline(values, axis, orders, sizes)
            order = self.search_.order
            size = self.search_.size
        placer = KnotPlacer(np.sort(axis))
        self.order_ = require_count("The spline order", order, low=1, high=MAX_ORDER)
        self.size_ = require_count("The number of B-splines", size, low=placer.smallest(order), high=len(axis))

        self.functions_, self.projection_ = np.zeros((size, len(axis))), np.zeros((size, len(axis)))
        places = np.argsort(axis)  # of the sorted points, in the order given
        first = 0
        for piece in placer.pieces(order, size):
            design = BSpline.design_matrix(placer.axis[piece.part], piece.knots, k=piece.order - 1)
            normal = design.T @ design
            band = [np.pad(normal.diagonal(k), (0, k)) for k in range(piece.order)]
            try:
                inverse = linalg.solveh_banded(band, np.eye(design.shape[1]), lower=True)
            except linalg.LinAlgError as error:
                raise DataError(
                    f"{size} B-splines of order {order} are too many for these {len(axis)} wavelengths. Use fewer."
                ) from error
            own = slice(first, first + design.shape[1])
            self.functions_[own, places[piece.part]] = design.T.toarray()
            self.projection_[own, places[piece.part]] = (design @ inverse).T
            first = own.stop
        return self
