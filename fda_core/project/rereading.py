"""Carrying choices over to the same samples, read again with other options or other reference values."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence

import numpy as np

from fda_core._base.arrays import Floats
from fda_core.calibration.columns import MOST_TARGETS
from fda_core.comparison.splits import NO_SPLIT, RULES, Split, SplitChoice, picked_rows
from fda_core.project.choices import NO_TARGET, Target
from fda_core.project.recipe import Recipe
from fda_core.samples.batches import NO_BATCHES, column_and_period
from fda_core.samples.columns import possible_classes, possible_targets
from fda_core.samples.group_rules import NO_GROUPS, is_group_rule
from fda_core.samples.names import known_names, scan_names
from fda_core.samples.runs import scans_in
from fda_core.spectra import Spectra

FEWEST_SHARED_POINTS = 3
SAME_SHARE = 0.5  # of the smaller set's spectra


def _comparable(old: Spectra, new: Spectra) -> tuple[Floats, Floats]:
    """The values on which two readings of one spectrum agree, though its axis was relabelled, reversed or cut."""
    if len(old.wavelengths) == len(new.wavelengths):
        return np.sort(old.values, axis=1), np.sort(new.values, axis=1)
    _, in_old, in_new = np.intersect1d(old.wavelengths, new.wavelengths, return_indices=True)
    return old.values[:, in_old], new.values[:, in_new]


def matching_rows(old: Spectra, new: Spectra) -> dict[int, int]:
    """The row in `new` of each spectrum of `old` that it also holds. Among exact copies, the ids decide."""
    before, after = _comparable(old, new)
    if before.shape[1] < FEWEST_SHARED_POINTS:
        return {}
    old_values = [hash(values.tobytes()) for values in before]
    new_values = [hash(values.tobytes()) for values in after]
    matches: dict[int, int] = {}
    _pair(list(zip(_ids(old), old_values, strict=True)), list(zip(_ids(new), new_values, strict=True)), matches)
    _pair(old_values, new_values, matches)
    return matches


def _ids(spectra: Spectra) -> list[str]:
    return spectra.samples.index.astype(str).tolist()


def _pair(old_keys: Sequence[Hashable], new_keys: Sequence[Hashable], matches: dict[int, int]) -> None:
    """Add to `matches` the rows with equal keys that have no partner yet, in their order."""
    taken = set(matches.values())
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for row, key in enumerate(new_keys):
        if row not in taken:
            waiting[key].append(row)
    for row, key in enumerate(old_keys):
        if row not in matches and waiting[key]:
            matches[row] = waiting[key].popleft()


def same_samples(old: Spectra, new: Spectra) -> bool:
    """Whether most of the spectra are the same, whatever their ids, their axis and their reference values."""
    return len(matching_rows(old, new)) > SAME_SHARE * min(len(old), len(new))


def carried_over(readings: Sequence[tuple[Recipe, Spectra]], new: Spectra) -> Recipe:
    """The recipe for `new`, from earlier readings of the same samples and their recipes, the latest first.

    A choice about a column or a sample comes from the latest reading that had it, so it outlives a reading without
    it. A choice of a column that `new` lacks is left open.
    """

    def can_group(groups: str | None) -> bool:
        return groups in new.samples or (is_group_rule(groups) and len(new) % (scans_in(groups) or 1) == 0)

    def can_batch(batches: str | None) -> bool:
        return batches == NO_BATCHES or column_and_period(batches, new.samples.columns)[0] is not None

    recipes = [recipe for recipe, _ in readings]
    batched = next((each for each in recipes if can_batch(each.batches)), Recipe())
    grouped = next((each for each in recipes if can_group(each.groups)), recipes[0])
    splits = (_carried_split(recipe.split, old, new) for recipe, old in readings)
    exclude, reasons = _carried_exclusions(readings, new)
    target = _carried_target(readings, new)
    about_target = next((each for each in recipes if target is not None and each.target == target), Recipe())
    carried = recipes[0].changed(
        target=target,
        as_classes=about_target.as_classes,
        genuine=about_target.genuine,
        groups=grouped.groups if can_group(grouped.groups) else None,
        average=grouped.average,
        batches=batched.batches,
        next_batch=batched.next_batch,
        split=next((each for each in splits if each is not None), None),
        exclude=exclude,
        reasons=reasons,
    )
    if carried.average and carried.changed(average=False, split=NO_SPLIT).filled_in(new)[0].groups == NO_GROUPS:
        return carried.changed(average=False)
    return carried


def _carried_split(split: SplitChoice | None, old: Spectra, new: Spectra) -> SplitChoice | None:
    """Give the split as `new` can follow it, or None. Picked samples follow their spectra, even under other ids."""
    if not isinstance(split, tuple):
        return split if isinstance(split, Split) or split in (*new.samples, *RULES, NO_SPLIT) else None
    was_picked, names = picked_rows(old, known_names(old).intersection(split)), scan_names(new)
    return [names[new_row] for row, new_row in matching_rows(old, new).items() if was_picked[row]] or None


def _carried_target(readings: Sequence[tuple[Recipe, Spectra]], new: Spectra) -> Target | None:
    """The latest choice that `new` can follow. One of several targets comes back to its place with its column."""
    if readings[0][0].target == NO_TARGET:
        return NO_TARGET
    undecided = {*possible_targets(new), *possible_classes(new, declared=True)}
    carried: list[str] = []
    is_list = False
    for recipe, old in readings:
        if not carried or recipe.lists_targets:
            names = [name for name in recipe.targets if name in undecided]
            for name in names:
                carried.insert(recipe.targets.index(name), name)
            is_list |= recipe.lists_targets and bool(names)
        if carried:
            undecided -= {*carried, *possible_targets(old)}
    return carried[:MOST_TARGETS] if is_list else next(iter(carried), None)


def _carried_exclusions(readings: Sequence[tuple[Recipe, Spectra]], new: Spectra) -> tuple[list[str], dict[str, str]]:
    """An exclusion and its reason follow the spectrum, even under another id. A mended spectrum goes by its name."""
    if not any(recipe.excluded for recipe, _ in readings):
        return [], {}
    new_ids = _ids(new)
    new_names = scan_names(new)
    settled: set[int] = set()  # the rows of `new` that a later reading had
    carried: dict[str, str] = {}
    for recipe, old in readings:
        matches = matching_rows(old, new)
        old_ids = _ids(old)
        old_names = scan_names(old)
        _pair(old_names, new_names, matches)
        unsettled = {row: new_row for row, new_row in matches.items() if new_row not in settled}
        settled |= set(matches.values())
        for name in recipe.excluded:
            reason = recipe.reasons.get(name, "")
            for row, new_row in unsettled.items():
                if name == old_ids[row] == new_ids[new_row]:
                    carried[name] = reason  # the whole sample, with any scans that were added
                elif name in (old_ids[row], old_names[row]):
                    carried[new_names[new_row]] = reason
    return list(carried), carried
