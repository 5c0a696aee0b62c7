"""The exercise's data, its key, and the report to hand in."""

import html
import re
from collections import Counter

import numpy as np
import pytest

from benchmarks.exercise import worked_through
from fda_core import DataError, load_project
from fda_core._base.display import number
from fda_core.lessons.exercise.hand_in import NO_ANSWER, NO_COMPARISON, hand_in
from fda_core.lessons.exercise.key import exercise_key
from fda_core.lessons.exercise.questions import QUESTIONS
from fda_core.lessons.exercise.student_data import data_code, student_data
from fda_core.lessons.exercise.traps import TRAPS

KINDS = ["mistyped value", "swapped values", "broken scan", "interferent", "daily drift"]


def code_of(name, course_word=""):
    return data_code(student_data(name, course_word).spectra)


def name_with(kind):
    return next(name for name in range(1000, 1100) if student_data(name).trap.kind == kind)


def test_a_name_gives_the_data_that_it_always_gave():
    """Reports that were handed in are marked against these, so a change needs a line in the changelog."""
    assert {kind: code_of(name_with(kind)) for kind in KINDS} == {
        "mistyped value": "96A8-EA07",
        "swapped values": "A325-BFBF",
        "broken scan": "44D5-A2CE",
        "interferent": "F85F-929F",
        "daily drift": "CBDF-BB69",
    }


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("group 3", " GROUP\N{NO-BREAK SPACE}\t3\n"),
        ("group 3", "group3\N{ZERO WIDTH SPACE}"),
        ("équipe 3", "E\N{COMBINING ACUTE ACCENT}quipe \N{FULLWIDTH DIGIT THREE}"),
        ("größe", "GRÖSSE"),
        ("1234", 1234),
    ],
)
def test_case_spacing_and_unicode_form_do_not_matter(name, same):
    assert code_of(name) == code_of(same)


def test_a_course_word_gives_other_data():
    assert len({code_of("12"), code_of("12", "autumn"), code_of("12", "spring"), code_of("2", "autumn1")}) == 4
    assert code_of("12", "Autumn ") == code_of("12", "autumn")


@pytest.mark.parametrize(
    ("name", "cause"),
    [(" ", "letter or digit"), ("?", "letter or digit"), ("x" * 61, "has 61"), ("a\x1b", "printed"), (None, "text")],
)
def test_what_is_no_name_is_refused(name, cause):
    with pytest.raises(DataError, match=cause):
        student_data(name)


@pytest.mark.slow
def test_a_class_gets_different_bands_and_every_trap():
    everyone = [student_data(name) for name in range(300)]
    assert len({tuple(data.true_bands) for data in everyone}) == len(everyone)
    kinds = Counter(data.trap.kind for data in everyone)
    assert len(kinds) == len(TRAPS) and min(kinds.values()) > 40
    for data in everyone:  # so that nothing but the fault tells one trap from another
        assert data.spectra.samples.drop(columns="analyte").equals(everyone[0].spectra.samples.drop(columns="analyte"))
        assert data.spectra.notes == everyone[0].spectra.notes


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_trap_shows_and_matters_and_the_selection_finds_the_bands(kind):
    found = worked_through(name_with(kind))
    assert found["shows"] and found["factor"] > 2
    assert found["centres found"] == 3 and found["share of axis"] <= 0.4


@pytest.mark.slow
def test_the_key_has_the_figures_that_a_student_gets():
    data = student_data(name_with("daily drift"))
    project = data.new_project()
    first = project.compare().table.loc["plsr"]
    project.edit(batches="day")
    after = project.compare()
    answers = list(exercise_key(data.name).answers.values())
    assert f"RMSECV {number(first['cv_rmse'])} and RMSEP {number(first['test_rmse'])}" in answers[0]
    assert f"errs by {number(after.table.at['plsr', 'new_batch_rmse'])}" in answers[2]
    assert all(f"{low:.0f} to {high:.0f} nm" in answers[3] for low, high in data.true_bands)
    assert f"Promise about {number(after.table.at[after.recommended, 'new_batch_rmse'])}" in answers[4]
    assert f"= {0.2**2 / after.table.at[after.recommended, 'cv_rmse'] ** 2:.0%}" in answers[5]


def test_answers_can_be_handed_in_without_a_comparison_and_stay_text():
    data = student_data("<i>group</i> 3")
    page = hand_in(data.name, {"fault": "<script>1 < 2</script>\nsecond line"}, data.new_project())
    assert "<i>" not in page and "<script" not in page
    text = html.unescape(page)
    assert data.name in text and "<p><script>1 < 2</script></p>\n<p>second line</p>" in text
    assert code_of(data.name) in text and NO_COMPARISON in text
    assert text.count(NO_ANSWER) == len(QUESTIONS) - 1 and "1 of 6 questions" in text
    assert data.stem == "exercise-i-group-i-3"


@pytest.mark.slow
def test_the_report_marks_what_is_out_of_date_and_holds_nothing_of_the_key(tmp_path):
    data = student_data(name_with("swapped values"))
    project = data.new_project()
    project.edit(methods=["plsr"])
    project.compare(), project.select()
    page = hand_in(data.name, {}, project)
    assert "<h2>The comparison</h2>" in page and "<h2>Selection</h2>" in page and "Out of date" not in page
    assert "true bands" not in page and "simulate(" not in page and "swapped" not in page.partition("<script>")[0]
    saved = load_project(project.save(tmp_path / "work.fdaproj"))
    assert data.is_in(saved) and np.size(saved.origin.true_bands) == 0 and not saved.origin.keywords

    project.edit(**data.trap.choices)
    marked = re.findall(r"Out of date: .* since the (\w+) was run", hand_in(data.name, {}, project))
    assert marked == ["comparison", "selection"]
