"""What a visitor takes away from a comparison: the report, the code and the tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from fda_core.report import (
    Origin,
    bands_table,
    coefficients_table,
    comparison_script,
    has_basis,
    html_report,
    is_linear,
    linear_weights,
)
from fda_core.ui.analysis import Analysis
from fda_core.ui.upload import COMPANIONS, ReadRequest
from fda_core.ui.widgets import csv_download
from fda_core.validation import Comparison


def upload_origin(request: ReadRequest) -> Origin:
    companions = {role: [file.name for file in getattr(request, role)] for role in COMPANIONS}
    return Origin.of_files([file.name for file in request.files], request.options, **companions)


def origin_of(analysis: Analysis) -> Origin:
    """The calls that give the analysis its spectra."""
    dataset, rows = analysis.dataset, analysis.rows
    if dataset.kind == "upload":
        origin = upload_origin(dataset.origin)
    elif dataset.kind == "simulated":
        origin = Origin("simulate", keywords=dataset.origin or {})
    else:
        origin = Origin("load_example", (dataset.kind,))
    averaged = (rows.groups, rows.split_column) if rows.average and rows.groups is not None else None
    return replace(origin, name=dataset.name, averaged=averaged)


def file_download(label: str, build: Callable[[], str | bytes], file_name: str, mime: str, **options: Any) -> None:
    """A button that builds its file when it is clicked, and leaves the page as it is."""
    st.download_button(label, build, file_name, mime, on_click="ignore", icon=":material/download:", **options)


def show_code(script: str, file_name: str, key: str) -> None:
    st.code(script, language="python")
    file_download("Script", lambda: script, file_name, "text/x-python", key=key)


def hand_over(comparison: Comparison, analysis: Analysis) -> None:
    """`analysis` is the one that the comparison was run with."""
    origin, models, study = origin_of(analysis), comparison.models, comparison.study
    st.subheader("Hand over", anchor=False)
    with st.container(horizontal=True):
        file_download(
            "Report",
            lambda: html_report(comparison, origin=origin),
            "report.html",
            "text/html",
            key="download_report",
            help="One HTML file that opens offline and prints well. It holds no single spectrum.",
        )
        if any(hasattr(model, "bands_") for model in models.values()):
            csv_download("Bands", lambda: bands_table(models, analysis.unit), "bands.csv", key="download_bands")
        with st.popover("Coefficients and weights"):
            spectra = study.spectra[np.sort(np.r_[study.rows.train, study.rows.test])]
            for name, model in models.items():
                if is_linear(model):
                    build = partial(linear_weights, model)
                    csv_download(f"{name}: linear weights", build, f"{name}-weights.csv", key=f"weights_{name}")
                if has_basis(model):
                    build = partial(coefficients_table, model, spectra)
                    csv_download(f"{name}: basis coefficients", build, f"{name}-coefficients.csv", key=f"basis_{name}")
            if not any(is_linear(model) or has_basis(model) for model in models.values()):
                st.caption("None of these methods is linear or has a single basis.")
    with st.expander("Get the code"):
        st.caption("This script computes the table above again.")
        show_code(comparison_script(comparison, origin), "run_comparison.py", "download_code")
