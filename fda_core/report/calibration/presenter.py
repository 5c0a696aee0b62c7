"""What the presenter of any kind of calibration gives. The report, the command and the screens only render it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

import pandas as pd

from fda_core.calibration.base import BaseCalibration, TargetCalibration
from fda_core.calibration.columns import once_each
from fda_core.calibration.predictions import Predictions
from fda_core.calibration.several import numbers_in
from fda_core.notes.calibration import limit_far_outside, no_better_than_guessing
from fda_core.notes.methods import set_aside
from fda_core.notes.note import Note, with_code
from fda_core.notes.phrases import listed
from fda_core.plots.style import bands_text
from fda_core.report import blocks
from fda_core.report.blocks import MOST_NAMED, Block, Section
from fda_core.report.calibration.tables import with_other_columns
from fda_core.samples.columns import possible_targets
from fda_core.spectra import Spectra

Kind = TypeVar("Kind", bound=BaseCalibration)
TargetKind = TypeVar("TargetKind", bound=TargetCalibration)


class Level(NamedTuple):
    """What the `level` of `predict` is to one kind of calibration."""

    label: str
    meaning: str
    choice: str = "level"  # the field of a `Recipe` that holds it


class Metric(NamedTuple):
    label: str
    value: str
    meaning: str


class Verdict(NamedTuple):
    """What an operator reads first about some predictions."""

    tone: Literal["good", "doubtful", "bad"]
    lines: list[str]
    results: str = ""  # against any limits; it stands out above the lines


@dataclass(frozen=True)
class CalibrationPresenter(ABC, Generic[Kind]):
    """Words, tables, plots and JSON for a calibration, and for what it predicted."""

    calibration: Kind

    level: ClassVar[Level | None] = None
    references: ClassVar[str] = "reference values"  # what its predictions are checked against

    @property
    def title(self) -> str:
        """The title of a report on this calibration."""
        return f"Calibration for {listed(list(self.calibration.by_target), MOST_NAMED)}"

    @abstractmethod
    def brief(self) -> str:
        """Say what an operator must know, as the rest of a sentence that starts with its name."""

    @abstractmethod
    def introduction(self) -> str:
        """Say what it does and with which method, as the rest of a sentence that starts with its name."""

    def metrics(self) -> list[Metric]:
        """Give its main validation figures."""
        return []

    def overview(self) -> pd.DataFrame | None:
        """Give a row for each target, where there may be several."""
        return None

    @abstractmethod
    def evidence(self) -> list[str]:
        """Say what it was fitted on, and what its figures describe."""

    def notes(self) -> tuple[Note, ...]:
        """Give the notes from its fitting, and on its limits."""
        of_fits = once_each({target: each.record.notes for target, each in self.calibration.by_target.items()})
        return *of_fits, *(note for each in numbers_in(self.calibration).values() for note in each.limit_notes)

    def level_notes(self, level: float = 0.95) -> tuple[Note, ...]:
        """Say how far its intervals or its limit hold at this level. Predictions have these among their own notes."""
        return once_each({target: each.level_notes(level) for target, each in self.calibration.by_target.items()})

    def is_in_doubt(self, predictions: Predictions) -> bool:
        """Say whether any spectrum, or the calibration itself, is not to be trusted."""
        queries = with_code(predictions.notes, no_better_than_guessing, limit_far_outside)
        return bool(queries) or bool(predictions.doubts().any())

    def changes(self) -> list[str]:
        """Say what was done to it since it was fitted."""
        return []

    @abstractmethod
    def description(self) -> list[Block]:
        """Give all that can be told of it without a plot."""

    @abstractmethod
    def document(self) -> dict[str, Any]:
        """Describe it for a program."""

    def overview_blocks(self, predictions: Predictions | None) -> list[Block]:
        """Give what a report says of all its targets together."""
        return []

    def reference_options(self, spectra: Spectra) -> list[str]:
        """List the columns that its predictions could be checked against."""
        return possible_targets(spectra)

    @abstractmethod
    def summary(self, predictions: Predictions) -> str:
        """Say what came of the predictions, and at which level."""

    @abstractmethod
    def verdict(self, predictions: Predictions) -> Verdict:
        """Give the `summary` for a screen, which names the samples to look at."""

    @abstractmethod
    def reader_table(self, predictions: Predictions) -> pd.DataFrame:
        """List the predictions under plain headings, a row a spectrum."""

    @abstractmethod
    def results_table(self, predictions: Predictions) -> pd.DataFrame:
        """Lay out all of the predictions for a file, with their level."""

    def file_table(self, predictions: Predictions) -> pd.DataFrame:
        """Give the `results_table` and then the samples' other columns, for `to_csv` or `to_excel`."""
        return with_other_columns(self.results_table(predictions), predictions.samples)

    @abstractmethod
    def check_blocks(self, predictions: Predictions) -> list[Block]:
        """Set the predictions against any reference values, without a plot."""

    def check_lines(self, predictions: Predictions) -> list[str]:
        """Give a line of figures for each target that was checked, unless the `verdict` has them."""
        return []

    @abstractmethod
    def predictions_document(self, predictions: Predictions) -> dict[str, Any]:
        """Give the predictions for a program, so nothing is rounded."""

    def as_given(self, by_target: Mapping[str, Any]) -> Any:
        """Give something for each target in the form that its own calls take it: as a dict, or as the only value."""
        return next(iter(by_target.values()), None)

    def documents(self, of_targets: list[dict[str, Any]]) -> dict[str, Any]:
        """Make one JSON document of those of its targets."""
        return of_targets[0]


