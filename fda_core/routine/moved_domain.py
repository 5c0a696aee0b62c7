"""A domain that follows the spectra to another instrument, or to the same one after it has changed.

A few spectra cannot give principal components of their own. They can give a new mean and a new scale for the
distances, so the components stay those of the calibration set.
"""

from dataclasses import dataclass, replace

import numpy as np

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core.calibration.blurring import blurring_weights, weighted_mean
from fda_core.calibration.correction import distances_by_region, log_residual
from fda_core.calibration.domain import DISTANCES, RESIDUAL, SCORES, Domain, Region
from fda_core.samples.groups import group_means

FEWEST_SAMPLES = 3  # the mean of fewer would give their spectra away
WILD = 10.0  # times the median distance: such a spectrum would drag the new mean away from the others
CLEARLY_APART = 2.0  # standard deviations; about one new spectrum in forty is then taken for an original one


@dataclass(frozen=True)
class DomainMove:
    """The domain around some new spectra, and the evidence on whether they need one."""

    domain: Domain
    distances: Floats  # (n, 3), each spectrum's from the mean of the other samples
    flagged_share: float  # of the spectra, by the original domain
    is_clearly_apart: bool  # nearly all of them are nearer to each other than to the calibration set


def move_domain(original: Domain, X: Floats, group_ids: Ints) -> DomainMove:
    """Centre the domain on the spectra `X` (n, m), which are on the calibration's axis. Groups are numbered from 0."""
    regions, held_out = zip(*(_move_region(region, X, group_ids) for region in original.regions), strict=True)
    nearness = group_means(log_residual(distances_by_region(original, X)) - log_residual(list(held_out)), group_ids)
    return DomainMove(
        domain=Domain(regions[0], measured=regions[1] if original.measured else None),
        distances=held_out[0],
        flagged_share=float(original.judge(X, unit=None).is_doubted.mean()),
        is_clearly_apart=bool(nearness.mean() > CLEARLY_APART * nearness.std(ddof=1)),
    )


def _move_region(region: Region, X: Floats, group_ids: Ints) -> tuple[Region, Floats]:
    kept = np.ones(group_ids.max() + 1, dtype=bool)
    moved, distances = _centred_on(region, X, group_ids, kept)
    of_samples = group_means(distances[:, SCORES] + distances[:, RESIDUAL], group_ids)
    ordinary = of_samples <= WILD * np.median(of_samples)
    if FEWEST_SAMPLES <= ordinary.sum() < len(ordinary):
        moved, distances = _centred_on(region, X, group_ids, ordinary)
    # The original limits are multiples of a typical distance, and the new spectra may typically lie further out.
    limits = region.limits * np.maximum(np.median(distances, axis=0), 1.0)
    return replace(moved, limits=limits), distances


def _centred_on(region: Region, X: Floats, group_ids: Ints, kept: Mask) -> tuple[Region, Floats]:
    """The region around the mean of the `kept` groups, and each spectrum's distances with its own group left out."""
    subspaces = []
    weights = blurring_weights(group_means(X, group_ids), np.arange(len(kept)), kept)
    distances = np.zeros((len(X), DISTANCES))
    for subspace in region.subspaces:
        treated = subspace.chain.apply(X)
        samples = group_means(treated, group_ids)
        mean = samples[kept].mean(axis=0)
        moved = replace(subspace, mean=mean)
        pull = kept[:, None] * (samples - mean) / (kept.sum() - 1)  # how far each sample draws the mean to itself
        distances += subspace.weight * moved.measure(treated + pull[group_ids])[0]
        subspaces.append(replace(subspace, mean=weighted_mean(samples, weights)))
    return replace(region, subspaces=tuple(subspaces)), distances
