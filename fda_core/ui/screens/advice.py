"""The one click that follows the advice of a validation or a control chart."""

from collections.abc import Callable, Mapping

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.calibration.advice import Advised
from fda_core.calibration.several import Calibrations
from fda_core.ui.screens.calibration_choice import ChosenCalibration, use
from fda_core.ui.screens.in_use import offer_to_save
from fda_core.ui.screens.validation_samples import Samples
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.navigation import open_screen
from fda_core.ui.widgets.question import Places
from fda_core.ui.widgets.text import literal, show_error

ON_MAINTAIN = {  # by remedy: the question there, and the button that leads to it
    "transfer": ("instrument", "Move the calibration"),
    "new samples": ("samples", "Add samples and fit again"),
}


def keep_corrected(
    opened: OpenProject, chosen: ChosenCalibration, samples: Samples, correct: Callable[[], Calibrations]
) -> bool:
    """Add the corrected calibration and use it, or show why that cannot be done."""
    try:
        entry = opened.project.library.add_corrected(chosen.entry_for(opened), correct())
    except DataError as error:
        show_error(error)
        return False
    use(opened, entry)
    samples.answers.corrected = entry.first_name
    return True


def offer_next_step(
    places: Places,
    opened: OpenProject,
    chosen: ChosenCalibration,
    samples: Samples,
    results: Mapping[str, Advised],
    key: str,
) -> bool:
    """Offer the corrections that the targets' results call for, or else to save one just made, or else Maintain.

    Return whether there was anything to offer.
    """
    if due := {target: each for target, each in results.items() if each.correct}:
        (target, first), *others = due.items()
        label = f"Make this {first.remedy}" if len(chosen.numbers) == 1 else f"Correct {target}"
        if places.next_step.button(
            literal(f"Correct {len(due)} targets" if others else label), key=key, type="primary"
        ):
            corrected = (each.corrected() for each in due.values())
            with places.answer:
                if keep_corrected(opened, chosen, samples, lambda: chosen.numbers.replaced(*corrected)):
                    st.rerun()
    elif samples.gave_correction(chosen):
        with places.next_step:
            offer_to_save(chosen)
    elif remedy := next((each.remedy for each in results.values() if each.remedy in ON_MAINTAIN), None):
        question, label = ON_MAINTAIN[remedy]
        if places.next_step.button(label, key="go_to_maintain", type="primary", icon=":material/arrow_forward:"):
            open_screen("maintain", {"question": question})
    else:
        return False
    return True
