"""Which spectra are one sample. Python, the command and the screens all ask here, and get a `Grouping`."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fda_core._base.arrays import Ints, Mask
from fda_core._base.checks import require_name
from fda_core.notes import Note
from fda_core.notes.rows import groups_chosen, names_overruled, replicates_by_name, runs_grouped, twins_grouped
from fda_core.samples.batches import names_batches
from fda_core.samples.columns import code_columns, group_columns, reference_column, target_values
from fda_core.samples.groups import (
    REPLICATE_VARIANCE,
    joined,
    number_groups,
    number_replicates,
    renumbered,
    replicate_labels,
    share_of_variance_within,
)
from fda_core.samples.labels import holds_text, plain_label, read_labels, with_one_spelling
from fda_core.samples.replicates import (
    COMPARED_SPECTRA,
    MANY_SAMPLES,
    MOST_SCANS,
    are_replicates,
    look_like_scans,
    part_naming_samples,
    spectra_are_alike,
    stems,
)
from fda_core.samples.runs import blocks, runs_are_replicates, runs_of, scans_in
from fda_core.samples.twins import MIN_SHARE_OF_TWINS, parts_many_twins, twin_labels
from fda_core.spectra import Spectra

NO_GROUPS = "none"
BY_ID = "sample id"
BY_STEM = "sample name"  # the id without the number of the scan
BY_PART = "id part"  # whichever part of the id the values and spectra show to name the sample
BY_TWINS = "twins"
BY_RUNS = "equal values"  # of the target, in rows that follow each other
GROUP_RULES = (NO_GROUPS, BY_ID, BY_STEM, BY_PART, BY_TWINS, BY_RUNS)
FOLDER = "folder"  # the column in which the reader gives each file's folder
FEWEST_GROUPS = 3  # fewer cannot be cross-validated
FEWEST_FAMILIES = 8  # a column with fewer groups of different samples, such as animals, is offered but not chosen


def is_group_rule(groups: object) -> bool:
    """Tell whether these groups need no column: they are one of `GROUP_RULES`, or such as "every 3 rows"."""
    return groups in GROUP_RULES or scans_in(groups) is not None


@dataclass(frozen=True, eq=False)
class Grouping:
    """Which of some spectra stay together, and why."""

    spectra: Spectra
    by: str  # a column's name, or a rule: see `is_group_rule`
    labels: np.ndarray | None  # (n,), or None where nothing is marked
    notes: tuple[Note, ...] = ()  # where no groups were named: why these were chosen, and what was overruled
    _evidence: Mapping[str | None, "_Evidence"] = field(default_factory=dict, repr=False)  # by target

    @cached_property
    def ids(self) -> Ints:
        """Each spectrum's group, numbered from 0: those with one label, joined with their exact copies."""
        return number_groups(self.spectra.values, self.labels)

    @property
    def has_replicates(self) -> bool:
        return self.labels is not None and bool(pd.Series(self.labels).dropna().duplicated().any())

    def ids_among(self, rows: Ints) -> Ints:
        """Number the groups of these rows alone, so that no other row ties two of them together."""
        return number_groups(self.spectra.values[rows], None if self.labels is None else self.labels[rows])

    def holds_different_samples(self, target: str | None, *, is_chosen_by_hand: bool = False) -> bool:
        """Tell whether a column's groups hold different samples: by the values of `target`, or else by their look."""
        y = self._evidence[target].y_or_class
        known = ~np.isnan(y)
        of_known = renumbered(self.ids[known])
        if len(of_known) > len(set(of_known)):
            return bool(replicate_labels(y[known], of_known).max() > of_known.max())
        are_large = np.median(np.bincount(self.ids)[self.ids]) > MOST_SCANS
        return not is_chosen_by_hand and bool(are_large or names_batches(self.spectra.column(self.by)))

    def parted_samples(self, target: str) -> list[str]:
        """List the samples, by their repeated ids or evident names, whose spectra are not kept together."""
        evidence = self._evidence[target]
        parted = _parted(evidence.ids.to_numpy() if evidence.names is None else evidence.names, self.labels)
        return [] if parted and self.labels is not None and evidence.ids_number_scans(self.labels) else parted


