"""The presenters of a calibration for classes, and of an identity."""

import math
from abc import abstractmethod
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats
from fda_core._base.display import UNDEFINED, as_percent, as_probability
from fda_core.calibration.classes import ClassCalibration
from fda_core.calibration.identity import Identity
from fda_core.calibration.intervals import percent
from fda_core.calibration.predictions import Predictions
from fda_core.calibration.qualitative import Qualitative
from fda_core.comparison.class_figures import CLASS_FIGURES
from fda_core.comparison.figures import SET_TITLES
from fda_core.notes.phrases import counted, listed, spectra_count
from fda_core.plots.answers import acceptance_plot, answers_against, confusion_plot
from fda_core.report import blocks
from fda_core.report.blocks import Block, Plot, Section
from fda_core.report.calibration.presenter import Level, Metric, TargetPresenter, Verdict
from fda_core.report.tables import confusion_table
from fda_core.spectra import Spectra

Answering = TypeVar("Answering", bound=Qualitative)

NAMED_CLASSES = 8
STRENGTH_DECIMALS = 3
EQUAL_PRIORS = "The probabilities take every class as equally likely beforehand, however common it is."


class QualitativePresenter(TargetPresenter[Answering]):
    """What is said alike of every calibration whose answer is a word."""

    references = "labels"

    @property
    @abstractmethod
    def purpose(self) -> str:
        """What it does, as the rest of a sentence that starts with its name."""

    @abstractmethod
    def strength(self, table: pd.DataFrame) -> dict[str, object]:
        """Give the column of the `reader_table` that says how clear each answer is, by its heading."""

    def oddness(self, table: pd.DataFrame) -> Floats:
        """Give a number for each spectrum, which is highest for those most worth a look."""
        return (table["reason"] != "").to_numpy(dtype=float)

    def brief(self) -> str:
        return f"{self.purpose}."

    def introduction(self) -> str:
        return f"{self.purpose}. {self.facts()['Method']}."

    def headline(self) -> str:
        return f"This calibration {self.purpose}."

    def purpose_facts(self) -> dict[str, str]:
        return {"Purpose": f"It {self.purpose}"}

    def sections(self, predictions: Predictions | None, *, with_notes: bool, is_alone: bool) -> list[Section]:
        level_notes = () if predictions else self.level_notes()
        about = [self.facts_block(), blocks.text(*self.evidence(), *level_notes, self.calibration.discloses)]
        sections = [Section("The calibration", [*about, blocks.bullets(self.notes() if with_notes else ())])]
        if with_notes:
            sections.append(self.left_out())
        if predictions:
            listing = blocks.table(self.reader_table(predictions))
            sections.append(
                Section("New spectra", [blocks.bullets(predictions.notes), *self.check_blocks(predictions), listing])
            )
        return sections

    def reference_options(self, spectra: Spectra) -> list[str]:
        return [name for name, column in spectra.samples.items() if column.count()]

    def summary(self, predictions: Predictions) -> str:
        said = self.calibration.said(self.table_of(predictions))
        parts = [f"{count:,} {answer}" for answer, count in said.value_counts().items()]
        if unusable := int(said.isna().sum()):
            parts.append(f"{unusable:,} not usable")
        return f"Of {spectra_count(len(said))}: {', '.join(parts)}."

    def verdict(self, predictions: Predictions) -> Verdict:
        return Verdict("doubtful" if self.is_in_doubt(predictions) else "good", [self.summary(predictions)])

    def reader_table(self, predictions: Predictions) -> pd.DataFrame:
        table = self.table_of(predictions)
        answers = self.calibration.said(table).fillna(UNDEFINED).to_numpy()
        columns = {"Sample": table.index.astype(str), "Answer": answers, **self.strength(table)}
        if "reference" in table:
            columns["Reference"] = table["reference"].fillna(UNDEFINED).to_numpy()
        listing = pd.DataFrame(columns | {"Why": table["reason"].to_numpy()})
        listing.attrs["decimals"] = dict.fromkeys(listing.select_dtypes("float"), STRENGTH_DECIMALS)
        return listing

    def results_table(self, predictions: Predictions) -> pd.DataFrame:
        level = {} if predictions.level is None else {"level": predictions.level}
        return self.table_of(predictions).assign(**level).rename_axis("sample")

    @abstractmethod
    def _own_plots(self, predictions: Predictions) -> list[Block]:
        """Draw what only this kind has."""

    def prediction_plots(self, predictions: Predictions, against: pd.Series | None = None) -> list[Block]:
        if against is None:
            return self._own_plots(predictions)
        plot = answers_against(self.calibration.said(self.table_of(predictions)), against)
        return [blocks.plots(Plot(plot, "answers")), *self._own_plots(predictions)]

    def _confusion(self, predictions: Predictions) -> pd.DataFrame | None:
        return self.calibration.confusion(self.table_of(predictions))

    def check_blocks(self, predictions: Predictions) -> list[Block]:
        confusion = self._confusion(predictions)
        counts = [] if confusion is None else [blocks.table(confusion_table(confusion))]
        return [*counts, blocks.bullets(predictions.check_notes)]

    def to_diagnose(self, predictions: Predictions) -> dict[int, str]:
        table = self.table_of(predictions)
        said = self.calibration.said(table).to_numpy()
        order = np.argsort(-self.oddness(table), kind="stable").tolist()
        return {row: f"{table.index[row]} (spectrum {row + 1}): {said[row]}" for row in order if pd.notna(said[row])}


