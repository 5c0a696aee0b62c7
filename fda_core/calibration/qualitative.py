"""What calibrations have in common whose answer is a word: a class, or whether a sample is genuine."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd

from fda_core.calibration.base import TargetCalibration, not_a_number
from fda_core.calibration.check import Check
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.comparison.class_figures import confusion_matrix, figures_by_class
from fda_core.notes.calibration import checked_on_calibration_set
from fda_core.notes.classes import unknown_reference_classes
from fda_core.samples.labels import classes_by_label, plain_label, read_labels, with_labels
from fda_core.spectra import Spectra


@dataclass(frozen=True, eq=False, repr=False)
class Qualitative(TargetCalibration):
    """A model to keep whose answer is no number. It has the attributes of a `Calibration` that are not about one."""

    fingerprints: Fingerprints

    @property
    @abstractmethod
    def answers(self) -> tuple[str, ...]:
        """What it may say of a spectrum."""

    @property
    def classes(self) -> tuple[str, ...]:
        """The `answers` that are labels of the target."""
        return ()

    @abstractmethod
    def said(self, predictions: pd.DataFrame) -> pd.Series:
        """Give its answer for each spectrum, from their predictions. It is missing for one that could not be used."""

    def _refuse(self, *arguments: object, **keywords: object) -> NoReturn:
        """Refuse what can be done only with a calibration of numbers."""
        raise not_a_number(self)

    _judged_by = with_limits = shown_as = corrected = validate = transferred = choose_standards = _refuse

    def averaged(self, spectra: Spectra, groups: str | None = None) -> Spectra:
        if (column := self.reference_column(spectra)) is not None:
            spectra = with_labels(spectra, column)  # or the codes 1 and 3 would give the class 2
        return super().averaged(spectra, groups)

    def reference_column(self, spectra: Spectra) -> str | None:
        alike = [name for name in spectra.samples if plain_label(str(name)) == plain_label(self.target)]
        return next((name for name in alike if spectra.samples[name].count()), None)

    def check(
        self, spectra: Spectra, level: float = 0.95, *, target: str | None = None, skip_unusable: bool = False
    ) -> "Answers":
        """Predict spectra, and set the answers beside the labels in `target`, or in a column named as its own."""
        predictions = self.predict(spectra, level, skip_unusable=skip_unusable)
        return self.check_predictions(spectra, predictions, target)

    def check_predictions(self, spectra: Spectra, predictions: pd.DataFrame, target: str | None = None) -> "Answers":
        """Do as `check` does, given the `predictions` that this calibration's `predict` gave for these spectra."""
        return self.against(spectra, predictions, self.reference_column(spectra) if target is None else target)

    def against(self, spectra: Spectra, predictions: pd.DataFrame, column: str | None) -> "Answers":
        table = predictions.copy()
        notes = list(table.attrs["notes"])
        if column is not None:
            labels = read_labels(spectra.column(column))
            spelled = classes_by_label(self.classes, labels.classes)
            table["reference"] = [name and spelled.get(plain_label(name), name) for name in labels.names]
            if spelled and (unknown := [name for name in labels.classes if plain_label(name) not in spelled]):
                notes.append(unknown_reference_classes(unknown))
        if seen := int(self.was_fitted_on(spectra).sum()):
            notes.append(checked_on_calibration_set(seen, len(spectra)))

        confusion = self.confusion(table)
        figures = {}
        if self.classes:
            right = (
                np.nan
                if confusion is None
                else figures_by_class(confusion)["sensitivity"].reindex(list(self.classes)).mean()
            )
            figures["balanced_accuracy"] = float(right)
        count = 0 if confusion is None else int(confusion.to_numpy().sum())
        return Answers(table, figures, count, tuple(notes), self, confusion)

    def confusion(self, table: pd.DataFrame) -> pd.DataFrame | None:
        """Count the answers by label, in predictions with a column `reference`. None without labels."""
        if "reference" not in table:
            return None
        said = self.said(table)
        known = (table["reference"].notna() & said.notna()).to_numpy()
        counts = confusion_matrix(table["reference"].to_numpy()[known], said.to_numpy()[known], self.answers)
        return counts[counts.sum(axis=1) > 0] if known.any() else None


@dataclass(frozen=True, eq=False)
class Answers(Check):
    """The `Check` of a calibration for classes, or of an identity.

    Attributes
    ----------
    table : DataFrame
        What the `model` predicted, with a column `reference` where the spectra have labels.
    confusion : DataFrame or None
        Counts, with a row for each label and a column for each answer. None without labels.

    Examples
    --------
    >>> from fda_core import calibrate, simulate
    >>> spectra = simulate(60, 50, classes=2).spectra
    >>> calibration = calibrate(spectra[:40], "target", "plsda", "none")
    >>> int(Answers.of(calibration, spectra[40:]).confusion.to_numpy().sum())
    20
    """

    model: Qualitative
    confusion: pd.DataFrame | None

    @staticmethod
    def of(
        model: Qualitative,
        spectra: Spectra,
        level: float = 0.95,
        *,
        target: str | None = None,
        skip_unusable: bool = False,
    ) -> "Answers":
        """Do as the model's `check` does."""
        return model.check(spectra, level, target=target, skip_unusable=skip_unusable)

    @property
    def said(self) -> pd.Series:
        """Each spectrum's class or "none of these", or whether it was accepted. Missing where it could not be used."""
        return self.model.said(self.table)

    @property
    def balanced_accuracy(self) -> float:
        """Over the model's classes among the labels, with "none of these" as a mistake. NaN where there is none."""
        return self.figures.get("balanced_accuracy", np.nan)
