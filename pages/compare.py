"""Judge the methods against PCR and PLSR, on the same folds and test rows."""

from typing import Any

import streamlit as st

from fda_core.methods import METHODS
from fda_core.plots.comparison import method_title
from fda_core.ui import comparison_view
from fda_core.ui.analysis import current_analysis
from fda_core.ui.baseline_view import baseline_panel
from fda_core.ui.hand_over import hand_over
from fda_core.ui.job_view import job_panel, result_area
from fda_core.ui.jobs import Job
from fda_core.ui.navigation import heading, link
from fda_core.ui.settings import MethodSettings
from fda_core.ui.visitor import current_workspace
from fda_core.ui.widgets import bound
from fda_core.validation import Comparison, compare_in

heading("Compare", "Every method is tuned and fitted afresh inside each fold, then tried once on the test rows.")
workspace = current_workspace()
analysis, settings = current_analysis(workspace), workspace.part(MethodSettings)
names = [name for name in METHODS if name in settings.compared or name == "plsr"]
with st.expander("Choose the methods"):
    options: dict[str, Any] = {
        "options": list(METHODS),
        "format_func": method_title,
        "selection_mode": "multi",
        "wrap": True,
    }
    bound(st.pills, "PLSR always runs, as the yardstick.", settings, "compared", **options)
methods, key = [analysis.method(name) for name in names], analysis.key(*names)


def run(job: Job) -> Comparison:
    def publish(so_far: Comparison) -> None:
        _ = so_far.table  # its intervals are resampled here, so that the screen need not wait for them
        job.publish(so_far)

    return compare_in(analysis.study, methods, progress=job.report, on_update=publish)


job = job_panel(
    "compare", "Comparison", f"Compare {len(names)} methods" if names[1:] else "Run PLSR", run, key, analysis
)
with st.container():
    if job:
        comparison, finished = job.result, not job.active
        with result_area(job, key, "comparison"):
            with st.container():
                if finished:
                    comparison_view.show_recommendation(comparison)
            comparison_view.show_table(comparison)
            if finished:
                comparison_view.show_caveats(comparison)
                comparison_view.show_all_figures(comparison)
                if job.key == key:
                    with st.container(horizontal=True):
                        comparison_view.show_downloads(comparison)
                comparison_view.show_diagnostics(comparison, job.context.dataset.true_bands)
                if job.key == key:
                    hand_over(comparison, job.context)
    else:
        st.caption("The quickest methods run first, and each row appears as it finishes.")

baseline_panel(workspace, analysis)
link("predict", "Next: keep a calibration and predict new spectra")
