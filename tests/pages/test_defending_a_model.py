"""What a sceptic who knows only PLS is shown: the inside of PLS, a test against chance, and PLSR on the bands."""

import io

import numpy as np
import pandas as pd
import pytest

from fda_core import methods_paragraph, pls_view
from fda_core.report.pls_view import COMPONENTS, INFLUENCE, PARTS

pytestmark = pytest.mark.slow


def test_the_inside_of_pls_follows_a_comparison_and_each_plot_downloads(loaded, offered):
    assert "Inside PLSR" not in loaded.open("compare").text() and "chance" not in loaded.text()
    loaded.compare("pcr")
    view = pls_view(loaded.project.study, "pcr")
    loaded.set("baseline", "pcr").set("pls_across", 3)
    assert loaded.chart("pcr_scores")["layout"]["xaxis"]["title"]["text"].startswith("Component 3")
    files = {}
    for part in PARTS:
        files |= {
            key: build for key, (_, build, _) in offered(loaded.set("pls_part", part)).items() if "csv_pcr" in key
        }
    assert len(files) == 7
    scores = pd.read_csv(io.BytesIO(files["csv_pcr_scores"]()), index_col=0)
    assert np.allclose(scores.drop(columns="target"), view.scores) and scores.index.name == view.scores.index.name


def test_a_component_that_is_no_longer_there_gives_way(loaded):
    loaded.compare().set("pls_up", 3).set("plsr_n_components", 1)
    assert "Spectrum" in loaded.chart("plsr_scores")["layout"]["xaxis"]["title"]["text"]
    assert loaded.set("pls_part", COMPONENTS).chart("plsr_errors")["data"][1]["name"] == "used: 1"


def test_classes_have_the_view_and_the_test_too(dashboard, three, as_csv):
    dashboard.upload("data_files", ("three.csv", as_csv(three[:45]))).set("pretreatment", "manual")
    dashboard.compare().set("pls_part", INFLUENCE)
    assert "Inside PLS-DA" in dashboard.text() and dashboard.chart("plsda_influence")
    assert "balanced accuracy" in dashboard.set("rounds", 19).do("permutation_test plsda").text()


def test_the_permutation_test_is_the_librarys_and_goes_out_of_date(loaded):
    loaded.set("pretreatment", "manual").compare().set("rounds", 19).set("permutation_test_method", "ridge")
    assert "none of the 19 shuffles" in loaded.do("permutation_test ridge").text()
    assert loaded.chart("permutation_test")["data"][1]["x"][0] == loaded.project.permutation_test("ridge").observed
    assert "Out of date" in loaded.set("rounds", 29).text()


def test_the_paragraph_is_about_the_method_in_detail_and_says_when_it_is_out_of_date(loaded, offered):
    loaded.compare("pcr").set("detail", "pcr")
    expected = methods_paragraph(loaded.project.compare(), "pcr")
    assert offered(loaded)["download_paragraph"][1]() == expected
    loaded.project.edit(folds=3)
    assert offered(loaded)["download_paragraph"][1]().startswith("Out of date")


def test_selection_shows_plain_plsr_on_its_bands_after_autoscaling(loaded):
    loaded.set("autoscale", True).open("selection").set("selector", "ipls").set("ipls_n_intervals", 5)
    loaded.do("selection ipls")
    selection = loaded.project.select()
    assert selection.model.preprocessing_.endswith("autoscaling")
    shown = next(each.value for each in loaded.app.dataframe if "Verdict" in each.value).set_index("Method")
    assert shown.at["PLSR on these bands", "RMSECV"] == selection.with_plsr_on_bands.table.at["on bands", "cv_rmse"]
    assert "RMSEP" not in shown
