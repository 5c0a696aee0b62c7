"""The second half of the Predict screen: new spectra, their predictions, and the check against reference values."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from fda_core.calibration import Check, UnusableSpectrum
from fda_core.calibration.checking import CHECK_FIGURES, numeric_columns, reference_column
from fda_core.errors import DataError
from fda_core.plots import new_spectra as plots
from fda_core.report import Origin, prediction_script, predictions_table, summaries
from fda_core.spectra import Spectra
from fda_core.ui.calibration_view import Desk, Held, report_of
from fda_core.ui.hand_over import file_download, show_code, upload_origin
from fda_core.ui.text import counted, literal, show_error, show_notes
from fda_core.ui.upload import spectra_upload
from fda_core.ui.widgets import bound, chart, csv_download
from fda_core.ui.workspace import Workspace
from fda_core.validation.partition import replicate_column, target_values

NUMBERS = ("prediction", "lower", "upper", "reference", "residual")
NAMED = 4


@dataclass
class Predicting:
    percent: float = 95.0
    use_test_rows: bool = False
    skip_unusable: bool = False
    reference: str | None = None
    set_up_for: tuple[Spectra, str] | None = None  # the spectra and target that the two above belong to
    uploaded: Spectra | None = None
    problem: str = ""


class NewSpectra(NamedTuple):
    spectra: Spectra
    likely_groups: tuple[str, ...]
    origin: Origin | None  # None for the test rows


def choose_spectra(workspace: Workspace, held: Held | None) -> NewSpectra | None:
    state, upload = workspace.part(Predicting), spectra_upload("predict", "New spectra", test_set=False)
    if upload.reading and upload.reading.spectra is not state.uploaded:
        state.uploaded, state.use_test_rows = upload.reading.spectra, False
    if held and held.making and len((study := held.making.comparison.study).rows.test):
        label = f"Or try the {counted(len(study.rows.test), 'test row')}, which this calibration has not seen"
        if bound(st.toggle, label, state, "use_test_rows"):
            spectra = workspace.memo("test spectra", study, lambda: study.spectra[study.rows.test])
            return NewSpectra(spectra, () if study.groups is None else (study.groups,), None)
    if upload.reading and upload.accepted:
        return NewSpectra(upload.reading.spectra, upload.reading.group_columns, upload_origin(upload.accepted))
    return None


def _settings(state: Predicting, spectra: Spectra, target: str) -> None:
    if state.set_up_for != (spectra, target):
        state.set_up_for, state.reference = (spectra, target), reference_column(spectra, target)
        state.skip_unusable, state.problem = False, ""
    level, reference, _ = st.columns([1, 1, 2])
    with level:
        meaning = "This share of new samples like the training ones have their true value inside the interval."
        limits: dict[str, Any] = {"min_value": 50.0, "max_value": 99.9, "step": 1.0, "format": "%g"}
        bound(st.number_input, "Interval level (%)", state, "percent", help=meaning, **limits)
    if columns := numeric_columns(spectra):
        with reference:
            bound(st.selectbox, "Reference values", state, "reference", options=columns, index=None, placeholder="none")


def _predict(workspace: Workspace, state: Predicting, held: Held, spectra: Spectra) -> pd.DataFrame | None:
    level, skip = round(state.percent / 100, 6), state.skip_unusable
    try:
        with st.spinner("Predicting…"):
            return workspace.memo(
                "predictions",
                (held.calibration, spectra, level, skip),
                lambda: held.calibration.predict(spectra, level, skip_unusable=skip, warn=False),
            )
    except DataError as error:
        show_error(error)
        if isinstance(error, UnusableSpectrum):
            st.button(
                "Leave out such spectra", key="skip_unusable", on_click=setattr, args=(state, "skip_unusable", True)
            )
    return None


def _verdict(table: pd.DataFrame) -> str:
    doubts = table["reason"][~table["in_domain"].to_numpy()]
    lines = [f"- {literal(f'Sample {sample}: {reason}')}" for sample, reason in doubts.iloc[:NAMED].items()]
    more = [f"- The table gives the reasons for the other {len(doubts) - NAMED:,}."] * (len(doubts) > NAMED)
    return "\n".join([summaries.domain_sentence(table), *lines, *more])


def show_predictions(workspace: Workspace, held: Held, new: NewSpectra) -> None:
    state, calibration = workspace.part(Predicting), held.calibration
    _settings(state, new.spectra, calibration.target)
    with st.container():
        table = _predict(workspace, state, held, new.spectra)
    if table is None:
        return
    check = None if state.reference is None else Check.of(table, target_values(new.spectra, state.reference))
    exported = predictions_table(check.table if check else table)
    with st.container(key="verdict"):
        (st.success if table["in_domain"].all() else st.warning)(_verdict(table))
        show_notes(table.attrs["notes"], warning=True)
    chart(plots.predictions_in_order(table, calibration.target, calibration.target_range), "predictions")
    columns = {name: st.column_config.NumberColumn(format="%.5g", width=78) for name in NUMBERS}
    columns |= {name: st.column_config.Column(width=78) for name in ("in_domain", "covered")}
    columns["reason"] = st.column_config.Column(width="large")
    shown = exported.drop(columns="level").rename_axis("sample").reset_index()
    shown = shown[[*shown.columns.drop("reason"), "reason"]].astype({"sample": str})
    st.dataframe(shown, hide_index=True, column_config=columns, placeholder="–", key="prediction_table")
    with st.container(horizontal=True):
        csv_download("Predictions", lambda: exported, "predictions.csv", key="download_predictions", type="primary")
        file_download(
            "Report with these predictions",
            lambda: report_of(held, check or table),
            "predictions.html",
            "text/html",
            key="download_prediction_report",
        )
    if new.origin:
        with st.expander("Get the code"):
            st.caption("Save the calibration beside the spectra first.")
            level = table.attrs["level"]
            script = prediction_script(held.file_name, new.origin, level, state.reference, state.skip_unusable)
            show_code(script, "run_prediction.py", "prediction_code")
    if check and check.count:
        _show_check(check, calibration.target, flattered=held.corrected_on is new.spectra)
        _offer_correction(workspace.part(Desk), state, held, new)


def _show_check(check: Check, target: str, *, flattered: bool) -> None:
    st.subheader(f"4. Against {counted(check.count, 'reference value')}", anchor=False)
    with st.container(horizontal=True, key="check"):
        for figure, value in zip(CHECK_FIGURES.values(), summaries.check_figures(check).values(), strict=True):
            label = "RMSEP, new spectra" if figure.label == "RMSEP" else figure.label
            st.metric(label, value, help=f"{figure.formula}. {figure.meaning}")
    if flattered:
        st.warning("The correction was fitted on these very spectra, which flatters these figures.")
    left, right = st.columns(2)
    with left:
        chart(plots.against_reference(check.table, target), "against_reference")
    with right:
        chart(plots.residuals_in_order(check.table), "residuals_in_order")


def _offer_correction(desk: Desk, state: Predicting, held: Held, new: NewSpectra) -> None:
    def correct(slope: bool) -> None:
        try:
            groups = replicate_column(new.spectra, new.likely_groups, str(state.reference))
            corrected = held.calibration.corrected(
                new.spectra, slope=slope, target=state.reference, groups=groups, skip_unusable=state.skip_unusable
            )
        except DataError as error:
            state.problem = str(error)
        else:
            state.problem = ""
            desk.correct(corrected, new.spectra)

    st.caption(
        "If the instrument has drifted, a straight line fitted to these reference values can correct every later "
        "prediction. It is fitted on all these spectra, in the domain or not, and stored with the calibration, so save "
        "that again afterwards."
    )
    with st.container(horizontal=True):
        st.button("Correct slope and bias", key="correct_slope", on_click=correct, args=(True,))
        st.button("Correct the bias only", key="correct_bias", on_click=correct, args=(False,))
    if state.problem:
        show_error(state.problem)
    elif correction := held.calibration.correction:
        st.info(literal(correction.describe()))
        if correction.rmse_after >= correction.rmse_before:
            st.warning("This correction does not lower the error. The calibration is better without it.")
