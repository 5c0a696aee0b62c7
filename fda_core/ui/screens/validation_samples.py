"""Which of the new spectra the Check screen works on: their order, their replicates and the check sample."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.routine.control_chart.runs import ALL_ROWS, recurring_names
from fda_core.routine.order import FILE_ORDER, date_columns, order_of
from fda_core.samples.columns import possible_targets
from fda_core.samples.dates import DATE_FORMATS, UnclearDates
from fda_core.samples.group_rules import BY_ID, BY_STEM, NO_GROUPS
from fda_core.samples.names import scan_names
from fda_core.spectra import Spectra
from fda_core.ui.screens.calibration_choice import ChosenCalibration
from fda_core.ui.screens.new_spectra import NewSpectra, PredictionView, choose_settings
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import control, view_control
from fda_core.ui.widgets.text import literal

LONGEST_REASON = 200


@dataclass
class Answers:
    """What the user has said of one file. None leaves it to the library."""

    order: str | None = None
    date_format: str | None = None
    check_sample: str | None = None
    baseline_from: int | None = None
    baseline_to: int | None = None
    groups: str | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    corrected: str = ""  # the `first_name` of the calibration that was last corrected by this file


@dataclass
class SamplesView:
    """Answers go by the content of their file: a look at another loses nothing, and one of the same name gets none."""

    answers: dict[str, Answers] = field(default_factory=dict)


class _Choices(NamedTuple):
    """What a file offers to choose from."""

    digest: str
    dates: list[str]
    names: list[str]


class Samples(NamedTuple):
    """New spectra, and any reference values. `left_out` has a reason for each name, and is yet to be applied."""

    spectra: Spectra
    name: str
    references: dict[str, str]  # the column of each target that has one
    groups: str | None  # None where the library is to decide
    average_by: str | None
    left_out: dict[str, str]
    skip_unusable: bool
    answers: Answers
    choices: _Choices

    def gave_correction(self, chosen: ChosenCalibration) -> bool:
        corrections = (each.correction for each in chosen.numbers.values())
        is_that_one = self.answers.corrected == chosen.entry.first_name
        return is_that_one and any(each and not each.refusal for each in corrections)


def _choices(spectra: Spectra) -> _Choices:
    content = spectra.values.tobytes() + spectra.samples.to_csv().encode(errors="replace")
    return _Choices(hashlib.sha256(content).hexdigest(), date_columns(spectra), recurring_names(spectra))


def choose_order(samples: Samples) -> None:
    """Show the order in use. Dates that can be read in several ways are a question."""
    answers, spectra = samples.answers, samples.spectra
    shown, readings = answers.order, {}
    with suppress(DataError):  # the chart says what is wrong
        try:
            shown = order_of(spectra, answers.order).by
        except UnclearDates as doubt:
            readings = doubt.readings
            shown = order_of(spectra, answers.order, answers.date_format).by

    def store(order: str | None) -> None:
        answers.order, answers.date_format = order, None

    numbers = [name for name in possible_targets(spectra) if name not in samples.references.values()]
    labels = {FILE_ORDER: "As in the file", BY_ID: "The dates that are the ids"}
    offered: dict[str, Any] = {
        "options": list(dict.fromkeys([FILE_ORDER, *samples.choices.dates, *numbers])),
        "format_func": lambda name: labels.get(name, str(name)),
    }
    if shown is None:
        offered |= {"index": None, "placeholder": "by date"}
    control(st.selectbox, "Order of the runs", shown, store, key="order", **offered)
    if readings:
        offered = {"options": list(readings), "format_func": lambda name: f"{DATE_FORMATS[name]}: {readings[name]}"}
        view_control(st.selectbox, "How are the dates written?", answers, "date_format", index=None, **offered)


def choose_check_sample(samples: Samples) -> None:
    offered: dict[str, Any] = {
        "options": list(dict.fromkeys([ALL_ROWS, *samples.choices.names])),
        "format_func": lambda name: "All rows are one sample" if name == ALL_ROWS else f"Only {name}",
        "help": "A stable sample that is run again and again. The control chart sets it against its own first runs.",
    }
    view_control(
        st.selectbox, "Check sample", samples.answers, "check_sample", index=None, placeholder="find it", **offered
    )


def _choose_groups(answers: Answers, new: NewSpectra) -> str | None:
    repeating = [name for name, column in new.spectra.samples.items() if column.dropna().duplicated().any()]
    options = list(dict.fromkeys([NO_GROUPS, BY_ID, BY_STEM, *repeating]))
    shown = answers.groups
    offered: dict[str, Any] = {"options": options, "index": None, "placeholder": "find them", "width": 300}
    return control(
        st.selectbox,
        "Replicates are marked by",
        shown if shown in options else None,
        partial(setattr, answers, "groups"),
        key="validation_groups",
        help="The scans of one sample count once, and give the repeatability.",
        **offered,
    )


def _choose_left_out(answers: Answers, new: NewSpectra) -> dict[str, str]:
    names = scan_names(new.spectra)
    reasons = answers.left_out

    def store(chosen: list[str]) -> None:
        answers.left_out = {name: reasons.get(name, "") for name in chosen}

    control(st.multiselect, "Leave out", list(reasons), store, key="validation_left_out", options=names)
    for name, reason in reasons.items():
        label = literal(f"Why {name} is left out")
        control(
            st.text_input,
            label,
            reason,
            partial(reasons.__setitem__, name),
            key=f"why {name}",
            max_chars=LONGEST_REASON,
        )
    return dict(reasons)


def choose_samples(workspace: Workspace, opened: OpenProject, chosen: ChosenCalibration, new: NewSpectra) -> Samples:
    shared = workspace.views.get(PredictionView)
    average_by = choose_settings(shared, opened, new, chosen)
    references = {target: shared.references[target] for target in chosen.numbers if target in shared.references}
    choices = workspace.memos.get("choices of runs", new.spectra, lambda: _choices(new.spectra))
    answers = workspace.views.get(SamplesView).answers.setdefault(choices.digest, Answers())
    with st.expander("Replicates, and samples to leave out"):
        groups = _choose_groups(answers, new) or average_by or new.groups
        left_out = _choose_left_out(answers, new)
    skips = shared.skip_unusable
    return Samples(new.spectra, new.name, references, groups, average_by, left_out, skips, answers, choices)
