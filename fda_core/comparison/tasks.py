"""What is predicted, and how predictions of it are judged. Another kind of target is another `Task`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import require_varying
from fda_core._base.display import Display, as_percent
from fda_core._base.errors import DataError, OneClassError
from fda_core.comparison.class_figures import class_figures, hits
from fda_core.comparison.figures import figures_of_merit
from fda_core.models.predictor import ClassPredictor, Predictor
from fda_core.notes.phrases import counted, quoted
from fda_core.samples.columns import target_values
from fda_core.samples.labels import MOST_CLASSES, holds_text, read_labels
from fda_core.spectra import Spectra


@dataclass(frozen=True)
class Task(ABC):
    """A target's values, with the loss, the figures and the baseline that go with its kind.

    Attributes
    ----------
    target : the column's name
    y : (n,), a value for every spectrum; NaN where it is missing
    classes : where the target is classes, `y` holds positions among these
    """

    target: str
    y: Floats
    classes: tuple[str, ...] = ()

    baseline: ClassVar[str]  # the method that the others are measured against
    error: ClassVar[str]  # the figure by which methods are ranked

    @property
    def known(self) -> Mask:
        return ~np.isnan(self.y)

    @abstractmethod
    def require_learnable(self, train: Ints) -> None:
        """Refuse training rows from which there is nothing to learn."""

    @abstractmethod
    def predictions(self, model: BaseEstimator, X: Floats) -> Floats:
        """What a fitted model says of these spectra, with one entry or row for each. There may be none."""

    def predictions_of(self, predictor: Predictor, X: Floats) -> Floats:
        """Return what a model held as plain data predicts for these spectra, in the form of `predictions`."""
        predicted = predictor.predict(X)
        return (
            self._for_all_classes(predicted, predictor.classes) if isinstance(predictor, ClassPredictor) else predicted
        )

    def _for_all_classes(self, probabilities: Floats, known: Iterable[str]) -> Floats:
        """A model gives no chance to a class that it has never seen."""
        widened = np.zeros((len(probabilities), len(self.classes)))
        widened[:, [self.classes.index(name) for name in known]] = probabilities
        return widened

    @abstractmethod
    def errors(self, rows: Ints, predicted: Floats) -> Floats:
        """Each row's error, whose square is its loss."""

    @abstractmethod
    def held_out_guess(self, rows: Ints, fold: Ints) -> Floats:
        """What would be predicted for each row from the other folds' targets, with no spectra at all."""

    @abstractmethod
    def figures(self, rows: Ints, predicted: Floats, population: Ints) -> dict[str, float]:
        """The figures of merit on these rows. Relative figures are scaled by the target's spread in `population`."""

    def figure(self, rows: Ints, predicted: Floats) -> float:
        """The one figure by which methods are ranked, on these rows."""
        return float(self.figures(rows, predicted, rows)[self.error])

    @abstractmethod
    def figure_name(self, display: Display) -> str:
        """What a sentence calls the `figure`."""

    @abstractmethod
    def written(self, figure: float, display: Display) -> str:
        """The `figure` as a sentence gives it, with its unit."""


class Regression(Task):
    """A number to predict, judged by its squared error."""

    baseline = "plsr"
    error = "rmse"

    def require_learnable(self, train: Ints) -> None:
        if not len(train):
            raise DataError(
                f"No spectrum of the calibration set has a value of {self.target!r}. Choose another target or split, "
                "or leave fewer samples out."
            )
        require_varying(self.y[train], f"The target {self.target!r}")

    def predictions(self, model: BaseEstimator, X: Floats) -> Floats:
        return np.ravel(model.predict(X)) if len(X) else np.empty(0)

    def errors(self, rows: Ints, predicted: Floats) -> Floats:
        return predicted - self.y[rows]

    def held_out_guess(self, rows: Ints, fold: Ints) -> Floats:
        y = self.y[rows]
        return np.array([y[fold != number].mean() for number in range(fold.max() + 1)])[fold]

    def figures(self, rows: Ints, predicted: Floats, population: Ints) -> dict[str, float]:
        return figures_of_merit(self.y[rows], predicted, float(self.y[population].var()))

    def figure_name(self, display: Display) -> str:
        return f"error in {display.name}"

    def written(self, figure: float, display: Display) -> str:
        return display.with_unit(display.error(figure))


class Classification(Task):
    """A class to predict. A prediction is a probability for each of the `classes`."""

    baseline = "plsda"
    error = "balanced_accuracy"

    def require_learnable(self, train: Ints) -> None:
        if len(np.unique(self.y[train])) < 2:
            raise DataError(f"The calibration set has fewer than two classes of {self.target!r}. Add samples.")

    def predictions(self, model: BaseEstimator, X: Floats) -> Floats:
        if not len(X):
            return np.empty((0, len(self.classes)))
        if not hasattr(model, "predict_proba"):  # scikit-learn's way to say that a classifier gives none
            return (model.predict(X)[:, None] == np.array(self.classes, dtype=object)).astype(float)
        return self._for_all_classes(model.predict_proba(X), model.classes_)

    def errors(self, rows: Ints, predicted: Floats) -> Floats:
        return np.sqrt(1 - hits(self.y[rows].astype(int), predicted))

    def held_out_guess(self, rows: Ints, fold: Ints) -> Floats:
        is_present = np.isin(np.arange(len(self.classes)), self.y[rows])
        return np.tile(is_present / is_present.sum(), (len(rows), 1))

    def figures(self, rows: Ints, predicted: Floats, population: Ints) -> dict[str, float]:
        return class_figures(self.y[rows].astype(int), predicted)

    def figure_name(self, display: Display) -> str:
        return "balanced accuracy"

    def written(self, figure: float, display: Display) -> str:
        return as_percent(figure)


def task_for(spectra: Spectra, target: str) -> Task:
    """The task of predicting this column. Text means classes, and so do codes after `with_labels`."""
    column = spectra.column(target)
    if not holds_text(column):
        return Regression(target, target_values(spectra, target))
    labels = read_labels(column)
    if not 2 <= len(labels.classes) <= MOST_CLASSES:
        raise (OneClassError if len(labels.classes) == 1 else DataError)(
            f"As classes, the target {target!r} has {counted(len(labels.classes), 'label')} "
            f"({quoted(labels.classes, 3) or 'none'}), and from 2 to {MOST_CLASSES} can be told apart. Choose another "
            "column, or if these are meant as numbers, write them as such. For one class alone, fit an identity."
        )
    return Classification(target, labels.codes, labels.classes)
