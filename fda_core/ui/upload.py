"""Uploading spectra on any screen. The last good reading stays until another succeeds."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from fda_core.errors import DataError
from fda_core.io import AmbiguousFileError, NamedBytes, Reading, ReadOptions, inspect_spectra
from fda_core.ui.reading_view import correction_form, option_text, show_reading
from fda_core.ui.text import counted, literal, show_error
from fda_core.ui.visitor import current_workspace

Files = tuple[NamedBytes, ...]
SPECTRA_HELP = (
    "CSV and other text tables, Excel, MATLAB, Bruker OPUS, SPC, SPA and JCAMP-DX. Give one table, many files of one "
    "spectrum each, or a zip of them. A new upload replaces the last."
)
COMPANIONS = {
    "references": ("Reference values", "A table of what to predict, joined by sample id or by row order."),
    "test": ("Test spectra", "Kept out of every choice, and used only for the final error."),
    "test_references": ("Reference values of the test spectra", "Only if the other files do not hold them."),
}


@dataclass(frozen=True)
class ReadRequest:
    """The arguments of `inspect_spectra`."""

    files: Files = ()
    references: Files = ()
    test: Files = ()
    test_references: Files = ()
    options: ReadOptions = field(default_factory=ReadOptions)

    def read(self) -> Reading:
        companions: dict[str, Any] = {name: list(getattr(self, name)) or None for name in COMPANIONS}
        return inspect_spectra(list(self.files), options=self.options, **companions)


@dataclass
class Upload:
    """`reading` came from `accepted`. `request` is the latest attempt, which `problem` may have stopped."""

    request: ReadRequest = field(default_factory=ReadRequest)
    accepted: ReadRequest | None = None
    reading: Reading | None = None
    problem: DataError | None = None
    attempts: int = 0

    def ask(self, request: ReadRequest) -> None:
        self.request, self.problem = request, None
        self.attempts += 1

    def correct(self, options: ReadOptions) -> None:
        self.ask(replace(self.request, options=options))

    def take(self, role: str, files: Files) -> None:
        """New spectra shed the corrections and companions of the last, but keep companions that have found no use."""
        changes: dict[str, Any] = {role: files}
        if role == "files":
            used = [name for name in COMPANIONS if getattr(self.request, name) is getattr(self.accepted, name, None)]
            changes |= dict.fromkeys(used, ()) | {"options": ReadOptions()}
        self.ask(replace(self.request, **changes))

    @property
    def pending(self) -> bool:
        return bool(self.request.files) and self.request is not self.accepted and self.problem is None

    def read(self) -> None:
        request = self.request
        try:
            self.reading, self.accepted = request.read(), request
        except DataError as error:
            self.problem = error.with_traceback(None)


def names_of(files: Files) -> str:
    return files[0].name if len(files) == 1 else f"{files[0].name} and {counted(len(files) - 1, 'more file')}"


def dropped_files(label: str, key: str, *, many: bool = True, **options: Any) -> Files:
    """An upload box that gives its files once and is then empty again, so that each upload stands alone."""

    def take(box: str) -> None:
        value = st.session_state[box]
        uploads = value if isinstance(value, list) else [value] if value else []
        st.session_state[f"{key}_taken"] = tuple(NamedBytes(file.name, file.getvalue()) for file in uploads)
        st.session_state[f"{key}_round"] = st.session_state.get(f"{key}_round", 0) + 1
        # Streamlit would keep its own copy of every upload until the tab closes.
        context = get_script_run_ctx()
        if context and (remove := getattr(context.uploaded_file_mgr, "remove_file", None)):
            for file in uploads:
                remove(context.session_id, file.file_id)

    box = f"{key}_{st.session_state.get(f'{key}_round', 0)}"
    with st.container(key=key):
        st.file_uploader(label, accept_multiple_files=many, key=box, on_change=take, args=(box,), **options)
    return st.session_state.pop(f"{key}_taken", ())


def spectra_upload(name: str, label: str = "Spectra", *, test_set: bool = True) -> Upload:
    """Upload boxes, what was understood, and the means to correct it. Each `name` has its own state."""
    upload = current_workspace().part(Upload, name)
    if files := dropped_files(label, f"{name}_files", help=SPECTRA_HELP):
        upload.take("files", files)
    roles = list(COMPANIONS) if test_set else ["references"]
    with st.expander("Reference values or a test set in other files" if test_set else "Reference values in a file"):
        for role, column in zip(roles, st.columns(len(roles)), strict=True):
            with column:
                _companion(upload, name, role)
    if upload.pending:
        with st.spinner("Reading…"):
            upload.read()
    with st.container():
        if upload.problem:
            _show_problem(upload, name)
        elif upload.reading and upload.accepted:
            show_reading(upload.reading, names_of(upload.accepted.files))
    if upload.request.files:
        same_files = upload.accepted is not None and upload.accepted.files is upload.request.files
        with st.expander("Correct how the file is read", expanded=_needs_numbers(upload.problem)):
            key, reading = f"{name}_{upload.attempts}", upload.reading if same_files else None
            if options := correction_form(key, upload.request.options, reading, test_set=test_set):
                upload.correct(options)
                st.rerun()
    return upload


def _companion(upload: Upload, name: str, role: str) -> None:
    label, meaning = COMPANIONS[role]
    if files := dropped_files(label, f"{name}_{role}", help=meaning):
        upload.take(role, files)
    if held := getattr(upload.request, role):
        text = f"Remove {literal(names_of(held))}"
        st.button(text, key=f"{name}_remove_{role}", icon=":material/close:", on_click=upload.take, args=(role, ()))


def _needs_numbers(problem: DataError | None) -> bool:
    return isinstance(problem, AmbiguousFileError) and not problem.choices


def _show_problem(upload: Upload, name: str) -> None:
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
    else:
        show_error(problem)
    st.caption("What was loaded before is still loaded.")
    if upload.accepted:
        text = f"Go back to {literal(names_of(upload.accepted.files))} as it was read"
        st.button(text, key=f"{name}_back", icon=":material/undo:", on_click=upload.ask, args=(upload.accepted,))
