"""The inside of PCR and PLSR. It shows no figure of the validation set, so pinning a count here cannot peek at it."""

from dataclasses import dataclass

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.methods import METHODS, method_title
from fda_core.plots.comparison import loadings_plot, regression_vector_plot
from fda_core.plots.model import components_plot
from fda_core.report import exports
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import control, setting_control, view_control
from fda_core.ui.widgets.outputs import chart
from fda_core.ui.widgets.text import literal, show_error


@dataclass
class BaselinesView:
    baseline: str = "plsr"
    loadings: tuple[int, int] = (1, 4)


def baseline_panel(opened: OpenProject) -> None:
    title = "Inside PCR and PLSR: components, loadings, regression vector"
    panel = st.expander(title, key="baselines", on_change="rerun")
    if panel.open:
        with panel:
            try:
                _show_baseline(opened)
            except DataError as error:
                show_error(error)


def _show_baseline(opened: OpenProject) -> None:
    project = opened.project
    view = opened.views.get(BaselinesView)
    choice, count, drawn = st.columns(3, gap="medium")
    with choice:
        name = view_control(
            st.selectbox, "Baseline", view, "baseline", options=["plsr", "pcr"], format_func=method_title
        )
    with count:
        for setting in METHODS[name].offered_settings:
            setting_control(project, name, setting)
    with st.spinner("Fitting…"):
        result = project.study.fit(project.recipe.method(name)).result_
    assert result.components
    most = len(result.components.loadings)
    first, last = (min(end, most) for end in view.loadings)
    with drawn:
        if most > 1:
            control(
                st.slider,
                "Loadings to draw",
                (first, last),
                lambda ends: setattr(view, "loadings", ends),
                key="loadings",
                min_value=1,
                max_value=most,
            )
    st.caption(f"Fitted on the calibration set. Preprocessing: {literal(result.preprocessing)}.")
    unit = project.spectra.unit
    left, right = st.columns(2)
    components = result.components
    with left:
        chart(
            components_plot(components.errors, result.n_variables, result.name, project.recipe.display(project.study)),
            "components",
            lambda: exports.numbered("components", 1, rmse=components.errors),
        )
    with right:
        plot = loadings_plot(result, unit, range(first, last + 1))
        chart(plot, "component_loadings", lambda: exports.loadings(result, components))
    chart(
        regression_vector_plot(result, unit, project.origin.true_bands if project.origin else ()),
        "regression_vector",
        lambda: exports.by_wavelength(result.chain.wavelengths_, coefficient=result.predictor.members[0].formula.coef),
    )
