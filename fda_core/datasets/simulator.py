"""Spectra with a known answer: overlapping peaks, of which a few decide the target."""

from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd

from fda_core._base.arrays import Band, Floats
from fda_core._base.checks import require_count
from fda_core._base.errors import DataError
from fda_core.notes.models import simulated
from fda_core.spectra import Spectra

FIRST_WAVELENGTH = 1000.0  # nm
LAST_WAVELENGTH = 2500.0
MAX_CELLS = 50_000_000  # bounds the memory
MAX_PEAKS = 100  # of each kind

# As shares of the spacing between peaks. These make neighbours overlap, but keep their order.
CENTER_SHIFTS = (-0.2, 0.2)
HALF_WIDTHS = (0.3, 0.5)

HEIGHTS = (0.2, 1.0)  # uniform, in absorbance
MEAN_HEIGHT = 0.6
HEIGHT_DEVIATION = 0.8 / np.sqrt(12)  # that of a uniform distribution 0.8 wide

CURVATURE = 0.6  # at a nonlinearity of 1, the square term varies about half as much as the linear one
TARGET_MEAN = 10
TARGET_DEVIATION = 2
REFERENCE_ERROR = 0.02  # as a share of the target's standard deviation
CLASS_HEIGHTS = (0.45, 0.75)  # the lowest and highest mean of a class
WITHIN_CLASS = 0.055  # standard deviation of a height; neighbouring classes overlap a little
BASELINE_TERMS = 3  # curvature, slope and offset


@dataclass(frozen=True)
class Simulation:
    """Simulated spectra, with the truth about them.

    Attributes
    ----------
    spectra : Spectra
        With the column "target" and, if there are replicates, "group".
    true_bands : list of (low, high)
        The range of each informative peak at half its height.
    centers : array of shape (informative,)
        The position of each informative peak.

    Examples
    --------
    >>> simulation = simulate(informative=1)
    >>> low, high = simulation.true_bands[0]
    >>> bool(low < simulation.centers[0] < high)
    True
    """

    spectra: Spectra
    true_bands: list[Band]
    centers: Floats


