import numpy as np
import pytest

from fda_core import DataError, NamedBytes, Project, Recipe, Study, compare, load_project, make_method
from fda_core._base.scaling import rms
from fda_core.notes import with_code
from fda_core.notes.batches import (
    batches_chosen,
    dates_give_no_batches,
    no_batch_held_out,
    one_large_batch,
    without_a_batch,
)
from fda_core.report import html_report
from tests.calibration.in_lots import in_lots, with_columns

LOTS = in_lots(4, bias=1.0)
QUICK = {"methods": ["plsr", "ridge"], "preprocess": "none", "split": "none"}


@pytest.fixture(scope="module")
def result():
    return compare(LOTS, "target", **QUICK, next_batch=True)


def errors_of_ridge(fitted_on, predicted):
    y = LOTS.samples["target"].to_numpy()
    model = make_method("ridge", LOTS.wavelengths, "none").fit(LOTS.values[fitted_on], y[fitted_on])
    return model.predict(LOTS.values[predicted]) - y[predicted]


def test_the_figures_are_those_of_fitting_without_each_lot(result):
    lot = LOTS.samples["lot"].to_numpy()
    errors = {name: errors_of_ridge(lot != name, lot == name) for name in np.unique(lot)}
    by_batch = result.by_batch("ridge")
    assert by_batch.index.tolist() == list(errors) and by_batch["samples"].tolist() == [16] * 4
    assert by_batch["bias"].tolist() == pytest.approx([each.mean() for each in errors.values()])
    assert by_batch["sep"].tolist() == pytest.approx([each.std(ddof=1) for each in errors.values()])
    assert result.table.at["ridge", "new_batch_rmse"] == pytest.approx(rms(np.concatenate(list(errors.values()))))


def test_the_next_lot_is_predicted_from_the_earlier_ones_alone(result):
    lot = LOTS.samples["lot"].to_numpy()
    errors = np.concatenate([errors_of_ridge(lot < name, lot == name) for name in np.unique(lot)[1:]])
    assert result.table.at["ridge", "next_batch_rmse"] == pytest.approx(rms(errors))


def test_the_verdict_gives_both_errors_and_goes_by_that_in_a_new_lot(result):
    row = result.table.loc[result.recommended]
    assert f"of {row['new_batch_rmse']:#.3g} in a new lot ({row['cv_rmse']:#.3g} within known ones)" in result.verdict()
    assert result.ranking == result.table["new_batch_rmse"].sort_values().index.tolist()
    assert with_code(result.notes, batches_chosen)


def test_batches_leave_the_cross_validation_as_it_is(result):
    without = compare(LOTS, "target", **QUICK, batches="none")
    assert without.table["cv_rmse"].tolist() == pytest.approx(result.table["cv_rmse"].tolist())
    assert "new_batch_rmse" not in without.table and "new lot" not in without.verdict()
    with pytest.raises(DataError, match="no batches"):
        without.by_batch("plsr")


