import numpy as np
import pandas as pd
import pytest

from fda_core import NamedBytes, calibrate, control_chart, read_spectra


@pytest.fixture
def calibration(small):
    return calibrate(small[:24], "target", "plsr", "snv")


@pytest.fixture
def opened(dashboard, calibration):
    return (
        dashboard.open("check")
        .set("check_question", "chart")
        .upload("calibration_file", ("lab.fdacal", calibration.to_bytes()))
    )


@pytest.mark.slow
def test_the_chart_is_the_librarys_and_follows_the_chosen_order(opened, calibration, small, as_csv):
    days = pd.date_range("2026-03-01", periods=12)[::-1].strftime("%Y-%m-%d")
    checks = small[24:].replace(samples=small[24:].samples[["target"]].assign(date=days))
    expected = control_chart(calibration, read_spectra(NamedBytes("a.csv", as_csv(checks))))
    opened.upload("predict_files", ("checks.csv", as_csv(checks)))
    assert opened.control("order").value == "date"
    assert expected.advice.split(":")[0].split(".")[0] in opened.text().replace("\\", "")
    assert opened.chart("control_chart")["data"][1]["text"] == expected.table.index.tolist()
    assert opened.set("order", "file").chart("control_chart")["data"][1]["text"] == expected.table.index.tolist()[::-1]


def test_a_stable_sample_is_charted_without_reference_values(opened, small, as_csv):
    scans = small[[30] * 20]
    noise = np.random.default_rng(0).normal(0, 1e-3, scans.values.shape)
    opened.upload(
        "predict_files", ("daily.csv", as_csv(scans.replace(values=scans.values + noise, samples=scans.samples[[]])))
    )
    assert opened.chart("control_chart")["layout"]["yaxis"]["title"]["text"] == "Predicted − first runs"


def daily(small, ids, seed=0, step=0.0):
    scans = small[[30] * 30]
    values = scans.values + np.random.default_rng(seed).normal(0, 1e-4, scans.values.shape)
    values[20:] += step * (small.values[31] - small.values[30])
    return scans.replace(values=values, samples=pd.DataFrame(index=pd.Index(ids, name="id")))


@pytest.mark.slow
def test_the_check_sample_is_one_control_and_one_click_follows_the_chart(opened, calibration, small, as_csv):
    content = as_csv(daily(small, pd.date_range("2026-03-01", periods=30).strftime("%F"), step=0.2)[::-1])
    assert "set the check sample" in opened.upload("predict_files", ("daily.csv", content)).text()
    opened.set("check_sample", "all").set("validation_left_out", ["2026-03-30"])
    assert opened.control("order").value == "sample id" and len(opened.chart("control_chart")["data"][1]["text"]) == 29
    spectra = read_spectra(NamedBytes("daily.csv", content))
    expected = control_chart(calibration, spectra, check_sample="all", exclude=["2026-03-30"]).corrected()
    opened.click("follow_chart")
    assert opened.project.calibrations["lab-corrected.fdacal"].correction.offset == expected.correction.offset
    assert "correction is called for" not in opened.text()


@pytest.mark.slow
def test_an_answer_lasts_only_as_long_as_its_file(opened, small, as_csv):
    days = pd.date_range("2026-03-01", periods=30).strftime("%F")
    opened.upload("predict_files", ("daily.csv", as_csv(daily(small, days))))
    opened.set("check_sample", "all").set("order", "file").set("baseline_to", 12)
    assert "Of runs 1 to 12" in opened.text()
    opened.upload("predict_files", ("daily.csv", as_csv(daily(small, days, seed=1))))
    assert (opened.control("check_sample").value, opened.control("order").value) == (None, "sample id")


@pytest.mark.slow
def test_unclear_dates_are_asked_about_and_the_validations_advice_is_one_click(opened, small, as_csv):
    samples = small[24:].samples[["target"]] + 5
    checks = small[24:].replace(samples=samples.assign(date=[f"{n:02}/01/2026" for n in range(1, 13)]))
    assert "day or the month first" in opened.upload("predict_files", ("checks.csv", as_csv(checks))).text()
    assert "2026-01-01 to 2026-01-12" in opened.set("date_format", "dmy").text().replace("\\", "")
    opened.set("check_question", "validation").click("follow_validation")
    assert opened.project.calibrations["lab-corrected.fdacal"].correction.offset == pytest.approx(5, abs=0.5)
