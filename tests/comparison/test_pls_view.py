from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from fda_core import (
    DataError,
    Project,
    Recipe,
    Spectra,
    Study,
    load_project,
    make_classifier,
    make_method,
    pls_plots,
    pls_view,
)
from fda_core.io.sources import NamedBytes
from fda_core.models.probabilities import class_points

COUNT = 5


@pytest.fixture(scope="module")
def study(tecator):
    return Study(tecator, "fat")


def view_of(study, name, count=COUNT):
    return pls_view(study, make_method(name, n_components=count), "none")


def signed_like(ours, theirs):
    """A component's sign is arbitrary."""
    return theirs * np.sign(np.sum(np.asarray(ours) * theirs, axis=0))


def test_plsr_agrees_with_scikit_learn(study, new):
    X, y = study.training.spectra(), study.training.y
    theirs, view = PLSRegression(COUNT, scale=False).fit(X, y), view_of(study, "plsr")
    assert np.allclose(view.scores, signed_like(view.scores, theirs.x_scores_))
    assert np.allclose(view.loadings, signed_like(view.loadings, theirs.x_loadings_))
    assert np.allclose(view.coefficients["coefficient"], theirs.coef_.ravel())
    assert np.allclose(view.influence["residual"], theirs.predict(X) - y)
    assert np.allclose(view.influence["q"], np.square(X - theirs.inverse_transform(theirs.x_scores_)).sum(axis=1))
    explained = [PLSRegression(count, scale=False).fit(X, y).score(X, y) for count in range(1, COUNT + 1)]
    assert np.allclose(view.variance["y_cumulative"], explained)

    model = make_method("plsr", new.wavelengths, "none", n_components=COUNT).fit(X, y)
    scores = model.component_scores(new.values)
    assert np.allclose(scores, signed_like(scores, theirs.transform(new.values)))
    assert np.array_equal(model.vip_, view.vip["vip"])


def test_pcr_agrees_with_scikit_learn(study):
    X, y = study.training.spectra(), study.training.y
    theirs, view = PCA(COUNT, svd_solver="full").fit(X), view_of(study, "pcr")
    assert np.allclose(view.scores, signed_like(view.scores, theirs.transform(X)), atol=1e-6)
    assert np.allclose(view.loadings, signed_like(view.loadings, theirs.components_.T), atol=1e-6)
    assert np.allclose(view.variance["x"], theirs.explained_variance_ratio_)
    on_scores = LinearRegression().fit(theirs.transform(X), y)
    assert np.allclose(view.coefficients["coefficient"], on_scores.coef_ @ theirs.components_)
    assert np.mean(view.vip**2) == pytest.approx(1)


# What R's package pls 2.9.0 gives for the same rows, with hatvalues and rstandard of lm on its scores.
FROM_R = {
    "plsr": {
        "x": [98.5658390280, 0.5302658733, 0.7474695883, 0.1469701121, 0.0054465537],
        "r2": [0.23161352, 0.69131969, 0.81819299, 0.90243409, 0.94139127],
        "coefficients": [17.2277715, 24.8442626, -2.7013284],
        "leverage": [0.017654503, 0.104677097, 0.066669710],
        "studentized": [0.65222064, -3.23534776, -2.91017549],
        "scores": [18.067376786, 0.330085835, 0.669514099, 0.010681560, 0.015671251],
    },
    "pcr": {
        "x": [98.5683258155, 1.0076655738, 0.3061795553, 0.1084781449, 0.0056177662],
        "r2": [0.22833855, 0.24697450, 0.60932578, 0.89666584, 0.92957403],
        "coefficients": [9.0450239, 21.1614230, -8.4189476],
        "leverage": [0.025222554, 0.103929012, 0.068162554],
        "studentized": [0.4241182, -2.7708575, -2.7107201],
        "scores": [18.103735006, 0.342403277, 0.470356302, 0.134651761, 0.010339395],  # without their signs
    },
}


@pytest.mark.parametrize("name", FROM_R)
def test_the_view_agrees_with_r(study, name):
    view, samples = view_of(study, name), [0, 43, 171]
    ours = {
        "x": 100 * view.variance["x"],
        "r2": view.variance["y_cumulative"],
        "coefficients": view.coefficients["coefficient"].iloc[[0, 40, 99]],
        "leverage": view.influence["leverage"].iloc[samples],
        "studentized": -view.influence["studentized"].iloc[samples],  # R takes reference less fitted
        "scores": view.scores.iloc[43].abs(),
    }
    for figure, expected in FROM_R[name].items():
        assert ours[figure].tolist() == pytest.approx(expected, rel=1e-6), figure


