"""Attempts to rebuild spectra from a saved file. A nearness of 0 is a copy, and 1 is as far as the next sample."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import linalg

from benchmarks.sharing import nearness
from fda_core import Calibrations, Chain, NamedBytes, Spectra, calibrate, fit_identity, load_calibration, simulate
from fda_core.calibration.blurring import Blur
from fda_core.calibration.domain import Domain, Region
from fda_core.calibration.fitting import made_up_centers
from fda_core.calibration.transfer_ways import Ways
from fda_core.report import html_report
from tests.routine.test_transfer import NEW, OLD
from tests.storage.write_calibrations import SAVED, SEVERAL, drifted, thinned_tecator


def reopened(calibration):
    return load_calibration(NamedBytes("saved", calibration.to_bytes()))


def nearest(guesses, spectra):
    return nearness(np.atleast_2d(guesses), spectra, np.arange(len(spectra)))


@pytest.fixture(scope="module")
def meat():
    spectra = thinned_tecator()
    spectra = spectra[np.sort(np.unique(spectra.values, axis=0, return_index=True)[1])][60:100]
    return spectra.replace(samples=spectra.samples[["fat", "water"]])


@pytest.fixture(scope="module")
def calibration():
    return calibrate(OLD[:80], "target", "plsr", "snv")


def test_the_noise_filter_holds_no_standard(calibration):
    """With SNV, a treated difference is a mix of the plain difference and the standard itself."""
    noisy = NEW[:10].replace(values=NEW.values[:10] + np.random.default_rng(0).normal(0, 0.003, (10, 120)))
    moved = reopened(calibration.transferred(source=OLD[:10], to=noisy))
    ways, samples = moved.transfer.fitted, moved.domain.treated.subspaces[0]
    left_over = samples.residual_variances.sum() / 15
    covariance = samples.loadings.T * samples.score_variances @ samples.loadings + left_over * np.eye(120)
    known = [ways.noise_detectors @ covariance, ways.noise_patterns, ways.offset, ways.center, np.ones(120)]
    span = linalg.orth(np.vstack([*known, ways.noise_center - samples.mean]).T)
    assert nearest(OLD.values[:10] @ span @ span.T, OLD.values[:10]) > 0.05  # even for one who knows where to look
    assert not moved.holds_spectra and moved.transfer.standards.isna().all(axis=None)
    assert "The move to another instrument" in html_report(calibration=moved)


def miss(guesses, spectra, row):
    """The nearness of the best of the guesses to one spectrum."""
    to_others = np.sort(np.linalg.norm(spectra - spectra[row], axis=1))[1]
    return np.linalg.norm(np.atleast_2d(guesses) - spectra[row], axis=1).min() / to_others


def from_means(full, short, count):
    return count * full - (count - 1) * short


def from_covariances(full, short):
    """Steps from the mean to the row that only `full` has. Each is a set of rows with the centred samples' products."""
    sizes, axes = np.linalg.eigh(full.T @ full - short.T @ short)
    only_in_full = np.linalg.svd(full - full @ np.linalg.pinv(short, rcond=1e-8) @ short)[0][:, 0]
    steps = np.vstack([np.sqrt(abs(sizes[-1])) * axes[:, -1], only_in_full @ full])
    return np.vstack([steps, -steps])


def without(spectra, row):
    return spectra[np.arange(len(spectra)) != row]


def moved_by_a_gain(calibration, standards):
    """The worst case: the instruments' differences are a tenth of the spectra themselves."""
    dimmer = standards.replace(values=0.9 * standards.values)
    return reopened(calibration.transferred(source=standards, to=dimmer)).transfer


