import threading
from types import SimpleNamespace

from streamlit.runtime.state import SafeSessionState
from streamlit.testing.v1 import AppTest

import fda_core.ui.server.streamlit_internals  # noqa: F401


def a_message_arrives_while_a_change_is_taken():
    import streamlit as st
    from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx

    from fda_core.ui.widgets.controls import control

    def store(value):
        get_script_run_ctx().script_requests.request_rerun(RerunData())
        st.session_state["stored"] = value

    control(
        st.radio, "Example", st.session_state.get("stored", "meat"), store, key="example", options=["meat", "peach"]
    )


def test_a_change_is_kept_though_another_message_follows_at_once():
    app = AppTest.from_function(a_message_arrives_while_a_change_is_taken, default_timeout=30).run()
    app.radio[0].set_value("peach").run()
    assert app.session_state["stored"] == app.radio[0].value == "peach"


def test_the_next_run_waits_for_the_callbacks_of_its_own_tab_alone():
    events = []

    def next_run(state, name):
        return threading.Thread(target=SafeSessionState(state, lambda: None).on_script_will_rerun, args=(name,))

    def call_back(name, **replays):
        if name == "first":
            same_tab.start()
            other_tab.start()
            other_tab.join(30)
            same_tab.join(0.2)
        events.append(name)

    state = SimpleNamespace(on_script_will_rerun=call_back)
    same_tab = next_run(state, "same tab")
    other_tab = next_run(SimpleNamespace(on_script_will_rerun=call_back), "other tab")
    SafeSessionState(state, lambda: None).on_script_will_rerun("first")
    same_tab.join(30)
    assert events == ["other tab", "first", "same tab"]
