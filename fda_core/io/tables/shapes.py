"""Telling an axis, a spectrum and a stray column apart by their numbers alone."""

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats

# An axis may step back now and then, as at a change of detector.
MIN_ORDERED_SHARE = 0.9
# Rounding may repeat values, but a line that moves in fewer of its steps than this is a constant.
MIN_MOVING_SHARE = 1 / 8
# Rounded wavelengths step by half to twice their usual step. A few gaps are allowed beyond that.
STEADY_STEP_RANGE = (0.45, 2.2)
MIN_STEADY_SHARE = 0.85
# A curve's steps are smaller than this share of its spread. Those of unrelated values are 1.4 times their spread.
MAX_CURVE_STEP = 0.4
# One direction counts as the smoother where the steps in the other are this many times as large.
CLEARLY_ROUGHER = 1.5
# A jump this many times the steps nearby is not part of a spectrum.
STRAY_JUMP = 8
# Nor is a column that varies this many times less between the samples than every point nearby.
STEADIER_THAN_A_POINT = 30
MAX_UNNAMED_TARGETS = 30
# An end column is compared with so many points beside it.
POINTS_BESIDE = 10
FEWEST_POINTS_BESIDE = 4
# Its own scatter may be this many times theirs, plus what chance adds: the second figure over the root of the rows.
OWN_SCATTER_JUMP = 1.5
CHANCE_JUMP = 3
# Points on a sharp band vary on their own too, as do points that lie far apart. Among those, the jump is larger still.
JUMP_AMONG_ROUGH_POINTS = 3
# Where zeros at the end are dropped, one number in ten is a digit short by chance.
FAR_FEWER_DIGITS = 2
MAX_DECIMALS = 8
# Samples of a large table. They show its shape as well as the whole would, and keep the guesses quick.
SAMPLE_LINES = 20
SAMPLE_ROWS = 200
SAMPLE_SIDE = 300
SAMPLE_POINTS = 5000


def _median(values: Floats) -> float:
    """The median of the finite values, or 0 where there are none."""
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if finite.size else 0.0


def _typical_step(line: Floats) -> float:
    return _median(np.abs(np.diff(line)))


def order_share(line: Floats) -> float:
    """The share of steps that go the commoner way, up or down."""
    steps = np.diff(line[np.isfinite(line)])
    rises = int((steps > 0).sum())
    falls = int((steps < 0).sum())
    if rises + falls <= MIN_MOVING_SHARE * len(steps):
        return 0.0
    return max(rises, falls) / (rises + falls)


def is_ordered(line: Floats) -> bool:
    """Whether nearly every step goes the same way."""
    return order_share(line) >= MIN_ORDERED_SHARE


def is_steady(line: Floats) -> bool:
    """Whether the values, once sorted, advance in steps of about one size."""
    steps = np.diff(np.unique(line))
    if len(steps) < max(2, len(line) / 2):
        return False
    ratios = steps / np.median(steps)
    smallest, largest = STEADY_STEP_RANGE
    is_usual = (ratios > smallest) & (ratios < largest)
    return bool(is_usual.mean() >= MIN_STEADY_SHARE)


def is_even(line: Floats) -> bool:
    """Whether every step goes the same way, and the steps are of about one size."""
    return order_share(line) == 1 and is_steady(line)


def counts_by_one(line: Floats) -> bool:
    """Whether each value is one more than the last."""
    return bool((np.diff(line) == 1).all())


def _roughness(line: Floats) -> float:
    """How much the steps change, as a share of their size. It is 0 for a straight line."""
    step = _typical_step(line)
    return _median(np.abs(np.diff(line, n=2))) / step if step else 0.0


