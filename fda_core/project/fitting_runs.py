"""The runs that make a calibration for a project's library: one for each kind that is fitted in its own way."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from fda_core._base.arrays import Mask
from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core._base.progress import share
from fda_core.calibration.base import TargetCalibration
from fda_core.calibration.fitting.calibrate import JUDGING_SHARE, calibrate_in
from fda_core.calibration.fitting.identity import batches_to_hold_out, identity_of, identity_steps
from fda_core.calibration.identity import Identity
from fda_core.comparison.compare import compare_in
from fda_core.comparison.comparison import Comparison
from fda_core.comparison.plan import evident_split_column, group_for_split, plan_rows, prepare
from fda_core.comparison.splits import NO_SPLIT, picked_rows, sides_of
from fda_core.comparison.study import Study
from fda_core.methods import COMMITTEE
from fda_core.notes.batches import batches_chosen, identity_batches_chosen, identity_ignores_batches
from fda_core.notes.note import Note, with_code
from fda_core.notes.phrases import quoted
from fda_core.preprocessing import EPO, Chain, Step
from fda_core.project.recipe import Recipe
from fda_core.project.runs import ComparisonRun, Made, Result, ResultKey, Run, StudyRun
from fda_core.project.studies import Studies
from fda_core.samples.batches import Batching
from fda_core.samples.group_rules import BY_RUNS, NO_GROUPS
from fda_core.samples.grouping import Grouping, group_one_class, group_spectra, with_order_kept
from fda_core.samples.labels import label_conflicts, plain_label, read_labels
from fda_core.samples.names import rows_named
from fda_core.spectra import Spectra

Judge: TypeAlias = Callable[[StudyRun[Comparison]], Result[Comparison]]


class Fitted(NamedTuple):
    calibration: TargetCalibration
    source: Made  # a `Result`, where the method was judged beside the baseline


class FittingRun(Run):
    """A run that makes the calibration of one target."""

    @abstractmethod
    def fit(self, studies: Studies, judge: Judge, n_jobs: int) -> Fitted:
        """Do the work. `judge` does any run on a study that is a part of it."""

    def require_usable(self, studies: Studies) -> None:
        """Meet any mistake in the choices, before anything is fitted."""


class CalibrationRun(ComparisonRun, FittingRun):
    """Judges a method beside the baseline, on the rows that it is to be fitted on, and keeps its model."""

    kind = "calibration"

    @property
    def method(self) -> str:
        return self.recipe.calibration_method or COMMITTEE

    @property
    def rows_recipe(self) -> Recipe:
        return self.recipe if self.recipe.fit_on == "training" else self.recipe.changed(split=NO_SPLIT)

    def depends_on(self) -> object:
        return self.method, self.recipe.estimator(self.method), self.recipe.preprocess, self.recipe.keep_spectra

    def compute(
        self, study: Study, n_jobs: int = 1, on_update: Callable[[Comparison], None] | None = None
    ) -> Comparison:
        baseline = study.task.baseline  # with none of the recipe's settings, on which the calibration does not depend
        methods = {baseline: baseline, self.method: self.recipe.estimator(self.method)}
        return compare_in(study, methods, self.recipe.preprocess, n_jobs=n_jobs)

    def under(self, recipe: Recipe) -> Self:
        """Keep the target, the method and the choice of rows, which make it this calibration and not another."""
        target = self.recipe.target_in_focus
        own = {"calibration_method": self.recipe.calibration_method, "fit_on": self.recipe.fit_on}
        return replace(self, recipe=recipe.changed(focus=target if target in recipe.targets else None, **own))

    def require_usable(self, studies: Studies) -> None:
        studies.study(self.rows_recipe)

    def fit(self, studies: Studies, judge: Judge, n_jobs: int) -> Fitted:
        with share(0, JUDGING_SHARE):
            judged = judge(self)
        study, keep_spectra = judged.value.study, self.recipe.keep_spectra
        with share(JUDGING_SHARE, 1):
            calibration = calibrate_in(study, self.method, keep_spectra=keep_spectra, warn=False, n_jobs=n_jobs)
        return Fitted(self.recipe.annotated(calibration, study.target), judged)


class CalibrationAloneRun(CalibrationRun):
    """Fits no baseline beside the method, where no report will show the two."""

    def fit(self, studies: Studies, judge: Judge, n_jobs: int) -> Fitted:
        recipe, study = studies.filled_in(self.recipe), studies.study(self.rows_recipe)
        method, keep_spectra = recipe.estimator(self.method), recipe.keep_spectra
        fitted = calibrate_in(study, method, recipe.preprocess, keep_spectra=keep_spectra, warn=False, n_jobs=n_jobs)
        return Fitted(recipe.annotated(fitted, study.target), Made(self, self.key(studies)))


def filter_design_run(recipe: Recipe) -> CalibrationRun:
    """The calibration of "filters" on the calibration set, where its centres are those that `FilterCurveRun` lists."""
    return CalibrationRun(recipe.changed(methods=None, calibration_method="filters", fit_on="training"))


class GenuineSamples(NamedTuple):
    """What an identity is learnt from."""

    spectra: Spectra
    labels: np.ndarray | None  # equal for the scans of one sample
    groups: str | None  # what marks those
    batching: Batching | None  # the batches that the limit comes from
    decisions: tuple[Note, ...]
    name: str | None  # the class as its column spells it; None where all spectra are genuine


@dataclass(frozen=True)
class IdentityRun(FittingRun):
    """Learns the recipe's `genuine` class, or else all spectra. Test rows of a column, or picked, stay out."""

    n_components: int | None = None

    kind = "identity"

    def under(self, recipe: Recipe) -> Self:
        """Keep the genuine class, which makes it this identity and not another."""
        target = recipe.target if self.recipe.genuine is None else self.recipe.target_in_focus
        return replace(self, recipe=recipe.changed(target=target, genuine=self.recipe.genuine))

    def _of_all_spectra(self, studies: Studies) -> Grouping:
        """Group the spectra as a comparison would, which has the reference values to go by."""
        choices = studies.targets_of(self.recipe), self.recipe.groups, self.recipe.split
        return studies.once(["grouping", choices], lambda: group_for_split(studies.spectra, *choices))

    def _with_groups(self, studies: Studies) -> tuple[Spectra, str | None]:
        """Give the spectra, ready to have rows taken out, and what is known of their groups before that."""
        groups = self.recipe.groups
        if groups is None and self.recipe.genuine is None and self._of_all_spectra(studies).by == BY_RUNS:
            groups = BY_RUNS
        return with_order_kept(studies.spectra, studies.targets_of(self.recipe), groups), groups

    def _rows(self, studies: Studies) -> tuple[Mask, str | None]:
        """Mark the spectra to learn from, and give the name of their class."""
        recipe, spectra = self.recipe, studies.spectra
        wanted = ~rows_named(spectra, recipe.excluded)
        split = evident_split_column(spectra) if recipe.split is None else recipe.split
        if isinstance(split, str) and split in spectra.samples:
            wanted &= sides_of(spectra.samples[split])[0]
        elif isinstance(split, tuple):
            group_ids = self._of_all_spectra(studies).ids
            wanted &= ~np.isin(group_ids, group_ids[picked_rows(spectra, split)])
        name = None
        if recipe.genuine is not None:
            name, is_genuine = _genuine_rows(spectra, studies.target_of(self.recipe), recipe.genuine)
            wanted &= is_genuine
        if not wanted.any():
            raise DataError(
                "No genuine spectrum is left to learn from. Choose another class or split, or put some back."
            )
        return wanted, name

    def spectra_to_learn(self, studies: Studies) -> Spectra:
        return studies.spectra[self._rows(studies)[0]]

    def key(self, studies: Studies) -> ResultKey:
        recipe = self.recipe
        wanted, name = self._rows(studies)

        def rows_key() -> Hashable:
            genuine = self._genuine(studies)
            return key_of([wanted, name, genuine.labels, genuine.groups, genuine.batching, recipe.average])

        rows = studies.once([wanted, name, recipe.target, recipe.groups, recipe.batches, recipe.average], rows_key)
        fit = [self.kind, identity_steps(recipe.preprocess, None), self.n_components, recipe.random_state]
        return ResultKey(studies.spectra_key, rows, key_of(fit))

    def _genuine(self, studies: Studies) -> GenuineSamples:
        recipe = self.recipe
        wanted, name = self._rows(studies)
        spectra, known_groups = self._with_groups(studies)
        scans = spectra[wanted]
        plan, decisions = plan_rows(
            scans, (), groups=known_groups, split=NO_SPLIT, average=recipe.average, batches=recipe.batches
        )
        prepared = prepare(scans, plan)
        grouping = group_one_class(prepared.grouping, known_groups)
        groups = None if grouping.by == NO_GROUPS else str(grouping.by)
        batching = prepared.batching and batches_to_hold_out(prepared.batching, grouping.ids)
        notes = [each for each in decisions if each not in with_code(decisions, batches_chosen)]  # it tells of errors
        if prepared.batching and not batching:
            notes.append(identity_ignores_batches(plan.batches, prepared.batching.noun))
        elif batching and recipe.batches is None:
            notes.append(identity_batches_chosen(plan.batches))
        return GenuineSamples(grouping.spectra, grouping.labels, groups, batching, tuple(notes), name)

    def _conflicts(self, studies: Studies) -> list[Note]:
        """Name the samples whose scans differ in class, since only those labelled as genuine are learnt from."""
        if self.recipe.genuine is None:
            return []
        spectra, groups = self._with_groups(studies)
        spectra = spectra[~rows_named(spectra, self.recipe.excluded)]
        target = str(studies.target_of(self.recipe))
        grouping = group_spectra(spectra, (), groups, other_uses=[target])
        return label_conflicts(spectra.column(target), grouping.ids)

    def fit(self, studies: Studies, judge: Judge, n_jobs: int) -> Fitted:
        recipe, genuine = self.recipe, self._genuine(studies)
        identity = identity_of(
            genuine.spectra, genuine.labels, genuine.batching, recipe.preprocess, self.n_components, recipe.random_state
        )
        record = replace(
            identity.record,
            groups=genuine.groups,
            left_out={each: recipe.reasons.get(each, "") for each in recipe.excluded},
            notes=(*genuine.decisions, *self._conflicts(studies), *identity.record.notes),
        )
        identity = replace(identity, record=record)
        if genuine.name is not None:
            identity = replace(identity, target=str(studies.target_of(self.recipe)), genuine=genuine.name)
        return Fitted(identity, Made(self, self.key(studies)))

    @classmethod
    def source_of(cls, identity: Identity, studies: Studies, recipe: Recipe) -> Made | None:
        """Find what made an identity, if this recipe would make it again from these spectra. Nothing is fitted.

        A project file does not hold the run, so the identity's fingerprints and record have to tell.
        """
        record = identity.record
        own = {"target": identity.target, "genuine": identity.genuine} if identity.target else {"genuine": None}
        run = cls(recipe.changed(**own), len(identity.subspace.loadings) if record.set_by_hand else None)
        try:
            key = run.key(studies)
        except DataError:
            return None
        is_same = studies.once([key, record, identity.mean_spectrum], lambda: run._would_make(identity, studies))
        return Made(run, key) if is_same else None

    def _would_make(self, identity: Identity, studies: Studies) -> bool:
        record, genuine = identity.record, self._genuine(studies)
        spectra = genuine.spectra
        steps = identity_steps(self.recipe.preprocess, spectra.quantity)
        return bool(
            np.array_equal(spectra.wavelengths, identity.wavelengths)
            and (len(spectra), genuine.groups, self.recipe.random_state)
            == (record.training_rows, record.groups, record.random_state)
            and (genuine.batching and genuine.batching.by) == (record.batches and record.batches.by)
            and _settings(steps) == _settings(identity.subspace.chain.steps_)
            and identity.fingerprints.matches(spectra.values, identity.needed_points).all()
            and _remove_the_same(steps, spectra, identity.subspace.chain)
        )


