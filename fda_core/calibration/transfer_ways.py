"""Four ways to make one instrument's spectra look like another's, and a line that tells the two apart."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from fda_core._base.array_api import Banded, namespace
from fda_core._base.arrays import Floats, Ints
from fda_core._base.scaling import rms
from fda_core.calibration.blurring import Blur, upright
from fda_core.calibration.domain import Subspace
from fda_core.preprocessing import Chain

OFFSET = "offset"
PIECEWISE = "piecewise"
LOW_RANK = "low-rank"
NOISE_FILTER = "noise filter"
WAYS = {
    OFFSET: "An offset spectrum",
    PIECEWISE: "Piecewise direct standardisation",
    LOW_RANK: "A low-rank map",
    NOISE_FILTER: "A filter for the instruments' own variation",
}
WINDOW = 5  # points in piecewise direct standardisation; saved files depend on it
WINDOW_PENALTY = 1.0  # times the mean variance in a window; it draws the correction towards none
RANK = 2  # a few standards cannot show more
KEPT_SHARE = 0.5  # patterns for each standard. With all, those of two files would cross at a standard that they share
LEFT_OVER_DIRECTIONS = 15  # the variance beyond a domain's components is taken to be spread over this many
SMALL_STEP = 1e-3  # of a pattern: over so short a way, every chain is as good as linear
MIDWAY = 0.5
CLEARLY_APART = 0.2  # the RMS of held-out positions, where the instruments lie 1 apart: the midpoint is 2.5 away


def _neighbours(points: int) -> Ints:
    """(points, WINDOW): the window around each point. At the ends, the last point repeats."""
    return np.clip(np.arange(points)[:, None] + np.arange(WINDOW) - WINDOW // 2, 0, points - 1)


@dataclass(frozen=True)
class Ways:
    """All four ways, fitted on one set of standards. There are m points, and t after the `chain`.

    They rest on the standards' blurred means and covariances alone, so two fits that differ by one do not show it.

    Attributes
    ----------
    offset, center : (m,)
        The standards' mean difference, old less new, and their mean on the new instrument.
    window_weights : (m, WINDOW)
    shapes, shape_effects : (rank, m)
        The new instrument's main shapes, and the difference that goes with a unit of each.
    chain, noise_center, noise_detectors, noise_patterns : (t,), (k, t) and (k, m)
        The leading components of the differences, and what finds each of those patterns in a treated spectrum.
    """

    offset: Floats
    center: Floats
    window_weights: Floats
    shapes: Floats
    shape_effects: Floats
    chain: Chain
    noise_center: Floats
    noise_detectors: Floats
    noise_patterns: Floats

    @classmethod
    def fitted(cls, old: Floats, new: Floats, samples: Subspace, blur: Blur) -> Self:
        """Fit every way to paired spectra (n, m) on one axis. `samples` is how samples vary on the old instrument."""
        offset, center = blur.mean(old - new), blur.mean(new)
        differences, centred = blur.mixtures(old - new, new)
        _, sizes, axes = np.linalg.svd(differences, full_matrices=False)
        axes = upright(axes[: int(KEPT_SHARE * blur.samples)])
        patterns = sizes[: len(axes), None] * axes
        shapes, shape_effects = _low_rank(centred, differences @ axes.T @ axes)
        treated_differences = samples.chain.apply(new + offset) - samples.chain.apply(old)
        # A pattern is treated on the mean spectrum: on a standard's own, a step such as SNV would stamp that into it.
        below, above = (samples.chain.apply(center + offset + step * patterns) for step in (-SMALL_STEP, SMALL_STEP))
        return cls(
            offset=offset,
            center=center,
            window_weights=_piecewise(centred, differences),
            shapes=shapes,
            shape_effects=shape_effects,
            chain=samples.chain,
            noise_center=samples.mean + blur.mean(treated_differences),
            noise_detectors=_noise_detectors((below - above) / (2 * SMALL_STEP), blur.samples, samples),
            noise_patterns=patterns,
        )

    def addition(self, way: str, X: Floats) -> Floats:
        """What one way adds to the spectra (n, m), beyond the offset."""
        centred = X - self.center
        if way == PIECEWISE:
            return Banded(_neighbours(len(self.center)), self.window_weights).apply(centred)
        if way == LOW_RANK:
            return centred @ self.shapes.T @ self.shape_effects
        if way == NOISE_FILTER:
            treated = self.chain.apply(X + self.offset) - self.noise_center
            return treated @ self.noise_detectors.T @ self.noise_patterns
        return namespace(X).zeros_like(X)

    def apply(self, X: Floats, weights: Mapping[str, float]) -> Floats:
        """The spectra (n, m) as the old instrument would have seen them, by this blend of the ways."""
        moved = X + self.offset
        for way, weight in weights.items():
            if weight:
                moved = moved + weight * self.addition(way, X)
        return moved


def _piecewise(centred: Floats, differences: Floats) -> Floats:
    """A ridge regression at each point, of the difference on the window around it (after Wang et al., 1991)."""
    windows = centred[:, _neighbours(centred.shape[1])]
    products = np.einsum("npi,npj->pij", windows, windows)
    mean_square = np.trace(products, axis1=1, axis2=2) / WINDOW
    penalty = np.where(mean_square > 0, WINDOW_PENALTY * mean_square, 1.0)  # points that the model ignores are zero
    with_differences = np.einsum("npi,np->pi", windows, differences)
    return np.linalg.solve(products + penalty[:, None, None] * np.eye(WINDOW), with_differences[..., None])[..., 0]


def _low_rank(centred: Floats, differences: Floats) -> tuple[Floats, Floats]:
    """A regression of the whole difference on the leading principal components."""
    shapes = upright(np.linalg.svd(centred, full_matrices=False)[2][:RANK])
    return shapes, np.linalg.lstsq(centred @ shapes.T, differences, rcond=None)[0]


def over_covariance(treated: Floats, samples: Subspace) -> Floats:
    """The rows (n, t) times the inverse of the samples' covariance, as far as a domain knows it."""
    left_over = samples.residual_variances.sum() / LEFT_OVER_DIRECTIONS
    scores = treated @ samples.loadings.T
    within = (scores / (samples.score_variances + left_over)) @ samples.loadings
    return within + (treated - scores @ samples.loadings) / left_over


