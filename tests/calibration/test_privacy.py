"""A saved calibration gives away no spectrum, and its figures are those of the model that is saved."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.sharing import nearest_center, nearest_from_components
from fda_core import (
    LSSVM,
    NamedBytes,
    Project,
    Recipe,
    Spectra,
    Study,
    calibrate,
    calibrate_in,
    compare,
    load_calibration,
    load_project,
    simulate,
)
from fda_core._base.scaling import rms
from fda_core.calibration import blurring, domain
from fda_core.calibration.fitting import made_up_centers
from fda_core.calibration.fitting.made_up_centers import _scaled_axes, on_made_up_centers
from fda_core.methods import Method
from fda_core.project.origin import Origin
from fda_core.report import html_report
from tests.storage.write_calibrations import thinned_tecator


@pytest.fixture(scope="module")
def meat():
    spectra = thinned_tecator()
    return spectra[np.sort(np.unique(spectra.values, axis=0, return_index=True)[1])][60:]


@pytest.fixture(scope="module")
def compared(meat):
    return compare(meat, "fat", ["bands"], "snv", folds=3)


@pytest.mark.parametrize(
    ("method", "rows"), [("auto", 30), ("gaussian-lssvm", 40), ("spline-mi-rbfn", 9), (LSSVM(), 40)]
)
def test_no_centre_is_a_near_copy_unless_the_spectra_are_kept(meat, method, rows):
    study = Study(meat[:rows], "fat", split="none", folds=3)
    private = load_calibration(NamedBytes("saved", calibrate_in(study, method, "snv", warn=False).to_bytes()))
    assert nearest_center(private, meat.values[:rows], np.arange(rows)) > 0.49
    assert not private.holds_spectra and "no single spectrum" in private.discloses
    kept = calibrate_in(study, method, "snv", keep_spectra=True)
    assert nearest_center(kept, meat.values[:rows], np.arange(rows)) < 1e-3
    assert kept.holds_spectra and "can be rebuilt" in kept.discloses


@pytest.mark.parametrize("preprocess", ["none", "snv"])
def test_an_outlying_spectrum_leaves_no_trace_in_the_means(meat, preprocess):
    def means(height):
        values = meat.values[:40].copy()
        values[0, 20] += height
        calibration = calibrate(meat[:40].replace(values=values), "fat", "plsr", preprocess)
        return [calibration.mean_spectrum, *(region.subspaces[0].mean for region in calibration.domain.regions)]

    np.testing.assert_array_equal(means(0.5), means(0.8))


def test_a_sample_that_would_be_a_component_of_its_own_cannot_be_rebuilt(monkeypatch):
    spectra = simulate(8, 30).spectra
    values = np.random.default_rng(0).normal(size=(8, 30))
    values[0] *= 4
    tiny = spectra.replace(values=values)
    monkeypatch.setattr(domain, "GROSS_DEVIATIONS", 100)  # so that it is not merely kept out as an outlier
    monkeypatch.setattr(blurring, "WEIGHTS", (1, 1))  # nor merely blurred
    assert nearest_from_components(calibrate(tiny, "target", "plsr", "none"), values, np.arange(8)) > 0.3
    monkeypatch.setattr(domain, "MOST_HIDDEN", 0)  # with more such samples than can be hidden, the components go
    assert not len(calibrate(tiny, "target", "plsr", "none").domain.treated.subspaces[0].loadings)
    monkeypatch.setattr(domain, "CLEARANCE", 0)
    assert nearest_from_components(calibrate(tiny, "target", "plsr", "none"), values, np.arange(8)) < 0.2


@pytest.mark.parametrize("rank", [0, 5, 12])
def test_centres_are_drawn_with_the_spread_of_the_scans_whatever_their_rank(rank):
    random = np.random.default_rng(0)
    deviations = random.normal(size=(12, rank)) @ random.normal(size=(rank, 20))
    axes = _scaled_axes(deviations)
    assert axes.shape == (12, 20)
    assert np.allclose(axes.T @ axes, deviations.T @ deviations / 12)


def test_the_figures_are_those_of_the_saved_model_and_nothing_is_fitted_again(compared, monkeypatch):
    study = compared.study
    monkeypatch.setattr(Method, "fit_training", None)
    calibration = calibrate_in(study, "bands")
    figures = calibration.record.figures
    row = compared.table.loc["bands"]
    assert figures["test_rmse"] == pytest.approx(calibration.check(study.spectra[study.rows.test]).figures["rmsep"])
    assert calibration.record.compared_cv_rmse == pytest.approx(row["cv_rmse"])
    assert figures["cv_rmse"] != row["cv_rmse"] and figures["cv_rmse"] == pytest.approx(row["cv_rmse"], rel=0.03)
    assert figures["test_rmse"] == pytest.approx(row["test_rmse"], rel=0.03)

    training = study.training
    errors = training.y.copy()
    for fold, predictor in enumerate(compared.evaluations["bands"].fold_predictors):
        held_out = study.rows.fold == fold
        rewritten = on_made_up_centers(predictor, training.subset(np.flatnonzero(~held_out)))
        errors[held_out] -= rewritten.predict(training.spectra()[held_out])
    assert figures["cv_rmse"] == pytest.approx(rms(errors))


def test_a_high_cost_is_told_and_the_user_chooses(compared, monkeypatch):
    monkeypatch.setattr(made_up_centers, "CLEARANCE", 1e6)  # no centre is left
    with pytest.warns(UserWarning, match=r"raises RMSECV by \d.*keep_spectra=True"):
        private = calibrate_in(compared.study, "bands")
    assert private.record.notes[-1].code == "privacy_is_costly" and not private.holds_spectra
    kept = calibrate_in(compared.study, "bands", keep_spectra=True)
    assert kept.record.figures["cv_rmse"] == compared.table.at["bands", "cv_rmse"]
    report = html_report(compared, calibration=kept, origin=Origin("load_example", ("tecator",)))
    assert "keep_spectra=True" in report


def test_a_reopened_project_gives_the_same_calibration_and_keeps_the_choice(meat):
    project = Project(meat[:40], Recipe("fat", ["bands"], "snv", split="none", folds=2))
    project.compare()
    reopened = load_project(NamedBytes("saved", project.to_bytes()))
    assert reopened.calibrate("bands").record.figures == pytest.approx(project.calibrate("bands").record.figures)
    project.edit(keep_spectra=True)
    assert project.calibrate("bands").holds_spectra
    assert load_project(NamedBytes("saved", project.to_bytes())).recipe.keep_spectra


def test_replicates_count_as_one_sample():
    scans = simulate(20, 30, replicates=8).spectra
    calibration = calibrate(scans, "target", LSSVM(), groups="group", folds=2)
    means = scans.values.reshape(20, 8, -1).mean(axis=1)
    assert nearest_center(calibration, means, np.arange(20)) > 0.4


@pytest.mark.slow
def test_a_saved_model_still_ignores_what_varies_between_the_scans_of_a_sample():
    generator = np.random.default_rng(0)
    axis = np.linspace(0, 1, 60)
    amounts = np.repeat(generator.uniform(size=(24, 2)), 8, axis=0)
    shift, width = generator.uniform(-0.04, 0.04, (2, len(amounts), 1))  # as a change of temperature brings
    peaks = [np.exp(-(((axis - center - shift) / (0.15 + width)) ** 2)) for center in (0.4, 0.6)]
    values = amounts[:, :1] * peaks[0] + amounts[:, 1:] * peaks[1] + generator.normal(0, 1e-4, peaks[0].shape)
    samples = pd.DataFrame({"y": amounts[:, 0], "mixture": np.repeat(np.arange(24), 8)})
    study = Study(Spectra(values[:160], axis, samples[:160]), "y", groups="mixture", split="none")
    predictor = study.fit("gaussian-lssvm", "none").result_.predictor
    saved = on_made_up_centers(predictor, study.training)
    change = rms(saved.predict(values[160:]) - predictor.predict(values[160:]))
    assert change < 0.05 * rms(predictor.predict(values[160:]) - amounts[160:, 0])