def simulate(
    n_samples: int = 160,
    n_wavelengths: int = 400,
    *,
    informative: int = 3,
    interfering: int = 13,
    peak_width: float = 1.0,
    noise: float = 0.005,
    scatter: float = 0.02,
    baseline: float = 0.02,
    nonlinearity: float = 0.0,
    replicates: int = 1,
    classes: int = 0,
    random_state: int = 0,
) -> Simulation:
    """Simulate mixtures of independent components with one Gaussian peak each, from 1000 to 2500 nm.

    Peak heights are uniform from 0.2 to 1, and neighbouring peaks overlap. The target is the sum of the
    informative heights, centred on 10 with a standard deviation near 2, plus a 2% error of the reference method.

    Parameters
    ----------
    n_samples, n_wavelengths : int
        The numbers of mixtures, and of points in each spectrum.
    informative, interfering : int
        The numbers of peaks that do and do not enter the target.
    peak_width : float
        A factor on the width of every peak. Below 1, neighbours overlap less.
    noise : float
        Standard deviation of white noise at each point, in absorbance.
    scatter : float
        Standard deviation of the log of each scan's multiplier.
    baseline : float
        Standard deviation of each scan's offset, slope and curvature.
    nonlinearity : float
        Strength of a square term in each informative height: 0 is linear, and 1 strongly curved.
    replicates : int
        Scans of each sample. They share its composition and target, and differ in all else.
    classes : int
        With 2 or more, the target is a class: "A", "B" and so on. Each has its own mean height for each informative
        peak, and `nonlinearity` plays no part.
    random_state : int
        The same seed gives the same spectra.

    Returns
    -------
    Simulation
        Its spectra have the shape (n_samples * replicates, n_wavelengths).

    Examples
    --------
    >>> simulation = simulate(20, 100, replicates=3)
    >>> simulation.spectra
    Spectra(60 spectra, 100 points, 1000 to 2500 nm)
    >>> len(simulation.true_bands)
    3
    """
    require_count("The number of samples", n_samples, low=2)
    require_count("The number of wavelengths", n_wavelengths, low=10)
    informative = require_count("informative", informative, low=1, high=MAX_PEAKS)
    interfering = require_count("interfering", interfering, low=0, high=MAX_PEAKS)
    peaks = informative + interfering
    scans = n_samples * require_count("replicates", replicates, low=1)
    if scans * n_wavelengths > MAX_CELLS:
        raise DataError(f"{scans:,} spectra of {n_wavelengths:,} points exceed {MAX_CELLS:,} values. Ask for fewer.")
    if require_count("The number of classes", classes, low=0, high=len(ascii_uppercase)) == 1:
        raise DataError("One class cannot be told from any other. Ask for 2 or more, or 0 for a target of numbers.")
    if min(noise, scatter, baseline) < 0:
        raise DataError("Noise, scatter and baseline are standard deviations and cannot be negative. Use 0 or more.")
    if not 0 < peak_width < np.inf:
        raise DataError(f"peak_width is a factor on the width of the peaks and must be above 0, but is {peak_width}.")

    random = np.random.default_rng(random_state)
    axis = np.linspace(FIRST_WAVELENGTH, LAST_WAVELENGTH, n_wavelengths)
    spacing = (LAST_WAVELENGTH - FIRST_WAVELENGTH) / (peaks + 1)
    centers = FIRST_WAVELENGTH + spacing * (np.arange(1, peaks + 1) + random.uniform(*CENTER_SHIFTS, size=peaks))
    half_widths = peak_width * spacing * random.uniform(*HALF_WIDTHS, size=peaks)
    regions = np.array_split(np.arange(peaks), informative)  # each has one informative peak, which spreads them out
    chosen = np.array([random.choice(region) for region in regions])
    heights = random.uniform(*HEIGHTS, size=(n_samples, peaks))
    if classes:
        target, heights[:, chosen] = _classes(n_samples, informative, classes, random)
    else:
        target = _target(heights[:, chosen], nonlinearity, random)

    sample_of_scan = np.repeat(np.arange(n_samples), replicates)
    distances = (axis - centers[:, None]) / half_widths[:, None]
    pure_spectra = 0.5 ** (distances**2)
    baseline_shapes = np.vander(np.linspace(-1, 1, n_wavelengths), BASELINE_TERMS).T
    values = heights[sample_of_scan] @ pure_spectra
    values *= np.exp(random.normal(scale=scatter, size=(scans, 1)))
    values += random.normal(scale=baseline, size=(scans, BASELINE_TERMS)) @ baseline_shapes
    values += random.normal(scale=noise, size=values.shape)

    samples = pd.DataFrame({"target": target[sample_of_scan]}, index=pd.RangeIndex(1, scans + 1, name="sample"))
    if replicates > 1:
        samples["group"] = [f"mixture {number + 1}" for number in sample_of_scan]
    spectra = Spectra(values, axis, samples, unit="nm", notes=(simulated(peaks, informative),))
    bands = [(float(centers[peak] - half_widths[peak]), float(centers[peak] + half_widths[peak])) for peak in chosen]
    return Simulation(spectra, true_bands=bands, centers=centers[chosen])


def _target(heights: Floats, nonlinearity: float, random: np.random.Generator) -> Floats:
    """Each sample's reference value, from the heights of its informative peaks."""
    samples, peaks = heights.shape
    levels = (heights - MEAN_HEIGHT) / HEIGHT_DEVIATION
    effects = levels + nonlinearity * CURVATURE * (levels**2 - 1)
    signal = effects.sum(axis=1) / np.sqrt(peaks)
    return TARGET_MEAN + TARGET_DEVIATION * (signal + random.normal(scale=REFERENCE_ERROR, size=samples))


def _classes(samples: int, peaks: int, classes: int, random: np.random.Generator) -> tuple[np.ndarray, Floats]:
    """Each sample's class, and the heights of its informative peaks. Each peak puts the classes in another order."""
    codes = random.permutation(np.arange(samples) % classes)
    levels = np.linspace(*CLASS_HEIGHTS, classes)
    means = np.column_stack([np.roll(levels, peak) for peak in range(peaks)])
    heights = random.normal(means[codes], WITHIN_CLASS)
    return np.array(list(ascii_uppercase), dtype=object)[codes], heights
