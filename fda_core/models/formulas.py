"""What a fitted model boils down to: a few arrays, and the formula that turns them into predictions."""

from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np

from fda_core.arrays import Floats


def squared_distances(X: Floats, centers: Floats) -> Floats:
    middle = centers.mean(axis=0)  # far from the origin, the expansion below would lose its digits
    X, centers = X - middle, centers - middle
    squares = np.einsum("ij,ij->i", X, X)[:, None] + np.einsum("ij,ij->i", centers, centers) - 2 * X @ centers.T
    return np.maximum(squares, 0.0, out=squares)


def bell(squares: Floats) -> Floats:
    """exp(-squares), floored to keep later products clear of subnormal numbers, which are very slow."""
    return np.exp(-np.minimum(squares, 120.0))


@dataclass(frozen=True)
class Linear:
    """y = intercept + x·coef"""

    kind: ClassVar[str] = "linear"
    intercept: float
    coef: Floats

    def predict(self, X: Floats) -> Floats:
        return self.intercept + X @ self.coef

    def slopes(self, X: Floats) -> Floats:
        """The gradient of the prediction at each row."""
        return np.broadcast_to(self.coef, X.shape)


@dataclass(frozen=True)
class GaussianSum:
    """y = intercept + x·coef + Σ weights[c] exp(-|scales ∘ (x - centers[c])|²)"""

    kind: ClassVar[str] = "gaussian-sum"
    intercept: float
    coef: Floats
    scales: Floats
    centers: Floats
    weights: Floats

    def _bells(self, X: Floats) -> Floats:
        return bell(squared_distances(X * self.scales, self.centers * self.scales))

    def predict(self, X: Floats) -> Floats:
        return self.intercept + X @ self.coef + self._bells(X) @ self.weights

    def slopes(self, X: Floats) -> Floats:
        pull = self._bells(X) * self.weights
        return self.coef + 2 * self.scales**2 * (pull @ self.centers - pull.sum(axis=1, keepdims=True) * X)


@dataclass(frozen=True)
class TanhSum:
    """y = intercept + x·coef + Σ weights[h] tanh(x·directions[h] + biases[h])"""

    kind: ClassVar[str] = "tanh-sum"
    intercept: float
    coef: Floats
    directions: Floats
    biases: Floats
    weights: Floats

    def predict(self, X: Floats) -> Floats:
        return self.intercept + X @ self.coef + np.tanh(X @ self.directions.T + self.biases) @ self.weights

    def slopes(self, X: Floats) -> Floats:
        return self.coef + ((1 - np.tanh(X @ self.directions.T + self.biases) ** 2) * self.weights) @ self.directions


Formula: TypeAlias = Linear | GaussianSum | TanhSum
