"""The error against the number of samples, and a forecast of what twice as many would give."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from fda_core._base.arrays import Floats, Ints
from fda_core._base.compute import one_blas_thread
from fda_core._base.display import Display
from fda_core._base.errors import DataError
from fda_core._base.progress import Progress, reporting, share, steps
from fda_core.comparison.class_figures import class_weights
from fda_core.comparison.compare import kind_of_comparison
from fda_core.comparison.differences import TAIL
from fda_core.comparison.dominance import dominant_rows
from fda_core.comparison.evaluation import Evaluation, fit_on_each
from fda_core.comparison.rows import class_of_groups
from fda_core.comparison.study import Study
from fda_core.methods import TrainingSet
from fda_core.methods.base import FEWEST_SPECTRA
from fda_core.notes import Note
from fda_core.notes import learning as notes
from fda_core.preprocessing import Preprocess

SHARES = (0.71, 0.5, 0.35, 0.25)  # of each fold's samples
LAST_DOUBLING = 3  # the points from half the samples to all, on which the forecast rests
DRAWS = 2  # of each share, in each fold
KEPT_OF_A_CLASS = 2  # samples, in every subset
RESAMPLES = 1000
FIRST_FIT_SHARE = 0.2  # of the time, for the progress bar

# Where a squared error nears its floor as 1 / samples, each doubling gains half of what the one before did.
CARRIED_ON = np.array([0.5, 0.75, 0.25])  # that share, and the most and the least that the forecast allows for
STEEPEST = np.log(4)  # of the mean loss; a faster fall comes from too few samples to fit at all, and does not go on
WORTHWHILE = 0.05  # of the error
WORTHWHILE_ACCURACY = 0.005  # for classes, a gain must also be this large


class Forecast(NamedTuple):
    """The error to expect of twice the samples, with a rough range."""

    error: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """What `learning_curve` measured. An error is an RMSE, or for classes 1 less the balanced accuracy.

    Attributes
    ----------
    samples : (k,), how many each model was fitted on, on average over the folds; ascending
    errors : (k, 3), the error at each, and the ends of its 95% interval
    beats_guessing : whether the model on all samples has clearly learnt something
    warnings : what went amiss in the fits
    """

    study: Study
    samples: Ints
    errors: Floats
    forecast: Forecast
    beats_guessing: bool
    warnings: tuple[Note, ...]

    @property
    def table(self) -> pd.DataFrame:
        """The result of `learning_curve`."""
        name = self.study.task.error
        columns = [name, f"{name}_low", f"{name}_high"]
        table = pd.DataFrame(self._as_figures(self.errors), columns=columns)
        table.insert(0, "samples", self.samples)
        doubled = dict(zip(columns, self._as_figures(np.array([self.forecast]))[0].tolist(), strict=True))
        table.attrs = {"trend": self.trend, "doubled": doubled, "verdict": self.verdict(), "notes": self.notes}
        return table

    def _as_figures(self, errors: Floats) -> Floats:
        """Turn rows of error, low and high into the figure that a comparison reports."""
        return 1 - errors[:, [0, 2, 1]] if self.study.plan.as_classes else errors

    @property
    def trend(self) -> str:
        """Whether the error is "falling" or "flat". It is "unclear" where the samples cannot tell."""
        now = self.errors[-1, 0]
        worthwhile = max(WORTHWHILE * now, WORTHWHILE_ACCURACY if self.study.plan.as_classes else 0.0)
        if not self.beats_guessing:
            return "unclear"
        if self.forecast.high < now and now - self.forecast.error >= worthwhile:
            return "falling"
        return "flat" if now - self.forecast.low <= 2 * worthwhile else "unclear"

    @property
    def notes(self) -> tuple[Note, ...]:
        """The `warnings`, what the forecast holds for, and which error the curve shows."""
        study, found = self.study, list(self.warnings)
        batch = study.batching.noun if study.batching else ""
        if batch and not study.holdouts.has_batches_as_groups:
            found.append(notes.same_batches(batch))
        elif self.trend == "flat":
            found.append(notes.what_else_may_help())
        return (*found, notes.curve_ends_at(int(self.samples[-1]), study.training.group_count, batch))

    def verdict(self, display: Display | None = None) -> Note:
        """Say whether the error is still falling, and roughly what twice the samples would give."""
        study = self.study
        if not self.beats_guessing:
            return notes.nothing_learnt_yet(study.training.group_count)
        shown = display or Display.of(study.target, study.training.y)
        written = partial(study.task.written, display=shown)
        now = self._as_figures(self.errors)[-1, 0]
        doubled, low, high = map(written, self._as_figures(np.array([self.forecast]))[0])
        figure = study.task.figure_name(shown)
        batch = study.batching.noun if study.batching else ""
        return notes.more_samples(
            self.trend, study.training.group_count, figure, batch, written(now), doubled, low, high
        )


def learning_curve(
    study: Study,
    method: str | BaseEstimator,
    preprocess: Preprocess | None = None,
    *,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Give a method's error against the number of samples, and say what twice as many would give.

    In each fold, the whole method is fitted afresh on random subsets of the groups, and predicts that fold. The last
    row is the error that a comparison promises: RMSECV, or with batches that in a new batch. The validation set is
    not used.

    Parameters
    ----------
    study : Study
    method, preprocess, n_jobs, progress
        As in `Study.evaluate`.

    Returns
    -------
    DataFrame
        One row a size: the `samples` that a model was fitted on, with each group counted once, and `rmse` with its
        95% interval (_low and _high). For classes, `balanced_accuracy` takes the place of `rmse`. Its `attrs` hold
        the `verdict` in words, the `trend` ("falling", "flat" or "unclear"), the forecast as `doubled`, and `notes`.

    Examples
    --------
    >>> from fda_core import Study, simulate
    >>> curve = learning_curve(Study(simulate(50, 40).spectra, "target", split="none"), "ridge", "none")
    >>> curve["samples"].tolist(), curve.attrs["trend"]
    ([10, 14, 20, 28, 40], 'falling')
    """
    with reporting(progress):
        return measure_learning(study, method, preprocess, n_jobs).table


