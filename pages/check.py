"""Test a calibration on samples with reference values, and correct it if they call for that."""

import streamlit as st

from fda_core.ui.screens.calibration_choice import open_or_pick
from fda_core.ui.screens.checking import show_checks
from fda_core.ui.screens.new_spectra import choose_spectra
from fda_core.ui.screens.validation_samples import choose_samples
from fda_core.ui.server.visitor import current_project, current_workspace
from fda_core.ui.widgets.navigation import heading, link
from fda_core.ui.widgets.outputs import downloads_marked

heading("Validate", "Test a calibration on independent samples with reference values, and print a report.")
workspace = current_workspace()
opened = current_project()

st.subheader("1. Calibration", anchor=False)
chosen = open_or_pick(workspace, opened)
if chosen is None:
    link("predict", "Open a saved calibration here, or fit one on Predict")
else:
    st.subheader("2. Samples with reference values", anchor=False)
    new = choose_spectra(workspace, chosen)
    with downloads_marked(is_current=chosen.is_current):
        if samples := choose_samples(workspace, opened, chosen, new):
            show_checks(workspace, opened, chosen, samples)
