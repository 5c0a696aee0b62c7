"""Text tables with one spectrum a row."""

import json

import numpy as np
import pytest

from fda_core import DataError
from fda_core.io import AmbiguousFileError, ReadOptions, inspect_spectra, read_spectra
from tests.io.examples import AXIS, FAT, IDS, VALUES, assert_spectra, assert_whole, curves, text, upload, wide

CHANNELS = np.arange(1, 41)


@pytest.mark.parametrize(
    ("pattern", "unit"),
    [
        ("{:g}", None),
        ("X{:g}", None),
        ("{:g}nm", "nm"),
        ("nm_{:g}", "nm"),
        ("NIR.{:g} nm", "nm"),
        ("{:.3e}cm-1", "cm-1"),
        ("{:.1f} cm⁻¹", "cm-1"),
        ("{:g} (1/cm)", "cm-1"),
        ("m5_{:g}", None),
        ("x{:g}_0", None),
        ("Abs[{:g}]", None),
        ("spc.{:g}", None),
        ("spc-{:g}", None),
        ("wavenumber_{:g}", "cm-1"),
        ('"{:,.1f}"', None),
        ('"{:,.0f}"', None),
    ],
)
def test_headings_give_the_axis_and_unit(pattern, unit):
    spectra = read_spectra(upload(wide([pattern.format(point) for point in AXIS])))
    assert_whole(spectra)
    assert spectra.unit == unit


@pytest.mark.parametrize("pattern", ["V{}", "wl{}", "xtrain.{}", "{}", "Band {}", "x_{:03}"])
def test_counters_are_not_wavelengths(pattern):
    file = upload(wide([pattern.format(number) for number in CHANNELS]))
    reading = inspect_spectra(file)
    assert not reading.has_axis
    assert_spectra(reading.spectra, axis=CHANNELS)
    assert_whole(read_spectra(file, axis_ends=(1100, 1178), unit="nm"))


def test_micrometres_become_nanometres():
    spectra = read_spectra(upload(wide([f"{point / 1000} µm" for point in AXIS])))
    assert_whole(spectra)
    assert spectra.unit == "nm"


def test_negative_raman_shifts_as_r_writes_them():
    shifts = np.arange(-10, 70, 2)
    assert_spectra(read_spectra(upload(wide([f"X{x}".replace("-", ".") for x in shifts]))), axis=shifts)


