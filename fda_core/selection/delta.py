"""The Delta Test, and scaling variables to minimise it (Kärnä and Lendasse, section 2.3)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from fda_core._base.arrays import Floats, Ints, as_columns
from fda_core._base.checks import require_count
from fda_core._base.compute import compiled, one_blas_thread
from fda_core._base.errors import DataError
from fda_core._base.estimators import checked_input, checked_pair, input_names
from fda_core._base.progress import Progress, checkpoint, reporting, steps
from fda_core._base.scaling import first_best
from fda_core.samples.groups import number_groups, require_two_groups
from fda_core.selection.neighbours import rows_to_search

STARTS = (1.0, 0.5, 0.0)
NEARER = 1 - 1e-9  # of two rows at the same distance but for rounding, the first is the neighbour
FAR = 1e300  # farther than any neighbour


@compiled
def _distances(by_variable: Floats, row: int, weights: Floats, falls: Floats) -> tuple[Floats, Floats]:
    """Σ weights·gap² from one row to every row, and the most that it falls if one weight does, by its `falls`."""
    distances = np.zeros(by_variable.shape[1])
    drops = np.zeros(by_variable.shape[1])
    for v in range(len(weights)):
        own, weight, fall = by_variable[v, row], weights[v], falls[v]
        if weight:
            for j in range(len(distances)):
                square = (own - by_variable[v, j]) ** 2
                distances[j] += weight * square
                drops[j] = max(drops[j], fall * square)
    return distances, drops


@compiled
def _deltas(X: Floats, y: Floats, group_ids: Ints, weights: Floats, changes: Floats) -> Floats:
    """The Delta Test in the metric Σ weights·gap², with one weight changed at a time: (len(changes), d)."""
    rows, columns = X.shape
    by_variable = np.ascontiguousarray(X.T)
    totals = np.zeros(changes.shape)
    nearest = np.empty(changes.shape)
    misses = np.zeros(changes.shape)
    falls = np.array([max(-changes[:, v].min(), 0.0) for v in range(columns)])
    rises = np.array([max(changes[:, v].max(), 0.0) for v in range(columns)])
    for i in range(rows):
        distances, drops = _distances(by_variable, i, weights, falls)
        neighbour, farthest = 0, FAR
        for j in range(rows):
            if distances[j] < farthest and group_ids[j] != group_ids[i]:
                neighbour, farthest = j, distances[j]
        farthest += np.max(rises * (X[i] - X[neighbour]) ** 2)  # no move takes the present neighbour farther
        nearest[:] = FAR
        for j in range(rows):
            if (distances[j] - drops[j]) * NEARER > farthest or group_ids[j] == group_ids[i]:
                continue  # no move makes it the neighbour, as for most rows
            miss = (y[i] - y[j]) ** 2
            distance, own, other = distances[j], X[i], X[j]
            worst = 0.0
            for move in range(len(changes)):
                for v in range(columns):
                    changed = distance + changes[move, v] * (own[v] - other[v]) ** 2
                    held = nearest[move, v]
                    closer = changed < held * NEARER
                    nearest[move, v] = changed if closer else held
                    misses[move, v] = miss if closer else misses[move, v]
                    worst = max(worst, nearest[move, v])
            farthest = min(farthest, worst)
        totals += misses
    return totals / (2 * rows)


def _delta(X: Floats, y: Floats, group_ids: Ints, scalars: Floats) -> float:
    """The Delta Test after each column is multiplied by its scalar."""
    require_two_groups(group_ids)
    no_change = np.zeros((1, X.shape[1]))
    return float(_deltas(X, y, group_ids, scalars**2, no_change)[0, 0])


def delta_test(X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> float:
    """Estimate the variance of `y` that no smooth function of `X` can explain.

    It is half the mean squared difference in `y` between each row and its nearest neighbour, by Euclidean distance.

    Parameters
    ----------
    X : array of shape (n, d) or (n,)
    y : array of shape (n,)
    groups : array of shape (n,), optional
        Rows of one group, and exact copies, are not each other's neighbours.

    Returns
    -------
    float
        A variance, in the square of the target's unit.

    Examples
    --------
    >>> x = np.linspace(0, 6, 1000)
    >>> noise = np.random.default_rng(0).normal(scale=0.1, size=1000)
    >>> round(delta_test(x, np.sin(x) + noise), 2)
    0.01
    """
    values, target = checked_pair(None, as_columns(X), y)
    return _delta(values, target, number_groups(values, groups), np.ones(values.shape[1]))


def _descend(X: Floats, y: Floats, group_ids: Ints, levels: Ints, h: int) -> tuple[Ints, list[float]]:
    """Move one scalar at a time by 1/h, always the move that helps most, until none helps.

    Each scalar is its level over `h`. Gives the last levels, and the Delta Test along the way.
    """
    levels = levels.copy()
    path = []
    if levels.any():  # with all scalars at zero there are no distances
        path.append(_delta(X, y, group_ids, levels / h))
    while True:
        checkpoint()
        moved = np.array([levels - 1, levels + 1])
        deltas = _deltas(X, y, group_ids, (levels / h) ** 2, (moved**2 - levels**2) / h**2)
        out_of_range = (moved < 0) | (moved > h)
        all_zero = levels.sum() - levels + moved == 0
        deltas[out_of_range | all_zero] = np.inf
        move, variable = divmod(first_best(deltas), len(levels))
        present = path[-1] if path else np.inf
        if not deltas[move, variable] < present * NEARER:
            return levels, path
        levels[variable] = moved[move, variable]
        path.append(float(deltas[move, variable]))


class DeltaTestScaler(TransformerMixin, BaseEstimator):
    """Multiply each column by one of 0, 1/h, ..., 1, so as to minimise the Delta Test.

    Parameters
    ----------
    h : int
        Steps between 0 and 1.
    starts : sequence of floats from 0 to 1
        A forward-backward search runs from each, with all scalars at that value, and the best end is kept. From
        zeros alone it sticks at a few variables.
    random_state : int
        Seed for the subsample that is searched above 1,000 spectra.

    Attributes
    ----------
    scalars_ : array of shape (d,)
    delta_, unscaled_delta_ : float
        The Delta Test after and before scaling.
    path_ : array of shape (steps,)
        The Delta Test at each step of the search that was kept.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(size=(100, 3))
    >>> scaler = DeltaTestScaler().fit(X, np.sin(6 * X[:, 0]))
    >>> scaler.scalars_ > 0
    array([ True, False, False])
    """

    def __init__(self, h: int = 5, *, starts: Sequence[float] = STARTS, random_state: int = 0) -> None:
        self.h = h
        self.starts = starts
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, progress: Progress | None = None
    ) -> Self:
        """Search for the scalars.

        Parameters
        ----------
        X : array of shape (n, d)
        y : array of shape (n,)
        groups : array of shape (n,), optional
            Rows of one group, and exact copies, are not each other's neighbours.
        progress : callable, optional
            Called with the fraction done and a message. It may raise `Cancelled`.

        Returns
        -------
        self

        Examples
        --------
        >>> DeltaTestScaler().fit([[1], [2], [3]], [1, 2, 3]).delta_
        0.5
        """
        values, target = checked_pair(self, X, y)
        with reporting(progress), one_blas_thread():
            return self.fit_grouped(values, target, number_groups(values, groups))

    def fit_grouped(self, X: Floats, y: Floats, group_ids: Ints) -> Self:
        """Fit on arrays that are already checked, and whose groups are already numbered.

        Parameters
        ----------
        X : array of shape (n, d)
        y : array of shape (n,)
        group_ids : integer array of shape (n,)
            Numbered from 0, with exact copies joined.

        Returns
        -------
        self

        Examples
        --------
        >>> x = np.arange(3.0)
        >>> DeltaTestScaler().fit_grouped(x[:, None], x, np.arange(3)).delta_
        0.5
        """
        h = require_count("h", self.h, low=1)
        if not len(self.starts) or not all(0 <= start <= 1 for start in self.starts):
            raise DataError(f"starts must be values from 0 to 1, but they are {self.starts}. Try {STARTS}.")
        self.n_features_in_ = X.shape[1]
        X, y, group_ids = rows_to_search(X, y, group_ids, self.random_state)
        self.unscaled_delta_ = _delta(X, y, group_ids, np.ones(X.shape[1]))

        nearest_levels = [int(start * h + 0.5) for start in self.starts]
        distinct_levels = list(dict.fromkeys(nearest_levels))
        searches = [_descend(X, y, group_ids, np.full(X.shape[1], level), h) for level in steps(distinct_levels)]
        levels, path = searches[first_best([path[-1] for _, path in searches])]
        self.scalars_ = levels / h
        self.path_ = np.array(path)
        self.delta_ = path[-1]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Multiply each column by its scalar.

        Parameters
        ----------
        X : array of shape (n, d)

        Returns
        -------
        array of shape (n, d)

        Examples
        --------
        >>> DeltaTestScaler().fit([[1], [2], [3]], [1, 2, 3]).transform([[4]])
        array([[4.]])
        """
        return checked_input(self, X, fitting=False) * self.scalars_

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """The names of the input's columns."""
        return input_names(self, input_features)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
