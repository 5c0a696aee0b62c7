import numpy as np
import pytest

import fda_core as fda
from fda_core._base.scaling import rms
from fda_core.spectra.axis import inside

SIMULATION = fda.simulate(220, 200)
AXIS, X, NEW = SIMULATION.spectra.wavelengths, *np.split(SIMULATION.spectra.values, [120])
Y, NEW_Y = np.split(SIMULATION.spectra.samples["target"].to_numpy(), [120])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bands", "spline-mi-rbfn", "spline-mi-linear"])
def test_three_informative_peaks_are_found_among_sixteen(name):
    bands = inside(fda.make_method(name, AXIS).fit(X, Y).bands_, AXIS)
    assert all((bands & inside([true], AXIS)).any() for true in SIMULATION.true_bands)


@pytest.mark.parametrize(
    "settings", [{"max_bands": 1}, {"max_bands": 3}, {"max_bands": 2, "order": 4, "size": 70, "preprocess": "d1"}]
)
def test_under_a_cap_nothing_outside_the_bands_matters(settings):
    model = fda.make_method("bands", AXIS, **settings).fit(X, Y)
    used = inside(model.bands_, AXIS)
    assert len(model.bands_) <= settings["max_bands"]
    assert used.mean() <= 0.4
    assert np.array_equal(model.predict(np.where(used, NEW, 99.0)), model.predict(NEW))


def test_preprocessing_that_needs_the_whole_spectrum_is_disclosed_or_refused():
    model = fda.make_method("bands", AXIS, "snv+d1").fit(X, Y)
    assert model.whole_spectrum_steps_ == ["SNV"]
    assert "whole spectrum" in model.notes_[-2]
    assert "widened" in model.notes_[-1]
    with pytest.raises(fda.DataError, match="SNV uses the whole spectrum"):
        fda.make_method("bands", AXIS, "snv", max_bands=2).fit(X, Y)


def test_the_committee_beats_plsr_on_a_curved_relation_and_leans_on_the_true_bands():
    simulation = fda.simulate(180, 100, nonlinearity=0.5)
    values, y, axis = (
        simulation.spectra.values,
        simulation.spectra.samples["target"].to_numpy(),
        simulation.spectra.wavelengths,
    )
    auto, plsr = (fda.make_method(name, axis).fit(values[:90], y[:90]) for name in ("auto", "plsr"))
    assert rms(auto.predict(values[90:]) - y[90:]) < 0.7 * rms(plsr.predict(values[90:]) - y[90:])
    assert auto.members_["weight"].sum() == pytest.approx(1)
    assert auto.members_["weight"].is_monotonic_decreasing
    true = inside(simulation.true_bands, axis)
    assert auto.importance_[true].mean() > 2 * auto.importance_[~true].mean()


@pytest.mark.parametrize("name", ["auto", "bands"])
def test_gross_errors_among_forty_samples_are_set_aside_and_named(name):
    wrong = Y[:40].copy()
    wrong[[4, 17]] += [15, -12]
    clean, model = (fda.make_method(name, AXIS).fit(X[:40], y) for y in (Y[:40], wrong))
    assert (clean.outliers_.tolist(), model.outliers_.tolist()) == ([], [4, 17])
    assert "row 5, row 18" in model.notes_[0]
    assert rms(model.predict(NEW) - NEW_Y) < 1.5 * rms(clean.predict(NEW) - NEW_Y)


@pytest.mark.parametrize("settings", [{"size": 10}, {"size": 40, "order": 2}, {"preprocess": "d2"}])
def test_the_limit_on_coverage_holds_for_the_first_coefficient_too(settings):
    meat = fda.load_example("tecator")
    model = fda.make_method("bands", meat.wavelengths, max_coverage=0.1, **settings)
    assert inside(model.fit(meat.values[:60], meat.samples["fat"][:60]).bands_, meat.wavelengths).mean() <= 0.1


def test_a_limit_that_cannot_hold_is_refused_and_only_the_default_gives_way():
    wide = fda.make_method("bands", AXIS, "none", order=4, size=10)
    assert "wider_than_usual" in [note.code for note in wide.fit(X, Y).notes_]
    with pytest.raises(fda.DataError, match=r"may cover 10% of the wavelengths, but even the narrowest .* needs \d+"):
        wide.set_params(max_coverage=0.1).fit(X, Y)


def test_the_band_curve_names_the_step_that_stops_it_and_no_cap():
    with pytest.raises(fda.DataError, match="SNV uses the whole spectrum") as refusal:
        fda.band_curve(fda.Study(SIMULATION.spectra, "target"), preprocess="snv")
    assert "cap" not in str(refusal.value)


@pytest.mark.parametrize("name", ["auto", "bands"])
def test_saturated_scans_that_the_tuning_never_saw_are_no_crash(name):
    meat = fda.load_example("tecator")[:40]
    X = meat.values.copy()
    X[:2] = 999999
    assert np.isfinite(fda.make_method(name, preprocess="none").fit(X, meat.samples["fat"]).predict(X)).all()


@pytest.mark.slow
def test_bands_also_grow_without_a_derivative_where_only_derivatives_lead(monkeypatch):
    def derivatives_first(candidates, size):
        return sorted(candidates, key=lambda treated: "derivative" not in treated.chain.describe())

    monkeypatch.setattr("fda_core.methods.bands.ranking", derivatives_first)
    spectra = fda.simulate(60, 50).spectra  # a derivative's window takes a seventh of this axis
    model = fda.make_method("bands", spectra.wavelengths).fit(spectra.values, spectra.samples["target"])
    assert "derivative" not in model.chain_.describe()
