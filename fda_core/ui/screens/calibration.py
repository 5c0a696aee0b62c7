"""What a calibration is, how well it did, and its downloads."""

from contextlib import nullcontext
from functools import partial
from pathlib import PurePath
from typing import Any, Literal

import streamlit as st

from fda_core.calibration.base import SUFFIX, TargetCalibration
from fda_core.calibration.predictions import Predictions
from fda_core.io.writing import file_stem
from fda_core.project.origin import Origin
from fda_core.report.calibration import presenter_for
from fda_core.report.calibration.presenter import CalibrationPresenter
from fda_core.report.document import entry_report
from fda_core.report.exports import headed
from fda_core.report.script import entry_script
from fda_core.report.weights import is_linear, linear_weights
from fda_core.ui.screens.calibration_choice import (
    CalibrationView,
    ChosenCalibration,
    calibration_in_use,
    choose_among,
    delete,
    offer_calibration_file,
    open_box,
    rename,
    use,
)
from fda_core.ui.screens.specification import choose_limits
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.visitor import current_workspace
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import control, view_control
from fda_core.ui.widgets.download_guard import is_in_error
from fda_core.ui.widgets.outputs import csv_download, downloads_marked, report_download, show_code, show_metrics
from fda_core.ui.widgets.text import literal, show_notes

ROW_PIXELS = 35


def _origin(chosen: ChosenCalibration) -> Origin | None:
    judged = next(iter(chosen.entry.comparisons.values()), None)
    return chosen.owner.origin_for_script(judged) if judged else None


def offer_report(chosen: ChosenCalibration, stem: str, key: str, predictions: Predictions | None = None) -> None:
    report = partial(entry_report, chosen.entry, _origin(chosen), chosen.owner.project.recipe, predictions)
    report_download(report, f"{stem}.html", key=key)


def choose_in_use(workspace: Workspace, opened: OpenProject) -> ChosenCalibration | None:
    """Say which calibration predicts and what an operator must know of it, with the means to change that."""
    label = f"A saved calibration ({SUFFIX})"
    if calibration_in_use(workspace, opened) is None:
        if open_box(opened, label):
            st.rerun()
        return choose_among(workspace, opened)
    in_brief = st.container(gap="xsmall")
    tools = st.container(horizontal=True, vertical_alignment="center", gap="small")
    if open_box(opened, label, tools.popover("Open another", icon=":material/folder_open:", type="tertiary")):
        st.rerun()
    with in_brief:
        chosen = choose_among(workspace, opened)
        if chosen is None:  # deleted in another tab
            return None
        brief = presenter_for(chosen.entry.calibration).brief()
        st.markdown(f"**{literal(chosen.entry.title)}** {literal(brief)}")
    with tools:
        _offer_renaming(workspace, chosen)
        choose_limits(chosen)
    return chosen


def _offer_renaming(workspace: Workspace, chosen: ChosenCalibration) -> None:
    with st.popover("Rename", icon=":material/edit:", type="tertiary", key="renaming"):
        store = partial(rename, workspace, chosen)
        name, title = chosen.entry.calibration.name, chosen.entry.title  # the title may add "corrected", for one
        control(
            st.text_input, "Name of the calibration", name, store, key="calibration_name", placeholder=title, width=400
        )
        offer_calibration_file(chosen, "Save it under this name", key="download_with_name")
    if is_in_error("Name of the calibration"):
        st.badge("Not renamed", color="orange", help="Open **Rename** to see what is wrong with the name.")


def _presenter(chosen: ChosenCalibration) -> CalibrationPresenter[Any]:
    first, *others = chosen.entry.calibration.by_target.values()
    return presenter_for(chosen.entry.calibration if others else first)


