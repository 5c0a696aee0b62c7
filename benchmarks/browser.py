"""A dashboard on a loopback port and a Chromium to visit it, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, Playwright, expect

from fda_core.ui.server.autosave_folder import SETTING
from fda_core.ui.server.launch import LOOPBACK

ROOT = Path(__file__).parents[1]
PATIENCE_MS = 90_000
QUIET = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}",
]


def _healthy(port: int) -> bool:
    connection = HTTPConnection(LOOPBACK, port, timeout=2)
    try:
        connection.request("GET", "/_stcore/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(
    script: Path | None = None,
    *,
    installed: Path | None = None,
    port: int | None = None,
    options: Sequence[str] = (),
    environment: Mapping[str, str] | None = None,
) -> Iterator[tuple[str, int]]:
    """The address and process id of the dashboard while it runs: this checkout's, or an `installed` command's.

    With `script`, that Streamlit script is served in its place. It autosaves to a temporary folder unless the
    `environment` says otherwise, and it is killed at the end, with no chance to tidy up.
    """
    port = port or free_port()
    command = [sys.executable, "-m", "fda_core.cli", "--no-browser", f"--port={port}", *options]
    if script:
        command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}"]
    if installed:
        command[:3] = [str(installed)]
    with tempfile.TemporaryDirectory() as autosave:
        server = subprocess.Popen(
            command,
            cwd=installed.parent if installed else ROOT,  # the checkout gives any script the quiet configuration
            env={**os.environ, SETTING: autosave, **(environment or {})},
            stdout=subprocess.DEVNULL,
        )
        try:
            deadline = time.monotonic() + PATIENCE_MS / 1000
            while not _healthy(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("The server did not start.")
                time.sleep(0.1)
            yield f"http://{LOOPBACK}:{port}", server.pid
        finally:
            workers = psutil.Process(server.pid).children() if server.poll() is None else []
            server.kill()
            server.wait()
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.terminate()


def chromium(playwright: Playwright) -> Browser:
    """The system's Chromium, or else Playwright's own. It can reach nothing but the loopback address."""
    expect.set_options(timeout=PATIENCE_MS)
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def settle(page: Page) -> None:
    """Wait until a screen has been drawn and its script has ended."""
    page.wait_for_selector("[data-testid=stMain] h1", timeout=PATIENCE_MS)
    page.wait_for_selector("[data-testid=stApp][data-test-script-state=notRunning]", timeout=PATIENCE_MS)


@contextmanager
def rerun(page: Page) -> Iterator[None]:
    """Wait for the full run that the enclosed action causes."""
    marker = page.locator("[data-run]")
    before = marker.get_attribute("data-run") or ""
    yield
    expect(marker).not_to_have_attribute("data-run", before)
    settle(page)


def go_to(page: Page, title: str) -> None:
    """Open a screen from the menu."""
    with rerun(page):
        page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()


def require_in_view(page: Page) -> None:
    """Fail unless the screen's answer and its main button both lie wholly in the window, which has not scrolled."""
    settle(page)
    main = page.get_by_test_id("stMain")
    main.evaluate("main => main.scrollTo(0, 0)")
    expect(main.get_by_test_id("stSkeleton")).to_have_count(0)
    for part in page.locator(".st-key-answer"), main.locator("button[kind=primary]").first:
        expect(part).to_be_in_viewport(ratio=0.99, timeout=10_000)


def upload_spectra(page: Page, name: str, content: bytes | Path) -> None:
    """Upload a file on the Data screen. One of more than 50 MB must be given by its path."""
    box = page.locator(".st-key-data_files input[type=file]")
    with rerun(page):
        if isinstance(content, Path):
            box.set_input_files(content)
        else:
            box.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def _pixels(page: Page, chart: str, points: Sequence[tuple[float, float]]) -> list[list[float]]:
    """Where on the page these points of a chart lie, once it is drawn."""
    locate = """([chart, points]) => {
      const plot = document.querySelector(`.st-key-${chart} .js-plotly-plot`);
      if (!plot?.querySelector(".scatterlayer .point")) return null;
      const { xaxis, yaxis } = plot._fullLayout;
      const { left, top } = plot.getBoundingClientRect();
      return points.map(([x, y]) => [left + xaxis._offset + xaxis.d2p(x), top + yaxis._offset + yaxis.d2p(y)]);
    }"""
    page.locator(f".st-key-{chart}").scroll_into_view_if_needed()
    return page.wait_for_function(locate, arg=[chart, [list(map(float, point)) for point in points]]).json_value()


def click_point(page: Page, chart: str, x: float, y: float) -> None:
    """Point at a marker until its label shows, and click."""

    def point_at_it() -> None:
        [(left, top)] = _pixels(page, chart, [(x, y)])
        page.mouse.move(left + 1, top)
        page.mouse.move(left, top)

    label = page.locator(f".st-key-{chart} .hovertext")
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not label.count() and time.monotonic() < deadline:  # the chart may still be finding its size
        point_at_it()
        page.wait_for_timeout(100)
    page.mouse.down()
    page.mouse.up()


def lasso(page: Page, chart: str, corners: Sequence[tuple[float, float]]) -> None:
    first, *others = _pixels(page, chart, corners)
    page.mouse.move(*first)
    page.mouse.down()
    for corner in [*others, first]:
        page.mouse.move(*corner, steps=4)
    page.mouse.up()
