"""The presenters of a calibration of a number, and of several such targets."""

import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

from fda_core._base.display import UNDEFINED, Display
from fda_core.calibration.check import CHECK_FIGURES, Check
from fda_core.calibration.correction import Correction
from fda_core.calibration.intervals import percent
from fda_core.calibration.limits import FAIL, PASS, RESULTS, RETEST, Limits
from fda_core.calibration.number import Calibration
from fda_core.calibration.predictions import Predictions
from fda_core.calibration.several import Calibrations, numbers_in
from fda_core.calibration.transfer import Transfer
from fda_core.comparison.figures import FIGURES, PARTIAL_RMSEP_LABELS
from fda_core.notes.phrases import counted, listed, spectra_count
from fda_core.plots import predictions as plots
from fda_core.plots.style import r_squared
from fda_core.report import blocks
from fda_core.report.blocks import MOST_NAMED, Block, Plot, Section
from fda_core.report.calibration import tables
from fda_core.report.calibration.model import model_section
from fda_core.report.calibration.presenter import CalibrationPresenter, Level, Metric, TargetPresenter, Verdict
from fda_core.report.calibration.tables import check_figures
from fda_core.report.transfer import transfer_sections

INTERVAL_LEVEL = Level(
    "Interval level (%)",
    "This share of new samples like those of the calibration set have their true value in the interval.",
)
DISTANCE_LABELS = {"t2": "T²", "q": "Q", "peak": "Peak residual"}
MOST_LISTED = 500  # spectra in a report
EXPLAINED = 2  # with more in doubt, the reasons would push the table off the screen
CUT_OFF = " … and more."
LONGEST_REASON = 300  # characters there; the reasons of many targets would fill the screen


class NumbersPresenter(CalibrationPresenter[Any]):
    """What is said alike of one number and of several."""

    level = INTERVAL_LEVEL

    @property
    def _numbers(self) -> dict[str, Calibration]:
        return numbers_in(self.calibration)

    def _specification(self, limits: Mapping[str, Limits]) -> str:
        """Word limits as "fat 10 to 20 %, water at most 65 %"."""
        return ", ".join(f"{target} {own.describe(self._numbers[target].display)}" for target, own in limits.items())

    def brief(self) -> str:
        numbers = self._numbers.values()
        sentences = [f"predicts {listed([each.display.label for each in numbers], MOST_NAMED)}."]
        if transfers := [each.transfer for each in numbers if each.transfer]:
            sentences.append(f"Moved to {transfers[-1].history[-1].to or 'another instrument'}.")
        if any(each.correction and not each.correction.refusal for each in numbers):
            sentences.append("Corrected.")
        if limits := {each.target: each.limits for each in numbers if each.limits}:
            sentences.append(f"Limits: {self._specification(limits)}.")
        return " ".join(sentences)

    def corrections(self) -> list[str]:
        """Describe each target's correction."""
        corrected = {target: each.correction for target, each in self._numbers.items() if each.correction}
        return [self.calibration.about(target, correction.describe()) for target, correction in corrected.items()]

    def transfers(self) -> list[str]:
        """Say where each target's calibration was moved from, with the notes on that."""
        sentences = []
        for target, each in self._numbers.items():
            if each.transfer:
                moved = f"{each.transfer.describe(each.display)} {_errors_named(each)} are the first instrument's."
                sentences += [self.calibration.about(target, text) for text in (moved, *each.transfer.notes)]
        return sentences

    def changes(self) -> list[str]:
        changed = [each for each in self._numbers.values() if each.correction and not each.correction.refusal]
        earlier_figures = [f"{_errors_named(changed[0])} are from before any correction."] if changed else []
        return [*self.corrections(), *earlier_figures, *self.transfers()]

    def _trust(self, predictions: Predictions) -> str:
        """Say how many spectra were predicted, and how many of those predictions are in doubt."""
        of_targets = predictions.predicted.values()
        is_skipped = np.all([table["prediction"].isna() for table in of_targets], axis=0)
        predicted = int((~is_skipped).sum())
        doubtful = predicted - int(np.all([table["in_domain"] for table in of_targets], axis=0).sum())
        text = f"Predicted {spectra_count(predicted)}: "
        if doubtful:
            for_some = " for one target or more" if len(of_targets) > 1 else ""
            text += f"{doubtful:,} not to be trusted{for_some}, as a spectral outlier or outside the calibrated range."
        else:
            text += "none is a spectral outlier or outside the calibrated range."
        return f"{text} {is_skipped.sum():,} more could not be predicted." if is_skipped.any() else text

    def _counts(self, predictions: Predictions, results: pd.Series) -> str:
        counts = ", ".join(f"{(results == result).sum():,} {result}" for result in RESULTS)
        return f"{counts}, against {self._specification(predictions.limits)}."

    def summary(self, predictions: Predictions) -> str:
        results = predictions.results()
        counts = "" if results is None else f" Results: {self._counts(predictions, results)}"
        return f"{self._trust(predictions)}{counts} {_level_sentence(predictions)}"

    def check_lines(self, predictions: Predictions) -> list[str]:
        lines = []
        for target, check in predictions.checks.items():
            figures = check_figures(check, self._numbers[target].display)
            against = f"Against {counted(check.count, 'reference value')} of {target}"
            lines += [f"{against}: RMSEP {figures['RMSEP']}, bias {figures['Bias']}."] if check.count else []
        return lines

    def verdict(self, predictions: Predictions) -> Verdict:
        doubts = predictions.doubts()
        doubts = doubts[(doubts != "").to_numpy()]
        lines = [self._trust(predictions), *_doubt_lines(doubts)]
        results = predictions.results()
        if results is None:
            return Verdict("doubtful" if self.is_in_doubt(predictions) else "good", lines)
        counts = self._counts(predictions, results)
        if failed := list(results.index[results == FAIL]):
            return Verdict("bad", lines, f"{counts} Failed: {listed(failed, MOST_NAMED)}.")
        return Verdict(
            "doubtful" if self.is_in_doubt(predictions) or (results == RETEST).any() else "good", lines, counts
        )


