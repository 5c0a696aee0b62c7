import numpy as np
import pytest

from fda_core import Spectra, compare, load_example
from fda_core.ui.analysis import current_analysis


def compared(dashboard, *methods):
    return dashboard.open("compare").set("compared", list(methods)).click("run_compare").finish("compare")


def test_the_table_holds_the_librarys_figures(dashboard):
    expected = compare(load_example(), "fat", ["pcr", "plsr"])
    shown, without_copies = (frame.value for frame in compared(dashboard, "pcr").app.dataframe[:2])
    for heading, column in ("RMSECV", "cv_rmse"), ("RMSEP", "test_rmse"), ("NMSE", "test_nmse"), ("R²", "test_r2"):
        assert np.allclose(shown[heading], expected.table[column])
    assert shown["Verdict"].tolist() == expected.table["cv_verdict"].tolist()
    assert np.allclose(without_copies["RMSEP without the copies"], expected.table["test_rmse_distinct"])
    assert "Recommended: Partial least squares" in dashboard.text()


@pytest.mark.parametrize(("key", "value"), [("target", "water"), ("pretreatment", "manual"), ("source", "simulated")])
def test_a_change_of_data_target_or_preprocessing_marks_the_result_out_of_date(dashboard, key, value):
    assert "Out of date" not in compared(dashboard).text()
    assert "Out of date" in dashboard.open("data").set(key, value).open("compare").text()


def test_a_pinned_count_is_marked_and_only_its_method_is_fitted_again(loaded):
    before = compared(loaded, "pcr").workspace.jobs["compare"].result
    loaded.app.session_state["baselines"] = True
    loaded.run().app.session_state["baselines"] = True
    loaded.set("plsr_components", 2)
    assert loaded.chart("components")["data"][1]["name"] == "used: 2"
    assert "Out of date" in loaded.text()
    after = loaded.click("run_compare").finish("compare").workspace.jobs["compare"].result
    assert after.evaluations["pcr"] is before.evaluations["pcr"]
    assert loaded.app.dataframe[0].value["Method"][1].endswith("✎") and "Set by hand" in loaded.text()


def test_the_committee_shows_its_members_and_exclusions_are_listed(loaded):
    loaded.set("pretreatment", "manual").set("split", "none").set("folds", 2)
    loaded.open("outliers").set("marked", ["3"]).click("leave_out")
    compared(loaded, "auto").set("detail", "auto")
    assert loaded.app.dataframe[-1].value["Weight"].sum() == pytest.approx(1)
    assert "RMSEP" not in loaded.app.dataframe[0].value
    assert "Left out by hand: 3" in loaded.text()
    assert len(current_analysis(loaded.workspace).study.training) == 35


def test_predict_follows_a_current_recommendation_until_a_method_is_picked(loaded):
    recommended = compared(loaded, "pcr").workspace.jobs["compare"].result.recommended
    assert loaded.open("predict").app.selectbox(key="method").value == recommended
    assert loaded.set("method", "ridge").run().app.selectbox(key="method").value == "ridge"
    assert "The comparison recommends" in loaded.text()
    assert "The comparison recommends" not in loaded.open("data").set("folds", 3).open("predict").text()


def test_a_gross_outlier_that_a_method_sets_aside_is_named_on_every_screen(dashboard, small, as_csv):
    samples = small.samples.set_axis([f"s{row}" for row in range(len(small))]).rename_axis("id")
    samples.loc["s7", "target"] += 100
    mistyped = Spectra(small.values, small.wavelengths, samples)
    dashboard.set("source", "upload").upload("data_files", ("mistyped.csv", as_csv(mistyped)))
    dashboard.set("pretreatment", "manual").set("split", "none").set("folds", 2)
    assert "gross outliers: sample s7" in compared(dashboard, "bands").set("detail", "plsr").text()
    dashboard.open("selection").set("selector", "bands").click("run_selection_bands").finish("selection_bands")
    assert "sample s7" in dashboard.app.info[0].value
    dashboard.open("predict").set("method", "bands").click("run_calibration").finish("calibration")
    assert "sample s7" in dashboard.app.info[0].value
