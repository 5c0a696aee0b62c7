"""The `Transfer`: what a calibration does to the spectra of another instrument, and what that costs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy

from fda_core._base.array_api import namespace
from fda_core._base.arrays import Floats, Mask
from fda_core._base.display import Display
from fda_core._base.errors import DataError
from fda_core.calibration.alignment import SPLINE_REACH, interpolated_at
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.calibration.transfer_ways import MIDWAY, WAYS, Line, Ways
from fda_core.notes import Note
from fda_core.spectra.axis import NM_TIMES_WAVENUMBER, cell_widths, describe_axis, is_channel_numbers, stretches
from fda_core.spectra.quantity import Quantity

USUAL_STANDARDS = 10
LEAST_COVER = 0.5  # of the model's points; the ways can make up for a missing end, but not for most of the range
LIKE_THE_FIRST = "spectral outlier: more like the spectra of the first instrument, which need no transfer"
SHOWS_STANDARDS = (
    "Of the transfer's standards, it holds the ids, the mean and two main components, and how the instruments differ "
    "over them all, but nothing that belongs to one of them."
)


@dataclass(frozen=True)
class Resampling:
    """The way that spectra are brought from the `given` axis to the `needed` points of a model's `axis`.

    `given` is in the model's unit and in the order of the spectra's columns, so it may descend.
    """

    given: Floats
    axis: Floats
    needed: Mask

    @classmethod
    def between(cls, given: Floats, given_unit: str | None, axis: Floats, unit: str | None, needed: Mask) -> Self:
        """Nanometres and wavenumbers are converted. Axes that cannot be matched are a `DataError`."""
        both = (
            f"the calibration needs {describe_axis(axis, unit, needed)}, and the new instrument has "
            f"{describe_axis(given, given_unit)}"
        )
        if is_channel_numbers(given, given_unit) or is_channel_numbers(axis, unit):
            if len(given) != len(axis):
                raise DataError(
                    f"Channel numbers do not say where a point lies: {both}. State the axis's ends when reading the "
                    "files."
                )
            return cls(axis, axis, needed)
        if unit and given_unit and unit != given_unit:
            given = NM_TIMES_WAVENUMBER / np.where(given > 0, given, np.nan)
        resampling = cls(given, axis, needed)
        if not np.isfinite(given).all() or resampling.covered.mean() < LEAST_COVER:
            raise DataError(
                f"The instruments share too little of their range: {both}. Check the axis and its unit, or calibrate "
                "on the range that they share."
            )
        return resampling

    @property
    def covered(self) -> Mask:
        """Which of the needed points lie within a step of a given one."""
        given = np.sort(self.given)
        wanted = self.axis[self.needed]
        nearest = np.searchsorted((given[1:] + given[:-1]) / 2, wanted)
        return np.abs(given[nearest] - wanted) <= cell_widths(given)[nearest]

    @property
    def used(self) -> Mask:
        """The given points that are read. The others may hold anything."""
        if np.array_equal(self.given, self.axis):
            return self.needed
        order = np.argsort(self.given)
        first, last = np.searchsorted(self.given[order], self.axis[self.needed][[0, -1]])
        used = np.zeros(len(order), dtype=bool)
        used[order[max(first - SPLINE_REACH, 0) : last + SPLINE_REACH]] = True
        return used

    def apply(self, values: Floats) -> Floats:
        """Spectra (n, given) on the model's whole axis. A point beyond the given ones takes the nearest one's value."""
        if np.array_equal(self.given, self.axis):
            return values
        columns = np.flatnonzero(self.used)
        columns = columns[np.argsort(self.given[columns])]
        given = self.given[columns]
        nearest = np.searchsorted((given[1:] + given[:-1]) / 2, self.axis)
        resampled = np.zeros((len(values), len(self.axis)))
        for part in stretches(given):
            served = self.needed & (nearest >= part.start) & (nearest < part.stop)
            points = given[part]
            wanted = np.clip(self.axis[served], points[0], points[-1])
            resampled[:, served] = interpolated_at(wanted, points, values[:, columns[part]])
        return resampled


@dataclass(frozen=True)
class Move:
    """One move from an instrument to another, for the record. The instruments' names may be empty."""

    source: str
    to: str
    standards: int
    error: float  # the RMS of what it added to held-out predictions
    created: str


