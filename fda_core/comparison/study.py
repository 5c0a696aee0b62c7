"""Rows and a task together, on which any number of methods are fitted and judged."""

import copy
from collections import ChainMap, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_classifier

from fda_core._base.arrays import Floats, Ints
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError, PointError
from fda_core._base.keys import key_of
from fda_core._base.progress import Progress, reporting, steps
from fda_core.comparison.evaluation import Evaluation, TimedFit, fit_on_each, predictor_of, timed_fit
from fda_core.comparison.holdouts import CV, FEWEST_SPECTRA, NEW_BATCH, Holdout, plan_holdouts
from fda_core.comparison.plan import RowPlan, plan_rows, prepare
from fda_core.comparison.pretreated import Pretreated, chain_before, steps_of_method
from fda_core.comparison.rows import Rows, divide_rows, outer_folds, require_points
from fda_core.comparison.splits import Split, SplitChoice
from fda_core.comparison.tasks import task_for
from fda_core.methods import Method, TrainingSet, method_from, methods_for, with_codes_as_classes
from fda_core.methods.base import require_enough
from fda_core.methods.work import trim
from fda_core.models.predictor import Predictor
from fda_core.notes import Note, with_code
from fda_core.notes.batches import batches_chosen
from fda_core.notes.phrases import spectra_count
from fda_core.notes.rows import missing_targets
from fda_core.preprocessing import EPO, Chain, Preprocess, Step, candidate_steps, for_quantity
from fda_core.preprocessing.chain import points_needed
from fda_core.samples.batches import Batching
from fda_core.samples.group_rules import FEWEST_GROUPS, NO_GROUPS
from fda_core.samples.labels import read_labels
from fda_core.samples.names import scan_names
from fda_core.spectra import Spectra

MOST_WORK_BYTES = 240_000_000  # of shared work between fits: room for every basis of 1,000 spectra of 2,000 points


