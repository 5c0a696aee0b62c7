"""Figures of merit for classes. A prediction is a row of probabilities, and a reference is a class's position."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from fda_core._base.arrays import Floats, Ints
from fda_core.comparison.differences import TAIL
from fda_core.comparison.figures import FigureOfMerit
from fda_core.samples.groups import renumbered

FEWEST_GROUPS = 6  # for an interval

CLASS_FIGURES: dict[str, FigureOfMerit] = {
    "balanced_accuracy": FigureOfMerit(
        "Balanced accuracy",
        "the mean of the classes' sensitivities",
        "Every class counts alike, however few samples it has. Guessing gives 1 over the number of classes.",
    ),
    "accuracy": FigureOfMerit("Accuracy", "right / all", "It flatters a method that always names the largest class."),
    "brier": FigureOfMerit(
        "Brier score",
        "Σ(p − 1 for the true class, p for each other)², averaged as balanced accuracy is",
        "How far the probabilities p are from the truth. 0 is perfect.",
    ),
    "sensitivity": FigureOfMerit("Sensitivity", "found / members", "The share of a class that is given its name."),
    "specificity": FigureOfMerit(
        "Specificity", "turned away / others", "The share of the other samples that is not given this name."
    ),
    "difference": FigureOfMerit(
        "Against PLS-DA",
        "balanced accuracy − that of PLS-DA",
        "On the same spectra; above 0 beats PLS-DA. Its 95% interval counts each group of replicates once.",
    ),
}


def class_weights(codes: Ints) -> Floats:
    """Weights that sum to 1, with an equal share for each class that is there."""
    counts = np.bincount(codes)
    return 1 / (counts[codes] * np.count_nonzero(counts))


def hits(codes: Ints, probabilities: Floats) -> Floats:
    """1 where the likeliest class is the true one. Where several are likeliest, the chance of drawing it."""
    likeliest = probabilities == probabilities.max(axis=1, keepdims=True)
    return likeliest[np.arange(len(codes)), codes] / likeliest.sum(axis=1)


def class_figures(codes: Ints, probabilities: Floats) -> dict[str, float]:
    if not len(codes):
        return dict.fromkeys(("balanced_accuracy", "accuracy", "brier"), np.nan)
    right = hits(codes, probabilities)
    misses = probabilities - np.eye(probabilities.shape[1])[codes]
    sensitivities = [right[codes == code].mean() for code in np.unique(codes)]
    return {
        "balanced_accuracy": float(np.mean(sensitivities)),
        "accuracy": float(right.mean()),
        "brier": float(class_weights(codes) @ np.square(misses).sum(axis=1)),
    }


def confusion_matrix(reference: np.ndarray, predicted: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
    """Counts, with a row for each true class and a column for each answer. Any that are not `classes` come last."""
    counts = pd.crosstab(pd.Series(reference, name="reference"), pd.Series(predicted, name="prediction"))
    rows, columns = (list(dict.fromkeys([*classes, *names])) for names in (counts.index, counts.columns))
    return counts.reindex(index=rows, columns=columns, fill_value=0).astype(int)


def figures_by_class(confusion: pd.DataFrame) -> pd.DataFrame:
    """Each true class's count of spectra, its sensitivity and its specificity. NaN where there is none to count."""
    members = confusion.sum(axis=1)
    named = confusion.sum(axis=0).reindex(confusion.index, fill_value=0)
    found = pd.Series([confusion.at[name, name] if name in confusion else 0 for name in confusion.index], members.index)
    others = members.sum() - members
    columns = {"spectra": members, "sensitivity": found / members, "specificity": 1 - (named - found) / others}
    return pd.DataFrame(columns).rename_axis("class")


@dataclass(frozen=True)
class Difference:
    """One method's balanced accuracy less another's, with its 95% interval. With too few groups, that is NaN."""

    value: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        if np.isnan(self.low):
            return "too few to tell"
        if self.low > 0:
            return "better"
        return "worse" if self.high < 0 else "no clear difference"


def paired_difference(codes: Ints, ours: Floats, theirs: Floats, group_ids: Ints) -> Difference:
    """Compare two methods' probabilities on the same rows, taking each group as one observation.

    It is a t interval on the groups' differences. Half a made-up disagreement each way is added (Agresti and Min,
    2005), or two methods that happen to agree on every sample would be known to be equal.

    Examples
    --------
    >>> codes = np.arange(40) % 2
    >>> paired_difference(codes, np.eye(2)[codes], np.full((40, 2), 0.5), np.arange(40)).verdict
    'better'
    """
    if not len(codes):
        return Difference(np.nan, np.nan, np.nan)
    groups = renumbered(group_ids)
    weights = class_weights(codes)
    shares = np.bincount(groups, weights)
    gains = np.bincount(groups, weights * (hits(codes, ours) - hits(codes, theirs)))
    value = float(gains.sum())
    count = len(gains)
    if count < FEWEST_GROUPS:
        return Difference(value, np.nan, np.nan)
    variance = np.square(gains - value * shares).sum() * count / (count - 1) + np.average(shares**2, weights=shares)
    freedom = max(1 / np.square(shares).sum() - 1, 1)  # fewer where a few groups carry most of the weight
    margin = float(-scipy.special.stdtrit(freedom, TAIL) * np.sqrt(variance))
    return Difference(value, max(value - margin, -1.0), min(value + margin, 1.0))
