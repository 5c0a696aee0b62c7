"""Run new spectra through a calibration, or fit one first."""

import streamlit as st

from fda_core.ui.screens.calibration_choice import FIT, USE, choose_task, open_box, open_starting_file
from fda_core.ui.screens.calibration_fitting import fit_calibration, fit_identity
from fda_core.ui.screens.prediction import use_calibration
from fda_core.ui.server.visitor import current_project, current_workspace
from fda_core.ui.widgets.navigation import heading

workspace = current_workspace()
opened = current_project()
open_starting_file(workspace, opened)

with heading("Predict", "Results for new spectra."):
    task = choose_task(workspace, opened)
    next_step = st.container(width=190, horizontal_alignment="right")  # fixed, so that the choice stays put

if task == USE:
    use_calibration(workspace, opened, next_step)
else:
    fitting = st.container()
    if open_box(opened, "Or open a saved calibration"):
        st.rerun()
    with fitting:
        (fit_calibration if task == FIT else fit_identity)(opened, next_step)
