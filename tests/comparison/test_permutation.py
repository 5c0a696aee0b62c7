import numpy as np
import pandas as pd
import pytest

from fda_core import (
    Cancelled,
    Chain,
    DataError,
    Project,
    Recipe,
    Spectra,
    Study,
    compare_in,
    load_project,
    permutation_plot,
    permutation_test,
    simulate,
)
from fda_core.comparison.shuffling import shuffler_for
from fda_core.io.sources import NamedBytes


def noise(random, rows, **columns):
    return Spectra(random.normal(size=(rows, 12)), np.arange(12.0), pd.DataFrame(columns))


def shuffles(study, count=30):
    random, shuffler = np.random.default_rng(0), shuffler_for(study)
    return [shuffler(random) for _ in range(count)]


def test_real_signal_beats_every_shuffle_with_the_error_of_the_comparison(small):
    study = Study(small, "target")
    test = permutation_test(study, "ridge", "none", rounds=19)
    assert test.p_value == 1 / 20 and test.verdict().values["is_significant"]
    assert test.observed == compare_in(study, ["ridge"], "none").table.at["ridge", "cv_rmse"]
    assert sum(permutation_plot(test).data[0].y) == 19 == len(test.table) - 1


@pytest.mark.slow
@pytest.mark.parametrize("as_classes", [False, True])
def test_a_round_is_the_whole_comparison_on_the_shuffled_values(three, small, as_classes):
    spectra, method = (three[:45], "plsda") if as_classes else (small, "plsr")
    study = Study(spectra, "target", split="none")
    test = permutation_test(study, method, "snv", rounds=19)
    for values, figure in zip(shuffles(study, 2), test.shuffled, strict=False):
        target = np.array(study.task.classes)[values.astype(int)] if as_classes else values
        again = Study(spectra.replace(samples=spectra.samples.assign(target=target)), "target", split="none")
        assert compare_in(again, [method], "snv").table.at[method, f"cv_{study.task.error}"] == pytest.approx(figure)


@pytest.mark.slow
def test_replicates_of_unrelated_samples_are_not_taken_for_signal():
    p_values = []
    for seed in range(30):
        random = np.random.default_rng(seed)
        spectra = noise(random, 15, y=random.normal(size=15), animal=np.arange(15))[np.repeat(np.arange(15), 3)]
        spectra = spectra.replace(values=spectra.values + random.normal(0, 0.01, spectra.values.shape))
        study = Study(spectra, "y", groups="animal", split="none", folds=3)
        p_values.append(permutation_test(study, "ridge", "none", rounds=19).p_value)
    assert 0.35 < np.mean(p_values) < 0.7 and np.mean(np.array(p_values) <= 0.05) <= 0.15


def test_groups_of_any_size_exchange_their_values_whole():
    animal = np.repeat(np.arange(12), [1, 2, 3] * 4)
    study = Study(
        noise(np.random.default_rng(0), 24, y=animal * 1.5, animal=animal), "y", groups="animal", split="none"
    )
    rounds = shuffles(study)
    for values in rounds:
        by_animal = pd.Series(values).groupby(animal).unique().explode()
        assert sorted(by_animal) == pytest.approx(np.arange(12) * 1.5)
    assert len({values[0] for values in rounds}) > 4  # more than the four groups of its own size hold


@pytest.mark.parametrize("choices", [{"groups": "animal", "batches": "none"}, {"groups": "none", "batches": "animal"}])
def test_signal_between_unequal_groups_or_batches_is_found_and_their_likeness_is_kept(choices):
    random, animal = np.random.default_rng(0), np.repeat(np.arange(8), np.arange(4, 12))
    y = random.normal(0, 3, 8)[animal] + random.normal(0, 1, len(animal))
    spectra = noise(random, len(y), y=y, animal=animal)
    spectra = spectra.replace(
        values=0.1 * spectra.values + pd.Series(y).groupby(animal).transform("mean").values[:, None]
    )
    study = Study(spectra, "y", split="none", **choices)
    assert permutation_test(study, "ridge", "none", rounds=39).p_value <= 0.05
    spreads = [pd.Series(values).groupby(animal).std().mean() for values in (y, *shuffles(study))]
    assert max(spreads) == pytest.approx(spreads[0]) and min(spreads) > 0.7 * spreads[0]


def test_labels_stay_in_their_batch_unless_it_has_only_one_class():
    random, year = np.random.default_rng(0), np.repeat([2021, 2022, 2023], 12)
    kind = np.where(np.arange(36) % 12 < 3 * (year - 2020), "a", "b")
    study = Study(noise(random, 36, kind=kind, year=year), "kind", batches="year", groups="none", split="none")
    for codes in shuffles(study):
        assert (codes.reshape(3, 12) == 0).sum(axis=1).tolist() == [3, 6, 9]
        assert not np.array_equal(codes, study.training.y)

    lot = np.repeat(np.arange(6), 5)
    by_lot = noise(random, 30, kind=np.where(lot % 2, "a", "b"), lot=lot)
    rounds = np.reshape(shuffles(Study(by_lot, "kind", batches="lot", groups="none", split="none")), (-1, 6, 5))
    assert (np.ptp(rounds, axis=2) == 0).all() and np.ptp(rounds[:, 0, 0]) == 1


def test_a_rare_value_that_leaves_a_fold_nothing_to_learn_does_not_stop_the_test():
    study = Study(noise(np.random.default_rng(0), 20, y=np.r_[1.0, 2, np.zeros(18)]), "y", split="none", groups="none")
    assert np.isfinite(permutation_test(study, "ridge", "none", rounds=30).shuffled).all()


def test_progress_rises_and_cancels_and_too_few_rounds_are_refused(small):
    study, reports = Study(small, "target"), []
    permutation_test(study, "ridge", "none", rounds=19, progress=lambda *report: reports.append(report))
    fractions = [fraction for fraction, _ in reports]
    assert fractions == sorted(fractions) and any("shuffle 19 of 19" in message for _, message in reports)

    def cancel(fraction, message):
        if fraction > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        permutation_test(study, "ridge", "none", rounds=19, progress=cancel)
    with pytest.raises(DataError, match="number of shuffles"):
        permutation_test(study, "ridge", rounds=5)


@pytest.mark.slow
def test_other_processes_give_the_same_rounds():
    study = Study(simulate(30, 30).spectra, "target")
    alone, shared = (permutation_test(study, "plsr", "snv", rounds=19, n_jobs=count).shuffled for count in (1, 2))
    assert np.array_equal(alone, shared)


def test_an_opened_project_treats_its_spectra_once_for_all_rounds(small, monkeypatch):
    project = Project(small, Recipe("target", ["plsr"], "snv", rounds=19))
    project.compare()
    opened = load_project(NamedBytes("saved.fdaproj", project.to_bytes()))
    treated, fit_apply = [], Chain.fit_apply
    monkeypatch.setattr(Chain, "fit_apply", lambda *given: treated.append(1) or fit_apply(*given))
    shuffled = opened.permutation_test("plsr").shuffled
    assert 0 < len(treated) < 19
    np.testing.assert_array_equal(shuffled, project.permutation_test("plsr").shuffled)


def test_a_project_saves_the_test_and_knows_when_it_is_out_of_date(small):
    project = Project(small, Recipe("target", preprocess="none", rounds=19))
    test = project.permutation_test("ridge")
    reopened = load_project(NamedBytes("a.fdaproj", project.to_bytes()))
    [result] = reopened.results.finished
    assert reopened.is_current(result) and np.array_equal(result.value.shuffled, test.shuffled)
    reopened.edit(rounds=29)
    assert not reopened.is_current(result)
