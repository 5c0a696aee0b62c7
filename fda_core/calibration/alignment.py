"""Putting new spectra on a calibration's axis and in its quantity, or refusing to."""

from dataclasses import dataclass

import numpy as np

from fda_core._base.array_api import CHUNK
from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import require_finite
from fda_core._base.errors import DataError
from fda_core._base.wording import with_options
from fda_core.models.instrument import Instrument
from fda_core.notes import Note, with_code
from fda_core.notes import quantities as notes
from fda_core.notes.calibration import interpolated
from fda_core.notes.filters import taken_as_readings
from fda_core.spectra import Spectra
from fda_core.spectra.axis import cell_widths, describe_axis, is_channel_numbers, stretches
from fda_core.spectra.conversion import can_convert, convert
from fda_core.spectra.mismatch import evident_mismatch, typical_spectrum
from fda_core.spectra.quantity import IN_PERCENT, Quantity

SAME_POINT = 1e-3  # of a step: closer points are the same point
COARSEST = 2.5  # times the model's step: further apart, interpolation would invent the detail
SPLINE_DEGREE = 3
SPLINE_REACH = 20  # a spline feels a point this many steps away by less than rounding error
MAX_DECIMALS = 4  # an axis written with more is not told from the exact one
ROUNDING_ERROR = 0.55  # of the last digit: a half, and a little for an axis that was rounded twice
SAME_CENTER = 0.025  # of a filter's width: a heading may round a centre of a 20 nm filter to a whole number
SPARE_COLUMNS = 2  # times the number of filters; a file with so few columns was meant as readings


@dataclass(frozen=True)
class Conversion:
    """The change from the quantity of new spectra to a calibration's. If either is unknown, values stay as they are."""

    source: Quantity | None = None
    target: Quantity | None = None
    note: Note | None = None

    def apply(self, values: Floats, wavelengths: Floats) -> Floats:
        if self.source and self.target:
            return convert(values, wavelengths, self.source, self.target)
        return values


def conversion_to(quantity: Quantity | None, spectra: Spectra, axis: Floats, mean_spectrum: Floats) -> Conversion:
    """How these spectra come to a calibration's quantity. Its mean spectrum on `axis` judges those that state none."""
    given = spectra.quantity
    if quantity:
        _refuse_open_label(quantity, spectra)
    if given and quantity:
        if not can_convert(given, quantity):
            raise DataError(
                f"The calibration was made on {quantity.words}, but the new spectra are {given.words}, which cannot "
                f"be converted to it. Export them as {quantity.words}, or make a calibration on {given.words}."
            )
        note = None if given == quantity else notes.converted_for_calibration(given.words, quantity.words)
        return Conversion(given, quantity, note)

    typical = np.interp(axis, spectra.wavelengths, typical_spectrum(spectra.values), left=np.nan, right=np.nan)
    mismatch = evident_mismatch(typical, mean_spectrum)
    if mismatch and quantity:
        raise DataError(
            with_options(
                f"The calibration was made on {quantity.words}, but the new spectra look like {mismatch.seems}, and "
                "do not say what they are.",
                "Read them with {quantity} set, and they will be converted.",
            )
        )
    return Conversion(note=notes.quantity_unlike_calibration(*mismatch) if mismatch else None)


def _refuse_open_label(quantity: Quantity, spectra: Spectra) -> None:
    """Refuse new spectra whose label is of another kind, or leaves open whether they are dark or fractions."""
    given = spectra.quantity
    if given is None and (unlisted := with_code(spectra.notes, notes.quantity_unlisted)):
        raise DataError(
            f"The calibration was made on {quantity.words}, but the new spectra are labelled "
            f"{unlisted[0].values['label']!r}, which cannot be converted to it. Export them as {quantity.words}."
        )
    if given and IN_PERCENT.get(given) == quantity and with_code(spectra.notes, notes.fractions_assumed):
        raise DataError(
            with_options(
                f"The calibration was made on {quantity.words}. The new spectra state no scale, and may be fractions "
                "or dark samples in percent.",
                f"Read them with {{quantity}} set to {given.value!r} or {quantity.value!r}.",
            )
        )


def _decimals(axis: Floats) -> int | None:
    """How many decimals the axis was written with, or None if it has more than `MAX_DECIMALS`."""
    for decimals in range(MAX_DECIMALS + 1):
        if np.allclose(axis, axis.round(decimals), rtol=0, atol=1e-9):
            return decimals
    return None


def _is_rounding_of(rounded: Floats, exact: Floats) -> bool:
    """Whether an export only dropped digits. Interpolating would then turn the rounding into noise."""
    decimals = _decimals(rounded)
    if decimals is None or len(rounded) <= 2:
        return False
    moves = rounded - exact
    largest_error = ROUNDING_ERROR * 10.0**-decimals
    # Rounding leaves uneven steps and errs both ways, which a true shift does not.
    has_uneven_steps = np.ptp(np.diff(rounded)) > largest_error
    errs_both_ways = abs(moves.mean()) < moves.std()
    return bool(np.abs(moves).max() <= largest_error and has_uneven_steps and errs_both_ways)


