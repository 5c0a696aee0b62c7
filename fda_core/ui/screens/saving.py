"""Save project, Open project, the state of autosave, and Forget my work."""

import streamlit as st

from fda_core.io.writing import file_stem
from fda_core.project.origin import PROJECT_SUFFIX
from fda_core.ui.server.autosave import Autosave
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.visitor import current_visitor, current_workspace, forget_my_work, the_store
from fda_core.ui.widgets.navigation import open_screen
from fda_core.ui.widgets.outputs import file_download
from fda_core.ui.widgets.text import literal
from fda_core.ui.widgets.upload import dropped_files, open_project

STATUS_EVERY_SECONDS = 2


def project_file_name(opened: OpenProject) -> str:
    if opened.is_unused_example and opened.project.library.entries:
        return "calibrations" + PROJECT_SUFFIX
    return opened.file_name or (file_stem(opened.name.rsplit(".", 1)[0]) or "project") + PROJECT_SUFFIX


def saving_controls(opened: OpenProject) -> Container:
    """Draw the sidebar's buttons to save, open and forget work. Return the place for `show_autosave`."""
    file_download(
        "Save project",
        opened.project.to_bytes,
        project_file_name(opened),
        "application/octet-stream",
        key="save_project",
        width="stretch",
        help="One file with these spectra, your choices, the results and the calibrations.",
    )
    _offer_to_open(opened)
    status = st.container(key="autosave")
    # A new key closes the question once it has been answered.
    with st.popover("Forget my work", type="tertiary", key=f"forget_{id(current_workspace())}"):
        st.markdown(
            "Remove all of this browser's data, choices and results from the server? Files that you saved stay."
        )
        st.button("Yes, forget it", key="confirm_forget", type="primary", on_click=forget_my_work)
    return status


def _offer_to_open(opened: OpenProject) -> None:
    # A new key closes the box once a project has been opened.
    with st.popover("Open project", icon=":material/folder_open:", width="stretch", key=f"open_project_{opened.id}"):
        label = f"A saved project ({PROJECT_SUFFIX})"
        for file in dropped_files(label, "project_file", many=False, help="What is loaded now stays within reach."):
            open_project(file)
            open_screen("data")


def show_autosave() -> None:
    if autosave := the_store().autosaves.get(current_visitor()):
        _watch_autosave(autosave)
    else:
        st.caption("This server keeps your work only until it stops.")


@st.fragment(run_every=STATUS_EVERY_SECONDS)
def _watch_autosave(autosave: Autosave) -> None:
    """Saving happens after a screen is drawn, so this looks again by itself."""
    if autosave.problem:
        st.error(f"**Your work is not being saved.** {literal(autosave.problem)} Use **Save project**.")
    elif autosave.has_nothing_to_save:
        st.caption("Autosave is on.")
    else:
        st.caption("Autosaved on this computer." if autosave.is_saved else "Autosaving…")
