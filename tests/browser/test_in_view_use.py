"""Check and Maintain show their answer and their next step without scrolling."""

import numpy as np
from playwright.sync_api import expect

from benchmarks.browser import go_to, require_in_view, rerun, settle
from fda_core import Project, Recipe, load_example
from tests.browser.test_predict import upload
from tests.browser.test_transfer import written

MEAT = load_example("tecator")
MEAT = MEAT.replace(samples=MEAT.samples[["fat"]])


def click(page, key):
    with rerun(page):
        page.locator(f".st-key-{key} button:visible").first.click()


def ask(page, question):
    with rerun(page):
        page.get_by_text(question, exact=True).click()


def require_answer(page, words, plot=None):
    expect(page.locator(".st-key-answer")).to_contain_text(words)
    if plot:
        expect(page.locator(f".st-key-answer .st-key-{plot} .point").first).to_be_attached()
    require_in_view(page)


def require_boxes(page, *keys):
    """While files are awaited, their boxes are the next step."""
    for key in "answer", *keys:
        expect(page.locator(f".st-key-{key}")).to_be_in_viewport(ratio=0.99)


def test_from_a_failed_check_to_a_transfer_and_an_update(visit, tmp_path):
    project = Project(MEAT[:120], Recipe("fat", preprocess="snv", fit_on="training", folds=3))
    calibration = project.calibrate("plsr")
    new = MEAT[172:]
    page = visit("/check?question=chart")
    require_answer(page, "First open a saved calibration")
    upload(page, "calibration_file", calibration.save(tmp_path / "fat.fdacal"))
    expect(page.locator(".st-key-answer")).to_contain_text("runs of a check sample")
    require_boxes(page, "predict_files")
    upload(page, "predict_files", written(new.replace(samples=new.samples * 0.7 + 12), tmp_path / "june.csv"))
    require_answer(page, "correction is called for", "control_chart")
    ask(page, "Is it accurate on new samples?")
    require_answer(page, "not independent", "against_reference")
    click(page, "leave_out_seen")
    require_answer(page, "The calibration failed", "against_reference")
    click(page, "follow_validation")
    require_answer(page, "It is corrected")

    go_to(page, "Maintain")
    require_boxes(page, "source_standards_files", "new_standards_files")
    factory = MEAT[:10].replace(values=0.9 * MEAT.values[:10] + np.linspace(0, 0.2, 100))
    upload(page, "source_standards_files", written(MEAT[:10], tmp_path / "lab.csv"))
    upload(page, "new_standards_files", written(factory, tmp_path / "factory.csv"))
    require_answer(page, "ready to be moved")
    click(page, "move")
    require_answer(page, "It is moved", "transfer_agreement")
    expect(page.get_by_text("Of the transfer's standards")).to_be_in_viewport()
    ask(page, "I have more samples")
    require_answer(page, "first load those")

    go_to(page, "Check")
    upload(page, "predict_files", project.save(tmp_path / "meat.fdaproj"))  # any box for spectra opens a project
    expect(page.get_by_role("heading", name="Data", exact=True)).to_be_visible()
    settle(page)
    go_to(page, "Maintain")
    require_boxes(page, "added_files")
    upload(page, "added_files", written(new, tmp_path / "july.csv"))
    require_answer(page, "Add 43 spectra")
    click(page, "add_samples")
    require_answer(page, "The samples are added")
    click(page, "run_refit")
    require_answer(page, "Keep the ", "old_and_new_errors")
