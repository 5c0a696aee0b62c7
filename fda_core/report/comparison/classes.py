"""The presenter of a comparison whose target is classes."""

import math
from typing import Any

import pandas as pd

from fda_core._base.display import as_percent, as_probability
from fda_core.comparison.class_comparison import ClassComparison
from fda_core.comparison.class_figures import CLASS_FIGURES
from fda_core.comparison.holdouts import CV
from fda_core.plots.answers import confusion_plot
from fda_core.plots.spectra import class_counts_plot
from fda_core.report import blocks
from fda_core.report.blocks import Block, Plot, Section, Table
from fda_core.report.calibration.presenter import Metric
from fda_core.report.comparison.presenter import HAND_MARK, ComparisonPresenter
from fda_core.report.tables import confusion_table

PARTIAL_LABELS = {
    "test_balanced_accuracy_distinct": "Validation, without copies",
    "test_balanced_accuracy_kept": "Validation, without those left out",
}
LISTED_MISTAKES = 20  # in a terminal


class ClassComparisonPresenter(ComparisonPresenter[ClassComparison]):
    figures = CLASS_FIGURES
    usual_columns = ("cv_balanced_accuracy", "cv_difference", "cv_verdict", "test_balanced_accuracy")

    def _held_out(self) -> dict[str, pd.Series]:
        table = self.table
        columns = {f"Balanced accuracy, {self.where}": table[f"{self.part}_balanced_accuracy"].map(as_percent)}
        if self.comparison.has_rivals:
            columns["Points over PLS-DA"] = table.apply(_difference, axis=1, part=self.part)
            columns["Verdict"] = table[f"{self.part}_verdict"]
        return columns

    def held_out_figures(self, name: str) -> Table:
        return Table(pd.DataFrame({"Method": self.names(""), **self._held_out()}), name)

    def main_figures(self, mark: str = " *") -> Table:
        table, rows = self.table, self.comparison.study.rows
        columns = {"Method": self.names(mark), **self.roles(), **self._held_out()}
        for part, where in {**self.batch_parts, CV: "CV"}.items():
            if part != self.part:
                columns[where[0].upper() + where[1:]] = table[f"{part}_balanced_accuracy"].map(as_percent)
        if len(rows.test):
            columns["On the validation set"] = table["test_balanced_accuracy"].map(as_percent)
        for (key, label), affected in zip(PARTIAL_LABELS.items(), (rows.test_copies, rows.excluded_test), strict=True):
            if len(affected):
                columns[label] = table[key].map(as_percent)
        return Table(pd.DataFrame(columns))

    def meaning(self) -> str:
        text = (
            "Balanced accuracy is the share of each class that is named rightly, averaged over the "
            f"classes. Guessing gives {1 / len(self.comparison.classes):.0%}."
        )
        if self.batch_parts:
            text += f" {self.batches_meaning()} CV is for more samples from the known ones."
        elif self.comparison.has_rivals:
            text += " The difference from PLS-DA, with its 95% interval, and the verdict are cross-validated."
        return text

    def short_figures(self) -> Table:
        return self.main_figures(HAND_MARK)

    def short_meaning(self) -> str:
        return self.meaning()

    def all_figures(self) -> dict[str, Table]:
        return {"Figures": Table(self.table.reset_index(), "figures_of_merit")}

    def beside_baseline(self, name: str) -> list[Metric]:
        own, plsda = self.table.loc[name], self.table.loc[self.comparison.study.task.baseline]
        figure, verdict = f"{self.part}_balanced_accuracy", own[f"{self.part}_verdict"]
        meaning = f"On spectra that were held out, the same as on Compare. Against PLS-DA: {verdict}."
        return [
            Metric("Balanced accuracy", as_percent(own[figure]), meaning),
            Metric("PLS-DA's", as_percent(plsda[figure]), "On the whole spectrum."),
        ]

    def _batch_table(self, figures: pd.DataFrame) -> Table:
        return Table(figures.rename(columns={"accuracy": "Named rightly"}), "by_batch", {"Named rightly": as_percent})

    def _by_class(self, name: str, part: str) -> Block:
        by_class = self.comparison.by_class(name, part)
        columns = {
            "Class": by_class.index,
            "Spectra": by_class["spectra"],
            "Sensitivity": by_class["sensitivity"].map(as_percent),
            "Specificity": by_class["specificity"].map(as_percent),
        }
        return blocks.table(pd.DataFrame(columns), "by_class")

    def _misclassified(self, name: str) -> pd.DataFrame:
        wrong = self.comparison.misclassified(name)
        columns = {
            "Sample": wrong["sample"].astype(str),
            "Set": wrong["set"].replace({"test": "validation"}),
            "Reference": wrong["reference"],
            "Prediction": wrong["prediction"],
            "Its probability": wrong["probability"].map(as_probability),
        }
        return pd.DataFrame(columns)

    def _counts(self, name: str, part: str) -> Block:
        confusion = self.comparison.confusion(name, part)
        plot = Plot(confusion_plot(confusion), "confusion", confusion_table(confusion))
        meanings = [
            f"{CLASS_FIGURES[each].label}: {CLASS_FIGURES[each].meaning}" for each in ("sensitivity", "specificity")
        ]
        drawn = blocks.plots(plot, height=140 + 24 * len(confusion))
        return blocks.columns([drawn], [self._by_class(name, part), blocks.text(*meanings)])

    def _listed_mistakes(self, name: str) -> list[Block]:
        wrong = self._misclassified(name)
        if not len(wrong):
            return [blocks.heading("No sample was misclassified")]
        hint = "One that the method was sure of may have a wrong label."
        return [blocks.heading("The misclassified samples"), blocks.text(hint), blocks.table(wrong, "misclassified")]

    def diagnostics(self, name: str, part: str, color_by: str | None = None) -> list[Block]:
        return [self._counts(name, part), *self.by_batch(name, part), *self._listed_mistakes(name)]

    def mistakes(self) -> list[Block]:
        name = self.comparison.featured
        confusion = blocks.table(confusion_table(self.comparison.confusion(name, self.part)))
        where = f"{self.title(name)}, in {self.sets[self.part].lower()}:"
        parts = [blocks.text(where), confusion, self._by_class(name, self.part)]
        if len(wrong := self._misclassified(name)):
            more = f", the surest {LISTED_MISTAKES} of {len(wrong):,}" if len(wrong) > LISTED_MISTAKES else ""
            parts += [blocks.text(f"Misclassified{more}:"), blocks.table(wrong.head(LISTED_MISTAKES))]
        return parts

    def document(self) -> dict[str, Any]:
        """Add each method's mistakes. A confusion matrix has a row for each true class, in the order of the classes."""
        comparison = self.comparison
        mistakes = {
            name: {
                "cv_confusion": comparison.confusion(name).to_numpy().tolist(),
                "cv_by_class": comparison.by_class(name),
                "misclassified": comparison.misclassified(name).to_dict("records"),
            }
            for name in comparison.evaluations
        }
        return super().document() | {"classes": comparison.classes, "mistakes": mistakes}

    def sections(self, featured: str) -> list[Section]:
        study = self.comparison.study
        data = [
            blocks.text(self.comparison.study.describe_rows()),
            blocks.bullets([*study.spectra.notes, *study.notes, *study.decisions]),
            blocks.plots(class_counts_plot(study), height=220),
        ]
        by_class = []
        for part, title in self.sets.items():
            by_class += [blocks.heading(title), self._counts(featured, part)]
        by_class += self.by_batch(featured, self.part)
        return [
            Section("The data", data),
            Section("The comparison", self.verdict_blocks()),
            Section(f"{self.title(featured)}, class by class", [*by_class, *self._listed_mistakes(featured)]),
            self.models_section(),
            *self.pls_sections(),
            self.paragraph_section(featured),
        ]


def _difference(row: pd.Series, part: str) -> str:
    value, low, high = 100 * row[[f"{part}_difference", f"{part}_difference_low", f"{part}_difference_high"]]
    if row[f"{part}_verdict"] == "baseline":
        return "0"
    return f"{value:+.1f}" if math.isnan(low) else f"{value:+.1f} ({low:+.1f} to {high:+.1f})"
