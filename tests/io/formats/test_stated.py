"""What instruments' files state beside their values: signals, axes, quantities and checks."""

import struct

import numpy as np
import pytest

from fda_core import DataError
from fda_core.io import AmbiguousFileError, ReadOptions, inspect_spectra, read_spectra
from fda_core.io.formats.registry import format_of
from fda_core.spectra.quantity import quantity_of
from tests.io.examples import AXIS, VALUES, assert_spectra, upload
from tests.io.formats.instruments import BINARY, TEXT, asd, bwtek, jcamp, linked, opus, sp, spa, spc, wdf

ROW = VALUES[0]


@pytest.mark.parametrize("name", TEXT)
@pytest.mark.parametrize(("decimal", "encoding"), [(".", "ascii"), (",", "utf-16")])
def test_text_formats_by_content(name, decimal, encoding):
    spectra = read_spectra(upload(TEXT[name].replace(".", decimal).encode(encoding), "leaf.txt"))
    assert_spectra(spectra, ROW)
    assert list(spectra.samples.index) == ["leaf"]
    assert spectra.unit == ("nm" if name == "sig" else "cm-1")


@pytest.mark.parametrize("name", TEXT)
def test_cut_off_text_formats(name):
    with pytest.raises(DataError, match="cut off"):
        read_spectra(upload(TEXT[name][:-20]))


def test_an_asp_header_is_known_by_its_values():
    lines = TEXT["asp"].split()
    assert_spectra(read_spectra(upload([[f"{float(line):.6e}"] for line in lines])), ROW)
    with pytest.raises(DataError, match="Agilent"):
        read_spectra(upload([[line] for line in lines[1:]]))


def test_a_column_of_counts_is_no_asp_file():
    counts = [500, 620, 510, 480, 490, 495, *range(500, 540)]
    assert read_spectra(upload([[count] for count in counts])).values.tolist() == [counts]


def test_bwtek_takes_the_wavelength_where_the_spectrum_is_not_raman():
    assert_spectra(read_spectra(upload(bwtek(ROW, absorbance=VALUES[1]))), VALUES[1], AXIS / 2)
    assert_spectra(read_spectra(upload(bwtek(ROW, shifts=-20 * AXIS))), ROW, AXIS / 2)
    assert_spectra(read_spectra(upload(bwtek(ROW)), part="Dark Subtracted by Wavelength"), ROW, AXIS / 2)


def test_a_stopped_map_gives_the_spectra_that_were_measured():
    reading = inspect_spectra(upload(wdf(VALUES, planned=9)))
    assert_spectra(reading.spectra)
    assert "3 spectra" in reading.left_out[0]


def test_a_wdf_block_without_a_size_does_not_hang():
    content = bytearray(BINARY["wdf"])
    content[520:528] = bytes(8)
    with pytest.raises(DataError, match="damaged"):
        read_spectra(upload(bytes(content)))


@pytest.mark.parametrize(
    ("content", "quantity"),
    [
        (jcamp("1 1 2 3", 3, extra="##YUNITS=A\n"), "absorbance"),
        (jcamp("1 1 2 3", 3, extra="##YUNITS=KUBELKA-MUNK\n"), "kubelka-munk"),
        (jcamp("1 1 2 3", 3, extra="##YUNITS=ARBITRARY UNITS\n"), None),
        (BINARY["opus"], "absorbance"),
        (opus((0x140F, ROW)), "transmittance"),
        (opus((0x300F, ROW)), "reflectance"),
        (opus((0x407, ROW)), "counts"),
        (spc(VALUES, y_type=128), "transmittance"),
        (spc(VALUES, y_type=10), "absorbance"),
        (spc(VALUES), None),
        (spa(ROW), "absorbance"),
        (spa(ROW, y_type=12), "absorbance"),
        (spa(ROW, y_type=16), "transmittance-percent"),
        (asd(ROW), "reflectance"),
        (asd(ROW, kind=6), "transmittance"),
        (asd(ROW, kind=8), "absorbance"),
        (sp(ROW), "transmittance-percent"),
        (sp(ROW, label=b"A"), "absorbance"),
        (BINARY["wdf"], "counts"),
        (TEXT["sig"], "reflectance-percent"),
        (TEXT["bwtek"], "counts"),
    ],
    ids=range(21),
)
def test_the_stated_quantity(content, quantity):
    content = upload(content).content
    assert quantity_of(format_of(content).read(content, ReadOptions()).parts[0].quantity) == quantity


