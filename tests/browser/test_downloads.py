"""A download holds what the fields show, however it is reached, and any number of them may follow each other."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import rerun, settle
from fda_core import calibrate, load_calibration, load_example
from tests.browser.test_predict import download, upload


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, tecator = tmp_path_factory.mktemp("files"), load_example("tecator")
    new = tecator[172:]
    calibrate(tecator[:172], "fat", "plsr", "snv").save(folder / "fat.fdacal")
    new.samples[["fat"]].join(pd.DataFrame(new.values, new.samples.index, new.wavelengths)).to_csv(folder / "new.csv")
    return folder


def opened(visit, screen, files):
    page = visit(screen)
    upload(page, "calibration_file", files / "fat.fdacal")
    upload(page, "predict_files", files / "new.csv")
    return page


def type_in(page, label, text):
    page.get_by_role("textbox", name=label).click(click_count=3)
    page.keyboard.type(text)


def test_a_limit_that_was_typed_without_enter_is_in_the_file(visit, files, tmp_path):
    page, saved = opened(visit, "/predict", files), []
    page.on("download", lambda file: saved.append(file))
    page.locator(".st-key-limits button:visible").first.click()
    for text, limit in ("10,4", 10.4), ("12.5", 12.5):
        type_in(page, "Upper limit", text)
        assert load_calibration(download(page, "download_with_limits", tmp_path)).limits == (None, limit)

    type_in(page, "Lower limit", "20")
    button = page.locator(".st-key-download_with_limits button:visible")
    button.click()
    expect(button).to_be_disabled()
    expect(page.locator(".download-waits")).to_have_count(0)
    with rerun(page):
        type_in(page, "Lower limit", "8")
        page.keyboard.press("Enter")
    type_in(page, "Upper limit", "30")
    results = pd.read_csv(download(page, "download_predictions", tmp_path))
    assert (set(results["low_limit"]), set(results["high_limit"]), len(saved)) == ({8}, {30}, 3)


def test_the_analyst_and_the_reference_error_are_in_the_report(visit, files, tmp_path):
    page = opened(visit, "/check", files)
    page.locator(".st-key-validation_report button:visible").first.click()
    for label, text, written in ("Analyst", "A. Chemist", "A. Chemist"), ("Reference method's error", "0,437", "0.437"):
        type_in(page, label, text)
        assert written in download(page, "download_validation", tmp_path).read_text(encoding="utf-8")


def test_a_file_can_be_uploaded_after_seven_reports(visit, files, tmp_path):
    page = opened(visit, "/predict", files)
    for _ in range(7):
        download(page, "download_prediction_report", tmp_path)
    pd.read_csv(files / "new.csv").head(5).to_csv(tmp_path / "five.csv", index=False)
    upload(page, "predict_files", tmp_path / "five.csv")
    expect(page.get_by_text("Of five.csv")).to_be_visible()
    page.reload()
    settle(page)
