"""Replicates that only the order of the rows marks, and batches that are none."""

import numpy as np
import pandas as pd
import pytest

from fda_core import DataError, Project, Recipe, Spectra, Study, average_replicates, simulate
from fda_core.notes import with_code
from fda_core.notes.rows import averaged_though_different, runs_grouped
from fda_core.samples.grouping import group_scans, group_spectra


def numbered(scans, noise=1.0, seed=0, in_order=False):
    """Samples with these numbers of scans, ids from 1 up, and so much noise that no scan has a twin."""
    random = np.random.default_rng(seed)
    y = random.uniform(60, 180, len(scans)).round(1)
    sample = np.repeat(np.arange(len(scans)), scans)
    values = random.normal(0, 0.2, (len(scans), 30))[sample] + random.normal(0, noise, (len(sample), 30))
    samples = pd.DataFrame({"y": (np.sort(y) if in_order else y)[sample]}, np.arange(1, len(sample) + 1))
    return Spectra(values, np.arange(1000.0, 1030), samples), sample


@pytest.mark.parametrize("scans", [[3] * 42, [2] * 20, [2, 3, 4, 1, 3] * 6])
def test_numbered_scans_with_one_value_stay_on_one_side(scans):
    spectra, sample = numbered(scans)
    study = Study(spectra, "y")
    assert len(study.rows.test) and not set(sample[study.rows.test]) & set(sample[study.rows.train])
    assert with_code(study.decisions, runs_grouped)


def test_sorted_scans_are_known_by_their_spectra():
    spectra, sample = numbered([3] * 20, noise=0.1, in_order=True)
    np.testing.assert_array_equal(group_spectra(spectra, ["y"]).ids, sample)


def test_the_rhythm_groups_the_validation_set_without_its_values():
    spectra, sample = numbered([3] * 20)
    held_out = sample % 4 == 0
    scrambled = spectra.samples.assign(y=np.where(held_out, np.arange(60), spectra.samples["y"]))
    for each in spectra, spectra.replace(samples=scrambled):
        np.testing.assert_array_equal(group_spectra(each, ["y"], held_out=held_out).ids, sample)


@pytest.mark.parametrize("levels", [8, 15, 25, 40, 70])
@pytest.mark.parametrize("order", ["rising", "falling", "in two sets", "as measured"])
def test_different_samples_whose_values_are_rounded_stay_apart(levels, order):
    for seed in range(5):
        spectra = simulate(80, 40, random_state=seed).spectra
        y = spectra.samples["target"].to_numpy()
        rows = {
            "rising": np.argsort(y),
            "falling": np.argsort(-y),
            "in two sets": np.r_[np.argsort(y[:60]), 60 + np.argsort(y[60:])],
            "as measured": np.arange(80),
        }[order]
        samples = pd.DataFrame({"y": (y[rows] * levels / np.ptp(y)).round()}, np.arange(1, 81))
        assert group_spectra(Spectra(spectra.values[rows], spectra.wavelengths, samples), ["y"]).ids.max() == 79


def test_the_user_can_say_how_many_scans_a_sample_has():
    spectra, sample = numbered([3] * 20)
    each_its_own = spectra.replace(samples=spectra.samples.assign(y=np.random.default_rng(1).normal(size=60)))
    np.testing.assert_array_equal(group_spectra(each_its_own, ["y"], "every 3 rows").ids, sample)
    with pytest.raises(DataError, match="4 would be left over"):
        Study(each_its_own, "y", groups="every 7 rows")


def test_leaving_a_scan_out_does_not_shift_the_blocks_of_an_identity():
    spectra, _ = numbered([3] * 20)
    identity = Project(spectra, Recipe(groups="every 3 rows", exclude=["1", "5", "9"])).fit_identity()
    assert identity.record.training_groups == 20


@pytest.fixture
def two_a_day():
    spectra = simulate(40, 30).spectra
    days = pd.date_range("2026-03-01", periods=20).strftime("%d.%m.%Y").repeat(2)
    return spectra.replace(samples=spectra.samples[["target"]].assign(Received=days))


@pytest.mark.parametrize("target", ["target", None])
def test_a_date_marks_batches(two_a_day, target):
    assert group_spectra(two_a_day, [target] if target else [], "Received").holds_different_samples(target)
    assert group_scans(two_a_day, target, None).ids.max() == 39


def test_averaging_different_samples_is_named_and_averaging_replicates_is_not(two_a_day):
    assert with_code(Study(two_a_day, "target", groups="Received", average=True).notes, averaged_though_different)
    assert with_code(average_replicates(two_a_day, "Received").notes, averaged_though_different)
    scans = simulate(20, 30, replicates=3).spectra
    assert not with_code(Study(scans, "target", average=True).notes, averaged_though_different)
    assert not with_code(average_replicates(scans, "group").notes, averaged_though_different)


def test_leaving_scans_out_does_not_shift_the_blocks_of_a_validation(calibration, new):
    scans = new[np.arange(12).repeat(3)]
    noisy = scans.values + np.random.default_rng(0).normal(0, 1e-4, scans.values.shape)
    scans = scans.replace(values=noisy, samples=scans.samples.set_axis(range(1, 37)))
    assert calibration.validate(scans, groups="every 3 rows", exclude=["1", "5", "9"]).samples == 12


def test_a_picked_scan_takes_its_run_along_in_a_study_and_an_identity():
    spectra, _ = numbered([3] * 19 + [2])
    project = Project(spectra, Recipe(split=[1, 9]))
    assert project.study.rows.test.tolist() == [0, 1, 2, 6, 7, 8]
    record = project.fit_identity().record
    assert (record.training_rows, record.training_groups) == (53, 18)


def test_alike_samples_with_other_values_are_not_one_run_and_a_sample_that_comes_back_is():
    spectra, sample = numbered([3] * 20, noise=0.01)
    y = spectra.samples["y"].to_numpy().copy()
    values = spectra.values.copy()
    values[30:33], y[30:33] = values[:3] + 0.001, y[0] + 0.1
    values[45:48], y[45:48] = values[6:9] + 0.001, y[6]
    changed = spectra.replace(values=values, samples=spectra.samples.assign(y=y))
    ids = group_spectra(changed, ["y"], "equal values").ids
    assert ids[0] != ids[30] and ids[6] == ids[45] and ids.max() == sample.max() - 1


def test_added_rows_must_have_as_many_scans():
    project = Project(numbered([3] * 20)[0], Recipe(groups="every 3 rows"))
    with pytest.raises(DataError, match="as many scans"):
        project.with_added(numbered([2] * 9, seed=1)[0])
    assert len(project.with_added(numbered([3] * 6, seed=1)[0]).spectra) == 78
