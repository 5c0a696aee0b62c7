import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA

from fda_core._base.scaling import rms
from fda_core.lessons import pls
from fda_core.lessons.components import ANGLES, COUNTS, SUBSTANCES, meat_component, rebuild, turn_line
from fda_core.lessons.tecator import training_spectra


def test_the_components_lie_where_the_line_keeps_the_most_and_the_least():
    start = turn_line(0)
    for angle, component in (start.shares.idxmax(), 1), (start.shares.idxmin(), 2):
        assert turn_line(angle).component == component
        assert start.shares[angle] == pytest.approx(start.pca.explained[component - 1], abs=1e-3)
    assert sum(turn_line(angle).component is not None for angle in ANGLES) == 8


@pytest.mark.parametrize("substances", SUBSTANCES)
def test_mixtures_need_a_component_for_each_substance(substances):
    for count in COUNTS:
        result = rebuild(count, substances)
        assert ("is missing" in result.takeaway) == (count < substances)
        assert result.spare == max(count - substances, 0)


def test_a_component_of_the_meat_is_scikit_learns():
    expected = PCA(3).fit(training_spectra().values)
    result = meat_component(3, "none")
    assert result.explained == pytest.approx(expected.explained_variance_ratio_[2])
    assert abs(result.loading @ expected.components_[2]) == pytest.approx(1)
    assert "one sign" in meat_component(1, "none").takeaway and "one sign" not in result.takeaway


@pytest.mark.slow
def test_the_errors_of_plsr_are_scikit_learns():
    spectra = pls._simulation().spectra
    X, y = spectra.values, spectra.samples["target"].to_numpy()
    misses = PLSRegression(6, scale=False).fit(X[:80], y[:80]).predict(X) - y
    error = pls.fit_components(6, "plsr", 80).error
    assert (error["fitting"], error["new"]) == pytest.approx((rms(misses[:80]), rms(misses[-pls.NEW_SAMPLES :])))


@pytest.mark.slow
@pytest.mark.parametrize("method", pls.MODELS)
@pytest.mark.parametrize("samples", pls.SAMPLES)
def test_new_samples_bear_out_the_verdict_on_the_number_of_components(method, samples):
    fits = [pls.fit_components(count, method, samples) for count in pls.COUNTS]
    errors = fits[0].errors
    assert np.all(np.diff(errors["fitting"]) <= 0)
    for fit in fits:
        excess = fit.error["new"] / errors["new"].min()
        if "About right" in fit.takeaway:
            assert excess < 1.15
        elif "Too few" in fit.takeaway:
            assert excess > 1.05
        else:  # fitting noise gains nothing worth having
            assert fit.error["new"] > 0.95 * errors["new"][fit.best_count]