@one_blas_thread()
def measure_learning(
    study: Study, method: str | BaseEstimator, preprocess: Preprocess | None = None, n_jobs: int = 1
) -> LearningCurve:
    """Do the work of `learning_curve`."""
    estimator = study.estimator(method, preprocess)
    random = np.random.default_rng(study.random_state)
    folds = _folds(study, random)
    for fold in folds:  # too few samples are met before anything is fitted
        fold.subsets(0.5)
    with share(0, FIRST_FIT_SHARE, "all samples"):
        evaluation = study.evaluate(method, preprocess, n_jobs=n_jobs)
    on_all = study.task.errors(study.rows.train, evaluation.predicted(study.main_part)) ** 2
    shares, losses, found = [1.0], [np.tile(on_all, (DRAWS, 1))], []
    with share(FIRST_FIT_SHARE, 1):
        for part in steps(SHARES, lambda part: f"{part:.0%} of the samples", SHARES):
            try:
                losses.insert(0, _losses(study, estimator, folds, part, n_jobs))
                shares.insert(0, part)
            except TooFewSamples:
                break
            except ValueError as error:  # such as a pinned number of components that so few samples do not allow
                if len(shares) < LAST_DOUBLING:
                    raise DataError(f"The method cannot be fitted on {part:.0%} of the samples. {error}") from error
                found.append(notes.curve_cut_short(part, str(error)))
                break

    samples = np.array([np.mean([fold.count(part) for fold in folds]) for part in shares])
    measured, resampled = _mean_losses(study, folds, np.array(losses), random)
    power = 1.0 if study.plan.as_classes else 0.5  # a share of mistakes, or a root of squared errors
    errors = np.column_stack([measured, *np.quantile(resampled, [TAIL, 1 - TAIL], axis=0)])
    errors[:, 1], errors[:, 2] = errors.min(axis=1), errors.max(axis=1)  # no mistake at all lies below every resample
    if not study.plan.as_classes and len(spoiled := dominant_rows(study, evaluation, study.main_part)):
        found.append(notes.curve_dominated(study.names(spoiled)))
    forecast = Forecast(*(_forecast(samples, measured, resampled) ** power).tolist())
    counts = samples.round().astype(np.int64)
    return LearningCurve(study, counts, errors**power, forecast, _beats_guessing(study, evaluation), tuple(found))


class TooFewSamples(DataError):
    """A subset would be too small to learn from."""


class _Fold(NamedTuple):
    """What a fold is fitted on, the positions among the training rows that it predicts, and each draw's `_places`."""

    training: TrainingSet
    predicted: Ints
    places: list[Ints]

    def count(self, part: float) -> int:
        return round(part * self.training.group_count)

    def subsets(self, part: float) -> list[TrainingSet]:
        """Give this share of the groups, once for each draw. A smaller share lies within a larger one."""
        training, count = self.training, self.count(part)
        fewest = max(FEWEST_SPECTRA, KEPT_OF_A_CLASS * len(np.unique(training.y)) if training.classes else 0)
        if count < fewest:
            raise TooFewSamples(
                f"There are too few samples for a learning curve: half of those that a fold is fitted on is {count}, "
                f"and a model needs {fewest}. Replicates count once. With so few, more samples nearly always help."
            )
        subsets = [training.subset(np.flatnonzero(places < count)) for places in self.places]
        if not all(np.ptp(each.y) for each in subsets):
            raise TooFewSamples(
                "Nearly all samples have the same reference value, so half of them may have nothing to teach. "
                "Add samples with other values."
            )
        return subsets


