"""Principal components and partial least squares: regression for every count in one pass, and decorrelation."""

from copy import copy
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import lapack
from sklearn.base import BaseEstimator

from fda_core._base.arrays import Floats, Ints, Mask, as_columns
from fda_core._base.checks import require_count
from fda_core._base.errors import DataError
from fda_core._base.progress import checkpoint
from fda_core._base.scaling import first_best, rms
from fda_core.models.formulas import Linear
from fda_core.models.regressor import Regressor, held_out_sets
from fda_core.models.smoother import held_out_residuals
from fda_core.notes.phrases import counted
from fda_core.spectra.distances import principal_axes

# Shares of the data's size below which a result is only rounding error.
NEGLIGIBLE_WEIGHT = 1e-13
NEGLIGIBLE_SCORE = 1e-10
WIDE = 3  # points for each spectrum, above which the folds of PLSR are quicker on fewer axes
RESOLVED = 1e-5  # of the strongest direction; dot products still hold six digits of one that is this weak
FLOOR = 1e-4  # of the largest variance; a direction that varies less is mostly noise, and is not stretched further


class PLSPaths(NamedTuple):
    """PLS fits on several sets of rows. Scores have unit length on the rows that they were fitted to."""

    weights: Floats  # (sets, components, m), of unit length
    scores: Floats  # (sets, components, n), for every row
    slopes: Floats  # (sets, components), the target's regression on each score
    means: Floats  # (sets,), of the target

    def predictions(self) -> Floats:
        """Each set's predictions of every row, with each number of components: (sets, components, n)."""
        return self.means[:, None, None] + np.cumsum(self.slopes[..., None] * self.scores, axis=1)


def pls_paths(centred: Floats, y: Floats, fitted_on: Mask, components: int) -> PLSPaths:
    """Fit PLS1 on each set of rows in `fitted_on`, (sets, n), all at once and without deflating the spectra.

    Only the target is deflated, and each new score is made orthogonal to the earlier ones.
    Rows outside a set take no part in its sums but go through the same operations, which gives
    their predictions. Components beyond the rank of the spectra are zero.
    """
    sets = len(fitted_on)
    mask = fitted_on.astype(float)
    shares = mask / mask.sum(axis=1, keepdims=True)
    means = shares @ y
    residuals = (y - means[:, None]) * mask
    weights = np.zeros((sets, components, centred.shape[1]))
    scores = np.zeros((sets, components, len(y)))
    slopes = np.zeros((sets, components))
    size = np.linalg.norm(centred)
    smallest_weight = NEGLIGIBLE_WEIGHT * size * np.linalg.norm(residuals, axis=1, keepdims=True)
    for component in range(components):
        checkpoint()
        weight = residuals @ centred
        length = np.linalg.norm(weight, axis=1, keepdims=True)
        weights[:, component] = weight / np.where(length > smallest_weight, length, np.inf)

        score = weights[:, component] @ centred.T
        earlier = scores[:, :component]
        for _ in range(2):  # a second pass removes what rounding left
            score -= np.einsum("sn,sn->s", score, shares)[:, None]
            overlaps = earlier @ (score * mask)[..., None]
            score -= (overlaps.transpose(0, 2, 1) @ earlier)[:, 0]
        length = np.linalg.norm(score * mask, axis=1, keepdims=True)
        scores[:, component] = score / np.where(length > NEGLIGIBLE_SCORE * size, length, np.inf)

        slopes[:, component] = np.einsum("sn,sn->s", scores[:, component], residuals)
        residuals -= slopes[:, component, None] * scores[:, component] * mask
    return PLSPaths(weights, scores, slopes, means)


def _narrowed(rows: Floats, components: int) -> Floats:
    """Wide rows on axes that just span them. Their dot products stay the same, and so do the predictions of PLS.

    The products lose half the digits, so the rows stay as they are if the last of the `components` would need those.
    """
    if rows.shape[1] <= WIDE * len(rows):
        return rows
    factor, order, rank, _ = lapack.dpstrf(rows @ rows.T, lower=True)
    if rank < components or factor[components - 1, components - 1] < RESOLVED * factor[0, 0]:
        return rows
    return np.tril(factor)[np.argsort(order), :rank]


