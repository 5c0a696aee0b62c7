"""Two further runs on a selection: how stable it is, and what fewer bands would cost."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from fda_core.plots.selection import band_curve_plot, stability_plot
from fda_core.plots.style import band_text
from fda_core.ui.analysis import Analysis
from fda_core.ui.job_view import job_panel, result_area
from fda_core.ui.jobs import Job
from fda_core.ui.selection_view import SelectionView
from fda_core.ui.widgets import bound, chart, table
from fda_core.validation import band_curve, figures_of_merit, selection_stability
from fda_core.validation.selections import SUBSAMPLE_SHARE


def stability_section(analysis: Analysis, name: str, view: SelectionView) -> None:
    st.subheader("Would other samples give the same bands?", anchor=False)
    st.caption(
        f"The selection is repeated on random subsamples of {SUBSAMPLE_SHARE:.0%} of the training samples. Trust the "
        "wavelengths that are chosen nearly every time. PLSR's VIP scores stand below: above 1 counts as important."
    )
    subsamples = bound(st.number_input, "Subsamples", view, "subsamples", min_value=5, max_value=200, step=5, width=160)
    study, method = analysis.study, analysis.method(name, on_named_chain=True)

    def work(job: Job) -> tuple[pd.Series, Any]:
        frequency = selection_stability(study, method, subsamples=subsamples, progress=job.report)
        return frequency, study.fit("plsr", analysis.named_chain, lambda *_: job.report(1, "PLSR"))

    key = analysis.key(name, on_named_chain=True), subsamples
    if job := job_panel(f"stability_{name}", "Stability", "Measure the stability", work, key, analysis):
        with result_area(job, key, "stability"):
            frequency, plsr = job.result
            chart(stability_plot(job.context.study, frequency, name, plsr, job.context.dataset.true_bands), "stability")


def band_curve_section(analysis: Analysis) -> None:
    st.subheader("How many bands are needed?", anchor=False)
    st.caption("The cross-validated error under each limit on the number of bands. No test row is used.")
    uncapped = replace(analysis, methods=replace(analysis.methods, max_bands=None))
    study, method = analysis.study, uncapped.method("bands", on_named_chain=True)

    def work(job: Job) -> tuple[pd.DataFrame, float]:
        plsr = study.evaluate("plsr", analysis.named_chain, progress=lambda *_: job.report(0, "PLSR"))
        return band_curve(study, method, progress=job.report), figures_of_merit(study.training.y, plsr.held_out)["rmse"]

    key = uncapped.key("bands", on_named_chain=True)
    if job := job_panel("band_curve", "Error against bands", "Try each number of bands", work, key, analysis):
        with result_area(job, key, "band_curve"):
            errors, plsr_rmse = job.result
            plot, listing = st.columns([2, 3])
            with plot:
                chart(band_curve_plot(errors, plsr_rmse), "band_curve")
            with listing:
                unit = job.context.unit
                columns = {
                    "Limit": errors.index,
                    "RMSECV": errors["cv_rmse"],
                    "Share": errors["coverage"].map("{:.0%}".format),
                    "Bands": [", ".join(band_text(band, unit) for band in bands) for bands in errors["bands"]],
                }
                table(pd.DataFrame(columns))
