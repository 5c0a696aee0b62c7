"""The lecturer's key: the exercise of one name, worked through as a student would."""

from dataclasses import dataclass

import pandas as pd

from fda_core._base.display import number
from fda_core.comparison.comparison import Comparison
from fda_core.lessons.exercise.questions import QUESTIONS, numbered_title
from fda_core.lessons.exercise.student_data import LAB_ERROR, StudentData, data_code, student_data
from fda_core.lessons.exercise.traps import DAY, UNIT
from fda_core.methods import method_title
from fda_core.plots.style import bands_text


@dataclass(frozen=True)
class Key:
    """The answers for one student, and what they were computed from. Printing it gives the answers.

    Attributes
    ----------
    data : StudentData
        With the `name`, the `spectra`, the `true_bands` and the `trap`.
    before, after : Comparison
        On the data as it is given, and after the trap's remedy.
    selected : DataFrame
        The bands that the selection finds after the remedy, by rank.
    """

    data: StudentData
    before: Comparison
    after: Comparison
    selected: pd.DataFrame

    @property
    def data_code(self) -> str:
        """A report on this student's spectra shows the same."""
        return data_code(self.data.spectra)

    @property
    def answers(self) -> dict[str, str]:
        """The answer to each question, by its numbered title."""
        trap = self.data.trap
        by_name = {
            "first": _errors_of_plsr(self.before),
            "fault": f"{trap.fault} {trap.sign}",
            "remedy": f"{trap.remedy} {_errors_of_plsr(self.after)}",
            "bands": self._bands(),
            "promise": self._promise(),
            "floor": self._floor(),
        }
        return {numbered_title(question): by_name[question.name] for question in QUESTIONS}

    def lines(self) -> list[str]:
        heading = f"Key for {self.data.name} (data code {self.data_code})"
        return [heading, *(f"{title}: {answer}" for title, answer in self.answers.items())]

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def _bands(self) -> str:
        unit = self.data.spectra.unit
        planted = bands_text([(round(low), round(high)) for low, high in self.data.true_bands], unit)
        found = [
            f"{bands_text([(band['low'], band['high'])], unit)} ({band['reliance']:.0%})"
            for _, band in self.selected.sort_values("low").iterrows()
        ]
        return (
            f"At half height, the planted peaks span {planted}. After the remedy, the selection finds these bands, "
            f"with their reliance: {', '.join(found)}."
        )

    def _promise(self) -> str:
        study, kept = self.after.study, self.after.featured
        errors = self.after.table[f"{study.main_part}_rmse"]
        figure = f"error on a new {DAY}, since RMSECV holds only for the known ones" if study.batching else "RMSECV"
        others = [f"“{method_title(name)}” {number(errors[name])}" for name in self.after.ranking if name != kept]
        text = (
            f"Compare recommends “{method_title(kept)}”. Promise about {number(errors[kept])} {UNIT}, its {figure}. "
            f"The same figure for the others: {', '.join(others)}."
        )
        if kept != self.after.most_accurate:
            text += " None is clearly lower by a tenth, and the lowest of close figures is often luck."
        if (simplest := self.after.simplest) not in (None, kept):
            text += f" “{method_title(str(simplest))}”, the simplest that is not clearly worse, is as good an answer."
        if self.data.trap.kind == "interferent":
            text += " RMSEP led to the remedy, so it is no longer an independent test."
        return text

    def _floor(self) -> str:
        error = self.after.table.loc[self.after.featured, "cv_rmse"]
        return (
            f"{LAB_ERROR:g}² / {number(error)}² = {(LAB_ERROR / error) ** 2:.0%}. No: RMSECV is measured against the "
            f"lab's values, so even a perfect model would show about {LAB_ERROR:g} {UNIT}."
        )


def _errors_of_plsr(comparison: Comparison) -> str:
    figures = comparison.table.loc["plsr"]
    text = f"PLSR has RMSECV {number(figures['cv_rmse'])} and RMSEP {number(figures['test_rmse'])} {UNIT}"
    if comparison.study.batching:
        text += f", but errs by {number(figures['new_batch_rmse'])} {UNIT} on a new {DAY}"
    return f"{text}. Model: {figures['summary']}. Pretreatment: {figures['preprocessing']}."


def exercise_key(name: str | int, course_word: str = "") -> Key:
    """Work through the exercise of one student, and give the answers. It takes a few seconds.

    Parameters
    ----------
    name : str or int
        The student's name or number. Case and spacing do not matter.
    course_word : str
        That of the server on which the student worked, if it had one.

    Returns
    -------
    Key

    Examples
    --------
    >>> list(exercise_key("group 3").answers)[:2]
    ['1. A first model', '2. The fault']
    """
    data = student_data(name, course_word)
    project = data.new_project()
    target = str(project.target)
    before = project.compare(target)
    project.edit(**data.trap.choices)
    return Key(data, before, project.compare(target), project.select().ranked_bands())
