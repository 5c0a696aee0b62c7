"""The controls of EPO: repeat scans, how they pair up, and how many of their directions to remove."""

from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from fda_core._base.errors import DataError
from fda_core.io import read_spectra
from fda_core.notes.phrases import counted, listed
from fda_core.preprocessing import EPO, Autoscale, Step, with_pretreatment
from fda_core.preprocessing.chain import closing_epo, with_epo
from fda_core.preprocessing.pairing import repeat_scans
from fda_core.project.project import Project
from fda_core.project.working_set import working_set
from fda_core.samples.group_rules import BY_ID, BY_STEM
from fda_core.ui.screens.preprocessing_form import epo_of
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.uploads import Files
from fda_core.ui.widgets.controls import control, holding
from fda_core.ui.widgets.text import literal, show_error, show_notes
from fda_core.ui.widgets.upload import dropped_files

MOST_DIRECTIONS = 20
RULES = {BY_ID: "Sample id", BY_STEM: "Name, as in S01_1 and S01_2"}
PURPOSE = (
    "Scan a few samples at other temperatures or on other instruments, and every model will ignore the directions in "
    "which those scans differ. They need no reference values."
)


@dataclass
class _Dropped:
    """The files that were last dropped. They are kept so that their scans can be paired in another way."""

    files: Files = ()
    columns: list[str] = field(default_factory=list)
    by: str = BY_ID
    problem: DataError | None = None


def choose_nuisance(opened: OpenProject, preview: str) -> None:
    """Draw the controls. `preview` is the automatic pretreatment that is on show."""
    project = opened.project
    dropped = st.session_state.setdefault("repeat_scans_dropped", {}).setdefault(opened.family, _Dropped())
    st.caption(PURPOSE)
    box, settings = st.columns(2)
    with box:
        meaning = "One table with all the scans, or a file for each condition. A new upload replaces the last."
        if files := dropped_files("Repeat scans", "repeat_files", help=meaning):
            dropped.files, dropped.columns = files, []
            _pair(project, dropped, BY_ID)
    with settings, st.container(horizontal=True, vertical_alignment="bottom"):
        _choose_settings(project, dropped)
    if dropped.problem:
        show_error(dropped.problem)
    if epo_of(project.recipe):
        _show_effect(project, preview)


def _choose_settings(project: Project, dropped: _Dropped) -> None:
    if dropped.files:
        control(
            st.selectbox,
            "Scans of a sample share",
            dropped.by,
            lambda by: _pair(project, dropped, by),
            key="repeats_by",
            options=[*RULES, *dropped.columns],
            format_func=lambda by: RULES.get(by, by),
        )
    if epo := epo_of(project.recipe):
        [step] = epo
        limits = {"min_value": 1, "max_value": min(step.most_components(), MOST_DIRECTIONS)}
        control(
            st.number_input,
            "Directions to remove",
            step.n_components,
            lambda count: project.edit(preprocess=_steps_with(project, EPO(step.differences, count))),
            key="epo_directions",
            help="Take the fewest that remove nearly all of the differences. Each also takes some signal with it.",
            width=160,
            **holding(step.n_components, limits),
        )
    if dropped.files or epo:
        st.button("Remove", key="remove_repeats", icon=":material/close:", on_click=_remove, args=(project, dropped))


def _steps_with(project: Project, *epo: EPO) -> list[str | Step] | str:
    """Give the recipe's preprocessing with this EPO, or none, in place of its own."""
    parts = with_epo(project.recipe.preprocess, *epo)
    return "auto" if parts == ["auto"] else parts or "none"


def _remove(project: Project, dropped: _Dropped) -> None:
    vars(dropped).update(vars(_Dropped()))
    project.edit(preprocess=_steps_with(project))


def _pair(project: Project, dropped: _Dropped, by: str) -> None:
    """Put the dropped scans in the recipe. If they cannot be paired, it has none."""
    dropped.by, dropped.problem = by, None
    count = next((step.n_components for step in epo_of(project.recipe)), EPO().n_components)
    try:
        if not dropped.columns:
            tables = [read_spectra(file).samples for file in dropped.files]
            dropped.columns = [name for name in tables[0] if all(name in table for table in tables)]
        step = EPO(repeat_scans(*dropped.files, by=None if by == BY_ID else by))
        step.n_components = min(count, step.most_components())
        project.edit(preprocess=_steps_with(project, step))
    except DataError as error:
        dropped.problem = error.with_traceback(None)
        project.edit(preprocess=_steps_with(project))


def _show_effect(project: Project, preview: str) -> None:
    all_steps = with_pretreatment(project.recipe.fixed_steps, preview)
    steps = [step for step in all_steps if not isinstance(step, Autoscale)]
    try:
        working = working_set(project)
        before, after = (working.treated(each, working.training.sample()) for each in (steps[:-1], steps))
    except DataError:  # the page shows it below, in place of the treated spectra
        return
    [fitted] = closing_epo(after.chain.steps_)
    lost = 1 - np.var(after.X, axis=0).sum() / (np.var(before.X, axis=0).sum() or 1.0)
    place = f"After {literal(before.chain.describe())}" if before.chain.steps_ else "As measured"
    if fitted.scans is None or fitted.removal_.samples_used:
        st.markdown(
            f"{place}, removing {counted(len(fitted.directions_), 'direction')} takes away "
            f"**{fitted.share_removed_:.1%}** of the differences between repeat scans, and {lost:.0%} of the variation "
            "between your spectra."
        )
    if scans := fitted.scans:
        files = [name for names in scans.files for name in names]
        text = f"{counted(len(scans.labels), 'scan')} of {counted(len(scans.samples), 'sample')}"
        text += f", from {listed(files, 3)}." if files else "."
        if scans.held_out:
            text += f" Not used, since they are in the validation set: {listed(scans.held_out, 5)}."
        st.caption(literal(text))
        show_notes(scans.notes, warning=True)
