"""A calibration on batches promises the error in a new one, wherever it speaks and whatever is done to it."""

import numpy as np
import pandas as pd
import pytest

from fda_core import (
    DataError,
    NamedBytes,
    Project,
    Recipe,
    calibrate,
    compare,
    control_chart,
    load_calibration,
    load_project,
    validation_report,
)
from fda_core.report import html_report
from fda_core.report.calibration import presenter_for
from fda_core.report.transfer import costs_table, is_costly, transfer_verdict
from tests.calibration.in_lots import in_lots, with_columns

ROUGH = "They are rough, since only 4 could be tried."
ALL = in_lots(6, bias=1.0, ripple=0.01)
KNOWN, NEW = ALL[:64], ALL[64:]


def reopened(calibration):
    return load_calibration(NamedBytes("saved", calibration.to_bytes()))


def codes(notes):
    return [note.code for note in notes]


def labels(calibration):
    return [each.label for each in presenter_for(calibration).metrics()]


@pytest.fixture(scope="module")
def fitted():
    return calibrate(KNOWN, "target", "plsr", "none")


@pytest.fixture(scope="module")
def promised(fitted):
    figures = fitted.record.figures
    assert figures["new_batch_rmse"] > 1.1 * figures["cv_rmse"]
    return figures["new_batch_rmse"]


def test_the_error_is_that_of_calibrating_without_each_lot(fitted, promised):
    errors = []
    for lot in KNOWN.samples["lot"].unique():
        is_new = (KNOWN.samples["lot"] == lot).to_numpy()
        others = calibrate(KNOWN[~is_new], "target", "plsr", "none", batches="none")
        errors += others.check(KNOWN[is_new]).table["residual"].tolist()
    assert promised == fitted.error_size == pytest.approx(np.sqrt(np.mean(np.square(errors))))


def test_it_states_that_error_first_as_the_comparison_does(fitted, promised):
    presenter, written = presenter_for(fitted), fitted.display.error(promised)
    assert compare(KNOWN, "target", ["plsr"], "none", split="none").table.at["plsr", "new_batch_rmse"] == promised
    assert labels(fitted) == ["RMSE in a new lot", "R² in a new lot", "RMSECV"]
    assert f"(PLSR): RMSE in a new lot {written}, RMSECV " in presenter.headline()
    assert presenter.document()["expected_error"] == promised


def test_lots_that_are_the_groups_have_one_error():
    calibration = calibrate(in_lots(5), "target", "plsr", "none", groups="lot", batches="lot")
    assert labels(calibration) == ["RMSE in a new lot", "R² in a new lot"]
    assert "known batches" not in calibration.record.validated_by


def test_a_file_keeps_the_batches_and_the_intervals(fitted):
    again = reopened(fitted)
    assert again.record == fitted.record and (again.record.batches.by, again.record.batches.count) == ("lot", 4)
    pd.testing.assert_frame_equal(again.predict(NEW, 0.999), fitted.predict(NEW, 0.999))


@pytest.mark.parametrize(("lots", "size", "notes"), [(2, 8, ["rough_intervals"]), (12, 4, [])])
def test_intervals_are_finite_from_two_lots_up_and_rough_with_few(lots, size, notes):
    table = calibrate(in_lots(lots, size), "target", "plsr", "none").predict(NEW, 0.99)
    assert np.isfinite(table[["lower", "upper"]]).all(axis=None) and codes(table.attrs["notes"]) == notes


@pytest.mark.slow
@pytest.mark.parametrize("target", ["target", ["target", "twice"]])
def test_a_report_says_once_that_the_intervals_are_rough(target):
    calibration = calibrate(with_columns(KNOWN, twice=2 * KNOWN.samples["target"]), target, "plsr", "none")
    for predictions in None, calibration.predict(NEW), calibration.check(NEW):
        report = html_report(calibration=calibration, predictions=predictions)
        assert report.count(ROUGH) == 1 and report.index("RMSE in a new lot") < report.index("RMSECV")
    assert str(presenter_for(calibration).description()).count(ROUGH) == 1


@pytest.mark.slow
def test_validation_and_the_chart_judge_against_that_error(fitted, promised):
    validation, chart = fitted.validate(NEW), control_chart(fitted, NEW)
    assert validation.expected == ((promised, fitted.record.batches.freedom), "RMSE in a new lot")
    assert validation.bias.allowed >= 0.6 * promised and validation.sep.allowed >= 1.3 * promised
    assert validation_report(validation).count(ROUGH) == 1
    assert (chart.warning, chart.action) == pytest.approx((2 * promised, 3 * promised))
    assert "the error to expect in a new lot" in chart.notes[0]