def _settings(steps: Sequence[Step]) -> Hashable:
    """Key the settings that an identity's file holds, which lack the differences of EPO."""
    return key_of([(type(step), step.settings() | {"differences": None}) for step in steps])


def _remove_the_same(steps: Sequence[Step], spectra: Spectra, chain: Chain) -> bool:
    """Whether each EPO among the steps, fitted on these spectra, finds the directions that it has in the chain."""
    if not any(isinstance(step, EPO) for step in steps):
        return True
    try:
        again = Chain(steps, wavelengths=spectra.wavelengths).fit(spectra.values)
    except DataError:
        return False
    pairs = zip(again.steps_, chain.steps_, strict=True)
    return all(np.allclose(new.apply(old.directions_), 0) for new, old in pairs if isinstance(old, EPO))


def _genuine_rows(spectra: Spectra, target: str | None, genuine: str) -> tuple[str, Mask]:
    """The class as the column spells it, and its rows."""
    if target is None:
        raise DataError(f"No column is named in which to look for {genuine!r}. Give it as the target.")
    labels = read_labels(spectra.column(target))
    for code, name in enumerate(labels.classes):
        if plain_label(name) == plain_label(genuine):
            return name, np.equal(labels.codes, code)
    raise DataError(f"The column {target!r} has no class {genuine!r}. Choose one of {quoted(labels.classes, 10)}.")
