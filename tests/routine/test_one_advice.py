"""Check samples as laboratories file them, and the one advice of validation, chart and correction."""

import numpy as np
import pandas as pd
import pytest

from fda_core import DataError, NamedBytes, calibrate, control_chart, load_calibration, read_spectra, simulate
from fda_core.calibration.validation import Estimate
from fda_core.report.control_chart import charts_table
from fda_core.report.tables import to_csv
from fda_core.routine.remedy import criteria_of
from fda_core.routine.validation_statistics import Pairs

NOISE = 0.004
ALL = simulate(400, 60, interfering=2, nonlinearity=0, noise=NOISE).spectra
RUNS = np.arange(40)
DAYS = pd.date_range("2026-01-03", periods=40)
SHUFFLED = np.random.default_rng(0).permutation(40)


@pytest.fixture(scope="module")
def calibration():
    return calibrate(ALL[:200], "target", "plsr", "none")


def deviation_of(calibration):
    return NOISE * np.linalg.norm(calibration.predictor.members[0].formula.coef)


def tablet(calibration, deviations=0 * RUNS, seed=0, ids=None, **columns):
    """One sample run again and again, with its prediction moved by so many standard deviations."""
    weights = calibration.predictor.members[0].formula.coef
    scans = ALL[[200] * len(deviations)]
    noise = np.random.default_rng(seed).normal(0, NOISE, scans.values.shape)
    values = scans.values + 0.5 * noise + np.outer(deviations, 0.5 * NOISE * weights / np.linalg.norm(weights))
    return scans.replace(values=values, samples=pd.DataFrame(columns, index=ids or ["QC"] * len(deviations)))


def as_read(spectra, **columns):
    table = pd.DataFrame(columns, index=RUNS).join(pd.DataFrame(spectra.values, columns=spectra.wavelengths))
    return read_spectra(NamedBytes("checks.csv", table.iloc[SHUFFLED].to_csv(index=False).encode()))


def off_by(calibration, errors, rows=slice(200, 240), **columns):
    """Different samples whose reference values are lower by so many times the calibration's error."""
    spectra = ALL[rows]
    target = spectra.samples["target"] - errors * calibration.error_size
    return spectra.replace(samples=pd.DataFrame({"target": target, **columns}))


STYLES = ["%Y-%m-%d", "%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%y/%m/%d", "%y.%m.%d", "%d.%m.%y", "%Y%m%d"]
STYLES += ["%a %d/%m/%Y 09:30", "%m/%d/%Y 2:30 PM", "QC_%Y-%m-%d", "%Y-%m-%dT09:30:00Z"]


@pytest.mark.parametrize("dates", [*(DAYS.strftime(style) for style in STYLES), 46025 + RUNS, 46025.4 + RUNS])
def test_a_shuffled_file_is_charted_by_its_dates_however_they_are_written(calibration, dates):
    scans = tablet(calibration, 5.0 * (RUNS >= 28))
    chart = control_chart(calibration, as_read(scans, sample="QC", date=dates))
    assert chart.table["when"].dt.strftime("%F").tolist() == DAYS.strftime("%F").tolist()
    assert chart.table["prediction"].tolist() == pytest.approx(calibration.predict(scans)["prediction"].tolist())
    assert chart.remedy == "bias correction" and chart.advice.values["points"] == 12
    assert any(note.code == "in_order_of" and note.values["column"] == chart.order for note in chart.notes)


def test_dates_that_can_be_read_in_two_ways_are_a_question_with_an_answer(calibration):
    checks = off_by(calibration, 0, slice(200, 203), day=["01/03/2026", "02/02/2026", "03/01/2026"])
    with pytest.raises(DataError, match=r"dmy .*03 Jan 2026 to 01 Mar 2026"):
        control_chart(calibration, checks)
    assert control_chart(calibration, checks, date_format="dmy").table.index.tolist() == ["203", "202", "201"]
    assert control_chart(calibration, checks, date_format="mdy").table.index.tolist() == ["201", "202", "203"]


