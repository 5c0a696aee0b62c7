"""Which rows belong together.

A *group* is a set of rows that never separate: those with one label, joined with exact copies of their spectra.
`group_ids` gives each row's group, numbered from 0.
"""

import math

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats, Ints
from fda_core._base.errors import DataError

ROWS_OF_EACH_CLASS = 20  # that a subsample keeps, where it has room
REPLICATE_VARIANCE = 0.05  # of the target within groups, as a share of its whole variance
SLIP_SHARE = 0.02  # of reference values, which may be mistyped without hiding that the rest agree


def copy_labels(X: Floats) -> Ints:
    """Return for each row the position of the first row that equals it."""
    first: dict[bytes, int] = {}
    labels = []
    for position, row in enumerate(X):
        content = (row + 0.0).tobytes()  # adding zero turns -0.0 into 0.0
        labels.append(first.setdefault(content, position))
    return np.array(labels)


def number_groups(X: Floats, groups: ArrayLike | None = None) -> Ints:
    """Each row's group, numbered from 0 in order of appearance. A row with no group label stands alone."""
    copies = copy_labels(X)
    if groups is None:
        return renumbered(copies)
    labels = np.asarray(groups, dtype=object).ravel()
    if len(labels) != len(X):
        raise DataError(f"There are {len(X)} spectra but {len(labels)} group labels. Give one label a spectrum.")

    # In a graph with a node for each row and each label, link every row to its first copy and to its label.
    rows = np.arange(len(X))
    codes = pd.factorize(labels)[0]
    labelled = codes >= 0
    label_nodes = len(X) + codes[labelled]
    starts = np.concatenate([rows, rows[labelled]])
    ends = np.concatenate([copies, label_nodes])
    nodes = 2 * len(X)  # there are no more labels than rows
    graph = scipy.sparse.coo_array((np.ones(len(starts)), (starts, ends)), shape=(nodes, nodes))
    _, components = scipy.sparse.csgraph.connected_components(graph, directed=False)
    return renumbered(components[rows])


def joined(numbers: Ints, labels: ArrayLike | None) -> Ints:
    """Number the groups that keep together both the rows of one number and those of one label."""
    return number_groups(numbers[:, None].astype(float), labels)  # rows of one number count as copies


def number_replicates(labels: np.ndarray) -> Ints:
    """Number the labels from 0, in order of appearance. Each missing label gets a number of its own."""
    codes = pd.factorize(labels)[0]
    unlabelled = -1 - np.arange(len(codes))
    return pd.factorize(np.where(codes < 0, unlabelled, codes))[0]


def require_two_groups(group_ids: Ints) -> None:
    """Refuse spectra that all stay together, since holding out and finding neighbours both need a second group."""
    if not group_ids.any():
        raise DataError(
            "All spectra are copies or belong to one group, so none can be tested against the others. "
            "Add other samples."
        )


def renumbered(labels: Ints) -> Ints:
    """Number the groups in `labels` from 0, in order of appearance."""
    return pd.factorize(labels)[0].astype(np.int64)


def shares_of_samples(labels: Ints) -> Floats:
    """Each row's share of its sample or group: 1/g for each of g rows with one label."""
    return 1 / np.bincount(labels)[labels]


def group_means(values: Floats, group_ids: Ints) -> Floats:
    """The mean of each group's values or rows."""
    averaging = scipy.sparse.csc_array((shares_of_samples(group_ids), group_ids, np.arange(len(group_ids) + 1)))
    return averaging @ values


def subsample(group_ids: Ints, limit: int, random_state: int, y: Floats | None = None) -> Ints:
    """At most `limit` rows, in their order, spread over as many groups as possible.

    Where `y` has columns, as for classes, each class first gives up to `ROWS_OF_EACH_CLASS`, so that a rare one stays.
    """
    if len(group_ids) <= limit:
        return np.arange(len(group_ids))
    shuffled = np.random.default_rng(random_state).permutation(len(group_ids))
    # Every group gives one row before any gives a second.
    in_turn = shuffled[np.argsort(_turns(group_ids[shuffled]), kind="stable")]
    if y is not None and y.ndim > 1:
        turn_in_class = _turns(copy_labels(y)[in_turn])
        in_turn = in_turn[np.argsort(np.minimum(turn_in_class, ROWS_OF_EACH_CLASS), kind="stable")]
    return np.sort(in_turn[:limit])


def _turns(labels: Ints) -> Ints:
    """How many earlier rows have each row's label."""
    order = np.argsort(labels, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return turns


def share_of_variance_within(y: Floats, group_ids: Ints) -> float:
    """Give the variance of `y` within groups as a share of its whole variance, or NaN if no group has two values.

    One mistyped value would make up most of either, so in both the most extreme count only as much as the next.
    """
    known = ~np.isnan(y)
    y, group_ids = y[known], renumbered(group_ids[known])
    repeats = len(y) - len(np.unique(group_ids))
    if not repeats:
        return math.nan
    slips = min(math.ceil(SLIP_SHARE * repeats), repeats // 4)  # it takes a few that agree to outvote one
    # From a middle value and not the mean, so that a slip does not move the rest of its group.
    middle = pd.Series(y).groupby(group_ids).quantile(0.5, interpolation="lower").to_numpy()
    deviations = _winsorised(y - middle[group_ids], slips)
    within = np.square(deviations - group_means(deviations, group_ids)[group_ids]).sum() / repeats
    values = _winsorised(y, slips)
    return float(within / values.var()) if np.ptp(values) else float(np.ptp(y) > 0)


def _winsorised(values: Floats, count: int) -> Floats:
    """Pull the `count` lowest and highest values in to the next."""
    ordered = np.sort(values)
    return np.clip(values, ordered[count], ordered[-1 - count])


def replicate_labels(y: Floats, group_ids: Ints) -> Ints:
    """Which rows are measurements of one sample: those of one group with one value of the target.

    Where the target hardly varies within groups, as with repeated reference analyses, each group is one sample.
    Otherwise the groups are batches, and their different samples are real observations.
    """
    count = int(group_ids.max()) + 1
    if count == len(y):
        return group_ids
    if y.ndim > 1:  # classes, in which no difference is small
        return renumbered(group_ids * len(y) + copy_labels(y))
    by_value = renumbered(group_ids * len(y) + pd.factorize(y)[0])  # one number for each pair of group and value
    if by_value.max() + 1 == count or share_of_variance_within(y, group_ids) <= REPLICATE_VARIANCE:
        return group_ids
    return by_value


def independence(y: Floats, group_ids: Ints) -> Floats:
    """How much of an independent observation each row is: 1/g for each of g replicates."""
    return shares_of_samples(replicate_labels(y, group_ids))
