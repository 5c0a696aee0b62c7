import pytest

from fda_core import NamedBytes, load_project
from fda_core.project.runs import FilterCurveRun
from fda_core.report import to_csv
from fda_core.report.filters import readings_table


@pytest.mark.slow
def test_a_design_is_drawn_marked_out_of_date_saved_and_used(loaded):
    loaded.set("folds", 2).open("selection").set("goal", "filters").set("filters_n_filters", 2).set(
        "filters_noise", 0.001
    )
    loaded.set("filters_catalog", "1020/8, 1040, 1060/10").do("filter_design").do("filter_curve")
    assert len(loaded.chart("filters")["data"]) == 3
    assert len(loaded.chart("shift_costs")["data"][0]["x"]) == 2
    assert loaded.chart("filter_curve")["data"][1]["name"] == "PLSR, whole spectrum"
    assert {"The design", "Its calibration"} <= set(loaded.downloads())
    assert loaded.text().count("Out of date") == 0
    assert loaded.set("filters_n_filters", 3).text().count("Out of date") == 1
    assert loaded.set("filters_noise", 0.01).text().count("Out of date") == 2
    loaded.set("filters_n_filters", 2).set("filters_noise", 0.001)

    project = loaded.project
    opened = load_project(NamedBytes("small.fdaproj", project.to_bytes()))
    result = opened.result(FilterCurveRun(opened.recipe))
    assert opened.is_current(result)
    assert result.value.table.equals(project.filter_curve().table)
    [calibration] = opened.calibrations.values()
    assert result.value.table.at[2, "centers"] == tuple(calibration.instrument.centers)

    readings = to_csv(readings_table(calibration, project.spectra))
    loaded.click("use_design").open("predict").upload("predict_files", ("readings.csv", readings))
    assert "taken as the readings" in loaded.text()
    assert not loaded.app.error


def test_a_mistyped_list_is_explained_and_changes_nothing(loaded):
    loaded.open("selection").set("goal", "filters").set("filters_catalog", "1020, red")
    assert "is not a filter" in loaded.app.error[0].value
    assert not loaded.project.recipe.settings


@pytest.mark.slow
def test_compare_takes_it_only_when_asked(loaded):
    assert "filters" not in loaded.set("folds", 2).open("compare").control("compared").value
    assert not loaded.compare("plsr", "filters").app.error
    assert list(loaded.project.compare().table.index) == ["plsr", "filters"]