@dataclass(frozen=True, eq=False)
class Transfer:
    """How a calibration was moved to another instrument. `Calibration.transferred` makes one.

    Attributes
    ----------
    wavelengths, unit, quantity
        Of the new instrument. New spectra must come on that axis.
    standards : DataFrame
        By sample id: what is predicted from the `source` spectrum, and from the new one `before` and `after` the
        transfer. For `after`, the transfer was fitted without that standard. A file keeps only the ids, so
        these are NaN once it is opened.
    error_before : float
        The RMS difference between the instruments' predictions without this transfer.
    ways : DataFrame
        Each way that was tried: its held-out `error` against the source's predictions, and its `weight` in the blend.
    history : tuple
        Each move since the calibration was fitted, this one last, with its `source`, `to`, `standards` and `error`.
    notes : tuple of Note
        On standards that were not used, and on the axes.

    Examples
    --------
    >>> from fda_core import calibrate, load_example
    >>> meat = load_example("tecator")
    >>> brighter = meat[:10].replace(values=0.95 * meat[:10].values - 0.2)
    >>> transfer = calibrate(meat[:60], "fat", "plsr", "d1").transferred(source=meat[:10], to=brighter).transfer
    >>> transfer.error < transfer.error_before / 5
    True
    """

    wavelengths: Floats
    unit: str | None
    quantity: Quantity | None
    mean_spectrum: Floats  # of the standards, blurred, on that axis
    resampling: Resampling | None  # None where the new instrument gives the readings of filters
    fitted: Ways
    errors: Mapping[str, float]
    weights: Mapping[str, float]
    standards: pd.DataFrame
    error_before: float
    holds_standards: bool  # before format version 3, `fitted` had a row for each, from which it can be rebuilt
    added_distances: Floats  # (3,), what the transfer typically adds to a spectrum's distances
    to_first: Line | None  # None where the spectra do not tell the two instruments apart
    fingerprints: Fingerprints  # of the standards, once moved
    history: tuple[Move, ...]
    notes: tuple[Note, ...]

    @property
    def ways(self) -> pd.DataFrame:
        rows = {WAYS[way]: {"error": self.errors[way], "weight": self.weights[way]} for way in self.weights}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("way")

    @property
    def error(self) -> float:
        """The RMS that all moves so far add to a prediction's error."""
        return float(np.hypot.reduce([step.error for step in self.history]))

    @property
    def has_predictions(self) -> bool:
        """Whether `standards` has more than the ids, which are all that a file keeps."""
        return bool(self.standards["source"].notna().any())

    def apply(self, X: Floats) -> Floats:
        """Spectra (n, m) on the model's axis, as the first instrument would have seen them."""
        return self.fitted.apply(X, self.weights)

    def own_distances(self, distances: Floats) -> Floats:
        """The distances without the transfer's share, which `widened` allows for."""
        return namespace(distances).maximum(distances - self.added_distances, 0.0)

    def widened(self, half_widths: Floats, level: float) -> Floats:
        """Add to each interval, in quadrature, Student's interval for the error of the transfer."""
        freedom = min(step.standards for step in self.history) - 1
        own = scipy.special.stdtrit(freedom, (1 - level) / 2) * self.error
        return namespace(half_widths).sqrt(half_widths**2 + own**2)

    def from_first_instrument(self, moved: Floats) -> Mask:
        """Which of these moved spectra look as if they had been scanned on the first instrument."""
        if self.to_first is None:
            xp = namespace(moved)
            return xp.zeros_like(moved[:, 0], dtype=xp.bool)
        return self.to_first.positions(self.fitted.chain.apply(moved)) > MIDWAY

    def describe(self, display: Display) -> str:
        """Where the calibration came from and what the move costs, in words."""
        sentences = []
        for step in self.history:
            source = f" from {step.source}" if step.source else ""
            sentences.append(
                f"Moved{source} to {step.to or 'another instrument'} on {step.created[:10]}, with {step.standards:,} "
                "standards."
            )
        after = display.with_unit(display.error(self.history[-1].error))
        before = display.with_unit(display.error(self.error_before))
        sentences.append(
            f"The two instruments' predictions differ by {after} (RMS, each standard left out in turn), against "
            f"{before} without the transfer. The intervals allow for that. It takes spectra of the new instrument "
            f"alone, on {describe_axis(self.wavelengths, self.unit)}."
        )
        return " ".join(sentences)
