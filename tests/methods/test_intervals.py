import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

from fda_core import EPO, PLSR, DataError, Project, Recipe, Study, load_project, make_method
from fda_core.comparison.selections import evaluate_on_bands
from fda_core.io.sources import NamedBytes
from fda_core.methods import DEFAULT_METHODS
from fda_core.report import linear_weights
from fda_core.spectra.axis import inside

RANDOM = np.random.default_rng(0)
AXIS, X = 1000 + 2.0 * np.arange(60), RANDOM.normal(size=(50, 60))
Y = X[:, 12:18].sum(axis=1) - X[:, 42:48].sum(axis=1) + RANDOM.normal(0, 0.1, 50)


def test_it_finds_the_intervals_that_carry_the_target_and_is_plain_pls_on_them():
    model = make_method("ipls", AXIS, "none", n_intervals=10, max_intervals=2).fit(X, Y)
    assert model.bands_ == [(1024, 1034), (1084, 1094)]
    kept = inside(model.bands_, AXIS)
    theirs = PLSRegression(model.n_variables_, scale=False).fit(X[:, kept], Y)
    assert np.allclose(model.predict(X * kept), theirs.predict(X[:, kept]))
    assert np.allclose(linear_weights(model)["weight"][kept], theirs.coef_.ravel())


def test_it_stops_where_no_interval_lowers_the_error():
    model = make_method("ipls", AXIS, "none", n_intervals=10).fit(X, Y)
    left = [points for points in np.split(np.arange(60), 10) if points[0] not in model.selected_]
    with_one_more = [PLSR().fit(X[:, np.union1d(model.selected_, points)], Y).cv_rmse_ for points in left]
    assert len(left) > 5 and model.model_.cv_rmse_ <= min(with_one_more)


def test_the_first_interval_is_the_best_alone():
    alone = [PLSR().fit(X[:, start : start + 6], Y).cv_rmse_ for start in range(0, 60, 6)]
    model = make_method("ipls", AXIS, "none", n_intervals=10, max_intervals=1).fit(X, Y)
    assert model.selected_.tolist() == list(6 * np.argmin(alone) + np.arange(6))


def test_it_is_compared_only_when_named_and_explains_a_wrong_setting():
    assert "ipls" not in DEFAULT_METHODS
    with pytest.raises(DataError, match="number of intervals"):
        make_method("ipls", AXIS, n_intervals=1).fit(X, Y)


def test_plsr_on_the_bands_has_in_each_fold_the_bands_of_that_fold(small):
    study = Study(small, "target", folds=3)
    selector = study.evaluate(make_method("ipls", n_intervals=8, max_intervals=2), "none")
    on_bands = evaluate_on_bands(study, selector, study.fit(make_method("plsr", n_components=20), "none"))
    X, y = study.training.spectra(), study.training.y
    for number, predictor in enumerate(selector.fold_predictors):
        kept, held_out = inside(predictor.ranges(0.01), small.wavelengths), study.rows.fold == number
        expected = PLSR().fit(X[~held_out][:, kept], y[~held_out]).predict(X[held_out][:, kept])
        assert np.allclose(on_bands.held_out[held_out], expected)


@pytest.mark.slow
@pytest.mark.parametrize("preprocess", ["auto", "snv+auto+autoscale"])
def test_a_selection_saves_its_plsr_on_the_bands(small, preprocess):
    project = Project(small, Recipe("target", preprocess=preprocess, selector="ipls", folds=2))
    project.edit(settings={"ipls": {"n_intervals": 5, "max_intervals": 2}})
    selection = project.select()
    reopened = load_project(NamedBytes("a.fdaproj", project.to_bytes())).select()
    assert reopened.with_plsr_on_bands.table.equals(selection.with_plsr_on_bands.table)
    read = selection.on_bands.model.chain_.wavelengths_
    assert np.array_equal(read, small.wavelengths[inside(selection.model.bands_, small.wavelengths)])


def test_plsr_on_the_intervals_of_ipls_is_ipls_itself_also_after_epo(small):
    study, steps = Study(small, "target", folds=2), ["snv", EPO(np.sin(np.arange(40) / [[3], [7]]), 1), "autoscale"]
    selector = study.evaluate(make_method("ipls", n_intervals=5, max_intervals=2), steps)
    assert np.allclose(evaluate_on_bands(study, selector, study.fit("plsr", steps)).held_out, selector.held_out)