@pytest.mark.slow
@pytest.mark.parametrize("count", [6, 10])
def test_two_transfers_do_not_give_the_standard_that_one_lacks(calibration, count):
    standards = OLD[:count]
    full = moved_by_a_gain(calibration, standards)
    misses = []
    for row in range(count):
        short = moved_by_a_gain(calibration, without(standards, row))
        guesses = [
            from_means(full.mean_spectrum, short.mean_spectrum, count) / 0.9,
            from_means(full.fitted.center, short.fitted.center, count) / 0.9,
            from_means(full.fitted.offset, short.fitted.offset, count) * 10,
            (full.fitted.offset + from_covariances(full.fitted.noise_patterns, short.fitted.noise_patterns)) * 10,
        ]
        misses.append(miss(np.vstack(guesses), standards.values, row))
    assert min(misses) > 0.25 and np.median(misses) > 0.5


def test_two_transfers_do_not_cross_at_the_one_standard_that_they_share(calibration):
    one, other = (moved_by_a_gain(calibration, OLD[rows]).fitted for rows in (slice(5), slice(4, 9)))
    own, others = (linalg.orth(np.vstack([each.noise_patterns, each.shape_effects]).T, 1e-8) for each in (one, other))
    along = np.linalg.lstsq(np.hstack([own, -others]), other.offset - one.offset, rcond=1e-8)[0]
    assert miss((one.offset + own @ along[: own.shape[1]]) * 10, OLD.values[:9], 4) > 0.25


def test_a_standard_that_lies_far_out_is_no_pattern_of_its_own(calibration):
    old = OLD.values[:10].copy()
    old[0] += 10 * (old[0] - old.mean(axis=0))
    ways = Ways.fitted(old, 0.9 * old, calibration.domain.treated.subspaces[0], Blur.of(old, np.arange(10)))
    assert miss((ways.offset + np.vstack([ways.noise_patterns, -ways.noise_patterns])) * 10, old, 0) > 0.25


def test_spectra_that_never_cross_do_not_tell_their_blur():
    one, other = (np.arange(5.0)[:, None] + np.random.default_rng(seed).uniform(size=(1, 30)) * 3 for seed in (0, 1))
    assert not np.allclose(Blur.of(one, np.arange(5)).weights, Blur.of(other, np.arange(5)).weights)


def corrected(spectra, calibration):
    return reopened(calibration.corrected(spectra, slope=False, even_if_not_needed=True)).correction.moved.domain


def updated(spectra, _):
    return reopened(calibrate(spectra, "target", "plsr", "snv", split="none", folds=2)).domain


def as_a_class(spectra, _):
    values = np.vstack([spectra.values, OLD.values[100:110]])
    labelled = Spectra(values, OLD.wavelengths, pd.DataFrame({"kind": ["a"] * len(spectra) + ["b"] * 10}))
    return reopened(calibrate(labelled, "kind", "plsda", "snv", split="none", folds=2)).domains[0]


def as_an_identity(spectra, _):
    return Domain(Region((reopened(fit_identity(spectra)).subspace,), np.ones(3)), None)


@pytest.mark.slow
@pytest.mark.parametrize("domain_of", [corrected, updated, as_a_class, as_an_identity])
def test_two_domains_do_not_give_the_sample_that_one_lacks(calibration, domain_of):
    spectra, misses = NEW[:12].replace(values=NEW.values[:12] + 0.5 * np.sin(np.arange(120))), []
    with_all = domain_of(spectra, calibration)
    for row in range(0, 12, 2):
        for regions in zip(with_all.regions, domain_of(without(spectra, row), calibration).regions, strict=True):
            full, short = (region.subspaces[0] for region in regions)
            of_12, of_11 = (
                np.sqrt(count * each.score_variances)[:, None] * each.loadings
                for each, count in ((full, 12), (short, 11))
            )
            guesses = [from_means(full.mean, short.mean, 12)]
            if len(of_12):
                guesses += list(full.mean + from_covariances(of_12, of_11))
            misses.append(miss(guesses, full.chain.apply(spectra.values), row))
    assert min(misses) > 0.25 and np.median(misses) > 0.5


