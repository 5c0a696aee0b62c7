"""The frame of a lesson: controls whose values live in the URL, two plots, a takeaway, an equation and questions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol

import plotly.graph_objects as go
import streamlit as st

from fda_core.lessons.questions.question import Question
from fda_core.ui.server.streamlit_internals import LESSON_STYLES, Container
from fda_core.ui.widgets.live_slider import live_slider
from fda_core.ui.widgets.navigation import all_lessons, answer, current_screen, link, next_screen
from fda_core.ui.widgets.outputs import chart

PLOT_HEIGHT = 365  # what a 1280 x 720 projector leaves


@dataclass(frozen=True)
class Slider:
    """A lesson's slider. `name` is its name in the URL, and the keyword under which the lesson gets its value."""

    name: str
    label: str
    values: range
    default: int

    def parse(self, text: str | None) -> int:
        return next((value for value in self.values if str(value) == text), self.default)


@dataclass(frozen=True)
class Choice:
    """A lesson's row of buttons. `options` gives each value its label; `name` is its URL name and lesson keyword."""

    name: str
    label: str
    options: Mapping[Any, str]
    default: Any

    def parse(self, text: str | None) -> Any:
        return next((value for value in self.options if str(value) == text), self.default)


Control = Slider | Choice


class Result(Protocol):
    @property
    def takeaway(self) -> str: ...


class Scene(NamedTuple):
    left: go.Figure
    right: go.Figure
    result: Result


@dataclass(frozen=True)
class Part:
    """One experiment.

    Attributes
    ----------
    scene : takes the controls' values as keywords. It gives a `Scene`, or draws its own and gives the result, or a
        sentence while there is none.
    controls : or a function, where one control's limits depend on the (unchecked) value of another
    equation, symbols : LaTeX, and a line that explains its letters
    questions : each is checked against the result. They are numbered through the whole lesson.
    """

    title: str
    setup: str
    controls: Sequence[Control] | Callable[[Mapping[str, str]], Sequence[Control]]
    scene: Callable[..., Scene | Result | str]
    equation: str
    symbols: str
    source: str
    questions: Sequence[Question[Any]] = ()


@dataclass
class _Settings:
    """A lesson's settings: `address` was last put in the URL, and `moves` is what the controls have changed since."""

    address: dict[str, str] = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)

    def move(self, name: str, value: object) -> None:
        self.moves[name] = str(value)

    def reset(self, part: str, question: int | None) -> None:
        self.address, self.moves = {}, {"part": part, "question": str(question)}

    def asked(self) -> dict[str, str]:
        # A quick second click arrives with the URL from before the first, so after a move the URL is not believed.
        if not self.moves:
            self.address = st.query_params.to_dict()
        return self.address | self.moves

    def settle(self, address: dict[str, str]) -> None:
        if address != self.address or address != st.query_params.to_dict():
            st.query_params.from_dict(address)
        self.address, self.moves = address, {}


def _draw(control: Control, value: Any, settings: _Settings) -> bool:
    """Draw a control, and return whether it is being dragged."""
    key = f"{current_screen()}_{control.name}"
    if isinstance(control, Slider):
        low, high = control.values[0], control.values[-1]
        return live_slider(control.label, low, high, value, partial(settings.move, control.name), key)
    st.session_state[key] = value
    st.segmented_control(
        control.label,
        list(control.options),
        format_func=control.options.__getitem__,
        key=key,
        required=True,
        on_change=lambda: settings.move(control.name, st.session_state[key]),
    )
    return False


class _Place(NamedTuple):
    """The name of the part that is shown, and the number of the question that is open in it, if any."""

    part: str
    question: int | None


def _numbered_questions(parts: Mapping[str, Part]) -> dict[int, tuple[str, Question[Any]]]:
    """Return each question by its number, with the name of its part."""
    return dict(enumerate(((name, question) for name, part in parts.items() for question in part.questions), 1))


def _controls(parts: Mapping[str, Part], settings: _Settings) -> tuple[_Place, dict[str, Any]]:
    """Draw the controls, and leave in the URL only those that differ from their defaults."""
    asked, first = settings.asked(), next(iter(parts))
    chooser = Choice("part", "Experiment", {name: part.title for name, part in parts.items()}, first)
    name = chooser.parse(asked.get("part"))
    part = parts[name]
    open_here = {str(number): number for number, (home, _) in _numbered_questions(parts).items() if home == name}
    place = _Place(name, open_here.get(asked.get("question", "")))
    own = part.controls(asked) if callable(part.controls) else part.controls
    controls = [chooser, *own] if len(parts) > 1 else own
    values = {control.name: control.parse(asked.get(control.name)) for control in controls}
    st.container(key="setup").caption(part.setup)
    with st.container(horizontal=True, gap="medium", vertical_alignment="center", key="controls"):
        moving = [_draw(control, values[control.name], settings) for control in controls]
        st.button("Reset", key="reset", icon=":material/restart_alt:", on_click=settings.reset, args=place)
    if not any(moving):  # each new address is an entry in the browser's history
        changed = (control.name for control in controls if values[control.name] != control.default)
        question = {"question": str(place.question)} if place.question else {}
        settings.settle({name: str(values[name]) for name in changed} | question)
    return place, {control.name: values[control.name] for control in own}


