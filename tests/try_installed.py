"""Try an installed `fda-core` command away from the checkout: python -m tests.try_installed PATH"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import onnxruntime
import pandas as pd
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import chromium, go_to, serving, settle
from fda_core import calibrate, compare, load_example


def try_compare(command):
    spectra = load_example("tecator")
    with tempfile.TemporaryDirectory() as folder:
        table = spectra.samples.join(pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths))
        table.to_csv(Path(folder) / "meat.csv")
        arguments = ["compare", "meat.csv", "--target", "fat", "--methods", "plsr", "--json", "--report", "out.html"]
        done = subprocess.run([command, *arguments], cwd=folder, stdout=subprocess.PIPE, check=True)
        assert "plsr" in (Path(folder) / "out.html").read_text(encoding="utf-8")
    expected = compare(spectra, "fat", ["plsr"]).table.at["plsr", "test_rmse"]
    assert abs(json.loads(done.stdout)["table"][0]["test_rmse"] / expected - 1) < 1e-6


def try_export(command):
    """It must work without onnxruntime, which only the tests install."""
    with tempfile.TemporaryDirectory() as folder:
        calibrate(load_example("tecator"), "fat", "plsr", "snv+d1").save(Path(folder) / "fat.fdacal")
        subprocess.run([command, "export", "fat.fdacal", "--output", "fat.onnx"], cwd=folder, check=True)
        session = onnxruntime.InferenceSession(Path(folder) / "fat.onnx")
    about = {key: json.loads(value) for key, value in session.get_modelmeta().custom_metadata_map.items()}
    [predicted] = session.run(["prediction"], {"spectra": [about["test_input"]]})
    assert abs(predicted[0] / about["test_output"]["prediction"] - 1) < 1e-9


def try_dashboard(command):
    with serving(installed=command) as (url, _), sync_playwright() as playwright, chromium(playwright) as browser:
        page = browser.new_page()
        page.goto(url)
        settle(page)
        expect(page.get_by_test_id("stMain")).to_contain_text("Tecator")
        go_to(page, "Basis")
        expect(page.get_by_role("slider", name="Number of B-splines")).to_be_visible()


if __name__ == "__main__":
    try_compare(Path(sys.argv[1]))
    try_export(Path(sys.argv[1]))
    try_dashboard(Path(sys.argv[1]))
    print("The installed command compares, writes a report, exports and serves the dashboard.")
