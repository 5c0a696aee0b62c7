"""A fitted method as plain data: a weighted sum of members, each a chain, a linear map and a formula."""

import math
from dataclasses import dataclass, field
from typing import Literal, Self, TypeAlias

import numpy as np

from fda_core._base.array_api import in_chunks, namespace, times
from fda_core._base.arrays import Band, Floats, Mask
from fda_core.models.formulas import Formula, GaussianSum, typical_slopes
from fda_core.preprocessing import Chain, SavitzkyGolay
from fda_core.spectra.axis import bands_of, stretches, supports

Transform: TypeAlias = Literal["none", "sqrt", "log"]
HEADROOM = 2.0  # times the largest reference value; beyond it, the logarithm's way back is a straight line
ROUNDING = 1e-8  # of the largest difference between spectra; a smaller one is no difference


@dataclass(frozen=True)
class TargetScale:
    """The target as it is, its square root, or log(1 + y / smallest), which also takes zeros."""

    transform: Transform = "none"
    never_negative: bool = False
    smallest: float = 1.0  # positive reference value; only the logarithm needs these two
    largest: float = 1.0

    @classmethod
    def of(cls, y: Floats, transform: Transform) -> Self:
        """Set up the scale for these reference values. If none is negative, no prediction may be: it is an amount."""
        if transform == "log" and y.any():
            return cls(transform, True, smallest=float(y[y > 0].min()), largest=float(y.max()))
        return cls(transform, never_negative=bool(y.min() >= 0))

    def apply(self, y: Floats) -> Floats:
        if self.transform == "sqrt":
            return np.sqrt(y)
        if self.transform == "log":
            return np.log1p(y / self.smallest)
        return y

    def undo(self, values: Floats) -> Floats:
        """Back to the target's unit. It rises everywhere, so a correction can still mend a result below zero."""
        if self.transform == "sqrt":
            return values * abs(values)
        if self.transform == "log":
            xp = namespace(values)
            within = xp.clip(values, 0.0, math.log1p(HEADROOM * self.largest / self.smallest))
            return self.smallest * (xp.expm1(within) + xp.exp(within) * (values - within))
        return values

    def bounded(self, predicted: Floats) -> Floats:
        if not self.never_negative:
            return predicted
        return namespace(predicted).where(predicted < 0, 0.0, predicted)


def project(treated: Floats, projection: Floats | None) -> Floats:
    return treated if projection is None else times(treated, projection)


def _without_idle_weights(projection: Floats, chain: Chain, treated: Floats) -> Floats:
    """Remove the part of each row's weights that cancels in every one of the `treated` spectra.

    A Savitzky-Golay filter takes the points at an end from one polynomial. Huge weights of opposite sign then change
    nothing there, but would look like reliance.
    """
    width = max((step.window_ // 2 + 1 for step in chain.steps_ if isinstance(step, SavitzkyGolay)), default=0)
    if not width:
        return projection
    weights = projection.copy()
    differences = treated - treated.mean(axis=0)
    for part in stretches(chain.wavelengths_):
        points = np.arange(part.start, part.stop)
        for end in points[:width], points[-width:]:
            weights[:, end] = weights[:, end] @ np.linalg.pinv(differences[:, end], ROUNDING) @ differences[:, end]
    return weights


@dataclass(frozen=True)
class Member:
    """prediction = formula(projection @ chain(spectrum)). Without a projection, the formula takes every point."""

    chain: Chain
    projection: Floats | None
    formula: Formula
    weight: float = 1.0
    sources: Floats | None = None  # where the projection mixes coefficients, their own rows, which give the ranges

    def used(self, epsilon: float) -> Mask:
        """The points of the chain's ascending input axis that lie in some variable's range."""
        if self.projection is None:
            return self.chain.reach(np.ones(len(self.chain.wavelengths_), dtype=bool))
        rows = self.projection if self.sources is None else self.sources
        return self.chain.reach(np.logical_or.reduce(supports(rows, epsilon)))

    def sensitivity(self, treated: Floats) -> Floats:
        """Each point's share in the prediction: the typical slope times the spread of the `treated` spectra there."""
        weights = None if self.projection is None else _without_idle_weights(self.projection, self.chain, treated)
        size = typical_slopes(self.formula, project(treated, self.projection), weights) * treated.std(axis=0)
        shares = np.zeros(len(self.chain.axis_))
        shares[np.searchsorted(self.chain.axis_, self.chain.wavelengths_)] = size / (size.sum() or 1.0)
        return shares


@dataclass(frozen=True)
class Predictor:
    """The weighted sum of the members' predictions. It is all that a saved calibration needs to predict."""

    members: tuple[Member, ...]
    scale: TargetScale = field(default_factory=TargetScale, kw_only=True)  # on which the members predict

    def ranges(self, epsilon: float) -> list[Band]:
        used = np.any([member.used(epsilon) for member in self.members], axis=0)
        return bands_of(used, self.members[0].chain.axis_)

    def predict(self, X: Floats) -> Floats:
        """Predictions for checked spectra, with the columns in the order of the training axis."""
        return self.scale.bounded(self.unbounded(X))

    def unbounded(self, X: Floats) -> Floats:
        """Predict the target, without raising an amount below zero to zero."""
        return self.scale.undo(in_chunks(self._weighted_sum, X))

    def _weighted_sum(self, X: Floats) -> Floats:
        treated = {chain: chain.apply(X) for chain in dict.fromkeys(member.chain for member in self.members)}
        first, *others = (
            member.weight * member.formula.predict(project(treated[member.chain], member.projection))
            for member in self.members
        )
        return sum(others, first)


@dataclass(frozen=True)
class ClassPredictor(Predictor):
    """Each member has an output for each class. Their weighted sum is its log probability, but for a constant."""

    classes: tuple[str, ...]

    def predict(self, X: Floats) -> Floats:
        """The probability of each of the `classes`, shape (n, classes)."""
        xp, logs = namespace(X), self.unbounded(X)
        odds = xp.exp(logs - xp.max(logs, axis=1, keepdims=True))
        return odds / xp.sum(odds, axis=1, keepdims=True)


def holds_centers(predictor: Predictor) -> bool:
    return any(isinstance(member.formula, GaussianSum) for member in predictor.members)
