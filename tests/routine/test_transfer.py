import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d

from fda_core import METHODS, Crop, DataError, NamedBytes, Spectra, calibrate, load_calibration, load_example, simulate
from fda_core._base.scaling import rms
from fda_core.calibration import transfer_ways as ways
from fda_core.calibration.blurring import Blur
from fda_core.report import html_report, is_linear, linear_weights
from fda_core.routine.transfer import standards
from fda_core.routine.transfer.fitting import blend_weights

OLD = simulate(380, 120, noise=0.0005).spectra
TRAIN, STANDARDS, TEST = slice(80), slice(10), slice(80, None)


def on_other_instrument(spectra, seed=0, shift=0.4):
    """Shifted, broadened and dimmer, with a baseline and a drift of its own."""
    random = np.random.default_rng(seed)
    points = np.arange(spectra.values.shape[1])
    shifted = np.array([np.interp(points + shift, points, row) for row in spectra.values])
    values = 0.93 * gaussian_filter1d(shifted, 0.6, mode="nearest") + 0.05 * np.sin(points / 9)
    drift = random.normal(0, 0.003, (len(values), 1)) * np.cos(points / 4)
    return spectra.replace(values=values + drift + random.normal(0, 0.0005, values.shape))


NEW = on_other_instrument(OLD)
MEAT = load_example("tecator")
NEW_MEAT = on_other_instrument(MEAT)


@pytest.fixture(scope="module")
def calibration():
    return calibrate(OLD[TRAIN], "target", "plsr", "snv")


@pytest.fixture(scope="module")
def moved(calibration):
    return calibration.transferred(source=OLD[STANDARDS], to=NEW[STANDARDS], names=("A", "<b>B"))


def rmsep(calibration, spectra):
    return calibration.check(spectra[TEST]).figures["rmsep"]


def test_a_moved_calibration_is_nearly_as_good_and_its_intervals_and_domain_hold(calibration, moved):
    assert rmsep(calibration, NEW) > 1.5 * rmsep(calibration, OLD)
    check = moved.check(NEW[TEST], level=0.9)
    assert check.figures["rmsep"] < 1.25 * rmsep(calibration, OLD)
    assert 0.85 <= check.figures["coverage"] < 1
    assert check.table["in_domain"].mean() > 0.9
    assert calibration.transfer is None


def test_the_stated_error_is_that_of_new_samples(calibration):
    ratios = []
    for start in range(0, 80, 10):
        moved = calibration.transferred(source=OLD[start : start + 10], to=NEW[start : start + 10])
        differences = moved.predict(NEW[TEST])["prediction"] - calibration.predict(OLD[TEST])["prediction"]
        ratios.append(moved.transfer.error / rms(differences.to_numpy()))
    assert 0.8 < np.median(ratios) < 1.3


@pytest.fixture(scope="module")
def fat():
    return calibrate(MEAT[:100], "fat", "plsr", "snv")


def test_spectra_of_the_first_instrument_and_broken_ones_are_flagged(fat):
    moved = fat.transferred(source=MEAT[STANDARDS], to=NEW_MEAT[STANDARDS])
    assert moved.predict(NEW_MEAT[172:])["in_domain"].mean() > 0.85
    assert moved.predict(MEAT[172:])["reason"].str.contains("first instrument").all()
    spiked = NEW_MEAT[172:].values + 0.05 * (np.arange(100) == 60)
    assert not moved.predict(NEW_MEAT[172:].replace(values=spiked))["in_domain"].any()


def test_the_wrong_instrument_as_the_source_is_refused(fat):
    with pytest.raises(DataError, match="swapped"):
        fat.transferred(source=NEW_MEAT[STANDARDS], to=MEAT[STANDARDS])
    moved = fat.transferred(source=MEAT[STANDARDS], to=NEW_MEAT[STANDARDS])
    with pytest.raises(DataError, match="moved once"):
        moved.transferred(source=MEAT[STANDARDS], to=NEW_MEAT[STANDARDS])


def test_between_equal_instruments_nothing_changes_and_nothing_more_is_flagged(calibration):
    same = calibration.transferred(source=OLD[STANDARDS], to=OLD[STANDARDS])
    pd.testing.assert_frame_equal(same.predict(OLD[TEST]), calibration.predict(OLD[TEST]), check_exact=False)
    noise = np.random.default_rng(0).normal(0, 0.0005, OLD.values.shape)
    again = OLD.replace(values=OLD.values + noise)
    rescanned = calibration.transferred(source=OLD[STANDARDS], to=again[STANDARDS])
    assert rescanned.predict(again[TEST])["in_domain"].mean() > 0.9


