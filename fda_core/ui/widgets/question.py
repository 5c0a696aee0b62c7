"""The frame of a screen that starts from the user's question: what they give at the left, and the answer beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import streamlit as st

from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.visitor import current_workspace
from fda_core.ui.widgets.controls import control
from fda_core.ui.widgets.navigation import answer, current_screen, heading

GIVEN_AND_ANSWER = [1, 2.2]
PLOT_HEIGHT = 320  # leaves room for the longest verdict above it


@dataclass
class QuestionView:
    asked: dict[str, str] = field(default_factory=dict)  # by screen
    target: str = ""  # which of several the answer is about


class Places(NamedTuple):
    """The parts of the screen. All but `notes` and `details` are in view without scrolling."""

    next_step: Container
    question: Container
    given: Container
    answer: Container
    notes: Container  # under the answer
    details: Container


def frame(title: str, purpose: str) -> Places:
    next_step = heading(title, purpose)
    question = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
    left, right = st.columns(GIVEN_AND_ANSWER, gap="medium")
    details = st.container()
    with right:
        return Places(next_step, question, left.container(gap="xsmall", key="given"), answer(), st.container(), details)


def ask(question: str) -> None:
    """Put this question on the screen that is open."""
    current_workspace().views.get(QuestionView).asked[current_screen()] = question


def choose_question(places: Places, questions: Mapping[str, str], likely: str) -> str:
    """Give the name of the question that was chosen, here or by a link with `?question=`. Until then it is `likely`."""
    asked = current_workspace().views.get(QuestionView).asked
    if (linked := st.query_params.pop("question", "")) in questions:
        ask(linked)
    screen = current_screen()
    with places.question:
        return control(
            st.segmented_control,
            "Your question",
            asked[screen] if asked.get(screen) in questions else likely,
            partial(asked.__setitem__, screen),
            key=f"{screen}_question",
            options=list(questions),
            format_func=questions.get,
            required=True,
            label_visibility="collapsed",
        )


def choose_target(places: Places, targets: list[str], likely: str) -> str:
    """Give the target that the answer is about. Until one is chosen it is `likely`."""
    view = current_workspace().views.get(QuestionView)
    target = view.target if view.target in targets else likely
    if len(targets) > 1:
        with places.question, st.container(horizontal=True, vertical_alignment="center", width=280):
            st.caption("Target", width="content")
            store = partial(setattr, view, "target")
            control(
                st.selectbox, "Target", target, store, key="shown_target", options=targets, label_visibility="collapsed"
            )
    return target