LAYOUTS = {
    "title": lambda rows: [["Export of 2024"], [], *rows],
    "settings": lambda rows: [["Points", 40], ["Range", 1100, 1178, 2], *rows],
    "settings for each point": lambda rows: [["gain", "", *[4, 8] * 20], *rows],
    "separator line": lambda rows: [["sep=,"], *rows],
    "types": lambda rows: [rows[0], ["str"] + ["float"] * 41, *rows[1:]],
    "empty rows": lambda rows: [*rows[:3], [""] * 42, ["  "], *rows[3:], [""] * 42],
    "footer": lambda rows: [*rows, ["End of data"], ["Count", 6]],
    "mean": lambda rows: [*rows, ["Mean", 3.5, *VALUES.mean(axis=0)], ["SD", 1.5, *VALUES.std(axis=0)]],
    "unlabelled total": lambda rows: [*rows, ["", "", *VALUES.sum(axis=0)]],
    "repeated headings": lambda rows: [*rows[:4], rows[0], *rows[4:]],
    "row numbers": lambda rows: [[at - 1 if at else "", *row] for at, row in enumerate(rows)],
    "short header": lambda rows: [rows[0][1:], *rows[1:]],
    "target last": lambda rows: [[row[0], *row[2:], row[1]] for row in rows],
    "id last": lambda rows: [[*row[1:], row[0]] for row in rows],
    "descending": lambda rows: [[*row[:2], *row[:1:-1]] for row in rows],
    "shuffled": lambda rows: [
        [row[at] for at in (0, 1, *np.random.default_rng(1).permutation(40) + 2)] for row in rows
    ],
    "trailing delimiter": lambda rows: [rows[0]] + [[*row, ""] for row in rows[1:]],
    "offset": lambda rows: [["", "", *row] for row in rows],
    "two rows of headings": lambda rows: [["", "", *rows[0][2:]], ["sample", "fat", *[""] * 40], *rows[1:]],
    "counters above": lambda rows: [[f"V{at + 1}" for at in range(42)], *rows],
    "numbers above": lambda rows: [list(range(42)), *rows],
    "names above": lambda rows: [["sample", "fat", *[f"ch{at}" for at in CHANNELS]], ["", "", *AXIS], *rows[1:]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_same_table(layout):
    spectra = read_spectra(upload(LAYOUTS[layout](wide())))
    assert_whole(spectra)
    assert list(spectra.samples) == ["fat"]


def test_tiny_table_with_decimal_commas():
    spectra = read_spectra(upload("id;1100,5;1102,5;y\na;0,435;0,5;2,1\n"))
    assert_spectra(spectra, [0.435, 0.5], [1100.5, 1102.5])
    assert spectra.samples.loc["a", "y"] == 2.1


def test_a_lone_wavelength_is_read():
    spectra = read_spectra(upload("id;1100,5;y\na;0,435;2,1\n"))
    assert_spectra(spectra, [0.435], [1100.5])
    assert spectra.samples.loc["a", "y"] == 2.1


def test_headings_may_keep_points_beside_decimal_commas():
    axis = np.arange(40) * 2 + 950.125
    assert_spectra(read_spectra(upload(text(wide(list(map(str, axis))), ";", ","))), axis=axis)


@pytest.mark.parametrize("copy", ["1100", "1100.1"])
def test_repeated_wavelength_is_merged(copy):
    spectra = read_spectra(upload(f"id,1100,{copy},1102\na,1,3,5\nb,2,4,7\n"))
    assert_spectra(spectra, [[2, 5], [3, 7]], [1100, 1102])
    assert "merged" in spectra.notes[0]


def test_coarsely_rounded_headings_keep_every_point():
    axis = np.linspace(1770, 1610, 40)
    spectra = read_spectra(upload(wide([f"{point:.2e}cm-1" for point in axis])))
    assert_spectra(spectra, VALUES[:, ::-1], axis[::-1])


def test_overlapping_detectors_are_not_interleaved():
    axis = np.r_[np.arange(900, 1000, 5), np.arange(982, 1082, 5)]
    spectra = read_spectra(upload(wide(list(axis))))
    kept = np.r_[0:20, 23:40]
    assert_spectra(spectra, VALUES[:, kept], axis[kept])
    assert "overlap" in spectra.notes[0]


def test_an_axis_given_twice_is_a_question():
    file = upload(wide([*AXIS[:20], *AXIS[:20]]))
    with pytest.raises(AmbiguousFileError, match="twice"):
        read_spectra(file)
    assert_spectra(read_spectra(file, spectrum_columns=(23, 42)), VALUES[:, 20:], AXIS[:20])


def test_signal_blocks_are_parts():
    file = upload(wide([f"{name}_{point:g}" for name in ("spectrum", "raw") for point in AXIS[:20]]))
    reading = inspect_spectra(file)
    assert reading.parts == ("spectrum", "raw")
    assert_spectra(reading.spectra, VALUES[:, :20], AXIS[:20])
    assert_spectra(read_spectra(file, part="raw"), VALUES[:, 20:], AXIS[:20])


def test_numbered_targets_stay_targets():
    rows = [[*row, *extra] for row, extra in zip(wide(), [["y1", "y2", "y3"], *curves(6, 3, 1) * 9], strict=True)]
    assert list(read_spectra(upload(rows)).samples) == ["fat", "y1", "y2", "y3"]


@pytest.mark.parametrize("side", ["before", "after", "none"])
def test_no_headings(side):
    rows = [{"before": [y, *row], "after": [*row, y], "none": row}[side] for y, row in zip(FAT, VALUES, strict=True)]
    spectra = read_spectra(upload(rows))
    assert_spectra(spectra, axis=CHANNELS)
    assert [column.tolist() for _, column in spectra.samples.items()] == ([] if side == "none" else [FAT])


@pytest.mark.parametrize("first", [list(range(1, 7)), list(range(101, 107)), IDS])
def test_no_headings_but_ids(first):
    spectra = read_spectra(upload([[own, *row] for own, row in zip(first, VALUES, strict=True)]))
    assert_spectra(spectra, axis=CHANNELS)
    assert list(spectra.samples.index) == first


def test_no_headings_and_a_sorted_target():
    values = curves(6, 200)
    spectra = read_spectra(upload([[10 * at + 5.5, *row] for at, row in enumerate(values)]))
    assert_spectra(spectra, values, np.arange(1, 201))


def test_headings_as_numpy_writes_them():
    assert_spectra(read_spectra(upload("# " + text([list(AXIS), *VALUES.tolist()], " "))))


def test_targets_headed_by_years():
    rows = [[*own, *row] for own, row in zip([[2019, 2020], *curves(6, 2)], wide(), strict=True)]
    spectra = read_spectra(upload(rows))
    assert_whole(spectra)
    assert list(spectra.samples) == ["2019", "2020", "fat"]


def test_an_unrelated_table_is_refused():
    rows = [[*np.random.default_rng(seed).uniform(1, 7, 4).round(1), "x"] for seed in range(150)]
    with pytest.raises(DataError, match="No spectra"):
        read_spectra(upload([["length", "width", "height", "weight", "kind"], *rows]))


def test_rising_spectra_are_not_an_axis():
    rising = np.cumsum(VALUES, axis=1)
    assert_spectra(read_spectra(upload(rising.tolist())), rising, CHANNELS)


def test_counts_of_the_size_of_the_axis():
    counts = np.round(VALUES * 2000)
    assert_spectra(read_spectra(upload([list(AXIS), *counts.tolist()])), counts)


def test_a_zero_in_the_corner_is_no_wavelength():
    spectra = read_spectra(upload([[0, *AXIS]] + [[y, *row] for y, row in zip(FAT, VALUES, strict=True)]))
    assert_spectra(spectra)
    assert spectra.samples.iloc[:, 0].tolist() == FAT


@pytest.mark.parametrize("heading", ["time", "conc", ""])
def test_a_sorted_first_column_is_not_the_axis(heading):
    values = curves(90)
    assert_spectra(read_spectra(upload([[heading, *AXIS]] + [[5 * at, *row] for at, row in enumerate(values)])), values)


def test_censored_targets_are_missing_and_counted():
    rows = wide()
    rows[1][1], rows[2][1], rows[3][1], rows[4][1] = "<0.1", "n.d.", "NA", ""
    reading = inspect_spectra(upload(rows))
    (column,) = reading.columns
    assert (column.numeric, column.missing, column.made_missing) == (True, 4, 3)
    assert "<0.1" in reading.notices[0]
    assert reading.spectra.notes == reading.notices
    assert json.loads(json.dumps(reading.to_dict()))["columns"][0]["examples"] == ["<0.1", "n.d.", "NA"]


def test_a_target_typed_with_the_other_mark():
    rows = wide()
    rows[1][1] = '"12,5"'
    assert_whole(read_spectra(upload(rows)))
    rows[1][1] = '"12,500"'
    with pytest.raises(DataError, match="12,500"):
        read_spectra(upload(rows))


@pytest.mark.parametrize("cell", ["", "NaN", "#N/A", "inf", "#DIV/0!"])
def test_gaps_in_a_spectrum_stay(cell):
    rows = wide()
    rows[2][5] = cell
    spectra = read_spectra(upload(rows))
    assert np.argwhere(np.isnan(spectra.values)).tolist() == [[1, 3]]
    assert "'ash' at 1106" in spectra.notes[0]


def test_ids_keep_their_zeros_and_repeats_become_groups():
    ids = ["007", "007", "010", "010", "1.10", "1.1"]
    reading = inspect_spectra(upload(wide(ids=ids)))
    assert list(reading.spectra.samples.index) == ids
    assert reading.spectra.samples[reading.group_columns[0]].tolist() == ids


@pytest.mark.parametrize("target", ["lipid", "Oleic acid", "humid", "starch"])
def test_whole_targets_are_not_ids(target):
    rows = [[target, *AXIS]] + [[y, *row] for y, row in zip([5, 9, 2, 7, 8, 3], VALUES, strict=True)]
    assert list(read_spectra(upload(rows)).samples) == [target]


def test_quoted_text_may_hold_delimiters_and_line_ends():
    rows = wide(ids=['"a, b"', '"c\nd"', '"e ""f"""', '5" pot', "x", "y"])
    assert list(read_spectra(upload(rows)).samples.index) == ["a, b", "c d", 'e "f"', '5" pot', "x", "y"]


def test_a_comma_that_could_be_either_is_a_question():
    file = upload("id\t1100\t1102\t1104\na\t1,234\t2,345\t3,456\nb\t1,111\t2,222\t3,333\n")
    with pytest.raises(AmbiguousFileError) as refusal:
        read_spectra(file)
    assert (refusal.value.option, refusal.value.choices) == ("decimal", (",", "."))
    assert read_spectra(file, decimal=",").values[0, 0] == 1.234
    assert read_spectra(file, options=ReadOptions(decimal=".")).values[0, 0] == 1234


def test_guesses_can_be_corrected():
    file = upload([["a note"], *wide()])
    spectra = read_spectra(file, header_row=2, id_column="", spectrum_columns=(5, 42), delimiter=",", unit="nm")
    assert_spectra(spectra, VALUES[:, 2:], AXIS[2:])
    assert list(spectra.samples) == ["sample", "fat", "1100", "1102"]
    assert len(read_spectra(upload([list(AXIS), *VALUES.tolist()]), header_row=0)) == 7


def test_what_is_reported_can_be_given_back():
    file = upload([["a note"], *wide()])
    reading = inspect_spectra(file)
    names = ["encoding", "delimiter", "decimal", "orientation", "header_row", "spectrum_columns", "part", "id_column"]
    assert_whole(read_spectra(file, **{name: getattr(reading, name) for name in names}))


def change(row, column, *cells):
    rows = wide()
    rows[row][column : column + 1] = cells
    return text(rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (change(2, 5, "about 3"), "'about 3' in row 3, column 6"),
        (change(2, 5), "Row 3 has 41 cells"),
        (change(2, 0, "ash", "old"), "Row 3 has more cells|row 3"),
        (change(0, 9, "oops"), "row 1, column 10 is 'oops'"),
        (change(0, 2, "about 1100"), "'about 1100'"),
        (change(0, 41, ""), "row 1, column 42|longer than the headings"),
        (text(wide())[:-100], "cut off"),
        (text(wide()) + "bay,12.1", "cut off"),
        (text(wide()[:1]), "no spectra"),
        (text(wide(), ",", ","), "both as delimiters and as decimal marks"),
        ("", "empty"),
        ("Dear colleague,\nthe 3 files follow.\n", "no numbers|No spectra"),
        (text([row[:2] for row in wide()]), "reference values"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not in a format"),
    ],
    ids=range(14),
)
def test_faults_are_named(content, message):
    with pytest.raises(DataError, match=rf"^spectra\.csv: .*(?:{message})"):
        read_spectra(upload(content))


@pytest.mark.parametrize(
    "options", [{"decimal": ";"}, {"header_row": -1}, {"axis_ends": (1, 1)}, {"spectrum_columns": (3, 99)}]
)
def test_bad_options_are_named(options):
    with pytest.raises(DataError, match=next(iter(options))):
        read_spectra(upload(wide()), **options)


@pytest.mark.parametrize(("delimiter", "decimal"), [(",", "."), (";", ","), ("  ", ".")])
def test_a_large_table_reads_like_a_small_one(delimiter, decimal):
    values = curves(400, 300)
    values[200, 7] = np.nan
    rows = [['"sample"', "fat", *range(500, 800)]]
    rows += [[f'"{at:04}"', "<0.1" if at == 99 else at / 8, *row] for at, row in enumerate(values.tolist())]
    spectra = read_spectra(upload(text(rows, delimiter, decimal)))
    assert_spectra(spectra, values, np.arange(500, 800))
    assert spectra.samples.loc["0100", "fat"] == 12.5
    assert np.flatnonzero(spectra.samples["fat"].isna()).tolist() == [99]


@pytest.mark.parametrize(("position", "ends"), [(0, (2, 41)), (40, (1, 40))])
def test_an_unnamed_target_of_the_size_of_the_points_is_a_question(position, ends):
    values = curves(rows=30)
    beside = values[:, min(position, 39)]
    target = np.random.default_rng(1).normal(beside.mean(), 0.02, 30).round(4)
    values = beside.mean() + (values - values.mean(axis=0)) / 5 + np.linspace(0, 0.5, 40) - position / 80
    file = upload(np.insert(values, position, target, axis=1).tolist())
    with pytest.raises(AmbiguousFileError, match=rf"column {position + 1} do not .* from {ends[0]} to {ends[1]} if"):
        read_spectra(file)
    spectra = read_spectra(file, spectrum_columns=ends)
    np.testing.assert_allclose(spectra.values, values)
    np.testing.assert_allclose(spectra.samples.iloc[:, 0], target)


@pytest.mark.parametrize(("rows", "noise", "decimals"), [(4, 0, 5), (30, 0.01, 5), (6, 0.1, 2)])
@pytest.mark.parametrize("orientation", ["rows", "columns"])
def test_an_unnamed_target_in_a_small_or_noisy_table_is_a_question(rows, noise, decimals, orientation):
    random = np.random.default_rng(2)
    values = (curves(rows) / 3 + np.sin(np.linspace(0, 3, 40)) + random.normal(0, noise, (rows, 40))).round(5)
    target = random.normal(values[:, 0].mean(), 0.05, rows).round(decimals)
    table = np.column_stack([target, values])
    file = upload((table if orientation == "rows" else table.T).tolist())
    with pytest.raises(AmbiguousFileError, match="from 2 to 41 if they are sample data"):
        read_spectra(file, orientation=orientation)
    np.testing.assert_allclose(read_spectra(file, orientation=orientation, spectrum_columns=(2, 41)).values, values)
    without = upload((values if orientation == "rows" else values.T).tolist())
    np.testing.assert_allclose(read_spectra(without, orientation=orientation).values, values)
