"""The presenter of a comparison for a number, and the overview of several such targets."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from fda_core._base.display import Display
from fda_core.comparison.comparison import Comparison
from fda_core.comparison.figures import FIGURES, PARTIAL_RMSEP_LABELS
from fda_core.comparison.holdouts import CV
from fda_core.comparison.outliers import find_outliers
from fda_core.comparison.study import Study
from fda_core.methods import method_title
from fda_core.notes.phrases import listed
from fda_core.plots.comparison import distance_plot, large_residuals_plot, predicted_plot, ratio_plot, residual_plot
from fda_core.plots.spectra import mean_and_spread
from fda_core.plots.style import r_squared, signal_title
from fda_core.project.recipe import Recipe
from fda_core.report import blocks
from fda_core.report.blocks import Block, Plot, Section, Table
from fda_core.report.calibration.presenter import Metric
from fda_core.report.comparison.presenter import HAND_MARK, ComparisonPresenter
from fda_core.samples.groups import subsample
from fda_core.spectra.axis import describe_axis

IN_TARGET_UNIT = ("RMSE", "Bias", "SEP")  # how the labels of such figures start
ERROR_LABELS = {CV: "RMSECV", "test": "RMSEP"}
DRAWN_ROWS = 2000
LISTED_OUTLIERS = 25
NO_METHOD = "none beats the average"


class NumberComparisonPresenter(ComparisonPresenter[Comparison]):
    figures = FIGURES
    usual_columns = ("variables", "cv_rmse", "cv_r2", "test_rmse", "test_nmse", "test_r2")
    formulas_title = "Formulas (y: reference, ŷ: prediction)"

    def _table(self, columns: Mapping[str, object], name: str | None = None) -> Table:
        """Put the target's unit in the headings of errors and biases, and write those to its decimals."""
        headings = {label: self.display.heading(label) for label in columns if label.startswith(IN_TARGET_UNIT)}
        formats: dict[str, Callable[[float], str]] = dict.fromkeys(headings.values(), self.display.error)
        formats |= {label: r_squared for label in columns if label.startswith("R²")}
        return Table(pd.DataFrame(columns).rename(columns=headings), name, formats)

    def _partial_rmsep(self) -> dict[str, pd.Series]:
        """Give RMSEP without copies of calibration spectra, and without what was left out, where there are such."""
        rows = self.comparison.study.rows
        affected = {"test_rmse_distinct": rows.test_copies, "test_rmse_kept": rows.excluded_test}
        return {label: self.table[key] for key, label in PARTIAL_RMSEP_LABELS.items() if len(affected[key])}

    def error_label(self, part: str) -> str:
        return ERROR_LABELS.get(part) or f"RMSE, {self.batch_parts[part]}"

    def _errors(self, *parts: str) -> dict[str, pd.Series]:
        return {self.error_label(part): self.table[f"{part}_rmse"] for part in parts}

    def _batch_table(self, figures: pd.DataFrame) -> Table:
        labels = {name: FIGURES[name].label for name in self.comparison.figures_of_a_batch}
        return self._table(figures.rename(columns=labels).to_dict("series"), "by_batch")

    def _merits(self, part: str) -> dict[str, pd.Series]:
        """Give every figure of merit but the ratio, by its label, for one of the `sets`."""
        errors = ({"RMSEC": "fit_rmse"} if part == CV else {}) | {self.error_label(part): f"{part}_rmse"}
        others = {figure.label: f"{part}_{name}" for name, figure in FIGURES.items() if name not in ("rmse", "ratio")}
        return {label: self.table[column] for label, column in (errors | others).items()}

    def _against_plsr(self, part: str) -> dict[str, pd.Series]:
        table = self.table
        return {"Ratio to PLSR": table.apply(_ratio, axis=1, part=part), "Verdict": table[f"{part}_verdict"]}

    def main_figures(self) -> Table:
        table, has_rivals = self.table, self.comparison.has_rivals
        columns = {"Method": self.names(), **self.roles(), **self._errors(*self.batch_parts, CV)}
        columns[f"R² {self.where}"] = table[f"{self.part}_r2"]
        if has_rivals:
            columns[f"Ratio to PLSR, {self.where}"] = table.apply(ratio_and_verdict, axis=1, part=self.part)
        if "test" in self.sets:
            columns |= {"RMSEP": table["test_rmse"], **self._partial_rmsep()}
            if has_rivals:
                columns["Ratio to PLSR, validation"] = table.apply(ratio_and_verdict, axis=1, part="test")
        return self._table(columns)

    def meaning(self) -> str:
        ratio = "A ratio below 1 beats PLSR; its 95% interval gives the verdict." if self.comparison.has_rivals else ""
        return f"{self.batches_meaning()} {ratio}".strip()

    def short_figures(self) -> Table:
        columns = {"Method": self.names(HAND_MARK), **self.roles(), **self._errors(self.part)}
        if self.comparison.has_rivals:
            columns |= self._against_plsr(self.part)
        columns |= self._errors(*self.sets)
        if not self.batch_parts:  # which leave no room for it
            columns["R²"] = self.table["test_r2" if "test" in self.sets else "cv_r2"]
        return self._table(columns)

    def held_out_figures(self, name: str) -> Table:
        return self._table({"Method": self.names(""), **self._errors(self.part), **self._against_plsr(self.part)}, name)

    def short_meaning(self) -> str:
        if self.batch_parts:
            on_test = ", and RMSEP on the validation set" if "test" in self.sets else ""
            return f"{self.batches_meaning()} RMSECV is for more samples from the known ones{on_test}."
        others = "RMSEP and R² are on the validation set" if "test" in self.sets else "so is R²"
        formulas = "; ".join(f"{FIGURES[name].label} = {FIGURES[name].formula}" for name in ("rmse", "r2"))
        return (
            f"RMSECV, the ratio (with its 95% interval) and the verdict are cross-validated; {others}. {formulas}, "
            "where y is the reference and ŷ the prediction."
        )

    def tooltips(self) -> dict[str, str]:
        names = {figure.label: name for name, figure in FIGURES.items()} | dict.fromkeys(
            ["RMSEC", *map(self.error_label, self.sets)], "rmse"
        )
        texts = {heading: f"{FIGURES[name].formula}. {FIGURES[name].meaning}" for heading, name in names.items()}
        return texts | {self.display.heading(heading): text for heading, text in texts.items()}

    def partial_figures(self) -> Table | None:
        partial = self._partial_rmsep()
        whole = {"Method": self.names(HAND_MARK), "RMSEP": self.table["test_rmse"]}
        return self._table(whole | partial) if partial else None

    def all_figures(self) -> dict[str, Table]:
        names = {"Method": self.names(HAND_MARK)}
        return {
            title: self._table(names | self._merits(part) | self._against_plsr(part), f"figures_of_merit_{part}")
            for part, title in self.sets.items()
        }

    def against_baseline(self) -> list[Block]:
        if not self.comparison.has_rivals:
            return []
        plot = Plot(ratio_plot(self.comparison), "ratios")
        return [blocks.heading("Against PLSR"), blocks.plots(plot, height=100 + 26 * len(self.table))]

    def beside_baseline(self, name: str) -> list[Metric]:
        own, plsr = self.table.loc[name], self.table.loc[self.comparison.study.task.baseline]
        ours, theirs = (self.display.with_unit(self.display.error(row[f"{self.part}_rmse"])) for row in (own, plsr))
        label, verdict = self.error_label(self.part), own[f"{self.part}_verdict"]
        return [
            Metric(label, ours, f"On spectra that were held out, the same as on Compare. Against PLSR: {verdict}."),
            Metric(
                f"PLSR's {label}",
                theirs,
                f"On the whole spectrum, after {plsr['preprocessing']}, and counting every sample.",
            ),
        ]

    def diagnosed_parts(self) -> dict[str, str]:
        """The validation set is drawn with each of them."""
        return {part: title for part, title in self.sets.items() if part != "test"}

    def color_columns(self) -> list[str]:
        study = self.comparison.study
        return [name for name in study.label_columns if name != study.target]

    def diagnostics(self, name: str, part: str, color_by: str | None = None) -> list[Block]:
        colors = None if color_by is None else self.comparison.study.labels_by(color_by)
        predicted = Plot(predicted_plot(self.comparison, name, self.display, part, colors), "predicted")
        residuals = Plot(residual_plot(self.comparison, name, self.display, part, colors), "residuals")
        caption = "No point was seen by the model that predicted it."
        if colors is not None:
            caption += f" Coloured by {color_by}." + " Diamonds are the validation set." * ("test" in self.sets)
        return [blocks.plots(predicted, residuals, caption=caption), *self.by_batch(name, part)]

    def sections(self, featured: str) -> list[Section]:
        comparison = self.comparison
        compared = [
            *self.verdict_blocks(),
            blocks.bullets(comparison.dominance_notes(self.title)),
            *self.against_baseline(),
        ]
        for part, title in self.sets.items():
            figures = self._table({"Method": self.names(""), **self._merits(part)})
            compared += [blocks.heading(title), blocks.table(figures)]
        color_by = comparison.study.batching.by if comparison.study.batching else None
        diagnostics = []
        for name in dict.fromkeys([featured, comparison.most_accurate]):
            diagnostics += [
                blocks.heading(self.title(name)),
                *self.diagnostics(name, self.part, color_by),
            ]
        return [
            _data(comparison, featured, self.display),
            Section("The comparison", compared),
            self.models_section(),
            Section("Diagnostics", [*diagnostics, *_outliers(comparison, self.display)]),
            *self.pls_sections(),
            self.paragraph_section(featured),
        ]