class OneNumberPresenter(NumbersPresenter, TargetPresenter[Calibration]):
    calibration: Calibration

    distances_meaning = (
        "T² is the distance within the calibration set's principal components, Q that from them, and the peak "
        "residual the largest at any one point. Each is a multiple of the calibration set's median, so 1 is typical."
    )

    def purpose_facts(self) -> dict[str, str]:
        calibration = self.calibration
        return {
            "Target": f"{calibration.target}, from {calibration.display.with_unit(calibration.calibrated_range)}",
            "Specification": calibration.limits.describe(calibration.display) if calibration.limits else "",
        }

    def introduction(self) -> str:
        facts = self.facts()
        limits = f" Limits: {facts['Specification']}." if self.calibration.limits else ""
        return f"predicts {facts['Target']}. {facts['Method']}.{limits}"

    def headline(self) -> str:
        main = self.calibration.record.error_name, "RMSECV", "RMSEP"
        errors = [f"{each.label} {each.value}" for each in self.metrics() if each.label in main]
        return f"{self.calibration.record.title}: {', '.join(errors)}."

    def metrics(self) -> list[Metric]:
        record, display = self.calibration.record, self.calibration.display
        figures = record.figures
        labels = {"cv_rmse": "RMSECV", "cv_r2": "R² (cross-validation)"}
        if record.batches:
            labels = {"new_batch_rmse": record.error_name, "new_batch_r2": f"R² in a new {record.batches.noun}"}
            labels |= {"cv_rmse": "RMSECV"} if record.has_own_cv_figures else {}
        labels |= {"test_rmse": "RMSEP", "test_r2": "R² (validation set)"}
        known = {label: figures.get(key) for key, label in labels.items()}
        known |= {
            label: figures.get(key) for key, label in PARTIAL_RMSEP_LABELS.items() if figures.get(key) != known["RMSEP"]
        }
        return [
            Metric(label, r_squared(value), FIGURES["r2"].formula)
            if "R²" in label
            else Metric(label, display.with_unit(display.error(value)), FIGURES["rmse"].formula)
            for label, value in known.items()
            if value is not None
        ]

    @property
    def compared_figure(self) -> float:
        record = self.calibration.record
        return record.compared_cv_rmse or record.figures["cv_rmse"] or math.nan

    def evidence(self) -> list[str]:
        return [self.calibration.record.fitted_on, self.calibration.record.validated_by]

    def document(self) -> dict[str, Any]:
        calibration = self.calibration
        return super().document() | {
            **{name: getattr(calibration, name) for name in ("target_unit", "decimals", "target_range", "limits")},
            "expected_error": calibration.error_size,
            "correction": _correction_document(calibration.correction) if calibration.correction else None,
            "transfer": _transfer_document(calibration.transfer) if calibration.transfer else None,
        }

    def sections(self, predictions: Predictions | None, *, with_notes: bool, is_alone: bool) -> list[Section]:
        calibration = self.calibration
        correction = calibration.correction
        about = [
            self.facts_block(),
            blocks.text(*self.evidence(), calibration.discloses if is_alone else ""),
            blocks.text(f"{correction.describe()} The figures above are from before." if correction else ""),
            blocks.text("These figures are those of the first instrument." if calibration.transfer else ""),
            blocks.bullets(self.notes() if with_notes else ()),
            blocks.text(
                "Intervals are conformal, and widen with a spectrum's distance from the calibration set. A prediction "
                "is not to be trusted if its spectrum is a spectral outlier, or if it is outside the calibrated range.",
                *(self.level_notes() if is_alone and not predictions else ()),
            ),
        ]
        left_out = [self.left_out()] if with_notes else []
        return [
            Section("The calibration", about),
            model_section(calibration),
            *left_out,
            *transfer_sections(calibration),
            *(self._prediction_sections(predictions, is_alone=is_alone) if predictions else ()),
        ]

    def left_out(self) -> Section:
        section, correction = super().left_out(), self.calibration.correction
        if correction and correction.set_aside:
            reason = "Left out of the correction, as far from the line of the others."
            section.blocks.append(blocks.exclusions(dict.fromkeys(correction.set_aside, reason)))
        return section

    def details(self, predictions: Predictions, *, with_distances: bool) -> pd.DataFrame:
        return tables.details_of(self.table_of(predictions), self.calibration.display, with_distances=with_distances)

    def details_caption(self, predictions: Predictions) -> str:
        rounding = " They are rounded outward. All verdicts and residuals come from the numbers before rounding."
        return _level_sentence(predictions) + (rounding if self.calibration.display.is_chosen else "")

    def reader_table(self, predictions: Predictions) -> pd.DataFrame:
        details = self.details(predictions, with_distances=False)
        return details.drop(columns=[tables.HEADINGS["residual"], tables.HEADINGS["covered"]], errors="ignore")

    def results_table(self, predictions: Predictions) -> pd.DataFrame:
        return tables.file_table(self.table_of(predictions), self.calibration.display)

    def check_blocks(self, predictions: Predictions) -> list[Block]:
        return [
            block
            for check in predictions.checks.values()
            for block in (
                blocks.text(f"Against {check.count:,} reference values:"),
                blocks.facts(check_figures(check, self.calibration.display).items()),
                blocks.bullets(predictions.check_notes),
            )
        ]

    def predictions_document(self, predictions: Predictions) -> dict[str, Any]:
        own = {"target_unit": self.calibration.target_unit, "limits": self.table_of(predictions).attrs["limits"]}
        return super().predictions_document(predictions) | own

    def prediction_plots(self, predictions: Predictions, against: pd.Series | None = None) -> list[Block]:
        calibration, table = self.calibration, self.table_of(predictions)
        plot = plots.predictions_in_order(table, calibration.display, calibration.target_range, against)
        return [blocks.plots(Plot(plot, "predictions"))]

    def _prediction_sections(self, predictions: Predictions, *, is_alone: bool) -> list[Section]:
        in_overview = () if is_alone else self.level_notes(predictions.level or 0.95)
        new = [
            blocks.text(self.summary(predictions)),
            blocks.bullets(note for note in predictions.notes if note not in in_overview),
            *self.prediction_plots(predictions),
        ]
        checked = [
            _against_references(check, self.calibration.display) for check in predictions.checks.values() if check.count
        ]
        return [
            Section("New spectra", new),
            *checked,
            Section("Each prediction", _listing(self.reader_table(predictions))),
        ]

    def to_diagnose(self, predictions: Predictions) -> dict[int, str]:
        table = self.table_of(predictions)
        excess = np.fmax.reduce(
            [*(table[name] / table[f"{name}_limit"] for name in DISTANCE_LABELS), table["raw_ratio"]]
        )
        order = np.lexsort((-excess, table["in_domain"]))
        ids, is_trusted = table.index, table["in_domain"].to_numpy()
        names = {}
        for row in order[table["prediction"].notna().to_numpy()[order]].tolist():
            place = f" (spectrum {row + 1})" if ids.has_duplicates else ""
            names[row] = f"{ids[row]}{place}{'' if is_trusted[row] else ', not trusted'}"
        return names

    def diagnosis_lines(self, prediction: pd.Series) -> list[str]:
        distances = [
            f"{label} {prediction[name]:,.2f} (limit {prediction[f'{name}_limit']:,.2f})"
            for name, label in DISTANCE_LABELS.items()
        ]
        if pd.notna(prediction["raw_ratio"]):
            distances.append(f"Before preprocessing {prediction['raw_ratio']:,.2f} times the limit")
        verdict = f"Not trusted: {prediction['reason']}." if prediction["reason"] else "It is like the calibration set."
        return [verdict, " · ".join(distances)]


