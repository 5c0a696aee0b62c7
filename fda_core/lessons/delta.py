"""The Delta Test against a noise variance that is known, and what scaling the variables does to it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats
from fda_core.selection import DeltaTestScaler, delta_test

COUNTS = range(10, 401)  # numbers of samples
SCALARS = range(101)  # per cent
SCALING_SAMPLES = 300
SCALING_NOISE = 0.2  # a standard deviation


def _signal(x: Floats) -> Floats:
    return np.sin(2 * np.pi * x)


@dataclass(frozen=True)
class NoiseEstimate:
    """Samples in ascending order of x, the true curve, and `deltas`: the Delta Test by the number of samples."""

    x: Floats
    y: Floats
    truth: tuple[Floats, Floats]
    variance: float
    deltas: pd.Series

    @property
    def delta(self) -> float:
        return float(self.deltas[len(self.x)])

    @property
    def takeaway(self) -> str:
        return (
            f"From {len(self.x)} samples and no model, δ = **{self.delta:.3g}**; the true noise variance is "
            f"**{self.variance:.3g}**. Close neighbours differ by little but noise, so with many samples δ settles "
            "near the error that no model can beat."
        )


def _samples(noise: float) -> tuple[Floats, Floats]:
    """The largest set of samples. Smaller sets are its first rows, so a slider only adds to them."""
    random = np.random.default_rng(4)
    x = random.uniform(size=COUNTS[-1])
    return x, _signal(x) + noise * random.normal(size=len(x))


@lru_cache(maxsize=64)
def _deltas(noise: float) -> pd.Series:
    x, y = _samples(noise)
    return pd.Series({count: delta_test(x[:count], y[:count]) for count in COUNTS})


def estimate_noise(count: int, noise: float) -> NoiseEstimate:
    """A sine with normal noise of this standard deviation. `count` is one of `COUNTS`."""
    x, y = _samples(noise)
    rows = np.argsort(x[:count])
    grid = np.linspace(0, 1, 101)
    return NoiseEstimate(x[rows], y[rows], truth=(grid, _signal(grid)), variance=noise**2, deltas=_deltas(noise))


@dataclass(frozen=True)
class Scaling:
    """The Delta Test (`deltas`) by the useless variables' common scalar, and a `scaler` that searched every scalar."""

    useless: int
    scalar: int
    deltas: pd.Series
    scaler: DeltaTestScaler
    variance: float

    @property
    def takeaway(self) -> str:
        return (
            f"With the useless variables at {self.scalar}%, δ = **{self.deltas[self.scalar]:.3f}**; the search for "
            f"scalars reaches **{self.scaler.delta_:.3f}**, and the noise variance is {self.variance:.3f}. Useless "
            "variables make the wrong samples neighbours, so minimising δ turns them down."
        )


@lru_cache(maxsize=16)
def _scaling(useless: int) -> tuple[pd.Series, DeltaTestScaler]:
    random = np.random.default_rng(0)
    errors = random.normal(scale=SCALING_NOISE, size=SCALING_SAMPLES)
    X = random.uniform(size=(2 + useless, SCALING_SAMPLES)).T  # more variables leave the first as they were
    y = _signal(X[:, 0]) + X[:, 1] + errors
    deltas = {}
    for scalar in SCALARS:
        scalars = np.array([1.0, 1.0] + [scalar / 100] * useless)
        deltas[scalar] = delta_test(X * scalars, y)
    return pd.Series(deltas), DeltaTestScaler().fit(X, y)


def scale(useless: int, scalar: int) -> Scaling:
    """y = sin 2πx₁ + x₂ + noise, beside this many useless variables. `scalar` is one of `SCALARS`."""
    deltas, scaler = _scaling(useless)
    return Scaling(useless, scalar, deltas, scaler, variance=SCALING_NOISE**2)
