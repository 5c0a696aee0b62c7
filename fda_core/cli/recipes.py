"""From a command's options to a `Recipe`. What the options leave open, the recipe leaves open."""

import json
from collections.abc import Collection
from typing import Any

from fda_core._base.errors import DataError
from fda_core._base.typed import typed_number
from fda_core.cli import terminal
from fda_core.cli.files import refuse_saved_work
from fda_core.cli.naming import by_target, excluded_names, exclusions_of
from fda_core.cli.options import Exploring, FilesWithTest, Fitting, Genuine
from fda_core.comparison.compare import by_name
from fda_core.comparison.splits import NO_SPLIT, RULES, SPLIT_COLUMN, Split, SplitChoice
from fda_core.methods import CLASSIFIERS, METHODS, method_from, methods_for
from fda_core.methods.filter_choices import catalog_from_text
from fda_core.preprocessing import EPO, NAMED_STEPS, Crop, Preprocess
from fda_core.preprocessing.chain import with_epo
from fda_core.preprocessing.pairing import repeat_scans
from fda_core.project.choices import SHARED_SETTINGS
from fda_core.project.recipe import Recipe
from fda_core.samples.group_rules import NO_GROUPS
from fda_core.samples.labels import holds_text
from fda_core.spectra import Spectra


def names_for_help() -> dict[str, str]:
    names: dict[str, Collection[str]] = {
        "methods": METHODS,
        "classifiers": CLASSIFIERS,
        "steps": NAMED_STEPS,
        "splits": [*RULES, NO_SPLIT],
    }
    return {kind: ", ".join(own) for kind, own in names.items()}


def steps_of(choices: Fitting | Genuine | Exploring) -> Preprocess:
    crop = [] if choices.crop is None else [Crop(*choices.crop)]
    epo = _epo(choices)
    if epo:
        return [*crop, *with_epo(choices.preprocess, *epo)]
    return [*crop, choices.preprocess] if crop else choices.preprocess


def _epo(choices: Fitting | Genuine | Exploring) -> list[EPO]:
    if not choices.epo:
        if choices.epo_by is not None or choices.epo_directions is not None:
            raise DataError("--epo-by and --epo-directions need repeat scans. Give their file with --epo.")
        return []
    for name in choices.epo:
        refuse_saved_work(name)
    scans = repeat_scans(*choices.epo, by=choices.epo_by)
    terminal.note(scans.notes)
    return [EPO(scans) if choices.epo_directions is None else EPO(scans, choices.epo_directions)]


def predicts_classes(fitting: Fitting, spectra: Spectra) -> bool:
    return fitting.as_classes or any(holds_text(spectra.column(target)) for target in fitting.target)


def recipe_of(fitting: Fitting, methods: list[str] | None, source: FilesWithTest, spectra: Spectra) -> Recipe:
    targets = list(dict.fromkeys(fitting.target))
    as_classes = predicts_classes(fitting, spectra)
    if as_classes and (fitting.units or fitting.decimals):
        raise DataError("The target holds classes, which have no unit or decimals. Drop --target-unit and --decimals.")
    methods = list(by_name(methods, as_classes))
    reasons = exclusions_of(fitting.exclude or [], fitting.reasons or [], spectra)
    decimals = by_target("--decimals", fitting.decimals or [], targets)
    recipe = Recipe(
        target=targets if len(targets) > 1 else targets[0],
        methods=methods,
        preprocess=steps_of(fitting),
        groups=fitting.groups,
        batches=fitting.batches,
        next_batch=fitting.next_batch,
        split=_split(fitting, source, spectra),
        as_classes=as_classes,
        exclude=list(reasons),
        reasons=reasons,
        units=by_target("--target-unit", fitting.units or [], targets),
        decimals={target: _whole_number("--decimals", text) for target, text in decimals.items()},
        folds=fitting.folds,
        random_state=fitting.seed,
        settings=_settings(fitting.settings or [], methods, as_classes),
        splines=fitting.splines,
        kernels=fitting.kernels,
    )
    _require_bases_in_use(recipe, methods)
    if fitting.average and recipe.filled_in(spectra)[0].groups == NO_GROUPS:
        raise DataError("--average needs to know the replicates. Name their column with --groups.")
    return recipe.changed(average=fitting.average)


def _require_bases_in_use(recipe: Recipe, methods: list[str]) -> None:
    """--splines and --kernels need a method on that basis, and no --set that would overrule them."""
    for kind, given in ("splines", recipe.splines), ("kernels", recipe.kernels):
        if given is None:
            continue
        users = [name for name, method in METHODS.items() if method.basis_kind == kind]
        if not set(users) & set(methods):
            raise DataError(f"--{kind} applies only to the methods {', '.join(users)}. Choose one of them, or drop it.")
        for name in set(users) & set(methods):
            if both := sorted(recipe.basis_pins(name).keys() & recipe.settings.get(name, {}).keys()):
                raise DataError(f"--{kind} and --set {both[0]} set the same thing. Give one of them.")


def _split(fitting: Fitting, source: FilesWithTest, spectra: Spectra) -> SplitChoice | None:
    if fitting.test_samples:
        if source.test or source.test_part or fitting.split or fitting.test_share is not None:
            raise DataError(
                "--test-samples names the whole validation set. Drop --split, --test-share and any test set."
            )
        return excluded_names(fitting.test_samples, spectra)
    if source.test or source.test_part:
        if fitting.split not in (None, SPLIT_COLUMN) or fitting.test_share is not None:
            raise DataError("A test set was given, so there is nothing to split. Drop --split and --test-share.")
        return SPLIT_COLUMN
    if fitting.test_share is None:
        return fitting.split
    rule = fitting.split or "random"
    if rule not in RULES or rule in spectra.samples:
        raise DataError(f"--test-share needs a rule to split by. Give --split one of: {', '.join(RULES)}.")
    return Split(rule, fitting.test_share)


def _whole_number(option: str, text: str) -> int:
    if not text.strip().isdecimal():
        raise DataError(f"{option} needs a whole number, but got {text!r}.")
    return int(text)


def _settings(texts: list[str], methods: list[str], as_classes: bool) -> dict[str, dict[str, Any]]:
    """Each NAME=VALUE, for every one of the methods that has this setting."""
    defaults = {
        method: method_from(methods_for(as_classes), method, None, "auto", {}).get_params(deep=False)
        for method in methods
    }
    offered = {name for own in defaults.values() for name in own} - SHARED_SETTINGS
    settings: dict[str, dict[str, Any]] = {method: {} for method in methods}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals or name not in offered:
            names = ", ".join(sorted(offered)) or "none"
            raise DataError(f"--set takes NAME=VALUE, but got {text!r}. These methods' settings are: {names}.")
        if any(name in pinned for pinned in settings.values()):
            raise DataError(f"--set {name} was given twice, but a setting has one value. Give one of them.")
        for method in methods:
            if name in defaults[method]:
                settings[method][name] = _value(name, value, defaults[method][name])
    return settings


def _value(name: str, text: str, default: object) -> object:
    if name == "catalog":
        return catalog_from_text(text)
    return text if isinstance(default, str) else _number(name, text)


def _number(name: str, text: str) -> float:
    try:
        value = json.loads(text.lower())
    except ValueError:
        value = None
    try:
        return value if isinstance(value, int | float) else typed_number(text)
    except DataError as error:
        raise DataError(f"--set {name} needs a number, or true or false. {error}") from None
