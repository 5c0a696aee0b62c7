"""Every screen of the menu, opened by its address in a browser that has never been here."""

import runpy
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.browser import ROOT

SCREENS = [screen for section in runpy.run_path(str(ROOT / "app.py"))["SCREENS"].values() for screen in section]


@pytest.mark.parametrize("screen", SCREENS, ids=lambda screen: screen.file)
def test_a_deep_link_opens_its_screen_with_no_error_and_no_outside_request(visit, screen):
    page = visit(f"/{Path(screen.file).stem}")  # `visit` fails the test on a request to any other host
    expect(page.get_by_test_id("stSidebarNav").locator("[aria-current=page]")).to_contain_text(screen.title)
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    page.wait_for_load_state("networkidle")
    for trouble in "stException", "stAlertContentError", "stDialog":
        expect(page.get_by_test_id(trouble)).to_have_count(0)
    expect(page.locator(".katex-error")).to_have_count(0)
    assert page.page_errors() == []
    if screen.file.startswith("lessons/"):
        expect(page.get_by_text("Source: ")).to_be_in_viewport(ratio=1)
