"""Predict shows its answer and its main button without scrolling, however the calibration came."""

import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import go_to, require_in_view, rerun
from fda_core import Project, Recipe, load_example
from tests.browser.test_predict import choose, download, upload


def turn_to(page, task):
    with rerun(page):
        page.locator(".st-key-heading").get_by_text(task, exact=True).click()


def require_results_in_view(page):
    expect(page.locator(".st-key-answer").get_by_test_id("stDataFrame")).to_be_visible()
    require_in_view(page)


def test_with_a_calibration_that_was_saved_on_compare_fitted_here_or_opened(visit, tmp_path):
    new = load_example("tecator")[172:]
    new.samples[["fat"]].join(pd.DataFrame(new.values, new.samples.index, new.wavelengths)).to_csv(tmp_path / "new.csv")

    project = Project(load_example("tecator"), Recipe("fat", ["plsr"], "snv", folds=3))
    project.compare()

    maker = visit("/predict")
    upload(maker, "predict_files", project.save(tmp_path / "meat.fdaproj"))
    expect(maker.get_by_test_id("stSidebar")).to_contain_text("meat.fdaproj")
    go_to(maker, "Compare")
    download(maker, "save_recommended", tmp_path)
    go_to(maker, "Predict")
    expect(maker.locator(".st-key-answer")).to_contain_text("RMSEP")
    require_in_view(maker)
    upload(maker, "predict_files", tmp_path / "new.csv")
    require_results_in_view(maker)

    for task in "Fit an identity", "Fit one":
        turn_to(maker, task)
        require_in_view(maker)
    choose(maker, "method", "Ridge")
    maker.locator(".st-key-run_calibration button").click()
    require_results_in_view(maker)
    maker.get_by_role("button", name="Rename").click()
    maker.get_by_role("textbox", name="Name of the calibration").fill("Fat in pork")
    saved = download(maker, "download_with_name", tmp_path)
    assert saved.name == "Fat-in-pork.fdacal"

    user = visit("/predict")
    require_in_view(user)
    upload(user, "calibration_file", saved)
    expect(user.get_by_text("Fat in pork predicts fat")).to_be_visible()
    require_in_view(user)
    upload(user, "predict_files", tmp_path / "new.csv")
    require_results_in_view(user)
    expect(user.get_by_text("Tecator")).to_have_count(0)
    expect(user.get_by_role("button", name="Control chart")).to_be_in_viewport()
