"""Results to and from their schema. The rows and predictions are stored, so nothing is divided or fitted again."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from fda_core._base.errors import DataError
from fda_core.comparison.compare import kind_of_comparison
from fda_core.comparison.comparison import Comparison
from fda_core.comparison.evaluation import Evaluation
from fda_core.comparison.filter_design import FilterPoint, filter_table
from fda_core.comparison.learning import Forecast, LearningCurve
from fda_core.comparison.permutation import PermutationTest
from fda_core.comparison.plan import RowPlan
from fda_core.comparison.rows import Rows
from fda_core.comparison.selections import CurvePoint, curve_table, frequency_series
from fda_core.comparison.study import Study
from fda_core.project.runs import (
    BandCurve,
    BandCurveRun,
    ComparisonRun,
    FilterCurve,
    FilterCurveRun,
    LearningCurveRun,
    PermutationRun,
    Result,
    ResultKey,
    Selection,
    SelectionRun,
    Stability,
    StabilityRun,
    StudyRun,
)
from fda_core.project.studies import Studies
from fda_core.storage.methods import fitted_from_stored, fitted_to_stored, positions
from fda_core.storage.plain import Copy, copy_as, notes_from_stored, notes_to_stored, store_as
from fda_core.storage.recipes import recipe_from_stored, recipe_to_stored
from fda_core.storage.schemas import project_v1 as schema
from fda_core.storage.schemas import project_v2
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.schemas.parts import number_from_stored, number_to_stored
from fda_core.storage.schemas.schema import Damage, require
from fda_core.storage.spectra import origin_from_stored, origin_to_stored

Value: TypeAlias = Comparison | Selection | Stability | BandCurve | FilterCurve | LearningCurve | PermutationTest
NOT_REPEATABLE = "computed otherwise"  # in a key, which then equals that of no run
RUNS: dict[type[project_v2.Value], type[StudyRun[Any]]] = {
    project_v2.Comparison: ComparisonRun,
    project_v2.Selection: SelectionRun,
    project_v2.Stability: StabilityRun,
    project_v2.LearningCurve: LearningCurveRun,
    project_v2.PermutationTest: PermutationRun,
    schema.BandCurve: BandCurveRun,
    schema.FilterCurve: FilterCurveRun,
}


def result_to_stored(result: Result[Any], spectra: int, arrays: ArrayWriter) -> project_v2.Result:
    """Return a result in the form in which it is saved. `spectra` is the position of its spectra in the file."""
    return project_v2.Result(
        spectra=spectra,
        origin=origin_to_stored(result.origin),
        recipe=recipe_to_stored(result.run.recipe, arrays),
        is_repeatable=result.key.run != NOT_REPEATABLE,
        decisions=notes_to_stored(result.study.decisions),
        rows=store_as(schema.Rows, result.study.rows, arrays, notes=notes_to_stored(result.study.rows.notes)),
        value=_value_to_stored(result.value, arrays),
    )


def result_from_stored(
    stored: project_v2.Result, studies: Studies, arrays: ArrayReader, kind: type[StudyRun[Any]] | None = None
) -> Result[Any]:
    """The result, on the spectra of these `studies`. Its `kind` of run follows from its value unless it is given."""
    run = (kind or RUNS[type(stored.value)])(recipe_from_stored(stored.recipe, arrays))
    target, plan, _ = studies.plan(run.rows_recipe)
    require(target is not None, "a result has no target")
    assert target is not None
    rows = _rows(stored.rows, arrays)

    def made_under(plan: RowPlan, key: ResultKey) -> Result[Any]:
        study = Study.of_plan(studies.spectra, target, plan, notes_from_stored(stored.decisions), rows)
        require(len(rows.group_ids) == len(study.spectra), "a result was made from other spectra")
        return Result(run, key, study, origin_from_stored(stored.origin), _value(stored.value, study, arrays))

    key = run.key(studies) if stored.is_repeatable else run.key(studies)._replace(run=NOT_REPEATABLE)
    if not plan.average:
        return made_under(plan, key)
    # The file does not say which scans were averaged, and 0.2.0 grouped some otherwise. Such a result is out of date.
    with suppress(Damage, DataError, IndexError):
        if _fits_its_spectra(result := made_under(plan, key)):
            return result
    first_plan = replace(plan, as_first_saved=True)
    return made_under(first_plan, key._replace(rows=(target, first_plan)))


def _fits_its_spectra(result: Result[Any]) -> bool:
    """Tell whether a result's models give, for its calibration set, the predictions that it holds."""
    X, task = result.study.training.spectra(), result.study.task
    baselines = [comparison.baseline for comparison in result.run.comparisons_in(result.value)]
    return all(np.allclose(task.predictions(each.model, X), each.fitted, rtol=1e-4) for each in baselines)