def _folds(study: Study, random: np.random.Generator) -> list[_Fold]:
    return [
        _Fold(training, predicted, [_places(training, random) for _ in range(DRAWS)])
        for training, predicted in study.main_folds
    ]


def _places(training: TrainingSet, random: np.random.Generator) -> Ints:
    """Give each row its group's place in a random order, any start of which has the classes in proportion."""
    group_ids, count = training.group_ids, training.group_count
    codes = np.zeros(count, dtype=int)
    if training.classes:
        codes[group_ids] = class_of_groups(training.y.astype(int), group_ids)
    in_class = pd.Series(random.random(count)).groupby(codes).rank().to_numpy()
    turn = np.where(in_class <= KEPT_OF_A_CLASS, 0, (in_class - 0.5) / np.bincount(codes)[codes])
    return np.argsort(np.argsort(turn, kind="stable"))[group_ids]


def _losses(study: Study, estimator: BaseEstimator, folds: list[_Fold], part: float, n_jobs: int) -> Floats:
    """Give each training row's loss (draws, rows) under models that were fitted on this share of the other folds."""
    train, task = study.rows.train, study.task
    sets = [subset for fold in folds for subset in fold.subsets(part)]
    places = [(draw, fold.predicted) for fold in folds for draw in range(DRAWS)]
    losses = np.empty((DRAWS, len(train)))
    with closing(fit_on_each(estimator, sets, n_jobs, most_bytes=0)) as fits:
        for (draw, positions), fit in zip(steps(places), fits, strict=True):
            rows = train[positions]
            losses[draw, positions] = task.errors(rows, task.predictions(fit.model, study.spectra.values[rows])) ** 2
    return losses


def _mean_losses(
    study: Study, folds: list[_Fold], losses: Floats, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Give the mean loss at each size (k,), and its resamples (RESAMPLES, k), from the `losses` (k, draws, rows).

    A resample weighs the groups and any batches at random (Rubin's Bayesian bootstrap), and takes one draw a fold.
    """
    training, as_classes = study.training, study.plan.as_classes
    rows = np.arange(len(training))
    weights = class_weights(training.y.astype(int)) if as_classes else np.full(len(rows), 1 / len(rows))
    units = [training.group_ids]
    if study.batching and not study.holdouts.has_batches_as_groups:
        units.append(study.independent_ids(study.main_part))
    fold_of_row = np.empty_like(rows)
    for number, fold in enumerate(folds):
        fold_of_row[fold.predicted] = number

    resampled = np.empty((RESAMPLES, len(losses)))
    for resample in resampled:
        drawn = weights * np.prod([random.exponential(size=ids.max() + 1)[ids] for ids in units], axis=0)
        draws = random.integers(DRAWS, size=len(folds))[fold_of_row]
        # Half a made-up sample wrong and half a one right (Jeffreys), or no mistake among a few would prove perfection.
        wrong, right = random.gamma(0.5, size=2) * drawn.sum() / training.group_count if as_classes else (0, 0)
        resample[:] = (losses[:, draws, rows] @ drawn + wrong) / (drawn.sum() + wrong + right)
    return losses.mean(axis=1) @ weights, resampled


def _forecast(samples: Floats, measured: Floats, resampled: Floats) -> Floats:
    """Give the mean loss at twice the samples, and its range, by carrying on a share of the last doubling's fall."""
    logs = np.log(np.vstack([measured, resampled])[:, -LAST_DOUBLING:] + np.finfo(float).tiny)
    fall, *others = -np.polyfit(np.log2(samples[-LAST_DOUBLING:]), logs.T, 1)[0]
    least, most = np.quantile(others, [TAIL, 1 - TAIL])
    falls = np.clip([fall, max(most, fall), min(least, fall)], 0, STEEPEST)
    return measured[-1] * np.exp(-CARRIED_ON * falls)


def _beats_guessing(study: Study, evaluation: Evaluation) -> bool:
    alone = kind_of_comparison(study)(study, {"method": evaluation}, evaluation, ("method",))
    return alone.recommended is not None
