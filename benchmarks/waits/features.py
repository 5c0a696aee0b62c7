"""Every feature that a user waits for: its call in Python, its command, and any peer's call."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_predict

import fda_core as fda
from benchmarks.peers import pretreat
from benchmarks.waits.case import CHOSEN, CLASSES, FEW_FITS, ROUNDS, STANDARDS, STEPS, UNGROUPED, WATCHED, Case
from fda_core.report import html_report

Work = Callable[[], object]


@dataclass(frozen=True)
class Feature:
    """`python` and `peer` prepare what they need, untimed, and give the work to time. `command` gives its arguments."""

    title: str
    python: Callable[[Case], Work]
    command: Callable[[Case], list[object]] | None = None
    peer: tuple[str, Callable[[Case], Work]] | None = None
    is_one_method: bool = False  # nearly all of its time is a slow method's fits, whose growth `scale.py` measures


def yardstick(case: Case) -> Work:
    """One 10-fold cross-validation of scikit-learn's PLS with 10 components, which tunes nothing."""
    X, y = case.spectra.values, case.spectra.samples[case.target]
    return partial(cross_val_predict, PLSRegression(10, scale=False), X, y, cv=10)


def _peer_prediction(case: Case) -> Work:
    X = case.spectra.values
    model = PLSRegression(10, scale=False).fit(pretreat(X, True, 1), case.spectra.samples[case.target])
    return lambda: model.predict(pretreat(X, True, 1))


def _fitting(case: Case, command: str, *more: object) -> list[object]:
    return [command, case.file, "--target", case.target, "--preprocess", STEPS, "--jobs", 1, *more]


def _pls_plots(case: Case) -> Work:
    study = case.finished.compare().study
    return lambda: fda.pls_plots(fda.pls_view(study, "plsr", STEPS))


def _comparison_report(case: Case) -> Work:
    return partial(html_report, case.finished.compare())


def _prediction_report(case: Case) -> Work:
    model, spectra = case.model, case.spectra
    return lambda: html_report(calibration=model, predictions=model.predict(spectra))


def _validation(case: Case) -> Work:
    calibration, new = case.plsr, case.new
    return lambda: fda.validation_report(calibration.validate(new))


def _update(case: Case) -> Work:
    project, added = case.before_update, case.added
    [name] = project.calibrations

    def update() -> object:
        updated = project.with_added(added)
        return updated.side_by_side(name, updated.refit(name))

    return update


def _classes_command(case: Case) -> list[object]:
    fitting = ["--target", CLASSES, "--method", "plsda", "--preprocess", STEPS, "--split", "split", "--jobs", 1]
    return ["fit", case.written(case.in_classes), *fitting, "--output", case.unused(".fdacal")]


def _transfer_command(case: Case) -> list[object]:
    first, second = case.standards_files
    return ["transfer", case.plsr_file, second, "--source", first, "--output", case.unused(".fdacal")]


