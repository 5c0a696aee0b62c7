"""A validation's conclusion, tests and plots, and what goes into its report."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from fda_core._base.display import LONGEST_UNIT, require_unit
from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core.calibration.several import Calibrations
from fda_core.calibration.validation import Validation, conclusion_in_two
from fda_core.io.writing import file_stem
from fda_core.notes.phrases import listed
from fda_core.plots.predictions import residuals_in_order
from fda_core.report import validation as summaries
from fda_core.report.validation_page import validation_report
from fda_core.ui.screens.advice import offer_next_step
from fda_core.ui.screens.calibration_choice import ChosenCalibration
from fda_core.ui.screens.new_spectra import PredictionView, show_prediction_error
from fda_core.ui.screens.validation_samples import Samples, choose_order
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import control, view_control
from fda_core.ui.widgets.outputs import chart, report_download
from fda_core.ui.widgets.question import PLOT_HEIGHT, Places, choose_target
from fda_core.ui.widgets.text import literal, show_notes, with_bold_lead

LONGEST_ENTRY = 120
# The worst first.
VERDICT_BOXES = {"not independent": st.error, "failed": st.error, "inconclusive": st.warning, "passed": st.success}


@dataclass
class ValidationView:
    product: str = ""
    analyst: str = ""
    instrument: str = ""
    units: dict[str, str] = field(default_factory=dict)  # by target, for a calibration that states none
    reference_errors: dict[str, float | None] = field(default_factory=dict)  # by target
    only_independent: bool = False


def _with_units(view: ValidationView, calibrations: Calibrations) -> Calibrations:
    return Calibrations(
        each.shown_as(each.target_unit or view.units.get(target, ""), each.decimals)
        for target, each in calibrations.items()
    )


def _validate(
    workspace: Workspace, level: float, chosen: ChosenCalibration, samples: Samples
) -> dict[str, Validation] | DataError:
    view = workspace.views.get(ValidationView)
    calibrations = chosen.numbers
    options: dict[str, Any] = {
        "references": samples.references,
        "reference_error": {target: error for target in calibrations if (error := view.reference_errors.get(target))},
        "groups": samples.groups,
        "order": samples.answers.order,
        "date_format": samples.answers.date_format,
        "exclude": samples.left_out,
        "only_independent": view.only_independent,
        "skip_unusable": samples.skip_unusable,
    }
    key = chosen.entry.calibration, samples.spectra, key_of([level, options, view.units])
    try:
        with st.spinner("Validating…"):
            return workspace.memos.get(
                "validation", key, lambda: _with_units(view, calibrations).validate(samples.spectra, level, **options)
            )
    except DataError as error:
        return error


def _say_it_is_corrected(chosen: ChosenCalibration) -> None:
    gains = []
    for target, each in chosen.numbers.items():
        if each.correction and not each.correction.refusal:
            errors = each.correction.rmse_before, each.correction.rmse_after
            before, after = (each.display.with_unit(each.display.error(error)) for error in errors)
            gains.append(f"from {before} to {after}" + (f" for {target}" if len(chosen.numbers) > 1 else ""))
    text = (
        f"It is corrected, and now in use as {chosen.entry.title}. With each sample left out in turn, RMSEP went "
        f"{listed(gains)}. These samples made the correction, so validate it on others."
    )
    st.info(with_bold_lead(text))


def _show_evidence(validation: Validation, residuals: go.Figure) -> None:
    st.dataframe(summaries.tests_table(validation), hide_index=True, key="validation_tests")
    st.markdown("  \n".join(f"**{name}:** {literal(text)}" for name, text in summaries.further_figures(validation)))
    st.caption(summaries.STANDING)
    left, right = st.columns(2)
    with left:
        chart(residuals, "residuals_with_limits")
    with right:
        chart(residuals_in_order(validation.check.table, validation.display), "residuals_in_order")
    if len(validation.outliers):
        st.markdown("**Residual outliers**")
        st.dataframe(summaries.residuals_table(validation, validation.outliers), hide_index=True, key="outliers")
    with st.expander("Formulas"):
        st.caption(summaries.SYMBOLS)
        st.markdown("  \n".join(f"**{name}:** {formula}" for name, formula in summaries.FORMULAS.items()))


def _ask_about_target(view: ValidationView, target: str, stated_unit: str) -> None:
    def store_unit(unit: str) -> None:
        require_unit(unit)
        view.units[target] = unit

    control(
        st.text_input,
        literal(f"Unit of {target}"),
        stated_unit or view.units.get(target, ""),
        store_unit,
        key=f"validation unit of {target}",
        max_chars=LONGEST_UNIT,
        disabled=bool(stated_unit),
        help="The calibration states it." if stated_unit else "It only labels the numbers.",
    )
    control(
        st.number_input,
        "Reference method's error",
        view.reference_errors.get(target),
        partial(view.reference_errors.__setitem__, target),
        key=f"reference error of {target}",
        value=None,
        min_value=0.0,
        format="%g",
        placeholder="not known",
        help="The standard deviation of one reference value (SEL), as from the laboratory's blind duplicates.",
    )


def _offer_report(
    view: ValidationView, chosen: ChosenCalibration, samples: Samples, validations: dict[str, Validation], target: str
) -> None:
    for name in "product", "analyst", "instrument":
        view_control(st.text_input, name.capitalize(), view, name, max_chars=LONGEST_ENTRY)
    with st.container(horizontal=True):
        _ask_about_target(view, target, chosen.numbers[target].target_unit)

    def report(warning: str) -> str:
        entered = {"product": view.product, "analyst": view.analyst, "instrument": view.instrument}
        return validation_report(
            validations, calibration_name=chosen.entry.title, spectra_name=samples.name, warning=warning, **entered
        )

    stem = file_stem("validation of", PurePath(chosen.entry.name).stem)
    report_download(report, f"{stem}.html", "Save it, to print", key="download_validation", type="primary")


def _offer_to_leave_out_seen(places: Places, view: ValidationView, validation: Validation) -> bool:
    if validation.is_independent or len(validation.seen) >= validation.check.count:
        return False
    leave_out = partial(setattr, view, "only_independent", True)
    places.next_step.button("Leave out those it has seen", key="leave_out_seen", type="primary", on_click=leave_out)
    return True


def show_validation(
    places: Places, workspace: Workspace, opened: OpenProject, chosen: ChosenCalibration, samples: Samples
) -> None:
    view = workspace.views.get(ValidationView)
    with places.answer:
        found = _validate(workspace, opened.project.recipe.level, chosen, samples)
    validations = {} if isinstance(found, DataError) else found
    with places.given:
        choose_order(samples)
        if view.only_independent or any(each.seen for each in validations.values()):
            view_control(st.toggle, "Only independent samples", view, "only_independent")
    advised = {target: each for target, each in validations.items() if each.is_independent}
    has_step = offer_next_step(places, opened, chosen, samples, advised, "follow_validation")
    if isinstance(found, DataError):
        with places.answer:
            if samples.gave_correction(chosen) and view.only_independent:  # which none of them is any more
                _say_it_is_corrected(chosen)
            else:
                show_prediction_error(workspace.views.get(PredictionView), found)
        return
    worst = min(validations, key=lambda each: list(VERDICT_BOXES).index(validations[each].verdict))
    target = choose_target(places, list(validations), worst)
    has_step = has_step or _offer_to_leave_out_seen(places, view, validations[target])
    look: Any = "secondary" if has_step else "primary"
    with places.next_step, st.popover("Validation report", type=look, key="validation_report"):
        _offer_report(view, chosen, samples, validations, target)
    _show_result(places, chosen, samples, validations, target)


def _show_result(
    places: Places, chosen: ChosenCalibration, samples: Samples, validations: dict[str, Validation], target: str
) -> None:
    validation = validations[target]
    is_just_corrected = samples.gave_correction(chosen) and not validation.is_independent
    verdict, grounds = conclusion_in_two(validation)
    against_reference, residuals = summaries.validation_plots(validation)
    with places.answer:
        with st.container(key="conclusion", gap="xsmall"):
            if is_just_corrected:
                _say_it_is_corrected(chosen)
            else:
                if len(validations) > 1:
                    st.markdown(literal(summaries.verdicts(validations)))
                VERDICT_BOXES[validation.verdict](with_bold_lead(chosen.numbers.about(target, verdict)))
        chart(against_reference.update_layout(height=PLOT_HEIGHT), "against_reference")
    with places.details if is_just_corrected else places.notes, st.container():
        if grounds:
            st.caption(literal(grounds))
        show_notes(validation.notes)
    with places.details:
        if len(validations) > 1:
            st.dataframe(summaries.overview(validations), hide_index=True, key="validations")
        _show_evidence(validation, residuals)
