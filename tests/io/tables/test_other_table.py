"""Tables that only look like spectra, and spectra that look like something else."""

import numpy as np
import pandas as pd
import pytest

from fda_core.io import AmbiguousFileError, NamedBytes, read_spectra
from tests.io.examples import (
    AXIS,
    IDS,
    VALUES,
    assert_spectra,
    assert_whole,
    curves,
    transposed,
    upload,
    wide,
    workbook,
)

STEPS = np.arange(60)
LOG = np.round([20 + np.sin(STEPS / 9), 7 + np.cos(STEPS / 5), 1000 + (STEPS - 30) ** 2 / 50], 3).tolist()


def budget(headings):
    random = np.random.default_rng(0)
    growth = np.cumprod(random.normal(1.05, 0.01, (6, len(headings))), axis=1)
    amounts = np.round(random.uniform(1e4, 9e4, (6, 1)) * growth).tolist()
    return [["item", *headings], *([item, *row] for item, row in zip(IDS, amounts, strict=True))]


NAMES = [first + second for first in "BCDFGHJK" for second in "aeiou"]
TABLES = {
    "years": (budget(range(2010, 2024)), "rows"),
    "fiscal years": (budget([f"FY{year}" for year in range(19, 29)]), "rows"),
    "months": (budget(range(202401, 202413)), "rows"),
    "numbered months": (budget(range(1, 13)), "rows"),
    "numbered weeks": (budget(range(1, 53)), "rows"),
    "quarters": (budget([f"Q{number}" for number in range(1, 41)]), "rows"),
    "named weeks": (budget([f"Week {number}" for number in range(1, 21)]), "rows"),
    "lettered months": (budget([f"M{number}" for number in range(1, 25)]), "rows"),
    "months down a column": ([["month", *IDS], *transposed(budget(range(1, 101)))[1:]], "columns"),
    "weeks down a column": (transposed(budget([f"Week {number}" for number in range(1, 105)])), "columns"),
    "years down a column": (transposed(budget(range(1980, 2024))), "columns"),
    "named variables": ([NAMES, *VALUES.tolist()], "rows"),
    "a log": ([["time", "heat", "pH", "pressure"], *transposed([(STEPS / 2).tolist(), *LOG])], "columns"),
}


@pytest.mark.parametrize("name", TABLES)
def test_other_tables_are_a_question(name):
    rows, orientation = TABLES[name]
    with pytest.raises(AmbiguousFileError, match="may hold no spectra") as raised:
        read_spectra(upload(rows))
    assert (raised.value.option, raised.value.choices) == ("orientation", (orientation,))
    assert len(read_spectra(upload(rows), orientation=orientation)) in (3, 6)


@pytest.mark.parametrize("heading", ["", "month"])
def test_a_sum_that_grows_evenly_is_no_axis(heading):
    rows = [[heading, *IDS], *transposed(budget(range(1, 25)))[1:]]
    with pytest.raises(AmbiguousFileError, match=r"numbers in column 1 .*may hold no spectra"):
        read_spectra(upload(rows))


def test_a_budget_beside_spectra_is_other_data():
    assert_whole(read_spectra(workbook(budget=budget(range(1960, 2024)), scans=wide())))


@pytest.mark.parametrize("headings", [[f"{1950 + point} nm" for point in range(40)], list(range(1990, 2070, 2))])
def test_wavelengths_among_the_years_are_no_question(headings):
    assert read_spectra(upload(wide(headings))).values.shape == VALUES.shape


@pytest.mark.parametrize("step", [1, 5])
def test_a_blank_whose_settings_give_its_unit(step):
    axis = 700 - step * np.arange(61)
    noise = np.round(np.random.default_rng(0).normal(0, 1e-4, 61), 8)
    lines = ["TITLE\t", "XUNITS\tNANOMETERS", "YUNITS\tABSORBANCE", "NPOINTS\t61", "XYDATA"]
    lines += [f"{x}\t{y}" for x, y in zip(axis, noise, strict=True)]
    spectra = read_spectra(upload("\n".join(lines) + "\n"))
    assert_spectra(spectra, noise[::-1], axis[::-1])
    assert (spectra.unit, spectra.quantity) == ("nm", "absorbance")


def test_an_unnamed_target_beside_the_steep_edge_of_counts():
    counts = np.round(np.linspace(20_000, 160_000, 40) * (1 + VALUES / 5), 1)
    brix = [8.6, 9.1, 15.3, 10.2, 12.4, 9.9]
    spectra = read_spectra(upload([["", *AXIS.tolist()], *np.column_stack([brix, counts]).tolist()]))
    assert_spectra(spectra, counts)
    assert spectra.samples.iloc[:, 0].tolist() == brix


def test_the_water_band_is_no_series_of_years():
    axis = np.arange(1900, 1960, 2)
    values = np.exp(-(((axis - 1930) / 20) ** 2)) * np.linspace(1, 2, 6)[:, None]
    table = pd.DataFrame(values, [f"s{row}" for row in range(6)], axis).rename_axis("sample")
    np.testing.assert_array_equal(read_spectra(NamedBytes("water.csv", table.to_csv().encode())).wavelengths, axis)


@pytest.mark.parametrize(("pattern", "points"), [("{}", 128), ("V{}", 700), ("V{}", 24), ("band {}", 24), ("ch{}", 18)])
def test_numbered_points_are_no_question(pattern, points):
    values = curves(points=points)
    spectra = read_spectra(upload(wide([pattern.format(number + 1) for number in range(points)], values)))
    assert_spectra(spectra, values, np.arange(points) + 1)


def test_numbered_points_down_a_column_are_no_question():
    values = curves(points=120)
    rows = [["", *IDS], *([f"p{number}", *point] for number, point in enumerate(values.T.tolist(), start=1))]
    assert_spectra(read_spectra(upload(rows)), values, np.arange(120) + 1)
