"""What a file's own codes say that it holds."""

import bz2
import gzip
import lzma
import struct

import numpy as np
import pytest

from fda_core import DataError
from fda_core.io import inspect_spectra, read_spectra
from tests.io.examples import AXIS, VALUES, assert_spectra, single, upload
from tests.io.formats.instruments import asd, jcamp, opus, sp, spa, spc, spg

ROW = VALUES[0]


def asp(*, count=40, axis=AXIS, types=(3, 2), resolution=4, comment=(), delimiter="\r\n"):
    header = delimiter.join(map(str, [count, axis[0], axis[-1], *types, resolution]))
    return upload("\n".join([header, *comment, delimiter.join(map(str, ROW))]) + "\n", "leaf.asp")


@pytest.mark.parametrize(
    ("types", "unit", "quantity"),
    [
        ((3, 2), "nm", "absorbance"),
        ((13, 4), "cm-1", "counts"),
        ((1, 128), "cm-1", "transmittance"),
        ((0, 0), None, None),
    ],
)
def test_asp_types(types, unit, quantity):
    spectra = read_spectra(asp(types=types))
    assert_spectra(spectra, ROW)
    assert (spectra.unit, spectra.quantity) == (unit, quantity)


@pytest.mark.parametrize(
    "form",
    [
        {"resolution": 0.5},
        {"resolution": 0},
        {"count": 0},
        {"comment": ["'Ann's leaf, 2 mm"]},
        {"comment": ["'2024"]},
        {"comment": ["dry leaf"]},
        {"delimiter": ","},
        {"delimiter": " ", "comment": ["'dry leaf"]},
        {"axis": AXIS - 1150, "types": (13, 4)},
    ],
    ids=str,
)
def test_forms_of_asp(form):
    assert_spectra(read_spectra(asp(**form)), ROW, form.get("axis", AXIS))


def test_asp_in_micrometres():
    assert_spectra(read_spectra(asp(axis=AXIS / 1000, types=(2, 2))), ROW)


def test_sp_whose_settings_misstate_their_size():
    content = sp(ROW, tail=struct.pack("<HI", 35714, 2) + bytes(2) + struct.pack("<HI", 0, 29970) + bytes(20))
    assert_spectra(read_spectra(upload(content)), ROW)
    with pytest.raises(DataError, match="cut off"):
        read_spectra(upload(content[:-60]))


def test_an_omnic_group_is_of_one_type():
    assert_spectra(read_spectra(upload(spg(VALUES[:3], [12, 12, 12]))), VALUES[:3])
    with pytest.raises(DataError, match=r"log\(1/R\), but number 3 holds a single beam"):
        read_spectra(upload(spg(VALUES[:3], [12, 12, 15])))


INTERFEROGRAMS = {
    "spc": upload(spc(VALUES[:1], y_type=1)),
    "spa": upload(spa(ROW, y_type=22, x_type=2)),
    "asp": asp(types=(22, 1)),
    "jcamp": upload(jcamp("1 4 -9 5", 3, extra="##DATA TYPE=INFRARED INTERFEROGRAM\n")),
}


@pytest.mark.parametrize("name", INTERFEROGRAMS)
def test_an_interferogram_is_no_spectrum(name):
    with pytest.raises(DataError, match="only an interferogram"):
        read_spectra(INTERFEROGRAMS[name])


def test_an_interferogram_beside_a_spectrum_is_named():
    file = upload(jcamp("1 4 5 6", 3).encode() + b"\n" + INTERFEROGRAMS["jcamp"].content)
    spectra = read_spectra(file)
    assert spectra.values.tolist() == [[4, 5, 6]]
    assert any("the interferogram" in note for note in spectra.notes)


def test_atr_units_are_named_and_kept_from_absorbance():
    atr = upload(opus((0x400F, ROW)), "a.0")
    assert "ATR units" in str(read_spectra(atr).notes[0])
    with pytest.raises(DataError, match="ATR units"):
        read_spectra([atr, upload(opus((0x100F, VALUES[1])), "b.0")])


