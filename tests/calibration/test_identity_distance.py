"""An identity's distance and its limit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fda_core import DataError, NamedBytes, Spectra, fit_identity, load_calibration
from tests.storage.write_calibrations import QUALITATIVE, SAVED, new_spectra

AXIS = np.arange(1000.0, 1166.0)  # not a multiple of the stretches
BAND = (AXIS >= 1040) & (AXIS < 1050)


def genuine(count, seed=0, in_band=30):
    """Noise, which is much larger in one band."""
    noise = np.random.default_rng(seed).normal(0, 0.01, (count, len(AXIS))) * np.where(BAND, in_band, 1)
    return Spectra(np.sin(AXIS / 20) + noise, AXIS)


def plus(spectra, change):
    return spectra.replace(values=spectra.values + change)


def fitted(spectra):
    return fit_identity(spectra, "none", groups="none")


def accepted(identity, spectra):
    return identity.predict(spectra)["member"].mean()


def test_q_is_the_geometric_mean_of_the_stretches_with_a_tenth_for_the_peak():
    identity, new = fitted(genuine(30)), genuine(4, seed=1)
    own = identity.subspace
    for spectrum, q in zip(new.values, identity.predict(new)["q"], strict=True):
        residual = spectrum - own.mean
        for loading in own.loadings:
            residual = residual - loading * (loading @ residual)
        squares = pd.Series(residual**2 / own.residual_variances)
        broad = stats.gmean(squares.groupby(squares.index * 16 // len(AXIS)).mean()) * own.residual_variances.sum()
        assert q == pytest.approx(0.9 * broad / own.typical[1] + 0.1 * (squares.max() + 1) / own.typical[2])


@pytest.mark.parametrize("count", [7, 20])
def test_a_band_that_varies_much_does_not_hide_a_small_difference_everywhere(count):
    identity, new = fitted(genuine(count)), genuine(200, seed=1)
    assert accepted(identity, new) > 0.85
    assert accepted(identity, plus(new, 0.03 * np.cos(AXIS))) < 0.05


def test_one_narrow_band_is_rejected_and_found_beside_a_band_that_varies_more():
    identity, spiked = fitted(genuine(20)), plus(genuine(50, seed=1), 0.15 * (AXIS == 1120))
    assert accepted(identity, spiked) == 0
    diagnosis = identity.diagnose(spiked)
    assert (diagnosis.distance, diagnosis.at_fault) == ("Q", ((1120, 1120),))
    assert diagnosis.excess == pytest.approx(identity.predict(spiked)["distance"].iloc[0])


def test_stretches_that_never_vary_do_no_harm():
    known, new = (each.replace(values=each.values * (AXIS < 1060)) for each in (genuine(30), genuine(200, seed=1)))
    identity = fitted(known)
    assert accepted(identity, new) > 0.85 and accepted(identity, plus(new, 0.01 * (AXIS > 1150))) == 0


def test_a_few_readings_are_one_stretch():
    assert fitted(Spectra(genuine(30).values[:, :8], AXIS[:8])).subspace.stretches == 1


@pytest.mark.parametrize("count", [6, 12, 40])
def test_the_limit_is_no_wider_than_its_level_needs(count):
    identity, rng = fitted(genuine(6)), np.random.default_rng(0)
    limits = [
        replace(identity, held_out=np.column_stack([np.ones(count), rng.lognormal(size=count)]), samples=count).limit()
        for _ in range(400)
    ]
    assert 0.94 < stats.norm.cdf(np.log(limits)).mean() < 0.962


def test_a_file_of_version_2_keeps_its_verdicts_when_saved_again():
    earlier = load_calibration(SAVED / "v2" / QUALITATIVE / "identity.fdacal")
    again = load_calibration(NamedBytes("again", earlier.to_bytes()))
    assert again.subspace.stretches == 0
    pd.testing.assert_frame_equal(again.predict(new_spectra()), earlier.predict(new_spectra()))


def test_a_file_with_too_many_stretches_is_refused():
    identity = fitted(genuine(10))
    with pytest.raises(DataError, match="too many stretches"):
        replace(identity, subspace=replace(identity.subspace, stretches=17)).to_bytes()
