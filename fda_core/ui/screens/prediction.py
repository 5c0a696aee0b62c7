"""The predictions of new spectra, by any kind of calibration: the verdict, the table, and one target in detail."""

from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core.calibration.base import BaseCalibration, TargetCalibration
from fda_core.calibration.intervals import percent
from fda_core.calibration.limits import FAIL, PASS, RETEST
from fda_core.calibration.predictions import Predictions
from fda_core.calibration.record import averaging_note
from fda_core.io.writing import file_stem
from fda_core.notes import Note, with_code
from fda_core.notes.classes import labels_conflict
from fda_core.plots.diagnosis import diagnosis_plot
from fda_core.plots.style import GREEN, ORANGE, VERMILION, translucent
from fda_core.report.calibration import presenter_for
from fda_core.report.calibration.presenter import TargetPresenter, Verdict
from fda_core.report.script import prediction_script
from fda_core.report.tables import unused_name
from fda_core.spectra import Spectra
from fda_core.ui.screens.calibration import (
    choose_in_use,
    offer_report,
    show_figures,
    show_notes_and_files,
    table_height,
)
from fda_core.ui.screens.calibration_choice import ChosenCalibration, warn_if_stale
from fda_core.ui.screens.export import offer_exports
from fda_core.ui.screens.new_spectra import (
    NewSpectra,
    PredictionView,
    choose_settings,
    choose_spectra,
    level_of,
    show_prediction_error,
)
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import control, view_control
from fda_core.ui.widgets.navigation import answer, link, next_screen, open_screen
from fda_core.ui.widgets.outputs import chart, csv_download, downloads_marked, excel_download, show_blocks, show_code
from fda_core.ui.widgets.text import literal, show_notes

MOST_OFFERED = 1000  # spectra in the list to diagnose
RESULT_COLORS = {PASS: translucent(GREEN, 0.2), FAIL: translucent(VERMILION, 0.55), RETEST: translucent(ORANGE, 0.15)}
MOST_COLORED_CELLS = 30_000  # colouring is slow
ROWS_IN_VIEW = 7  # of the table, under the verdict
ROWS_FOR_A_MESSAGE = 2
FEWEST_ROWS = 3


class PredictionPlaces(NamedTuple):
    next_step: Container
    answer: Container
    toolbar: Container  # under the answer, for settings and further downloads


def use_calibration(workspace: Workspace, opened: OpenProject, next_step: Container) -> None:
    """Draw the calibration and the box for spectra side by side, and below them whatever there is to tell."""
    for_calibration, for_spectra = st.columns(2, gap="medium")
    for_answer = answer()
    toolbar = st.container(horizontal=True, vertical_alignment="center", key="toolbar")
    with for_calibration, st.container(gap="xsmall"):
        chosen = choose_in_use(workspace, opened)
    with for_spectra, st.container(gap="xsmall"):
        new = choose_spectra(workspace, chosen, toolbar, on_predict=True)
    if chosen is None:
        for_answer.info("Open a saved calibration, and drop new spectra beside it. Their results show here.")
        with next_step:
            next_screen("data" if opened.is_unused_example else "compare", "Build a calibration")
        return
    with for_answer:
        warn_if_stale(chosen, opened)
    if new:
        with downloads_marked(is_current=chosen.is_current):
            _show_predictions(workspace, opened, chosen, new, PredictionPlaces(next_step, for_answer, toolbar))
        with st.expander("About this calibration", key="about_calibration"):
            show_figures(chosen)
            show_notes_and_files(opened, chosen, None)
    else:
        with for_answer:
            show_figures(chosen)
            show_notes(presenter_for(chosen.entry.calibration).level_notes(level_of(opened, chosen)))
        toolbar.caption(_how_to_go_on(chosen))
        show_notes_and_files(opened, chosen, next_step)
    if chosen.entry.numbers and toolbar.button("Control chart", key="go_to_chart", icon=":material/monitoring:"):
        open_screen("check", {"question": "chart"})
    with toolbar:
        offer_exports(chosen, level_of(opened, chosen))


def _how_to_go_on(chosen: ChosenCalibration) -> str:
    calibration = chosen.entry.calibration
    known = presenter_for(calibration).references
    text = f"Drop new spectra above. If their file holds {known} too, the errors are shown."
    if chosen.entry.comparisons and not any(record.test_rows for record in calibration.records):
        text += " None at hand? Fit on **The calibration set only**, and try the validation set."
    return text


