"""Shuffling the reference values of a calibration set, in the ways that chance could have.

Replicates keep one value, and samples that share a group or a batch stay as alike as they were. A plain shuffle
would lose that likeness, and a model that had only learnt to recognise the groups would pass for a real one.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints
from fda_core.comparison.study import Study
from fda_core.samples.groups import group_means, joined, renumbered

Shuffler: TypeAlias = Callable[[np.random.Generator], Floats]  # gives a value for each training row


def has_batches_of_groups(study: Study) -> bool:
    return study.batching is not None and not study.holdouts.has_batches_as_groups


def shuffler_for(study: Study) -> Shuffler:
    training = study.training
    batch_ids: Ints = np.zeros(len(training), dtype=np.int64)
    if has_batches_of_groups(study):  # a group that spans two batches makes them one
        batch_ids = joined(training.group_ids, study.independent_ids(study.main_part))
    if study.plan.as_classes:
        return _class_shuffler(training.y, batch_ids, training.group_ids)
    levels = [training.group_ids, renumbered(training.sample_ids)]
    return partial(_shuffled_numbers, training.y, [batch_ids, *levels] if batch_ids.any() else levels)


def _shuffled_numbers(y: Floats, levels: list[Ints], random: np.random.Generator) -> Floats:
    """A value is its batch's mean, plus its group's distance from that, plus its sample's. Shuffle each in its place.

    `levels` numbers the rows by batch, by group and by sample.
    """
    shuffled = np.zeros(len(y))
    outer_ids: Ints = np.zeros(len(y), dtype=np.int64)
    outer_means: Floats = np.zeros(len(y))
    for ids in levels:
        first_rows = np.unique(ids, return_index=True)[1]
        means = group_means(y, ids)
        distances = means - outer_means[first_rows]
        shuffled += distances[_shuffled_within(outer_ids[first_rows], random)][ids]
        outer_ids, outer_means = ids, means[ids]
    return np.clip(shuffled, y.min(), y.max())


def _shuffled_within(labels: Ints, random: np.random.Generator) -> Ints:
    """Give a random order of the positions, in which each takes the place of one with the same label."""
    order = np.empty(len(labels), dtype=np.int64)
    order[np.argsort(labels, kind="stable")] = np.lexsort((random.random(len(labels)), labels))
    return order


def _class_shuffler(codes: Floats, batch_ids: Ints, group_ids: Ints) -> Shuffler:
    """Groups of one batch exchange their labels, if they hold as many different ones.

    A batch of one class has nothing to shuffle within. It counts as one group, among all other such batches.
    """
    rows = pd.DataFrame({"code": codes, "batch": batch_ids, "group": group_ids})
    rows["is_pure"] = rows.groupby("batch")["code"].transform("nunique") == 1
    rows["unit"] = rows["group"].mask(rows["is_pure"], rows["batch"])
    rows["pool"] = rows["batch"].mask(rows["is_pure"], 0)
    rows["label"] = rows.groupby(["is_pure", "unit", "code"]).ngroup()  # one for each class in each unit
    units = rows.groupby(["is_pure", "unit"]).agg(pool=("pool", "first"), labels=("label", "unique"))
    alike = units.groupby(["is_pure", "pool", units["labels"].map(len)])["labels"]
    exchanged = [np.stack(labels.tolist()) for _, labels in alike]  # each of shape (units, labels in one)
    code_of_label = rows.groupby("label")["code"].first().to_numpy()

    def shuffled(random: np.random.Generator) -> Floats:
        new_codes = code_of_label.copy()
        for labels in exchanged:
            new_codes[labels] = code_of_label[random.permuted(random.permutation(labels), axis=1)]
        return new_codes[rows["label"]]

    return shuffled
