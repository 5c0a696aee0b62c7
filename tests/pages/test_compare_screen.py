import numpy as np
import pytest

from fda_core import Spectra, compare, load_example
from fda_core.report.pls_view import COMPONENTS
from fda_core.ui.widgets.text import literal


@pytest.mark.slow
def test_the_table_holds_the_librarys_figures(dashboard):
    expected = compare(load_example(), "fat", ["pcr", "plsr"]).table.sort_values("cv_rmse")
    shown, without_copies = (frame.value for frame in dashboard.compare("pcr").app.dataframe[:2])
    for heading, column in ("RMSECV (%)", "cv_rmse"), ("RMSEP (%)", "test_rmse"), ("R²", "test_r2"):
        assert np.allclose(shown[heading], expected[column])
    assert shown["Verdict"].tolist() == expected["cv_verdict"].tolist()
    assert shown["Role"][0] == "recommended, baseline"
    assert np.allclose(without_copies["RMSEP without copies (%)"], expected["test_rmse_distinct"])
    assert literal(f"Recommended: “{shown['Method'][0]}”") in dashboard.text()


@pytest.mark.slow
@pytest.mark.parametrize(("key", "value"), [("target", "water"), ("pretreatment", "manual")])
def test_a_change_of_target_or_preprocessing_marks_the_result_out_of_date(dashboard, key, value):
    assert "Out of date" not in dashboard.compare().text()
    assert "Out of date" in dashboard.open("data").set(key, value).open("compare").text()


@pytest.mark.slow
def test_a_pinned_count_is_marked_and_only_its_method_is_fitted_again(loaded):
    before = loaded.compare("pcr").project.compare()
    loaded.set("pls_part", COMPONENTS).set("plsr_n_components", 2)
    assert loaded.chart("plsr_errors")["data"][1]["name"] == "used: 2"
    assert "Out of date" in loaded.text()
    after = loaded.do("comparison").project.compare()
    assert after.evaluations["pcr"] is before.evaluations["pcr"]
    assert loaded.app.dataframe[0].value["Method"][1].endswith("✎") and "Set by hand" in loaded.text()


@pytest.mark.slow
def test_the_committee_shows_its_members_and_exclusions_are_listed(loaded):
    loaded.set("pretreatment", "manual").set("split", "none").set("folds", 2)
    loaded.leave_out("3")
    loaded.compare("auto").set("detail", "auto")
    assert loaded.app.dataframe[-1].value["Weight"].sum() == pytest.approx(1)
    assert "RMSEP" not in loaded.app.dataframe[0].value
    assert "Left out by hand: 3" in loaded.text()
    assert len(loaded.project.study.training) == 35


@pytest.mark.slow
def test_predict_follows_a_current_recommendation_until_a_method_is_picked(loaded):
    recommended = loaded.compare("pcr").project.compare().recommended
    assert loaded.open("predict").control("method").value == recommended
    assert loaded.set("method", "ridge").run().control("method").value == "ridge"
    assert "The comparison recommends" in loaded.text()
    assert "The comparison recommends" not in loaded.open("data").set("folds", 3).open("predict").text()


@pytest.mark.slow
def test_a_gross_outlier_that_a_method_sets_aside_is_named_on_every_screen(dashboard, small, as_csv):
    samples = small.samples.set_axis([f"s{row}" for row in range(len(small))]).rename_axis("id")
    samples.loc["s7", "target"] += 100
    mistyped = Spectra(small.values, small.wavelengths, samples)
    dashboard.upload("data_files", ("mistyped.csv", as_csv(mistyped)))
    dashboard.set("pretreatment", "manual").set("split", "none").set("folds", 2)
    assert "reference values: sample s7" in dashboard.compare("bands").set("detail", "plsr").text()
    dashboard.open("selection").set("selector", "bands").do("selection bands")
    assert "sample s7" in dashboard.app.info[0].value
    dashboard.open("predict").set("method", "bands").do("calibration")
    assert "sample s7" in dashboard.app.info[0].value


@pytest.mark.slow
def test_a_mistyped_value_can_be_left_out_in_one_click_and_screening_can_be_turned_off(dashboard, small, as_csv):
    small.samples.iloc[7, 0] *= 10
    dashboard.upload("data_files", ("mistyped.csv", as_csv(small))).set("split", "none")
    assert "Most of RMSECV comes from sample 8" in dashboard.compare("ridge").text()
    assert dashboard.click("leave_out_dominant").project.recipe.exclude == ("8",)
    assert dashboard.project.recipe.reasons["8"].startswith("dominated the cross-validated error")
    assert dashboard.app.toast[0].value == "Left out: 8."
    assert dashboard.set("screening", False).project.recipe.method("auto").screening is False
