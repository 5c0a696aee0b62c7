"""Excel and MATLAB files."""

import ctypes
import datetime
import io
import re
import struct
import sys
import zipfile
import zlib

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

from fda_core import DataError
from fda_core.io import AmbiguousFileError, NamedBytes, inspect_spectra, read_spectra
from fda_core.io.formats import excel_formats
from tests.io.examples import (
    AXIS,
    FAT,
    IDS,
    VALUES,
    assert_spectra,
    assert_whole,
    text,
    transposed,
    upload,
    wide,
    workbook,
)

TABLE = wide(AXIS.tolist())
X = [[row[0], *row[2:]] for row in TABLE]
Y = [row[:2] for row in TABLE]


@pytest.mark.parametrize(
    "sheets",
    [
        {"data": TABLE},
        {"data": transposed(TABLE)},
        {"notes": [["Measured in May"], ["Scans", 32]], "empty": [], "data": TABLE},
        {"data": [[], [None, "Title"], *[[None, None, *row] for row in TABLE]]},
        {"data": [[str(cell).replace(".", ",") for cell in row] for row in TABLE]},
        {"data": [[line] for line in text(TABLE).splitlines()]},
        {"Y": [Y[0], *Y[:0:-1]], "X": X},
        {"X": X, "Y": [row[1:] for row in Y]},
        {"X": VALUES.tolist(), "nm": [AXIS.tolist()], "Y": Y},
    ],
    ids=range(9),
)
def test_workbook_layouts(sheets):
    assert_whole(read_spectra(workbook(**sheets)))


def test_content_counts_and_not_the_extension():
    assert_whole(read_spectra(NamedBytes("book.csv", workbook(data=TABLE).content)))
    assert_whole(read_spectra(upload(TABLE, "table.xlsx")))


def test_dates_and_flags_are_text():
    extra = [["day", "ok"]] + [[datetime.date(2024, 5, 3), True]] * 6
    samples = read_spectra(workbook(data=[row + more for row, more in zip(TABLE, extra, strict=True)])).samples
    assert samples.loc["oak", ["day", "ok"]].tolist() == ["2024-05-03", "True"]


def test_training_and_test_sheets():
    plain = [row[1:] for row in Y]
    book = workbook(Xtest=[X[0], *X[4:]], Ytest=[plain[0], *plain[4:]], Xcal=X[:4], Ycal=plain[:4])
    reading = inspect_spectra(book)
    assert (reading.part, reading.parts) == ("Xcal", ("Xcal", "Xtest"))
    for spectra in (read_spectra(book, test="Xtest"), read_spectra(book, test_part="Xtest")):
        assert_whole(spectra)
        assert spectra.samples["split"].tolist() == ["train"] * 3 + ["test"] * 3


def test_references_from_a_chosen_sheet():
    lab = workbook(old=[Y[0]] + [[name, 1.5] for name in IDS], new=Y)
    assert_whole(read_spectra(upload(X), lab, reference_part="new"))


def test_corrections_leave_the_sheet_of_references_alone():
    assert_whole(read_spectra(workbook(X=X, Y=Y), orientation="rows", header_row=1, spectrum_columns=(2, 41)))


def test_an_unknown_part_lists_the_others():
    with pytest.raises(AmbiguousFileError) as refusal:
        read_spectra(workbook(a=TABLE, b=TABLE), part="c")
    assert (refusal.value.option, refusal.value.choices) == ("part", ("a", "b"))


def test_a_faulty_sheet_is_not_passed_over():
    book = workbook(a=[*TABLE, ["bay", 1.5, "high", *VALUES[0, 1:]]], b=TABLE)
    with pytest.raises(DataError, match=r"Sheet 'a'.*row 8, column 3"):
        read_spectra(book)
    assert_whole(read_spectra(book, part="b"))


def test_a_sheet_that_spans_too_much_is_refused():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(content)
    with pytest.raises(DataError, match="limit"):
        read_spectra(NamedBytes("far.xlsx", content.getvalue()))