FEATURES = {
    "read": Feature(
        "Read a CSV file",
        lambda case: partial(fda.read_spectra, case.file),
        lambda case: ["inspect", case.file, "--target", case.target],
        ("`pandas.read_csv`", lambda case: partial(pd.read_csv, case.file)),
    ),
    "explore": Feature(
        "Explore",
        lambda case: lambda: fda.explore(case.spectra).table,
        lambda case: ["explore", case.file],
        ("scikit-learn's PCA", lambda case: lambda: PCA(5).fit_transform(pretreat(case.spectra.values, True, 0))),
    ),
    "choose": Feature(
        f"Choose {CHOSEN} samples for the lab",
        lambda case: partial(fda.choose_samples, case.spectra, CHOSEN),
        lambda case: ["choose", case.file, "--count", CHOSEN, "--afresh"],
    ),
    "basis": Feature(
        "Search for a B-spline basis",
        lambda case: partial(fda.search_bspline, case.spectra.values[~case.is_new], case.spectra.wavelengths),
    ),
    "selection": Feature("Select bands, 2 folds", lambda case: case.project(**FEW_FITS).select, is_one_method=True),
    "filters": Feature(
        "Design filters, 2 folds",
        lambda case: partial(case.project(**FEW_FITS).calibrate, "filters"),
        is_one_method=True,
    ),
    "compare": Feature(
        "Compare",
        lambda case: lambda: case.project().compare().table,
        lambda case: _fitting(case, "compare", "--methods", "plsr"),
    ),
    "pls": Feature("Look inside PLSR", _pls_plots),
    "report": Feature("Report on a comparison", _comparison_report),
    "permutation": Feature(
        f"Permutation test, {ROUNDS} shuffles",
        lambda case: partial(case.project().permutation_test, "plsr"),
        lambda case: _fitting(case, "permutation-test", "--rounds", ROUNDS),
    ),
    "learning": Feature(
        "Learning curve",
        lambda case: partial(case.project(**UNGROUPED).learning_curve, "plsr"),
        lambda case: _fitting(case, "learning-curve", "--groups", "none"),
    ),
    "calibrate": Feature(
        "Calibrate",
        lambda case: partial(case.project().calibrate, "plsr"),
        lambda case: _fitting(case, "fit", "--method", "plsr", "--split", "split", "-o", case.unused(".fdacal")),
    ),
    "auto": Feature("Calibrate `auto`, 2 folds", lambda case: lambda: case.model, is_one_method=True),
    "classes": Feature(
        "Calibrate three classes",
        lambda case: partial(fda.calibrate, case.in_classes, CLASSES, "plsda", STEPS, split="split"),
        _classes_command,
    ),
    "identity": Feature(
        "Learn an identity",
        lambda case: partial(fda.fit_identity, case.spectra[~case.is_new]),
        lambda case: ["identity", case.file, "--output", case.unused(".fdacal")],
    ),
    "save": Feature("Save `auto`", lambda case: partial(case.model.save, case.unused(".fdacal"))),
    "load": Feature(
        "Open `auto`",
        lambda case: partial(fda.load_calibration, case.model_file),
        lambda case: ["describe", case.model_file],
    ),
    "save_project": Feature("Save a project", lambda case: partial(case.finished.save, case.unused(".fdaproj"))),
    "open_project": Feature("Open a project", lambda case: partial(fda.load_project, case.project_file)),
    "predict": Feature(
        "Predict",
        lambda case: partial(case.plsr.predict, case.spectra),
        lambda case: ["predict", case.plsr_file, case.file],
        ("scikit-learn's PLS", _peer_prediction),
    ),
    "predict_auto": Feature(
        "Predict with `auto`",
        lambda case: partial(case.model.predict, case.spectra),
        lambda case: ["predict", case.model_file, case.file],
    ),
    "predict_report": Feature(
        "Predict and report with `auto`",
        _prediction_report,
        lambda case: ["predict", case.model_file, case.file, "--report", case.unused(".html")],
    ),
    "diagnose": Feature("Diagnose a spectrum with `auto`", lambda case: partial(case.model.diagnose, case.new)),
    "onnx": Feature(
        "Export as ONNX",
        lambda case: partial(case.plsr.export, case.unused(".onnx")),
        lambda case: ["export", case.plsr_file, "--output", case.unused(".onnx")],
    ),
    "excel": Feature(
        "Export for Excel",
        lambda case: partial(case.plsr.export, case.unused(".xlsx")),
        lambda case: ["export", case.plsr_file, "--output", case.unused(".xlsx")],
    ),
    "validate": Feature(
        "Validate and report",
        _validation,
        lambda case: ["validate", case.plsr_file, case.new_file, "--report", case.unused(".html")],
    ),
    "correct": Feature(
        "Correct slope and bias",
        lambda case: partial(case.plsr.corrected, case.new, even_if_not_needed=True),
        lambda case: ["correct", case.plsr_file, case.new_file, "--even-if-not-needed", "-o", case.unused(".fdacal")],
    ),
    "chart": Feature(
        "Control chart",
        lambda case: partial(fda.control_chart, case.plsr, case.new),
        lambda case: ["chart", case.plsr_file, case.new_file],
    ),
    "standards": Feature(
        f"Choose {STANDARDS} standards",
        lambda case: partial(case.plsr.choose_standards, case.spectra, STANDARDS),
        lambda case: ["standards", case.plsr_file, case.file, "--count", STANDARDS],
    ),
    "transfer": Feature(
        "Transfer",
        lambda case: partial(case.plsr.transferred, source=case.standards[0], to=case.standards[1]),
        _transfer_command,
    ),
    "update": Feature(
        "Update",
        _update,
        lambda case: ["update", case.before_update_file, case.added_file, "-o", case.unused(".fdacal")],
    ),
    "watch": Feature(
        f"Watch {WATCHED} files",
        lambda case: partial(fda.watch, case.plsr, case.scans, case.unused(".csv"), settle=0, once=True),
        lambda case: ["watch", case.plsr_file, case.scans, "-o", case.unused(".csv"), "--settle", 0, "--once"],
    ),
}
