"""The tab "For the lab", and its section "Which samples should go to the lab?"."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from fda_core._base.arrays import Ints
from fda_core._base.keys import key_of
from fda_core.plots.lab_samples import lab_samples_plot
from fda_core.project.lab_samples import MOST_CHOSEN, USUAL_COUNT, SamplePool, sample_pool
from fda_core.ui.screens.learning import show_learning_curve
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import view_control
from fda_core.ui.widgets.outputs import chart, csv_download
from fda_core.ui.widgets.text import literal, show_notes

HEADINGS = {"rank": "Rank", "sample": "Sample", "same_sample": "Same sample as"}


@dataclass
class LabView:
    lab_count: int = USUAL_COUNT
    lab_counts_measured: bool = True


def show_lab_samples(opened: OpenProject) -> None:
    _show_list(opened)
    if opened.project.target is not None:
        show_learning_curve(opened)


def _show_list(opened: OpenProject) -> None:
    view = opened.views.get(LabView)
    target = opened.project.target
    st.subheader("Which samples should go to the lab?", anchor=False)
    st.caption("Those whose reference values would tell most about the rest. If you can afford fewer, take the first.")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        view_control(st.number_input, "How many", view, "lab_count", min_value=1, max_value=MOST_CHOSEN, width=170)
        if target is not None:
            view_control(
                st.toggle, f"Those with a value of {literal(target)} are measured", view, "lab_counts_measured"
            )
    with st.container():
        with st.spinner("Choosing samples…"):
            pool = _pool(opened, view.lab_counts_measured)
            chosen = opened.memos.get("lab samples", (pool, view.lab_count), lambda: pool.choose(view.lab_count))
        show_notes(pool.notes_on(chosen, view.lab_count))
        if len(chosen):
            _show(pool, chosen)
        else:
            st.caption("No sample is left to choose. To choose as if none were measured, turn the switch off.")


def _pool(opened: OpenProject, counts_measured: bool) -> SamplePool:
    project = opened.project
    recipe = project.recipe.changed(target=project.target)
    given = None if counts_measured else np.zeros(len(project.spectra), dtype=bool)
    key = key_of([recipe.target, recipe.preprocess, recipe.groups, recipe.excluded, counts_measured])
    return opened.memos.get("sample pool", key, lambda: sample_pool(project.spectra, recipe, given))


def _show(pool: SamplePool, chosen: Ints) -> None:
    table = pool.list_for_lab(chosen)
    plot, listing = st.columns([2, 1], gap="medium")
    with plot:
        chart(lab_samples_plot(pool, chosen), "lab_samples")
    with listing:
        shown = table.reset_index().rename(columns=HEADINGS)
        st.dataframe(shown, hide_index=True, height=min(38 + 35 * len(shown), 320), key="lab_list")
        csv_download("List for the lab", lambda: table, "samples-for-the-lab.csv", key="download_lab_list")
