"""Recipes and unfitted methods, to and from their schemas."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from fda_core._base.errors import OwnCodeError
from fda_core.comparison.compare import Methods
from fda_core.comparison.splits import Split
from fda_core.methods import Classifier, Method, method_from, methods_for
from fda_core.preprocessing import EPO, Preprocess, Step
from fda_core.project.recipe import Recipe
from fda_core.storage.epo import epo_from_stored, epo_to_stored
from fda_core.storage.plain import copy_as
from fda_core.storage.schemas import calibration_v3, project_v2
from fda_core.storage.schemas import project_v1 as schema
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.spectra import argument_to_stored
from fda_core.storage.steps import step_from_stored, step_to_stored

BY_TARGET = ("units", "decimals", "limits")  # stored as pairs, since pandas lets a column be named by a number
SWITCHES = ("average", "next_batch", "as_classes", "keep_spectra")  # which may have been given as 0 or 1


def recipe_to_stored(recipe: Recipe, arrays: ArrayWriter) -> project_v2.Recipe:
    return copy_as(
        project_v2.Recipe,
        recipe,
        methods=_methods_to_stored(recipe.methods, arrays),
        preprocess=_preprocess_to_stored(recipe.preprocess, arrays),
        split=copy_as(schema.Split, recipe.split) if isinstance(recipe.split, Split) else recipe.split,
        settings={name: _settings_to_stored(pinned) for name, pinned in recipe.settings.items()},
        **{name: tuple(vars(recipe)[name].items()) for name in BY_TARGET},
        **{name: bool(vars(recipe)[name]) for name in SWITCHES},
    )


def recipe_from_stored(stored: project_v2.Recipe, arrays: ArrayReader) -> Recipe:
    return copy_as(
        Recipe,
        stored,
        methods=_methods(stored.methods, arrays),
        preprocess=_preprocess(stored.preprocess, arrays),
        split=copy_as(Split, stored.split) if isinstance(stored.split, schema.Split) else stored.split,
        **{name: dict(getattr(stored, name)) for name in BY_TARGET},
    )


def method_to_stored(method: BaseEstimator, arrays: ArrayWriter) -> project_v2.Method:
    if type(method) not in methods_for(isinstance(method, Classifier)).values():
        raise OwnCodeError(
            f"{type(method).__name__} is not one of FDA Core's methods, and a saved file holds no code. Use a named "
            "method, such as 'plsr'."
        )
    settings = method.get_params(deep=False)
    axis = settings.pop("wavelengths")
    return project_v2.Method(
        name=method.name,
        is_classifier=isinstance(method, Classifier),
        preprocess=_preprocess_to_stored(settings.pop("preprocess"), arrays),
        wavelengths=None if axis is None else arrays.add(np.asarray(axis, dtype=float)),
        settings=_settings_to_stored(settings),
    )


def method_from_stored(stored: project_v2.Method, arrays: ArrayReader) -> Method:
    axis = None if stored.wavelengths is None else arrays.floats(stored.wavelengths, ndim=1)
    return method_from(
        methods_for(stored.is_classifier), stored.name, axis, _preprocess(stored.preprocess, arrays), stored.settings
    )


def _settings_to_stored(settings: Mapping[str, Any]) -> dict[str, schema.Argument]:
    return {name: argument_to_stored(value) for name, value in settings.items()}


def _methods_to_stored(methods: Methods | None, arrays: ArrayWriter) -> tuple[project_v2.NamedMethod, ...] | None:
    if methods is None:
        return None
    pairs = methods.items() if isinstance(methods, Mapping) else [(None, method) for method in methods]
    return tuple(
        project_v2.NamedMethod(shown_as, method if isinstance(method, str) else method_to_stored(method, arrays))
        for shown_as, method in pairs
    )


def _methods(stored: tuple[project_v2.NamedMethod, ...] | None, arrays: ArrayReader) -> Methods | None:
    if stored is None:
        return None
    methods = [
        each.method if isinstance(each.method, str) else method_from_stored(each.method, arrays) for each in stored
    ]
    names = [each.shown_as for each in stored if each.shown_as is not None]
    return dict(zip(names, methods, strict=True)) if names else methods


def _preprocess_to_stored(preprocess: Preprocess, arrays: ArrayWriter) -> project_v2.Preprocess:
    def stored(part: str | Step) -> str | calibration_v3.Step:
        if isinstance(part, str):
            return part
        return epo_to_stored(part, arrays) if type(part) is EPO else step_to_stored(part)

    return stored(preprocess) if isinstance(preprocess, str | Step) else tuple(map(stored, preprocess))


def _preprocess(stored: project_v2.Preprocess, arrays: ArrayReader) -> Preprocess:
    def restored(part: str | calibration_v3.Step) -> str | Step:
        if isinstance(part, str):
            return part
        return epo_from_stored(part, arrays) if isinstance(part, calibration_v3.EPO) else step_from_stored(part)

    return list(map(restored, stored)) if isinstance(stored, tuple) else restored(stored)
