"""Simulated samples that come in lots."""

import numpy as np

from fda_core import simulate


def in_lots(lots, size=16, *, bias=0.5, ripple=0.0, classes=0, seed=0):
    """Each lot's reference values share a `bias`, and its spectra a `ripple`. The rows go lot by lot."""
    spectra = simulate(lots * size, 40, interfering=3, classes=classes, random_state=seed).spectra
    rng, lot = np.random.default_rng(seed), np.arange(lots).repeat(size)
    samples = spectra.samples[["target"]].assign(lot=[f"L{number + 1}" for number in lot])
    if not classes:
        samples["target"] += rng.normal(0, bias, lots)[lot]
    return spectra.replace(values=spectra.values + rng.normal(0, ripple, (lots, 40))[lot], samples=samples)


def with_columns(spectra, **columns):
    return spectra.replace(samples=spectra.samples.assign(**columns))