@pytest.mark.parametrize("lots", [2, 6, 7, 40])
def test_lots_stay_whole_and_at_most_double_the_fits(lots):
    spectra = in_lots(lots, 120 // lots)
    study = Study(spectra, "target", split="none", groups="none")
    lot = spectra.samples["lot"].to_numpy()
    held_out = [fit for fit in study.holdouts.fits if "new_batch" in fit.predicts]
    assert all(not set(lot[fit.fitted_on]) & set(lot[fit.predicts["new_batch"]]) for fit in held_out)
    assert study.holdouts.predicted("new_batch").tolist() == list(range(len(spectra)))
    assert len(held_out) == (lots if lots <= 6 else 5)


def test_a_sample_that_was_scanned_on_both_instruments_never_predicts_itself():
    twice = LOTS[np.tile(np.arange(40), 2)]
    twice = twice.replace(values=twice.values + np.repeat([[0], [0.1]], 40, axis=0), samples=twice.samples[["target"]])
    study = Study(with_columns(twice, instrument=np.repeat(["A", "B"], 40)), "target", split="none")
    held_out = [
        (fit.fitted_on, fit.predicts["new_batch"]) for fit in study.holdouts.fits if "new_batch" in fit.predicts
    ]
    assert held_out and all(not set(a % 40) & set(b % 40) and not set(a // 40) & set(b // 40) for a, b in held_out)


def test_the_validation_set_can_be_the_last_lots():
    shuffled = in_lots(8, 8)[np.random.default_rng(0).permutation(64)]
    study = Study(shuffled, "target", split="last-batches")
    assert sorted(shuffled.samples["lot"].iloc[study.rows.test]) == ["L7"] * 8 + ["L8"] * 8


def test_a_class_that_lies_in_one_lot_is_named_and_nothing_is_promised_for_a_new_one():
    spectra = in_lots(3, classes=2)
    kind = np.where(spectra.samples["lot"] == "L3", "late", spectra.samples["target"])
    found = compare(with_columns(spectra, target=kind), "target", ["plsda"], "none", split="none")
    [note] = with_code(found.notes, no_batch_held_out)
    assert not with_code(found.notes, batches_chosen)
    assert "'late'" in note and "new lot" not in found.verdict()


@pytest.mark.slow
def test_classes_and_several_targets_have_their_figures_in_a_new_lot():
    classes = compare(in_lots(4, classes=2, ripple=0.05), "target", ["plsda"], "none", split="none")
    held_out = classes.predictions.query("set == 'new batch'")
    is_right = (held_out["prediction"] == held_out["reference"]).groupby(held_out["batch"]).mean()
    assert classes.by_batch("plsda")["accuracy"].tolist() == pytest.approx(is_right.tolist())
    assert "in a new lot" in classes.verdict() and "new lot" in html_report(classes)

    spectra = with_columns(LOTS, other=LOTS.samples["target"].mask(LOTS.samples["lot"] == "L2"))
    several = compare(spectra, ["target", "other"], **QUICK)
    assert several["other"].by_batch("plsr").index.tolist() == ["L1", "L3", "L4"]
    assert several.overview["new_batch_rmse"].notna().all() and "new lot" in html_report(several)


@pytest.mark.slow
def test_a_saved_project_keeps_them_and_other_batches_put_it_out_of_date():
    project = Project(LOTS, Recipe("target", **QUICK, next_batch=True))
    table = project.compare().table
    opened = load_project(NamedBytes("lots.fdaproj", project.to_bytes()))
    [saved] = opened.results.finished
    columns = ["cv_rmse", "new_batch_rmse", "next_batch_rmse"]
    assert opened.is_current(saved) and saved.value.table[columns].equals(table[columns])
    opened.edit(batches="none", next_batch=False)
    assert not opened.is_current(saved)


def test_spectra_without_a_lot_help_to_predict_none_and_never_validate():
    lot = LOTS.samples["lot"].mask(np.arange(64) % 6 == 0)
    found = compare(with_columns(LOTS, lot=lot), "target", **QUICK)
    errors = errors_of_ridge((lot.notna() & (lot != "L2")).to_numpy(), (lot == "L2").to_numpy())
    assert found.by_batch("ridge").at["L2", "rmse"] == pytest.approx(rms(errors))
    assert "11 spectra" in with_code(found.notes, without_a_batch)[0]
    assert set(lot.iloc[Study(with_columns(LOTS, lot=lot), "target", split="last-batches").rows.test]) == {"L4"}


def test_means_over_both_instruments_promise_nothing_for_a_new_one():
    order = np.random.default_rng(0).permutation(80)
    twice = LOTS[order % 40]
    samples = twice.samples[["target"]].assign(instrument=np.where(order < 40, "A", "B"))
    twice = twice.replace(values=twice.values + 0.1 * (order < 40)[:, None], samples=samples)
    study = Study(twice, "target", groups="sample id", average=True, split="none")
    assert study.batching is None and with_code(study.notes, no_batch_held_out)


def test_an_error_that_rests_on_a_small_model_is_called_too_high():
    study = Study(with_columns(LOTS, lot=["L1"] * 52 + ["L2"] * 12), "target", split="none")
    assert "only 12 of 64" in with_code(study.notes, one_large_batch)[0]


def test_a_mistyped_date_is_named():
    dates = [f"{13 + row % 16}.03.{2020 + row // 16}" for row in range(63)] + ["31.02.2023"]
    spectra = LOTS.replace(samples=LOTS.samples[["target"]].assign(date=dates))
    assert "'31.02.2023'" in with_code(Study(spectra, "target").decisions, dates_give_no_batches)[0]


def test_a_model_that_fails_only_in_a_new_lot_is_not_blamed_on_the_references():
    found = compare(in_lots(2, 30, bias=0, ripple=1), "target", **QUICK)
    assert found.recommended is None and "within known ones" in found.verdict()
