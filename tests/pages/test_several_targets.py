import runpy

import numpy as np
import pandas as pd
import pytest

from fda_core import NamedBytes, compare, load_calibration, load_example
from fda_core.project.runs import ComparisonRun
from fda_core.ui.screens.overview import run_together
from fda_core.ui.server.jobs import QUEUE


@pytest.fixture
def compared(dashboard):
    dashboard.set("pretreatment", "manual").set("more_targets", ["water", "protein"])
    return dashboard.compare("pcr")


def overview(dashboard):
    return dashboard.app.dataframe[0].value.set_index("Target")


@pytest.mark.slow
def test_the_overview_has_the_librarys_figures_and_a_row_opens_into_its_detail(compared):
    expected = compare(load_example(), ["fat", "water", "protein"], ["pcr", "plsr"], "none")
    assert overview(compared)["RMSECV"].astype(float).tolist() == pytest.approx(expected.overview["cv_rmse"], rel=5e-3)
    compared.set("details_for", "protein")
    assert compared.app.dataframe[1].value["RMSECV (%)"].tolist() == expected["protein"].table["cv_rmse"].tolist()
    assert compared.control("focus").value == "protein"
    assert "Out of date" not in compared.text()


@pytest.mark.slow
def test_the_script_gives_every_target_again(compared, tmp_path, capsys):
    compared.set("details_for", "water")
    (tmp_path / "run.py").write_text(compared.app.code[0].value)
    again = runpy.run_path(str(tmp_path / "run.py"))["result"]
    pd.testing.assert_series_equal(again.table["cv_rmse"], compared.project.compare().table["cv_rmse"])


@pytest.mark.slow
def test_units_and_decimals_show_at_once_and_outdate_nothing(compared):
    compared.open("data").set("unit of fat", "wt%").set("decimals of fat", 1).open("compare")
    error = compared.project.compare().overview.at["fat", "cv_rmse"]
    assert overview(compared).at["fat (wt%)", "RMSECV"] == f"{error:.1f}"
    assert "RMSECV (wt%)" in compared.app.dataframe[1].value
    assert compared.chart("predicted")["layout"]["xaxis"]["title"]["text"] == "Reference fat (wt%)"
    assert "State" not in overview(compared)


@pytest.mark.slow
def test_each_row_says_whether_it_is_out_of_date_and_the_report_never_mixes_runs(compared):
    project = compared.open("data").set("folds", 3).project
    project.compare("fat")
    assert overview(compared.open("compare"))["State"].tolist() == ["", "out of date", "out of date"]
    assert list(run_together(project, project.result(ComparisonRun(project.recipe)))) == ["fat"]


@pytest.mark.slow
def test_a_target_that_is_added_later_shows_no_other_ones_result(dashboard):
    dashboard.set("pretreatment", "manual").compare()
    dashboard.open("data").set("more_targets", ["water"]).open("compare").set("details_for", "water")
    assert overview(dashboard).at["water", "State"] == "not compared yet"
    assert len(dashboard.app.dataframe) == 1


@pytest.mark.slow
def test_choosing_another_first_target_keeps_the_set(dashboard):
    dashboard.set("more_targets", ["water", "protein"]).set("target", "protein")
    assert dashboard.project.targets == ("protein", "fat", "water")
    assert dashboard.set("more_targets", []).project.recipe.target == "protein"


@pytest.mark.slow
def test_a_target_that_is_taken_away_and_added_again_finds_its_results(compared):
    compared.open("data").set("more_targets", ["protein"]).set("more_targets", ["protein", "water"])
    assert "State" not in overview(compared.open("compare"))


@pytest.mark.slow
def test_a_rare_target_that_costs_the_validation_set_is_named_on_data(dashboard, small, as_csv):
    small.samples["ash"] = np.where(np.arange(len(small)) < 10, small.values[:, 5], np.nan)
    dashboard.upload("data_files", ("small.csv", as_csv(small))).set("target", "target")
    assert "a validation set is kept only from" not in dashboard.text()
    assert "10 independent samples with a value of 'ash'" in dashboard.set("more_targets", ["ash"]).text()


@pytest.mark.slow
@pytest.mark.parametrize(("goal", "name"), [("bands", "selection bands"), ("filters", "filter_design")])
def test_a_run_for_one_target_is_named_under_another_and_its_link_leads_back(dashboard, monkeypatch, goal, name):
    monkeypatch.setattr(QUEUE, "submit", lambda job: None)  # so that it stays waiting
    dashboard.set("more_targets", ["water"]).open("selection").set("goal", goal)
    dashboard.set("details_for", "water").click(f"run_{name}")
    assert "for water. A new run stops it" in dashboard.set("details_for", "fat").text()
    job = dashboard.workspace.current.jobs[name]
    dashboard.set("goal", "bands" if goal == "filters" else "filters")
    assert dashboard.open("data").click(f"open_job_{id(job)}").project.target == "water"
    assert dashboard.control("goal").value == goal


@pytest.mark.slow
def test_only_finished_and_recommended_models_are_saved(dashboard, small, as_csv, offered):
    noise = np.random.default_rng(0).normal(size=len(small)).round(3)
    dashboard.upload("data_files", ("s.csv", as_csv(small.replace(samples=small.samples.assign(noise=noise)))))
    project = dashboard.project
    project.edit(target=["target", "noise"], preprocess="none", folds=2, methods=["pcr", "plsr"])

    def stop(so_far):
        if so_far.study.target == "noise":
            raise InterruptedError

    with pytest.raises(InterruptedError):
        project.compare_all(project.recipe, on_update=stop)
    assert "save_recommended" not in offered(dashboard.open("compare"))
    dashboard.do("comparison")
    for in_view in project.targets:
        project.edit(focus=in_view)
        name, build, _ = offered(dashboard)["save_recommended"]
        assert "Save 1 of 2 models" in dashboard.downloads()
        assert list(load_calibration(NamedBytes(name, build()))) == ["target"]
