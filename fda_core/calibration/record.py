"""How a calibration was made and how well it did, in words and numbers that outlive the study."""

import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import metadata
from typing import Any, Self

from fda_core._base.arrays import Band
from fda_core.notes import Note, with_code
from fda_core.notes.calibration import new_spectra_averaged
from fda_core.notes.phrases import spectra_count
from fda_core.notes.rows import averaged
from fda_core.spectra import Spectra

MANY_BATCHES = 10  # with fewer, the next may well differ more than any of them
PACKAGES = ("fda-core", "numpy", "scipy", "scikit-learn", "pandas", "numba", "pybaselines")


def versions() -> dict[str, str]:
    """The versions of Python and of the packages that a result depends on."""
    found = {"python": platform.python_version()}
    for package in PACKAGES:
        try:
            found[package] = metadata.version(package)
        except metadata.PackageNotFoundError:  # run from a checkout
            found[package] = "not installed"
    return found


@dataclass(frozen=True)
class ComponentErrors:
    """How PCR or PLSR came to its number of components."""

    errors: tuple[float, ...]  # the tuning RMSE with 1, 2, ... components
    used: int


@dataclass(frozen=True)
class BatchesTried:
    """The batches that were held out in turn, to find the error in a new one."""

    by: str  # a column, or a period of one
    noun: str  # what one is called
    count: int
    freedom: float  # the degrees of freedom of that error

    @property
    def are_few(self) -> bool:
        return self.count < MANY_BATCHES

    @property
    def how(self) -> str:
        """How they were tried, in a sentence."""
        return f"Each of {self.count:,} batches by {self.by!r} was held out, and tried on a model fitted without it."


@dataclass(frozen=True)
class Record:
    """How a calibration was made, and its validation figures.

    `training_rows` and `training_groups` count the calibration set, and `test_rows` the validation set. `figures`
    has fit_rmse, and the cv_*, test_* and new_batch_* columns of `Comparison.table`; one that is undefined is None.
    They are those of the model that is saved. Where its centres are made up, `compared_cv_rmse` is the RMSECV that
    it had before, as in a comparison. `batches` tells which were held out, if any.
    """

    method: str
    title: str
    preprocessing: str
    basis: str
    summary: str
    set_by_hand: str
    bands: tuple[Band, ...]  # empty where the method does not select
    training_rows: int
    training_groups: int
    set_aside: int  # spectra of the calibration set that the method took for gross errors
    left_out: dict[str, str] | None  # by the user, each with its reason or ""; None in a file of format version 1
    components: ComponentErrors | None
    averaged: bool  # each spectrum was the mean of a group's replicates
    test_rows: int
    split: str
    groups: str | None
    folds: int
    random_state: int
    figures: dict[str, float | None]
    compared_cv_rmse: float | None
    notes: tuple[Note, ...]
    created: str
    versions: dict[str, str]
    is_blurred: bool  # its means and components have random weights; not so before format version 3
    batches: BatchesTried | None = None

    @property
    def error_to_expect(self) -> float | None:
        """The RMSE in a new batch where batches were tried, and otherwise RMSECV."""
        return self.figures.get("new_batch_rmse" if self.batches else "cv_rmse")

    @property
    def error_name(self) -> str:
        """What the `error_to_expect` is called."""
        return f"RMSE in a new {self.batches.noun}" if self.batches else "RMSECV"

    @property
    def has_own_cv_figures(self) -> bool:
        """Whether cross-validation tells more than the batches do. It does not where the batches were the groups."""
        return any(
            self.figures.get(f"cv_{name}") != self.figures.get(f"new_batch_{name}")
            for name in ("rmse", "balanced_accuracy")
        )

    def with_reasons(self, reasons: Mapping[str, str]) -> Self:
        """A copy that gives these reasons for what was left out. The other reasons stay."""
        if not self.left_out:
            return self
        return replace(self, left_out={name: reasons.get(name, reason) for name, reason in self.left_out.items()})

    @property
    def fitted_on(self) -> str:
        """Which spectra the model was fitted on."""
        grouped = ""
        if self.groups:
            grouped = f", in {self.training_groups:,} groups by {self.groups!r}"
        fitted = f"{self.training_rows - self.set_aside:,} of the"
        aside = ""
        if self.set_aside:
            aside = f" The method set {spectra_count(self.set_aside)} aside."
        if not self.test_rows:
            return (
                f"Fitted on {fitted if self.set_aside else 'all'} {self.training_rows:,} usable spectra{grouped}."
                f"{aside} None was kept back to validate it."
            )
        which = f"the calibration set of {self.training_rows:,} spectra alone"
        if self.set_aside:
            which = f"{fitted} {self.training_rows:,} spectra of the calibration set alone"
        return (
            f"Fitted on {which}{grouped}.{aside} The validation set of {spectra_count(self.test_rows)}, from "
            f"{self.split}, took no part."
        )

    @property
    def validated_by(self) -> str:
        """What the figures describe."""
        if self.batches:
            text = f"Expect the {self.error_name}. {self.batches.how} The intervals come from those errors."
            text += " RMSECV is for more samples from the known batches." if self.has_own_cv_figures else ""
        else:
            text = (
                f"RMSECV describes the method, not this one fit: it was tuned and fitted afresh in each of {self.folds}"
                " folds of the calibration set, and predicted the spectra held out. The intervals come from those "
                "errors."
            )
        if self.test_rows:
            text += " RMSEP is this very model's error on the validation set."
        return text


def disclosure(record: Record, *leaks: str) -> str:
    """What someone who is given the file learns about the calibration set, with any ways that it shows spectra."""
    text = (
        " ".join(leaks) or "The file holds the mean and main components of the calibration set, but no single spectrum."
    )
    if record.left_out:
        text += " It names the samples that were left out, with the reasons."
    if record.compared_cv_rmse is not None:
        text += (
            " The model rests on synthetic spectra, which show how small clusters of samples lie. On the real ones, "
            f"its RMSECV was {record.compared_cv_rmse:.4g}."
        )
    return text


def averaging_note(means: Spectra, records: Iterable[Record]) -> Note:
    """What `mean_spectra` did, and what that means for the intervals of calibrations with these records."""
    done: dict[str, Any] = with_code(means.notes, averaged)[-1].values
    return new_spectra_averaged(**done, is_fitted_on_means=all(record.averaged for record in records))