def xls(cells, formats=(), more=()):
    """An Excel 97 workbook of (row, column, number) cells: one stream in the simplest compound file.

    `formats` gives the number format of each style, and `more` further records of the sheet.
    """

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    book = start(5)
    for number, code in enumerate(formats, start=164):
        book += record(0x41E, struct.pack("<HHB", number, len(code), 0) + code.encode())
        book += record(0xE0, struct.pack("<HH16x", 0, number))
    book += record(0x85, struct.pack("<IHBB", len(book) + 17, 0, 1, 0) + b"a") + record(0xA)
    sheet = start(0x10) + b"".join(record(0x203, struct.pack("<HHHd", r, c, 0, v)) for r, c, v in cells)
    sheet += b"".join(record(*each) for each in more) + record(0xA)
    stream, end, free = (book + sheet).ljust(8192, b"\0"), 0xFFFFFFFE, 0xFFFFFFFF
    header = struct.pack("<16x5H10x8I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0) + bytes(4)
    table = struct.pack("<18I", 0xFFFFFFFD, end, *range(3, 18), end)
    directory = b"".join(
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, free, child, at, size)
        for name, kind, child, at, size in (("Root Entry", 5, 1, end, 0), ("Workbook", 2, free, 2, len(stream)))
    )
    content = (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + header).ljust(512, b"\xff") + table.ljust(512, b"\xff")
    return NamedBytes("book.xls", content + directory.ljust(512, b"\0") + stream)


def test_old_workbooks():
    cells = [(row, column, value) for (row, column), value in np.ndenumerate(np.vstack([AXIS, VALUES]))]
    assert_spectra(read_spectra(xls(cells)))
    with pytest.raises(DataError, match="damaged"):
        read_spectra(NamedBytes("book.xls", xls(cells).content[:1400]))


def mat(compressed=True, **variables):
    content = io.BytesIO()
    savemat(content, variables, do_compression=compressed)
    return NamedBytes("data.mat", content.getvalue())


@pytest.mark.parametrize(
    "variables",
    [
        {"X": VALUES, "wl": AXIS, "fat": FAT, "names": IDS},
        {"X": VALUES.T, "v": AXIS[:, None], "fat": np.c_[FAT], "names": np.array(IDS, dtype=object)},
        {"data": {"X": VALUES, "wavelengths": AXIS, "fat": FAT, "names": IDS}},
        {"X": np.vstack([AXIS, VALUES]), "fat": FAT, "names": IDS, "ans": 3},
        {"X": np.c_[AXIS, VALUES.T], "fat": FAT, "names": IDS},
    ],
    ids=range(5),
)
def test_plain_arrays(variables):
    assert_whole(read_spectra(mat(**variables)))


def test_arrays_of_two_sets_find_their_own_targets():
    targets = np.c_[FAT, np.arange(6) % 4]
    file = mat(Xtest=VALUES[3:], Ytest=targets[3:], Xcal=VALUES[:3], Ycal=targets[:3], nm=AXIS, what=["fat", "ash"])
    spectra = read_spectra(file, test="Xtest")
    assert_spectra(spectra)
    assert (spectra.samples["fat"].tolist(), spectra.unit) == (FAT, "nm")


def test_targets_of_two_sets_without_names_meet_in_one_column():
    file = mat(Xcal=VALUES[:4], ycal=FAT[:4], Xval=VALUES[4:], yval=FAT[4:])
    samples = read_spectra(file, test="Xval").samples
    assert samples.iloc[:, 0].tolist() == FAT


@pytest.mark.parametrize("version", ["4", "5"])
def test_labels_as_unscrambler_saves_them(version):
    content = io.BytesIO()
    savemat(content, {"Matrix": np.c_[FAT, VALUES], "VarLabels": wide()[0][1:], "ObjLabels": IDS}, format=version)
    assert_whole(read_spectra(NamedBytes("data.mat", content.getvalue())))


def test_one_workbook_given_as_spectra_and_as_references():
    book = workbook(X=X, Y=Y)
    spectra = read_spectra(book, book)
    assert_whole(spectra)
    assert list(spectra.samples) == ["fat"]


def test_sorted_targets_are_not_the_axis():
    spectra = read_spectra(mat(X=VALUES, y=np.arange(10, 70, 10)))
    assert_spectra(spectra, axis=np.arange(1, 41))
    assert spectra.samples["y"].tolist() == [10, 20, 30, 40, 50, 60]


def test_one_spectrum_as_two_vectors():
    assert_spectra(read_spectra(mat(x=AXIS, y=VALUES[0])), VALUES[0])


def dataset(data, rows="", columns="", scale=(), scale_name=""):
    label, axisscale = np.full((2, 2), "", dtype=object), np.full((2, 2), "", dtype=object)
    label[0, 0], label[1, 0] = np.array(rows), np.array(columns)
    axisscale[0, 0], axisscale[1, 0], axisscale[1, 1] = np.empty(0), np.array(scale), scale_name
    return {"data": data, "label": label, "axisscale": axisscale}