def group_spectra(
    spectra: Spectra,
    targets: Sequence[str] = (),
    groups: str | None = None,
    *,
    held_out: Mask | None = None,
    other_uses: Collection[str] = (),
) -> Grouping:
    """Group spectra by `groups`, which is a column or a rule, or else by what is evident.

    Spectra with one id stay together, whatever their reference values, and so do evident replicates such as S01_1
    and S01_2. Beyond that, a column that looks like groups is used if each has one value of the target, as replicates
    do, or if it has many and they are no batches. Failing that, so are runs of rows with one value. Where all that
    would still part many twins, the twins are the groups.

    The reference values of the rows that are `held_out` have no say in that. No column of `other_uses` is chosen.
    """
    held_out = np.zeros(len(spectra), dtype=bool) if held_out is None else held_out
    asked: Sequence[str | None] = targets or (None,)
    evidence = {target: _Evidence(spectra, target, held_out) for target in asked}

    def grouped_by(by: str) -> Grouping:
        return Grouping(spectra, by, _shared_labels(by, list(evidence.values())), _evidence=evidence)

    if groups is not None:
        require_name("groups", groups)
        return grouped_by(groups)
    choices = dict.fromkeys(each.choice([*other_uses, *targets]) for each in evidence.values())
    candidates = [grouped_by(by) for by in choices]
    # Where the targets differ, the groups that keep most spectra together are the safe ones.
    chosen = candidates[0] if len(candidates) == 1 else min(candidates, key=lambda each: each.ids.max())
    overruled = next(iter(evidence.values())).overruled_names(chosen.labels)
    return replace(chosen, notes=(*_why_chosen(chosen), *overruled))


def group_new_spectra(
    spectra: Spectra, groups: str | None = None, averaged_by: str | None = None, *, trust_names: bool = True
) -> Grouping:
    """Group new spectra by `groups`, by what a calibration set was `averaged_by`, or else by their ids.

    No other column is guessed at, since a column of batches would make one sample of several. Without `trust_names`,
    names such as S01_1 count only where these spectra bear them out, even if a calibration set was averaged by them.
    """
    if groups is None and (averaged_by in spectra.samples or (trust_names and averaged_by == BY_STEM)):
        groups = averaged_by
    grouping = group_spectra(spectra, (), groups, other_uses=list(spectra.samples))
    if groups is None and grouping.labels is None and spectra.samples.index.has_duplicates:
        return group_spectra(spectra, (), BY_ID)
    return grouping


def group_scans(spectra: Spectra, target: str | None, groups: str | None) -> Grouping:
    """Group only the scans of each sample. A column of different samples is passed over, even if named as `groups`."""
    targets = [] if target is None else [target]
    grouping = group_spectra(spectra, targets, groups)
    passed_over: list[str] = []
    while grouping.by in spectra.samples and grouping.by not in passed_over:
        if not grouping.holds_different_samples(target, is_chosen_by_hand=grouping.by == groups):
            break
        passed_over.append(grouping.by)
        grouping = group_spectra(spectra, targets, other_uses=passed_over)
    return grouping


def group_one_class(grouping: Grouping, groups: str | None) -> Grouping:
    """Join the twins among spectra of one class, unless other `groups` were named or few twins are parted."""
    if groups not in (None, BY_TWINS):
        return grouping
    X = grouping.spectra.values

    def with_twins(seeking: Mask) -> tuple[Ints, float]:
        ids = joined(twin_labels(X, np.zeros(len(X)), seeking), grouping.ids)
        return ids, float(np.mean((np.bincount(ids)[ids] > np.bincount(grouping.ids)[grouping.ids])[seeking]))

    # Seeking for all takes longer, so some go first. Half the share allows for the luck of the draw.
    some = np.random.default_rng(0).permutation(len(X)) < COMPARED_SPECTRA
    ids, parted = with_twins(some)
    if not some.all() and parted >= MIN_SHARE_OF_TWINS / 2:
        ids, parted = with_twins(np.ones(len(X), dtype=bool))
    return replace(grouping, by=BY_TWINS, labels=ids) if parted >= MIN_SHARE_OF_TWINS else grouping


def with_order_kept(spectra: Spectra, targets: Sequence[str], groups: str | None) -> Spectra:
    """Write groups that rest on the order of the rows into a column of that name, so that rows can be taken out."""
    require_name("groups", groups)
    if groups in spectra.samples or not (groups == BY_RUNS or scans_in(groups)):
        return spectra
    labels = group_spectra(spectra, targets, groups).labels
    return spectra.replace(samples=spectra.samples.assign(**{str(groups): labels}))


