"""Changes of mind between screens lose no work, and change nothing that was not asked for."""

import threading

import numpy as np
import pandas as pd
import pytest

from fda_core import Crop, Project, Recipe, Spectra, Split, load_example, make_method, simulate
from fda_core.ui.server import jobs
from fda_core.ui.server.jobs import Job, JobQueue


@pytest.fixture
def other(as_csv):
    spectra = simulate(30, 61, interfering=3, random_state=5).spectra
    return "other.csv", as_csv(Spectra(spectra.values, np.arange(800, 861), spectra.samples))


@pytest.fixture
def held_queue(monkeypatch):
    """Jobs wait until this event is set."""
    monkeypatch.setattr(jobs, "QUEUE", JobQueue(workers=1))
    gate = threading.Event()

    def hold():
        gate.clear()
        Job("Another visitor's", lambda _: gate.wait(60)).start({}, "")
        return gate

    yield hold
    gate.set()


def choices(dashboard):
    recipe = dashboard.project.recipe
    return recipe.exclude, recipe.split, [step.describe() for step in recipe.fixed_steps]


@pytest.mark.slow
def test_choices_stay_while_the_samples_are_the_same(loaded, small):
    loaded.set("split", "spxy").set("pretreatment", "manual").set("scatter", "msc")
    loaded.leave_out("3").open("data")
    made = (("3",), Split("spxy"), ["MSC"])
    assert choices(loaded) == made

    next(box for box in loaded.app.selectbox if box.key.endswith("_unit")).set_value("nm")
    next(button for button in loaded.app.button if button.label == "Read again").click()
    assert loaded.run().project.spectra.unit == "nm" and choices(loaded) == made

    assert loaded.upload("data_references", ("lab.csv", b"")).app.error
    assert choices(loaded.click("data_remove_references")) == made
    assert choices(loaded.set("source", "tecator")) == ((), None, [])
    assert choices(loaded.click("back_1")) == made
    assert loaded.control("scatter").value == "msc"


@pytest.mark.slow
def test_any_replacement_of_data_can_be_undone(loaded, other):
    result = loaded.set("folds", 3).compare("pcr").project.compare()
    loaded.open("data").upload("data_files", other)
    assert len(loaded.project.spectra) == 30 and loaded.project.recipe == Recipe()
    assert "Recommended" not in loaded.open("compare").text()
    assert "36 spectra of 41 points" in loaded.open("data").click("back_1").text()
    assert "Recommended" in loaded.open("compare").text() and "Out of date" not in loaded.text()
    assert loaded.project.compare() is result


@pytest.mark.slow
def test_reference_values_in_the_box_for_spectra_replace_nothing(loaded):
    table = pd.DataFrame({"sample": range(1, 37), "ash": np.linspace(1, 2, 36), "oil": np.linspace(9, 3, 36)})
    loaded.upload("data_files", ("lab.csv", table.assign(fibre=table["oil"] ** 2).to_csv(index=False).encode()))
    assert len(loaded.project.spectra.wavelengths) == 41 and "reference values" in loaded.app.warning[0].value
    assert {"target", "ash", "oil"} <= set(loaded.click("data_as_references").project.spectra.samples)


@pytest.mark.slow
def test_a_cancelled_run_leaves_the_finished_result(loaded, held_queue):
    loaded.compare("pcr").open("selection").set("selector", "spline-mi-linear").do("selection spline-mi-linear")
    loaded.set("subsamples", 5).do("stability spline-mi-linear").open("data").set("folds", 3)
    held_queue()
    for screen, name, shown in [
        ("compare", "comparison", "Recommended"),
        ("selection", "selection spline-mi-linear", "The search, step by step"),
        ("selection", "stability spline-mi-linear", "Over 5 subsamples"),
    ]:
        loaded.open(screen).click(f"run_{name}").click(f"cancel_{name}")
        assert "Cancelled" in loaded.text() and shown in loaded.text() and "Out of date" in loaded.text()
    assert "Out of date" not in loaded.open("data").set("folds", 5).open("compare").text()


