"""Conformal prediction intervals that widen away from the calibration set, and with the level where errors do.

Each nested cross-validated error is divided by how hard its spectrum looked, and a quantile of those scores is
multiplied by how hard the new spectrum looks. Every group has one vote, shared among its spectra,
and the new sample has one too: its score is unknown, so it counts as infinite.
"""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np

from fda_core._base.array_api import namespace
from fda_core._base.arrays import Floats, Ints
from fda_core._base.errors import DataError
from fda_core.calibration.domain import RESIDUAL, SCORES
from fda_core.notes import Note
from fda_core.notes.calibration import too_few_for_level
from fda_core.samples.groups import shares_of_samples

POWERS = (0.5, 1.0)  # as for counts, and in proportion
BASES = (0.01, 0.03, 0.1, 0.3, 1.0)  # times the mean value; even a blank has some error
CLEAR_GAIN = 4.0  # in log likelihood; errors of one size rarely reach it by chance
FEWEST_SAMPLES = 30
WILD_QUANTILE = 0.98  # larger errors count as this, so that one or two cannot decide
TOLERANCE = 1e-9  # so that rounding cannot put a level just out of reach


@dataclass(frozen=True)
class Growth:
    """The size of an error goes as (base + level) ** power."""

    power: float
    base: float
    typical: float  # the level at which the factor is 1

    def at(self, predicted: Floats) -> Floats:
        return ((self.base + namespace(predicted).maximum(predicted, 0.0)) / (self.base + self.typical)) ** self.power


def growth_of(sizes: Floats, predicted: Floats, reference: Floats, group_ids: Ints) -> Growth | None:
    """The growth that makes these sizes of error most likely, if it is clearly better than none."""
    votes = shares_of_samples(group_ids)
    if reference.min() < 0 or round(votes.sum()) < FEWEST_SAMPLES or not np.median(sizes):
        return None

    def log_likelihood(factors: Floats) -> float:
        """Return the log likelihood of these factors under Laplace errors, whose heavy tails suit real ones."""
        scaled = sizes / factors
        mean_size = np.average(np.minimum(scaled, np.quantile(scaled, WILD_QUANTILE)), weights=votes)
        return float(-votes @ np.log(factors * mean_size))

    typical = float(reference.mean())
    options = [Growth(power, base * typical, typical) for power in POWERS for base in BASES]
    best = max(options, key=lambda growth: log_likelihood(growth.at(predicted)))
    gain = log_likelihood(best.at(predicted)) - log_likelihood(np.ones(len(sizes)))
    return best if gain > CLEAR_GAIN else None


def difficulty(distances: Floats) -> Floats:
    """How hard each spectrum looks: constant near the calibration set, and in step with the distance far from it."""
    return namespace(distances).sqrt(1 + distances[:, SCORES] + distances[:, RESIDUAL])


def checked_level(level: object) -> float:
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise DataError(f"The level must lie between 0 and 1, but it is {level}. For 95% intervals, give 0.95.")
    return float(level)


def percent(level: float) -> str:
    """A level such as 0.95 as "95%"."""
    return f"{100 * level:.6g}%"


@dataclass(frozen=True)
class Intervals:
    """The scaled cross-validation errors of a calibration, from which its intervals are read."""

    scores: Floats  # ascending
    levels: Floats  # the level that each score reaches
    samples: int  # independent ones
    growth: Growth | None = None

    @classmethod
    def of(cls, errors: Floats, reference: Floats, distances: Floats, group_ids: Ints) -> Self:
        """Build intervals from held-out predictions less their `reference` (n,), and held-out distances (n, 3)."""
        scores = np.abs(errors) / difficulty(distances)
        predicted = reference + errors
        growth = growth_of(scores, predicted, reference, group_ids)
        if growth:
            scores /= growth.at(predicted)
        order = np.argsort(scores)
        samples = len(np.unique(group_ids))
        votes = shares_of_samples(group_ids)[order]
        return cls(scores=scores[order], levels=np.cumsum(votes) / (samples + 1), samples=samples, growth=growth)

    @property
    def highest_level(self) -> float:
        return float(self.levels[-1])

    def half_widths(self, predicted: Floats, distances: Floats, level: float) -> Floats:
        """Half the width of each spectrum's interval. It is infinite where there are too few samples for this level."""
        position = np.searchsorted(self.levels, checked_level(level) - TOLERANCE)
        score = self.scores[position] if position < len(self.scores) else np.inf
        return difficulty(distances) * score * (self.growth.at(predicted) if self.growth else 1.0)

    def shortfall(self, level: float) -> Note | None:
        """Why there are no intervals at this level, if there are none."""
        if checked_level(level) - TOLERANCE <= self.highest_level:
            return None
        needed = math.ceil(level / (1 - level) * (1 - TOLERANCE))
        highest = math.floor(1000 * self.highest_level + TOLERANCE) / 1000  # rounded down, so that it can be had
        return too_few_for_level(level, needed, self.samples, highest)
