import threading
import time

import numpy as np
import pandas as pd
import pytest

from fda_core import Calibrations, NamedBytes, Spectra, calibrate, load_calibration, load_example, simulate
from fda_core._base.display import number
from fda_core.ui.screens.calibration_choice import FIT, USE

TECATOR = load_example("tecator")
NEW = TECATOR[172:]
NUMBERS = ["prediction", "lower", "upper"]


def csv_of(spectra, **columns):
    table = pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths)
    return "new.csv", table.assign(**columns).to_csv().encode()


def shown(dashboard):
    table = next(frame.value for frame in dashboard.app.dataframe if "Lower" in frame.value)
    return table.rename(columns=str.lower)


def fit(dashboard, rows):
    dashboard.fitting().set("method", "plsr").set("fit_on", rows)
    return dashboard.click("run_calibration").finish("calibration")


def scripts(dashboard):
    variables = {}
    for block in dashboard.app.code:
        exec(block.value, variables)
    return variables


@pytest.fixture(scope="module")
def saved():
    return calibrate(TECATOR, "fat", "plsr", "snv", split="split")


@pytest.fixture
def opened(dashboard, saved):
    return dashboard.open("predict").upload("calibration_file", ("fat.fdacal", saved.to_bytes()))


@pytest.mark.slow
def test_fitting_on_every_row_says_so_and_its_code_agrees(dashboard):
    fit(dashboard, "all")
    assert "Fitted on all 215 usable spectra" in dashboard.text() and "RMSEP" not in dashboard.metrics()
    assert dashboard.metrics()["RMSECV"] == number(scripts(dashboard)["calibration"].record.figures["cv_rmse"]) + " %"


@pytest.mark.slow
def test_the_test_rows_can_be_tried_and_a_change_marks_the_calibration_out_of_date(dashboard):
    fit(dashboard, "training").set("use_validation_set", True)
    assert "calibration set of 172 spectra alone" in dashboard.text() and "Out of date" not in dashboard.text()
    assert f"43 reference values of fat: RMSEP {dashboard.metrics()['RMSEP']}" in dashboard.text()
    dashboard.project.edit(target="water")
    assert "Out of date" in dashboard.run().text() and "predicts fat" in dashboard.text()


@pytest.mark.slow
def test_a_saved_calibration_needs_no_usable_data_and_outlives_a_page_change(opened, saved):
    opened.project.edit(target="split")
    opened.upload("predict_files", csv_of(NEW)).set("percent", 80.0).open("data").open("predict")
    np.testing.assert_allclose(shown(opened)[NUMBERS], saved.predict(NEW, 0.8)[NUMBERS], atol=1e-7)
    assert "reference values of fat" not in opened.text()


@pytest.mark.slow
def test_reference_values_bring_figures_code_and_a_correction(opened, saved, tmp_path, monkeypatch):
    name, content = csv_of(NEW, Fat=NEW.samples["fat"] + 5)
    opened.upload("predict_files", (name, content))
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(content)
    saved.save("fat.fdacal")
    figures = scripts(opened)["check"].figures
    bias = f"bias {number(figures['bias'])}."
    assert bias in opened.text() and figures["bias"] < -4
    assert f"{figures['coverage']:.1%}" in opened.open("check").text()
    assert opened.chart("residuals_in_order")["layout"]["xaxis"]["title"]["text"] == "Spectrum, in run order"

    opened.click("correct_slope")
    assert "The correction was fitted on 43 of these" in opened.text()
    assert "figures are flattered" in opened.open("predict").text()
    assert opened.project.calibrations["fat-corrected.fdacal"].correction.offset > 3
    assert bias in opened.click("uncorrect").text()


@pytest.mark.slow
def test_a_correction_that_is_not_needed_is_kept_only_if_the_user_insists(opened):
    opened.upload("predict_files", csv_of(NEW, fat=NEW.samples["fat"])).open("check").click("correct_slope")
    assert "No correction is needed" in opened.text() and list(opened.project.calibrations) == ["fat.fdacal"]
    opened.click("correct_anyway")
    assert opened.project.calibrations["fat-corrected.fdacal"].correction.changes_predictions


@pytest.mark.slow
def test_new_replicates_can_be_averaged_and_the_code_agrees(dashboard, tmp_path, monkeypatch):
    scans = simulate(30, 30, replicates=3).spectra
    of_means = calibrate(scans[:75], "target", "plsr", "snv", groups="group", average=True)
    name, content = csv_of(scans[75:], group=scans[75:].samples["group"])
    dashboard.open("predict").upload("calibration_file", ("means.fdacal", of_means.to_bytes()))
    assert "15 spectra were averaged into 5" in dashboard.upload("predict_files", (name, content)).text()
    assert "too narrow for single scans" in dashboard.set("average_by", None).open("data").open("predict").text()
    assert "too narrow for single scans" not in dashboard.set("average_by", "group").text()
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(content)
    of_means.save("means.fdacal")
    assert len(shown(dashboard)) == 5
    np.testing.assert_allclose(shown(dashboard)[NUMBERS], scripts(dashboard)["predictions"][NUMBERS], atol=1e-7)


