import numpy as np
import pytest

from fda_core import NamedBytes, read_spectra
from fda_core.io.formats import text_grid


@pytest.mark.parametrize("line", ["{},{}", "{}\t{}", "  {}   {} ", '"{}";"{}"', "{};{};", "{}, {}"])
def test_a_long_file_of_one_spectrum_reads_as_it_does_cell_by_cell(line, monkeypatch):
    count = 2 * text_grid.BULK_ROWS
    cells = [f"{value:+.6e}" if value > 1 else f"{value:.6f}" for value in np.random.default_rng(0).normal(size=count)]
    cells[50] = "NaN"
    text = "".join(line.format(1000.5 + point, cell) + "\r\n" for point, cell in enumerate(cells))
    file = NamedBytes("scan.txt", (text.replace(".", ",") if ";" in line else text).encode())
    quick = read_spectra(file)
    monkeypatch.setattr(text_grid, "BULK_ROWS", count)
    slow = read_spectra(file)
    assert quick.values.shape == (1, count) and quick.notes == slow.notes
    np.testing.assert_array_equal(quick.values, slow.values)
    np.testing.assert_array_equal(quick.wavelengths, slow.wavelengths)
