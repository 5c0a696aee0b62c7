"""What a spectrum is made of: Beer's law, what disturbs it, and which disturbance each pretreatment removes."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats
from fda_core._base.scaling import rms
from fda_core.datasets import simulate
from fda_core.lessons.mixtures import WAVELENGTHS, pure_spectra
from fda_core.preprocessing import Chain

STANDARDS = np.linspace(1, 8, 15)  # g/L of the analyte
ANALYTE_BAND = 1660  # nm
INTERFERENT_BAND = 1740
READINGS = range(1540, 1781)  # nm
INTERFERENTS = range(9)  # the most that a standard holds, in g/L
SCATTERS = range(21)  # the standard deviation of the multiplier, in per cent
DRIFT = 0.003  # of the baseline, in absorbance

SCANS = 6
DISTURBANCES = ("offset", "slope", "multiplier", "noise")
REMOVED = 0.01  # a share of the disturbance that counts as none
UNCHANGED = (0.8, 1.25)


@dataclass(frozen=True)
class Standards:
    """Spectra of the `STANDARDS`, read at one wavelength. `errors` has the calibration line's RMSE at each reading."""

    wavelength: int
    interferent: int
    scatter: int
    spectra: Floats
    absorbances: Floats
    errors: pd.Series

    @property
    def error(self) -> float:
        return float(self.errors[self.wavelength])

    @property
    def takeaway(self) -> str:
        if self.interferent and self.scatter:
            moral = "The interferent adds its own absorbance, and scatter multiplies the sum."
        elif self.interferent:
            moral = "Absorbances add, so wherever the interferent absorbs, it is mistaken for analyte."
        elif self.scatter:
            moral = "Scatter changes the path length, and so multiplies each spectrum at every wavelength."
        else:
            moral = "Absorbance is proportional to concentration, but for a slight drift that hurts where it is low."
        return f"A line at {self.wavelength} nm finds the analyte with an RMSE of **{self.error:.3f} g/L**. {moral}"


def _absorbances(spectra: Floats) -> pd.DataFrame:
    """Return each spectrum's absorbance at each of the `READINGS`."""
    return pd.DataFrame([np.interp(READINGS, WAVELENGTHS, spectrum) for spectrum in spectra], columns=READINGS)


@lru_cache(maxsize=256)
def _standards(interferent: int, scatter: int) -> tuple[Floats, pd.DataFrame, pd.Series]:
    random = np.random.default_rng(3)
    count = len(STANDARDS)
    concentrations = np.column_stack([STANDARDS, interferent * random.permutation(np.linspace(0, 1, count))])
    multipliers = np.exp(scatter / 100 * random.normal(size=(count, 1)))
    drift = random.normal(scale=DRIFT, size=(count, 1))
    spectra = multipliers * (concentrations @ pure_spectra(ANALYTE_BAND, INTERFERENT_BAND)) + drift
    absorbances = _absorbances(spectra)
    correlations = np.corrcoef(STANDARDS, absorbances.to_numpy().T)[0, 1:]
    errors = STANDARDS.std() * np.sqrt(1 - correlations**2)  # those of a least-squares line
    return spectra, absorbances, pd.Series(errors, index=READINGS)


def read_standards(wavelength: int, interferent: int, scatter: int) -> Standards:
    """Calibrate on one of the `READINGS`, with up to `interferent` g/L of a second substance and `scatter` per cent."""
    spectra, absorbances, errors = _standards(interferent, scatter)
    return Standards(wavelength, interferent, scatter, spectra, absorbances[wavelength].to_numpy(), errors)


class Pretreatment(NamedTuple):
    title: str
    action: str


PRETREATMENTS = {  # by the names that a `Chain` knows
    "snv": Pretreatment("SNV", "It subtracts each scan's mean, and divides by its standard deviation."),
    "msc": Pretreatment("MSC", "It shifts and scales each scan to match the mean spectrum."),
    "detrend": Pretreatment("Detrend", "It subtracts from each scan the parabola that fits it best."),
    "d1": Pretreatment("1st derivative", "It turns a constant into zero, and a slope into a constant."),
    "d2": Pretreatment("2nd derivative", "It turns any straight line into zero, and stresses what is narrow."),
    "smooth": Pretreatment("Smoothing", "It averages neighbouring points, and leaves all that is broad."),
}


@dataclass(frozen=True)
class Scans:
    """Disturbed scans of two samples, (2, SCANS, m), and the two spectra without the disturbance, (2, m)."""

    disturbed: Floats
    clean: Floats

    @property
    def spread(self) -> float:
        """How much one sample's scans differ, as a share of the true difference between the samples."""
        within = self.disturbed - self.disturbed.mean(axis=1, keepdims=True)
        return rms(within.ravel()) / rms(self.clean[0] - self.clean[1])


@dataclass(frozen=True)
class Treatment:
    """Scans with one of the `DISTURBANCES`, before and after one of the `PRETREATMENTS`."""

    disturbance: str
    pretreatment: str
    wavelengths: Floats
    before: Scans
    after: Scans

    @property
    def share_left(self) -> float:
        return self.after.spread / self.before.spread

    @property
    def takeaway(self) -> str:
        if self.share_left < REMOVED:
            effect = "removes"
        elif self.share_left < UNCHANGED[0]:
            effect = "reduces"
        else:
            effect = "leaves" if self.share_left < UNCHANGED[1] else "magnifies"
        title, action = PRETREATMENTS[self.pretreatment]
        return (
            f"{title} **{effect} the {self.disturbance}**: one sample's scans differed by {self.before.spread:.0%} of "
            f"the difference between the samples, and now by **{self.after.spread:.0%}**. {action}"
        )


def _disturbed(clean: Floats, disturbance: str) -> Floats:
    """Return `SCANS` scans of each clean spectrum, shape (samples, SCANS, m)."""
    scans = np.repeat(clean[:, None], SCANS, axis=1)
    sizes = np.linspace(-1, 1, SCANS)[:, None]
    if disturbance == "offset":
        return scans + 0.15 * sizes
    if disturbance == "slope":
        return scans + 0.25 * sizes * np.linspace(0, 1, clean.shape[1])
    if disturbance == "multiplier":
        return scans * (1 + 0.3 * sizes)
    return scans + np.random.default_rng(0).normal(scale=0.02, size=scans.shape)


@cache
def treat(disturbance: str, pretreatment: str) -> Treatment:
    """Scan two simulated samples several times with this disturbance alone, and pretreat the scans."""
    samples = simulate(2, 150, informative=1, interfering=3, noise=0, scatter=0, baseline=0, random_state=1).spectra
    before = Scans(_disturbed(samples.values, disturbance), samples.values)
    rows = np.vstack(list(before.disturbed))
    chain = Chain(pretreatment, wavelengths=samples.wavelengths).fit(rows)
    after = Scans(chain.transform(rows).reshape(before.disturbed.shape), chain.transform(before.clean))
    return Treatment(disturbance, pretreatment, samples.wavelengths, before, after)
