"""A short Python script that computes a result again, from public names alone.

Users' text enters it only through `repr`, and never in a comment, so it stays text.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

import fda_core
from fda_core._base.display import Display
from fda_core._base.errors import OwnCodeError
from fda_core._base.keys import is_estimator, key_of
from fda_core.calibration.base import TargetCalibration
from fda_core.calibration.limits import Limits
from fda_core.calibration.several import numbers_in
from fda_core.comparison.compare import by_name
from fda_core.comparison.comparison import Comparison, Comparisons, name_of
from fda_core.comparison.pretreated import bare, chain_before
from fda_core.comparison.splits import NO_SPLIT, Split
from fda_core.comparison.study import Study
from fda_core.methods import CLASSIFIERS, METHODS, Classifier, Method
from fda_core.preprocessing.repeats import RepeatScans
from fda_core.project.fitting_runs import CalibrationRun
from fda_core.project.library import LibraryEntry
from fda_core.project.origin import Origin
from fda_core.project.recipe import Recipe
from fda_core.report.comparison import presenter_for
from fda_core.samples.batches import NO_BATCHES, batch_choices

LONGEST_CALL = 80  # characters; a longer call gets a line for each argument


def recipe_of_comparison(comparison: Comparison) -> Recipe:
    """A recipe that gives the comparison's finished methods again. Nothing about the rows is left open."""
    return _recipe(comparison.study, comparison.models, comparison.baseline.model)


def recipe_of_calibration(study: Study, model: BaseEstimator) -> Recipe:
    """A recipe whose `Project.calibrate` gives what `calibrate_in` gives for this study and fitted model."""
    name = name_of(model)
    recipe = _recipe(study, {name: model}, model)
    return recipe.changed(calibration_method=name, fit_on="all" if study.plan.split == NO_SPLIT else "training")


def annotated_like(recipe: Recipe, other: Recipe | None) -> Recipe:
    """The recipe with the units, decimals and reasons that the other gives its targets and exclusions."""
    if other is None:
        return recipe
    return recipe.changed(
        units={target: unit for target, unit in other.units.items() if target in recipe.targets},
        decimals={target: count for target, count in other.decimals.items() if target in recipe.targets},
        reasons={name: reason for name, reason in other.reasons.items() if name in recipe.excluded},
    )


def _recipe(study: Study, models: Mapping[str, BaseEstimator], typical: BaseEstimator) -> Recipe:
    """Each model is given by name if it has the `typical` one's preprocessing, and is spelled out otherwise."""
    preprocess = typical.preprocess if isinstance(typical, Method) else "auto"
    for model in models.values():
        if not isinstance(model, Method):  # it has no steps of its own, so the recipe's fixed steps must be its
            fixed = chain.steps if (chain := chain_before(model)) else []
            if key_of(study.fixed_steps(preprocess)) != key_of(fixed):
                preprocess = fixed or "auto"
    targets = study.plan.targets
    target = targets if len(targets) > 1 else study.target
    recipe = Recipe(target, preprocess=preprocess, focus=study.target, **study.plan.choices())
    if recipe.batches == NO_BATCHES and not batch_choices(study.prepared.loaded):
        recipe = recipe.changed(batches=None)  # there are none to turn down
    methods: dict[str, str | BaseEstimator] = {}
    settings: dict[str, dict[str, Any]] = {}
    for name, model in models.items():
        methods[name] = bare(model)
        if isinstance(model, Method):
            methods[name] = unfitted = clone(model).set_params(wavelengths=None)
            pinned = {setting: value for setting, value in model.pinned().items() if setting != "preprocess"}
            if name in recipe.known_methods and name == model.name:
                named = recipe.changed(settings={name: pinned}).method(name)
                if key_of(named) == key_of(unfitted):
                    methods[name] = name
                    settings[name] = pinned
            if key_of(model.preprocess) == key_of("auto") != key_of(preprocess):
                unfitted.set_params(preprocess="none+auto")  # or it would take the recipe's
    as_list = list(methods.values())
    keeps_names = list(by_name(as_list)) == list(methods)
    return recipe.changed(methods=as_list if keeps_names else methods, settings=settings)


