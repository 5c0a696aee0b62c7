from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from fda_core import (
    LSSVM,
    SNV,
    Cancelled,
    DataError,
    GaussianBasis,
    Spectra,
    Study,
    load_example,
    make_method,
    simulate,
)
from fda_core._base.scaling import rms
from fda_core.lessons.papers.gaussians import rerun_gaussians
from fda_core.lessons.papers.headline import COEFFICIENTS, WAVELENGTHS, paper_sized_study, rerun_headline
from fda_core.lessons.papers.kernel_protocol import PRETREATMENTS, Variant, fit_variant
from fda_core.lessons.papers.protocol import DEFAULT, compared, is_data_of
from fda_core.lessons.papers.published import KERNEL_EXPERIMENTS
from fda_core.lessons.papers.splines import rerun_splines
from fda_core.lessons.plots.papers import gaussian_plots
from fda_core.lessons.tecator import fat_study

WITH_MEAN_AND_SD = Variant(PRETREATMENTS[-1], scaled=False)


@pytest.fixture(scope="module")
def splines():
    return rerun_splines(fat_study())


@pytest.fixture(scope="module")
def gaussians():
    return rerun_gaussians(fat_study(), counts=range(19, 21))


@pytest.fixture
def small():
    return simulate(32, 20, interfering=2).spectra


def wine_like(low=7.48, high=18.5, train=94, points=256):
    """Return simulated spectra with the sizes, the split and the range of alcohol that the paper states."""
    spectra = simulate(124, points).spectra
    target = spectra.samples["target"]
    alcohol = np.interp(target, (target.min(), target.max()), (low, high))
    samples = pd.DataFrame({"alcohol": alcohol, "split": ["train"] * train + ["test"] * (124 - train)})
    return Study(Spectra(spectra.values, spectra.wavelengths, samples), "alcohol")


def recognised(study):
    return [name for name, experiment in KERNEL_EXPERIMENTS.items() if is_data_of(experiment, study)]


def with_test_errors(rerun, plain, scaled):
    """Return the rerun with these test NMSEs for the judged variants, and none at all for the others."""
    errors = dict(zip((variant.title for variant in rerun.judged), (plain, scaled), strict=True))
    return replace(rerun, test=(rerun.test * 0).assign(**errors))


def few_gaussians(study, progress=None):
    return rerun_gaussians(study, progress, range(4, 6))


@pytest.mark.slow
def test_the_first_protocol_is_the_library_with_the_published_settings(splines):
    tecator = load_example()
    train, test = tecator[:172], tecator[172:]
    model = make_method("spline-mi-rbfn", tecator.wavelengths, "none", stop="first-fall", decorrelate=False, folds=3)
    error = rms(model.fit(train.values, train.samples["fat"]).predict(test.values) - test.samples["fat"].to_numpy())
    row = splines.table.loc["MI + RBFN"]
    assert (row["rmse"], row["nmse"]) == pytest.approx((error, error**2 / 161.56), rel=1e-4)
    assert (row["published_nmse"], row["published_variables"]) == (0.121, 10)
    assert "cannot be compared" in splines.differences[0]
    assert any("7 of the 43 spectra of the validation set are exact copies" in note for note in splines.differences)


@pytest.mark.slow
def test_the_selection_is_narrower_than_plsr(splines):
    wavelengths = splines.study.spectra.wavelengths
    covered = sum(
        ((wavelengths >= low) & (wavelengths <= high)).sum() for low, high in splines.models["MI + LR"].bands_
    )
    assert covered < (splines.models["PLSR"].model_.importance_ > 0.01).sum()


@pytest.mark.slow
def test_the_second_protocol_is_the_library_with_the_published_settings(gaussians):
    tecator = load_example()
    train, test = tecator[:172], tecator[172:]
    row = gaussians.table.loc["Plain, SNV"]
    basis = GaussianBasis(tecator.wavelengths, int(row["kernels"]))
    model = make_pipeline(SNV(), basis, LSSVM(grid=10, rounds=4, folds=10)).fit(train.values, train.samples["fat"])
    assert row["rmse"] == pytest.approx(rms(model.predict(test.values) - test.samples["fat"].to_numpy()), rel=1e-3)
    assert row["published_tecator_nmse"] == 0.00148
    assert gaussians.table.loc[DEFAULT].filter(like="published").isna().all()
    for title in gaussians.models:
        assert gaussians.table.at[title, "kernels"] == gaussians.validation[title].idxmin()
        assert gaussians.table.at[title, "cv_nmse"] == pytest.approx(
            gaussians.models[title].lssvm.cv_rmse_ ** 2 / 161.56, rel=1e-4
        )


