"""Every use of a part of Streamlit that it does not promise to keep. Look here first when raising its version.

The scripts in `widgets` find Streamlit's elements by the same names as these styles.
"""

import threading
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SafeSessionState
from streamlit.typing import UploadedFile

Container: TypeAlias = DeltaGenerator  # what `st.container` gives

# Styles that pick elements by the names that Streamlit gives them for its own tests.
SHELL_STYLES = """<style>
[data-testid=stMainBlockContainer] { padding: 1.1rem 2.2rem 3rem; max-width: 96rem; }
[data-testid=stMainBlockContainer] h1 { padding: 0; }
.st-key-heading { min-height: 2.7rem; padding-right: 1.2rem; }
.st-key-heading [data-testid=stHeading] [data-testid=stMarkdownContainer] { margin-bottom: 0; }
.st-key-answer, .st-key-answer [class*=st-key-current_], .st-key-answer [class*=st-key-outdated_] { gap: 0.6rem; }
.st-key-given [data-testid=stFileUploaderDropzoneInstructions] { display: none; }
[data-testid=stHeader] { background: transparent; pointer-events: none; }
[data-testid=stHeader] * { pointer-events: none; }
[data-testid=stHeader] button { pointer-events: auto; }
[data-testid=stSidebarHeader] { height: 2.6rem; margin-bottom: 0; }
[data-testid=stSidebarHeader]::before { content: "FDA Core"; font-size: 1.25rem; font-weight: 700; }
[data-testid=stSidebarNavLink] { height: 1.75rem; }
[data-testid=stSidebarUserContent] { padding-top: 0.6rem; padding-bottom: 1rem; }
[data-testid=stSidebarUserContent] [data-testid=stVerticalBlock] { gap: 0.4rem; }
[data-testid=stSidebarUserContent] button { min-height: 1.8rem; }
[data-testid=stCaptionContainer] { opacity: 0.8; }
[data-testid=stElementContainer]:has([data-run]) { display: none; }
:has(> .st-key-download_guard), .st-key-download_guard { position: absolute; visibility: hidden; }
.download-waits, .download-waits * { cursor: progress !important; }
[class*=st-key-csv_] { margin: -0.9rem 0 -0.6rem; opacity: 0.7; }
[data-testid=stElementToolbarButton]:has([aria-label='Download as CSV']) { display: none; }
[class*=st-key-outdated_] { opacity: 0.5; }
.st-key-sources [data-testid=stVerticalBlock] { gap: 0; }
.st-key-sources [data-testid=stFileUploaderDropzone] {
  flex-direction: row; align-items: center; outline: 1.5px dashed #8a8f98; outline-offset: -1.5px;
}
[data-testid=stPopoverBody]:has([class*=_header_row]) { width: 64rem; max-width: 94vw !important; }
.st-key-choices, .st-key-choices [data-testid=stVerticalBlock] { gap: 0.5rem; }
.st-key-sentence { min-height: 2.5rem; }
</style>"""
LESSON_STYLES = """<style>
[data-testid=stMain] [data-testid=stMainBlockContainer] { padding-top: 0.3rem; padding-bottom: 0.5rem; }
[data-testid=stSidebarNavLink][href$='/lessons'] { background: rgba(151, 166, 195, 0.25); }
.st-key-lesson, .st-key-lesson [data-testid=stVerticalBlock] { gap: 0.6rem; }
.st-key-lesson .katex-display { margin: 0 0 1.1rem; }
.st-key-lesson .katex-display .katex { font-size: 1.15rem; }
.st-key-question { padding: 0.6rem 0.9rem; }
.st-key-foot button { min-height: 1.7rem; padding: 0 0.6rem; }
.st-key-foot button p { font-size: 0.9rem; }
.st-key-controls [data-testid=stButtonGroup] button { padding-inline: 0.6rem; }
.st-key-takeaway p, .st-key-question [data-testid=stMarkdown] p { font-size: 1.07rem; line-height: 1.45; }
.st-key-setup p { font-size: 0.95rem; }
.st-key-lesson [data-testid=stAlertContainer] { padding: 0.7rem 0.9rem; }
.st-key-lesson [data-testid=stTable] :is(th, td) { padding: 0.2rem 0.45rem; }
.st-key-lesson [data-testid=stTable] tbody tr > :first-child * { white-space: nowrap; }
.st-key-controls { min-height: 4.5rem; }
.st-key-reset { margin-top: 1.3rem; }
</style>"""


def forget_upload(file: UploadedFile) -> None:
    """Drop Streamlit's own copy of an upload, which it would keep until the tab closes."""
    context = get_script_run_ctx()
    if context and (remove := getattr(context.uploaded_file_mgr, "remove_file", None)):
        remove(context.session_id, file.file_id)


_run_callbacks = SafeSessionState.on_script_will_rerun
_turns: WeakValueDictionary[int, threading.Lock] = WeakValueDictionary()  # one for each tab whose callbacks are running


def _run_callbacks_to_their_end(state: SafeSessionState, *args: Any, **keywords: Any) -> None:
    """Let no later message from the browser cut a widget's callback short, or overtake it.

    Streamlit stops a run at its next use of `st.session_state`, even in a callback. The run that follows takes the
    widget's new value for an old one and does not call back, so the user's change would be lost.
    """
    stop_if_asked = state._yield_callback
    with _turns.setdefault(id(state._state), threading.Lock()):
        stop_if_asked()
        vars(state)["_yield_callback"] = lambda: None
        try:
            _run_callbacks(state, *args, **keywords)
        finally:
            vars(state)["_yield_callback"] = stop_if_asked


SafeSessionState.on_script_will_rerun = _run_callbacks_to_their_end  # type: ignore[method-assign, assignment]
