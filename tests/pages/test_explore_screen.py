import numpy as np
import pandas as pd
import pytest

from fda_core import Crop, explore, simulate
from fda_core.ui.screens.explore_state import ExploreView

TABS = ["Selected", "All samples", "Loadings", "Classes", "Replicates", "Target"]


def open_tab(dashboard, tab):
    dashboard.workspace.current.views.get(ExploreView).tab = tab
    return dashboard.run()


def traces(dashboard, chart="scores"):
    """The rows of each trace that can be clicked, by its name."""
    return {each["name"]: each["customdata"] for each in dashboard.chart(chart)["data"] if each.get("customdata")}


@pytest.fixture
def without_target(dashboard, small, as_csv):
    ids = pd.Index([f"S{row // 2}" for row in range(36)], name="sample")
    samples = pd.DataFrame({"split": ["train"] * 30 + ["test"] * 6, "batch": ["north"] * 20 + ["south"] * 16}, ids)
    content = as_csv(small.replace(samples=samples))
    return dashboard.upload("data_files", ("oils.csv", content)).open("explore")


@pytest.mark.slow
def test_without_a_target_a_column_of_classes_gives_the_colours(without_target):
    assert traces(without_target) == {"north": list(range(20)), "south": list(range(20, 36))}
    assert set(traces(without_target.set("color_by", "split"), "distances")) == {"train", "test"}


@pytest.mark.slow
def test_spellings_of_a_label_have_one_colour_and_one_mean(dashboard, small, as_csv):
    content = as_csv(small.replace(samples=small.samples.assign(site=["a", "A ", "A", "B"] * 9)))
    dashboard.upload("data_files", ("oils.csv", content)).open("explore")
    assert set(traces(dashboard.set("color_by", "site"))) == {"A", "B"}
    means = open_tab(dashboard, "Classes").chart("classes")["data"]
    assert {"A (27)", "B (9)"} <= {each.get("name") for each in means}


@pytest.mark.slow
@pytest.mark.parametrize("kinds", [["a", "A", "A", "B"] * 9, [1, 1, 1, 3] * 9, ["A", "B"] * 17 + ["rare"] * 2])
def test_every_class_of_the_target_has_a_mean(dashboard, small, as_csv, kinds):
    content = as_csv(small.replace(samples=pd.DataFrame({"kind": kinds}, small.samples.index)))
    dashboard.upload("data_files", ("oils.csv", content))
    dashboard.project.edit(target="kind", as_classes=True)
    means = open_tab(dashboard.open("explore"), "Classes").chart("classes")["data"]
    assert len({each["legendgroup"] for each in means}) == len({str(kind).upper() for kind in kinds})


@pytest.mark.slow
@pytest.mark.parametrize("tab", TABS)
def test_every_tab_opens_without_a_target(without_target, tab):
    open_tab(without_target, tab)
    assert not without_target.app.error
    labels = [label for label in without_target.downloads() if "CSV" in label]
    assert bool(labels) == (tab != "Target")
    assert "CSV" not in labels and len(set(labels)) == len(labels)  # each says what it holds


@pytest.mark.slow
def test_the_validation_sets_reference_values_are_shown_nowhere(dashboard):
    project = dashboard.open("explore").project
    assert traces(dashboard)["not calibrated on"] == project.study.rows.test.tolist()
    listed = open_tab(dashboard, "All samples").app.dataframe[0].value
    assert (listed["fat (%)"].isna() == (listed["split"] == "test")).all()
    assert "On the 172 spectra of the calibration set" in open_tab(dashboard, "Target").text()


@pytest.mark.slow
def test_any_preprocessing_and_pair_of_components_is_the_librarys(loaded):
    loaded.open("explore").set("explored_steps", ["d1", "msc"]).set("across", 3).set("up", 5)
    view = explore(loaded.project.spectra, "d1+msc")
    assert loaded.chart("scores")["layout"]["xaxis"]["title"]["text"] == f"PC 3 ({view.explained[2]:.1%})"
    listed = open_tab(loaded, "All samples").app.dataframe[0].value
    assert listed["Sample"].tolist() == view.table.index.tolist()
    np.testing.assert_allclose(listed["Q"], view.table["q"])
    assert loaded.project.recipe.preprocess == "auto"
    assert loaded.set("outlier_components", 2).control("up").value == 2
    loaded.project.edit(preprocess=[Crop(1010, 1060), "auto"])
    assert "Preprocessing: crop from 1010 to 1060, then SNV." in loaded.run().text()


