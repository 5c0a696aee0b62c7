"""Choosing the standards of a transfer, making it, and looking at what it did."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.calibration.columns import once_each
from fda_core.calibration.number import Calibration
from fda_core.calibration.several import Calibrations
from fda_core.calibration.transfer import USUAL_STANDARDS
from fda_core.io.writing import LONGEST_NAME
from fda_core.notes.phrases import listed
from fda_core.plots.style import signal_title
from fda_core.plots.transfer import agreement_plot, differences_plot, standards_plot
from fda_core.project.working_set import working_set
from fda_core.report.transfer import costs_table, is_costly, standards_list, transfer_verdict, ways_table
from fda_core.routine.transfer.pairs import FEWEST_STANDARDS
from fda_core.routine.transfer.standards import MOST_STANDARDS, prepare_standards
from fda_core.spectra import Spectra
from fda_core.ui.screens.calibration import offer_report
from fda_core.ui.screens.calibration_choice import ChosenCalibration, use
from fda_core.ui.screens.in_use import choose_numbers, offer_to_save
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.uploads import Upload
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import view_control
from fda_core.ui.widgets.navigation import link
from fda_core.ui.widgets.outputs import chart, csv_download
from fda_core.ui.widgets.question import PLOT_HEIGHT, Places, choose_target
from fda_core.ui.widgets.text import literal, show_error, show_notes, with_bold_lead
from fda_core.ui.widgets.upload import spectra_upload

WHAT_TO_GIVE = (
    f"Scan about {USUAL_STANDARDS} samples on both instruments, under the same ids. At least {FEWEST_STANDARDS} are "
    "needed, and no reference values."
)
CANNOT_MOVE = "moved to another instrument. Scan its samples on the new one, and fit it again on those"


@dataclass
class TransferView:
    count: int = USUAL_STANDARDS
    source_is_loaded: bool = False
    source_name: str = ""
    new_name: str = ""


class Scans(NamedTuple):
    spectra: Spectra
    name: str


class Made(NamedTuple):
    """What a transfer on this screen was made from, so that its spectra can be drawn."""

    label: str  # of the moved calibration
    original: ChosenCalibration
    source: Spectra
    to: Spectra


def _just_made(workspace: Workspace, chosen: ChosenCalibration) -> Made | None:
    made = workspace.last_transfer
    return made if made and made.label == chosen.label else None


def _suggest_standards(opened: OpenProject, calibration: Calibrations, source: Scans | None) -> None:
    """Choose among the loaded samples, or among the first instrument's scans for someone who has loaded none."""
    panel = st.expander("Which samples should I scan on both?", key="suggested_standards", on_change="rerun")
    if not panel.open:
        return
    with panel:
        if opened.is_unused_example and source is None:
            st.markdown("Give the first instrument's spectra of the samples that you have. The best are then listed.")
            return
        limits = {"min_value": FEWEST_STANDARDS, "max_value": MOST_STANDARDS, "width": 160}
        count = view_control(st.number_input, "How many", opened.views.get(TransferView), "count", **limits)
        pool = source if opened.is_unused_example else None
        name = pool.name if pool else opened.name
        try:
            spectra = pool.spectra if pool else working_set(opened.project).spectra  # the validation set stays apart
            key = tuple(calibration.values()), pool or working_set(opened.project).training, count
            rows = opened.memos.get("standards", key, lambda: calibration.choose_standards(spectra, count))
        except DataError as error:
            st.info(literal(f"They are chosen from the spectra of {name}. {error.worded_for('screen')}"))
            return
        table = standards_list(spectra, rows)
        st.markdown(literal(f"From {name}: {listed(table['sample'].tolist(), count)}."))
        st.caption("They differ most in their spectra and predictions. Scan them soon after each other on both.")
        csv_download("The list as CSV", lambda: table, "standards.csv", key="download_standards")


def _uploaded(upload: Upload, name: str, label: str) -> Scans | None:
    with st.container(gap="xsmall"):
        box, aside = st.container(gap="xsmall"), st.container()
    with box:
        spectra_upload(upload, name, label, companions=(), aside=aside)
    if upload.reading and upload.accepted and not upload.problem:
        return Scans(upload.reading.spectra, upload.accepted.origin.name)
    return None


def _choose_source(workspace: Workspace, opened: OpenProject) -> Scans | None:
    view = opened.views.get(TransferView)
    source: Scans | None = Scans(opened.project.spectra, opened.name)
    with st.container():
        if opened.is_unused_example or not view.source_is_loaded:
            source = _uploaded(workspace.source_standards, "source_standards", "Scans on the first instrument")
        if not opened.is_unused_example:
            view_control(
                st.toggle, literal(f"Take the first instrument's from {opened.name}"), view, "source_is_loaded"
            )
    return source


