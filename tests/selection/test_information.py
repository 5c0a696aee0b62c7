import numpy as np
import pytest
from scipy.special import digamma
from sklearn.linear_model import LinearRegression

from fda_core import Cancelled, LeastSquares, MutualInfoSelector, mutual_information
from fda_core.selection.kraskov import Information


def textbook(X, y, group_ids, k):
    terms = []
    for row in range(len(y)):
        others = group_ids != group_ids[row]
        in_x, in_y = np.abs(X[others] - X[row]).max(axis=1), np.abs(y[others] - y[row])
        radius = np.sort(np.maximum(in_x, in_y))[k - 1]
        counts = digamma((in_x < radius).sum() + 1) + digamma((in_y < radius).sum() + 1)
        terms.append(digamma(k) + digamma(others.sum() + 1) - counts)
    return np.mean(terms)


@pytest.mark.parametrize("group_size", [1, 3])
def test_both_kernels_agree_with_the_textbook_estimator(group_size):
    random = np.random.default_rng(0)
    X, group_ids = random.normal(size=(60, 7)), np.arange(60) // group_size
    information = Information(X, X[:, 0] + random.normal(size=60), group_ids, 4)

    def slow(columns):
        return textbook(information.X[:, columns], information.y, group_ids, 4)

    assert np.allclose(information.with_each([0, 1], range(2, 7)), [slow([0, 1, other]) for other in range(2, 7)])
    assert np.allclose(information.without_each([0, 1, 2]), [slow([1, 2]), slow([0, 2]), slow([0, 1])])


@pytest.mark.slow
@pytest.mark.parametrize("explained", [0.0, 0.5, 0.9])
def test_the_estimate_is_near_the_closed_form_for_gaussians(explained):
    X = np.random.default_rng(0).normal(size=(3000, 3))
    y = np.sqrt(explained / 2) * (X[:, 0] + X[:, 1]) + np.sqrt(1 - explained) * X[:, 2]
    assert mutual_information(X[:, :2], y) == pytest.approx(-np.log(1 - explained) / 2, abs=0.05)


def test_copies_and_replicates_do_not_inflate_it():
    random = np.random.default_rng(0)
    X, y, thrice = random.normal(size=(150, 2)), random.normal(size=150), np.repeat(np.arange(150), 3)
    scans = X[thrice] + random.normal(0, 1e-3, (450, 2))
    assert mutual_information(X[thrice], y[thrice]) == pytest.approx(mutual_information(X, y))
    assert abs(mutual_information(scans, y[thrice], groups=thrice)) < 0.05 < mutual_information(scans, y[thrice])


def test_tied_targets_give_the_same_estimate_every_time_and_in_any_unit():
    X = np.random.default_rng(0).normal(size=(100, 1))
    y = np.round(2 * X[:, 0])
    assert mutual_information(X, y) == mutual_information(X * 1e-6, y * 1e6) > 0.5


def test_one_wild_row_does_not_hide_the_rest():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    y = x + 0.1 * noise
    assert mutual_information(np.r_[1e6, x], np.r_[1e6, y]) == pytest.approx(mutual_information(x, y), abs=0.2)


@pytest.fixture
def three_of_twelve():
    random = np.random.default_rng(1)
    X = random.normal(size=(200, 12))
    return X, 3 * X[:, 2] + 2 * X[:, 7] + 0.3 * X[:, 9] + random.normal(0, 0.05, 200)


@pytest.mark.parametrize("model", [LeastSquares(), LinearRegression()])
def test_a_model_keeps_a_weak_variable_that_the_published_stop_loses(three_of_twelve, model):
    assert MutualInfoSelector(stop="first-fall").fit(*three_of_twelve).selected_.tolist() == [2, 7]
    selector = MutualInfoSelector(model).fit(*three_of_twelve)
    assert {2, 7, 9} <= set(selector.selected_)
    assert selector.best_step_ == selector.path_["cv_rmse"].idxmin()


def test_without_a_model_it_stops_at_the_peak(three_of_twelve):
    selector = MutualInfoSelector().fit(*three_of_twelve)
    assert selector.best_step_ == selector.path_["information"].idxmax()
    assert np.array_equal(selector.transform(three_of_twelve[0]), three_of_twelve[0][:, [2, 7]])


def test_a_variable_that_later_ones_make_useless_is_dropped():
    random = np.random.default_rng(0)
    parts = random.normal(size=(400, 2))
    y = parts.sum(axis=1)
    selector = MutualInfoSelector().fit(np.column_stack([y + random.normal(0, 0.9, 400), parts]), y)
    assert selector.path_["action"].tolist() == ["add", "add", "add", "drop"]
    assert sorted(selector.selected_) == [1, 2]


def test_the_progress_callback_cancels(three_of_twelve):
    def cancel(fraction, message):
        if fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        MutualInfoSelector().fit(*three_of_twelve, progress=cancel)


@pytest.mark.parametrize("levels", [1, 1000], ids=["tied variables", "distinct variables"])
def test_with_tied_targets_the_order_of_the_rows_plays_no_part(levels):
    random = np.random.default_rng(0)
    X = np.round(levels * random.normal(size=(120, 5)))
    y = np.round((X[:, 1] + X[:, 3]) / levels)
    order = random.permutation(120)
    assert mutual_information(X[order], y[order]) == pytest.approx(mutual_information(X, y), abs=1e-12)
    first, second = (MutualInfoSelector().fit(X[rows], y[rows]).path_ for rows in (slice(None), order))
    assert first["subset"].tolist() == second["subset"].tolist()


def test_a_search_that_continues_a_shorter_one_walks_the_same_path():
    X = np.random.default_rng(0).normal(size=(60, 30)).cumsum(axis=1)
    data = X, X[:, 5] - X[:, 20], np.arange(60)
    begun = MutualInfoSelector(max_variables=4).search(*data)
    longer = MutualInfoSelector(max_variables=9)
    assert longer.search(*data, begun) == longer.search(*data)
