import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.preprocessing import StandardScaler

from fda_core import EPO, SNV, Autoscale, Chain, DataError, Study, calibrate_in, load_calibration, make_method
from fda_core.io.sources import NamedBytes
from fda_core.preprocessing import candidate_steps
from fda_core.preprocessing.chain import with_epo
from fda_core.report import linear_weights


def test_it_agrees_with_scikit_learn_on_new_spectra_and_dead_channels(tecator):
    X = tecator.values.copy()
    X[:100, 3] = 0.1
    assert np.allclose(Autoscale().fit(X[:100]).transform(X), StandardScaler().fit(X[:100]).transform(X))


def test_plsr_after_it_is_scikit_learns_scaled_pls_and_its_weights_fold_it_in(tecator, new):
    X, y = tecator.values[:172], tecator.samples["fat"][:172]
    model = make_method("plsr", tecator.wavelengths, "autoscale", n_components=6).fit(X, y)
    assert np.allclose(model.predict(new.values), PLSRegression(6).fit(X, y).predict(new.values))
    weights = linear_weights(model)
    assert np.allclose(weights["intercept"][0] + new.values @ weights["weight"], model.predict(new.values))


def test_it_stays_last():
    epo = EPO(np.eye(2, 9), 1)
    assert [type(step) for step in candidate_steps(with_epo("auto+autoscale", epo))[1]] == [SNV, EPO, Autoscale]
    for wrong in "autoscale+snv", "autoscale+auto":
        with pytest.raises(DataError, match="Put it last"):
            candidate_steps(wrong)
    with pytest.raises(DataError, match="Put it last"):
        Chain("autoscale+d1").fit(np.eye(9))


@pytest.mark.parametrize("method", ["plsr", "plsda"])
def test_a_saved_linear_model_predicts_as_compared_without_the_exact_mean_or_spread(small, three, method):
    study = Study(three if method == "plsda" else small, "target")
    model, test = study.fit(method, "snv+autoscale"), study.spectra.values[study.rows.test]
    saved = load_calibration(NamedBytes("a.fdacal", calibrate_in(study, method, "snv+autoscale").to_bytes()))
    assert np.allclose(saved.predictor.predict(test), model.result_.predictor.predict(test))
    exact, held = model.chain_.steps_[-1], saved.predictor.members[0].chain.steps_[-1]
    assert np.median(np.abs(held.scale_ / exact.scale_ - 1)) > 1e-3 and not np.allclose(held.mean_, exact.mean_)
    assert not saved.holds_spectra


@pytest.mark.slow
def test_a_model_that_needs_the_exact_spread_says_so(small):
    study = Study(small, "target", folds=2)
    made = calibrate_in(study, "spline-mi-linear", "autoscale")
    saved = load_calibration(NamedBytes("a.fdacal", made.to_bytes()))
    assert np.allclose(
        saved.predict(small)["prediction"], study.fit("spline-mi-linear", "autoscale").predict(small.values)
    )
    assert saved.holds_spectra and "without autoscaling" in saved.discloses
