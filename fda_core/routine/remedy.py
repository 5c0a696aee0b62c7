"""Whether errors against reference values call for a correction. Validation, chart and correction all ask here."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from fda_core._base.arrays import Band, Floats, Ints, Mask
from fda_core._base.scaling import MEDIAN_SIZE
from fda_core.calibration.advice import BIAS, SLOPE, Remedy
from fda_core.calibration.correction import FEWEST_FOR_BIAS
from fda_core.calibration.validation import Criterion, Estimate
from fda_core.routine.changes import latest_shift, noise_of, since_return
from fda_core.routine.validation_statistics import ALPHA, NOT_TESTED, Pairs
from fda_core.samples.groups import renumbered

FEWEST_FOR_SLOPE = 5  # samples; one can then be left out, and four remain to give a line
BIAS_THAT_MATTERS = 0.6  # times the calibration's error, which it then raises by a sixth
SEP_THAT_MATTERS = 1.3
SHARED_ALPHA = ALPHA / 3  # so that the three tests together fail no more right calibrations than one alone would
GROSS = 8.0  # times the usual error; a real one hardly ever reaches it, but a slipped decimal point does
MOST_GROSS_SHARE = 0.1  # of the samples; more are the model's own errors, which the intervals must allow for
MOST_FOR_MEDIANS = 300  # spectra; the work of a line of medians grows with their square
WIDE_SHARE = 0.5  # of the calibrated range; samples that span this much show a slope
CLOSE_FIT = 0.9  # R²; so do samples this close to a line, since their errors then flatten it by under a tenth


class Criteria(NamedTuple):
    bias: Criterion
    slope: Criterion
    sep: Criterion


class Need(NamedTuple):
    """What some errors call for, and the spectra that it rests on."""

    remedy: Remedy
    is_current: Mask  # all, or those since the errors last changed
    is_gross: Mask  # among those
    bias: float  # of the current ones that are not gross

    @property
    def rows(self) -> Mask:
        return self.is_current & ~self.is_gross

    def errors_of(self, pairs: Pairs) -> Floats:
        """The error of each sample that it rests on."""
        return _part(pairs, self.rows).means.errors


def criteria_of(pairs: Pairs, expected: Estimate | None, target_range: Band) -> Criteria:
    """Test bias, slope and SEP. Each is allowed what is too small to matter, and what chance gives in three tests."""
    error = expected.value if expected else 0.0

    def allowing(test: Criterion, strict: Criterion, harmless: float) -> Criterion:
        return replace(test, allowed=max(strict.limit, harmless))

    bias = allowing(pairs.bias_test(), pairs.bias_test(SHARED_ALPHA), BIAS_THAT_MATTERS * error)
    sep = allowing(pairs.sep_test(expected), pairs.sep_test(expected, SHARED_ALPHA), SEP_THAT_MATTERS * error)
    slope = pairs.slope_test()
    if slope.passed is not None:  # it matters as much as a bias of the size that it typically gives these samples
        harmless = BIAS_THAT_MATTERS * error / pairs.means.predicted.std()
        slope = allowing(slope, pairs.slope_test(SHARED_ALPHA), harmless)
    if slope.passed is False and not show_a_slope(pairs.predicted, pairs.reference, target_range):
        slope = NOT_TESTED
    return Criteria(bias, slope, sep)


def find_need(pairs: Pairs, expected: Estimate | None, target_range: Band, turns: Ints | None) -> Need:
    """Find the correction that is called for, if any.

    `turns` gives each spectrum's place in the order of the runs, if that is known. Errors that changed part way are
    then judged by the runs since that change.
    """
    error = expected.value if expected else None

    def judged(is_current: Mask, is_shifted: bool = False) -> Need:
        is_gross = np.zeros(len(is_current), dtype=bool)
        is_gross[is_current] = _gross_errors(_part(pairs, is_current), error)
        kept = _part(pairs, is_current & ~is_gross)
        remedy: Remedy = "none"
        if kept.samples >= FEWEST_FOR_BIAS:
            bias, slope, _ = criteria_of(kept, expected, target_range)
            is_plain = is_shifted and abs(kept.bias) > BIAS_THAT_MATTERS * (error or 0)
            if is_current.all() and kept.samples >= FEWEST_FOR_SLOPE and slope.passed is False and slope.value > 0:
                remedy = SLOPE
            elif bias.passed is False or is_plain:
                remedy = BIAS
        return Need(remedy, is_current, is_gross, kept.bias)

    of_all = judged(np.ones(len(pairs.predicted), dtype=bool))
    if turns is None or error is None or of_all.remedy == SLOPE:
        return of_all
    in_turn = np.array(list(dict.fromkeys(pairs.sample_ids[np.argsort(turns)])))
    z = pairs.means.errors[in_turn] / error
    z = z / max(1.0, noise_of(z))
    current = since_return(z)
    shifted = latest_shift(z[-current:])
    if (shifted or current) == len(z):
        return of_all
    return judged(np.isin(pairs.sample_ids, in_turn[-(shifted or current) :]), is_shifted=bool(shifted))


def need_as_filed(pairs: Pairs, expected: Estimate | None, target_range: Band, in_any_order: Need) -> Need | None:
    """What undated pairs call for if they were run as they stand, where that is something else."""
    changes = np.diff(pairs.reference)
    if (changes >= 0).all() or (changes <= 0).all():  # sorted by their values, and so not by time
        return None
    need = find_need(pairs, expected, target_range, np.arange(len(pairs.reference)))
    return None if need.is_current.all() or need.remedy == in_any_order.remedy == "none" else need


def fails(pairs: Pairs, expected: Estimate | None, target_range: Band, rows: Mask) -> bool:
    """Whether these `rows` are enough to be tested, and fail any test."""
    part = _part(pairs, rows)
    return part.samples >= FEWEST_FOR_BIAS and any(
        each.passed is False for each in criteria_of(part, expected, target_range)
    )


def _part(pairs: Pairs, rows: Mask) -> Pairs:
    return Pairs(pairs.predicted[rows], pairs.reference[rows], renumbered(pairs.sample_ids[rows]))


def _gross_errors(pairs: Pairs, error: float | None) -> Mask:
    """One mistyped value would decide a least-squares line, so each is first held against a line of medians."""
    predicted, reference = pairs.predicted, pairs.reference
    if error is None or not np.ptp(predicted):
        return np.zeros(len(reference), dtype=bool)
    places = np.linspace(0, len(predicted) - 1, min(len(predicted), MOST_FOR_MEDIANS)).round().astype(int)
    spread_out = np.argsort(predicted)[places]
    slope, offset = scipy.stats.siegelslopes(reference[spread_out], predicted[spread_out])
    misses = np.abs(reference - offset - slope * predicted)
    usual = max(np.median(misses) / MEDIAN_SIZE, error * max(slope, 1.0))
    is_gross = misses > GROSS * usual
    return is_gross & (len(np.unique(pairs.sample_ids[is_gross])) <= max(1, MOST_GROSS_SHARE * pairs.samples))


def show_a_slope(predictions: Floats, reference: Floats, target_range: Band) -> bool:
    """Tell whether the samples can show a slope. If all are near one value, errors alone give a flat, false line."""
    if not (np.ptp(predictions) and np.ptp(reference)):
        return False
    is_wide = np.ptp(reference) >= WIDE_SHARE * np.ptp(target_range)
    return bool(is_wide or np.corrcoef(predictions, reference)[0, 1] ** 2 >= CLOSE_FIT)
