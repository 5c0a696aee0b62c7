"""Corrections for light scatter, which scales and shifts a whole spectrum."""

import numpy as np

from fda_core.arrays import Floats
from fda_core.preprocessing.step import Step


class SNV(Step):
    """Standard normal variate: each spectrum less its mean, over its standard deviation. A flat one becomes zero."""

    name = "snv"
    whole_spectrum = True

    def apply(self, X: Floats) -> Floats:
        mean, deviation = X.mean(axis=1, keepdims=True), X.std(axis=1, keepdims=True)
        return (X - mean) / np.where(deviation > 1e-12 * np.abs(mean), deviation, np.inf)


class MSC(Step):
    """Multiplicative scatter correction: fit x = a + b·reference to each spectrum, and give (x - a) / b.

    `reference_` is the mean training spectrum. A spectrum with no trace of it (b = 0) is only shifted.
    """

    name = "msc"
    learned = ("reference_",)
    whole_spectrum = True

    def _learn(self, X: Floats) -> None:
        self.reference_ = X.mean(axis=0)

    def apply(self, X: Floats) -> Floats:
        shape = self.reference_ - self.reference_.mean()
        centred = X - X.mean(axis=1, keepdims=True)
        slope = centred @ shape / (shape @ shape or 1.0)
        return centred / np.where(np.abs(slope) > 1e-12, slope, 1.0)[:, None] + self.reference_.mean()