class ClassesPresenter(QualitativePresenter[ClassCalibration]):
    compared_with = "its likeliest class"

    @property
    def purpose(self) -> str:
        return (
            f"tells the classes of {self.calibration.target} apart: {listed(self.calibration.classes, NAMED_CLASSES)}"
        )

    def metrics(self) -> list[Metric]:
        record = self.calibration.record
        meaning = CLASS_FIGURES["balanced_accuracy"].meaning
        titles = {"new_batch": f"New {record.batches.noun}"} if record.batches else {}
        titles |= {part: SET_TITLES[part] for part in (("cv", "test") if record.has_own_cv_figures else ("test",))}
        known = {title: record.figures.get(f"{part}_balanced_accuracy") for part, title in titles.items()}
        return [
            Metric(f"Balanced accuracy, {title.lower()}", as_percent(value), meaning)
            for title, value in known.items()
            if value is not None
        ]

    @property
    def compared_figure(self) -> float:
        return self.calibration.compared_accuracy or self.calibration.record.figures["cv_balanced_accuracy"] or math.nan

    def evidence(self) -> list[str]:
        record = self.calibration.record
        priors = "" if "priors='observed'" in record.set_by_hand else f" {EQUAL_PRIORS}"
        tried = f"The method was tuned and fitted afresh in each of {record.folds} folds."
        if batches := record.batches:
            tried = f"Expect the accuracy in a new {batches.noun}. {batches.how}"
            tried += " Cross-validation is for more samples from the known ones." if record.has_own_cv_figures else ""
        return [
            record.fitted_on,
            f"{tried} Its figures count the likeliest class, even where the answer would be none of these.{priors}",
        ]

    def document(self) -> dict[str, Any]:
        return super().document() | {"classes": self.calibration.classes}

    def strength(self, table: pd.DataFrame) -> dict[str, object]:
        return {"Probability": table["probability"].map(as_probability).to_numpy()}

    def summary(self, predictions: Predictions) -> str:
        text = super().summary(predictions)
        for check in predictions.checks.values():
            if not math.isnan(accuracy := check.figures["balanced_accuracy"]):
                text += f" Against their labels, the balanced accuracy is {as_percent(accuracy)}."
        return text

    def _own_plots(self, predictions: Predictions) -> list[Block]:
        if (confusion := self._confusion(predictions)) is None:
            return []
        plot = Plot(confusion_plot(confusion), "new_confusion", confusion_table(confusion))
        return [blocks.heading("Against their labels"), blocks.plots(plot, height=140 + 24 * len(confusion))]


class IdentityPresenter(QualitativePresenter[Identity]):
    level = Level(
        "Level (%)",
        "This share of genuine samples is accepted. A higher one lets more impostors through.",
        "identity_level",
    )
    compared_with = "the genuine samples"

    @property
    def title(self) -> str:
        return f"Identity of {self.calibration.genuine}"

    @property
    def purpose(self) -> str:
        return f"tests whether a sample is {self.calibration.genuine}"

    def evidence(self) -> list[str]:
        record = self.calibration.record
        tried = "Its limit comes from those samples, each held out in turn."
        if batches := record.batches:
            tried = f"{batches.how} So its limit allows for a new {batches.noun}."
        return [
            f"Fitted on {spectra_count(record.training_rows - record.set_aside)} of "
            f"{counted(self.calibration.samples, 'genuine sample')}.",
            f"{tried} How many impostors it rejects can be known only by trying some.",
        ]

    def document(self) -> dict[str, Any]:
        return super().document() | {"genuine": self.calibration.genuine}

    def sections(self, predictions: Predictions | None, *, with_notes: bool, is_alone: bool) -> list[Section]:
        about, *others = super().sections(predictions, with_notes=with_notes, is_alone=is_alone)
        plot = acceptance_plot(self.calibration, self.table_of(predictions) if predictions else None)
        return [Section(about.title, [*about.blocks, blocks.plots(plot, height=340)]), *others]

    def strength(self, table: pd.DataFrame) -> dict[str, object]:
        return {"Distance over its limit": table["distance"].to_numpy()}

    def oddness(self, table: pd.DataFrame) -> Floats:
        return table["distance"].to_numpy()

    def summary(self, predictions: Predictions) -> str:
        level = self.table_of(predictions).attrs["level"]
        wrongly = f"about {100 * (1 - level):.3g}% of genuine samples are rejected too"
        return f"{super().summary(predictions)} At a level of {percent(level)}, {wrongly}."

    def _own_plots(self, predictions: Predictions) -> list[Block]:
        plot = Plot(acceptance_plot(self.calibration, self.table_of(predictions)), "acceptance")
        drawn = [blocks.heading("The acceptance plot"), blocks.plots(plot, height=340)]
        if (confusion := self._confusion(predictions)) is None:
            return drawn
        counts = [blocks.heading("Against their labels"), blocks.table(confusion_table(confusion), "accepted_by_label")]
        return [blocks.columns(drawn, counts)]
