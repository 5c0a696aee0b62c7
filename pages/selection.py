"""Find the wavelengths that matter."""

from typing import Any

import streamlit as st

from fda_core.ui.analysis import current_analysis
from fda_core.ui.evidence_view import band_curve_section, stability_section
from fda_core.ui.job_view import job_panel, result_area
from fda_core.ui.jobs import Job
from fda_core.ui.navigation import heading, link
from fda_core.ui.selection_view import SelectionView, choose_selector, show_basis, show_selection
from fda_core.ui.settings import MethodSettings
from fda_core.ui.visitor import current_workspace

heading("Selection", "Find the wavelengths that matter for the target. A run goes on while you visit other screens.")
workspace = current_workspace()
analysis, view = current_analysis(workspace), workspace.part(SelectionView)
name = choose_selector(view, workspace.part(MethodSettings))
method, key = analysis.method(name, on_named_chain=True), analysis.key(name, on_named_chain=True)


def select(job: Job) -> tuple[Any, Any]:
    plsr = analysis.study.fit("plsr", analysis.named_chain, lambda *_: job.report(0, "PLSR"))
    return analysis.study.fit(method, progress=job.report), plsr


show_basis(analysis, name)
job = job_panel(f"selection_{name}", "Selection", "Run the selection", select, key, analysis)
with st.container():
    if job:
        with result_area(job, key, "selection"):
            show_selection(job.context, *job.result)

if name == "bands":
    band_curve_section(analysis)
if job and "order" in method.get_params():
    stability_section(analysis, name, view)
link("compare", "Next: compare the methods")
