"""The dashboard, the command, the generated script and Python give the same rows and the same numbers."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest

from fda_core import (
    Crop,
    GaussianBasis,
    Project,
    Recipe,
    Spectra,
    compare,
    load_project,
    read_spectra,
    search_bspline,
    simulate,
)
from fda_core._base.display import number
from fda_core.cli import main

METHODS = ["plsr", "ridge", "bands"]
EXCLUDED = ["m3", "m7 (scan 2)"]


@pytest.fixture
def scans(tmp_path, monkeypatch, as_csv):
    """A file of 24 samples, each scanned three times under one id. One reference value was typed a little off."""
    monkeypatch.chdir(tmp_path)
    simulated = simulate(24, 41, interfering=3, replicates=3).spectra
    samples = simulated.samples[["target"]].set_axis(pd.Index([f"m{row // 3}" for row in range(72)], name="id"))
    samples.iloc[0, 0] += 0.01
    content = as_csv(Spectra(simulated.values, np.arange(1000, 1082, 2), samples))
    (tmp_path / "scans.csv").write_bytes(content)
    return content


def assert_same(comparison, expected):
    assert comparison.study.rows.same_as(expected.study.rows)
    pd.testing.assert_frame_equal(comparison.predictions, expected.predictions, check_exact=True)
    pd.testing.assert_frame_equal(comparison.table.drop(columns="seconds"), expected.table.drop(columns="seconds"))


@pytest.mark.slow
@pytest.mark.parametrize("average", [False, True])
def test_every_way_in_gives_the_same_rows_and_numbers(dashboard, scans, average, capsys):
    choices = {"exclude": EXCLUDED, "average": average, "folds": 3, "random_state": 7}
    preprocess = [Crop(1010, 1070), "snv"]
    spectra = read_spectra("scans.csv")
    expected = compare(spectra, "target", METHODS, preprocess, **choices)
    rows, ids = expected.study.rows, expected.study.spectra.samples.index
    assert not set(ids[rows.train]) & set(ids[rows.test])
    assert not rows.same_as(compare(spectra, "target", ["plsr"], "none", **choices | {"random_state": 0}).study.rows)
    assert_same(Project(spectra, Recipe("target", METHODS, preprocess, **choices)).compare(), expected)

    dashboard.upload("data_files", ("scans.csv", scans))
    dashboard.set("random_state", 7).set("folds", 3).set("crop_low", 1010.0).set("crop_high", 1070.0)
    dashboard.set("pretreatment", "manual").set("scatter", "snv")
    dashboard.leave_out(*EXCLUDED).open("data").set("average", average)
    shown = dashboard.compare(*METHODS).app.dataframe[0].value
    np.testing.assert_array_equal(
        shown[["RMSECV", "RMSEP"]], expected.table.loc[expected.ranking, ["cv_rmse", "test_rmse"]]
    )
    assert "random_state" not in " ".join(expected.table["set_by_hand"])
    assert_same(dashboard.project.results.latest("comparison").value, expected)

    from_screen = {}
    exec(dashboard.app.code[0].value, from_screen)
    assert_same(from_screen["result"], expected)

    command = "compare scans.csv --target target --seed 7 --folds 3 --crop 1010 1070 --preprocess snv --json"
    command += f" --methods {','.join(METHODS)} --code again.py --project scans.fdaproj{' --average' * average}"
    capsys.readouterr()
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--exclude", ",".join(EXCLUDED)])
    printed = json.loads(capsys.readouterr().out)["table"]
    assert [row["test_rmse"] for row in printed] == expected.table["test_rmse"].tolist()
    assert_same(load_project("scans.fdaproj").compare(), expected)
    assert_same(runpy.run_path("again.py")["result"], expected)


@pytest.mark.slow
def test_the_basis_screen_uses_every_spectrum_as_python_does(dashboard, as_csv):
    simulated = simulate(400, 61, interfering=3, noise=0.02).spectra
    dashboard.upload("data_files", ("many.csv", as_csv(Spectra(simulated.values, np.arange(61), simulated.samples))))
    training = dashboard.project.study.training_spectra
    search = search_bspline(training.values, training.wavelengths)
    assert "On the 300 spectra of the calibration set" in dashboard.open("basis").text()
    assert dashboard.metrics()[f"Best: order {search.order}, {search.size} B-splines"] == number(search.error, 4)
    assert number(search_bspline(training.values[:256], training.wavelengths).error, 4) != number(search.error, 4)

    dashboard.set("family", "Gaussian kernels").set("kernels", 7)
    kernels = GaussianBasis(training.wavelengths, 7).fit(training.values)
    assert dashboard.metrics()["Fitting error after optimisation"] == number(kernels.error_, 4)


@pytest.mark.slow
def test_the_code_for_simulated_spectra_makes_them_again(dashboard):
    dashboard.set("source", "simulated").set("simulated_n_samples", 20).set("simulated_n_wavelengths", 40)
    dashboard.set("excluded_bands", "1400-1600").compare("ridge")
    variables = {}
    exec(dashboard.app.code[0].value, variables)
    assert_same(variables["result"], dashboard.project.compare())
