"""A short Python script that computes a result again, from public names alone.

Users' text enters it only through `repr`, and never in a comment, so it stays text.
"""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

import fda_core
from fda_core.errors import DataError
from fda_core.methods import Method
from fda_core.validation import Comparison, Split, Study
from fda_core.validation.partition import SPLIT_COLUMN

WIDTH = 100
SHOWN = ["variables", "cv_rmse", "cv_r2", "test_rmse", "test_nmse", "test_r2"]


@dataclass(frozen=True)
class Origin:
    """Where spectra came from: a call of a public function, such as ``Origin("load_example", ("tecator",))``.

    `name` is what a report calls the data. `averaged` holds the arguments of `average_replicates`, if it followed.
    """

    function: str
    arguments: tuple[Any, ...] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)
    name: str = ""
    averaged: tuple[str, str | None] | None = None

    @classmethod
    def of_files(cls, files: list[str], options: fda_core.ReadOptions, **companions: list[str]) -> "Origin":
        """`companions` are the references, test and test_references of `read_spectra`."""

        def one_or_all(names: list[str]) -> str | list[str]:
            return names[0] if len(names) == 1 else names

        keywords = {role: one_or_all(names) for role, names in companions.items() if names}
        keywords |= {key: value for key, value in vars(options).items() if value is not None}
        first = os.path.basename(os.path.normpath(files[0]))  # noqa: PTH119 (an upload's name need not be a path)
        name = first if len(files) == 1 else f"{first} and {len(files) - 1:,} more"
        return cls("read_spectra", (one_or_all(files),), keywords, name)


class _Script:
    def __init__(self) -> None:
        self.names: set[str] = set()
        self.lines: list[str] = []

    def text(self) -> str:
        return "\n".join([f"from fda_core import {', '.join(sorted(self.names))}", *self.lines, ""])

    def call(self, function: str, *arguments: str, **keywords: Any) -> str:
        """`arguments` are source already, and `keywords` are values."""
        if function not in fda_core.__all__:
            raise DataError(f"{function} is not part of FDA Core, so no script can be written for it.")
        self.names.add(function)
        return _wrapped(f"{function}(", [*arguments, *(f"{k}={self.source(v)}" for k, v in keywords.items())], ")")

    def source(self, value: Any) -> str:
        if isinstance(value, Method):
            return self.call("make_method", repr(value.name), **value.pinned())
        if isinstance(value, BaseEstimator):
            return self._estimator(value)
        if is_dataclass(value):
            return self.call(type(value).__name__, **{each.name: getattr(value, each.name) for each in fields(value)})
        if isinstance(value, np.ndarray | np.generic):
            return self.source(value.tolist())
        if isinstance(value, dict):
            return _wrapped("{", [f"{self.source(key)}: {self.source(item)}" for key, item in value.items()], "}")
        if isinstance(value, tuple) and len(value) > 1:
            return _wrapped("(", [self.source(item) for item in value], ")")
        if isinstance(value, list | tuple):
            return _wrapped("[", [self.source(item) for item in value], "]")
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        return repr(value if value is None or isinstance(value, int | float) else str(value))

    def _estimator(self, estimator: BaseEstimator) -> str:
        name = type(estimator).__name__
        if getattr(fda_core, name, None) is not type(estimator):
            raise DataError(f"{name} is not part of FDA Core, so no script can be written for it.")
        defaults = type(estimator)().get_params(deep=False)
        settings = estimator.get_params(deep=False).items()
        return self.call(name, **{key: value for key, value in settings if repr(value) != repr(defaults[key])})

    def load(self, variable: str, origin: Origin) -> None:
        call = self.call(origin.function, *map(self.source, origin.arguments), **origin.keywords)
        hint = ["# Run this where these files are, or change their paths."] * (origin.function == "read_spectra")
        self.lines += ["", *hint, f"{variable} = {call}{'.spectra' * (origin.function == 'simulate')}"]
        if origin.averaged:
            groups, split = origin.averaged
            self.lines.append(f"{variable} = {self.call('average_replicates', variable, groups=groups, split=split)}")


def _wrapped(opening: str, items: list[str], closing: str) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= WIDTH - 20 and "\n" not in line:
        return line
    return "\n".join([opening, *("    " + item.replace("\n", "\n    ") + "," for item in items), closing])


def _rows(study: Study) -> dict[str, Any]:
    """The study's arguments, without those that are at their defaults."""
    optional: dict[str, tuple[Any, Any]] = {
        "groups": (study.groups_argument, None),
        "split": (study.split, None),
        "exclude": (list(study.exclude), []),
        "folds": (study.folds, 5),
        "random_state": (study.random_state, 0),
    }
    return {name: value for name, (value, default) in optional.items() if value != default}


def _method(study: Study, model: Any) -> Any:
    """The bare name, where that means the same."""
    plain = isinstance(model, Method) and model.pinned() == study.estimator(model.name).pinned()
    return model.name if plain else model


def comparison_script(comparison: Comparison, origin: Origin) -> str:
    """The script leaves the same `Comparison` in the variable `result`, and prints its main figures."""
    script, study, baseline = _Script(), comparison.study, comparison.baseline.model
    script.load("spectra", origin)
    named = {name: _method(study, model) for name, model in comparison.models.items()}
    settings: dict[str, Any] = {}
    if all(evaluation is not comparison.baseline for evaluation in comparison.evaluations.values()):
        # The baseline is not in the table, and takes its preprocessing from this argument, as bare names would.
        settings = {"preprocess": baseline.preprocess} if baseline.preprocess != "auto" else {}
        named = comparison.models if settings else named
    by_own_name = all(name == getattr(model, "name", None) for name, model in comparison.models.items())
    methods = list(named.values()) if by_own_name else named
    call = script.call("compare", "spectra", target=study.target, methods=methods, **settings, **_rows(study))
    script.lines += [f"result = {call}", f"print(result.table[{SHOWN!r}].to_string())", "print(result.recommendation)"]
    return script.text()


def calibration_script(study: Study, model: Any, origin: Origin) -> str:
    """The script leaves in the variable `calibration` what `calibrate_in` gives for this study and method."""
    script = _Script()
    script.load("spectra", origin)
    rows = _rows(study)
    if study.split is None and len(study.rows.test):  # to `calibrate`, None means no split
        by_column = study.rows.description != Split().describe()
        rows["split"] = SPLIT_COLUMN if by_column else Split()
    call = script.call("calibrate", "spectra", target=study.target, method=_method(study, model), **rows)
    script.lines += [f"calibration = {call}", "print(calibration.record.figures)"]
    return script.text()


def prediction_script(
    file_name: str, origin: Origin, level: float, target: str | None = None, skip_unusable: bool = False
) -> str:
    """The script leaves a saved calibration's `predictions`, and with a `target` column their `check` too."""
    script = _Script()
    script.load("spectra", origin)
    settings = f"spectra, level={script.source(level)}{', skip_unusable=True' * skip_unusable}"
    script.lines += [
        f"calibration = {script.call('load_calibration', script.source(file_name))}",
        f"predictions = calibration.predict({settings})",
        "print(predictions.to_string())",
    ]
    if target is not None:
        script.lines += [
            f"check = calibration.check({settings}, target={script.source(target)})",
            "print(check.figures)",
        ]
    return script.text()
