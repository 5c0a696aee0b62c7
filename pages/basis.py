"""Choose the functions that stand in for the spectra."""

from typing import Any

import streamlit as st

from fda_core.errors import DataError
from fda_core.ui.analysis import current_analysis
from fda_core.ui.kernel_view import tune_kernels
from fda_core.ui.navigation import heading, link
from fda_core.ui.preprocess_view import working_on
from fda_core.ui.spline_view import BasisView, choose_search_range, spline_search, tune_splines
from fda_core.ui.text import show_error
from fda_core.ui.visitor import current_workspace
from fda_core.ui.widgets import bound

heading("Basis", "Each spectrum becomes a short list of coefficients of smooth functions. Find how few are enough.")
workspace = current_workspace()
analysis, view = current_analysis(workspace), workspace.part(BasisView)

with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    families: dict[str, Any] = {
        "options": ["B-splines", "Gaussian kernels"],
        "label_visibility": "collapsed",
        "required": True,
    }
    bound(st.segmented_control, "Kind of basis", view, "family", **families)
    st.caption(working_on(analysis))

if view.family == "B-splines":
    with st.container():
        try:
            with st.spinner("Trying every order and size…"):
                search = spline_search(analysis.treated(), view)
            tune_splines(analysis, search)
        except DataError as error:
            show_error(error)
    choose_search_range(view)
else:
    tune_kernels(workspace, analysis)
link("selection", "Next: select wavelengths")
