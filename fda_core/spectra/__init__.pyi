# The public names. `__init__.py` reads this list, and imports each name when it is first used.

from .spectra import Spectra

__all__ = ["Spectra"]