def replicate_column(spectra: Spectra, fitted_groups: str | None, target: str, *, averaged: bool) -> str | None:
    """Give the column that grouped a calibration set, if it marks replicates among new spectra, and not batches."""
    if fitted_groups is None or fitted_groups not in spectra.samples:
        return None
    column = reference_column(spectra, target)
    y = None if column is None else target_values(spectra, column)
    labels = number_replicates(with_one_spelling(spectra.column(fitted_groups)).to_numpy())
    return fitted_groups if averaged or are_replicates(labels, spectra.values, y) else None


def _shared_labels(by: str, evidence: Sequence["_Evidence"]) -> np.ndarray | None:
    """Label the spectra so that they stay together if they do so for any of the targets."""
    first, *others = evidence
    labels = first.labels(by)
    if labels is None or not others or by in first.spectra.samples or by not in (BY_PART, BY_TWINS, BY_RUNS):
        return labels
    ids = number_replicates(labels)
    for other in others:
        ids = joined(ids, other.labels(by))
    first_rows = np.unique(ids, return_index=True)[1]
    return labels[first_rows][ids]


def _why_chosen(grouping: Grouping) -> list[Note]:
    if grouping.labels is None:
        return []
    sizes = pd.Series(grouping.labels).value_counts(sort=False)
    if grouping.by in grouping.spectra.samples or grouping.by == BY_ID:
        return [groups_chosen(grouping.by, len(sizes))]
    example = sizes.index[sizes.argmax()]
    scans = grouping.spectra.samples.index[grouping.labels == example].astype(str).tolist()
    if grouping.by == BY_TWINS:
        return [twins_grouped(scans, len(sizes))]
    if grouping.by == BY_RUNS:
        return [runs_grouped(scans, len(sizes))]
    return [replicates_by_name(scans, example, len(sizes))]


