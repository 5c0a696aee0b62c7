import pytest

from fda_core.lessons import leaks


@pytest.mark.parametrize("draw", leaks.DRAWS)
def test_selecting_outside_the_folds_finds_a_signal_in_noise(draw):
    for kept in leaks.KEPT:
        result = leaks.selection_leak(kept, draw)
        assert result.wrong_r2 > 0.1 and result.right_r2 < 0


@pytest.mark.parametrize("draw", leaks.DRAWS)
def test_replicates_across_folds_predict_a_random_target(draw):
    single, *repeated = (leaks.replicate_leak(scans, draw) for scans in leaks.SCANS)
    assert single.wrong_r2 == single.right_r2 < 0.05 and "the same" in single.takeaway
    for result in repeated:
        assert result.wrong_r2 > 0.4 and result.right_r2 < 0.05


@pytest.mark.parametrize("rows", leaks.TEST_ROWS)
def test_the_winner_on_the_test_rows_reports_less_error_than_it_delivers(rows):
    result = leaks.tuning_leak(1, rows)
    wrong, right = (way["reported"] / way["new"] for way in (result.wrong, result.right))
    assert wrong[1] == right[1] and "the same" in result.takeaway
    assert wrong.loc[2:].max() < 0.97 and wrong[leaks.MODELS] < 0.85
    assert right.to_numpy() == pytest.approx(1, abs=0.05)
