"""Dividing each spectrum by its own size, where the signal's strength varies from scan to scan."""

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.array_api import columns_of, has_values, namespace, row_squares
from fda_core._base.arrays import Band, Floats
from fda_core._base.checks import require_choice
from fda_core._base.errors import DataError, PointError
from fda_core.preprocessing.step import Step
from fda_core.spectra.axis import cell_widths, inside

SIZES = ("area", "norm", "peak")


class Normalise(Step):
    """Divide each spectrum by its area, its norm, or the height of a peak. Take any baseline off first.

    Parameters
    ----------
    by : "area", "norm" or "peak"
        The area is that between the spectrum and zero, and the norm is the root of the sum of squares. The peak is
        the highest point.
    band : (low, high), optional
        Where that size is taken, such as around the peak of an internal standard. By default, everywhere.
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Examples
    --------
    >>> Normalise("peak", (1000, 1002), wavelengths=[1000, 1002, 1004]).fit_transform([[1, 2, 8]])
    array([[0.5, 1. , 4. ]])
    """

    whole_spectrum = True
    refuses_values = True

    def __init__(self, by: str = "area", band: Band | None = None, *, wavelengths: ArrayLike | None = None) -> None:
        super().__init__(wavelengths=wavelengths)
        self.by = by
        self.band = band

    def prepare(self, axis: Floats) -> None:
        super().prepare(axis)
        require_choice("What to normalise by", self.by, SIZES)
        self._used = np.ones(len(axis), dtype=bool)
        if self.band is not None:
            if np.shape(self.band) != (2,):
                raise DataError(f"The range to normalise by must be two wavelengths, but it is {self.band!r}.")
            self._used = inside(self.band, axis)
            if not self._used.any():
                raise DataError(
                    f"There is no point {self._where()} to normalise by. Choose a range between {axis.min():g} and "
                    f"{axis.max():g}."
                )
        order = np.argsort(axis)
        self._widths = cell_widths(axis[order])[np.argsort(order)]

    def _sizes(self, X: Floats) -> Floats:
        xp, values = namespace(X), columns_of(X, np.flatnonzero(self._used))
        if self.by == "area":
            return abs(values) @ self._widths[self._used]
        return xp.sqrt(row_squares(values)) if self.by == "norm" else xp.max(values, axis=1)

    def apply(self, X: Floats) -> Floats:
        sizes = self._sizes(X)
        if self.by == "peak" and has_values(X) and (sizes <= 0).any():
            problem = f"has no peak above zero {self._where()} to normalise by. Choose another, or leave it out."
            raise PointError(int(np.argmax(sizes <= 0)), problem)
        # As in SNV, a spectrum of nothing stays zero. One with no peak has no result, since an export cannot refuse it.
        return X / namespace(X).where(sizes > 0, sizes, np.nan if self.by == "peak" else np.inf)[:, None]

    def _where(self) -> str:
        return "overall" if self.band is None else f"from {min(self.band):g} to {max(self.band):g}"

    def describe(self) -> str:
        return f"normalised by its {self.by}" + ("" if self.band is None else f" {self._where()}")
