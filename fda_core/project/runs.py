"""The long computations of a project, and their results. Each says which part of the recipe it depends on."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd

from fda_core._base.arrays import Band
from fda_core._base.display import Display
from fda_core._base.keys import key_of
from fda_core._base.progress import share
from fda_core._base.scaling import rms
from fda_core.comparison.compare import compare_in
from fda_core.comparison.comparison import Comparison
from fda_core.comparison.evaluation import Evaluation
from fda_core.comparison.filter_design import filter_curve
from fda_core.comparison.learning import LearningCurve, measure_learning
from fda_core.comparison.permutation import PermutationTest, permutation_test
from fda_core.comparison.selections import band_curve, evaluate_on_bands, ranked_bands, selection_stability
from fda_core.comparison.study import Study
from fda_core.io.writing import file_stem
from fda_core.methods import METHODS, Method
from fda_core.notes import Note
from fda_core.project.origin import Origin
from fda_core.project.recipe import Recipe
from fda_core.project.studies import Studies
from fda_core.spectra.axis import EPSILON, inside

Value = TypeVar("Value")
PLSR_SHARE = 0.05  # of the time of a run that fits PLSR beside its own method, for the progress bar
ON_BANDS = "on bands"
MOST_RESULTS = 200  # as many as a saved project can hold
KEPT_PER_TOPIC = 3  # so that taking a change back finds its result again; for each of several targets


class ResultKey(NamedTuple):
    """A key that is equal for two runs exactly where they must give the same result."""

    data: Hashable  # the content of the spectra, and of the columns in use
    rows: Hashable  # the target, and the plan of the rows
    run: Hashable  # the rest of the recipe that the run depends on


@dataclass(frozen=True)
class Run(ABC):
    """One computation under one recipe, which later edits of the project do not touch."""

    recipe: Recipe

    kind: ClassVar[str]

    @property
    def topic(self) -> str:
        """What the result is about. A project shows the latest result of a topic until there is a newer one."""
        return self.kind

    @abstractmethod
    def key(self, studies: Studies) -> ResultKey:
        """Give what the result on these spectra is remembered under."""

    def under(self, recipe: Recipe) -> Self:
        """Give the run that would do this work again, under another recipe."""
        return replace(self, recipe=recipe)


@dataclass(frozen=True, eq=False)
class Made:
    """Something that a `run` made. It is out of date once the same run has another `key`."""

    run: Run
    key: ResultKey


class StudyRun(Run, Generic[Value]):
    """A run on the calibration set, validation set and folds of one target."""

    @property
    def rows_recipe(self) -> Recipe:
        """The recipe by which the spectra are divided."""
        return self.recipe

    @abstractmethod
    def depends_on(self) -> object:
        """Give all that decides the result, apart from the data and its rows."""

    @abstractmethod
    def compute(self, study: Study, n_jobs: int = 1, on_update: Callable[[Value], None] | None = None) -> Value:
        """Do the work. `on_update` may get unfinished values along the way."""

    def comparisons_in(self, value: Value) -> list[Comparison]:
        """Give the comparisons that a result holds, whose fits a later run can use again."""
        return []

    def key(self, studies: Studies) -> ResultKey:
        data, rows = studies.rows_key(self.rows_recipe)
        typed = replace(self, recipe=studies.typed(self.recipe))
        return ResultKey(data, rows, key_of([self.kind, typed.depends_on()]))


@dataclass(frozen=True, eq=False)
class Result(Made, Generic[Value]):
    """The `value` that a `run` gave on a `study` of the spectra from `origin`."""

    run: StudyRun[Value]
    study: Study
    origin: Origin | None
    value: Value

    @property
    def slot(self) -> Hashable:
        """Results in one slot replace each other. Those for the targets of one run stand side by side."""
        return self.run.topic, self.study.target if len(self.study.plan.targets) > 1 else None

    def stem(self, *words: str) -> str:
        """The name of a file about this result. Among several targets, it starts with its own."""
        own = [str(self.study.target)] if len(self.study.plan.targets) > 1 else []
        return file_stem(*own, *words)

    @property
    def true_bands(self) -> tuple[Band, ...]:
        """The bands that truly carry the target, which only simulated spectra have."""
        return self.origin.true_bands if self.origin else ()


class ComparisonRun(StudyRun[Comparison]):
    kind = "comparison"

    def depends_on(self) -> object:
        return list(self.recipe.estimators().items()), self.recipe.preprocess

    def compute(
        self, study: Study, n_jobs: int = 1, on_update: Callable[[Comparison], None] | None = None
    ) -> Comparison:
        return compare_in(study, self.recipe.estimators(), self.recipe.preprocess, n_jobs=n_jobs, on_update=on_update)

    def comparisons_in(self, value: Comparison) -> list[Comparison]:
        return [value]


@dataclass(frozen=True)
class Selection:
    """A method that selects wavelengths, judged beside PLSR just as in any comparison."""

    name: str
    comparison: Comparison
    fold_bands: tuple[list[Band], ...]  # what it selected in each fold
    on_bands: Evaluation | None = None  # plain PLSR on those bands; a version 1 project lacks it

    @property
    def model(self) -> Method:
        """The method, fitted on the calibration set."""
        return self.comparison.evaluations[self.name].model

    @property
    def plsr(self) -> Method:
        """The baseline model: PLSR, or PLS-DA for classes."""
        return self.comparison.baseline.model

    @cached_property
    def with_plsr_on_bands(self) -> Comparison:
        """The `comparison` with one more row, "on bands": the baseline, fitted on the selected bands alone."""
        more = {ON_BANDS: self.on_bands} if self.on_bands else {}
        return replace(
            self.comparison, evaluations=self.comparison.evaluations | more, planned=(*self.comparison.planned, *more)
        )

    def verdict(self, epsilon: float = EPSILON, display: Display | None = None) -> Note:
        """Say how far the wavelengths were narrowed down, and how well the model predicts beside the baseline."""
        return self.comparison.bands_verdict(self.name, epsilon, display)

    def ranked_bands(self, epsilon: float = EPSILON, stability: "Stability | None" = None) -> pd.DataFrame:
        """The bands, led by the one that the model relies on most.

        The columns are low, high, centre, width, peak, reliance, stability and candidates. The stability is that
        over the folds, unless a result of `Project.selection_stability` is given.
        """
        spectra = self.comparison.study.spectra
        if stability is None:
            frequency = np.mean([inside(bands, spectra.wavelengths) for bands in self.fold_bands], axis=0)
        else:
            frequency = stability.frequency.to_numpy()
        return ranked_bands(self.model.result_, epsilon, spectra.unit, frequency)


class SelectionRun(StudyRun[Selection]):
    kind = "selection"

    @property
    def topic(self) -> str:
        return f"{self.kind} {self.recipe.selector}"

    @property
    def methods(self) -> dict[str, Method]:
        """The baseline and the selector, as the recipe's comparison has them, so that both runs share their fits."""
        compared = self.recipe.estimators()
        known = self.recipe.known_methods
        return {
            name: compared[name] if isinstance(compared.get(name), known.get(name, ())) else self.recipe.method(name)
            for name in (self.recipe.baseline, self.recipe.selector)
        }

    def depends_on(self) -> object:
        return list(self.methods.items()), self.recipe.preprocess

    def compute(self, study: Study, n_jobs: int = 1, on_update: Callable[[Selection], None] | None = None) -> Selection:
        name = self.recipe.selector
        with share(0, 1 - PLSR_SHARE):
            comparison = compare_in(study, self.methods, self.recipe.preprocess, n_jobs=n_jobs)
            selector = comparison.evaluations[name]
            folds = study.fold_predictors(selector, n_jobs)[: study.rows.folds]
        with share(1 - PLSR_SHARE, 1, "PLS on the bands"):
            on_bands = evaluate_on_bands(study, selector, comparison.baseline.model, n_jobs)
        return Selection(name, comparison, tuple(predictor.ranges(EPSILON) for predictor in folds), on_bands)

    def comparisons_in(self, value: Selection) -> list[Comparison]:
        return [value.comparison]


