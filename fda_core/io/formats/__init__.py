"""Formats: from the bytes of a file to grids of cells or arrays of spectra. `registry` lists them."""
