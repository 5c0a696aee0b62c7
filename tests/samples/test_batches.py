import numpy as np
import pandas as pd
import pytest

from fda_core import DataError, Spectra
from fda_core.samples.batches import batch_choices, batch_spectra, evident_batches


def spectra_with(**columns):
    samples = pd.DataFrame(columns)
    return Spectra(np.random.default_rng(0).normal(size=(len(samples), 5)), np.arange(5) + 900, samples)


def evident(**columns):
    spectra = spectra_with(**columns)
    found = evident_batches(spectra, np.arange(len(spectra)))
    return found and found.by


@pytest.mark.parametrize("heading", ["year", "Lot No", "batch_id", "Site", "Instrument", "Jahr", "crop year"])
def test_a_heading_that_names_a_batch_is_taken(heading):
    assert evident(**{heading: [1, 2, 3] * 6}) == heading


@pytest.mark.parametrize(
    "columns",
    [
        {"yield per day": [1, 2, 3] * 6},
        {"day": [1.5, 2.5, 3.25] * 6},
        {"lot": range(18)},
        {"year": [2026] * 18},
        {"colour": ["red", "white"] * 9},
    ],
)
def test_other_columns_are_not(columns):
    assert evident(**columns) is None


def test_a_lot_that_is_one_sample_scanned_three_times_is_no_batch():
    lots = np.repeat(np.arange(6), 3)
    assert evident_batches(spectra_with(lot=lots), lots) is None


def test_dates_are_cut_into_the_longest_periods_of_which_there_are_enough():
    dates = pd.date_range("2026-01-05", periods=60, freq="3D").strftime("%Y-%m-%d")
    assert evident(date=dates) == "month of date"
    spectra = spectra_with(date=dates[::-1])
    assert [each.by for each in batch_choices(spectra)][:2] == ["quarter of date", "month of date"]
    months = batch_spectra(spectra, "month of date")
    assert months.names[:2] == ("2026-01", "2026-02") and months.is_ordered and months.noun == "month"
    assert months.labels.tolist() == [each[:7] for each in dates[::-1]]


def test_numbered_lots_follow_their_numbers_and_sites_have_no_order():
    lots = batch_spectra(spectra_with(lot=["L10", "L9", "l9 ", "L2"]), "lot")
    assert (lots.names, lots.ids.tolist(), lots.is_ordered) == (("L2", "L9", "L10"), [2, 1, 1, 0], True)
    assert not batch_spectra(spectra_with(site=[1, 2, 3]), "site").is_ordered


def test_empty_cells_are_a_batch_of_their_own_with_no_place_in_time():
    years = batch_spectra(spectra_with(year=[2025, None, 2024]), "year")
    assert (years.names, years.is_ordered) == (("2024", "2025", "(no label)"), False)


@pytest.mark.parametrize(
    ("cells", "by", "cause"),
    [
        (["a", "b"], "month of when", "holds no dates"),
        (["01/02/2026", "03/04/2026"], "month of when", "may run from"),
        (["a", "b"], "lot", "lot"),
    ],
)
def test_a_choice_that_cannot_be_met_names_the_cause(cells, by, cause):
    with pytest.raises(DataError, match=cause):
        batch_spectra(spectra_with(when=cells), by)


@pytest.mark.parametrize(
    ("heading", "in_order"),
    [
        ("week", [50, 51, 52, 1, 2]),
        ("week", [2, 20, 45]),
        ("season", ["2020/21", "2021/22", "2023/24"]),
        ("month", ["2023-12", "2024-01", "2024-02"]),
        ("lot", [45001, 45040, 45115]),  # also Excel's numbers for days
    ],
)
def test_batches_keep_their_names_and_follow_each_other_in_time(heading, in_order):
    batching = batch_spectra(spectra_with(**{heading: in_order[::-1] * 5}), heading)
    assert (batching.names, batching.is_ordered, batching.noun) == (tuple(map(str, in_order)), True, heading)
