"""How much longer the first verdict on Tecator takes in a fresh installation.

    python -m uv run python -m benchmarks.fresh

Each way gets a new copy of the tracked files, installed by the README's command. Nothing in it has run or been
compiled by numba. The times are on the clock, from the start of the program to the verdict.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.browser import PATIENCE_MS, ROOT, chromium, go_to, serving, settle
from benchmarks.tables import markdown
from benchmarks.tasks import FIRST_VERDICT
from fda_core import load_example

VERDICT = re.compile("(Best so far|Recommended): .Automatic committee")
SCRIPTS = Path(".venv", "Scripts" if os.name == "nt" else "bin")

Times = dict[str, float]  # seconds, by what was timed


def install(folder: Path) -> None:
    tracked = subprocess.run(["git", "ls-files"], cwd=ROOT, check=True, capture_output=True, text=True).stdout
    for name in tracked.splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    subprocess.run([os.environ["UV"], "sync", "--quiet", "--no-dev"], cwd=folder, check=True)
    meat = load_example("tecator")
    meat.samples.join(pd.DataFrame(meat.values, meat.samples.index, meat.wavelengths)).to_csv(folder / "meat.csv")


def _seconds(command: list[str | Path], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def in_python(folder: Path) -> Times:
    script = f"import fda_core as fda; fda.compare(fda.load_example('tecator'), 'fat', {FIRST_VERDICT})"
    return {"Python": _seconds([folder / SCRIPTS / "python", "-c", script], folder)}


def as_command(folder: Path) -> Times:
    arguments = ["compare", "meat.csv", "--target", "fat", "--methods", ",".join(FIRST_VERDICT)]
    return {"command": _seconds([folder / SCRIPTS / "fda-core", *arguments], folder)}


def on_screen(folder: Path) -> Times:
    with sync_playwright() as playwright, chromium(playwright) as browser:
        page = browser.new_page()
        started = time.perf_counter()
        with serving(installed=folder / SCRIPTS / "fda-core") as (url, _):
            page.goto(url)
            settle(page)
            go_to(page, "Compare")
            clicked = time.perf_counter()
            page.locator(".st-key-run_comparison button:visible").first.click()
            page.get_by_text(VERDICT).first.wait_for(timeout=PATIENCE_MS)
            shown = time.perf_counter()
            page.get_by_text("Recommended:").first.wait_for(timeout=PATIENCE_MS)  # so that the next run is warm
    return {"screen": shown - started, "screen, from the click": shown - clicked}


def main() -> None:
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args()
    for setting in "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "VIRTUAL_ENV":
        os.environ.pop(setting, None)
    rows = {}
    for work in in_python, as_command, on_screen:
        with tempfile.TemporaryDirectory() as name:
            install(folder := Path(name))
            fresh, warm = work(folder), work(folder)
        for way, seconds in fresh.items():
            rows[way] = {
                "fresh": f"{seconds:.1f} s",
                "warm": f"{warm[way]:.1f} s",
                "ratio": f"{seconds / warm[way]:.2f}",
            }
    print(markdown(pd.DataFrame(rows).T.rename_axis("first verdict")))


if __name__ == "__main__":
    main()
