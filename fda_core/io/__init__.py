"""Reading spectra and reference values from the files that instruments, Excel, R and MATLAB save.

`formats` turns bytes into grids of cells or arrays, `tables` finds the spectra in a grid, and `joining` puts files,
ids and reference values together. The rest of the package imports only the names in `__init__.pyi`.
"""

import lazy_loader

# The worker in `guard` needs only one reader, and starts far sooner without the rest.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
