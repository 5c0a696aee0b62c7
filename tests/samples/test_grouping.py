"""Which spectra are taken for one sample, which column is the split, and which the target."""

import numpy as np
import pandas as pd
import pytest

from fda_core import DataError, Recipe, Spectra, Study, compare, list_samples, read_spectra
from fda_core.comparison.splits import split_columns
from fda_core.notes import with_code
from fda_core.notes.rows import averaged, names_overruled
from tests.io.examples import AXIS, curves, upload


def scanned(ids, scans=3, noise=1e-3, **columns):
    """Each sample `scans` times in a row, with one value of y."""
    random = np.random.default_rng(1)
    samples = len(ids) // scans
    values = np.repeat(curves(samples), scans, axis=0) + random.normal(0, noise, (len(ids), len(AXIS)))
    y = np.repeat(random.normal(10, 2, samples).round(3), scans)
    return Spectra(values, AXIS, pd.DataFrame({**columns, "y": y} | columns, index=ids))


def named(pattern, marks="123"):
    return [pattern.format(sample, mark) for sample in range(1, 31) for mark in marks]


def codes(study):
    return [note.code for note in (*study.decisions, *study.notes)]


def assert_samples_stay_together(study, scans=3):
    sample = np.arange(len(study.spectra)) // scans
    assert not set(sample[study.rows.train]) & set(sample[study.rows.test])
    assert len(set(study.rows.group_ids)) == len(set(sample))


@pytest.mark.parametrize("noise", [1e-3, 10], ids=["like spectra", "pure noise"])
@pytest.mark.parametrize(
    "ids",
    [
        named("S{:02}_{}"),
        named("{} {}", "abc"),
        named("{}{}", "ABC"),
        named("{}.{}"),
        named("2024-{}-{}"),
        named("wheat {} ({})"),
        named("S{}_rep{}_dry"),
        named("scan{1}_S{0}"),
        named("S{}_r{}.spc"),
        named("S{}_20240503_10150{}"),
        named("S{}{}", ["", "_2", "_3"]),
        [name.replace("30_", "7a_") for name in named("{}_{}")],
        named("S{}_{}", ["top", "side", "base"]),
        named("{1}_S{0}"),
        named("{1}-S{0}", "abc"),
        named("S{}_{}_Absorbance"),
        named("S{}_{}_dry"),
        [f"{row:04}_S{row // 3}" for row in range(90)],
        [f"S{row // 3}_{row % 3}_20240503_10{row:04}" for row in range(90)],
        [f"{row:04}_S{row // 3}_{row % 3}" for row in range(90)],
    ],
    ids=lambda ids: ids[1],
)
def test_scans_with_one_value_stay_together(ids, noise):
    study = Study(scanned(ids, noise=noise), "y")
    assert_samples_stay_together(study)
    assert codes(study) == ["replicates_by_name", "split_chosen"]


def test_like_spectra_decide_where_each_scan_has_a_value_of_its_own():
    spectra = scanned(named("S{}_{}"))
    spectra.samples["y"] += np.random.default_rng(0).normal(0, 0.6, 90)
    assert_samples_stay_together(Study(spectra, "y"))


def test_a_few_rescans_do_not_tie_the_other_samples_together():
    spectra = scanned(named("S{}{}", ["", "_2", "_3"]))[[0, 1, 3, 4, *range(6, 90, 3)]]
    assert len(set(Study(spectra, "y").rows.group_ids)) == 30


def test_the_user_may_part_them_and_is_warned():
    study = Study(scanned(named("S{}_{}")), "y", groups="none")
    assert len(set(study.rows.group_ids)) == 90
    assert "repeated_ids_parted" in codes(study)


@pytest.mark.parametrize("mostly_zero", [False, True])
@pytest.mark.parametrize("sets", [1, 2, 4, 10])
def test_series_of_different_samples_are_not_grouped(sets, mostly_zero):
    size = 80 // sets
    spectra = scanned([f"{2020 + row // size}-{row % size + 1}" for row in range(80)], scans=1)
    spectra.values[:] += np.repeat(np.arange(sets), size)[:, None]  # each year has a baseline of its own
    if mostly_zero:
        spectra.samples["y"] = (spectra.samples["y"] - 12).clip(lower=0)
    study = Study(spectra, "y")
    look_like_scans = size == 8
    assert (study.groups, codes(study)) == (None, ["names_overruled"] * look_like_scans + ["split_chosen"])


def each_with_its_own_reading(ids, scans=3, **columns):
    """Scans so noisy that only their values show them to be replicates."""
    spectra = scanned(ids, scans, noise=10, **columns)
    spectra.samples["y"] += np.random.default_rng(0).normal(0, 0.1, len(ids))
    return spectra


def with_values(spectra, rows, change):
    y = spectra.samples["y"].to_numpy(copy=True)
    y[rows] = change(y[rows])
    return spectra.replace(samples=spectra.samples.assign(y=y))