def _ratio(row: pd.Series, part: str) -> str:
    value, low, high = row[[f"{part}_ratio", f"{part}_ratio_low", f"{part}_ratio_high"]]
    if row[f"{part}_verdict"] == "baseline":
        return "1"
    return f"{value:.2f} ({low:.2f} to {high:.2f})" if np.isfinite(low) else f"{value:.2f}"


def ratio_and_verdict(row: pd.Series, part: str) -> str:
    verdict = row[f"{part}_verdict"]
    ratio, low, high = row[[f"{part}_ratio", f"{part}_ratio_low", f"{part}_ratio_high"]]
    if verdict == "baseline" or pd.isna(ratio):
        return verdict
    if pd.isna(low):
        return f"{ratio:.2f}: too few to tell"
    return f"{ratio:.2f} ({low:.2f}–{high:.2f}) {verdict}"


def _data_facts(study: Study, display: Display) -> list[tuple[str, object]]:
    spectra = study.spectra
    rows = study.rows
    y = study.training.y
    calibration_set = f"{len(y):,}"
    if study.training.group_count < len(y):
        calibration_set += f", of which {study.training.group_count:,} are independent"
    without_target = spectra.samples.index[~study.task.known].unique()
    return [
        ("Spectra", f"{len(spectra):,}, on {describe_axis(spectra.wavelengths, spectra.unit)}"),
        (
            "Target",
            f"{display.label}, from {display.value(y.min())} to {display.value(y.max())} in the calibration set",
        ),
        ("Calibration set", calibration_set),
        ("Batches", study.batching and f"{len(study.batching.names):,}, by {study.batching.by}"),
        ("Validation set", f"{len(rows.test):,}, from {rows.description}" if len(rows.test) else "none"),
        ("Left out by hand", f"{len(study.plan.exclude):,}, named below" if study.plan.exclude else "none"),
        ("Without a target value", listed(without_target) or "none"),
    ]


