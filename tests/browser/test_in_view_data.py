"""Data and Explore show their answer and their next step without scrolling, and the way to a calibration is short."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import go_to, require_in_view, rerun, upload_spectra
from fda_core import load_calibration, simulate

COUNT_CLICKS = "window.clicks = 0; addEventListener('click', (event) => (window.clicks += event.isTrusted), true)"


def table_of(count, points):
    spectra = simulate(count, points, interfering=3).spectra
    ids = pd.Index([f"OIL-{row:03}" for row in range(count)], name="id")
    table = pd.DataFrame(spectra.values, ids, np.arange(1000, 1000 + points))
    table.insert(0, "iodine", spectra.samples["target"].to_numpy())
    return table


def require_clear_scores(page):
    """Fail unless the points have a large area, and the legend and the toolbar lie outside it and apart."""
    plot = page.locator(".st-key-scores .js-plotly-plot")
    expect(plot.locator(".legendtext").first).to_be_visible()
    plot.hover()
    area, legend, toolbar = (plot.locator(part).bounding_box() for part in (".nsewdrag", ".legend", ".modebar"))
    assert area["width"] > 420 and area["height"] > 280
    assert toolbar["y"] + toolbar["height"] <= area["y"] + 1
    assert legend["y"] >= area["y"] + area["height"]


def test_data_and_explore_are_in_view_with_an_example_and_with_files(page):
    require_in_view(page)
    for part in "data_files", "data_references", "source":
        expect(page.locator(f".st-key-{part}")).to_be_in_viewport(ratio=1)
    go_to(page, "Explore")
    require_in_view(page)
    require_clear_scores(page)

    go_to(page, "Data")
    table = table_of(40, 520)
    upload_spectra(page, "scans.csv", table.drop(columns="iodine").to_csv().encode())
    expect(page.get_by_role("button", name="Explore the spectra")).to_be_visible()
    require_in_view(page)

    lab = table[["iodine"]].assign(site=[f"Harbour number {row % 10}" for row in range(40)])
    content = lab.rename({"OIL-004": "OLI-004"}).to_csv().encode()
    with rerun(page):
        box = page.locator(".st-key-data_references input[type=file]")
        box.set_input_files({"name": "lab.csv", "mimeType": "text/csv", "buffer": content})
    expect(page.get_by_test_id("stAlertContentWarning").filter(has_text="OLI-004")).to_be_in_viewport(ratio=0.99)
    require_in_view(page)
    page.get_by_role("button", name="Correct how the file is read").click()
    expect(page.get_by_role("button", name="Read again")).to_be_in_viewport(ratio=0.99)
    assert page.get_by_test_id("stPopoverBody").bounding_box()["width"] > 900  # or the guesses are cut short
    page.keyboard.press("Escape")

    go_to(page, "Explore")
    page.get_by_role("combobox", name="Colour by").click()
    with rerun(page):
        page.get_by_role("option", name="site").click()
    expect(page.locator(".st-key-scores .legendtext").last).to_contain_text("Harbour")
    require_in_view(page)
    require_clear_scores(page)


def test_a_dropped_file_becomes_a_saved_calibration_in_three_clicks(page):
    page.evaluate(COUNT_CLICKS)
    upload_spectra(page, "oils.csv", table_of(24, 31).to_csv().encode())
    with rerun(page):
        page.locator(".st-key-axis_unit_asked").get_by_text("nm").click()
    expect(page.locator(".st-key-sentence")).to_contain_text("1000 to 1030 nm")
    require_in_view(page)
    page.get_by_role("button", name="Compare the methods").click()
    expect(page.get_by_text("Next: predict new spectra")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save this model").click()
    calibration = load_calibration(download.value.path())
    assert (calibration.target, calibration.unit) == ("iodine", "nm")
    assert page.evaluate("window.clicks") == 3
