"""Compare and the chooser of lessons show their answer and their main button without scrolling."""

from playwright.sync_api import expect

from benchmarks.browser import go_to, require_in_view, rerun
from fda_core import NamedBytes, load_calibration


def test_compare_from_its_start_to_the_saved_model(visit):
    page = visit("/compare")
    require_in_view(page)
    page.get_by_role("button", name="Compare 9 methods").click()
    expect(page.get_by_text("Recommended:")).to_be_visible()
    require_in_view(page)
    expect(page.locator(".st-key-comparison_table tbody tr")).to_have_count(9)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save this model").click()
    saved = load_calibration(NamedBytes("fat.fdacal", download.value.path().read_bytes()))
    assert saved.record.method == "auto"
    expect(page.locator(".st-key-answer")).to_contain_text(f"of {saved.record.compared_cv_rmse:.3f}")


def test_a_lesson_is_chosen_from_one_screen(page):
    go_to(page, "Lessons")
    require_in_view(page)
    with rerun(page):
        page.get_by_test_id("stMain").get_by_role("link", name="The Delta Test").click()
    assert page.url.endswith("/delta")
