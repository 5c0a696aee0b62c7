"""The error of a basis, in words."""

import math

from fda_core._base.display import decimals_for, fixed
from fda_core.methods.training import Treated
from fda_core.plots.style import signal_title
from fda_core.project.working_set import spread_between
from fda_core.spectra.quantity import Quantity


def _two_digits(value: float) -> str:
    return fixed(value, decimals_for(value, digits=2))


def typical_miss(mean_square: float, treated: Treated, quantity: Quantity | None) -> str:
    """Word the root of a mean squared error: on the scale of the spectra, and beside how much they differ."""
    miss = math.sqrt(mean_square)
    signal = "the signal"
    if signal_title(quantity, treated.chain) != signal_title(quantity):
        signal = "the treated signal"
    elif quantity:
        signal = quantity.words
    text = f"{_two_digits(miss)} in {signal}"
    if spread := spread_between(treated):
        text += f", or {_two_digits(100 * miss / spread)}% of the spread between the spectra"
    return text
