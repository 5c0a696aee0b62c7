import numpy as np
import pandas as pd
import pytest

from fda_core import (
    EPO,
    SNV,
    Chain,
    Crop,
    DataError,
    NamedBytes,
    Project,
    Recipe,
    Study,
    calibrate,
    compare,
    fit_identity,
    learning_curve,
    load_calibration,
    load_project,
    repeat_scans,
    simulate,
)
from fda_core._base.scaling import rms
from fda_core.notes import with_code
from fda_core.notes.batches import repeat_scans_stay

ALL = simulate(80, 60, interfering=3).spectra
KNOWN, NEW, SPARE = ALL[:50], ALL[50:74], ALL[74:]
AXIS = ALL.wavelengths


def warmed(spectra, seed=0):
    """As at another temperature, whose effect has the shape of what is measured, in part."""
    effect = np.cov(KNOWN.values.T, KNOWN.samples["target"])[-1, :-1] + 0.03 * np.sin(AXIS / 90)
    amounts = np.random.default_rng(seed).uniform(1, 2, (len(spectra), 1))
    return spectra.replace(values=spectra.values + amounts * effect)


SCANS = repeat_scans(SPARE, warmed(SPARE))
DIFFERENCES = np.random.default_rng(0).normal(0, 0.01, (5, 60))


def projected(X, differences, count):
    directions = np.linalg.eigh(differences.T @ differences)[1][:, -count:]
    return X @ (np.eye(X.shape[1]) - directions @ directions.T)


def test_it_projects_off_the_main_directions_of_the_differences():
    assert EPO(DIFFERENCES, 2).fit_transform(KNOWN.values) == pytest.approx(projected(KNOWN.values, DIFFERENCES, 2))


def test_the_scans_go_through_the_steps_before_it():
    chain = Chain([Crop(1200, 2200), "snv", EPO(SCANS, 2)], wavelengths=AXIS)
    kept = (AXIS >= 1200) & (AXIS <= 2200)
    known, cool, warm = (SNV().fit_transform(each.values[:, kept]) for each in (KNOWN, SPARE, warmed(SPARE)))
    assert chain.fit_transform(KNOWN.values) == pytest.approx(projected(known, warm - cool, 2))


@pytest.mark.slow
@pytest.mark.parametrize("differences", [SCANS, warmed(SPARE).values - SPARE.values])
@pytest.mark.parametrize("method", ["plsr", "bands"])
def test_a_saved_calibration_ignores_the_nuisance(differences, method):
    def error(preprocess):
        saved = calibrate(KNOWN, "target", method, preprocess).to_bytes()
        calibration = load_calibration(NamedBytes("saved.fdacal", saved))
        assert not calibration.holds_spectra
        return rms(calibration.predict(warmed(NEW, 1))["prediction"] - NEW.samples["target"])

    assert error([EPO(differences, 1)]) < 0.3 * error("none")


def test_an_identity_accepts_the_other_temperature():
    def share_accepted(preprocess):
        return fit_identity(KNOWN, preprocess).predict(warmed(NEW, 1))["member"].mean()

    assert share_accepted([EPO(SCANS, 1)]) > 0.8 > share_accepted("none")


@pytest.mark.parametrize("is_renamed", [False, True])
def test_no_fit_learns_from_the_repeat_scans_of_a_sample_that_it_is_judged_on(is_renamed):
    repeated = KNOWN[:8]
    if is_renamed:
        repeated = repeated.replace(samples=repeated.samples.set_axis(list("abcdefgh")))
    study = Study(KNOWN, "target", split=KNOWN.samples.index[:3].tolist())
    model = study.fit("plsr", [EPO(repeat_scans(repeated, warmed(repeated)), 1)])
    assert "from 5 of 8 samples" in model.preprocessing_
    with pytest.raises(DataError, match="All repeat scans are of samples in the validation set"):
        study.fit("plsr", [EPO(repeat_scans(repeated[:3], warmed(repeated[:3])), 1)])


@pytest.mark.slow
def test_a_project_keeps_the_scans_and_other_ones_put_it_out_of_date():
    project = Project(KNOWN, Recipe("target", ["plsr"], ["auto", EPO(SCANS, 1)], folds=3))
    error = project.compare().table["cv_rmse"]
    opened = load_project(NamedBytes("saved.fdaproj", project.to_bytes()))
    [result] = opened.results.finished
    assert opened.is_current(result) and result.value.table["cv_rmse"].equals(error)
    assert "EPO (1 direction" in opened.calibrate("plsr").record.preprocessing
    opened.edit(preprocess=["auto", EPO(repeat_scans(SPARE, warmed(SPARE, 1)), 1)])
    assert not opened.is_current(result)


def test_scans_pair_by_a_column_and_a_single_one_is_named():
    both = SPARE[[0, 0, 1, 1, 2]]
    samples = pd.DataFrame({"cup": ["A", "a ", "B", "B", "C"]})
    scans = repeat_scans(both.replace(values=warmed(both).values, samples=samples), by="cup")
    assert len(scans.samples) == 2 and scans.unpaired == ("C",) and "C" in scans.notes[0]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: EPO(repeat_scans(SPARE)), "No two repeat scans are of the same sample"),
        (lambda: EPO(repeat_scans(SPARE, SPARE)), "exact copies"),
        (lambda: EPO(SPARE), "repeat_scans"),
        (lambda: EPO(DIFFERENCES, 6), "number of directions"),
        (lambda: EPO(DIFFERENCES[:, :30]), "30 points"),
        (lambda: EPO(0 * DIFFERENCES), "all zero"),
        (lambda: EPO(repeat_scans(*(each.replace(wavelengths=AXIS + 9) for each in (SPARE, warmed(SPARE))))), "axis"),
    ],
)
def test_mistakes_are_named(make, cause):
    with pytest.raises(DataError, match=cause):
        Chain([make()], wavelengths=AXIS).fit(KNOWN.values)


@pytest.mark.slow
def test_with_batches_it_says_what_the_error_holds_for_and_the_learning_curve_holds_scans_out_too():
    lot = np.arange(50) // 17
    values = np.where((lot == 2)[:, None], warmed(KNOWN).values, KNOWN.values)
    spectra = KNOWN.replace(values=values, samples=KNOWN.samples.assign(lot=lot))
    steps = [EPO(repeat_scans(KNOWN[-6:], spectra[-6:]), 1)]
    assert with_code(compare(spectra, "target", ["ridge"], steps, split="none").reservations(), repeat_scans_stay)
    assert with_code(calibrate(spectra, "target", "ridge", steps).record.notes, repeat_scans_stay)
    errors = learning_curve(Study(spectra, "target", split="none"), "ridge", steps)["rmse"]
    assert errors.min() > 0.5 * errors.iloc[-1]