def is_axis(line: Floats, spectra: Floats, *, is_heading: bool) -> bool:
    """Whether a line of numbers is the axis of the lines that follow, rather than one more of them.

    `is_heading` says that words beside the numbers already mark the line as headings, so less evidence is needed.
    """
    known = spectra[np.isfinite(spectra)]
    if not known.size or len(np.unique(line)) < 2:
        return False
    spread = np.ptp(known)
    distance = min(_median(np.abs(line - other)) or np.inf for other in spectra)
    is_copy = any(np.array_equal(line, other) for other in spectra)
    stands_apart = distance > spread and not is_copy
    if is_heading:
        return is_ordered(line) or stands_apart or is_steady(line)
    if not is_ordered(line):
        is_far_larger = line.min() > 20 * np.abs(known).max()
        is_shuffled_axis = stands_apart and len(line) > 11 and is_steady(line)
        return bool(is_far_larger or is_shuffled_axis)
    is_far_apart = distance > 3 * spread
    if stands_apart and (is_steady(line) or is_far_apart):
        return True
    return _is_straighter(line, spectra)


def _is_straighter(line: Floats, spectra: Floats) -> bool:
    """Whether an ordered line, with values of the same size as the spectra's, is much more regular than they are."""
    too_short_to_judge = len(line) <= 5
    if too_short_to_judge:
        return False
    spectra_rise_and_fall = np.median([order_share(other) for other in spectra]) < 0.8
    if spectra_rise_and_fall and is_steady(line):
        return True
    is_straight = _roughness(line) < 0.01
    is_far_smoother = 20 * _roughness(line) < np.median([_roughness(other) for other in spectra])
    return bool(is_straight and is_far_smoother)


def is_stacked(line: Floats) -> bool:
    """Whether the line holds the same axis several times over, as tidy data and Raman maps do."""
    distinct, counts = np.unique(line, return_counts=True)
    if len(distinct) <= 2 or np.median(counts) <= 1:
        return False
    # The last spectrum may be cut off, so a wavelength may occur once less than the others.
    is_in_every_spectrum = counts >= counts.max() - 1
    return bool(is_in_every_spectrum.mean() > 0.9)


def starts_with_stray(line: Floats) -> bool:
    """Whether the first number is a corner cell or a count, far from the axis that follows it."""
    if len(line) < 5:
        return False
    first = line[0]
    rest = line[1:]
    gap = max(rest.min() - first, first - rest.max())
    step = max(_typical_step(rest), float(np.ptp(rest)) / len(rest))
    # Programs often put a zero in the corner, so a zero need not be as far off.
    steps_allowed = 10 if first == 0 else 50
    return bool(gap > steps_allowed * step)


def smooth_direction(block: Floats) -> int:
    """+1 where spectra run along the rows, -1 where they run down the columns, 0 where it cannot be told.

    What sets one spectrum apart from the others changes little from one wavelength to the next, and much from one
    sample to the next.
    """
    block = block[:SAMPLE_SIDE, :SAMPLE_SIDE]
    if min(block.shape) < 3:
        return 0
    block = np.where(np.isfinite(block), block, _median(block))
    residual = block - block.mean(axis=0) - block.mean(axis=1, keepdims=True) + block.mean()
    step_along = _median(np.abs(np.diff(residual, axis=1)))
    step_down = _median(np.abs(np.diff(residual, axis=0)))
    rounding_error = 1e-9 * np.abs(block).max()
    if max(step_along, step_down) < rounding_error:
        return 0
    if step_down > CLEARLY_ROUGHER * step_along:
        return 1
    if step_along > CLEARLY_ROUGHER * step_down:
        return -1
    return 0


def are_curves(lines: Floats) -> bool:
    """Whether most of these lines move in steps that are small beside their spread, as unrelated values do not."""
    sample = lines[:SAMPLE_LINES, :SAMPLE_POINTS]
    curves = 0
    for line in sample:
        spread = _median(np.abs(line - _median(line)))
        if _typical_step(line) < MAX_CURVE_STEP * spread:
            curves += 1
    return curves > len(sample) / 2


