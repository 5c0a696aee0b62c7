"""Class codes that look like numbers."""

import pytest

from fda_core import (
    DataError,
    Project,
    Recipe,
    average_replicates,
    calibrate,
    join_references,
    load_project,
    read_spectra,
)
from fda_core.samples.columns import possible_targets, target_values
from fda_core.samples.labels import holds_text, read_labels
from tests.io.examples import AXIS, curves, text, upload


def file_with(heading, cells, decimal=".", seed=0):
    values = curves(len(cells), seed=seed).tolist()
    rows = [[f"s{100 * seed + row}", cell, *values[row]] for row, cell in enumerate(cells)]
    return upload(text([["sample", heading, *AXIS.tolist()], *rows], ";", decimal), f"{seed}.csv")


def spectra_with(heading, cells, decimal="."):
    return read_spectra(file_with(heading, cells, decimal))


def names_in(spectra, heading="site"):
    return read_labels(spectra.column(heading)).names.tolist()


@pytest.mark.parametrize(
    ("heading", "codes"),
    [
        ("class", ("1.1", "1.10", "1.2")),
        ("site", ("1.1", "1.10", "1.2")),
        ("site", ("01", "1", "2")),
        ("Soil type", ("1.10", "1.2")),
        ("class", ("007", "012")),
        ("site", ("1.10", "2.3")),
        ("site", ("007", "012")),
        ("site", ("1.1", "1.2", "2a")),
        ("steel", ("304", "310", "316", "321", "430", "316L")),
    ],
)
def test_codes_are_as_typed(heading, codes):
    column = spectra_with(heading, list(codes) * 4).column(heading)
    assert read_labels(column).names.tolist() == list(codes) * 4


def test_no_heading_keeps_numbers_from_being_amounts():
    spectra = spectra_with("Reactive oxygen species", [f"{1 + step / 10:.2f}" for step in range(12)])
    assert not holds_text(spectra.column("Reactive oxygen species")) and possible_targets(spectra)


def test_a_level_that_was_typed_in_two_ways_is_averaged():
    spectra = spectra_with("dose", ["0.5", "0.50", "1.25", "1.25"] * 3)
    assert target_values(average_replicates(spectra, "every 2 rows"), "dose").tolist() == [0.5, 1.25] * 3


def test_a_short_correction_keeps_its_codes():
    spectra = spectra_with("site", ["1.1", "1.10", "1.2"] * 4)
    corrected = join_references(spectra, upload("sample,site\ns0,1.10\ns2,1.10\n")).spectra
    assert corrected.column("site").tolist()[:4] == ["1.10", "1.10", "1.10", "1.1"]


@pytest.mark.parametrize("decimal", ".,")
def test_levels_that_were_typed_in_two_ways_are_still_amounts(decimal):
    cells = [cell.replace(".", decimal) for cell in ["0.5", "0.50", "1.25"] * 4]
    spectra = spectra_with("dose", [*cells, "n.d."], decimal)
    assert read_labels(spectra.column("dose")).classes == ("0.5", "0.50", "1.25")
    assert possible_targets(spectra) == ["dose"]
    assert target_values(spectra, "dose")[:3].tolist() == [0.5, 0.5, 1.25]
    assert [note.values["texts"] for note in spectra.notes] == [("n.d.",)]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("fat", ["12.5", "12.50", "8.25", "9.1", "30.2", "7"]),
        ("dose", ["0.10", "0.25", "1.0"] * 4),
        ("class", ["1.0", "2.0"] * 4),
        ("dose", ["1.0", "1", "2.5"] * 4),
    ],
)
def test_numbers_stay_numbers(heading, cells):
    assert spectra_with(heading, cells).column(heading).tolist() == list(map(float, cells))


def test_a_slip_among_triplicates_is_a_missing_value():
    cells = [cell for cell in ["12.5", "8.2", "9.1a", "30.2", "7.7"] for _ in range(3)]
    assert spectra_with("fat", cells).column("fat").isna().sum() == 3


@pytest.mark.slow
def test_three_codes_are_three_classes_in_a_saved_project(tmp_path):
    spectra = spectra_with("site", ["1.1", "1.10", "1.2"] * 8)
    Project(spectra, Recipe(target="site", as_classes=True)).save(tmp_path / "sites.fdaproj")
    assert load_project(tmp_path / "sites.fdaproj").study.task.classes == ("1.1", "1.10", "1.2")


def test_a_test_set_with_one_of_two_like_codes():
    codes = ["1.1", "1.10", "1.2"] * 4
    both = read_spectra(file_with("site", codes), test=file_with("Site", ["1.10", "1.2"], seed=1))
    assert names_in(both) == [*codes, "1.10", "1.2"]


def test_like_codes_in_different_files_are_never_one_class():
    def read(heading):
        return read_spectra([file_with(heading, ["1.1"] * 4), file_with(heading, ["1.10"] * 4, seed=1)])

    assert read("site").column("site").tolist() == [1.1] * 8
    with pytest.raises(DataError, match=r"both 1\.1 and 1\.10.*'code'"):
        names_in(read("site"))
    assert names_in(read("site code"), "site code") == ["1.1"] * 4 + ["1.10"] * 4


def test_codes_from_a_table_of_reference_values():
    spectra = join_references(spectra_with("fat", ["1", "2", "3"]), upload("sample,site\ns0,1.10\ns1,2.3\n")).spectra
    assert names_in(spectra) == ["1.10", "2.3", None]
    assert names_in(join_references(spectra, upload("sample,site\ns1,2.30\ns2,4\n")).spectra) == ["1.10", "2.30", "4"]
    assert names_in(join_references(spectra, upload("sample,site\ns1,A\ns2,B\n")).spectra) == ["1.10", "A", "B"]


def test_amounts_that_are_corrected_to_one_spelling_stay_a_target():
    spectra = spectra_with("dose", ["0.50", "0.5", "1.25", "1.25"])
    corrected = join_references(spectra, upload("sample,dose\ns0,0.5\ns2,1.25\n")).spectra
    assert corrected.column("dose").tolist() == [0.5, 0.5, 1.25, 1.25]


@pytest.mark.parametrize("codes", [("1.10", "2.3"), ("007", "012")])
def test_spellings_are_saved_with_a_project(codes, tmp_path):
    Project(spectra_with("site", codes * 6)).save(tmp_path / "sites.fdaproj")
    spectra = load_project(tmp_path / "sites.fdaproj").spectra
    assert spectra.column("site").tolist() == list(map(float, codes)) * 6
    assert names_in(spectra) == list(codes) * 6


@pytest.mark.slow
def test_a_classifier_is_checked_against_the_codes_as_typed():
    spectra = spectra_with("site", ["1.1", "1.10", "007"] * 8)
    calibration = calibrate(spectra, "site", "plsda", as_classes=True, preprocess="none")
    checked = calibration.check(read_spectra(file_with("site", ["1.10", "7"], seed=1)))
    assert checked.table["reference"].tolist() == ["1.10", "007"]


@pytest.mark.parametrize("added", [["1.10", "1.1"] * 3, ["1.10", "1.2"]])
def test_added_samples_keep_their_codes(added):
    project = Project(spectra_with("site", ["1.1", "1.10", "1.2"] * 8), Recipe(target="site", as_classes=True))
    assert names_in(project.with_added(read_spectra(file_with("Site", added, seed=1))).spectra)[24:] == added
