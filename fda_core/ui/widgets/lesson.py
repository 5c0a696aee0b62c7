"""The frame of a lesson: controls whose values live in the URL, two plots, a takeaway, an equation and a source."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import plotly.graph_objects as go
import streamlit as st

from fda_core.ui.server.streamlit_internals import LESSON_STYLES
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


class Scene(NamedTuple):
    left: go.Figure
    right: go.Figure
    takeaway: str


@dataclass(frozen=True)
class Part:
    """One experiment.

    Attributes
    ----------
    scene : takes the controls' values as keywords. It gives a `Scene`, or draws its own and gives the takeaway.
    controls : or a function, where one control's limits depend on the (unchecked) value of another
    equation, symbols : LaTeX, and a line that explains its letters
    """

    title: str
    setup: str
    controls: Sequence[Control] | Callable[[Mapping[str, str]], Sequence[Control]]
    scene: Callable[..., Scene | str]
    equation: str
    symbols: str
    source: str


@dataclass
class _Settings:
    """A lesson's settings: `address` was last put in the URL, and `moves` is what the controls have changed since."""

    address: dict[str, str] = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)

    def move(self, name: str, value: object) -> None:
        self.moves[name] = str(value)

    def reset(self, part: str) -> None:
        self.address, self.moves = {}, {"part": part}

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


def _controls(parts: Mapping[str, Part]) -> tuple[Part, dict[str, Any]]:
    """Draw the controls, and leave in the URL only those that differ from their defaults."""
    settings = st.session_state.setdefault(f"lesson_{current_screen()}", _Settings())
    asked, first = settings.asked(), next(iter(parts))
    chooser = Choice("part", "Experiment", {name: part.title for name, part in parts.items()}, first)
    name = chooser.parse(asked.get("part"))
    part = parts[name]
    own = part.controls(asked) if callable(part.controls) else part.controls
    controls = [chooser, *own] if len(parts) > 1 else own
    values = {control.name: control.parse(asked.get(control.name)) for control in controls}
    st.container(key="setup").caption(part.setup)
    with st.container(horizontal=True, gap="medium", vertical_alignment="center", key="controls"):
        moving = [_draw(control, values[control.name], settings) for control in controls]
        st.button("Reset", key="reset", icon=":material/restart_alt:", on_click=settings.reset, args=(name,))
    if not any(moving):  # each new address is an entry in the browser's history
        changed = (control.name for control in controls if values[control.name] != control.default)
        settings.settle({name: str(values[name]) for name in changed})
    return part, {control.name: values[control.name] for control in own}


def lesson_plot(plot: go.Figure, name: str, height: int = PLOT_HEIGHT) -> None:
    plot.layout.height, plot.layout.font.size = height, 14
    chart(plot, name)


def _body(parts: Mapping[str, Part]) -> None:
    with st.container(key="lesson"):
        part, values = _controls(parts)
        with st.container():
            scene = part.scene(**values)
            if isinstance(scene, Scene):
                for column, side in zip(st.columns(2), ("left", "right"), strict=True):
                    with column:
                        lesson_plot(getattr(scene, side), f"{current_screen()}_{side}")
        moral, equation = st.columns(2, gap="medium", vertical_alignment="center")
        moral.container(key="takeaway").info(scene.takeaway if isinstance(scene, Scene) else scene)
        equation.latex(part.equation)
        equation.caption(part.symbols, text_alignment="center")
        st.caption(f"Source: {part.source}")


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
