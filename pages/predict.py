"""Fit or open a calibration, and run new spectra through it."""

import streamlit as st

from fda_core.ui.calibration_view import Desk, choose_calibration, show_calibration
from fda_core.ui.navigation import heading
from fda_core.ui.prediction_view import choose_spectra, show_predictions
from fda_core.ui.visitor import current_workspace

workspace = current_workspace()
heading("Predict", "Keep a calibration, run new spectra through it, and see which predictions to distrust.")

st.subheader("1. Calibration", anchor=False)
held = choose_calibration(workspace)
with st.container():
    if held:
        show_calibration(workspace.part(Desk), held)

st.subheader("2. New spectra", anchor=False)
new = choose_spectra(workspace, held)

if held and new:
    st.subheader("3. Predictions", anchor=False)
    show_predictions(workspace, held, new)
elif held:
    st.info("Upload new spectra to predict them. If the file holds reference values too, the errors are shown.")
    if held.making and not len(held.making.comparison.study.rows.test):
        st.caption("No new spectra at hand? Fit on **Training rows only**, and you can try the test rows here.")
else:
    st.info("Fit a calibration on the loaded data, or open a saved one. A saved one needs no other screen.")
