"""The list of formats.

A file is read by the first entry of `FORMATS` that recognises its content. A new format is one module, with the
functions `recognises` and `read`, and one line in that list. A reader is `guarded` if it hands the file to a library
that could crash, hang, or reserve whatever memory the file asks for.
"""

from collections.abc import Callable
from dataclasses import dataclass

from fda_core.io.formats import (
    agilent,
    asd,
    bwtek,
    excel,
    jcamp,
    matlab,
    omnic,
    opus,
    perkinelmer,
    renishaw,
    spc,
    svc,
    text,
    unreadable,
)
from fda_core.io.guard import guarded
from fda_core.io.options import ReadOptions
from fda_core.io.parts import Contents

Reader = Callable[[bytes, ReadOptions], Contents]


@dataclass(frozen=True)
class Format:
    """One kind of file. `read_tables` reads a file as reference values, for the formats that can hold them."""

    name: str
    recognises: Callable[[bytes], bool]
    read: Reader
    read_tables: Reader | None = None
    is_named_so: Callable[[str, bytes], bool] = lambda name, content: False


FORMATS = (
    Format("unreadable format", unreadable.recognises, unreadable.read, unreadable.read),
    Format("Excel", excel.recognises, guarded(excel.read), guarded(excel.read_tables)),
    Format("MATLAB", matlab.recognises, guarded(matlab.read), guarded(matlab.read_tables)),
    Format("Bruker OPUS", opus.recognises, guarded(opus.read)),
    Format("Thermo OMNIC", omnic.recognises, guarded(omnic.read)),
    Format("PerkinElmer", perkinelmer.recognises, perkinelmer.read),
    Format("Renishaw WiRE", renishaw.recognises, renishaw.read),
    Format("JCAMP-DX", jcamp.recognises, jcamp.read),
    Format("ASD", asd.recognises, asd.read),
    Format("Galactic SPC", spc.recognises, spc.read),
    Format("B&W Tek", bwtek.recognises, bwtek.read),
    Format("SVC", svc.recognises, svc.read),
    Format("Agilent ASP", agilent.recognises, agilent.read, is_named_so=agilent.is_named_so),
    Format("text table", text.recognises, text.read, text.read_tables),
)


def format_of(content: bytes, name: str = "") -> Format:
    """The format of a file. Its name counts only for a format that has no signature."""
    return next(each for each in FORMATS if each.recognises(content) or each.is_named_so(name, content))