@pytest.mark.slow
def test_a_cancelled_comparison_says_how_far_it_came(loaded, monkeypatch):
    def cancel_after_two(job):
        job.updates += 1
        if job.updates == 2:
            job.cancel()

    monkeypatch.setattr(Job, "announce", cancel_after_two)
    loaded.open("compare").do("comparison")
    assert "Only 2 of 9 finished" in loaded.text() and "Recommended" not in loaded.text()
    assert "The comparison recommends" not in loaded.open("predict").text()


@pytest.mark.slow
def test_a_correction_outlives_the_next_fit(loaded, small, as_csv):
    loaded.open("predict").set("method", "plsr").do("calibration")
    drifted = Spectra(small.values, small.wavelengths, small.samples + 1)
    loaded.upload("predict_files", ("june.csv", as_csv(drifted))).open("check").click("correct_bias").open("predict")
    assert "load_calibration('target-plsr-corrected.fdacal')" in loaded.app.code[0].value
    loaded.fitting().set("method", "ridge").do("calibration")
    assert list(loaded.project.calibrations) == [
        "target-plsr.fdacal",
        "target-plsr-corrected.fdacal",
        "target-ridge.fdacal",
    ]
    assert "Predictions are corrected" in loaded.pick("target · PLSR, corrected").text()
    assert list(loaded.project.calibrations)[-1] == "target-plsr-corrected.fdacal"  # a colleague finds it in use


@pytest.mark.slow
def test_a_basis_set_by_hand_outlives_a_narrower_search_and_a_crop(dashboard):
    dashboard.open("basis").click("take_best").set("sizes", (10, 25))
    assert "lies outside this search" in dashboard.text()
    dashboard.click("usual_range").open("data").set("crop_high", 900.0).open("basis")
    assert "lies outside this search" in dashboard.text()
    dashboard.open("data").set("crop_high", None).open("basis")
    assert dashboard.project.recipe.splines == (4, 48) and "lies outside" not in dashboard.text()


@pytest.mark.slow
def test_settings_belong_to_their_data(loaded, other):
    loaded.open("basis").set("sizes", (6, 8)).open("predict").set("method", "ridge")
    loaded.open("data").upload("data_references", ("lab.csv", b"")).upload("data_files", other)
    assert not loaded.app.error and loaded.workspace.current.name == "other.csv"
    assert loaded.open("basis").control("sizes").value != (6, 8)
    assert loaded.open("predict").control("method").value == "auto"


@pytest.mark.slow
def test_a_tab_notices_that_another_has_changed_the_data(loaded):
    uploaded = loaded.open("basis").project
    loaded.second_tab().set("source", "tecator")
    order = 3 if loaded.control("order").value == 4 else 4
    loaded.set("order", order)
    assert "changed in another tab" in loaded.app.toast[0].value and "172 spectra" in loaded.text()
    assert loaded.project.recipe.splines is None and uploaded.recipe.splines[0] == order


@pytest.mark.slow
def test_a_sample_of_the_validation_set_can_be_kept_out_of_the_final_fit(loaded):
    study = loaded.project.study
    sample = str(study.spectra.samples.index[study.rows.test[0]])
    loaded.leave_out(sample).compare()
    assert "RMSEP still counts every spectrum" in loaded.text()
    assert "RMSEP without those left out" in loaded.app.dataframe[1].value
    assert "Fitted on all 35" in loaded.open("predict").set("fit_on", "all").do("calibration").text()
    loaded.fitting().set("fit_on", "training").do("calibration").set("use_validation_set", True)
    assert "Against 8 reference values" in loaded.text()  # so no correction is fitted on it either


@pytest.mark.slow
def test_a_mended_file_keeps_its_reference_values_and_the_choices(dashboard, small, as_csv):
    bare = Spectra(small.values, small.wavelengths)
    sheet = small.samples.assign(oil=small.samples["target"] ** 2).to_csv().encode()
    dashboard.upload("data_files", ("scans.csv", as_csv(bare)))
    dashboard.upload("data_references", ("lab.csv", sheet)).set("target", "oil")
    bare.values[3] *= 2
    dashboard.upload("data_files", ("scans-2.csv", as_csv(bare)))
    assert dashboard.workspace.current.name == "scans-2.csv" and dashboard.project.study.target == "oil"
    assert "Your choice returns" in dashboard.click("data_remove_references").app.toast[0].value
    assert dashboard.upload("data_references", ("lab.csv", sheet)).project.study.target == "oil"


