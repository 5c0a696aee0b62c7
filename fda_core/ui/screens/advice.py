"""The one click that follows the advice of a validation or a control chart."""

from collections.abc import Callable, Sequence

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.calibration.advice import Advised
from fda_core.calibration.several import Calibrations
from fda_core.ui.screens.calibration_choice import ChosenCalibration, use
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.navigation import link
from fda_core.ui.widgets.text import show_error

NEXT_STEPS = {
    "transfer": ("maintain", "Move the calibration"),
    "new samples": ("maintain", "Add samples and fit again"),
}


def keep_corrected(opened: OpenProject, chosen: ChosenCalibration, correct: Callable[[], Calibrations]) -> bool:
    """Add the corrected calibration and use it, or show why that cannot be done."""
    try:
        use(opened, opened.project.library.add_corrected(chosen.entry_for(opened), correct()))
    except DataError as error:
        show_error(error)
        return False
    return True


def offer_to_follow(opened: OpenProject, chosen: ChosenCalibration, results: Sequence[Advised], key: str) -> None:
    """Offer the corrections that these results call for, one a target, or else the screen of their remedy."""
    with st.container():
        if due := [each for each in results if each.correct]:
            label = f"Make this {due[0].remedy}" if len(due) == 1 else f"Make these {len(due)} corrections"
            if st.button(label, key=key, type="primary") and keep_corrected(
                opened, chosen, lambda: chosen.numbers.replaced(*(each.corrected() for each in due))
            ):
                st.rerun()
        elif remedy := next((each.remedy for each in results if each.remedy in NEXT_STEPS), None):
            link(*NEXT_STEPS[remedy])
