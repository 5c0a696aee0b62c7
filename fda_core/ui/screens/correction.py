"""The slope and bias correction that reference values may call for."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.calibration.several import Calibrations
from fda_core.report.calibration.number import SeveralNumbersPresenter
from fda_core.samples.names import rows_named
from fda_core.ui.screens.advice import keep_corrected
from fda_core.ui.screens.calibration import offer_report, offer_uncorrected
from fda_core.ui.screens.calibration_choice import ChosenCalibration
from fda_core.ui.screens.in_use import offer_to_save
from fda_core.ui.screens.validation_samples import Samples
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.question import Places
from fda_core.ui.widgets.text import literal, show_error, show_notes


def show_correction(
    places: Places, opened: OpenProject, chosen: ChosenCalibration, samples: Samples | None, *, by_hand: bool
) -> None:
    """Say what correction the calibration has, and with `by_hand` offer one of the user's own choice."""
    with places.notes, st.container():
        if chosen.entry.is_corrected:
            is_answer = samples is not None and samples.gave_correction(chosen)
            st.caption(literal(" ".join(SeveralNumbersPresenter(chosen.numbers).corrections())))
            with st.container(horizontal=True):
                offer_uncorrected(opened, chosen)
                if not is_answer:
                    offer_to_save(chosen, is_next_step=False)
                offer_report(chosen, PurePath(chosen.entry.name).stem, "download_report")
            st.caption(literal(chosen.entry.calibration.discloses))
    if samples and by_hand:
        with places.details, st.expander("Correct slope or bias yourself", key="own_correction"):
            _offer_correction(opened, chosen, samples)


def _offer_correction(opened: OpenProject, chosen: ChosenCalibration, samples: Samples) -> None:
    original = chosen.numbers
    for_each = " Each target with reference values gets its own line, if it needs one." if len(original) > 1 else ""
    st.caption(
        "This fits a line to the reference values, but for those under “Leave out”. It gives a second calibration "
        f"with a name of its own, and the first one stays.{for_each}"
    )
    with st.container(horizontal=True):
        with_slope = st.button("Correct slope and bias", key="correct_slope")
        bias_only = st.button("Correct the bias only", key="correct_bias")
    if not with_slope and not bias_only:
        return

    def corrected(even_if_not_needed: bool) -> Calibrations:
        spectra = samples.spectra[~rows_named(samples.spectra, samples.left_out)]
        return original.corrected(
            original.averaged(spectra, samples.average_by) if samples.average_by else spectra,
            references=samples.references,
            warn=False,
            slope=with_slope,
            groups=None if samples.average_by else samples.groups,
            skip_unusable=samples.skip_unusable,
            even_if_not_needed=even_if_not_needed,
        )

    def insist() -> None:
        keep_corrected(opened, chosen, samples, partial(corrected, even_if_not_needed=True))

    try:
        calibration = corrected(even_if_not_needed=False)
    except DataError as error:
        show_error(error)
        return
    if refusal := calibration.refusal_since(original):
        show_notes([refusal.worded_for("screen")])
        st.button("Correct it all the same", key="correct_anyway", on_click=insist)
    elif keep_corrected(opened, chosen, samples, lambda: calibration):
        st.rerun()
