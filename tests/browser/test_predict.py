"""A calibration goes from one visitor to another as a file, and a report opens without a server."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import rerun, settle
from fda_core import calibrate, load_example
from fda_core._base.display import number

NUMBERS = ["prediction", "lower", "upper"]


def download(page, key, folder):
    with page.expect_download() as waiting:
        page.locator(f".st-key-{key} button:visible").click()
    path = folder / waiting.value.suggested_filename
    waiting.value.save_as(path)
    return path


def upload(page, key, path):
    with rerun(page):
        page.locator(f".st-key-{key} input[type=file]").set_input_files(path)


def choose(page, key, option):
    page.locator(f".st-key-{key}").get_by_role("combobox").click()
    with rerun(page):
        page.get_by_role("option", name=option).click()


def test_a_calibration_is_fitted_saved_and_used_by_someone_else(visit, browser, tmp_path):
    tecator = load_example("tecator")
    new, calibration = tecator[172:], calibrate(tecator, "fat", "plsr", split="split")
    expected = calibration.check(new)
    descending = pd.DataFrame(new.values, new.samples.index, new.wavelengths).iloc[:, ::-1]
    new.samples[["fat"]].join(descending).to_csv(tmp_path / "new.csv")

    maker = visit("/predict")
    with rerun(maker):
        maker.locator(".st-key-task").get_by_text("Fit one").click()
    choose(maker, "method", "Partial least squares")
    choose(maker, "fit_on", "The calibration set only")
    maker.locator(".st-key-run_calibration button").click()
    expect(maker.locator(".st-key-calibration")).to_contain_text("calibration set of 172 spectra alone")
    settle(maker)
    saved = download(maker, "download_calibration", tmp_path)

    user = visit("/predict")
    expect(user.locator(".st-key-calibration")).to_have_count(0)
    upload(user, "calibration_file", saved)
    upload(user, "predict_files", tmp_path / "new.csv")
    for _ in "before", "after a reload":
        expect(user.locator(".st-key-calibration")).to_contain_text(number(calibration.record.figures["cv_rmse"]))
        expect(user.locator(".st-key-verdict")).to_be_in_viewport(ratio=1)
        expect(user.locator(".st-key-verdict")).to_contain_text(
            f"{(~expected.table['in_domain']).sum()} not to be trusted"
        )
        expect(user.locator(".st-key-check")).to_contain_text(number(expected.figures["rmsep"]))
        predictions = pd.read_csv(download(user, "download_predictions", tmp_path))
        np.testing.assert_allclose(predictions[NUMBERS], expected.table[NUMBERS], atol=1e-7)
        assert predictions["in_domain"].tolist() == expected.table["in_domain"].tolist()
        user.reload()
        settle(user)

    report, problems = download(maker, "download_report", tmp_path), []
    with browser.new_context(offline=True) as context:
        reader = context.new_page()
        reader.on("console", lambda message: problems.append(message.text))
        reader.on("pageerror", problems.append)
        reader.goto(report.as_uri())
        expect(reader.locator("h1")).to_have_text("Calibration for fat")
        expect(reader.locator(".plot:has(.trace)")).to_have_count(reader.locator(".plot").count())
        assert reader.locator(".plot").count() >= 4 and problems == []


def test_a_file_of_several_targets_gives_one_table_for_excel(visit, tmp_path):
    tecator = load_example("tecator")
    new, calibrations = tecator[172:], calibrate(tecator[:172], ["fat", "water"], "plsr", "snv")
    pd.DataFrame(new.values, new.samples.index, new.wavelengths).to_csv(tmp_path / "new.csv")

    user = visit("/predict")
    upload(user, "calibration_file", calibrations.save(tmp_path / "meat.fdacal"))
    upload(user, "predict_files", tmp_path / "new.csv")
    expect(user.locator(".st-key-calibration")).to_contain_text("predicts 2 targets")
    table = pd.read_excel(download(user, "download_workbook", tmp_path), engine="calamine")
    columns = ["fat", "fat_lower", "water", "water_upper"]
    np.testing.assert_allclose(table[columns], calibrations.predict(new)[columns], atol=1e-7)
