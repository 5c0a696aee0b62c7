"""The commands that compare methods and fit a calibration."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fda_core import Split, Study, compare, load_calibration, load_example, make_method, permutation_test, read_spectra
from tests.cli.running import COMPARE, FIT, table_of


def test_compare_gives_the_numbers_of_the_library(run):
    result = run(
        f"{COMPARE} --json --split spxy --test-share 0.3 --exclude 3,4 --set n_components=5 --folds 3 --seed 2"
    )
    methods = [make_method("plsr", preprocess="snv", n_components=5, random_state=2), "ridge"]
    settings = {"split": Split("spxy", 0.3), "exclude": [3, 4], "folds": 3, "random_state": 2}
    expected = compare(read_spectra("train.csv"), "fat", methods, "snv", **settings).table
    table = pd.DataFrame(result.json["table"]).set_index("method")
    pd.testing.assert_frame_equal(table.drop(columns="seconds"), expected.drop(columns="seconds"))
    assert "100%" in result.err


def test_undefined_figures_are_null(run):
    assert run(f"{COMPARE} --json --split none").json["table"][0]["test_rmse"] is None


def test_compare_writes_a_table_a_report_and_a_script_that_agrees(run):
    result = run(f"{COMPARE} --test new.csv --crop 870 1040 --output t.csv --report r.html --code again.py")
    table = pd.read_csv("t.csv", index_col="method")
    assert "Validation set: 20 spectra" in result.out and f"{table.at['ridge', 'test_rmse']:#.3g}" in result.out
    assert "Comparison of methods for fat" in Path("r.html").read_text("utf-8")
    np.testing.assert_allclose(runpy.run_path("again.py")["result"].table["test_rmse"], table["test_rmse"])


@pytest.mark.slow
def test_evident_replicates_stay_together_unless_told_otherwise(run):
    table = table_of(np.repeat(np.arange(20), 3))
    (table + np.random.default_rng(0).normal(0, 1e-4, table.shape)).to_csv("train.csv")
    grouped, parted = (run(f"{COMPARE} --json --split none", *more).json for more in ((), ("--groups", "none")))
    assert (grouped["groups"], parted["groups"]) == ("group", None)
    assert grouped["table"][0]["cv_rmse"] > 2 * parted["table"][0]["cv_rmse"]
    assert run(f"{FIT} --average --json").json["training_rows"] == 20
    assert "those of means" in run("describe fat.fdacal").out


@pytest.mark.slow
def test_compare_takes_several_targets_with_units_and_reasons(run):
    table = table_of(slice(60))
    table.insert(1, "water", load_example("tecator").samples["water"][:60])
    table.to_csv("train.csv")
    several = f"{COMPARE} --target water --target-unit % --target-unit water=g/100g --decimals fat=1"
    shown = run(f"{several} --report r.html --code c.py --output t.csv", "--reason", "7=cracked = <b>cuvette</b>")
    expected = compare(read_spectra("train.csv"), ["fat", "water"], ["plsr", "ridge"], "snv", exclude=["7"])
    assert pd.read_csv("t.csv", index_col=[0, 1])["cv_rmse"].to_dict() == pytest.approx(
        expected.table["cv_rmse"].to_dict()
    )
    overview = " ".join(shown.out.partition("Overview.")[2].split())
    assert f"fat (%) 59 {expected['fat'].recommended} {expected.overview.at['fat', 'cv_rmse']:.1f}" in overview
    report = Path("r.html").read_text(encoding="utf-8")
    for text in "cracked = &lt;b&gt;cuvette", "water: The comparison", "RMSECV (g/100g)", "<h2>Overview":
        assert text in report
    assert [each["target"] for each in run(f"{several} --json").json["targets"]] == ["fat", "water"]
    script = runpy.run_path("c.py")
    assert script["recipe"].units == {"fat": "%", "water": "g/100g"}
    assert script["result"].table["test_rmse"].tolist() == pytest.approx(expected.table["test_rmse"].tolist())


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--target-unit ash=%", "must start with one of 'fat'"),
        ("--decimals two", "whole number"),
        ("--decimals 1 --decimals 2", "twice"),
        ("--reason nobody=wet", "must start with one of"),
    ],
)
def test_a_unit_or_reason_for_nothing_is_refused(run, option, message):
    result = run(f"{COMPARE} {option}")
    assert result.status and message in " ".join(result.err.split())


@pytest.mark.slow
def test_the_spectra_are_kept_in_the_file_only_by_choice(run):
    fit = "fit train.csv --target fat --method gaussian-lssvm --kernels 8 --folds 2 --json"
    assert not run(f"{fit} -o private.fdacal").json["holds_spectra"]
    assert run(f"{fit} -o kept.fdacal --keep-spectra").json["holds_spectra"]


def test_a_name_is_saved_and_shown_and_a_bad_one_is_refused(run):
    assert run(f"{FIT} --name ???").status != 0 and not Path("fat.fdacal").exists()
    assert "Pork_2" in run(f"{FIT} --name Pork_2 --report fit.html").out
    assert load_calibration("fat.fdacal").name == "Pork_2" and "Pork_2" in Path("fit.html").read_text(encoding="utf-8")
    assert run("identity train.csv --output genuine.fdacal --name Genuine --json").json["name"] == "Genuine"


@pytest.mark.slow
def test_the_permutation_test_is_that_of_the_library(run):
    result = run("permutation-test train.csv --target fat --preprocess snv --rounds 19 -o rounds.csv --json")
    expected = permutation_test(Study(read_spectra("train.csv"), "fat"), "plsr", "snv", rounds=19)
    assert result.json["p_value"] == expected.p_value
    assert np.allclose(pd.read_csv("rounds.csv")["rmse"], expected.table["rmse"])
