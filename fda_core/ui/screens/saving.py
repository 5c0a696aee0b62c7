"""Save project, Open project, the state of autosave, and Forget my work."""

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.io.writing import file_stem
from fda_core.project.origin import PROJECT_SUFFIX
from fda_core.ui.server.autosave import Autosave
from fda_core.ui.server.open_project import OpenProject, open_saved
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.visitor import current_visitor, current_workspace, forget_my_work, switch_to, the_store
from fda_core.ui.widgets.navigation import open_screen
from fda_core.ui.widgets.outputs import file_download
from fda_core.ui.widgets.text import literal, show_error
from fda_core.ui.widgets.upload import dropped_files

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
    if st.button("Open project", key="open_project", icon=":material/folder_open:", width="stretch"):
        current_workspace().source = "project"
        open_screen("data")
    status = st.container(key="autosave")
    # A new key closes the question once it has been answered.
    with st.popover("Forget my work", type="tertiary", key=f"forget_{id(current_workspace())}"):
        st.markdown(
            "Remove all of this browser's data, choices and results from the server? Files that you saved stay."
        )
        st.button("Yes, forget it", key="confirm_forget", type="primary", on_click=forget_my_work)
    return status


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


def open_project_box() -> None:
    """Draw the Data screen's box for a saved project, and open a file that is dropped there."""
    label = f"A saved project ({PROJECT_SUFFIX})"
    for file in dropped_files(label, "project_file", many=False, help="What is loaded now stays within reach."):
        try:
            with st.spinner("Opening…"):
                switch_to(open_saved(file))
        except DataError as error:
            show_error(error)
        else:
            st.rerun()
