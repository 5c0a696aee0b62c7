"""The inside of PCR and PLSR. It shows training figures only, so pinning a count here cannot peek at the test rows."""

from typing import Any

import streamlit as st

from fda_core.errors import DataError
from fda_core.plots.comparison import components_plot, loadings_plot, method_title, regression_vector_plot
from fda_core.ui.analysis import Analysis
from fda_core.ui.comparison_view import CompareView
from fda_core.ui.settings import MethodSettings
from fda_core.ui.text import literal, show_error
from fda_core.ui.widgets import bound, chart
from fda_core.ui.workspace import Workspace

MOST_COMPONENTS = 100


def baseline_panel(workspace: Workspace, analysis: Analysis) -> None:
    panel = st.expander(
        "Inside PCR and PLSR: components, loadings, regression vector", key="baselines", on_change="rerun"
    )
    if panel.open:
        with panel:
            try:
                _show_baseline(workspace, analysis)
            except DataError as error:
                show_error(error)


def _show_baseline(workspace: Workspace, analysis: Analysis) -> None:
    view = workspace.part(CompareView)
    choice, count, shown = st.columns(3, gap="medium")
    with choice:
        name = bound(st.selectbox, "Baseline", view, "baseline", options=["plsr", "pcr"], format_func=method_title)
    with count:
        limits: dict[str, Any] = {
            "value": None,
            "min_value": 1,
            "max_value": MOST_COMPONENTS,
            "placeholder": "automatic",
        }
        meaning = "Leave it empty for the count with the least error. After a change, run the comparison again."
        bound(
            st.number_input, "Components", workspace.part(MethodSettings), f"{name}_components", help=meaning, **limits
        )
    with st.spinner("Fitting…"):
        model = analysis.study.fit(analysis.method(name))
    most = len(model.model_.loadings_)
    view.loadings = first, last = min(view.loadings[0], most), min(view.loadings[1], most)
    with shown:
        if most > 1:
            bound(st.slider, "Loadings to draw", view, "loadings", min_value=1, max_value=most)
    st.caption(f"Fitted on the training rows. Preprocessing: {literal(model.preprocessing_)}.")
    left, right = st.columns(2)
    with left:
        chart(components_plot(model), "components")
    with right:
        chart(loadings_plot(model, analysis.unit, range(max(first, 1), last + 1)), "loadings_plot")
    chart(regression_vector_plot(model, analysis.unit, analysis.dataset.true_bands), "regression_vector")
