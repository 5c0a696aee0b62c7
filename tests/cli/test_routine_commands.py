import json

import numpy as np
import pandas as pd
import pytest

from fda_core import calibrate, load_calibration, simulate
from tests.cli.running import status_of

ALL = simulate(90, 30, nonlinearity=0).spectra


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    calibrate(ALL[:60], "target", "plsr", "none").save("lab.fdacal")

    def run(command, values, **columns):
        pd.DataFrame(columns).join(pd.DataFrame(values, columns=ALL.wavelengths)).to_csv("new.csv", index=False)
        status_of(f"{command} --corrected new.fdacal --json")
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.slow
def test_the_chart_saves_the_correction_that_it_calls_for(run):
    values = ALL.values[60] + np.random.default_rng(0).normal(0, 1e-4, (30, 30))
    values[20:] += 0.2 * (ALL.values[61] - ALL.values[60])
    command = "chart lab.fdacal new.csv --check-sample all --baseline 2 15 --exclude QC-29"
    (chart,) = run(command, values, id=[f"QC-{n}" for n in range(30)])["targets"]
    differences = [row["difference"] for row in chart["table"]]
    assert len(differences) == 29 and np.mean(differences[1:15]) == pytest.approx(0, abs=1e-9)
    assert load_calibration("new.fdacal").correction.offset == pytest.approx(-np.mean(differences[20:]))


@pytest.mark.slow
def test_a_validation_saves_the_correction_that_it_calls_for(run):
    found = run("validate lab.fdacal new.csv", ALL.values[60:], target=ALL.samples["target"].to_numpy()[60:] + 1)
    assert found["remedy"] == "bias correction"
    assert load_calibration("new.fdacal").correction.offset == pytest.approx(-found["bias"]["value"], abs=0.01)