class _Script:
    """Lines of source, and the names that they need imported."""

    def __init__(self, origin: Origin) -> None:
        """Start with the line that leaves the spectra in the variable `spectra`."""
        self.names: set[str] = set()
        self.lines = [""]
        call = self.call(origin.function, *map(self.source, origin.arguments), **origin.keywords)
        if origin.function in ("read_spectra", "load_project"):
            self.lines.append("# Run this where these files are, or change their paths.")
        if origin.function in ("simulate", "load_project"):
            call += ".spectra"
        self.lines.append(f"spectra = {call}")

    def text(self) -> str:
        return "\n".join([f"from fda_core import {', '.join(sorted(self.names))}", *self.lines, ""])

    def add_project(self, recipe: Recipe) -> None:
        self.lines.append(f"recipe = {self.call('Recipe', **recipe.choices())}")
        self.lines.append(f"project = {self.call('Project', 'spectra', 'recipe')}")

    def call(self, function: str, /, *arguments: str, **keywords: Any) -> str:
        """Write the source of a call to `function`. `arguments` are source already, and `keywords` are values."""
        if function not in fda_core.__all__:
            raise OwnCodeError(f"{function} is not part of FDA Core, so no script can be written for it.")
        self.names.add(function)
        named = [f"{name}={self.source(value)}" for name, value in keywords.items()]
        return _wrapped(f"{function}(", [*arguments, *named], ")")

    def source(self, value: Any) -> str:
        if is_estimator(value):
            return self._estimator(value)
        if isinstance(value, RepeatScans):
            return self._repeat_scans(value)
        if isinstance(value, Split):
            return self.call("Split", **asdict(value))
        if isinstance(value, np.ndarray | np.generic):
            return self.source(value.tolist())
        if isinstance(value, Mapping):
            return _wrapped("{", [f"{self.source(key)}: {self.source(item)}" for key, item in value.items()], "}")
        if isinstance(value, list | tuple):
            items = [self.source(item) for item in value]
            is_numbers = len(value) > 1 and all(isinstance(item, int | float | None) for item in value)
            return _wrapped("(", items, ")") if is_numbers else _wrapped("[", items, "]")
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        return repr(value if value is None or isinstance(value, int | float) else str(value))

    def _repeat_scans(self, scans: RepeatScans) -> str:
        if not scans.files:
            raise OwnCodeError(
                "EPO's repeat scans were not read by repeat_scans from files, so no script can get them."
            )
        self.lines.append("# Run this where the files of the repeat scans are, or change their paths.")
        sources = [self.source(names[0] if len(names) == 1 else names) for names in scans.files]
        return self.call("repeat_scans", *sources, **({} if scans.by is None else {"by": scans.by}))

    def _estimator(self, estimator: BaseEstimator) -> str:
        kind = type(estimator)
        is_method = kind in (*METHODS.values(), *CLASSIFIERS.values())
        if not is_method and getattr(fda_core, kind.__name__, None) is not kind:
            raise OwnCodeError(f"{kind.__name__} is not part of FDA Core, so no script can be written for it.")
        defaults = kind().get_params(deep=False)
        settings = estimator.get_params(deep=False)
        changed = {name: value for name, value in settings.items() if key_of(value) != key_of(defaults[name])}
        if isinstance(estimator, Method):
            maker = "make_classifier" if isinstance(estimator, Classifier) else "make_method"
            return self.call(maker, repr(estimator.name), **changed)
        return self.call(kind.__name__, **changed)


def _wrapped(opening: str, items: list[str], closing: str) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= LONGEST_CALL and "\n" not in line:
        return line
    indented = ["    " + item.replace("\n", "\n    ") + "," for item in items]
    return "\n".join([opening, *indented, closing])


def comparison_script(comparison: Comparison | Comparisons, origin: Origin, recipe: Recipe | None = None) -> str:
    """Write a script that leaves the same `Comparison` in the variable `result`, and prints its main figures.

    Parameters
    ----------
    comparison : Comparison or Comparisons
    origin : Origin
        The call that gives the spectra.
    recipe : Recipe, optional
        Gives the units, the decimals and the reasons for exclusions, on which no result depends.

    Examples
    --------
    >>> from fda_core import Origin, compare, load_example
    >>> result = compare(load_example("tecator"), "fat", ["plsr"], "snv")
    >>> print(comparison_script(result, Origin("load_example", ("tecator",))))  # doctest: +ELLIPSIS
    from fda_core import Project, Recipe, load_example
    <BLANKLINE>
    spectra = load_example('tecator')
    recipe = Recipe(...
    """
    script = _Script(origin)
    first = next(iter(comparison.by_target.values()))
    if isinstance(comparison, Comparisons):
        made_with = recipe_of_comparison(first).changed(target=first.study.plan.targets, focus=None)
        call, verdict = "compare()", "overview.to_string()"
    else:
        made_with = recipe_of_comparison(first).changed(focus=None)
        target = script.source(first.study.target) if made_with.lists_targets else ""
        call, verdict = f"compare({target})", "recommendation"
    script.add_project(annotated_like(made_with, recipe))
    script.lines += [
        f"result = project.{call}",
        f"print(result.table[{presenter_for(first).printed_columns!r}].to_string())",
        f"print(result.{verdict})",
    ]
    return script.text()


