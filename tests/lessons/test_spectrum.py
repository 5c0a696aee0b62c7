import numpy as np
import pytest

from fda_core._base.scaling import rms
from fda_core.lessons.spectrum import ANALYTE_BAND, DISTURBANCES, PRETREATMENTS, STANDARDS, read_standards, treat


def test_absorbance_is_proportional_to_concentration_until_something_disturbs_it():
    clean = read_standards(ANALYTE_BAND, 0, 0)
    assert clean.absorbances == pytest.approx(0.1 * STANDARDS, abs=0.01)
    assert clean.errors.idxmin() == ANALYTE_BAND
    for disturbed in read_standards(ANALYTE_BAND, 8, 0), read_standards(ANALYTE_BAND, 0, 10):
        assert disturbed.error > 5 * clean.error


def test_the_error_is_that_of_a_fitted_line():
    result = read_standards(1703, 5, 7)
    line = np.polyfit(result.absorbances, STANDARDS, 1)
    assert result.error == pytest.approx(rms(np.polyval(line, result.absorbances) - STANDARDS))


def test_each_pretreatment_is_said_to_remove_what_its_algebra_removes():
    removed = {
        name: {each for each in DISTURBANCES if "**removes" in treat(each, name).takeaway} for name in PRETREATMENTS
    }
    assert removed == {
        "snv": {"offset", "multiplier"},
        "msc": {"offset", "multiplier"},
        "detrend": {"offset", "slope"},
        "d1": {"offset"},
        "d2": {"offset", "slope"},
        "smooth": set(),
    }


@pytest.mark.parametrize(("pretreatment", "effect"), [("smooth", "reduces"), ("snv", "leaves"), ("d1", "magnifies")])
def test_what_a_pretreatment_does_to_noise(pretreatment, effect):
    assert f"**{effect} the noise**" in treat("noise", pretreatment).takeaway