def continues(column: Floats, neighbours: Floats) -> bool:
    """Whether a column is as close to the first of these points of the spectra as they are to each other.

    On the steep edge of a spectrum in counts, any small number is that close. So it must also vary as they do.
    """
    jumps = np.abs(column - neighbours[:, 0])
    spread = _median(np.nan_to_num(np.abs(neighbours - neighbours[:, :1])).max(axis=1))
    is_mostly_filled = np.isfinite(jumps).mean() > 0.5
    has_fractions = (np.nan_to_num(column) % 1).any()
    variation = pd.DataFrame(np.column_stack([column, neighbours])).std().to_numpy()
    is_too_steady = STEADIER_THAN_A_POINT * variation[0] < variation[1:].min()
    return bool(is_mostly_filled and has_fractions and _median(jumps) <= spread and not is_too_steady)


def stray_columns(block: Floats) -> tuple[int, int]:
    """How many columns at the start and at the end do not continue the spectra, and so are targets or ids."""
    block = block[:SAMPLE_ROWS]
    most = min(MAX_UNNAMED_TARGETS, block.shape[1] // 3)
    if len(block) < 2 or most < 1:
        return 0, 0
    jumps = np.abs(np.diff(block, axis=1))
    jumps = np.median(np.where(np.isfinite(jumps), jumps, 0), axis=0)
    return _leading_strays(block, jumps, most), _leading_strays(block[:, ::-1], jumps[::-1], most)


def _leading_strays(block: Floats, jumps: Floats, most: int) -> int:
    """How many of the first columns lie before a jump that is too large for a spectrum."""
    largest_inside = jumps[most:-most].max(initial=0)
    for count in range(most, 0, -1):
        jump = jumps[count - 1]
        largest_nearby = jumps[count : count + 10].max(initial=0)
        is_padding = not np.nan_to_num(block[:, count - 1]).any() or not largest_nearby
        if is_padding or jump <= STRAY_JUMP * largest_nearby:
            continue
        # A spectrum with sharp peaks has large jumps of its own, so there the jump must stand out more.
        if jump > 2 * largest_inside or jump > 30 * largest_nearby:
            return count
    return 0


def unrelated_columns(block: Floats) -> tuple[int, int]:
    """How many columns at the start and at the end are unlike the points beside them, though they are of their size."""
    block = block[:SAMPLE_ROWS]
    block = block[np.isfinite(block).mean(axis=1) > 0.5]
    most = min(MAX_UNNAMED_TARGETS, block.shape[1] // 3)
    if len(block) < 2 or block.shape[1] < 2 * FEWEST_POINTS_BESIDE:
        return 0, 0
    return _leading_unrelated(block, most), _leading_unrelated(block[:, ::-1], most)


def _leading_unrelated(block: Floats, most: int) -> int:
    """How many of the first columns each vary on their own, or have far fewer decimals, unlike the next points."""
    columns = pd.DataFrame(block[:, : most + POINTS_BESIDE + 1])
    # Neighbouring points rise and fall together from sample to sample, so their difference varies little.
    own_scatter = pd.DataFrame(np.diff(block, axis=1)).std().to_numpy()
    decimals = np.sum([((columns - columns.round(places)).abs() > 0).any() for places in range(MAX_DECIMALS)], axis=0)
    varies = columns.nunique().to_numpy() > 1  # padding and saturated points do not
    least_jump = OWN_SCATTER_JUMP + CHANCE_JUMP / np.sqrt(len(block))
    for count in range(most, 0, -1):
        beside = slice(count, count + POINTS_BESIDE)
        if not (varies[:count].all() and varies[beside].any()):
            continue
        least, nearby = own_scatter[:count].min(), least_jump * own_scatter[beside].max()
        stands_alone = most >= POINTS_BESIDE and least > own_scatter[count:].max()
        is_unrelated = least > (nearby if stands_alone else JUMP_AMONG_ROUGH_POINTS * nearby)
        if is_unrelated or decimals[:count].max() <= decimals[beside].min() - FAR_FEWER_DIGITS:
            return count
    return 0