def lesson_plot(plot: go.Figure, name: str, height: int = PLOT_HEIGHT) -> None:
    plot.layout.height, plot.layout.font.size = height, 14
    chart(plot, name)


def _show_scene(part: Part, values: Mapping[str, Any]) -> Result | str:
    scene = part.scene(**values)
    if not isinstance(scene, Scene):
        return scene
    for column, side in zip(st.columns(2), ("left", "right"), strict=True):
        with column:
            lesson_plot(getattr(scene, side), f"{current_screen()}_{side}")
    return scene.result


def _ask(number: int, question: Question[Any], where: Container) -> bool:
    """Draw a question, and return whether the student has just asked for a check."""
    with where.container(horizontal=True, wrap=False, vertical_alignment="center", border=True, key="question"):
        st.markdown(f"**Question {number}.** {question.text}", width="stretch")
        return st.button("Check", key="check", type="primary")


def _show_verdict(question: Question[Any], result: Result | str, where: Container) -> None:
    if isinstance(result, str):
        where.warning("**There is no result to check yet.** Run the experiment at these settings first.")
    elif question.is_answered(result):
        where.success(f"**Right.** {question.explanation(result)}")
    else:
        where.warning(f"**Not yet.** {question.hint}")


def _question_buttons(parts: Mapping[str, Part], place: _Place, settings: _Settings) -> None:
    """Draw a button for each question. It opens the question at the default settings, or closes it."""
    for number, (home, _) in _numbered_questions(parts).items():
        is_open = number == place.question
        st.button(
            f"Question {number}",
            key=f"question_{number}",
            type="primary" if is_open else "secondary",
            icon=":material/close:" if is_open else None,
            on_click=partial(settings.move, "question", None) if is_open else partial(settings.reset, home, number),
        )


def _body(parts: Mapping[str, Part]) -> None:
    settings = st.session_state.setdefault(f"lesson_{current_screen()}", _Settings())
    with st.container(key="lesson"):
        place, values = _controls(parts, settings)
        part = parts[place.part]
        with st.container():
            result = _show_scene(part, values)
        # A question takes the place of the equation, and its verdict that of the takeaway until a control is moved.
        left, right = st.columns(2, gap="medium", vertical_alignment="center")
        moral = left.container(key="takeaway")
        takeaway = result if isinstance(result, str) else result.takeaway
        if place.question:
            _, question = _numbered_questions(parts)[place.question]
            if _ask(place.question, question, right):
                _show_verdict(question, result, moral)
            else:
                moral.info(takeaway)
        else:
            moral.info(takeaway)
            right.latex(part.equation)
            right.caption(part.symbols, text_alignment="center")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="foot"):
            st.caption(f"Source: {part.source}", width="stretch")
            _question_buttons(parts, place, settings)


def show_lessons() -> None:
    """List the lessons, each with the question that it answers."""
    with answer():
        for number, screen in enumerate(all_lessons(), 1):
            with st.container(horizontal=True, vertical_alignment="center"):
                with st.container(width=230):
                    link(screen.name, f"**{number}\N{NO-BREAK SPACE} {screen.title}**", None)
                st.caption(screen.question)


def start_lessons() -> None:
    next_screen(all_lessons()[0].name, "Start with the first")


def _heading() -> None:
    """Draw the lesson's question, and the ways to the other lessons."""
    lessons = all_lessons()
    position = [screen.name for screen in lessons].index(current_screen())
    st.title(lessons[position].question, anchor=False)
    with st.popover(f"Lesson {position + 1} of {len(lessons)}", key=f"lessons_{current_screen()}"):
        for number, screen in enumerate(lessons, 1):
            link(screen.name, f"{number}\N{NO-BREAK SPACE} {screen.title}", None)
    if position + 1 < len(lessons):
        link(lessons[position + 1].name, "Next")


def lesson(*, runs_jobs: bool = False, **parts: Part) -> None:
    """Show a lesson of one part, or of several with a control that chooses among them by these names."""
    st.html(LESSON_STYLES)
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        _heading()
    if runs_jobs:  # the sidebar must follow, to show a job whose experiment is no longer on the screen
        _body(parts)
    else:
        st.fragment(_body)(parts)  # so that a move of a slider redraws nothing else
