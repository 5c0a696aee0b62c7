"""The commands that use a saved calibration: to predict, check, correct, move and update it."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fda_core import calibrate, load_calibration, load_example, read_spectra
from tests.cli.running import FIT, table_of


@pytest.mark.slow
def test_fit_then_predict_gives_the_numbers_of_the_library(run):
    assert "Fitted on all 60" in run(f"{FIT} --report fit.html").out
    check = calibrate(read_spectra("train.csv"), "fat", "plsr", "snv").check(read_spectra("new.csv"), 0.9)
    command = "predict fat.fdacal new.csv --level 0.9"
    printed, saved, document = run(command), run(f"{command} -o out.csv --report p.html"), run(f"{command} --json").json
    for table in pd.read_csv(io.StringIO(printed.out)), pd.read_csv("out.csv"), pd.DataFrame(document["predictions"]):
        for column in "prediction", "lower", "upper", "in_domain":
            np.testing.assert_allclose(table[column], check.table[column], atol=1e-9)
    assert document["figures"] == pytest.approx({"count": 20, **check.figures})
    assert "RMSEP" in saved.out and "RMSEP" in printed.err
    assert "Each prediction" in Path("p.html").read_text("utf-8")
    assert "The comparison" in Path("fit.html").read_text("utf-8")


def test_too_high_a_level_and_unusable_spectra_are_told(run):
    run(FIT)
    table = table_of(slice(172, 176))
    table.iloc[1, 5] = np.nan
    table.to_csv("new.csv")
    assert "Sample 174" in (refusal := run("predict fat.fdacal new.csv").err) and "--skip-unusable" in refusal
    result = run("predict fat.fdacal new.csv --json --skip-unusable --level 0.999")
    first, second = result.json["predictions"][:2]
    assert first["prediction"] > 0 and first["upper"] is None and second["prediction"] is None
    assert "too few samples" in result.err


def test_new_replicates_are_averaged_as_the_calibration_set_was(run):
    table_of(slice(60)).assign(cup=np.arange(60) // 2).to_csv("train.csv")
    table_of(slice(172, 192)).assign(cup=np.arange(20) // 2).to_csv("new.csv")
    run(f"{FIT} --groups cup --average")
    assert "add --average" in run("predict fat.fdacal new.csv").err
    assert len(run("predict fat.fdacal new.csv --average --json").json["predictions"]) == 10
    assert "Add --average" in run("predict fat.fdacal new.csv --groups cup").err
    assert "on 10 samples" in run("correct fat.fdacal new.csv --average --even-if-not-needed -o new.fdacal").out


@pytest.mark.slow
def test_one_file_of_several_targets_is_fitted_inspected_used_and_corrected(run):
    water = load_example("tecator").samples["water"]
    table_of(slice(60)).assign(water=water).to_csv("train.csv")
    table_of(slice(172, 192)).assign(lab=water + 5).to_csv("new.csv")
    fitted = run(f"{FIT} --target water --target-unit % --decimals fat=1 --report fit.html")
    assert "water (%)" in fitted.out and run("inspect fat.fdacal").out == fitted.out
    assert [each["decimals"] for each in run("describe fat.fdacal --json").json["targets"]] == [1, None]
    assert "only --json applies" in run("inspect fat.fdacal --target fat").err

    expected = load_calibration("fat.fdacal").predict(read_spectra("new.csv"))
    assert run("predict fat.fdacal new.csv --output new.XLSX --report new.html").status == 0
    piped = pd.read_csv(io.StringIO(run("predict fat.fdacal new.csv").out))
    for table in pd.read_excel("new.XLSX", engine="calamine"), piped:
        np.testing.assert_allclose(table[["fat", "water"]], expected[["fat", "water"]].round({"fat": 1}))
        assert "fat_reference" in table and "water_reference" not in table
    assert "End the name in .xlsx" in run("predict fat.fdacal new.csv --output new.xls").err
    assert "TARGET=COLUMN" in run("predict fat.fdacal new.csv --target lab").err

    checked = run("predict fat.fdacal new.csv --target water=lab --json").json["targets"]
    assert checked[0]["figures"] is None and checked[1]["figures"]["bias"] < -3
    assert "Left as they were: 'fat'" in run("correct fat.fdacal new.csv --target water=lab --output new.fdacal").out
    assert [bool(each.correction) for each in load_calibration("new.fdacal").values()] == [False, True]


def test_limits_are_saved_or_given_for_one_run(run):
    assert "at most 20" in run(f"{FIT} --limits :20").out
    new = read_spectra("new.csv")
    expected = load_calibration("fat.fdacal").predict(new, limits=(None, 20))
    piped = run("predict fat.fdacal new.csv")
    table = pd.read_csv(io.StringIO(piped.out))
    assert table["result"].tolist() == expected["result"].tolist() and table["high_limit"].eq(20).all()
    np.testing.assert_allclose(table[["t2", "q_limit"]], expected[["t2", "q_limit"]])
    assert f"{expected['result'].eq('pass').sum()} pass" in piped.err

    document = run("predict fat.fdacal new.csv --json --limits -5:99").json
    assert document["limits"] == [-5, 99] and {row["result"] for row in document["predictions"]} == {"pass", "retest"}
    assert "result" not in run("predict fat.fdacal new.csv --limits none").out
    assert "at least 7.5" in run("specify fat.fdacal --limits fat=7.5: --output fat.fdacal --overwrite").out
    assert run("describe fat.fdacal --json").json["limits"] == [7.5, None]
    for typed, cause in ("20", "LOW:HIGH"), ("1,500:3", "1.500 or 1500"), ("9:3", "below"), ("oil=1:2", "'fat'"):
        refused = run(f"predict fat.fdacal new.csv --limits {typed}")
        assert refused.status == 1 and cause in refused.err


def test_numbers_may_have_decimal_commas_and_a_limit_far_outside_is_queried(run):
    assert "far outside" not in run(f"{FIT} --limits 7,5:20,4 --crop 860,5 1040,5").out
    assert load_calibration("fat.fdacal").limits == (7.5, 20.4)
    assert "860.5" in load_calibration("fat.fdacal").record.preprocessing
    assert run("predict fat.fdacal new.csv --level 0,9 --json").json["level"] == 0.9
    assert "far outside" in run("predict fat.fdacal new.csv --limits :204").err
    assert "far outside" in run("specify fat.fdacal --limits :204 --output other.fdacal").err


@pytest.mark.slow
def test_validate_gives_the_library_s_figures_a_report_and_a_status_that_tells_the_verdict(run):
    run(FIT)
    table_of(slice(172, 215)).to_csv("new.csv")
    options = "--reason 180=spilt --reference-error 0.5 --product Mince --report v.html --json"
    result = run(f"validate fat.fdacal new.csv {options}")
    expected = load_calibration("fat.fdacal").validate(read_spectra("new.csv"), exclude=[180], reference_error=0.5)
    found = json.loads(result.out)
    assert (found["sep"]["limit"], found["own_error"]) == pytest.approx((expected.sep.limit, expected.own_error))
    assert found["verdict"] == expected.verdict and result.status == (0 if expected.verdict == "passed" else 3)
    assert all(each in Path("v.html").read_text("utf-8") for each in ["Mince", "spilt"])
    on_its_own = run("validate fat.fdacal train.csv")
    assert on_its_own.status == 3 and "This is not a validation" in on_its_own.out
    assert "needs a number" in run("validate fat.fdacal new.csv --reference-error 0,5%").err


def test_chart_says_what_is_called_for(run):
    run(FIT)
    table_of(slice(172, 192)).assign(fat=lambda table: table["fat"] - 15).to_csv("checks.csv")
    shown = run("chart fat.fdacal checks.csv --output runs.csv --report chart.html")
    assert "bias correction is called for" in " ".join(shown.out.split())
    assert "bias correction is called for" in Path("chart.html").read_text(encoding="utf-8")
    expected = load_calibration("fat.fdacal").check(read_spectra("checks.csv")).table["residual"]
    assert pd.read_csv("runs.csv")["difference"].tolist() == pytest.approx(expected.tolist())
    assert run("chart fat.fdacal checks.csv --json").json["targets"][0]["remedy"] == "bias correction"


def test_a_correction_that_is_not_needed_is_saved_only_if_the_user_insists(run):
    run(FIT)
    table_of(slice(172, 177)).to_csv("five.csv")
    refused = run("correct fat.fdacal five.csv -o new.fdacal")
    assert refused.status == 1 and "No correction is needed" in refused.err and not Path("new.fdacal").exists()
    assert run("correct fat.fdacal five.csv -o new.fdacal --even-if-not-needed").status == 0
    assert load_calibration("new.fdacal").correction.changes_predictions


def test_a_correction_is_saved_with_the_calibration(run):
    run(FIT)
    table_of(slice(172, 192)).assign(fat=lambda table: table["fat"] + 10).to_csv("new.csv")
    assert run("correct fat.fdacal new.csv --bias-only -o fat.fdacal").status == 1
    assert "Predictions are corrected" in run("correct fat.fdacal new.csv --bias-only -o new.fdacal").out
    assert run("predict new.fdacal new.csv --json").json["figures"]["bias"] == pytest.approx(0, abs=1e-9)
    assert run("describe new.fdacal --json").json["correction"]["slope"] == 1


@pytest.mark.slow
def test_a_calibration_is_moved_with_the_standards_that_it_asks_for(run):
    run(FIT)
    assert run("standards fat.fdacal train.csv --count 8 --output list.csv").status == 0
    standards = table_of(slice(60)).loc[pd.read_csv("list.csv")["sample"]].drop(columns="fat")
    standards.to_csv("a.csv")
    (0.9 * standards + np.linspace(0, 0.2, 34)).to_csv("b.csv")
    moved = run("transfer fat.fdacal b.csv --source a.csv --output moved.fdacal --report r.html --json").json
    expected = load_calibration("fat.fdacal").transferred(source=read_spectra("a.csv"), to=read_spectra("b.csv"))
    assert moved["transfer"]["error"] == pytest.approx(expected.transfer.error)
    assert "Moved from a.csv to b.csv" in " ".join(run("describe moved.fdacal").out.split())
    assert "The move to another instrument" in Path("r.html").read_text(encoding="utf-8")
    assert "The blend" in run("transfer fat.fdacal b.csv --source a.csv --output again.fdacal").out


def test_update_adds_samples_and_saves_the_new_calibration(run):
    run(f"{FIT} --split random --project old.fdaproj")
    table_of(slice(100, 140)).to_csv("more.csv")
    shown = run("update old.fdaproj more.csv --output new.fdacal --project new.fdaproj")
    assert shown.status == 0 and "addition" in shown.out
    assert load_calibration("new.fdacal").record.training_rows > load_calibration("fat.fdacal").record.training_rows
    assert "Name the calibration" in run("update new.fdaproj new.csv").err