@pytest.mark.slow
def test_samples_are_left_out_one_by_one_with_their_reasons_and_put_back(dashboard):
    worst, second = explore(dashboard.project.spectra).table.index[:2]
    dashboard.open("explore").click("extreme_1")
    assert dashboard.project.recipe.exclude == ()
    dashboard.app.text_input(key=f"selected_reason_{second}").set_value("cracked cup")
    dashboard.click("leave_out_selected").leave_out(worst, "100")
    assert dashboard.project.recipe.exclude == (second, worst, "100")
    assert f"{second} (cracked cup), {worst} (" in dashboard.text() and "212 spectra," in dashboard.text()
    dashboard.click("undo_exclusion").set("put_back", worst)
    assert dashboard.project.recipe.reasons == {second: "cracked cup"}


@pytest.mark.slow
def test_a_sample_is_found_with_all_its_scans_and_left_out_whole_or_by_the_scan(without_target):
    without_target.set("find_sample", "S3")
    assert {"S3 (scan 1)", "S3 (scan 2)"} == set(without_target.app.dataframe[0].value["Sample"])
    without_target.click("leave_out_selected").set("find_sample", "S4")
    next(box for box in without_target.app.selectbox if box.label == "What to leave out").set_value("S4 (scan 2)")
    without_target.run().click("leave_out_selected")
    assert without_target.project.recipe.exclude == ("S3", "S4 (scan 2)")


@pytest.mark.slow
def test_the_odd_scan_is_named_and_shown_with_its_replicates(dashboard, as_csv):
    spectra = simulate(20, 41, replicates=3).spectra
    spectra.values[7, 10] += 0.5
    dashboard.upload("data_files", ("scans.csv", as_csv(spectra))).open("explore")
    assert f"the odd one is **{spectra.samples.index[7]}**" in open_tab(dashboard, "Replicates").text()
    assert "3 spectra selected" in dashboard.click("show_scans").text()


@pytest.mark.slow
def test_a_wrong_reference_value_is_offered_for_leaving_out(dashboard, small, as_csv):
    small.samples["split"] = "train"
    small.samples.loc[[35, 36], "split"] = "test"
    small.samples.loc[5, "target"] += 30 * small.samples["target"].std()
    dashboard.upload("data_files", ("typo.csv", as_csv(small))).open("explore")
    open_tab(dashboard, "Target").click("leave_out_poorly_predicted")
    assert dashboard.project.recipe.reasons == {"5": "large residual of target"}


@pytest.mark.slow
def test_spectra_with_missing_points_can_be_left_out_here(dashboard, small, as_csv):
    small.values[2, 7] = np.nan
    dashboard.upload("data_files", ("gap.csv", as_csv(small))).open("explore")
    assert "Sample 3 has a missing value" in dashboard.text()
    assert "35 spectra," in dashboard.click("leave_out_gaps").text()


@pytest.mark.slow
@pytest.mark.parametrize("count", [3, 36])
def test_any_kind_of_column_colours_few_or_many_spectra(dashboard, small, as_csv, count):
    columns = {
        "target": small.samples["target"].where(np.arange(36) != 1),
        "q": [1, 2, None] * 12,
        "Why": [f"<b>{row % 17}</b>" for row in range(36)],
        "day": pd.date_range("2024-01-01", periods=36),
        "sealed": [True, False] * 18,
    }
    content = as_csv(small.replace(samples=pd.DataFrame(columns, small.samples.index))[:count])
    dashboard.upload("data_files", ("mixed.csv", content)).open("explore")
    open_tab(dashboard, "Classes")
    for column in dashboard.project.spectra.samples:
        drawn = traces(dashboard.set("color_by", column)).values()
        assert sorted(row for rows in drawn for row in rows) == list(range(count))
    assert not open_tab(dashboard.set("outlier_components", 1), "Selected").app.error
