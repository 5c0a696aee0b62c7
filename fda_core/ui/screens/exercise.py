"""The exercise: asking for a name, the sheet of questions, and the report to hand in."""

import os
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.lessons.exercise.hand_in import answered, hand_in
from fda_core.lessons.exercise.questions import BRIEF, QUESTIONS, WHERE_TO_LOOK, Question, numbered_title
from fda_core.lessons.exercise.student_data import (
    COURSE_WORD_SETTING,
    StudentData,
    data_code,
    standard_form,
    student_data,
)
from fda_core.project.origin import PROJECT_SUFFIX
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.visitor import current_workspace, switch_to, the_store
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import control
from fda_core.ui.widgets.navigation import answer, current_screen, link
from fda_core.ui.widgets.outputs import downloads_marked, file_download
from fda_core.ui.widgets.text import bullets, literal, show_error

SCREEN = "exercise"
LONGEST_ANSWER = 3000  # characters
ANSWER_HEIGHT = 110  # pixels; all the questions then fit a window of 1280 x 720


@dataclass
class ExerciseView:
    """It belongs to the workspace and not to a project, so that no change of data loses an answer."""

    name: str = ""  # of the student, while the exercise is under way
    answers: dict[str, dict[str, str]] = field(default_factory=dict)  # by the name's standard form, and by question


def offer_exercise() -> None:
    """Draw the exercise's row in the list of lessons."""
    with st.container(horizontal=True, vertical_alignment="center", key="exercise_row"):
        with st.container(width=230):
            link(SCREEN, "**Exercise**", "assignment")
        st.caption("Ninety minutes on simulated data of your own, with a report to hand in.")


def link_to_questions() -> None:
    """Draw the way back from the other screens, while an exercise is under way."""
    if current_workspace().views.get(ExerciseView).name and current_screen() != SCREEN:
        link(SCREEN, "**Back to the exercise**", "assignment")


def _data_of(name: str) -> StudentData:
    return student_data(name, os.environ.get(COURSE_WORD_SETTING, ""))


def _open_data(workspace: Workspace, data: StudentData) -> None:
    """Show the student's spectra: with any work on them that is open, even from a saved project, or else afresh."""
    opened = next((each for each in reversed(workspace.projects) if data.is_in(each.project)), None)
    if opened is None:
        opened = OpenProject(data.new_project(), data.title, "project", file_name=data.stem + PROJECT_SUFFIX)
    switch_to(opened)


def ask_for_name(workspace: Workspace) -> None:
    with answer(), st.container(width=640):
        st.markdown(f"{BRIEF} You answer {len(QUESTIONS)} questions on the ordinary screens, and hand in one file.")
        with st.form("exercise_form", border=False):
            name = st.text_input("Your name or student number, as your lecturer knows it", key="student_name")
            st.caption("The same name always gives the same data. Case and spaces do not matter.")
            is_started = st.form_submit_button("Start the exercise", key="start_exercise", type="primary")
        if not workspace.current.is_untouched_example:
            st.info(
                f"The screens will show the exercise's data. Your work on **{literal(workspace.current.name)}** stays "
                "under **Undo: earlier data**, on the Data screen.",
                icon=":material/info:",
            )
        if is_started:
            _start(workspace, name)


def _start(workspace: Workspace, name: str) -> None:
    try:
        data = _data_of(name)
    except DataError as error:
        show_error(error)
        return
    _open_data(workspace, data)
    workspace.views.get(ExerciseView).name = data.name
    st.rerun()


def show_sheet(workspace: Workspace, next_step: Container) -> None:
    """Show the questions, each with a field for its answer."""
    view = workspace.views.get(ExerciseView)
    data = _data_of(view.name)
    answers = view.answers.setdefault(standard_form(data.name), {})
    with next_step:
        with st.popover("Where to look", type="tertiary"):
            st.markdown(bullets(WHERE_TO_LOOK))
        meaning = "To stop, or to give another name. Your answers and your work return with the name."
        st.button(
            "Leave", key="leave_exercise", type="tertiary", help=meaning, on_click=setattr, args=(view, "name", "")
        )
        if data.is_in(workspace.current.project):
            state = _offer_report(workspace.current, data, answers)
        else:
            state = f":orange[The screens now show other data: {literal(workspace.current.name)}.]"
            st.button(
                "Return to your data", key="own_data", type="primary", on_click=_open_data, args=(workspace, data)
            )
    with answer():
        st.markdown(f"**{literal(data.name)}**, data code {data_code(data.spectra)}. {BRIEF}")
        for pair in zip(QUESTIONS[::2], QUESTIONS[1::2], strict=True):
            for cell, question in zip(st.columns(2, gap="medium"), pair, strict=True):
                with cell, st.container(gap=None):
                    _ask(question, answers, data_code(data.spectra))
        st.caption(f"{answered(answers)} of {len(QUESTIONS)} answered. {state} {_how_long_answers_last()}")


def _ask(question: Question, answers: dict[str, str], code: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{numbered_title(question)}**")
        link(question.screen, question.screen.capitalize())
    control(
        st.text_area,
        question.text,
        answers.get(question.name, ""),
        partial(answers.__setitem__, question.name),
        key=f"answer_{question.name}_{code}",  # so that nothing typed for one name goes to another
        height=ANSWER_HEIGHT,
        max_chars=LONGEST_ANSWER,
    )


def _offer_report(opened: OpenProject, data: StudentData, answers: dict[str, str]) -> str:
    """Draw the download, and return a sentence on what it would hold."""
    project = opened.project
    compared = project.compared(project.recipe)
    is_current = compared is None or project.is_current(compared)
    with downloads_marked(is_current=is_current):
        build = partial(hand_in, data.name, answers, project)
        file_download("Report to hand in", build, f"{data.stem}.html", "text/html", key="hand_in", type="primary")
    if compared is None:
        return "The report will hold your comparison, once you have run one."
    if not is_current:
        return ":orange[**Your comparison is out of date.** Run it again, or the report will say so.]"
    return "The report holds your latest comparison."


def _how_long_answers_last() -> str:
    if the_store().autosave_root:
        return "Answers are autosaved, but are not in a saved project."
    return "Download it before you close the browser: this server stores no answers."
