from itertools import combinations

import numpy as np
import pytest

from fda_core import simulate
from fda_core.routine.transfer.mix_ups import _without_patterns, mixed_up

X = simulate(200, 60, noise=0.0005).spectra.values
SPREAD = X.std(axis=0).mean()


def views_of(seed, count=10):
    """Each scan has a baseline of its own, larger than what parts the samples, and the model is not blind to it."""
    random = np.random.default_rng(seed)
    old = X[random.choice(len(X), count, replace=False)]
    baselines = random.normal(0, 2 * SPREAD, (count, 2)) @ [np.ones(60), np.linspace(-1, 1, 60)]
    new = 0.95 * old + baselines + random.normal(0, 0.02 * SPREAD, old.shape)
    measured = old, new
    return measured, measured, (old[:, [20]], new[:, [20]])


def named(views, order):
    return mixed_up(*((old, new[order]) for old, new in views))


@pytest.mark.slow
def test_a_swap_is_named_though_the_instruments_differ_more_than_the_samples():
    views = views_of(0)
    found = []
    for first, second in combinations(range(10), 2):
        order = np.arange(10)
        order[[first, second]] = second, first
        found.append(named(views, order) == {first: second, second: first})
    assert sum(found) >= 43


@pytest.mark.parametrize("start", [[1, 0, 3, 2], [1, 2, 0, 3]], ids=["two swaps", "a ring of three"])
def test_several_wrong_ids_are_all_named(start):
    order = [*start, *range(4, 10)]
    assert named(views_of(1), order) == {row: other for row, other in enumerate(order) if row != other}


@pytest.mark.slow
@pytest.mark.parametrize("count", [5, 10])
def test_true_pairs_are_seldom_taken_for_exchanged_ones(count):
    assert sum(bool(named(views_of(seed, count), np.arange(count))) for seed in range(150)) <= 1


@pytest.mark.slow
def test_nor_are_those_of_one_noisy_reading():
    random = np.random.default_rng(0)
    alarms = 0
    for _ in range(1000):
        old = random.normal(size=(10, 1))
        view = old, old + random.normal(0, 0.5, (10, 1))
        alarms += bool(mixed_up(view, view, view))
    assert alarms < 10


def test_each_difference_is_judged_by_the_patterns_of_the_others():
    random = np.random.default_rng(0)
    rows, differences = random.normal(size=(2, 12)), random.normal(size=(8, 12))
    penalty = 0.03 * np.square(differences - differences.mean(axis=0)).sum() / 8
    for left_out, product in enumerate(_without_patterns(rows, differences)[1].T):
        others = np.delete(differences, left_out, axis=0)
        centred = others - others.mean(axis=0)
        remainder = penalty * np.linalg.solve(centred.T @ centred + penalty * np.eye(12), rows.T).T
        assert product == pytest.approx(remainder @ (differences[left_out] - others.mean(axis=0)))