def _data(comparison: Comparison, featured: str, display: Display) -> Section:
    study = comparison.study
    spectra = study.spectra
    values = study.training.spectra(subsample(study.training.group_ids, DRAWN_ROWS, study.random_state))
    plots = [mean_and_spread(values, spectra.wavelengths, spectra.unit, signal_title(spectra.quantity))]
    caption = "The calibration set: its mean, and one standard deviation each way."
    result = comparison.results.get(featured)
    if result and result.chain.steps_:
        chain = result.chain
        title = signal_title(spectra.quantity, chain)
        plots.append(mean_and_spread(chain.apply(values), chain.wavelengths_, spectra.unit, title))
        caption += f" On the right, as “{method_title(featured)}” treats it: {chain.describe()}."
    notes = blocks.bullets([*spectra.notes, *study.notes, *study.decisions])
    return Section(
        "The data",
        [blocks.facts(_data_facts(study, display)), notes, blocks.plots(*plots, caption=caption, height=230)],
    )


def _outliers(comparison: Comparison, display: Display) -> list[Block]:
    outliers = find_outliers(comparison.study, comparison.baseline.model.preprocess)
    flagged = outliers.table[outliers.table["flagged"]]
    worst = flagged.nlargest(LISTED_OUTLIERS, "severity")
    columns = {
        "Sample": worst.index.astype(str),
        display.heading("Reference"): worst["reference"].map(display.value).to_numpy(),
        display.heading("PLSR's error"): worst["residual"].map(display.error).to_numpy(),
        "Why": worst["reason"].to_numpy(),
    }
    return [
        blocks.heading("Outliers in the calibration set"),
        blocks.text(
            f"{len(flagged):,} of the {len(outliers.table):,} lie beyond a 99% limit. None was left out for it.",
            f"Preprocessing: {outliers.preprocessing}.",
            f"The {len(worst)} worst are listed." if len(worst) < len(flagged) else "",
        ),
        blocks.plots(distance_plot(outliers), large_residuals_plot(outliers, display.label), height=250),
        blocks.table(pd.DataFrame(columns)),
    ]


