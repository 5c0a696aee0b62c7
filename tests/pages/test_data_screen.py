import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from fda_core import EMSC, Crop, Spectra, Split, Study, load_example
from fda_core._base.display import number


def spectra_of(dashboard):
    return dashboard.project.spectra


def study_of(dashboard):
    return dashboard.project.study


def submit_corrections(dashboard, **values):
    for name, value in values.items():
        widgets = [*dashboard.app.selectbox, *dashboard.app.number_input, *dashboard.app.text_input]
        next(widget for widget in widgets if widget.key.endswith(f"_{name}")).set_value(value)
    next(button for button in dashboard.app.button if button.label == "Read again").click()
    return dashboard.run()


@pytest.mark.slow
def test_tecator_has_its_split_its_credit_and_a_warning_about_copies(dashboard):
    assert "172 spectra in 5 folds. Validation set: 43 spectra" in dashboard.text()
    assert "7 of the 43 spectra of the validation set are exact copies" in dashboard.text()
    assert "Borggaard and Thodberg" in dashboard.text()


@pytest.mark.slow
def test_an_upload_is_described_and_outlives_other_screens_and_a_bad_file(loaded, small):
    assert "36 spectra of 41 points · 1000 to 1080" in loaded.text()
    loaded.open("basis").set("order", 3).open("data").upload("data_files", ("empty.csv", b""))
    assert "empty.csv" in loaded.app.error[0].value
    assert np.array_equal(spectra_of(loaded).values, small.values)
    loaded.click("data_back")
    assert not loaded.app.error and "36 spectra of 41 points" in loaded.text()


@pytest.mark.slow
def test_a_zip_of_single_spectra_is_joined_to_references_and_a_test_file(dashboard, small, as_csv):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for row, values in enumerate(small.values[:24]):
            packed.writestr(f"s{row}.txt", pd.Series(values, small.wavelengths).to_csv(header=False))
    references = pd.DataFrame({"id": [f"S{row}" for row in range(25)], "target": small.samples["target"][:25]})
    dashboard.upload("data_files", ("scans.zip", archive.getvalue()))
    assert "no column of numbers or classes" in dashboard.text()
    assert "no column of numbers or classes" in dashboard.open("compare").text()
    dashboard.open("data").upload("data_references", ("lab.csv", references.to_csv(index=False).encode()))
    assert np.array_equal(study_of(dashboard).task.y, small.samples["target"][:24])
    assert "S24" in dashboard.text()
    dashboard.upload("data_test", ("test.csv", as_csv(Spectra(small.values, small.wavelengths)[26:])))
    dashboard.upload("data_test_references", ("more.csv", small.samples[26:].to_csv().encode()))
    assert "24 spectra in 5 folds. Validation set: 10 spectra" in dashboard.text()


@pytest.mark.slow
def test_a_guess_can_be_corrected(loaded):
    submit_corrections(loaded, unit="cm-1", axis_ends_0="4000", axis_ends_1="4400,0")
    assert spectra_of(loaded).axis_range == "4000 to 4400 cm-1"
    assert loaded.chart("spectra")["layout"]["xaxis"]["autorange"] == "reversed"
    submit_corrections(loaded, axis_ends_1=None)
    assert "only one end" in loaded.text()


@pytest.mark.slow
def test_an_ambiguous_file_asks(loaded):
    square = pd.DataFrame(np.random.default_rng(0).random((20, 20)), range(400, 440, 2), range(900, 940, 2))
    loaded.upload("data_files", ("square.csv", square.to_csv().encode()))
    assert len(spectra_of(loaded)) == 36
    next(box for box in loaded.app.selectbox if box.label == "Which is right?").set_value("columns")
    assert spectra_of(loaded.run()).axis_range == "400 to 438"


@pytest.mark.slow
def test_repeated_ids_become_groups_that_can_be_averaged(dashboard, small, as_csv):
    samples = small.samples.set_axis(pd.Index([f"m{row // 2}" for row in range(36)], name="id"))
    twice = as_csv(Spectra(small.values, small.wavelengths, samples))
    dashboard.upload("data_files", ("twice.csv", twice))
    assert study_of(dashboard).groups == "group"
    assert len(study_of(dashboard.set("average", True)).spectra) == 18


@pytest.mark.slow
def test_a_spectrum_with_a_missing_point_is_named_and_can_be_left_out(dashboard, small, as_csv):
    small.values[4, 10] = np.nan
    dashboard.upload("data_files", ("gap.csv", as_csv(small)))
    assert "Sample 5 has a missing value (NaN) at 1020" in dashboard.app.error[0].value
    dashboard.click("leave_out_gaps")
    assert not dashboard.app.error and "Left out by hand: 5" in dashboard.text()
    assert dashboard.click("undo_exclusion").app.error
    dashboard.project.edit(preprocess=[Crop(low=1030), "auto"])
    assert not dashboard.run().app.error and len(study_of(dashboard).rows.used) == 36
    for screen in "explore", "basis":
        assert not dashboard.open(screen).app.error


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["random", "kennard-stone", "spxy", "last"])
def test_a_split_rule_gives_the_librarys_rows(dashboard, rule):
    dashboard.set("split", rule).set("test_percent", 30)
    expected = Study(load_example(), "fat", split=Split(rule, 0.3))
    assert np.array_equal(study_of(dashboard).rows.test, expected.rows.test)


