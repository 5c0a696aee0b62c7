import numpy as np
import pytest

from fda_core import choose_samples, search_bspline
from fda_core._base.display import number
from fda_core.ui.screens.explore_state import ExploreView


@pytest.mark.slow
def test_spectra_without_a_target_meet_no_error(dashboard, small, as_csv):
    bare = small.replace(samples=small.samples[[]])
    bare.values[0, 5] = np.nan
    dashboard.upload("data_files", ("bare.csv", as_csv(bare)))
    assert not dashboard.app.error and "work on the spectra alone" in dashboard.text()
    assert "Treated spectra" in dashboard.downloads()

    dashboard.open("basis")
    assert "On 35 spectra, with no preprocessing. Not among them: 1 spectrum" in dashboard.text()
    expected = search_bspline(bare.values[1:], bare.wavelengths)
    assert dashboard.metrics()["Leave-one-out error"] == number(expected.error, 4)
    assert "Coefficients of every spectrum" in dashboard.set("family", "Gaussian kernels").downloads()
    for screen in "basis", "selection", "compare", "predict":
        assert not dashboard.open(screen).app.error


@pytest.mark.slow
def test_one_button_starts_the_comparison_once_and_opens_it(loaded):
    loaded.project.edit(methods=["plsr"], preprocess="none")
    assert loaded.click("start").app.title[0].value == "Compare"
    job = loaded.workspace.current.jobs["comparison"]
    assert "One method in detail" in loaded.open("compare").finish("comparison").text()
    assert job.address.screen == "compare"
    assert loaded.open("data").click("start").workspace.current.jobs["comparison"] is job


@pytest.mark.slow
def test_peach_comes_with_its_credit_and_licence(dashboard):
    dashboard.set("source", "peach")
    assert dashboard.project.target == "brix" and "Daniel Pelliccia" in dashboard.text()
    assert "MIT License" in dashboard.app.text[0].value
    assert not dashboard.workspace.has_work


@pytest.mark.slow
def test_the_list_for_the_lab_follows_the_values_that_are_known(dashboard, small, as_csv):
    small.samples.iloc[3:, 0] = np.nan
    dashboard.upload("data_files", ("three.csv", as_csv(small)))
    assert "Treated spectra" in dashboard.downloads()
    dashboard.workspace.current.views.get(ExploreView).tab = "For the lab"

    def listed():
        return next(each.value for each in dashboard.app.dataframe if "Rank" in each.value)["Sample"].tolist()

    def expected(given):
        return small.samples.index[choose_samples(small, 6, given)].astype(str).tolist()

    dashboard.open("explore").set("lab_count", 6)
    assert listed() == expected(range(3)) and "3 samples with a value" in dashboard.text()
    dashboard.set("lab_counts_measured", False)
    assert listed() == expected(None)