def _rows(stored: schema.Rows, arrays: ArrayReader) -> Rows:
    group_ids = arrays.ints(stored.group_ids, ndim=1)
    count = len(group_ids)
    train = positions(stored.train, count, arrays)
    fold = positions(stored.fold, min(len(train), schema.MAX_FOLDS), arrays)
    require(0 < len(fold) == len(train), "its folds do not match its calibration set")
    require(((group_ids >= -1) & (group_ids < 2 * count)).all(), "its groups are numbered wrongly")
    return Rows(
        train=train,
        test=positions(stored.test, count, arrays),
        fold=fold,
        group_ids=group_ids,
        excluded=positions(stored.excluded, count, arrays),
        test_copies=positions(stored.test_copies, count, arrays),
        description=stored.description,
        notes=notes_from_stored(stored.notes),
    )


def _value_to_stored(value: Value, arrays: ArrayWriter) -> project_v2.Value:
    match value:
        case Comparison():
            return _comparison_to_stored(value, arrays)
        case Selection():
            return project_v2.Selection(
                value.name,
                _comparison_to_stored(value.comparison, arrays),
                tuple(map(tuple, value.fold_bands)),
                _evaluation_to_stored(value.on_bands, arrays) if value.on_bands else None,
            )
        case Stability():
            return project_v2.Stability(arrays.add(value.frequency.to_numpy()), fitted_to_stored(value.plsr, arrays))
        case LearningCurve():
            forecast, warnings = arrays.add(np.array(value.forecast)), notes_to_stored(value.warnings)
            return store_as(project_v2.LearningCurve, value, arrays, forecast=forecast, warnings=warnings)
        case PermutationTest():
            return store_as(project_v2.PermutationTest, value, arrays)
        case BandCurve():
            points = tuple(_point_to_stored(schema.CurvePoint, CurvePoint(*row)) for row in value.table.itertuples())
            return schema.BandCurve(points, number_to_stored(value.plsr_rmse))
        case FilterCurve():
            designs = tuple(_point_to_stored(schema.FilterPoint, FilterPoint(*row)) for row in value.table.itertuples())
            return schema.FilterCurve(designs, number_to_stored(value.plsr_rmse))


def _value(stored: project_v2.Value, study: Study, arrays: ArrayReader) -> Value:
    match stored:
        case project_v2.Comparison():
            return _comparison(stored, study, arrays)
        case project_v2.Selection():
            comparison = _comparison(stored.comparison, study, arrays)
            result = comparison.results.get(stored.name)
            require(result is not None and result.selection is not None, "a selection holds no method that selects")
            on_bands = _evaluation(stored.on_bands, study, arrays) if stored.on_bands else None
            return Selection(stored.name, comparison, tuple(map(list, stored.fold_bands)), on_bands)
        case project_v2.Stability():
            axis = study.spectra.wavelengths
            frequency = frequency_series(arrays.shaped(stored.frequency, len(axis)), axis)
            return Stability(frequency, fitted_from_stored(stored.plsr, study, arrays))
        case project_v2.LearningCurve():
            samples = arrays.ints(stored.samples, ndim=1)
            require(len(samples) > 0, "a learning curve has no points")
            errors, forecast = arrays.shaped(stored.errors, len(samples), 3), arrays.shaped(stored.forecast, 3)
            warnings = notes_from_stored(stored.warnings)
            return LearningCurve(study, samples, errors, Forecast(*forecast.tolist()), stored.beats_guessing, warnings)
        case project_v2.PermutationTest():
            shuffled = arrays.floats(stored.shuffled, ndim=1)
            require(len(shuffled) > 0, "a permutation test has no rounds")
            return PermutationTest(study, stored.observed, shuffled)
        case schema.BandCurve():
            points = [
                _point(CurvePoint, each, n_bands=len(each.bands), bands=list(each.bands)) for each in stored.points
            ]
            return BandCurve(curve_table(points), number_from_stored(stored.plsr_rmse))
        case schema.FilterCurve():
            designs = [_point(FilterPoint, each, n_filters=len(each.centers)) for each in stored.points]
            return FilterCurve(filter_table(designs), number_from_stored(stored.plsr_rmse))


