"""The main walk in the system's Firefox, which Playwright cannot drive: upload, slider, comparison, calibration."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from benchmarks.browser import PATIENCE_MS
from fda_core import Study, load_project, read_spectra, search_bspline, simulate
from fda_core._base.display import number


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    geckodriver = shutil.which("geckodriver")
    if not (program and geckodriver):
        give_up = pytest.fail if os.environ.get("FDA_CORE_REQUIRE_FIREFOX") == "1" else pytest.skip
        give_up("Firefox or geckodriver is not on the PATH.")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # it can reach nothing but the loopback address
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        driver.set_window_size(1280, 900)
        yield driver


def test_the_main_walk(firefox, server, tmp_path):
    def until(condition):
        return WebDriverWait(firefox, PATIENCE_MS / 1000, 0.1, [WebDriverException]).until(lambda _: condition())

    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def see(text):
        until(lambda: text in find("body").text and find("[data-test-script-state=notRunning]"))

    def click(text):
        path = f"//*[self::button or self::a or self::label][.//*[text()='{text}']]"
        until(lambda: firefox.find_element(By.XPATH, path).click() or True)

    spectra = simulate(24, 31, interfering=3).spectra
    path = tmp_path / "mine.csv"
    spectra.samples.join(pd.DataFrame(spectra.values, spectra.samples.index, np.arange(1000, 1031))).to_csv(path)
    training = Study(read_spectra(path), "target").training_spectra
    search = search_bspline(training.values, training.wavelengths)

    firefox.get(server)
    see("172 spectra in 5 folds")
    until(lambda: find(".st-key-data_files input[type=file]")).send_keys(str(path))
    see("18 spectra in 5 folds")
    click("By hand")
    see("Scatter correction")

    click("Basis")
    see(number(search.error, 4))
    slider = until(
        lambda: find(".st-key-size [data-testid*=Isolated]").shadow_root.find_element(By.CSS_SELECTOR, "input")
    )
    firefox.execute_script("arguments[0].focus()", slider)
    ActionChains(firefox).send_keys(Keys.ARROW_LEFT).perform()
    see(number(search.errors.at[search.size - 1, search.order], 4))

    click("Compare")
    click("Compare 9 methods")
    see("Recommended:")
    until(lambda: find(".st-key-ratios .trace"))
    firefox.refresh()
    see("Recommended:")
    click("Predict")
    click("Fit")
    see("The validation set of 6")

    click("Save project")
    download = tmp_path / "mine.fdaproj"
    until(lambda: download.exists() and download.stat().st_size)
    saved = load_project(download)
    assert saved.recipe.splines == (search.order, search.size - 1) and len(saved.calibrations) == 1
    assert len(saved.results.latest("comparison").value.table) == 9