class ComponentRegressor(Regressor):
    """A linear model on the first few components, their number chosen by cross-validation."""

    n_components: int | None
    max_components: int

    def _components_to_try(self, X: Floats, blocks: Ints) -> int:
        """Count the components that the smallest fold supports: up to `max_components`, but no fewer than asked for."""
        possible = max(1, min(X.shape[1], len(X) - 1))
        asked = 1
        if self.n_components is not None:
            asked = require_count("The number of components", self.n_components, low=1)
        if asked > possible:
            raise DataError(
                f"{asked} components are too many: {len(X)} spectra of {X.shape[1]} points allow "
                f"{possible}. Ask for fewer."
            )
        fewest_rows = len(X) - np.bincount(blocks).max()
        testable = min(possible, fewest_rows - 2)  # one row goes to the mean, and one keeps the fit from being exact
        allowed = require_count("max_components", self.max_components, low=1)
        return max(min(allowed, testable), asked)

    def _choose(self, residuals: Floats) -> int:
        """Settle the number of components, from held-out errors of shape (components, n)."""
        curve = np.array([rms(each) for each in residuals])
        self.cv_curve_ = pd.Series(curve, pd.RangeIndex(1, len(curve) + 1, name="components"), name="rmse")
        self.n_components_ = int(self.n_components or first_best(curve) + 1)
        self.cv_residuals_ = residuals[self.n_components_ - 1].copy()
        return self.n_components_

    def _set_components(self, X: Floats, y: Floats, weights: Floats, loadings: Floats, slopes: Floats) -> None:
        """Take one row a component: `weights` of unit length, and `loadings` and `slopes` on scores of unit length."""
        self.mean_ = X.mean(axis=0)
        self.weights_ = weights
        self.loadings_ = loadings
        unmixing = np.linalg.pinv(weights @ loadings.T, NEGLIGIBLE_WEIGHT)  # from weights to scores of unit length
        self._to_rotations = unmixing * np.einsum("km,km->k", weights, loadings)[:, None]
        explained = np.square(as_columns(slopes)).sum(axis=1)
        self.vip_ = np.sqrt(X.shape[1] * (explained @ weights**2) / (explained.sum() or 1.0))

        coef = self.coef_ = weights.T @ (unmixing.T @ slopes)
        intercept = y.mean(axis=0) - self.mean_ @ coef
        self.intercept_ = float(intercept) if y.ndim == 1 else intercept
        self.formula_ = Linear(self.intercept_, coef)
        effects = np.linalg.norm(as_columns(coef), axis=1) * X.std(axis=0)
        self.importance_ = effects / (effects.max() or 1.0)

    @property
    def rotations_(self) -> Floats:
        """One row a component. The scores are ``(X - mean_) @ rotations_.T``."""
        return self._to_rotations @ self.weights_

    def describe(self) -> str:
        return counted(self.n_components_, "component")


class PLSR(ComponentRegressor):
    """Partial least squares regression on centred, unscaled spectra.

    Parameters
    ----------
    n_components : int, optional
        By default, the number with the least cross-validated error.
    max_components : int
        The most components to try.
    folds : int
        Folds of the cross-validation. Groups are never divided.
    random_state : int
        Seed for the folds.

    Attributes
    ----------
    n_components_ : int
        The number used.
    cv_curve_ : Series
        Held-out RMSE by number of components.
    coef_ : array of shape (m,)
    intercept_ : float
        Predictions are ``X @ coef_ + intercept_``.
    weights_, loadings_ : arrays of shape (n_components_, m)
    importance_ : array of shape (m,)
        Each |coefficient| of the standardised variables, over the largest (Rossi et al., equation 5).
    vip_ : array of shape (m,)
        Variable importance in projection. Its mean square is 1.

    Examples
    --------
    >>> from fda_core import load_example
    >>> meat = load_example("tecator")
    >>> model = PLSR(n_components=5).fit(meat.values, meat.samples["fat"])
    >>> model.loadings_.shape
    (5, 100)
    >>> round(model.score(meat.values, meat.samples["fat"]), 2)
    0.94
    """

    def __init__(
        self, n_components: int | None = None, *, max_components: int = 25, folds: int = 10, random_state: int = 0
    ) -> None:
        self.n_components = n_components
        self.max_components = max_components
        self.folds = folds
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats, group_ids: Ints) -> None:
        fold = held_out_sets(group_ids, self.folds, self.random_state)
        centred = X - X.mean(axis=0)
        # One set of rows for each fold, and a last one that leaves nothing out.
        fitted_on = fold != np.arange(fold.max() + 2)[:, None]
        limit = self._components_to_try(X, fold)
        narrowed = _narrowed(centred, limit)
        paths = pls_paths(narrowed, y, fitted_on, limit)
        held_out_predictions = paths.predictions()[fold, :, np.arange(len(y))].T
        count = self._choose(y - held_out_predictions)

        if narrowed is not centred:
            paths = pls_paths(centred, y, fitted_on[-1:], count)
        weights = paths.weights[-1, :count].copy()  # a view would keep every fold's alive
        self._set_components(X, y, weights, paths.scores[-1, :count] @ centred, paths.slopes[-1, :count])