class SeveralNumbersPresenter(NumbersPresenter):
    calibration: Calibrations

    @property
    def _each(self) -> dict[str, OneNumberPresenter]:
        return {target: OneNumberPresenter(each) for target, each in self.calibration.items()}

    @property
    def _displays(self) -> dict[str, Display]:
        return {target: each.display for target, each in self.calibration.items()}

    def as_given(self, by_target: Mapping[str, Any]) -> Any:
        return dict(by_target) or None

    def documents(self, of_targets: list[dict[str, Any]]) -> dict[str, Any]:
        return {"targets": of_targets}

    def introduction(self) -> str:
        return f"predicts {counted(len(self.calibration), 'target')}."

    def overview(self) -> pd.DataFrame:
        """Give a row for each target. The figures are those from before any correction."""
        is_any_corrected = any(each.correction for each in self.calibration.values())
        rows = []
        for calibration in self.calibration.values():
            record = calibration.record
            without_unit = OneNumberPresenter(replace(calibration, target_unit=""))  # the row names it once
            row: dict[str, object] = {
                "Target": calibration.display.label,
                "Range": calibration.calibrated_range,
                "Method": record.title,
                "Preprocessing": record.preprocessing,
                "Fitted on": record.training_rows - record.set_aside,
                **{each.label: each.value for each in without_unit.metrics()},
            }
            if calibration.limits:
                row["Specification"] = calibration.limits.describe(replace(calibration.display, unit=""))
            if is_any_corrected:
                row["Corrected since"] = (
                    "yes" if calibration.correction and not calibration.correction.refusal else "no"
                )
            rows.append(row)
        return pd.DataFrame(rows).fillna(UNDEFINED)

    def evidence(self) -> list[str]:
        """Say what holds for all the targets. Where they differ, each one's own presenter has it."""
        first, *others = (each.evidence() for each in self._each.values())
        return [sentence for sentence in first if all(sentence in own for own in others)]

    def description(self) -> list[Block]:
        of_targets = [block for each in self._each.values() for block in each.description(is_alone=False)]
        return [
            *of_targets,
            blocks.text(*self.level_notes(), self.calibration.discloses),
            blocks.table(self.overview()),
        ]

    def document(self) -> dict[str, Any]:
        return self.documents([each.document() for each in self._each.values()])

    def overview_blocks(self, predictions: Predictions | None) -> list[Block]:
        table = self.overview().drop(columns=["Range", "Preprocessing"])  # to fit the page
        level_notes = self.level_notes((predictions and predictions.level) or 0.95)
        parts = [blocks.table(table), blocks.text(*level_notes, self.calibration.discloses)]
        if predictions:
            parts += [blocks.text(self.summary(predictions)), *_listing(self.reader_table(predictions))]
        if predictions and predictions.checks:
            parts += [blocks.heading("New spectra against their reference values"), *self.check_blocks(predictions)]
        return parts

    def reader_table(self, predictions: Predictions) -> pd.DataFrame:
        return tables.overview_of(predictions, self._displays)

    def results_table(self, predictions: Predictions) -> pd.DataFrame:
        return tables.joined_file_table(predictions.tables, self._displays)

    def check_blocks(self, predictions: Predictions) -> list[Block]:
        rows = []
        for target, check in predictions.checks.items():
            display = self.calibration[target].display
            figures = check_figures(check, replace(display, unit=""))  # the row names it once
            rows.append({"Target": display.label, "Reference values": check.count, **figures})
        return [blocks.table(pd.DataFrame(rows)), blocks.bullets(predictions.check_notes)] if rows else []

    def predictions_document(self, predictions: Predictions) -> dict[str, Any]:
        of_targets = [
            self._each[target].predictions_document(predictions.only(target)) for target in predictions.predicted
        ]
        results = predictions.results()
        return self.documents(of_targets) | {
            "results": None if results is None else results.rename_axis("sample").to_frame("result")
        }


