"""The `Recipe`: every choice of the user, in one frozen value."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from sklearn.base import BaseEstimator

from fda_core._base.display import Display
from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core.calibration.base import TargetCalibration
from fda_core.calibration.several import numbers_in
from fda_core.comparison.compare import by_name
from fda_core.comparison.plan import default_target, plan_rows
from fda_core.comparison.study import Study
from fda_core.comparison.tasks import Classification, Regression
from fda_core.methods import METHODS, Method, method_from, methods_for
from fda_core.notes import Note
from fda_core.notes.rows import target_chosen
from fda_core.project.choices import (
    Annotations,
    CalibrationChoices,
    MethodChoices,
    RowChoices,
    ScreenChoices,
    SelectionChoices,
    TargetChoices,
    as_target,
)
from fda_core.samples.names import as_names
from fda_core.spectra import Spectra


# The last group's fields come first, which gives the constructor its order: target, methods, preprocess, groups, split.
@dataclass(frozen=True, eq=False)
class Recipe(
    ScreenChoices, Annotations, CalibrationChoices, SelectionChoices, RowChoices, MethodChoices, TargetChoices
):
    """Every choice of an analysis. The screens edit one, the command builds one, and a script prints one.

    A choice that is None is left to `filled_in`, which says what it decided.

    Parameters
    ----------
    target : str or list of str, optional
        The column of ``spectra.samples`` to predict. By default, the first numeric one that is no counter, id or
        date. Spectra without a value are left out and counted. Up to 20 targets in a list share their test rows and
        folds, and each keeps its own missing values and models. A column of text means classes, in a run of its own.
        An empty list means that nothing is to be predicted.
    methods : list or dict, optional
        Names or configured estimators, or a dict of them by the name to show. By default, all of `METHODS` but
        "filters" and "ipls", or for classes all `CLASSIFIERS`.
    preprocess : str, step or list of them
        "auto", "none", a chain such as "snv+d1", or steps; for every method that has no steps of its own.
    groups : str, optional
        A column whose equal values mark spectra that must stay together, "sample id", "sample name" for ids such as
        S01_1 and S01_2, "id part" for other ids that hold the sample's name, "twins" for near-identical spectra whose
        values agree, "equal values" for rows that follow each other with one value, "every 3 rows" or any other
        number, or "none". By default, spectra with one id stay together, and so do evident replicates and those of
        an evident column of groups.
    split : str, Split or list, optional
        A column of "train" and "test" labels, a rule's name, a `Split`, the ids of the samples to validate on, which
        take their groups along, or "none" for no validation set. By default, a column named "split", or else a
        stratified random quarter if there are at least 16 groups.
    batches : str, optional
        A column that says which samples share a year, a lot, a site or the like, a period of a column of dates such
        as "month of date", or "none". The error to expect is then that in a new batch. By default, a column that
        evidently holds batches.
    next_batch : bool
        Whether each batch is also predicted from the earlier ones alone.
    as_classes : bool
        Whether a target of numbers holds codes for classes. It is dropped when the target is changed.
    genuine : str, optional
        The class of the target that `Project.fit_identity` learns. By default, all spectra are taken as genuine.
    exclude : list
        What no model is fitted on: sample ids, or single spectra such as "S1 (scan 2)". The figures of the
        validation set are given both with and without them.
    reasons : dict
        Why they are left out, by the same names. The report gives them.
    focus : str, optional
        Which of several targets is meant where only one can be, as in `Project.select`. By default, the first.
    units, decimals : dict
        How each target is shown, such as ``{"fat": "%"}`` and ``{"fat": 1}``. No number depends on them.
    limits : dict
        Each target's specification limits, such as ``{"fat": (None, 20)}``. The project's calibrations take them up.
    average : bool
        Whether each group's spectra are averaged first, without those that are excluded.
    folds : int
        Outer folds of the cross-validation; fewer where there are fewer groups.
    random_state : int
        The seed of a random split, of the folds, and of the methods that are given by name.
    settings : dict
        What is pinned in the methods that are given by name, such as ``{"plsr": {"n_components": 8}}``.
    splines : (order, size), optional
    kernels : int, optional
        A basis set by hand, for every method that uses that kind.
    rounds : int
        The shuffles of `Project.permutation_test`.
    selector, epsilon, subsamples
        The method of `Project.select`, the cut-off of its bands, and the subsamples that measure their stability.
    calibration_method : str, optional
        The method of `Project.calibrate`. By default, the one that the comparison recommends, or else the selector if
        that was run, or else "auto".
    fit_on : "all" or "training", optional
        Whether that calibration is fitted on every usable spectrum, or on the calibration set alone. By default it
        is the model that a comparison or selection has judged, and without one it is fitted on all.
    keep_spectra : bool
        Whether a kernel model is saved with the spectra that it was fitted on. By default it is rewritten on
        made-up ones, so that the file does not give them away.
    level, identity_level : float
        Of prediction intervals on the screens, and of an identity there.
    outlier_level, outlier_components
        The `level` and `n_components` of `Project.explore`.
    explored_steps : list of str, optional
        The steps of `Project.explore` by name, with "fixed" for those of `preprocess`. A change of that drops them.
    explored_column, explored_components
        The column that colours the scores on the Explore screen, and the two components that are drawn.
    search_orders, search_sizes : (lowest, highest), optional
        The range of `search_bspline` on the Basis screen.

    Examples
    --------
    >>> from fda_core import load_example
    >>> recipe = Recipe(target="fat", methods=["plsr", "bands"], exclude=[44])
    >>> filled, decisions = recipe.filled_in(load_example("tecator"))
    >>> filled.groups, filled.split
    ('none', 'split')
    >>> print(*decisions)
    No split was chosen, so the validation set comes from the column 'split'.
    """

    def __post_init__(self) -> None:
        # Each group gives copies of its values, so that nothing that the caller does later changes the recipe.
        for group in reversed(Recipe.__bases__):
            for name, value in vars(group)["_checked"](self).items():
                object.__setattr__(self, name, value)
        if strays := self.reasons.keys() - set(self.excluded):
            raise DataError(f"{min(strays)!r} has a reason to be left out, but is not in exclude. Add it there.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recipe) and key_of(self) == key_of(other) and self._order == other._order

    def __hash__(self) -> int:
        return hash(key_of(self))

    @property
    def _order(self) -> list[str]:
        """A dict's order is no part of its key, but it is the order of the table."""
        return list(self.methods) if isinstance(self.methods, Mapping) else []

    def __repr__(self) -> str:
        return f"Recipe({', '.join(f'{name}={value!r}' for name, value in self.choices().items())})"

    def choices(self) -> dict[str, Any]:
        """The fields that are not at their defaults, by name."""
        defaults = vars(Recipe())
        return {name: value for name, value in vars(self).items() if key_of(value) != key_of(defaults[name])}

    def display(self, study: Study) -> Display:
        """How the target of this study is shown."""
        target = study.target
        if study.plan.as_classes:  # its only errors with decimals are those of the regression on the classes' points
            return Display(str(target), "", 3, is_chosen=False)
        return Display.of(target, study.training.y, self.units.get(target), self.decimals.get(target))

    def annotated(self, calibration: TargetCalibration, column: str) -> TargetCalibration:
        """Give a calibration the reasons for exclusions, and the unit, decimals and limits of its target's column."""
        reasons = {name: self.reasons.get(name, "") for name in self.excluded}
        calibration = replace(calibration, record=calibration.record.with_reasons(reasons))
        for number in numbers_in(calibration).values():
            shown = number.shown_as(self.units.get(column, ""), self.decimals.get(column))
            calibration = shown.with_limits(*self.limits.get(column, ()))
        return calibration

    def for_each_target(self) -> dict[str, Self]:
        """The recipe with each of its targets in focus."""
        return {target: self.changed(focus=target) for target in self.targets}

    def changed(self, **changes: Any) -> Self:
        """A copy with these choices changed. What was said about a target or an exclusion goes with it."""
        if unknown := changes.keys() - vars(self).keys():
            raise DataError(f"A recipe has no choice named {min(unknown)!r}. Its choices are: {', '.join(vars(self))}.")
        if "target" in changes and "focus" not in changes:
            changes["target"] = as_target(changes["target"])
            changes["focus"] = self.focus if self.focus in TargetChoices(changes["target"]).targets else None
        if "target" in changes and self.target is not None and TargetChoices(changes["target"]).targets != self.targets:
            changes = {"as_classes": False, "genuine": None} | changes
        if key_of(changes.get("preprocess", self.preprocess)) != key_of(self.preprocess):
            changes = {"explored_steps": None} | changes
        if "exclude" in changes:
            changes["exclude"] = as_names(changes["exclude"])
            put_back = set(self.excluded) - set(changes["exclude"])
            reasons = changes.get("reasons", self.reasons)
            if isinstance(reasons, Mapping):
                changes["reasons"] = {name: reason for name, reason in reasons.items() if name not in put_back}
        return replace(self, **changes)

    def with_setting(self, method: str, name: str, value: object, as_classes: bool = False) -> Self:
        """A copy with one setting of one method pinned. Its default value, for this kind of target, removes the pin."""
        pin = method_from(methods_for(as_classes), method, None, "auto", {name: value}).pinned()
        others = {setting: held for setting, held in self.settings.get(method, {}).items() if setting != name}
        return replace(self, settings={**self.settings, method: others | pin})

    def with_screening(self, screening: bool) -> Self:
        """A copy in which those methods do, or do not."""
        recipe = self
        for name, method in METHODS.items():
            if method.robust:
                recipe = recipe.with_setting(name, "screening", screening)
        return recipe

    def filled_in(self, spectra: Spectra) -> tuple[Self, tuple[Note, ...]]:
        """Fill in the target, the groups, the batches and the split where they were not chosen.

        Returns
        -------
        recipe : Recipe
            Its target is still None where the spectra have nothing to predict.
        decisions : tuple of Note
            What was decided.
        """
        recipe = self
        decisions: tuple[Note, ...] = ()
        if self.target is None and (target := default_target(spectra)) is not None:
            recipe = replace(self, target=target)
            decisions = (target_chosen(target),)
        plan, about_rows = plan_rows(spectra, recipe.targets, **self.row_choices())
        return replace(recipe, **plan.choices()), decisions + about_rows

    def row_choices(self) -> dict[str, Any]:
        """The choices that divide the spectra, under the keywords of `Study`."""
        return {each.name: getattr(self, each.name) for each in fields(RowChoices)} | {"as_classes": self.as_classes}

    @property
    def known_methods(self) -> dict[str, type[Method]]:
        """The table `METHODS` or `CLASSIFIERS`. A text target counts as classes only once the recipe is filled in."""
        return methods_for(self.as_classes)

    @property
    def baseline(self) -> str:
        """The one of `known_methods` that the others are measured against."""
        return (Classification if self.as_classes else Regression).baseline

    def method(self, name: str) -> Method:
        """The unfitted method of this name in `known_methods`, with all that the recipe pins."""
        own_settings = method_from(self.known_methods, name, None, "auto", {}).get_params(deep=False)
        basis = self.basis_pins(name)
        pinned = {setting: value for setting, value in self.settings.get(name, {}).items() if setting in own_settings}
        return method_from(
            self.known_methods, name, None, self.preprocess, basis | pinned | {"random_state": self.random_state}
        )

    def estimators(self) -> dict[str, BaseEstimator]:
        """The unfitted methods to compare, by the name to show."""
        named = by_name(self.methods, self.as_classes)
        return {name: self.method(each) if isinstance(each, str) else each for name, each in named.items()}

    def estimator(self, name: str) -> BaseEstimator:
        """The unfitted method that has this name in the comparison, or else in `known_methods`."""
        estimators = self.estimators()
        return estimators[name] if name in estimators else self.method(name)
