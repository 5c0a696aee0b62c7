"""Opening a calibration, and choosing among those that the visitor has."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import streamlit as st

from fda_core._base.errors import DataError, NoTargetError, OneClassError
from fda_core.calibration.base import BaseCalibration
from fda_core.calibration.leaks import KEPT_SPECTRA
from fda_core.calibration.several import Calibrations, numbers_in, of_numbers
from fda_core.notes.phrases import spectra_count
from fda_core.project.library import Library, LibraryEntry
from fda_core.report.calibration import presenter_for
from fda_core.storage.calibration_file import load_calibration
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.start_up import STARTING_FILE
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import control
from fda_core.ui.widgets.job_panel import show_out_of_date
from fda_core.ui.widgets.outputs import downloads_marked, file_download
from fda_core.ui.widgets.text import literal, show_error
from fda_core.ui.widgets.upload import dropped_files

USE = "Use a calibration"
FIT = "Fit one"
IDENTITY = "Fit an identity"


@dataclass
class CalibrationView:
    in_use: str = ""  # a `ChosenCalibration.label`
    described: str = ""  # which of its targets
    task: str = ""  # on Predict, once the visitor has shown which
    results_then: int = 0  # how many results the project had at that time


@dataclass(frozen=True)
class ChosenCalibration:
    """A calibration, and the project that it is kept in."""

    entry: LibraryEntry
    owner: OpenProject
    is_of_other_data: bool  # fitted in a project other than the one on show

    @property
    def label(self) -> str:
        """What it is known by in any project, even after a rename. `description` is for people."""
        return _label(self.entry)

    @property
    def description(self) -> str:
        """Its title, and what else tells it from one that is called much the same."""
        entry = self.entry
        facts = [f"on {entry.data_name}"] if entry.data_name else []
        if entry.moves:
            facts.append(f"for {entry.moves[-1].to or 'another instrument'}")
        facts.append(spectra_count(max(record.training_rows for record in entry.calibration.records)))
        facts += [f"{each.label} {each.value}" for each in presenter_for(entry.calibration).metrics()[:1]]
        return f"{entry.title} — {', '.join(facts)}, {entry.created[:10]}"

    @property
    def was_left_behind(self) -> bool:
        """Whether it was fitted on data that is no longer loaded. It is then used only if the visitor picks it."""
        return self.is_of_other_data and self.entry.data_name is not None

    @property
    def is_current(self) -> bool:
        """One that was opened from a file, or moved, claims nothing about the loaded data, and so is never stale."""
        return not (self.is_of_other_data and self.entry.sources) and self.owner.project.is_current(self.entry)

    @property
    def needs_warning(self) -> bool:
        return self.was_left_behind or not self.is_current

    @property
    def numbers(self) -> Calibrations:
        """The calibration of each numeric target. Classes and identities raise a `DataError`."""
        return of_numbers(self.entry.calibration)

    def entry_for(self, opened: OpenProject) -> LibraryEntry:
        """Give the entry for a copy in this project. Other data must not come along, or it would be saved with it."""
        if self.owner is opened:
            return self.entry
        return replace(self.entry, sources=())


def _libraries_with(workspace: Workspace, chosen: ChosenCalibration) -> list[Library]:
    """A calibration is in the project of every reading of its data."""
    libraries = [owner.project.library for owner in workspace.projects]
    wanted = chosen.entry.name, chosen.label
    return [library for library in libraries if any((each.name, _label(each)) == wanted for each in library)]


def delete(workspace: Workspace, chosen: ChosenCalibration) -> None:
    for library in _libraries_with(workspace, chosen):
        library.remove(chosen.entry.name)


def rename(workspace: Workspace, chosen: ChosenCalibration, name: str) -> None:
    libraries = _libraries_with(workspace, chosen)
    for library in libraries:  # all or none
        library.renamed(chosen.entry.name, name)
    for library in libraries:
        library.rename(chosen.entry.name, name)


def _label(entry: LibraryEntry) -> str:
    source = f"fitted on {entry.data_name}" if entry.data_name else "made"
    label = f"{entry.first_name}, {source} at {entry.created[:19].replace('T', ' ')} UTC"
    if entry.moves:
        label += f", moved to {entry.moves[-1].to or 'another instrument'}"
    for target, calibration in entry.numbers.items():
        if correction := calibration.correction:
            which = f"{target} corrected" if len(entry.numbers) > 1 else "corrected"
            line = f"× {correction.slope:.4g} {correction.offset:+.4g}"
            label += f", {which} on {correction.samples} measurements ({line})"
    return label


def why_withheld(chosen: ChosenCalibration) -> str:
    """No file is offered that holds spectra which the user has since chosen to keep out of it."""
    entry, project = chosen.entry, chosen.owner.project
    holds_spectra = any(KEPT_SPECTRA in each.leaks for each in entry.calibration.by_target.values())
    if holds_spectra and project.library.was_fitted_here(entry) and not project.recipe.keep_spectra:
        return "It holds the calibration spectra. Fit it again to save it without them."
    return ""


def offer_calibration_file(chosen: ChosenCalibration, label: str, **options: Any) -> None:
    if reason := why_withheld(chosen):
        options |= {"disabled": True, "help": reason}
    entry = chosen.entry
    with downloads_marked(is_current=chosen.is_current):
        file_download(label, entry.calibration.to_bytes, entry.name, "application/octet-stream", **options)


def use(opened: OpenProject, entry: LibraryEntry) -> None:
    opened.views.get(CalibrationView).in_use = _label(entry)
    opened.project.library.prefer(entry)
    set_task(opened, USE)


def set_task(opened: OpenProject, task: str) -> None:
    view = opened.views.get(CalibrationView)
    view.task = task
    view.results_then = len(opened.project.results.finished)


def _likely_task(workspace: Workspace, opened: OpenProject) -> str:
    """Guess the task: to use a calibration, unless the visitor has been working on data that has none yet."""
    project = opened.project
    chosen = calibration_in_use(workspace, opened)
    has_yet_to_fit = bool(project.results.finished) and all(entry.data_name is None for entry in project.library)
    if opened.is_unused_example or (chosen and not chosen.is_of_other_data and not has_yet_to_fit):
        return USE
    # Spectra with nothing to fit may be those of the instrument that a calibration was moved to.
    has_one = chosen is not None or any(each.entry.moves for each in _all_calibrations(workspace).values())
    try:
        _ = project.study
    except OneClassError:
        return IDENTITY
    except NoTargetError:
        return USE if has_one else IDENTITY
    except DataError:
        return USE if has_one else FIT
    return FIT


def choose_task(workspace: Workspace, opened: OpenProject) -> str:
    """The visitor's choice stands until there is a new result, such as a comparison."""
    view = opened.views.get(CalibrationView)
    tasks = [USE, FIT, IDENTITY]
    stands = view.task in tasks and view.results_then == len(opened.project.results.finished)
    return control(
        st.segmented_control,
        "What to do",
        view.task if stands else _likely_task(workspace, opened),
        lambda task: set_task(opened, task),
        key="task",
        options=tasks,
        required=True,
        label_visibility="collapsed",
    )


