"""Find the wavelengths that matter: as bands of the spectrum, or as the filters of a cheap instrument."""

import streamlit as st

from fda_core.ui.screens.filters import choose_filters, design_filters
from fda_core.ui.screens.selection import choose_goal, choose_selector, find_bands
from fda_core.ui.screens.targets import switch_target
from fda_core.ui.server.visitor import current_project
from fda_core.ui.widgets.navigation import heading

next_step = heading("Selection", "Which wavelengths matter, and how well they predict.")
opened = current_project()
_ = opened.project.study  # a mistake on the Data screen is met here, before anything is offered
switch_target(opened.project)
with st.container(horizontal=True, vertical_alignment="bottom"):
    goal = choose_goal(opened)
    (choose_filters if goal == "filters" else choose_selector)(opened.project)
(design_filters if goal == "filters" else find_bands)(opened, next_step)
