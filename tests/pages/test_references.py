"""Reference values can come at any time, and an answer ends with its file."""

import pytest

from fda_core import Project, Recipe, calibrate, read_spectra
from tests.io.joining.test_identity import FAT, NUMBERS, SHUFFLED, lab, table
from tests.io.joining.test_references import CORN, ROWS, SCANS, VALUES, sheet
from tests.pages.test_sample_list import understood

pytestmark = pytest.mark.slow
OTHER_SCANS = table([f"oat {letter}" for letter in "abcdefghijkl"])


@pytest.fixture
def visitor(dashboard):
    return dashboard


def drop(dashboard, box, *files):
    return dashboard.upload(box, *((file.name, file.content) for file in files))


def answer(dashboard, choice):
    next(box for box in dashboard.app.selectbox if box.label == "Which is right?").set_value(choice)
    return dashboard.run()


def fat(dashboard):
    return dashboard.project.spectra.samples["fat"].tolist()


def saved(references=None):
    return "corn.fdaproj", Project(read_spectra(SCANS, references), Recipe(folds=3)).to_bytes()


def test_an_answer_ends_with_its_sheet(visitor):
    answer(drop(drop(visitor, "data_files", SCANS), "data_references", lab()), "order")
    assert fat(visitor) == [FAT[number] for number in SHUFFLED]
    assert fat(visitor.set("data_joined_by", "number")) == VALUES
    assert understood(visitor)["Reference row"].tolist() == list(map(str, NUMBERS))
    assert fat(drop(visitor.set("data_joined_by", "order"), "data_references", sheet(ROWS))) == VALUES


def test_an_answer_ends_with_its_spectra(visitor):
    answer(drop(drop(visitor, "data_files", SCANS), "data_references", lab()), "order")
    assert fat(drop(visitor, "data_files", table(NUMBERS))) == VALUES
    assert fat(answer(drop(visitor, "data_files", SCANS), "number")) == VALUES


def test_a_second_click_pairs_nothing_else(visitor):
    slips = {25: "CRON-025", 32: "CRON-032"}
    drop(visitor, "data_files", SCANS, lab(name=lambda number: slips.get(number, CORN(number))))
    labels = [visitor.app.button(key=f"data_pair_{number}").label for number in (0, 1)]
    visitor.click("data_pair_0")
    assert [visitor.app.button(key=f"data_pair_{number}").label for number in (0, 1)] == labels
    assert visitor.app.button(key="data_pair_0").disabled
    assert fat(visitor.click("data_pair_1")) == VALUES


@pytest.mark.parametrize("earlier", [None, OTHER_SCANS])
@pytest.mark.parametrize("box", ["data_files", "data_references"])
def test_a_sheet_waits_for_its_spectra(visitor, box, earlier):
    if earlier:
        drop(visitor, "data_files", earlier)
    assert fat(drop(drop(visitor, box, sheet(ROWS)), "data_files", SCANS)) == VALUES


def test_a_sheet_that_was_in_use_is_offered_for_other_spectra(visitor):
    drop(
        drop(drop(visitor, "data_files", OTHER_SCANS), "data_references", sheet([*ROWS, ["oat a", 1.5]])),
        "data_files",
        SCANS,
    )
    assert "fat" not in visitor.project.spectra.samples
    assert fat(visitor.click("data_reuse")) == VALUES


def test_an_opened_project_takes_replaces_and_drops_reference_values(visitor):
    visitor.upload("data_files", saved())
    answer(drop(visitor, "data_references", lab()).click("references_to_project"), "order")
    assert fat(drop(visitor, "data_references", sheet(ROWS))) == VALUES and visitor.project.recipe.folds == 3
    assert understood(visitor)["Reference row"].tolist() == list(map(CORN, NUMBERS))
    assert "fat" not in visitor.click("project_remove_references").project.spectra.samples
    assert fat(visitor.click("back_1")) == VALUES
    visitor.set(f"removed_columns_{visitor.workspace.current.id}", ["fat"]).click("remove_columns")
    assert "fat" not in visitor.project.spectra.samples


def test_new_values_put_an_opened_projects_results_out_of_date(visitor):
    visitor.upload("data_files", saved(sheet([[name, value + 1] for name, value in ROWS]))).compare("pcr")
    drop(visitor.open("data"), "data_references", sheet(ROWS))
    assert fat(visitor) == VALUES and "Out of date" in visitor.open("compare").text()


@pytest.mark.parametrize("is_fitting", [False, True])
def test_a_calibration_in_the_box_for_spectra_is_opened(visitor, small, is_fitting):
    if is_fitting:
        visitor.fitting().open("data")
    visitor.upload("data_files", ("mine.fdacal", calibrate(small, "target", "plsr", "none").to_bytes()))
    assert visitor.app.title[0].value == "Predict" and list(visitor.project.calibrations) == ["mine.fdacal"]
