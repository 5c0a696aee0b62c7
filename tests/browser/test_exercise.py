"""The exercise on a classroom server, from the first screen to the key."""

import re

from playwright.sync_api import expect

from benchmarks.browser import PATIENCE_MS, go_to, require_in_view, rerun, serving, settle
from fda_core._base.display import number
from fda_core.lessons.exercise.key import exercise_key
from fda_core.lessons.exercise.student_data import COURSE_WORD_SETTING
from fda_core.ui.server.autosave_folder import SETTING

NAME, COURSE_WORD = "<b>Group</b> 9", "autumn"


def follow(page, label):
    with rerun(page):
        page.get_by_role("link", name=label).first.click()


def compare(page):
    """Run the comparison, and give PLSR's RMSECV as the table has it."""
    go_to(page, "Compare")
    page.locator(".st-key-run_comparison button").click()
    expect(page.get_by_text("Next: predict new")).to_be_visible()
    settle(page)
    row = page.locator(".st-key-comparison_table tbody tr").filter(has_text="(PLSR)")
    return number(float(row.locator("td").nth(2).text_content()))


def test_a_student_hands_in_what_the_key_says_and_the_server_stores_nothing(browser, tmp_path):
    key = exercise_key(NAME, COURSE_WORD)
    assert key.data.trap.kind == "broken scan"
    settings = dict.fromkeys([SETTING, "HOME", "XDG_DATA_HOME", "TMPDIR"], str(tmp_path))
    with (
        serving(options=["--classroom", "127.0.0.1"], environment={**settings, COURSE_WORD_SETTING: COURSE_WORD}) as (
            url,
            _,
        ),
        browser.new_context(viewport={"width": 1280, "height": 720}) as context,
    ):
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.goto(url)
        settle(page)
        go_to(page, "Lessons")
        expect(page.locator(".st-key-exercise_row")).to_be_in_viewport(ratio=0.99)
        follow(page, "Exercise")
        expect(page).to_have_url(f"{url}/exercise")
        expect(page.get_by_test_id("stSidebarNav")).not_to_contain_text("Exercise")
        page.get_by_label("Your name").fill(NAME.upper())
        page.get_by_role("button", name="Start the exercise").click()
        fields = page.locator("textarea")
        expect(fields).to_have_count(len(key.answers))
        require_in_view(page)

        before = compare(page)
        follow(page, "Back to the exercise")
        fields.first.fill(f"RMSECV {before}")  # and straight on to another screen
        go_to(page, "Explore")
        with rerun(page):
            page.locator(".st-key-extreme_0 button").first.click()
        page.get_by_role("button", name="Leave out", exact=True).first.click()
        expect(page.get_by_text("1 left out:")).to_be_visible()
        after = compare(page)
        follow(page, "Back to the exercise")
        page.reload()
        expect(fields.first).to_have_value(f"RMSECV {before}")
        settle(page)
        fields.nth(2).fill(f"RMSECV {after}")  # and straight on to the download
        with page.expect_download() as download:
            page.get_by_role("button", name="Report to hand in").click()
        assert re.fullmatch(r"exercise-B-GROUP-B-\d+\.html", download.value.suggested_filename)
        report = context.new_page()
        report.set_content(download.value.path().read_text(encoding="utf-8"))

        expect(report.locator("h1")).to_contain_text(NAME.upper())
        answers = report.locator("section").first
        for text in key.data_code, f"RMSECV {before}", f"RMSECV {after}":
            expect(answers).to_contain_text(text)
        expect(
            report.locator("section").filter(has=report.get_by_role("heading", name="Left out by hand"))
        ).to_contain_text(key.data.trap.choices["exclude"][0])
        expect(report.locator(".js-plotly-plot").first).to_be_visible()
    assert f"RMSECV {before}" in key.answers["1. A first model"] and f"RMSECV {after}" in key.answers["3. The remedy"]
    # Streamlit keeps an id of the machine.
    assert [path for path in tmp_path.rglob("*") if path.is_file() and path.parent.name != ".streamlit"] == []
