"""Saved calibrations predict the same: in another process, and in every later release."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from fda_core import (
    LSSVM,
    METHODS,
    SNV,
    Crop,
    DataError,
    NamedBytes,
    Study,
    calibrate,
    calibrate_in,
    load_calibration,
    load_project,
)
from fda_core.calibration.base import SUFFIX
from fda_core.preprocessing import EPO, SavitzkyGolay, savitzky_golay
from fda_core.storage import predictors
from fda_core.storage.file_kinds import CALIBRATION_FILE
from fda_core.storage.steps import STEP_FORMATS
from tests.storage.write_calibrations import (
    LEVEL,
    QUALITATIVE,
    SAVED,
    SEVERAL,
    SEVERAL_NAME,
    new_spectra,
    thinned_tecator,
)

NUMBERS = ["prediction", "lower", "upper"]
PREDICT_ALL = """
import sys, pathlib
from fda_core import load_calibration
from tests.storage.write_calibrations import new_spectra
for path in pathlib.Path(sys.argv[1]).glob("*.fdacal"):
    load_calibration(path).predict(new_spectra(), 0.9).to_json(path.with_suffix(".json"), double_precision=15)
"""


def rounding_in(calibration):
    """Processors differ in the last digit of exp, which a kernel model's large, cancelling weights magnify."""
    formulas = [member.formula for member in calibration.predictor.members]
    return np.finfo(float).eps * sum(np.abs(getattr(formula, "weights", 0)).sum() for formula in formulas)


