"""From one quantity to another."""

import math

import numpy as np

from fda_core._base.array_api import has_values, namespace
from fda_core._base.arrays import Floats
from fda_core._base.errors import PointError
from fda_core.spectra.quantity import Quantity, Unscaled

# Each quantity is a multiple of a plain one.
_PLAIN = {
    Quantity.MILLIABSORBANCE: (Quantity.ABSORBANCE, 1000.0),
    Quantity.TRANSMITTANCE_PERCENT: (Quantity.TRANSMITTANCE, 100.0),
    Quantity.REFLECTANCE_PERCENT: (Quantity.REFLECTANCE, 100.0),
}
# The plain quantities that follow from one measurement. Absorbance is the logarithm of either.
_OF_ONE_MEASUREMENT = (
    {Quantity.TRANSMITTANCE, Quantity.ABSORBANCE},
    {Quantity.REFLECTANCE, Quantity.ABSORBANCE, Quantity.KUBELKA_MUNK},
)

LARGEST_FRACTION = 1.5  # more than this cannot be a fraction, even with a poor white reference
# A filter may be dark at most points. Noise in a fraction, as in the water bands, seldom reaches this.
PLAINLY_PERCENT = 20.0
SCALE_ROWS = 200  # so many spectra show the scale as well as all would


def plain_and_scale(quantity: Quantity) -> tuple[Quantity, float]:
    """The quantity without its percent or prefix, and how many of the one make the other."""
    return _PLAIN.get(quantity, (quantity, 1.0))


def can_convert(source: Quantity, target: Quantity) -> bool:
    """Whether a formula leads from one to the other."""
    both = {plain_and_scale(source)[0], plain_and_scale(target)[0]}
    return len(both) == 1 or any(both <= related for related in _OF_ONE_MEASUREMENT)


def convert(values: Floats, wavelengths: Floats, source: Quantity, target: Quantity) -> Floats:
    """Spectra of shape (n, m) as another quantity. A value that has no counterpart is a `PointError`."""
    if source == target:
        return values
    converted = by_formula(values, source, target)
    if has_values(values) and (is_lost := np.isfinite(values) & ~np.isfinite(converted)).any():
        row, column = np.argwhere(is_lost)[0]
        raise PointError(
            int(row),
            f"has the value {values[row, column]:g} at {wavelengths[column]:g}, which cannot be converted from "
            f"{source.words} to {target.words}. Export it as {target.words}, or leave that sample out.",
        )
    return converted


def by_formula(values: Floats, source: Quantity, target: Quantity) -> Floats:
    """Convert values from one quantity to another. A value that has no counterpart becomes NaN or infinite."""
    source, source_scale = plain_and_scale(source)
    target, target_scale = plain_and_scale(target)
    with np.errstate(all="ignore"):
        values = values / source_scale
        if source != target:
            values = _from_fraction(_to_fraction(values, source), target)
        return values * target_scale


def _to_fraction(values: Floats, plain: Quantity) -> Floats:
    if plain is Quantity.ABSORBANCE:
        return 10.0**-values
    if plain is Quantity.KUBELKA_MUNK:
        return 1 / (1 + values + namespace(values).sqrt(values**2 + 2 * values))
    return values


def _from_fraction(fraction: Floats, plain: Quantity) -> Floats:
    if plain is Quantity.ABSORBANCE:
        return -namespace(fraction).log10(fraction)
    if plain is Quantity.KUBELKA_MUNK:
        return namespace(fraction).where(fraction > 0, (1 - fraction) ** 2 / (2 * fraction), np.nan)
    return fraction


def with_scale_evidence(label: Unscaled, values: Floats) -> Unscaled | None:
    """The label, marked where the values are too large for fractions. None where they are too large for percent."""
    step = math.ceil(len(values) / SCALE_ROWS) or 1
    finite = values[::step][np.isfinite(values[::step])]
    if not finite.size:
        return label
    upper_quartile, peak = np.percentile(finite, [75, 95])
    if upper_quartile > 100 * LARGEST_FRACTION:
        return None
    return Unscaled(label.fraction, has_percentages=bool(upper_quartile > LARGEST_FRACTION or peak > PLAINLY_PERCENT))