def test_a_standard_that_fails_for_one_target_is_left_out_for_all(meat):
    both = Calibrations([calibrate(meat, "fat", "plsr", "snv"), calibrate(meat, "water", "plsr", "none")])
    values = drifted(meat[:10]).values.copy()
    values[3] += 0.2  # SNV takes this out
    options = {"source": meat[:10], "to": meat[:10].replace(values=values)}
    assert len(both["fat"].transferred(**options).transfer.standards) == 10
    fat, water = (each.transfer for each in both.transferred(**options).values())
    assert len(fat.standards) == 9 and fat.notes[0] == water.notes[0]
    np.testing.assert_array_equal(fat.fitted.center, water.fitted.center)


def with_one_missing(meat, row, preprocess, method="plsr"):
    samples = meat.samples.copy()
    samples.iloc[row, 1] = np.nan
    spectra = meat.replace(samples=samples)
    return reopened(calibrate(spectra, ["fat", "water"], method, preprocess, split="none", folds=2))


@pytest.mark.slow
@pytest.mark.parametrize("row", [3, 17, 30])
def test_the_covariances_of_two_targets_do_not_point_at_the_sample_that_one_lacks(meat, row):
    both = with_one_missing(meat, row, "snv")
    for regions in zip(*(each.domain.regions for each in both.values()), strict=True):
        full, short = (region.subspaces[0] for region in regions)
        of_40, of_39 = (each.loadings.T * each.score_variances @ each.loadings for each in (full, short))
        sizes, axes = np.linalg.eigh(40 * of_40 - 39 * of_39)
        guesses = full.mean + np.outer([1, -1], np.sqrt(abs(sizes[-1])) * axes[:, -1])
        distances = np.linalg.norm((treated := full.chain.apply(meat.values)) - treated[row], axis=1)
        assert np.linalg.norm(guesses - treated[row], axis=1).min() > 0.5 * np.sort(distances)[1]
    assert "no single spectrum" in both.discloses


@pytest.mark.slow
def test_the_kernel_widths_of_two_targets_do_not_trace_the_sample_that_one_lacks(meat):
    """The exact variances with and without a sample differ by the square of its distance from the mean."""
    both = with_one_missing(meat, 3, "snv", "auto")
    fat, water = (
        [each for each in model.predictor.members if np.ptp(getattr(each.formula, "scales", 0))]
        for model in both.values()
    )
    alike = [(full, short) for full in fat for short in water if np.array_equal(full.projection, short.projection)]
    assert alike
    for full, short in alike:
        values = full.chain.apply(meat.values) @ full.projection.T
        ratios = np.square(full.formula.scales / short.formula.scales)
        sizes = np.sqrt(39 * (1 - ratios / ratios.max())) * values.std(axis=0)
        signs = np.sign(values[3] - values.mean(axis=0))  # a reader would guess them from where the sizes touch zero
        assert miss(values.mean(axis=0) + signs * sizes, values, 3) > 0.5


@pytest.mark.parametrize("preprocess", ["msc", "emsc"])
def test_the_references_of_two_targets_do_not_give_the_sample_that_one_lacks(meat, preprocess):
    both = with_one_missing(meat[:12], 3, preprocess)
    of_12, of_11 = (each.predictor.members[0].chain.steps_[0].reference_ for each in both.values())
    shapes = Chain("detrend+snv").fit(meat.values)
    assert nearest(shapes.apply((12 * of_12 - 11 * of_11)[None]), shapes.apply(meat.values[:12])[[3, 0, 1]]) > 0.2


def test_the_reference_of_msc_holds_no_trace_of_an_outlier(meat):
    values = meat.values.copy()
    values[0, 20] += 0.5
    saved = reopened(calibrate(meat.replace(values=values), "fat", "plsr", "msc", split="none"))
    assert np.corrcoef(saved.predictor.members[0].chain.steps_[0].reference_, saved.mean_spectrum)[0, 1] > 1 - 1e-12


