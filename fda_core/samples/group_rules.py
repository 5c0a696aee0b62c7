"""The rules by which spectra can be grouped, and the evidence that a table gives for each."""

import re
from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd

from fda_core._base.arrays import Ints, Mask
from fda_core.notes import Note
from fda_core.notes.rows import names_overruled
from fda_core.samples.batches import names_batches
from fda_core.samples.columns import code_columns, group_columns
from fda_core.samples.groups import (
    REPLICATE_VARIANCE,
    joined,
    number_groups,
    number_replicates,
    renumbered,
    share_of_variance_within,
)
from fda_core.samples.labels import holds_text, plain_label, read_labels, with_one_spelling
from fda_core.samples.replicates import (
    MANY_SAMPLES,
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


class Evidence:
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
        parted = parted_names(self.stems, labels)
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
            if self.names is not None and parted_names(self.names, labels) and not self.ids_number_scans(labels):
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


def parted_names(names: np.ndarray, labels: np.ndarray | None) -> list[str]:
    """List the repeated names whose spectra do not all have one label."""
    index = pd.Index(names)
    repeated = index.duplicated(keep=False)
    of_repeated = pd.Series(np.nan if labels is None else labels[repeated], index[repeated].astype(str))
    by_name = of_repeated.groupby(level=0, sort=False)
    parted = (by_name.nunique() > 1) | (by_name.count() < by_name.size())
    return list(parted.index[parted])
