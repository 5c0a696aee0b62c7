import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline

from fda_core import Crop, DataError, ExcludeBands, Spectra, calibrate


def resampled(spectra, axis, unit="nm"):
    return Spectra(CubicSpline(spectra.wavelengths, spectra.values, axis=1)(axis), axis, spectra.samples, unit)


def only(spectra, kept):
    return Spectra(spectra.values[:, kept], spectra.wavelengths[kept], spectra.samples, spectra.unit)


def test_a_reversed_axis_gives_the_same(calibration, new):
    pd.testing.assert_frame_equal(calibration.predict(only(new, slice(None, None, -1))), calibration.predict(new))


@pytest.mark.parametrize("digits", [0, 1, 2])
def test_an_axis_that_was_only_rounded_is_taken_as_it_is(calibration, new, digits):
    rounded = Spectra(new.values, new.wavelengths.round(digits), new.samples)
    pd.testing.assert_frame_equal(calibration.predict(rounded), calibration.predict(new))


@pytest.mark.parametrize(
    "axis", [np.linspace(850, 1050, 100) + shift for shift in (0.3, -1, 2)] + [np.arange(850.0, 1051)]
)
def test_a_shifted_or_finer_axis_is_interpolated(calibration, new, axis):
    table = calibration.predict(resampled(new, axis))
    np.testing.assert_allclose(table["prediction"], calibration.predict(new)["prediction"], atol=0.1)
    assert "interpolated" in table.attrs["notes"][0]


def test_a_wider_axis_is_cut_and_its_other_points_do_not_matter(calibration, new):
    wide = Spectra(np.pad(new.values, ((0, 0), (1, 1)), constant_values=np.nan), [848, *new.wavelengths, 1052])
    np.testing.assert_allclose(calibration.predict(wide)["prediction"], calibration.predict(new)["prediction"])


@pytest.mark.parametrize(
    ("kept", "given"),
    [
        (slice(10, None), "870.202 to 1050 nm"),
        (slice(99), "850 to 1047.98 nm"),
        (np.r_[:40, 50:100], "850 to 928.788, 951.01 to 1050 nm"),
        (slice(None, None, 3), "850 to 1050 nm .34 points"),
        (slice(1), "850 to 850 nm"),
    ],
)
def test_an_axis_that_falls_short_is_refused_with_both_ranges(calibration, new, kept, given):
    with pytest.raises(DataError, match=f"needs 850 to 1050 nm .*have {given}"):
        calibration.predict(only(new, kept))


def test_another_unit_is_refused_with_both_ranges(calibration, new):
    with pytest.raises(DataError, match=r"another unit.*850 to 1050 nm.*850 to 1050 cm-1"):
        calibration.predict(Spectra(new.values, new.wavelengths, unit="cm-1"))


def test_channel_numbers_are_never_read_as_wavelengths(calibration):
    with pytest.raises(DataError, match=r"Channel numbers.*850 to 1050 nm.*channels 1 to 2000"):
        calibration.predict(Spectra(np.ones((1, 2000)), np.arange(1, 2001)))


def test_channels_match_by_position_and_must_be_as_many(tecator, new):
    calibration = calibrate(
        Spectra(tecator.values[:40], np.arange(1, 101), tecator.samples[:40]), "fat", "ridge", "none"
    )
    from_zero, from_one = (calibration.predict(Spectra(new.values, np.arange(100) + first)) for first in (0, 1))
    pd.testing.assert_frame_equal(from_zero, from_one)
    with pytest.raises(DataError, match="Channel numbers"):
        calibration.predict(Spectra(np.ones((1, 120)), np.arange(1, 121)))


def test_what_the_calibration_crops_away_need_not_be_measured(tecator, new):
    calibration = calibrate(tecator[:60], "fat", "plsr", [Crop(880, 1020), ExcludeBands([(940, 960)]), "snv+d1"])
    part = only(new, np.isin(new.wavelengths, calibration.predictor.members[0].chain.wavelengths_))
    pd.testing.assert_frame_equal(calibration.predict(part), calibration.predict(new))
    shifted = calibration.predict(resampled(new, part.wavelengths + 0.2))
    np.testing.assert_allclose(shifted["prediction"], calibration.predict(new)["prediction"], atol=0.1)
