"""Adding samples to the project, and fitting a calibration again beside the old one."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.io import Reading
from fda_core.notes import update as notes
from fda_core.notes import with_code
from fda_core.notes.phrases import spectra_count
from fda_core.plots.control_chart import old_and_new_plot
from fda_core.project.fitting_runs import CalibrationRun
from fda_core.project.library import LibraryEntry
from fda_core.project.update import Age, SideBySide
from fda_core.report.update import side_by_side_table
from fda_core.storage.calibration_file import load_calibration
from fda_core.ui.screens.calibration import offer_report
from fda_core.ui.screens.calibration_choice import ChosenCalibration, calibration_in_use, offer_calibration_file, use
from fda_core.ui.screens.in_use import BUILD, OPEN, offer_to_save, place_to_open, say_it_cannot, send_on
from fda_core.ui.screens.new_spectra import PredictionView
from fda_core.ui.server.jobs import Address, Job
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.uploads import Upload
from fda_core.ui.server.visitor import processes, switch_to
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import control
from fda_core.ui.widgets.job_panel import job_panel
from fda_core.ui.widgets.navigation import link, next_screen
from fda_core.ui.widgets.outputs import chart, small_csv_download
from fda_core.ui.widgets.question import PLOT_HEIGHT, Places, choose_target
from fda_core.ui.widgets.text import literal, show_error, show_notes, with_bold_lead
from fda_core.ui.widgets.upload import dropped_files, spectra_upload

CANNOT_UPDATE = "updated here. Load the earlier and the new samples together, and fit it again"
WHAT_TO_GIVE = (
    "Give the new spectra, with their reference values. The same method is then fitted again on all, and you are told "
    "which calibration to keep."
)
NEEDS_DATA = (
    "To add samples, first load those that the calibration was fitted on. Its file does not hold them: open its "
    "project, or its spectra and reference values, and come back."
)
NOT_COMPARED = "Keep the old calibration until you have validated the new one. No samples are left to compare them on."


@dataclass
class UpdateView:
    old: str = ""  # the `first_name` of a calibration in the project


def show_update(places: Places, workspace: Workspace, opened: OpenProject) -> None:
    with places.given:
        old = _choose_old(opened, calibration_in_use(workspace, opened))
    if old and not old.numbers:
        say_it_cannot(places, old, CANNOT_UPDATE, ("data", "Load all the samples"))
        return
    if opened.is_unused_example:
        send_on(places, NEEDS_DATA, "data", "Load its samples")
        return
    with places.given:
        new_spectra = _choose_samples(workspace)
    try:
        runs = opened.project.refit_runs(old.name) if old else []
    except DataError as error:
        send_on(
            places,
            f"{NEEDS_DATA} Now {opened.name} is loaded. {error.worded_for('screen')}",
            "data",
            "Load its samples",
        )
        return
    if new_spectra:
        refitted = opened.project.fitted(*runs, as_list=old.is_list) if old else None
        _offer_to_add(places, workspace, opened, new_spectra, refitted)
    elif old:
        _refit_and_compare(places, workspace, opened, old, runs)
    else:
        _ask_for_old(places, workspace, opened)
    if additions := with_code(opened.project.spectra.notes, notes.added):
        said = [*with_code(opened.project.spectra.notes, notes.already_there), additions[-1]]
        places.given.caption(f"{literal(' '.join(said))} To take it back, use **Undo: earlier data** on Data.")


def _choose_old(opened: OpenProject, in_use: ChosenCalibration | None) -> LibraryEntry | None:
    project = opened.project
    view = opened.views.get(UpdateView)
    choosing = st.container()
    with place_to_open(has_one=bool(project.library.entries)):
        for file in dropped_files(OPEN, "old_calibration_file", many=False):
            try:
                view.old = project.library.add(load_calibration(file), PurePath(file.name).name).first_name
                st.rerun()
            except DataError as error:
                show_error(error)
    calibrations = {entry.first_name: entry for entry in project.library}
    if not calibrations:
        return None

    def likelihood(entry: LibraryEntry) -> tuple[bool, ...]:
        """A moved one serves other spectra."""
        return not entry.moves, in_use is not None and entry is in_use.entry

    name = view.old if view.old in calibrations else max(reversed(calibrations.values()), key=likelihood).first_name
    store = partial(setattr, view, "old")
    with choosing:
        titles = {name: entry.title for name, entry in calibrations.items()}
        control(
            st.selectbox, "The old calibration", name, store, key="old", options=list(titles), format_func=titles.get
        )
    return calibrations[name]


def _ask_for_old(places: Places, workspace: Workspace, opened: OpenProject) -> None:
    """One that was opened before its samples were loaded is taken along with a click."""
    files = [entry for each in workspace.projects for entry in each.project.library if entry.data_name is None]
    if not files:
        send_on(places, f"There is no calibration for {opened.name} yet. Open a saved one, or build one.", *BUILD)
        return
    entry = max(reversed(files), key=lambda each: not each.moves)
    places.answer.info(
        with_bold_lead(f"Was {entry.title} fitted on the samples of {opened.name}? If not, open another.")
    )
    if places.next_step.button("Yes, update it", key="take_old", type="primary"):
        opened.project.add_calibration(entry.calibration, entry.name)
        st.rerun()


def _choose_samples(workspace: Workspace) -> Reading | None:
    upload, checked = workspace.added_spectra, workspace.new_spectra.accepted
    box, aside = st.container(gap="xsmall"), st.container()
    with box:
        spectra_upload(upload, "added", "New spectra, with reference values", companions=["references"], aside=aside)
    if checked and workspace.views.get(PredictionView).references and not upload.request.files:
        label = literal(f"Or take {checked.origin.name}")
        st.button(
            label, key="take_checked", type="tertiary", icon=":material/input:", on_click=upload.ask, args=(checked,)
        )
    return upload.reading if upload.accepted and not upload.problem else None


def _offer_to_add(
    places: Places, workspace: Workspace, opened: OpenProject, new: Reading, refitted: LibraryEntry | None
) -> None:
    count = spectra_count(len(new.spectra))
    places.answer.info(
        with_bold_lead(f"Add {count} to the {len(opened.project.spectra):,} of {opened.name}? It can be undone.")
    )
    is_wanted = places.next_step.button("Add them", key="add_samples", type="primary", icon=":material/add:")
    if places.next_step.button("Not these", key="drop_samples"):
        workspace.added_spectra = Upload()
        st.rerun()
    if not is_wanted:
        return
    try:
        project = opened.project.with_added(new.spectra)
    except DataError as error:
        with places.answer:
            show_error(error)
        return
    in_use = calibration_in_use(workspace, opened)
    if in_use and in_use.entry is refitted:  # the last update's new one is this one's old
        opened.views.get(UpdateView).old = in_use.entry.first_name
    workspace.added_spectra = Upload()
    switch_to(replace(opened.continued(project, "project"), family=opened.id))
    st.rerun()


def _refit_and_compare(
    places: Places, workspace: Workspace, opened: OpenProject, old: LibraryEntry, runs: list[CalibrationRun]
) -> None:
    project = opened.project
    new = project.fitted(*runs, as_list=old.is_list)
    has_additions = bool(with_code(project.spectra.notes, notes.added))
    if new is old or (new is None and old.sources and all(map(project.is_current, old.sources))):
        places.answer.info(with_bold_lead(WHAT_TO_GIVE))
        return
    obstacle = None
    try:
        project.require_side_by_side(old.name)
    except DataError as error:
        obstacle = error
    in_use = calibration_in_use(workspace, opened)
    if in_use and new is None:
        use(opened, in_use.entry)  # or the latest would be taken for the one in use

    def work(job: Job) -> None:
        opened.views.get(UpdateView).old = old.first_name
        project.take_over_from(old.name)
        project.fit(*runs, as_list=old.is_list, n_jobs=processes(), progress=job.report)
        if kept := calibration_in_use(workspace, opened):
            project.library.prefer(kept.entry)

    address = Address("maintain", parameters={"question": "samples"})
    job = Job("Fitting a calibration again", work, tuple(map(project.key, runs)), address)
    with places.answer:
        if new is None and not has_additions:
            st.info(with_bold_lead(f"{WHAT_TO_GIVE} If {opened.name} has them already, fit again now."))
        elif new is None and obstacle:
            show_notes([obstacle], warning=True)
        elif new is None:
            st.info(with_bold_lead(f"The samples are added. Fit again, to see whether that improves on {old.title}."))
        label = "Fit again, without comparing" if obstacle else "Fit the same method again"
        if new is None or ((running := opened.jobs.get("refit")) and running.active):
            job_panel(opened.jobs, "refit", job, label, is_done=False, place=places.next_step)
            return
    if obstacle:
        places.answer.warning(with_bold_lead(NOT_COMPARED))
        places.notes.caption(literal(obstacle))
    keep = "old" if obstacle else _show_side_by_side(places, opened, old, new).keep
    _offer_both(places, opened, old, new, in_use, keep)


def _offer_both(
    places: Places,
    opened: OpenProject,
    old: LibraryEntry,
    new: LibraryEntry,
    in_use: ChosenCalibration | None,
    keep: Age,
) -> None:
    """The main button puts the one to keep in use. Once it is, it saves the new one, or leads on with the old."""
    entries = {"old": old, "new": new}
    used = next((age for age, entry in entries.items() if in_use and in_use.entry is entry), None)
    chosen = ChosenCalibration(new, opened, is_of_other_data=False)

    def offer_to_use(age: str, **look: Any) -> None:
        st.button(f"Use the {age} one", key=f"use_{age}", on_click=use, args=(opened, entries[age]), **look)

    with places.next_step:
        if used == "new":
            offer_to_save(chosen, is_next_step=keep == "new")
        if used != keep:
            offer_to_use(keep, type="primary")
        elif keep == "old":
            next_screen("predict", "Go on with the old one")
    with places.notes:
        with st.container(horizontal=True, vertical_alignment="center"):
            if used != (other := "old" if keep == "new" else "new"):
                offer_to_use(other)
            if used != "new":
                offer_calibration_file(chosen, "Save the new one", key="download_calibration")
            offer_report(chosen, PurePath(new.name).stem, "download_report")
            if in_use:
                link("predict", literal(f"Predict uses {in_use.entry.title}"))
        st.caption(f"**Before you share it:** {literal(new.calibration.discloses)}")


def _show_side_by_side(places: Places, opened: OpenProject, old: LibraryEntry, new: LibraryEntry) -> SideBySide:
    project = opened.project
    key = old.calibration, new.calibration, new.keys
    result = opened.memos.get("side by side", key, lambda: project.side_by_side(old.name, new.name))
    displays = {target: each.display for target, each in new.numbers.items()}
    compared = result.predictions["target"].unique().tolist()
    target = choose_target(places, compared, compared[0])
    plot = old_and_new_plot(result.predictions[result.predictions["target"] == target], displays[target])
    with places.answer:
        (st.success if result.keep == "new" else st.info)(with_bold_lead(result.advice))
        chart(plot.update_layout(height=PLOT_HEIGHT), "old_and_new_errors", lambda: result.predictions)
    with places.notes, st.container():
        show_notes(result.notes, warning=True)
    with places.details:
        st.dataframe(side_by_side_table(result, displays), hide_index=True, key="side_by_side")
        small_csv_download(lambda: result.table, "old_and_new")
        which = f"The old one is “{old.title}”, and the new one “{new.title}”."
        st.caption(literal(f"{which} The ratio has its 95% interval."))
    return result
