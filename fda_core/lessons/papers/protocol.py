"""What the reruns share: their rows, their test error, and how their data differs from the papers'."""

from typing import Protocol

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core.comparison.splits import Split
from fda_core.comparison.study import Study
from fda_core.lessons.papers.published import KernelExperiment
from fda_core.notes.rows import left_out_but_validated

RAW = "The protocol runs on raw spectra: no preprocessing or wavelength window from the Data screen applies."
DEFAULT = "Our default"
ROUNDING = 0.005  # the paper gives an RMSE and the ends of a range to two decimals at most


class Predicts(Protocol):
    def predict(self, X: Floats) -> Floats: ...


def own_study(study: Study) -> Study:
    """Return an unfitted copy of `study`, which stays as it is. If it has no test rows, a quarter become them."""
    if len(study.rows.test):
        return study.afresh()
    try:
        return study.afresh(Split("random", 0.25, study.random_state))
    except DataError as error:
        raise DataError(f"The papers need a validation set, so a quarter of the samples became one. {error}") from None


def held_out_spectra(study: Study) -> Floats:
    return study.spectra.values[study.rows.test]


def merits(study: Study, predictions: Floats) -> dict[str, float]:
    """The errors on the validation set. NMSE divides by the variance of training and test targets together."""
    rows = study.rows
    figures = study.task.figures(rows.test, predictions, rows.used)
    return {name: figures[name] for name in ("nmse", "rmse")}


def scored(study: Study, model: Predicts) -> dict[str, float]:
    """A fitted model's "nmse" and "rmse" on the validation set."""
    return merits(study, model.predict(held_out_spectra(study)))


def target_variance(study: Study) -> float:
    """Return the divisor of the NMSE: the variance of training and test targets together."""
    return float(np.var(study.task.y[study.rows.used]))


def _test_rows_come_last(study: Study) -> bool:
    return np.array_equal(study.rows.used, np.arange(len(study.spectra)))


def is_data_of(experiment: KernelExperiment, study: Study) -> bool:
    """Return whether the study agrees with all that the paper states about the data of this experiment."""
    rows = study.rows
    shape = (len(rows.train), len(rows.test), len(study.spectra.wavelengths))
    if shape != experiment.shape or not _test_rows_come_last(study):
        return False
    if experiment.scaled_rmse is not None:
        # One error, published both as an NMSE and as an RMSE, gives away the variance of the target.
        implied_rmse = np.sqrt(experiment.scaled_nmse * target_variance(study))
        if abs(implied_rmse - experiment.scaled_rmse) > ROUNDING:
            return False
    y = study.task.y
    return experiment.target_range is None or np.allclose((y.min(), y.max()), experiment.target_range, atol=ROUNDING)


def compared(ours: float, theirs: float) -> str:
    """How one error stands to another, in words that the other's name can follow."""
    if ours >= 2 * theirs > 0:
        return f"{ours / theirs:.1f} times"
    if ours == theirs or theirs == 0:
        return "equal to" if ours == theirs else "above"
    percent = round(100 * abs(ours / theirs - 1))
    return f"{percent}% {'above' if ours > theirs else 'below'}" if percent else "about equal to"


def describe_data(study: Study) -> str:
    rows = study.rows
    split = f"the last {len(rows.test):,} rows" if _test_rows_come_last(study) else rows.description
    return (
        f"{study.target}, {len(rows.train):,} training and {len(rows.test):,} test spectra of "
        f"{len(study.spectra.wavelengths):,} points; the test set comes from {split}"
    )


def row_notes(study: Study) -> list[str]:
    """What leaks across the split or was left out, and what is kept together."""
    notes: list[str] = [note for note in study.notes if note.code != left_out_but_validated.__name__]
    if len(study.rows.excluded_test):
        notes.append("The errors here count every spectrum of the validation set, even those that were left out.")
    if study.training.group_count < len(study.training):
        notes.append("Copies and groups stay in one fold and are not each other's neighbours; the paper is silent.")
    return notes