class _Evidence:
    """What the ids, the columns, the spectra and one target say about who is one sample. Each is worked out once."""

    def __init__(self, spectra: Spectra, target: str | None, held_out: Mask) -> None:
        self.spectra = spectra
        self.ids = spectra.samples.index
        self.held_out = held_out
        # Spectra with the very same id agree anyway, and say nothing about the parts of the ids.
        self.distinct = ~self.ids.duplicated()
        unknown = np.full(len(spectra), np.nan)
        whole_column = pd.Series(unknown) if target is None else spectra.column(target)
        column = whole_column.mask(held_out)
        self.classes = read_labels(column) if holds_text(column) else None
        numbers = pd.to_numeric(whole_column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        # That two spectra share a class does not make them scans of one sample, but twins must agree in it.
        self.with_held_out = unknown if self.classes else np.where(np.isfinite(numbers), numbers, np.nan)
        self.y = np.where(held_out, np.nan, self.with_held_out)
        self.y_or_class = self.classes.codes if self.classes else self.y

    def labels(self, by: str) -> np.ndarray | None:
        """Label each spectrum by a column or a rule."""
        if by in self.spectra.samples or not is_group_rule(by):
            return with_one_spelling(self.spectra.column(by)).to_numpy()
        if scans := scans_in(by):
            return self._named_after_first(blocks(len(self.ids), scans))
        if by == BY_RUNS:
            return self._named_after_first(self.runs)
        if by == BY_STEM:
            return self.stems
        if by == BY_PART and self.parts is not None:
            return self.parts
        if by == BY_TWINS:
            return self._twin_names()
        return None if by == NO_GROUPS else self.ids.to_numpy()

    def choice(self, other_uses: Collection[str]) -> str:
        """Choose the column or rule that this target bears out."""
        marked = self._marking_column(other_uses) or self.by_name
        by = self._or_twins(marked)
        if marked in (NO_GROUPS, BY_ID) and BY_RUNS not in self.spectra.samples and self._runs_say_more_than(by):
            return BY_RUNS
        return by

    def _or_twins(self, by: str) -> str:
        """Keep this column or rule, unless it parts many twins."""
        if np.isnan(self.y_or_class).all() or BY_TWINS in self.spectra.samples:
            return by
        X = self.spectra.values
        if not parts_many_twins(number_groups(X, self.labels(by)), X, self.y_or_class):
            return by
        if self.classes and pd.Series(self.twins[~self.held_out]).duplicated(keep=False).mean() < MIN_SHARE_OF_TWINS:
            return by
        return BY_TWINS

    def _runs_say_more_than(self, by: str) -> bool:
        """Tell whether spectra with different ids run as replicates do, and `by` would part some of them."""
        X, y = self.spectra.values[self.distinct], self.y[self.distinct]
        group_ids = number_groups(self.spectra.values, self.labels(by))[self.distinct]
        return bool((np.diff(group_ids) != 0)[y[1:] == y[:-1]].any()) and runs_are_replicates(X, y)

    def overruled_names(self, labels: np.ndarray | None) -> list[Note]:
        """Say so if the ids look like those of scans, and yet these `labels` do not keep them together."""
        if self.by_name in (BY_STEM, BY_PART) or not look_like_scans(self.stems[self.distinct]):
            return []
        parted = _parted(self.stems, labels)
        if not parted or self._stems_are_the_classes() or (labels is not None and self.ids_number_scans(labels)):
            return []
        return [names_overruled(self.ids[self.stems == parted[0]].astype(str).unique().tolist())]

    def ids_number_scans(self, labels: np.ndarray) -> bool:
        """Tell whether the `labels` mark the samples, and the ids only count scans, as in S1/scan1 and S2/scan1."""
        X = self.spectra.values
        if not self.ids.has_duplicates or pd.isna(labels).any() or not are_replicates(labels, X, self.y):
            return False
        codes = pd.factorize(self.ids, use_na_sentinel=False)[0]
        return not (are_replicates(codes, X, self.y) or spectra_are_alike(codes, X))

    @cached_property
    def by_name(self) -> str:
        """The rule that the ids suggest, where the spectra or the values bear it out."""
        distinct = self.distinct
        may_be_samples = BY_STEM not in self.spectra.samples and not self._stems_are_the_classes()
        if may_be_samples and are_replicates(self.stems[distinct], self.spectra.values[distinct], self.y[distinct]):
            return BY_STEM
        if BY_PART not in self.spectra.samples and self.parts is not None:
            return BY_PART
        return BY_ID if FEWEST_GROUPS <= distinct.sum() < len(distinct) else NO_GROUPS

    @cached_property
    def names(self) -> np.ndarray | None:
        """Each spectrum's sample, as far as the ids tell."""
        return self.labels(self.by_name)

    @cached_property
    def stems(self) -> np.ndarray:
        return np.array(stems([str(name) for name in self.ids]), dtype=object)

    @cached_property
    def parts(self) -> np.ndarray | None:
        """The part of each id that evidently names its sample."""
        ids = self.ids[self.distinct]
        X, y = self.spectra.values[self.distinct], self.y[self.distinct]
        parts = part_naming_samples([str(name) for name in ids], X, y, self._fewest_samples())
        return None if parts is None else np.array(parts, dtype=object)[ids.get_indexer(self.ids)]

    @cached_property
    def twins(self) -> Ints:
        """A number that twins share."""
        X, y = self.spectra.values, self.y_or_class
        twins = twin_labels(X, y)
        alone = -1 - np.arange(len(y))
        if self.classes:  # spectra that make up most of a class are alike for that reason
            size_of_class = pd.Series(y).map(pd.Series(y).value_counts()).to_numpy()
            twins = renumbered(np.where(np.bincount(twins)[twins] > size_of_class / 2, alone, twins))
        if not self.held_out.any():
            return twins
        # Held-out rows go by their spectra alone. A set that is larger than any of the others may be a class.
        alike = renumbered(np.where(self.held_out, twin_labels(X, np.zeros(len(y)), self.held_out), alone))
        are_scans = np.bincount(alike)[alike] <= np.bincount(twins).max()
        return joined(twins, np.where(are_scans, alike, alone))

    @cached_property
    def runs(self) -> Ints:
        """A number that the rows of a run share, with those of one id, and with their twins of the very same value."""
        by_id = number_replicates(self.ids.to_numpy())
        runs = joined(runs_of(self.y, self.with_held_out), by_id)
        if not parts_many_twins(by_id, self.spectra.values, self.y):
            return runs
        return joined(runs, self.twins * len(runs) + number_replicates(self.y))

    def _twin_names(self) -> np.ndarray:
        """Name twins after the first of them. Spectra that their ids tie together stay together too."""
        twins = self.twins
        if self.names is not None and not self.ids_number_scans(twins):
            twins = joined(twins, self.names)
        return self._named_after_first(twins)

    def _named_after_first(self, numbers: Ints) -> np.ndarray:
        first = np.unique(numbers, return_index=True)[1]
        ids = pd.Series(self.ids[first].astype(str))
        distinct_ids = ids.where(~ids.duplicated(keep=False), ids + " (row " + pd.Series(first + 1).astype(str) + ")")
        return distinct_ids.to_numpy(dtype=object)[numbers]

    def _marking_column(self, other_uses: Collection[str]) -> str | None:
        """Find a column that marks replicates, or else related samples, and parts no sample that the ids name."""
        samples = self.spectra.samples
        named_as_groups = group_columns(samples)
        families = []
        for name in dict.fromkeys([*named_as_groups, *samples]):
            if name in other_uses or name not in samples or samples[name].nunique() < FEWEST_GROUPS:
                continue
            column = with_one_spelling(samples[name]) if name in named_as_groups else samples[name]
            labels = column.to_numpy()
            if name == FOLDER and self._are_sample_folders(column):
                marks_replicates = True
            elif name in named_as_groups:
                marks_replicates = share_of_variance_within(self.y, number_replicates(labels)) <= REPLICATE_VARIANCE
            else:
                marks_replicates = self._numbers_samples(column)
            has_many = name in named_as_groups and column.nunique() >= FEWEST_FAMILIES
            if not (marks_replicates or (has_many and not names_batches(column))):
                continue
            if self.names is not None and _parted(self.names, labels) and not self.ids_number_scans(labels):
                continue
            if marks_replicates:
                return name
            families.append(name)
        return next(iter(families), None)

    def _are_sample_folders(self, folders: pd.Series) -> bool:
        """Tell whether each folder holds the scans of one sample."""
        if folders.hasnans or folders.nunique() < self._fewest_samples():
            return False
        return are_replicates(folders.to_numpy(), self.spectra.values, self.y)

    def _numbers_samples(self, column: pd.Series) -> bool:
        """Tell whether a column of whole numbers, whatever its heading, gives the scans of each sample one number."""
        if not pd.api.types.is_numeric_dtype(column) or column.hasnans:
            return False
        numbers = column.to_numpy(dtype=float)
        if not np.isfinite(numbers).all() or (numbers % 1).any() or column.duplicated(keep=False).mean() <= 0.5:
            return False
        # A second reference value that was rounded repeats too, but neither in equal runs nor with like spectra.
        if not are_replicates(numbers, self.spectra.values, self.y):
            return False
        return bool(code_columns(column.to_frame())) or spectra_are_alike(numbers, self.spectra.values)

    def _fewest_samples(self) -> int:
        """Count the sets of like spectra that it takes to be samples. Without values to tell, fewer may be classes."""
        if not np.isnan(self.y).all():
            return FEWEST_GROUPS
        return max(MANY_SAMPLES, len(self.classes.classes) + 1) if self.classes else MANY_SAMPLES

    def _stems_are_the_classes(self) -> bool:
        """Tell whether the names, as in Spain_1 to Spain_20, just spell the target's classes."""
        if self.classes is None:
            return False
        names, labels = self.stems[self.distinct], self.classes.names[self.distinct]
        names_of_each = pd.Series(names).groupby(labels).nunique()
        spelt = [_words(label) <= _words(name) for name, label in zip(names, labels, strict=True) if label]
        return bool(len(names_of_each) > 1 and names_of_each.median() == 1 and np.mean(spelt) > 0.5)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", plain_label(text)))


def _parted(names: np.ndarray, labels: np.ndarray | None) -> list[str]:
    """List the repeated names whose spectra do not all have one label."""
    index = pd.Index(names)
    repeated = index.duplicated(keep=False)
    of_repeated = pd.Series(np.nan if labels is None else labels[repeated], index[repeated].astype(str))
    by_name = of_repeated.groupby(level=0, sort=False)
    parted = (by_name.nunique() > 1) | (by_name.count() < by_name.size())
    return list(parted.index[parted])
