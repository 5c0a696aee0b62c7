"""Whether a method's error could be chance: the same cross-validation, on shuffled reference values."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from fda_core._base.arrays import Floats, Ints
from fda_core._base.checks import require_count
from fda_core._base.compute import one_blas_thread
from fda_core._base.display import Display
from fda_core._base.progress import Progress, reporting, share, steps
from fda_core.comparison.evaluation import timed_fit
from fda_core.comparison.shuffling import has_batches_of_groups, shuffler_for
from fda_core.comparison.study import Study
from fda_core.comparison.tasks import Task
from fda_core.comparison.workers import affordable_workers, map_in_order
from fda_core.methods import TrainingSet
from fda_core.notes import Note
from fda_core.notes import permutation as notes
from fda_core.preprocessing import Preprocess

ROUNDS = 99
FEWEST_ROUNDS = 19  # with fewer, p cannot reach `SIGNIFICANT`
MOST_ROUNDS = 9999
SIGNIFICANT = 0.05
TIE = 1e-9  # relative; a shuffle that changes nothing must count as equally good


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest:
    """What `permutation_test` measured. A figure is an RMSE, or for classes the balanced accuracy.

    Attributes
    ----------
    observed : the figure to expect, as a comparison gives it
    shuffled : (rounds,), the same figure under each shuffle
    """

    study: Study
    observed: float
    shuffled: Floats

    def __repr__(self) -> str:
        return f"PermutationTest(p_value={self.p_value:.3g}, rounds={len(self.shuffled)})"

    @property
    def as_good(self) -> int:
        """How many shuffles did at least as well as the real values."""
        gains = self.shuffled - self.observed if self.study.plan.as_classes else self.observed - self.shuffled
        return int((gains >= -TIE * self.observed).sum())

    @property
    def p_value(self) -> float:
        """The chance of so good a figure if the spectra said nothing. The real values count as one of the shuffles."""
        return (self.as_good + 1) / (len(self.shuffled) + 1)

    @property
    def table(self) -> pd.DataFrame:
        """The figure of each round. Round 0 has the real values."""
        figures = np.r_[self.observed, self.shuffled]
        return pd.DataFrame({self.study.task.error: figures}, pd.RangeIndex(len(figures), name="round"))

    @property
    def notes(self) -> tuple[Note, ...]:
        """How the values were shuffled, and what the test does not say."""
        study = self.study
        has_groups = study.training.group_count < len(study.training)
        batch = study.batching.noun if study.batching and has_batches_of_groups(study) else ""
        return notes.how_shuffled(has_groups, batch, study.plan.as_classes), notes.not_accuracy()

    def verdict(self, display: Display | None = None) -> Note:
        """Say in two sentences whether chance could explain the figure."""
        study = self.study
        shown = display or Display.of(study.target, study.training.y)
        written = partial(study.task.written, display=shown)
        name = study.task.figure_name(shown)
        if study.batching:
            name += f" in a new {study.batching.noun}"
        figures = written(self.observed), written(float(np.median(self.shuffled)))
        is_significant = self.p_value <= SIGNIFICANT
        return notes.against_chance(is_significant, self.p_value, self.as_good, len(self.shuffled), name, *figures)


@one_blas_thread()
def permutation_test(
    study: Study,
    method: str | BaseEstimator,
    preprocess: Preprocess | None = None,
    *,
    rounds: int = ROUNDS,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> PermutationTest:
    """Shuffle the reference values many times, and count how often the method then does as well as on the real ones.

    In each round the whole method is chosen and fitted afresh in every fold. Groups exchange their values whole,
    and so do batches. The validation set is not used.

    Parameters
    ----------
    study : Study
    method, preprocess, n_jobs, progress
        As in `Study.evaluate`.
    rounds : int
        From 19 to 9,999. The smallest p-value is 1 / (rounds + 1).

    Returns
    -------
    PermutationTest
        With the `p_value`, a `verdict()` and the `table` of all rounds. `permutation_plot` draws its histogram.

    Examples
    --------
    >>> from fda_core import Study, simulate
    >>> permutation_test(Study(simulate(40, 30).spectra, "target"), "ridge", "none", rounds=19).p_value
    0.05
    """
    require_rounds(rounds)
    estimator = study.estimator(method, preprocess)
    first_share = 1 / (rounds + 1)
    with reporting(progress):
        with share(0, first_share, "the real values"):
            predicted = study.evaluate(method, preprocess, n_jobs=n_jobs).predicted(study.main_part)
        with share(first_share, first_share):
            study.restore_work(estimator, n_jobs)  # or every round would do it again
        shuffler, random = shuffler_for(study), np.random.default_rng(study.random_state)
        trials = [_Trial.of(study, shuffler(random)) for _ in range(rounds)]
        affordable = affordable_workers(rounds, study.training.table.nbytes)
        figures = map_in_order(partial(_Trial.figure, estimator=estimator), trials, n_jobs, affordable)
        with share(first_share, 1), closing(figures):
            shuffled = [next(figures) for _ in steps(range(rounds), lambda done: f"shuffle {done + 1} of {rounds}")]
            next(figures, None)  # lets the workers finish in good order
    return PermutationTest(study, study.task.figure(study.rows.train, predicted), np.array(shuffled))


def require_rounds(rounds: int) -> None:
    require_count("The number of shuffles", rounds, FEWEST_ROUNDS, MOST_ROUNDS)


@dataclass(frozen=True)
class _Trial:
    """One shuffle: the task with its values, and what each fold is fitted on and predicts."""

    task: Task
    train: Ints
    folds: list[tuple[TrainingSet, Ints]]

    @classmethod
    def of(cls, study: Study, values: Floats) -> "_Trial":
        y = np.full(len(study.spectra), np.nan)
        y[study.rows.train] = values
        return cls(replace(study.task, y=y), study.rows.train, study.main_folds_for(values))

    def figure(self, estimator: BaseEstimator) -> float:
        task, train = self.task, self.train
        fold = np.empty(len(train), dtype=np.int64)
        for number, (_, positions) in enumerate(self.folds):
            fold[positions] = number
        predicted = task.held_out_guess(train, fold)  # it stays where a fold is left with one value to learn from
        for known, positions in steps(self.folds):
            # The work that never saw the target is used again, in a copy so that the rounds do not add up in memory.
            training = replace(known, y=task.y[known.rows], spectra_work=dict(known.spectra_work), target_work={})
            if np.ptp(training.y):
                model = timed_fit(estimator, training).model
                predicted[positions] = task.predictions(model, training.table[train[positions]])
        return task.figure(train, predicted)
