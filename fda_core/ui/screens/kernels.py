"""Tuning the basis of Gaussian kernels."""

import streamlit as st

from fda_core._base.display import number
from fda_core.methods.gaussian import FEWEST_KERNELS
from fda_core.notes.phrases import counted
from fda_core.plots.basis import fit_plot, kernels_plot, optimisation_plot
from fda_core.plots.style import signal_title
from fda_core.project.working_set import kernel_basis, kernel_count, most_kernels, treated_spectra
from fda_core.report import exports
from fda_core.ui.screens.basis_error import typical_miss
from fda_core.ui.screens.splines import BasisView, choose_spectrum, offer_coefficients, pin_text
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import control
from fda_core.ui.widgets.navigation import answer
from fda_core.ui.widgets.outputs import chart


def show_kernels(opened: OpenProject) -> None:
    project = opened.project
    view = opened.views.get(BasisView)
    treated = treated_spectra(project)
    spectra = treated.X
    points = spectra.shape[1]
    pinned = project.recipe.kernels
    most = most_kernels(project)
    size = kernel_count(project)

    def set_automatic(is_automatic: bool) -> None:
        project.edit(kernels=None if is_automatic else size)

    slider, switch = st.columns([8.9, 1.7], gap="medium", vertical_alignment="center")
    with slider:
        limits = {"min_value": min(FEWEST_KERNELS, most - 1, size), "max_value": most}
        control(
            st.slider, "Number of kernels", size, lambda count: project.edit(kernels=count), key="kernels", **limits
        )
    with switch:
        control(st.toggle, "Automatic", pinned is None, set_automatic, key="kernels_automatic")
    with st.spinner("Fitting the kernels…"):
        basis = kernel_basis(project, size)
    unit = project.spectra.unit
    title = signal_title(project.spectra.quantity, treated.chain)
    with answer():
        miss = typical_miss(basis.error_, treated, project.spectra.quantity)
        st.info(f"**With {counted(size, 'kernel')} in place of {points:,} points, the typical miss is {miss}.**")
        before, after = st.columns(2)
    with before:
        st.markdown("**Before:** evenly spread")
        chart(kernels_plot(basis, spectra, unit, title, step=0), "kernels_before")
    with after:
        st.markdown("**After:** centres and widths fitted to the spectra")
        chart(kernels_plot(basis, spectra, unit, title), "fitted_kernels", lambda: exports.kernels(basis))
    with st.container():
        if pinned is None:
            st.caption(f"{pin_text(None)} These {size} kernels are only a preview.")
        else:
            st.caption(pin_text(f"{pinned} kernels"))
        if pinned not in (None, size):
            st.warning(f"Your {pinned} kernels are kept, but they are many for {points} points. The plots show {size}.")
    initial, final, compression = st.columns(3)
    meaning = "The mean squared difference between the spectra and their fits. Its root is the typical miss."
    initial.metric("Fitting error before optimisation", number(basis.initial_error_, 4), help=meaning)
    final.metric("Fitting error after optimisation", number(basis.error_, 4), help=meaning)
    compression.metric(f"Compression: {points:,} points to {size}", f"{points / size:.1f} to 1")
    error, fit = st.columns(2)
    with error:
        chart(optimisation_plot(basis), "optimisation", lambda: exports.numbered("step", 0, error=basis.error_path_))
    with fit:
        chart(fit_plot(basis, spectra[min(view.spectrum, len(spectra)) - 1], unit, title), "kernel_fit")
        choose_spectrum(view, "Spectrum in the fit above", len(spectra))
    offer_coefficients(project, basis)
