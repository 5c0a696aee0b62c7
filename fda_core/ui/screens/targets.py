"""The controls for what to predict: one target or several, and how each is shown."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from fda_core._base.display import LONGEST_UNIT, MOST_DECIMALS
from fda_core.comparison.splits import split_columns
from fda_core.project.choices import NO_TARGET
from fda_core.project.project import Project
from fda_core.project.recipe import Recipe
from fda_core.samples.columns import possible_classes, possible_targets
from fda_core.samples.labels import MOST_CLASSES, holds_typed_numbers
from fda_core.storage.schemas.calibration_v2 import MOST_TARGETS
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import control, holding
from fda_core.ui.widgets.text import literal

NOTHING = ""  # among the columns to predict


@dataclass
class OtherKindView:
    """The methods that were chosen for the kind of target, numbers or classes, that is not on show."""

    methods: list[str] | None = None
    selector: str = Recipe.selector
    calibration_method: str | None = None


def _edit_target(opened: OpenProject, **changes: Any) -> None:
    """Numbers and classes have other methods, so each kind gets back those that were chosen for it."""
    project = opened.project
    before = project.typed_recipe
    project.edit(**changes)
    if project.typed_recipe.as_classes == before.as_classes:
        return
    view = opened.views.get(OtherKindView)
    project.edit(**vars(view))
    are_names = isinstance(before.methods, tuple) and all(isinstance(name, str) for name in before.methods)
    view.methods = list(before.estimators()) if are_names else None
    view.selector = before.selector
    view.calibration_method = before.calibration_method


def _target_list(project: Project, first: str, others: Collection[str]) -> str | list[str]:
    """The others keep the order of the file, so that taking a change back finds the earlier results again."""
    in_order = [name for name in project.spectra.samples if name in others and name != first]
    return [first, *in_order] if in_order else first


def choose_first_target(opened: OpenProject) -> None:
    project = opened.project
    targets = project.targets
    first = NOTHING if project.recipe.target == NO_TARGET else next(iter(targets), None)
    sides = split_columns(project.spectra.samples)
    taken = {*sides, *possible_targets(project.spectra)}
    classes = [name for name in possible_classes(project.spectra, declared=True) if name not in taken]
    columns = [*possible_targets(project.spectra), *classes]

    def store(name: str) -> None:
        """A target that was among the others changes places with the first. Classes stand alone."""
        others = targets if name in targets else targets[1:]
        if name == NOTHING:
            _edit_target(opened, target=NO_TARGET)
        elif name not in classes:
            _edit_target(opened, target=_target_list(project, name, others))
        else:
            _edit_target(opened, target=name, as_classes=name not in possible_classes(project.spectra))

    control(
        st.selectbox,
        "What to predict",
        first,
        store,
        key="target",
        placeholder="No reference values",
        format_func=lambda name: f"{name} (classes)" if name in classes else str(name) or "No target",
        **holding(first, {"options": [*columns, NOTHING] if columns else []}),
    )


def declare_classes(opened: OpenProject) -> None:
    """Drawn only for a single target of a few whole numbers, or of codes such as 1.1 and 1.10."""
    project = opened.project
    if len(project.targets) != 1 or project.target not in possible_targets(project.spectra):
        return
    values = project.spectra.column(project.target).dropna().astype(float)
    are_codes = holds_typed_numbers(project.spectra.column(project.target)) or not (values % 1).any()
    if project.recipe.as_classes or (values.nunique() <= MOST_CLASSES and are_codes):
        control(
            st.toggle,
            "These numbers are codes for classes",
            project.recipe.as_classes,
            lambda wanted: _edit_target(opened, target=project.target, as_classes=wanted, genuine=None),
            key="as_classes",
            help="Then 2 is no nearer to 1 than 5 is, and each sample is given one of the codes.",
        )


def choose_more_targets(project: Project) -> None:
    """Drawn only where there is another numeric column."""
    if not project.targets or project.typed_recipe.as_classes:
        return
    first, *others = project.targets
    offered = [name for name in dict.fromkeys([*possible_targets(project.spectra), *others]) if name != first]
    if offered:
        control(
            st.multiselect,
            "Also predict",
            others,
            lambda chosen: project.edit(target=_target_list(project, first, chosen)),
            key="more_targets",
            options=offered,
            max_selections=MOST_TARGETS - 1,
            placeholder="Nothing else",
            help="All targets share their validation set and folds. Each gets its own preprocessing and method.",
        )


def _store_for_target(project: Project, choice: str, target: str, value: Any) -> None:
    """Units and decimals change how numbers are shown, and make no result out of date."""
    by_target = {**getattr(project.recipe, choice), target: value}
    project.edit(**{choice: {name: each for name, each in by_target.items() if each is not None}})


def choose_unit(project: Project, target: str, label: str) -> None:
    control(
        st.text_input,
        label,
        project.recipe.units.get(target, ""),
        partial(_store_for_target, project, "units", target),
        key=f"unit of {target}",
        max_chars=LONGEST_UNIT,
        placeholder="%, mg/kg…",
    )


def choose_display(project: Project) -> None:
    """Ask for each target's decimals, and for the units of all but the first, whose field stands beside it."""
    for target in project.targets:
        with st.container(horizontal=True):
            if target != project.targets[0]:
                choose_unit(project, target, f"Unit of {literal(target)}")
            control(
                st.number_input,
                f"Decimals of {literal(target)}",
                project.recipe.decimals.get(target),
                partial(_store_for_target, project, "decimals", target),
                key=f"decimals of {target}",
                value=None,
                min_value=0,
                max_value=MOST_DECIMALS,
                placeholder="automatic",
            )


def choose_focus(project: Project) -> None:
    """Ask which of several targets the plots and details are about, on every screen."""
    if len(project.targets) > 1:
        control(
            st.selectbox,
            "Target in view",
            project.target,
            lambda name: project.edit(focus=name),
            key="focus",
            options=project.targets,
            help="Plots and details are about this target. Compare and Predict still cover them all.",
        )


def switch_target(project: Project) -> None:
    """Offer the target in view as a row of buttons, above what would not otherwise name its target."""
    with st.container():
        if len(project.targets) > 1:
            control(
                st.segmented_control,
                "Details for",
                project.target,
                lambda name: project.edit(focus=name),
                key="details_for",
                options=project.targets,
                format_func=literal,
                required=True,
                label_visibility="collapsed",
            )