@pytest.mark.slow
def test_the_spectra_are_kept_in_the_model_only_by_choice(dashboard):
    assert not dashboard.fitting().project.recipe.keep_spectra
    assert dashboard.set("keep_spectra", True).project.recipe.keep_spectra


@pytest.mark.slow
def test_a_damaged_calibration_loses_nothing(opened, saved):
    opened.upload("predict_files", csv_of(NEW)).upload("calibration_file", ("![x](x.png)", saved.to_bytes()[:900]))
    assert "` ![x](x.png): ` The calibration is damaged" in opened.app.error[0].value
    assert len(shown(opened)) == 43


def test_a_short_axis_is_refused_with_both_ranges(opened):
    opened.upload("predict_files", csv_of(Spectra(NEW.values[:, :50], NEW.wavelengths[:50])))
    assert "850 to 1050 nm" in opened.app.error[0].value and "850 to 948.99" in opened.app.error[0].value


@pytest.mark.slow
def test_a_spectrum_with_a_hole_can_be_left_out_and_a_high_level_is_explained(opened):
    values = NEW.values.copy()
    values[1, 4] = np.nan
    opened.upload("predict_files", csv_of(Spectra(values, NEW.wavelengths, NEW.samples)))
    assert "Sample 174" in opened.app.error[0].value
    assert shown(opened.click("skip_unusable"))["prediction"].isna().tolist() == [False, True, *[False] * 41]
    assert "too few samples for 99.9% intervals" in opened.set("percent", 99.9).text()


def table_with(dashboard, heading):
    return next(frame.value for frame in dashboard.app.dataframe if heading in frame.value)


@pytest.mark.slow
def test_several_targets_give_one_calibration_and_one_table(dashboard):
    samples = TECATOR.samples.assign(fat=TECATOR.samples["fat"].where(np.arange(215) % 4 > 0))
    content = csv_of(TECATOR, **samples[["fat", "water", "split"]])
    dashboard.upload("data_files", content)
    dashboard.project.edit(target=["fat", "water"], preprocess="snv", folds=3)
    dashboard.compare("plsr").open("predict")
    assert "fat, water: “Partial least squares (PLSR)” (recommended)" in dashboard.text()
    dashboard.do("calibration").set("use_validation_set", True)
    (calibrations,) = dashboard.project.calibrations.values()
    np.testing.assert_allclose(table_with(dashboard, "± fat")["water"], calibrations.predict(NEW)["water"])
    assert all(f"RMSEP {error}," in dashboard.text() for error in table_with(dashboard, "RMSECV")["RMSEP"])

    dashboard.open("data").set("unit of water", "%").set("decimals of water", 0).open("predict").set(
        "in_detail", "water"
    )
    assert "Out of date" not in dashboard.text() and len(dashboard.project.calibrations) == 1
    np.testing.assert_allclose(shown(dashboard)["prediction (%)"], calibrations.predict(NEW)["water"].round())
    assert dashboard.chart("predictions")["layout"]["yaxis"]["title"]["text"] == "Predicted water (%)"
    assert "Out of date" in dashboard.open("data").set("more_targets", []).open("predict").text()


@pytest.mark.slow
def test_a_file_of_several_targets_is_checked_and_corrected_by_target(dashboard, saved, tmp_path, monkeypatch):
    both = Calibrations([saved, calibrate(TECATOR[:172], "water", "plsr", "snv")])
    name, content = csv_of(NEW, fat=NEW.samples["fat"], lab=NEW.samples["water"] + 5)
    dashboard.open("predict").upload("calibration_file", ("both.fdacal", both.to_bytes()))
    assert "values of fat" in dashboard.upload("predict_files", (name, content)).text()
    assert "values of water" not in dashboard.text()
    dashboard.set("reference_1", "lab")
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(content)
    both.save("both.fdacal")
    biases = [f"bias {number(check.figures['bias'])}." for check in scripts(dashboard)["checks"].values()]
    assert all(bias in dashboard.text() for bias in biases)
    assert table_with(dashboard.open("check"), "Verdict")["Bias"].tolist() == ["passed", "failed"]
    dashboard.click("correct_bias").open("predict")
    assert table_with(dashboard, "RMSECV")["Corrected since"].tolist() == ["no", "yes"]
    dashboard.open("check").click("uncorrect").open("predict")
    assert all(bias in dashboard.text() for bias in biases)


@pytest.mark.slow
def test_the_unit_reaches_data_selection_and_filters(loaded):
    loaded.project.edit(units={"target": "g/kg"}, decimals={"target": 5}, preprocess="none", folds=2)
    assert loaded.run().chart("histogram")["layout"]["xaxis"]["title"]["text"] == "target (g/kg)"
    error = loaded.project.select().comparison.table.at["bands", "cv_rmse"]
    assert loaded.open("selection").metrics()["RMSECV"] == f"{error:.5f} g/kg"
    assert " g/kg.**" in loaded.set("goal", "filters").do("filter_design").text()


