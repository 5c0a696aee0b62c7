"""An identity takes its limit from whole batches."""

import numpy as np
import pytest

from fda_core import DataError, NamedBytes, Project, Recipe, fit_identity, load_calibration, load_project
from fda_core.report import html_report
from tests.calibration.in_lots import in_lots, with_columns

LOTS = in_lots(4, ripple=0.01)


def shuffled(spectra, seed=0):
    return spectra[np.random.default_rng(seed).permutation(len(spectra))]


def codes(notes):
    return [note.code for note in notes]


def test_a_new_lot_is_accepted_although_the_rows_were_mixed():
    spectra = in_lots(26, 8, ripple=0.03)
    known, new = shuffled(spectra[:48]), spectra[48:]
    by_lots, by_rows = (fit_identity(known, batches=batches).predict(new)["member"] for batches in ("lot", "none"))
    assert by_lots.mean() > 0.9 and by_rows.mean() < 0.5
    spiked = new.replace(values=new.values + 2 * (np.arange(40) == 20))
    assert not fit_identity(known).predict(spiked)["member"].any()


@pytest.mark.parametrize("lots", [3, 7])
def test_the_order_of_the_rows_has_no_say(lots):
    spectra = in_lots(lots, 8, ripple=0.01)
    spectra = with_columns(spectra, lot=np.repeat(list("qwertyu")[:lots], 8))
    first, second = (fit_identity(shuffled(spectra, seed)) for seed in (0, 1))
    assert first.limit() == pytest.approx(second.limit(), rel=0.02)
    assert (first.record.batches.count, first.record.folds) == (lots, min(lots, 5))


@pytest.mark.slow
def test_it_says_where_its_limit_comes_from_and_once_that_it_is_rough():
    identity = load_calibration(NamedBytes("saved", fit_identity(LOTS).to_bytes()))
    assert codes(identity.record.notes) == ["identity_batches_chosen"]
    assert not fit_identity(LOTS, batches="lot").record.notes
    for predictions in None, identity.predict(LOTS):
        report = html_report(calibration=identity, predictions=predictions)
        assert "its limit allows for a new lot" in report and report.count("It is rough, since only 4") == 1


@pytest.mark.parametrize("lot", [["A"] * 64, ["A"] * 50 + ["B"] * 14])
def test_batches_that_leave_too_little_are_passed_over_with_a_note(lot):
    identity = fit_identity(with_columns(LOTS, lot=lot), batches="lot")
    assert identity.record.batches is None and "identity_ignores_batches" in codes(identity.record.notes)
    assert identity.limit() == fit_identity(LOTS, batches="none").limit()


def test_the_scans_of_a_sample_are_held_out_together():
    scans = with_columns(LOTS, bottle=np.arange(64) % 32, lot=np.repeat(["A", "B"], 32))
    assert fit_identity(scans, groups="bottle", batches="lot").record.batches is None


def test_mistakes_are_named():
    with pytest.raises(DataError, match="'year'"):
        fit_identity(LOTS, batches="year")
    with pytest.raises(DataError, match="14"):
        fit_identity(LOTS[:32], n_components=20)


@pytest.mark.slow
def test_other_batches_put_it_out_of_date_also_in_a_saved_project():
    project = Project(LOTS, Recipe("target"))
    project.fit_identity()
    for each in load_project(NamedBytes("saved", project.to_bytes())), project:
        (entry,) = each.library
        assert each.is_current(entry)
        each.edit(batches="none")
        assert not each.is_current(entry)
