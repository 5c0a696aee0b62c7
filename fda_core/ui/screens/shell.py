"""What surrounds every screen: the sidebar, the styles, messages, and the answer to a mistake."""

from typing import Any

import streamlit as st

from fda_core._base.errors import DataError, NoTargetError, OneClassError
from fda_core.notes.phrases import spectra_count
from fda_core.ui.screens.calibration_fitting import offer_identity
from fda_core.ui.screens.exercise import link_to_questions
from fda_core.ui.screens.next_steps import show_ways_without_target
from fda_core.ui.screens.saving import saving_controls, show_autosave
from fda_core.ui.screens.targets import choose_focus
from fda_core.ui.server.jobs import OUT_OF_MEMORY
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import SHELL_STYLES, Container
from fda_core.ui.server.visitor import current_project, current_workspace, the_store
from fda_core.ui.widgets.controls import view_control
from fda_core.ui.widgets.download_guard import guard_downloads, redraw_if_errors_changed
from fda_core.ui.widgets.job_panel import SHOWN_JOBS, watch_other_jobs
from fda_core.ui.widgets.navigation import current_screen, link
from fda_core.ui.widgets.outputs import Preferences
from fda_core.ui.widgets.text import literal, show_error

WITHOUT_DATA = ("predict", "check", "maintain")  # the screens on which a saved calibration is enough


def show(page: Any) -> None:
    """Run a screen. A `DataError` that it lets through becomes a message, with the way back to the data."""
    opened = current_project()
    st.set_page_config(page_title=f"{page.title} · FDA Core")
    with st.sidebar:
        # Browser tests wait for this count to change.
        st.session_state["runs"] = st.session_state.get("runs", 0) + 1
        st.html(f'{SHELL_STYLES}<span hidden data-run="{st.session_state["runs"]}"></span>')
        guard_downloads()
        jobs = st.container()
        status = _sidebar(opened)
    if current_screen():  # the front page only passes the visitor on
        _show_messages(opened)
    the_store().trim_soon()
    st.session_state[SHOWN_JOBS] = ()
    try:
        page.run()
    except NoTargetError as reason:
        show_ways_without_target(reason)
        link("data", "Add reference values on the Data screen", "arrow_back")
    except OneClassError:
        offer_identity(opened)
    except DataError as error:
        show_error(error)
        if current_screen() != "data":
            link("data", "Go to the Data screen", "arrow_back")
    except MemoryError:
        show_error(OUT_OF_MEMORY)
    redraw_if_errors_changed()
    # These two poll the server, which they should not begin before the screen is drawn.
    with jobs:
        watch_other_jobs()
    with status:
        show_autosave()


def _sidebar(opened: OpenProject) -> Container:
    """Draw the sidebar, and return the place for the state of autosave."""
    project = opened.project
    link_to_questions()
    about = spectra_count(len(project.spectra))
    if len(project.targets) > 1:
        about += f", {len(project.targets)} targets"
    elif project.target is not None:
        about += f", predicting {project.target}"
    if not (opened.is_unused_example and current_screen() in WITHOUT_DATA):
        st.caption(f"**{literal(opened.name)}**  \n{literal(about)}")
    choose_focus(project)
    status = saving_controls(opened)
    view_control(
        st.segmented_control,
        "Save plots as",
        current_workspace().views.get(Preferences),
        "plot_format",
        options=["PNG", "SVG"],
        required=True,
        help="Point at a plot and click the camera above it.",
    )
    return status


def _show_messages(opened: OpenProject) -> None:
    messages = current_workspace().messages
    if st.session_state.pop("changed_elsewhere", False):
        st.toast(
            literal(f"The data was changed in another tab, so this one now shows {opened.name} too."),
            icon=":material/tab:",
            duration="infinite",
        )
    while messages:
        st.toast(literal(messages.pop(0)), duration="infinite")
