import numpy as np
import pandas as pd
import pytest

import fda_core as fda

AXIS = np.linspace(400, 1800, 700)
RANDOM = np.random.default_rng(0)


def peaks(width_in_points, count=20):
    centres = np.array([100, 260, 410, 555])
    shapes = 1 / (1 + (2 * (np.arange(700) - centres[:, None]) / width_in_points) ** 2)
    return RANDOM.uniform(200, 1000, (count, 4)) @ shapes + np.linspace(300, 100, 700)


@pytest.mark.parametrize("noise", [0, 1, 10])
@pytest.mark.parametrize("width", [6, 10, 40])
def test_real_peaks_and_noise_are_left_exactly_as_they_are(noise, width):
    X = peaks(width) + RANDOM.normal(0, noise, (20, 700))
    assert np.array_equal(fda.Despike().fit_transform(X), X)


@pytest.mark.parametrize("place", [0, 30, 258, 698])
@pytest.mark.parametrize("spike", [[2000], [1500, 2500]])
def test_spikes_go_wherever_they_are_and_nothing_else_changes(place, spike):
    clean = peaks(20) + RANDOM.normal(0, 2, (20, 700))
    X = clean.copy()
    X[3, place : place + len(spike)] += spike
    errors = np.abs(fda.Despike(wavelengths=AXIS).fit_transform(X) - clean)
    assert errors.max() < 50
    assert np.count_nonzero(errors) <= len(spike) + 2


def test_emsc_equals_a_plain_least_squares_fit_and_msc_at_degree_zero():
    X = peaks(10) * RANDOM.uniform(0.5, 2, (20, 1)) + RANDOM.normal(0, 50, (20, 3)) @ np.vander(AXIS / 1000, 3).T
    design = np.column_stack([X.mean(axis=0), np.vander(AXIS / 1000, 4)])
    weights = np.linalg.lstsq(design, X.T, rcond=None)[0]
    expected = ((X.T - design[:, 1:] @ weights[1:]) / weights[0]).T
    assert fda.EMSC(3, wavelengths=AXIS).fit_transform(X) == pytest.approx(expected)
    assert fda.EMSC(0).fit_transform(X) == pytest.approx(fda.MSC().fit_transform(X))


def test_each_normalisation_makes_its_size_one_on_an_uneven_axis():
    axis = 1e7 / np.linspace(1000, 2000, 700)
    X = peaks(20)
    band = (axis[270], axis[250])
    by_area = fda.Normalise(wavelengths=axis).fit_transform(X)
    assert np.abs(np.trapezoid(by_area, axis)) == pytest.approx(1, rel=5e-3)
    assert np.linalg.norm(fda.Normalise("norm").fit_transform(X), axis=1) == pytest.approx(1)
    assert fda.Normalise("peak", band, wavelengths=axis).fit_transform(X)[:, 250:271].max(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("preprocess", ["despike+emsc", "despike+baseline+peak=900-940+auto", "area", "norm+d1"])
def test_they_are_saved_and_scripted_like_any_step(preprocess):
    X = peaks(20, 30) + RANDOM.normal(0, 2, (30, 700))
    spectra = fda.Spectra(X[:, ::2], AXIS[::2], pd.DataFrame({"y": X[:, 100] / X[:, 260]}))
    project = fda.Project(spectra, fda.Recipe("y", ["plsr"], preprocess, folds=2))
    calibration = project.calibrate("plsr")
    opened = fda.load_project(fda.NamedBytes("a.fdaproj", project.to_bytes()))
    pd.testing.assert_frame_equal(opened.calibrations["y-plsr.fdacal"].predict(spectra), calibration.predict(spectra))
    assert opened.is_current(opened.library.entries[0])


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (fda.Despike(0), "width of a spike"),
        (fda.Despike(threshold=1), "at least 3"),
        (fda.EMSC(11), "degree of EMSC"),
        (fda.Normalise("height"), "normalise by"),
        (fda.Normalise("peak", (10, 20)), "no point from 10 to 20"),
        ("peak=900-940", "row 1 has no peak above zero from 900 to 940"),
        ("peak=high", "no preprocessing step"),
    ],
)
def test_bad_settings_are_refused(step, message):
    with pytest.raises(fda.DataError, match=message):
        fda.Chain(step, wavelengths=AXIS).fit(-peaks(10))


@pytest.mark.parametrize("mean", [0.03, 0.3, 1, 3])
@pytest.mark.parametrize("gain", [1, 0.004, np.linspace(1, 2, 700)], ids=["counts", "scaled", "corrected"])
def test_a_few_counts_are_noise_and_a_spike_among_them_still_goes(mean, gain):
    counts = np.random.default_rng(1).poisson(mean, (20, 700)).astype(float)
    counts[3, 200] = 60
    changed = fda.Despike().fit_transform(gain * counts) != gain * counts
    assert changed[3, 200]
    assert changed.sum() <= 5


def test_spikes_on_a_flat_line_are_not_taken_for_counts():
    X = np.zeros((1, 700))
    X[0, [50, 300, 600]] = 9
    assert not fda.Despike().fit_transform(X).any()
