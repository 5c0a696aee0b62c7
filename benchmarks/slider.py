"""Time from a key press on a slider to the repainted chart, on the Basis screen and on an almost empty page.

python -m benchmarks.slider [DATA_FILE] [--chart fit]
"""

import argparse
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.browser import PATIENCE_MS, chromium, go_to, serving, settle, upload_spectra
from fda_core import simulate

PRESSES = 9
WARM_UP = 3
REST_MS = 1500
EMPTY_PAGE = """
import streamlit as st
size = st.slider("Size", 1, 100, 50)
st.plotly_chart({"data": [{"type": "scatter", "y": [1, 2, size, 4, 5]}]}, key="chart")
"""
# Resolves on the frame after the chart has drawn something new.
WATCH = """key => {
  const drawn = () => [...document.querySelectorAll(`.st-key-${key} .scatterlayer path`)]
    .map(path => path.getAttribute("d") + path.getAttribute("transform")).join();
  const before = drawn();
  window.repainted = new Promise(resolve => document.addEventListener("keydown", event => {
    const look = () => drawn() && drawn() !== before
      ? requestAnimationFrame(() => resolve(performance.now() - event.timeStamp))
      : requestAnimationFrame(look);
    look();
  }, { once: true, capture: true }));
}"""


class SliderTimes(NamedTuple):
    """Medians, in seconds."""

    dashboard: float
    empty_page: float


def _simulated_file() -> bytes:
    spectra = simulate(141, 1050).spectra
    table = pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths.round(2))
    return spectra.samples.join(table).to_csv().encode()


def repaint_seconds(page: Page, slider: Locator, chart: str, key: str) -> float:
    page.bring_to_front()
    page.evaluate(WATCH, chart)
    slider.press(key)
    late = f"new Promise((_, reject) => setTimeout(() => reject('no repaint'), {PATIENCE_MS}))"
    milliseconds = page.evaluate(f"Promise.race([window.repainted, {late}])")
    page.wait_for_timeout(REST_MS)  # so that nothing is left over for the next press
    return float(milliseconds) / 1000


def slider_times(data_file: Path | None = None, chart: str = "leave_one_out", presses: int = PRESSES) -> SliderTimes:
    """Both pages in one Chromium, pressed in turn so that they share whatever else the machine is doing.

    `chart` is the error curve, which follows the slider, or "fit", which is redrawn once the slider rests.
    """
    name, content = (data_file.name, data_file.read_bytes()) if data_file else ("simulated.csv", _simulated_file())
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        script = Path(folder) / "empty.py"
        script.write_text(EMPTY_PAGE, encoding="utf-8")
        with serving() as (url, _), serving(script) as (empty_url, _), chromium(playwright) as browser:
            ours, empty = (browser.new_page(viewport={"width": 1280, "height": 720}) for _ in range(2))
            ours.goto(url)
            settle(ours)
            upload_spectra(ours, name, content)
            go_to(ours, "Basis")
            empty.goto(empty_url)
            sides = [
                (ours, ours.get_by_role("slider", name="Number of B-splines"), chart),
                (empty, empty.get_by_role("slider"), "chart"),
            ]
            for page, _, name in sides:
                page.wait_for_selector(f".st-key-{name} .scatterlayer path", timeout=PATIENCE_MS)
            times = [[repaint_seconds(*side, "ArrowLeft") for side in sides] for _ in range(WARM_UP + presses)]
    return SliderTimes(*map(statistics.median, zip(*times[WARM_UP:], strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_file", nargs="?", type=Path, help="by default, 141 simulated spectra of 1,050 points")
    parser.add_argument("--chart", choices=["leave_one_out", "fit"], default="leave_one_out")
    arguments = parser.parse_args()
    times = slider_times(arguments.data_file, arguments.chart)
    print(f"Basis screen       {times.dashboard:.3f} s")
    print(f"almost empty page  {times.empty_page:.3f} s")
    print(f"ratio              {times.dashboard / times.empty_page:.2f} (target: at most 2)")


if __name__ == "__main__":
    main()