class TargetPresenter(CalibrationPresenter[TargetKind]):
    """The presenter of one target's calibration. Its `Predictions` are of that target alone."""

    compared_with: ClassVar[str] = "the calibration set"  # in a diagnosis
    distances_meaning: ClassVar[str] = ""  # where `details` can add the distances

    @abstractmethod
    def purpose_facts(self) -> dict[str, str]:
        """Give the facts that only this kind has."""

    @abstractmethod
    def headline(self) -> str:
        """Say in one sentence what a report on it concludes."""

    @property
    def compared_figure(self) -> float:
        """The main cross-validated figure, by which the calibration is found in a comparison. NaN if it has none."""
        return math.nan

    @abstractmethod
    def sections(self, predictions: Predictions | None, *, with_notes: bool, is_alone: bool) -> list[Section]:
        """Give a report's sections on it, and on anything that it predicted.

        Unless it `is_alone`, an overview of all the targets tells what the file discloses. Without `with_notes`, the
        sections on a comparison have its notes and exclusions.
        """

    @abstractmethod
    def prediction_plots(self, predictions: Predictions, against: pd.Series | None = None) -> list[Block]:
        """Draw the predictions. `against` is a column of the samples for the horizontal axis."""

    @abstractmethod
    def to_diagnose(self, predictions: Predictions) -> dict[int, str]:
        """Name the usable spectra by their positions, the most unusual first."""

    def diagnosis_lines(self, prediction: pd.Series) -> list[str]:
        """Say what the distances of one spectrum are, from its row of predictions."""
        return []

    def details(self, predictions: Predictions, *, with_distances: bool) -> pd.DataFrame:
        """Give the `reader_table` with all that a screen has room for."""
        return self.reader_table(predictions)

    def details_caption(self, predictions: Predictions) -> str:
        return ""

    def table_of(self, predictions: Predictions) -> pd.DataFrame:
        return predictions.tables[self.calibration.target]

    def facts(self) -> dict[str, str]:
        """Give the facts of its own kind, and then those that every calibration has."""
        calibration, record = self.calibration, self.calibration.record
        facts = {
            "Name": calibration.name,
            **self.purpose_facts(),
            "Method": f"{record.title}: {record.summary}",
            "Preprocessing": record.preprocessing,
            "Basis": record.basis,
            "Bands": bands_text(record.bands, calibration.unit),
            "Set by hand": record.set_by_hand,
            "Axis": calibration.takes,
            "Quantity": calibration.quantity.label if calibration.quantity else "",
            "Made": f"{record.created[:10]}, with FDA Core {record.versions.get('fda-core', '')}",
        }
        return {name: value for name, value in facts.items() if value}

    def facts_block(self) -> Block:
        return blocks.facts([*self.facts().items(), *((each.label, each.value) for each in self.metrics())])

    def description(self, *, is_alone: bool = True) -> list[Block]:
        of_file = [*self.level_notes(), self.calibration.discloses] if is_alone else []
        return [self.facts_block(), blocks.bullets([*self.evidence(), *self.notes(), *self.changes(), *of_file])]

    def document(self) -> dict[str, Any]:
        calibration = self.calibration
        return {
            "name": calibration.name,
            "target": calibration.target,
            "axis": calibration.wavelengths[[0, -1]].tolist(),
            "unit": calibration.unit,
            "quantity": calibration.quantity,
            **asdict(calibration.record),
            "level_notes": self.level_notes(),
            "holds_spectra": calibration.holds_spectra,
        }

    def predictions_document(self, predictions: Predictions) -> dict[str, Any]:
        check = predictions.checks.get(self.calibration.target)
        return {
            "target": self.calibration.target,
            "level": predictions.level,
            "predictions": with_other_columns(self.table_of(predictions).rename_axis("sample"), predictions.samples),
            "figures": {"count": check.count, **check.figures} if check and (check.count or check.figures) else None,
            "notes": (*predictions.notes, *predictions.check_notes),
        }

    def left_out(self) -> Section:
        """List each exclusion with its reason: the user's, and the method's."""
        record = self.calibration.record
        by_hand = blocks.text("Nothing was left out by hand.")
        if record.left_out is None:
            by_hand = blocks.text("The file is too old to list what was left out by hand. Its notes may name them.")
        elif record.left_out:
            by_hand = blocks.exclusions(record.left_out)
        return Section("Left out of the calibration", [by_hand, blocks.bullets(with_code(record.notes, set_aside))])
