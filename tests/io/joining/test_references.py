"""Ids that nearly agree, ids that repeat, and reference values that come later."""

import numpy as np
import pytest

from fda_core import (
    AmbiguousFileError,
    DataError,
    NamedBytes,
    Project,
    Recipe,
    inspect_spectra,
    join_references,
    list_samples,
    load_project,
    read_spectra,
)
from tests.io.examples import AXIS, curves, single, upload
from tests.io.joining.test_identity import FAT, NUMBERS, SHUFFLED, assert_values, lab, table
from tests.io.joining.test_many_files import zipped

CORN = "CORN-{:03}".format
SCANS = table([CORN(number) for number in NUMBERS])
ROWS = [[CORN(number), FAT[number]] for number in SHUFFLED]
VALUES = list(FAT.values())


def sheet(rows, headings=("sample", "fat"), name="lab.csv"):
    return upload([list(headings), *rows], name)


def values_of(reading, code):
    return next(note.values for note in reading.notices if note.code == code)


@pytest.mark.parametrize("as_files", [False, True])
@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        ("NIR_CORN-{:03}", "CORN-{:03}"),
        ("CORN-{:03}", "Lab 7 corn {}"),
        ("2026-03-01 CORN-{:03} abs", "CORN-{:03}"),
        ("NIR_26{:03}", "26{:03}"),
        ("NIR{:03}", "{:03}"),
        ("26_{:03}", "26/{:03}"),
        ("26_{:03}", "26.{:03}"),
        ("NIR_26_{:03}", "26/{:03}"),
    ],
)
def test_what_all_ids_share_is_no_obstacle(own, theirs, as_files):
    ids = list(map(own.format, NUMBERS))
    spectra = [single(f"{name}.csv") for name in ids] if as_files else table(ids)
    reading = inspect_spectra(spectra, lab(name=theirs.format))
    assert_values(reading)
    assert reading.paired_with == tuple(map(theirs.format, NUMBERS))


def test_scans_with_a_prefix_find_their_sample_beside_a_blank():
    ids = [*(f"NIR_{CORN(number)}_{scan}" for number in NUMBERS for scan in (1, 2)), "blank"]
    reading = inspect_spectra(table(ids), sheet(ROWS))
    assert_values(reading, numbers=[*np.repeat(NUMBERS, 2), None], missing=[None])
    assert reading.spectra.samples["group"].nunique() == 41


@pytest.mark.parametrize("theirs", ["{}", "WHEAT-{:03}", "2025-{:03}"])
def test_ids_that_share_only_their_number_are_a_question(theirs):
    with pytest.raises(AmbiguousFileError, match=f"'CORN-001' would get the values of '{theirs.format(1)}'") as asked:
        read_spectra(SCANS, lab(name=theirs.format))
    assert asked.value.choices == ("number", "order")
    assert_values(inspect_spectra(SCANS, lab(name=theirs.format), join="number"))


def test_a_number_of_two_samples_goes_to_neither():
    reading = inspect_spectra(table([*map(CORN, NUMBERS), "OAT-007"]), lab(), join="number")
    assert_values(reading, numbers=[*NUMBERS, 7], missing=[7])


def test_an_answer_for_one_table_is_not_forced_on_another():
    test_rows = [[f"T{number}", FAT[number]] for number in SHUFFLED]
    test = table([f"T{number}" for number in NUMBERS])
    spectra = read_spectra(SCANS, lab(NUMBERS), test=test, test_references=sheet(test_rows), join="order")
    assert spectra.samples["fat"].tolist() == VALUES * 2


def test_row_order_against_matching_ids_is_followed_and_told():
    reading = inspect_spectra(SCANS, sheet(ROWS), join="order")
    assert_values(reading, numbers=SHUFFLED)
    assert values_of(reading, "order_against_ids")["count"] == np.not_equal(NUMBERS, SHUFFLED).sum()


@pytest.mark.parametrize(
    ("spare", "candidates"),
    [
        (["CORN-099"], {}),
        (["CORN"], {}),
        (["CORN-052"], {}),
        (["25", "CRON-032"], {"CORN-025": "25", "CORN-032": "CRON-032"}),
        (["CORN-O32"], {"CORN-032": "CORN-O32"}),
        (["CORN-025a", "CORN-025b"], {}),
    ],
)
def test_a_candidate_has_the_same_number_and_no_rival(spare, candidates):
    rows = [row for row in ROWS if row[0] not in ("CORN-025", "CORN-032")] + [[name, 1.5] for name in spare]
    reading = inspect_spectra(SCANS, sheet(rows))
    assert_values(reading, missing=[25, 32])
    assert reading.candidates == candidates


def test_one_row_is_not_offered_to_two_samples():
    reading = inspect_spectra(table(["oak", "ash", "elm-a", "elm-b"]), sheet([["oak", 1.5], ["ash", 2], ["elm-c", 3]]))
    assert (reading.spectra_without_reference, reading.candidates) == (("elm-a", "elm-b"), {})


def test_an_id_with_two_values_is_named_and_the_others_join():
    reading = inspect_spectra(SCANS, sheet([*ROWS, [CORN(7), 1.5]]))
    assert_values(reading, missing=[7])
    assert values_of(reading, "rows_clash") == {"table": "lab.csv", "ids": ("CORN-007",), "columns": ("fat",)}
    assert list_samples(reading).loc[0, ["id", "problem"]].tolist() == ["CORN-007", "rows that disagree"]