def test_columns_of_dates_that_disagree_or_cannot_be_read_are_a_question(calibration):
    with pytest.raises(DataError, match="different orders"):
        control_chart(calibration, off_by(calibration, 0, made=DAYS[SHUFFLED], scanned=DAYS))
    assert control_chart(calibration, off_by(calibration, 0, made=DAYS[0], scanned=DAYS)).order == "scanned"
    with pytest.raises(DataError, match="which is no date"):
        control_chart(calibration, off_by(calibration, 0, date=[f"week {n}" for n in RUNS]))


@pytest.mark.parametrize("step_at", [6, 10, 17, 30])
def test_a_step_does_not_widen_the_limits_and_is_measured_whole(calibration, step_at):
    steady = control_chart(calibration, tablet(calibration))
    chart = control_chart(calibration, tablet(calibration, 20.0 * (step_at <= RUNS)))
    assert chart.action < 1.2 * steady.action and chart.advice.values["points"] == 40 - step_at
    assert -chart.corrected().correction.offset == pytest.approx(10 * deviation_of(calibration), rel=0.06)


def test_neither_a_bad_scan_nor_a_drift_widens_the_limits(calibration):
    steady = control_chart(calibration, tablet(calibration))
    spiked = control_chart(calibration, tablet(calibration, 40.0 * (RUNS == 5) + 4.0 * (RUNS >= 30)))
    assert spiked.action < 1.2 * steady.action and "action limit" in spiked.table["signal"].iloc[5]
    drifting = control_chart(calibration, tablet(calibration, 0.4 * RUNS))
    assert drifting.action < 1.3 * steady.action
    assert spiked.remedy == drifting.remedy == "bias correction" and drifting.corrected().correction.offset < 0


def test_the_baseline_can_be_chosen(calibration):
    scans = tablet(calibration, 8.0 * (RUNS >= 10))
    chart = control_chart(calibration, scans, baseline=(11, 30))
    assert chart.table["difference"].iloc[10:30].mean() == pytest.approx(0, abs=1e-9) and chart.remedy == "none"
    with pytest.raises(DataError, match="from 1 to 40"):
        control_chart(calibration, scans, baseline=(30, 50))


def test_a_run_that_is_left_out_goes_and_the_others_keep_their_numbers(calibration):
    chart = control_chart(calibration, tablet(calibration, 30.0 * (RUNS == 38)), exclude=["QC (scan 39)"])
    assert chart.table["when"].tolist() == [*range(1, 39), 40] and chart.remedy == "none"


def test_latest_runs_that_cannot_be_judged_are_not_called_fine(calibration):
    scans = tablet(calibration)
    chart = control_chart(calibration, scans.replace(values=np.where(RUNS[:, None] >= 32, np.nan, scans.values)))
    assert chart.remedy == "repeat" and chart.advice.startswith("The latest 8 runs could not be judged")
    waiting = control_chart(calibration, off_by(calibration, np.where(RUNS >= 37, np.nan, 0)))
    assert waiting.advice.startswith("The latest 3 runs could not be judged")


def test_the_check_sample_can_be_named(calibration):
    scans = tablet(calibration, 5.0 * (RUNS >= 28))
    expected = control_chart(calibration, scans).table["difference"].tolist()
    dates_alone = as_read(scans, date=DAYS.strftime("%F"))
    numbered = scans.replace(samples=pd.DataFrame(index=[f"QC-{n:02}" for n in RUNS]))
    rows = np.argsort(np.r_[RUNS, RUNS], kind="stable")
    ids = np.r_[numbered.samples.index, [f"lot {n}x" for n in RUNS]]
    mixed = ALL[:80].replace(values=np.r_[scans.values, ALL.values[200:240]], samples=pd.DataFrame(index=ids))[rows]
    for spectra, name in (dates_alone, "all"), (numbered, "all"), (mixed, "QC"):
        chart = control_chart(calibration, spectra, check_sample=name)
        assert chart.table["difference"].tolist() == pytest.approx(expected)


