"""Move a calibration to another instrument."""

import streamlit as st

from fda_core.ui.screens.calibration_choice import open_or_pick
from fda_core.ui.screens.transfer import choose_scans, move_and_show, suggest_standards
from fda_core.ui.server.visitor import current_project, current_workspace
from fda_core.ui.widgets.navigation import heading, link

heading("Transfer", "Move a calibration to another instrument with about ten samples, scanned on both.")
workspace = current_workspace()
opened = current_project()

st.subheader("1. Calibration", anchor=False)
chosen = open_or_pick(workspace, opened)
if chosen is None:
    link("predict", "Open a saved calibration here, or fit one on Predict")
else:
    st.subheader("2. Standards", anchor=False)
    suggest_standards(workspace, opened, chosen)
    move_and_show(workspace, opened, chosen, choose_scans(workspace, opened))
