"""A Gaussian process with a linear and a curved part, and relevance weights, all set by the evidence."""

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np
from scipy import linalg

from fda_core._base.arrays import Floats, Ints, as_columns
from fda_core._base.checks import require_count
from fda_core._base.compute import without_last_digits
from fda_core._base.errors import DataError
from fda_core._base.progress import checkpoint
from fda_core._base.scaling import rms, scale_of
from fda_core.models.evidence import Covariance, Evidence
from fda_core.models.formulas import GaussianSum
from fda_core.models.inducing import EXACT_ROWS, INDUCING_ROWS, fit_inducing
from fda_core.models.regressor import Regressor
from fda_core.models.smoother import block_solutions
from fda_core.notes.models import inducing_points
from fda_core.samples.groups import independence, renumbered, replicate_labels, subsample

EVIDENCE_ROWS = 300  # every step of the search inverts a matrix of this size


def broken_line(variables: int, knots: int) -> Floats:
    """The matrix (variables, knots) that draws a broken line through equally spaced knots."""
    positions = np.linspace(0, knots - 1, variables)
    return np.maximum(0, 1 - np.abs(positions[:, None] - np.arange(knots)))


class GaussianProcess(Regressor):
    """Gaussian-process regression with a linear plus Gaussian covariance, and a relevance weight for each variable.

    All hyperparameters maximise the evidence, in which replicates count once. The variables keep their relative
    scales, so standardise them first if they should start as equals. Above 1,500 spectra the model is fitted through
    inducing points. `fit_grouped` also takes a target of shape (n, outputs), whose columns share one covariance.

    Parameters
    ----------
    relevance : float
        Prior standard deviation of the log relevance weights. 0 keeps them all equal.
    knots : int or array of shape (d, k), optional
        For variables in order of wavelength: the log relevance is a broken line through this many points, which
        overfits far less than a weight for each. With an array, it is a weighted sum of the columns.
    scales : array of shape (d,), optional
        Each variable is multiplied by its scale first.
    max_iter : int
        The most Newton steps.
    evidence_rows : int
        With more spectra than this, the evidence is taken on a subsample.
    random_state : int
        Seed for the subsamples.

    Attributes
    ----------
    relevance_ : array of shape (d,)
        The largest is 1.
    covariance_ : Covariance
        The fitted covariance function, of the centred variables times any `scales`, divided by `scale_`.
    noise_ : float
        The standard deviation of the noise, in the target's unit.
    log_evidence_ : float
        Comparable between fits to the same spectra, with the same `evidence_rows`.
    studentized_ : array of shape (n,)
        Each held-out error over its own uncertainty, so that a sample is not odd just for being far out.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(-2, 2, size=(60, 3))
    >>> model = GaussianProcess().fit(X, np.sin(2 * X[:, 1]))
    >>> int(model.relevance_.argmax())
    1
    """

    def __init__(
        self,
        relevance: float = 1.0,
        *,
        knots: int | Floats | None = None,
        scales: Floats | None = None,
        max_iter: int = 25,
        evidence_rows: int = EVIDENCE_ROWS,
        random_state: int = 0,
    ) -> None:
        self.relevance = relevance
        self.knots = knots
        self.scales = scales
        self.max_iter = max_iter
        self.evidence_rows = evidence_rows
        self.random_state = random_state

    def _interpolation(self, variables: int) -> Floats:
        """The matrix (variables, free) that turns the free log relevances into one for each variable."""
        if not self.relevance >= 0:
            raise DataError(f"relevance is a standard deviation and cannot be {self.relevance}. Use 0 or more.")
        if isinstance(self.knots, np.ndarray):
            lines = self.knots
        else:
            knots = variables if self.knots is None else require_count("knots", self.knots, low=1)
            lines = broken_line(variables, min(knots, variables) if self.relevance else 1)
        return lines if self.relevance and lines.shape[1] > 1 else np.zeros((variables, 0))

    def _variables(self, X: Floats) -> Floats:
        """What the covariance takes."""
        return (X - self.mean_) * self.factors_

    def _fit(self, X: Floats, y: Floats, group_ids: Ints) -> None:
        self.tune(X, y, group_ids)
        self._solve(X, y, group_ids)

    def refitted(self, X: Floats, y: Floats, group_ids: Ints) -> Self:
        """A copy that is fitted on these rows, with the covariance that was tuned before.

        Examples
        --------
        >>> X = np.linspace(0, 1, 20)[:, None]
        >>> model = GaussianProcess().fit(X[::2], np.sin(4 * X[::2, 0]))
        >>> model.refitted(X, np.sin(4 * X[:, 0]), np.arange(20)).covariance_ is model.covariance_
        True
        """
        model = copy(self)
        model._solve(X, y, group_ids)
        model.cv_rmse_ = rms(model.cv_residuals_)
        return model

    def _solve(self, X: Floats, y: Floats, group_ids: Ints) -> None:
        variables = self._variables(X)
        centred = y - y.mean(axis=0)
        covariance = self.covariance_

        exact = len(y) <= EXACT_ROWS
        rows = subsample(group_ids, len(y) if exact else INDUCING_ROWS, self.random_state, y)
        centers = variables[rows]
        center_groups = renumbered(group_ids[rows])
        shift, dual = self._solve_exactly(centers, centred[rows], independence(y[rows], center_groups), center_groups)
        if not exact:
            noise = 1 / independence(y, group_ids)
            shift, dual, self.cv_residuals_, leverages = fit_inducing(
                covariance, variables, centred, noise, centers, group_ids
            )
            self.studentized_ = (self.cv_residuals_.T * np.sqrt(np.abs(1 - leverages))).T / (self.noise_ or 1.0)
            self.notes_ = (inducing_points("Gaussian process", len(y), INDUCING_ROWS),)

        # The formula takes the variables as they were given.
        coef = (covariance.linear * covariance.relevance**2 * (dual.T @ centers) * self.factors_).T
        self.formula_ = GaussianSum(
            intercept=y.mean(axis=0) + shift - self.mean_ @ coef,
            coef=coef,
            scales=np.sqrt(covariance.sharpness) * covariance.relevance * self.factors_,
            centers=X[rows],
            weights=covariance.curved * dual,
        )

    def tune(self, X: Floats, y: Floats, group_ids: Ints, near: Covariance | None = None) -> Self:
        """Choose the covariance alone, from arrays as for `fit_grouped`. `refitted` then gives a model.

        The search is shorter if it starts `near` the `covariance_` of a like process.

        Examples
        --------
        >>> X = np.random.default_rng(0).uniform(-2, 2, size=(60, 2))
        >>> model = GaussianProcess().tune(X, np.sin(2 * X[:, 1]), np.arange(60))
        >>> int(model.relevance_.argmax())
        1
        """
        scales = np.ones(X.shape[1]) if self.scales is None else np.asarray(self.scales, dtype=float)
        if scales.shape != X.shape[1:]:
            raise DataError(f"There are {scales.size} scales for {X.shape[1]} variables. Give one for each.")
        self.mean_ = X.mean(axis=0)
        self.scale_ = scale_of((X - self.mean_) * scales) * np.sqrt(X.shape[1])
        self.factors_ = scales / self.scale_
        variables = self._variables(X)
        self.n_iter_ = require_count("max_iter", self.max_iter, low=1)
        centred = y - y.mean(axis=0)
        rows = subsample(group_ids, require_count("evidence_rows", self.evidence_rows, low=2), self.random_state, y)
        evidence = Evidence(
            without_last_digits(variables[rows]),
            without_last_digits(centred[rows] / scale_of(centred)),
            samples=replicate_labels(y[rows], renumbered(group_ids[rows])),
            interpolation=self._interpolation(variables.shape[1]),
            prior_deviation=self.relevance,
        )
        self.covariance_, self.log_evidence_ = evidence.most_probable(self.n_iter_, near)
        self.relevance_ = self.covariance_.relevance / self.covariance_.relevance.max()
        return self

    def _solve_exactly(self, variables: Floats, y: Floats, weights: Floats, group_ids: Ints) -> tuple[Floats, Floats]:
        """Give the process's mean and its dual weights, and set the noise and the held-out errors."""
        precision, averaging, _ = self.covariance_.inverse(variables, weights)
        dual = precision @ y
        misfit = max(float(np.vdot(dual, y)), 0.0) / as_columns(y).shape[1]
        freedom = max(weights.sum() - 1, 1.0)
        self.noise_ = float(np.sqrt(misfit / freedom))
        self.cv_residuals_ = block_solutions(precision, dual, group_ids)
        certainty = np.sqrt(np.abs(np.diag(precision)) / weights)
        self.studentized_ = (self.cv_residuals_.T * certainty).T / (self.noise_ or 1.0)
        return averaging @ y, dual

    def residuals_on(self, columns: Ints, X: Floats, y: Floats, group_ids: Ints) -> Floats:
        """The held-out errors if the fitted covariance saw only some of the columns.

        Parameters
        ----------
        columns : integer array of shape (k,)
        X : array of shape (n, d)
            With all the columns that the model was fitted on.
        y : array of shape (n,)
        group_ids : integer array of shape (n,)
            Numbered from 0. One group is left out at a time.

        Returns
        -------
        array of shape (n,)

        Examples
        --------
        >>> X = np.random.default_rng(0).uniform(-2, 2, size=(60, 2))
        >>> y = np.sin(2 * X[:, 1])
        >>> model = GaussianProcess().fit(X, y)
        >>> [bool(model.residuals_on([column], X, y, np.arange(60)).std() < 0.1) for column in (0, 1)]
        [False, True]
        """
        checkpoint()
        covariance = replace(self.covariance_, relevance=self.covariance_.relevance[columns])
        variables = (X[:, columns] - self.mean_[columns]) * self.factors_[columns]
        precision = covariance.inverse(variables, independence(y, group_ids)).precision
        return block_solutions(precision, precision @ (y - y.mean(axis=0)), group_ids)

    def uncertainty(self, new: Floats, X: Floats, y: Floats, group_ids: Ints) -> Floats:
        """The standard deviation of the error at each row of `new`, given what the model was fitted on.

        Examples
        --------
        >>> X = np.linspace(0, 1, 20)[:, None]
        >>> y = np.sin(4 * X[:, 0]) + np.random.default_rng(0).normal(0, 0.05, 20)
        >>> near, far = GaussianProcess().fit(X, y).uncertainty(np.array([[0.5], [3.0]]), X, y, np.arange(20))
        >>> bool(far > 3 * near)
        True
        """
        known = self._variables(X)
        asked = self._variables(new)
        between = self.covariance_(known, asked)
        among_known = self.covariance_.among(known, independence(y, group_ids))
        whitened = linalg.solve_triangular(linalg.cholesky(among_known, lower=True), between, lower=True)
        explained = np.square(whitened).sum(axis=0)
        remaining = np.maximum(np.diag(self.covariance_(asked, asked)) - explained, 0)
        return (self.noise_ or 1.0) * np.sqrt(1 + remaining)

    def describe(self) -> str:
        return "Gaussian process"


class NoisyInputProcess(GaussianProcess):
    """Fitted with random noise added to each variable, so that it leans on no difference that the noise will drown.

    `input_noise` has the standard deviation for each variable. The rest is as in `GaussianProcess`.
    """

    def __init__(self, input_noise: Floats, relevance: float = 1.0, *, random_state: int = 0) -> None:
        super().__init__(relevance, random_state=random_state)
        self.input_noise = input_noise

    def with_noise(self, X: Floats) -> Floats:
        return X + self.input_noise * np.random.default_rng(self.random_state).standard_normal(X.shape)

    def _fit(self, X: Floats, y: Floats, group_ids: Ints) -> None:
        super()._fit(self.with_noise(X), y, group_ids)
