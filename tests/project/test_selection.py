"""Selection shows the model that is compared and saved, with its bands ranked."""

from dataclasses import replace

import numpy as np
import pytest

from fda_core import (
    Method,
    NamedBytes,
    Project,
    Recipe,
    Study,
    compare,
    load_example,
    load_project,
    make_method,
    reliance_plot,
    simulate,
)
from fda_core.comparison.selections import frequency_series
from fda_core.models.predictor import Predictor
from fda_core.project.runs import Stability
from fda_core.report.document import html_report
from fda_core.spectra.vibrations import vibrations_in


@pytest.fixture(scope="module")
def project():
    project = Project(load_example("tecator"), Recipe(methods=["plsr", "bands"], folds=2))
    project.select()
    return project


@pytest.mark.slow
def test_compare_and_predict_take_the_selected_model_and_fit_nothing_again(project, monkeypatch):
    selection = project.select()
    monkeypatch.setattr(Method, "fit_training", None)
    calibration = project.calibrate()
    comparison = project.compare()
    assert comparison.models["bands"] is selection.model and comparison.baseline.model is selection.plsr
    assert calibration.record.compared_cv_rmse == pytest.approx(selection.comparison.table.at["bands", "cv_rmse"])


@pytest.mark.slow
def test_the_fat_band_leads_on_tecator(project):
    ranked = project.select().ranked_bands()
    first = ranked.loc[1]
    assert first["low"] < 930 < first["high"] and first["reliance"] > 0.5
    assert first["candidates"].startswith("C–H 3rd overtone")
    assert ranked["reliance"].is_monotonic_decreasing and ranked["reliance"].sum() == pytest.approx(1)


def test_stability_comes_from_the_folds_until_it_is_measured(project):
    selection = project.select()
    axis = project.spectra.wavelengths
    measured = Stability(frequency_series(np.where(axis < 970, 0.25, 1.0), axis), selection.plsr)
    assert selection.ranked_bands().at[1, "stability"] > 0.5
    assert selection.ranked_bands(stability=measured).at[1, "stability"] == pytest.approx(0.25)


def test_the_plot_has_the_models_reliance_and_its_bands_by_rank(project):
    selection = project.select()
    plot, ranked = reliance_plot(project.study, selection.model.result_), selection.ranked_bands()
    assert plot.data[-1].y[:-1] == pytest.approx(selection.model.importance_, abs=1e-6)
    assert [(shape.x0, shape.x1) for shape in plot.layout.shapes] == selection.model.bands_
    assert [label.x for label in plot.layout.annotations] == ranked["centre"].tolist()
    verdict = selection.verdict()
    assert (verdict.code, verdict.values["bands"]) == ("narrowed_down", len(ranked))


def test_each_pretreatment_is_named(project):
    found = project.select().model.result_
    assert len(found.committee) > 1
    assert all(f"“{member.preprocessing}”" in found.preprocessing for member in found.committee)


@pytest.mark.slow
def test_the_report_says_when_nothing_was_narrowed_down():
    comparison = compare(
        load_example("tecator")[:60], "fat", {"kernels": make_method("gaussian-delta-lssvm", size=6)}, "snv", folds=2
    )
    assert comparison.bands_verdict("kernels").code == "nothing_narrowed"
    assert "Nothing was narrowed down" in html_report(comparison)


def test_bands_for_a_target_that_the_spectra_do_not_hold_are_put_in_doubt():
    spectra = simulate(30, 40).spectra
    noise = spectra.samples.assign(target=np.random.default_rng(0).normal(size=30))
    selection = Project(spectra.replace(samples=noise), Recipe(preprocess="none", folds=2)).select()
    assert selection.verdict().code == "bands_in_doubt"


@pytest.mark.parametrize(("steps", "idle"), [("d2", [0, 1, -1, 0]), ("snv+d1", [0, 1, -2, 1])])
def test_weights_that_cancel_at_the_end_of_a_derivative_are_no_reliance(steps, idle):
    study = Study(load_example("tecator")[:40], "fat")
    X = study.training.spectra()
    [member] = study.fit(
        make_method("spline-mi-linear", preprocess=steps, size=20, max_variables=3)
    ).result_.predictor.members
    projection = member.projection.copy()
    projection[0, -4:] += 100 * np.abs(projection).max() * np.array(idle)
    same = replace(member, projection=projection)
    assert Predictor((same,)).predict(X) == pytest.approx(Predictor((member,)).predict(X))
    treated = member.chain.apply(X)
    assert same.sensitivity(treated) == pytest.approx(member.sensitivity(treated), abs=1e-6)


def test_a_saved_project_has_the_same_ranking(project):
    opened = load_project(NamedBytes("meat.fdaproj", project.to_bytes()))
    assert opened.select().ranked_bands().equals(project.select().ranked_bands())


def test_vibrations_are_found_in_either_unit_and_not_on_channels():
    in_nm = [each.name for each in vibrations_in((1930, 1950), "nm")]
    assert in_nm == [each.name for each in vibrations_in((5130, 5180), "cm-1")] == ["O–H combination (water)"]
    assert [each.name for each in vibrations_in((1740, 1745), "cm-1")] == ["ester C=O stretch (fat)"]
    assert vibrations_in((1930, 1950), None) == []


def test_picking_another_selector_does_not_change_what_predict_offers():
    project = Project(load_example("tecator")[:30], Recipe(preprocess="none", folds=2))
    assert project.calibration_runs()[project.target].recipe.fit_on == "all"
    project.select()
    project.edit(selector="spline-mi-linear")
    run = project.calibration_runs()[project.target]
    assert (run.method, run.recipe.fit_on) == ("bands", "training")