def show_figures(chosen: ChosenCalibration) -> None:
    """Say what a calibration is, and how well it did."""
    presenter = _presenter(chosen)
    with st.container(border=True, key="calibration"):
        st.markdown(f"It {literal(presenter.introduction())}")
        if (overview := presenter.overview()) is not None:
            st.dataframe(overview, hide_index=True, key="calibrations", height=table_height(len(overview), 5))
        if metrics := presenter.metrics():
            with st.container(horizontal=True):
                show_metrics(metrics)
        st.caption(literal(" ".join(presenter.evidence())))


def table_height(rows: int, most: int) -> int | Literal["content"]:
    """Give the height of a table that scrolls once it has more than `most` rows."""
    return "content" if rows <= most else ROW_PIXELS * (most + 1)


def show_notes_and_files(opened: OpenProject, chosen: ChosenCalibration, place_to_save: Container | None) -> None:
    """Draw all that follows `show_figures`."""
    entry, presenter = chosen.entry, _presenter(chosen)
    first, *others = entry.calibration.by_target.values()
    with downloads_marked(is_current=chosen.is_current):
        with st.container():
            show_notes(presenter.notes())
            show_notes(presenter.changes())
        with st.container(horizontal=True):
            offer_files(chosen, place_to_save)
            if not others:
                _offer_weights(chosen, first.target)
            if entry.is_corrected:
                offer_uncorrected(opened, chosen)
        st.caption(literal(entry.calibration.discloses))
        with st.expander("Details, and the code" if entry.comparisons else "Details"):
            if others:
                _show_one_of_several(opened, chosen)
            else:
                _show_facts(first)
            _show_script(chosen)
            _offer_deletion(chosen)


def offer_uncorrected(opened: OpenProject, chosen: ChosenCalibration) -> None:
    def take() -> None:
        use(opened, chosen.owner.project.library.uncorrected(chosen.entry))

    st.button("Use it without the correction", key="uncorrect", on_click=take)


def _offer_deletion(chosen: ChosenCalibration) -> None:
    with st.popover("Delete this calibration", icon=":material/delete:", key=f"delete_{id(chosen.entry)}"):
        st.markdown("This cannot be undone. A file that you saved stays.")
        st.button("Yes, delete it", key="delete_calibration", on_click=delete, args=(current_workspace(), chosen))


def _show_facts(calibration: TargetCalibration) -> None:
    facts = presenter_for(calibration).facts()
    st.markdown("  \n".join(f"**{name}:** {literal(text)}" for name, text in facts.items()))


def _show_one_of_several(opened: OpenProject, chosen: ChosenCalibration) -> None:
    calibrations = chosen.entry.calibration.by_target
    view = opened.views.get(CalibrationView)
    if view.described not in calibrations:
        view.described = next(iter(calibrations))
    target = view_control(st.selectbox, "Target", view, "described", options=list(calibrations))
    _show_facts(calibrations[target])
    st.caption(literal(" ".join(presenter_for(calibrations[target]).evidence())))
    _offer_weights(chosen, target)


def offer_files(chosen: ChosenCalibration, place_to_save: Container | None = None) -> None:
    label = "Save the calibration" if chosen.is_current else "Save this earlier one"
    with place_to_save or nullcontext():
        offer_calibration_file(chosen, label, key="download_calibration", type="primary")
    with downloads_marked(is_current=chosen.is_current):
        offer_report(chosen, PurePath(chosen.entry.name).stem, "download_report")


def _offer_weights(chosen: ChosenCalibration, target: str) -> None:
    numbers = chosen.entry.numbers
    if target in numbers and is_linear(numbers[target]):
        of_target = f"-of-{file_stem(target)}" if len(numbers) > 1 else ""
        name = f"{PurePath(chosen.entry.name).stem}-weights{of_target}.csv"
        own = numbers[target]
        csv_download("Linear weights", lambda: headed(linear_weights(own), own.unit, own.display), name, key="weights")


def _show_script(chosen: ChosenCalibration) -> None:
    origin = _origin(chosen)
    if origin is None:
        return
    if chosen.entry.is_corrected:
        st.caption("This script fits the calibration without its correction.")
    show_code(entry_script(chosen.entry, origin), "run_fit.py", "fit_code")
