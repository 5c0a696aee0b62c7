"""Joint mutual information by the first estimator of Kraskov, Stögbauer and Grassberger, in the maximum norm.

I = ψ(k) + <ψ(N) - ψ(nx + 1) - ψ(ny + 1)>, where nx and ny count the rows nearer, in the variables and in the
target, than a row's k-th joint neighbour. The compiled functions score many sets of variables side by side.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import digamma

from fda_core._base.arrays import Floats, Ints, as_columns
from fda_core._base.checks import require_count
from fda_core._base.compute import compiled, without_last_digits
from fda_core._base.estimators import checked_pair
from fda_core._base.scaling import standardised
from fda_core.samples.groups import group_means, number_groups, replicate_labels, require_two_groups

ROWS_PER_NEIGHBOUR = 3  # with k near the number of rows, every estimate would be zero
JITTER = 1e-5  # of the interquartile range: breaks ties the same way on every run
LEAST_JITTER = 8  # in whole numbers
LARGEST = 2**29  # the values are scaled to whole numbers up to this, of which a processor compares many at once
FAR = np.int32(2**31 - 1)  # farther than any neighbour

Whole = NDArray[np.int32]


@compiled
def _gap(a: np.int32, b: np.int32) -> np.int32:
    return np.int32(max(a, b) - min(a, b))


@compiled
def _gaps_to_others(chosen: Whole, y: Whole, group_ids: Ints, row: int) -> tuple[Whole, Whole, Whole]:
    """To each row, the largest and second largest gap in `chosen`, and the gap in `y`. Its own group is `FAR`."""
    to_target = np.empty_like(y)
    second = np.empty_like(y)
    for j in range(len(y)):
        second[j] = FAR if group_ids[j] == group_ids[row] else np.int32(0)
        to_target[j] = max(second[j], _gap(y[j], y[row]))
    largest = second.copy()
    for v in range(len(chosen)):  # by index, since a loop over the array's rows is not vectorised
        own = chosen[v, row]
        for j in range(len(y)):
            gap = _gap(own, chosen[v, j])
            second[j] = max(second[j], min(largest[j], gap))
            largest[j] = max(largest[j], gap)
    return largest, second, to_target


@compiled
def _take_nearest(distances: Whole, limit: np.int32) -> int:
    """Give the place of the least distance, which becomes `FAR`, or -1 if none is below the `limit`."""
    least = limit
    for j in range(len(distances)):
        least = min(least, distances[j])
    if least == limit:
        return -1
    place = 0
    while distances[place] != least:
        place += 1
    distances[place] = FAR
    return place


@compiled
def _keep_nearest(nearest: Whole, distances: Whole) -> np.int32:
    """Sort one distance for each set into `nearest` (k, sets), and give the largest k-th distance of any set.

    It has no branches, so that all sets go through it together. `distances` is overwritten.
    """
    for rank in range(len(nearest)):
        for s in range(len(distances)):
            held = nearest[rank, s]
            new = distances[s]
            nearest[rank, s] = min(held, new)
            distances[s] = max(held, new)
    farthest = np.int32(0)
    for s in range(len(distances)):
        farthest = max(farthest, nearest[-1, s])
    return farthest


@compiled
def _add_terms(totals: Floats, in_variables: Whole, radius: Whole, to_target: Whole, psi: Floats) -> None:
    """Add one row's -ψ(nx + 1) - ψ(ny + 1) to the total of each set, given its `radius` and nx, `in_variables`."""
    shortest, farthest = FAR, np.int32(0)
    for s in range(len(radius)):
        shortest = min(shortest, radius[s])
        farthest = max(farthest, radius[s])
    within_all = 0
    in_target = np.zeros_like(radius)
    for gap in to_target:
        within_all += gap < shortest
        if shortest <= gap < farthest:
            for s in range(len(radius)):
                in_target[s] += gap < radius[s]
    for s in range(len(radius)):
        totals[s] -= psi[in_variables[s] + 1] + psi[within_all + in_target[s] + 1]


@compiled
def _with_each(chosen: Whole, candidates: Whole, y: Whole, group_ids: Ints, k: Ints, psi: Floats) -> Floats:
    """The sum of the terms for the `chosen` variables (v, n) together with each column of `candidates` (n, sets).

    A candidate can only lengthen a distance, so rows that are far without it are never looked at.
    """
    rows, sets = candidates.shape
    distances = np.empty(sets, dtype=np.int32)
    totals = np.zeros(sets)
    for i in range(rows):
        gaps, _, to_target = _gaps_to_others(chosen, y, group_ids, i)
        waiting = np.maximum(gaps, to_target)
        nearest = np.full((k[i], sets), FAR)
        farthest = FAR
        own = candidates[i]
        j = _take_nearest(waiting, FAR)
        while j >= 0:
            at_least, other = max(gaps[j], to_target[j]), candidates[j]
            for s in range(sets):
                distances[s] = max(at_least, _gap(own[s], other[s]))
            farthest = _keep_nearest(nearest, distances)
            j = _take_nearest(waiting, farthest)

        radius = nearest[-1]
        in_variables = np.zeros_like(radius)
        for j in range(rows):
            if gaps[j] < farthest:
                at_least, other = gaps[j], candidates[j]
                for s in range(sets):
                    in_variables[s] += max(at_least, _gap(own[s], other[s])) < radius[s]
        _add_terms(totals, in_variables, radius, to_target, psi)
    return totals


