"""Setting a calibration's specification limits."""

from functools import partial
from typing import Any

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.calibration.number import Calibration
from fda_core.ui.screens.calibration_choice import ChosenCalibration, offer_calibration_file
from fda_core.ui.widgets.controls import control
from fda_core.ui.widgets.download_guard import is_in_error, show_field_error
from fda_core.ui.widgets.text import literal, show_notes

ENDS = ("Lower limit", "Upper limit")
REFUSED = (
    "refused_limits"  # in the session's state: what was typed and why it is not in force, by calibration and target
)


def _choose_for(chosen: ChosenCalibration, calibration: Calibration, number: int) -> bool:
    """Ask for one target's limits, and say whether what the fields show is in force.

    A pair in the wrong order stays in its fields, so that both limits can be moved one after the other.
    """
    refused = st.session_state.setdefault(REFUSED, {})
    which = chosen.label, calibration.target
    shown = refused[which][0] if which in refused else calibration.limits or (None, None)

    def store(end: int, value: float | None) -> None:
        typed[end] = value
        try:
            chosen.owner.project.set_limits(chosen.entry.name, {calibration.target: typed})
            refused.pop(which, None)
        except DataError as error:
            refused[which] = tuple(typed), error.worded_for("screen")

    typed = list(shown)  # shared by the two fields, since one message from the browser may change both
    options: dict[str, Any] = {"value": None, "placeholder": "none", "step": 1.0}
    labels = [literal(f"{end} of {calibration.display.label}") for end in ENDS]
    for end, column in enumerate(st.columns(len(ENDS))):
        with column:
            key = f"limit_{number}_{end}"
            control(st.number_input, labels[end], shown[end], partial(store, end), key=key, **options)
    if which in refused:
        show_field_error(labels[0], refused[which][1])
    show_notes(calibration.limit_notes, warning=True)
    return not any(map(is_in_error, labels))


def choose_limits(chosen: ChosenCalibration) -> None:
    """Offer specification limits, where the calibration predicts a number."""
    if not chosen.entry.numbers:
        return
    with st.popover("Specification limits", icon=":material/rule:", type="tertiary", key="limits"):
        in_force = [_choose_for(chosen, each, number) for number, each in enumerate(chosen.numbers.values())]
        st.caption(
            "A result is **pass** where its interval lies inside the limits, **fail** where it lies outside, and "
            "**retest** where it straddles one or is not to be trusted. Either limit may stay empty."
        )
        offer_calibration_file(chosen, "Save the calibration with these limits", key="download_with_limits")
    if not all(in_force):
        st.badge("Not applied", color="orange", help="Open the limits to see what is wrong with them.")
