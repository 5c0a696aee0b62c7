"""A saved calibration is moved to another instrument, and validated there."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import go_to, rerun
from fda_core import calibrate, load_calibration, load_example, read_spectra
from fda_core.calibration.validation import conclusion_in_two
from tests.browser.test_predict import download, upload


def written(spectra, path):
    spectra.samples[["fat"]].join(pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths)).to_csv(path)
    return path


def test_from_a_saved_calibration_through_a_transfer_to_a_validation_report(visit, browser, tmp_path):
    lab = load_example("tecator")
    factory = lab.replace(values=0.9 * lab.values[:, ::2] + np.linspace(0, 0.2, 50), wavelengths=lab.wavelengths[::2])
    independent = written(factory[172:], tmp_path / "june.csv")

    page = visit("/maintain")
    upload(page, "calibration_file", calibrate(lab[:172], "fat", "plsr", "snv").save(tmp_path / "fat.fdacal"))
    upload(page, "source_standards_files", written(lab[:10], tmp_path / "lab.csv"))
    upload(page, "new_standards_files", written(factory[:10], tmp_path / "factory.csv"))
    with rerun(page):
        page.locator(".st-key-move button").click()
    expect(page.locator(".st-key-standards_differences .trace").first).to_be_attached()
    moved = load_calibration(download(page, "download_calibration", tmp_path))
    validation = moved.validate(read_spectra(independent))
    assert validation.verdict == "passed"

    go_to(page, "Check")
    upload(page, "predict_files", independent)
    expect(page.locator(".st-key-conclusion")).to_contain_text(conclusion_in_two(validation)[0])
    page.locator(".st-key-validation_report button:visible").first.click()
    with rerun(page):
        page.get_by_role("textbox", name="Product").fill("<b>Meat</b>")
        page.keyboard.press("Enter")
    report = download(page, "download_validation", tmp_path)
    with browser.new_context(offline=True) as context:
        reader = context.new_page()
        reader.goto(report.as_uri())
        for text in validation.conclusion, "<b>Meat</b>", "Moved from lab.csv to factory.csv":
            expect(reader.locator("body")).to_contain_text(text)
