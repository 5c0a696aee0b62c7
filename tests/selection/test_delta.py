import numpy as np
import pytest
from scipy.spatial.distance import cdist

from fda_core import DeltaTestScaler, delta_test
from fda_core.selection.delta import _deltas


def textbook(X, y, groups):
    distances = np.where(groups[:, None] == groups, np.inf, cdist(X, X))
    return np.mean(np.square(y[distances.argmin(axis=1)] - y)) / 2


@pytest.mark.parametrize("group_size", [1, 4])
def test_it_agrees_with_the_textbook_version(group_size):
    random = np.random.default_rng(0)
    X, y, groups = random.normal(size=(80, 3)), random.normal(size=80), np.arange(80) // group_size
    assert delta_test(X, y, groups) == pytest.approx(textbook(X, y, groups))


@pytest.mark.parametrize("levels", [[0, 0, 0, 0], [1, 0, 0, 2], [3, 5, 1, 4]], ids=str)
def test_every_move_agrees_with_the_textbook_version(levels):
    random = np.random.default_rng(0)
    X, y, groups = random.standard_t(3, size=(80, 4)), random.normal(size=80), np.arange(80) // 2
    levels = np.array(levels, dtype=float)
    moved = np.array([np.abs(levels - 1), levels + 1])
    slow = [[textbook(X * np.where(own, move, levels), y, groups) for own in np.eye(4)] for move in moved]
    assert np.allclose(_deltas(X, y, groups, levels**2, moved**2 - levels**2), slow)


def test_it_estimates_the_noise_variance_even_among_copies():
    random = np.random.default_rng(0)
    x = random.uniform(0, 6, 2000)
    y = np.sin(x) + random.normal(0, 0.3, 2000)
    assert delta_test(x, y) == pytest.approx(0.09, rel=0.1)
    assert delta_test(np.r_[x, x], np.r_[y, y]) == pytest.approx(delta_test(x, y))


def test_scaling_ends_where_no_single_step_helps():
    random = np.random.default_rng(0)
    X, rows = random.uniform(-2, 2, (150, 5)), np.arange(150)
    y = np.sin(2 * X[:, 1]) + X[:, 3]
    scaler = DeltaTestScaler(h=4).fit(X, y)
    assert set(np.argsort(scaler.scalars_)[-2:]) == {1, 3}
    assert scaler.delta_ == pytest.approx(textbook(scaler.transform(X), y, rows))
    assert scaler.delta_ < scaler.unscaled_delta_ / 3
    for moved in scaler.scalars_ + np.r_[np.eye(5), -np.eye(5)] / 4:
        if moved.min() >= 0 and moved.max() <= 1:
            assert textbook(X * moved, y, rows) >= scaler.delta_ * (1 - 1e-8)
