"""The rerun of a paper's protocol, as a job within its lesson."""

from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from fda_core._base.errors import DataError
from fda_core.comparison.study import Study
from fda_core.lessons.papers.headline import paper_sized_study
from fda_core.lessons.papers.protocol import DEFAULT
from fda_core.lessons.plots.common import shown_table
from fda_core.lessons.tecator import fat_study
from fda_core.ui.server.jobs import Address, Job
from fda_core.ui.server.visitor import current_project, current_workspace
from fda_core.ui.widgets.job_panel import job_panel, show_out_of_date
from fda_core.ui.widgets.lesson import Result, lesson_plot
from fda_core.ui.widgets.outputs import downloads_marked
from fda_core.ui.widgets.text import bullets, literal, show_error

HEIGHT = 290


def _chosen_study(data: str) -> tuple[Study, Hashable]:
    if data == "loaded":
        project = current_project().project
        return project.study, project.studies.rows_key(project.recipe)
    return (fat_study() if data == "tecator" else paper_sized_study()), data


def _show_details(result: Any, plots: dict[str, go.Figure]) -> None:
    *tabs, differences = st.tabs([*plots, f"What differs ({len(result.differences)})"])
    for number, (tab, plot) in enumerate(zip(tabs, plots.values(), strict=True), 1):
        with tab:
            lesson_plot(plot, f"papers_figure_{number}", HEIGHT)
    with differences, st.container(height=HEIGHT):
        st.caption(bullets(result.differences))


def rerun_scene(
    part: str,
    rerun: Callable[..., Any],
    published: pd.DataFrame,
    plots: Callable[..., Any],
    steps: str,
    data: str,
) -> Result | str:
    """Draw one experiment on the chosen `data`. Give its result, or a sentence while there is no current one."""
    try:
        study, key = _chosen_study(data)
    except DataError as error:
        show_error(error)
        return "Mend this on the Data screen, or choose Tecator."
    workspace = current_workspace()
    name = f"{rerun.__name__}_{data}"

    def work(job: Job) -> None:
        workspace.reruns[name] = key, rerun(study, job.report)

    opening = st.container(key="verdict")
    left, right = st.columns(2, gap="medium")
    with left:
        table = st.container()
        address = Address("papers", parameters={"part": part, "data": data})
        job = Job("Rerun of a paper", work, key, address)
        is_done = name in workspace.reruns and workspace.reruns[name][0] == key
        job_panel(workspace.jobs, name, job, "Run the protocol", is_done=is_done)
        made_on, result = workspace.reruns.get(name, (key, None))
        with opening:
            if made_on != key:  # a verdict on the earlier data would be read as one on this
                show_out_of_date("run")
            elif result:
                st.markdown(result.verdict)
        table.table(shown_table(result.table if result else published), border="horizontal")
    with right:
        if result is None:
            st.markdown(f"**The protocol**\n\n{steps}")
            return "These are the **published** figures. Run the protocol to put ours beside them."
        with downloads_marked(is_current=made_on == key):
            _show_details(result, plots(result))
    aside = f" “{DEFAULT}” departs from the paper." if DEFAULT in result.table.index else ""
    table.caption(literal(result.differences[0]) + aside)
    return result if made_on == key else str(result.takeaway)
