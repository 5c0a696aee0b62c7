"""Tuning the basis of Gaussian kernels."""

from typing import Any

import streamlit as st

from fda_core.methods.gaussian import FEWEST, MOST
from fda_core.plots.basis import fit_plot, kernels_plot, optimisation_plot
from fda_core.plots.style import number
from fda_core.ui.analysis import Analysis
from fda_core.ui.settings import BasisSettings
from fda_core.ui.spline_view import BasisView, pin_text
from fda_core.ui.widgets import bound, chart
from fda_core.ui.workspace import Workspace


def tune_kernels(workspace: Workspace, analysis: Analysis) -> None:
    settings, view, treated = workspace.part(BasisSettings), workspace.part(BasisView), analysis.treated()
    points = treated.X.shape[1]
    most = max(2, min(MOST, points // 2))
    settings.kernels, view.spectrum = min(settings.kernels, most), min(view.spectrum, len(treated.X))

    def pin() -> None:
        settings.kernels_automatic = False

    slider, switch = st.columns([8.9, 1.7], gap="medium", vertical_alignment="center")
    with slider:
        limits: dict[str, Any] = {"min_value": min(FEWEST, most - 1), "max_value": most}
        bound(st.slider, "Number of kernels", settings, "kernels", then=pin, **limits)
    with switch:
        bound(st.toggle, "Automatic", settings, "kernels_automatic")
    basis = treated.gaussians(settings.kernels)
    numbers = st.columns(3)
    meaning = "The mean squared difference between the spectra and their fits."
    numbers[0].metric("Fitting error before optimisation", number(basis.initial_error_, 4), help=meaning)
    numbers[1].metric("Fitting error after optimisation", number(basis.error_, 4), help=meaning)
    numbers[2].metric(f"Compression: {points:,} points to {basis.size_}", f"{points / basis.size_:.1f} to 1")
    before, after = st.columns(2)
    with before:
        st.markdown("**Before:** evenly spread")
        chart(kernels_plot(basis, treated.X, analysis.unit, step=0), "kernels_before")
    with after:
        st.markdown("**After:** centres and widths fitted to the spectra")
        chart(kernels_plot(basis, treated.X, analysis.unit), "kernels_after")
    preview = f" These {basis.size_} kernels are only a preview." * settings.kernels_automatic
    st.caption(pin_text(settings.kernels_automatic, f"{basis.size_} kernels", analysis) + preview)
    error, fit = st.columns(2)
    with error:
        chart(optimisation_plot(basis), "optimisation")
    with fit:
        chart(fit_plot(basis, treated.X[view.spectrum - 1], analysis.unit), "kernel_fit")
        bound(st.number_input, "Training spectrum", view, "spectrum", min_value=1, max_value=len(treated.X))