def test_dataset_objects():
    lab = dataset(np.c_[FAT, FAT][::-1], IDS[::-1], ["fat  ", "water"])
    spectra = read_spectra(mat(lab=lab, nir=dataset(VALUES, IDS, scale=AXIS, scale_name="Wavelength (nm)")))
    assert_whole(spectra)
    assert spectra.unit == "nm"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"MATLAB 7.3 MAT-file".ljust(126) + b"IM", "-v7"),
        (mat(X=VALUES).content[:-40], "cut off"),
        (mat(False, X=VALUES).content.replace(b"X\0\0\0\x09", b"X\0\0\0\x0e"), "damaged"),
        (mat(note="nothing").content, "no matrix"),
        (mat(X=np.zeros((3000, 1000))).content, "times its size"),
    ],
    ids=range(5),
)
def test_matlab_faults(content, message):
    with pytest.raises(DataError, match=message):
        read_spectra(NamedBytes("data.mat", content))


def edited(file, edit):
    book = openpyxl.load_workbook(io.BytesIO(file.content))
    edit(book)
    content = io.BytesIO()
    book.save(content)
    return NamedBytes(file.name, content.getvalue())


def test_formatted_cells_do_not_count_towards_the_limit():
    def format_far_cells(book):
        book["data"]["A1048576"].number_format = "0.00"
        book["data"]["XFD3000"].number_format = "0.00"

    assert_whole(read_spectra(edited(workbook(data=TABLE), format_far_cells)))


def test_a_stray_cell_is_named():
    book = edited(workbook(data=TABLE), lambda book: book["data"].cell(3000, 16384, "x"))
    with pytest.raises(DataError, match="row 3,000 and column XFD"):
        read_spectra(book)


def hide_old(book):
    book["old"].sheet_state = "hidden"


def test_a_hidden_sheet_is_read_only_on_request():
    book = edited(workbook(old=wide(values=VALUES * 2), new=TABLE), hide_old)
    assert_whole(read_spectra(book))
    assert_spectra(read_spectra(book, part="old"), VALUES * 2)


def test_hidden_reference_values_give_way_to_visible_ones():
    old = [Y[0]] + [[name, 1.5] for name in IDS]
    assert_whole(read_spectra(edited(workbook(X=X, old=old, new=Y), hide_old)))
    assert_whole(read_spectra(edited(workbook(X=X, old=Y), hide_old)))
    lab = edited(workbook(old=old, new=Y), hide_old)
    assert_whole(read_spectra(upload(X), lab))
    assert set(read_spectra(upload(X), lab, reference_part="old").samples["fat"]) == {1.5}


def element(kind, body):
    return struct.pack("<II", kind, len(body)) + body + bytes(-len(body) % 8)


def matrix(matrix_class, shape, members):
    flags = element(6, struct.pack("<II", matrix_class, 0))
    return element(14, flags + element(5, struct.pack("<2i", *shape)) + element(1, b"X") + members)


not_under_wine = pytest.mark.skipif(
    sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"),
    reason="When the stack overflows, Wine ends only that thread, where Windows ends the process",
)


def nested_cells(depth):
    content = matrix(6, (1, 1), element(9, bytes(8)))
    for _ in range(depth):
        content = matrix(1, (1, 1), content)
    return content


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variable", "message"),
    [
        (matrix(6, (1, 1), element(14, bytes(8))), "damaged"),
        pytest.param(nested_cells(5000), "damaged|no matrix", marks=not_under_wine),
        (matrix(1, (15_000, 15_000), b""), "memory"),
    ],
    ids=["wrong type", "deep", "huge"],
)
def test_matlab_files_that_would_end_the_process(variable, message):
    packed = zlib.compress(variable)
    content = mat(X=VALUES).content[:128] + struct.pack("<II", 15, len(packed)) + packed
    with pytest.raises(DataError, match=message):
        read_spectra(NamedBytes("data.mat", content))


@pytest.mark.parametrize(
    ("number_format", "fat"), [("0%", 7), ("0.0%", 7), ("[Red]0.00 %", 7), ('0.00"%"', 0.07), ("0.00\\%", 0.07)]
)
def test_a_percentage_is_the_number_that_excel_shows(number_format, fat):
    book = openpyxl.load_workbook(io.BytesIO(workbook(notes=[["by Ann"]], scans=wide()).content))
    book["scans"]["B3"] = 0.07
    book["scans"]["B3"].number_format = number_format
    content = io.BytesIO()
    book.save(content)
    spectra = read_spectra(NamedBytes("book.xlsx", content.getvalue()))
    assert spectra.samples["fat"].tolist() == [FAT[0], fat, *FAT[2:]]
    assert_spectra(spectra)


