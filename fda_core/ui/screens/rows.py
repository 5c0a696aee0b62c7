"""The controls for the target, the groups, the batches and the split."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.comparison.plan import group_for_split
from fda_core.comparison.splits import LAST_BATCHES, NO_SPLIT, RULES, Split, split_columns
from fda_core.project.project import Project
from fda_core.project.recipe import Recipe
from fda_core.samples.batches import NO_BATCHES, Batching, batch_choices, batch_spectra
from fda_core.samples.columns import group_columns
from fda_core.samples.group_rules import BY_ID, BY_PART, BY_RUNS, BY_STEM, BY_TWINS, NO_GROUPS
from fda_core.samples.grouping import group_spectra
from fda_core.samples.replicates import stems
from fda_core.samples.runs import every
from fda_core.ui.screens.targets import (
    choose_display,
    choose_first_target,
    choose_more_targets,
    choose_unit,
    declare_classes,
)
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import control, holding, recipe_control

COLUMN = "column: "  # marks a split that is a column, whatever the column is called
PICKED = "picked"
OFFERED_SCANS = range(2, 31)
OTHER_SPLITS = {PICKED: "Picked by hand", NO_SPLIT: "None: cross-validation only"}
FOUND_GROUPS = {
    BY_PART: "Ids that share the sample's name (1_S1, 2_S1)",
    BY_TWINS: "Near-identical spectra whose values agree",
}
SPLIT_HELP = (
    "The validation set takes no part in any choice; it only gives the final error. Kennard-Stone calibrates on the "
    "most varied spectra, and SPXY on the most varied spectra and targets. Every rule keeps a group on one side."
)
GROUPS_HELP = (
    "What marks spectra that belong together, such as repeated scans of one sample. They are held out together; "
    "otherwise the error would look better than it is."
)
BATCHES_HELP = (
    "What marks different samples that share a year, a lot, a site or an instrument. Each batch is then predicted by a "
    "model of the others, which gives the error to expect in a new one."
)


@dataclass
class RowsView:
    test_share: float = Split.test_share  # the last under a rule, for the next rule that is chosen
    is_picking: bool = False  # though no sample may be picked yet


def _filled_in(project: Project) -> Recipe:
    recipe = project.recipe.changed(average=False)
    try:
        return project.filled_in(recipe)
    except DataError:  # the screen reports it, and the controls must be there to mend it
        return recipe.changed(
            groups=recipe.groups or NO_GROUPS, batches=recipe.batches or NO_BATCHES, split=recipe.split or NO_SPLIT
        )


def choose_rows(opened: OpenProject) -> None:
    """The controls show what the library decided where nothing was chosen."""
    project = opened.project
    filled = _filled_in(project)
    has_numbers = bool(project.targets) and not project.typed_recipe.as_classes
    with st.container():
        target, unit = st.columns([7, 3]) if has_numbers else (st.container(), None)
        with target:
            choose_first_target(opened)
        if unit:
            with unit:
                choose_unit(project, project.targets[0], "Its unit")
        choose_more_targets(project)
        declare_classes(opened)
    offered = opened.memos.get(
        "batch choices", project.targets, lambda: batch_choices(project.spectra, project.targets)
    )
    with st.container():
        groups, batches = st.columns(2) if offered else (st.container(), None)
        with groups:
            _choose_groups(opened, filled)
        if filled.groups != NO_GROUPS or project.recipe.average:
            _choose_averaging(project, filled)
    split, more = st.columns([7, 3], vertical_alignment="bottom")
    if project.targets:
        with split:
            _choose_split(opened, filled)
    with more:
        rarely_needed = st.popover("More", width="stretch")
    with batches or rarely_needed:
        _choose_batches(project, filled, offered)
    with rarely_needed:
        _choose_share(opened, filled)
        recipe_control(st.number_input, "Cross-validation folds", project, "folds", min_value=2, max_value=20)
        meaning = "Of a random split, the folds and the methods."
        recipe_control(
            st.number_input, "Random seed", project, "random_state", min_value=0, max_value=10**9, help=meaning
        )
        if has_numbers:
            choose_display(project)
    if project.targets and _is_picking(opened):
        _pick_samples(project)


def _choose_averaging(project: Project, filled: Recipe) -> None:
    def store(wanted: bool) -> None:
        project.edit(average=wanted, groups=filled.groups)  # the groups then stay, whatever the target

    meaning = "One mean spectrum for each group, without any scan that is left out."
    control(st.toggle, "Average each group's spectra", project.recipe.average, store, key="average", help=meaning)


def _ids_share_stems(project: Project) -> bool:
    ids = project.spectra.samples.index.unique()
    return 1 < len(set(stems([str(name) for name in ids]))) < len(ids)


def _columns_of_groups(project: Project) -> dict[str, str]:
    """Say of each column that looks like groups whether they are scans of one sample."""
    spectra, target = project.spectra, project.target
    texts = {}
    for name in group_columns(spectra.samples):
        if name in spectra.samples and name != target:
            are_batches = group_spectra(spectra, project.targets, name).holds_different_samples(target)
            texts[name] = f"{name} (holds different samples)" if are_batches else f"{name} (looks like replicates)"
    return texts


def _choose_groups(opened: OpenProject, filled: Recipe) -> None:
    project = opened.project
    samples = project.spectra.samples
    texts = {NO_GROUPS: "None"}
    if samples.index.has_duplicates:
        texts[BY_ID] = "Spectra with the same sample id"
    if opened.memos.get("ids have stems", None, lambda: _ids_share_stems(project)):
        texts[BY_STEM] = "Ids that differ only in the scan (S1_a, S1_b)"
    choices = project.targets, None, project.recipe.split
    evident = opened.memos.get("evident groups", choices, lambda: group_for_split(project.spectra, *choices).by)
    texts |= {rule: text for rule, text in FOUND_GROUPS.items() if rule in (evident, filled.groups)}
    texts |= opened.memos.get("group columns", project.target, lambda: _columns_of_groups(project))
    if project.targets and not filled.as_classes:
        texts[BY_RUNS] = "Rows that follow each other with one value"
    in_blocks = {every(k): f"Every {k} rows are one sample" for k in OFFERED_SCANS if len(samples) % k == 0}

    def regroup(groups: str) -> None:
        project.edit(groups=groups, average=project.recipe.average and groups != NO_GROUPS)

    control(
        st.selectbox,
        "Groups of replicates",
        filled.groups,
        regroup,
        key="groups",
        format_func=lambda name: (in_blocks | texts).get(name, str(name)),
        help=GROUPS_HELP,
        **holding(filled.groups, {"options": list(dict.fromkeys([*texts, *samples, *in_blocks]))}),
    )


def _choose_batches(project: Project, filled: Recipe, offered: list[Batching]) -> None:
    texts = {NO_BATCHES: "None"} | {each.by: f"{each.by} ({len(each.names):,})" for each in offered}
    others = [name for name in project.spectra.samples if name not in project.targets]

    def store(by: str) -> None:
        batching, recipe = batch_spectra(project.spectra, by), project.recipe
        lacks_batches = batching is None and isinstance(filled.split, Split) and filled.split.rule == LAST_BATCHES
        next_batch = recipe.next_batch and batching is not None and batching.is_ordered
        project.edit(batches=by, next_batch=next_batch, split=None if lacks_batches else recipe.split)

    control(
        st.selectbox,
        "Batches",
        filled.batches,
        store,
        key="batches",
        format_func=lambda name: texts.get(name, str(name)),
        help=BATCHES_HELP,
        **holding(filled.batches, {"options": list(dict.fromkeys([*texts, *others]))}),
    )


def _split_text(option: str) -> str:
    if option.startswith(COLUMN):
        return f"From the column “{option.removeprefix(COLUMN)}”"
    return RULES[option].title if option in RULES else OTHER_SPLITS[option]


def _own_seed(project: Project) -> int | None:
    """A split that was made in Python may have a seed apart from that of the analysis."""
    split = project.recipe.split
    return split.random_state if isinstance(split, Split) else None


def _is_picking(opened: OpenProject) -> bool:
    split = opened.project.recipe.split
    return isinstance(split, tuple) or (split == NO_SPLIT and opened.views.get(RowsView).is_picking)


def _pick_samples(project: Project) -> None:
    split = project.recipe.split
    picked = list(split) if isinstance(split, tuple) else []
    control(
        st.multiselect,
        "Samples of the validation set",
        picked,
        lambda names: project.edit(split=names),
        key="picked",
        options=list(dict.fromkeys([*project.spectra.samples.index.astype(str), *picked])),
        placeholder="Type their names, or lasso them on Explore",
        help="Each takes its group along. Pick before you compare, or the errors will guide your choice.",
    )


def _choose_split(opened: OpenProject, filled: Recipe) -> None:
    project = opened.project
    split = filled.split
    view = opened.views.get(RowsView)
    share = split.test_share if isinstance(split, Split) else view.test_share
    if isinstance(split, Split):
        shown = split.rule
    elif _is_picking(opened):
        shown = PICKED
    else:
        shown = f"{COLUMN}{split}" if split in project.spectra.samples else NO_SPLIT

    def store(option: str) -> None:
        view.is_picking = option == PICKED
        if option in RULES:
            project.edit(split=Split(option, share, _own_seed(project)))
        else:
            project.edit(split=NO_SPLIT if view.is_picking else option.removeprefix(COLUMN))

    columns = [f"{COLUMN}{name}" for name in split_columns(project.spectra.samples)]
    rules = [rule for rule in RULES if rule != LAST_BATCHES or filled.batches != NO_BATCHES]
    offered = holding(shown, {"options": [*columns, *rules, *OTHER_SPLITS]})
    control(
        st.selectbox, "Validation set", shown, store, key="split", format_func=_split_text, help=SPLIT_HELP, **offered
    )


def _choose_share(opened: OpenProject, filled: Recipe) -> None:
    view = opened.views.get(RowsView)
    split = filled.split if isinstance(filled.split, Split) else None
    percent = round(100 * (split or view).test_share)

    def store(value: int) -> None:
        view.test_share = value / 100
        if split:
            opened.project.edit(split=Split(split.rule, view.test_share, _own_seed(opened.project)))

    limits: dict[str, Any] = holding(percent, {"min_value": 5, "max_value": 50, "step": 5, "format": "%d%%"})
    label = "Share of the validation set, under a rule"
    control(st.slider, label, percent, store, key="test_percent", disabled=split is None, **limits)
