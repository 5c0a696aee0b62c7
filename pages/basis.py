"""Choose the functions that stand in for the spectra."""

import streamlit as st

from fda_core.ui.screens.kernels import show_kernels
from fda_core.ui.screens.preprocessing import working_on
from fda_core.ui.screens.splines import BasisView, show_splines
from fda_core.ui.server.visitor import current_project
from fda_core.ui.widgets.controls import view_control
from fda_core.ui.widgets.navigation import heading, next_screen

next_step = heading("Basis", "Optional. How few smooth functions can stand in for each spectrum?")
opened = current_project()
with next_step:
    if opened.project.target is None:
        next_screen("data", "Next: add reference values")
    else:
        next_screen("selection", "Next: select wavelengths")

with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    family = view_control(
        st.segmented_control,
        "Kind of basis",
        opened.views.get(BasisView),
        "family",
        options=["B-splines", "Gaussian kernels"],
        label_visibility="collapsed",
        required=True,
    )
    st.caption(working_on(opened.project))

if family == "B-splines":
    show_splines(opened)
else:
    show_kernels(opened)
