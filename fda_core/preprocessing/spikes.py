"""Removing the spikes that cosmic rays leave in Raman spectra."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats, Mask
from fda_core._base.checks import require_count
from fda_core._base.errors import DataError
from fda_core.preprocessing.step import Step
from fda_core.spectra.axis import stretches

WIDEST = 15  # points
NOISE_BLOCK = 50  # points whose steps give one estimate of the noise
SHOULDER = 3.0  # times the noise: a point beside a spike that stands out this much belongs to it
SMALLEST_NOISE = 0.1  # of the mean step, where rounding has made most steps zero
TIED_SHARE = 0.25  # of the steps in a block: with so many at zero, the values are a few counts, or coarsely rounded
FEWEST_COUNTS = 12  # steps that are not zero; fewer may be the flanks of spikes on a flat line


class Despike(Step):
    """Replace each narrow upward spike by a straight line between its neighbours. All other points stay as they are.

    A spike stands above the running median by many times the usual step from point to point there. The flanks of a
    real peak are steep too, so a peak that is at least twice `width` wide at half height stays.

    Parameters
    ----------
    width : int
        The most points that a spike has.
    threshold : float
        How many usual steps it must stand out.
    spare_counts : bool
        Where the values are a few counts, take the usual step as at least one count. Without that, much of such noise
        is taken for spikes, as it is by calibrations from format versions 1 and 2.
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in.

    Examples
    --------
    >>> spectrum = [1, 2, 3, 4, 5, 90, 7, 8, 9, 10, 11]
    >>> Despike().fit_transform([spectrum])[0, 4:7]
    array([5., 6., 7.])
    """

    whole_spectrum = True  # what counts as a spike depends on the noise far around it
    is_exportable = False

    def __init__(
        self, width: int = 3, threshold: float = 8.0, *, spare_counts: bool = True, wavelengths: ArrayLike | None = None
    ) -> None:
        super().__init__(wavelengths=wavelengths)
        self.width = width
        self.threshold = threshold
        self.spare_counts = spare_counts

    def prepare(self, axis: Floats) -> None:
        super().prepare(axis)
        require_count("The width of a spike", self.width, 1, WIDEST)
        if not isinstance(self.threshold, int | float) or not SHOULDER <= self.threshold < np.inf:
            raise DataError(f"The threshold for spikes must be at least {SHOULDER:g}, but it is {self.threshold!r}.")
        order = np.argsort(axis)
        self._parts = [order[part] for part in stretches(axis[order]) if part.stop - part.start > 2 * self.width]

    def _spikes(self, X: Floats) -> Mask:
        """Mark the points that belong to spikes, in spectra (n, m) on one unbroken stretch."""
        heights = X - scipy.ndimage.median_filter(X, size=(1, 2 * self.width + 1), mode="mirror")
        steps = np.abs(np.diff(X, axis=1))
        noise = _noise(steps, self.spare_counts)
        spikes = heights > self.threshold * noise
        rows, points = np.nonzero(spikes)
        reach = 2 * self.width
        around = np.pad(steps, ((0, 0), (reach, reach)), mode="symmetric")
        flanks = np.median(around[rows[:, None], points[:, None] + np.arange(2 * reach)], axis=1)
        spikes[rows, points] = heights[rows, points] > self.threshold * flanks
        return scipy.ndimage.binary_dilation(spikes, np.ones((1, 3), dtype=bool)) & (heights > SHOULDER * noise)

    def apply(self, X: Floats) -> Floats:
        cleaned = X.copy()
        for columns in self._parts:
            spikes = self._spikes(X[:, columns])
            axis = self.wavelengths_[columns]
            for row in np.flatnonzero(spikes.any(axis=1)):
                spike = spikes[row]
                cleaned[row, columns[spike]] = np.interp(axis[spike], axis[~spike], X[row, columns[~spike]])
        return cleaned

    def describe(self) -> str:
        return "spike removal"


def _one_count(steps: Floats) -> float:
    """The usual size of the smallest steps of one spectrum. Noise is no less, though its median step may be zero."""
    moves = steps[steps > 0]
    return float(np.quantile(moves, 0.25)) if len(moves) >= FEWEST_COUNTS else 0.0


def _noise(steps: Floats, spare_counts: bool) -> Floats:
    """Estimate the noise at each point (n, m) as the median of the steps (n, m - 1) in its block."""
    blocks = np.array_split(steps, max(steps.shape[1] // NOISE_BLOCK, 1), axis=1)
    medians = np.column_stack([np.median(block, axis=1) for block in blocks])
    if spare_counts:
        are_tied = np.column_stack([np.mean(block == 0, axis=1) >= TIED_SHARE for block in blocks])
        for row in np.flatnonzero(are_tied.any(axis=1)):
            medians[row, are_tied[row]] = np.maximum(medians[row, are_tied[row]], _one_count(steps[row]))
    sizes = [block.shape[1] for block in blocks]
    sizes[-1] += 1
    return np.maximum(np.repeat(medians, sizes, axis=1), SMALLEST_NOISE * steps.mean(axis=1, keepdims=True))