def other_axes():
    values, axis = NEW.values, NEW.wavelengths
    yield NEW.replace(values=values[:, ::3], wavelengths=axis[::3])
    yield NEW.replace(values=values[:, 4:-4], wavelengths=axis[4:-4])
    yield Spectra(values, 1e7 / axis, NEW.samples, "cm-1")
    padded = np.c_[values, np.ones((len(values), 30)), np.full(len(values), np.nan)]
    yield Spectra(padded, np.r_[axis, axis[-1] + (axis[1] - axis[0]) * np.arange(1, 32)], NEW.samples, "nm")


@pytest.mark.parametrize("new", list(other_axes()), ids=["coarser", "shorter", "wavenumbers", "longer, with a bad end"])
def test_the_axes_may_differ_and_the_file_gives_the_same(calibration, new):
    moved = calibration.transferred(source=OLD[STANDARDS], to=new[STANDARDS])
    assert rmsep(moved, new) < 1.5 * rmsep(calibration, OLD)
    opened = load_calibration(NamedBytes("a.fdacal", moved.to_bytes()))
    pd.testing.assert_frame_equal(opened.predict(new[TEST]), moved.predict(new[TEST]))
    pd.testing.assert_frame_equal(opened.transfer.standards, moved.transfer.standards * np.nan)
    assert opened.transfer.error_before == moved.transfer.error_before
    assert (opened.transfer.history, opened.transfer.notes) == (moved.transfer.history, moved.transfer.notes)


@pytest.mark.parametrize("method", METHODS)
def test_it_works_for_every_method(method):
    old, new = (each.replace(values=each.values[:, ::3], wavelengths=each.wavelengths[::3]) for each in (OLD, NEW))
    calibration = calibrate(old[:40], "target", method, [Crop(1100, 2400)], folds=2)
    moved = calibration.transferred(source=old[STANDARDS], to=new[STANDARDS])
    # A few readings, or a few intervals of two points, have none to spare for averaging out what is left.
    allowed = {"filters": 2.5, "ipls": 3}.get(method, 1.5)
    assert rmsep(moved, new) < min(allowed * rmsep(calibration, old), rmsep(calibration, new))


def test_filters_move_from_readings_alone():
    calibration = calibrate(OLD[:40], "target", "filters", folds=2)
    old, new = calibration.readings(OLD), calibration.readings(NEW)
    moved = calibration.transferred(source=old[STANDARDS], to=new[STANDARDS])
    assert rmsep(moved, new) < 0.7 * rmsep(calibration, new)
    with pytest.raises(DataError, match="readings"):
        moved.predict(NEW)


def test_several_targets_move_together():
    meat = MEAT
    new = meat.replace(values=0.9 * meat.values + np.linspace(0, 0.3, 100))
    calibrations = calibrate(meat[:100], ["fat", "water"], "plsr", "snv")
    moved = calibrations.transferred(source=meat[:12], to=new[:12])
    for target, check in moved.check(new[172:]).items():
        assert check.figures["rmsep"] < 1.2 * calibrations[target].check(meat[172:]).figures["rmsep"]


def test_standards_pair_by_id_whatever_their_order_and_spelling(calibration, moved):
    def named(spectra, pattern):
        return spectra.replace(samples=spectra.samples.rename(index=pattern.format))

    other = calibration.transferred(source=named(OLD[:11], "Std {}"), to=named(NEW[STANDARDS][::-1], "std_{:02}.spc"))
    assert other.predict(NEW[TEST])["prediction"].tolist() == pytest.approx(moved.predict(NEW[TEST])["prediction"])
    assert "Std 11 on the source" in other.transfer.notes[0]


def test_few_standards_are_said_to_give_a_rough_error(calibration, moved):
    few = calibration.transferred(source=OLD[:5], to=NEW[:5])
    assert ["few_standards" in [note.code for note in each.transfer.notes] for each in (few, moved)] == [True, False]


def test_replicates_are_left_out_together(calibration, moved):
    thrice = calibration.transferred(source=OLD[STANDARDS], to=NEW[np.repeat(np.arange(10), 3)])
    assert thrice.transfer.history[0].standards == 10
    assert thrice.transfer.error == pytest.approx(moved.transfer.error)


