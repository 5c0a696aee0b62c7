import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import cdist

from fda_core import LSSVM, BayesianNetworks, GaussianProcess, RBFNetwork, Ridge
from fda_core._base.scaling import rms
from fda_core.models import gaussian_process, lssvm
from fda_core.models.bayesian_networks import network_jacobian, network_outputs
from fda_core.models.evidence import START, Covariance, Evidence
from fda_core.models.stacking import committee_weights

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.uniform(-2, 2, (2, 120, 3))


def truth(rows):
    return np.sin(1.5 * rows[:, 0]) + 0.5 * rows[:, 1]


Y = truth(X) + RANDOM.normal(0, 0.05, 120)


def with_bias(gram, noise, y, cross):
    """Predictions from the bordered linear system of an LS-SVM."""
    ones = np.ones((len(y), 1))
    solution = np.linalg.solve(np.block([[np.zeros((1, 1)), ones.T], [ones, gram + np.diag(noise)]]), np.r_[0, y])
    return solution[0] + cross @ solution[1:]


def lssvm_by_its_system(rows, y, new, gamma, width):
    gram, cross = (np.exp(-cdist(these, rows, "sqeuclidean") / width**2) for these in (rows, new))
    return with_bias(gram, np.full(len(y), 1 / gamma), y, cross)


@pytest.mark.parametrize("group_size", [1, 3, 40])
def test_the_lssvm_and_its_held_out_errors_solve_the_linear_system(group_size):
    groups = np.arange(120) // group_size
    model = LSSVM(gamma=50, width=2).fit(X, Y, groups)
    assert np.allclose(model.predict(NEW), lssvm_by_its_system(X, Y, NEW, 50, 2))
    for group in range(3):
        out = groups == group
        assert np.allclose(model.cv_residuals_[out], Y[out] - lssvm_by_its_system(X[~out], Y[~out], X[out], 50, 2))


def test_finer_grids_lower_the_lssvms_error():
    assert LSSVM(rounds=3).fit(X, Y).cv_rmse_ < LSSVM(rounds=1).fit(X, Y).cv_rmse_


@pytest.mark.slow
@pytest.mark.parametrize("model", [RBFNetwork(), LSSVM(), GaussianProcess(), BayesianNetworks()], ids=repr)
def test_a_curved_relation_is_learned_and_its_slopes_are_right(model):
    model.fit(X, Y)
    assert rms(model.predict(NEW) - truth(NEW)) < 0.2  # a linear fit leaves 0.45
    numeric = [(model.predict(NEW + step) - model.predict(NEW - step)) / 2e-3 for step in 1e-3 * np.eye(3)]
    assert np.allclose(model.formula_.slopes(NEW), np.transpose(numeric), atol=1e-3)


@pytest.mark.parametrize("model", [GaussianProcess(), BayesianNetworks()], ids=repr)
def test_relevance_finds_the_useless_variable(model):
    relevance = model.fit(X, Y).relevance_
    assert relevance[0] == 1
    assert relevance[2] < 0.2


def test_the_gaussian_process_predicts_its_posterior_mean():
    model = GaussianProcess().fit(X, Y)
    rows, new = ((these - X.mean(axis=0)) / model.scale_ for these in (X, NEW))
    expected = with_bias(model.covariance_(rows, rows), np.ones(120), Y, model.covariance_(new, rows))
    assert np.allclose(model.predict(NEW), expected, atol=1e-6)
    assert model.noise_ == pytest.approx(0.05, rel=0.25)


SAMPLES = {"single scans": np.arange(30), "replicates": np.r_[np.arange(14), np.arange(10), np.arange(6)]}
LINES = np.array([[1, 0], [0.5, 0.5], [0, 1]])
LOGS = np.array([1, 2, -1, 0.3, -0.4])


@pytest.mark.parametrize("samples", SAMPLES.values(), ids=SAMPLES)
def test_the_evidence_gradient_agrees_with_finite_differences(samples):
    evidence = Evidence(X[:30], Y[:30], samples, LINES, 0.8)
    numeric = approx_fprime(LOGS, lambda point: evidence.negative_log(point).value, 1e-7)
    assert np.allclose(evidence.negative_log(LOGS).derivatives()[0], numeric, atol=1e-4)


@pytest.mark.parametrize("samples", SAMPLES.values(), ids=SAMPLES)
def test_the_evidence_is_that_of_the_samples_given_that_their_scans_agree(samples):
    count = samples.max() + 1
    rows, values = X[:30], Y[:count]

    def by_the_book(logs):
        """Condition the first scans on zero differences to the others, and take the density of their contrasts."""
        covariance = Covariance.from_logs(logs, LINES)(rows, rows) + np.diag(np.bincount(samples)[samples])
        first, differences = np.eye(30)[1:count] - np.eye(30)[0], (np.eye(30) - np.eye(30)[samples])[count:]
        across = first @ covariance @ differences.T
        given = first @ covariance @ first.T - across @ np.linalg.solve(
            differences @ covariance @ differences.T, across.T
        )
        contrasts = values[1:] - values[0]
        misfit = contrasts @ np.linalg.solve(given, contrasts)
        return ((count - 1) * np.log(misfit) + np.linalg.slogdet(given)[1] + logs[3:] @ logs[3:] / 0.8**2) / 2

    evidence = Evidence(rows, values[samples], samples, LINES, 0.8)
    for logs in LOGS, -LOGS:
        assert evidence.negative_log(logs).value == pytest.approx(by_the_book(logs))


