"""Upload boxes for spectra, on any screen."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import streamlit as st

from fda_core._base.errors import DataError
from fda_core._base.wording import FIELD_LABELS, FORM
from fda_core.io import AmbiguousFileError, NamedBytes, ReferenceTableError
from fda_core.storage.file_kinds import CALIBRATION_FILE, PROJECT_FILE
from fda_core.ui.server.open_project import open_saved
from fda_core.ui.server.streamlit_internals import Container, forget_upload
from fda_core.ui.server.uploads import Files, Upload, is_saved, names_of
from fda_core.ui.server.visitor import current_workspace, switch_to
from fda_core.ui.widgets.navigation import open_screen
from fda_core.ui.widgets.pairing import choose_join, offer_pairs
from fda_core.ui.widgets.reading import (
    correction_form,
    option_text,
    show_reading,
    show_reading_in_brief,
)
from fda_core.ui.widgets.text import literal, show_error

SPECTRA_HELP = (
    "CSV and other text tables, Excel, MATLAB, JCAMP-DX, SPC, and the files of Bruker OPUS, Thermo OMNIC, PerkinElmer "
    "(.sp), Agilent (.asp), Renishaw (.wdf), B&W Tek, ASD and SVC. Give one table, many files of one spectrum each, or "
    "a zip of them. A new upload replaces the last. A saved project or calibration is opened."
)
COMPANION_TEXTS = {
    "references": (FIELD_LABELS["references"], "A table of what to predict, joined by sample id or by row order."),
    "test": ("Validation set", "Spectra that are kept out of every choice, and used only for the final error."),
    "test_references": ("Reference values of the validation set", "Only if the other files do not hold them."),
}


def dropped_files(label: str, key: str, *, many: bool = True, **options: Any) -> Files:
    """An upload box that gives its files once and is then empty again, so that each upload stands alone."""

    def present_box() -> str:
        return f"{key}_{st.session_state.get(f'{key}_round', 0)}"

    def take(box: str) -> None:
        if box != present_box():  # a late message about a box that was already emptied
            return
        value = st.session_state[box]
        uploads = (value if many else [value]) if value else []
        st.session_state[f"{key}_taken"] = tuple(NamedBytes(file.name, file.getvalue()) for file in uploads)
        st.session_state[f"{key}_round"] = st.session_state.get(f"{key}_round", 0) + 1
        for file in uploads:
            forget_upload(file)

    box = present_box()
    with st.container(key=key):
        st.file_uploader(label, accept_multiple_files=many, key=box, on_change=take, args=(box,), **options)
    return st.session_state.pop(f"{key}_taken", ())


def spectra_upload(
    upload: Upload, name: str, label: str, *, companions: Sequence[str] = (), aside: Container | None = None
) -> None:
    """Upload boxes, what was understood, and the means to correct it.

    `name` begins the widgets' keys, and `companions` are the kinds of other files that may come with the spectra.
    With `aside`, all but the box, one line, the reader's notes and any problem goes into a popover there.
    """
    spectra_box(upload, name, label)
    details = (
        aside.popover("Files", icon=":material/description:", key=f"{name}_details")
        if aside and upload.request.files
        else None
    )
    if companions and (details or not aside):
        with details or nullcontext(), st.expander("Reference values in a file"):
            for role, column in zip(companions, st.columns(len(companions)), strict=True):
                with column:
                    companion_box(upload, name, role)
    read_if_pending(upload)
    with st.container():
        if upload.problem:
            show_problem(upload, name)
        elif upload.reading and upload.accepted:
            files_name = names_of(upload.accepted.files)
            with details or nullcontext():
                choose_join(upload, upload.reading, name)
            offer_pairs(upload, upload.reading, name)  # above the notes, which grow with each pair
            with details or nullcontext():
                show_reading(upload.reading, files_name)
                offer_earlier_references(upload, name)
            if details:
                show_reading_in_brief(upload.reading, files_name)
        else:
            show_waiting_references(upload)
    if upload.request.files:
        place = details if details and not upload.problem else nullcontext()
        with place, st.expander(FORM, expanded=needs_numbers(upload.problem)):
            correct_reading(upload, name)


def correct_reading(upload: Upload, name: str, *, test_set: bool = False) -> None:
    """Draw the form for the reader's options, and read the files again once it is submitted."""
    same_files = upload.accepted is not None and upload.accepted.files == upload.request.files
    reading = upload.reading if same_files else None
    if options := correction_form(f"{name}_{upload.attempts}", upload.request.options, reading, test_set=test_set):
        upload.correct(options)
        st.rerun()


