"""Too few and too many B-splines, on simulated spectra whose noise-free shape is known."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats
from fda_core._base.compute import one_blas_thread
from fda_core.basis import BSplineBasis, search_bspline
from fda_core.datasets import simulate
from fda_core.spectra import Spectra

SPECTRA = 30
POINTS = 160
SIZES = range(5, 81)
NOISES = (0.01, 0.05, 0.15)
NEAR_BEST = 1.1  # the takeaway words this as "within 10%"


@dataclass(frozen=True)
class Smoothing:
    """One spectrum under one basis. `errors` has the mean squared "leave_one_out" and "fitting" errors by size."""

    basis: BSplineBasis
    noise: float
    measured: Floats
    truth: Floats
    fitted: Floats
    errors: pd.DataFrame

    @property
    def best_size(self) -> int:
        return int(self.errors["leave_one_out"].idxmin())

    @property
    def takeaway(self) -> str:
        size = self.basis.size_
        best = self.best_size
        errors = self.errors["leave_one_out"]
        excess = errors[size] / errors[best]
        cost = f"{size} B-splines give {excess:,.1f} times the least leave-one-out error, which is at {best}."
        if size == best:
            here = f"**The minimum:** {best} B-splines predict a left-out wavelength best."
        elif excess < NEAR_BEST:
            here = f"**About right:** {size} B-splines are within 10% of the least leave-one-out error, at {best}."
        elif size < best:
            here = f"**Too few:** {cost}"
        else:
            here = f"**Too many:** {cost}"
        return (
            f"{here} A small basis misses the peaks; a large one follows the noise, which lowers the fitting error "
            "but spoils the prediction of a left-out point."
        )


@lru_cache(maxsize=16)
def _spectra(noise: float) -> Spectra:
    """Simulate spectra with this much noise. The mixtures are the same at any level."""
    return simulate(SPECTRA, POINTS, informative=2, interfering=4, noise=noise).spectra


@lru_cache(maxsize=1024)
def _basis(order: int, size: int) -> BSplineBasis:
    """Return the B-splines of this order and size. They depend only on the axis, so serve every level of noise."""
    clean = _spectra(noise=0.0)
    return BSplineBasis(clean.wavelengths, order, size).fit(clean.values[:1])


def _fitted(basis: BSplineBasis, values: Floats) -> Floats:
    return basis.inverse_transform(values @ basis.projection_.T)


@lru_cache(maxsize=32)
@one_blas_thread()
def _errors(order: int, noise: float) -> pd.DataFrame:
    spectra = _spectra(noise)
    left_out = search_bspline(spectra.values, spectra.wavelengths, orders=[order], sizes=SIZES).errors[order]
    fitting = [np.mean(np.square(_fitted(_basis(order, size), spectra.values) - spectra.values)) for size in SIZES]
    return pd.DataFrame({"leave_one_out": left_out, "fitting": fitting})


def smooth(size: int, order: int = 4, noise: float = 0.05) -> Smoothing:
    """Fit `size` B-splines, one of `SIZES`, to a spectrum with a standard deviation of `noise` at each point."""
    basis = _basis(order, size)
    measured = _spectra(noise).values[0]
    truth = _spectra(noise=0.0).values[0]
    return Smoothing(basis, noise, measured, truth, _fitted(basis, measured), _errors(order, noise))
