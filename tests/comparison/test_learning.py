import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression, Ridge

import fda_core as fda
from benchmarks.learning import CASES, trial
from fda_core import Cancelled, DataError, Project, Recipe, Study, learning_curve, simulate
from fda_core.cli.commands import main
from fda_core.comparison.learning import DRAWS, _forecast


def spectra_of(count=50, **options):
    return simulate(count, 30, interfering=3, **options).spectra


class Spy(RegressorMixin, BaseEstimator):
    """Predicts the mean, and notes each prediction with the first points of the spectra that it was fitted on."""

    calls = []  # noqa: RUF012

    def fit(self, X, y):
        self.seen_, self.mean_ = X[:, 0], y.mean()
        return self

    def predict(self, X):
        Spy.calls.append((self.seen_, X[:, 0], self.mean_))
        return np.full(len(X), self.mean_)


def test_each_point_is_the_error_of_fits_on_whole_groups_that_predict_their_fold():
    spectra = spectra_of(40, replicates=3)
    study = Study(spectra, "target", groups="group")
    samples = spectra.samples.set_index(spectra.values[:, 0])
    study.evaluate(Spy())
    first_fits = len(Spy.calls)
    Spy.calls.clear()
    curve = learning_curve(study, Spy())
    calls = Spy.calls[first_fits:]
    Spy.calls.clear()

    assert len(calls) == 4 * 5 * DRAWS and curve["samples"].tolist() == [6, 8, 12, 17, 24]
    squares = {}
    for seen, predicted, mean in calls:
        groups = samples.loc[seen, "group"].value_counts()
        assert (groups == 3).all() and not samples.loc[predicted, "group"].isin(groups.index).any()
        assert not np.isin(spectra.values[study.rows.test, 0], np.r_[seen, predicted]).any()
        squares.setdefault(len(groups), []).extend((samples.loc[predicted, "target"] - mean) ** 2)
    np.testing.assert_allclose(curve["rmse"][:-1], [np.sqrt(np.mean(squares[n])) for n in curve["samples"][:-1]])
    assert (curve.attrs["trend"], curve.attrs["verdict"].code) == ("unclear", "nothing_learnt_yet")


def test_the_validation_set_plays_no_part():
    spectra = spectra_of()
    spectra.samples["split"] = ["train"] * 40 + ["test"] * 10
    before = learning_curve(Study(spectra, "target"), Ridge(1e-3))
    spectra.samples.iloc[40:, 0] += np.arange(10) * 50
    after = learning_curve(Study(spectra, "target"), Ridge(1e-3))
    assert before.equals(after) and before.attrs == after.attrs
    assert ((before["rmse_low"] < before["rmse"]) & (before["rmse"] < before["rmse_high"])).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "batches", "column"),
    [(0, "none", "cv_rmse"), (0, "year", "new_batch_rmse"), (3, "year", "new_batch_balanced_accuracy")],
)
def test_the_curve_ends_at_what_the_comparison_promises_and_reuses_its_fits(classes, batches, column, monkeypatch):
    spectra = spectra_of(60, classes=classes, noise=0.1)
    spectra.samples["year"] = np.repeat([2024, 2025, 2026], 20)
    study = Study(spectra, "target", batches=batches)
    method, figure = study.task.baseline, study.task.error
    promised = fda.compare_in(study, [method], "none").table.at[method, column]
    monkeypatch.setattr(Study, "_evaluate", None)
    curve = learning_curve(study, method)
    assert list(curve) == ["samples", figure, f"{figure}_low", f"{figure}_high"]
    assert curve[figure].iloc[-1] == pytest.approx(promised)
    assert ("in a new year" in curve.attrs["verdict"]) == (batches == "year")


def test_a_rare_class_is_in_every_subset_and_no_mistake_proves_no_perfection():
    spectra = spectra_of(60)
    spectra.samples["target"] = ["rare"] * 4 + ["usual"] * 56
    spectra = spectra.replace(values=spectra.values + 5.0 * (np.arange(60) < 4)[:, None])
    curve = learning_curve(Study(spectra, "target", split="none", groups="none"), "plsda", "none")
    assert (curve["balanced_accuracy"] == 1).all() and curve["balanced_accuracy_low"].between(0.9, 0.99).all()
    assert curve.attrs["trend"] == "flat"


