"""The user's choices about rows, and the one function that fills in what they left open."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fda_core._base.arrays import Ints, Mask
from fda_core._base.checks import require_count, whole_rows, without_common_gaps
from fda_core._base.errors import DataError
from fda_core.comparison.splits import (
    NO_SPLIT,
    RULES,
    SPLIT_COLUMN,
    Split,
    SplitChoice,
    checked_split,
    describe_split,
    held_out_by,
    mentions_sides,
    picked_rows,
    split_columns,
)
from fda_core.notes import Note
from fda_core.notes import rows as notes
from fda_core.notes.batches import batches_chosen, dates_give_no_batches
from fda_core.notes.phrases import quoted
from fda_core.samples.averaging import mean_of_each_group
from fda_core.samples.batches import (
    NO_BATCHES,
    Batching,
    batch_spectra,
    evident_batches,
    names_batches,
    unreadable_dates,
)
from fda_core.samples.columns import code_columns, group_columns, has_value, possible_classes, possible_targets
from fda_core.samples.group_rules import FOLDER
from fda_core.samples.grouping import Grouping, group_spectra
from fda_core.samples.groups import number_replicates
from fda_core.samples.labels import holds_text, with_labels
from fda_core.samples.names import as_names, rows_named
from fda_core.spectra import Spectra

FEWEST_TO_SPLIT = 16  # groups; below this, the default keeps every sample for cross-validation
SMALLEST_LAB_NUMBER = 1000  # whole numbers of four digits, not rounded, name samples as often as they measure them
FEWEST_VALUES = 3  # a column with fewer different values is the default target only if there is no other


@dataclass(frozen=True, kw_only=True)
class RowPlan:
    """The choices about rows, with nothing left open. `Recipe` describes them, and `plan_rows` makes one.

    `groups` is a column or a rule, and `split` a column, a `Split` with its seed, picked samples, or `NO_SPLIT`.
    `batches` is a column, a period of one, or `NO_BATCHES`. The `targets` share their groups, test rows and folds.
    """

    targets: tuple[str, ...]
    groups: str
    split: str | Split | tuple[str, ...]
    exclude: tuple[str, ...]
    average: bool
    folds: int
    random_state: int
    as_classes: bool = False
    batches: str = NO_BATCHES
    next_batch: bool = False
    as_first_saved: bool = False  # see `grouping`

    def choices(self) -> dict[str, Any]:
        """The plan under the keywords of `Recipe`, without its targets."""
        return {name: value for name, value in vars(self).items() if name not in ("targets", "as_first_saved")}

    def split_column(self, spectra: Spectra) -> str | None:
        return self.split if isinstance(self.split, str) and self.split in spectra.samples else None

    def grouping(self, spectra: Spectra) -> Grouping:
        """Group the loaded spectra as planned.

        A result that 0.2.0 saved may rest on means `as_first_saved`: of labels as they were typed, or of twins that
        were found with all the reference values.
        """
        labelled = with_labels(spectra, self.targets[0]) if self.as_classes else spectra
        if self.as_first_saved and self.groups in spectra.samples:
            return Grouping(labelled, self.groups, spectra.column(self.groups).to_numpy())
        if self.as_first_saved:
            return group_spectra(labelled, self.targets, self.groups)
        return group_for_split(labelled, self.targets, self.groups, self.split)


def group_for_split(
    spectra: Spectra, targets: Sequence[str], groups: str | None, split: SplitChoice | None
) -> Grouping:
    """Group spectra without the reference values of the validation set that a column names, or that was picked.

    A rule draws its validation set from the groups, so until they are known there is none to keep out of sight.
    """
    column = evident_split_column(spectra) if split is None else checked_split(split)
    if isinstance(column, tuple):
        return group_spectra(spectra, targets, groups, held_out=picked_rows(spectra, column))
    if not isinstance(column, str) or column not in spectra.samples:
        return group_spectra(spectra, targets, groups)
    return group_spectra(spectra, targets, groups, held_out=held_out_by(spectra.samples[column]), other_uses=[column])


def plan_rows(
    spectra: Spectra,
    targets: Sequence[str],
    *,
    groups: str | None = None,
    split: SplitChoice | None = None,
    exclude: Iterable[object] = (),
    average: bool = False,
    folds: int = 5,
    random_state: int = 0,
    as_classes: bool = False,
    batches: str | None = None,
    next_batch: bool = False,
) -> tuple[RowPlan, tuple[Note, ...]]:
    """Fill in the groups, the batches and the split where they are None, and say what was decided."""
    as_classes = bool(targets) and (as_classes or any(holds_text(spectra.column(each)) for each in targets))
    if as_classes and len(targets) > 1:
        raise DataError(
            f"Classes are predicted in a run of their own, but the targets are {quoted(targets)}. Name one."
        )
    if as_classes:
        spectra = with_labels(spectra, targets[0])
    decisions: list[Note] = []
    split = checked_split(split)
    if split is None and evident_split_column(spectra):
        split = SPLIT_COLUMN
        decisions.append(notes.split_chosen(describe_split(split)))
    if groups is None or split is None or batches is None:
        grouping = group_for_split(spectra, targets, groups, split)
        groups = grouping.by
        decisions = [*grouping.notes, *decisions]
    if batches is None:
        evident = evident_batches(spectra, grouping.ids, [*targets, str(split)])
        batches = evident.by if evident else NO_BATCHES
        if evident:
            decisions.append(batches_chosen(batches, evident.noun, len(evident.names)))
        else:
            decisions += map(dates_give_no_batches, unreadable_dates(spectra))
    _require_usable_batches(spectra, targets, batches, in_order=next_batch)
    if split is None:
        split, decision = _default_split(grouping, targets, random_state)
        decisions.append(decision)
    plan = RowPlan(
        targets=tuple(targets),
        groups=groups,
        split=_spelled_out(split, spectra, random_state),
        exclude=as_names(exclude),
        average=average,
        folds=require_count("The number of folds", folds, 2),
        random_state=require_count("The random seed", random_state, 0),
        as_classes=as_classes,
        batches=batches,
        next_batch=next_batch,
    )
    return plan, tuple(decisions)


def _require_usable_batches(spectra: Spectra, targets: Sequence[str], batches: str, *, in_order: bool) -> None:
    if batches in targets:
        raise DataError(f"{batches!r} cannot be both predicted and the batches. Choose other batches, or none.")
    batching = batch_spectra(spectra, batches)
    if in_order and not (batching and batching.is_ordered):
        raise DataError(
            "Predicting each batch from the earlier ones takes batches in an order, with no empty cell. Name a column "
            "of dates, or of numbered years, weeks or lots."
        )


def evident_split_column(spectra: Spectra) -> str | None:
    """Name the split column, if any, even with unclear cells: the user is then asked, not given a random split."""
    return SPLIT_COLUMN if SPLIT_COLUMN in spectra.samples and mentions_sides(spectra.samples[SPLIT_COLUMN]) else None


def _default_split(grouping: Grouping, targets: Sequence[str], random_state: int) -> tuple[str | Split, Note]:
    spectra, group_ids = grouping.spectra, grouping.ids
    is_whole = whole_rows(without_common_gaps(spectra.values))
    usable = {target: is_whole & has_value(spectra, target) for target in targets}
    counts = {target: len(np.unique(group_ids[rows])) for target, rows in usable.items()}
    count = min(counts.values(), default=len(np.unique(group_ids[is_whole])))
    if count < FEWEST_TO_SPLIT:
        rarest = min(counts, key=counts.__getitem__) if len(targets) > 1 else None
        return NO_SPLIT, notes.too_few_to_split(count, FEWEST_TO_SPLIT, rarest)
    split = Split(random_state=random_state)
    return split, notes.split_chosen(describe_split(split, targets))


def _spelled_out(
    split: str | Split | tuple[str, ...], spectra: Spectra, random_state: int
) -> str | Split | tuple[str, ...]:
    """A rule's name becomes a `Split`, and a `Split` without a seed of its own takes that of the analysis."""
    if isinstance(split, tuple):
        return split
    if isinstance(split, Split):
        return split if split.random_state is not None else replace(split, random_state=random_state)
    if split in spectra.samples or split == NO_SPLIT:
        return split
    if split not in RULES:
        raise DataError(
            f"The split {split!r} is neither a column nor a rule. Name a column of 'train' and 'test' labels, or one "
            f"of: {', '.join([*RULES, NO_SPLIT])}."
        )
    return Split(split, random_state=random_state)


