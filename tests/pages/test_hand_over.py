"""The Compare screen's script is run, and must give the table on the screen."""

import pandas as pd
import pytest

from fda_core import NamedBytes, ReadOptions, simulate
from fda_core.ui.dataset import Dataset, load
from fda_core.ui.settings import MethodSettings, PreprocessSettings, RowSettings
from fda_core.ui.upload import ReadRequest

SIMULATION = {"n_samples": 30, "n_wavelengths": 40, "replicates": 2}


def simulated(folder):
    return Dataset("Simulated", "simulated", simulate(**SIMULATION).spectra, SIMULATION, likely_groups=("group",))


def uploaded(folder):
    spectra = simulate(**SIMULATION).spectra
    table = spectra.samples.rename(columns={"target": "it's <b>"})
    table.join(pd.DataFrame(spectra.values, table.index, spectra.wavelengths)).to_csv(folder / "my data.csv")
    files = (NamedBytes("my data.csv", (folder / "my data.csv").read_bytes()),)
    request = ReadRequest(files, options=ReadOptions(unit="nm"))
    return Dataset("my data.csv", "upload", request.read().spectra, request, likely_groups=("group",))


@pytest.mark.parametrize("dataset", [None, simulated, uploaded])
def test_the_code_reproduces_the_comparison(dashboard, dataset, tmp_path, monkeypatch):
    workspace = dashboard.workspace
    if dataset:
        load(workspace, dataset(tmp_path))
    rows = workspace.part(RowSettings)
    rows.average, rows.seed, rows.folds, rows.exclusions = dataset is simulated, 4, 3, [("1",)]
    workspace.put(MethodSettings(compared=["plsr", "ridge"], plsr_components=4))
    workspace.put(PreprocessSettings(crop_low=900, excluded_bands="950-960"))
    dashboard.open("compare").click("run_compare").finish("compare")
    assert "Hand over" in dashboard.text()

    monkeypatch.chdir(tmp_path)
    variables = {}
    exec(dashboard.app.code[0].value, variables)
    shown = workspace.jobs["compare"].result.table
    pd.testing.assert_frame_equal(variables["result"].table.drop(columns="seconds"), shown.drop(columns="seconds"))
    assert {"Report", "plsr: linear weights"} <= {button.label for button in dashboard.app.get("download_button")}
