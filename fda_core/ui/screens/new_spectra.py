"""Choosing the new spectra, and how they are predicted."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from fda_core._base.errors import DataError
from fda_core.calibration.input import UnusableSpectrum
from fda_core.calibration.record import Record
from fda_core.notes import with_code
from fda_core.notes.phrases import spectra_count
from fda_core.notes.rows import averaged
from fda_core.project.library import LibraryEntry
from fda_core.project.origin import Origin
from fda_core.report.calibration import presenter_for
from fda_core.report.calibration.presenter import Level
from fda_core.samples.group_rules import BY_ID, BY_STEM
from fda_core.samples.grouping import group_new_spectra
from fda_core.samples.replicates import stems
from fda_core.spectra import Spectra
from fda_core.ui.screens.calibration_choice import ChosenCalibration
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.uploads import Upload
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import control, holding, view_control
from fda_core.ui.widgets.text import literal, show_error
from fda_core.ui.widgets.upload import spectra_upload


@dataclass
class PredictionView:
    use_validation_set: bool = False
    dropped_with: str = ""  # the family of the data that was loaded when the new spectra came
    about: tuple[str, ...] = ()  # the new spectra and the targets that the fields below belong to
    references: dict[str, str] = field(default_factory=dict)  # the column of each target that is checked
    in_detail: str = ""  # which of several targets
    skip_unusable: bool = False
    average_by: str | None = None
    with_distances: bool = False
    diagnosed: int | None = None  # the position of the spectrum that is set against the calibration set
    plotted_against: str | None = None  # a column of the samples


class NewSpectra(NamedTuple):
    spectra: Spectra
    name: str
    origin: Origin | None  # None for the validation set
    groups: str | None  # None where the library is to decide
    unread: tuple[tuple[str, str], ...] = ()  # the name of each file that was passed over, and the cause


def level_of(opened: OpenProject, chosen: ChosenCalibration) -> float:
    """Give the level that this kind of calibration predicts at."""
    level = presenter_for(chosen.entry.calibration).level
    return getattr(opened.project.recipe, level.choice if level else "level")


def _untouched_spectra(entry: LibraryEntry, loaded: Spectra) -> tuple[str, NewSpectra] | None:
    """Find spectra at hand that took no part in the fit, and word the offer to try them."""
    if studies := [judged.study for judged in entry.comparisons.values()]:
        tested = np.concatenate([study.rows.test for study in studies])
        rows = np.setdiff1d(tested, np.concatenate([np.r_[study.rows.train, study.rows.excluded] for study in studies]))
        label = f"Or try the validation set of {spectra_count(len(rows))}"
        if any(len(study.rows.excluded_test) for study in studies):
            label += ", without what you left out"
        first = studies[0]
        return (
            (label, NewSpectra(first.spectra[rows], "the validation set", None, first.plan.groups))
            if len(rows)
            else None
        )
    if entry.numbers:  # it came from a file, for an operator who has spectra of their own
        return None
    try:
        seen = np.any([each.was_fitted_on(loaded) for each in entry.calibration.by_target.values()], axis=0)
    except DataError:  # they are on another axis
        return None
    if seen.all() or not seen.any():
        return None
    label = f"Or try the {spectra_count(int((~seen).sum()))} of the loaded data that took no part in the fit"
    return label, NewSpectra(loaded[~seen], "the other loaded spectra", None, None)


def _suits(chosen: ChosenCalibration, spectra: Spectra) -> bool:
    try:
        for each in chosen.entry.calibration.by_target.values():
            each.input.alignment(spectra)
    except DataError:
        return False
    return True


def choose_spectra(
    workspace: Workspace, chosen: ChosenCalibration | None, aside: Container | None = None, *, on_predict: bool = False
) -> NewSpectra | None:
    """Ask for spectra to predict, and return them if there are any. With `aside`, details go into a popover there.

    Only Predict offers to go on past files that cannot be read, since it gives each a row.
    """
    view = workspace.views.get(PredictionView)
    loaded = workspace.current.project.spectra
    upload = workspace.new_spectra
    before = upload.accepted
    spectra_upload(upload, "predict", "New spectra", companions=["references"], aside=aside)
    if on_predict:
        _offer_to_skip_files(upload)
    if upload.accepted != before:
        view.use_validation_set = False
        view.about = ()
        view.dropped_with = workspace.current.family
    if chosen:
        entry = chosen.entry
        key = entry.sources, entry.created, entry.name, loaded
        untouched = workspace.memos.get("untouched spectra", key, lambda: _untouched_spectra(entry, loaded))
        if untouched and view_control(st.toggle, untouched[0], view, "use_validation_set"):
            return untouched[1]
    if upload.reading and upload.accepted:
        origin = upload.accepted.origin
        if chosen and view.dropped_with != workspace.current.family and not _suits(chosen, upload.reading.spectra):
            st.caption(literal(f"{origin.name} came with earlier data, and does not suit this calibration."))
            return None
        if upload.problem:
            st.warning(
                f"The predictions below are still those of **{literal(origin.name)}**.", icon=":material/history:"
            )
        unread = tuple((name, why.worded_for("screen")) for name, why in upload.reading.unread.items())
        return NewSpectra(upload.reading.spectra, origin.name, origin, None, unread)
    return None


def _offer_to_skip_files(upload: Upload) -> None:
    files, options = upload.request.files, upload.request.options
    has_several = len(files) > 1 or any(file.name.lower().endswith(".zip") for file in files)
    if upload.problem and has_several and not options.skip_unreadable:
        skipping = replace(options, skip_unreadable=True)
        st.button("Go on past such files", key="skip_unreadable", on_click=upload.correct, args=(skipping,))


def show_prediction_error(view: PredictionView, error: DataError) -> None:
    show_error(error)
    if isinstance(error, UnusableSpectrum):
        st.button("Leave out such spectra", key="skip_unusable", on_click=setattr, args=(view, "skip_unusable", True))


def _reference_control(view: PredictionView, target: str, columns: list[str], label: str, key: str) -> None:
    def store(column: str | None) -> None:
        view.references = {name: own for name, own in view.references.items() if name != target}
        if column is not None:
            view.references[target] = column

    offered: dict[str, Any] = {"options": columns, "index": None, "placeholder": "none"}
    control(st.selectbox, label, view.references.get(target), store, key=key, **offered)


def _choose_references(view: PredictionView, targets: list[str], columns: list[str], label: str) -> None:
    if len(targets) == 1:
        _reference_control(view, targets[0], columns, label, "reference")
        return
    with st.popover(f"{label}: {len(view.references)} of {len(targets)}", width="stretch", key="references"):
        for number, target in enumerate(targets):
            _reference_control(view, target, columns, literal(target), f"reference_{number}")


def _choose_level(opened: OpenProject, chosen: ChosenCalibration, level: Level) -> None:
    def store(percent: float) -> None:
        opened.project.edit(**{level.choice: round(percent / 100, 6)})

    percent = round(100.0 * level_of(opened, chosen), 4)
    limits = holding(percent, {"min_value": 50.0, "max_value": 99.9})
    control(st.number_input, level.label, percent, store, key="percent", help=level.meaning, **limits)


def choose_settings(
    view: PredictionView, opened: OpenProject, new: NewSpectra, chosen: ChosenCalibration, *, on_predict: bool = False
) -> str | None:
    """Offer the level, the reference values and the averaging of replicates. Gives what to average them by.

    Only Predict offers that for a calibration on single scans, since a correction from means would have intervals
    too narrow for them. There the controls are stacked, to fit a popover.
    """
    calibration = chosen.entry.calibration
    presenter = presenter_for(calibration)
    columns = presenter.reference_options(new.spectra)
    of_means = next((record for record in calibration.records if record.averaged), None)
    markers, evident = opened.memos.get(
        "replicate markers", (new.spectra, of_means), lambda: _replicate_markers(new.spectra, of_means)
    )
    about = (new.name, "means" if of_means else "scans", presenter.references, *calibration.by_target)
    if view.about != about or not set(view.references.values()) <= set(columns):  # start afresh
        view.about = about
        view.references = calibration.reference_columns(new.spectra)
        view.skip_unusable = False
        view.average_by = evident if of_means else None
        view.diagnosed = None
    if view.average_by not in markers:
        view.average_by = None

    places = [st.container()] * 3 if on_predict else st.columns(4, vertical_alignment="bottom")
    if presenter.level:
        with places[0]:
            _choose_level(opened, chosen, presenter.level)
    if columns:
        with places[1]:
            _choose_references(view, list(calibration.by_target), columns, presenter.references.capitalize())
    if markers and (of_means or on_predict):
        with places[2]:
            return _choose_averaging(view, markers)
    if not (presenter.level or columns):
        st.caption("These spectra show no replicates and have no labels, so there is nothing to set.")
    return None


def _choose_averaging(view: PredictionView, markers: list[str]) -> str | None:
    offered: dict[str, Any] = {"options": markers, "index": None, "placeholder": "do not average"}
    return view_control(st.selectbox, "Average the replicates by", view, "average_by", **offered)


def _replicate_markers(spectra: Spectra, of_means: Record | None) -> tuple[list[str], str | None]:
    """What the spectra could be averaged by, and for a calibration on means, what evidently marks replicates."""
    if with_code(spectra.notes, averaged):
        return [], None
    grouping = group_new_spectra(spectra, averaged_by=of_means.groups, trust_names=False) if of_means else None
    evident = grouping.by if grouping and grouping.has_replicates else None
    markers = [evident] if evident else []
    if spectra.samples.index.has_duplicates:
        markers.append(BY_ID)
    if len(set(stems([str(name) for name in spectra.samples.index]))) < spectra.samples.index.nunique():
        markers.append(BY_STEM)
    markers += [name for name, column in spectra.samples.items() if column.dropna().duplicated().any()]
    return list(dict.fromkeys(markers or ([BY_ID] if of_means else []))), evident
