"""Every screen of the menu, opened by its address in a browser that has never been here."""

import re
import runpy
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.browser import ROOT

APP = runpy.run_path(str(ROOT / "app.py"))
SCREENS = [screen for section in (*APP["SCREENS"].values(), APP["LESSONS"]) for screen in section]


def test_the_menu_has_nine_screens_in_the_order_of_the_work(page):
    titles = "Data", "Explore", "Basis", "Selection", "Compare", "Predict", "Check", "Maintain", "Lessons"
    expect(page.get_by_test_id("stSidebarNavLink")).to_have_text([re.compile(f"{title}$") for title in titles])


@pytest.mark.parametrize("screen", SCREENS, ids=lambda screen: screen.file)
def test_a_deep_link_opens_its_screen_with_no_error_and_no_outside_request(visit, screen):
    page = visit(f"/{Path(screen.file).stem}")  # `visit` fails the test on a request to any other host
    expect(page).to_have_title(f"{screen.title} · FDA Core")
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    page.wait_for_load_state("networkidle")
    for trouble in "stException", "stAlertContentError", "stDialog":
        expect(page.get_by_test_id(trouble)).to_have_count(0)
    expect(page.locator(".katex-error")).to_have_count(0)
    assert page.page_errors() == []
    if screen.file.startswith("lessons/"):
        expect(page.get_by_text("Source: ")).to_be_in_viewport(ratio=1)
