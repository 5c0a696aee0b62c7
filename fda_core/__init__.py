"""Spectroscopic calibration that treats spectra as functions."""

from fda_core.errors import DataError
from fda_core.spectra import Spectra

__all__ = ["DataError", "Spectra"]
