"""One state of a project's spectra, and the studies on it. Keys and studies are worked out once."""

import threading
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, TypeVar

from fda_core._base.errors import DataError, NoTargetError, naming_target
from fda_core._base.keys import key_of
from fda_core.comparison.comparison import Comparison
from fda_core.comparison.plan import RowPlan, default_target
from fda_core.comparison.study import Study
from fda_core.notes import Note
from fda_core.notes.phrases import quoted
from fda_core.project.choices import NO_TARGET
from fda_core.project.recipe import Recipe
from fda_core.samples.batches import column_and_period
from fda_core.samples.columns import possible_targets
from fda_core.samples.labels import holds_text
from fda_core.spectra import Spectra

KEPT_STUDIES = 2  # the present rows and the last, or every row: each holds its treated spectra
KEPT_ANSWERS = 50

Answer = TypeVar("Answer")


class Studies:
    """The studies on a private copy of the sample table, which later edits of the user's own cannot reach."""

    def __init__(self, spectra: Spectra) -> None:
        self.spectra = spectra.replace(samples=spectra.samples.copy())
        self._answers: dict[Hashable, Any] = {}
        self._studies: dict[Hashable, Study] = {}  # the longest unused first
        self._steps_key: Hashable = None  # of the fixed preprocessing that the studies last worked on
        self.whole_sets: dict[Hashable, Any] = {}  # what `working_set` keeps where there is no study
        self._lock = threading.RLock()

    @cached_property
    def spectra_key(self) -> Hashable:
        """A key that is equal wherever the spectra and their ids are."""
        spectra = self.spectra
        return key_of([spectra.values, spectra.wavelengths, spectra.unit, spectra.quantity, spectra.samples.index])

    @cached_property
    def default_target(self) -> str | None:
        return default_target(self.spectra)

    @cached_property
    def _text_columns(self) -> set[str]:
        return {name for name, column in self.spectra.samples.items() if holds_text(column)}

    def target_of(self, recipe: Recipe) -> str | None:
        """Give the recipe's target in focus, or the default where it leaves the choice open."""
        return self.default_target if recipe.target is None else recipe.target_in_focus

    def targets_of(self, recipe: Recipe) -> tuple[str, ...]:
        """Give all the recipe's targets, or the default where it leaves the choice open."""
        target = self.target_of(recipe)
        return recipe.targets or (() if target is None else (target,))

    def typed(self, recipe: Recipe) -> Recipe:
        """The recipe with `as_classes` filled in, which decides what its methods' names stand for."""
        target = self.target_of(recipe)
        return recipe.changed(as_classes=True) if target in self._text_columns and not recipe.as_classes else recipe

    def once(self, question: object, answer: Callable[[], Answer]) -> Answer:
        """Remember a small answer about these spectra, such as a plan or a key, under all else that it depends on."""
        key = key_of(question)
        with self._lock:
            if key not in self._answers:
                if len(self._answers) >= KEPT_ANSWERS:
                    self._answers.clear()
                self._answers[key] = answer()
            return self._answers[key]

    def plan(self, recipe: Recipe) -> tuple[str | None, RowPlan, tuple[Note, ...]]:
        """The target in focus, the plan of the rows and the decisions of `Recipe.filled_in`."""

        def planned() -> tuple[RowPlan, tuple[Note, ...]]:
            filled, decisions = recipe.filled_in(self.spectra)
            return RowPlan(targets=filled.targets, **filled.row_choices()), decisions

        plan, decisions = self.once([recipe.target, recipe.row_choices()], planned)
        return self.target_of(recipe), plan, decisions

    def filled_in(self, recipe: Recipe) -> Recipe:
        """Give the recipe with its target, groups, batches and split filled in for these spectra."""
        target, plan, _ = self.plan(recipe)
        return recipe.changed(target=target if recipe.target is None else recipe.target, **plan.choices())

    def rows_key(self, recipe: Recipe) -> tuple[Hashable, Hashable]:
        target, plan, _ = self.plan(recipe)
        samples = self.spectra.samples
        batches, _ = column_and_period(plan.batches, samples.columns)
        in_use = (*plan.targets, plan.groups, batches, plan.split_column(self.spectra))
        columns = [samples[name] for name in in_use if name in samples]
        return (self.spectra_key, key_of(columns)), (target, plan)

    def study(self, recipe: Recipe, earlier: Iterable[Comparison] = ()) -> Study:
        """The study of this recipe. A new one starts with what the `earlier` comparisons on its rows have evaluated."""
        target, plan, decisions = self.plan(recipe)
        if recipe.target == NO_TARGET:
            raise NoTargetError("No target is chosen. To compare methods or to calibrate, choose what to predict.")
        if target is None and (codes := possible_targets(self.spectra)):
            raise NoTargetError(
                f"The numeric columns ({quoted(codes)}) look like counters, ids or dates. Add a file of reference "
                "values, or choose one of these columns as the target."
            )
        if target is None:
            raise NoTargetError(
                "These spectra have no column of numbers or classes to predict. Add a file of reference values."
            )
        require_plain_target(recipe.lists_targets, plan)
        key = self.rows_key(recipe)
        with self._lock:
            comparisons = list(earlier)
            self._turn_to(key_of(recipe.fixed_steps), comparisons)
            study = self._studies.pop(key, None)
            if study is None:
                with naming_target(target, plan.targets):
                    study = Study.of_plan(self.spectra, target, plan, decisions)
                for other in self._studies.values():
                    study.share_work_with(other)
                _remember(study, comparisons)
            self._studies[key] = study
            while len(self._studies) > KEPT_STUDIES:
                self._studies.pop(next(iter(self._studies))).free_memory()
        study.require_points(recipe.preprocess)
        return study

    def _turn_to(self, steps_key: Hashable, comparisons: list[Comparison]) -> None:
        """Forget the work after other fixed steps, which is of no more use, but for what the comparisons hold."""
        if steps_key != self._steps_key:
            self._steps_key = steps_key
            for study in self._studies.values():
                study.free_memory()
                _remember(study, comparisons)

    def free_memory(self) -> None:
        with self._lock:
            for study in self._studies.values():
                study.free_memory()
            self._studies.clear()
            self.whole_sets = {}


def _remember(study: Study, comparisons: list[Comparison]) -> None:
    """Give the study what the comparisons on its rows have evaluated."""
    for comparison in comparisons:
        if comparison.study.fits_alike(study):
            for evaluation in (comparison.baseline, *comparison.evaluations.values()):
                study.remember(evaluation)


def require_plain_target(is_list: bool, plan: RowPlan) -> None:
    if is_list and plan.as_classes:
        raise DataError(f"Classes are predicted in a run of their own. Give {plan.targets[0]!r} alone, not in a list.")