def _offer_to_move(
    places: Places, workspace: Workspace, opened: OpenProject, chosen: ChosenCalibration, source: Scans, to: Scans
) -> None:
    view = opened.views.get(TransferView)
    st.info(
        with_bold_lead(
            f"{chosen.entry.title} is ready to be moved. It stays as it is, and a copy serves the new instrument."
        )
    )
    with st.container(horizontal=True):
        for label, field, scans in ("First instrument", "source_name", source), ("New instrument", "new_name", to):
            view_control(st.text_input, label, view, field, placeholder=scans.name, max_chars=LONGEST_NAME)
    if not places.next_step.button("Move the calibration", key="move", type="primary", icon=":material/move_up:"):
        return
    names = view.source_name.strip() or source.name, view.new_name.strip() or to.name
    try:
        with st.spinner("Trying each way…"):
            moved = chosen.numbers.transferred(source=source.spectra, to=to.spectra, names=names)
        entry = opened.project.library.add_moved(chosen.entry, moved)
    except DataError as error:
        show_error(error)
        return
    use(opened, entry)
    label = ChosenCalibration(entry, opened, is_of_other_data=False).label
    workspace.last_transfer = Made(label, chosen, source.spectra, to.spectra)
    st.rerun()


def _what_to_move(chosen: ChosenCalibration, made: Made | None, source: Spectra) -> ChosenCalibration:
    """Other files straight after a move are a second try, unless the visitor says that it goes on from there."""
    if not chosen.entry.moves:
        return chosen
    serves = chosen.entry.moves[-1].to or "another instrument"
    if made is None:
        st.caption(literal(f"It was moved before, so the first instrument is now {serves}."))
        return chosen
    if made.source is source:
        return made.original
    label = literal(f"Move it on from {serves} to a third instrument")
    return chosen if st.toggle(label, key="move_on") else made.original


def show_transfer(places: Places, workspace: Workspace, opened: OpenProject) -> None:
    chosen = choose_numbers(places, workspace, opened, CANNOT_MOVE, ("data", "Load the new scans"))
    if chosen is None:
        return
    with places.given:
        source = _choose_source(workspace, opened)
        to = _uploaded(workspace.new_standards, "new_standards", "The same samples on the new one")
    made = _just_made(workspace, chosen)
    is_up_to_date = bool(made and source and to and made.source is source.spectra and made.to is to.spectra)
    is_ready = bool(source and to and not is_up_to_date)
    with places.answer:
        if source and to and is_ready:
            _offer_to_move(places, workspace, opened, _what_to_move(chosen, made, source.spectra), source, to)
        elif not chosen.entry.moves:
            st.info(with_bold_lead(WHAT_TO_GIVE))
    with places.notes:
        if chosen.entry.moves:
            if made and not is_up_to_date:
                st.warning(
                    "What follows was made from other standards than those given now.", icon=":material/history:"
                )
            shown_in = places._replace(answer=places.notes, next_step=places.details) if is_ready else places
            _show_moved(shown_in, workspace, opened, chosen, made)
        _suggest_standards(opened, (made.original if made else chosen).numbers, source)


def _show_moved(
    places: Places, workspace: Workspace, opened: OpenProject, chosen: ChosenCalibration, made: Made | None
) -> None:
    moved = {target: each for target, each in chosen.numbers.items() if each.transfer}
    costly = [target for target, each in moved.items() if is_costly(each)]
    target = choose_target(places, list(moved), [*costly, *moved][0])
    calibration = moved[target]
    transfer = calibration.transfer
    assert transfer
    with places.answer:
        box = st.warning if target in costly else st.success
        box(with_bold_lead(chosen.numbers.about(target, transfer_verdict(calibration))))
        if transfer.has_predictions:
            plot = agreement_plot(transfer, calibration.display).update_layout(height=PLOT_HEIGHT)
            chart(plot, "transfer_agreement", lambda: transfer.standards)
        else:
            st.caption("The standards cannot be drawn, since a saved file does not keep their predictions.")
    with places.next_step:
        offer_to_save(chosen)
    with places.notes:
        with st.container():
            show_notes(
                once_each({name: each.transfer.notes for name, each in moved.items() if each.transfer}), warning=True
            )
        with st.container(horizontal=True, vertical_alignment="center"):
            link("predict", "Use it on the new instrument's spectra")
            offer_report(chosen, PurePath(chosen.entry.name).stem, "download_report")
        st.caption(f"**Before you share it:** {literal(chosen.entry.calibration.discloses)}")
    with places.details:
        st.dataframe(costs_table(chosen.numbers), hide_index=True, key="transfer_costs")
        st.caption(literal(transfer.describe(calibration.display)))
        st.dataframe(ways_table(transfer, calibration.display), hide_index=True, key="transfer_ways")
        if made:
            _show_spectra(workspace, made, calibration)


def _show_spectra(workspace: Workspace, made: Made, moved: Calibration) -> None:
    original = made.original.numbers[moved.target]
    standards = workspace.memos.get(
        "standards",
        (original, made.source, made.to),
        lambda: prepare_standards(original.model, original.record, original.target, made.source, made.to),
    ).standards
    assert moved.transfer
    needed = moved.domain.needed_points
    spectra = [each[:, needed] for each in (standards.old, standards.new, moved.transfer.apply(standards.new))]
    axis = moved.wavelengths[needed]
    left, right = st.columns(2)
    with left:
        chart(standards_plot(axis, moved.unit, signal_title(moved.transfer.quantity), *spectra), "standards")
    with right:
        chart(differences_plot(axis, moved.unit, *spectra), "standards_differences")
    st.caption("The standards' mean, and one standard deviation each way. The transfer was fitted on these spectra.")
