"""What all commands share: reading files, options, mistakes, output and help."""

import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from fda_core import ReadOptions, load_calibration
from fda_core.cli.options import FilesWithTest
from tests.cli.running import COMPARE, FIT, table_of


def test_inspect_tells_what_was_read_and_takes_corrections(run):
    assert "850 to 1050 (34 points)" in run("inspect train.csv").out
    read = run("inspect train.csv --json --unit nm --axis-ends 1 100.5 --delimiter comma --test new.csv").json
    assert (read["spectra"], read["points"], read["axis"], read["unit"]) == (80, 34, [1, 100.5], "nm")


def test_every_guess_has_an_option():
    guesses = {field.name for field in fields(ReadOptions)} - {"skip_unreadable"}  # that is part of --skip-unusable
    assert guesses <= {field.name for field in fields(FilesWithTest)}


def test_a_terminal_gets_a_table_and_a_bar(run, monkeypatch):
    for stream in sys.stdout, sys.stderr:
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert run(FIT).status == 0
    table_of(slice(172, 175)).drop(columns="fat").to_csv("new.csv")
    out = run("predict fat.fdacal new.csv").out
    assert "Trusted" in out and "sample," not in out and "RMSEP" not in out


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
