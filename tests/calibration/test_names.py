"""What calibrations are called, in Python, in a project, in their files and in reports."""

import pytest

from fda_core import (
    Calibrations,
    DataError,
    NamedBytes,
    Project,
    Recipe,
    calibrate,
    fit_identity,
    load_calibration,
    load_example,
    load_project,
    simulate,
)
from fda_core.calibration.names import title_of
from fda_core.report.document import entry_report, html_report

MEAT = load_example("tecator")[:40]
DRIFTED = MEAT.replace(samples=MEAT.samples[["fat"]] + 5)
NAME = "Fett <b>& Öl</b>, line 2"


def reopened(calibration):
    return load_calibration(NamedBytes("other.fdacal", calibration.to_bytes()))


def titles(project):
    return [entry.title for entry in project.library]


@pytest.fixture(scope="module")
def both():
    return calibrate(MEAT, ["fat", "water"], "plsr", "snv", folds=2)


@pytest.fixture
def project():
    project = Project(MEAT, Recipe("fat", preprocess="snv", folds=2))
    project.calibrate("plsr")
    return project


@pytest.mark.slow
def test_every_kind_keeps_its_name_in_its_file(both):
    classes = calibrate(simulate(30, 20, classes=2).spectra, "target", "plsda", "none", folds=2)
    for calibration in both, both["fat"], classes, fit_identity(MEAT):
        assert reopened(calibration.named(NAME)).name == NAME
        assert calibration.name == reopened(calibration).name == calibration.named(NAME).named("").name == ""


@pytest.mark.slow
def test_a_name_outlives_limits_a_correction_and_a_transfer(both):
    changed = both.named(NAME).with_limits({"fat": (None, 20)}).corrected(DRIFTED, warn=False).uncorrected()
    assert changed.transferred(source=MEAT[:10], to=MEAT[:10].replace(values=MEAT.values[:10] + 0.1)).name == NAME


def test_targets_that_were_named_apart_have_no_name_together(both):
    assert Calibrations([both["fat"].named("Fat"), both["water"].named("Water")]).name == ""


@pytest.mark.parametrize(
    ("name", "cause"), [("x" * 81, "at most 80"), ("../", "a letter"), ("a\x1b[0m", "hidden"), (7, "is text")]
)
def test_a_name_that_will_not_do_is_refused(both, name, cause):
    with pytest.raises(DataError, match=cause):
        both.named(name)


@pytest.mark.parametrize(
    ("name", "file_name", "title"),
    [
        ("", "fat-plsr.fdacal", "fat · PLSR"),
        ("", "fat-plsr-2.fdacal", "fat · PLSR, no. 2"),
        ("", "fat-plsr-2024.fdacal", "fat-plsr-2024.fdacal"),
        ("Line 2", "Line-2.fdacal", "Line 2"),
        ("Line 2", "Line-2-moved.fdacal", "Line 2 (Line-2-moved.fdacal)"),
        ("Line 2", "old.fdacal", "Line 2 (old.fdacal)"),
    ],
)
def test_titles(both, name, file_name, title):
    assert title_of(both["fat"].named(name), file_name) == title


@pytest.mark.slow
def test_a_renamed_calibration_stays_current_and_lasts_through_the_project_file(project):
    file_name = project.rename_calibration("fat-plsr.fdacal", NAME)
    assert file_name == "Fett-b-Öl-b-line-2.fdacal" and project.calibrate("plsr").name == NAME
    project.correct(file_name, DRIFTED)
    opened = load_project(NamedBytes("saved", project.to_bytes()))
    assert titles(opened) == [NAME, f"{NAME}, corrected"] and opened.is_current(opened.library[file_name])
    entry = opened.library[file_name]
    for page in entry_report(entry, None, opened.recipe), html_report(calibration=entry.calibration):
        assert "<p>Fett &lt;b&gt;&amp; Öl&lt;/b&gt;, line 2 · " in page


@pytest.mark.slow
def test_no_two_calibrations_of_a_project_get_one_name(project):
    project.edit(exclude=[3])
    project.calibrate("plsr")
    for taken in "fat · PLSR", "FAT plsr":
        with pytest.raises(DataError, match="already a calibration called 'fat · PLSR'"):
            project.rename_calibration("fat-plsr-2.fdacal", taken)
    with pytest.raises(DataError, match="empty"):
        project.rename_calibration("fat-plsr-2.fdacal", " ")
    assert titles(project) == ["fat · PLSR", "fat · PLSR, no. 2"]


@pytest.mark.parametrize(
    ("name", "file_name", "title"),
    [
        ("", "fat-plsr-2-corrected.fdacal", "fat · PLSR, no. 2, corrected"),
        ("", "fat-plsr.fdacal", "fat · PLSR, corrected"),
        ("", "lab.fdacal", "lab.fdacal, corrected"),
        ("", "lab-corrected-2.fdacal", "lab-corrected-2.fdacal"),
        ("Line 2", "old.fdacal", "Line 2 (old.fdacal), corrected"),
    ],
)
def test_a_corrected_calibration_says_so_whatever_its_file_is_called(both, name, file_name, title):
    assert title_of(both["fat"].corrected(DRIFTED, warn=False).named(name), file_name) == title
