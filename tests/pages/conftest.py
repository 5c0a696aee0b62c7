"""The dashboard without a browser."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from fda_core import Spectra, simulate
from fda_core.ui.screens.calibration_choice import FIT, IDENTITY, _all_calibrations
from fda_core.ui.server.visitor import the_store


class Dashboard:
    """One visitor. `app` is the AppTest, and every step checks that the page did not crash."""

    def __init__(self, visitor=None):
        self.app = AppTest.from_file(str(Path(__file__).with_name("driver.py")), default_timeout=120)
        if visitor:
            self.app.session_state["visitor"] = visitor
        self.run()
        self.open("data")

    @property
    def workspace(self):
        return the_store().get(self.app.session_state["visitor"])

    @property
    def project(self):
        return self.workspace.current.project

    def second_tab(self):
        return Dashboard(self.app.session_state["visitor"])

    def run(self):
        self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        return self

    def open(self, screen):
        """`screen` is a file under pages/, without ".py"."""
        self.app.switch_page(f"../../pages/{screen}.py")
        return self.run()

    def control(self, name):
        keys = self.app.session_state["control_keys"]
        return self.app.get_by_key(keys.get(name, name))

    def set(self, key, value):
        control = self.control(key)
        if control.type == "text_input":  # which a field for fractions is too
            value = "" if value is None else str(value)
        control.set_value(value)
        return self.run()

    def click(self, key):
        self.app.button(key=key).click()
        return self.run()

    def upload(self, box, *files):
        """Drop (name, bytes) pairs on the upload box with this key, such as "data_files"."""
        uploader = next(each for each in self.app.file_uploader if each.key.rpartition("_")[0] == box)
        uploads = [(name, content, "application/octet-stream") for name, content in files]
        uploader.set_value(uploads if uploader.proto.multiple_files else uploads[0])
        return self.run()

    def finish(self, job):
        """Wait for the job of this name, and show its result."""
        assert (self.workspace.jobs | self.workspace.current.jobs)[job].wait(120)
        return self.run()

    def do(self, job):
        """Start the job of this name, and show its result."""
        return self.click(f"run_{job}").finish(job)

    def leave_out(self, *names):
        """On the Explore screen, one by one."""
        self.open("explore")
        for name in names:
            self.set("find_sample", name).click("leave_out_selected")
        return self

    def compare(self, *methods):
        return self.open("compare").set("compared", list(methods)).do("comparison")

    def fitting(self):
        """The Predict screen, with its controls for fitting."""
        return self.open("predict").set("task", FIT)

    def fitting_an_identity(self):
        return self.open("predict").set("task", IDENTITY)

    def pick(self, title):
        """Take the calibration of this title into use."""
        calibrations = _all_calibrations(self.workspace)
        return self.set("in_use", next(label for label, each in calibrations.items() if each.entry.title == title))

    def text(self):
        kinds = ("title", "subheader", "markdown", "caption", "info", "success", "warning", "error")
        return "\n".join(element.value for kind in kinds for element in getattr(self.app, kind))

    def downloads(self):
        return [button.label for button in self.app.get("download_button")]

    def metrics(self):
        return {metric.label: metric.value for metric in self.app.metric}

    def chart(self, name):
        """The figure that was shown under this name, as Plotly's JSON."""
        return next(json.loads(c.proto.spec) for c in self.app.get("plotly_chart") if c.proto.id.endswith(f"-{name}"))


@pytest.fixture
def dashboard():
    visitor = Dashboard()
    yield visitor
    visitor.workspace.close()


@pytest.fixture
def offered(monkeypatch):
    """Gives each download of a screen by its key: the name of its file, what builds it, and whether it is disabled."""
    found = {}
    download_button = st.download_button

    def noted(label, build, name, *arguments, **options):
        found[options.get("key")] = name, build, options.get("disabled", False)
        return download_button(label, build, name, *arguments, **options)

    def on_screen(dashboard):
        found.clear()
        dashboard.run()
        return {key: each for key, each in found.items() if not each[0].endswith(".fdaproj")}

    monkeypatch.setattr(st, "download_button", noted)
    return on_screen


@pytest.fixture
def small():
    """Simulated spectra on a round axis, few enough for any method to be quick."""
    spectra = simulate(36, 41, interfering=3).spectra
    return Spectra(spectra.values.round(5), np.arange(1000, 1082, 2), spectra.samples.round(3))


@pytest.fixture
def as_csv():
    def write(spectra, **options):
        values = pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths.astype(int))
        return pd.concat([spectra.samples, values], axis=1).to_csv(**options).encode()

    return write


@pytest.fixture
def loaded(dashboard, small, as_csv):
    """A visitor who has uploaded `small`."""
    return dashboard.upload("data_files", ("small.csv", as_csv(small)))
