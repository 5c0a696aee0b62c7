import numpy as np
import pytest

from fda_core.selection.greedy import BandLimits, forward_selection, grow_by_rank, pruning_order


def test_forward_selection_agrees_with_trying_every_column():
    random = np.random.default_rng(0)
    X = random.normal(size=(30, 10)).cumsum(axis=1)
    y, chosen = X @ random.normal(size=10), []
    for _ in range(4):
        others = [column for column in range(10) if column not in chosen]
        designs = [np.column_stack([np.ones(30), X[:, [*chosen, column]]]) for column in others]
        chosen.append(others[np.argmin([np.linalg.lstsq(design, y)[1][0] for design in designs])])
    assert forward_selection(X, y, 4).tolist() == sorted(chosen)


def test_a_variable_passed_over_is_taken_once_a_band_reaches_it():
    taken = grow_by_rank(np.array([2, 4, 8, 3, 0]), np.eye(10, dtype=bool), BandLimits(np.arange(10.0), 1, 1.0))
    assert taken.tolist() == [2, 3, 4]


@pytest.mark.parametrize("outputs", [1, 2])
def test_pruning_agrees_with_computing_the_evidence_without_each_window(outputs):
    random = np.random.default_rng(0)
    Z = random.normal(size=(25, 60)).cumsum(axis=1) / 3
    y = Z @ random.normal(size=(60, outputs)) + random.normal(size=(25, outputs))

    def loss(windows):
        kept = Z[:, np.ravel(windows).astype(int)]
        covariance = kept @ kept.T + np.eye(25)
        return 25 * np.log(np.vdot(y, np.linalg.solve(covariance, y))) + np.linalg.slogdet(covariance)[1]

    left, order = np.arange(60).reshape(30, 2).tolist(), []
    while left:
        order = left.pop(np.argmin([loss(left[:place] + left[place + 1 :]) for place in range(len(left))])) + order
    assert pruning_order(Z, y, np.linalg.inv(Z @ Z.T + np.eye(25)), samples=25).tolist() == order


def test_pruning_keeps_a_column_that_only_corrects_another():
    analyte, interferent, *others = np.random.default_rng(0).normal(size=(6, 50))
    Z = 10 * np.column_stack([others[0], analyte + interferent, *others[1:], interferent])
    assert set(pruning_order(Z, analyte, np.linalg.inv(Z @ Z.T + np.eye(50)), samples=50)[:2]) == {1, 5}