@dataclass(frozen=True)
class Prepared:
    """The `spectra` to analyse, which of them are `excluded`, and the row among them of each `loaded` spectrum."""

    loaded: Spectra
    spectra: Spectra
    excluded: Mask
    row_of_scan: Ints
    plan: RowPlan

    @cached_property
    def scan_grouping(self) -> Grouping:
        """The groups of the loaded spectra."""
        return self.plan.grouping(self.loaded)

    @cached_property
    def grouping(self) -> Grouping:
        """The groups of the spectra to analyse. Means stand alone, but for exact copies."""
        return Grouping(self.spectra, self.plan.groups, None) if self.plan.average else self.scan_grouping

    @cached_property
    def batching(self) -> Batching | None:
        """The batches of the spectra to analyse."""
        of_scans = batch_spectra(self.loaded, self.plan.batches)
        return of_scans and of_scans.of_means(self.row_of_scan)


def prepare(loaded: Spectra, plan: RowPlan) -> Prepared:
    """Apply the plan's exclusions, give each class one spelling, and take each group's mean if the plan asks for it.

    A scan that is left out has no part in its mean. A mean is itself excluded once all its scans are, and keeps its
    row, so that no other sample moves across the split.
    """
    excluded = rows_named(loaded, plan.exclude)
    spectra = with_labels(loaded, plan.targets[0]) if plan.as_classes else loaded
    if not plan.average:
        return Prepared(loaded, spectra, excluded, np.arange(len(loaded)), plan)
    labels = plan.grouping(loaded).labels
    if labels is None:
        raise DataError("Averaging needs to know which spectra are replicates. Name their column as the groups.")
    means = number_replicates(labels)
    wholly_excluded = np.bincount(means, ~excluded) == 0
    used = ~excluded | wholly_excluded[means]
    spectra = mean_of_each_group(spectra[used], means[used], plan.groups, plan.split_column(loaded))
    return Prepared(loaded, spectra, wholly_excluded, means, plan)


def default_target(spectra: Spectra) -> str | None:
    """The first numeric column that is no counter, id or date. Groups, batches, sides and the like come last.

    Where only those are left, a column of classes is taken before them.
    """
    samples = spectra.samples
    codes = code_columns(samples)
    batches = (name for name, column in samples.items() if names_batches(column))
    other_uses = {*group_columns(samples), *batches, *split_columns(samples)}

    def doubts(name: str) -> tuple[bool, bool, bool]:
        values = samples[name].dropna().astype(float)
        may_be_lab_numbers = values.min() >= SMALLEST_LAB_NUMBER and (values % 10).any()
        may_be_serial = (values.is_monotonic_increasing or may_be_lab_numbers) and not (values % 1).any()
        return name in other_uses, values.nunique() < FEWEST_VALUES, may_be_serial

    numbers = min((name for name in possible_targets(spectra) if name not in codes), key=doubts, default=None)
    if numbers is not None and numbers not in other_uses:
        return numbers
    about_files = {*other_uses, *codes, FOLDER, SPLIT_COLUMN}
    return next((name for name in possible_classes(spectra) if name not in about_files), numbers)
