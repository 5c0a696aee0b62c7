"""Check and Maintain start from a question, and lead from one answer to the next."""

import numpy as np
import pytest

from fda_core import calibrate, simulate

pytestmark = pytest.mark.slow
QUESTIONS = ("check", "validation"), ("check", "chart"), ("maintain", "instrument"), ("maintain", "samples")


@pytest.fixture
def opened(dashboard, small):
    saved = calibrate(small[:24], "target", "plsr", "snv")
    return dashboard.open("check").upload("calibration_file", ("lab.fdacal", saved.to_bytes()))


def asking(dashboard, screen, question):
    return dashboard.open(screen).set(f"{screen}_question", question)


def words(dashboard):
    """All the text and labels of the screen itself."""
    parts = [
        (getattr(each, "label", ""), getattr(getattr(each, "proto", ""), "body", "")) for each in dashboard.app.main
    ]
    return " ".join(str(text) for part in parts for text in part)


def test_someone_with_only_a_calibration_hears_nothing_of_the_example(opened, small, as_csv):
    opened.upload("predict_files", ("june.csv", as_csv(small[24:])))
    for screen, question in QUESTIONS:
        assert "Tecator" not in words(asking(opened, screen, question)) and not opened.app.error
    assert "first load those that the calibration was fitted on" in words(opened)
    opened.set("maintain_question", "instrument").upload("source_standards_files", ("shelf.csv", as_csv(small)))
    opened.app.session_state["suggested_standards"] = True
    assert "From shelf.csv" in words(opened.run()) and "Tecator" not in words(opened)


def test_a_link_chooses_the_question_once(opened):
    opened.app.query_params["question"] = "chart"
    assert opened.run().control("check_question").value == "chart"
    assert opened.set("check_question", "validation").run().control("check_question").value == "validation"


def test_a_check_sample_opens_the_chart_and_cannot_validate(opened, small, as_csv):
    scans = small[[30] * 20]
    noise = np.random.default_rng(0).normal(0, 1e-3, scans.values.shape)
    opened.upload("predict_files", ("daily.csv", as_csv(scans.replace(values=scans.values + noise))))
    assert opened.control("check_question").value == "chart"
    assert "runs of one check sample" in opened.set("check_question", "validation").text()
    assert opened.click("ask_chart").chart("control_chart")


@pytest.mark.parametrize("seen", [0, 3])
def test_a_correction_is_followed_by_saving_it(opened, small, as_csv, seen):
    given = small[24 - seen :]
    opened.upload("predict_files", ("june.csv", as_csv(given.replace(samples=given.samples[["target"]] + 5))))
    if seen:
        opened.click("leave_out_seen")
    assert "too low on average" in opened.text() and "typical error" in opened.text()
    opened.click("follow_validation")
    assert "It is corrected" in opened.text() and not opened.app.error
    assert opened.downloads().count("Save the calibration") == 1
    assert "The calibration failed" in opened.click("uncorrect").text()


def test_advice_to_add_samples_leads_to_them_being_added(opened, small, as_csv):
    values = small[24:].samples["target"]
    scattered = (values + np.where(values.rank() % 2, 2, -2) * values.std()).to_frame()
    opened.upload("predict_files", ("june.csv", as_csv(small[24:].replace(samples=scattered))))
    assert opened.click("go_to_maintain").control("maintain_question").value == "samples"
    opened.open("data").upload("data_files", ("first.csv", as_csv(small[:24])))
    opened.open("maintain").click("take_old").click("take_checked").click("add_samples")
    assert (len(opened.project.spectra), opened.control("old").value) == (36, "lab.fdacal")


def test_classes_are_told_what_cannot_be_done_and_what_to_do(dashboard):
    classes = calibrate(simulate(45, 21, classes=3).spectra, "target", "plsda", "none")
    dashboard.open("check").upload("calibration_file", ("kinds.fdacal", classes.to_bytes()))
    for screen, question in QUESTIONS:
        assert "gives no number, so it cannot be" in asking(dashboard, screen, question).text()
        assert not dashboard.app.error and "Tecator" not in words(dashboard)
