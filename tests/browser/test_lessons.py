import re

from playwright.sync_api import expect

from benchmarks.browser import go_to, settle
from fda_core.lessons.smoothing import smooth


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