def test_following_the_chart_corrects_by_what_it_said_once_and_leaves_the_domain(calibration):
    steps = 6.0 * (np.arange(60) >= 28) + 6.0 * (np.arange(60) >= 48)
    scans = tablet(calibration, steps)
    in_use = calibration
    for known, since in (40, 28), (60, 48):
        chart = control_chart(in_use, scans[:known])
        corrected = load_calibration(NamedBytes("saved", chart.corrected().to_bytes()))
        change = corrected.predict(ALL[300:])["prediction"] - in_use.predict(ALL[300:])["prediction"]
        assert change.to_numpy() == pytest.approx(-chart.table["difference"].iloc[since:].mean())
        assert corrected.correction.moved is None
        assert control_chart(corrected, scans[:known]).remedy == "none"
        in_use = corrected


@pytest.mark.parametrize("ids", [["QC"] * 40, [f"QC-{n:02}" for n in RUNS], list(DAYS.strftime("%F"))])
def test_one_tablet_is_one_sample_for_a_validation_and_a_correction(calibration, ids):
    scans = tablet(calibration, ids=ids, target=0.5)
    for call in calibration.validate, calibration.corrected:
        with pytest.raises(DataError, match=r"there are 1\. .* control chart"):
            call(scans)


def test_a_bias_that_is_seen_but_does_not_matter_passes_and_calls_for_nothing_anywhere(calibration):
    checks = off_by(calibration, 0.4, slice(200, 400))
    validation = calibration.validate(checks)
    assert validation.bias.is_seen and validation.verdict == "passed" and "can see a bias" in validation.conclusion
    assert validation.remedy == "none" and control_chart(calibration, checks).correct is None
    assert calibration.corrected(checks, warn=False).correction.refusal
    with pytest.raises(DataError, match="No correction is called for"):
        validation.corrected()


@pytest.mark.parametrize("errors", [1.5 + 0 * RUNS, 4.0 * (RUNS >= 28)])
def test_all_three_call_for_the_same_correction(calibration, errors):
    checks = off_by(calibration, errors, date=DAYS)[SHUFFLED]
    validation, chart = calibration.validate(checks), control_chart(calibration, checks)
    assert validation.verdict == "failed" and validation.advice == chart.advice
    made = [validation.corrected(), chart.corrected(), calibration.corrected(checks, slope=False, warn=False)]
    residuals = calibration.check(checks).table["residual"][errors[SHUFFLED] > 0]
    assert [each.correction.offset for each in made] == pytest.approx([-residuals.mean()] * 3)


def test_without_dates_all_three_say_that_the_order_matters(calibration):
    checks = off_by(calibration, 4.0 * (RUNS >= 28))
    validation, chart = calibration.validate(checks), control_chart(calibration, checks)
    assert validation.advice == chart.advice and validation.advice.code == "if_in_file_order"
    latest = -calibration.check(checks).table["residual"].iloc[28:].mean()
    assert [each.corrected().correction.offset for each in (validation, chart)] == pytest.approx([latest] * 2)
    with pytest.warns(UserWarning, match="follow the validation or the control chart"):
        calibration.corrected(checks)
    in_order = calibration.validate(checks, order="file").advice
    assert in_order == control_chart(calibration, checks, order="file").advice == validation.advice.values["then"]


def test_a_file_that_is_sorted_by_its_values_is_not_taken_for_the_order_of_the_runs(calibration):
    checks = off_by(calibration, 1.8 * (RUNS >= 33), 200 + np.argsort(ALL[200:240].samples["target"].to_numpy()))
    checks = checks[np.argsort(checks.samples["target"].to_numpy())]
    assert calibration.validate(checks).correct is control_chart(calibration, checks).correct is None