@pytest.mark.parametrize("other", ["", f"{FAT[7]}00"])
def test_an_empty_or_equal_second_row_costs_no_value(other):
    rows = [[number, *row] for number, row in enumerate([[CORN(7), other], *ROWS], start=1)]
    reading = inspect_spectra(SCANS, sheet(rows, ["", "sample", "fat"]))
    assert_values(reading)
    assert values_of(reading, "rows_merged")["ids"] == ("CORN-007",)


def test_rows_that_may_be_two_samples_lend_each_other_nothing():
    rows = [*([*row, 2.5] for row in ROWS), [CORN(7), 1.5, ""]]
    samples = read_spectra(SCANS, sheet(rows, ["sample", "fat", "ash"])).samples
    assert samples.loc["CORN-007"].isna().all() and samples["ash"].count() == 39


@pytest.mark.parametrize("pack", [list, zipped])
def test_a_corrected_sheet_replaces_the_one_that_came_with_the_spectra(pack):
    wrong = sheet([[name.replace("N-009", "M-009"), value + 1] for name, value in ROWS], name="old.csv")
    reading = inspect_spectra(pack([SCANS, wrong]), sheet([row for row in ROWS if row[0] != CORN(3)], ["id", "Fat"]))
    assert list(reading.spectra.samples) == ["fat"]
    assert_values(reading, missing=[3])
    assert (reading.spectra_without_reference, reading.references_without_spectrum) == (("CORN-003",), ())


def test_a_sheet_corrects_the_spectras_own_values_but_not_their_dates():
    rows = [
        [CORN(number), "2026-03-01", FAT[number], *curve]
        for number, curve in zip(NUMBERS, curves(40).tolist(), strict=True)
    ]
    own = upload([["sample", "date", "fat", *AXIS], *rows])
    reading = inspect_spectra(
        own, sheet([[CORN(2), "2026-04-01", 1.5], [CORN(1), "2026-04-01", 2.5]], ["sample", "date", "fat"])
    )
    assert reading.spectra.samples["fat"].tolist() == [2.5, 1.5, *VALUES[2:]]
    assert set(reading.spectra.samples["date"]) == {"2026-03-01"}
    assert values_of(reading, "values_replaced") == {"table": "lab.csv", "column": "fat", "changed": 2, "kept": 38}


def test_two_sheets_fill_one_column():
    reading = inspect_spectra(SCANS, [sheet(ROWS[:25]), sheet(ROWS[25:], name="more.csv")])
    assert list(reading.spectra.samples) == ["fat"]
    assert_values(reading)


def test_a_saved_project_takes_new_values_and_gives_them_up():
    project = Project(read_spectra(SCANS, sheet(ROWS[:30])), Recipe("fat", ["pcr"], "none", exclude=["CORN-003"]))
    opened = load_project(NamedBytes("corn.fdaproj", project.to_bytes())).with_references(sheet(ROWS[30:]))
    assert opened.spectra.samples["fat"].tolist() == VALUES and opened.recipe == project.recipe
    assert "fat" not in opened.without_references("fat").spectra.samples
    assert project.spectra.samples["fat"].count() == 30
    assert load_project(NamedBytes("new.fdaproj", opened.to_bytes())).spectra.samples["fat"].tolist() == VALUES


def test_classes_are_replaced_too():
    spectra = read_spectra(SCANS, sheet([[name, "dent"] for name, _ in ROWS], ["sample", "kind"]))
    reading = join_references(spectra, sheet([[CORN(1), "flint"], [CORN(2), "pop"]], ["sample", "kind"]))
    assert reading.spectra.samples["kind"].tolist() == ["flint", "pop"] + ["dent"] * 38


@pytest.mark.parametrize("path", ["S{}_{}.csv", "S{}/scan{}.csv"])
def test_loaded_scans_are_joined_and_grouped_as_their_files_are(path):
    files = zipped([single(path.format(number, scan)) for number in NUMBERS for scan in (1, 2)])
    reading = join_references(read_spectra(files), lab(name="S{}".format))
    assert_values(reading, numbers=np.repeat(NUMBERS, 2))
    assert 40 in [reading.spectra.samples[name].nunique() for name in reading.group_columns]


def test_loaded_spectra_with_names_are_not_joined_by_order_unasked():
    column = upload([["fat"], *([value] for value in VALUES)])
    with pytest.raises(AmbiguousFileError):
        join_references(read_spectra(SCANS), column)
    assert_values(join_references(read_spectra(SCANS), column, join="order"))


def test_a_saved_project_is_named_as_one():
    with pytest.raises(DataError, match=r"saved project.*load_project"):
        read_spectra(NamedBytes("corn.fdaproj", Project(read_spectra(SCANS)).to_bytes()))


@pytest.mark.parametrize("is_loaded", [True, False])
def test_an_empty_cell_keeps_the_earlier_value_and_na_takes_it_out(is_loaded):
    corrections = sheet([[CORN(1), 2.5], [CORN(2), ""], [CORN(3), "NA"], *([CORN(n), ""] for n in NUMBERS[3:])])
    if is_loaded:
        reading = join_references(read_spectra(SCANS, sheet(ROWS)), corrections)
    else:
        reading = inspect_spectra([SCANS, sheet(ROWS, name="first.csv")], corrections)
    np.testing.assert_array_equal(reading.spectra.samples["fat"], [2.5, VALUES[1], np.nan, *VALUES[3:]])
    assert values_of(reading, "values_replaced")["kept"] == 38
    assert values_of(reading, "values_emptied")["ids"] == (CORN(3),)


def test_a_sheet_that_only_takes_a_value_out():
    reading = join_references(read_spectra(SCANS, sheet(ROWS)), sheet([[CORN(1), "n.d."], [CORN(2), ""]]))
    np.testing.assert_array_equal(reading.spectra.samples["fat"], [np.nan, *VALUES[1:]])