def test_a_failed_scan_is_named_and_left_out(fat):
    values = NEW_MEAT[STANDARDS].values.copy()
    values[3, 40:60] += 0.3
    moved = fat.transferred(source=MEAT[STANDARDS], to=NEW_MEAT[STANDARDS].replace(values=values))
    assert "leaves out 4," in moved.transfer.notes[0]
    assert "4" not in moved.transfer.standards.index


def with_values(spectra, values):
    return spectra.replace(values=values)


@pytest.mark.parametrize(
    ("source", "to", "message"),
    [
        (OLD[:4], NEW[:4], "at least 5"),
        (OLD[:10], NEW[10:20], "same id"),
        (OLD[:10], with_values(NEW[:10], NEW.values[[1, 0, *range(2, 10)]]), "1 is like the source's 2"),
        (OLD[:10], with_values(NEW[:10], NEW.values[20:30]), "mixed up|not to be the same samples"),
        (OLD[:10], Spectra(NEW.values[:10], NEW.wavelengths + 1000, unit="nm"), "too little of their range"),
        (OLD[:10], Spectra(NEW.values[:10, :100], np.arange(100)), "Channel numbers"),
        (OLD[:10], with_values(NEW[:10], np.where(np.eye(10, 120, 5), np.nan, 1)), "new instrument: Sample 1"),
        (OLD[:10], NEW.values[:10], "needs spectra"),
    ],
)
def test_standards_that_cannot_be_right_are_refused(calibration, source, to, message):
    with pytest.raises(DataError, match=message):
        calibration.transferred(source=source, to=to)


def test_a_moved_calibration_moves_on_and_keeps_its_history_and_its_correction(calibration):
    def biased(spectra):
        return spectra.replace(samples=spectra.samples[["target"]] + 5)

    third = on_other_instrument(NEW, seed=1, shift=-0.2)
    second = calibration.corrected(biased(OLD[80:110])).transferred(source=OLD[:10], to=NEW[:10], names=("A", "B"))
    moved = second.transferred(source=NEW[10:20], to=third[10:20], names=("B", "C"))
    assert rmsep(moved, biased(third)) < 1.4 * rmsep(calibration, OLD)
    assert moved.transfer.error > second.transfer.error
    assert "from A to B" in (text := moved.transfer.describe(moved.display)) and "from B to C" in text


def test_a_check_on_the_standards_is_called_flattered(moved):
    assert [note.code for note in moved.check(NEW[:12]).notes] == ["checked_on_standards"]


def test_the_report_says_where_it_came_from_and_the_old_weights_are_not_offered(moved):
    assert "Moved from A to &lt;b&gt;B" in html_report(calibration=moved)
    assert not is_linear(moved)
    with pytest.raises(DataError, match="moved"):
        linear_weights(moved)


def test_chosen_standards_span_the_range_and_avoid_outliers_and_replicates(calibration):
    spectra = OLD[np.repeat(np.arange(80), 2)]
    values = spectra.values + np.random.default_rng(0).normal(0, 1e-4, spectra.values.shape)
    values[:2, 50] += 1
    chosen = spectra.replace(values=values)[calibration.choose_standards(spectra.replace(values=values))].samples
    assert chosen.index.nunique() == 10 and 1 not in chosen.index
    assert np.ptp(chosen["target"]) > 0.7 * np.ptp(OLD[TRAIN].samples["target"])


def test_two_standards_with_each_others_ids_are_named_by_their_predictions():
    calibration = calibrate(OLD[TRAIN], "target", "plsr", "none")
    (member,) = calibration.predictor.members
    coef = member.formula.coef
    stray = np.random.default_rng(0).normal(0, OLD.values.std(axis=0).mean(), (10, 120))
    new = OLD.values[STANDARDS] + 3 * (stray - np.outer(stray @ coef, coef) / (coef @ coef))  # the model is blind to it
    order = np.arange(10)
    calibration.transferred(source=OLD[STANDARDS], to=OLD[STANDARDS].replace(values=new))
    order[[2, 7]] = 7, 2
    with pytest.raises(DataError, match=r"3 is like the source's 8.*8 is like the source's 3"):
        calibration.transferred(source=OLD[STANDARDS], to=OLD[STANDARDS].replace(values=new[order]))