@pytest.mark.slow
def test_snv_brings_tecator_near_the_published_errors(gaussians):
    errors = gaussians.table["rmse"]
    assert errors.filter(like="SNV").max() < 0.6 and errors.filter(like="raw").min() > 0.8
    assert gaussians.preferred.pretreatment.preprocess == "snv"


@pytest.mark.slow
def test_the_mean_and_sd_follow_the_weights_and_vary_as_much_as_the_average_one(small):
    training = Study(small, "target").training
    X = training.spectra()
    inputs = fit_variant(training, WITH_MEAN_AND_SD, 4).inputs.transform(X)
    weights, extra = inputs[:, :4], inputs[:, 4:]
    assert weights == pytest.approx(make_pipeline(SNV(), GaussianBasis(small.wavelengths, 4)).fit_transform(X))
    ratios = extra / np.column_stack([X.mean(axis=1), X.std(axis=1)])
    assert ratios == pytest.approx(ratios[0, 0])
    assert extra.var(axis=0).sum() == pytest.approx(weights.var(axis=0).mean())


@pytest.mark.slow
def test_the_units_of_the_signal_and_the_axis_do_not_change_the_model_with_mean_and_sd(small):
    rescaled = Spectra(1000 * small.values, small.wavelengths / 1000, small.samples)
    first, second = (
        fit_variant(Study(each, "target").training, WITH_MEAN_AND_SD, 4).predict(each.values)
        for each in (small, rescaled)
    )
    assert first == pytest.approx(second, rel=1e-4)


def test_spectra_that_came_with_snv_have_no_mean_and_sd_to_add(small):
    treated = Spectra(SNV().fit_transform(small.values), small.wavelengths, small.samples)
    model = fit_variant(Study(treated, "target").training, WITH_MEAN_AND_SD, 4)
    assert not model.inputs.transform(treated.values)[:, 4:].any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plain", "scaled", "outcome", "level", "gain"),
    [
        (0.00148, 0.00116, "Reproduced", "reached", "found"),
        (0.001, 0.00096, "Partly reproduced", "reached", "not found"),
        (0.0015, 0.001, "Partly reproduced", "missed", "found"),
        (0.0014, 0.0012, "Partly reproduced", "missed", "found"),
        (0.002, 0.003, "Not reproduced", "missed", "not found"),
    ],
)
def test_one_verdict_covers_the_level_and_the_gain(gaussians, plain, scaled, outcome, level, gain):
    verdict = with_test_errors(gaussians, plain, scaled).verdict
    assert verdict.startswith(f"**{outcome}.**")
    assert f"level is {level}** (published: 0.00148 and 0.00116)" in verdict
    assert f"scaling is {gain}:" in verdict and "(published: 20% below)" in verdict


@pytest.mark.slow
def test_the_sentences_the_table_and_the_picture_give_the_same_nmse(gaussians):
    plain, scaled = gaussians.table.loc[[variant.title for variant in gaussians.judged], "nmse"]
    assert f"NMSE of {plain:.5f} plain and {scaled:.5f} scaled" in gaussians.verdict
    assert f"NMSE of **{scaled:.5f}**" in gaussians.takeaway
    ours, theirs = gaussian_plots(gaussians)["Errors"].data
    assert list(ours["y"]) == [plain, scaled] and list(theirs["y"]) == [0.00148, 0.00116]


@pytest.mark.parametrize(
    ("ours", "words"),
    [(0.5, "50% below"), (1, "equal to"), (0.999, "about equal to"), (1.13, "13% above"), (2.24, "2.2 times")],
)
def test_errors_are_compared_in_words(ours, words):
    assert compared(ours, 1) == words


@pytest.mark.slow
def test_the_first_rerun_has_no_verdict_without_the_papers_grass(splines):
    table = splines.table.copy()
    table.loc[["MI + RBFN", "PLSR"], "nmse"] = 0.1, 0.4
    verdict = replace(splines, table=table).verdict
    assert verdict.startswith("**No verdict") and "75% below that of PLSR" in verdict
    assert "0.121 against 0.151" in verdict