@dataclass(frozen=True)
class Stability:
    """The result of `selection_stability`, and PLSR, whose VIP scores stand beside it."""

    frequency: pd.Series
    plsr: Method


def cut_off(recipe: Recipe) -> float:
    """The epsilon of the selector's bands."""
    return EPSILON if METHODS[recipe.selector].has_exact_bands else recipe.epsilon


class StabilityRun(StudyRun[Stability]):
    kind = "stability"

    @property
    def topic(self) -> str:
        return f"{self.kind} {self.recipe.selector}"

    def depends_on(self) -> object:
        return SelectionRun(self.recipe).depends_on(), cut_off(self.recipe), self.recipe.subsamples

    def compute(self, study: Study, n_jobs: int = 1, on_update: Callable[[Stability], None] | None = None) -> Stability:
        methods = SelectionRun(self.recipe).methods
        with share(0, PLSR_SHARE):
            plsr = study.fit(methods[self.recipe.baseline], self.recipe.preprocess)
        with share(PLSR_SHARE, 1):
            frequency = selection_stability(
                study,
                methods[self.recipe.selector],
                self.recipe.preprocess,
                epsilon=cut_off(self.recipe),
                subsamples=self.recipe.subsamples,
            )
        return Stability(frequency, plsr)


@dataclass(frozen=True)
class BandCurve:
    """The result of `band_curve`, and PLSR's cross-validated error on the whole spectrum."""

    table: pd.DataFrame
    plsr_rmse: float


