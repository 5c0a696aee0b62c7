import numpy as np
import pytest

from fda_core.lessons.outliers import (
    CALIBRATED,
    CONCENTRATIONS,
    IMPURITY_BANDS,
    MISTAKES,
    ODD_CONCENTRATIONS,
    calibration_set,
    new_sample,
    wrong_reference,
)


def test_hardly_any_ordinary_sample_passes_a_limit():
    known = calibration_set()
    assert (known.distances > known.limits).mean(axis=0).max() < 0.03


def test_t2_flags_only_unfamiliar_amounts_and_q_alone_only_an_impurity():
    for analyte in CONCENTRATIONS:
        pure = new_sample(analyte, 0, "under")
        assert "**Q flags" not in pure.takeaway
        if CALIBRATED[0] <= analyte <= CALIBRATED[1]:
            assert "Inside the domain" in pure.takeaway
            assert all("**Q flags" in new_sample(analyte, 100, place).takeaway for place in IMPURITY_BANDS)
    assert "**T² flags" in new_sample(10, 0, "under").takeaway
    assert "both flag" in new_sample(10, 100, "under").takeaway


def test_an_impurity_spoils_the_prediction_only_where_the_model_looks():
    assert new_sample(4, 100, "under").miss > 20 > 2 > new_sample(4, 100, "apart").miss


@pytest.mark.slow
def test_a_wrong_reference_shows_in_its_residual_and_never_in_t2():
    for analyte in ODD_CONCENTRATIONS:
        for mistake in set(MISTAKES) - {0}:
            result = wrong_reference(analyte, mistake)
            assert np.abs(result.residuals).argmax() == len(result.residuals) - 1
            assert np.array_equal(result.t2, wrong_reference(analyte, 0).t2)
            assert result.error > 2 * result.error_without_mistake
