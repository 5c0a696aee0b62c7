"""Fitted methods to and from their schema, with every shape and position checked."""

from sklearn.base import BaseEstimator

from fda_core._base.arrays import Ints
from fda_core.comparison.study import Study
from fda_core.methods import Method
from fda_core.methods.result import (
    BasisPart,
    CommitteeMember,
    ComponentPart,
    MethodResult,
    Scaling,
    Search,
    SearchStep,
    SelectionPart,
)
from fda_core.storage.epo import return_differences
from fda_core.storage.plain import copy_as, notes_from_stored, notes_to_stored, store_as
from fda_core.storage.predictors import predictor_from_stored, predictor_to_stored
from fda_core.storage.recipes import method_from_stored, method_to_stored
from fda_core.storage.schemas import project_v1 as schema
from fda_core.storage.schemas import project_v2
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.schemas.parts import number_from_stored, number_to_stored
from fda_core.storage.schemas.schema import ArrayRef, require


def positions(reference: ArrayRef, count: int, arrays: ArrayReader) -> Ints:
    """Positions among `count` things."""
    values = arrays.ints(reference, ndim=1)
    require(((values >= 0) & (values < count)).all(), f"{reference.array} points past the end of a list")
    return values


def fitted_to_stored(model: BaseEstimator, arrays: ArrayWriter) -> project_v2.FittedMethod:
    method = method_to_stored(model, arrays)
    result: MethodResult = model.result_
    return store_as(
        project_v2.FittedMethod,
        result,
        arrays,
        method=method,
        predictor=predictor_to_stored(result.predictor, arrays),
        notes=notes_to_stored(result.notes),
        basis=store_as(schema.Basis, result.basis, arrays) if result.basis else None,
        selection=_selection_to_stored(result.selection, arrays) if result.selection else None,
        committee=tuple(
            copy_as(schema.CommitteeMember, each, cv_rmse=number_to_stored(each.cv_rmse)) for each in result.committee
        ),
        components=store_as(project_v2.Components, result.components, arrays) if result.components else None,
    )


def fitted_from_stored(stored: project_v2.FittedMethod, study: Study, arrays: ArrayReader) -> Method:
    """The method as it was fitted on this study's calibration set."""
    method = method_from_stored(stored.method, arrays)
    axis = study.spectra.wavelengths
    predictor = predictor_from_stored(stored.predictor, axis, arrays)
    for member in predictor.members:
        return_differences(member.chain, method.preprocess)
    classes = stored.predictor.classes or ()
    is_of_task = stored.method.is_classifier == bool(classes) == study.plan.as_classes
    require(is_of_task and set(classes) <= set(study.task.classes), "a method predicts another kind of target")
    points = len(predictor.members[0].chain.wavelengths_)
    basis = _basis(stored.basis, points, arrays) if stored.basis else None
    require(bool(stored.selection) == method.selects, "a method's selection is missing or out of place")
    result = MethodResult(
        name=method.name,
        title=method.title,
        predictor=predictor,
        summary=stored.summary,
        n_variables=stored.n_variables,
        importance=arrays.shaped(stored.importance, len(axis)),
        notes=notes_from_stored(stored.notes),
        set_aside=positions(stored.set_aside, len(study.rows.train), arrays),
        basis=basis,
        selection=_selection(stored.selection, basis.size if basis else points, arrays) if stored.selection else None,
        committee=tuple(copy_as(CommitteeMember, each, cv_rmse=float(each.cv_rmse)) for each in stored.committee),
        components=_components(stored.components, points, arrays) if stored.components else None,
    )
    return method.restore(result)


def _basis(stored: schema.Basis, points: int, arrays: ArrayReader) -> BasisPart:
    projection = arrays.shaped(stored.projection, None, points)
    size = len(projection)
    return BasisPart(
        projection=projection,
        order=stored.order,
        centers=arrays.shaped(stored.centers, size) if stored.centers else None,
        functions=arrays.shaped(stored.functions, size, points) if stored.functions else None,
    )


def _selection_to_stored(selection: SelectionPart, arrays: ArrayWriter) -> schema.Selected:
    search = None
    if selection.search:
        search = schema.Search(tuple(_step_to_stored(step) for step in selection.search.steps), selection.search.taken)
    scaling = None
    if found := selection.scaling:
        scaling = store_as(schema.Scaling, found, arrays, unscaled_delta=number_to_stored(found.unscaled_delta))
    return schema.Selected(arrays.add(selection.selected), search, scaling)


def _selection(stored: schema.Selected, size: int, arrays: ArrayReader) -> SelectionPart:
    search = None
    if stored.search:
        require(stored.search.taken < len(stored.search.steps), "a search ends past its last step")
        search = Search(tuple(_step(step, size) for step in stored.search.steps), stored.search.taken)
    scaling = None
    if found := stored.scaling:
        scaling = Scaling(
            scalars=arrays.shaped(found.scalars, size),
            unscaled_delta=number_from_stored(found.unscaled_delta),
            path=arrays.floats(found.path, ndim=1),
        )
    return SelectionPart(positions(stored.selected, size, arrays), search, scaling)


def _step_to_stored(step: SearchStep) -> schema.SearchStep:
    return schema.SearchStep(
        action="add" if step.action == "add" else "drop",
        variable=step.variable,
        subset=tuple(step.subset),
        information=None if step.information is None else number_to_stored(step.information),
        error=None if step.error is None else number_to_stored(step.error),
    )


def _step(stored: schema.SearchStep, size: int) -> SearchStep:
    require(max((stored.variable, *stored.subset)) < size, "a search names a coefficient that its basis lacks")
    return SearchStep(
        action=stored.action,
        variable=stored.variable,
        subset=stored.subset,
        information=None if stored.information is None else number_from_stored(stored.information),
        error=None if stored.error is None else number_from_stored(stored.error),
    )


def _components(stored: project_v2.Components, points: int, arrays: ArrayReader) -> ComponentPart:
    loadings = arrays.shaped(stored.loadings, None, points)
    require(bool(stored.mean) == bool(stored.rotations), "a method has only half of what gives its scores")
    return ComponentPart(
        errors=arrays.floats(stored.errors, ndim=1),
        loadings=loadings,
        importance=arrays.shaped(stored.importance, points),
        vip=arrays.shaped(stored.vip, points) if stored.vip else None,
        mean=arrays.shaped(stored.mean, points) if stored.mean else None,
        rotations=arrays.shaped(stored.rotations, *loadings.shape) if stored.rotations else None,
    )
