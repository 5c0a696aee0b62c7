import pandas as pd
import pytest

from fda_core import calibrate, load_example
from fda_core.report.validation import tests_table as table_of_tests

TECATOR = load_example("tecator")


def csv_of(spectra):
    table = pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths)
    return "new.csv", spectra.samples[["fat"]].join(table).to_csv().encode()


def shown_tests(dashboard):
    return next(frame.value for frame in dashboard.app.dataframe if "Allowed" in frame.value)


@pytest.fixture(scope="module")
def saved():
    return calibrate(TECATOR[:172], "fat", "plsr", "snv")


@pytest.fixture
def opened(dashboard, saved):
    return dashboard.open("check").upload("calibration_file", ("fat.fdacal", saved.to_bytes()))


@pytest.mark.slow
def test_the_screen_gives_the_library_s_figures_and_remembers_what_was_entered(opened, saved):
    assert "Give 20 or more samples" in opened.text()
    opened.upload("predict_files", csv_of(TECATOR[172:])).set("validation_left_out", ["180"]).set("why 180", "spilt")
    opened.set("analyst", "A. Chemist").set("validation unit of fat", "%").set("reference error of fat", 0.5)
    again = opened.second_tab().open("check")
    expected = saved.shown_as("%").validate(TECATOR[172:], exclude=[180], reference_error=0.5)
    pd.testing.assert_frame_equal(shown_tests(again), table_of_tests(expected))
    assert f"explains {expected.reference_share:.0%}" in again.text()
    assert (again.control("analyst").value, again.control("why 180").value) == ("A. Chemist", "spilt")


@pytest.mark.slow
def test_samples_that_were_fitted_on_are_called_so_and_can_be_left_out(opened):
    assert "This is not a validation" in opened.upload("predict_files", csv_of(TECATOR[150:])).text()
    assert "This is not a validation" not in opened.set("only_independent", True).text()
    assert "at least 3 different samples" in opened.upload("predict_files", csv_of(TECATOR[:30])).text()
    assert "This is not a validation" in opened.set("only_independent", False).text()


@pytest.mark.slow
def test_the_validation_set_can_be_used(loaded):
    loaded.open("predict").set("method", "plsr").set("fit_on", "training").do("calibration")
    loaded.open("check").set("use_validation_set", True)
    assert "A validation should have at least 20 samples, and this one has 9" in loaded.text()