@pytest.mark.slow
def test_preprocessing_is_shown_and_a_mistake_in_it_can_be_mended(dashboard):
    study = study_of(dashboard)
    dashboard.set("pretreatment", "manual").set("scatter", "msc").set("smoothing", "d1").set("window", 8)
    assert "must be odd" in dashboard.app.error[0].value
    dashboard.set("window", 9).set("excluded_bands", "water")
    assert "not a range" in dashboard.app.error[0].value
    dashboard.set("excluded_bands", "950-980")
    assert "exclude 950 to 980, then MSC, then 1st derivative (9 points)" in dashboard.text()
    assert study_of(dashboard) is study


@pytest.mark.slow
def test_the_simulator_is_labelled_and_follows_its_controls(dashboard):
    dashboard.set("source", "simulated").set("split", "spxy").set("simulated_n_samples", 20)
    dashboard.set("simulated_replicates", 3)
    assert "Simulated spectra**  \n60 spectra" in dashboard.text()
    assert (study_of(dashboard).groups, study_of(dashboard).plan.split.rule) == ("group", "spxy")


@pytest.mark.slow
def test_the_raman_steps_can_be_set_and_come_back_from_a_recipe(dashboard):
    dashboard.set("despike", True).set("pretreatment", "manual").set("scatter", "peak")
    dashboard.set("peak_low", 960.0).set("peak_high", 990.0)
    assert "spike removal, then normalised by its peak from 960 to 990" in dashboard.text()
    dashboard.project.edit(preprocess=EMSC(5))
    assert dashboard.run().control("emsc_degree").value == 5


def test_overruled_names_are_on_show(dashboard, small, as_csv):
    ids = pd.Index([f"S{row // 3:02}_{row % 3 + 1}" for row in range(36)], name="sample")
    content = as_csv(small.replace(samples=small.samples.set_axis(ids)))
    dashboard.upload("data_files", ("oils.csv", content))
    assert "look like scans of one sample" in dashboard.text()


@pytest.mark.slow
def test_a_missing_unit_is_asked_for_and_the_answer_can_be_changed(loaded, small, as_csv):
    assert "Axis unit?" in loaded.set("folds", 3).text()
    assert spectra_of(loaded.set("axis_unit_asked", "cm-1")).unit == "cm-1" and "Axis unit?" not in loaded.text()
    assert spectra_of(loaded.set("axis_unit_asked", "nm")).unit == "nm" and loaded.project.recipe.folds == 3
    stated = pd.DataFrame(small.values[:, :20] + 1, columns=[f"{900 + step} nm" for step in range(20)])
    assert "Axis unit" not in loaded.upload("data_files", ("stated.csv", stated.to_csv().encode())).text()


@pytest.mark.slow
def test_unmatched_names_are_given_once_as_a_warning(dashboard, small, as_csv):
    ids = pd.Index([f"oil-{row}" for row in range(36)], name="id")
    scans = as_csv(small.replace(samples=pd.DataFrame(index=ids)))
    lab = small.samples[["target"]].set_axis(ids).rename({"oil-7": "blank"})
    dashboard.upload("data_files", ("scans.csv", scans)).upload("data_references", ("lab.csv", lab.to_csv().encode()))
    (warning,) = dashboard.app.warning
    for name in "oil-7", "blank":
        assert name in warning.value and dashboard.text().count(name) == 1
    lab.loc["oil-9"] = np.nan
    assert "2 spectra have no value" in dashboard.upload("data_references", ("lab.csv", lab.to_csv().encode())).text()


@pytest.mark.slow
def test_a_file_that_was_refused_starts_no_comparison_of_the_example(dashboard):
    for box, name in ("data_files", "empty.csv"), ("project_file", "empty.fdaproj"):
        dashboard.set("source", "tecator").upload(box, (name, b""))
        assert name in dashboard.app.error[0].value and "start" not in [each.key for each in dashboard.app.button]
        assert not dashboard.set("source", "peach").app.error and dashboard.app.button(key="start")


@pytest.mark.slow
def test_an_example_gives_the_verdict_its_unit_and_counts_as_no_work(dashboard):
    assert dashboard.control("unit of fat").value == "%" and not dashboard.workspace.has_work
    dashboard.project.edit(preprocess="none")
    error = dashboard.compare("plsr").project.compare().table.at["plsr", "cv_rmse"]
    assert f"{number(error)} %" in dashboard.text().replace("`", "")