def test_a_correction_in_one_lot_promises_no_less_for_the_next(fitted, promised):
    lot = NEW[:16]
    corrected = reopened(fitted.corrected(with_columns(lot, target=lot.samples["target"] + 3), slope=False))
    assert corrected.correction.rmse_after < promised == corrected.error_size
    assert corrected.expected_error.source.startswith("the larger of RMSE in a new lot and")


@pytest.mark.parametrize(("bias", "is_usual"), [(0.9, True), (3, False)])
def test_a_bias_that_the_promise_includes_is_called_that(fitted, promised, bias, is_usual):
    noise = np.random.default_rng(0).normal(0, 0.2 * promised, len(NEW))
    validation = fitted.validate(with_columns(NEW, target=fitted.predict(NEW)["prediction"] + bias * promised + noise))
    assert validation.remedy == "bias correction" and ("bias_of_a_batch" in codes(validation.notes)) == is_usual


@pytest.mark.slow
def test_a_transfer_adds_to_that_error(fitted, promised):
    noise = np.random.default_rng(0).normal(0, 0.005, KNOWN[:10].values.shape)
    moved = reopened(fitted.transferred(source=KNOWN[:10], to=KNOWN[:10].replace(values=KNOWN[:10].values + noise)))
    written = moved.display.error(promised)
    assert moved.error_size == pytest.approx(np.hypot(promised, moved.transfer.error))
    assert f"RMSE in a new lot of {written} on the first" in transfer_verdict(moved)
    assert costs_table(moved).at[0, "RMSE in a new lot, first instrument"] == written
    assert not is_costly(moved) and "rough_intervals" in codes(moved.predict(NEW).attrs["notes"])


@pytest.mark.slow
def test_classes_state_their_accuracy_in_a_new_lot_first():
    spectra = in_lots(4, classes=2, ripple=0.2)
    calibration = reopened(calibrate(spectra, "target", "plsda", "none"))
    compared = compare(spectra, "target", ["plsda"], "none", split="none").table.loc["plsda"]
    accuracy = calibration.record.figures["new_batch_balanced_accuracy"]
    assert accuracy == compared["new_batch_balanced_accuracy"] < compared["cv_balanced_accuracy"]
    assert labels(calibration) == ["Balanced accuracy, new lot", "Balanced accuracy, cross-validation"]


def updated_with(old, new, **choices):
    project = Project(old, Recipe("target", preprocess="none", fit_on="training", **choices))
    project.calibrate("plsr")
    updated = project.with_added(new)
    name = updated.refit("target-plsr.fdacal")
    return updated, updated.calibrations[name].record.batches


@pytest.mark.slow
def test_added_lots_are_batches_too():
    updated, batches = updated_with(KNOWN, NEW)
    assert (batches.by, batches.count) == ("lot", 6)
    assert load_project(NamedBytes("saved", updated.to_bytes())).recipe.batches == "lot"


@pytest.mark.slow
@pytest.mark.parametrize("next_batch", [False, True])
def test_added_samples_without_the_column_are_one_more_batch(next_batch):
    updated, batches = updated_with(KNOWN, NEW.replace(samples=NEW.samples[["target"]]), next_batch=next_batch)
    assert (batches.by, batches.count) == ("lot", 5)
    assert updated.spectra.notes[-1].values == {"count": 32, "column": "lot", "was_in_order": next_batch}


@pytest.mark.slow
def test_later_dates_do_not_change_the_period():
    months = np.repeat(["2026-01", "2026-02", "2026-03", "2026-04", "2026-08", "2026-11"], 16)
    dated = ALL.replace(samples=ALL.samples[["target"]].assign(date=[f"{month}-15" for month in months]))
    assert Recipe("target").filled_in(dated)[0].batches == "quarter of date"
    assert updated_with(dated[:64], dated[64:])[1].by == "month of date"


def test_added_lots_must_fit_an_order_that_is_in_use():
    with pytest.raises(DataError, match="no place in their order"):
        Project(KNOWN, Recipe("target", next_batch=True)).with_added(with_columns(NEW, lot="pilot"))