def _likeness(calibration: BaseCalibration) -> object:
    """Give something that is equal for two readings of one file."""
    fitted = [(each.name, each.subject, each.record, each.fingerprints) for each in calibration.by_target.values()]
    numbers = numbers_in(calibration).values()
    return fitted, [
        (each.display, each.limits, each.correction, each.transfer and each.transfer.history) for each in numbers
    ]


def _use_from_file(opened: OpenProject, calibration: BaseCalibration, name: str) -> None:
    """A file that is opened every morning is kept once."""
    library = opened.project.library
    path = PurePath(name)
    numbered = re.compile(rf"{re.escape(path.stem)}(-\d+)?{re.escape(path.suffix)}")
    earlier = [entry for entry in library if numbered.fullmatch(entry.name) and entry.data_name is None]
    same = next((entry for entry in earlier if _likeness(entry.calibration) == _likeness(calibration)), None)
    use(opened, same or library.add(calibration, name))


def open_starting_file(workspace: Workspace, opened: OpenProject) -> None:
    if STARTING_FILE.calibration is not None and workspace not in STARTING_FILE.given_to:
        STARTING_FILE.given_to.add(workspace)
        _use_from_file(opened, STARTING_FILE.calibration, STARTING_FILE.name)


def open_box(opened: OpenProject, label: str, place: Container | None = None) -> bool:
    """Return whether a calibration has just been opened. The box may have a `place` apart from any error."""
    with place or st.container():
        files = dropped_files(label, "calibration_file", many=False)
    for file in files:
        try:
            _use_from_file(opened, load_calibration(file), PurePath(file.name).name)
            return True
        except DataError as error:
            show_error(f"{error.worded_for('screen')} Nothing else has changed.")
    return False