@pytest.mark.parametrize("columns", [{}, {"date": DAYS}], ids=["undated", "dated"])
@pytest.mark.parametrize(
    ("errors", "remedy"), [(1.3 * (-1.0) ** RUNS, "new samples"), (12.0 * (RUNS == 9), "repeat")], ids=["all", "one"]
)
def test_errors_that_no_correction_mends_get_one_advice_too(calibration, errors, remedy, columns):
    checks = off_by(calibration, errors, **columns)
    validation, chart = calibration.validate(checks), control_chart(calibration, checks)
    assert (validation.verdict, validation.remedy) == ("failed", remedy) and validation.advice == chart.advice
    assert ("'210'" in chart.advice) == (remedy == "repeat")


def test_unclear_dates_do_not_stop_a_validation_but_are_named(calibration):
    checks = off_by(calibration, 0, date=[f"week {n}" for n in RUNS])
    assert "order_unclear" in [note.code for note in calibration.validate(checks).notes]
    with pytest.raises(DataError, match="which is no date"):
        calibration.validate(checks, order="date")


def test_the_runs_of_one_tablet_are_not_called_samples(calibration):
    words = control_chart(calibration, tablet(calibration, 5.0 * (RUNS >= 28))).corrected().correction.describe()
    assert "12 measurements" in words and "12 samples" not in words


def test_the_table_of_a_chart_names_its_target(calibration):
    table = to_csv(charts_table({"fat": control_chart(calibration, tablet(calibration))})).decode("utf-8-sig").split()
    assert table[0].startswith("target,sample,when,prediction,expected,") and table[1].startswith("fat,QC,")


def test_a_wrong_slope_is_called_so_by_the_chart_too_and_outlives_a_later_bias_correction(calibration):
    y = ALL[200:240].samples["target"]
    steep = off_by(calibration, -0.5 * (y - y.mean()) / calibration.error_size)
    validation = calibration.validate(steep)
    assert validation.remedy == control_chart(calibration, steep).remedy == "slope and bias correction"
    first = validation.corrected()
    later = off_by(
        calibration, 3 - 0.5 * (ALL[240:280].samples["target"] - y.mean()) / calibration.error_size, slice(240, 280)
    )
    second = first.validate(later).corrected()
    assert second.correction.slope == first.correction.slope == pytest.approx(1.5, abs=0.1)
    assert second.check(later).figures["bias"] == pytest.approx(0, abs=1e-9)


@pytest.mark.slow
def test_the_three_tests_together_fail_at_most_one_right_calibration_in_twenty():
    generator = np.random.default_rng(0)
    failed = []
    for _ in range(1000):
        level = generator.normal(0, 10, 20)
        pairs = Pairs(level, level + generator.normal(size=20), np.arange(20))
        expected = Estimate(np.sqrt(generator.chisquare(100) / 100), 100)
        failed.append(any(each.passed is False for each in criteria_of(pairs, expected, (-20, 20))))
    assert np.mean(failed) < 0.055


@pytest.mark.slow
def test_a_steady_check_sample_calls_for_a_remedy_in_under_one_chart_in_a_hundred(calibration):
    charts = [control_chart(calibration, tablet(calibration, seed=seed), check_sample="all") for seed in range(300)]
    assert np.mean([chart.remedy not in ("none", "repeat") for chart in charts]) < 0.01


def test_a_check_sample_is_one_however_its_name_was_typed(calibration):
    scans = tablet(calibration, 5.0 * (RUNS >= 28), ids=["QC"] * 26 + ["QC.", "Q C"] + ["qc"] * 12, date=DAYS)
    for options in {}, {"check_sample": "QC"}:
        chart = control_chart(calibration, scans, **options)
        assert (chart.samples, len(chart.table), chart.remedy) == (1, 40, "bias correction")
