"""The calibration that Check and Maintain work on, and what they say when they cannot."""

import streamlit as st

from fda_core.project.library import LibraryEntry
from fda_core.report.calibration import presenter_for
from fda_core.ui.screens.calibration_choice import ChosenCalibration, offer_calibration_file, open_box, pick_calibration
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.navigation import next_screen
from fda_core.ui.widgets.question import Places
from fda_core.ui.widgets.text import literal, with_bold_lead

OPEN = "Open a saved calibration"
BUILD = "compare", "Build a calibration"


def send_on(places: Places, reason: str, screen: str, label: str) -> None:
    """Say why the work goes on elsewhere, and lead there."""
    places.answer.info(with_bold_lead(reason))
    with places.next_step:
        next_screen(screen, label)


def say_it_cannot(places: Places, entry: LibraryEntry, cannot_be: str, instead: tuple[str, str]) -> None:
    """For classes or an identity. `instead` is the screen to go to, and its button's label."""
    send_on(places, f"{entry.title} says what a sample is and gives no number, so it cannot be {cannot_be}.", *instead)


def place_to_open(*, has_one: bool) -> Container:
    return st.popover("Open another", icon=":material/folder_open:", type="tertiary") if has_one else st.container()


def choose_numbers(
    places: Places, workspace: Workspace, opened: OpenProject, cannot_be: str, instead: tuple[str, str]
) -> ChosenCalibration | None:
    """Offer to open or pick a calibration. Give it if it predicts numbers, and otherwise say what to do."""
    with places.given:
        with st.container(gap="xsmall"):
            if chosen := pick_calibration(workspace, opened):
                brief = presenter_for(chosen.entry.calibration).brief()
                st.markdown(f"**{literal(chosen.entry.title)}** {literal(brief)}")
        with place_to_open(has_one=chosen is not None):
            if open_box(opened, OPEN):
                st.rerun()
    if chosen is None:
        screen = "data" if opened.is_unused_example else BUILD[0]
        send_on(places, "First open a saved calibration. If you have none yet, build one.", screen, BUILD[1])
    elif not chosen.entry.numbers:
        say_it_cannot(places, chosen.entry, cannot_be, instead)
        return None
    return chosen


def offer_to_save(chosen: ChosenCalibration, *, is_next_step: bool = True) -> None:
    label = "Save the calibration" if chosen.is_current else "Save this earlier calibration"
    offer_calibration_file(chosen, label, key="download_calibration", type="primary" if is_next_step else "secondary")
