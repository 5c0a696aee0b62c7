"""Every question, tried through the controls and the experiment of its own page."""

import runpy
from functools import cache
from unittest.mock import patch

import pytest

from benchmarks.browser import ROOT

# For each question in order: settings that answer it, and settings that just fail to.
ANSWERS = {
    "spectrum": [
        ({"interferent": 8, "wavelength": 1595}, {"interferent": 7, "wavelength": 1595}),
        ({"disturbance": "multiplier", "pretreatment": "msc"}, {"disturbance": "multiplier", "pretreatment": "d2"}),
        ({"disturbance": "noise", "pretreatment": "d2"}, {"disturbance": "noise", "pretreatment": "d1"}),
    ],
    "components": [
        ({"angle": 130}, {"angle": 40}),
        ({"substances": 6, "count": 6}, {"substances": 6, "count": 7}),
        ({"pretreatment": "d2"}, {"pretreatment": "d2", "component": 2}),
    ],
    "pls": [
        ({"count": 15}, {"count": 15, "samples": 160}),
        ({"count": 5}, {"count": 8}),
        ({"count": 3, "method": "pcr"}, {"count": 9, "method": "pcr"}),
    ],
    "outliers": [
        ({"analyte": 10}, {"analyte": 10, "impurity": 60}),
        ({"impurity": 60, "place": "apart"}, {"impurity": 100}),
        ({"mistake": 2, "added": 9}, {"mistake": 2, "added": 6}),
    ],
    "smoothing": [
        ({"size": 75}, {"size": 55}),
        ({"noise": 0.15, "size": 14}, {"noise": 0.15, "size": 19}),
    ],
    "ranges": [
        ({"coefficient": 20, "epsilon": 0.1}, {"coefficient": 20, "epsilon": 0.01}),
        ({"epsilon": 0.001}, {"epsilon": 0.001, "coefficient": 1}),
    ],
    "information": [
        ({"noise": 10}, {"noise": 10, "shape": "line"}),
        ({"noise": 100}, {"noise": 70}),
        ({"step": 4}, {"step": 3}),
    ],
    "kernels": [
        ({"step": 8}, {"step": 9}),
        ({"size": 15}, {"size": 15, "weights": "orthonormal"}),
        ({"size": 15, "weights": "orthonormal"}, {"weights": "orthonormal"}),
    ],
    "delta": [
        ({"noise": 0.1, "samples": 10}, {"noise": 0.5, "samples": 10}),
        ({"useless": 6, "scalar": 10}, {"useless": 6, "scalar": 0}),
    ],
    "leaks": [
        ({"kept": 12}, {"kept": 12, "draw": 1}),
        ({"scans": 1}, {"scans": 2}),
        ({"tried": 50, "rows": 50}, {"tried": 5, "rows": 50}),
    ],
}


@cache
def questions_of(lesson):
    """Each question of a lesson's page, after the name of its part and that part."""
    with patch("fda_core.ui.widgets.lesson.lesson") as show:
        runpy.run_path(str(ROOT / "pages" / "lessons" / f"{lesson}.py"))
    parts = {name: part for name, part in show.call_args.kwargs.items() if name != "runs_jobs"}
    return [(name, part, question) for name, part in parts.items() for question in part.questions]


def result_at(part, settings):
    asked = {name: str(value) for name, value in settings.items()}
    controls = part.controls(asked) if callable(part.controls) else part.controls
    values = {control.name: control.parse(asked.get(control.name)) for control in controls}
    assert settings.items() <= values.items(), "the controls cannot be set so"
    return part.scene(**values).result


@pytest.mark.slow
def test_every_lesson_has_two_or_three_questions():
    lessons = [screen.name for screen in runpy.run_path(str(ROOT / "app.py"))["LESSONS"]]
    assert [lesson for lesson in lessons if len(questions_of(lesson)) not in (2, 3)] == []
    assert lessons == [*ANSWERS, "papers"]  # whose reruns are jobs, and are tried on its screen


@pytest.mark.slow
@pytest.mark.parametrize("lesson", ANSWERS)
def test_each_question_has_a_right_and_a_wrong_setting_and_the_defaults_are_wrong(lesson):
    for (_, part, question), (right, wrong) in zip(questions_of(lesson), ANSWERS[lesson], strict=True):
        verdicts = [question.is_answered(result_at(part, settings)) for settings in (right, wrong, {})]
        assert verdicts == [True, False, False], question.text
        assert any(character.isdigit() for character in question.explanation(result_at(part, right)))
