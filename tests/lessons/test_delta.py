import pytest

from fda_core.lessons.delta import COUNTS, estimate_noise, scale


@pytest.mark.parametrize("noise", [0.1, 0.25, 0.5])
def test_the_delta_test_settles_near_the_noise_variance(noise):
    result = estimate_noise(COUNTS[-1], noise)
    misses = (result.deltas / noise**2 - 1).abs()
    assert result.delta == pytest.approx(noise**2, rel=0.12)
    assert misses.iloc[-100:].mean() < misses.iloc[:30].mean() / 2


@pytest.mark.parametrize("useless", range(1, 9))
def test_useless_variables_inflate_the_test_and_the_search_turns_them_down(useless):
    result = scale(useless, 100)
    assert result.deltas[100] == pytest.approx(result.scaler.unscaled_delta_)
    assert result.deltas[100] > 1.3 * result.deltas[0]
    assert result.scaler.scalars_[:2].all() and not result.scaler.scalars_[2:].any()
    assert result.scaler.delta_ == pytest.approx(result.variance, rel=0.25)
