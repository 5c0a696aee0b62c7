"""Making one block, with one axis and one quantity, of the spectra of several files or pieces of a file."""

from collections import Counter
from dataclasses import replace

import numpy as np

from fda_core._base.arrays import Floats, Mask
from fda_core._base.errors import DataError
from fda_core.io.joining.axis import with_ascending_axis
from fda_core.io.joining.quantities import in_one_quantity, refuse_unstated_mix, with_settled_quantity
from fda_core.io.options import ReadOptions
from fda_core.io.parts import Part
from fda_core.io.tables.alignable import can_be_aligned, is_same_axis
from fda_core.notes import reading as notes


def settled(part: Part, options: ReadOptions, file_name: str) -> Part:
    """The part of a file on its final axis and in the quantity that the user gave, with a note for every change."""
    if not part.pieces:
        return with_settled_quantity(with_ascending_axis(part, options), options, file_name)
    pieces = [settled(piece, options, piece.name) for piece in part.pieces]
    whole = merged(pieces, options)
    notices = [*part.notices, *(notice for piece in pieces for notice in piece.notices), *whole.notices]
    return replace(
        part,
        values=whole.values,
        axis=whole.axis,
        unit=whole.unit,
        quantity=whole.quantity,
        is_numbered=whole.is_numbered,
        notices=list(dict.fromkeys(notices)),
        pieces=[],
    )


def merged(parts: list[Part], options: ReadOptions, *, first_leads: bool = False) -> Part:
    """Settled parts one below the other, with the commonest axis and quantity, or with those of the first."""
    standard = parts[0] if first_leads else _with_commonest_axis(parts)
    unit = _check_axes_agree(parts, standard)
    parts, quantity, notices = in_one_quantity(parts, options, first_leads=first_leads)
    shifted = [part for part in parts if not is_same_axis(_axis(part), _axis(standard))]
    is_shared = _shared_points(standard, shifted)
    if shifted:
        names = [part.name for part in shifted]
        notices.append(notes.axes_aligned(names, standard.name, points_left_out=int((~is_shared).sum())))
    aligned = [replace(part, values=_aligned_values(part, _axis(standard), is_shared)) for part in parts]
    refuse_unstated_mix(aligned)
    return Part(
        name="",
        values=np.vstack([part.values for part in aligned]),
        axis=_axis(standard)[is_shared],
        unit=unit,
        is_numbered=standard.is_numbered,
        notices=notices,
        quantity=quantity,
    )


def _axis(part: Part) -> Floats:
    assert part.axis is not None  # a settled part has at least the numbers of its points
    return part.axis


def _with_commonest_axis(parts: list[Part]) -> Part:
    axes = [_axis(part).tobytes() for part in parts]
    commonest, _ = Counter(axes).most_common(1)[0]
    return parts[axes.index(commonest)]


def _check_axes_agree(parts: list[Part], standard: Part) -> str | None:
    """Refuse axes that cannot be aligned, and return the unit of those that state one."""
    first_with_unit = next((part for part in parts if part.unit), standard)
    for part in parts:
        if part.unit not in (None, first_with_unit.unit):
            raise _axes_differ(first_with_unit, part)
        fits = can_be_aligned if part.has_axis and standard.has_axis else is_same_axis
        if not fits(_axis(part), _axis(standard)):
            raise _axes_differ(standard, part)
    return first_with_unit.unit


def _axes_differ(one: Part, other: Part) -> DataError:
    return DataError(
        f"The axes differ too much to be aligned: {_describe_axis(one)}, but {_describe_axis(other)}. Check that "
        "neither is cut off. Read these files apart, or export them with the same range and resolution."
    )


def _describe_axis(part: Part) -> str:
    size = f"{part.name} has {part.points:,} points"
    if not part.has_axis:
        return f"{size} and no axis"
    return f"{size} from {_axis(part)[0]:g} to {_axis(part)[-1]:g} {part.unit or ''}".rstrip()


def _shared_points(standard: Part, shifted: list[Part]) -> Mask:
    """Which points of the standard axis every part covers, to within a tenth of a step."""
    axis = _axis(standard)
    is_shared = np.ones(len(axis), dtype=bool)
    for part in shifted:
        slack = np.median(np.diff(axis)) / 10
        is_shared &= (axis >= _axis(part)[0] - slack) & (axis <= _axis(part)[-1] + slack)
    if not is_shared.any():
        raise DataError(f"The axes share no range: {_describe_axis(standard)}, but {_describe_axis(shifted[0])}.")
    return is_shared


def _aligned_values(part: Part, axis: Floats, is_shared: Mask) -> Floats:
    if is_same_axis(_axis(part), axis):
        return part.values[:, is_shared]
    return np.array([np.interp(axis[is_shared], _axis(part), spectrum) for spectrum in part.values])
