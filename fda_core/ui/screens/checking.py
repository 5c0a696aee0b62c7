"""The two questions of the Check screen, and which of them the samples can answer."""

from functools import partial

import streamlit as st

from fda_core.calibration.validation import ENOUGH_SAMPLES
from fda_core.notes.phrases import listed
from fda_core.routine.control_chart.chart import ControlChart
from fda_core.ui.screens.calibration_choice import ChosenCalibration
from fda_core.ui.screens.control_chart import find_charts, show_control_chart
from fda_core.ui.screens.correction import show_correction
from fda_core.ui.screens.new_spectra import choose_spectra
from fda_core.ui.screens.validation import show_validation
from fda_core.ui.screens.validation_samples import choose_samples
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.question import Places, ask, choose_question
from fda_core.ui.widgets.text import with_bold_lead

QUESTIONS = {"validation": "Is it accurate on new samples?", "chart": "Has it drifted?"}
WHAT_TO_GIVE = {
    "validation": f"Give {ENOUGH_SAMPLES} or more samples that the calibration has not seen, with reference values. "
    "You get a verdict, a correction if one is called for, and a report to print.",
    "chart": "Give the runs of a check sample, or routine samples with reference values. You get a control chart, "
    "and what to do about it. A check sample needs no reference value.",
}
CANNOT_CHECK = (
    "validated, charted or corrected here. Give Predict samples with their labels, and it counts how many are right"
)


def show_checks(places: Places, workspace: Workspace, opened: OpenProject, chosen: ChosenCalibration) -> None:
    with places.given:
        box, aside = st.container(gap="xsmall"), st.container()
    with box:
        new = choose_spectra(workspace, chosen, aside)
    if new is None:
        places.answer.info(with_bold_lead(WHAT_TO_GIVE[choose_question(places, QUESTIONS, "validation")]))
        show_correction(places, opened, chosen, None, by_hand=False)
        return
    with places.details:
        samples = choose_samples(workspace, opened, chosen, new)
    own = places.details.container()  # above the evidence, which is long
    found = find_charts(workspace, chosen, samples)
    charts = [each for each in found.values() if isinstance(each, ControlChart)]
    is_one_sample = bool(samples.answers.check_sample) or any(each.samples == 1 for each in charts)
    can_validate = bool(samples.references) and not is_one_sample
    likely = "chart" if is_one_sample or (charts and not can_validate) else "validation"
    if choose_question(places, QUESTIONS, likely) == "chart":
        show_control_chart(places, opened, chosen, samples, found)
    elif can_validate:
        show_validation(places, workspace, opened, chosen, samples)
    else:
        _say_why_no_validation(places, chosen, is_one_sample)
    show_correction(places._replace(details=own), opened, chosen, samples, by_hand=can_validate)


def _say_why_no_validation(places: Places, chosen: ChosenCalibration, is_one_sample: bool) -> None:
    reason = (
        "These are the runs of one check sample. They can show a drift, but not how accurate the calibration is."
        if is_one_sample
        else f"These spectra have no reference values of {listed(list(chosen.numbers))}. Add a file of them under "
        "“Files”, or choose their column below. The runs of a check sample need none to show a drift."
    )
    places.answer.info(with_bold_lead(reason))
    places.next_step.button(
        "See whether it has drifted", key="ask_chart", type="primary", on_click=partial(ask, "chart")
    )
