"""A correction on very many samples."""

import numpy as np
import pytest
from scipy import stats

from fda_core import calibrate, simulate


@pytest.mark.slow
def test_a_line_of_medians_is_not_drawn_through_every_pair_and_still_finds_a_mistyped_value(monkeypatch):
    """Its memory grows with the square of the points, in compiled code that `tracemalloc` does not see."""
    spectra = simulate(3100, 30, interfering=2, nonlinearity=0).spectra
    calibration, many = calibrate(spectra[:100], "target", "plsr", "none"), spectra[100:]
    predicted = calibration.predict(many)["prediction"].to_numpy()
    reference = predicted + 2 + np.random.default_rng(0).normal(0, 0.01, len(many))
    reference[7] *= 100
    points, siegelslopes = [], stats.siegelslopes
    monkeypatch.setattr(stats, "siegelslopes", lambda y, x: points.append(len(x)) or siegelslopes(y, x))
    corrected = calibration.corrected(many.replace(samples=many.samples.assign(target=reference)), warn=False)
    assert max(points, default=0) <= 1000
    assert corrected.predict(many)["prediction"].to_numpy() == pytest.approx(predicted + 2, abs=0.01)
