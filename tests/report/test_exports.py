import io
import re
import statistics

import numpy as np
import pandas as pd
import pytest

from fda_core import Chain, Crop, DataError, ExcludeBands, Spectra, calibrate, make_method
from fda_core.report import bands_table, coefficients_table, is_linear, linear_weights, predictions_table, to_csv


def through_csv(table):
    return pd.read_csv(io.BytesIO(to_csv(table)))


@pytest.mark.parametrize(
    ("method", "preprocess", "first"),
    [
        ("plsr", "none", "none"),
        ("ridge", [Crop(870, 1030), ExcludeBands([(900, 915)]), "detrend+d2"], "none"),
        ("pcr", "snv+d1", "snv"),
        (make_method("spline-mi-linear", preprocess="d1", order=4, size=12, max_variables=3), "auto", "none"),
    ],
)
def test_linear_weights_give_the_predictions(tecator, method, preprocess, first):
    calibration = calibrate(tecator[:40], "fat", method, preprocess, folds=2).corrected(
        tecator[40:60], even_if_not_needed=True
    )
    weights = through_csv(linear_weights(calibration))
    stated_for = Chain(first, wavelengths=tecator.wavelengths).fit_transform(tecator.values)
    assert set(weights["applies_to"]) == {"spectra as measured" if first == "none" else "spectra after SNV"}
    np.testing.assert_allclose(weights["wavelength"], tecator.wavelengths)
    np.testing.assert_allclose(
        stated_for @ weights["weight"] + weights["intercept"][0], calibration.predict(tecator)["prediction"], atol=1e-7
    )


def by_msc(x, weights):
    slope, intercept = np.polyfit(weights["reference"], x, 1)
    return (x - intercept) / slope


@pytest.mark.parametrize(
    ("preprocess", "formula", "by_hand"),
    [
        ("snv+d1", "(x - AVERAGE(x)) / STDEV.P(x)", lambda x, _: (x - x.mean()) / statistics.pstdev(x)),
        ("msc+d2", "(x - INTERCEPT(x, reference)) / SLOPE(x, reference)", by_msc),
        ("norm", "divided by SQRT(SUMSQ(x))", lambda x, _: x / np.sqrt(x @ x)),
    ],
)
def test_the_formula_beside_the_weights_gives_the_prediction(tecator, new, preprocess, formula, by_hand):
    calibration = calibrate(tecator[:40], "fat", "plsr", preprocess, folds=2)
    weights = through_csv(linear_weights(calibration))
    assert formula in weights["formula"][0]
    predicted = weights["intercept"][0] + weights["weight"] @ by_hand(new.values[0], weights)
    assert predicted == pytest.approx(calibration.predict(new)["prediction"].iloc[0])


def test_a_reference_on_another_axis_is_not_set_beside_the_weights(tecator):
    weights = linear_weights(calibrate(tecator[:40], "fat", "plsr", ["msc", Crop(900, 1000), "d1+snv"], folds=2))
    assert "reference" not in weights
    assert re.search("MSC: .*not in this table.*Crop.*1st derivative.*SNV: ", weights["formula"][0])


def test_a_model_without_weights_or_basis_says_so(small, comparison):
    kernel = make_method("gaussian-lssvm", preprocess="none", size=4).fit(small.values, small.samples.iloc[:, 0])
    assert not is_linear(kernel)
    with pytest.raises(DataError, match="not linear"):
        linear_weights(kernel)
    with pytest.raises(DataError, match="no single basis"):
        coefficients_table(comparison.models["plsr"], small)


def test_bands_are_listed_with_what_else_they_need(comparison):
    table = bands_table(comparison.models, "nm")
    assert list(zip(table["low"], table["high"], strict=True)) == comparison.models["bands"].bands_
    assert (set(table["method"]), set(table["also_needs"])) == ({"bands"}, {"SNV"})


def test_coefficients_are_those_of_the_treated_spectra(small, comparison):
    model = comparison.models["bands"]
    table = through_csv(coefficients_table(model, small))
    np.testing.assert_allclose(table.iloc[:, 1:], model.chain_.transform(small.values) @ model.basis_.projection_.T)
    assert table.columns.str.contains("selected").sum() == len(model.selected_)
    assert table["sample"][0] == "'=1+1"


def test_predictions_keep_unnamed_ids_and_leave_missing_bounds_empty(tecator):
    spectra = Spectra(tecator.values[:2], tecator.wavelengths, pd.DataFrame(index=["@a", "b"]))
    predictions = calibrate(tecator[:12], "fat", "ridge", "none").predict(spectra, warn=False)
    table = through_csv(predictions_table(predictions))
    assert table["sample"].tolist() == ["'@a", "b"] and set(table["level"]) == {0.95}
    assert table[["lower", "upper"]].isna().all(axis=None)
    np.testing.assert_allclose(table["prediction"], predictions["prediction"])
