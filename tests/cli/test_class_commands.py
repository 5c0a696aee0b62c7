import json

import pandas as pd
import pytest

from fda_core import Project, Recipe, compare, load_calibration, read_spectra, simulate
from tests.cli.running import status_of


@pytest.fixture(autouse=True)
def spectra(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = simulate(60, 40, classes=2).spectra
    table = made.samples.assign(code=made.samples["target"].map({"A": 1, "B": 2}))
    table.join(pd.DataFrame(made.values, table.index, made.wavelengths.round())).to_csv("two.csv")
    return read_spectra("two.csv")


@pytest.mark.parametrize("target", ["target", "code --classes"])
def test_compare_gives_the_librarys_figures(spectra, capsys, target):
    assert status_of(f"compare two.csv --target {target} --preprocess none --folds 2 --set max_bands=2 --json") == 0
    document = json.loads(capsys.readouterr().out)
    expected = compare(spectra, "target", ["plsda"], "none", folds=2)
    assert [row["method"] for row in document["table"]] == ["plsda", "bands", "auto"]
    assert document["table"][0]["cv_brier"] == pytest.approx(expected.table.at["plsda", "cv_brier"])
    assert document["mistakes"]["plsda"]["cv_confusion"] == expected.confusion("plsda").to_numpy().tolist()


@pytest.mark.slow
def test_a_classifier_is_fitted_described_and_used(spectra, capsys):
    assert status_of("fit two.csv --target target --method plsda -o m.fdacal --report m.html") == 0
    assert status_of("describe m.fdacal") == 0
    assert "tells the classes of target apart: A, B" in capsys.readouterr().out
    assert status_of("predict m.fdacal two.csv -o answers.csv --report answers.html") == 0
    assert "flattered" in capsys.readouterr().out
    expected = load_calibration("m.fdacal").predict(spectra)
    assert pd.read_csv("answers.csv")["prediction"].tolist() == expected["prediction"].tolist()


def test_an_identity_is_fitted_and_used(spectra, capsys):
    assert status_of("identity two.csv --target target --genuine b -o b.fdacal") == 0
    capsys.readouterr()
    assert status_of("predict b.fdacal two.csv --level 0.8 --json") == 0
    expected = Project(spectra, Recipe("target", genuine="B")).fit_identity().predict(spectra, 0.8)
    rows = json.loads(capsys.readouterr().out)["predictions"]
    assert [row["distance"] for row in rows] == pytest.approx(expected["distance"].tolist())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("identity two.csv --genuine B -o x.fdacal", "go together"),
        ("identity two.csv --target target --genuine C -o x.fdacal", "has no class 'C'"),
        ("fit two.csv --target target --limits 1:2 -o x.fdacal", "no limits"),
        ("predict b.fdacal two.csv --limits 1:2", "predicts a number"),
        ("validate b.fdacal two.csv", "predicts a number"),
        ("correct b.fdacal two.csv -o x.fdacal", "predicts a number"),
        ("standards b.fdacal two.csv", "predicts a number"),
        ("chart b.fdacal two.csv", "predicts a number"),
    ],
)
def test_what_does_not_apply_is_refused(capsys, command, cause):
    assert status_of("identity two.csv -o b.fdacal") == 0
    assert status_of(command) == 1
    assert cause in capsys.readouterr().err
