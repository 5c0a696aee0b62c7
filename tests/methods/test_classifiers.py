import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score, confusion_matrix, recall_score

from fda_core import CLASSIFIERS, GaussianProcess, Project, Recipe, Ridge, Spectra, compare, make_classifier, simulate
from fda_core.comparison.class_figures import paired_difference
from fda_core.models import gaussian_process
from fda_core.models.components import PLS2
from fda_core.models.evidence import Evidence
from fda_core.spectra.axis import inside

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(40, 6))
Y = np.tanh(X[:, :3]) + RANDOM.normal(0, 0.1, (40, 3))
PAIRS = np.arange(40) // 2


def test_pls2_agrees_with_scikit_learn():
    ours = PLS2(n_components=3).fit_grouped(X, Y, PAIRS)
    theirs = PLSRegression(3, scale=False, tol=1e-14, max_iter=10_000).fit(X, Y)
    assert np.allclose(ours.formula_.predict(X), theirs.predict(X), atol=1e-5)


def test_the_evidence_of_several_outputs_has_the_gradient_that_it_claims():
    evidence = Evidence(X, Y, PAIRS, np.eye(6), 1.0)
    logs = RANDOM.normal(0, 0.3, 9)
    slopes = approx_fprime(logs, lambda point: evidence.negative_log(point).value, 1e-6)
    assert np.allclose(evidence.negative_log(logs).derivatives()[0], slopes, atol=1e-3)


@pytest.mark.parametrize("exact_rows", [1000, 10])
@pytest.mark.parametrize("model", [GaussianProcess(), Ridge(0.5)], ids=["process", "ridge"])
def test_several_outputs_are_fitted_as_each_would_be_alone(model, exact_rows, monkeypatch):
    monkeypatch.setattr(gaussian_process, "EXACT_ROWS", exact_rows)
    model.fit_grouped(X, Y, np.arange(40))
    for column in range(3):
        alone = model.refitted(X, Y[:, column], np.arange(40))
        assert np.allclose(model.formula_.predict(X)[:, column], alone.formula_.predict(X))
        assert np.allclose(model.cv_residuals_[:, column], alone.cv_residuals_)


@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_probabilities_hold_and_a_small_class_is_found(name):
    spectra = simulate(1500, 60, classes=3, informative=1, interfering=4).spectra
    labels = spectra.samples["target"].to_numpy()
    train = np.concatenate(
        [np.flatnonzero(labels == each)[:count] for each, count in zip("ABC", (130, 15, 40), strict=True)]
    )
    new = np.setdiff1d(np.arange(600, 1500), train)
    model = make_classifier(name, spectra.wavelengths, "none").fit(spectra.values[train], labels[train])
    predicted = model.predict(spectra.values[new])
    assert recall_score(labels[new], predicted, labels=["B"], average="macro") > 0.55
    sureness = model.predict_proba(spectra.values[new]).max(axis=1)
    assert sureness.mean() == pytest.approx(np.mean(predicted == labels[new]), abs=0.05)


def test_observed_priors_move_the_odds_by_the_sizes_of_the_classes(three):
    labels = np.where(three.samples["target"] == "A", 0, 1)
    equal, observed = (
        make_classifier("plsda", preprocess="none", priors=priors).fit(three.values, labels)
        for priors in ("equal", "observed")
    )
    odds = [np.divide(*model.predict_proba(three.values).T) for model in (equal, observed)]
    assert np.allclose(odds[1] / odds[0], 0.5) and equal.classes_.tolist() == [0, 1]


@pytest.mark.slow
def test_shuffled_labels_stay_at_chance(three, relabelled):
    shuffled = relabelled(three, np.random.default_rng(1).permutation(three.samples["target"]))
    result = compare(shuffled, "target", preprocess="snv", split="none")
    assert result.table["cv_balanced_accuracy"].max() < 0.45 and result.recommended is None
    assert result.predictions["probability"].mean() < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("marked_by", ["group", "id", "name", "nothing"])
def test_noise_in_triplicate_stays_at_chance(marked_by):
    random = np.random.default_rng(0)
    sample = np.repeat(np.arange(60), 3)
    values = random.normal(size=(60, 80))[sample] + random.normal(0, 0.05, (180, 80))
    samples = pd.DataFrame({"kind": random.permutation(["a", "b"] * 30)[sample]})
    if marked_by == "group":
        samples["group"] = sample
    elif marked_by != "nothing":
        samples.index = [
            f"S{each}_{row % 3 + 1}" if marked_by == "name" else f"S{each}" for row, each in enumerate(sample)
        ]
    result = compare(Spectra(values, np.arange(80) + 1000, samples), "kind", preprocess="none", split="none")
    assert result.table["cv_balanced_accuracy"].max() < 0.68 and result.recommended is None


def test_the_figures_agree_with_scikit_learn_and_name_the_mistakes(three):
    result = compare(three[:120], "target", {"plsda": "plsda", "lda": LinearDiscriminantAnalysis()}, "none")
    own = result.predictions.query("method == 'lda' and set == 'cross-validation'")
    reference, predicted = own["reference"], own["prediction"]
    assert result.table.at["lda", "cv_balanced_accuracy"] == pytest.approx(
        balanced_accuracy_score(reference, predicted)
    )
    assert np.array_equal(result.confusion("lda"), confusion_matrix(reference, predicted))
    specificity = recall_score(reference != "B", predicted != "B")
    assert result.by_class("lda").at["B", "specificity"] == pytest.approx(specificity)
    wrong = result.misclassified("lda").query("set == 'cross-validation'")
    assert len(wrong) and set(wrong["sample"]) == set(own["sample"][reference != predicted])


def test_the_interval_of_a_difference_holds_with_uneven_classes_and_replicates():
    random = np.random.default_rng(0)
    codes = np.repeat([0, 1], [50, 10])
    scans = np.repeat(np.arange(60), 3)

    def answers(accuracy):
        return np.eye(2)[np.where(random.random(60) < accuracy, codes, 1 - codes)][scans]

    found = [paired_difference(codes[scans], answers(0.9), answers(0.8), scans) for _ in range(400)]
    assert 0.93 < np.mean([each.low <= 0.1 <= each.high for each in found]) < 0.995


def test_the_bands_that_are_relied_on_are_the_true_ones():
    simulation = simulate(120, 200, classes=3, informative=2, scatter=0, baseline=0)
    ranked = Project(simulation.spectra, Recipe(preprocess="none", folds=3)).select().ranked_bands()
    leading = ranked.head(2)
    assert inside(simulation.true_bands, leading["peak"].to_numpy()).all()
    assert leading["stability"].min() > 0.6
