"""Changing the reference values of a saved project from the command line."""

from pathlib import Path

import pandas as pd
import pytest

from fda_core import Project, Recipe, load_project, simulate
from tests.cli.running import status_of

pytestmark = pytest.mark.slow

SPECTRA = simulate(20, 15).spectra
SPECTRA = SPECTRA.replace(
    samples=pd.DataFrame({"fat": SPECTRA.samples["target"].to_numpy()}, [f"CORN-{n:03}" for n in range(1, 21)])
)
FAT = SPECTRA.samples["fat"].tolist()


@pytest.fixture(scope="module")
def saved():
    project = Project(SPECTRA, Recipe("fat", ["plsr"], "none", folds=2, calibration_method="plsr"))
    project.calibrate()
    return project.to_bytes()


@pytest.fixture
def run(saved, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("old.fdaproj").write_bytes(saved)

    def run(arguments, sheet="", status=0):
        Path("lab.csv").write_text(sheet)
        ended_with = status_of(f"references old.fdaproj --output new.fdaproj {arguments}")
        assert ended_with == status and Path("new.fdaproj").exists() == (not status)
        return " ".join("".join(capsys.readouterr()).split())

    return run


def column(name):
    return load_project("new.fdaproj").spectra.samples[name]


def test_a_new_column_leaves_the_calibration_current(run):
    said = run("lab.csv", "id,ash\nCORN-002,1.4\nCORN-001,0.9\n")
    assert "Out of date" not in said and "CORN-002 1.4" in said
    assert column("ash").dropna().to_dict() == {"CORN-001": 0.9, "CORN-002": 1.4}
    assert column("fat").tolist() == FAT


def test_classes_can_be_added(run):
    assert "CORN-002 soft" in run(
        "lab.csv", "id,kind\n" + "".join(f"CORN-{n:03},{'hard' if n % 2 else 'soft'}\n" for n in range(1, 21))
    )
    assert column("kind").tolist() == ["hard", "soft"] * 10


def test_a_corrected_value_puts_it_out_of_date(run):
    said = run("lab.csv", "id,fat\nCORN-002,9.5\n")
    assert "changed 1 earlier value" in said and "Out of date until fitted again: 'fat-plsr.fdacal'" in said
    assert column("fat").tolist() == [FAT[0], 9.5, *FAT[2:]]


def test_a_column_is_removed_or_replaced_whole(run):
    run("--remove fat")
    assert "fat" not in load_project("new.fdaproj").spectra.samples
    run("lab.csv --remove fat --overwrite", "id,fat\nCORN-002,9.5\nCORN-003,8\n")
    assert column("fat").dropna().to_dict() == {"CORN-002": 9.5, "CORN-003": 8}
    assert load_project("new.fdaproj").recipe.target == "fat"


def test_a_doubtful_join_is_a_question_that_an_option_answers(run):
    sheet = "id,ash\n" + "".join(f"{n},{n / 8}\n" for n in range(20, 0, -1))
    assert "--join" in run("lab.csv", sheet, status=1)
    run("lab.csv --join number", sheet)
    assert column("ash").tolist() == [n / 8 for n in range(1, 21)]


def test_a_mistyped_id_can_be_paired(run):
    run("lab.csv --pair CORN-002=CRON-002", "id,ash\nCORN-001,0.9\nCRON-002,1.4\n")
    assert column("ash").dropna().tolist() == [0.9, 1.4]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "nothing to change"),
        ("--remove ash", "'ash'"),
        ("--remove fat --join id", "need a table"),
        ("old.fdaproj", "saved project"),
    ],
)
def test_mistakes_are_named_and_write_nothing(run, arguments, cause):
    assert cause in run(arguments, status=1)
