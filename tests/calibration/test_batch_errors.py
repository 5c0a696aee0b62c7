"""Intervals for a new batch, on errors whose distribution is known."""

import numpy as np
import pytest
from scipy import stats

from fda_core.calibration.fitting.batch_errors import for_new_batch, freedom_of
from fda_core.calibration.intervals import Intervals

TYPICAL = np.zeros((1, 3))  # distances at which the difficulty is 1


def plain_intervals(errors):
    count = len(errors)
    return Intervals.of(errors, -np.ones(count), TYPICAL.repeat(count, axis=0), np.arange(count))


def half_width(intervals, level):
    return intervals.half_widths(np.zeros(1), TYPICAL, level)[0]


def coverage(batches, between):
    """Of 95% intervals around the mean of the known batches, with a deviation of 1 within each: widened, and not."""
    rng, ids, found = np.random.default_rng(0), np.arange(batches).repeat(20), []
    for _ in range(150):
        offsets = rng.normal(0, between, batches)
        errors = (offsets - (offsets.sum() - offsets) / (batches - 1))[ids] + rng.normal(size=len(ids))
        plain = plain_intervals(errors)
        widths = np.array([half_width(each, 0.95) for each in (for_new_batch(plain, freedom_of(errors, ids)), plain)])
        found.append(np.diff(stats.norm.cdf([-widths, widths], offsets.mean(), np.hypot(1, between)), axis=0)[0])
    return np.mean(found, axis=0)


def test_equal_batches_have_the_freedom_that_the_spread_of_their_mean_squares_gives():
    errors, ids = np.random.default_rng(0).normal(size=(4, 10)) * [[1], [1], [2], [4]], np.arange(4).repeat(10)
    mean_squares = np.square(errors).mean(axis=1)
    expected = 2 * mean_squares.mean() ** 2 / (mean_squares.var(ddof=1) / 4)
    assert freedom_of(errors.ravel(), 7 - 2 * ids) == pytest.approx(expected)


def test_two_batches_that_mirror_each_other_do_not_pass_for_certain():
    assert freedom_of(np.repeat([-1.0, 1.0], 20), np.arange(2).repeat(20)) == pytest.approx(2)
    assert coverage(2, between=3)[0] > 0.82  # 0.75 without the widening


@pytest.mark.parametrize("errors", [np.zeros(8), np.repeat([1.0, -1.0], 4)])
def test_batches_that_err_alike_have_the_freedom_of_their_samples(errors):
    assert freedom_of(errors, np.arange(8) % 2) == 8


def test_one_batch_with_all_the_error_leaves_little_freedom():
    assert freedom_of(np.r_[np.zeros(30), np.ones(10)], np.arange(4).repeat(10)) == pytest.approx(2)


@pytest.mark.parametrize("batches", [2, 4, 12])
@pytest.mark.parametrize("between", [0, 1])
def test_intervals_cover_a_new_batch(batches, between):
    assert 0.91 < coverage(batches, between)[0] < 0.97


def test_widening_helps_where_few_batches_differ_much():
    widened, plain = coverage(4, between=2)
    assert widened > 0.88 and widened > plain + 0.02


def test_intervals_are_finite_beyond_what_the_samples_prove_and_grow_with_the_level():
    errors = np.random.default_rng(0).normal(size=10)
    plain = plain_intervals(errors)
    intervals = for_new_batch(plain, freedom_of(errors, np.arange(10) % 2))
    widths = [half_width(intervals, level) for level in (0.5, 0.9, 0.95, 0.99, 0.999)]
    assert np.isinf(half_width(plain, 0.95)) and intervals.shortfall(0.999) is None
    assert np.isfinite(widths).all() and (np.diff(widths) > 0).all()