@pytest.mark.slow
def test_the_headline_runs_one_selection_on_fewer_and_on_more_candidates(splines):
    result = rerun_headline(fat_study())
    table = result.table
    assert table["candidates"].to_dict() == {COEFFICIENTS: 48, WAVELENGTHS: 100}
    assert table.at[COEFFICIENTS, "rmse"] == pytest.approx(splines.table.at["MI + RBFN", "rmse"])
    assert result.verdict.startswith("**No verdict")
    for seconds, outcome in (30, "**Reproduced"), (2, "**Not reproduced"):
        timed = replace(result, study=paper_sized_study(), table=table.assign(seconds=[1, seconds]))
        assert timed.verdict.startswith(outcome)
    assert table.at[WAVELENGTHS, "kept"] == len(result.wavelengths)
    assert table["seconds"].to_numpy() == pytest.approx(table["basis_seconds"] + table["selection_seconds"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rerun", "choices"), [(rerun_splines, "variables"), (few_gaussians, "kernels"), (rerun_headline, "kept")]
)
def test_test_rows_change_the_errors_and_no_choice(small, rerun, choices):
    samples = small.samples.assign(split=["train"] * 24 + ["test"] * 8)
    spoilt = samples.assign(target=np.where(samples["split"] == "test", -samples["target"], samples["target"]))
    studies = [Study(Spectra(small.values, small.wavelengths, each), "target") for each in (samples, spoilt)]
    first, second = (rerun(study).table for study in studies)
    assert first[choices].equals(second[choices]) and (second["rmse"] > 3 * first["rmse"]).all()
    assert not studies[0].training.spectra_work  # the caller's study is left alone


@pytest.mark.slow
def test_other_data_is_given_test_rows_and_no_verdict(small):
    result = few_gaussians(Study(small, "target", split="none"))
    assert len(result.study.rows.test) == 8 and result.table.filter(like="published").empty
    assert "cannot be compared" in result.differences[0] and result.verdict.startswith("**No verdict")
    assert "published" not in result.verdict + result.takeaway
    assert len(gaussian_plots(result)["Errors"].data) == 1


@pytest.mark.slow
def test_a_verdict_stands_only_beside_the_table_of_the_data():
    result = rerun_gaussians(wine_like(), counts=range(4, 5), beside="wine")
    beside_another = replace(result, beside="tecator")
    assert beside_another.verdict.startswith("**No verdict") and "published" not in beside_another.verdict
    assert result.table.filter(like="published").columns.tolist() == ["published_wine_nmse"]
    assert result.table["published_wine_nmse"].dropna().tolist() == [0.01004, 0.00849] * 3
    assert "(published: 0.01004 and 0.00849)" in result.verdict and "(published: 15% below)" in result.verdict


def test_too_few_rows_to_spare_a_test_set_are_explained(small):
    with pytest.raises(DataError, match="need a validation set"):
        rerun_splines(Study(small[:9], "target"))


@pytest.mark.slow
def test_only_fat_on_the_published_split_counts_as_the_papers_tecator():
    tecator = load_example()
    assert recognised(Study(tecator, "fat")) == ["tecator"]
    first_rows_tested = tecator.samples.assign(split=["test"] * 43 + ["train"] * 172)
    others = [
        Study(tecator, "water"),
        Study(tecator, "fat", split="random"),
        Study(tecator, "fat", exclude=[3]),
        Study(Spectra(tecator.values, tecator.wavelengths, first_rows_tested), "fat"),
    ]
    assert not any(recognised(study) for study in others)


def test_wine_is_recognised_by_its_sizes_and_its_range_of_alcohol():
    assert recognised(wine_like()) == ["wine"]
    others = wine_like(low=7.4), wine_like(high=14.3), wine_like(train=93), wine_like(points=255)
    assert not any(recognised(study) for study in others)


@pytest.mark.parametrize("rerun", [rerun_splines, rerun_gaussians, rerun_headline])
def test_a_rerun_can_be_cancelled(small, rerun):
    def cancel(fraction, message):
        if fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        rerun(Study(small, "target"), cancel)
