"""What a fitted model boils down to: a few arrays, and the formula that turns them into predictions.

For classes, a `Linear` or a `GaussianSum` gives several outputs. Its intercept, coef and weights then have one more
axis, the last, with an entry for each.
"""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from fda_core._base.array_api import namespace
from fda_core._base.arrays import Floats
from fda_core._base.compute import bell, squared_distances


@dataclass(frozen=True)
class Linear:
    """The formula y = intercept + x·coef.

    Parameters
    ----------
    intercept : float
    coef : array of shape (d,)

    Examples
    --------
    >>> Linear(intercept=1.0, coef=np.array([2.0, 3.0])).predict(np.array([[1.0, 1.0]]))
    array([6.])
    """

    intercept: float | Floats
    coef: Floats

    def predict(self, X: Floats) -> Floats:
        """The prediction for each row of `X` (n, d), shape (n,)."""
        return self.intercept + X @ self.coef

    def slopes(self, X: Floats) -> Floats:
        """The gradient of the prediction at each row of `X` (n, d), shape (n, d)."""
        return np.broadcast_to(self.coef, X.shape)


@dataclass(frozen=True)
class GaussianSum:
    """The formula y = intercept + x·coef + Σ weights[c] exp(-|scales ∘ (x - centers[c])|²).

    Parameters
    ----------
    intercept : float
    coef : array of shape (d,)
    scales : array of shape (d,)
        One over the kernels' width along each variable.
    centers : array of shape (c, d)
    weights : array of shape (c,)

    Examples
    --------
    >>> peak = GaussianSum(0.0, coef=np.zeros(1), scales=np.ones(1), centers=np.array([[5.0]]), weights=np.ones(1))
    >>> peak.predict(np.array([[5.0], [6.0]])).round(2)
    array([1.  , 0.37])
    """

    intercept: float | Floats
    coef: Floats
    scales: Floats
    centers: Floats
    weights: Floats

    def _kernels(self, X: Floats) -> Floats:
        return bell(squared_distances(X * self.scales, self.centers * self.scales))

    def predict(self, X: Floats) -> Floats:
        """The prediction for each row of `X` (n, d), shape (n,)."""
        return self.intercept + X @ self.coef + self._kernels(X) @ self.weights

    def slopes(self, X: Floats) -> Floats:
        """The gradient of the prediction at each row of `X` (n, d), shape (n, d)."""
        terms = self._kernels(X) * self.weights
        return self.coef + 2 * self.scales**2 * (terms @ self.centers - terms.sum(axis=1, keepdims=True) * X)


@dataclass(frozen=True)
class TanhSum:
    """The formula y = intercept + x·coef + Σ weights[h] tanh(x·directions[h] + biases[h]).

    Parameters
    ----------
    intercept : float
    coef : array of shape (d,)
    directions : array of shape (h, d)
        The weights into each hidden neuron.
    biases, weights : arrays of shape (h,)

    Examples
    --------
    >>> step = TanhSum(0.0, coef=np.zeros(1), directions=np.ones((1, 1)), biases=np.zeros(1), weights=np.ones(1))
    >>> step.predict(np.array([[-9.0], [9.0]])).round(2)
    array([-1.,  1.])
    """

    intercept: float
    coef: Floats
    directions: Floats
    biases: Floats
    weights: Floats

    def predict(self, X: Floats) -> Floats:
        """The prediction for each row of `X` (n, d), shape (n,)."""
        activations = namespace(X).tanh(X @ self.directions.T + self.biases)
        return self.intercept + X @ self.coef + activations @ self.weights

    def slopes(self, X: Floats) -> Floats:
        """The gradient of the prediction at each row of `X` (n, d), shape (n, d)."""
        activations = np.tanh(X @ self.directions.T + self.biases)
        return self.coef + ((1 - activations**2) * self.weights) @ self.directions


# What a fitted model's `formula_` may be.
Formula: TypeAlias = Linear | GaussianSum | TanhSum


def mixed(formula: Formula, mixture: Floats, offset: float | Floats = 0.0) -> Formula:
    """The formula that gives ``outputs @ mixture + offset``, for one with several outputs."""
    linear = {"intercept": np.asarray(formula.intercept) @ mixture + offset, "coef": formula.coef @ mixture}
    if isinstance(formula, Linear):
        return replace(formula, **linear)
    return replace(formula, weights=formula.weights @ mixture, **linear)


def typical_slopes(formula: Formula, X: Floats, projection: Floats | None = None) -> Floats:
    """The root mean square of the slope along each variable, or each point of the `projection`, over all outputs."""
    outputs = [formula] if formula.coef.ndim == 1 else [mixed(formula, one) for one in np.eye(formula.coef.shape[1])]
    slopes = (each.slopes(X) if projection is None else each.slopes(X) @ projection for each in outputs)
    return np.sqrt(sum(np.mean(np.square(each), axis=0) for each in slopes))
