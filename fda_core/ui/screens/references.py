"""Adding, replacing and removing the reference values of the project on show."""

from contextlib import suppress

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.io import join_references
from fda_core.project.origin import origin_with_other_references
from fda_core.samples.columns import possible_classes, possible_targets
from fda_core.ui.server.open_project import AddedReferences
from fda_core.ui.server.uploads import ReadRequest
from fda_core.ui.server.visitor import switch_to
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.text import literal
from fda_core.ui.widgets.upload import read_if_pending, removal_button


def add_references(workspace: Workspace) -> None:
    """Join the reference values that an opened project was given, and offer to remove them."""
    upload = workspace.reference_upload
    project, added = workspace.current.project, workspace.current.added_references
    read_if_pending(upload)
    if upload.reading and upload.accepted and upload.accepted != (added and added.request):
        before = (added.spectra, added.origin) if added else (project.spectra, project.origin)
        origin = origin_with_other_references(project.origin)
        switch_to(workspace.project_with(upload.reading.spectra, origin, AddedReferences(upload.accepted, *before)))
        st.rerun()
    if upload.request.files:
        removal_button(upload.request.files, "project_remove_references", lambda: _remove(workspace))


def _remove(workspace: Workspace) -> None:
    """A table that could not be joined goes alone, and leaves the one before it."""
    opened = workspace.current
    added = opened.added_references
    if added and added.request.files == workspace.reference_upload.request.files:
        opened = workspace.project_with(added.spectra, added.origin)
    switch_to(opened)


def add_waiting_references(workspace: Workspace) -> None:
    """Give the opened project the reference values that wait for spectra, if their ids are its own, or on request."""
    files = workspace.data_upload.request.references
    opened = workspace.current
    fits = False
    with suppress(DataError):
        reading = opened.memos.get("waiting references", files, lambda: join_references(opened.project.spectra, files))
        unmatched = len(reading.references_without_spectrum)
        fits = reading.join == "id" and unmatched < len(set(filter(None, reading.paired_with)))
    if fits or st.button(f"Add it to {literal(opened.name)} instead", key="references_to_project"):
        workspace.data_upload.ask(ReadRequest())
        workspace.reference_upload.take("files", files)
        st.rerun()


def offer_removal(workspace: Workspace) -> None:
    """Let any column of reference values go, wherever it came from."""
    opened = workspace.current
    spectra = opened.project.spectra

    def remove(columns: list[str]) -> None:
        without = opened.project.without_references(*columns)
        switch_to(workspace.project_with(without.spectra, without.origin))

    if opened.source in ("upload", "project") and (offered := possible_targets(spectra) + possible_classes(spectra)):
        with st.popover("Remove reference values", type="tertiary", key=f"removal_{opened.id}"):
            chosen = st.multiselect("Columns", offered, key=f"removed_columns_{opened.id}")
            st.button("Remove", key="remove_columns", disabled=not chosen, on_click=remove, args=(chosen,))
