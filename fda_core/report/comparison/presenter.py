"""What the presenter of any kind of comparison gives. The report, the command and the screens only render it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import pandas as pd

from fda_core._base.arrays import Band
from fda_core._base.display import Display
from fda_core.comparison.comparison import Comparison
from fda_core.comparison.figures import FigureOfMerit
from fda_core.comparison.holdouts import NEW_BATCH, NEXT_BATCH
from fda_core.comparison.pls_view import pls_view
from fda_core.methods import Method, method_title
from fda_core.methods.baselines import ComponentMethod
from fda_core.methods.result import MethodResult
from fda_core.notes.methods import set_aside
from fda_core.notes.note import with_code
from fda_core.plots.selection import reliance_plot
from fda_core.plots.style import bands_text
from fda_core.project.recipe import Recipe
from fda_core.report import blocks
from fda_core.report.blocks import Block, Section, Table
from fda_core.report.calibration.presenter import Metric
from fda_core.report.exports import committee_table
from fda_core.report.paragraph import methods_paragraph, paragraphs_and_references
from fda_core.report.pls_view import PARTS, about_model, pls_blocks

Compared = TypeVar("Compared", bound=Comparison)

HAND_MARK = " ✎"
RECOMMENDED = "recommended"


@dataclass(frozen=True)
class ComparisonPresenter(ABC, Generic[Compared]):
    """Words, tables, plots and JSON for the comparison of one target.

    `recipe` gives the unit and the decimals, and `title` gives each method its name in the text.
    """

    comparison: Compared
    recipe: Recipe = field(default_factory=Recipe)
    title: Callable[[str], str] = method_title
    shown_as: Display | None = None  # in place of the recipe's unit and decimals

    figures: ClassVar[Mapping[str, FigureOfMerit]]
    usual_columns: ClassVar[tuple[str, ...]]  # of `Comparison.table`, in a script
    formulas_title: ClassVar[str] = "Formulas"

    @cached_property
    def display(self) -> Display:
        return self.shown_as or self.recipe.display(self.comparison.study)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The comparison's table, the lowest error first."""
        return self.comparison.table.loc[self.comparison.ranking]

    @abstractmethod
    def main_figures(self) -> Table:
        """Give the few main figures and the verdicts. A star marks a method with settings made by hand."""

    @abstractmethod
    def meaning(self) -> str:
        """Say what the `main_figures` are."""

    @abstractmethod
    def short_figures(self) -> Table:
        """Give as many of the `main_figures` as fit a small screen. `HAND_MARK` takes the place of the star."""

    @abstractmethod
    def short_meaning(self) -> str:
        """Say what the `short_figures` are."""

    @abstractmethod
    def held_out_figures(self, name: str) -> Table:
        """Give the figure to expect and the verdict, with nothing of the validation set. `name` is the download's."""

    @abstractmethod
    def all_figures(self) -> dict[str, Table]:
        """Give every figure of merit, in tables under their titles."""

    @abstractmethod
    def beside_baseline(self, name: str) -> list[Metric]:
        """Give the main figure to expect of one method, and then the baseline's."""

    @abstractmethod
    def diagnostics(self, name: str, part: str, color_by: str | None = None) -> list[Block]:
        """Show where one method errs, in one of the `diagnosed_parts`. `color_by` is one of the `color_columns`."""

    @abstractmethod
    def _batch_table(self, figures: pd.DataFrame) -> Table:
        """Head and write the figures of `Comparison.by_batch`."""

    @abstractmethod
    def sections(self, featured: str) -> list[Section]:
        """Give a report's sections. `featured` names the method whose diagnostics come first."""

    def diagnosed_parts(self) -> dict[str, str]:
        """Give the titles of the sets that `diagnostics` shows one at a time."""
        return self.sets

    def color_columns(self) -> list[str]:
        """List what `diagnostics` can colour its points by. Any batches come first."""
        return []

    def tooltips(self) -> dict[str, str]:
        """Give the formula and the meaning of figures, by their headings."""
        return {figure.label: f"{figure.formula}. {figure.meaning}" for figure in self.figures.values()}

    def partial_figures(self) -> Table | None:
        """Give the validation error without copies and exclusions, where the `short_figures` lack it."""
        return None

    def against_baseline(self) -> list[Block]:
        """Draw how each method stands against the baseline."""
        return []

    def mistakes(self) -> list[Block]:
        """Tell of the featured method's mistakes, without a plot."""
        return []

    @property
    def sets(self) -> dict[str, str]:
        return self.comparison.set_titles

    @property
    def part(self) -> str:
        """The part whose figures are those to expect, and on which the verdicts rest."""
        return self.comparison.study.main_part

    @property
    def batch_parts(self) -> dict[str, str]:
        """The parts that hold out whole batches, with words such as "new year" for a heading."""
        batching = self.comparison.study.batching
        words = {NEW_BATCH: "new", NEXT_BATCH: "next"}
        return {part: f"{word} {batching.noun}" for part, word in words.items() if batching and part in self.sets}

    @property
    def where(self) -> str:
        """Where the figures of the main `part` were measured, for a heading."""
        return self.batch_parts.get(self.part, "CV")

    @property
    def printed_columns(self) -> list[str]:
        error = self.comparison.study.task.error
        return [*(f"{part}_{error}" for part in self.batch_parts), *self.usual_columns]

    def batches_meaning(self) -> str:
        """Say how the figures for a new and for the next batch were measured, if there are any."""
        study = self.comparison.study
        if study.batching is None:
            return ""
        noun = study.batching.noun
        text = f"For a new {noun}, each {noun} is predicted by a model that has not seen it; the verdict rests on that."
        if NEXT_BATCH in self.sets:
            text += f" For the next {noun}, that model has seen only earlier ones."
        return text

    def by_batch(self, name: str, part: str) -> list[Block]:
        """Tabulate one method's figures in each batch of this part, and of the validation set."""
        batching = self.comparison.study.batching
        if batching is None:
            return []
        titles = {each: title for each, title in self.sets.items() if each in (part, "test")}
        figures = pd.concat({title: self.comparison.by_batch(name, each) for each, title in titles.items()})
        headed = figures.rename_axis(["Predicted as", batching.noun.capitalize()]).swaplevel().reset_index()
        table = self._batch_table(headed.rename(columns={"samples": "Spectra"}))
        return [blocks.heading(f"{self.title(name)}, {batching.noun} by {batching.noun}"), blocks.table(table)]

    def names(self, mark: str = " *") -> pd.Series:
        """Give each method's title, with a mark where it has settings made by hand."""
        by_hand = self.table["set_by_hand"]
        return pd.Series([self.title(name) + (mark if own else "") for name, own in by_hand.items()], by_hand.index)

    def roles(self) -> dict[str, pd.Series]:
        """Give a column that marks the recommended and the simplest method, the baselines and the papers' methods."""
        if not self.comparison.has_rivals:
            return {}
        return {"Role": pd.Series({name: self._role(name) for name in self.table.index})}

    def _role(self, name: str) -> str:
        comparison = self.comparison
        marks = []
        if name == comparison.recommended:
            marks.append(RECOMMENDED if comparison.is_finished else "best so far")
        elif name == comparison.simplest:
            marks.append("simplest")
        if isinstance(model := comparison.models[name], Method):
            marks.append("baseline" if model.is_baseline else model.paper)
        return ", ".join(filter(None, marks))

    def set_by_hand(self) -> str:
        """Word each set of settings once, with the methods that have it."""
        figures = self.comparison.table
        entries = []
        for settings, methods in figures[figures["set_by_hand"] != ""].groupby("set_by_hand", sort=False):
            whose = "every method" if len(methods) == len(figures) else " and ".join(map(self.title, methods.index))
            entries.append(f"{str(settings).replace('preprocess', 'preprocessing')} for {whose}")
        return "; ".join(entries)

    def recommendation(self) -> str:
        """Give the verdict, what qualifies it, and what the simplest method would cost."""
        return self.comparison.explain_recommendation(self.title, self.display)

    def caveats(self, title: Callable[[str], str]) -> list[str]:
        """Say what dominates an error, what was left out and what leaks."""
        comparison = self.comparison
        gross_outliers = [
            f"{title(name)}: {note}"
            for name, result in comparison.results.items()
            for note in with_code(result.notes, set_aside)
        ]
        return [*comparison.dominance_notes(title), *comparison.study.notes, *gross_outliers]

    def formulas(self) -> pd.DataFrame:
        return pd.DataFrame(self.figures.values()).set_axis(["Figure", "Formula", "Meaning"], axis=1)

    def model_table(self) -> Table:
        """List what each method chose, and how long it took."""
        table = self.table
        columns = {
            "Method": self.names(HAND_MARK),
            "Name in code": table.index,
            "Preprocessing": table["preprocessing"],
            "Model": table["summary"],
            "Variables": table["variables"],
            "Set by hand": table["set_by_hand"],
            "Seconds, if run alone": table["seconds"],
        }
        return Table(pd.DataFrame(columns), "models")

    def _bands(self) -> dict[str, list[Band]]:
        return {name: result.bands() for name, result in self.comparison.results.items() if result.selection}

    def description(self) -> list[Block]:
        """Give all that can be told of the comparison without a plot."""
        comparison, bands = self.comparison, self._bands()
        models = []
        for name, row in self.table.iterrows():
            parts = [f"{self.title(name)}: {row['summary']}", f"preprocessing: {row['preprocessing']}"]
            if name in bands:
                parts.append(f"bands: {bands_text(bands[name], comparison.study.spectra.unit)}")
            if row["set_by_hand"]:
                parts.append(f"set by hand: {row['set_by_hand']}")
            models.append("; ".join(parts))
        return [
            blocks.text(f"Predicting {comparison.study.target!r}.", self.comparison.study.describe_rows()),
            blocks.table(self.main_figures()),
            blocks.text(self.meaning()),
            blocks.text(self.recommendation()),
            *self.by_batch(comparison.featured, self.part),
            blocks.bullets(models),
            *self.mistakes(),
            blocks.bullets(comparison.notes),
        ]

    def document(self) -> dict[str, Any]:
        """Describe the comparison for a program."""
        comparison, study = self.comparison, self.comparison.study
        batching = study.batching
        return {
            "target": study.target,
            "groups": study.groups,
            "batches": batching and batching.by,
            "split": study.rows.description,
            "training_rows": len(study.rows.train),
            "test_rows": len(study.rows.test),
            "table": comparison.table,
            "by_batch": batching and {name: comparison.by_batch(name) for name in comparison.evaluations},
            "bands": self._bands(),
            "recommended": comparison.recommended,
            "simplest": comparison.simplest,
            "recommendation": comparison.recommendation,
            "methods_paragraph": methods_paragraph(comparison, recipe=self.recipe),
            "notes": comparison.notes,
        }

    def verdict_blocks(self) -> list[Block]:
        """Give a report's main table and its recommendation."""
        starred = "* marks a method with settings made by hand." if self.set_by_hand() else ""
        return [
            blocks.text(
                "Every method had the same folds and validation set, and was tuned afresh inside each fold.",
                self.meaning(),
                starred,
            ),
            blocks.table(self.main_figures()),
            blocks.text(self.recommendation(), "The validation set had no say."),
        ]

    def models_section(self) -> Section:
        comparison = self.comparison
        table = self.table
        bases = {name: result.basis.describe() for name, result in comparison.results.items() if result.basis}
        columns = {
            "Method": table.index.map(self.title),
            "Preprocessing": table["preprocessing"],
            "Basis": [bases.get(name, "–") for name in table.index],
            "Variables": table["variables"],
            "Model": table["summary"],
        }
        parts = [
            blocks.text("What each method chose on the whole calibration set."),
            blocks.table(pd.DataFrame(columns)),
        ]
        for name, result in comparison.results.items():
            if result.selection or result.committee or result.notes:
                parts += self._one_model(name, result)
        return Section("Preprocessing, bases and bands", parts)

    def paragraph_section(self, name: str) -> Section:
        [paragraph], references = paragraphs_and_references([self.comparison], name, self.recipe)
        return Section("Methods, for a paper or a lab report", list(map(blocks.text, [paragraph, *references])))

    def pls_sections(self) -> list[Section]:
        """Show the inside of the baseline, and of any other method that has components."""
        comparison = self.comparison
        models = {name: model for name, model in comparison.models.items() if isinstance(model, ComponentMethod)}
        if comparison.baseline.model not in models.values():
            models[comparison.study.task.baseline] = comparison.baseline.model
        sections = []
        for name, model in sorted(models.items(), key=lambda pair: pair[1] is not comparison.baseline.model):
            view = pls_view(comparison.study, model)
            parts = [block for part in PARTS for block in pls_blocks(view, self.display, part)]
            sections.append(Section(f"{self.title(name)}, from inside", [blocks.text(about_model(view)), *parts]))
        return sections

    def _one_model(self, name: str, result: MethodResult) -> list[Block]:
        study = self.comparison.study
        caption = "How much it relies on each wavelength."
        parts = [blocks.heading(method_title(name))]
        if result.selection:
            parts.append(blocks.text(self.comparison.bands_verdict(name, display=self.display)))
            caption += f" Bands: {bands_text(result.bands(), study.spectra.unit)}."
        parts += [blocks.plots(reliance_plot(study, result), caption=caption, height=190), blocks.bullets(result.notes)]
        if result.committee:
            parts.append(blocks.table(committee_table(result), digits=3))
            parts.append(blocks.text("The members' own errors helped to choose them, so they are optimistic."))
        return parts
