"""Repeat scans: a few samples, each scanned under several conditions, such as temperatures or instruments."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.errors import DataError, PointError
from fda_core.notes import Note
from fda_core.notes.methods import repeats_unpaired
from fda_core.spectra.axis import cell_widths, describe_axis, is_channel_numbers
from fda_core.spectra.conversion import can_convert, convert
from fda_core.spectra.quantity import Quantity

SAME_POINT = 0.1  # of a step, which allows for an axis that an export has rounded
ABSENT = -1


def columns_at(wanted: Floats, given: Floats) -> Ints:
    """Give the position of each `wanted` wavelength on the ascending `given` axis, or `ABSENT`."""
    nearest = np.searchsorted((given[1:] + given[:-1]) / 2, wanted)
    return np.where(np.abs(given[nearest] - wanted) <= SAME_POINT * cell_widths(given)[nearest], nearest, ABSENT)


@dataclass(frozen=True, eq=False, repr=False)
class RepeatScans:
    """Scans that `repeat_scans` has paired, for `EPO`.

    Attributes
    ----------
    values : array of shape (n, m)
    wavelengths, unit, quantity
        As in `Spectra`.
    labels : tuple of n str
        The sample of each scan.
    by : str or None
        The column that gave the labels, or None for the sample ids.
    files : tuple of tuples of str
        The files behind each source, by which a script reads them again. Empty if any was given as `Spectra`.
    unpaired : tuple of str
        The samples that were dropped, for having a single scan.
    held_out : tuple of str
        The samples that a fit must not learn from, since it is judged on them.
    """

    values: Floats
    wavelengths: Floats
    unit: str | None
    quantity: Quantity | None
    labels: tuple[str, ...]
    by: str | None = None
    files: tuple[tuple[str, ...], ...] = ()
    unpaired: tuple[str, ...] = ()
    held_out: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"RepeatScans({len(self.labels)} scans of {len(self.samples)} samples)"

    @property
    def samples(self) -> list[str]:
        """The labels, each once."""
        return list(dict.fromkeys(self.labels))

    @property
    def notes(self) -> tuple[Note, ...]:
        return (repeats_unpaired(self.unpaired),) if self.unpaired else ()

    def in_quantity(self, quantity: Quantity) -> Self:
        """Convert the scans to the quantity of the spectra. Those that state none stay as they are."""
        if self.quantity in (None, quantity):
            return self
        assert self.quantity
        if not can_convert(self.quantity, quantity):
            raise DataError(
                f"The repeat scans are {self.quantity.words}, which cannot be converted to the {quantity.words} of the "
                f"spectra. Export them as {quantity.words}."
            )
        try:
            values = convert(self.values, self.wavelengths, self.quantity, quantity)
        except PointError as error:
            raise DataError(f"A repeat scan of sample {self.labels[error.row]} {error.problem}") from None
        return replace(self, values=values, quantity=quantity)

    def on_axis(self, axis: Floats, needed: Mask) -> Floats:
        """Give the scans on this axis, of which they must have the `needed` points. Others may be NaN."""
        given = self.wavelengths
        is_numbered = is_channel_numbers(axis, None) or is_channel_numbers(given, self.unit)
        goes_by_position = is_numbered and len(given) == len(axis)
        columns = np.argsort(np.argsort(axis)) if goes_by_position else columns_at(axis, given)
        if (columns[needed] == ABSENT).any():
            order = np.argsort(axis)
            raise DataError(
                f"The repeat scans have {describe_axis(given, self.unit)}, but EPO needs them at each point of the "
                f"spectra: {describe_axis(axis[order], None, needed[order])}. Export them on that axis, or crop the "
                "spectra to the range that both have."
            )
        return np.where(columns == ABSENT, np.nan, self.values[:, columns])
