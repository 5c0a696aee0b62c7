"""The features on the screens: the time on the clock from a click or an upload to the drawn answer."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import Locator, Page, expect, sync_playwright

from benchmarks.browser import PATIENCE_MS, chromium, go_to, serving, settle
from benchmarks.waits.case import FEW_FITS, UNGROUPED, Case
from benchmarks.waits.features import Work
from benchmarks.waits.timing import tell

IDLE = 0.1  # of a core
NEXT_RUN_MS = 250  # one run of a screen may start another, as after an upload
RUN = """() => document.querySelector("[data-run]")?.dataset.run"""
IS_DRAWN = """([before, wanted]) => document.querySelector("[data-run]")?.dataset.run !== before
  && document.querySelector("[data-test-script-state=notRunning]") && document.querySelector(wanted)
  && [...document.querySelectorAll("[data-testid=stPlotlyChart]")].every(chart => chart.querySelector(".main-svg"))
  && document.querySelector("[data-run]").dataset.run"""


class Visit:
    """One visitor's page. Each method that is named after a feature leads up to it, and gives the work to time."""

    def __init__(self, page: Page, case: Case) -> None:
        self.page, self.case = page, case
        self.opened: Path | None = None
        self.ended = 0.0  # when the latest work was done

    def part(self, key: str) -> Locator:
        return self.page.locator(f".st-key-{key}")

    def drawn(self, action: Work, wanted: str = "answer") -> None:
        """Act, and wait for the part with this key and for all charts. It looks at every frame."""
        before = self.page.evaluate(RUN)
        action()
        while True:
            before = self.page.wait_for_function(IS_DRAWN, arg=[before, f".st-key-{wanted}"]).json_value()
            self.ended = time.perf_counter()
            self.page.wait_for_timeout(NEXT_RUN_MS)
            if self.page.evaluate(RUN) == before:
                break
        expect(self.page.get_by_test_id("stException")).to_have_count(0, timeout=1)

    def click(self, key: str, wanted: str = "answer") -> Work:
        return partial(self.drawn, self.part(key).locator("button:visible").first.click, wanted)

    def pick(self, text: str, wanted: str = "answer") -> Work:
        return partial(self.drawn, self.page.get_by_text(text, exact=True).click, wanted)

    def upload(self, key: str, file: Path, wanted: str = "answer") -> Work:
        return partial(self.drawn, partial(self.part(key).locator("input[type=file]").set_input_files, file), wanted)

    def screen(self, title: str, wanted: str = "answer") -> Work:
        return partial(
            self.drawn, self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click, wanted
        )

    def download(self, key: str) -> Work:
        def work() -> None:
            with self.page.expect_download() as waiting:
                self.part(key).locator("button:visible").first.click()
            waiting.value.path()
            self.ended = time.perf_counter()

        return work

    def start(self, file: Path, screen: str = "Data") -> None:
        """Open a saved project, unless it is open, and go to a screen."""
        if file != self.opened:
            go_to(self.page, "Data")
            self.upload("data_files", file)()
            self.opened = file
        go_to(self.page, screen)

    def start_afresh(self, screen: str = "Data", **choices: object) -> None:
        self.start(self.case.project(**choices).save(self.case.unused(".fdaproj")), screen)

    def use(self, calibration: Path) -> None:
        """Be a new visitor, who has only this calibration."""
        self.arrive("predict")
        self.upload("calibration_file", calibration)()

    def arrive(self, path: str) -> None:
        self.opened = None
        self.page.context.clear_cookies()
        self.page.goto(f"{self.page.url.rsplit('/', 1)[0]}/{path}")
        settle(self.page)

    def read(self) -> Work:
        go_to(self.page, "Data")
        self.opened = None
        return self.upload("data_files", self.case.file)

    def explore(self) -> Work:
        self.start_afresh()
        return self.screen("Explore")

    def choose(self) -> Work:
        self.start(self.case.project_file, "Explore")
        self.pick("For the lab")()
        return partial(self.drawn, self.part("lab_counts_measured").locator("label").click, "lab_samples")

    def basis(self) -> Work:
        self.start(self.case.project_file)
        return self.screen("Basis", "fit")

    def selection(self) -> Work:
        self.start_afresh("Selection", **FEW_FITS)
        return partial(self.drawn, self.page.get_by_role("button", name="Run the selection").click, "current_selection")

    def filters(self) -> Work:
        self.start_afresh("Selection", **FEW_FITS)
        self.pick("Filters or LEDs")()
        return self.click("run_filter_design", "current_filter_design")

    def compare(self) -> Work:
        self.start_afresh("Compare")
        return self.click("run_comparison", "current_details")

    def pls(self) -> Work:
        self.start(self.case.project_file, "Compare")
        return self.pick("Regression vector and VIP", "plsr_vip")

    def report(self) -> Work:
        self.start(self.case.project_file, "Compare")
        return self.download("download_report")

    def permutation(self) -> Work:
        self.start(self.case.project_file, "Compare")
        return partial(self.drawn, self.page.get_by_role("button", name="Shuffle").click, "current_permutation_test")

    def learning(self) -> Work:
        self.start_afresh("Explore", **UNGROUPED)
        self.pick("For the lab")()
        return partial(self.drawn, self.page.get_by_role("button", name="Find out").click, "current_learning_curve")

    def calibrate(self) -> Work:
        self.start_afresh("Predict", calibration_method="plsr")
        if not self.part("run_calibration").count():  # the screen may have opened on it
            self.pick("Fit one")()
        return self.click("run_calibration", "download_calibration")

    def identity(self) -> Work:
        self.start(self.case.project_file, "Predict")
        self.pick("Fit an identity")()
        self.opened = None
        return self.click("fit_identity", "download_calibration")

    def save(self) -> Work:
        self.use(self.case.model_file)
        return self.download("download_calibration")

    def load(self) -> Work:
        self.arrive("predict")
        return self.upload("calibration_file", self.case.model_file, "download_calibration")

    def save_project(self) -> Work:
        self.start(self.case.project_file)
        return self.download("save_project")

    def open_project(self) -> Work:
        self.arrive("data")
        return self.upload("data_files", self.case.project_file)

    def predict(self) -> Work:
        self.use(self.case.plsr_file)
        return self.upload("predict_files", self.case.file, "download_predictions")

    def predict_auto(self) -> Work:
        self.use(self.case.model_file)
        return self.upload("predict_files", self.case.file, "download_predictions")

    def predict_report(self) -> Work:
        self.predict_auto()()
        return self.download("download_prediction_report")

    def onnx(self) -> Work:
        self.use(self.case.plsr_file)
        return self.download("export_onnx")

    def excel(self) -> Work:
        self.use(self.case.plsr_file)
        return self.download("export_workbook")

    def validate(self) -> Work:
        self.use(self.case.plsr_file)
        go_to(self.page, "Check")
        return self.upload("predict_files", self.case.new_file, "conclusion")

    def chart(self) -> Work:
        self.validate()()
        return self.pick("Has it drifted?", "control_chart")

    def transfer(self) -> Work:
        self.use(self.case.plsr_file)
        go_to(self.page, "Maintain")
        for key, file in zip(["source_standards_files", "new_standards_files"], self.case.standards_files, strict=True):
            self.upload(key, file)()
        return self.click("move", "transfer_agreement")

    def update(self) -> Work:
        self.arrive("data")
        self.start(self.case.before_update_file, "Maintain")
        self.pick("I have more samples")()
        self.upload("added_files", self.case.added_file)()
        self.click("add_samples")()
        return self.click("run_refit", "old_and_new_errors")


@contextmanager
def visiting(case: Case) -> Iterator[tuple[Visit, psutil.Process]]:
    with (
        serving(environment={"LOKY_MAX_CPU_COUNT": "1"}) as (url, server),  # one core, as the other ways in have
        sync_playwright() as playwright,
        chromium(playwright) as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{url}/data")
        settle(page)
        page.wait_for_timeout(2000)  # the server then starts to warm up
        yield Visit(page, case), psutil.Process(server)


def screen_seconds(case: Case, names: Collection[str]) -> dict[str, float]:
    names, taken = [name for name in names if hasattr(Visit, name)], {}
    if not names:
        return {}
    with visiting(case) as (visit, server):
        for name in names:
            work = getattr(visit, name)()
            while server.cpu_percent(0.3) > 100 * IDLE:  # it may be warming up, or autosaving
                pass
            start, spent = time.perf_counter(), sum(server.cpu_times()[:2])
            work()
            taken[name] = visit.ended - start
            tell(name, f"on screen {taken[name]:.2f} s, with {sum(server.cpu_times()[:2]) - spent:.2f} s in the server")
    return taken
