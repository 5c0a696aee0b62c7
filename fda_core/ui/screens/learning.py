"""The section "Would more samples help?"."""

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.plots.learning import learning_curve_plot
from fda_core.project.runs import LearningCurveRun
from fda_core.ui.screens.method_choice import choose_method
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.job_panel import result_area, run_panel
from fda_core.ui.widgets.outputs import chart
from fda_core.ui.widgets.text import literal


def show_learning_curve(opened: OpenProject) -> None:
    project = opened.project
    st.subheader("Would more samples help?", anchor=False)
    try:
        _ = project.study
    except DataError as error:  # no fault here: the list for the lab is for spectra that still lack their values
        st.caption(literal(f"This takes samples with reference values. {error.worded_for('screen')}"))
        return
    st.caption("Fits a method again on fewer samples, to see whether its error is still falling.")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        method = choose_method(opened, LearningCurveRun)
        button = st.container(width="content")
    run = LearningCurveRun.of(project.recipe, method)
    result = run_panel(opened, run, "Error against samples", "Find out", place=button)
    if result is None:
        return
    curve, display = result.value, project.recipe.display(result.study)
    with result_area("learning_curve", project, result):
        st.markdown(literal(curve.verdict(display)))
        chart(learning_curve_plot(curve, display), "learning_curve", lambda: curve.table)
        st.caption(literal(" ".join(curve.notes)))
