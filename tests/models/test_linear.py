import numpy as np
import pytest
from sklearn import linear_model
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.model_selection import LeaveOneGroupOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from fda_core import PCR, PLSR, DataError, LeastSquares, Ridge, load_example
from fda_core.samples.folds import assign_folds

TECATOR = load_example("tecator")
ROWS = np.unique(TECATOR.values, axis=0, return_index=True)[1][:90]
X, Y = TECATOR.values[ROWS], TECATOR.samples["fat"].to_numpy()[ROWS]


@pytest.mark.parametrize("components", [1, 8, 20])
def test_plsr_and_its_cross_validation_agree_with_scikit_learn(components):
    ours, theirs = PLSR(components).fit(X, Y), PLSRegression(components, scale=False)
    folds = PredefinedSplit(assign_folds(np.arange(90), 10, 0))
    assert np.allclose(ours.cv_residuals_, Y - cross_val_predict(theirs, X, Y, cv=folds), atol=1e-5)
    assert np.allclose(ours.predict(X), theirs.fit(X, Y).predict(X), atol=1e-6)


@pytest.mark.parametrize("components", [1, 12])
def test_plsr_on_wide_spectra_agrees_with_scikit_learn(components):
    wide, y = X[:25], Y[:25]
    ours, theirs = PLSR(components).fit(wide, y), PLSRegression(components, scale=False)
    folds = PredefinedSplit(assign_folds(np.arange(25), 10, 0))
    assert np.allclose(ours.cv_residuals_, y - cross_val_predict(theirs, wide, y, cv=folds), atol=1e-4)
    assert np.allclose(ours.predict(X), theirs.fit(wide, y).predict(X), atol=1e-6)


def test_one_huge_value_does_not_hide_the_rest_of_wide_spectra():
    wide = X[:25].copy()
    wide[0, 17] = 1e8
    folds = PredefinedSplit(assign_folds(np.arange(25), 10, 0))
    theirs = Y[:25] - cross_val_predict(PLSRegression(6, scale=False), wide, Y[:25], cv=folds)
    assert np.allclose(PLSR(6).fit(wide, Y[:25]).cv_residuals_[1:], theirs[1:], atol=1e-2)


def test_vip_follows_its_definition():
    theirs = PLSRegression(5, scale=False).fit(X, Y)
    explained = theirs.y_loadings_[0] ** 2 * np.square(theirs.x_scores_).sum(axis=0)
    assert np.allclose(PLSR(5).fit(X, Y).vip_, np.sqrt(100 * theirs.x_weights_**2 @ explained / explained.sum()))


def test_importance_is_the_size_of_the_standardised_coefficients():
    size = np.abs(PLSRegression(5, scale=False).fit(X, Y).coef_[0]) * X.std(axis=0)
    assert np.allclose(PLSR(5).fit(X, Y).importance_, size / size.max())


def test_pcr_agrees_with_scikit_learn():
    theirs = make_pipeline(PCA(9, svd_solver="full"), linear_model.LinearRegression()).fit(X, Y)
    assert np.allclose(PCR(9).fit(X, Y).predict(X), theirs.predict(X), atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("group_size", [1, 3, 30])
@pytest.mark.parametrize("columns", [slice(None), slice(None, None, 20)])
def test_ridge_holds_out_whole_groups_exactly(group_size, columns):
    groups, theirs = np.arange(90) // group_size, linear_model.Ridge(1e-3, solver="svd")
    ours = Ridge(1e-3).fit(X[:, columns], Y, groups)
    refitted = cross_val_predict(theirs, X[:, columns], Y, groups=groups, cv=LeaveOneGroupOut())
    assert np.allclose(ours.cv_residuals_, Y - refitted, atol=1e-4)
    assert np.allclose(ours.predict(X[:, columns]), theirs.fit(X[:, columns], Y).predict(X[:, columns]), atol=1e-4)


def test_least_squares_agrees_with_scikit_learn():
    few = X[:, ::25]
    assert np.allclose(LeastSquares().fit(few, Y).coef_, linear_model.LinearRegression().fit(few, Y).coef_, rtol=1e-4)


@pytest.mark.parametrize("model", [PLSR, PCR])
def test_components_beyond_the_rank_add_nothing(model):
    random = np.random.default_rng(0)
    scores = random.normal(size=(12, 2))
    flat, y = scores @ random.normal(size=(2, 40)), scores @ [1, 2] + random.normal(0, 0.1, 12)
    assert model().fit(flat, y).n_components_ == 2
    assert np.allclose(model(6).fit(flat, y).coef_, model(2).fit(flat, y).coef_)
    with pytest.raises(DataError, match="12 spectra of 40 points allow 11"):
        model(12).fit(flat, y)


def test_plsr_on_very_wide_spectra_agrees_with_scikit_learn():
    X = np.random.default_rng(0).normal(size=(12, 700))
    ours, theirs = PLSR(3).fit(X, X[:, 0]), PLSRegression(3, scale=False).fit(X, X[:, 0])
    assert np.allclose(ours.coef_, theirs.coef_[0])
