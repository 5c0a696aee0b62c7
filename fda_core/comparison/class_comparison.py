"""Classifiers side by side, on the same folds and test rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints
from fda_core._base.checks import require_choice
from fda_core._base.display import Display, as_percent
from fda_core.comparison.class_figures import Difference, confusion_matrix, figures_by_class, paired_difference
from fda_core.comparison.comparison import SETS, Comparison
from fda_core.comparison.evaluation import Evaluation
from fda_core.comparison.recommendation import Evidence
from fda_core.notes import Note
from fda_core.notes import verdict as wording
from fda_core.notes.classes import no_better_than_chance


class ClassComparison(Comparison):
    """A `Comparison` for a target of classes, with PLS-DA as its baseline. `compare` gives one.

    Attributes
    ----------
    table : DataFrame
        One row a method. Beside variables, preprocessing, summary, set_by_hand and seconds, its columns are:

        - fit_balanced_accuracy, and balanced_accuracy, accuracy and brier as cv_* and test_*;
        - cv_difference and test_difference in balanced accuracy from PLS-DA, each with _low and _high, and
          cv_verdict and test_verdict;
        - test_balanced_accuracy_distinct and _kept, as for RMSEP in `Comparison`.

    Examples
    --------
    >>> from fda_core import compare, simulate
    >>> result = compare(simulate(60, 50, classes=2).spectra, "target", ["plsda"], "none")
    >>> result.confusion("plsda").shape, list(result.by_class("plsda"))
    ((2, 2), ['spectra', 'sensitivity', 'specificity'])
    >>> list(result.misclassified("plsda"))
    ['sample', 'set', 'reference', 'prediction', 'probability']
    """

    figures_of_a_batch = ("accuracy",)  # a batch may lack classes, so it has no balanced one

    @property
    def classes(self) -> list[str]:
        """The names of the classes in the calibration set."""
        return [self.study.task.classes[code] for code in np.unique(self._codes(self.study.rows.train))]

    def _codes(self, rows: Ints) -> Ints:
        return self.study.task.y[rows].astype(int)

    def _prediction_columns(self, rows: Ints, predicted: Floats) -> dict[str, Any]:
        """A prediction is the likeliest class, and its probability follows it."""
        names = np.array(self.study.task.classes, dtype=object)
        return {
            "reference": names[self._codes(rows)],
            "prediction": names[predicted.argmax(axis=1)],
            "probability": predicted.max(axis=1),
        }

    def _predictions_of(self, name: str) -> pd.DataFrame:
        require_choice("The method", name, self.evaluations)
        return self.predictions[self.predictions["method"] == name].drop(columns="method")

    def confusion(self, name: str, part: str = "cv") -> pd.DataFrame:
        """A method's counts in a `part`, such as "cv" or "test": a row a true class, a column a prediction."""
        require_choice("The part", part, [*self.study.holdouts.parts, "test"])
        own = self._predictions_of(name)
        own = own[own["set"] == SETS[part]]
        return confusion_matrix(own["reference"].to_numpy(), own["prediction"].to_numpy(), self.classes)

    def by_class(self, name: str, part: str = "cv") -> pd.DataFrame:
        """Each class's spectra, sensitivity and specificity, in the `part` "cv" or "test"."""
        return figures_by_class(self.confusion(name, part))

    def misclassified(self, name: str) -> pd.DataFrame:
        """The `predictions` that a method got wrong, led by the one that it was surest of."""
        own = self._predictions_of(name)
        wrong = own[own["prediction"] != own["reference"]]
        return wrong.sort_values("probability", ascending=False, kind="stable", ignore_index=True)

    def dominant_rows(self, name: str, part: str) -> Ints:
        """Return no rows: every mistake counts alike, so none can dominate the error."""
        return np.empty(0, dtype=np.int64)

    def dominance_notes(self, title: Callable[[str], str] = str) -> list[Note]:
        """Return no notes: every mistake counts alike, so none can dominate the error."""
        return []

    def _difference(self, rows: Ints, predicted: Floats, other: Floats, ids: Ints) -> Difference:
        return paired_difference(self._codes(rows), predicted, other, ids)

    def _judged(self, evaluation: Evaluation, part: str, rows: Ints, population: Ints) -> dict[str, Any]:
        predicted = evaluation.predicted(part)
        difference = self._difference(rows, predicted, self.baseline.predicted(part), self.study.independent_ids(part))
        return {
            **self.study.task.figures(rows, predicted, population),
            "difference": difference.value,
            "difference_low": difference.low,
            "difference_high": difference.high,
            "verdict": difference.verdict,
        }

    @property
    def ranking(self) -> list[str]:
        """The methods by the balanced accuracy to expect, the highest first, and then by Brier score."""
        accuracy, brier = self._main_figures["balanced_accuracy"].round(12), self._main_figures["brier"]
        return sorted(self.evaluations, key=lambda name: (-accuracy[name], brier[name]))

    def _beats_guessing(self, name: str, part: str) -> bool:
        study, predicted = self.study, self.evaluations[name].predicted(part)
        lead = self._difference(study.rows.train, predicted, study.held_out_guess(part), study.training.group_ids)
        return lead.verdict == "better"

    def _evidence(self) -> Evidence:
        study, train = self.study, self.study.rows.train
        held_out = {name: each.predicted(study.main_part) for name, each in self.evaluations.items()}
        ids = study.independent_ids(study.main_part)
        return Evidence(
            errors={name: round(1 - self._main_figures.at[name, "balanced_accuracy"], 12) for name in self.ranking},
            verdict=lambda name, other: self._difference(train, held_out[name], held_out[other], ids).verdict,
            beats_guessing=lambda name: self._beats_guessing(name, study.main_part),
            slack=1 / len(train),  # one more mistake
        )

    def _hopeless(self) -> Note:
        return no_better_than_chance()

    def _standing(self, row: pd.Series) -> str:
        difference, low, high, verdict = row[["difference", "difference_low", "difference_high", "verdict"]]
        return wording.accuracy_against_plsda(difference, low, high, verdict, self._counted)

    def _cost(self, simple: pd.Series, recommended: pd.Series, display: Display) -> tuple[str, str]:
        own, other = simple["balanced_accuracy"], recommended["balanced_accuracy"]
        return as_percent(own), wording.points_apart(own - other, *wording.AS_A_COST)
