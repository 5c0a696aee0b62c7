"""Spectra, their axis, and the quantity that their values are."""

import lazy_loader

# `Spectra` needs pandas, which the worker that reads a file should not wait for.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
