"""From an upload to a comparison, with the numbers on the page checked against the library."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.browser import go_to, rerun, settle, upload_spectra
from fda_core import NamedBytes, Study, compare_in, make_method, read_spectra, search_bspline, simulate
from fda_core._base.display import number

FILE, TARGET, SAMPLE = "![x](x.png).csv", "<b>a</b>", "=1+1"


@pytest.fixture(scope="module")
def content():
    spectra = simulate(40, 61, interfering=3).spectra
    table = pd.DataFrame(spectra.values, pd.Index([SAMPLE, *(f"s{row}" for row in range(39))], name="id"))
    table.columns = np.arange(1000, 1122, 2)
    table.insert(0, TARGET, spectra.samples["target"].to_numpy())
    return table.to_csv().encode()


def metric(page, label):
    return page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue")


def test_upload_slider_selection_and_comparison(page, content):
    study = Study(read_spectra(NamedBytes(FILE, content)), TARGET)
    training = study.training_spectra
    search = search_bspline(training.values, training.wavelengths)

    upload_spectra(page, FILE, content)
    expect(page.get_by_text("30 spectra in 5 folds. Validation set: 10 spectra")).to_be_visible()
    expect(page.get_by_test_id("stSidebar")).to_contain_text(FILE)
    expect(page.get_by_test_id("stSidebar")).to_contain_text(TARGET)
    expect(page.locator(".st-key-histogram .xtitle")).to_have_text(TARGET)
    expect(page.locator("img[src*='x.png']")).to_have_count(0)

    go_to(page, "Basis")
    expect(metric(page, "Leave-one-out error")).to_have_text(number(search.error, 4))
    slider = page.get_by_role("slider", name="Number of B-splines")
    slider.hover(position={"x": 30, "y": 8})
    page.mouse.down()
    slider.hover(position={"x": 110, "y": 8})
    size = int(slider.input_value())
    assert size != search.size
    # The button is still down.
    expect(metric(page, "Leave-one-out error")).to_have_text(number(search.errors.at[size, search.order], 4))
    marker = "document.querySelector('.st-key-leave_one_out .js-plotly-plot')?.data?.at(-1).x[0]"
    page.wait_for_function(f"{marker} === {size}")
    page.mouse.up()

    go_to(page, "Selection")
    page.get_by_role("button", name="Run the selection").click()
    method = make_method("bands", order=search.order, size=size)
    model = study.fit(method)
    expect(metric(page, "Coefficients kept")).to_have_text(f"{len(model.selected_)} of {size}")

    go_to(page, "Compare")
    page.get_by_text("Choose the methods").click()
    for title in "Ridge", "information, linear", "information, RBF", "kernels, LS-SVM", "Delta Test", "committee":
        with rerun(page):
            page.locator(".st-key-compared").get_by_text(title).click()
    page.get_by_role("button", name="Compare 3 methods").click()
    expected = compare_in(study, ["pcr", "plsr", method]).table
    expect(page.get_by_text("Recommended:")).to_be_visible()
    rows = page.locator(".st-key-comparison_table tbody tr")
    expect(rows).to_have_count(3)
    expect(page.get_by_text("Next: predict new")).to_be_visible()
    for row, (_, figures) in enumerate(expected.sort_values("cv_rmse").iterrows()):
        cells = rows.nth(row).locator("td")
        shown = [float(cells.nth(column).text_content()) for column in (2, 5)]
        assert shown == pytest.approx([figures["cv_rmse"], figures["test_rmse"]], rel=1e-6)

    with page.expect_download() as download:
        page.get_by_role("button", name="Predictions as CSV").click()
    assert f"'{SAMPLE}" in pd.read_csv(io.BytesIO(download.value.path().read_bytes()))["sample"].tolist()
    expect(page.get_by_text("Recommended:")).to_be_visible()

    page.reload()
    settle(page)
    expect(page.get_by_text("Recommended:")).to_be_visible()
    expect(page.get_by_text("Out of date")).to_have_count(0)
    go_to(page, "Basis")
    expect(slider).to_have_value(str(size))
