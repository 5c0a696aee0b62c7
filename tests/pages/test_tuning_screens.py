import io
import re
import threading

import numpy as np
import pandas as pd
import pytest
import streamlit as st

from fda_core import GaussianBasis, load_example, search_bspline
from fda_core.project.runs import SelectionRun, StabilityRun
from fda_core.ui.server.jobs import Job, JobQueue


def shapes(chart, name):
    return [(shape["x0"], shape["x1"]) for shape in chart["layout"]["shapes"] if shape.get("name", "").startswith(name)]


@pytest.mark.slow
def test_the_basis_screen_shows_the_librarys_error_and_pins_the_basis_alone(dashboard):
    training = load_example()[:172]
    search = search_bspline(training.values, training.wavelengths)
    assert float(dashboard.open("basis").metrics()["Leave-one-out error"]) == pytest.approx(search.error, rel=1e-3)
    assert dashboard.project.recipe.method("spline-mi-rbfn").pinned() == {}
    miss = np.sqrt(search.error)
    spread = np.sqrt(np.mean(np.square(training.values - training.values.mean(axis=0))))
    assert f"miss is {miss:.6f} in absorbance, or {miss / spread:.3%} of the spread" in dashboard.app.info[0].value
    assert dashboard.chart("leave_one_out")["data"][-1]["y"] == pytest.approx([miss])

    dashboard.set("order", 5)
    assert float(dashboard.metrics()["Leave-one-out error"]) == pytest.approx(search.errors.at[48, 5], rel=1e-3)
    project = dashboard.project
    assert project.recipe.method("spline-mi-rbfn").pinned() == {"order": 5, "size": 48}
    assert project.recipe.method("plsr").pinned() == project.recipe.method("gaussian-lssvm").pinned() == {}

    assert "order 4 with 48 B-splines" in dashboard.click("take_best").text()
    for size, cause in (10, "Too few miss the peaks"), (60, "Too many follow the noise"):
        project.edit(splines=(4, size))
        times = np.sqrt(search.errors.at[size, 4] / search.error)
        assert f"{times:.1f} times the miss of the best, 48 of order 4. {cause}" in dashboard.run().app.info[0].value
    assert "edge of the range" in dashboard.set("sizes", (10, 11)).text()


def test_the_kernel_count_is_fitted_and_pinned(loaded):
    loaded.open("basis").set("family", "Gaussian kernels").set("kernels", 6)
    project = loaded.project
    training = project.study.training_spectra
    expected = GaussianBasis(training.wavelengths, 6).fit(training.values).error_
    assert float(loaded.metrics()["Fitting error after optimisation"]) == pytest.approx(expected, rel=1e-3)
    assert project.recipe.method("gaussian-delta-lssvm").size == 6


@pytest.mark.slow
def test_a_selection_goes_on_through_changes_and_is_then_marked_out_of_date(loaded, monkeypatch):
    monkeypatch.setattr("fda_core.ui.server.jobs.QUEUE", JobQueue(workers=1))
    gate = threading.Event()
    Job("Another", lambda _: gate.wait(60)).start({}, "another")
    loaded.open("selection").set("selector", "spline-mi-linear").click("run_selection spline-mi-linear")
    assert "number 1 in the queue" in loaded.app.main.get("progress")[0].proto.text
    loaded.open("data").set("preview", "d1").open("selection")
    gate.set()
    loaded.finish("selection spline-mi-linear")
    model = loaded.project.study.fit("spline-mi-linear")
    assert sorted(loaded.app.dataframe[0].value[["low", "high"]].to_numpy().tolist()) == np.array(model.bands_).tolist()
    assert "Added coefficient" in loaded.set("step", 1).text()
    assert "Out of date" not in loaded.text()
    assert "Out of date" in loaded.open("data").set("crop_low", 1010.0).open("selection").text()
    assert "Out of date" not in loaded.open("data").set("crop_low", None).open("selection").text()


