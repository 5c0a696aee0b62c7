"""What surrounds every screen: the sidebar, the styles, and the answer to a mistake."""

from typing import Any

import streamlit as st

from fda_core.errors import DataError
from fda_core.ui.dataset import current_dataset
from fda_core.ui.job_view import watch_other_screens
from fda_core.ui.navigation import current_screen, link
from fda_core.ui.settings import RowSettings
from fda_core.ui.store import STORE
from fda_core.ui.text import counted, literal, show_error
from fda_core.ui.visitor import current_workspace
from fda_core.ui.widgets import Preferences, bound

STYLES = """<style>
[data-testid=stMainBlockContainer] { padding: 2.4rem 2.2rem 3rem; max-width: 96rem; }
[data-testid=stMainBlockContainer] h1 { padding: 0.3rem 0 0; }
[data-testid=stHeader] { background: transparent; pointer-events: none; }
[data-testid=stHeader] * { pointer-events: none; }
[data-testid=stHeader] button { pointer-events: auto; }
[data-testid=stSidebarHeader] { height: 2.6rem; margin-bottom: 0; }
[data-testid=stSidebarHeader]::before { content: "FDA Core"; font-size: 1.25rem; font-weight: 700; }
[data-testid=stSidebarNavLink] { height: 1.55rem; }
[data-testid=stCaptionContainer] { opacity: 0.8; }
[data-testid=stElementContainer]:has([data-run]) { display: none; }
[class*=st-key-outdated_] { opacity: 0.5; }
</style>"""


def sidebar() -> None:
    workspace = current_workspace()
    dataset, target = current_dataset(workspace), workspace.part(RowSettings).target
    with st.sidebar:
        # Browser tests wait for this count to change.
        st.session_state["runs"] = st.session_state.get("runs", 0) + 1
        st.html(f'{STYLES}<span hidden data-run="{st.session_state["runs"]}"></span>')
        with st.container():
            watch_other_screens()
        about = counted(len(dataset.spectra), "spectrum", "spectra") + (f", predicting {target}" if target else "")
        st.caption(f"**{literal(dataset.name)}**  \n{literal(about)}")
        bound(
            st.segmented_control,
            "Save figures as",
            workspace.part(Preferences),
            "figure_format",
            options=["PNG", "SVG"],
            required=True,
            help="Point at a figure and click the camera above it.",
        )


def show(page: Any) -> None:
    """Run a screen. A `DataError` that it lets through becomes a message, with the way back to the data."""
    workspace = current_workspace()
    if workspace.replaces_lost_one and current_screen():
        workspace.replaces_lost_one = False
        st.toast("The server cleared your earlier work to make room. Load your data again.", duration="infinite")
    st.set_page_config(page_title=f"{page.title} · FDA Core")
    STORE.trim_soon()
    try:
        page.run()
    except DataError as error:
        show_error(error)
        if current_screen() != "data":
            link("data", "Go to the Data screen", "arrow_back")
