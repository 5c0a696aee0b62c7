"""The top of the Explore screen: its controls, the two linked plots, and the most extreme spectra."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import streamlit as st

from fda_core._base.display import number
from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core.exploration import COMPONENTS, PRETREATMENT
from fda_core.notes.phrases import counted, spectra_count
from fda_core.plots.scores import MARKERS, Cloud, cloud_plot, distance_cloud, scores_cloud
from fda_core.preprocessing import NAMED_STEPS
from fda_core.project.choices import AS_ON_DATA
from fda_core.project.exploration import RecipeSamples, explored_preprocessing
from fda_core.ui.screens.exclusions import offer_to_leave_out_gaps
from fda_core.ui.screens.explore_selection import describe_selection
from fda_core.ui.screens.explore_state import FLAGS, Explored, ExploreView
from fda_core.ui.screens.preprocessing import STEP_TEXTS
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import control, holding, recipe_control
from fda_core.ui.widgets.navigation import answer
from fda_core.ui.widgets.point_picker import allow_clicks, point_picker
from fda_core.ui.widgets.text import literal, show_error

LEVELS = (0.95, 0.99, 0.999)
MOST_COMPONENTS = 30
STEP_NAMES = STEP_TEXTS | {AS_ON_DATA: "As on Data", "absorbance": "To absorbance"}
SCORES_HEIGHT = 450
DISTANCES_HEIGHT = 290
LISTED = 6
LISTED_CHARACTERS = 12


def explore_and_plot(opened: OpenProject) -> Explored | None:
    """Explore the spectra and draw the overview. If they cannot be explored as they are, say so and return None."""
    project = opened.project
    overview = st.container()
    steps_cell, color_cell, across_cell, up_cell, find_cell, more_cell = st.columns(
        [4.2, 3, 1.9, 1.9, 3, 1.8], vertical_alignment="bottom"
    )
    with steps_cell:
        _choose_steps(opened)
    with more_cell, st.popover("More", width="stretch"):
        _choose_limits(opened)
    recipe = project.recipe
    choices = [explored_preprocessing(recipe), recipe.outlier_components, recipe.outlier_level, recipe.excluded]
    with overview:
        try:
            with st.spinner("Finding the principal components…"):
                exploration = opened.memos.get("exploration", key_of(choices), project.explore)
        except DataError as error:
            show_error(error)
            offer_to_leave_out_gaps(opened)
            return None
        # Other groups or another target leave the components as they are.
        screen = Explored(opened, exploration.about(RecipeSamples(project.studies, recipe)), key_of(choices))
        for cell, draw in (color_cell, _choose_color), (find_cell, _find_sample):
            with cell:
                draw(screen)
        for position, cell in enumerate([across_cell, up_cell]):
            with cell:
                _choose_component(screen, position)
        with answer():
            _show_overview(screen)
    _show_method(screen)
    allow_clicks()
    return screen


def _choose_component(screen: Explored, position: int) -> None:
    def store(number: int) -> None:
        across, up = screen.components
        screen.opened.project.edit(explored_components=(across, number) if position else (number, up))

    title, shown = ("Across", "Up")[position], screen.components[position]
    numbers = range(1, len(screen.exploration.explained) + 1)
    control(st.selectbox, title, shown, store, key=title.lower(), options=numbers, format_func="PC {}".format)


def _choose_steps(opened: OpenProject) -> None:
    """They start as the Data screen has them, and again whenever those change. They affect no other screen."""
    recipe = opened.project.recipe
    fixed = [AS_ON_DATA] if recipe.fixed_steps else []
    usual = [*fixed, PRETREATMENT] if recipe.chooses_pretreatment else fixed
    offered = [*fixed, *NAMED_STEPS]
    control(
        st.multiselect,
        "Preprocessing",
        usual if recipe.explored_steps is None else [name for name in recipe.explored_steps if name in offered],
        lambda chosen: opened.project.edit(explored_steps=chosen),
        key="explored_steps",
        options=offered,
        format_func=STEP_NAMES.get,
        placeholder="None",
        select_all=False,
        help="In the order chosen, for this screen only. Set ranges and smoothing windows on the Data screen.",
    )


def _choose_limits(opened: OpenProject) -> None:
    project = opened.project
    count = project.recipe.outlier_components or COMPONENTS
    limits = holding(count, {"min_value": 1, "max_value": MOST_COMPONENTS})

    def store(value: int) -> None:
        project.edit(outlier_components=value)

    control(st.number_input, "Principal components", count, store, key="outlier_components", **limits)
    recipe_control(
        st.segmented_control,
        "Limits",
        project,
        "outlier_level",
        options=LEVELS,
        format_func=lambda level: f"{100 * level:g}%",
        required=True,
        help="At 99%, about one ordinary sample in a hundred passes each dashed limit.",
    )


def _choose_color(screen: Explored) -> None:
    control(
        st.selectbox,
        "Colour by",
        screen.color_by,
        lambda name: screen.opened.project.edit(explored_column=name),
        key="color_by",
        options=[FLAGS, *screen.columns],
        format_func=lambda name: "Flagged or not" if name == FLAGS else str(name),
    )


def _find_sample(screen: Explored) -> None:
    options = list(dict.fromkeys([*screen.exploration.ids, *screen.exploration.names]))
    chosen = screen.view.selected
    shown = chosen[0] if len(chosen) == 1 and chosen[0] in options else None
    looks: dict[str, Any] = {"index": None, "placeholder": "Type its name", "filter_mode": "contains"}

    def store(name: str | None) -> None:
        screen.select([] if name is None else [name])

    control(st.selectbox, "Find a sample", shown, store, key="find_sample", options=options, **looks)


def _show_overview(screen: Explored) -> None:
    exploration = screen.exploration
    with st.container(horizontal=True, vertical_alignment="center", key="sentence"):
        flagged = f"{spectra_count(len(exploration.rows))}, {exploration.flags['flagged'].sum():,} flagged."
        st.markdown(f"{flagged} {describe_selection(screen)}", width="stretch")
        if len(screen.selected):
            st.button("Clear", key="clear_selection", type="tertiary", on_click=screen.select, args=([],))
    scores, beside = st.columns([5, 3])
    with scores:
        _show_cloud(screen, "scores", scores_cloud(exploration, *screen.components), SCORES_HEIGHT)
    with beside, st.container(gap="xsmall"):
        _show_cloud(screen, "distances", distance_cloud(exploration), DISTANCES_HEIGHT)
        _list_most_extreme(screen)


def _show_cloud(screen: Explored, name: str, cloud: Cloud, height: int) -> None:
    colors = None if screen.color_by == FLAGS else screen.samples[screen.color_by]
    missing = "not calibrated on" if screen.color_by in screen.opened.project.targets else "no value"
    if colors is not None and screen.color_by in screen.displays:
        colors = colors.rename(screen.displays[screen.color_by].label)
    plot = cloud_plot(cloud, colors, screen.selected, height, missing=missing, legend=name == "scores")
    point_picker(plot, name, cloud, lambda rows: screen.select(screen.exploration.names[rows].tolist()))


def _show_method(screen: Explored) -> None:
    exploration = screen.exploration
    sentences = [
        f"Preprocessing: {exploration.chain.describe()}.",
        f"Variance in {counted(len(exploration.explained), 'component')}: {exploration.explained.sum():.1%}.",
        *exploration.notes,
    ]
    if hidden := screen.hidden_values(screen.color_by):
        sentences.append(
            f"The {screen.color_by} of {spectra_count(hidden)} is hidden, since only the calibration set's may guide "
            "a choice. To see them all, choose “No target” on the Data screen."
        )
    if len(exploration.rows) > MARKERS:
        sentences.append(f"About {MARKERS:,} are drawn, with the most extreme; a lasso takes the others too.")
    st.caption(literal(" ".join(sentences)))


def _list_most_extreme(screen: Explored) -> None:
    flags = screen.exploration.flags
    with st.container(gap=None, key="most_extreme"):
        st.markdown("**Most extreme**", help="How many times its limit the worst distance is. Above 1, it is flagged.")
        cells = st.columns(2, gap="xsmall")
        for place, row in enumerate(np.argsort(-flags["severity"].to_numpy(), kind="stable")[:LISTED]):
            name = flags.index[row]
            severity, flagged, reason = flags.iloc[row]
            short = name if len(name) <= LISTED_CHARACTERS else f"…{name[-LISTED_CHARACTERS:]}"
            cells[2 * place // LISTED].button(
                f"{literal(short)} :{'red' if flagged else 'gray'}-badge[{number(severity, 2)}×]",
                key=f"extreme_{place}",
                type="tertiary",
                icon=":material/radio_button_checked:"
                if row in screen.selected
                else ":material/radio_button_unchecked:",
                help=literal(f"{name}: {reason or 'within the limits'}"),
                on_click=screen.select,
                args=([name],),
            )


def show_open_tab(opened: OpenProject, tabs: Mapping[str, Callable[[], object]]) -> None:
    """Draw the tabs, and work out the content of the open one only."""
    view = opened.views.get(ExploreView)
    shown = view.tab if view.tab in tabs else next(iter(tabs))

    def store() -> None:
        view.tab = st.session_state["explore_tab"]

    st.session_state["explore_tab"] = shown
    cells = st.tabs(list(tabs), key="explore_tab", on_change=store)
    with cells[list(tabs).index(shown)]:
        try:
            tabs[shown]()
        except DataError as error:
            show_error(error)