def _show_predictions(
    workspace: Workspace, opened: OpenProject, chosen: ChosenCalibration, new: NewSpectra, places: PredictionPlaces
) -> None:
    view = workspace.views.get(PredictionView)
    calibration = chosen.entry.calibration
    with places.toolbar, st.popover("Settings", icon=":material/tune:", key="prediction_settings"):
        choose_settings(view, opened, new, chosen, on_predict=True)
    level = level_of(opened, chosen)
    warnings: list[Note] = []
    with places.answer:
        try:
            if average_by := view.average_by:
                scans = new.spectra
                means = workspace.memos.get(
                    "means", (scans, average_by, view.about), lambda: calibration.averaged(scans, average_by)
                )
                new = new._replace(spectra=means, name=f"{PurePath(new.name).stem}, averaged")
                st.caption(f"{literal(averaging_note(means, calibration.records))} To change that, use **Settings**.")
                warnings += with_code(means.notes, labels_conflict)
            predictions = _predict(workspace, calibration, new.spectra, level).with_unread(dict(new.unread))
        except DataError as error:
            show_prediction_error(view, error)
            return

    presenter = presenter_for(calibration)
    check_lines = presenter.check_lines(predictions)  # the notes on a check stand beside its figures
    warnings += [*predictions.notes, *([] if check_lines else predictions.check_notes)]
    targets = list(calibration.by_target)
    if view.in_detail not in targets:
        view.in_detail = targets[0]
    messages = warnings, average_by, chosen.needs_warning, check_lines and predictions.check_notes
    rows = max(ROWS_IN_VIEW - ROWS_FOR_A_MESSAGE * sum(map(bool, messages)), FEWEST_ROWS)
    with places.answer:
        _show_verdict(presenter.verdict(predictions), warnings)
        if len(targets) > 1:
            _show_table(presenter.reader_table(predictions), "all_predictions", rows)
    _downloads(chosen, new, predictions, places)
    if check_lines:
        _show_checks(check_lines, predictions)
    if len(targets) > 1:
        st.caption(f"± is half the width of the {percent(level)} interval. The files have both its ends.")
        view_control(st.selectbox, "One target in detail", view, "in_detail", options=targets, width=300)
    of_target = predictions.only(view.in_detail)
    details = presenter_for(calibration.by_target[view.in_detail]).details(
        of_target, with_distances=view.with_distances
    )
    with st.container() if len(targets) > 1 else places.answer:
        _show_table(details, "prediction_table", rows)
    _show_details(view, of_target, new, level)
    _show_script(view, chosen, new, predictions, level)


def _predict(workspace: Workspace, calibration: BaseCalibration, spectra: Spectra, level: float) -> Predictions:
    view = workspace.views.get(PredictionView)
    skip, references = view.skip_unusable, dict(view.references)
    key = calibration, spectra, level, skip
    with st.spinner("Predicting…"):
        table = workspace.memos.get(
            "predictions", key, lambda: calibration.predict(spectra, level, skip_unusable=skip, warn=False)
        )
        return workspace.memos.get(
            "checks", (key, key_of(references)), lambda: Predictions.of(calibration, table).checked(spectra, references)
        )


def _show_verdict(verdict: Verdict, notes: list[Note]) -> None:
    box = {"good": st.success, "doubtful": st.warning, "bad": st.error}[verdict.tone]
    results = [f"**{literal(verdict.results)}**"] if verdict.results else []
    with st.container(key="verdict", gap="xsmall"):
        box("  \n".join([*results, *map(literal, verdict.lines)]))
        show_notes(notes, warning=True)


def _result_look(result: object) -> str:
    return f"background-color: {RESULT_COLORS[str(result)]}"


def _show_table(table: pd.DataFrame, key: str, most_rows: int) -> None:
    decimals = table.attrs.get("decimals", {})
    columns: dict[str, Any] = {
        name: st.column_config.NumberColumn(format=f"%.{count}f") for name, count in decimals.items()
    }
    columns[table.columns[-1]] = st.column_config.Column(width="large")  # the reasons
    results = [name for name in table.columns[1:] if table[name].isin(RESULT_COLORS).all()]
    shown: Any = table
    if results and table.size <= MOST_COLORED_CELLS:
        shown = table.style.map(_result_look, subset=results).format(na_rep="–")
    height = table_height(len(table), most_rows)
    st.dataframe(shown, hide_index=True, column_config=columns, placeholder="–", height=height, key=key)


