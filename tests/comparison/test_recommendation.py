from dataclasses import replace

import numpy as np
import pytest

from fda_core import (
    DataError,
    NamedBytes,
    Spectra,
    calibrate,
    calibrate_in,
    compare,
    load_calibration,
    load_example,
    make_method,
    simulate,
)
from fda_core.comparison.dominance import dominant
from fda_core.comparison.recommendation import Evidence, recommend
from fda_core.notes import with_code
from fda_core.notes.comparison import baseline_refitted, dominated
from fda_core.notes.verdict import error_against_plsr
from fda_core.report import html_report
from fda_core.report.comparison import presenter_for

MEAT = load_example("tecator")[:90]


def changed(values=MEAT.values, **columns):
    return Spectra(values, MEAT.wavelengths, MEAT.samples.assign(**columns))


@pytest.mark.parametrize(
    ("bands", "plsr", "is_clear", "recommended", "simplest"),
    [
        (1.5, 2.0, True, "auto", "auto"),
        (0.95, 2.0, True, "auto", "bands"),  # clearly better, but by little
        (0.7, 2.0, False, "auto", "bands"),  # by much, but not clearly
        (0.7, 2.0, True, "bands", "bands"),
        (1.5, 1.1, False, "auto", "plsr"),
        (1.5, 1.3, False, "auto", "auto"),  # too far behind for a tie, however wide the interval
    ],
)
def test_the_committee_is_kept_unless_clearly_and_substantially_beaten(bands, plsr, is_clear, recommended, simplest):
    errors = {"plsr": plsr, "bands": bands, "auto": 1.0}

    def verdict(name, other):
        if not is_clear or name == other:
            return "no clear difference"
        return "better" if errors[name] < errors[other] else "worse"

    chosen = recommend({name: make_method(name) for name in errors}, Evidence(errors, verdict, lambda name: True))
    assert (chosen.method, chosen.simplest) == (recommended, simplest)


def test_a_committee_that_its_own_file_would_warn_against_is_not_recommended():
    errors = {"bands": 0.7, "auto": 1.0}
    evidence = Evidence(errors, lambda name, other: "no clear difference", lambda name: name == "bands")
    assert recommend({name: make_method(name) for name in errors}, evidence).method == "bands"


@pytest.mark.slow
def test_the_verdict_has_the_model_its_error_and_the_gain_with_its_interval():
    result = compare(MEAT, "fat", ["plsr", "auto"], "snv", folds=3)
    error, gain, least, most = result.table.loc["auto", ["cv_rmse", "cv_ratio", "cv_ratio_high", "cv_ratio_low"]]
    assert result.verdict().startswith(f"Recommended: auto, with an expected error in fat of {error:#.3g},")
    assert f"{1 - gain:.0%} below PLSR's (95% interval: {1 - least:.0%} to {1 - most:.0%} below)." in result.verdict()
    shown = presenter_for(result).main_figures().frame
    assert shown["Role"].tolist() == ["recommended", "baseline"] and shown["RMSECV"].is_monotonic_increasing


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        ((0.98, 0.9, 1.07, "no clear difference"), "2% below PLSR's, so PLSR does as well"),
        ((1.2, 0.9, 1.5, "no clear difference"), "20% above PLSR's, so PLSR may do better"),
        ((0.88, 0.7, 1.03, "no clear difference"), "12% below PLSR's, though PLSR may do as well"),
        ((1.08, 1.02, 1.14, "worse"), "8% above PLSR's, so PLSR does better here (95% interval: 2% to 14% above)"),
    ],
)
def test_the_verdict_says_plainly_where_plsr_does_as_well(figures, words):
    assert words in error_against_plsr(*figures)


@pytest.mark.parametrize("seed", range(5))
def test_nothing_is_recommended_for_a_shuffled_target(seed):
    shuffled = changed(fat=np.random.default_rng(seed).permutation(MEAT.samples["fat"]))
    result = compare(shuffled, "fat", ["pcr", "plsr", "ridge"], "snv")
    assert result.recommended is None
    assert presenter_for(result).recommendation().startswith("No method does better than the average")
    with pytest.raises(DataError, match="none is recommended"):
        calibrate_in(result.study, result.recommended)


