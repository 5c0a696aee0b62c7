"""The file that a student hands in: their answers, above the ordinary report of their comparison."""

from collections.abc import Mapping

import pandas as pd

from fda_core.lessons.exercise.questions import QUESTIONS, numbered_title
from fda_core.lessons.exercise.student_data import data_code
from fda_core.plots.style import band_text
from fda_core.project.project import Project
from fda_core.project.runs import SelectionRun, cut_off
from fda_core.report import blocks
from fda_core.report.blocks import Section
from fda_core.report.document import html_report
from fda_core.report.page import html_page, versions_section

NO_ANSWER = "No answer was given."
NO_COMPARISON = "No comparison was run, so there is no report of one below the answers."
OUT_OF_DATE = "Out of date: the data or the choices have changed since the {} was run."


def answered(answers: Mapping[str, str]) -> int:
    return sum(bool(answers.get(question.name, "").strip()) for question in QUESTIONS)


def _answers_section(name: str, answers: Mapping[str, str], code: str) -> Section:
    count = f"{answered(answers)} of {len(QUESTIONS)} questions"
    parts = [blocks.facts([("Name or number", name), ("Data code", code), ("Answered", count)])]
    for question in QUESTIONS:
        paragraphs = answers.get(question.name, "").strip().splitlines() or [NO_ANSWER]
        parts += [blocks.heading(f"{numbered_title(question)}. {question.text}"), *map(blocks.text, paragraphs)]
    return Section("Answers", parts)


def _selection_sections(project: Project) -> list[Section]:
    """Give the bands that the Selection screen shows, if it was run."""
    result = project.result(SelectionRun(project.recipe))
    if result is None:
        return []
    epsilon = cut_off(project.recipe)
    ranked = result.value.ranked_bands(epsilon)
    table = {
        "Band": [band_text(band, result.study.spectra.unit) for band in ranked[["low", "high"]].to_numpy()],
        "Reliance": ranked["reliance"].map("{:.0%}".format),
        "Stability over the folds": ranked["stability"].map("{:.0%}".format),
    }
    parts = [
        blocks.heading("" if project.is_current(result) else OUT_OF_DATE.format("selection")),
        blocks.text(result.value.verdict(epsilon, project.recipe.display(result.study))),
        blocks.table(pd.DataFrame(table)),
    ]
    return [Section("Selection", parts)]


def hand_in(name: str, answers: Mapping[str, str], project: Project) -> str:
    """Write the HTML page. `answers` are by the name of the question.

    Its data code is computed from the spectra of the project, and nothing in it comes from the key.
    """
    title = f"Answers of {name}"
    own = [_answers_section(name, answers, data_code(project.spectra)), *_selection_sections(project)]
    compared = project.compared(project.recipe)
    if compared is None:
        return html_page(title, "", NO_COMPARISON, [*own, versions_section(())], is_alarm=True)
    warning = "" if project.is_current(compared) else OUT_OF_DATE.format("comparison")
    return html_report(
        compared.value, origin=compared.origin, recipe=project.recipe, warning=warning, title=title, preface=own
    )
