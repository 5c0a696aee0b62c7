"""The axis and the bands from which the first lessons mix their spectra, where they must know every concentration."""

import numpy as np

from fda_core._base.arrays import Floats
from fda_core.basis.gaussian import gaussian_kernels

WAVELENGTHS = np.arange(1400.0, 2001.0, 5)  # nm
ABSORPTIVITY = 0.1  # the absorbance of 1 g/L, at the top of a band


def pure_spectra(*centers: float, width: float = 70) -> Floats:
    """Return the spectra of 1 g/L of substances that each have one band, shape (substances, wavelengths)."""
    return ABSORPTIVITY * gaussian_kernels(WAVELENGTHS, np.array(centers), np.full(len(centers), width))