@pytest.mark.slow
def test_a_mostly_zero_target_still_gets_a_recommendation():
    fat = MEAT.samples["fat"]
    assert compare(changed(fat=np.maximum(fat - fat.quantile(0.85), 0)), "fat", ["plsr", "bands"], "d2").recommended


@pytest.mark.slow
def test_a_mistyped_value_is_named_with_the_figures_without_it():
    clean = compare(MEAT, "fat", ["plsr"], "d2+snv").table.at["plsr", "cv_rmse"]
    fat = MEAT.samples["fat"].copy()
    fat.iloc[0] *= 10
    result = compare(changed(fat=fat), "fat", ["plsr", "bands"], "d2+snv")
    assert result.table["cv_dominated_by"].tolist() == ["1", "1"]
    assert result.table.at["bands", "cv_rmse_without"] < 1.5 * clean < 10 < result.table.at["bands", "cv_rmse"]
    assert result.recommended == "bands" and "without sample 1" in result.recommendation
    without, on_all = result.table.loc["bands", ["cv_rmse_without", "cv_rmse"]]
    gain = 1 - without / result.table.at["plsr", "cv_rmse_without"]
    assert f"of {without:#.3g} without sample 1, {gain:.0%} below" in result.verdict()
    assert f"On all samples the error is {on_all:#.3g}," in result.recommendation
    (refit,) = with_code(result.notes, baseline_refitted)
    assert refit.values["without"] == pytest.approx(clean, rel=0.25)
    assert "Most of RMSECV comes from sample 1" in html_report(result)


@pytest.mark.parametrize(("row", "figure"), [(3, "RMSECV"), (89, "RMSEP")])
def test_a_spectrum_on_another_scale_is_named(row, figure):
    values = MEAT.values.copy()
    values[row] *= 1e6
    result = compare(changed(values), "fat", ["plsr", "ridge"], "d2", split="last")
    named = [note.values["samples"] for note in with_code(result.notes, dominated) if note.values["figure"] == figure]
    assert named and all(str(row + 1) in samples for samples in named)


def test_an_error_without_a_sample_stands_beside_that_of_plsr_on_the_same_rows():
    result = compare(MEAT, "fat", ["plsr", "ridge"], "d2+snv")
    ridge = result.evaluations["ridge"]
    one_miss = ridge.held_out.copy()
    one_miss[0] += 1000
    result = replace(result, evaluations={**result.evaluations, "ridge": replace(ridge, held_out=one_miss)})
    (note,) = with_code(result.dominance_notes(), dominated)
    errors = (result.baseline.held_out - result.study.training.y)[1:]
    assert f"Counted likewise, plsr has {np.sqrt(np.mean(errors**2)):.3g}." in note


def test_ordinary_errors_have_no_dominant_sample_and_a_huge_one_drags_in_no_other():
    errors = np.random.default_rng(0).normal(size=(300, 20))
    assert np.mean([dominant(each, np.arange(20)).any() for each in errors]) < 0.02
    assert np.flatnonzero(dominant(np.r_[1e6, 300, 3, errors[0]], np.arange(23))).tolist() == [0, 1]


def test_plsr_alone_has_no_ratio_and_no_recommendation_to_show():
    result = compare(simulate(30, 40).spectra, "target", ["plsr"], "none")
    assert not presenter_for(result).main_figures().frame.columns.str.contains("Ratio").any()
    assert "Recommended" not in presenter_for(result).recommendation()


def test_many_codes_for_missing_values_are_all_named():
    errors = np.r_[np.full(6, -999.0), np.random.default_rng(0).normal(0, 60, 94)]
    assert np.flatnonzero(dominant(errors, np.arange(100))).tolist() == list(range(6))


def test_a_saved_calibration_names_the_sample_that_dominates_its_error():
    samples = MEAT.samples.assign(fat=MEAT.samples["fat"].mask(np.arange(len(MEAT)) == 4, 300))
    saved = calibrate(MEAT.replace(samples=samples), "fat", "pcr", "snv").to_bytes()
    (note,) = with_code(load_calibration(NamedBytes("a.fdacal", saved)).record.notes, dominated)
    assert "sample 5" in note and "likewise" not in note