@pytest.mark.slow
def test_bands_with_a_cap_stability_and_the_curve_show_the_true_bands(dashboard):
    dashboard.set("source", "simulated").set("simulated_n_samples", 24).set("simulated_n_wavelengths", 40)
    dashboard.set("folds", 2).open("selection").set("selector", "bands").set("bands_max_bands", 2)
    dashboard.do("selection bands")
    count = len(dashboard.app.dataframe[0].value)
    assert 1 <= count <= 2 and f"The model relies on {count} band" in dashboard.text()
    order = [each.value for each in dashboard.app.subheader]
    assert order[:3] == [
        "Plain PLSR on these bands",
        "Would other samples give the same bands?",
        "The search, step by step",
    ]
    dashboard.set("subsamples", 5).do("stability bands")
    truth = list(dashboard.project.origin.true_bands)
    for name in "bands", "step_bands", "weights", "stability":
        assert shapes(dashboard.chart(name), "true bands") == truth
    dashboard.click("run_band_curve").finish("band_curve").set("bands_max_bands", 3)
    assert dashboard.app.dataframe[-1].value["Limit"].tolist() == [1, 2, 3, 4, 6, 8]
    assert dashboard.text().count("Out of date") == 2  # the curve does not depend on the cap


@pytest.mark.slow
def test_a_whole_spectrum_step_is_disclosed_with_the_delta_tests_scalars(loaded):
    loaded.set("pretreatment", "manual").set("scatter", "snv")
    loaded.open("basis").set("family", "Gaussian kernels").set("kernels", 5)
    loaded.open("selection").set("selector", "gaussian-delta-lssvm").click("run_selection gaussian-delta-lssvm")
    loaded.finish("selection gaussian-delta-lssvm")
    assert "uses the whole spectrum" in loaded.text()
    assert loaded.metrics()["Functions kept"] == f"{len(loaded.chart('functions')['data'])} of 5"
    assert "every function is kept at 1" not in loaded.text()
    assert "Nothing was narrowed down" in loaded.app.warning[0].value and "Pretreatment: SNV" in loaded.text()
    assert not loaded.chart("bands")["layout"].get("shapes")
    loaded.project.select().model.result_.selection.scaling.scalars[:] = 1
    assert "every function is kept at 1" in loaded.run().text()


@pytest.mark.slow
def test_bands_keep_to_the_share_allowed_and_say_when_a_pinned_basis_replaces_their_own(loaded):
    loaded.open("selection").set("selector", "bands").set("bands_max_coverage", 10)
    loaded.do("selection bands")
    assert 0 < int(re.search(r"(\d+)% of the wavelengths", loaded.app.success[0].value)[1]) <= 10
    assert "Out of date" in loaded.set("bands_max_coverage", 40).text()
    assert "takes order 1" not in loaded.text()
    assert "on its own takes order 1" in loaded.open("basis").set("order", 4).text()
    assert "uses your B-splines of order 4" in loaded.open("selection").text()


@pytest.mark.slow
def test_downloads_are_headed_with_the_unit_of_the_axis_and_name_the_target(loaded, monkeypatch):
    builders = {}
    monkeypatch.setattr(st, "download_button", lambda label, build, *_, key, **__: builders.update({key: build}))
    next(box for box in loaded.app.selectbox if box.key.endswith("_unit")).set_value("cm-1")
    next(button for button in loaded.app.button if button.label == "Read again").click()
    loaded.run().project.edit(preprocess="none", folds=2, subsamples=5, units={"target": "%"})
    loaded.open("selection").do(SelectionRun(loaded.project.recipe).topic).do(StabilityRun(loaded.project.recipe).topic)
    loaded.compare("plsr")
    bands, stability, importance = (
        pd.read_csv(io.BytesIO(builders[key]())) for key in ("selection_csv", "stability_csv", "csv_importance")
    )
    assert "low (cm⁻¹)" in bands and stability.columns[0] == importance.columns[0] == "Wavenumber (cm⁻¹)"
    assert set(bands["target"]) == set(stability["target"]) == {"target (%)"}
