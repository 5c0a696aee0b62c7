"""Someone who only predicts."""

import numpy as np
import pandas as pd
import pytest

from fda_core import Calibrations, DataError, calibrate, load_example
from fda_core.ui.screens.calibration_choice import USE
from fda_core.ui.server import launch
from fda_core.ui.server.start_up import STARTING_FILE

TECATOR = load_example("tecator")
NEW = TECATOR[172:]


def csv_of(values, ids):
    return "new.csv", pd.DataFrame(values, pd.Index(ids, name="id"), NEW.wavelengths).to_csv().encode()


NEW_FILE = csv_of(NEW.values, NEW.samples.index)


def table_with(dashboard, heading):
    return next(frame.value for frame in dashboard.app.dataframe if heading in frame.value)


@pytest.fixture(scope="module")
def saved():
    return calibrate(TECATOR[:172], "fat", "plsr", "snv")


@pytest.fixture
def operator(dashboard, saved):
    dashboard.open("predict").upload("calibration_file", ("fat.fdacal", saved.to_bytes()))
    return dashboard.upload("predict_files", NEW_FILE)


@pytest.mark.slow
def test_only_a_visitor_who_is_modelling_meets_the_controls_for_fitting(dashboard, saved):
    def offers_to_fit():
        return "run_calibration" in [button.key for button in dashboard.open("predict").app.button]

    assert not offers_to_fit()
    dashboard.project.edit(preprocess="snv", folds=2)
    assert offers_to_fit()
    for _ in "today", "tomorrow":
        dashboard.upload("calibration_file", ("fat.fdacal", saved.to_bytes()))
    assert not offers_to_fit() and list(dashboard.project.calibrations) == ["fat.fdacal"]
    dashboard.compare("plsr")
    assert offers_to_fit() and dashboard.do("calibration").control("task").value == USE


@pytest.mark.slow
def test_limits_reach_the_table_the_verdict_and_the_script(operator, saved, tmp_path, monkeypatch):
    assert "Result" not in table_with(operator, "Lower")
    operator.set("limit_0_1", 8.0).set("limit_0_0", 10.0)
    assert "must be below" in operator.text() and operator.project.calibrations["fat.fdacal"].limits == (None, 8)
    operator.set("limit_0_1", 30.0).open("data").open("predict")
    expected = saved.predict(NEW, limits=(10, 30))["result"].tolist()
    assert table_with(operator, "Lower")["Result"].tolist() == expected and "must be below" not in operator.text()
    assert f"{expected.count('pass')} pass, {expected.count('fail')} fail" in operator.app.error[0].value
    monkeypatch.chdir(tmp_path)
    (tmp_path / "new.csv").write_bytes(NEW_FILE[1])
    saved.save("fat.fdacal")
    variables = {}
    exec(operator.app.code[0].value, variables)
    assert variables["predictions"]["result"].tolist() == expected
    assert "Result" not in table_with(operator.set("limit_0_0", None).set("limit_0_1", None), "Lower")


@pytest.mark.slow
def test_each_calibration_shows_its_own_limits(operator, saved):
    both = Calibrations([saved, calibrate(TECATOR[:60], "water", "plsr", "snv")]).with_limits({"water": (50, 80)})
    operator.set("limit_0_1", 20.0).upload("calibration_file", ("both.fdacal", both.to_bytes()))
    assert [operator.control(f"limit_{each}").value for each in ("0_1", "1_0")] == ["", "50"]
    overview = table_with(operator, "± fat")
    assert overview["Result"].tolist() == both.predict(NEW)["water_result"].tolist() and "fat result" not in overview


@pytest.mark.slow
def test_limits_outlive_a_refit(loaded):
    loaded.open("predict").set("method", "plsr").do("calibration").set("limit_0_1", 0.5)
    assert "Out of date" not in loaded.text()
    loaded.fitting().set("method", "pcr").do("calibration")
    assert [each.limits for each in loaded.project.calibrations.values()] == [(None, 0.5)] * 2