def test_the_curvature_of_the_evidence_is_the_average_information():
    rows, y = X[:30], Y[:30]

    def matrix(logs):
        return Covariance.from_logs(logs, LINES)(rows, rows) + np.eye(30)

    inverse = np.linalg.inv(matrix(LOGS))
    precision = inverse - np.outer(inverse.sum(axis=0), inverse.sum(axis=0)) / inverse.sum()
    dual = precision @ y
    moves = approx_fprime(LOGS, lambda logs: matrix(logs) @ dual, 1e-7)
    misfit = y @ dual
    information = 29 / (2 * misfit) * (moves.T @ precision @ moves - np.outer(dual @ moves, dual @ moves) / misfit)
    curvature = Evidence(rows, y, np.arange(30), LINES, 0.8).negative_log(LOGS).derivatives()[1]
    assert np.allclose(curvature, information + np.diag([0, 0, 0, 1, 1]) / 0.8**2, atol=1e-4)


@pytest.mark.parametrize("samples", SAMPLES.values(), ids=SAMPLES)
def test_the_search_ends_near_the_peak_of_the_evidence(samples):
    evidence = Evidence(X[samples] + 0.02 * X[30:60], Y[samples], samples, LINES, 0.8)
    peak = minimize(lambda logs: evidence.negative_log(logs).value, [*START, 0, 0], bounds=[(-9, 18)] * 5)
    assert evidence.most_probable(25)[1] == pytest.approx(-peak.fun, abs=0.3)


def test_a_process_is_not_rewarded_for_recognising_its_replicates():
    """Fifteen mixtures are scanned at seven temperatures, which shift the peaks. Such a reward doubles the error."""
    random = np.random.default_rng(1)
    samples = np.repeat(np.arange(115), 7)
    amounts = random.dirichlet([1, 1, 1], 115)[samples]
    centers = np.array([0.3, 0.45, 0.6]) + random.uniform(-0.05, 0.05, (len(samples), 1))
    peaks = np.exp(-(((np.linspace(0, 1, 40) - centers[..., None]) / 0.15) ** 2))
    rows = np.einsum("nk,nkm->nm", amounts, peaks) + random.normal(0, 1e-4, (len(samples), 40))
    target, known = amounts[:, 0] + random.normal(0, 0.01, 115)[samples], samples < 15
    process, ridge = (
        rms(model.fit(rows[known], target[known], samples[known]).predict(rows[~known]) - target[~known])
        for model in (GaussianProcess(0), Ridge())
    )
    assert process < 1.3 * ridge


def test_evidence_counts_copies_once():
    thrice = np.repeat(np.arange(40), 3)
    once, repeated = GaussianProcess(0).fit(X[:40], Y[:40]), GaussianProcess(0).fit(X[thrice], Y[thrice])
    assert np.allclose(once.predict(NEW), repeated.predict(NEW), atol=0.01)
    assert repeated.noise_ == pytest.approx(once.noise_, rel=0.02)


def test_the_networks_jacobian_agrees_with_finite_differences():
    parameters = RANDOM.normal(size=3 + 2 * 3 + 2)
    numeric = approx_fprime(parameters, lambda point: network_outputs(point, X[:5]), 1e-7)
    assert np.allclose(network_jacobian(parameters, X[:5]), numeric, atol=1e-5)


@pytest.mark.parametrize(
    ("module", "model"), [(lssvm, LSSVM()), (gaussian_process, GaussianProcess())], ids=["lssvm", "gp"]
)
def test_inducing_points_come_close_to_the_exact_model_and_are_named(monkeypatch, module, model):
    exact = model.fit(X, Y).predict(NEW)
    assert model.notes_ == ()
    monkeypatch.setattr(module, "EXACT_ROWS", 100)
    monkeypatch.setattr(module, "INDUCING_ROWS", 90)
    assert rms(model.fit(X, Y).predict(NEW) - exact) < 0.02
    assert [note.code for note in model.notes_] == ["inducing_points"]


def test_committee_weights_are_inverse_variances_for_independent_members():
    errors = np.random.default_rng(0).normal(size=(3, 5000)) * [[1], [2], [50]]
    assert np.allclose(committee_weights(errors, samples=5000), [0.8, 0.2, 0], atol=0.02)


@pytest.mark.parametrize("exact_rows", [100, 30], ids=["exact", "inducing points"])
@pytest.mark.parametrize("module", [lssvm, gaussian_process], ids=["LSSVM", "GaussianProcess"])
def test_every_row_has_a_held_out_error_however_few_were_tuned_on(monkeypatch, module, exact_rows):
    random = np.random.default_rng(0)
    X = random.normal(size=(60, 2))
    y = np.sin(X[:, 0]) + 0.1 * random.normal(size=60)
    groups = np.r_[np.arange(30) // 3, 10:40]
    model = lssvm.LSSVM(gamma=50, width=2) if module is lssvm else gaussian_process.GaussianProcess()
    expected = model.fit(X, y, groups).cv_residuals_
    monkeypatch.setattr(lssvm, "TUNING_ROWS", 20)
    monkeypatch.setattr(module, "EXACT_ROWS", exact_rows)
    monkeypatch.setattr(module, "INDUCING_ROWS", 50)
    assert model.fit(X, y, groups).cv_residuals_ == pytest.approx(expected, abs=0.02)
