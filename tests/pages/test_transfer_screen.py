import numpy as np
import pandas as pd
import pytest

from fda_core import NamedBytes, calibrate, load_project, read_spectra
from fda_core.ui.screens.calibration_choice import USE


@pytest.fixture
def other(small):
    noise = np.random.default_rng(0).normal(0, 1e-3, small.values.shape)
    return small.replace(values=(0.9 * small.values + np.linspace(0, 0.2, 41) + noise).round(5))


@pytest.fixture
def ready(dashboard, small, other, as_csv):
    calibration = calibrate(small, "target", "plsr", "snv")
    dashboard.open("maintain").upload("calibration_file", ("lab.fdacal", calibration.to_bytes()))
    dashboard.upload("source_standards_files", ("a.csv", as_csv(small[:10])))
    return dashboard.upload("new_standards_files", ("b.csv", as_csv(other[:10])))


@pytest.mark.slow
def test_the_screen_gives_the_librarys_calibration_and_predict_uses_it(ready, small, other, as_csv):
    ready.app.session_state["suggested_standards"] = True
    ready.click("move")
    assert "Moved from a.csv to b.csv" in ready.text().replace("\\", "")
    assert "no single spectrum" in ready.text() and "the transfer's standards" in ready.text()
    assert len(ready.chart("standards_differences")["data"]) == 4
    original, moved = ready.project.calibrations.values()
    source, to = (read_spectra(NamedBytes("x.csv", as_csv(each[:10]))) for each in (small, other))
    pd.testing.assert_frame_equal(moved.predict(other), original.transferred(source=source, to=to).predict(other))
    ready.open("predict").upload("predict_files", ("new.csv", as_csv(other[10:])))
    assert "**lab-moved.fdacal** predicts" in ready.text().replace("\\", "")
    saved = load_project(NamedBytes("a.fdaproj", ready.project.to_bytes())).calibrations["lab-moved.fdacal"]
    pd.testing.assert_frame_equal(saved.predict(other), moved.predict(other))


@pytest.mark.slow
def test_a_second_try_starts_from_the_same_calibration(ready, other, as_csv):
    ready.click("move").upload("new_standards_files", ("c.csv", as_csv(other[:8]))).click("move")
    (move,) = ready.project.calibrations["lab-moved-2.fdacal"].transfer.history
    assert (move.to, move.standards) == ("c.csv", 8)


@pytest.mark.slow
def test_too_few_standards_are_named_and_nothing_is_added(ready, other, as_csv):
    ready.upload("new_standards_files", ("c.csv", as_csv(other[:3]))).click("move")
    assert "at least 5" in ready.text()
    assert list(ready.project.calibrations) == ["lab.fdacal"]


@pytest.mark.slow
def test_a_rename_does_not_offer_to_move_it_a_second_time(ready):
    ready.click("move").open("predict").set("calibration_name", "Line 2").open("maintain")
    assert "ready to be moved" not in ready.text() and ready.chart("standards_differences")
    assert "Line 2, moved" in ready.text()


@pytest.mark.slow
def test_a_moved_copy_is_left_behind_with_its_data_and_is_one_pick_away(loaded, small, other, as_csv, offered):
    project = loaded.fitting().set("method", "plsr").do("calibration").project
    project.transfer("target-plsr.fdacal", source=small[:10], to=other[:10], names=("Lab", "Factory"))
    loaded.open("data").upload("data_files", ("factory.csv", as_csv(other.replace(samples=other.samples[[]]))))
    assert "predicts" not in loaded.open("check").text()
    assert loaded.open("predict").control("task").value == USE and not loaded.metrics()
    (warning,) = loaded.pick("target · PLSR, moved").app.warning
    assert "Fitted on other data:** small.csv" in warning.value and "moved to: Factory" in warning.value
    assert offered(loaded)["download_calibration"][0] == "target-plsr-moved.fdacal"


def test_taking_a_correction_back_keeps_the_transfer(ready, other):
    project = ready.click("move").project
    project.correct("lab-moved.fdacal", other[10:], even_if_not_needed=True)
    assert project.library.uncorrected(project.library.entries[-1]).name == "lab-moved.fdacal"


@pytest.mark.slow
def test_another_source_is_a_second_try_too_and_the_earlier_result_is_marked(ready, small, as_csv):
    ready.click("move")
    assert "other standards" not in ready.text()
    assert "other standards" in ready.upload("source_standards_files", ("a2.csv", as_csv(small[:8]))).text()
    (move,) = ready.click("move").project.calibrations["lab-moved-2.fdacal"].transfer.history
    assert (move.source, move.standards) == ("a2.csv", 8)


@pytest.mark.slow
def test_it_moves_on_to_a_third_instrument_when_asked(ready, other, as_csv):
    third = other.replace(values=other.values + 0.1)
    ready.click("move").upload("source_standards_files", ("b.csv", as_csv(other[:10])))
    ready.upload("new_standards_files", ("c.csv", as_csv(third[:10]))).set("move_on", True).click("move")
    history = ready.project.calibrations["lab-moved-2.fdacal"].transfer.history
    assert [move.to for move in history] == ["b.csv", "c.csv"]
