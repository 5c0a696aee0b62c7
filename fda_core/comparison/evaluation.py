"""Fitting one method afresh in each fold and on all training rows, and predicting what it has not seen."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import has_fit_parameter

from fda_core._base.arrays import Floats
from fda_core.comparison.holdouts import CV
from fda_core.comparison.pretreated import bare, chain_before
from fda_core.comparison.workers import affordable_workers, map_in_order
from fda_core.methods import Method, MethodResult, TrainingSet
from fda_core.methods.work import Work, billed, merge, piece_ids, trim, worth_sending
from fda_core.models.predictor import Member, Predictor
from fda_core.models.regressor import Regressor
from fda_core.preprocessing import Chain, candidate_steps


@dataclass(frozen=True)
class Evaluation:
    """A method's predictions. Those of the training rows are in the order of ``study.rows.train``.

    For classes, each prediction is a row of probabilities, in the order of ``study.task.classes``.
    """

    model: BaseEstimator  # fitted on all training rows
    fitted: Floats  # by `model`
    held_out: Floats  # each by a model that was tuned and fitted without its fold
    test: Floats  # by `model`, in the order of ``study.rows.test``
    seconds: float  # for all the fits, as if no other method had done any of the work
    fold_predictors: tuple[Predictor, ...] = ()  # one for each of the study's holdouts; a saved project has none
    across_batches: Mapping[str, Floats] = field(default_factory=dict)  # for "new_batch", and any "next_batch"

    def predicted(self, part: str) -> Floats:
        """Return the predictions for `part`, in the order of ``study.rows_of(part)``."""
        return {CV: self.held_out, "test": self.test, **self.across_batches}[part]

    @property
    def result(self) -> MethodResult | None:
        """What the model found. None for a regressor that is not one of the named methods."""
        return self.model.result_ if isinstance(self.model, Method) else None


def predictor_of(model: BaseEstimator, axis: Floats) -> Predictor | None:
    """A fitted model as plain data. None for a regressor that is not FDA Core's."""
    if isinstance(model, Method):
        return model.result_.predictor
    if isinstance(regressor := bare(model), Regressor):
        return Predictor((Member(chain_before(model) or Chain.restored(axis, []), None, regressor.formula_),))
    return None


@dataclass(frozen=True)
class TimedFit:
    model: BaseEstimator
    seconds: float


def timed_fit(estimator: BaseEstimator, training: TrainingSet) -> TimedFit:
    """Fit a copy of the estimator."""
    model = clone(estimator)
    y = np.array(training.classes, dtype=object)[training.y.astype(int)] if training.classes else training.y
    if chain := chain_before(model):
        chain.set_params(steps=training.fair_steps(candidate_steps(chain.steps)[0]))
    with billed() as bill:
        if isinstance(model, Method):
            model.fit_training(training)
        elif has_fit_parameter(model, "groups"):
            model.fit(training.spectra(), y, groups=training.group_ids)
        else:
            model.fit(training.spectra(), y)
    return TimedFit(model, bill.seconds)


def _fit_and_report(estimator: BaseEstimator, training: TrainingSet) -> tuple[TimedFit, list[Work]]:
    """Return a timed fit and the shared work that it added, which another process would otherwise keep to itself."""
    known = piece_ids(training.works)
    fit = timed_fit(estimator, training)
    return fit, [worth_sending(work, known) for work in training.works]


def fit_on_each(
    estimator: BaseEstimator, sets: Sequence[TrainingSet], n_jobs: int, most_bytes: int
) -> Generator[TimedFit, None, None]:
    """The estimator fitted on each set, in order. Each set keeps at most `most_bytes` of the work that was done."""
    affordable = affordable_workers(len(sets), sets[0].table.nbytes)
    with closing(map_in_order(partial(_fit_and_report, estimator), sets, n_jobs, affordable)) as results:
        for training, (fit, added) in zip(sets, results, strict=True):
            for work, more in zip(training.works, added, strict=True):
                merge(work, more)
            trim(training.works, most_bytes)
            yield fit
