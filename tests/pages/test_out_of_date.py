"""One rule says whether anything is out of date, and every download of such a thing says so too."""

import json

import pytest

from fda_core import NamedBytes, calibrate, load_project, simulate
from fda_core.ui.screens.calibration_choice import USE
from tests.pages.test_lessons import follow


def marks(downloads):
    return {"out-of-date" in name for name, _, _ in downloads.values()}


@pytest.fixture
def classes(dashboard, as_csv):
    spectra = simulate(60, 40, classes=2).spectra
    return dashboard.upload("data_files", ("classes.csv", as_csv(spectra)))


@pytest.mark.slow
def test_a_calibration_that_holds_the_spectra_is_not_handed_out_once_that_is_unticked(loaded, offered):
    loaded.set("folds", 2).fitting().set("method", "gaussian-lssvm").set("keep_spectra", True).do("calibration")
    [holding] = loaded.project.calibrations.values()
    assert holding.holds_spectra and not offered(loaded)["download_calibration"][2]

    assert "Out of date" in loaded.fitting().set("keep_spectra", False).set("task", USE).text()
    downloads = offered(loaded)
    assert downloads["download_calibration"][2] and downloads["download_with_limits"][2]
    assert "Out of date" not in loaded.fitting().do("calibration").text()
    assert not list(loaded.project.calibrations.values())[-1].holds_spectra
    assert not offered(loaded)["download_calibration"][2]


@pytest.mark.slow
def test_every_download_of_a_stale_calibration_says_so(loaded, offered):
    loaded.fitting().set("method", "plsr").set("fit_on", "training").do("calibration").set("use_validation_set", True)
    for screen in "predict", "check":
        assert marks(offered(loaded.open(screen))) == {False}
    loaded.open("data").set("folds", 3)
    for screen in "predict", "check":
        downloads = offered(loaded.open(screen))
        assert marks(downloads) == {True}
        pages = [build() for name, build, _ in downloads.values() if name.endswith(".html")]
        assert pages and all("Out of date: the data" in page for page in pages)


@pytest.mark.slow
def test_an_identity_is_fitted_once_and_goes_out_of_date_like_any_calibration(classes, offered):
    classes.fitting_an_identity().set("genuine", "B").click("fit_identity")
    classes.fitting_an_identity().click("fit_identity")
    assert list(classes.project.calibrations) == ["B-identity.fdacal"]
    assert "Out of date" not in classes.text() and marks(offered(classes)) == {False}

    def is_current_once_reopened():
        project = load_project(NamedBytes("classes.fdaproj", classes.project.to_bytes()))
        return project.is_current(project.library["B-identity.fdacal"])

    assert is_current_once_reopened()
    samples = classes.project.spectra.samples
    classes.project.edit(exclude=samples.index[samples["target"] == "A"][:1])
    assert "Out of date" not in classes.run().text() and is_current_once_reopened()
    for change in {"exclude": samples.index[samples["target"] == "B"][:1]}, {"exclude": (), "preprocess": "msc"}:
        classes.project.edit(**change)
        assert "Out of date" in classes.run().text() and marks(offered(classes)) == {True}
        assert not is_current_once_reopened()


@pytest.mark.slow
def test_an_identitys_level_is_not_that_of_intervals(classes, offered, small, as_csv):
    classes.fitting_an_identity().set("genuine", "B").click("fit_identity").set("use_validation_set", True).set(
        "percent", 70.0
    )
    assert "At a level of 70%" in classes.text() and b",0.7\r\n" in offered(classes)["download_predictions"][1]()
    assert classes.project.recipe.level == 0.95

    number = calibrate(small, "target", "plsr", "snv", folds=2).to_bytes()
    classes.upload("calibration_file", ("fat.fdacal", number)).upload("predict_files", ("new.csv", as_csv(small)))
    assert classes.control("percent").value == "95" and "The intervals are at 95%" in classes.text()
    classes.set("percent", 90.0).pick("B · SIMCA")
    assert classes.set("use_validation_set", True).control("percent").value == "70"


@pytest.mark.slow
def test_a_filter_design_and_all_its_downloads_go_out_of_date_together(loaded, offered):
    loaded.set("folds", 2).open("selection").set("goal", "filters").set("filters_n_filters", 2).do("filter_design")
    assert marks(offered(loaded)) == {False}
    downloads = offered(loaded.set("filters_n_filters", 3))
    assert "download_calibration" in downloads and marks(downloads) == {True}


@pytest.mark.slow
def test_the_plots_of_a_papers_rerun_go_out_of_date_with_it(loaded):
    def file_names():
        configs = [json.loads(chart.proto.config) for chart in loaded.app.get("plotly_chart")]
        return {"out-of-date" in config["toImageButtonOptions"]["filename"] for config in configs}

    follow(loaded, "papers", {"data": "loaded"})
    loaded.do("rerun_splines_loaded")
    assert file_names() == {False}
    follow(loaded.open("data").set("split", "last"), "papers", {"data": "loaded"})
    assert "Out of date" in loaded.text() and file_names() == {True}
