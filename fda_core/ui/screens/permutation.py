"""The section "Could it be chance?"."""

import streamlit as st

from fda_core.comparison.permutation import FEWEST_ROUNDS, MOST_ROUNDS
from fda_core.plots.permutation import permutation_plot
from fda_core.project.runs import PermutationRun
from fda_core.ui.screens.method_choice import choose_method
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import recipe_control
from fda_core.ui.widgets.job_panel import result_area, run_panel
from fda_core.ui.widgets.outputs import chart
from fda_core.ui.widgets.text import literal


def show_permutation_test(opened: OpenProject) -> None:
    project = opened.project
    st.subheader("Could it be chance?", anchor=False)
    st.caption(
        "A permutation test: the method is cross-validated again on shuffled reference values. Each shuffle takes "
        "about as long as that method does in the comparison."
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        method = choose_method(opened, PermutationRun)
        limits = {"min_value": FEWEST_ROUNDS, "max_value": MOST_ROUNDS, "step": 100}
        recipe_control(st.number_input, "Shuffles", project, "rounds", width=150, **limits)
        button = st.container(width="content")
    result = run_panel(opened, PermutationRun.of(project.recipe, method), "Permutation test", "Shuffle", place=button)
    if result is None:
        return
    test, display = result.value, project.recipe.display(result.study)
    with result_area("permutation_test", project, result):
        st.markdown(literal(test.verdict(display)))
        chart(permutation_plot(test, display), "permutation_test", lambda: test.table)
        st.caption(literal(" ".join(test.notes)))