def test_a_fraction_among_percentages_is_named():
    book = openpyxl.load_workbook(io.BytesIO(workbook(scans=wide()).content))
    for address, value in {"B2": 0.25, "B3": 0.26, "B4": 0.27}.items():
        book["scans"][address] = value
        book["scans"][address].number_format = "General" if address == "B4" else "0%"
    content = io.BytesIO()
    book.save(content)
    with pytest.raises(DataError, match=r"Row 4, column 2 holds 0\.27"):
        read_spectra(NamedBytes("book.xlsx", content.getvalue()))


def test_percentages_in_old_workbooks():
    cells = [(row, column, value) for (row, column), value in np.ndenumerate(np.vstack([AXIS, VALUES]))]
    hundredths = [(12 << 2) | 3, (34 << 2) | 3]
    more = [
        (0x203, struct.pack("<HHHd", 1, 0, 1, 0.07)),
        (0xBD, struct.pack("<HHHIHIH", 2, 3, 0, hundredths[0], 1, hundredths[1], 4)),
    ]
    expected = VALUES.copy()
    expected[0, 0], expected[1, 3:5] = 7, (0.12, 34)
    book = xls([cell for cell in cells if cell[:2] not in ((1, 0), (2, 3), (2, 4))], ["0.00", "0.0%"], more)
    assert_spectra(read_spectra(book), expected)


def test_an_error_in_a_target_is_named():
    rows = wide()
    rows[2][1] = "#DIV/0!"
    spectra = read_spectra(workbook(scans=rows))
    assert np.isnan(spectra.samples["fat"].iloc[1])
    assert [note.values["texts"] for note in spectra.notes if note.code == "cells_read_as_missing"] == [("#DIV/0!",)]


@pytest.mark.parametrize(
    ("number_format", "stored", "shown"),
    [
        ("000", [7, 8, 9, 10, 11, 1200], ["007", "008", "009", "010", "011", "1200"]),
        ("0.00", [1.1, 1.11, 1.2, 2, 2.1, 2.125], ["1.10", "1.11", "1.20", "2.00", "2.10", "2.125"]),
        ("0.00", [7, 8, 9, 10, 11, 12], [7, 8, 9, 10, 11, 12]),
    ],
)
def test_ids_have_the_zeros_that_excel_shows(number_format, stored, shown):
    book = openpyxl.load_workbook(io.BytesIO(workbook(scans=wide(ids=stored)).content))
    for row in book["scans"].iter_rows():
        for cell in row:
            cell.number_format = number_format if cell.column == 1 else "0.00"
    content = io.BytesIO()
    book.save(content)
    spectra = read_spectra(NamedBytes("book.xlsx", content.getvalue()))
    assert spectra.samples.index.tolist() == shown
    assert spectra.samples["fat"].tolist() == FAT
    assert_spectra(spectra)


def test_classes_that_differ_only_in_their_format():
    rows = [["sample", "class", *AXIS.tolist()], *([name, 1.1, *row] for name, row in zip(IDS, VALUES, strict=True))]
    book = openpyxl.load_workbook(io.BytesIO(workbook(scans=rows).content))
    for address in ("B2", "B4", "B6"):
        book["scans"][address].number_format = "0.00"
    content = io.BytesIO()
    book.save(content)
    assert read_spectra(NamedBytes("book.xlsx", content.getvalue())).samples["class"].tolist() == ["1.10", "1.1"] * 3


@pytest.mark.parametrize("has_addresses", [True, False])
def test_formats_are_found_in_any_piece_of_a_sheet(has_addresses, monkeypatch):
    monkeypatch.setattr(excel_formats, "CHUNK_BYTES", 7)
    book = openpyxl.load_workbook(io.BytesIO(workbook(scans=wide()).content))
    book["scans"]["B3"].number_format = "0.00"
    book["scans"]["B9"].number_format = "0.00"
    content, rewritten = io.BytesIO(), io.BytesIO()
    book.save(content)
    with zipfile.ZipFile(content) as source, zipfile.ZipFile(rewritten, "w") as archive:
        for name in source.namelist():
            member = source.read(name)
            archive.writestr(name, member if has_addresses else re.sub(rb'<c r="\w+"', b"<c", member))
    assert excel_formats.in_xlsx(zipfile.ZipFile(rewritten)) == {0: {"0.00": [(2, 1)]}}
