"""Basis and Selection show their answer and their next step without scrolling."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import go_to, require_in_view, rerun


def choose(page, key, option):
    with rerun(page):
        page.locator(f".st-key-{key}").get_by_text(option).click()


def require_drawn_in_view(page, chart):
    page.wait_for_selector(f".st-key-answer .st-key-{chart} .scatterlayer path", state="attached")
    require_in_view(page)


@pytest.mark.slow
def test_basis_bands_and_filters(visit):
    page = visit("/basis")
    require_drawn_in_view(page, "fit")
    choose(page, "family", "Gaussian kernels")
    require_drawn_in_view(page, "fitted_kernels")

    go_to(page, "Selection")
    require_drawn_in_view(page, "mean_spectrum")
    page.get_by_role("button", name="Run the selection").click()
    expect(page.get_by_role("button", name="Next: compare the methods")).to_be_visible()
    require_drawn_in_view(page, "bands")
    expect(page.get_by_test_id("stDataFrame").first).to_be_in_viewport(ratio=0.99)
    with rerun(page):
        page.get_by_role("spinbutton", name="Most bands allowed").fill("2")
        page.keyboard.press("Enter")
    expect(page.get_by_text("Out of date")).to_be_visible()
    require_in_view(page)

    choose(page, "goal", "Filters or LEDs")
    require_drawn_in_view(page, "mean_spectrum")
    page.get_by_role("button", name="Choose the filters").click()
    require_drawn_in_view(page, "filters")
    expect(page.locator(".st-key-next_step").get_by_role("button", name="Predict with it")).to_be_visible()
