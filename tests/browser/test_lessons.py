import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchmarks.browser import go_to, settle
from fda_core.lessons.smoothing import smooth
from tests.lessons.test_questions import ANSWERS, questions_of


def expect_takeaway(page, result):
    expect(page.locator(".st-key-takeaway")).to_have_text(result.takeaway.replace("**", ""))


def test_a_lesson_follows_a_drag_and_is_shared_by_its_address(visit, server):
    page = visit("/smoothing?size=many&visitor=1")
    expect(page).to_have_url(f"{server}/smoothing")
    slider = page.get_by_role("slider", name="Number of B-splines")
    slider.hover(position={"x": 60, "y": 8})
    page.mouse.down()
    slider.hover(position={"x": 300, "y": 8})
    size = int(slider.input_value())
    expect_takeaway(page, smooth(size))  # the button is still down
    page.mouse.up()
    expect(page).to_have_url(f"{server}/smoothing?size={size}")
    page.get_by_text("High", exact=True).click()
    expect(page).to_have_url(re.compile("noise=0.15"))

    expect_takeaway(visit(page.url.removeprefix(server)), smooth(size, noise=0.15))

    page.locator(".st-key-reset button").click()
    expect(page).to_have_url(f"{server}/smoothing")
    expect(slider).to_have_value("9")
    expect_takeaway(page, smooth(9))
    settle(page)
    page.go_back()
    expect_takeaway(page, smooth(size, noise=0.15))
    go_to(page, "Data")
    expect(page).to_have_url(f"{server}/data")


def test_a_lesson_opens_under_its_folders_name_too(visit, server):
    expect(visit("/lessons/smoothing?size=70")).to_have_url(f"{server}/smoothing?size=70")


def expect_no_scrolling(page):
    settle(page)
    expect(page.locator(".js-plotly-plot .cartesianlayer").first).to_be_visible()
    for part in "heading", "controls", "takeaway", "foot":
        expect(page.locator(f".st-key-{part}")).to_be_in_viewport(ratio=0.99, timeout=10_000)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")
    expect(page.locator(".katex-error")).to_have_count(0)


@pytest.mark.parametrize("lesson", ANSWERS)
def test_a_lesson_fits_the_window_with_each_question_open_answered_and_closed(visit, server, lesson):
    page = visit(f"/{lesson}")
    for number, ((part, _, _), (right, _)) in enumerate(zip(questions_of(lesson), ANSWERS[lesson], strict=True), 1):
        page.goto(f"{server}/{lesson}?{urlencode({'part': part, 'question': number} | right)}")
        expect_no_scrolling(page)
        page.get_by_role("button", name="Check").click()
        expect(page.locator(".st-key-takeaway")).to_contain_text("Right.")
        expect_no_scrolling(page)
        page.get_by_role("button", name=f"Question {number}").click()
        expect(page.locator(".katex-display")).to_have_count(1)
        expect_no_scrolling(page)


def test_a_question_is_answered_with_a_slider_and_its_verdict_goes_with_the_next_move(visit, server):
    page = visit("/pls")
    verdict = page.locator(".st-key-takeaway")
    page.get_by_role("button", name="Question 1").click()
    expect(page).to_have_url(f"{server}/pls?question=1")
    page.get_by_role("button", name="Check").click()
    expect(verdict).to_contain_text("Not yet.")
    page.get_by_role("slider", name="Number of components").press("End")
    expect(page).to_have_url(f"{server}/pls?count=20&question=1")
    expect(verdict).to_contain_text("Too many:")
    page.get_by_role("button", name="Check").click()
    expect(verdict).to_contain_text("Right.")


def test_a_question_on_the_papers_fits_the_window_beside_a_finished_run(visit):
    page = visit("/papers?data=simulated&question=1")
    page.get_by_role("button", name="Run the protocol").click()
    expect(page.locator(".st-key-verdict")).to_contain_text("No verdict")
    settle(page)
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".st-key-takeaway")).to_contain_text("Right.")
    expect_no_scrolling(page)
