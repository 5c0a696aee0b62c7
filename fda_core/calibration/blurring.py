"""Random weights for the samples behind every mean and covariance that a file holds.

Two plain means, or two plain covariances, of sets that differ by one spectrum give that spectrum as their difference.
The targets of one file often have such sets. Under weights that are drawn afresh for each set, every sample differs.
"""

import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.secret import secret_generator
from fda_core.models.formulas import Linear
from fda_core.models.predictor import Member
from fda_core.preprocessing import MSC, Autoscale, Chain
from fda_core.samples.groups import group_means, renumbered

WEIGHTS = (0.25, 1.75)  # they move a mean by under half of its standard error
MIXTURES = 2  # for each sample; more would blur less, and fewer cost a transfer its accuracy
FURTHEST = 1.5  # times the median distance from the mean; a sample further out would be a component of its own


def blurring_weights(X: Floats, group_ids: Ints, kept: Mask) -> Floats:
    """A weight for each of the spectra (n, m), which add up to 1. A sample's scans share one, or 0 if not `kept`."""
    samples = renumbered(group_ids[kept])
    weights = np.zeros(len(X))
    weights[kept] = secret_generator(X[kept]).uniform(*WEIGHTS, size=samples.max() + 1)[samples]
    return weights / weights.sum()


@dataclass(frozen=True)
class Blur:
    """For a few samples whose covariance is kept: `weights` (s,) for their mean, and a random `mixing` (k, s).

    Weights do not blur such a covariance. Along a direction in which only one spectrum varies, it is that spectrum,
    whatever its weight. So the covariance is that of k random mixtures, which on average is the samples' own.
    """

    weights: Floats
    mixing: Floats
    group_ids: Ints  # each scan's sample

    @classmethod
    def of(cls, X: Floats, group_ids: Ints) -> Self:
        """Draw one for the scans (n, m). Their order has no say in it."""
        means = group_means(X, group_ids)
        order = np.argsort(means.sum(axis=1), kind="stable")
        # A few spectra may have one order at every point, which a reader could guess. So all values are ranked as one.
        generator = secret_generator(means[order].reshape(-1, 1))
        count = MIXTURES * len(means)
        weights = generator.uniform(*WEIGHTS, size=len(means))
        return cls(weights, generator.normal(size=(count, len(means))) / np.sqrt(count), np.argsort(order)[group_ids])

    @property
    def samples(self) -> int:
        return len(self.weights)

    def only(self, scans: Mask) -> Self:
        kept, group_ids = np.unique(self.group_ids[scans], return_inverse=True)
        return type(self)(self.weights[kept], self.mixing[:, kept], group_ids)

    def mean(self, scans: Floats) -> Floats:
        return weighted_mean(group_means(scans, self.group_ids), self.weights)

    def mixtures(self, *tables: Floats) -> list[Floats]:
        """Stand-ins for the centred scans of each table (n, m): the mixtures, and each scan less its sample's mean."""
        means = [group_means(table, self.group_ids) for table in tables]
        centred = [each - weighted_mean(each, self.weights) for each in means]
        mixing = self.mixing * np.min([_pulled_in(np.linalg.norm(each, axis=1)) for each in centred], axis=0)
        scans = np.bincount(self.group_ids)[self.group_ids, None]
        within = [(table - own[self.group_ids]) / np.sqrt(scans) for table, own in zip(tables, means, strict=True)]
        return [np.vstack([mixing @ each, rest[scans[:, 0] > 1]]) for each, rest in zip(centred, within, strict=True)]


def _pulled_in(lengths: Floats) -> Floats:
    """The factor that brings each length within `FURTHEST`."""
    limit = FURTHEST * np.median(lengths)
    return np.divide(limit, lengths, out=np.ones(len(lengths)), where=lengths > limit)


def weighted_mean(rows: Floats, weights: Floats) -> Floats:
    """The mean of the rows (n, m), in which one with no weight leaves no trace, not even of rounding."""
    return np.average(rows[weights > 0], axis=0, weights=weights[weights > 0])


def upright(axes: Floats) -> Floats:
    """Each row with its largest value positive. The signs of an SVD differ by library, and follow single samples."""
    return axes * np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1, keepdims=True), axis=1))


def with_blurred_references(chain: Chain, X: Floats, weights: Floats) -> Chain:
    """The chain with what MSC and autoscaling take from the spectra `X` under these weights; itself without those."""
    if not any(isinstance(step, MSC | Autoscale) for step in chain.steps_):
        return chain
    steps = copy.deepcopy(chain.steps_)
    for step in steps:
        if isinstance(step, MSC):
            step.turn_to(weighted_mean(X, weights))
        elif isinstance(step, Autoscale):
            step.weigh(X, weights)
        X = step.apply(X)
    return Chain.restored(chain.axis_, steps)


def needs_exact_scaling(member: Member) -> bool:
    """Only a weight for each wavelength can make up for other means and spreads without showing the old ones."""
    is_plain = member.projection is None and isinstance(member.formula, Linear)
    return not is_plain and any(isinstance(step, Autoscale) for step in member.chain.steps_)


def on_blurred_chain(member: Member, blurred: Chain) -> Member:
    """Give the member with this stand-in for its chain. Another autoscaling leaves its predictions as they were."""
    if needs_exact_scaling(member):
        return member
    formula = member.formula
    for old, new in zip(member.chain.steps_, blurred.steps_, strict=True):
        if isinstance(old, Autoscale) and isinstance(new, Autoscale):
            coef = (formula.coef.T * new.scale_ / old.scale_).T
            formula = Linear(formula.predict(old.apply(new.mean_[None]))[0], coef)
    return replace(member, chain=blurred, formula=formula)