@pytest.mark.parametrize("path", sorted(SAVED.glob(f"*/*{SUFFIX}")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_file_from_an_earlier_day_predicts_what_it_did(path):
    expected = pd.read_csv(path.with_name("expected.csv"), index_col="method").loc[path.stem]
    calibration = load_calibration(path)
    predicted = calibration.predict(new_spectra(), LEVEL)
    np.testing.assert_allclose(predicted[NUMBERS], expected[NUMBERS], rtol=1e-7, atol=1e-7 + rounding_in(calibration))
    assert predicted["in_domain"].tolist() == expected["in_domain"].tolist()


@pytest.mark.parametrize("name", ["plsda", "bands", "auto", "identity"])
@pytest.mark.parametrize("version", ["v2", "v3"])
def test_a_classifier_or_identity_from_an_earlier_day_says_what_it_did(version, name):
    path = SAVED / version / QUALITATIVE / f"{name}{SUFFIX}"
    expected = pd.read_csv(path.with_suffix(".csv"), index_col=0).drop(columns="reason")
    predicted = load_calibration(path).predict(new_spectra(), LEVEL).drop(columns="reason")
    pd.testing.assert_frame_equal(predicted, expected, check_dtype=False, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("version", ["v2", "v3"])
def test_a_file_of_several_targets_from_an_earlier_day_predicts_what_it_did(version):
    path = SAVED / version / SEVERAL
    calibrations = load_calibration(path)
    expected = pd.read_csv(path.with_name("expected.csv"), index_col=0).select_dtypes(["number", "bool"])
    expected = expected.drop(columns=["fat_reason", "water_reason"], errors="ignore")
    predicted = calibrations.predict(new_spectra(), LEVEL)
    np.testing.assert_allclose(predicted[expected.columns].astype(float), expected.astype(float), rtol=1e-7, atol=1e-7)
    assert [(each.display.label, each.decimals) for each in calibrations.values()] == [("fat (%)", 1), ("water", None)]
    assert [each.limits for each in calibrations.values()] == [(None, 20), None]
    assert calibrations.name == ("" if version == "v2" else SEVERAL_NAME)


@pytest.mark.parametrize("folder", sorted(SAVED.iterdir()), ids=lambda folder: folder.name)
def test_another_default_window_changes_no_saved_prediction(folder, monkeypatch):
    path = folder / f"plsr{SUFFIX}"
    expected = load_calibration(path).predict(new_spectra(), LEVEL)
    monkeypatch.setattr(savitzky_golay, "default_window", lambda points: 15)
    assert SavitzkyGolay().fit(new_spectra().values).window_ == 15
    saved_again = NamedBytes("again", load_calibration(path).to_bytes())
    for source in path, saved_again:
        pd.testing.assert_frame_equal(
            load_calibration(source).predict(new_spectra(), LEVEL), expected, check_exact=True
        )


@pytest.mark.parametrize("folder", sorted(SAVED.iterdir()), ids=lambda folder: folder.name)
def test_another_class_layout_changes_no_saved_prediction(folder, monkeypatch):
    @dataclass(frozen=True)
    class Rearranged:
        coef: np.ndarray
        intercept: float
        added: float = 0.0

        def predict(self, X):
            return self.intercept + X @ self.coef

    path = folder / f"plsr{SUFFIX}"
    expected = load_calibration(path).predict(new_spectra(), LEVEL)
    monkeypatch.setattr(predictors, "Linear", Rearranged)
    loaded = load_calibration(path)
    assert isinstance(loaded.predictor.members[0].formula, Rearranged)
    pd.testing.assert_frame_equal(loaded.predict(new_spectra(), LEVEL), expected, check_exact=True)


def test_a_version_1_record_is_upgraded():
    calibration = load_calibration(SAVED / "v1" / f"spline-mi-rbfn{SUFFIX}")
    assert calibration.record.training_groups == 39
    assert [note.code for note in calibration.record.notes] == ["text"] * 3
    assert calibration.record.notes[0].startswith("The best number of B-splines, 30,")
    assert calibration.check(thinned_tecator()[:40], LEVEL).notes == ()


def test_saved_fingerprints_still_know_their_spectra():
    notes = load_calibration(SAVED / "v2" / f"plsr{SUFFIX}").check(thinned_tecator()[:60], LEVEL).notes
    assert [note.code for note in notes] == ["checked_on_calibration_set", "checked_on_correction_set"]
    assert notes[0].values["count"] >= 40 and notes[1].values["count"] >= 20


def test_the_kept_files_hold_every_method_and_every_step():
    kept = [load_calibration(path) for path in (SAVED / f"v{CALIBRATION_FILE.version}").glob(f"*{SUFFIX}")]
    assert {calibration.record.method for calibration in kept} == set(METHODS)
    chains = [member.chain for calibration in kept for member in calibration.predictor.members]
    assert {type(step) for chain in chains for step in chain.steps_} == {*STEP_FORMATS, EPO}


@pytest.mark.slow
def test_every_method_predicts_the_same_in_another_process(tmp_path):
    study = Study(thinned_tecator()[:30], "fat", split="none", folds=2)
    calibrations = {name: calibrate_in(study, name, "snv+d1") for name in METHODS}
    for name, calibration in calibrations.items():
        calibration.save(tmp_path / f"{name}{SUFFIX}")
    subprocess.run([sys.executable, "-c", PREDICT_ALL, tmp_path], check=True, cwd=SAVED.parents[2])
    for name, calibration in calibrations.items():
        here, there = calibration.predict(new_spectra(), 0.9), pd.read_json(tmp_path / f"{name}.json")
        np.testing.assert_allclose(there[NUMBERS], here[NUMBERS], rtol=0, atol=1e-9, err_msg=name)
        assert there["in_domain"].tolist() == here["in_domain"].tolist()


def test_the_record_and_the_bytes_survive_a_round_trip(calibration, tmp_path):
    loaded = load_calibration(calibration.save(tmp_path / "fat"))
    assert (loaded.record, loaded.target_range, loaded.unit) == (calibration.record, calibration.target_range, "nm")
    assert loaded.to_bytes() == calibration.to_bytes()


@pytest.mark.parametrize(("method", "preprocess"), [(LSSVM(), "auto"), ("ridge", [Crop(np.int64(900), np.inf)])])
def test_a_bare_model_and_numpy_settings_can_be_saved(tecator, new, tmp_path, method, preprocess):
    calibration = calibrate(tecator[:40], "fat", method, preprocess)
    loaded = load_calibration(calibration.save(tmp_path / "fat"))
    pd.testing.assert_frame_equal(loaded.predict(new), calibration.predict(new), atol=1e-9)


class OwnStep(SNV):
    pass


@pytest.mark.parametrize(("method", "preprocess"), [(LinearRegression(), "auto"), ("plsr", [OwnStep()])])
def test_other_code_predicts_but_is_not_saved(tecator, new, tmp_path, method, preprocess):
    calibration = calibrate(tecator[:40], "fat", method, preprocess)
    assert np.isfinite(calibration.predict(new)[NUMBERS]).all(axis=None)
    with pytest.raises(DataError, match="holds no code"):
        calibration.save(tmp_path / "fat")
    assert not list(tmp_path.iterdir())


def test_an_earlier_file_takes_counts_for_spikes_as_it_did_and_a_new_one_does_not():
    spectra = load_project(SAVED.parent / "project" / "v1" / "counts.fdaproj").spectra
    expected = pd.read_csv(SAVED / "v2" / "counts" / "expected.csv")["prediction"]
    earlier = load_calibration(SAVED / "v2" / "counts" / f"plsr{SUFFIX}")
    earlier_again, new = (
        load_calibration(NamedBytes("saved", each.to_bytes()))
        for each in (earlier, calibrate(spectra, "amount", "plsr", "despike"))
    )
    for each in earlier, earlier_again:
        np.testing.assert_allclose(each.predict(spectra)["prediction"], expected, rtol=1e-7)
    rewritten = [
        np.mean(each.predictor.members[0].chain.apply(spectra.values) != spectra.values) for each in (earlier, new)
    ]
    assert rewritten[0] > 0.01 and rewritten[1] < 0.001
