"""Which spectra are one sample. Python, the command and the screens all ask here, and get a `Grouping`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fda_core._base.arrays import Ints, Mask
from fda_core._base.checks import require_name
from fda_core.notes import Note
from fda_core.notes.rows import groups_chosen, replicates_by_name, runs_grouped, twins_grouped
from fda_core.samples.batches import names_batches
from fda_core.samples.columns import reference_column, target_values
from fda_core.samples.group_rules import BY_ID, BY_PART, BY_RUNS, BY_STEM, BY_TWINS, Evidence, parted_names
from fda_core.samples.groups import joined, number_groups, number_replicates, renumbered, replicate_labels
from fda_core.samples.labels import with_one_spelling
from fda_core.samples.replicates import COMPARED_SPECTRA, MOST_SCANS, are_replicates
from fda_core.samples.runs import scans_in
from fda_core.samples.twins import MIN_SHARE_OF_TWINS, twin_labels
from fda_core.spectra import Spectra


@dataclass(frozen=True, eq=False)
class Grouping:
    """Which of some spectra stay together, and why."""

    spectra: Spectra
    by: str  # a column's name, or a rule: see `is_group_rule`
    labels: np.ndarray | None  # (n,), or None where nothing is marked
    notes: tuple[Note, ...] = ()  # where no groups were named: why these were chosen, and what was overruled
    _evidence: Mapping[str | None, Evidence] = field(default_factory=dict, repr=False)  # by target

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
        parted = parted_names(evidence.ids.to_numpy() if evidence.names is None else evidence.names, self.labels)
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
    evidence = {target: Evidence(spectra, target, held_out) for target in asked}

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


def _shared_labels(by: str, evidence: Sequence[Evidence]) -> np.ndarray | None:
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