class PCR(ComponentRegressor):
    """Principal component regression on centred, unscaled spectra.

    The components never see the target, so they are found once and the regression on them is cross-validated.

    Parameters
    ----------
    n_components : int, optional
        By default, the number with the least held-out error.
    max_components : int
        The most components to try.
    folds : int, optional
        By default, one group is left out at a time.
    random_state : int
        Seed for the folds.

    Attributes
    ----------
    n_components_ : int
        The number used.
    cv_curve_ : Series
        Held-out RMSE by number of components.
    coef_ : array of shape (m,)
    intercept_ : float
        Predictions are ``X @ coef_ + intercept_``.
    loadings_ : array of shape (n_components_, m)
    importance_ : array of shape (m,)
        Each |coefficient| of the standardised variables, over the largest (Rossi et al., equation 5).
    vip_ : array of shape (m,)
        As in `PLSR`, with the loadings for weights.

    Examples
    --------
    >>> from fda_core import load_example
    >>> meat = load_example("tecator")
    >>> model = PCR(max_components=5).fit(meat.values, meat.samples["fat"])
    >>> model.describe()
    '5 components'
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        max_components: int = 40,
        folds: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.max_components = max_components
        self.folds = folds
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats, group_ids: Ints) -> None:
        blocks = held_out_sets(group_ids, self.folds, self.random_state)
        limit = self._components_to_try(X, blocks)
        scores, singular_values, axes = principal_axes(X - X.mean(axis=0), limit)
        included = np.tri(limit, len(singular_values))  # row k has ones for the first k + 1 components
        count = self._choose(held_out_residuals(scores, included, y, blocks))
        weights, slopes = axes[:count].copy(), (y - y.mean()) @ scores[:, :count]
        self._set_components(X, y, weights, weights * singular_values[:count, None], slopes)
        self.loadings_ = weights


class PLS2Path(NamedTuple):
    """One row a component. Those beyond the rank of the spectra are zero."""

    weights: Floats  # (components, m), of unit length
    rotations: Floats  # (components, m), which turn a centred spectrum into its scores
    loadings: Floats  # (components, m)
    slopes: Floats  # (components, outputs), the outputs' regression on each score


def pls2_path(X: Floats, Y: Floats, components: int) -> PLS2Path:
    """The components of NIPALS, found from XᵀY without deflating the spectra (Dayal and MacGregor, 1997)."""
    centred = X - X.mean(axis=0)
    covariances = centred.T @ (Y - Y.mean(axis=0))
    weights, rotations, loadings = np.zeros((3, components, X.shape[1]))
    slopes = np.zeros((components, Y.shape[1]))
    smallest_score = NEGLIGIBLE_SCORE * np.linalg.norm(centred)
    for component in range(components):
        checkpoint()
        weight = np.linalg.svd(covariances, full_matrices=False)[0][:, 0]
        rotation = weight - (loadings @ weight) @ rotations
        score = centred @ rotation
        length = np.linalg.norm(score)
        if length <= smallest_score:
            break
        weights[component] = weight
        rotations[component] = rotation / length
        loadings[component] = score @ centred / length
        slopes[component] = rotations[component] @ covariances
        covariances -= np.outer(loadings[component], slopes[component])
    return PLS2Path(weights, rotations, loadings, slopes)


class PLS2(PLSR):
    """Partial least squares regression for a target of shape (n, outputs), which is given to `fit_grouped`."""

    def _fit(self, X: Floats, y: Floats, group_ids: Ints) -> None:
        blocks = held_out_sets(group_ids, self.folds, self.random_state)
        limit = self._components_to_try(X, blocks)
        residuals = np.empty((limit, *y.shape))
        for block in np.unique(blocks):
            held_out = blocks == block
            known_X, known_y = X[~held_out], y[~held_out]
            path = pls2_path(known_X, known_y, limit)
            scores = path.rotations @ (X[held_out] - known_X.mean(axis=0)).T
            predicted = known_y.mean(axis=0) + np.cumsum(scores[:, :, None] * path.slopes[:, None, :], axis=0)
            residuals[:, held_out] = y[held_out] - predicted

        path = pls2_path(X, y, self._choose(residuals))
        self._set_components(X, y, path.weights, path.loadings, path.slopes)


def decorrelation(X: Floats) -> Floats:
    """A symmetric matrix that takes the columns of `X` halfway to being uncorrelated.

    Coefficients of spectra rise and fall together, so their common direction would decide every distance. Along each
    principal axis, the standard deviation becomes its square root. Going all the way magnifies the noise.
    """
    centred = X - X.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    shares = np.maximum(variances, 0) / (variances[-1] or 1.0)
    return (axes * (shares + FLOOR) ** -0.25) @ axes.T


class Decorrelated(BaseEstimator):
    """Judges a subset for `MutualInfoSelector` by the `model`'s error after `decorrelation`."""

    def __init__(self, model: Regressor) -> None:
        self.model = model

    def fit_grouped(self, X: Floats, y: Floats, group_ids: Ints) -> Regressor:
        return copy(self.model).fit_grouped(X @ decorrelation(X), y, group_ids)
