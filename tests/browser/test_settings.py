"""A widget that the browser draws late must not replace the visitor's setting with a default of its own."""

from playwright.sync_api import expect

from benchmarks.browser import rerun, settle


def test_opening_a_popover_after_another_change_keeps_its_settings(page):
    with rerun(page):
        page.locator(".st-key-preview").get_by_text("1st derivative", exact=True).click()
    page.get_by_role("button", name="More").click()
    expect(page.locator(".st-key-folds input")).to_have_value("5")
    expect(page.locator(".st-key-test_percent")).to_contain_text("25%")
    page.keyboard.press("Escape")
    with rerun(page):
        page.locator(".st-key-preview").get_by_text("SNV", exact=True).click()
    expect(page.get_by_text("172 spectra in 5 folds")).to_be_visible()


def test_a_widget_whose_code_arrives_after_a_second_run_keeps_its_setting(visit):
    page, held = visit("/compare"), []
    page.route("**/ButtonGroup*", lambda route: held.append(route))
    page.reload()
    settle(page)
    start = page.locator(".st-key-run_comparison button")
    label = start.inner_text()
    with rerun(page):
        start.click()
    assert held
    for route in held:
        route.continue_()
    page.get_by_text("Choose the methods").click()
    expect(page.locator(".st-key-compared button").first).to_be_attached()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect(start).to_have_text(label, use_inner_text=True)
