"""Too few and too many B-splines, on simulated spectra whose noise-free shape is known."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from fda_core.arrays import Floats
from fda_core.basis import BSplineBasis, search_bspline
from fda_core.compute import one_blas_thread
from fda_core.datasets import simulate
from fda_core.spectra import Spectra

SPECTRA, POINTS = 30, 160
SIZES = range(5, 81)


@dataclass(frozen=True)
class Smoothing:
    """One spectrum under one basis. `errors` has the mean squared "leave_one_out" and "fitting" errors by size."""

    basis: BSplineBasis
    measured: Floats
    truth: Floats
    fitted: Floats
    errors: pd.DataFrame

    @property
    def best_size(self) -> int:
        return int(self.errors["leave_one_out"].idxmin())

    @property
    def takeaway(self) -> str:
        size, best, errors = self.basis.size_, self.best_size, self.errors["leave_one_out"]
        excess = errors[size] / errors[best]
        cost = f"{size} B-splines give {excess:,.1f} times the least leave-one-out error, which is at {best}."
        if size == best:
            here = f"**The minimum:** {best} B-splines predict a left-out wavelength best."
        elif excess < 1.1:
            here = f"**About right:** {size} B-splines are within 10% of the least leave-one-out error, at {best}."
        else:
            here = f"**Too {'few' if size < best else 'many'}:** {cost}"
        return (
            f"{here} A small basis misses the peaks; a large one follows the noise, which lowers the fitting error "
            "but spoils the prediction of a left-out point."
        )


@lru_cache(16)
def _spectra(noise: float) -> Spectra:
    """The same mixtures at any level of noise."""
    return simulate(SPECTRA, POINTS, informative=2, interfering=4, noise=noise).spectra


@lru_cache(1024)
def _basis(order: int, size: int) -> BSplineBasis:
    clean = _spectra(0.0)
    return BSplineBasis(clean.wavelengths, order, size).fit(clean.values[:1])


def _fitted(basis: BSplineBasis, values: Floats) -> Floats:
    return basis.inverse_transform(values @ basis.projection_.T)


@lru_cache(32)
@one_blas_thread()
def _errors(order: int, noise: float) -> pd.DataFrame:
    spectra = _spectra(noise)
    left_out = search_bspline(spectra.values, spectra.wavelengths, [order], SIZES).errors[order]
    fitting = [np.mean(np.square(_fitted(_basis(order, size), spectra.values) - spectra.values)) for size in SIZES]
    return pd.DataFrame({"leave_one_out": left_out, "fitting": fitting})


def smooth(size: int, order: int = 4, noise: float = 0.05) -> Smoothing:
    """`size` is one of `SIZES`, and `noise` the standard deviation at each point."""
    basis, measured = _basis(order, size), _spectra(noise).values[0]
    return Smoothing(basis, measured, _spectra(0.0).values[0], _fitted(basis, measured), _errors(order, noise))
