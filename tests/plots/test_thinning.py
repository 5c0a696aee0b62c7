import numpy as np
import pandas as pd

from fda_core import Spectra
from fda_core.plots.spectra import ALL_POINTS, spectra_plot
from fda_core.plots.style import note_of
from fda_core.plots.thinning import joined, keep_extremes


def test_a_thinned_curve_keeps_a_one_point_peak_and_trough_in_place():
    axis, values = np.arange(10_001.0), np.zeros(10_001)
    values[[1234, 7777]] = 5, -3
    x, y = joined(axis, values, 200)
    assert len(x) < 210
    assert (x[np.nanargmax(y)], x[np.nanargmin(y)], np.nanmin(x), np.nanmax(x)) == (1234, 7777, 0, 10_000)


def test_no_line_crosses_a_gap_or_joins_two_spectra():
    axis = np.r_[np.arange(20.0), np.arange(60.0, 80.0)]
    x, _ = joined(axis, np.ones((2, 40)))
    assert np.isfinite(x).sum() == 80
    assert set(np.diff(x)[np.isfinite(np.diff(x))]) == {1}


def test_a_thinned_plot_keeps_odd_spectra_and_says_that_it_is_thinned():
    random = np.random.default_rng(0)
    values = random.normal(0, 0.01, (1500, 1200)) + random.uniform(0, 5, (1500, 1))
    values[700] = 2.0
    values[700, 321] = 2.75  # a spike, well inside the bundle
    values[900] += 50
    plot = spectra_plot(Spectra(values, np.arange(1200), pd.DataFrame({"y": random.random(1500)})), "y")
    drawn = np.concatenate([trace.y for trace in plot.data if trace.mode == "lines"])
    assert len(drawn) < 1.05 * ALL_POINTS
    assert 2.75 in drawn and np.nanmax(drawn) > 50
    assert "48 of 1,500 spectra" in note_of(plot) and "keeping its peaks" in note_of(plot)


def test_thinned_markers_keep_the_extremes_and_span_the_range():
    errors = np.zeros(5000)
    errors[2501] = 9
    kept = keep_extremes([errors], np.arange(5000.0), 90)
    assert len(kept) <= 90 and {0, 2501, 4999} <= set(kept)