SIDES = np.repeat(["train", "test"], [60, 30])
RANDOM = np.random.default_rng(0)
TWINS = RANDOM.normal(size=(30, len(AXIS))).repeat(3, axis=0) + RANDOM.normal(0, 0.01, (90, len(AXIS)))
MARKED = {
    "sample name": each_with_its_own_reading(named("S{:02}_{}"), split=SIDES),
    "id part": each_with_its_own_reading(named("S{}_{}_dry"), split=SIDES),
    "Flasche": each_with_its_own_reading(range(90), split=SIDES, Flasche=np.arange(90) // 3 + 101),
    "twins": scanned(range(90), split=SIDES).replace(values=TWINS),
}


@pytest.mark.parametrize("groups", MARKED)
@pytest.mark.parametrize(
    "change",
    [lambda y: y * np.r_[10, np.ones(29)], lambda y: np.random.default_rng(0).permutation(y), lambda y: y * np.nan],
    ids=["one typo", "shuffled", "missing"],
)
def test_the_values_of_a_supplied_validation_set_choose_nothing(groups, change):
    spectra = MARKED[groups]
    changed = with_values(spectra, slice(60, None), change)
    before, after = (compare(each, "y", ["ridge"], "none") for each in (spectra, changed))
    assert before.study.groups == after.study.groups == groups
    assert after.study.rows.fold.tolist() == before.study.rows.fold.tolist()
    assert after.table["cv_rmse"].equals(before.table["cv_rmse"])
    assert list_samples(changed, Recipe("y"))["group"].equals(list_samples(spectra, Recipe("y"))["group"])
    assert_samples_stay_together(before.study)


def test_validation_values_cannot_make_groups_either():
    spectra = each_with_its_own_reading(named("S{}_{}"), set=np.repeat(["train", "test"], [30, 60]))
    unrelated = with_values(spectra, slice(30), np.random.default_rng(0).permutation)
    far_apart = with_values(unrelated, slice(30, None), lambda y: np.repeat(100.0 * np.arange(20), 3))
    assert Study(far_apart, "y", split="set").groups is None


def test_twins_of_the_validation_set_are_averaged_too():
    rows = Study(MARKED["twins"], "y", average=True).rows
    assert (len(rows.train), len(rows.test)) == (20, 10)


@pytest.mark.parametrize("groups", ["sample name", "id part", "Flasche"])
@pytest.mark.parametrize("split", ["split", "random", "none"])
@pytest.mark.parametrize("factor", [10, -1, 1e6])
def test_one_typo_parts_no_replicates(groups, split, factor):
    study = Study(with_values(MARKED[groups], 4, lambda y: factor * y), "y", split=split)
    assert study.groups == groups
    assert_samples_stay_together(study)


@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize("factor", [10, 0.01])
def test_one_typo_among_a_few_pairs_parts_none(row, factor):
    spectra = each_with_its_own_reading(range(12), scans=2, batch=np.arange(12) // 2)
    assert Study(with_values(spectra, row, lambda y: factor * y), "y").groups == "batch"


def test_one_typo_makes_no_replicates_of_different_samples():
    spectra = scanned([*named("S{}_{}"), "S31_1"], scans=1)
    assert Study(with_values(spectra, 90, lambda y: 1000 * y), "y").groups is None


def test_a_note_says_where_names_are_overruled():
    spectra = scanned(named("S{:02}_{}"), scans=1)
    (note,) = with_code(Study(spectra, "y").decisions, names_overruled)
    assert note.values["scans"] == ("S01_1", "S01_2", "S01_3")
    assert "--groups" in note.worded_for("command")
    assert "names_overruled" not in codes(Study(spectra, "y", groups="sample name"))
    spectra.samples["batch"] = np.arange(90) // 9
    assert codes(Study(spectra, "y", split="none")) == ["names_overruled", "batches_chosen"]


@pytest.mark.parametrize("heading", ["Sample Number:", "Lab no", "plantid", "Flasche"])
def test_repeated_numbers_mark_samples_under_any_heading(heading):
    spectra = scanned(range(90), noise=10)
    rows = [[row // 3 + 101, y, *spectra.values[row]] for row, y in enumerate(spectra.samples["y"])]
    loaded = read_spectra(upload([[heading, "y", *AXIS], *rows]))
    assert Recipe().filled_in(loaded)[0].target == "y"
    assert_samples_stay_together(Study(loaded, "y"))


def test_a_rounded_second_value_marks_no_samples():
    spectra = scanned(range(80), scans=1)
    spectra.samples["lipid"] = (3 * spectra.samples["y"]).round()
    assert Study(spectra, "y").groups is None


@pytest.mark.parametrize(("split", "code"), [("random", "twins_across_split"), ("none", "twins_across_folds")])
def test_twins_that_the_user_parts_are_reported(split, code):
    spectra = scanned(range(90))
    assert codes(Study(spectra, "y", groups="none", split=split)) == [code]
    spectra.samples["y"] += np.tile([0, 0.01, -0.01], 30)
    assert codes(Study(spectra, "y", groups="none", split=split)) == [code]


def test_one_rescan_across_the_split_is_reported():
    spectra = scanned(range(40), scans=1, split=["train"] * 30 + ["test"] * 10)
    spectra.values[35] = spectra.values[3] + np.random.default_rng(0).normal(0, 1e-4, len(AXIS))
    spectra.samples.loc[35, "y"] = spectra.samples.loc[3, "y"]
    (note,) = Study(spectra, "y").notes
    assert (note.code, note.values["samples"]) == ("twins_across_split", ("35",))


@pytest.mark.parametrize("label", ["invalid", "below threshold", "not test", "latest", "calcium", "failed test"])
@pytest.mark.parametrize("split", [None, "split"])
def test_a_label_that_only_contains_a_side_is_a_question(label, split):
    spectra = scanned(range(30), scans=1, split=["train"] * 20 + ["test"] * 8 + [label] * 2)
    with pytest.raises(DataError, match=label):
        Study(spectra, "y", split=split)


@pytest.mark.parametrize("labels", [("Training set", "Test set 2"), ("CAL", "hold-out"), ("trainset", "validationSet")])
def test_whole_words_name_the_sides(labels):
    spectra = scanned(range(30), scans=1, split=np.repeat(labels, [20, 10]))
    assert Study(spectra, "y").rows.test.tolist() == list(range(20, 30))


def test_ones_and_zeros_need_a_plain_heading():
    ones = np.repeat([0, 1], [20, 10])
    spectra = scanned(range(30), scans=1, not_train=ones, interval=ones, is_test=ones, isTrain=1 - ones)
    assert split_columns(spectra.samples) == ["is_test", "isTrain"]
    assert Study(spectra, "y", split="isTrain").rows.test.tolist() == list(range(20, 30))
    with pytest.raises(DataError, match="does not say"):
        Study(spectra, "y", split="not_train")


SHUFFLED = np.random.default_rng(0).permutation(30)


@pytest.mark.parametrize(
    ("heading", "numbers"),
    [
        ("Scan", np.tile([1, 2, 3], 10)),
        ("Scan", np.tile([1, 2, 1, 2, 3, 1], 5)),
        ("number", SHUFFLED + 1),
        ("Lab no", SHUFFLED * 37 + 5),
        ("LIMS", 240100 + SHUFFLED * 7),
        ("measured", 20240501 + SHUFFLED % 11),
        ("when", 45321.4 + SHUFFLED * 0.37),
        ("harvest", 2019 + SHUFFLED % 4),
        ("Barcode", np.random.default_rng(0).integers(10**8, 10**9, 30)),
        ("tube", np.random.default_rng(0).integers(10**5, 10**6, 10).repeat(3)),
    ],
)
def test_counters_ids_and_dates_are_never_the_default_target(heading, numbers):
    spectra = scanned(range(30), scans=1, **{heading: numbers})
    assert Recipe().filled_in(spectra)[0].target == "y"
    del spectra.samples["y"]
    assert Recipe().filled_in(spectra)[0].target is None


@pytest.mark.parametrize("numbers", [1013 + 271 * SHUFFLED, 10_007 + 2711 * SHUFFLED])
def test_whole_numbers_that_may_be_lab_numbers_are_the_last_choice(numbers):
    spectra = scanned(range(30), scans=1, bag=numbers)
    spectra = spectra.replace(samples=spectra.samples[["bag", "y"]])
    assert Recipe().filled_in(spectra)[0].target == "y"
    del spectra.samples["y"]
    assert Recipe().filled_in(spectra)[0].target == "bag"


def test_large_rounded_counts_are_a_target():
    spectra = scanned(range(30), scans=1, cells=110_000 + 23_000 * SHUFFLED)
    assert Recipe().filled_in(spectra.replace(samples=spectra.samples[["cells", "y"]]))[0].target == "cells"


@pytest.mark.parametrize("heading", ["Falling number", "lipid", "starch hybrid", "colloid"])
def test_whole_measured_values_are_a_target_whatever_their_heading(heading):
    values = np.random.default_rng(0).normal(60, 6, 30).round().astype(int)
    rows = [[value, 0.5 + row, *spectrum] for row, (value, spectrum) in enumerate(zip(values, curves(30), strict=True))]
    assert Recipe().filled_in(read_spectra(upload([[heading, "y", *AXIS], *rows])))[0].target == heading


def test_averaging_ignores_a_split_column_that_is_not_used():
    spectra = scanned(named("S{}_{}"), split=["train", "train", "test"] * 30)
    study = Study(spectra, "y", split="random", average=True)
    assert (len(study.rows.train), len(study.rows.test)) == (22, 8)


@pytest.mark.parametrize("split", [None, "random", "split"])
def test_three_samples_in_four_copies_are_too_few(split):
    spectra = scanned(range(12), scans=4, noise=0, split=["train"] * 4 + ["test"] * 8)
    with pytest.raises(DataError, match="at least 8 are needed"):
        Study(spectra, "y", split=split)


def test_only_python_is_advised_to_average_new_spectra():
    note = averaged(90, 30, "group")
    assert "average_replicates" in note
    assert note.worded_for("screen") == note.worded_for("command") == note.wording.statement