def test_the_most_unusual_spectrum_is_shown_with_its_fault(operator, saved):
    values = NEW.values.copy()
    values[7, 50] += 0.05
    values[8, 3] = np.nan
    operator.upload("predict_files", csv_of(values, NEW.samples.index)).click("skip_unusable")
    assert operator.control("diagnosed").value == 7 and len(operator.control("diagnosed").options) == 42
    (shaded,) = operator.chart("diagnosis")["layout"]["shapes"]
    assert shaded["x0"] < NEW.wavelengths[50] < shaded["x1"]
    assert "no wavelength is at fault" in operator.set("diagnosed", 3).text()
    shown = table_with(operator.set("with_distances", True), "Q limit")
    np.testing.assert_allclose(shown["Q"], saved.predict(NEW.replace(values=values), skip_unusable=True)["q"], 1e-6)


@pytest.mark.slow
def test_replicates_can_be_averaged_for_a_calibration_on_single_scans(operator, saved):
    scans = np.repeat(NEW.values[:6], 2, axis=0) + np.tile([[1e-4], [-1e-4]], (6, 100)) * np.arange(100) / 100
    operator.upload("predict_files", csv_of(scans, [f"Lot{lot}_{scan}" for lot in "ABCDEF" for scan in (1, 2)]))
    assert len(table_with(operator, "Lower")) == 12
    assert "still those of single scans" in operator.set("average_by", "sample name").text()
    np.testing.assert_allclose(table_with(operator, "Lower")["Prediction"], saved.predict(NEW[:6])["prediction"], 1e-6)


@pytest.mark.slow
def test_numbered_samples_are_not_averaged_unasked(dashboard):
    ids = [f"M{row}_{scan}" for row in range(30) for scan in (1, 2)]
    scans = TECATOR[np.repeat(np.arange(30), 2)]
    scans = scans.replace(samples=scans.samples.set_axis(ids))
    of_means = calibrate(scans, "fat", "plsr", "snv", groups="sample name", average=True)
    dashboard.open("predict").upload("calibration_file", ("means.fdacal", of_means.to_bytes()))
    dashboard.upload("predict_files", csv_of(NEW.values[:8], [f"Monday_{number}" for number in range(1, 9)]))
    assert len(table_with(dashboard, "Lower")) == 8 and "too narrow for single scans" in dashboard.text()


@pytest.mark.slow
def test_the_dashboard_starts_with_a_calibration_but_not_for_a_classroom(dashboard, saved, tmp_path, monkeypatch):
    monkeypatch.setattr("streamlit.App.run", lambda *arguments, **options: None)
    monkeypatch.setattr("sys.argv", ["fda-core"])
    for name in "name", "calibration":  # so that both are put back afterwards
        monkeypatch.setattr(STARTING_FILE, name, getattr(STARTING_FILE, name))
    path = saved.save(tmp_path / "fat.fdacal")
    with pytest.raises(DataError, match="classroom"):
        launch.launch(open_browser=False, classroom="teacher.example", calibration=path)
    with pytest.raises(DataError, match="missing"):
        launch.launch(open_browser=False, calibration=tmp_path / "missing.fdacal")
    assert not dashboard.open("predict").project.calibrations
    launch.launch(open_browser=False, calibration=path)
    assert "predicts fat" in dashboard.run().text() and dashboard.control("task").value == USE
    assert not dashboard.click("delete_calibration").project.calibrations


def offered(dashboard):
    return {not button.proto.disabled for button in dashboard.app.get("download_button")}


@pytest.mark.slow
def test_a_limit_may_have_a_decimal_comma_and_one_far_outside_is_queried(operator):
    assert "far outside" not in operator.set("limit_0_1", "10,4").text()
    assert operator.project.calibrations["fat.fdacal"].limits == (None, 10.4)
    assert "limit of 104 for 'fat' lies far outside" in operator.set("limit_0_1", "104").text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "wrong", "right"),
    [("limit_0_1", "1,250", "25"), ("limit_0_0", "30", "10"), ("percent", "120", "97,5"), ("percent", "", "90")],
)
def test_nothing_downloads_while_a_field_is_in_error(operator, field, wrong, right):
    assert offered(operator.set("limit_0_1", "20")) == {True}
    assert offered(operator.set(field, wrong).run()) == {False} and operator.control(field).value == wrong
    assert offered(operator.open("data")) == {True}
    assert offered(operator.open("predict").set(field, right)) == {True}
