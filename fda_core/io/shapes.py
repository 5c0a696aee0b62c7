"""Telling an axis, a spectrum and a stray column apart by their numbers alone."""

import numpy as np

from fda_core.arrays import Floats

MAX_UNNAMED_TARGETS = 30


def _median(values: Floats) -> float:
    """The median of the finite values, or 0 where there are none."""
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if finite.size else 0.0


def order_share(line: Floats) -> float:
    """The share of steps that go the commoner way. Rounding may repeat a value, but not most of them."""
    steps = np.diff(line[np.isfinite(line)])
    moves = np.count_nonzero(steps)
    return max(int((steps > 0).sum()), int((steps < 0).sum())) / moves if moves > len(steps) / 8 else 0.0


def is_ordered(line: Floats) -> bool:
    return order_share(line) >= 0.9


def is_steady(line: Floats) -> bool:
    """Whether the values, once sorted, advance in steps of about one size."""
    steps = np.diff(np.unique(line))
    if len(steps) < max(2, len(line) / 2):
        return False
    ratios = steps / np.median(steps)
    return bool(((ratios > 0.45) & (ratios < 2.2)).mean() >= 0.85)


def _roughness(line: Floats) -> float:
    return _median(np.abs(np.diff(line, 2))) / (_median(np.abs(np.diff(line))) or np.inf)


def is_axis(line: Floats, spectra: Floats, vouched: bool) -> bool:
    """Whether a line of numbers is the axis of the lines that follow, rather than one more of them.

    `vouched` says that words beside it already mark it as a heading.
    """
    known = spectra[np.isfinite(spectra)]
    if not known.size or len(np.unique(line)) < 2:
        return False
    ordered = is_ordered(line)
    distance = min(_median(np.abs(line - other)) or np.inf for other in spectra)
    apart = distance > np.ptp(known) and not any(np.array_equal(line, other) for other in spectra)
    if vouched:
        return ordered or apart or is_steady(line)
    if not ordered:
        return bool(line.min() > 20 * np.abs(known).max() or (apart and len(line) > 11 and is_steady(line)))
    if apart and (is_steady(line) or distance > 3 * np.ptp(known)):
        return True
    disorderly = np.median([order_share(other) for other in spectra]) < 0.8
    smoother = 20 * _roughness(line) < np.median([_roughness(other) for other in spectra])
    return bool(len(line) > 5 and ((disorderly and is_steady(line)) or (smoother and _roughness(line) < 0.01)))


def is_stacked(line: Floats) -> bool:
    """Whether the line holds the same axis several times over, as tidy data and Raman maps do."""
    distinct, counts = np.unique(line, return_counts=True)
    return bool(len(distinct) > 2 and np.median(counts) > 1 and (counts >= counts.max() - 1).mean() > 0.9)


def starts_with_stray(line: Floats) -> bool:
    """Whether the first number is a corner cell or a count, far from the axis that follows it."""
    if len(line) < 5:
        return False
    rest = line[1:]
    gap = max(rest.min() - line[0], line[0] - rest.max())
    step = max(_median(np.abs(np.diff(rest))), float(np.ptp(rest)) / len(rest))
    return bool(gap > step * (10 if line[0] == 0 else 50))


def smooth_direction(block: Floats) -> int:
    """+1 where spectra run along the rows, -1 where they run down the columns, 0 where it cannot be told.

    What sets one spectrum apart from the others changes little from one wavelength to the next, and much from one
    sample to the next.
    """
    block = block[:300, :300]
    if min(block.shape) < 3:
        return 0
    block = np.where(np.isfinite(block), block, _median(block))
    residual = block - block.mean(axis=0) - block.mean(axis=1, keepdims=True) + block.mean()
    along, down = (_median(np.abs(np.diff(residual, axis=axis))) for axis in (1, 0))
    if max(along, down) < 1e-9 * np.abs(block).max():
        return 0
    return 1 if down > 1.5 * along else -1 if along > 1.5 * down else 0


def are_curves(lines: Floats) -> bool:
    """Whether most of these lines move in steps that are small beside their spread, as unrelated values do not."""
    verdicts = [
        _median(np.abs(np.diff(line))) < 0.4 * _median(np.abs(line - _median(line))) for line in lines[:20, :5000]
    ]
    return sum(verdicts) > len(verdicts) / 2


def continues(column: Floats, neighbours: Floats) -> bool:
    """Whether a column is as close to the first of these points of the spectra as they are to each other."""
    jumps = np.abs(column - neighbours[:, 0])
    spread = _median(np.nan_to_num(np.abs(neighbours - neighbours[:, :1])).max(axis=1))
    return bool(np.isfinite(jumps).mean() > 0.5 and _median(jumps) <= spread and (np.nan_to_num(column) % 1).any())


def stray_columns(block: Floats) -> tuple[int, int]:
    """How many columns at the start and at the end do not continue the spectra, and so are targets or ids."""
    block = block[:200]
    reach = min(MAX_UNNAMED_TARGETS, block.shape[1] // 3)
    if len(block) < 2 or reach < 1:
        return 0, 0
    jumps = np.abs(np.diff(block, axis=1))
    jumps = np.median(np.where(np.isfinite(jumps), jumps, 0), axis=0)
    inner_jump = jumps[reach:-reach].max(initial=0)

    def count(jumps: Floats, columns: Floats) -> int:
        for edge in range(reach, 0, -1):
            jump, nearby = jumps[edge - 1], jumps[edge : edge + 10].max(initial=0)
            is_padding = not np.nan_to_num(columns[:, edge - 1]).any() or not nearby
            if not is_padding and jump > 8 * nearby and (jump > 2 * inner_jump or jump > 30 * nearby):
                return edge
        return 0

    return count(jumps, block), count(jumps[::-1], block[:, ::-1])
