import re

import numpy as np
import pandas as pd
import pytest

from fda_core import DataError, Spectra
from fda_core.routine.order import date_columns
from fda_core.samples import dates
from fda_core.samples.dates import holds_dates, read_dates


@pytest.mark.parametrize(
    "cells",
    [
        ("3. März 2026", "17. Dezember 2025"),
        ("03. Mrz 26", "17. Dez 25"),
        ("3 mars 2026", "17 déc. 2025"),
        ("3 de marzo de 2026", "17 de diciembre de 2025"),
        ("03-mar-26", "17-dic-25"),
        ("3 mrt 2026", "17 dec 2025"),
        ("Dienstag, 3. März 2026", "Mittwoch, 17. Dezember 2025"),
        ("2026年3月3日", "2025年12月17日"),
        ("2026. 03. 03.", "2025. 12. 17."),
        ("03MAR2026", "17DEC2025"),
        ("QC_20260303", "QC_20251217"),
        ("2026_03_03", "2025_12_17"),
        ("20260303093000", "20251217093000"),
        ("09:30 03/03/2026", "09:30 17/12/2025"),
        ("Tue Mar  3 09:30:00 2026", "Wed Dec 17 09:30:00 2025"),
        ("3 March 2026 at 09:30", "17 December 2025 at 09:30"),
        ("03.03.2026 09.30", "17.12.2025 09.30"),
        ("03.03.2026, 09:30 Uhr", "17.12.2025, 09:30 Uhr"),
    ],
)
def test_dates_are_read_in_other_languages_and_layouts(cells):
    column = pd.Series(cells, name="x")
    assert holds_dates(column)
    assert read_dates(column).dt.strftime("%F").tolist() == ["2026-03-03", "2025-12-17"]


@pytest.mark.parametrize("cells", [("3 marca 2026", "17 grudnia 2025"), ("03-Mar", "17-Dec")])
def test_dates_that_cannot_be_read_are_not_passed_over(cells):
    column = pd.Series(cells, name="x")
    assert holds_dates(column)
    with pytest.raises(DataError, match="which is no date"):
        read_dates(column)


@pytest.mark.parametrize(
    "cells",
    [
        ("Set 1-01", "Set 2-01"),
        ("corn_1_1", "wheat_2_2"),
        ("1_2_3", "1_3_1"),
        ("12-ctl-01", "12-trt-02"),
        ("set-1", "set-2"),
    ],
)
def test_codes_are_no_dates(cells):
    assert not holds_dates(pd.Series(cells, name="x"))


def test_the_glance_passes_over_no_cell_that_a_full_reading_would_take(monkeypatch):
    pieces = ["", "3", "31", "03", "2026", "20260331", "093000", "09:30", "MAR", "Tue", "QC", "th", *"-./_ ,T年月日"]
    random = np.random.default_rng(0)
    cells = pd.Series(["".join(random.choice(pieces, size)) for size in random.integers(1, 7, 10_000)])
    quick = dates._parts(cells)
    monkeypatch.setattr(dates, "_MAY_BE_A_DATE", re.compile(""))
    assert quick[0].count() > 100 and quick.equals(dates._parts(cells))


def test_the_date_in_a_check_samples_name_does_not_order_its_runs():
    samples = pd.DataFrame(index=["LOW-20240115", "HIGH-20240220"] * 10)
    assert date_columns(Spectra(np.ones((20, 5)), np.arange(5), samples)) == []


def test_a_column_of_mixed_empty_cells_holds_no_dates():
    samples = pd.DataFrame({"remark": pd.Series([None, np.nan] * 10, dtype=object)})
    assert date_columns(Spectra(np.ones((20, 5)), np.arange(5), samples)) == []
