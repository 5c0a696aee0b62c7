"""Adding samples to the project, and fitting a calibration again beside the old one."""

from dataclasses import dataclass, replace
from pathlib import PurePath

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.notes import update as notes
from fda_core.notes import with_code
from fda_core.plots.control_chart import old_and_new_plot
from fda_core.project.library import LibraryEntry
from fda_core.report.update import side_by_side_table
from fda_core.storage.calibration_file import load_calibration
from fda_core.ui.screens.calibration import offer_files
from fda_core.ui.screens.calibration_choice import ChosenCalibration, calibration_in_use, use
from fda_core.ui.server.jobs import Address, Job
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.uploads import Upload
from fda_core.ui.server.visitor import processes, switch_to
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import view_control
from fda_core.ui.widgets.job_panel import job_panel
from fda_core.ui.widgets.navigation import link
from fda_core.ui.widgets.outputs import chart, small_csv_download
from fda_core.ui.widgets.text import literal, show_error, show_notes
from fda_core.ui.widgets.upload import dropped_files, spectra_upload


@dataclass
class UpdateView:
    old: str = ""  # the name of a calibration in the project


def add_samples(workspace: Workspace, opened: OpenProject) -> None:
    upload = workspace.added_spectra
    spectra_upload(upload, "added", "New spectra, with their reference values", companions=["references"])
    with st.container():
        if upload.reading and upload.accepted and not upload.problem:
            if st.button(literal(f"Add them to {opened.name}"), key="add_samples", type="primary"):
                try:
                    project = opened.project.with_added(upload.reading.spectra)
                except DataError as error:
                    show_error(error)
                    return
                workspace.added_spectra = Upload()
                switch_to(replace(opened.continued(project, "project"), family=opened.id))
                st.rerun()
        elif additions := with_code(opened.project.spectra.notes, notes.added):
            show_notes([*with_code(opened.project.spectra.notes, notes.already_there), additions[-1]])
            st.caption("To take an addition back, use **Undo: earlier data** on the Data screen.")


def _choose_old(opened: OpenProject) -> LibraryEntry | None:
    project = opened.project
    view = opened.views.get(UpdateView)
    choosing, opening = st.columns([3, 2], gap="large")
    with opening:
        for file in dropped_files("Or open a saved one", "old_calibration_file", many=False):
            try:
                view.old = project.add_calibration(load_calibration(file), PurePath(file.name).name)
            except DataError as error:
                show_error(error)
    calibrations = {entry.name: entry for entry in project.library}
    with choosing:
        if not calibrations:
            link("predict", "There is no calibration yet. Fit one on Predict before you add samples")
            return None
        if view.old not in calibrations:
            unmoved = [entry for entry in calibrations.values() if not entry.moves]  # the others serve other spectra
            earlier = [entry for entry in unmoved if not project.is_current(entry)]
            view.old = (earlier or unmoved or list(calibrations.values()))[-1].name
        return calibrations[view_control(st.selectbox, "The old calibration", view, "old", options=list(calibrations))]


def refit_and_compare(workspace: Workspace, opened: OpenProject) -> None:
    project = opened.project
    old = _choose_old(opened)
    if old is None:
        return
    runs = project.refit_runs(old.name)
    keys = tuple(project.key(run) for run in runs)
    new = next((entry for entry in project.library if entry.keys == keys and not entry.is_corrected), None)
    if new is old:
        st.info("This calibration was fitted on the samples as they are now. Add some above.")
        return
    try:
        project.require_side_by_side(old.name)
        can_compare = True
    except DataError as error:
        show_notes([error], warning=True)
        can_compare = False
    in_use = calibration_in_use(workspace, opened)
    if in_use and new is None:
        use(opened, in_use.entry)  # or the latest would be taken for the one in use

    def work(job: Job) -> None:
        project.take_over_from(old.name)
        project.fit(*runs, n_jobs=processes(), progress=job.report)
        if kept := calibration_in_use(workspace, opened):
            project.library.prefer(kept.entry)

    job = Job("Fitting a calibration again", work, keys, Address("maintain"))
    label = "Fit the same method again" if can_compare else "Fit again, without comparing"
    job_panel(opened.jobs, "refit", job, label, is_done=new is not None)
    if new and can_compare:
        _show(opened, old, new, in_use)
    elif new:
        _offer_new(opened, old, new, in_use)


def _offer_new(opened: OpenProject, old: LibraryEntry, new: LibraryEntry, in_use: ChosenCalibration | None) -> None:
    chosen = ChosenCalibration(new, opened, is_of_other_data=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        if in_use and in_use.label == chosen.label:
            st.button("Go back to the old one", key="use_old", on_click=use, args=(opened, old))
        else:
            st.button("Use the new one", key="use_new", on_click=use, args=(opened, new))
        offer_files(chosen)
        if in_use:
            link("predict", literal(f"Predict uses {in_use.entry.name}"))


def _show(opened: OpenProject, old: LibraryEntry, new: LibraryEntry, in_use: ChosenCalibration | None) -> None:
    project = opened.project
    key = old.calibration, new.calibration, new.keys
    result = opened.memos.get("side by side", key, lambda: project.side_by_side(old.name, new.name))
    displays = {target: each.display for target, each in new.numbers.items()}
    st.dataframe(side_by_side_table(result, displays), hide_index=True, key="side_by_side")
    small_csv_download(lambda: result.table, "old_and_new")
    st.caption(
        literal(f"{old.name} and {new.name}, on the same spectra of the validation set. Neither was fitted on them.")
        + " The ratio has its 95% interval."
    )
    with st.container():
        show_notes(result.notes, warning=True)
    _offer_new(opened, old, new, in_use)
    compared = result.predictions["target"].unique()
    target = str(project.target if project.target in compared else compared[0])
    own = result.predictions[result.predictions["target"] == target]
    chart(old_and_new_plot(own, displays[target]), "old_and_new_errors", lambda: result.predictions)
