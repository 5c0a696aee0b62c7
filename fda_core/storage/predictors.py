"""Predictors to and from their schema, with the shape of every array checked."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core.models.formulas import Formula, GaussianSum, Linear, TanhSum
from fda_core.models.predictor import ClassPredictor, Member, Predictor, TargetScale
from fda_core.preprocessing import Chain
from fda_core.storage.plain import copy_as, store_as
from fda_core.storage.schemas import parts, project_v2
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.schemas.schema import ArrayRef, require
from fda_core.storage.steps import chains_from_stored, chains_to_stored

FORMULA_SCHEMAS: dict[type, type[parts.Formula]] = {
    Linear: parts.Linear,
    GaussianSum: parts.GaussianSum,
    TanhSum: parts.TanhSum,
}
MAX_TERMS = 50_000  # in one formula; it bounds the memory of a prediction


def predictor_to_stored(predictor: Predictor, arrays: ArrayWriter) -> project_v2.Predictor:
    """A predictor with its fitted chains. The caller stores the axis, which must ascend.

    A predictor that holds code of the user's own is a `DataError`.
    """
    if not predictor.members:
        raise DataError("The model is not one of FDA Core's, and a saved file holds no code. Use a named method.")
    chains = list(dict.fromkeys(member.chain for member in predictor.members))
    return project_v2.Predictor(
        chains=chains_to_stored(chains, arrays),
        members=members_to_stored(predictor, chains, arrays),
        scale=scale_to_stored(predictor.scale),
        classes=predictor.classes if isinstance(predictor, ClassPredictor) else None,
    )


def predictor_from_stored(stored: project_v2.Predictor, axis: Floats, arrays: ArrayReader) -> Predictor:
    """The predictor, for spectra on the ascending `axis` that it was fitted on."""
    chains = chains_from_stored(stored.chains, axis, arrays)
    if stored.classes:
        return class_members_from_stored(stored.members, stored.classes, chains, arrays)
    return members_from_stored(stored.members, stored.scale, chains, arrays)


def members_to_stored(predictor: Predictor, chains: Sequence[Chain], arrays: ArrayWriter) -> tuple[parts.Member, ...]:
    """The predictor's members, each with the position of its chain in `chains`."""
    return tuple(
        store_as(
            parts.Member,
            member,
            arrays,
            chain=chains.index(member.chain),
            formula=_formula_to_stored(member.formula, arrays),
            weight=float(member.weight),
        )
        for member in predictor.members
    )


def scale_to_stored(scale: TargetScale) -> parts.TargetScale:
    return copy_as(parts.TargetScale, scale)


def members_from_stored(
    stored: Sequence[parts.Member], scale: parts.TargetScale, chains: Sequence[Chain], arrays: ArrayReader
) -> Predictor:
    """The predictor that these members make up."""
    require(stored, "it holds no model")
    return Predictor(
        members=tuple(_member(member, chains, arrays) for member in stored), scale=copy_as(TargetScale, scale)
    )


def class_members_from_stored(
    stored: Sequence[parts.Member], classes: tuple[str, ...], chains: Sequence[Chain], arrays: ArrayReader
) -> ClassPredictor:
    require(stored, "it holds no model")
    require(len(set(classes)) == len(classes), "it names a class twice")
    return ClassPredictor(tuple(_member(member, chains, arrays, (len(classes),)) for member in stored), classes)


def chain_at(position: int, chains: Sequence[Chain]) -> Chain:
    require(position < len(chains), "it refers to preprocessing that it does not hold")
    return chains[position]


def _member(
    stored: parts.Member, chains: Sequence[Chain], arrays: ArrayReader, outputs: tuple[int, ...] = ()
) -> Member:
    chain = chain_at(stored.chain, chains)
    points = len(chain.wavelengths_)
    projection = None if stored.projection is None else arrays.shaped(stored.projection, None, points)
    variables = points if projection is None else len(projection)
    formula = _formula(stored.formula, variables, outputs, arrays)
    sources = None if stored.sources is None else arrays.shaped(stored.sources, None, points)
    return Member(chain=chain, projection=projection, formula=formula, weight=stored.weight, sources=sources)


def _formula_to_stored(formula: Formula, arrays: ArrayWriter) -> parts.Formula:
    intercept = tuple(np.ravel(formula.intercept).tolist()) if np.ndim(formula.intercept) else float(formula.intercept)
    return store_as(FORMULA_SCHEMAS[type(formula)], formula, arrays, intercept=intercept)


def _formula(stored: parts.Formula, variables: int, outputs: tuple[int, ...], arrays: ArrayReader) -> Formula:
    """Rebuild a stored formula, and check the shapes of its arrays. `outputs` is the shape of one prediction."""
    require(np.shape(stored.intercept) == outputs, "a formula has the wrong number of outputs")
    intercept: Any = np.array(stored.intercept) if outputs else stored.intercept
    coef = arrays.shaped(stored.coef, variables, *outputs)
    match stored:
        case parts.Linear():
            return Linear(intercept=intercept, coef=coef)
        case parts.GaussianSum():
            weights = _weights(stored.weights, outputs, arrays)
            return GaussianSum(
                intercept=intercept,
                coef=coef,
                scales=arrays.shaped(stored.scales, variables),
                centers=arrays.shaped(stored.centers, len(weights), variables),
                weights=weights,
            )
        case parts.TanhSum():
            weights = _weights(stored.weights, outputs, arrays)
            return TanhSum(
                intercept=intercept,
                coef=coef,
                directions=arrays.shaped(stored.directions, len(weights), variables),
                biases=arrays.shaped(stored.biases, len(weights)),
                weights=weights,
            )


def _weights(reference: ArrayRef, outputs: tuple[int, ...], arrays: ArrayReader) -> Floats:
    weights = arrays.shaped(reference, None, *outputs)
    require(len(weights) <= MAX_TERMS, f"a formula has more than {MAX_TERMS:,} terms")
    return weights