@compiled
def _without_each(chosen: Whole, y: Whole, group_ids: Ints, k: Ints, psi: Floats) -> Floats:
    """The sum of the terms for the `chosen` variables (sets, n) less each of them.

    Leaving one out changes a distance only if it had the largest gap. The distance then becomes the second largest.
    """
    sets, rows = chosen.shape
    by_row = np.ascontiguousarray(chosen.T)
    distances = np.empty(sets, dtype=np.int32)
    totals = np.zeros(sets)
    for i in range(rows):
        largest, second, to_target = _gaps_to_others(chosen, y, group_ids, i)
        waiting = np.maximum(second, to_target)
        nearest = np.full((k[i], sets), FAR)
        farthest = FAR
        j = _take_nearest(waiting, FAR)
        while j >= 0:
            for s in range(sets):
                gap = largest[j] if _gap(by_row[i, s], by_row[j, s]) < largest[j] else second[j]
                distances[s] = max(gap, to_target[j])
            farthest = _keep_nearest(nearest, distances)
            j = _take_nearest(waiting, farthest)

        radius = nearest[-1]
        in_variables = np.zeros_like(radius)
        for j in range(rows):
            if second[j] < farthest:
                for s in range(sets):
                    gap = largest[j] if _gap(by_row[i, s], by_row[j, s]) < largest[j] else second[j]
                    in_variables[s] += gap < radius[s]
        _add_terms(totals, in_variables, radius, to_target, psi)
    return totals


def _jitter(table: Floats) -> Floats:
    """Noise from -1 to 1. Rows get it in the order of their values, so their own order plays no part."""
    by_value = np.lexsort(without_last_digits(table).T[::-1])
    jitter = np.empty_like(table)
    jitter[by_value] = np.random.default_rng(0).uniform(-1, 1, size=table.shape[::-1]).T
    return jitter


def _as_whole_numbers(table: Floats) -> Whole:
    """Standardised columns, all scaled alike, and with their ties broken."""
    quartile_ranges = np.ptp(np.quantile(table, [0.25, 0.75], axis=0), axis=0)  # one wild value does not stretch these
    scale = LARGEST / max(np.abs(table).max(), 1.0)
    sizes = np.maximum(JITTER * scale * np.where(quartile_ranges > 0, quartile_ranges, 1.0), LEAST_JITTER)
    return np.round(table * scale + sizes * _jitter(table)).astype(np.int32)


class Information:
    """The mutual information between a target and any set of the columns of `X`.

    Columns and target are standardised. Replicates become one mean row, since
    repeated points would inflate the estimate, and rows of one group are never neighbours.
    """

    def __init__(self, X: Floats, y: Floats, group_ids: Ints, k: int) -> None:
        require_two_groups(group_ids)
        samples = replicate_labels(y, group_ids)
        _, first_rows = np.unique(samples, return_index=True)
        count = len(first_rows)
        target = standardised(group_means(y, samples))
        variables = standardised(group_means(X, samples))
        whole = _as_whole_numbers(np.column_stack([target, variables]))
        self.y = whole[:, 0].copy()
        self.X = whole[:, 1:].copy()
        self.varies = variables.any(axis=0)
        self.group_ids = group_ids[first_rows].astype(np.int64)
        self._psi = digamma(np.maximum(np.arange(count + 2), 1))  # ψ(0) is infinite, and is never looked up
        self.k = min(require_count("k", k, low=1), max(1, count // ROWS_PER_NEIGHBOUR))
        others = count - np.bincount(self.group_ids)[self.group_ids]
        self._k_by_row = np.minimum(self.k, others)
        self._constant = np.mean(self._psi[self._k_by_row] + self._psi[others + 1])

    def _variables(self, columns: ArrayLike) -> Whole:
        return np.ascontiguousarray(self.X.T[np.asarray(columns, dtype=int)])

    def with_each(self, chosen: ArrayLike, candidates: ArrayLike) -> Floats:
        """The information in the `chosen` columns together with each candidate in turn."""
        columns = self.X.take(np.asarray(candidates, dtype=int), axis=1)
        totals = _with_each(self._variables(chosen), columns, self.y, self.group_ids, self._k_by_row, self._psi)
        return self._constant + totals / len(self.y)

    def without_each(self, chosen: ArrayLike) -> Floats:
        """The information in the `chosen` columns less each of them in turn."""
        totals = _without_each(self._variables(chosen), self.y, self.group_ids, self._k_by_row, self._psi)
        return self._constant + totals / len(self.y)


def mutual_information(X: ArrayLike, y: ArrayLike, k: int = 6, groups: ArrayLike | None = None) -> float:
    """Estimate how much all columns of `X` together tell about `y`, whatever the shape of the dependence.

    Parameters
    ----------
    X : array of shape (n, d) or (n,)
    y : array of shape (n,)
    k : int
        Neighbours in the estimate. It shrinks to a third of the number of samples.
    groups : array of shape (n,), optional
        Rows of one group, and exact copies, are not each other's neighbours.

    Returns
    -------
    float
        The joint mutual information, in nats. It may fall slightly below zero where there is no dependence.

    Examples
    --------
    >>> x, unrelated = np.random.default_rng(0).uniform(-1, 1, size=(2, 300))
    >>> mutual_information(x, x**2) > 2
    True
    >>> mutual_information(x, unrelated) < 0.1
    True
    """
    values, target = checked_pair(None, as_columns(X), y)
    information = Information(values, target, number_groups(values, groups), k)
    all_but_first = np.arange(1, values.shape[1])
    return float(information.with_each(all_but_first, candidates=[0])[0])
