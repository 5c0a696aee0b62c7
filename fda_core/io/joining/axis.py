"""From the axis that a file gives to one that is strictly ascending, in nm or cm-1."""

from dataclasses import replace

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core._base.wording import with_options
from fda_core.io.options import AmbiguousFileError, ReadOptions
from fda_core.io.parts import Part
from fda_core.notes import Note
from fda_core.notes import reading as notes

NANOMETRES_PER_MICROMETRE = 1000
# Rounding repeats wavelengths all along the axis. Fewer repeats than this are single points given twice.
MIN_ROUNDED_REPEATS = 4
MIN_ROUNDED_SHARE = 1 / 20
# A range that lies this far within another is a second signal, not a second detector.
MAX_OVERLAP_SHARE = 0.8


def with_ascending_axis(part: Part, options: ReadOptions) -> Part:
    """The part on its final axis, with a note for every change."""
    if not part.values.size:
        raise DataError("It holds no spectrum. Export the spectra again.")
    values = part.values
    unit = part.unit
    notices = list(part.notices)
    axis: Floats
    if options.axis_ends:
        axis = np.linspace(*options.axis_ends, part.points)
        if unit == "um":  # the user's ends are not in the file's unit
            unit = None
    elif part.axis is None:
        axis = np.arange(1.0, part.points + 1)
    else:
        axis = part.axis
    if len(axis) != part.points or not np.isfinite(axis).all() or (part.points > 1 and not np.ptp(axis)):
        raise DataError(with_options("Its axis is damaged.", "Export the file again, or set {axis_ends}."))
    is_numbered = not (options.axis_ends or part.has_axis)
    if is_numbered:
        notices.append(notes.points_numbered(part.points))
    if unit == "um" and options.unit != "cm-1":
        axis = np.round(axis * NANOMETRES_PER_MICROMETRE, decimals=9)
        unit = "nm"
        notices.append(notes.micrometres_converted())

    steps = np.diff(axis)
    if (steps < 0).sum() > (steps > 0).sum():
        axis = axis[::-1]
        values = values[:, ::-1]
    if not (np.diff(axis) > 0).all():
        axis = _spread_if_rounded(axis, values, notices)
        axis, values = _drop_overlaps(axis, values, notices)
        axis, values = _sort_and_merge(axis, values, notices)
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
    return replace(part, values=values, axis=axis, unit=options.unit or unit, is_numbered=is_numbered, notices=notices)


def _spread_if_rounded(axis: Floats, values: Floats, notices: list[Note]) -> Floats:
    """Space the points evenly where the wavelengths were rounded more coarsely than the points are spaced."""
    steps = np.diff(axis)
    # A point that is given twice with the same values is a copy, and no sign of rounding.
    repeats = ((steps == 0) & (np.abs(np.diff(values)) > 0).any(axis=0)).sum()
    if (steps < 0).any() or repeats < max(MIN_ROUNDED_REPEATS, MIN_ROUNDED_SHARE * len(axis)):
        return axis
    even = np.linspace(axis[0], axis[-1], len(axis))
    rounding_explains_it = np.abs(even - axis).max() <= 1.01 * steps.max()
    if not rounding_explains_it:
        raise AmbiguousFileError(
            with_options(
                f"{repeats:,} wavelengths are repeated, the first at {axis[np.argmin(steps)]:g}.",
                "Export the axis with more digits, or set {axis_ends}.",
            ),
            option="axis_ends",
        )
    notices.append(notes.axis_spread_evenly(axis[0], axis[-1]))
    return even


def _drop_overlaps(axis: Floats, values: Floats, notices: list[Note]) -> tuple[Floats, Floats]:
    """Where the axis steps back into a range it has covered, as at a change of detector, keep the first range."""
    rising_runs = np.split(np.arange(len(axis)), np.flatnonzero(np.diff(axis) < 0) + 1)
    if _is_shuffled(axis, len(rising_runs)):
        return axis, values
    keep = np.ones(len(axis), dtype=bool)
    ranges = [run for run in rising_runs if len(run) > 1]
    for position, later in enumerate(ranges):
        start, end = axis[later[[0, -1]]]
        for earlier in ranges[:position]:
            low, high = axis[earlier[[0, -1]]]
            is_covered = (axis[later] >= low) & (axis[later] <= high)
            if is_covered.mean() > MAX_OVERLAP_SHARE:
                raise AmbiguousFileError(
                    with_options(
                        f"The axis runs through {start:g} to {end:g} twice.",
                        "Keep one of the two ranges with {spectrum_columns}.",
                    ),
                    option="spectrum_columns",
                )
            if is_covered.any():
                keep[later[is_covered]] = False
                overlap = (max(low, start), min(high, end))
                notices.append(notes.ranges_overlap(overlap, kept=(low, high), points_left_out=is_covered.sum()))
    return axis[keep], values[:, keep]


def _is_shuffled(axis: Floats, rising_runs: int) -> bool:
    """Whether the points are merely out of order: in more runs than there could be detectors, or even once sorted."""
    allowed_if_short = min(4, len(axis) / 2.5)
    allowed_if_long = min(len(axis) / 10, 100)
    sorted_steps = np.diff(np.sort(axis))
    is_even_once_sorted = sorted_steps.max() < 1.1 * sorted_steps.min()
    return bool(rising_runs > max(allowed_if_short, allowed_if_long) or is_even_once_sorted)


def _sort_and_merge(axis: Floats, values: Floats, notices: list[Note]) -> tuple[Floats, Floats]:
    """Sort the points, and replace those of one wavelength by their mean."""
    if (np.diff(axis) < 0).any():
        notices.append(notes.axis_sorted())
    order = np.argsort(axis, kind="stable")
    distinct, starts, counts = np.unique(axis[order], return_index=True, return_counts=True)
    if len(distinct) == len(axis):
        return distinct, values[:, order]
    notices.append(notes.wavelengths_merged(distinct[counts > 1].tolist()))
    sums = np.add.reduceat(values[:, order], starts, axis=1)
    return distinct, sums / counts
