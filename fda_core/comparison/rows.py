"""Which rows train, which test, which are left out, and the folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import require_finite, whole_rows
from fda_core._base.errors import DataError, OneClassError, PointError
from fda_core._base.keys import key_of
from fda_core.comparison.plan import Prepared, RowPlan
from fda_core.comparison.splits import LAST_BATCHES, RULES, Split, describe_split, last_batches, picked_rows, sides_of
from fda_core.comparison.tasks import Task, task_for
from fda_core.notes import Note
from fda_core.notes import rows as notes
from fda_core.notes.classes import classes_not_validated, classes_too_small
from fda_core.notes.phrases import listed
from fda_core.samples.averaging import value_conflicts
from fda_core.samples.folds import assign_folds
from fda_core.samples.group_rules import FEWEST_GROUPS
from fda_core.samples.groups import copy_labels, group_means, renumbered
from fda_core.samples.labels import FEWEST_IN_CLASS, label_conflicts
from fda_core.samples.names import rows_named, scan_names
from fda_core.samples.twins import rows_with_twins
from fda_core.spectra import Spectra

PATTERN_SHARE = 0.5  # of the distance between two patterns of missing values, for the values within one


@dataclass(frozen=True)
class Rows:
    """The spectra divided for validation. Rows are positions in the spectra.

    Attributes
    ----------
    train, test
        The calibration and validation sets. `test` holds all its rows that can be predicted, even `excluded` ones.
    fold : (len(train),)
        Each training row's outer fold.
    group_ids : (n,)
        Each row's group, or -1 for a row in neither set. No group has rows in both.
    excluded
        Left out by the user.
    test_copies
        Test rows whose spectrum is also a training row.
    description
        Where the test rows come from.
    notes
        What was left out, and what leaks.
    """

    train: Ints
    test: Ints
    fold: Ints
    group_ids: Ints
    excluded: Ints
    test_copies: Ints
    description: str
    notes: tuple[Note, ...]

    @property
    def folds(self) -> int:
        return int(self.fold.max()) + 1

    @property
    def used(self) -> Ints:
        """The training rows, and then the test rows."""
        return np.r_[self.train, self.test]

    @property
    def excluded_test(self) -> Ints:
        return np.intersect1d(self.test, self.excluded)

    def same_as(self, other: "Rows") -> bool:
        """Whether both have the same sets, folds and groups."""
        return key_of([self.train, self.test, self.fold, self.group_ids]) == key_of(
            [other.train, other.test, other.fold, other.group_ids]
        )


def held_out_rows(prepared: Prepared, plan: RowPlan) -> Ints:
    """Give the test rows of all the numeric targets, without the search for leaks that `divide_rows` makes."""
    values = np.column_stack([task_for(prepared.spectra, target).y for target in plan.targets])
    X, usable = _usable(prepared, values)
    return np.flatnonzero(_sides(prepared, X, plan, usable, values, prepared.grouping.ids)[1] & usable)


def divide_rows(prepared: Prepared, plan: RowPlan, target: str) -> Rows:
    """Divide the rows that have a value of `target`. They fall as they do for all the other targets of the plan.

    Leaving a sample out moves no other across the split.
    """
    spectra = prepared.spectra
    tasks = {each: task_for(spectra, each) for each in plan.targets}
    values = np.column_stack([task.y for task in tasks.values()])
    y = tasks[target].y
    wanted = ~np.isnan(y)
    X, usable = _usable(prepared, values)
    grouping = prepared.grouping
    all_group_ids = grouping.ids

    for_training, for_testing = _sides(prepared, X, plan, usable, values, all_group_ids)
    found = _conflicts(prepared, target)
    if plan.as_classes:
        calibrated_on = for_training & usable & ~prepared.excluded
        too_small, about_small = _small_classes(tasks[target], calibrated_on, all_group_ids)
        usable &= ~too_small
        found += about_small
    shared_train = np.flatnonzero(for_training & usable & ~prepared.excluded)
    train = shared_train[wanted[shared_train]]
    test = np.flatnonzero(for_testing & usable & wanted)
    copies = copy_labels(X)
    test_copies = test[np.isin(copies[test], copies[train])]

    # A test row must not tie training rows together: it would then have a say in the folds.
    group_ids = np.full(len(spectra), -1)
    group_ids[test] = len(spectra) + renumbered(all_group_ids[test])
    fold: Ints = np.empty(0, dtype=np.int64)
    if len(train):
        group_ids[train] = grouping.ids_among(train)
        shared = outer_folds(grouping.ids_among(shared_train), values[shared_train], plan)
        fold = np.unique(shared[wanted[shared_train]], return_inverse=True)[1]  # a rare target may miss a fold
        _require_spread_over_folds(group_ids[train], fold, target)

    if plan.as_classes and len(test) and len(untested := np.setdiff1d(y[train], y[test]).astype(int)):
        found.append(classes_not_validated([tasks[target].classes[code] for code in untested]))
    names = np.array(scan_names(spectra), dtype=object)
    if plan.exclude:
        found.append(notes.left_out_by_hand(plan.exclude))
    if prepared.excluded[test].any():
        found.append(notes.left_out_but_validated(names[test[prepared.excluded[test]]].tolist()))
    if (unassigned := wanted & ~for_training & ~for_testing).any():
        found.append(notes.on_neither_side(names[unassigned].tolist()))
    if len(test_copies):
        found.append(notes.copies_across_split(len(test_copies), len(test)))
    if related := np.isin(all_group_ids[test], all_group_ids[train]).sum() - len(test_copies):
        found.append(notes.groups_across_split(related))
    if parted := prepared.scan_grouping.parted_samples(target):
        found.append(notes.repeated_ids_parted(parted))
    unrelated = test[~np.isin(all_group_ids[test], all_group_ids[train])]
    parts = [(unrelated, train)] if len(test) else [(train[fold == k], train[fold != k]) for k in np.unique(fold)]
    if parts and (twins := names[rows_with_twins(X, y, parts)].tolist()):
        found.append(notes.twins_across_split(twins) if len(test) else notes.twins_across_folds(twins))
    excluded = np.flatnonzero(prepared.excluded)
    description = describe_split(plan.split, plan.targets)
    return Rows(train, test, fold, group_ids, excluded, test_copies, description, tuple(found))


def _conflicts(prepared: Prepared, target: str) -> list[Note]:
    """Name the samples whose scans differ in class, or the means of different values, but for what was left out."""
    loaded, plan = prepared.loaded, prepared.plan
    kept = ~rows_named(loaded, plan.exclude)
    group_ids = prepared.row_of_scan if plan.average else prepared.grouping.ids
    if not plan.as_classes:
        return value_conflicts(loaded.column(target)[kept], group_ids[kept]) if plan.average else []
    return label_conflicts(loaded.column(target)[kept], group_ids[kept], are_samples=plan.average)


def require_points(spectra: Spectra, rows: Ints, points: Mask) -> None:
    """Name the first of these rows that has a missing or infinite value at one of these points."""
    broken = rows[~whole_rows(spectra.values)[rows]]
    try:
        require_finite(spectra.values[np.ix_(broken, points)], spectra.wavelengths[points])
    except PointError as error:
        problem = f"{error.problem} Points that the first step crops or excludes may be missing."
        raise PointError(error.row, problem).naming(scan_names(spectra)[broken[error.row]]) from None


def _usable(prepared: Prepared, values: Floats) -> tuple[Floats, Mask]:
    """Give the spectra at their shared points, and mark those that are whole there and have any of the `values`."""
    has_value = ~np.isnan(values).all(axis=1)
    X = _at_shared_points(prepared.spectra, has_value & ~prepared.excluded)
    return X, whole_rows(X) & has_value


def _at_shared_points(spectra: Spectra, in_use: Mask) -> Floats:
    """The spectra at the points that all those `in_use` have. Whether a method needs others is for it to say."""
    broken = np.flatnonzero(in_use & ~whole_rows(spectra.values))
    shared = whole_rows(spectra.values[broken].T)
    if not shared.any():
        require_points(spectra, broken, ~shared)
    return spectra.values[:, shared] if len(broken) else spectra.values


def _sides(
    prepared: Prepared, X: Floats, plan: RowPlan, usable: Mask, values: Floats, group_ids: Ints
) -> tuple[Mask, Mask]:
    """Which rows are for training, and which for testing. `values` has a column for each target."""
    spectra = prepared.spectra
    if (column := plan.split_column(spectra)) is not None:
        return sides_of(spectra.samples[column])
    test = np.zeros(len(spectra), dtype=bool)
    if isinstance(plan.split, tuple):
        test = np.isin(group_ids, group_ids[prepared.row_of_scan[picked_rows(prepared.loaded, plan.split)]])
        if test.all():
            raise DataError(
                "Every sample is picked for the validation set, so none is left to calibrate on. Pick fewer."
            )
    elif isinstance(plan.split, Split) and plan.split.rule == LAST_BATCHES:
        if prepared.batching is None:
            raise DataError("The validation set is to be whole batches, but there are none. Name their column.")
        labelled = np.intersect1d(np.arange(len(test))[usable], np.flatnonzero(prepared.batching.is_labelled))
        test[labelled] = last_batches(prepared.batching.ids[labelled], plan.split.test_share)
    elif isinstance(plan.split, Split) and plan.as_classes:
        codes = values[usable, 0].astype(int)
        test[usable] = validation_rows(plan.split, X[usable], codes, group_ids[usable])
    elif isinstance(plan.split, Split):
        # SPXY takes distances, which mean nothing between strata.
        spread_over = strata(values) if plan.split.rule == "random" else first_target(values)
        test[usable] = plan.split.test_rows(X[usable], spread_over[usable], group_ids[usable])
    return ~test, test


def _small_classes(task: Task, calibrated_on: Mask, group_ids: Ints) -> tuple[Mask, list[Note]]:
    """The rows of the classes that are too small to validate, and a note that names those."""
    counts = samples_by_class(task.y[calibrated_on].astype(int), group_ids[calibrated_on], len(task.classes))
    small = np.flatnonzero(counts < FEWEST_IN_CLASS)
    if not len(small):
        return np.zeros(len(task.y), dtype=bool), []
    if len(counts) - len(small) < 2:
        sizes = listed([f"{name!r} has {count}" for name, count in zip(task.classes, counts, strict=True)], 10)
        raise (OneClassError if np.count_nonzero(counts) == 1 else DataError)(
            f"Telling classes apart takes two with {FEWEST_IN_CLASS} different samples each in the calibration set, "
            f"but {sizes}. Replicates count once. For one class alone, fit an identity."
        )
    note = classes_too_small([task.classes[code] for code in small], counts[small].tolist(), FEWEST_IN_CLASS)
    return np.isin(task.y, small), [note]


def outer_folds(group_ids: Ints, values: Floats, plan: RowPlan) -> Ints:
    """Each fold must leave two groups, so that inner tuning has one to hold out."""
    patterns = class_of_groups(values[:, 0].astype(int), group_ids) if plan.as_classes else missing_patterns(values)
    few_groups = group_ids.max() < FEWEST_GROUPS
    folds = max(plan.folds, FEWEST_GROUPS) if few_groups else plan.folds
    return shared_folds(group_ids, patterns, folds, plan.random_state)


def _require_spread_over_folds(group_ids: Ints, fold: Ints, target: str) -> None:
    """Folds that were dealt for several targets may put nearly all the samples of a rare one into a single fold."""
    left = min(len(np.unique(group_ids[fold != number])) for number in np.unique(fold))
    if group_ids.max() + 1 >= FEWEST_GROUPS and left < 2:
        raise DataError(f"Too few samples have a value of {target!r} to share folds with other targets. Run it alone.")


def class_of_groups(codes: Ints, group_ids: Ints) -> Ints:
    """Return for each row the class under which its group is split: in a mixed batch, the rarest."""
    rarest_first = np.argsort(np.bincount(codes), kind="stable")
    rank = np.argsort(rarest_first)[codes]
    return rarest_first[pd.Series(rank).groupby(group_ids).transform("min").to_numpy()]


def validation_rows(split: Split, X: Floats, codes: Ints, group_ids: Ints) -> Mask:
    """Apply the rule within each class. It leaves every class enough samples to be cross-validated."""
    dealt_with = class_of_groups(codes, group_ids)
    test = np.zeros(len(codes), dtype=bool)
    for code in np.unique(dealt_with):
        rows = dealt_with == code
        own_groups = renumbered(group_ids[rows])
        count = int(own_groups.max()) + 1
        wanted = min(round(split.test_share * count), count - FEWEST_IN_CLASS)
        if wanted > 0:
            seed = (split.random_state or 0) + int(code)
            chosen = RULES[split.rule].choose(group_means(X[rows], own_groups), np.zeros(count), wanted, seed)
            test[rows] = np.isin(own_groups, chosen)
    return test


def samples_by_class(codes: Ints, group_ids: Ints, classes: int) -> Ints:
    """How many groups each class occurs in."""
    pairs = np.unique(np.column_stack([codes, group_ids]), axis=0)
    return np.bincount(pairs[:, 0], minlength=classes)


def missing_patterns(values: Floats) -> Ints:
    """Number the rows of `values` (n, targets) by which of the targets they have."""
    return np.unique(np.isnan(values), axis=0, return_inverse=True)[1].ravel()


def first_target(values: Floats) -> Floats:
    """The first of the targets in `values` (n, targets). A row that lacks it counts as typical."""
    first = values[:, 0]
    return np.where(np.isnan(first), np.nanmedian(first), first)


def strata(values: Floats) -> Floats:
    """What a random split is stratified by: the first target, unless the targets are known for different rows.

    Then the rows are ordered by which targets they have, and next by the first of those, so that each gets its share.
    """
    is_known = ~np.isnan(values)
    wanted = is_known.any(axis=1)
    if is_known[wanted].all():
        return values[:, 0]
    lowest = np.nanmin(values, axis=0)
    spans = np.nanmax(values, axis=0) - lowest
    scaled = (values - lowest) / np.where(spans > 0, spans, 1)
    first_known = scaled[np.arange(len(values)), is_known.argmax(axis=1)]
    return missing_patterns(values) + PATTERN_SHARE * first_known


def shared_folds(group_ids: Ints, patterns: Ints, folds: int, random_state: int) -> Ints:
    """Each row's fold. Groups of one pattern (a class, or the same missing values) are dealt to the folds in turn."""
    if (patterns == patterns[0]).all():
        return assign_folds(group_ids, folds, random_state)
    count = int(group_ids.max()) + 1
    pattern_of_group = patterns[np.unique(group_ids, return_index=True)[1]]
    shuffled = np.random.default_rng(random_state).permutation(count)
    in_turn = shuffled[np.argsort(pattern_of_group[shuffled], kind="stable")]
    fold_of_group = np.empty(count, dtype=np.int64)
    fold_of_group[in_turn] = np.arange(count) % folds
    return fold_of_group[renumbered(group_ids)]