def _noise_detectors(noise: Floats, standards: int, samples: Subspace) -> Floats:
    """A Wiener filter. Where the instruments disagree in a way that real samples hardly vary, it takes that out.

    With S the covariance of samples and N the `noise` of n standards, the detectors are (N S⁻¹ Nᵀ + n I)⁻¹ N S⁻¹.
    """
    whitened = over_covariance(noise, samples)
    return np.linalg.solve(whitened @ noise.T + standards * np.eye(len(noise)), whitened)


@dataclass(frozen=True)
class Line:
    """Fisher's discriminant: a treated spectrum's position is near 0 for one instrument and near 1 for the other."""

    origin: Floats
    direction: Floats

    @classmethod
    def between(cls, at_zero: Floats, at_one: Floats, samples: Subspace, blur: Blur | None = None) -> Self:
        """Fit the line to the same samples (n, t) on each instrument. Position 0 is the centre of the `samples`."""
        difference = blur.mean(at_one - at_zero) if blur else (at_one - at_zero).mean(axis=0)
        direction = over_covariance(difference[None], samples)[0]
        return cls(samples.mean, direction / (direction @ difference or np.inf))

    def positions(self, treated: Floats) -> Floats:
        return (treated - self.origin) @ self.direction


def held_out_positions(at_zero: Floats, at_one: Floats, group_ids: Ints, samples: Subspace) -> tuple[Floats, Floats]:
    """The positions of both sides, each sample's on the line that the others give."""
    zeros, ones = np.empty(len(at_zero)), np.empty(len(at_one))
    for group in np.unique(group_ids):
        rows = group_ids == group
        line = Line.between(at_zero[~rows], at_one[~rows], samples)
        zeros[rows], ones[rows] = line.positions(at_zero[rows]), line.positions(at_one[rows])
    return zeros, ones


def lie_at(zeros: Floats, ones: Floats) -> bool:
    """Whether the first positions plainly lie at 0, and most of the second are nearer to 1."""
    return bool(rms(zeros) < CLEARLY_APART and np.median(ones) > MIDWAY)
