"""Where to go from the Data screen."""

import streamlit as st

from fda_core._base.errors import NoTargetError
from fda_core.ui.screens.comparison import start_comparison
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.navigation import link, open_screen
from fda_core.ui.widgets.text import literal


def offer_comparison(opened: OpenProject) -> None:
    meaning = "Starts the comparison with the choices on this screen, and opens Compare."
    if st.button("Compare the methods", key="start", type="primary", icon=":material/play_arrow:", help=meaning):
        start_comparison(opened)
        open_screen("compare")


def show_ways_without_target(reason: NoTargetError) -> None:
    """Spectra without reference values are no mistake."""
    st.info(
        "**Explore** and **Basis** work on the spectra alone, and Explore says which samples to send to the lab. "
        f"To compare methods or fit a calibration, you need reference values.  \n{literal(reason)}",
        icon=":material/info:",
    )
    with st.container(horizontal=True, gap="medium"):
        link("explore", "Explore the spectra", "scatter_plot")
        link("basis", "Tune a basis", "ssid_chart")
        link("predict", "Test for identity", "fingerprint")
