"""How a calibration was made and how well it did, in words and numbers that outlive the study."""

import math
import platform
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from typing import Any, Self

import numpy as np

from fda_core.arrays import Band
from fda_core.methods import Method
from fda_core.validation import FIGURES, Comparison, Evaluation, Study

PACKAGES = ("fda-core", "numpy", "scipy", "scikit-learn", "pandas", "numba", "pybaselines")


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in PACKAGES:
        try:
            found[package] = metadata.version(package)
        except metadata.PackageNotFoundError:  # run from a checkout
            found[package] = "not installed"
    return found


def describe_basis(model: Any) -> str:
    """The basis that a fitted method works on; "" if it has none, or several."""
    basis = getattr(model, "basis_", None)
    if basis is None:
        return ""
    if hasattr(basis, "order_"):
        return f"{basis.size_} B-splines of order {basis.order_}"
    return f"{basis.size_} Gaussian kernels"


def _averaging(study: Study) -> list[str]:
    """Errors of mean spectra do not hold for single scans. The data's other notes may name files, and stay behind."""
    advice = "Average new spectra likewise: the figures and intervals are those of means."
    return [f"{note} {advice}" for note in study.spectra.notes if "spectra were averaged into" in note]


@dataclass(frozen=True)
class Record:
    """`figures` has fit_rmse, and the cv_* and test_* columns of `Comparison.table`; None where undefined."""

    method: str
    title: str
    preprocessing: str
    basis: str
    summary: str
    set_by_hand: str
    bands: tuple[Band, ...]  # empty where the method does not select
    training_rows: int
    training_units: int
    test_rows: int
    split: str
    groups: str | None
    folds: int
    random_state: int
    figures: dict[str, float | None]
    notes: tuple[str, ...]
    created: str
    versions: dict[str, str]

    @classmethod
    def of(cls, study: Study, evaluation: Evaluation) -> Self:
        model, rows = evaluation.model, study.rows
        name, title = (model.name, model.title) if isinstance(model, Method) else (type(model).__name__,) * 2
        row = Comparison(study, {name: evaluation}, evaluation).table.iloc[0]
        shown = [f"{part}_{figure}" for part in ("cv", "test") for figure in FIGURES if figure != "ratio"]
        figures = {key: float(row[key]) for key in ("fit_rmse", *shown, "test_rmse_distinct")}
        return cls(
            method=name,
            title=title,
            preprocessing=row["preprocessing"] or "none",
            basis=describe_basis(model),
            summary=row["summary"],
            set_by_hand=row["set_by_hand"],
            bands=tuple(getattr(model, "bands_", ())),
            training_rows=len(rows.train),
            training_units=len(np.unique(study.training.units)),
            test_rows=len(rows.test),
            split=rows.description,
            groups=None if study.groups is None else str(study.groups),
            folds=int(study.fold.max()) + 1,
            random_state=study.random_state,
            figures={key: value if math.isfinite(value) else None for key, value in figures.items()},
            notes=(*rows.notes, *_averaging(study), *getattr(model, "notes_", ())),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            versions=versions(),
        )

    @property
    def fitted_on(self) -> str:
        """Which rows the model was fitted on."""
        grouped = f", in {self.training_units:,} groups by the column {self.groups!r}" if self.groups else ""
        if not self.test_rows:
            return f"Fitted on all {self.training_rows:,} usable rows{grouped}. None was kept for testing."
        return (
            f"Fitted on the {self.training_rows:,} training rows alone{grouped}. The {self.test_rows:,} test rows, "
            f"from {self.split}, took no part."
        )

    @property
    def validated_by(self) -> str:
        """What the figures describe."""
        text = (
            f"RMSECV describes the method, not this one fit: it was tuned and fitted afresh in each of {self.folds} "
            "folds of the fitted rows, and predicted the rows held out. The intervals come from those errors."
        )
        return text + " RMSEP is this very model's error on the test rows." * bool(self.test_rows)
