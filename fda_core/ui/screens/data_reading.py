"""What the Data screen says about the files on show: what they hold, what was guessed, and what went wrong."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from fda_core._base.wording import FORM
from fda_core.datasets import terms_of
from fda_core.io import CHOICES, Reading
from fda_core.notes import Note, with_code
from fda_core.notes import reading as notes
from fda_core.notes.rows import missing_targets
from fda_core.ui.server.open_project import MEASURED_EXAMPLES
from fda_core.ui.server.uploads import Upload
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import control
from fda_core.ui.widgets.pairing import choose_join, offer_pairs
from fda_core.ui.widgets.reading import option_text, reading_facts, reference_form
from fda_core.ui.widgets.text import literal, show_notes
from fda_core.ui.widgets.upload import (
    companion_box,
    correct_reading,
    needs_numbers,
    offer_earlier_references,
    show_problem,
)

UNMATCHED = (
    notes.spectra_without_reference,
    notes.references_without_spectrum,
    notes.references_in_neither_set,
    notes.rows_clash,
    notes.table_not_joined,
    notes.order_against_ids,
)


def _upload_on_show(workspace: Workspace) -> tuple[Upload, str]:
    """Give the upload behind the data on show, and the name that begins its widgets' keys."""
    if workspace.current.source == "project":
        return workspace.reference_upload, "project"
    return workspace.data_upload, "data"


def reading_on_show(workspace: Workspace) -> Reading | None:
    """Give the reading behind the data on show. Examples have none, nor has a project until it gets new values."""
    return _upload_on_show(workspace)[0].reading


def show_problems(workspace: Workspace) -> bool:
    """Show why the last files were not loaded, with the means to mend it. Return whether there was such a problem."""
    uploads = {"data": workspace.data_upload, "project": workspace.reference_upload}
    stopped = {name: upload for name, upload in uploads.items() if upload.problem}
    for name, upload in stopped.items():
        show_problem(upload, name)
        if upload.request.files:
            with st.expander(FORM, expanded=needs_numbers(upload.problem)):
                _correct(upload, name)
    return bool(stopped)


def _correct(upload: Upload, name: str) -> None:
    if name == "data":
        correct_reading(upload, name, test_set=True)
    elif options := reference_form(f"{name}_{upload.attempts}", upload.request.options, upload.reading):
        upload.correct(options)
        st.rerun()


def describe_data(workspace: Workspace) -> None:
    """Say in one line what the spectra are, beside the controls that say otherwise."""
    opened = workspace.current
    spectra = opened.project.spectra
    upload, name = _upload_on_show(workspace)
    own_reading = upload.reading if opened.source == "upload" else None
    with st.container(horizontal=True, vertical_alignment="center", key="sentence"):
        title = opened.file_name or opened.name
        st.markdown(f"**{literal(title)}**: {reading_facts(spectra, own_reading)}", width="stretch")
        if opened.source in MEASURED_EXAMPLES:
            with st.popover("Where it comes from", type="tertiary"):
                st.markdown(literal(spectra.notes[0]))
                st.text(terms_of(opened.source))
        elif upload.reading and not upload.problem:
            if own_reading and own_reading.has_axis and (spectra.unit is None or upload.request.options.unit):
                _ask_for_unit(upload, spectra.unit)
            # A new key closes the form once the files have been read again.
            with st.popover(FORM, type="tertiary", key=f"form_{opened.id}"):
                _correct(upload, name)


def _ask_for_unit(upload: Upload, unit: str | None) -> None:
    st.markdown("Axis unit:" if unit else ":orange[**Axis unit?**]", width="content")
    control(
        st.segmented_control,
        "Unit of the axis, which the file does not state",
        unit,
        lambda chosen: upload.correct(replace(upload.request.options, unit=chosen)),
        key="axis_unit_asked",
        options=CHOICES["unit"],
        format_func=option_text,
        label_visibility="collapsed",
    )


def _reading_notes(workspace: Workspace) -> tuple[Note, ...]:
    opened = workspace.current
    return opened.project.spectra.notes if opened.source in ("upload", "project") else ()


def show_unmatched(workspace: Workspace) -> None:
    """Warn of the names that found no partner, beside the buttons that pair them."""
    upload, name = _upload_on_show(workspace)
    unmatched = with_code(_reading_notes(workspace), *UNMATCHED)
    if unmatched or upload.request.options.pairs:
        # Side by side, so that the buttons stay under the pointer while the warning shrinks.
        warning, buttons = st.columns([5, 3])
        with warning:
            show_notes(unmatched, warning=True)
        if upload.reading and not upload.problem:
            with buttons:
                offer_pairs(upload, upload.reading, name)
    offer_earlier_references(upload, name)


def not_yet_told(workspace: Workspace, warnings: Sequence[Note]) -> list[Note]:
    """Leave out the count of spectra without a value, where those are the unmatched ones that were just named."""
    reading = reading_on_show(workspace)
    ids = workspace.current.project.spectra.samples.index.astype(str)
    unmatched = ids.isin(reading.spectra_without_reference if reading else ())
    told = [note for note in with_code(warnings, missing_targets) if note.values["count"] == unmatched.sum()]
    return [note for note in warnings if note not in told]


def show_guesses(workspace: Workspace) -> None:
    """Show how the reference values were joined, and whatever else the reader guessed or changed."""
    upload, name = _upload_on_show(workspace)
    if upload.reading and not upload.problem:
        choose_join(upload, upload.reading, name)
    every_note = _reading_notes(workspace)
    unmatched = with_code(every_note, *UNMATCHED)
    show_notes(note for note in every_note if note not in unmatched)


def offer_validation_files(upload: Upload) -> None:
    if upload.request.files:
        with st.expander("A validation set in other files"):
            for role, column in zip(("test", "test_references"), st.columns(2), strict=True):
                with column:
                    companion_box(upload, "data", role)