def test_vip_agrees_with_chemotools(study):
    """The values are those of its VIPSelector, in version 0.5.0."""
    assert view_of(study, "plsr").vip["vip"].iloc[[0, 40, 99]].tolist() == pytest.approx(
        [1.2656473, 1.6352009, 1.305356]
    )


def test_plsda_agrees_with_scikit_learn_on_the_points_of_its_classes(three):
    study = Study(three, "target")
    view = pls_view(study, make_classifier("plsda", n_components=3), "none")
    codes = study.training.y.astype(int)
    X, Y = study.training.spectra(), class_points(codes)[codes]
    theirs = PLSRegression(3, scale=False, tol=1e-16, max_iter=5000).fit(X, Y)
    assert np.allclose(view.scores, signed_like(view.scores, theirs.x_scores_), atol=1e-5)
    assert view.variance["y_cumulative"].iloc[-1] == pytest.approx(theirs.score(X, Y))
    assert np.allclose(view.influence["residual"], np.linalg.norm(theirs.predict(X) - Y, axis=1), atol=1e-5)
    assert list(view.coefficients) == ["A", "B", "C"]
    assert [trace.name for trace in pls_plots(view)["scores"].data] == ["A", "B", "C"]


def test_the_scores_follow_the_preprocessing_and_the_order_of_the_axis(tecator):
    X, y = tecator.values, tecator.samples["fat"]
    ascending = make_method("plsr", tecator.wavelengths, "snv+d1", n_components=3).fit(X, y)
    descending = make_method("plsr", tecator.wavelengths[::-1], "snv+d1", n_components=3).fit(X[:, ::-1], y)
    scores = ascending.component_scores(X)
    assert np.allclose(scores, descending.component_scores(X[:, ::-1]))
    assert np.allclose(LinearRegression().fit(scores, y).predict(scores), ascending.predict(X))


def test_the_validation_set_has_no_part_in_the_view(tecator, study):
    spoiled = tecator.replace(samples=tecator.samples.assign(fat=np.r_[study.training.y, np.arange(43.0)]))
    pd.testing.assert_frame_equal(view_of(Study(spoiled, "fat"), "plsr").influence, view_of(study, "plsr").influence)


def test_a_project_of_version_1_has_a_view_of_its_own_model():
    comparison = (
        load_project(Path(__file__).parents[1] / "storage/saved/project/v1/meat.fdaproj").results.finished[0].value
    )
    name = next(name for name, result in comparison.results.items() if result.components)
    view = pls_view(comparison.study, name)
    assert np.allclose(view.influence["residual"], comparison.evaluations[name].fitted - comparison.study.training.y)
    with pytest.raises(DataError, match="Fit it again"):
        comparison.models[name].component_scores(comparison.study.training.spectra())


def test_a_saved_project_shows_the_same_view(small):
    project = Project(small, Recipe("target", ["plsr"], "snv"))
    before = pls_view(project.compare().study)
    reopened = load_project(NamedBytes("a.fdaproj", project.to_bytes())).compare()
    pd.testing.assert_frame_equal(pls_view(reopened.study).scores, before.scores)
    assert np.array_equal(reopened.models["plsr"].vip_, before.vip["vip"])


def test_one_component_and_more_than_the_rank_are_drawn():
    amounts = np.random.default_rng(0).random((20, 2))
    spectra = Spectra(
        amounts @ np.random.default_rng(1).random((2, 30)), np.arange(30.0), pd.DataFrame({"y": amounts[:, 0]})
    )
    study = Study(spectra, "y", split="none")
    for name in "plsr", "pcr":
        assert pls_plots(view_of(study, name, 1))["scores"].data[0].x.tolist() != []
        view = view_of(study, name, 4)
        assert view.variance["x_cumulative"].iloc[-1] == pytest.approx(1)
        assert np.isfinite(view.influence.to_numpy()).all() and np.isfinite(view.loadings.to_numpy()).all()
        assert view.influence["leverage"].sum() == pytest.approx(3)
        pls_plots(view)


def test_mistakes_are_explained(study):
    with pytest.raises(DataError, match="no components to show"):
        pls_view(study, "ridge")
    with pytest.raises(DataError, match="component's number"):
        pls_plots(view_of(study, "plsr"), components=(1, 6))