@pytest.mark.parametrize("has_report", [False, True])
def test_asd_applies_the_reflectance_of_its_panel(has_report):
    def array(item):
        return struct.pack("<HII", 1, 1, 0) + item if has_report else bytes(2)

    name = struct.pack("<H", 3) + b"fat"
    classifier = bytes(2) + name * 20 + struct.pack("<H", has_report) + array(name * 2 + bytes(92))
    variables = struct.pack("<HH", 0, has_report) + array(name) + array(bytes(4))
    panel = np.linspace(0.99, 0.94, 40)
    calibrations = struct.pack("<BB28xB28x", 2, 2, 0) + np.ones(40).tobytes() + panel.tobytes()
    file = upload(asd(ROW, kind=1) + classifier + variables + calibrations)
    reading = inspect_spectra(file)
    assert_spectra(reading.spectra, ROW * panel)
    assert "panel_applied" in [note.code for note in reading.notices]
    assert_spectra(read_spectra(file, part="relative reflectance"), ROW)


@pytest.mark.parametrize("as_jcamp", [False, True])
def test_exact_repeats_leave_the_axis_as_it_is(as_jcamp):
    axis = np.round(np.geomspace(900, 1700, 40), 2)
    points = np.sort([*range(40), *range(2, 40, 4)])
    pairs = "\n".join(f"{axis[point]}, {ROW[point]}" for point in points)
    content = jcamp(pairs, len(points), 900, 1700, "XYPOINTS=(XY..XY)") if as_jcamp else pairs + "\n"
    assert_spectra(read_spectra(upload(content)), ROW, axis)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("start", [b"RDX3\n", b""])
def test_r_data_is_named(pack, start):
    with pytest.raises(DataError, match="R data"):
        read_spectra(upload(pack(start + b"X\n\0\0\0\3\0\4\3\1" + bytes(50))))


def test_other_packed_files_are_archives():
    with pytest.raises(DataError, match="Unpack it"):
        read_spectra(upload(lzma.compress(b"1100,0.4\n")))


@pytest.mark.parametrize("delimiter", ["\r\n", ",", " "])
@pytest.mark.parametrize("count", [0, 40])
def test_asp_without_types_or_resolution(count, delimiter):
    assert_spectra(read_spectra(asp(count=count, types=(0, 0), resolution=0, delimiter=delimiter)), ROW)


@pytest.mark.parametrize("delimiter", ["\r\n", ","])
def test_asp_whose_header_is_all_zeros(delimiter):
    file = asp(count=0, axis=(0, 0), types=(0, 0), resolution=0, delimiter=delimiter)
    assert_spectra(read_spectra(file), ROW, range(1, 41))


def test_a_table_that_is_named_asp_is_a_table():
    assert_spectra(read_spectra(single("leaf.asp")), ROW)


def test_asp_without_types_that_is_cut_off():
    with pytest.raises(DataError, match="states 50 points, but holds 40"):
        read_spectra(asp(count=50, axis=(4000, 650), types=(0, 0), resolution=0))


def test_a_spectrum_that_is_padded_with_zeros_is_no_asp():
    padded = [0] * 6 + ROW.tolist()
    assert read_spectra(upload([[value] for value in padded])).values.tolist() == [padded]


@pytest.mark.parametrize(
    ("ends", "types", "axis"),
    [
        ((0, 3900), (0, 0), range(0, 4000, 100)),
        ((-100, 3800), (13, 4), range(-100, 3900, 100)),
        ((1.1, 1.178), (2, 2), AXIS),
        ((0, 0), (3, 2), range(1, 41)),
    ],
)
def test_asp_that_leaves_its_count_open(ends, types, axis):
    assert_spectra(read_spectra(asp(count=0, axis=ends, types=types, resolution=0)), ROW, axis)
