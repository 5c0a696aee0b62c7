import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import fda_core as fda
from fda_core import DataError, Spectra, Study, compare, compare_in

SPECTRA = fda.simulate(48, 30, informative=2, interfering=3).spectra
SPLIT = np.where(np.arange(48) < 36, "train", "test")


def changed(values=SPECTRA.values, **columns):
    return Spectra(values, SPECTRA.wavelengths, SPECTRA.samples.assign(**columns))


@pytest.mark.slow
def test_no_method_finds_a_shuffled_target():
    shuffled = changed(target=np.random.default_rng(0).permutation(SPECTRA.samples["target"]))
    table = compare(shuffled, "target", list(fda.METHODS), split="none", folds=4).table
    assert list(table.index) == list(fda.METHODS)
    assert table["cv_r2"].max() < 0.15


@pytest.mark.slow
def test_no_method_learns_noise_in_triplicate():
    random, thrice = np.random.default_rng(0), np.repeat(np.arange(24), 3)
    values = random.normal(size=(24, 30))[thrice] + random.normal(0, 0.02, (72, 30))
    spectra = Spectra(values, np.arange(30), pd.DataFrame({"y": random.normal(size=24)[thrice], "jar": thrice}))
    assert compare(spectra, "y", list(fda.METHODS), "none", groups="jar", split="none").table["cv_r2"].max() < 0.15
    assert compare(spectra, "y", ["ridge"], "none", groups="none", split="none").table.at["ridge", "cv_r2"] > 0.5


def test_a_column_named_group_is_used_by_default_only_if_it_marks_replicates():
    replicated = fda.simulate(20, 30, replicates=3).spectra
    assert Study(replicated, "target").groups == "group"
    assert Study(replicated, "target", groups="none").groups is None
    assert Study(changed(group=np.arange(48) % 2), "target").groups is None


@pytest.mark.slow
def test_held_out_predictions_equal_fitting_afresh_in_each_fold():
    names = ["plsr", "spline-mi-linear", "gaussian-lssvm", "bands", "filters"]
    result = compare(changed(split=SPLIT), "target", names, "msc", folds=3)
    X, y, out = SPECTRA.values[:36], SPECTRA.samples["target"].to_numpy()[:36], result.study.rows.fold == 1
    for name in names:
        alone = fda.make_method(name, SPECTRA.wavelengths, "msc").fit(X[~out], y[~out])
        assert np.allclose(result.evaluations[name].held_out[out], alone.predict(X[out]))


@pytest.mark.slow
def test_test_rows_have_no_say():
    spoiled = SPECTRA.values.copy()
    spoiled[36:] *= 3
    other = changed(spoiled, split=SPLIT, target=np.where(SPLIT == "test", 0, SPECTRA.samples["target"]))
    first, second = (compare(spectra, "target", None, "msc", folds=2) for spectra in (changed(split=SPLIT), other))
    assert list(first.table.index) == [name for name in fda.METHODS if name not in ("filters", "ipls")]
    for name, model in first.models.items():
        assert np.array_equal(model.predict(SPECTRA.values), second.models[name].predict(SPECTRA.values))
    pd.testing.assert_frame_equal(first.table.filter(regex="^(cv|fit)_"), second.table.filter(regex="^(cv|fit)_"))
    assert first.recommended == second.recommended
    assert (first.table["test_rmse"] < second.table["test_rmse"]).all()


def test_tecator_reports_its_copied_test_rows():
    result = compare(fda.load_example("tecator"), "fat", ["pcr"], "none")
    assert "7 of the 43 spectra of the validation set" in result.notes[0]
    test = result.predictions.query("set == 'test'")
    squares, row = np.square(test["prediction"] - test["reference"]).to_numpy(), result.table.loc["pcr"]
    assert row["test_nmse"] == pytest.approx(squares.mean() / 161.56, rel=1e-4)
    distinct = ~np.isin(result.study.rows.test, result.study.rows.test_copies)
    assert row["test_rmse_distinct"] == pytest.approx(np.sqrt(squares[distinct].mean()))


