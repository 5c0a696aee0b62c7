"""Checks that the parts of a loaded calibration fit together, before any of them is used."""

from dataclasses import fields
from typing import Any

import numpy as np

from fda_core.arrays import Floats
from fda_core.calibration.archive import Damage
from fda_core.calibration.correction import Correction
from fda_core.calibration.domain import Domain, Region
from fda_core.calibration.intervals import Intervals
from fda_core.io.limits import MAX_COLUMNS
from fda_core.methods import Predictor

MAX_TERMS = 50_000
# One letter a dimension: points after preprocessing, variables, terms of a sum, components, distances.
SHAPES = {
    "projection": "vp",
    "coef": "v",
    "scales": "v",
    "centers": "tv",
    "directions": "tv",
    "weights": "t",
    "biases": "t",
    "mean": "p",
    "loadings": "cp",
    "score_variances": "c",
    "residual_variances": "p",
    "typical": "d",
}


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise Damage(otherwise)


def check_axis(axis: Floats) -> None:
    require(axis.ndim == 1 and 0 < len(axis) <= MAX_COLUMNS, "its axis has no usable shape")
    require((np.diff(axis) > 0).all(), "its axis does not ascend")


def _check_shapes(part: Any, sizes: dict[str, int]) -> None:
    """`sizes` holds the dimensions met so far, and gains the others."""
    for field in fields(part):
        array, letters = getattr(part, field.name), SHAPES.get(field.name)
        if letters and array is not None:
            fits = array.ndim == len(letters) and all(
                sizes.setdefault(letter, size) == size for letter, size in zip(letters, array.shape, strict=True)
            )
            require(fits, f"the array {field.name} has the wrong shape")


def check_predictor(predictor: Predictor) -> None:
    require(predictor.members, "it holds no model")
    for member in predictor.members:
        points = len(member.chain.wavelengths_)
        sizes = {"p": points} | ({"v": points} if member.projection is None else {})
        _check_shapes(member, sizes)
        _check_shapes(member.formula, sizes)
        require(sizes.get("t", 0) <= MAX_TERMS, f"a formula has more than {MAX_TERMS:,} terms")


def check_domain(domain: Domain) -> None:
    for region in filter(None, (domain.treated, domain.measured)):
        _check_region(region)


def _check_region(region: Region) -> None:
    require(region.subspaces and region.limits.shape == (3,) and (region.limits > 0).all(), "its domain has no limits")
    for space in region.subspaces:
        _check_shapes(space, {"p": len(space.chain.wavelengths_), "d": 3})
        divisors = np.r_[space.score_variances, space.residual_variances, space.typical]
        require((divisors > 0).all() and space.weight >= 0, "its domain has a variance that is not positive")


def check_intervals(intervals: Intervals) -> None:
    scores, levels = intervals.scores, intervals.levels
    require(scores.ndim == 1 and scores.size and scores.shape == levels.shape, "its interval scores are incomplete")
    ascending = (np.diff(scores, prepend=0) >= 0).all() and (np.diff(levels, prepend=0, append=1) > 0).all()
    require(ascending, "its interval scores do not ascend")


def check_correction(correction: Correction | None) -> None:
    if correction is not None:
        usable = correction.slope > 0 and 0 < correction.samples < 2**53 and correction.slope_leverage >= 0
        require(usable, "its slope and bias correction is impossible")
