"""Results in words and short tables, the same in the report, on the command line and on the Predict screen."""

from collections.abc import Iterable

import pandas as pd

from fda_core.arrays import Band
from fda_core.calibration import Calibration, Check, Record
from fda_core.calibration.alignment import describe_axis
from fda_core.calibration.checking import CHECK_FIGURES
from fda_core.plots.style import band_text, number
from fda_core.validation import Comparison, Study

VALIDATION_LABELS = {
    "cv_rmse": "RMSECV",
    "cv_r2": "R² (cross-validation)",
    "test_rmse": "RMSEP",
    "test_r2": "R² (test rows)",
}


def bands_text(bands: Iterable[Band], unit: str | None) -> str:
    return ", ".join(band_text(band, unit) for band in bands)


def rows_sentence(study: Study) -> str:
    rows = study.rows
    grouped = "" if study.groups is None else f", grouped by {study.groups!r}"
    test = f"{len(rows.test):,} test rows from {rows.description}" if len(rows.test) else "no test rows"
    return (
        f"Predicting {study.target!r}: {len(rows.train):,} training rows in {study.fold.max() + 1} folds{grouped}, "
        f"and {test}."
    )


def _verdict(row: pd.Series, part: str) -> str:
    verdict, (ratio, low, high) = row[f"{part}_verdict"], (row[f"{part}_ratio{end}"] for end in ("", "_low", "_high"))
    if verdict == "baseline" or pd.isna(ratio):
        return verdict
    return f"{ratio:.2f}: too few samples to judge" if pd.isna(low) else f"{ratio:.2f} ({low:.2f}–{high:.2f}) {verdict}"


def main_figures(comparison: Comparison) -> pd.DataFrame:
    """The comparison's few main figures and its verdicts, under headings for a reader."""
    table, rows = comparison.table, comparison.study.rows
    columns = {"Method": table.index.to_series() + table["set_by_hand"].map(lambda pinned: " *" if pinned else "")}
    columns |= {"RMSECV": table["cv_rmse"], "R² CV": table["cv_r2"]}
    columns["Ratio to PLSR, CV"] = table.apply(_verdict, axis=1, part="cv")
    if len(rows.test):
        columns["RMSEP"] = table["test_rmse"]
        columns |= {"RMSEP, no copies": table["test_rmse_distinct"]} if len(rows.test_copies) else {}
        columns["Ratio to PLSR, test"] = table.apply(_verdict, axis=1, part="test")
    return pd.DataFrame(columns)


def calibration_facts(calibration: Calibration) -> list[tuple[str, str]]:
    record, (low, high) = calibration.record, calibration.target_range
    facts = {
        "Target": f"{calibration.target}, from {low:g} to {high:g}",
        "Method": f"{record.title}: {record.summary}",
        "Preprocessing": record.preprocessing,
        "Basis": record.basis,
        "Bands": bands_text(record.bands, calibration.unit),
        "Set by hand": record.set_by_hand,
        "Axis": describe_axis(calibration.wavelengths, calibration.unit),
        "Made": f"{record.created[:10]}, with FDA Core {record.versions.get('fda-core', '')}",
    }
    return [(name, value) for name, value in facts.items() if value]


def validation_figures(record: Record) -> dict[str, str]:
    known = {label: record.figures.get(key) for key, label in VALIDATION_LABELS.items()}
    if (distinct := record.figures.get("test_rmse_distinct")) != known["RMSEP"]:
        known["RMSEP, no copies"] = distinct
    return {label: number(value, 4 if "R²" in label else 3) for label, value in known.items() if value is not None}


def check_figures(check: Check) -> dict[str, str]:
    coverage = check.figures["coverage"]
    texts = {name: number(value, 4 if name in ("r2", "slope") else 3) for name, value in check.figures.items()}
    if abs(check.figures["bias"]) < 1e-9 * check.figures["rmsep"]:  # what rounding leaves after a correction
        texts["bias"] = "0"
    texts["coverage"] = number(coverage) if pd.isna(coverage) else f"{coverage:.1%}"
    return {CHECK_FIGURES[name].label: text for name, text in texts.items()}


def domain_sentence(predictions: pd.DataFrame) -> str:
    count, skipped = len(predictions), int(predictions["prediction"].isna().sum())
    outside = count - skipped - int(predictions["in_domain"].sum())
    text = f"Predicted {count - skipped:,} {'spectrum' if count - skipped == 1 else 'spectra'}: "
    text += f"{outside:,} outside the domain, and not to be trusted." if outside else "none is outside the domain."
    return text + f" {skipped:,} more could not be predicted." * bool(skipped)
