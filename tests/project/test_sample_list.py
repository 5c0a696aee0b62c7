"""What was understood is what a comparison uses, and a pairing is kept."""

import json

import numpy as np
import pytest

from fda_core import Project, Recipe, inspect_spectra, list_samples, load_project, read_spectra, simulate
from fda_core.report import comparison_script
from tests.cli.running import status_of
from tests.io.joining.test_identity import FAT, NUMBERS, lab, table, with_slip


def run(command):
    assert status_of(command) == 0


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in table(NUMBERS), lab(name=with_slip):
        (tmp_path / file.name).write_bytes(file.content)


def test_what_found_no_partner_comes_first():
    samples = list_samples(inspect_spectra(table(NUMBERS), lab(name=with_slip)))
    assert samples.loc[:1, ["id", "problem", "nearest"]].to_numpy().tolist() == [
        ["9", "no reference row", "9a"],
        ["9a", "no spectrum", "9"],
    ]
    assert samples["reference"][2:].tolist() == [FAT[number] for number in NUMBERS if number != 9]
    assert set(samples["file"].dropna()) == {"spectra.csv"}


@pytest.mark.parametrize("average", [False, True])
def test_groups_and_sides_are_those_of_the_study(average):
    spectra = simulate(24, 30, replicates=2).spectra
    recipe = Recipe(random_state=3, average=average)
    study = Project(spectra, recipe).study
    samples = list_samples(spectra, recipe)
    is_validated = np.isin(study.prepared.row_of_scan, study.rows.test)
    assert samples["side"].tolist() == np.where(is_validated, "validation", "calibration").tolist()
    assert samples["group"].tolist() == spectra.samples["group"].astype(str).tolist()


def test_spectra_that_cannot_be_divided_are_listed_with_the_reason():
    spectra = simulate(24, 30).spectra
    spectra.samples["split"] = ["train"] * 23 + ["invalid"]
    samples = list_samples(spectra)
    assert (len(samples), samples["side"].count(), samples.attrs["notes"][-1].code) == (24, 0, "not_divided")


def test_inspect_offers_the_pair_and_takes_it(files, capsys):
    run("inspect spectra.csv --references lab.csv")
    assert "add: --pair 9=9a" in capsys.readouterr().out
    run("inspect spectra.csv --references lab.csv --pair 9=9a --json")
    assert [row["reference"] for row in json.loads(capsys.readouterr().out)["samples"]] == list(FAT.values())


def test_a_project_and_its_script_keep_a_pairing(files):
    run(
        "compare spectra.csv --references lab.csv --pair 9=9a --target fat "
        "--methods plsr --preprocess none --project a.fdaproj"
    )
    project = load_project("a.fdaproj")
    assert read_spectra(*project.origin.arguments, **project.origin.keywords).samples.at[9, "fat"] == FAT[9]
    names = {}
    exec(comparison_script(project.compare(), project.origin), names)
    assert names["spectra"].samples.at[9, "fat"] == FAT[9]