def _show_details(view: PredictionView, predictions: Predictions, new: NewSpectra, level: float) -> None:
    """Draw what follows the table of one target."""
    presenter = presenter_for(predictions.calibration.by_target[view.in_detail])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(f"Of {new.name}. {presenter.details_caption(predictions)}".strip()), width="stretch")
        if presenter.distances_meaning:
            view_control(st.toggle, "Show T² and Q", view, "with_distances", help=presenter.distances_meaning)
    _show_diagnosis(view, presenter, predictions, new.spectra, level)
    show_blocks(presenter.prediction_plots(predictions, _choose_column(view, new)))


def _choose_column(view: PredictionView, new: NewSpectra) -> pd.Series | None:
    """Ask what to plot the results against. The ids are offered too, since they are often times."""
    samples = new.spectra.samples
    ids = unused_name("sample id", samples)
    columns = [*(name for name, column in samples.items() if column.count()), ids]
    if view.plotted_against not in columns:
        view.plotted_against = None
    offered: dict[str, Any] = {"options": columns, "index": None, "placeholder": "a column, such as time", "width": 300}
    chosen = view_control(st.selectbox, "Plot the results against", view, "plotted_against", **offered)
    if chosen is None:
        return None
    column = samples.index.to_series(name=ids) if chosen == ids else samples[chosen]
    return column.reset_index(drop=True).reindex(range(len(samples) + len(new.unread)))


def _show_diagnosis(
    view: PredictionView,
    presenter: TargetPresenter[TargetCalibration],
    predictions: Predictions,
    spectra: Spectra,
    level: float,
) -> None:
    names = presenter.to_diagnose(predictions)
    positions = list(names)[:MOST_OFFERED]
    if not positions:
        return
    position = view.diagnosed if view.diagnosed in positions else positions[0]
    with st.expander(f"See a spectrum against {presenter.compared_with}", key="diagnosis_section"):
        offered: dict[str, Any] = {"options": positions, "format_func": names.get, "width": 400}
        control(
            st.selectbox,
            "Sample, the most unusual first",
            position,
            partial(setattr, view, "diagnosed"),
            key="diagnosed",
            **offered,
        )
        if lines := presenter.diagnosis_lines(presenter.table_of(predictions).iloc[position]):
            st.markdown("  \n".join(map(literal, lines)), help=presenter.distances_meaning)
        diagnosis = presenter.calibration.diagnose(spectra, position, level)
        chart(diagnosis_plot(diagnosis), "diagnosis", diagnosis.table.reset_index)


def _show_checks(lines: list[str], predictions: Predictions) -> None:
    with st.container(key="check"):
        st.markdown("  \n".join(map(literal, lines)))
        show_notes(predictions.check_notes, warning=True)
        link("check", "Validate or correct the calibration with them", parameters={"question": "validation"})


def _downloads(chosen: ChosenCalibration, new: NewSpectra, predictions: Predictions, places: PredictionPlaces) -> None:
    stem = file_stem(PurePath(new.name).stem, "by", PurePath(chosen.entry.name).stem)
    table = partial(presenter_for(predictions.calibration).file_table, predictions)
    with places.next_step:
        csv_download("Predictions as CSV", table, f"{stem}.csv", key="download_predictions", type="primary")
    with places.toolbar:
        excel_download("For Excel", table, f"{stem}.xlsx", key="download_workbook")
        offer_report(chosen, stem, "download_prediction_report", predictions)


def _show_script(
    view: PredictionView, chosen: ChosenCalibration, new: NewSpectra, predictions: Predictions, level: float
) -> None:
    if new.origin is None:
        return
    presenter, name = presenter_for(predictions.calibration), chosen.entry.name
    references, limits = presenter.as_given(view.references), presenter.as_given(predictions.limits)
    with st.expander("Get the code"):
        st.caption(f"Save the calibration beside the spectra first, as {literal(name)}.")
        script = prediction_script(name, new.origin, level, references, view.skip_unusable, view.average_by, limits)
        show_code(script, "run_prediction.py", "prediction_code")
