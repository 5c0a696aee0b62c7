"""Text files that were cut off where they still look like a table, and whole ones without a final line end."""

import numpy as np
import pytest

from fda_core import DataError, read_spectra
from tests.io.examples import AXIS, VALUES, assert_spectra, curves, text, transposed, upload, wide
from tests.io.formats.instruments import bwtek

ROW = VALUES[0].tolist()
COLUMNS = transposed([AXIS.tolist(), ROW])
MANY = [["sample", *AXIS.tolist()], *([f"s{row}", *values] for row, values in enumerate(curves(12).tolist()))]
WHOLE = {
    "few rows": text(wide()),
    "many rows": text(MANY),
    "columns": text(COLUMNS),
    "decimal commas": text(COLUMNS, ";", ","),
    "exponents": text([[x, f"{y:.4e}"] for x, y in COLUMNS]),
    "counts": text([[x, round(y * 1e5)] for x, y in COLUMNS]),
    "asp": text([[number] for number in [40, 1100, 1178, 3, 2, 4, *ROW]]),
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_last_number_that_lost_digits(name):
    whole = WHOLE[name].rstrip()
    np.testing.assert_array_equal(read_spectra(upload(whole)).values, read_spectra(upload(WHOLE[name])).values)
    with pytest.raises(DataError, match=r"seems cut off.*add a line end"):
        read_spectra(upload(whole[:-4]))
    assert len(read_spectra(upload(whole[:-4] + "\n")))


def test_a_round_last_number_on_its_curve():
    values = np.round(np.array(ROW) - ROW[-1] + 0.5, 5)
    assert_spectra(read_spectra(upload(text(transposed([AXIS.tolist(), values.tolist()])).rstrip())), values)


def test_a_short_target_after_the_spectrum():
    rows = [[*row[2:], row[1]] for row in wide()]
    assert_spectra(read_spectra(upload(text(rows).rstrip())))


def test_reference_values_that_are_cut_off():
    lab = text([["sample", "fat"], *([f"s{row}", f"{10 + row * 7 % 12 / 4:.2f}"] for row in range(12))]).rstrip()
    assert read_spectra(upload(MANY), upload(lab, "lab.csv")).samples["fat"].iloc[-1] == 11.25
    with pytest.raises(DataError, match=r"row 13 with '11\.2'"):
        read_spectra(upload(MANY), upload(lab[:-1], "lab.csv"))


@pytest.mark.parametrize("setting", ["NPOINTS,40", "Number of Pixels in Spectrum: 40", "# number of points = 40"])
def test_fewer_points_than_are_stated(setting):
    assert_spectra(read_spectra(upload(f"{setting}\n{text(COLUMNS)}")), ROW)
    cut = upload(f"{setting}\n{text(COLUMNS[:30])}")
    with pytest.raises(DataError, match=r"states 40 points, but holds 30.*from 2 to 31"):
        read_spectra(cut)
    assert_spectra(read_spectra(cut, spectrum_columns=(2, 31), orientation="columns"), ROW[:30], AXIS[:30])


def test_bwtek_that_ends_before_its_last_pixel():
    lines = bwtek(VALUES[0]).replace("laser", "pixel_end;40\nlaser").splitlines(keepends=True)
    assert_spectra(read_spectra(upload("".join(lines))), ROW)
    with pytest.raises(DataError, match="cut off before pixel 40"):
        read_spectra(upload("".join(lines[:-1])))
