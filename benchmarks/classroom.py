"""A class on one server: browser visitors who each upload their own file, then run a job or move a slider.

    python -m benchmarks.classroom [--visitors 20]

The server is started here, on the loopback address, and stopped at the end.
"""

import argparse
import re
import statistics
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import Browser, Page, expect, sync_playwright

from benchmarks.browser import PATIENCE_MS, chromium, go_to, serving, settle, upload_spectra
from benchmarks.slider import repaint_seconds
from fda_core import load_example

MOST_VISITORS = 40
LONGEST_WAIT_MS = 600_000
PRESSES = 6


def _own_file(visitor: int) -> tuple[str, bytes, int]:
    """Tecator with a name and a number of rows that no other visitor has."""
    spectra = load_example("tecator")[visitor:]
    table = spectra.samples.join(pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths.round(2)))
    return f"student{visitor}.csv", table.to_csv().encode(), len(spectra)


def _arrive(browser: Browser, url: str, visitor: int) -> tuple[Page, float]:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(PATIENCE_MS)
    start = time.perf_counter()
    page.goto(url)
    settle(page)
    seconds = time.perf_counter() - start
    upload_spectra(page, *_own_file(visitor)[:2])
    go_to(page, {0: "Basis", 1: "Compare"}.get(visitor, "Selection"))
    return page, seconds


def _slider_seconds(page: Page) -> float:
    slider = page.get_by_role("slider", name="Number of B-splines")
    page.wait_for_selector(".st-key-fit .scatterlayer path")
    return statistics.median(repaint_seconds(page, slider, "leave_one_out", "ArrowLeft") for _ in range(PRESSES))


def _places(pages: list[Page]) -> list[int]:
    texts = (text for page in pages for text in page.get_by_test_id("stProgress").all_inner_texts())
    return [int(match[1]) for text in texts if (match := re.search(r"number (\d+) in the queue", text))]


def _peak_memory(process: int) -> str:
    status = Path(f"/proc/{process}/status")
    match = status.exists() and re.search(r"VmHWM:\s+(\d+) kB", status.read_text())
    return f"{int(match[1]) / 1e6:.2f} GB" if match else "not measured on this system"


def run_class(visitors: int) -> dict[str, str]:
    """One visitor moves a slider, one runs a full comparison, and the others queue a selection behind it."""
    with sync_playwright() as playwright, serving() as (url, process), chromium(playwright) as browser:
        pages, arrivals = zip(*(_arrive(browser, url, visitor) for visitor in range(visitors)), strict=True)
        watcher, comparer, *workers = pages
        idle = _slider_seconds(watcher)
        comparer.get_by_role("button", name=re.compile(r"Compare \d+ methods")).click()
        comparer.get_by_test_id("stProgress").wait_for()
        for page in workers:
            page.get_by_role("button", name="Run the selection").dispatch_event("click")
        workers[-1].get_by_test_id("stProgress").or_(workers[-1].locator(".st-key-bands")).first.wait_for()
        places, busy = _places(workers), _slider_seconds(watcher)
        still_waiting, start = len(_places(workers)), time.perf_counter()
        comparer.get_by_role("button", name="Cancel").evaluate_all("buttons => buttons.forEach(b => b.click())")
        for page in workers:
            page.wait_for_selector(".st-key-bands", timeout=LONGEST_WAIT_MS)
        total = time.perf_counter() - start
        for visitor, page in enumerate(pages):
            name, _, rows = _own_file(visitor)
            expect(page.get_by_test_id("stSidebar")).to_contain_text(re.compile(rf"{name}\s*{rows} spectra"))
            expect(page.get_by_test_id("stException")).to_have_count(0)
        return {
            "visitors, each seeing their own file": str(visitors),
            "first screen, median": f"{statistics.median(arrivals):.1f} s",
            "slider, nothing running": f"{idle:.2f} s",
            "slider, jobs running": f"{busy:.2f} s ({still_waiting} still queued afterwards)",
            "longest queue shown": str(max(places, default=0)),
            f"{len(workers)} selections shown, after Cancel": f"{total:.0f} s",
            "server's peak memory": _peak_memory(process),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--visitors", type=int, default=20, choices=range(3, MOST_VISITORS + 1), metavar="3..40")
    for name, figure in run_class(parser.parse_args().visitors).items():
        print(f"{name:40} {figure}")


if __name__ == "__main__":
    main()
