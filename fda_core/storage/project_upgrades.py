"""From the document of an earlier project file to that of the current version."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from fda_core._base.checks import whole_rows
from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core.comparison.compare import by_name
from fda_core.comparison.pretreated import steps_of_method
from fda_core.methods import Method
from fda_core.preprocessing import Chain, Despike, Preprocess, candidate_steps, for_quantity
from fda_core.preprocessing.candidates import FEWEST_POINTS
from fda_core.preprocessing.chain import points_needed
from fda_core.project.fitting_runs import CalibrationRun
from fda_core.project.recipe import Recipe
from fda_core.project.runs import ComparisonRun, StudyRun
from fda_core.samples.batches import NO_BATCHES, batch_choices
from fda_core.spectra import Spectra
from fda_core.storage.archive import Contents, plain
from fda_core.storage.calibration_file import to_version_3
from fda_core.storage.plain import copy_as
from fda_core.storage.recipes import recipe_from_stored
from fda_core.storage.results import RUNS
from fda_core.storage.schemas import project_v1, project_v2
from fda_core.storage.schemas.arrays import ArrayReader
from fda_core.storage.spectra import spectra_from_stored
from fda_core.storage.step_upgrades import with_present_steps


def upgrade(contents: Contents) -> project_v2.Document:
    """Check a file's document against the schema of its version, and give it in the current one."""
    body = contents.body
    if contents.version < 2:
        body = plain(_ToVersion2(msgspec.convert(body, project_v1.Document), contents.arrays).document())
    return msgspec.convert(body, project_v2.Document)


class _ToVersion2:
    """The upgrade of one document. Its parts get their new fields here, and their new types when it is read again."""

    def __init__(self, old: project_v1.Document, arrays: ArrayReader) -> None:
        self._old = old
        self._arrays = arrays
        self._despiked_otherwise: dict[Hashable, bool] = {}

    def document(self) -> project_v2.Document:
        old = self._old
        # Batches that were found now would put all the work out of date.
        has_work = old.results or old.unfinished or old.calibrations
        would_find_batches = has_work and batch_choices(spectra_from_stored(old.spectra[0], self._arrays))
        return copy_as(
            project_v2.Document,
            old,
            recipe=_recipe(old.recipe, NO_BATCHES if would_find_batches else None),
            results=tuple(self._result(each, _kind_of_run(each.value)) for each in old.results),
            unfinished=old.unfinished and self._result(old.unfinished, ComparisonRun),
            calibrations=tuple(map(self._calibration, old.calibrations)),
        )

    def _calibration(self, old: project_v1.KeptCalibration) -> project_v2.KeptCalibration:
        validations = tuple(self._result(each, CalibrationRun) for each in old.validations)
        return project_v2.KeptCalibration(old.name, old.data_name, to_version_3(old.calibration), validations)

    def _result(self, old: project_v1.Result, kind: type[StudyRun[Any]]) -> project_v2.Result:
        stored = _recipe(old.recipe, NO_BATCHES)
        run = kind(recipe_from_stored(stored, self._arrays))
        choices = [run.recipe.preprocess, *_own_preprocessing(run.recipe)]
        is_despiked_alike = not any(self._is_despiked_otherwise(old.spectra, each) for each in choices)
        return copy_as(
            project_v2.Result,
            old,
            recipe=stored,
            value=with_present_steps(old.value, spare_counts=is_despiked_alike),
            is_repeatable=is_despiked_alike and not _was_treated_otherwise(run),
        )

    def _is_despiked_otherwise(self, position: int, preprocess: Preprocess) -> bool:
        key = position, key_of(preprocess)
        if key not in self._despiked_otherwise:
            spectra = spectra_from_stored(self._old.spectra[position], self._arrays)
            self._despiked_otherwise[key] = _counts_matter(spectra, preprocess)
        return self._despiked_otherwise[key]


def _kind_of_run(value: project_v1.Value) -> type[StudyRun[Any]]:
    return next(run for schema, run in RUNS.items() if issubclass(schema, type(value)))


def _recipe(old: project_v1.Recipe, batches: str | None) -> project_v2.Recipe:
    """Version 1 had one level for intervals and identities, and nothing of batches, shuffles or Explore."""
    explored = {"explored_steps": None, "explored_column": None, "explored_components": (1, 2)}
    return copy_as(
        project_v2.Recipe,
        with_present_steps(old, spare_counts=True),
        batches=batches,
        next_batch=False,
        rounds=99,
        identity_level=old.level,
        **explored,
    )


def _own_preprocessing(recipe: Recipe) -> list[Preprocess]:
    return [each.preprocess for each in by_name(recipe.methods).values() if isinstance(each, Method)]


def _was_treated_otherwise(run: StudyRun[Any]) -> bool:
    """In version 1, a basis set by hand switched the pretreatment off, and configured methods skipped fixed steps."""
    recipe = run.recipe
    without_basis = replace(run, recipe=recipe.changed(splines=None, kernels=None))
    if recipe.chooses_pretreatment and key_of(run.depends_on()) != key_of(without_basis.depends_on()):
        return True
    return any(key_of(steps_of_method(own, recipe.preprocess)) != key_of(own) for own in _own_preprocessing(recipe))


def _counts_matter(spectra: Spectra, preprocess: Preprocess) -> bool:
    """Whether spike removal, asked for or tried by "auto", changed other points in version 1 than it does now."""
    steps, *others = candidate_steps(for_quantity(preprocess, spectra.quantity))
    if not any(isinstance(step, Despike) for step in steps):
        if not others or len(spectra.wavelengths) < FEWEST_POINTS:
            return False
        steps.append(Despike())
    earlier = [step.unfitted().set_params(spare_counts=False) if isinstance(step, Despike) else step for step in steps]
    X = spectra.values[whole_rows(spectra.values[:, points_needed(preprocess, spectra.wavelengths)])]
    try:
        now, then = (Chain(each, wavelengths=spectra.wavelengths).fit_transform(X) for each in (steps, earlier))
    except DataError:  # a step refuses a spectrum that was left out, so the spectra are judged as measured
        return not isinstance(preprocess, Despike) and _counts_matter(spectra, Despike())
    return not np.array_equal(now, then)
