"""The least-squares support vector machine of Suykens et al., with a Gaussian kernel and a bias term."""

from typing import NamedTuple, Self

import numpy as np
from scipy import linalg
from sklearn.base import clone

from fda_core._base.arrays import Floats, Ints
from fda_core._base.checks import require_count
from fda_core._base.compute import bell, squared_distances
from fda_core._base.errors import DataError
from fda_core._base.progress import checkpoint
from fda_core._base.scaling import TIE, first_best
from fda_core.models.formulas import GaussianSum
from fda_core.models.inducing import EXACT_ROWS, INDUCING_ROWS, fit_inducing
from fda_core.models.regressor import Regressor, held_out_sets
from fda_core.models.smoother import held_out_residuals
from fda_core.notes.models import inducing_points
from fda_core.samples.groups import renumbered, subsample

TUNING_ROWS = 600  # each width costs an eigendecomposition of this size
LOG_WIDTHS = (-0.5, 2.5)  # θ, in decades above the root mean square distance between rows
LOG_GAMMAS = (-1.0, 10.0)
GAMMA_COUNTS = (23, 45)  # values of γ in the first and in later rounds, which halve the step


def lssvm_residuals(distances: Floats, y: Floats, blocks: Ints, widths: Floats, gammas: Floats) -> Floats:
    """Exact held-out errors on a grid, shape (widths, gammas, n), from the rows' squared `distances`.

    A free bias is the same as centring the kernel matrix, and one eigendecomposition of that serves every γ.
    """
    residuals = np.empty((len(widths), len(gammas), len(y)))
    for index, width in enumerate(widths):
        checkpoint()
        gram = np.expm1(-distances / width**2)  # less 1, which centring removes, to keep a wide kernel's digits
        means = gram.mean(axis=0)
        # The mean is added twice. That gives the constant a negative eigenvalue, and keeps it out of the small ones.
        eigenvalues, vectors = np.linalg.eigh(gram - means - means[:, None] + 2 * means.mean())
        eigenvalues = np.maximum(eigenvalues, 0.0)
        shrinkage = eigenvalues / (eigenvalues + 1 / gammas[:, None])
        residuals[index] = held_out_residuals(vectors, shrinkage, y, blocks)
    return residuals


class _GridPoint(NamedTuple):
    error: float
    log_width: float
    log_gamma: float
    residuals: Floats