@pytest.mark.parametrize(
    ("losses", "doubled"), [([1.21, 1.1, 1], 1 / 1.1), ([1, 1, 1], 1), ([0.8, 0.9, 1], 1), ([100, 10, 1], 0.5)]
)
def test_the_forecast_carries_on_half_of_the_last_fall_within_bounds(losses, doubled):
    assert _forecast(np.sqrt([100, 200, 400]), np.array(losses), np.array([losses]))[0] == pytest.approx(doubled)


@pytest.mark.slow
def test_the_forecast_of_a_falling_curve_comes_true():
    trials = pd.DataFrame([trial(CASES["Ridge, 50 very noisy spectra"], seed) for seed in range(20, 26)])
    assert (trials["trend"] == "falling").all() and trials["true"].mean() < 0.9
    assert trials["forecast"].mean() == pytest.approx(trials["true"].mean(), abs=0.07)
    assert trials["true"].between(trials["low"], trials["high"]).sum() >= 5


@pytest.mark.slow
def test_a_curve_at_the_noise_of_the_reference_values_is_flat():
    case = CASES["PLSR, 200 at the noise of the references"]
    trials = pd.DataFrame([trial(case, seed) for seed in range(20, 23)])
    assert (trials["trend"] == "flat").sum() >= 2 and "falling" not in trials["trend"].tolist()
    np.testing.assert_allclose(trials["now"], case.reference_error, rtol=0.2)
    assert trials["forecast"].mean() == pytest.approx(trials["true"].mean(), abs=0.03)


def test_too_few_samples_are_refused_and_a_pinned_method_goes_as_far_as_it_can():
    with pytest.raises(DataError, match="too few samples for a learning curve"):
        learning_curve(Study(spectra_of(10, replicates=5), "target", groups="group"), "plsr")
    study = Study(spectra_of(), "target", split="none")
    curve = learning_curve(study, fda.make_method("plsr", n_components=12), "none")
    assert curve["samples"].tolist() == [14, 20, 28, 40] and curve.attrs["notes"][0].code == "curve_cut_short"
    with pytest.raises(DataError, match=r"50% of the samples\. 22 components are too many"):
        learning_curve(study, fda.make_method("plsr", n_components=22), "none")


def test_a_mistyped_value_is_named():
    spectra = spectra_of(80)
    spectra.samples.iloc[7, 0] *= 10
    notes = learning_curve(Study(spectra, "target", split="none"), Ridge()).attrs["notes"]
    assert notes[0].values == {"samples": (str(spectra.samples.index[7]),)}


def test_progress_rises_and_can_cancel():
    study, fractions = Study(spectra_of(), "target"), []
    learning_curve(study, LinearRegression(), progress=lambda fraction, _: fractions.append(fraction))
    assert fractions == sorted(fractions) and fractions[-1] == 1 and len(set(fractions)) > 40

    def cancel(fraction, _):
        if fraction > 0.9:
            raise Cancelled

    with pytest.raises(Cancelled):
        learning_curve(study, LinearRegression(), progress=cancel)


@pytest.mark.slow
def test_the_command_gives_each_target_the_curve_that_its_saved_project_holds(tmp_path, capsys):
    spectra = spectra_of()
    spectra.samples["other"] = spectra.values[:, 5] * 10
    spectra.samples.iloc[:6, 1] = np.nan
    data, saved = tmp_path / "data.csv", tmp_path / "saved.fdaproj"
    pd.concat(
        [spectra.samples, pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths)], axis=1
    ).to_csv(data)
    options = "--target target --target other --method ridge --preprocess none --jobs 1 --json"
    with pytest.raises(SystemExit, match="0"):
        main(["learning-curve", str(data), *options.split(), "--project", str(saved)])
    project = fda.load_project(saved)
    documents = json.loads(capsys.readouterr().out)["targets"]
    for document, result in zip(documents, project.results.finished, strict=True):
        expected = learning_curve(Study(project.spectra, document["target"], among=project.targets), "ridge", "none")
        for table in pd.DataFrame(document["table"]), result.value.table:
            pd.testing.assert_frame_equal(table, expected)
        assert document["verdict"] == result.value.verdict() == expected.attrs["verdict"]
        assert project.is_current(result, project.recipe.for_each_target()[document["target"]])


def test_a_project_keeps_a_curve_until_what_it_depends_on_changes():
    project = Project(spectra_of(), Recipe(methods={"mine": Ridge(1e-3)}, preprocess="none"))
    curve = project.learning_curve("mine")
    project.edit(calibration_method="pcr", units={"target": "%"})
    assert project.learning_curve("mine") is curve
    project.edit(folds=4)
    assert not project.is_current(project.results.finished[-1])
