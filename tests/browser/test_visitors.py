from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks.browser import go_to, rerun, settle


def test_a_copied_link_shows_nothing_of_the_workspace_and_a_reload_loses_nothing(visit):
    page = visit()
    with rerun(page):
        page.locator(".st-key-source").get_by_text("Simulated spectra").click()
    go_to(page, "Compare")
    page.get_by_role("button", name="Compare 9 methods").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Simulated spectra")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()

    address = urlsplit(page.url)
    assert (address.path, address.query, address.fragment) == ("/compare", "", "")
    assert "fda_core_visitor" not in page.evaluate("document.cookie")
    stranger = visit(address.path)
    expect(stranger.get_by_test_id("stSidebar")).to_contain_text("Tecator")
    expect(stranger.get_by_text("Cancelled.")).to_have_count(0)


def test_a_figure_downloads_as_svg(page):
    with rerun(page):
        page.get_by_test_id("stSidebar").get_by_text("SVG").click()
    page.locator(".st-key-histogram .js-plotly-plot").hover()
    with page.expect_download() as download:
        page.locator(".st-key-histogram .modebar-btn[data-title^=Download]").click()
    assert download.value.suggested_filename == "histogram.svg"
    assert Path(download.value.path()).read_text(encoding="utf-8").startswith("<svg")


def test_a_slider_moved_in_a_stale_tab_sets_nothing_on_the_other_tabs_data(page, server):
    with rerun(page):
        page.locator(".st-key-source").get_by_text("Simulated spectra").click()
    go_to(page, "Basis")
    slider = page.get_by_role("slider", name="Number of B-splines")
    expect(slider).to_be_visible()
    other = page.context.new_page()
    other.goto(server)
    settle(other)
    with rerun(other):
        other.get_by_text("Tecator meat").click()
    slider.press("ArrowRight")
    expect(page.get_by_text("changed in another tab")).to_be_visible()
    expect(slider).to_have_value("48")
    page.wait_for_timeout(1500)  # for the message that a slider sends once it rests
    expect(page.get_by_text("each method chooses its own basis")).to_be_visible()