def _with_units(recipe: Recipe, displays: Iterable[Display]) -> Recipe:
    displays = list(displays)
    units = {display.name: display.unit for display in displays}
    return recipe.changed(units=units, decimals={each.name: each.decimals for each in displays if each.is_chosen})


def calibration_script(
    study: Study,
    model: BaseEstimator,
    origin: Origin,
    keep_spectra: bool = False,
    display: Display | None = None,
    limits: Limits | None = None,
) -> str:
    """Write a script that leaves in the variable `calibration` what `calibrate_in` gives for this study and model.

    Examples
    --------
    >>> from fda_core import Origin, Study, load_example
    >>> study = Study(load_example("tecator"), "fat")
    >>> script = calibration_script(study, study.fit("plsr", "snv"), Origin("load_example", ("tecator",)))
    >>> script.splitlines()[-2]
    'calibration = project.calibrate()'
    """
    script = _Script(origin)
    recipe = recipe_of_calibration(study, model).changed(
        keep_spectra=keep_spectra, focus=None, limits={study.target: limits}
    )
    script.add_project(_with_units(recipe, [display] if display else []))
    which = f"target={script.source(study.target)}" if recipe.lists_targets else ""
    script.lines += [f"calibration = project.calibrate({which})", "print(calibration.record.figures)"]
    return script.text()


def script_of_target(
    calibration: TargetCalibration, study: Study, model: BaseEstimator, origin: Origin, keep_spectra: bool
) -> str:
    """Write the `calibration_script` of a calibration, with any unit, decimals and limits that it has."""
    number = numbers_in(calibration).get(calibration.target)
    return calibration_script(study, model, origin, keep_spectra, *((number.display, number.limits) if number else ()))


def entry_script(entry: LibraryEntry, origin: Origin) -> str:
    """Write a script that leaves in the variable `calibration` one that a project judged and fitted, uncorrected."""
    runs = {target: CalibrationRun(each.run.recipe) for target, each in entry.comparisons.items()}
    target, first = next(iter(runs.items()))
    if not entry.is_list:
        judged = entry.comparisons[target]
        model = judged.value.models[first.method]
        return script_of_target(
            entry.calibration.by_target[target], judged.study, model, origin, first.recipe.keep_spectra
        )

    script = _Script(origin)
    recipe = first.recipe.changed(focus=None, calibration_method=None, limits=entry.limits)
    script.add_project(_with_units(recipe, (each.display for each in entry.numbers.values())))
    script.lines += [
        f"calibration = project.calibrate({script.source({target: run.method for target, run in runs.items()})})",
        "for target in calibration:",
        "    print(target, calibration[target].record.figures)",
    ]
    return script.text()


def prediction_script(
    file_name: str,
    origin: Origin,
    level: float,
    target: str | Mapping[str, str] | None = None,
    skip_unusable: bool = False,
    average_by: str | None = None,
    limits: Limits | Mapping[str, Limits] | None = None,
) -> str:
    """Write a script that leaves a saved calibration's `predictions`, and with a `target` column their `check`.

    For a file of several targets, `target` has the column of each that is checked, and they are left in `checks`.
    With `average_by`, the replicates that it marks are averaged first. `limits` are as for `predict`.

    Examples
    --------
    >>> from fda_core import Origin
    >>> prediction_script("fat.fdacal", Origin("read_spectra", ("june.csv",)), 0.9).splitlines()[-2]
    'predictions = calibration.predict(spectra, level=0.9)'
    """
    script = _Script(origin)
    arguments = f"spectra, level={script.source(level)}"
    if limits:
        arguments += f", limits={script.source(limits)}"
    if skip_unusable:
        arguments += ", skip_unusable=True"
    script.lines.append(f"calibration = {script.call('load_calibration', script.source(file_name))}")
    if average_by is not None:
        script.lines.append(f"spectra = calibration.averaged(spectra, groups={script.source(average_by)})")
    script.lines += [f"predictions = calibration.predict({arguments})", "print(predictions.to_string())"]
    if isinstance(target, Mapping):
        script.lines += [
            f"checks = calibration.check_predictions(spectra, predictions, references={script.source(target)})",
            "for target, check in checks.items():",
            "    print(target, check.figures, *check.notes)",
        ]
    elif target is not None:
        script.lines += [
            f"check = calibration.check_predictions(spectra, predictions, target={script.source(target)})",
            "print(check.figures, *check.notes)",
        ]
    return script.text()