def test_asd_files_give_what_their_kind_says():
    assert_spectra(read_spectra(upload(asd(ROW, kind=6))), ROW)
    assert_spectra(read_spectra(upload(asd(ROW, kind=8))), -np.log10(ROW))


def test_a_logarithmic_opus_axis():
    spectra = read_spectra(upload(opus((0x100F, ROW), unit=b"LGW", ends=np.log([400, 4000]))))
    assert_spectra(spectra, ROW, np.geomspace(400, 4000, 40))
    assert spectra.unit == "cm-1"


RAMP = "1 10 20 30 40\n5 50 60 70 80\n9 90 100 110 5000"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (jcamp(RAMP, 12, extra="##FIRSTY=0.01\n"), r"FIRSTY=0\.01, but its data give 10\. It has no ##YFACTOR"),
        (jcamp(RAMP, 12, extra="##FIRSTY=0.010\n##YFACTOR=0.01\n"), "FIRSTY"),
        (jcamp(RAMP, 12, extra="##FIRSTY=0\n##MAXY=5\n"), "MAXY=5"),
        (jcamp(RAMP, 12, last=24), "Line 10 starts at x = 9"),
        (jcamp("1 1\n3 3\n2 2", 3), "starts at x = 2"),
        (jcamp("10,1 20,2 30,3", 3, first=1000, last=3000, form="XYPOINTS=(XY..XY)"), "XFACTOR"),
    ],
    ids=range(6),
)
def test_jcamp_is_held_to_its_own_checks(content, message):
    with pytest.raises(DataError, match=message):
        read_spectra(upload(content))


@pytest.mark.parametrize(
    ("header", "codes"),
    [
        ("##FIRSTY=0.0104\n", []),
        ("##FIRSTY=0\n", []),
        ("##FIRSTY=0.01\n##MAXY=500\n", []),
        ("##FIRSTY=5\n", ["header_disagrees"]),
        ("##FIRSTY=2.25\n##MAXY=5\n", ["header_disagrees"]),
    ],
)
def test_careless_jcamp_headers_are_read(header, codes):
    reading = inspect_spectra(upload(jcamp(RAMP, 12, extra=f"##YFACTOR=0.001\n{header}")))
    assert reading.spectra.values[0, 0] == 0.01
    assert [notice.code for notice in reading.notices] == codes


def test_jcamp_concentrations_are_sample_columns():
    first = "##CONCENTRATIONS=(NCU)\n(fat, 12.5, %)\n(<1,2-diol>, 3, g/l)\n"
    second = "##CONCENTRATIONS= (N,C,U)\n(fat, 8,25, %) (ash (dry), 0.5)\n"
    blocks = [jcamp("1 1 2 3", 3, title="white wine 2", extra=first), jcamp("1 4 5 6", 3, title="red", extra=second)]
    samples = read_spectra(upload(linked(*blocks))).samples
    assert samples.fillna(-1).to_dict("index") == {
        "white wine 2": {"fat": 12.5, "1,2-diol": 3, "ash (dry)": -1},
        "red": {"fat": 8.25, "1,2-diol": -1, "ash (dry)": 0.5},
    }
    alone = read_spectra(upload(blocks[0], "wine.jdx")).samples
    assert alone.to_dict("index") == {"wine": {"fat": 12.5, "1,2-diol": 3}}


@pytest.mark.parametrize("title", ["White reference 2", "EXPORTED SPECTRA: DARK SPECTRUM", "background"])
def test_a_title_that_names_no_sample_is_a_question(title):
    with pytest.raises(AmbiguousFileError):
        read_spectra(upload(linked(jcamp("1 1 2 3", 3, title="dark chocolate"), jcamp("1 4 5 6", 3, title=title))))


def test_repeated_titles_stay_ids():
    titles = ["W7", "W7", "W3", "W3"]
    blocks = [jcamp(f"1 {number} 2 3", 3, title=title) for number, title in enumerate(titles)]
    assert list(read_spectra(upload(linked(*blocks))).samples.index) == titles


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "DataSetGroup".encode("utf-16-le"), "Shimadzu.*as text"),
        (b"ENVI\nsamples = 3\nwavelength = {\n400, 402, 404,\n406, 408, 410}\n", "ENVI.*export"),
        (struct.pack("<5H", 1, 2, 0, 700, 0).ljust(6000, b"\0"), "Foss.*export"),
        (b"\x1f\x8b\x08" + bytes(40), "Unpack it"),
    ],
    ids=range(4),
)
def test_formats_that_are_not_read_are_named(content, message):
    with pytest.raises(DataError, match=message):
        read_spectra(upload(content))