class BandCurveRun(StudyRun[BandCurve]):
    kind = "band_curve"

    def depends_on(self) -> tuple[Method, Method]:
        """The curve tries every cap on the number of bands, so the recipe's own plays no part."""
        return self.recipe.method("plsr"), self.recipe.method("bands").set_params(max_bands=None)

    def compute(self, study: Study, n_jobs: int = 1, on_update: Callable[[BandCurve], None] | None = None) -> BandCurve:
        baseline, bands = self.depends_on()
        with share(0, PLSR_SHARE, "plsr"):
            plsr = study.evaluate(baseline)
        with share(PLSR_SHARE, 1):
            return BandCurve(band_curve(study, bands), rms(plsr.held_out - study.training.y))


@dataclass(frozen=True)
class FilterCurve:
    """The result of `filter_curve`, and PLSR's cross-validated error on the whole spectrum."""

    table: pd.DataFrame
    plsr_rmse: float


class FilterCurveRun(StudyRun[FilterCurve]):
    kind = "filter_curve"

    def depends_on(self) -> Method:
        """The curve tries each number of filters, so the recipe's own plays no part."""
        return self.recipe.method("filters").set_params(n_filters=1)

    def compute(
        self, study: Study, n_jobs: int = 1, on_update: Callable[[FilterCurve], None] | None = None
    ) -> FilterCurve:
        with share(0, PLSR_SHARE, "plsr"):
            plsr = study.evaluate("plsr", self.recipe.preprocess)
        with share(PLSR_SHARE, 1):
            return FilterCurve(filter_curve(study, self.depends_on()), rms(plsr.held_out - study.training.y))


class MethodRun(StudyRun[Value]):
    """A further test of the recipe's `calibration_method`. Make one with `of`."""

    @classmethod
    def of(cls, recipe: Recipe, method: str) -> Self:
        return cls(recipe.changed(calibration_method=method))

    @property
    def method(self) -> str:
        return str(self.recipe.calibration_method)

    @property
    def topic(self) -> str:
        return f"{self.kind} {self.method}"

    def under(self, recipe: Recipe) -> Self:
        return self.of(recipe, self.method)

    def depends_on(self) -> object:
        return self.method, self.recipe.estimator(self.method), self.recipe.preprocess


class LearningCurveRun(MethodRun[LearningCurve]):
    kind = "learning_curve"

    def compute(
        self, study: Study, n_jobs: int = 1, on_update: Callable[[LearningCurve], None] | None = None
    ) -> LearningCurve:
        return measure_learning(study, self.recipe.estimator(self.method), self.recipe.preprocess, n_jobs)


class PermutationRun(MethodRun[PermutationTest]):
    kind = "permutation_test"

    def depends_on(self) -> object:
        return super().depends_on(), self.recipe.rounds

    def compute(
        self, study: Study, n_jobs: int = 1, on_update: Callable[[PermutationTest], None] | None = None
    ) -> PermutationTest:
        recipe = self.recipe
        return permutation_test(
            study, recipe.estimator(self.method), recipe.preprocess, rounds=recipe.rounds, n_jobs=n_jobs
        )


class Results:
    """The results of a project, oldest first. Any thread may add to them."""

    def __init__(self, finished: tuple[Result[Any], ...] = (), unfinished: Result[Comparison] | None = None) -> None:
        self.finished = finished
        self.unfinished = unfinished  # a comparison that is running or was cancelled
        self._lock = threading.Lock()

    def snapshot(self) -> tuple[tuple[Result[Any], ...], Result[Comparison] | None]:
        """Give both attributes as they are at one moment."""
        with self._lock:
            return self.finished, self.unfinished

    def find(self, key: ResultKey) -> Result[Any] | None:
        return next((result for result in self.finished if result.key == key), None)

    def latest(self, topic: str, target: str | None = None) -> Result[Any] | None:
        """The latest result on a topic: for this target, or by default for any."""
        on_topic = (result for result in reversed(self.finished) if result.run.topic == topic)
        return next((result for result in on_topic if target in (None, result.study.target)), None)

    def latest_of_kind(self, kind: str) -> Result[Any] | None:
        return next((result for result in reversed(self.finished) if result.run.kind == kind), None)

    def add(self, result: Result[Any]) -> None:
        """Make this the latest result of its topic. The oldest beyond `KEPT_PER_TOPIC` goes."""
        with self._lock:
            results = [*(other for other in self.finished if other.key != result.key), result]
            too_old = [other for other in results if other.slot == result.slot][:-KEPT_PER_TOPIC]
            self.finished = tuple(other for other in results if other not in too_old)[-MOST_RESULTS:]
            if self.unfinished and self.unfinished.key == result.key:
                self.unfinished = None

    def add_unfinished(self, result: Result[Comparison]) -> None:
        """Keep a comparison so far, unless an earlier attempt at the same one got further."""
        with self._lock:
            earlier = self.unfinished
            if earlier and earlier.key == result.key and len(earlier.value.evaluations) > len(result.value.evaluations):
                return
            self.unfinished = result
