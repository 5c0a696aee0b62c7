"""Choosing variables by their joint mutual information with the target (Rossi et al., 2006)."""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import require_choice, require_count
from fda_core._base.compute import one_blas_thread
from fda_core._base.estimators import checked_input, checked_pair, input_names
from fda_core._base.progress import Progress, reporting, share, steps
from fda_core._base.scaling import first_best, rms, standardised
from fda_core.samples.folds import assign_folds
from fda_core.samples.groups import number_groups
from fda_core.selection.kraskov import Information
from fda_core.selection.neighbours import rows_to_search

STOPS = ("best", "first-fall")
SMALLEST_RISE = 1e-9  # in nats; less is only rounding error
FOLDS = 5  # for judging a subset with a model that does not cross-validate itself


class CrossValidated(Protocol):
    """A fitted model that knows its held-out error."""

    cv_rmse_: float


@runtime_checkable
class SelfValidating(Protocol):
    """A model that cross-validates itself as it is fitted, as those of `fda_core.models` do."""

    def fit_grouped(self, X: Floats, y: Floats, group_ids: Ints) -> CrossValidated: ...


class Move(NamedTuple):
    """One step of a search, and the set of variables after it."""

    action: str  # "add" or "drop"
    variable: int
    subset: tuple[int, ...]
    information: float


def search_path(information: Information, max_variables: int, begun: Sequence[Move] = ()) -> list[Move]:
    """Add the best variable, then drop an earlier one if that raises the estimate, up to `max_variables`.

    A dropped variable does not come back, so the search cannot go round in circles. `begun` is the path for fewer
    variables, which this one continues.
    """
    path = list(begun)
    chosen = list(path[-1].subset) if path else []
    used = {move.variable for move in path}
    usable = np.flatnonzero(information.varies).tolist() or [0]  # a constant never lowers the estimate, nor adds to it
    unused = [variable for variable in usable if variable not in used]
    most_additions = 2 * max_variables  # leaves room for as many drops as there are variables to keep
    for _ in steps(range(len(used), most_additions)):
        if not unused or len(chosen) == max_variables:
            break
        scores = information.with_each(chosen, unused)
        best = first_best(-scores)
        added = unused.pop(best)
        chosen.append(added)
        path.append(Move("add", added, tuple(chosen), float(scores[best])))
        if len(chosen) <= 2:  # of two, the first was already the best alone
            continue

        scores = information.without_each(chosen)[:-1]  # the newest variable stays
        best = first_best(-scores)
        # Past the peak every variable lowers the estimate, and dropping would only undo each step forward. So a drop
        # must also beat every earlier set of its size.
        earlier = [move.information for move in path if len(move.subset) == len(chosen) - 1]
        if scores[best] > max([path[-1].information, *earlier]) + SMALLEST_RISE:
            dropped = chosen.pop(best)
            path.append(Move("drop", dropped, tuple(chosen), float(scores[best])))
    return path


def before_first_fall(path: Sequence[Move]) -> int:
    """The published rule: the last step before adding a variable lowers the estimate."""
    for step in range(len(path) - 1):
        if path[step + 1].information < path[step].information:
            return step
    return len(path) - 1