def _in_use(calibrations: dict[str, ChosenCalibration], opened: OpenProject) -> ChosenCalibration | None:
    latest = next((each for each in calibrations.values() if not each.was_left_behind), None)
    return calibrations.get(opened.views.get(CalibrationView).in_use) or latest


def calibration_in_use(workspace: Workspace, opened: OpenProject) -> ChosenCalibration | None:
    if opened.saving.locked():  # the visitor clicked Save on Compare, and came straight here
        with st.spinner("Making the calibration…"), opened.saving:
            pass
    return _in_use(_all_calibrations(workspace), opened)


def _all_calibrations(workspace: Workspace) -> dict[str, ChosenCalibration]:
    """Return every calibration by its label: the project on show first, and within a project the latest first."""
    found: dict[str, ChosenCalibration] = {}
    for owner in reversed(workspace.projects):
        for entry in reversed(owner.project.library.entries):
            found.setdefault(_label(entry), ChosenCalibration(entry, owner, owner is not workspace.current))
    return found


def pick_calibration(workspace: Workspace, opened: OpenProject) -> ChosenCalibration | None:
    chosen = choose_among(workspace, opened)
    with st.container():
        if chosen:
            warn_if_stale(chosen, opened)
    return chosen


def choose_among(workspace: Workspace, opened: OpenProject) -> ChosenCalibration | None:
    """Offer the visitor's calibrations, if there is a choice. Return the one in use."""
    calibrations = _all_calibrations(workspace)
    chosen = _in_use(calibrations, opened)
    if len(calibrations) > (1 if chosen else 0):
        texts = {label: each.description for label, each in calibrations.items()}
        times = Counter(texts.values())
        control(
            st.selectbox,
            f"Calibration in use, of your {len(calibrations)}" if chosen else "Or one that you fitted on earlier data",
            chosen.label if chosen else None,
            lambda label: use(opened, calibrations[label].entry),
            key="in_use",
            options=sorted(calibrations, key=texts.__getitem__),
            format_func=lambda label: texts[label] if times[texts[label]] == 1 else f"{texts[label]} ({label})",
            **({} if chosen else {"index": None, "placeholder": "Choose a calibration"}),
        )
    return chosen


def warn_if_stale(chosen: ChosenCalibration, opened: OpenProject) -> None:
    if not chosen.needs_warning:
        return
    entry = chosen.entry
    if chosen.is_of_other_data or (not entry.sources and entry.data_name not in ("", opened.name)):
        fitted_on = entry.data_name or chosen.owner.name
        cause = f"**Fitted on other data:** {literal(fitted_on)}, while {literal(opened.name)} is loaded now."
        effect = "Its figures are those of the other data."
        if entry.moves:
            effect = f"It is for the instrument that it was moved to: {literal(entry.moves[-1].to or 'not named')}."
        st.warning(f"{cause} {effect}", icon=":material/history:")
    else:
        show_out_of_date("fitted", "Fit again to take up the change.")
