import numpy as np
import pytest

import fda_core as fda
from fda_core import DataError, make_method
from fda_core._base.scaling import rms
from fda_core.methods.filter_choices import catalog_as_text, catalog_from_text
from fda_core.methods.filters import _best_set
from fda_core.selection.exchange import ExchangeSearch

MEAT = fda.load_example("tecator")[:70]
AXIS, X, Y = MEAT.wavelengths, MEAT.values, MEAT.samples["fat"].to_numpy()


def designed(preprocess="auto", values=X, **settings):
    return make_method("filters", AXIS, preprocess, screening=False, **settings).fit(values, Y)


def codes(model):
    return [note.code for note in model.notes_]


def test_a_reading_is_the_mean_under_a_gaussian_of_that_width_at_half_height():
    model = designed(n_filters=4, width=20)
    weights = np.exp(-4 * np.log(2) * ((AXIS - model.centers_[:, None]) / 20) ** 2)
    np.testing.assert_allclose(model.readings(X), X @ weights.T / weights.sum(axis=1), rtol=1e-5)
    assert model.design_["center"].tolist() == sorted(model.centers_)


@pytest.mark.parametrize("preprocess", ["auto", "snv+d1", [fda.Crop(880, 1040), "absorbance"]])
def test_the_model_sees_the_readings_and_nothing_else(preprocess):
    model = designed(preprocess, n_filters=4)
    np.testing.assert_allclose(model.predict_readings(model.readings(X)), model.predict(X), atol=1e-7)
    responses = model.readings(np.eye(100))
    change = np.random.default_rng(0).normal(0, 0.1, X.shape)
    unseen = change - change @ responses @ np.linalg.pinv(responses)
    np.testing.assert_allclose(model.predict(X + unseen), model.predict(X), atol=1e-7)
    assert ("steps_need_a_spectrum" in codes(model)) == (preprocess == "snv+d1")


def test_a_design_for_a_noisy_sensor_does_better_on_one():
    def error_on_noisy_sensor(model):
        readings = model.readings(X)
        return rms(model.predict_readings(readings + np.random.default_rng(1).normal(0, 0.005, readings.shape)) - Y)

    assert error_on_noisy_sensor(designed(noise=0.005)) < 0.3 * error_on_noisy_sensor(designed(noise=0))


def test_only_listed_filters_within_the_spectra_are_taken():
    model = designed(width=15, catalog=[(930, 10), (930, 30), 970, (900, 25), (1300, 10)])
    assert model.centers_.tolist() == [900, 930, 970]
    assert model.widths_[[0, 2]].tolist() == [25, 15]
    assert codes(model)[:2] == ["filters_outside", "fewer_filters"]


def test_a_listed_filter_near_the_end_of_the_axis_is_used_and_named():
    model = designed(n_filters=3, catalog=[861, 930, 1031.5])
    assert model.centers_.tolist() == [861, 930, 1031.5]
    assert codes(model)[0] == "filters_at_the_edge" and model.notes_[0].endswith("861, 1031.5.")


def test_a_larger_design_starts_from_the_smaller():
    readings = np.random.default_rng(0).normal(size=(60, 12))
    search = ExchangeSearch(readings, np.zeros(12), readings[:, :6].sum(axis=1), np.arange(60), np.eye(12, dtype=bool))
    smaller = search.best_sets(2)[-1]
    search.best_sets = lambda size: [smaller] if size == 2 else [(8, 9, 10, 11)]  # a fresh search that goes astray
    assert set(smaller) < set(_best_set(search, 4, lambda taken: -sum(taken)))


@pytest.mark.slow
def test_six_noisy_filters_are_clearly_better_than_three():
    study = fda.Study(fda.load_example("tecator"), "fat")
    three, six = fda.filter_curve(study, make_method("filters", noise=0.0005), counts=[3, 6])["cv_rmse"]
    assert six < 1.63 < three


def test_no_filter_reaches_into_an_excluded_band():
    assert (np.abs(designed([fda.ExcludeBands([(920, 940)])], width=10).centers_ - 930) > 18).all()


def test_a_list_is_read_from_text_and_written_back():
    assert catalog_as_text(catalog_from_text(" 910 / 10;970.5\n")) == "910/10, 970.5"
    assert catalog_from_text(" ") is None
    with pytest.raises(DataError, match="'9x' is not a filter"):
        catalog_from_text("910, 9x")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n_filters": 0}, "number of filters"),
        ({"n_filters": 41}, "at most 40"),
        ({"width": 0}, "above 0"),
        ({"width": 150}, "No filter lies within"),
        ({"noise": -1}, "standard deviation"),
        ({"catalog": []}, "must list each filter"),
        ({"catalog": [(900, 10, 1)]}, "must list each filter"),
    ],
)
def test_bad_settings_are_explained(settings, cause):
    with pytest.raises(DataError, match=cause):
        designed(**settings)


def test_readings_that_drown_in_the_noise_have_no_absorbance():
    with pytest.raises(DataError, match="too dark"):
        designed("absorbance", 10**-X, noise=0.001)


def test_bad_readings_are_explained():
    model = designed(n_filters=2)
    with pytest.raises(DataError, match="has 2 filters"):
        model.predict_readings(X)
    with pytest.raises(DataError, match="missing value"):
        model.predict_readings([[1, np.nan]])


def test_the_curve_and_the_shifts_count_the_noise_and_ignore_the_validation_set():
    def measured(spectra):
        study = fda.Study(spectra, "fat", split="side", folds=2)
        method = make_method("filters", n_filters=3, noise=0.003, screening=False)
        return fda.filter_curve(study, method, counts=[1, 3]), study, method

    sides = MEAT.samples.assign(side=["train"] * 60 + ["test"] * 10)
    curve, study, method = measured(MEAT.replace(samples=sides))
    assert curve.equals(measured(MEAT.replace(samples=sides.assign(fat=np.r_[Y[:60], np.zeros(10)])))[0])
    row = curve.loc[3]
    assert row["cv_rmse_low"] < row["cv_rmse"] < row["cv_rmse_high"] < curve.at[1, "cv_rmse"]
    assert row["cv_rmse"] > rms(study.evaluate(method).held_out - Y[:60])
    np.testing.assert_allclose(fda.shift_costs(study, method, 0), row["cv_rmse"])
    shifted = fda.shift_costs(study, method, 3)
    assert shifted["rmse"].max() > 1.5 * row["cv_rmse"]
    assert shifted["rmse_corrected"].max() < shifted["rmse"].max()