def _errors_named(calibration: Calibration) -> str:
    return "The RMSE figures" if calibration.record.batches else "RMSECV and RMSEP"


def _level_sentence(predictions: Predictions) -> str:
    return f"The intervals are at {percent(predictions.level or 0)}."


def _doubt_lines(doubts: pd.Series) -> list[str]:
    if len(doubts) > EXPLAINED:
        return [f"Not trusted: {listed(list(doubts.index), MOST_NAMED)}. The table says why."]
    return [f"Sample {sample}: {shorten(why, LONGEST_REASON, placeholder=CUT_OFF)}" for sample, why in doubts.items()]


def _listing(table: pd.DataFrame) -> list[Block]:
    cut = len(table) > MOST_LISTED
    if tables.HEADINGS["result"] in table:
        is_wanted, which = table[tables.HEADINGS["result"]] != PASS, "that do not pass"
    else:
        is_wanted, which = ~table[tables.HEADINGS["in_domain"]], "in doubt"
    rows = table[is_wanted][:MOST_LISTED] if cut else table
    note = f"Of the {len(table):,} spectra, {len(rows):,} {which} are listed. The CSV file has them all."
    return [blocks.text(note if cut else ""), blocks.table(rows)]


def _against_references(check: Check, display: Display) -> Section:
    values = check_figures(check, display).values()
    rows = [(figure.label, value, figure.formula) for figure, value in zip(CHECK_FIGURES.values(), values, strict=True)]
    parts = [
        blocks.bullets(check.notes),
        blocks.table(pd.DataFrame(rows, columns=["Figure", "Value", "Formula (y: reference, ŷ: prediction)"])),
        blocks.plots(plots.against_reference(check.table, display), plots.residuals_in_order(check.table, display)),
    ]
    return Section(f"Against {check.count:,} reference values", parts)


def _correction_document(correction: Correction) -> dict[str, Any]:
    numbers = {
        name: value for name, value in vars(correction).items() if name not in ("fingerprints", "moved", "display")
    }
    return numbers | {"domain_moved": correction.moved is not None}


def _transfer_document(transfer: Transfer) -> dict[str, Any]:
    return {
        "axis": transfer.wavelengths[[0, -1]].tolist(),
        "unit": transfer.unit,
        "error": transfer.error,
        "error_before": transfer.error_before,
        "ways": transfer.ways,
        "standards": transfer.standards,
        "history": [asdict(move) for move in transfer.history],
        "notes": transfer.notes,
    }