def offer_earlier_references(upload: Upload, name: str) -> None:
    if upload.set_aside and not upload.request.references:
        text = f"Use {literal(names_of(upload.set_aside))} with these spectra too"
        st.button(text, key=f"{name}_reuse", on_click=upload.take, args=("references", upload.set_aside))


def show_waiting_references(upload: Upload) -> None:
    if upload.request.references and not upload.request.files:
        st.info(f"{literal(names_of(upload.request.references))} waits for its spectra. Upload them above.")


def read_if_pending(upload: Upload) -> None:
    if upload.is_pending:
        with st.spinner("Reading…"):
            upload.read()


def spectra_box(upload: Upload, name: str, label: str) -> None:
    """Draw the box for spectra. A saved project or calibration that is dropped there is opened on its own screen."""
    files = dropped_files(label, f"{name}_files", help=SPECTRA_HELP)
    projects = tuple(file for file in files if is_saved(file, PROJECT_FILE))
    calibrations = tuple(file for file in files if is_saved(file, CALIBRATION_FILE))
    if calibrations:
        st.session_state["calibration_file_taken"] = calibrations
    for file in projects:
        open_project(file)
    if others := tuple(file for file in files if file not in (*projects, *calibrations)):
        upload.take("files", others)
    if projects or calibrations:
        open_screen("data" if projects else "predict")


def open_project(file: NamedBytes) -> None:
    """Show a saved project. If it cannot be opened, the Data screen says why."""
    try:
        with st.spinner("Opening…"):
            switch_to(open_saved(file))
    except DataError as error:
        current_workspace().data_upload.problem = error.with_traceback(None)


def companion_box(upload: Upload, name: str, role: str, label: str = "") -> None:
    """Draw the box for the files in one of the roles of `COMPANION_TEXTS`, and a button that removes them."""
    usual_label, meaning = COMPANION_TEXTS[role]
    if files := dropped_files(label or usual_label, f"{name}_{role}", help=meaning):
        upload.take(role, files)
        st.rerun()  # the box may stand below what its files change
    if held := getattr(upload.request, role):
        removal_button(held, f"{name}_remove_{role}", lambda: upload.take(role, ()))


def removal_button(files: Files, key: str, remove: Callable[[], None]) -> None:
    st.button(f"Remove {literal(names_of(files))}", key=key, icon=":material/close:", type="tertiary", on_click=remove)


def needs_numbers(problem: DataError | None) -> bool:
    return isinstance(problem, AmbiguousFileError) and not problem.choices


def show_problem(upload: Upload, name: str) -> None:
    problem = upload.problem
    if isinstance(problem, AmbiguousFileError):
        st.warning(literal(problem), icon=":material/help:")
        if problem.choices:
            answer: Any = st.selectbox(
                "Which is right?", problem.choices, None, option_text, key=f"{name}_answer_{upload.attempts}"
            )
            if answer is not None:
                upload.correct(replace(upload.request.options, **{problem.option: answer}))
                st.rerun()
    elif isinstance(problem, ReferenceTableError):
        st.warning(literal(problem), icon=":material/help:")
        whose = f" of {literal(names_of(upload.accepted.files))}" if upload.accepted else ""
        text = f"Use it as the reference values{whose}"
        st.button(text, key=f"{name}_as_references", type="primary", on_click=upload.take_as_references)
    else:
        show_error(problem)
    st.caption("What was loaded before is still loaded.")
    if upload.accepted:
        text = f"Go back to {literal(names_of(upload.accepted.files))} as it was read"
        st.button(text, key=f"{name}_back", icon=":material/undo:", on_click=upload.ask, args=(upload.accepted,))