def test_the_made_up_centres_of_two_targets_do_not_cross_at_a_sample():
    spectra = np.random.default_rng(0).normal(size=(32, 60))

    def flat(clusters, seed):
        """The mean and axes of the centres of the cluster that has the first sample."""
        generator = np.random.default_rng(seed)
        centers = made_up_centers._draw_centers(spectra, np.arange(32), clusters, np.ones(60), generator)[:20]
        return centers.mean(axis=0), np.linalg.svd(centers - centers.mean(axis=0))[2][:7]

    (mean, axes), (other_mean, other_axes) = (
        flat(np.arange(32) // 8, 0),
        flat(np.r_[0, [1] * 7, [2] * 8, [3] * 8, 1, [0] * 7], 1),
    )
    along = np.linalg.lstsq(np.vstack([axes, -other_axes]).T, other_mean - mean, rcond=1e-8)[0]
    assert nearest(mean + along[:7] @ axes, spectra) > 0.3


@pytest.mark.parametrize("count", [5, 6, 7, 8])
def test_few_samples_give_none_away(count):
    values = np.random.default_rng(count).normal(size=(count, 30))
    values[:2] *= [[4], [2]]
    spectra = simulate(count, 30).spectra.replace(values=values)
    identity = reopened(fit_identity(spectra, preprocess="none"))
    scans = spectra[np.repeat(np.arange(count), 2)]
    scans = scans.replace(values=scans.values + np.random.default_rng(0).normal(0, 0.01, scans.values.shape))
    number = reopened(calibrate(scans, "target", "plsr", "none", split="none"))
    for subspace in identity.subspace, number.domain.treated.subspaces[0]:
        steps = np.sqrt((count - 1) * subspace.score_variances)[:, None] * subspace.loadings
        assert nearest(subspace.mean + np.vstack([steps, -steps, np.zeros(30)]), values) > 0.45
        assert count == 8 or (not len(subspace.loadings) and np.ptp(subspace.residual_variances) == 0)
    assert not identity.holds_spectra and "no single spectrum" in identity.discloses


def test_an_identity_without_components_still_tells_impostors(meat):
    identity = reopened(fit_identity(meat[::7], groups="none"))
    impostors = Spectra(meat.values[:, ::-1], meat.wavelengths)
    assert identity.predict(meat)["member"].mean() > 0.8 and not identity.predict(impostors)["member"].any()
    assert identity.diagnose(impostors).distance == "Q"
    assert "0 components" in html_report(calibration=identity)


def test_components_that_were_asked_for_are_disclosed(meat):
    identity = reopened(fit_identity(meat[:6], groups="none", n_components=1))
    assert identity.holds_spectra and "close to a single spectrum" in identity.discloses
    assert "no single spectrum" not in identity.discloses


@pytest.mark.parametrize(("name", "leak"), [("pcr", "standards can be rebuilt"), ("plsr", "reference for MSC")])
def test_an_earlier_file_says_what_it_holds_also_when_saved_again(name, leak):
    earlier = load_calibration(SAVED / "v2" / f"{name}.fdacal")
    for each in earlier, reopened(earlier):
        assert each.holds_spectra and leak in each.discloses and "no single spectrum" not in each.discloses
        assert not each.transfer or (each.transfer.has_predictions and each.transfer.error_before > 0)
    assert not load_calibration(SAVED / "v3" / f"{name}.fdacal").holds_spectra


def test_an_earlier_file_says_so_if_its_targets_differ_in_their_spectra():
    water = load_calibration(SAVED / "v2" / SEVERAL)["water"]
    assert not Calibrations([water, replace(water, target="same")]).holds_spectra
    unlike = reopened(Calibrations([water, replace(water, target="other", mean_spectrum=water.mean_spectrum * 1.001)]))
    assert unlike.holds_spectra and "The difference can give away" in unlike.discloses
