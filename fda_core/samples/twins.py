"""Finding the scans of one sample where no name or column marks them.

*Twins* are spectra that are clearly closer to each other than to the rest, and have equal or nearly equal reference
values. Spectra with a missing point or value have none.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import without_common_gaps
from fda_core._base.compute import squared_distances
from fda_core.samples.groups import copy_labels, renumbered
from fda_core.samples.replicates import COMPARED_SPECTRA, MANY_SAMPLES, MOST_SCANS, views_of

# How many times closer twins are than the next spectrum. In public data sets, different samples with one value reach
# 9 in single cases, and 1.5 in at most an eighth of the spectra.
LONE_TWIN_CLOSENESS = 20
TWIN_CLOSENESS = 1.5
MIN_SHARE_OF_TWINS = 0.25
FEWEST_TWINS = 3
FEWEST_TO_GROUP = 6  # among a dozen spectra, one set of 3 or 4 twins can be chance
NEIGHBOURS = 40  # that are looked at for each spectrum
LARGEST_POOL = 1500  # spectra of which all pairs are compared
OVERLAP = 0.08  # of a larger pool, by which each of its halves reaches into the other
MOST_TWINS = 30  # of one spectrum, which leaves some neighbours to compare them with
USUAL_TWINS = 3  # so many are allowed however few the spectra are
NEAR_VALUES = 0.2  # two values are nearly equal if they are among this share of the closest pairs
# How many times the usual step a gap between neighbours is. Chance gives a gap of g with probability exp(-g).
CLEAR_GAP = 5
LONE_GAP = 15
TINY = np.finfo(float).eps  # distances below this are rounding error


def twin_labels(X: Floats, y: Floats, wanted: Mask | None = None) -> Ints:
    """Give the spectra `X` (n, m) a number that twins share. `y` (n,) may hold NaN. Only `wanted` rows seek theirs."""
    X = without_common_gaps(X)
    copies = copy_labels(X)
    usable = _comparable(X, y)
    seeking = np.arange(len(usable)) if wanted is None else np.flatnonzero(wanted[usable])
    starts: list[Ints] = [np.arange(len(X))]
    ends = [copies]
    if len(usable) > FEWEST_TWINS and len(seeking):
        for view in views_of(X[usable]):
            near = _Neighbours(view, y[usable], seeking)
            are_twins = near.twins(CLEAR_GAP)
            starts.append(usable[seeking[np.nonzero(are_twins)[0]]])
            ends.append(usable[near.positions[are_twins]])
    links = np.concatenate(starts), np.concatenate(ends)
    graph = scipy.sparse.coo_array((np.ones(len(links[0])), links), shape=(len(X), len(X)))
    return renumbered(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])


def parts_many_twins(group_ids: Ints, X: Floats, y: Floats) -> bool:
    """Whether many spectra have a twin in another group."""
    X = without_common_gaps(X)
    usable = _comparable(X, y)
    if len(usable) <= FEWEST_TWINS:
        return False
    group_ids = group_ids[usable]
    rows = np.flatnonzero(_have_telling_values(y[usable]))
    if not len(rows):
        return False
    rows = rows[:: math.ceil(len(rows) / COMPARED_SPECTRA)]
    are_parted = np.zeros(len(rows), dtype=bool)
    for view in views_of(X[usable]):
        near = _Neighbours(view, y[usable], rows)
        are_parted |= (near.twins(CLEAR_GAP) & (group_ids[near.positions] != group_ids[rows, None])).any(axis=1)
    return _are_many(are_parted) and bool(are_parted.sum() >= FEWEST_TO_GROUP)


def rows_with_twins(X: Floats, y: Floats, parts: Sequence[tuple[Ints, Ints]]) -> Ints:
    """The rows with a twin on the other side.

    Each of the `parts` is some held-out rows, and the rows that are fitted on. One twin counts only if it is all
    but a copy, since different samples can be close by chance. Many need only be clearly the closest.
    """
    copies = copy_labels(X)
    is_telling = _have_telling_values(y)
    parts = [(rows[is_telling[rows] & ~np.isin(copies[rows], copies[others])], others) for rows, others in parts]
    rows = np.concatenate([rows for rows, _ in parts])
    are_close, are_all_but_copies = np.hstack([_twins_among(X, y, *part) for part in parts])
    return np.sort(rows[are_close if _are_many(are_close) else are_all_but_copies])


def _twins_among(X: Floats, y: Floats, rows: Ints, others: Ints) -> Mask:
    """(2, len(rows)): whether each row has a twin among the `others`, and whether that is all but a copy."""
    found = np.zeros((2, len(rows)), dtype=bool)
    both = np.r_[others, rows]
    distinct, first_copy = np.unique(copy_labels(X[both]), return_inverse=True)
    if len(distinct) <= FEWEST_TWINS:
        return found
    values = y[both[distinct]]
    as_measured, by_shape = views_of(X[both[distinct]])
    for start in range(0, len(rows), COMPARED_SPECTRA):
        chunk = slice(start, start + COMPARED_SPECTRA)
        for view in (as_measured, by_shape):
            near = _Neighbours(view, values, first_copy[len(others) :][chunk])
            are_across = distinct[near.positions] < len(others)
            found[0, chunk] |= (near.twins(CLEAR_GAP) & are_across).any(axis=1)
            if view is as_measured:
                found[1, chunk] = (near.twins(LONE_GAP, LONE_TWIN_CLOSENESS) & are_across).any(axis=1)
    return found


def _comparable(X: Floats, y: Floats) -> Ints:
    """The whole spectra that have a value, without their copies."""
    rows = np.flatnonzero(np.isfinite(X).all(axis=1) & np.isfinite(y))
    return rows[np.unique(copy_labels(X[rows]))] if len(rows) else rows


def _have_telling_values(y: Floats) -> Mask:
    """Agreeing on a value that most spectra have, such as zero, says nothing."""
    values = pd.Series(y)
    return values.map(values.value_counts(normalize=True)).to_numpy() <= 0.5


def _are_many(have_twins: Mask) -> bool:
    return bool(have_twins.sum() >= max(FEWEST_TWINS, MIN_SHARE_OF_TWINS * len(have_twins)))


def _nearest(view: Floats, rows: Ints, pool: Ints, count: int) -> tuple[Ints, Floats]:
    """The positions and distances (len(rows), count) of each row's nearest others in the `pool`, nearest first.

    Many rows are halved along their main direction, and look only in their own half and a little beyond. That may
    miss a far neighbour, but hardly a twin.
    """
    if len(rows) <= COMPARED_SPECTRA or len(pool) <= LARGEST_POOL:
        squares = squared_distances(view[rows], view[pool])
        squares[rows[:, None] == pool] = np.inf
        nearest = np.argpartition(squares, count - 1, axis=1)[:, :count]
        nearest = np.take_along_axis(nearest, np.take_along_axis(squares, nearest, axis=1).argsort(axis=1), axis=1)
        return pool[nearest], np.sqrt(np.take_along_axis(squares, nearest, axis=1)) + TINY
    some = view[pool[:: len(pool) // COMPARED_SPECTRA]]
    direction = np.linalg.eigh(np.atleast_2d(np.cov(some.T)))[1][:, -1]
    in_order = pool[np.argsort(view[pool] @ direction, kind="stable")]
    is_low = np.isin(rows, in_order[: len(pool) // 2])
    reach = int((0.5 + OVERLAP) * len(pool))
    nearest, distances = np.empty((len(rows), count), dtype=np.int64), np.empty((len(rows), count))
    for own, around in (is_low, in_order[:reach]), (~is_low, in_order[-reach:]):
        nearest[own], distances[own] = _nearest(view, rows[own], around, count)
    return nearest, distances


class _Neighbours:
    """The nearest spectra of some rows. Each array has a row for each, and a column for each neighbour in turn."""

    def __init__(self, view: Floats, y: Floats, rows: Ints) -> None:
        count = min(NEIGHBOURS, len(view) - 1)
        nearest, distances = _nearest(view, rows, np.arange(len(view)), count)
        most = min(count - 2, int(np.clip(len(view) // MANY_SAMPLES, USUAL_TWINS, MOST_TWINS)))
        self.positions = nearest[:, :most]

        # Among unrelated samples, k·log(distance of neighbour k + 1 / distance of neighbour k) has one exponential
        # distribution for every k. Its mean is large where spectra vary in few ways, as in a dilution series.
        ratios = distances[:, 1:] / distances[:, :-1]
        steps = np.arange(1, count) * np.log(ratios)
        usual_steps = np.array([np.median(steps[:, k + 1 :].mean(axis=1)) for k in range(most)])
        self.closeness = ratios[:, :most]
        differences = np.abs(y[nearest[:, : most + 1]] - y[rows, None])
        self.gaps = np.maximum(steps[:, :most] / (usual_steps + TINY), _gaps_in_values(differences))

        # These two hold up to the first neighbour whose value differs.
        differences = differences[:, :most]
        self.have_near_values = np.logical_and.accumulate(differences <= _tolerance(y), axis=1)
        # Equal values are evidence in themselves, unless many spectra share them, as with zero or a class's number.
        sharing = pd.Series(y).map(pd.Series(y).value_counts()).to_numpy()[rows] - 1
        is_rare = sharing <= min(MOST_SCANS, len(y) / MANY_SAMPLES)
        self.have_equal_values = np.logical_and.accumulate(differences == 0, axis=1) & is_rare[:, None]
        first_other = self.have_equal_values.sum(axis=1, keepdims=True)
        self.closeness_of_equals = np.take_along_axis(distances, first_other, axis=1) / distances[:, :most]

    def twins(self, gap: float, closeness: float = TWIN_CLOSENESS) -> Mask:
        """Which neighbours are twins: those before a gap, and those with the very same value that are closest."""
        before_gap = self.have_near_values & (self.closeness > closeness) & (self.gaps > gap)
        # Beyond the first gap, neighbours come a whole sample at a time, which widens the gaps of chance as much.
        first = before_gap.argmax(axis=1, keepdims=True)
        before_gap &= (np.arange(before_gap.shape[1]) == first) | (self.gaps > gap * (first + 2))
        up_to_last_gap = np.logical_or.accumulate(before_gap[:, ::-1], axis=1)[:, ::-1]
        return up_to_last_gap | (self.have_equal_values & (self.closeness_of_equals > closeness))


def _gaps_in_values(differences: Floats) -> Floats:
    """How much further the value of the next neighbour is than those so far, on the scale of `CLEAR_GAP`."""
    so_far = np.maximum.accumulate(differences[:, :-1], axis=1)
    # Equal values give no ratio, and are judged by how rare they are.
    ratios = np.divide(differences[:, 1:], so_far, out=np.ones(so_far.shape), where=so_far > 0)
    return np.arange(1.0, differences.shape[1]) * np.log(np.maximum(ratios, 1))


def _tolerance(y: Floats) -> float:
    """The largest difference between values that are nearly equal."""
    some = np.sort(y)[:: math.ceil(len(y) / COMPARED_SPECTRA)]
    first, second = np.triu_indices(len(some), k=1)
    return float(np.quantile(some[second] - some[first], NEAR_VALUES))
