import numpy as np
import pandas as pd
import pytest

from fda_core import choose_samples, load_example, read_spectra
from tests.cli.running import status_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["tecator", "peach", "simulated"])
def test_an_example_reads_back_as_it_is(name, tmp_path):
    assert status_of(f"example {name} -o spectra.csv") == 0
    written, expected = read_spectra("spectra.csv"), load_example(name)
    assert np.allclose(written.values, expected.values) and written.axis_range == expected.axis_range
    assert (tmp_path / "spectra-terms.txt").exists() == (name != "simulated")
    assert status_of(f"example {name} -o spectra.csv") == 1


@pytest.mark.slow
def test_choose_gives_the_librarys_samples(capsys):
    status_of("example peach -o peach.csv")
    assert status_of("choose peach.csv") == 1 and "--afresh" in capsys.readouterr().err
    table = pd.read_csv("peach.csv")
    table.assign(brix=table["brix"][:10]).to_csv("some.csv", index=False)
    for option, given in ("", range(10)), ("--afresh", None):
        assert status_of(f"choose some.csv --count 6 -o lab.csv --overwrite {option}") == 0
        expected = choose_samples(load_example("peach"), 6, given) + 1
        assert pd.read_csv("lab.csv")["sample"].tolist() == expected.tolist()