class LSSVM(Regressor):
    """A least-squares support vector machine: y = b + Σ α exp(-|x - xᵢ|² / θ²), minimising |w|² / 2 + γ Σ e² / 2.

    θ and γ are tuned on a grid that closes in on the best point. Above 600 spectra they are tuned on a subsample,
    or above 1,500 if θ is given. Above 1,500 the model is fitted through inducing points.

    Parameters
    ----------
    gamma, width : float, optional
        γ and θ. Whichever is given is not tuned.
    grid, rounds : int
        Widths in each grid, and the number of grids. Kärnä and Lendasse have 10 and 4. Values of γ cost little, so
        there are always at least 23.
    folds : int, optional
        By default, one group is left out at a time. Kärnä and Lendasse have 10.
    random_state : int
        Seed for the folds and the subsamples.

    Attributes
    ----------
    gamma_, width_ : float
        The values used.
    dual_coef_ : array of shape (n,)
        α: one for each spectrum, or for each inducing point.
    intercept_ : float
        b.

    Examples
    --------
    >>> x = np.linspace(0, 3, 30)
    >>> model = LSSVM().fit(x[:, None], x**2)
    >>> model.predict([[1.5]]).round(2)
    array([2.25])
    """

    def __init__(
        self,
        gamma: float | None = None,
        width: float | None = None,
        *,
        grid: int = 5,
        rounds: int = 3,
        folds: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.gamma = gamma
        self.width = width
        self.grid = grid
        self.rounds = rounds
        self.folds = folds
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats, group_ids: Ints) -> None:
        if any(value is not None and not value > 0 for value in (self.gamma, self.width)):
            raise DataError(f"gamma and width must be above 0, but they are {self.gamma} and {self.width}.")
        can_use_all = self.width is not None and len(X) <= EXACT_ROWS  # one width costs no more than the fit itself
        rows = subsample(group_ids, len(X) if can_use_all else TUNING_ROWS, self.random_state)
        blocks = held_out_sets(renumbered(group_ids[rows]), self.folds, self.random_state)
        best = self._tune(X[rows], y[rows], blocks)
        self.width_ = 10**best.log_width
        self.gamma_ = 10**best.log_gamma

        all_blocks = held_out_sets(group_ids, self.folds, self.random_state)
        if len(X) > EXACT_ROWS:
            centers = X[subsample(group_ids, INDUCING_ROWS, self.random_state)]
            noise = np.full(len(y), 1 / self.gamma_)
            fit = fit_inducing(self._kernels, X, y, noise, centers, all_blocks)
            self.intercept_ = fit.intercept
            self.dual_coef_ = fit.weights
            self.cv_residuals_ = fit.held_out_errors
            self.notes_ = (inducing_points("LS-SVM", len(X), INDUCING_ROWS),)
        else:
            centers = X.copy()
            self.intercept_, self.dual_coef_ = self._solve_exactly(X, y)
            self.cv_residuals_ = best.residuals.copy() if len(rows) == len(X) else self._held_out(X, y, all_blocks)
        self.formula_ = GaussianSum(
            intercept=self.intercept_,
            coef=np.zeros(X.shape[1]),
            scales=np.full(X.shape[1], 1 / self.width_),
            centers=centers,
            weights=self.dual_coef_,
        )

    def refitted(self, X: Floats, y: Floats, group_ids: Ints) -> Self:
        """A model on more rows, with the width that was tuned before.

        Examples
        --------
        >>> X = np.linspace(0, 1, 20)[:, None]
        >>> model = LSSVM().fit(X[::2], np.sin(4 * X[::2, 0]))
        >>> bool(np.isclose(model.refitted(X, np.sin(4 * X[:, 0]), np.arange(20)).width_, model.width_))
        True
        """
        return clone(self).set_params(width=self.width_, rounds=1).fit_grouped(X, y, group_ids)

    def _kernels(self, rows: Floats, centers: Floats) -> Floats:
        return bell(squared_distances(rows, centers) / self.width_**2)

    def _held_out(self, X: Floats, y: Floats, blocks: Ints) -> Floats:
        distances = squared_distances(X, X)
        return lssvm_residuals(distances, y, blocks, np.array([self.width_]), np.array([self.gamma_]))[0, 0]

    def _solve_exactly(self, X: Floats, y: Floats) -> tuple[float, Floats]:
        """The intercept and the dual weights. The intercept is the one that makes the weights sum to zero."""
        factors = linalg.lu_factor(self._kernels(X, X) + np.eye(len(X)) / self.gamma_)
        right_sides = np.column_stack([np.ones(len(y)), y - y.mean()])
        for_ones, for_y = linalg.lu_solve(factors, right_sides).T
        shift = for_y.sum() / for_ones.sum()
        return float(y.mean() + shift), for_y - shift * for_ones

    def _log_gammas(self, round_number: int) -> Floats:
        """The best γ moves with θ along a ridge, so every round tries its whole range, more finely."""
        if self.gamma is not None:
            return np.log10([self.gamma])
        count = GAMMA_COUNTS[min(round_number, len(GAMMA_COUNTS) - 1)]
        return np.linspace(*LOG_GAMMAS, count)

    def _tune(self, X: Floats, y: Floats, blocks: Ints) -> _GridPoint:
        distances = squared_distances(X, X)
        log_typical_distance = np.log10(distances.mean() or 1.0) / 2
        narrowest, widest = log_typical_distance + np.array(LOG_WIDTHS)
        count = require_count("grid", self.grid, low=3)
        log_widths = np.linspace(narrowest, widest, count) if self.width is None else np.log10([self.width])
        best = None
        for round_number in range(require_count("rounds", self.rounds, low=1)):
            log_gammas = self._log_gammas(round_number)
            residuals = lssvm_residuals(distances, y, blocks, 10**log_widths, 10**log_gammas)
            errors = np.mean(np.square(residuals), axis=2)
            row, column = divmod(first_best(errors), len(log_gammas))
            if best is None or errors[row, column] < best.error * (1 - TIE):
                best = _GridPoint(errors[row, column], log_widths[row], log_gammas[column], residuals[row, column])
            if len(log_widths) > 1:  # the next grid lies strictly between the best width's neighbours
                step = log_widths[1] - log_widths[0]
                low, high = np.clip([best.log_width - step, best.log_width + step], narrowest, widest)
                log_widths = np.linspace(low, high, count + 2)[1:-1]
        assert best is not None
        return best

    def describe(self) -> str:
        return "LS-SVM"