@pytest.mark.slow
def test_the_method_on_offer_is_the_one_that_compare_saves(loaded, offered):
    loaded.project.edit(preprocess="none", folds=2)
    assert loaded.open("predict").control("method").value == "auto"
    name, save, _ = offered(loaded.compare("pcr", "ridge"))["save_recommended"]
    assert loaded.open("predict").control("method").value == loaded.project.recommended
    save()
    assert loaded.run().control("task").value == USE and "RMSEP" in loaded.metrics()
    assert list(loaded.fitting().do("calibration").project.calibrations) == [name]
    assert offered(loaded.set("calibration_name", "Mine").open("compare"))["save_recommended"][0] == "Mine.fdacal"


@pytest.mark.slow
def test_predict_waits_for_a_model_that_is_still_being_saved(loaded, offered, monkeypatch):
    loaded.project.edit(preprocess="none", folds=2)
    _, save, _ = offered(loaded.compare("pcr"))["save_recommended"]
    fit, begun = loaded.project.fit, threading.Event()

    def slowly(*runs, **options):
        begun.set()
        time.sleep(2)
        return fit(*runs, **options)

    monkeypatch.setattr(loaded.project, "fit", slowly)
    threading.Thread(target=save).start()
    begun.wait()
    assert loaded.open("predict").control("task").value == USE


@pytest.mark.slow
def test_a_new_name_reaches_the_picker_the_file_and_the_report(opened, saved, offered):
    opened.upload("calibration_file", ("other.fdacal", saved.to_bytes())).upload("predict_files", csv_of(NEW))
    opened.open("data").set("source", "peach").open("predict").set("task", USE).pick("fat.fdacal")
    assert "already a calibration" in opened.set("calibration_name", "other").app.error[0].value
    downloads = offered(opened.set("calibration_name", "Pork, line 2"))
    assert "**Pork, line 2** predicts fat" in opened.text() and not opened.app.error
    assert [each.partition(" — ")[0] for each in opened.control("in_use").options] == ["Pork, line 2", "other.fdacal"]
    name, build, _ = downloads["download_calibration"]
    assert name == "Pork-line-2.fdacal" and load_calibration(NamedBytes(name, build())).name == "Pork, line 2"
    assert "Pork, line 2" in downloads["download_prediction_report"][1]()


@pytest.mark.slow
def test_new_data_is_met_by_neither_the_last_calibration_nor_its_spectra(opened, small, as_csv):
    opened.upload("predict_files", csv_of(NEW, fat=NEW.samples["fat"]))
    opened.open("data").upload("data_files", ("small.csv", as_csv(small)))
    assert opened.open("predict").control("task").value == FIT and "fat" not in opened.text()
    opened.set("method", "plsr").do("calibration")
    assert not opened.app.error and "new.csv came with earlier data" in opened.text()
    assert "850 to 1050" in opened.upload("predict_files", csv_of(NEW[:5])).app.error[0].value


@pytest.mark.slow
def test_someone_who_only_opened_a_calibration_is_not_told_of_the_example(opened, offered):
    opened.upload("predict_files", csv_of(NEW)).set("percent", 90.0).set("limit_0_1", 20.0)
    assert "Tecator" not in opened.text() and "Tecator" not in offered(opened)["download_prediction_report"][1]()
    opened.click("go_to_chart")
    assert opened.app.session_state["screen"] == "check" and "Tecator" not in opened.text()
    assert "Tecator" in opened.open("basis").text()


@pytest.mark.slow
@pytest.mark.parametrize("others", ["oregano", "olive"])
def test_a_calibration_set_of_one_class_leads_to_an_identity(dashboard, small, as_csv, others):
    samples = small.samples[[]].assign(split=["train"] * 30 + ["test"] * 6, herb=["oregano"] * 30 + [others] * 6)
    dashboard.upload("data_files", ("herbs.csv", as_csv(small.replace(samples=samples))))
    dashboard.project.edit(target="herb")
    for screen in "data", "explore", "basis", "selection", "compare", "predict":
        assert not dashboard.open(screen).app.error
    assert dashboard.control("genuine").value == "oregano" and "learns from these 30 spectra" in dashboard.text()
    dashboard.click("fit_identity").set("use_validation_set", True)
    assert "Of 6 spectra" in dashboard.text() and "Out of date" not in dashboard.text()


def test_an_unreadable_file_among_several_can_be_passed_over(opened):
    name, content = csv_of(NEW[:3], lot=[7, 8, 9])
    opened.upload("predict_files", (name, content), ("cut.csv", content[:-300])).click("skip_unreadable")
    table = shown(opened.set("plotted_against", "lot"))
    assert table["sample"].tolist() == ["173", "174", "175", "cut.csv"] and "cut off" in table["why not"].iloc[-1]
    assert '"text":"lot"' in opened.app.get("plotly_chart")[-1].proto.spec
