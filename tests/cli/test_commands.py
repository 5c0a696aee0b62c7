import io
import json
import runpy
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from fda_core import ReadOptions, Split, calibrate, compare, load_calibration, load_example, make_method, read_spectra
from fda_core.cli.options import FilesWithTest
from tests.cli.running import status_of

FIT = "fit train.csv --target fat --method plsr --preprocess snv --output fat.fdacal"
COMPARE = "compare train.csv --target fat --methods plsr,ridge --preprocess snv"


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def table_of(rows):
    spectra = load_example("tecator")[rows]
    return spectra.samples[["fat"]].join(
        pd.DataFrame(spectra.values[:, ::3], spectra.samples.index, spectra.wavelengths[::3].round(3))
    )


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds train.csv and new.csv."""
    monkeypatch.chdir(tmp_path)
    table_of(slice(60)).to_csv("train.csv")
    table_of(slice(172, 192)).to_csv("new.csv")

    def run(command, *more):
        return Result(status_of(command, *more), *capsys.readouterr())

    return run


def test_inspect_tells_what_was_read_and_takes_corrections(run):
    assert "850 to 1050 (34 points)" in run("inspect train.csv").out
    read = run("inspect train.csv --json --unit nm --axis-ends 1 100.5 --delimiter comma --test new.csv").json
    assert (read["spectra"], read["points"], read["axis"], read["unit"]) == (80, 34, [1, 100.5], "nm")


def test_every_guess_has_an_option():
    assert {field.name for field in fields(ReadOptions)} <= {field.name for field in fields(FilesWithTest)}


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


def test_a_terminal_gets_a_table_and_a_bar(run, monkeypatch):
    for stream in sys.stdout, sys.stderr:
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert run(FIT).status == 0
    table_of(slice(172, 175)).drop(columns="fat").to_csv("new.csv")
    out = run("predict fat.fdacal new.csv").out
    assert "Trusted" in out and "sample," not in out and "RMSEP" not in out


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


def test_a_correction_that_is_not_needed_is_saved_only_if_the_user_insists(run):
    run(FIT)
    table_of(slice(172, 177)).to_csv("five.csv")
    refused = run("correct fat.fdacal five.csv -o new.fdacal")
    assert refused.status == 1 and "No correction is needed" in refused.err and not Path("new.fdacal").exists()
    assert run("correct fat.fdacal five.csv -o new.fdacal --even-if-not-needed").status == 0
    assert load_calibration("new.fdacal").correction.changes_predictions


@pytest.mark.slow
def test_the_spectra_are_kept_in_the_file_only_by_choice(run):
    fit = "fit train.csv --target fat --method gaussian-lssvm --kernels 8 --folds 2 --json"
    assert not run(f"{fit} -o private.fdacal").json["holds_spectra"]
    assert run(f"{fit} -o kept.fdacal --keep-spectra").json["holds_spectra"]


def test_new_replicates_are_averaged_as_the_calibration_set_was(run):
    table_of(slice(60)).assign(cup=np.arange(60) // 2).to_csv("train.csv")
    table_of(slice(172, 192)).assign(cup=np.arange(20) // 2).to_csv("new.csv")
    run(f"{FIT} --groups cup --average")
    assert "add --average" in run("predict fat.fdacal new.csv").err
    assert len(run("predict fat.fdacal new.csv --average --json").json["predictions"]) == 10
    assert "Add --average" in run("predict fat.fdacal new.csv --groups cup").err
    assert "on 10 samples" in run("correct fat.fdacal new.csv --average --even-if-not-needed -o new.fdacal").out


def test_a_correction_is_saved_with_the_calibration(run):
    run(FIT)
    table_of(slice(172, 192)).assign(fat=lambda table: table["fat"] + 10).to_csv("new.csv")
    assert run("correct fat.fdacal new.csv --bias-only -o fat.fdacal").status == 1
    assert "Predictions are corrected" in run("correct fat.fdacal new.csv --bias-only -o new.fdacal").out
    assert run("predict new.fdacal new.csv --json").json["figures"]["bias"] == pytest.approx(0, abs=1e-9)
    assert run("describe new.fdacal --json").json["correction"]["slope"] == 1


@pytest.mark.parametrize(
    "command", [FIT, f"{COMPARE} --report fat.fdacal", f"{COMPARE} --output fat.fdacal", f"{COMPARE} --code fat.fdacal"]
)
def test_nothing_is_overwritten_unasked(run, command):
    Path("fat.fdacal").write_text("precious")
    result = run(command)
    assert (result.status, result.out) == (1, "") and "--overwrite" in result.err and "%" not in result.err
    assert Path("fat.fdacal").read_text() == "precious"
    assert run(f"{command} --overwrite").status == 0 and Path("fat.fdacal").read_bytes() != b"precious"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("inspect absent.csv", "absent.csv"),
        ("inspect train.csv --decimal x", "Set --decimal to one of"),
        ("compare train.csv --target fatt", "no column named 'fatt'"),
        ("compare train.csv --target fat --methods pls", "Choose one of"),
        ("compare train.csv --target fat --methods ,", "no methods"),
        (COMPARE.replace("snv", "svn"), "no preprocessing step named"),
        (f"{COMPARE} --split half", "neither a column nor a rule"),
        (f"{COMPARE} --split last --test new.csv", "nothing to split"),
        (f"{COMPARE} --test-references new.csv", "needs a test set"),
        (f"{COMPARE} --test-share 2", "between 0 and 1"),
        (f"{COMPARE} --exclude 999", "no sample '999'"),
        (f"{COMPARE} --average", "--groups"),
        (f"{COMPARE} --set size=3", "settings are: alpha, folds, n_components"),
        (f"{COMPARE} --set alpha=big", "needs a number"),
        (f"{COMPARE} --set n_components=2.5", "whole number"),
        (f"{COMPARE} --report absent/r.html", "does not exist"),
        (f"{COMPARE} --output train.csv --overwrite", "also an input"),
        ("predict train.csv new.csv", "not a saved calibration"),
        ("predict absent new.csv --level 95", "give 0.95"),
        (f"{COMPARE} --set alpha=1 --set alpha=2", "given twice"),
        (f"{COMPARE} --kernels 5", "applies only to the methods gaussian-lssvm"),
        (f"{COMPARE} --splines 3 20", "applies only to the methods spline-mi-linear"),
        ("compare train.csv --target fat --splines 3 20 --set size=9", "set the same thing"),
        ("--no-browser inspect train.csv", "belong to the dashboard"),
        ("--port 1 inspect train.csv", "belong to the dashboard"),
    ],
)
def test_a_mistake_is_one_short_line(run, command, cause):
    result = run(command)
    last = result.err.splitlines()[-1]
    assert (result.status, result.out) == (1, "")
    assert last.startswith("Error: ") and cause in last and len(last) < 300


def test_a_mistyped_command_shows_its_usage(run):
    result = run("fit train.csv")
    assert result.status == 2 and "Missing option" in result.err


@pytest.mark.parametrize(
    "command",
    [f"{FIT} --method pcr", f"{FIT} -o b.fdacal", f"{COMPARE} --crop 1 2 --crop 3 4", "--port=1 --port=2 --version"],
)
def test_an_option_that_takes_one_value_cannot_be_repeated(run, command):
    result = run(command)
    assert result.status == 2 and "2 times" in result.err
    assert not list(Path().glob("*.fdacal"))


def test_an_option_of_reading_that_does_not_apply_is_named(run):
    assert run("inspect train.csv --delimiter comma --encoding utf-8").err == ""
    said = run("inspect train.csv --join-column id --part Sheet2").err
    assert "--join-column does not apply" in said and "--part does not apply" in said


def test_saved_work_is_never_read_as_spectra(run):
    run(f"{FIT} --project work.zip")
    assert "fat.fdacal is a saved calibration" in run("predict fat.fdacal fat.fdacal new.csv").err
    assert "work.zip is a saved project" in run("predict fat.fdacal new.csv --references work.zip").err


@pytest.mark.slow
def test_names_are_never_markup(run):
    name = "[/bold][red]x :smile:"
    table_of(slice(30)).rename(columns={"fat": name}).to_csv("train.csv")
    assert name in run("inspect train.csv").out
    assert name in run(COMPARE.replace("--target fat", ""), "--target", name).out
    assert name in run(COMPARE).err
    assert "\\x1b[2J" in run("inspect", "\x1b[2J.csv").err


def test_no_command_starts_the_dashboard(run, monkeypatch):
    calls = []
    monkeypatch.setattr("fda_core.ui.server.launch.launch", lambda *arguments: calls.append(arguments))
    run("")
    run("--port 8600 --no-browser --classroom lab-pc --no-autosave")
    assert calls == [(None, True, None, True, None), (8600, False, ["lab-pc"], False, None)]


@pytest.mark.slow
def test_the_module_runs_without_streamlit(run):
    command = [sys.executable, "-X", "importtime", "-m", "fda_core.cli", *FIT.split()]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=True)
    assert "streamlit" not in done.stderr
    assert load_calibration("fat.fdacal").target == "fat"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "fda_core.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & {"numpy", "pandas", "scipy", "sklearn", "numba"}


def test_a_commands_help_lists_the_methods(run):
    assert "gaussian-delta-lssvm" in run("compare --help").out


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


def test_chart_says_what_is_called_for(run):
    run(FIT)
    table_of(slice(172, 192)).assign(fat=lambda table: table["fat"] - 15).to_csv("checks.csv")
    shown = run("chart fat.fdacal checks.csv --output runs.csv --report chart.html")
    assert "bias correction is called for" in " ".join(shown.out.split())
    assert "bias correction is called for" in Path("chart.html").read_text(encoding="utf-8")
    expected = load_calibration("fat.fdacal").check(read_spectra("checks.csv")).table["residual"]
    assert pd.read_csv("runs.csv")["difference"].tolist() == pytest.approx(expected.tolist())
    assert run("chart fat.fdacal checks.csv --json").json["targets"][0]["remedy"] == "bias correction"


def test_update_adds_samples_and_saves_the_new_calibration(run):
    run(f"{FIT} --split random --project old.fdaproj")
    table_of(slice(100, 140)).to_csv("more.csv")
    shown = run("update old.fdaproj more.csv --output new.fdacal --project new.fdaproj")
    assert shown.status == 0 and "addition" in shown.out
    assert load_calibration("new.fdacal").record.training_rows > load_calibration("fat.fdacal").record.training_rows
    assert "Name the calibration" in run("update new.fdaproj new.csv").err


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


def test_numbers_may_have_decimal_commas_and_a_limit_far_outside_is_queried(run):
    assert "far outside" not in run(f"{FIT} --limits 7,5:20,4 --crop 860,5 1040,5").out
    assert load_calibration("fat.fdacal").limits == (7.5, 20.4)
    assert "860.5" in load_calibration("fat.fdacal").record.preprocessing
    assert run("predict fat.fdacal new.csv --level 0,9 --json").json["level"] == 0.9
    assert "far outside" in run("predict fat.fdacal new.csv --limits :204").err
    assert "far outside" in run("specify fat.fdacal --limits :204 --output other.fdacal").err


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


def test_a_name_is_saved_and_shown_and_a_bad_one_is_refused(run):
    assert run(f"{FIT} --name ???").status != 0 and not Path("fat.fdacal").exists()
    assert "Pork_2" in run(f"{FIT} --name Pork_2 --report fit.html").out
    assert load_calibration("fat.fdacal").name == "Pork_2" and "Pork_2" in Path("fit.html").read_text(encoding="utf-8")
    assert run("identity train.csv --output genuine.fdacal --name Genuine --json").json["name"] == "Genuine"