def test_a_users_split_is_kept_and_its_leak_reported():
    study = Study(changed(side=SPLIT, jar=np.arange(48) // 5), "target", split="side", groups="jar")
    assert study.rows.test.tolist() == list(range(36, 48))
    assert (study.notes[0].code, study.notes[0].values) == ("groups_across_split", {"count": 4})


def test_exclusions_are_listed_move_no_row_and_still_count_in_the_test_error():
    whole = compare(SPECTRA, "target", ["plsr"])
    ids = SPECTRA.samples.index[[whole.study.rows.train[0], whole.study.rows.test[0]]]
    result = compare(SPECTRA, "target", ["plsr"], exclude=ids)
    assert np.array_equal(result.study.rows.test, whole.study.rows.test)
    assert np.array_equal(result.study.rows.train, whole.study.rows.train[1:])
    assert result.notes[0].startswith(f"Left out by hand: {min(ids)}, {max(ids)}.")
    assert result.table.at["plsr", "test_rmse"] != result.table.at["plsr", "test_rmse_kept"]


def test_missing_targets_are_counted():
    study = Study(changed(target=SPECTRA.samples["target"].mask(np.arange(48) < 5)), "target")
    assert len(study.rows.train) + len(study.rows.test) == 43
    assert "5 spectra have no value" in study.notes[0]


def test_a_bad_point_names_its_sample_which_can_be_left_out():
    values = SPECTRA.values.copy()
    values[6, 0] = np.inf
    with pytest.raises(DataError, match=r"Sample 7 has an infinite value at 1000\. Leave that sample out"):
        compare(changed(values), "target", ["plsr"])
    assert compare(changed(values), "target", ["plsr"], exclude=[7]).table.at["plsr", "cv_r2"] > 0.9
    values = np.abs(SPECTRA.values) + 0.1
    values[40, 0] = 0
    with pytest.raises(DataError, match="Sample 41 has the value 0 at 1000"):
        compare(changed(values), "target", ["plsr"], "absorbance")


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [{"target": np.r_[1.0, np.zeros(11)], "jar": np.arange(12)}, {"jar": np.arange(12) // 4}],
    ids=["target constant in one fold", "three groups"],
)
def test_every_method_runs_on_very_little(settings):
    few = Spectra(SPECTRA.values[:12], SPECTRA.wavelengths, SPECTRA.samples[:12].assign(**settings))
    result = compare(few, "target", preprocess="none", groups="jar", folds=2)
    assert np.isfinite(result.table["cv_rmse"]).all()
    assert not len(result.study.rows.test)


@pytest.mark.parametrize(
    ("spectra", "settings", "cause"),
    [
        (SPECTRA[:7], {}, "at least 8"),
        (changed(jar=np.arange(48) % 2), {"groups": "jar"}, "at least 3"),
        (changed(target=1.0), {}, "constant"),
        (changed(target=[*range(47), "high"]), {}, "must hold numbers"),
        (SPECTRA, {"groups": "jar"}, "no column named 'jar'"),
        (SPECTRA, {"split": "best"}, "neither a column nor a rule"),
        (SPECTRA, {"exclude": [999]}, "no sample '999'"),
    ],
)
def test_mistakes_are_explained(spectra, settings, cause):
    with pytest.raises(DataError, match=cause):
        compare(spectra, "target", ["plsr"], **settings)


def test_configured_and_foreign_estimators_are_marked_as_set_by_hand():
    methods = ["plsr", fda.make_method("plsr", n_components=1), Ridge(1e-3)]
    table = compare(SPECTRA, "target", methods).table
    assert table["set_by_hand"].to_dict() == {"plsr": "", "plsr (2)": "n_components=1", "Ridge": "all"}
    assert table["cv_verdict"].tolist()[:2] == ["baseline", "worse"]


def test_a_regressor_that_cannot_be_pickled_is_compared():
    doubled = make_pipeline(FunctionTransformer(lambda X: 2 * X), Ridge(4e-3))
    table = compare(SPECTRA, "target", [doubled, Ridge(1e-3)]).table
    assert table.at["Pipeline", "cv_rmse"] == pytest.approx(table.at["Ridge", "cv_rmse"])


def test_without_the_committee_the_best_is_recommended_and_the_plainest_of_a_tie_comes_second():
    tie = compare(SPECTRA, "target", ["ridge", "pcr", "plsr"], "none")
    assert tie.table["cv_verdict"].tolist() == ["no clear difference", "no clear difference", "baseline"]
    assert (tie.recommended, tie.simplest) == (tie.table["cv_rmse"].idxmin(), "plsr")
    assert compare(SPECTRA, "target", [fda.make_method("plsr", n_components=1), "ridge"]).simplest == "ridge"


@pytest.mark.slow
def test_the_baselines_and_the_committee_run_first():
    seen = []
    methods = ["ridge", "auto", "plsr", "pcr"]
    compare_in(Study(SPECTRA, "target", folds=2), methods, "none", on_update=lambda so_far: seen.append(so_far))
    assert set(seen[2].evaluations) == {"pcr", "plsr", "auto"}
    assert seen[2].verdict().startswith("Best so far") and seen[3].verdict().startswith("Recommended")


def test_rows_arrive_cheapest_first_and_a_study_repeats_nothing():
    study, seen = Study(SPECTRA, "target"), []
    first = compare_in(study, ["bands", "pcr"], "none", on_update=lambda result: seen.append(list(result.table.index)))
    assert seen == [["pcr"], ["bands", "pcr"]]
    assert compare_in(study, ["bands", "ridge"], "none").evaluations["bands"] is first.evaluations["bands"]


@pytest.mark.slow
def test_the_numbers_do_not_depend_on_n_jobs():
    names = ["plsr", "spline-mi-linear", "bands"]
    one, two = (compare(SPECTRA, "target", names, "snv", n_jobs=jobs).table.drop(columns="seconds") for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)