@pytest.mark.slow
def test_the_stability_is_that_of_the_bands_on_show(loaded):
    loaded.open("selection").set("selector", "spline-mi-linear").do("selection spline-mi-linear")
    loaded.set("subsamples", 5).do("stability spline-mi-linear")
    wide = loaded.project.selection_stability().frequency
    assert loaded.set("epsilon", 0.05).text().count("Out of date") == 1
    assert "ε = 0.05" in loaded.do("stability spline-mi-linear").text()
    assert loaded.project.selection_stability().frequency.sum() < wide.sum()


@pytest.mark.slow
def test_a_job_is_visible_everywhere_and_its_link_opens_it(loaded, held_queue):
    held_queue()
    loaded.open("selection").set("selector", "bands").click("run_selection bands")
    assert not loaded.app.sidebar.get("progress")
    assert loaded.set("selector", "spline-mi-linear").app.sidebar.get("progress")
    loaded.open("data").set("source", "tecator").open("lessons/delta")
    (link,) = [button for button in loaded.app.sidebar.button if button.label == "Selection, on small.csv"]
    loaded.click(link.key)
    assert loaded.app.title[0].value == "Selection" and loaded.control("selector").value == "bands"
    assert loaded.app.main.get("progress") and loaded.workspace.current.name == "small.csv"


@pytest.mark.slow
def test_a_calibration_of_other_data_says_so(loaded):
    loaded.open("predict").set("method", "plsr").do("calibration").open("data").set("source", "tecator")
    assert not loaded.open("predict").metrics() and "predicts" not in loaded.text()
    assert "Fitted on other data:** small.csv" in loaded.pick("target · PLSR").text()
    assert "Save this earlier one" in loaded.downloads()
    assert loaded.app.code[0].value.startswith("# Out of date")


@pytest.mark.slow
def test_a_colleague_opens_a_project_and_sees_the_same(loaded, monkeypatch, tmp_path):
    loaded.set("crop_low", 1010.0).set("split", "last").compare("ridge").open("predict").do("calibration")
    table = loaded.open("compare").app.dataframe[0].value
    content = loaded.project.to_bytes()

    monkeypatch.setattr("fda_core.methods.base.Method.fit_training", None)  # nothing is fitted again
    colleague = type(loaded)().upload("project_file", ("mine.fdaproj", content))
    assert colleague.control("crop_low").value == "1010"
    pd.testing.assert_frame_equal(colleague.open("compare").app.dataframe[0].value, table)
    assert "load_project('mine.fdaproj').spectra" in colleague.app.code[0].value
    assert "The validation set of 9" in colleague.open("predict").text() and "Out of date" not in colleague.text()
    assert "damaged" in colleague.open("data").upload("project_file", ("cut.fdaproj", content[:900])).text()


@pytest.mark.slow
@pytest.mark.parametrize("screen", ["data", "explore", "basis", "selection", "compare", "predict"])
def test_looking_at_a_project_from_python_changes_none_of_its_choices(dashboard, screen):
    recipe = Recipe(
        "water",
        {"mine": make_method("plsr", n_components=3)},
        ["d1", Crop(860, 1000)],
        split=Split("random", 0.62, 4),
        folds=25,
        splines=(3, 900),
        kernels=60,
        outlier_level=0.9,
        settings={"spline-mi-rbfn": {"k": 50}},
        level=0.4,
    )
    content = Project(load_example(), recipe).to_bytes()
    dashboard.upload("project_file", ("odd.fdaproj", content)).open(screen)
    assert dashboard.project.recipe == recipe and not dashboard.app.error


@pytest.mark.slow
def test_forget_my_work_starts_afresh(loaded):
    assert loaded.click("confirm_forget").workspace.current.name == "Tecator"
    assert not loaded.workspace.has_work and not loaded.app.toast


def test_a_late_message_about_the_example_does_not_replace_an_upload(dashboard, small, as_csv):
    late = dashboard.app._tree.get_widget_states()  # AppTest has no public way to send what a slow browser does
    dashboard.upload("data_files", ("mine.csv", as_csv(small))).run()
    dashboard.app._run(late)
    assert dashboard.workspace.current.name == "mine.csv"
