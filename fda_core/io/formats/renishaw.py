"""Renishaw WiRE files (.wdf): one spectrum, a series or a map."""

import io

import numpy as np

from fda_core._base.errors import DataError
from fda_core.io import limits
from fda_core.io.options import ReadOptions
from fda_core.io.parts import Contents, Part
from fda_core.spectra.quantity import Quantity

BLOCK_HEADER_BYTES = 16


def recognises(content: bytes) -> bool:
    return content.startswith(b"WDF1") and b"\0" in content[:BLOCK_HEADER_BYTES]


def read(content: bytes, options: ReadOptions) -> Contents:
    """Read the spectra that were collected, which are fewer than planned if the measurement was stopped."""
    from wdf import Wdf, WdfDataUnit, WdfFlags  # slow to import

    units = {WdfDataUnit.RamanShift: "cm-1", WdfDataUnit.Nanometre: "nm", WdfDataUnit.Micron: "um"}
    data = _data_block(content)
    file = Wdf()
    file.open_fd(io.BytesIO(content))
    header = file.hdr
    if header.flags & (WdfFlags.XYXY | WdfFlags.Multitrack) or header.npoints != header.xlistcount:
        raise DataError("It holds an image, or spectra with several axes. In WiRE, save the spectra as text.")
    limits.check_shape(header.ncollected, header.npoints)
    values = np.frombuffer(data, "<f4", count=header.ncollected * header.npoints)
    axis = file.xlist()
    part = Part(
        "",
        values.reshape(header.ncollected, header.npoints),
        np.array(axis),
        unit=units.get(axis.units),
        quantity=Quantity.COUNTS if header.units_ == WdfDataUnit.Counts.value else None,
    )
    if header.ncollected < header.nspectra:
        part.left_out.append(f"{header.nspectra - header.ncollected:,} spectra that were planned but not measured")
    return Contents([part])


def _data_block(content: bytes) -> memoryview:
    """The values of the spectra. The blocks are checked on the way: the library loops on one that has no size."""
    from wdf import WdfBlock, WdfBlockId

    stream = io.BytesIO(content)
    bodies: dict[int, memoryview] = {}
    while not (WdfBlockId.DATA in bodies and WdfBlockId.XLIST in bodies):
        block = WdfBlock.fromstream(stream)
        end = block.position + block.size
        if block.size < BLOCK_HEADER_BYTES or end > len(content):
            raise DataError("The file is damaged or cut off. Copy or save it again.")
        bodies.setdefault(block.id, memoryview(content)[stream.tell() : end])
        stream.seek(end)
    return bodies[WdfBlockId.DATA]