class Alignment:
    """How spectra on their own axis come onto the `needed` points of a model's `axis`.

    Making one raises a `DataError` if they cannot. `notes` say that they are converted or interpolated, if they are.
    """

    def __init__(self, spectra: Spectra, axis: Floats, unit: str | None, needed: Mask, conversion: Conversion) -> None:
        given = spectra.wavelengths
        self.conversion = conversion
        self._axis = axis
        self._needed = needed
        self._given = given
        self._needed_text = describe_axis(axis, unit, needed)
        self._given_text = describe_axis(given, spectra.unit)
        if unit and spectra.unit and unit != spectra.unit:
            raise self._refusal("The axis has another unit", f"Export the spectra in {unit}")

        step = cell_widths(axis)[needed]
        one_step = (1 + SAME_POINT) * step
        within_a_step = len(given) == len(axis) and bool((np.abs(given - axis)[needed] <= one_step).all())
        channels = [is_channel_numbers(axis, unit), is_channel_numbers(given, spectra.unit)]
        if any(channels) and not within_a_step:
            raise self._refusal(
                "Channel numbers do not say where a point lies", "State the axis's ends when reading the file"
            )

        midpoints = (given[1:] + given[:-1]) / 2
        nearest = np.searchsorted(midpoints, axis[needed])
        moves = np.abs(given[nearest] - axis[needed])
        only_rounded = within_a_step and (_is_rounding_of(given, axis) or _is_rounding_of(axis, given))
        self._columns = nearest  # the given point to take for each needed one, unless there are `_pieces`
        self._pieces: list[tuple[slice, Mask]] = []
        self.notes: list[Note] = [conversion.note] if conversion.note else []
        if all(channels) or only_rounded:
            self._columns = np.flatnonzero(needed)
        elif (moves > SAME_POINT * step).any():
            # A shifted axis may fall a whole step short at one end; one that was cut may not.
            slack = one_step if within_a_step else one_step / 2
            self._pieces = self._pieces_to_interpolate(nearest, slack, step)
            self.notes.append(interpolated(self._needed_text, self._given_text, float(moves.max())))

    def _refusal(self, cause: str, remedy: str) -> DataError:
        return DataError(
            f"{cause}: the calibration needs {self._needed_text}, and the new spectra have {self._given_text}. "
            f"{remedy}, or make a calibration on their axis."
        )

    def _pieces_to_interpolate(self, nearest: Ints, slack: Floats, step: Floats) -> list[tuple[slice, Mask]]:
        """Each unbroken stretch of the new axis that is of use, and the needed points that it serves."""
        given = self._given
        wanted = self._axis[self._needed]
        pieces = []
        for part in stretches(given):
            served = (nearest >= part.start) & (nearest < part.stop)
            beyond = np.maximum(given[part][0] - wanted, wanted - given[part][-1]) > slack
            if (beyond & served).any():
                raise self._refusal("The axis does not cover the calibration's", "Export the whole range")
            if served.any():
                start = max(part.start, nearest[served][0] - SPLINE_REACH)
                stop = min(part.stop, nearest[served][-1] + SPLINE_REACH + 1)
                pieces.append((slice(start, stop), served))
        if (cell_widths(given)[nearest] > COARSEST * step).any():
            raise self._refusal("The points are too far apart", "Export the spectra at a finer resolution")
        return pieces

    def apply(self, values: Floats) -> Floats:
        """Put spectra on the model's whole axis. Points that it does not need are zero."""
        return self._interpolate(values) if self._pieces else self._take(values)

    def _take(self, values: Floats) -> Floats:
        taken = values if len(self._columns) == values.shape[1] else values[:, self._columns]
        require_finite(taken, self._given[self._columns])
        taken = self.conversion.apply(taken, self._given[self._columns])
        if self._needed.all():
            return np.ascontiguousarray(taken)
        aligned = np.zeros((len(values), len(self._axis)))
        aligned[:, self._needed] = taken
        return aligned

    def _interpolate(self, values: Floats) -> Floats:
        aligned = np.zeros((len(values), len(self._axis)))
        for part, served in self._pieces:
            given = self._given[part]
            columns = np.flatnonzero(self._needed)[served]
            require_finite(values[:, part], given)
            converted = self.conversion.apply(values[:, part], given)
            for start in range(0, len(values), CHUNK):
                rows = slice(start, start + CHUNK)
                aligned[rows, columns] = interpolated_at(self._axis[columns], given, converted[rows])
        return aligned


def are_readings(spectra: Spectra, instrument: Instrument) -> bool:
    """Whether these are far too few points to be spectra for the instrument's filters."""
    points = len(spectra.wavelengths)
    return points <= SPARE_COLUMNS * len(instrument.centers) and points < len(instrument.filters.axis_)


class ReadingsAlignment:
    """How readings, headed by the centres of their filters, come onto a model's axis. They are never interpolated."""

    def __init__(self, readings: Spectra, instrument: Instrument, unit: str | None, conversion: Conversion) -> None:
        given = readings.wavelengths
        centers = instrument.centers
        has_other_unit = unit and readings.unit and unit != readings.unit
        is_same = len(given) == len(centers) and (np.abs(given - centers) <= SAME_CENTER * instrument.widths).all()
        if has_other_unit or not is_same:
            raise DataError(
                f"The calibration needs the readings of the filters at {_listed(centers, unit)}, but the new values "
                f"are at {_listed(given, readings.unit)}. Give one column a filter, headed by its centre, or give "
                "whole spectra."
            )
        self._instrument = instrument
        self.conversion = conversion
        self.notes = [note for note in (taken_as_readings(len(centers)), conversion.note) if note]

    def apply(self, values: Floats) -> Floats:
        centers = self._instrument.centers
        require_finite(values, centers)
        return self._instrument.spectra_reading(self.conversion.apply(values, centers))


def _listed(centers: Floats, unit: str | None) -> str:
    return f"{', '.join(f'{center:g}' for center in centers)} {unit or ''}".rstrip()


def interpolated_at(wanted: Floats, given: Floats, values: Floats) -> Floats:
    """Give spectra (n, given) at the `wanted` points, by a spline through an unbroken stretch of their axis."""
    from scipy.interpolate import make_interp_spline  # slow to import, and seldom needed

    return make_interp_spline(given, values, k=min(SPLINE_DEGREE, len(given) - 1), axis=1)(wanted)
