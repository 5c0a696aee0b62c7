import json

import numpy as np
import pandas as pd
import pytest

from fda_core import explore, read_spectra, simulate
from tests.cli.running import status_of


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    spectra = simulate(20, 30, replicates=2).spectra
    spectra.samples.join(pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths)).to_csv("scans.csv")

    def run(options):
        status = status_of(f"explore scans.csv {options}")
        output = capsys.readouterr()
        return output.err if status else output.out

    return run


@pytest.mark.slow
def test_the_command_gives_the_librarys_numbers(run):
    view = explore(read_spectra("scans.csv"))
    document = json.loads(run("--json --target target"))
    np.testing.assert_allclose([row["q"] for row in document["samples"]], view.table["q"])
    np.testing.assert_allclose([row["target"] for row in document["correlation"]], view.correlation("target"))
    assert view.replicates()["odd_scan"].iloc[0] in run("").partition("agree least")[2]


@pytest.mark.slow
def test_each_table_is_written(run):
    view = explore(read_spectra("scans.csv"), "d1", 3, exclude=[2])
    expected = {
        "loadings": view.loadings.T,
        "variance": view.variance_table,
        "treated": view.treated.values,
        "classes --by group": view.by_class("group").reset_index("wavelength"),
    }
    for table, numbers in expected.items():
        run(f"--preprocess d1 --components 3 --exclude 2 --output out.csv --overwrite --table {table}")
        np.testing.assert_allclose(pd.read_csv("out.csv", index_col=0), numbers, atol=1e-12)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ("--table loadings", "Add --output"),
        ("--by group", "go together"),
        ("--table correlation -o out.csv", "Add --target"),
        ("--table score -o out.csv", "Choose one of: scores"),
    ],
)
def test_options_that_do_not_fit_together_are_refused(run, options, remedy):
    assert remedy in run(options)
