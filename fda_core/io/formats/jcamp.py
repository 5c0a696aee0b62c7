"""JCAMP-DX files: one spectrum, or several in a LINK block."""

import re
from collections import Counter
from itertools import combinations

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core.io import limits
from fda_core.io.formats import jcamp_checks
from fda_core.io.formats.jcamp_blocks import JcampBlock, each_block
from fda_core.io.formats.jcamp_numbers import read_pairs, read_y_values
from fda_core.io.formats.stated import INTERFEROGRAM, stated_quantity
from fda_core.io.formats.text import decode
from fda_core.io.options import ReadOptions
from fda_core.io.parts import Contents, NoSpectraError, Part, Table
from fda_core.io.tables.pieces import with_quantities
from fda_core.samples import headings as labels
from fda_core.spectra.conversion import can_convert
from fda_core.spectra.quantity import Stated, quantity_of

# A comma in one of these shows that the writer used decimal commas.
FRACTION_LABELS = ("FIRSTX", "LASTX", "FIRSTY", "YFACTOR")
INSPECTED_BYTES = 4000
BYTES_PER_POINT = 8
# A title of these words alone names no sample. One more word, as in "white wine", and it does.
AUXILIARY_WORDS = {"dark", "reference", "ref", "background", "white"}
FILLER_WORDS = {"spectrum", "scan", "signal", "measurement", "current", "standard", "panel", "tile"}

_FIRST_LABEL = re.compile(rb"^[^\w#$]*##\s*(?:TITLE|JCAMP)", re.IGNORECASE | re.MULTILINE)
_TELLING_LABEL = re.compile(rb"##\s*(?:JCAMP|XYDATA|XYPOINTS|DATA ?TYPE|XUNITS)", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


def recognises(content: bytes) -> bool:
    """A byte-order mark, comments or the head of an e-mail may stand before the first label."""
    start = content[:INSPECTED_BYTES].replace(b"\0", b"").replace(b"\r", b"\n")
    return bool(_TELLING_LABEL.search(start) and _FIRST_LABEL.search(start))


def read(content: bytes, options: ReadOptions) -> Contents:
    """Read the blocks as the samples of one part if they are alike, and otherwise as parts to choose from."""
    text, _ = decode(content, options)
    blocks = [block for block in each_block(text) if block.lines]
    if not blocks:
        raise NoSpectraError(
            "It holds no ##XYDATA or ##XYPOINTS block. Peak tables and NTUPLES cannot be read: export each spectrum "
            "as a simple JCAMP-DX file or as CSV."
        )
    left_out = [f"the interferogram {block.title!r}" for block in blocks if _is_interferogram(block)]
    blocks = [block for block in blocks if not _is_interferogram(block)]
    if not blocks:
        raise NoSpectraError(INTERFEROGRAM)
    stated_points = int(sum(abs(block.number("NPOINTS", default=0)) for block in blocks))
    limits.check_limit(stated_points, limits.MAX_CELLS, "points")
    limits.check_unpacked(stated_points * BYTES_PER_POINT, packed=len(content))
    with np.errstate(all="ignore"):
        parts = [_read_spectrum(block) for block in blocks]
    for part in parts:
        part.left_out += left_out
    if len(parts) == 1:
        return Contents(parts)

    titles = [block.title for block in blocks]
    for position, part in enumerate(parts):
        part.name = f"{position + 1}: {titles[position]}"
    first = parts[0]
    if not all(np.array_equal(np.asarray(part.axis), np.asarray(first.axis)) for part in parts):
        first.doubt = "Its blocks have different axes"
        return Contents(parts)
    stated = {part.quantity for part in parts if part.quantity and quantity_of(part.quantity)}
    if not all(can_convert(one, other) for one, other in combinations(filter(None, map(quantity_of, stated)), 2)):
        first.doubt = "Its blocks hold different quantities"
        return Contents(parts)
    together = Part("", np.vstack([part.values for part in parts]), first.axis, first.unit, left_out=left_out)
    together.notices = list({str(notice): notice for part in parts for notice in part.notices}.values())
    if any(titles):
        together.table.add("sample", titles)
    _add_concentrations(together.table, blocks)
    together = with_quantities(together, [part.quantity for part in parts], [f"block {part.name}" for part in parts])
    kinds = {_signal_kind(block) for block in blocks}
    # Under one title, an absorbance and a transmittance are the same measurement twice.
    are_samples = len(set(titles)) == len(titles) and all(kind in stated and not is_blank for kind, is_blank in kinds)
    if len(kinds) == 1 or are_samples:
        return Contents([together])
    first.doubt = "Its blocks are signals of different kinds"
    together.name = "all blocks"
    return Contents([*parts, together])


def _is_interferogram(block: JcampBlock) -> bool:
    return "INTERFEROGRAM" in block.fields.get("DATATYPE", "").upper()


def _signal_kind(block: JcampBlock) -> tuple[Stated | str, bool]:
    """The quantity, and whether the title says that it is not a sample's. A program's name may precede a colon."""
    label = block.fields.get("YUNITS", "")
    words = set(re.findall(r"[^\W\d_]+", block.title.rpartition(":")[2].casefold())) - FILLER_WORDS
    is_auxiliary = bool(words) and words <= AUXILIARY_WORDS
    return stated_quantity(label) or label.casefold(), is_auxiliary


def _add_concentrations(table: Table, blocks: list[JcampBlock]) -> None:
    """One column for each constituent. Where blocks measure it differently, as in % and in ppm, one for each way."""
    of_blocks = [block.concentrations for block in blocks]
    constituents = dict.fromkeys(key for concentrations in of_blocks for key in concentrations)
    limits.check_shape(len(blocks), len(constituents))
    ways = Counter(name for name, _ in constituents)
    for name, measure in constituents:
        heading = f"{name} ({measure})" if ways[name] > 1 and measure else name
        table.add(heading, [concentrations.get((name, measure), "") for concentrations in of_blocks])


def _read_spectrum(block: JcampBlock) -> Part:
    lines = block.lines
    if any("," in block.fields.get(label, "") for label in FRACTION_LABELS):
        lines = {line_number: _DECIMAL_COMMA.sub(".", line) for line_number, line in lines.items()}
    is_evenly_spaced = "++" in block.fields.get("XYDATA", "").replace(" ", "")
    axis: Floats
    if is_evenly_spaced:
        stored, line_starts = read_y_values(lines, stated_points=int(block.number("NPOINTS")))
        _check_count(block, len(stored))
        axis = np.linspace(block.number("FIRSTX"), block.number("LASTX"), len(stored))
        notices = jcamp_checks.check_line_starts(block, axis, line_starts)
    else:
        stored_axis, stored = read_pairs(lines)
        _check_count(block, len(stored))
        axis = stored_axis * block.number("XFACTOR", default=1)
        jcamp_checks.check_axis_ends(block, axis)
        notices = []
    part = Part(
        "",
        stored * block.number("YFACTOR", default=1),
        axis,
        unit=labels.unit_in(block.fields.get("XUNITS", "")),
        notices=notices + jcamp_checks.check_scale(block, stored),
        quantity=stated_quantity(block.fields.get("YUNITS", "")),
    )
    _add_concentrations(part.table, [block])
    return part


def _check_count(block: JcampBlock, points: int) -> None:
    stated_points = int(block.number("NPOINTS", default=points))
    if points != stated_points:
        raise DataError(
            f"The block {block.title!r} has {points:,} points, but its ##NPOINTS is {stated_points:,}. The file "
            "is damaged. Export it again."
        )
