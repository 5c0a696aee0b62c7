"""B&W Tek text files, from BWSpec and BWRam: settings, and then one row for each pixel of the detector.

Every file has columns for several axes and for every stage of the signal. Those that were not measured are constant.
"""

import re

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core.io.formats import text
from fda_core.io.formats.instrument_text import check_numbers, grid_from, start_of
from fda_core.io.options import ReadOptions
from fda_core.io.parts import Contents, Part
from fda_core.spectra.quantity import Quantity, stated_in

AXIS_UNITS = {"Raman Shift": "cm-1", "Wavelength": "nm", "Wavenumber": "cm-1", "Pixel": None}
# The most finished first.
SIGNALS = ("Absorbance", "%TR", "Dark Subtracted", "Raw data")
IN_COUNTS = ("Dark Subtracted", "Raw data", "Dark", "Reference")
USUAL_SPELLING = {name.casefold(): name for name in (*AXIS_UNITS, *SIGNALS, *IN_COUNTS)}
# Shifts are written for other spectrometers too, from a laser that is not there. Real ones end near 4,000 cm-1.
MAX_RAMAN_SHIFT = 6000

_SIGNATURE = re.compile(r"File\W*Version\W+BW", re.IGNORECASE)
_AXIS_HEADING = re.compile(rf"\b(?:{'|'.join(AXIS_UNITS)})\b", re.IGNORECASE)
_SIGNAL_HEADING = re.compile("|".join(SIGNALS), re.IGNORECASE)
_LAST_PIXEL = re.compile(r"(?:sel_)?pixel_end\W+(\d+)")
_ACQUISITION_NUMBER = re.compile(r" ?#\d+$")


def recognises(content: bytes) -> bool:
    return bool(_SIGNATURE.search(start_of(content)))


def read(content: bytes, options: ReadOptions) -> Contents:
    """Read each signal that was measured as a part, on the evident axis. The first is offered on the others too."""
    columns = _read_columns(text.read_lines(content, options), options)
    measured = [name for name, values in columns.items() if _varies(values)]
    signals = [name for name in SIGNALS if name in measured]
    signals += [name for name in measured if name not in SIGNALS and name not in AXIS_UNITS]
    axes = [name for name in AXIS_UNITS if name in measured]
    if not signals or not axes:
        raise DataError("It holds no measured signal. Export the file again.")
    if axes[0] == "Raman Shift":
        has_reference = signals[0] in ("Absorbance", "%TR")
        if has_reference or np.nanmax(np.abs(columns["Raman Shift"])) > MAX_RAMAN_SHIFT:
            axes.append(axes.pop(0))

    def part_of(signal: str, axis_name: str, name: str) -> Part:
        axis = columns[axis_name][0]
        is_calibrated = ~np.isnan(axis)
        part = Part(name, columns[signal][:, is_calibrated], axis[is_calibrated], AXIS_UNITS[axis_name])
        part.is_numbered = axis_name == "Pixel"
        part.quantity = Quantity.COUNTS if signal in IN_COUNTS else stated_in(signal)
        if not is_calibrated.all():
            part.left_out.append(f"the pixels that have no value under {axis_name!r}")
        return part

    parts = [part_of(signal, axes[0], name=signal) for signal in signals]
    parts += [part_of(signals[0], axis, name=f"{signals[0]} by {axis}") for axis in axes[1:] if axis != "Pixel"]
    return Contents(parts)


def _read_columns(lines: list[str], options: ReadOptions) -> dict[str, Floats]:
    """The columns by heading, each of shape (acquisitions, pixels)."""
    headings_line = next((position for position, line in enumerate(lines) if _are_headings(line)), len(lines))
    grid = grid_from(lines, headings_line, options)
    check_numbers(grid, first_row=1)
    positions: dict[str, list[int]] = {}
    for position, heading in enumerate(grid.texts(0)):
        if not heading:
            raise DataError(f"Its {grid.column_name(position)} has no heading. Export the file again.")
        name = _ACQUISITION_NUMBER.sub("", heading)
        positions.setdefault(USUAL_SPELLING.get(name.casefold(), name), []).append(position)
    columns = {name: grid.numbers[1:, own].T for name, own in positions.items()}
    # The settings give the last pixel of the detector, and that of the selected range.
    stated = min((int(found[1]) for found in map(_LAST_PIXEL.match, lines[:headings_line]) if found), default=0)
    if "Pixel" in columns and columns["Pixel"].max(initial=0) < stated:
        raise DataError(f"The file is cut off before pixel {stated:,}, its stated end. Copy or export it again.")
    return columns


def _are_headings(line: str) -> bool:
    return bool(_AXIS_HEADING.search(line) and _SIGNAL_HEADING.search(line))


def _varies(values: Floats) -> bool:
    return len(np.unique(values[~np.isnan(values)])) > 1