def overview_row(comparison: Comparison, recipe: Recipe, title: Callable[[str], str] = method_title) -> dict[str, str]:
    """A target's recommended method and its main figures, as text. `recipe` gives the units and decimals."""
    presenter = NumberComparisonPresenter(comparison, recipe)
    display, part, rows = presenter.display, presenter.part, comparison.study.rows
    figures = comparison.table.loc[comparison.featured]
    row = {
        "Target": display.label,
        "Spectra": f"{len(rows.used):,}",
        "Recommended": NO_METHOD if comparison.recommended is None else title(comparison.recommended),
        **{presenter.error_label(each): display.error(figures[f"{each}_rmse"]) for each in (part, CV)},
        f"R² {presenter.where}": r_squared(figures[f"{part}_r2"]),
    }
    if comparison.has_rivals:
        row[f"Ratio to PLSR, {presenter.where}"] = ratio_and_verdict(figures, part)
        row["Simplest"] = title(comparison.simplest) if comparison.simplest else "–"
    if len(rows.test):
        row["RMSEP"] = display.error(figures["test_rmse"])
    if figures["cv_dominated_by"] or figures["test_dominated_by"]:
        row["Caution"] = "a few samples dominate"
    return row


def overview_table(
    comparisons: Mapping[str, Comparison], recipe: Recipe, title: Callable[[str], str] = method_title
) -> pd.DataFrame:
    return pd.DataFrame([overview_row(each, recipe, title) for each in comparisons.values()]).fillna("–")


def overview_sentence(comparisons: Mapping[str, Comparison]) -> str:
    """What the targets share, and which of them cannot be predicted or were not finished."""
    planned = next(iter(comparisons.values())).study.plan.targets
    finished = [each.study.target for each in comparisons.values() if each.is_finished]
    sentences = ["The targets share their validation set and folds. Each has its own preprocessing and method."]
    if hopeless := [target for target, each in comparisons.items() if each.recommended is None]:
        sentences.append(f"No method does better than guessing the average for {listed(hopeless)}.")
    if waiting := [target for target in planned if target not in finished]:
        sentences.append(f"The comparison did not finish for {listed(waiting)}.")
    return " ".join(sentences)
