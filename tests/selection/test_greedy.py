import numpy as np

from fda_core.selection.greedy import BandLimits, forward_selection, grow_by_rank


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
