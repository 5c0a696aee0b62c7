"""What methods do to save time on large sets must leave their findings as they were."""

import numpy as np
import pytest

import fda_core as fda
from fda_core._base.scaling import rms
from fda_core.methods import training as training_module
from fda_core.methods.screening import gross_outliers


def training_of(spectra, **settings):
    return fda.Study(spectra, "target", split="none", **settings).training


def test_a_search_at_intervals_finds_the_basis_of_the_full_search(monkeypatch):
    spectra = fda.simulate(20, 300).spectra
    full = fda.search_bspline(spectra.values, spectra.wavelengths)
    assert training_of(spectra).treated([]).spline_search().errors.equals(full.errors)

    monkeypatch.setattr(training_module, "FULL_SEARCH_VALUES", 1000)
    short = training_of(spectra).treated([]).spline_search()
    assert len(short.errors) < len(full.errors) / 3
    assert np.allclose(short.errors, full.errors.loc[short.errors.index])
    assert (short.order, short.size) == (full.order, full.size)


@pytest.mark.slow
@pytest.mark.parametrize(("samples", "scans"), [(25, 20), (250, 2)])
def test_a_gross_error_is_found_among_many_rows_however_few_the_samples(samples, scans):
    spectra = fda.simulate(samples, 60, replicates=scans).spectra
    table = spectra.samples.copy()
    is_wrong = (table["group"] == table["group"].iloc[0]).to_numpy()
    table.loc[is_wrong, "target"] *= 10
    training = training_of(spectra.replace(samples=table), groups="group")
    assert gross_outliers(training, "none").tolist() == np.flatnonzero(is_wrong).tolist()


def test_a_covariance_from_a_subsample_is_still_fitted_on_every_row():
    X, new = np.random.default_rng(0).uniform(-2, 2, (2, 200, 2))
    y = np.sin(2 * X[:, 0]) + np.random.default_rng(1).normal(0, 0.1, 200)
    rough, full = (fda.GaussianProcess(evidence_rows=rows).fit(X, y) for rows in (50, 200))
    assert rough.log_evidence_ != full.log_evidence_
    assert len(rough.formula_.centers) == 200
    assert rms(rough.predict(new) - full.predict(new)) < 0.03