@pytest.mark.slow
def test_standards_are_chosen_from_very_many_without_comparing_every_pair(calibration, monkeypatch):
    many = simulate(3000, 120, noise=0.0005).spectra
    compared, spread_out = [], standards.spread_out
    monkeypatch.setattr(
        standards, "spread_out", lambda spaces, n: compared.append(len(spaces[0])) or spread_out(spaces, n)
    )
    predicted = calibration.predict(many).query("in_domain")["prediction"]
    chosen = calibration.predict(many[calibration.choose_standards(many)])["prediction"]
    assert max(compared) <= 1000 and np.ptp(chosen) > 0.9 * np.ptp(predicted)


def test_the_fast_ways_equal_their_textbook_forms(calibration):
    old, new, X = OLD.values[:10], NEW.values[:10], NEW.values[20:23]
    samples = calibration.domain.treated.subspaces[0]
    blur = Blur.of(old, np.arange(10))
    fitted = ways.Ways.fitted(old, new, samples, blur)
    differences, centred = blur.mixtures(old - new, new)

    window = centred[:, 48:53]
    weights = np.linalg.solve(window.T @ window + np.sum(window**2) / 5 * np.eye(5), window.T @ differences[:, 50])
    assert fitted.addition(ways.PIECEWISE, X)[:, 50] == pytest.approx((X - blur.mean(new))[:, 48:53] @ weights)

    noise = samples.chain.apply(new + fitted.offset) - samples.chain.apply(old)
    around = blur.mean(old)
    leading = np.linalg.svd(differences)[2][:5]
    differences = differences @ leading.T @ leading
    centred = (
        samples.chain.apply(around - 1e-4 * differences) - samples.chain.apply(around + 1e-4 * differences)
    ) / 2e-4
    covariance = samples.loadings.T * samples.score_variances @ samples.loadings
    covariance += samples.residual_variances.sum() / ways.LEFT_OVER_DIRECTIONS * np.eye(120)
    seen = samples.chain.apply(X + fitted.offset) - samples.mean - blur.mean(noise)
    expected = seen @ np.linalg.solve(covariance + centred.T @ centred / 10, centred.T @ differences / 10)
    assert fitted.addition(ways.NOISE_FILTER, X) == pytest.approx(expected, abs=1e-9)


def test_mixtures_have_the_covariance_of_the_scans_on_average_and_each_sample_counts_once():
    corners = np.vstack([np.eye(10), -np.eye(10)])
    group_ids = np.r_[np.arange(20), [0] * 3]
    scans = corners[group_ids]
    scans[group_ids == 0, 1] = [0.5, 0.5, -0.5, -0.5]
    blurs = [Blur.of(np.random.default_rng(seed).normal(size=scans.shape), group_ids) for seed in range(100)]
    products = np.mean([each.T @ each for blur in blurs for each in blur.mixtures(scans)], axis=0)
    assert products == pytest.approx(corners.T @ corners + np.diag([0, 0.25, *[0] * 8]), abs=0.15)
    assert np.mean([blur.mean(scans) for blur in blurs], axis=0) == pytest.approx(0, abs=0.02)


def test_near_equals_are_blended_and_a_way_that_fails_gets_no_weight():
    weights = blend_weights({"a": 1.0, "b": 1.0, "c": 3.0, "d": np.nan})
    assert weights == {"a": 0.5, "b": 0.5, "c": 0.0, "d": 0.0}


def test_refusals_name_an_unstated_quantity_and_an_earlier_correction():
    unstated = Spectra(MEAT.values, MEAT.wavelengths, MEAT.samples)
    fat = calibrate(unstated[:80], "fat", "plsr", "snv")
    with pytest.raises(DataError, match="same quantity"):
        fat.transferred(source=unstated[STANDARDS], to=with_values(unstated[STANDARDS], 10 ** -MEAT.values[STANDARDS]))
    corrected = fat.corrected(NEW_MEAT[80:110], even_if_not_needed=True)
    with pytest.raises(DataError, match="without its correction"):
        corrected.transferred(source=MEAT[STANDARDS], to=NEW_MEAT[STANDARDS])


@pytest.mark.parametrize("average", [False, True])
def test_replicates_that_only_a_column_marks_are_one_standard(average):
    scans = simulate(40, 120, replicates=3, noise=0.0005).spectra
    new = on_other_instrument(scans)
    calibration = calibrate(scans, "target", "plsr", "snv", groups="group", average=average)
    assert calibration.transferred(source=scans[:30], to=new[:30]).transfer.history[0].standards == 10
    assert scans[calibration.choose_standards(scans, 30)].samples["group"].is_unique
    with pytest.raises(DataError, match="but there are 3"):
        calibration.transferred(source=scans[:9], to=new[:9])
