"""Gaussian kernels on their way to the peaks, and the map that makes their weights fit for distances."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.spatial.distance import pdist

from fda_core._base.arrays import Floats
from fda_core.basis import GaussianBasis
from fda_core.basis.gaussian import gaussian_kernels
from fda_core.lessons.papers.published import TECATOR_KERNELS
from fda_core.lessons.tecator import training_spectra
from fda_core.spectra import Spectra
from fda_core.spectra.axis import cell_widths

PEAKS = np.array([1140.0, 1450.0, 1780.0, 2050.0, 2370.0])
PEAK_WIDTHS = np.array([100.0, 130.0, 100.0, 120.0, 100.0])
PEAK_SPECTRA = 40
PEAK_NOISE = 0.01
COMPARED_SPECTRA = 30  # their 435 pairs are enough to fill a plot


def _weights(kernels: Floats, values: Floats) -> Floats:
    """The least-squares weight of each kernel in each spectrum."""
    return np.linalg.lstsq(kernels.T, values.T, rcond=None)[0].T


@cache
def _spectra(data: str) -> Spectra:
    if data == "tecator":
        return training_spectra()
    random = np.random.default_rng(0)
    axis = np.linspace(1000, 2500, 250)
    heights = random.uniform(low=0.3, high=1, size=(PEAK_SPECTRA, len(PEAKS)))
    values = heights @ gaussian_kernels(axis, PEAKS, PEAK_WIDTHS)
    return Spectra(values + random.normal(scale=PEAK_NOISE, size=values.shape), axis, unit="nm")


@lru_cache(maxsize=32)
def _basis(data: str, size: int) -> GaussianBasis:
    spectra = _spectra(data)
    return GaussianBasis(spectra.wavelengths, size).fit(spectra.values)


def moving_basis(data: str) -> GaussianBasis:
    """Return Gaussian kernels fitted to the `data` "peaks" (simulated, one kernel a peak) or "tecator"."""
    return _basis(data, TECATOR_KERNELS if data == "tecator" else len(PEAKS))


@dataclass(frozen=True)
class KernelStep:
    """One spectrum and its fit after `step` steps. `peaks` are the true centres, where those are known."""

    basis: GaussianBasis
    step: int
    measured: Floats
    fitted: Floats
    peaks: Floats | None

    @property
    def distance_to_peaks(self) -> float | None:
        """The mean distance from a peak to the nearest centre."""
        if self.peaks is None:
            return None
        centers = self.basis.center_path_[self.step]
        to_nearest = np.abs(centers - self.peaks[:, None]).min(axis=1)
        return float(to_nearest.mean())

    @property
    def takeaway(self) -> str:
        errors = self.basis.error_path_
        distance = self.distance_to_peaks
        here = "The kernels start evenly spread and equally wide"
        if self.step:
            here = f"After step {self.step} the error is **{100 * errors[self.step] / errors[0]:.3g}%** of the first"
        if distance is not None:
            here += f", and a peak is on average **{distance:.1f} nm** from the nearest centre"
        return f"{here}. Each step moves centres and widths to fit the spectra better; the target plays no part."


def kernel_step(data: str, step: int) -> KernelStep:
    """The first spectrum of "peaks" or "tecator", fitted by the kernels as they stand after this step."""
    basis = moving_basis(data)
    measured = _spectra(data).values[0]
    kernels = basis.kernels(step)
    fitted = _weights(kernels, measured) @ kernels
    return KernelStep(basis, step, measured, fitted, peaks=PEAKS if data == "peaks" else None)


@dataclass(frozen=True)
class Distances:
    """Two distances for each pair of spectra: the L2 distance between their fits, and that between their weights."""

    orthonormal: bool
    wavelengths: Floats
    functions: Floats
    between_curves: Floats
    between_weights: Floats

    @property
    def ratios(self) -> Floats:
        return self.between_weights / self.between_curves

    @property
    def distortion(self) -> float:
        """The largest stretch over the smallest."""
        return float(self.ratios.max() / self.ratios.min())

    @property
    def takeaway(self) -> str:
        low = self.ratios.min()
        high = self.ratios.max()
        if self.orthonormal:
            return (
                f"After the map, every stretch is **1 to within {max(high - 1, 1 - low):.0e}**, which is rounding "
                "error. The LS-SVM and the Delta Test see only distances, so they now see the fitted curves themselves."
            )
        return (
            f"Raw weights stretch some distances **{self.distortion:,.1f} times as much** as others, because "
            "overlapping kernels can cancel each other. A model that sees only distances would mistake which spectra "
            "are alike."
        )


@lru_cache(maxsize=32)
def distances(size: int, orthonormal: bool) -> Distances:
    """Measure the distances among the first of Tecator's different spectra, under `size` fitted kernels."""
    basis = _basis("tecator", size)
    values = training_spectra().values
    _, distinct_rows = np.unique(values, axis=0, return_index=True)  # copies would be at a distance of zero
    values = values[np.sort(distinct_rows)[:COMPARED_SPECTRA]]
    raw = _weights(basis.kernels(), values)
    # The integral is taken over the curves, so it owes nothing to the map.
    between_curves = pdist(raw @ basis.kernels() * np.sqrt(cell_widths(basis.wavelengths_)))
    if orthonormal:
        functions = basis.functions_
        weights = basis.transform(values)
    else:
        functions = basis.kernels()
        weights = raw
    return Distances(orthonormal, basis.wavelengths_, functions, between_curves, pdist(weights))