class Study:
    """The rows and the task behind a comparison. It remembers what it has fitted, and fits nothing twice.

    Parameters
    ----------
    spectra : Spectra
    target, groups, split, exclude, average, folds, random_state, as_classes, batches, next_batch
        As in `Recipe`.
    among : list of str, optional
        All the targets, this one too, that share their test rows and folds.

    Attributes
    ----------
    spectra : Spectra
        Those that are analysed: as given, or their means with `average`.
    plan : RowPlan
        The choices about rows, with the defaults filled in.
    decisions : tuple of Note
        What was decided where no choice was given.
    rows : Rows
        The calibration set (`train`), the validation set (`test`) and the folds.
    task : Task
        The target's values (`y`), and how predictions are judged.

    Examples
    --------
    >>> from fda_core import load_example
    >>> study = Study(load_example("tecator"), "fat")
    >>> len(study.rows.train), len(study.rows.test)
    (172, 43)
    >>> study.fit("plsr", "snv") is study.fit("plsr", "snv")
    True
    """

    def __init__(
        self,
        spectra: Spectra,
        target: str,
        *,
        groups: str | None = None,
        split: SplitChoice | None = None,
        exclude: Iterable[object] = (),
        average: bool = False,
        folds: int = 5,
        random_state: int = 0,
        as_classes: bool = False,
        batches: str | None = None,
        next_batch: bool = False,
        among: Sequence[str] | None = None,
    ) -> None:
        plan, decisions = plan_rows(
            spectra,
            list(dict.fromkeys([*(among or ()), target])),
            groups=groups,
            split=split,
            exclude=exclude,
            average=average,
            folds=folds,
            random_state=random_state,
            as_classes=as_classes,
            batches=batches,
            next_batch=next_batch,
        )
        self._set_up(spectra, target, plan, decisions, rows=None)

    @classmethod
    def of_plan(
        cls, spectra: Spectra, target: str, plan: RowPlan, decisions: Iterable[Note] = (), rows: Rows | None = None
    ) -> Self:
        """The study of a plan that is already filled in. With `rows`, they are not divided again."""
        study = cls.__new__(cls)
        study._set_up(spectra, target, plan, tuple(decisions), rows)
        return study

    def _set_up(
        self, loaded: Spectra, target: str, plan: RowPlan, decisions: tuple[Note, ...], rows: Rows | None
    ) -> None:
        self.plan = plan
        self.prepared = prepare(loaded, plan)
        self.spectra = spectra = self.prepared.spectra
        self.task = task_for(spectra, target)
        self.rows = rows or divide_rows(self.prepared, plan, target)

        train = self.rows.train
        group_ids = self.rows.group_ids[train]
        if len(train):  # too few samples come first, since they often leave the target constant as well
            require_enough(spectra.values[train], group_ids, FEWEST_SPECTRA, FEWEST_GROUPS)
        self.task.require_learnable(train)
        whole = TrainingSet(
            spectra.values,
            train,
            self.task.y[train],
            group_ids,
            spectra.wavelengths,
            plan.random_state,
            spectra.samples,
        )
        whole = replace(whole, classes=self.task.classes, judged_on=np.r_[self.rows.test, self.rows.excluded_test])
        self.holdouts = plan_holdouts(
            self.rows, self.task, self.prepared.batching, in_order=plan.next_batch, random_state=plan.random_state
        )
        unmet = [] if self.batching else with_code(decisions, batches_chosen)  # a note of the holdouts says why
        self.decisions = tuple(each for each in decisions if each not in unmet)
        self._sets = [*(_set_of(fit, whole) for fit in self.holdouts.fits), whole]
        self._fits: dict[Hashable, TimedFit] = {}
        self._evaluations: dict[Hashable, Evaluation] = {}
        self._compared: ChainMap[str, Evaluation] = ChainMap()

    @property
    def target(self) -> str:
        return self.task.target

    @property
    def random_state(self) -> int:
        return self.plan.random_state

    @property
    def groups(self) -> str | None:
        """What marks the groups: a column's name or a rule such as "sample id". None where there are no groups."""
        groups = self.plan.groups
        return None if groups == NO_GROUPS and groups not in self.prepared.loaded.samples else groups

    @property
    def batching(self) -> Batching | None:
        """The batches, if the error in a new one is measured."""
        return None if self.holdouts.batch_fold is None else self.prepared.batching

    @property
    def main_part(self) -> str:
        """The part whose error is the one to expect: "new_batch" where there are batches, and otherwise "cv"."""
        return NEW_BATCH if self.batching else CV

    @property
    def main_fold(self) -> Ints:
        """Each training row's fold in the `main_part`."""
        return self.rows.fold if self.holdouts.batch_fold is None else self.holdouts.batch_fold

    def held_out_guess(self, part: str) -> Floats:
        """Give what "cv" or the `main_part` would predict with no spectra at all."""
        return self.task.held_out_guess(self.rows.train, self.rows.fold if part == CV else self.main_fold)

    def rows_of(self, part: str) -> Ints:
        """Give the rows that are predicted in "test", or in one of ``holdouts.parts``."""
        return self.rows.test if part == "test" else self.rows.train[self.holdouts.predicted(part)]

    def independent_ids(self, part: str) -> Ints:
        """Number the rows of this part by what is independent in it: their batches between batches, or their groups."""
        ids = self.batching.ids if self.batching and part not in (CV, "test") else self.rows.group_ids
        return ids[self.rows_of(part)]

    @property
    def label_columns(self) -> list[str]:
        """The names that `labels_by` takes. Any batches come first."""
        return list(dict.fromkeys([*([self.batching.by] if self.batching else []), *self.spectra.samples]))

    def labels_by(self, name: str) -> pd.Series:
        """Give each spectrum's value in a column, or its batch if that is what the batches go by."""
        batching = self.prepared.batching
        return batching.labels if batching and batching.by == name else self.spectra.column(name)

    @property
    def training(self) -> TrainingSet:
        return self._sets[-1]

    @property
    def main_folds(self) -> list[tuple[TrainingSet, Ints]]:
        """What each fit of the `main_part` learns from, and the positions among the training rows that it predicts."""
        fits = zip(self._sets[:-1], self.holdouts.fits, strict=True)
        return [(training, fit.predicts[self.main_part]) for training, fit in fits if self.main_part in fit.predicts]

    def restore_work(self, estimator: BaseEstimator, n_jobs: int) -> None:
        """Have the `main_folds` hold their treated spectra and bases. A saved project keeps only the results."""
        bare_sets = [each for each, _ in self.main_folds if not each.spectra_work]
        if bare_sets and isinstance(estimator, Method):
            deque(fit_on_each(estimator, bare_sets, n_jobs, self._most_work_bytes), maxlen=0)

    def main_folds_for(self, values: Floats) -> list[tuple[TrainingSet, Ints]]:
        """Give the `main_folds` that the training rows would have with these values of the target.

        Only classes have a say in them. Folds that kept the real classes in proportion would favour those.
        """
        if self.batching or not self.plan.as_classes:
            return self.main_folds
        fold = outer_folds(self.training.group_ids, values[:, None], self.plan)
        fits = [Holdout(np.flatnonzero(fold != each), {CV: np.flatnonzero(fold == each)}) for each in np.unique(fold)]
        return [(_set_of(fit, self.training), fit.predicts[CV]) for fit in fits]

    @property
    def training_spectra(self) -> Spectra:
        return self.spectra[self.rows.train]

    @property
    def notes(self) -> tuple[Note, ...]:
        """What was left out, and what leaks between the calibration and validation sets."""
        found = list(self._label_notes)
        if missing := int((~self.task.known).sum()):
            found.append(missing_targets(missing, self.target))
        return (*found, *self.rows.notes, *self.holdouts.notes)

    @cached_property
    def _label_notes(self) -> tuple[Note, ...]:
        return read_labels(self.prepared.loaded.column(self.target)).notes if self.plan.as_classes else ()

    @property
    def methods(self) -> dict[str, type[Method]]:
        """The named methods that predict this kind of target."""
        return methods_for(self.plan.as_classes)

    def describe_rows(self) -> str:
        """Give the sizes of the two sets, and where they come from."""
        rows = self.rows
        text = f"Calibration set: {spectra_count(len(rows.train))} in {rows.folds} folds"
        if self.groups is not None and not self.plan.average:
            text += f", grouped by {self.groups!r}"
        if self.batching:
            text += f", from {len(set(self.independent_ids(NEW_BATCH))):,} batches by {self.batching.by!r}"
        if not len(rows.test):
            return f"{text}. There is no validation set."
        return f"{text}. Validation set: {spectra_count(len(rows.test))}, from {rows.description}."

    def names(self, rows: Ints) -> list[str]:
        """The sample ids of these rows, each once."""
        return self.spectra.samples.index[rows].astype(str).unique().tolist()

    def scans_of(self, rows: Ints) -> list[str]:
        """The names under which the loaded spectra behind these rows are left out, in the order of the rows."""
        names = np.array(scan_names(self.prepared.loaded), dtype=object)
        row_of_scan = self.prepared.row_of_scan
        place = np.full(len(self.spectra), -1)
        place[rows] = np.arange(len(rows))
        wanted = np.flatnonzero(place[row_of_scan] >= 0)
        return names[wanted[np.argsort(place[row_of_scan[wanted]], kind="stable")]].tolist()

    def afresh(self, split: str | Split | None = None) -> Self:
        """Copy the spectra, groups and exclusions to an unfitted study, on the same rows or under another `split`."""
        if split is None:
            return self.of_plan(self.prepared.loaded, self.target, self.plan, self.decisions, self.rows)
        return self.of_plan(self.prepared.loaded, self.target, replace(self.plan, split=split))

    def estimator(self, method: str | BaseEstimator, preprocess: Preprocess | None = None) -> BaseEstimator:
        """An unfitted estimator on this study's axis. See `fit` for the arguments."""
        if method is None:
            raise DataError("No method was given. Where none does better than the average, none is recommended.")
        if isinstance(method, str):
            if preprocess is None and method in self._compared:
                return clone(self._compared[method].model)
            chain = "auto" if preprocess is None else preprocess
            method = method_from(self.methods, method, None, chain, {"random_state": self.random_state})
        if not hasattr(method, "predict"):  # scikit-learn has no base class for all that predict
            raise DataError(f"{method!r} is not a method. Give a name such as 'plsr', or a scikit-learn regressor.")
        if isinstance(method, BaseEstimator) and is_classifier(method) != self.plan.as_classes:
            kind, maker = ("classes", "make_classifier") if self.plan.as_classes else ("numbers", "make_method")
            problem = f"The target holds {kind}, which {type(method).__name__} does not predict. Use {maker}."
            raise DataError(problem if self.plan.as_classes else with_codes_as_classes(problem))
        shared = "auto" if preprocess is None else preprocess
        if not isinstance(method, Method):
            fixed = self.fixed_steps(shared)
            if not fixed or isinstance(method, Pretreated):
                return method
            return Pretreated([("preprocess", Chain(fixed, wavelengths=self.spectra.wavelengths)), ("model", method)])
        if method.wavelengths is not None and not np.array_equal(np.sort(method.wavelengths), self.spectra.wavelengths):
            raise DataError(f"The method {method.name} was set up for another axis. Leave out its wavelengths.")
        own_steps = for_quantity(steps_of_method(method.preprocess, shared), self.spectra.quantity)
        return clone(method).set_params(wavelengths=self.spectra.wavelengths, preprocess=clone(own_steps, safe=False))

    def fit(
        self, method: str | BaseEstimator, preprocess: Preprocess | None = None, progress: Progress | None = None
    ) -> Method | BaseEstimator:
        """Fit a method on the whole calibration set. The validation set is not touched.

        Parameters
        ----------
        method : str or estimator
            A name that was compared on this study stands for the method as it was compared.
        preprocess : str, step or list of them, optional
            For any method without steps of its own. By default, that of the comparison, or else "auto".
        progress : callable, optional
            Called with the fraction done and a message. It cancels by raising.

        Returns
        -------
        The fitted estimator.
        """
        estimator = self.estimator(method, preprocess)
        key = _key(estimator)
        with reporting(progress):
            fit = self._fits.get(key)
            if fit is None:
                self._check_preprocessing(estimator, self.rows.train)
                fit = self._fits[key] = timed_fit(estimator, self.training)
                trim(self.training.works, self._most_work_bytes)
        return fit.model

    def evaluate(
        self,
        method: str | BaseEstimator,
        preprocess: Preprocess | None = None,
        *,
        n_jobs: int = 1,
        progress: Progress | None = None,
    ) -> Evaluation:
        """Fit a method afresh inside each fold and on the whole calibration set, and predict.

        The arguments are those of `fit`, and `n_jobs` is the number of processes.

        Returns
        -------
        Evaluation
            With the fitted `model`, and its `fitted`, `held_out` and `test` predictions.
        """
        if isinstance(method, str) and preprocess is None and method in self._compared:
            return self._compared[method]
        estimator = self.estimator(method, preprocess)
        key = _key(estimator)
        with reporting(progress), one_blas_thread():
            evaluation = self._evaluations.get(key)
            if evaluation is None:
                evaluation = self._evaluations[key] = self._evaluate(estimator, key, n_jobs)
        return evaluation

    def is_evaluated(self, estimator: BaseEstimator) -> bool:
        return _key(estimator) in self._evaluations

    def _evaluate(self, estimator: BaseEstimator, key: Hashable, n_jobs: int) -> Evaluation:
        self._check_preprocessing(estimator, self.rows.used)
        final = self._fits.get(key)
        sets = self._sets[:-1] if final else self._sets
        count = len(self.holdouts.fits)
        parts = [f"fold {fold + 1} of {count}" for fold in range(count)] + ["all spectra"]
        with closing(fit_on_each(estimator, sets, n_jobs, self._most_work_bytes)) as results:
            fits = [fit for _, fit in zip(steps(range(len(sets)), parts.__getitem__), results, strict=True)]
        self._fits[key] = final or fits.pop()
        return self._evaluation_of(fits, self._fits[key])

    @one_blas_thread()
    def evaluate_each(self, estimators: Sequence[BaseEstimator]) -> Evaluation:
        """Evaluate one estimator for each of ``holdouts.fits``, and a last one for all training rows, as one method."""
        *fits, final = (timed_fit(*pair) for pair in zip(steps(estimators), self._sets, strict=True))
        for each in self._sets:
            trim(each.works, self._most_work_bytes)
        return self._evaluation_of(fits, final)

    def _evaluation_of(self, fits: Sequence[TimedFit], final: TimedFit) -> Evaluation:
        rows = self.rows
        held_out = self.held_out_predictions(lambda number, X: self.task.predictions(fits[number].model, X))
        predictors = (predictor_of(fit.model, self.spectra.wavelengths) for fit in fits)
        return Evaluation(
            model=final.model,
            fitted=self._predict(final.model, rows.train),
            held_out=held_out.pop(CV),
            test=self._predict(final.model, rows.test),
            seconds=sum(fit.seconds for fit in (*fits, final)),
            fold_predictors=tuple(filter(None, predictors)),
            across_batches=held_out,
        )

    def held_out_predictions(self, predict: Callable[[int, Floats], Floats]) -> dict[str, Floats]:
        """Gather each part's predictions. ``predict(number, X)`` uses the model of that one of ``holdouts.fits``."""
        train = self.rows.train
        by_part = {part: np.empty_like(self.task.held_out_guess(train, self.rows.fold)) for part in self.holdouts.parts}
        for number, fit in enumerate(self.holdouts.fits):
            for part, positions in fit.predicts.items():
                by_part[part][positions] = predict(number, self.spectra.values[train[positions]])
        return {part: predicted[self.holdouts.predicted(part)] for part, predicted in by_part.items()}

    def fold_predictors(self, evaluation: Evaluation, n_jobs: int = 1) -> tuple[Predictor, ...]:
        """The model of each of ``holdouts.fits``. They are fitted again only for an evaluation from a saved project."""
        if evaluation.fold_predictors:
            return evaluation.fold_predictors
        key = _key(evaluation.model)
        if key not in self._evaluations or not self._evaluations[key].fold_predictors:
            self._evaluations[key] = self._evaluate(evaluation.model, key, n_jobs)
        return self._evaluations[key].fold_predictors

    @property
    def _most_work_bytes(self) -> int:
        """The most bytes of shared work that each training set may keep."""
        return MOST_WORK_BYTES // len(self._sets)

    def _predict(self, model: BaseEstimator, rows: Ints) -> Floats:
        return self.task.predictions(model, self.spectra.values[rows])

    def _check_preprocessing(self, estimator: BaseEstimator, rows: Ints) -> None:
        if isinstance(estimator, Method):
            self.require_treatable(estimator.preprocess, rows)
        else:
            chain = chain_before(estimator)
            self.require_treatable(chain.steps if chain else "none", rows)

    def require_points(self, preprocess: Preprocess) -> None:
        """Name a spectrum in use that lacks a point which this preprocessing keeps."""
        rows = np.r_[np.setdiff1d(self.rows.used, self.rows.excluded), self.rows.excluded_test]
        require_points(self.spectra, rows, points_needed(preprocess, self.spectra.wavelengths))

    def fixed_steps(self, preprocess: Preprocess) -> list[Step]:
        """The steps before any that a method chooses, set up for the quantity of these spectra."""
        return candidate_steps(for_quantity(preprocess, self.spectra.quantity))[0]

    def require_treatable(self, preprocess: Preprocess, rows: Ints) -> None:
        """Meet here, where its sample can be named, any value in these rows that the fixed steps refuse."""
        self.require_points(preprocess)
        fixed = self.fixed_steps(preprocess)
        for step in self.training.fair_steps(fixed):
            if isinstance(step, EPO):
                step.require_scans_left()
        refusing = [position for position, step in enumerate(fixed) if step.refuses_values]
        if not refusing:
            return
        try:
            Chain(fixed[: refusing[-1] + 1], wavelengths=self.spectra.wavelengths).fit(self.spectra.values[rows])
        except PointError as error:
            raise error.naming(scan_names(self.spectra)[rows[error.row]]) from None

    def naming(self, evaluations: Mapping[str, Evaluation]) -> Self:
        """A view of this study in which these names stand, for good, for these evaluations.

        The view shares all that is fitted. In the study itself, a name stands for its latest comparison.
        """
        latest = self._compared.maps[-1]
        latest.update(evaluations)
        view = copy.copy(self)
        view._compared = ChainMap(dict(evaluations), latest)
        return view

    def remember(self, evaluation: Evaluation) -> None:
        """Take an evaluation that was made earlier on these very rows, so that it is not made again."""
        key = _key(evaluation.model)
        self._evaluations.setdefault(key, evaluation)
        self._fits.setdefault(key, TimedFit(evaluation.model, 0.0))

    def fits_alike(self, other: "Study") -> bool:
        """Whether any method would give the same evaluation in both studies."""
        same_target = (self.target, self.task.classes) == (other.target, other.task.classes)
        same_task = same_target and np.array_equal(self.task.y, other.task.y, equal_nan=True)
        same_ids = self.spectra.samples.index.equals(other.spectra.samples.index)  # the models' notes name them
        same_rows = self.rows.same_as(other.rows) and key_of(self.holdouts.fits) == key_of(other.holdouts.fits)
        return same_task and same_ids and same_rows and self._has_spectra_and_seed_of(other)

    def _has_spectra_and_seed_of(self, other: "Study") -> bool:
        ours, theirs = self.spectra, other.spectra
        return (
            (self.random_state, ours.quantity, ours.unit) == (other.random_state, theirs.quantity, theirs.unit)
            and np.array_equal(ours.wavelengths, theirs.wavelengths)
            and (ours.values is theirs.values or np.array_equal(ours.values, theirs.values, equal_nan=True))
        )

    def share_work_with(self, other: "Study") -> None:
        """Where both studies train on the same spectra, do the work that never sees the target once for both."""
        if not self._has_spectra_and_seed_of(other):
            return
        theirs = {key_of([each.rows, each.group_ids]): each.spectra_work for each in other._sets}
        self._sets[:] = [
            replace(each, spectra_work=theirs.get(key_of([each.rows, each.group_ids]), each.spectra_work))
            for each in self._sets
        ]

    def free_memory(self) -> None:
        """Forget all that can be computed again. Results that were handed out stay whole."""
        self._sets[:] = [replace(each, spectra_work={}, target_work={}) for each in self._sets]
        self._fits.clear()
        self._evaluations.clear()
        self._compared.maps[-1].clear()


def _set_of(fit: Holdout, whole: TrainingSet) -> TrainingSet:
    """Give the training set of one fold."""
    predicted = [whole.rows[positions] for positions in fit.predicts.values()]
    return replace(whole.subset(fit.fitted_on), judged_on=np.concatenate([whole.judged_on, *predicted]))


def _key(estimator: BaseEstimator) -> Hashable:
    """Return a key that methods with equal settings share. Other regressors may hold anything, so never share one."""
    return key_of(estimator) if isinstance(estimator, Method) else object()
