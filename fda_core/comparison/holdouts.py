"""What is held out of each fit: a fold of samples, and where there are batches, whole batches too."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from fda_core._base.arrays import Ints, Mask
from fda_core.comparison.rows import Rows, class_of_groups, shared_folds
from fda_core.comparison.tasks import Task
from fda_core.notes import Note
from fda_core.notes import batches as notes
from fda_core.samples.batches import Batching
from fda_core.samples.group_rules import FEWEST_GROUPS
from fda_core.samples.groups import renumbered

# The parts of a comparison that predict the calibration set. Each starts the names of its columns in the table.
CV = "cv"
NEW_BATCH = "new_batch"
NEXT_BATCH = "next_batch"

FEWEST_SPECTRA = 8
MOST_HELD_OUT_SINGLY = 6  # up to here, a fit for each batch at most doubles the time
BATCH_FOLDS = 5
SMALLEST_SHARE_LEFT = 1 / 3  # of the samples; a model of fewer says little about the model of all


@dataclass(frozen=True)
class Holdout:
    """One fit: the rows that it learns from, and those that it predicts for each part. All count among `Rows.train`."""

    fitted_on: Ints
    predicts: dict[str, Ints] = field(default_factory=dict)


@dataclass(frozen=True)
class Holdouts:
    """All the fits that judge a method. Those of the cross-validation come first, in the order of its folds.

    Attributes
    ----------
    batch_fold : for each training row, the fold of its batch; None where no batch is held out
    notes : why none is, although there are batches, or what qualifies their error
    """

    fits: tuple[Holdout, ...]
    batch_fold: Ints | None = None
    notes: tuple[Note, ...] = ()

    @property
    def parts(self) -> list[str]:
        return [part for part in (CV, NEW_BATCH, NEXT_BATCH) if any(part in fit.predicts for fit in self.fits)]

    def predicted(self, part: str) -> Ints:
        """Give the positions among the training rows that this part predicts, in order."""
        return np.sort(np.concatenate([fit.predicts[part] for fit in self.fits if part in fit.predicts]))

    @property
    def has_batches_as_groups(self) -> bool:
        """Whether each batch is one group, so that the cross-validation already holds out whole batches."""
        return all(NEW_BATCH in fit.predicts for fit in self.fits if CV in fit.predicts)


def plan_holdouts(rows: Rows, task: Task, batching: Batching | None, *, in_order: bool, random_state: int) -> Holdouts:
    """Plan the fits. With `in_order`, each batch is also predicted from those before it."""
    fits: dict[bytes, Holdout] = {}

    def add(part: str, fitted_on: Mask, predicted: Mask) -> None:
        fit = fits.setdefault(fitted_on.tobytes(), Holdout(np.flatnonzero(fitted_on)))
        fit.predicts[part] = np.r_[fit.predicts.get(part, []), np.flatnonzero(predicted)].astype(np.int64)

    for number in range(rows.folds):
        add(CV, rows.fold != number, rows.fold == number)
    if batching is None:
        return Holdouts(tuple(fits.values()))

    y, group_ids = task.y[rows.train], rows.group_ids[rows.train]

    def lacks_class(fitted_on: Mask) -> list[str]:
        return [task.classes[int(code)] for code in np.setdiff1d(y, y[fitted_on])] if task.classes else []

    def can_teach(fitted_on: Mask) -> bool:
        has_enough = fitted_on.sum() >= FEWEST_SPECTRA and len(set(group_ids[fitted_on])) >= FEWEST_GROUPS
        return bool(has_enough and np.ptp(y[fitted_on]) and not lacks_class(fitted_on))

    fold = _batch_folds(rows, task, batching, random_state, keep_order=in_order)
    labelled = batching.is_labelled[rows.train]
    new = [pair for number in np.unique(fold) for pair in _apart(rows, labelled & (fold != number), fold == number)]
    if poor := [fitted_on for fitted_on, _ in new if not can_teach(fitted_on)]:
        missing = lacks_class(poor[0]) if poor[0].any() else []
        return Holdouts(tuple(fits.values()), notes=(notes.no_batch_held_out(batching.by, batching.noun, missing),))
    for fitted_on, predicted in new:
        add(NEW_BATCH, fitted_on, predicted)
    for number in np.unique(fold)[1:] if in_order else ():
        for fitted_on, predicted in _apart(rows, fold < number, fold == number):
            if can_teach(fitted_on):
                add(NEXT_BATCH, fitted_on, predicted)
    found = [] if labelled.all() else [notes.without_a_batch(int((~labelled).sum()), batching.by, batching.noun)]
    left = int(min((labelled & (fold != number)).sum() for number in np.unique(fold)))
    if left < SMALLEST_SHARE_LEFT * len(fold):
        found.append(notes.one_large_batch(batching.noun, left, len(fold)))
    return Holdouts(tuple(fits.values()), fold, tuple(found))


def _batch_folds(rows: Rows, task: Task, batching: Batching, random_state: int, *, keep_order: bool) -> Ints:
    """Give each batch a fold of its own, or deal many into a few. Neighbours in time are alike, and stay together."""
    batch_ids = np.unique(batching.ids[rows.train], return_inverse=True)[1]
    count = batch_ids.max() + 1
    if not keep_order and np.array_equal(renumbered(batch_ids), renumbered(rows.group_ids[rows.train])):
        return rows.fold
    if count <= MOST_HELD_OUT_SINGLY:
        return batch_ids
    if batching.is_ordered and (keep_order or not task.classes):
        return batch_ids * BATCH_FOLDS // count
    codes = task.y[rows.train].astype(int) if task.classes else np.zeros_like(batch_ids)
    return shared_folds(renumbered(batch_ids), class_of_groups(codes, batch_ids), BATCH_FOLDS, random_state)


def _apart(rows: Rows, others: Mask, own: Mask) -> Iterator[tuple[Mask, Mask]]:
    """Give the rows to fit on and to predict, so that no sample has scans among both.

    Where most samples were scanned in both, as on two instruments, that takes a fit for each fold of samples.
    """
    group_ids = rows.group_ids[rows.train]
    unrelated = others & ~np.isin(group_ids, group_ids[own])
    if 2 * unrelated.sum() >= others.sum():
        yield unrelated, own
        return
    for number in np.unique(rows.fold[own]):
        yield others & (rows.fold != number), own & (rows.fold == number)