def _point_to_stored(kind: type[Copy], point: CurvePoint | FilterPoint) -> Copy:
    errors = {name: number_to_stored(value) for name, value in point._asdict().items() if name.startswith("cv_rmse")}
    return copy_as(kind, point, **errors)


def _point(kind: type[Copy], stored: schema.CurvePoint | schema.FilterPoint, **counted: object) -> Copy:
    errors = {name: float(getattr(stored, name)) for name in stored.__struct_fields__ if name.startswith("cv_rmse")}
    return copy_as(kind, stored, **errors, **counted)


def _comparison_to_stored(comparison: Comparison, arrays: ArrayWriter) -> project_v2.Comparison:
    evaluations = comparison.evaluations
    baseline_name = next((name for name, each in evaluations.items() if each is comparison.baseline), None)
    return project_v2.Comparison(
        evaluations=tuple(
            project_v2.NamedEvaluation(name, _evaluation_to_stored(each, arrays)) for name, each in evaluations.items()
        ),
        baseline=_evaluation_to_stored(comparison.baseline, arrays) if baseline_name is None else baseline_name,
        planned=comparison.planned,
        refit=notes_to_stored([comparison.refit])[0] if comparison.refit else None,
    )


def _comparison(stored: project_v2.Comparison, study: Study, arrays: ArrayReader) -> Comparison:
    evaluations = {each.name: _evaluation(each.evaluation, study, arrays) for each in stored.evaluations}
    require(evaluations.keys() <= set(stored.planned), "a comparison holds a method that was not asked for")
    if isinstance(stored.baseline, str):
        baseline = evaluations[stored.baseline]
    else:
        baseline = _evaluation(stored.baseline, study, arrays)
    refit = notes_from_stored([stored.refit])[0] if stored.refit else None
    return kind_of_comparison(study)(study.naming(evaluations), evaluations, baseline, stored.planned, refit)


def _evaluation_to_stored(evaluation: Evaluation, arrays: ArrayWriter) -> project_v2.Evaluation:
    across_batches = {part: arrays.add(predicted) for part, predicted in evaluation.across_batches.items()}
    model = fitted_to_stored(evaluation.model, arrays)
    return store_as(project_v2.Evaluation, evaluation, arrays, model=model, across_batches=across_batches)


def _evaluation(stored: project_v2.Evaluation, study: Study, arrays: ArrayReader) -> Evaluation:
    rows = study.rows
    outputs = [len(study.task.classes)] if study.plan.as_classes else []
    require(["cv", *stored.across_batches] == study.holdouts.parts, "its predictions do not match its batches")
    return Evaluation(
        model=fitted_from_stored(stored.model, study, arrays),
        fitted=arrays.shaped(stored.fitted, len(rows.train), *outputs),
        held_out=arrays.shaped(stored.held_out, len(rows.train), *outputs),
        test=arrays.shaped(stored.test, len(rows.test), *outputs),
        seconds=stored.seconds,
        across_batches={
            part: arrays.shaped(each, len(study.rows_of(part)), *outputs)
            for part, each in stored.across_batches.items()
        },
    )
