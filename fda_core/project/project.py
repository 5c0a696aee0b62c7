"""The `Project`: spectra, a recipe, and all that was computed from them."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict, Unpack, cast, overload

from fda_core._base.errors import DataError, naming_target
from fda_core._base.progress import Progress, reporting, steps
from fda_core.calibration.base import BaseCalibration, LimitsByTarget
from fda_core.calibration.columns import require_one_table
from fda_core.calibration.fitting.calibrate import warn_of_cost
from fda_core.calibration.identity import Identity
from fda_core.calibration.several import Calibrations, of_numbers
from fda_core.comparison.compare import KNOWN_COST, by_name
from fda_core.comparison.comparison import Comparison, Comparisons
from fda_core.comparison.learning import LearningCurve
from fda_core.comparison.permutation import PermutationTest
from fda_core.comparison.study import Study
from fda_core.exploration import Exploration
from fda_core.io import Source, join_references
from fda_core.io.writing import Location, write_file
from fda_core.notes.phrases import quoted
from fda_core.preprocessing import Preprocess
from fda_core.project.choices import FitOn
from fda_core.project.exploration import explore_with
from fda_core.project.fitting_runs import CalibrationRun, FittingRun, IdentityRun
from fda_core.project.library import Library, LibraryEntry
from fda_core.project.origin import Origin, origin_after, origin_with_other_references
from fda_core.project.recipe import Recipe
from fda_core.project.rereading import carried_over
from fda_core.project.runs import (
    BandCurve,
    BandCurveRun,
    ComparisonRun,
    FilterCurve,
    FilterCurveRun,
    LearningCurveRun,
    Made,
    PermutationRun,
    Result,
    ResultKey,
    Results,
    Run,
    Selection,
    SelectionRun,
    Stability,
    StabilityRun,
    StudyRun,
    Value,
)
from fda_core.project.studies import Studies
from fda_core.project.update import SideBySide, side_by_side, unseen_rows, were_samples_only_added, with_added
from fda_core.spectra import Spectra
from fda_core.spectra.spectra import require_spectra


class ComparisonOptions(TypedDict, total=False):
    """How a comparison is run and followed."""

    n_jobs: int
    progress: Progress | None
    on_update: Callable[[Comparison], None] | None


class Snapshot(NamedTuple):
    """What a project has computed."""

    finished: tuple[Result[Any], ...]
    unfinished: Result[Comparison] | None
    entries: tuple[LibraryEntry, ...]

    def marks(self) -> set[Hashable]:
        """Give something for each finished result and calibration that is the same in any copy, even a saved one."""
        return {*(result.key for result in self.finished), *((entry.name, entry.created) for entry in self.entries)}


class Project:
    """Spectra, a recipe, and the results and calibrations that came of them. It can be saved as one file.

    A result is remembered under the content of its data and the part of the recipe that it depends on, so asking
    again fits nothing, and a change repeats only what it affects.

    Parameters
    ----------
    spectra : Spectra
        The project keeps a copy.
    recipe : Recipe, optional
        It can be replaced at any time, or changed with `edit`.
    origin : Origin, optional
        Where the spectra came from, for reports and scripts.

    Examples
    --------
    >>> from fda_core import Recipe, load_example, load_project
    >>> project = Project(load_example("tecator"), Recipe(target="fat", methods=["plsr"], preprocess="snv"))
    >>> project.compare() is project.compare()
    True
    >>> path = project.save("meat.fdaproj")
    >>> load_project(path).compare().table.equals(project.compare().table)
    True
    """

    def __init__(self, spectra: Spectra, recipe: Recipe | None = None, origin: Origin | None = None) -> None:
        require_spectra(spectra)
        self._spectra = _own_copy(spectra)
        self._studies = Studies(self._spectra)
        self.recipe = Recipe() if recipe is None else recipe
        self.origin = origin
        self.results = Results()
        self._library = Library()

    def __repr__(self) -> str:
        return f"Project({self.spectra!r}, {self.recipe!r})"

    @property
    def spectra(self) -> Spectra:
        """Their values cannot be changed; `with_spectra` takes others."""
        return self._spectra

    @property
    def studies(self) -> Studies:
        """The studies on the spectra as they are now."""
        if not self._studies.spectra.samples.equals(self._spectra.samples):  # the table was edited in place
            self._studies.free_memory()
            self._studies = Studies(self._spectra)
        return self._studies

    @property
    def study(self) -> Study:
        """The rows and the task of the present recipe."""
        return self.study_of(self.recipe)

    def study_of(self, recipe: Recipe) -> Study:
        """Give the study of a recipe. It starts with what this project's results on the same rows have fitted."""
        finished, unfinished, entries = self.snapshot()
        judged = [result for entry in entries for result in entry.comparisons.values()]
        results = [*finished, *filter(None, [unfinished]), *judged]
        return self.studies.study(
            recipe, [each for result in results for each in result.run.comparisons_in(result.value)]
        )

    @property
    def library(self) -> Library:
        """The calibrations. Those that were fitted here have the recipe's present units, limits and reasons."""
        recipe, studies = self.recipe, self.studies
        self._library.update(lambda entry: entry.traced(recipe, studies).annotated(recipe, studies.spectra.samples))
        return self._library

    @property
    def calibrations(self) -> dict[str, BaseCalibration]:
        """Each calibration that was fitted or added, by the name of its file."""
        return {entry.name: entry.calibration for entry in self.library}

    def snapshot(self) -> Snapshot:
        """Give the results and calibrations at one moment. Two are equal if nothing changed between them."""
        return Snapshot(*self.results.snapshot(), self._library.entries)

    def restore(self, snapshot: Snapshot) -> Self:
        """Take up the results and calibrations of a snapshot, in place of its own."""
        self.results = Results(snapshot.finished, snapshot.unfinished)
        self._library = Library(snapshot.entries)
        return self

    @property
    def target(self) -> str | None:
        """The recipe's target, the one in focus if it has several, or else the default. None if there is none."""
        return self.studies.target_of(self.recipe)

    @property
    def targets(self) -> tuple[str, ...]:
        """All that is predicted. Empty if the spectra have nothing to predict."""
        return self.studies.targets_of(self.recipe)

    @property
    def target_unit(self) -> str:
        """The unit of `target`, or empty text."""
        return "" if self.target is None else self.recipe.units.get(self.target, "")

    @property
    def typed_recipe(self) -> Recipe:
        """The recipe, with `as_classes` set where the target is text."""
        return self.studies.typed(self.recipe)

    def filled_in(self, recipe: Recipe | None = None) -> Recipe:
        """The project's recipe, or this one, with its target, groups and split filled in for these spectra."""
        return self.studies.filled_in(self.recipe if recipe is None else recipe)

    def edit(self, **changes: Any) -> None:
        """Change choices of the recipe, by the names of its fields. No result is lost by it.

        Examples
        --------
        >>> from fda_core import load_example
        >>> project = Project(load_example("tecator"))
        >>> project.edit(target="water", folds=10)
        >>> project.recipe
        Recipe(target='water', folds=10)
        """
        self.recipe = self.recipe.changed(**changes)

    def with_spectra(self, spectra: Spectra, origin: Origin | None = None, earlier: Iterable["Project"] = ()) -> Self:
        """Make a project on the same samples, read anew. It starts with this one's choices, results and calibrations.

        Parameters
        ----------
        spectra : Spectra
        origin : Origin, optional
        earlier : Projects
            Still earlier readings, the latest first. They give the choices about any column or sample that this
            reading lacks.

        Examples
        --------
        >>> from fda_core import Recipe, load_example
        >>> meat = load_example("tecator")
        >>> Project(meat, Recipe(exclude=[3, 200])).with_spectra(meat[:100]).recipe
        Recipe(exclude=('3',))
        """
        readings = [(self.recipe, self.spectra), *((each.recipe, each.spectra) for each in earlier)]
        project = type(self)(spectra, carried_over(readings, spectra), origin)
        if project.typed_recipe.as_classes != self.typed_recipe.as_classes:  # numbers and classes have other methods
            project.edit(methods=None, selector=Recipe.selector, calibration_method=None)
        return project.restore(self.snapshot())

    def with_references(self, references: Source, **options: Any) -> Self:
        r"""Make a project with these reference values added or replaced, as `join_references` does it.

        It starts with this one's choices, results and calibrations. Those that the change affects are out of date.

        Examples
        --------
        >>> from fda_core import NamedBytes, load_example
        >>> lab = NamedBytes("lab.csv", b"sample,ash\n2,1.4\n1,0.9\n")
        >>> Project(load_example("tecator")).with_references(lab).spectra.samples["ash"].dropna().tolist()
        [0.9, 1.4]
        """
        spectra = join_references(self.spectra, references, **options).spectra
        return self.with_spectra(spectra, origin_with_other_references(self.origin))

    def without_references(self, *columns: str) -> Self:
        """Make a project without these columns. It starts with this one's choices, results and calibrations.

        Examples
        --------
        >>> from fda_core import load_example
        >>> "fat" in Project(load_example("tecator")).without_references("fat").spectra.samples
        False
        """
        samples = self.spectra.samples.drop(columns=[self.spectra.column(name).name for name in columns])
        return self.with_spectra(self.spectra.replace(samples=samples), origin_with_other_references(self.origin))

    def explore(self, preprocess: Preprocess | None = None) -> Exploration:
        """Explore the spectra with the recipe's choices; no target is needed. `preprocess` overrides the recipe's.

        Examples
        --------
        >>> from fda_core import Recipe, load_example
        >>> Project(load_example("tecator"), Recipe(exclude=[44])).explore()
        Exploration(214 spectra, 5 components, SNV)
        """
        return explore_with(self.studies, self.recipe, preprocess)

    def with_added(self, spectra: Spectra) -> Self:
        """Make a project with these samples too. It starts with this one's choices, results and calibrations.

        Every earlier sample stays on its side of the split. Unless the new ones have a column "split", a quarter of
        them join the validation set, if there are at least 8. See `refit` and `side_by_side`.

        Examples
        --------
        >>> from fda_core import Recipe, load_example
        >>> meat = load_example("tecator")
        >>> Project(meat[100:], Recipe("fat")).with_added(meat[:5]).spectra.samples["came with"].iloc[-1]
        'addition 1'
        """
        added = with_added(self.studies.spectra, spectra, self.recipe, self.studies.plan(self.recipe)[1])
        project = type(self)(added.spectra, added.recipe, origin_after(self.origin, added.label))
        return project.restore(self.snapshot())

    @overload
    def compare(self, target: str, **options: Unpack[ComparisonOptions]) -> Comparison: ...
    @overload
    def compare(self, target: None = None, **options: Unpack[ComparisonOptions]) -> Comparison | Comparisons: ...

    def compare(
        self,
        target: str | None = None,
        *,
        n_jobs: int = 1,
        progress: Progress | None = None,
        on_update: Callable[[Comparison], None] | None = None,
    ) -> Comparison | Comparisons:
        """Compare the recipe's methods.

        Parameters
        ----------
        target : str, optional
            One of the recipe's several targets, to compare for it alone on the rows that they share.
        n_jobs, progress, on_update
            As in `compare_in`.

        Returns
        -------
        Comparison, or Comparisons if the recipe has a list of targets and none is named here

        Examples
        --------
        >>> from fda_core import Recipe, load_example
        >>> Project(load_example("tecator"), Recipe("fat", ["pcr", "plsr"], "snv")).compare()
        Comparison(pcr, plsr for 'fat')
        """
        recipe = self.recipe if target is None else self.filled_in().changed(focus=target)
        if target is not None or not recipe.lists_targets:
            return self.run(ComparisonRun(recipe), n_jobs=n_jobs, progress=progress, on_update=on_update)
        return self.compare_all(recipe, n_jobs=n_jobs, progress=progress, on_update=on_update)

    def compare_all(
        self,
        recipe: Recipe,
        *,
        n_jobs: int = 1,
        progress: Progress | None = None,
        on_update: Callable[[Comparison], None] | None = None,
    ) -> Comparisons:
        """Compare for each target of this recipe in turn. Each is remembered as soon as it has finished."""
        runs = {target: ComparisonRun(each) for target, each in recipe.for_each_target().items()}
        waiting = [target for target, run in runs.items() if self.results.find(self.key(run)) is None]
        for target in waiting:  # a target that cannot be used is met before anything is fitted
            self.study_of(runs[target].recipe)
        costs = [1.0 if target in waiting else KNOWN_COST for target in runs]
        done = {}
        with reporting(progress):
            for target in steps(list(runs), str, costs):
                with naming_target(target, recipe.targets):
                    done[target] = self.run(runs[target], n_jobs=n_jobs, on_update=on_update)
                if on_update:
                    on_update(done[target])
        return Comparisons(done)

    def select(self, *, progress: Progress | None = None) -> Selection:
        """Judge the recipe's `selector` beside PLSR. It is the very model that `compare` and `calibrate` have.

        Examples
        --------
        >>> from fda_core import Recipe, simulate
        >>> Project(simulate(30, 40).spectra, Recipe(preprocess="none")).select().ranked_bands().index.name
        'rank'
        """
        return self.run(SelectionRun(self.recipe), progress=progress)

    def selection_stability(self, *, progress: Progress | None = None) -> Stability:
        """Measure how often each wavelength lies in the bands of `select`, at the recipe's `epsilon`.

        Examples
        --------
        >>> from fda_core import Recipe, simulate
        >>> project = Project(simulate(30, 40).spectra, Recipe(preprocess="none", subsamples=2))
        >>> project.selection_stability().frequency.shape
        (40,)
        """
        return self.run(StabilityRun(self.recipe), progress=progress)

    def band_curve(self, *, progress: Progress | None = None) -> BandCurve:
        """Give the error of "bands" under each cap on their number.

        Examples
        --------
        >>> from fda_core import Recipe, simulate
        >>> Project(simulate(20, 20).spectra, Recipe(preprocess="none", folds=2)).band_curve().table.index.tolist()
        [1, 2, 3, 4, 6, 8]
        """
        return self.run(BandCurveRun(self.recipe), progress=progress)

    def filter_curve(self, *, progress: Progress | None = None) -> FilterCurve:
        """Give the error of "filters" for each number of filters, under the recipe's other settings for it.

        Examples
        --------
        >>> from fda_core import Recipe, simulate
        >>> recipe = Recipe(folds=2, settings={"filters": {"catalog": [1400, 1700, 2100]}})
        >>> Project(simulate(20, 20).spectra, recipe).filter_curve().table.index.tolist()
        [2, 3]
        """
        return self.run(FilterCurveRun(self.recipe), progress=progress)

    def learning_curve(
        self, method: str | None = None, *, n_jobs: int = 1, progress: Progress | None = None
    ) -> LearningCurve:
        """Give the error against the number of samples: of this method, or the `recommended` one, or the baseline.

        The result has the `table` of `learning_curve`, and a `verdict()`.

        Examples
        --------
        >>> from fda_core import Recipe, simulate
        >>> Project(simulate(60, 40).spectra, Recipe(preprocess="none")).learning_curve("ridge").trend
        'falling'
        """
        run = LearningCurveRun.of(self.recipe, method or self.recommended or self.typed_recipe.baseline)
        return self.run(run, n_jobs=n_jobs, progress=progress)

    def permutation_test(
        self, method: str | None = None, *, n_jobs: int = 1, progress: Progress | None = None
    ) -> PermutationTest:
        """Test against chance, with the recipe's `rounds`: this method, or the `recommended` one, or the baseline.

        Examples
        --------
        >>> from fda_core import Recipe, simulate
        >>> Project(simulate(40, 30).spectra, Recipe(preprocess="none", rounds=19)).permutation_test("ridge").p_value
        0.05
        """
        run = PermutationRun.of(self.recipe, method or self.recommended or self.typed_recipe.baseline)
        return self.run(run, n_jobs=n_jobs, progress=progress)

    def key(self, run: Run) -> ResultKey:
        """What the result of this run would be remembered under."""
        return run.key(self.studies)

    def is_current(self, result: Made | LibraryEntry, recipe: Recipe | None = None) -> bool:
        """Say whether running again, under the project's recipe or this one, would give this result or calibration.

        For a calibration, neither a correction counts, nor samples that were only added since. One from elsewhere, or
        moved to another instrument, claims nothing about the spectra, and is current.
        """
        recipe = self.recipe if recipe is None else recipe
        if isinstance(result, LibraryEntry):
            if not result.sources:
                return result.data_name is None or bool(result.moves)
            return all(
                self.is_current(each, recipe) or were_samples_only_added(each, self.studies, recipe)
                for each in result.sources
            )
        try:
            return result.key == self.key(result.run.under(recipe))
        except DataError:  # a recipe that cannot run gives no result at all
            return False

    def result(self, run: StudyRun[Value]) -> Result[Value] | None:
        """The finished result of this run. Failing that, the latest on its topic, which is out of date.

        Among several targets, that of another target never stands in for it.
        """
        latest = self.results.latest(run.topic, run.recipe.target_in_focus)
        if latest is None and len(run.recipe.targets) < 2:
            latest = self.results.latest(run.topic)
        try:
            return self.results.find(self.key(run)) or latest
        except DataError:
            return latest

    def run(
        self,
        run: StudyRun[Value],
        *,
        n_jobs: int = 1,
        progress: Progress | None = None,
        on_update: Callable[[Value], None] | None = None,
    ) -> Value:
        """Give the remembered result of this run, or compute and remember it.

        A comparison is kept as `results.unfinished` while it grows, and `on_update` gets it each time.
        """
        result = self.results.find(self.key(run))
        if result is None:
            with reporting(progress):
                result = self._compute(run, n_jobs, on_update)
        self.results.add(result)
        return result.value

    def _compute(
        self, run: StudyRun[Value], n_jobs: int, on_update: Callable[[Value], None] | None = None
    ) -> Result[Value]:
        study = self.study_of(run.rows_recipe)
        filled = replace(run, recipe=self.filled_in(run.recipe))
        key = self.key(run)

        def keep_so_far(value: Any) -> None:
            if not value.is_finished:
                self.results.add_unfinished(Result(filled, key, study, self.origin, value))  # type: ignore[arg-type]
                if on_update:
                    on_update(value)

        return Result(filled, key, study, self.origin, filled.compute(study, n_jobs, keep_so_far))

    @property
    def recommended(self) -> str | None:
        """The method that the comparison recommends, even one that was cut short, unless it is out of date."""
        result = self.compared(self.recipe)
        return result.value.recommended if result and self.is_current(result) else None

    def compared(self, recipe: Recipe) -> Result[Comparison] | None:
        """Give the comparison that speaks for a recipe: a current one if there is any, and else the latest.

        One that was cut short counts, but yields to a finished one that is as current.
        """
        so_far = self.results.unfinished
        if so_far and len(recipe.targets) > 1 and so_far.study.target != recipe.target_in_focus:
            so_far = None
        found = filter(None, [self.result(ComparisonRun(recipe)), so_far])
        return max(found, key=lambda result: self.is_current(result, recipe), default=None)

    def calibrate(
        self,
        method: str | Mapping[str, str] | None = None,
        *,
        target: str | None = None,
        n_jobs: int = 1,
        progress: Progress | None = None,
    ) -> BaseCalibration:
        """Fit a calibration with the recipe's choices, and add it to `calibrations`.

        Parameters
        ----------
        method : str or dict, optional
            In place of the recipe's `calibration_method`: one for all targets, or a dict of them by target. Where
            neither names one, each target gets the method that its own comparison recommends.
        target : str, optional
            One of the recipe's several targets, to calibrate it alone on the rows that they share.
        n_jobs, progress
            As in `compare`.

        Returns
        -------
        Calibration or ClassCalibration, or Calibrations if the recipe has a list of targets and none is named here

        Examples
        --------
        >>> from fda_core import Project, Recipe, load_example
        >>> project = Project(load_example("tecator"), Recipe(target="fat", preprocess="snv"))
        >>> calibration = project.calibrate("plsr")
        >>> project.edit(target=["fat", "water"])
        >>> project.calibrate({"fat": "plsr", "water": "pcr"})
        Calibrations(plsr for 'fat', pcr for 'water')
        >>> list(project.calibrations)
        ['fat-plsr.fdacal', 'fat-water.fdacal']
        """
        runs = self.calibration_runs(method)
        as_list = self.recipe.lists_targets and target is None
        if target is not None:
            _require_targets([target], list(runs))
            runs = {target: runs[target]}
        calibration = self.fit(*runs.values(), as_list=as_list, n_jobs=n_jobs, progress=progress).calibration
        warn_of_cost(*calibration.records)
        return calibration

    def fit_identity(self, n_components: int | None = None) -> Identity:
        """Learn the recipe's `genuine` class as `fit_identity` does, and add it to `calibrations`.

        Rows that a split column marks for validation take no part.

        Examples
        --------
        >>> from fda_core import Project, Recipe, load_example
        >>> project = Project(load_example("classes"), Recipe("target", genuine="A"))
        >>> project.fit_identity().genuine, list(project.calibrations)
        ('A', ['A-identity.fdacal'])
        """
        return cast(Identity, self.fit(IdentityRun(self.recipe, n_components)).calibration)

    def calibration_runs(
        self, method: str | Mapping[str, str] | None = None, fit_on: FitOn | None = None
    ) -> dict[Any, CalibrationRun]:
        """What `calibrate` would do now, by target: unless the recipe says otherwise, keep the judged model."""
        recipes: dict[Any, Recipe] = self.recipe.for_each_target() or {self.target: self.recipe}
        named = method if isinstance(method, Mapping) else dict.fromkeys(recipes, method)
        _require_targets(list(named), list(recipes))
        judged = {target: self._judged_method(recipe) for target, recipe in recipes.items()}
        is_judged = any(was_judged for _, was_judged in judged.values())
        fit_on = fit_on or self.recipe.fit_on or ("training" if is_judged else "all")
        runs = {}
        for target, recipe in recipes.items():
            name = named.get(target) or recipe.calibration_method or judged[target][0]
            runs[target] = CalibrationRun(recipe.changed(calibration_method=name, fit_on=fit_on))
        return runs

    def _judged_method(self, recipe: Recipe) -> tuple[str | None, bool]:
        """What a comparison or else a selection speaks for, and whether there is either."""
        # Even from a comparison that is out of date, so that changing another choice does not change the method.
        compared = self.compared(recipe)
        typed = self.studies.typed(recipe)
        if compared and compared.study.plan.as_classes != typed.as_classes:
            compared = None
        if compared and compared.value.featured in (*typed.known_methods, *by_name(recipe.methods, typed.as_classes)):
            return compared.value.featured, True
        selected = self.result(SelectionRun(recipe)) or self.results.latest_of_kind(SelectionRun.kind)
        if selected and selected.study.plan.as_classes != typed.as_classes:
            selected = None
        if selected and (len(recipe.targets) < 2 or selected.study.target == recipe.target_in_focus):
            return selected.value.name, True
        return None, compared is not None

    def fitted(self, *runs: FittingRun, as_list: bool = False) -> LibraryEntry | None:
        """Give the library's calibration of these runs, if `fit` has made it."""
        wanted = tuple(map(self.key, runs)), as_list or len(runs) > 1
        return next(
            (each for each in self.library if (each.keys, each.is_list) == wanted and not each.is_corrected), None
        )

    def fit(
        self, *runs: FittingRun, as_list: bool = False, n_jobs: int = 1, progress: Progress | None = None
    ) -> LibraryEntry:
        """Give the library's calibration of these runs, one a target, or fit it and add it.

        It holds `Calibrations` if there are several runs, or with `as_list`.
        """
        as_list = as_list or len(runs) > 1
        if entry := self.fitted(*runs, as_list=as_list):
            return entry

        run_of = {str(run.recipe.target_in_focus): run for run in runs}
        if as_list:
            require_one_table(run_of)
            for run in runs:  # a target that cannot be used is met before anything is fitted
                run.require_usable(self.studies)
        fitted = []
        with reporting(progress):
            for target in steps(list(run_of), str if len(runs) > 1 else None):
                with naming_target(target, run_of):
                    fitted.append(run_of[target].fit(self.studies, partial(self._compute, n_jobs=n_jobs), n_jobs))
        calibrations, sources = zip(*fitted, strict=True)
        calibration = Calibrations(calibrations) if as_list else calibrations[0]
        return self.library.add(calibration, None, self.origin.name if self.origin else "", sources)

    def add_calibration(self, calibration: BaseCalibration, name: str | None = None) -> str:
        """Keep a calibration that was made elsewhere. Gives its name in `calibrations`, which is never one in use."""
        return self.library.add(calibration, name).name

    def rename_calibration(self, name: str, new_name: str) -> str:
        """Give one of `calibrations` a name of your own. Gives the name of its file, under which it is now found.

        Examples
        --------
        >>> from fda_core import Recipe, load_example
        >>> project = Project(load_example("tecator")[:60], Recipe("fat", preprocess="snv"))
        >>> calibration = project.calibrate("plsr")
        >>> project.rename_calibration("fat-plsr.fdacal", "Fat in pork")
        'Fat-in-pork.fdacal'
        """
        return self.library.rename(name, new_name).name

    def remove_calibration(self, name: str) -> None:
        """Take one of `calibrations` out of the project."""
        self.library.remove(self.library[name].name)

    def set_limits(self, name: str, limits: LimitsByTarget) -> None:
        """Give one of `calibrations` specification limits by target, as in ``{"fat": (None, 20)}``.

        If it was fitted here they go into the recipe, and so hold for every fit of that target, earlier or later.
        """
        entry = self.library[name]
        limited = entry.with_targets(of_numbers(entry.calibration).with_limits(limits).values())
        columns = entry.columns_in(self.studies.spectra.samples)
        for_recipe = {column: limits[target] for target, column in columns.items() if target in limits}
        self.edit(limits={**self.recipe.limits, **for_recipe})
        self.library.update(lambda each: limited if each.name == name else each)

    def correct(self, name: str, spectra: Spectra, *, target: str | None = None, **options: Any) -> str:
        """Add a corrected copy of one of `calibrations`, and give its name. The keywords are those of its `corrected`.

        Where no target needs a correction, a `DataError` says so, and nothing is added.
        """
        entry = self.library[name]
        original = of_numbers(entry.calibration)
        if target is not None:
            options["references"] = original.only_references(target)
        corrected = original.corrected(spectra, warn=False, **options)
        if refusal := corrected.refusal_since(original):
            raise DataError(refusal)
        return self.library.add_corrected(entry, corrected).name

    def transfer(self, name: str, **options: Any) -> str:
        """Add a copy of one of `calibrations` for another instrument, and give its name.

        `options` go to its `transferred`: source, to and names.
        """
        entry = self.library[name]
        return self.library.add_moved(entry, of_numbers(entry.calibration).transferred(**options)).name

    def refit_runs(self, name: str) -> list[CalibrationRun]:
        """Give what `refit` would do."""
        entry = self.library[name]
        old = of_numbers(entry.calibration)
        runs = self.calibration_runs()
        if missing := [target for target in old if target not in runs]:
            raise DataError(
                f"{entry.title} predicts {quoted(missing)}, which this project does not. Choose that as a target."
            )
        return [
            CalibrationRun(runs[target].recipe.changed(calibration_method=each.record.method, fit_on="training"))
            for target, each in old.items()
        ]

    def take_over_from(self, name: str) -> None:
        """Fill in the limits, units and decimals that the recipe lacks from one of `calibrations`, for its refit."""
        old = of_numbers(self.library[name].calibration)
        units = {target: each.target_unit for target, each in old.items() if each.target_unit}
        decimals = {target: each.decimals for target, each in old.items() if each.decimals is not None}
        self.edit(
            limits={**old.limits, **self.recipe.limits},
            units={**units, **self.recipe.units},
            decimals={**decimals, **self.recipe.decimals},
        )

    def refit(self, name: str, *, n_jobs: int = 1, progress: Progress | None = None) -> str:
        """Fit the methods of one of `calibrations` again, on the calibration set as it is now. Gives the new name."""
        as_list = self.library[name].is_list
        self.take_over_from(name)
        return self.fit(*self.refit_runs(name), as_list=as_list, n_jobs=n_jobs, progress=progress).name

    def side_by_side(self, old: str, new: str) -> SideBySide:
        """Set two of `calibrations` side by side, on the validation rows that neither was fitted on.

        Examples
        --------
        >>> from fda_core import Project, Recipe, load_example
        >>> meat = load_example("tecator")
        >>> project = Project(meat[140:], Recipe("fat", preprocess="snv", fit_on="training"))
        >>> calibration = project.calibrate("plsr")
        >>> updated = project.with_added(meat[:140])
        >>> table = updated.side_by_side("fat-plsr.fdacal", updated.refit("fat-plsr.fdacal")).table
        >>> table.loc["fat"].index.tolist()
        ['the first samples']
        """
        calibrations = (of_numbers(self.library[name].calibration) for name in (old, new))
        return side_by_side(self._study_of_each_target(), *calibrations)

    def require_side_by_side(self, name: str) -> None:
        """Raise now what `side_by_side` would after a `refit` of this calibration, if no rows are left to judge on."""
        old = of_numbers(self.library[name].calibration)
        for study in self._study_of_each_target():
            if study.target in old:
                unseen_rows(study, old[study.target])

    def _study_of_each_target(self) -> list[Study]:
        return [self.study_of(recipe) for recipe in self.recipe.for_each_target().values() or [self.recipe]]

    def to_bytes(self) -> bytes:
        """Give the content of the file that `save` writes."""
        from fda_core.storage.project_file import project_bytes  # storage stands above this package

        return project_bytes(self)

    def save(self, path: Location, overwrite: bool = False) -> Path:
        """Write the spectra, the recipe, the results and the calibrations to one file of plain data, atomically.

        An existing file is replaced only with `overwrite`.
        """
        return write_file(path, self.to_bytes(), overwrite)


def _own_copy(spectra: Spectra) -> Spectra:
    """Results are remembered by the content of the spectra, so nobody may change their numbers."""
    values = spectra.values
    if values.flags.writeable or not values.flags.owndata:
        values = values.copy()
        values.flags.writeable = False
    axis = spectra.wavelengths.copy()
    axis.flags.writeable = False
    return spectra.replace(values=values, wavelengths=axis, samples=spectra.samples.copy())


def _require_targets(named: list[str], targets: list[str]) -> None:
    for name in named:
        if name not in targets:
            raise DataError(f"{name!r} is not a target of this project. Name one of {quoted(targets, len(targets))}.")
