"""How a selection came to its bands: the steps of its search, or the scalars of the Delta Test."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from fda_core._base.display import number
from fda_core.methods import MethodResult, short_name
from fda_core.methods.result import Scaling, Search
from fda_core.notes.methods import first_of_several
from fda_core.notes.note import with_code
from fda_core.notes.phrases import counted
from fda_core.plots import selection as plots
from fda_core.project.project import Project
from fda_core.project.runs import Result, Selection, cut_off
from fda_core.report import exports
from fda_core.report.comparison import presenter_for
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.visitor import redraw_unless_current
from fda_core.ui.widgets.controls import control
from fda_core.ui.widgets.outputs import chart, show_metrics
from fda_core.ui.widgets.text import literal


@dataclass
class SearchView:
    step: int = 1
    of_path: tuple[int, ...] = ()  # the coefficients of the search that `step` belongs to


def show_search(opened: OpenProject, result: Result[Selection]) -> None:
    """Draw nothing for a method that does not choose among the coefficients of a basis."""
    project = opened.project
    found = result.value.model.result_
    if not (found.selection and found.basis):
        return
    st.subheader("The search, step by step", anchor=False)
    among = f"Among {found.basis.describe()}. Pretreatment: {found.chain.describe()}."
    st.caption(literal(" ".join([*with_code(found.notes, first_of_several), among])))
    with st.container(horizontal=True):
        what = "Functions" if found.selection.scaling else "Coefficients"
        st.metric(f"{what} kept", f"{len(found.selection.selected)} of {found.basis.size}")
        show_metrics(presenter_for(result.value.comparison, project.recipe).beside_baseline(result.value.name))
    if found.selection.scaling:
        _show_scalars(project, result, found, found.selection.scaling)
    if found.selection.search:
        _show_path(opened, result, found.selection.search)
        pls = short_name(result.value.plsr.name)
        st.markdown(f"**What each coefficient reads, beside {pls}**")
        st.caption(f"Above, the weights of those that were kept. Below, the size of {pls}'s standardised coefficients.")
        weights = plots.weights_plot(found, result.value.plsr.result_, result.study.spectra.unit, result.true_bands)
        _chart_of_weights(weights, "weights", project, result)


def _chart_of_weights(plot: go.Figure, name: str, project: Project, result: Result[Selection]) -> None:
    found, unit = result.value.model.result_, result.study.spectra.unit
    display = project.recipe.display(result.study)
    chart(plot, name, lambda: exports.headed(exports.selected_weights(found), unit, display))


@st.fragment
def _show_path(opened: OpenProject, result: Result[Selection], search: Search) -> None:
    redraw_unless_current(opened)
    found = result.value.model.result_
    view = opened.views.get(SearchView)
    path = tuple(int(step.variable) for step in search.steps)
    shown = view.step if view.of_path == path else search.taken + 1

    def move(step: int) -> None:
        view.step = step
        view.of_path = path

    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            plots.path_plot(search, shown - 1, found.name, opened.project.recipe.display(result.study)),
            "search_path",
            lambda: exports.search_path(search),
        )
        st.caption("The tuning error guided the choice, so it is optimistic. Believe the cross-validated figure.")
    with right:
        if len(path) > 1:
            control(st.slider, "Step", int(shown), move, key="step", min_value=1, max_value=len(path))
        step = search.steps[shown - 1]
        done = "Added" if step.action == "add" else "Dropped"
        st.markdown(f"{done} coefficient {step.variable + 1}, which leaves {counted(len(step.subset), 'coefficient')}.")
        bands = found.bands_of_coefficients(step.subset, cut_off(opened.project.recipe))
        plot = plots.bands_plot(result.study, bands, found.name, result.true_bands)
        chart(plot.update_layout(height=250), "step_bands")


def _show_scalars(project: Project, result: Result[Selection], found: MethodResult, scaling: Scaling) -> None:
    meaning = "The Delta Test estimates the variance of the target that no smooth model could explain."
    if np.all(scaling.scalars == 1):
        st.caption(f"{meaning} Here it is {number(scaling.unscaled_delta)}.")
        st.info(
            "No scaling that the search found gave a better model, so every function is kept at 1. Offsets between "
            "spectra can hide their shape: try SNV or a derivative on the Data screen, or fewer kernels on Basis.",
            icon=":material/info:",
        )
        return
    st.caption(f"{meaning} Scaling took it from {number(scaling.unscaled_delta)} to {number(scaling.path[-1])}.")
    left, right = st.columns(2)
    with left:
        chart(
            plots.scalars_plot(found, scaling),
            "scalars",
            lambda: exports.numbered("function", 1, scalar=scaling.scalars),
        )
    with right:
        chart(
            plots.delta_path_plot(found, scaling), "delta_path", lambda: exports.numbered("step", 0, delta=scaling.path)
        )
    st.markdown("**The orthonormal functions that were kept**")
    functions = plots.functions_plot(found, scaling, result.study.spectra.unit, result.true_bands)
    _chart_of_weights(functions, "functions", project, result)