class MutualInfoSelector(SelectorMixin, BaseEstimator):
    """Choose the columns that share most information with the target, by a forward-backward search.

    The estimate falls as variables are added, even useful ones, so the published stop keeps too few. By default
    the search walks on, and `model` picks the subset along the path.

    Parameters
    ----------
    model : regressor, optional
        Judges each subset by its cross-validated error, on standardised columns. Without it, the subset with
        the highest estimate is taken.
    k : int
        Neighbours in the estimate.
    max_variables : int
        The search ends when it holds this many columns.
    stop : "best" or "first-fall"
        "first-fall" is the published rule, and ignores `model`.
    random_state : int
        Seed for the folds, and for the subsample that is searched above 1,000 spectra.

    Attributes
    ----------
    selected_ : integer array
        The chosen columns, in the order in which they were added.
    path_ : DataFrame
        One row a step: action, variable, subset, information, and cv_rmse if there is a model.
    best_step_ : int
        The row of `path_` that was taken.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 6))
    >>> selector = MutualInfoSelector().fit(X, X[:, 1] + X[:, 4])
    >>> selector.get_support(indices=True)
    array([1, 4])
    >>> selector.transform(X).shape
    (200, 2)
    """

    def __init__(
        self,
        model: BaseEstimator | None = None,
        *,
        k: int = 6,
        max_variables: int = 16,
        stop: str = "best",
        random_state: int = 0,
    ) -> None:
        self.model = model
        self.k = k
        self.max_variables = max_variables
        self.stop = stop
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, progress: Progress | None = None
    ) -> Self:
        """Search, and choose a subset along the path.

        Parameters
        ----------
        X : array of shape (n, d)
        y : array of shape (n,)
        groups : array of shape (n,), optional
            Rows of one group, and exact copies, are not each other's neighbours, and are held out together.
        progress : callable, optional
            Called with the fraction done and a message. It may raise `Cancelled`.

        Returns
        -------
        self

        Examples
        --------
        >>> X = np.random.default_rng(0).normal(size=(100, 4))
        >>> MutualInfoSelector(stop="first-fall").fit(X, X[:, 2] ** 2).selected_
        array([2])
        """
        values, target = checked_pair(self, X, y)
        values, target, group_ids = rows_to_search(values, target, number_groups(values, groups), self.random_state)
        with reporting(progress), one_blas_thread():
            with share(start=0, end=0.5):
                path = self.search(values, target, group_ids)
            with share(start=0.5, end=1):
                return self.choose(path, values, target, group_ids)

    def search(self, X: Floats, y: Floats, group_ids: Ints, begun: Sequence[Move] = ()) -> list[Move]:
        """Walk the path: the first half of `fit`. It does not depend on `model` or `stop`, so selectors can share it.

        Parameters
        ----------
        X : array of shape (n, d)
        y : array of shape (n,)
        group_ids : integer array of shape (n,)
            Numbered from 0, with exact copies joined.
        begun : sequence of Move, optional
            The path of a search with a lower `max_variables` on the same data, which is not walked again.

        Returns
        -------
        list of Move

        Examples
        --------
        >>> X = np.random.default_rng(0).normal(size=(100, 4))
        >>> MutualInfoSelector().search(X, X[:, 2], np.arange(100))[0].subset
        (2,)
        """
        information = Information(X, y, group_ids, self.k)
        return search_path(information, require_count("max_variables", self.max_variables, low=1), begun)

    def choose(self, path: Sequence[Move], X: Floats, y: Floats, group_ids: Ints) -> Self:
        """Choose a subset along a path: the second half of `fit`.

        Parameters
        ----------
        path : sequence of Move
            The result of `search`.
        X, y, group_ids : arrays of shape (n, d), (n,) and (n,)
            As they were given to `search`.

        Returns
        -------
        self

        Examples
        --------
        >>> X = np.random.default_rng(0).normal(size=(100, 4))
        >>> selector = MutualInfoSelector()
        >>> path = selector.search(X, X[:, 2], np.arange(100))
        >>> selector.choose(path, X, X[:, 2], np.arange(100)).selected_
        array([2])
        """
        require_choice("stop", self.stop, STOPS)
        self.n_features_in_ = X.shape[1]
        if self.stop == "first-fall":
            self.best_step_ = before_first_fall(path)
            self.path_ = pd.DataFrame(path[: self.best_step_ + 2])  # up to and including the fall
        elif self.model is None:
            self.path_ = pd.DataFrame(path)
            self.best_step_ = first_best([-move.information for move in path])
        else:
            scaled = standardised(X)
            errors = [self._held_out_error(scaled[:, move.subset], y, group_ids) for move in steps(path)]
            self.path_ = pd.DataFrame(path).assign(cv_rmse=errors)
            self.best_step_ = first_best(errors)
        self.selected_ = np.array(path[self.best_step_].subset)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Keep the chosen columns of `X` (n, d), in their order there.

        Examples
        --------
        >>> X = np.random.default_rng(0).normal(size=(100, 4))
        >>> MutualInfoSelector().fit(X, X[:, 2]).transform([[1, 2, 3, 4]])
        array([[3.]])
        """
        return checked_input(self, X, fitting=False)[:, self.get_support()]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """The names of the chosen columns."""
        return input_names(self, input_features)[self.get_support()]

    def _held_out_error(self, X: Floats, y: Floats, group_ids: Ints) -> float:
        if isinstance(self.model, SelfValidating):
            return float(copy(self.model).fit_grouped(X, y, group_ids).cv_rmse_)
        folds = PredefinedSplit(assign_folds(group_ids, FOLDS, self.random_state))
        return rms(y - np.ravel(cross_val_predict(self.model, X, y, cv=folds)))

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
