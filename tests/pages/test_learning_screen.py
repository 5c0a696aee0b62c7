import pytest

from fda_core.ui.screens.explore_state import ExploreView


@pytest.mark.slow
def test_the_curve_stands_with_the_list_for_the_lab_and_goes_out_of_date(dashboard, small, as_csv):
    dashboard.upload("data_files", ("small.csv", as_csv(small)))
    dashboard.workspace.current.views.get(ExploreView).tab = "For the lab"
    dashboard.open("explore").set("learning_curve_method", "ridge").do("learning_curve ridge")
    curve = dashboard.project.learning_curve("ridge")
    assert "Doubling the 27 samples" in dashboard.text() and "Out of date" not in dashboard.text()
    assert dashboard.chart("learning_curve")["data"][1]["y"][1] == curve.forecast.error

    dashboard.project.edit(folds=3)
    assert "Out of date" in dashboard.run().text()
    assert "Doubling" not in dashboard.set("learning_curve_method", "pcr").text()
