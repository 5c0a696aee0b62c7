"""Finding standards that have each other's ids. `old` and `new` have a row for each, on the two instruments."""

import numpy as np
import scipy

from fda_core._base.arrays import Floats
from fda_core._base.compute import squared_distances
from fda_core._base.scaling import rms

View = tuple[Floats, Floats]  # old and new

FAR_BETTER = 4.0  # times: the squared distances that pairing otherwise must save, to show a mix-up
FAR_WORSE = 2.0  # times: an exchange that adds this much to them is none
CROSSED = 0.3  # of their distance: how far two standards must have passed each other, where 1 is an exact exchange
CHANCE = 0.02  # by Student's t, for a standard to seem exchanged
SMALLEST_PATTERN = 0.03  # of the mean squared difference; the instruments' smaller patterns count as noise
BASELINE_KEPT = 0.03  # two readings are nothing but a straight line, so a little of it stays
MOST_OTHERS = 30  # true pairs that show how the instruments disagree; more add work and little else
MOST_SUSPECTS = 45  # pairs from each view, which is all those of ten standards


def without_disagreement(old: Floats, new: Floats) -> View:
    """Scale down what instruments mostly disagree in: a straight baseline, and unusual points such as a noisy end."""
    lines = np.linalg.qr(np.vander(np.arange(old.shape[1], dtype=float), 2))[0]
    old, new = (side - (1 - BASELINE_KEPT) * side @ lines @ lines.T for side in (old, new))
    spread = (new - old).std(axis=0)
    spread = np.maximum(spread, np.median(spread[spread > 0]) if spread.any() else 1.0)
    return old / spread, new / spread


def _without_patterns(rows: Floats, differences: Floats) -> tuple[Floats, Floats]:
    """The `rows` less the patterns of true pairs' `differences`, and each difference's product with what is left.

    Instruments disagree mostly in a few ways, such as the baseline, and the rest tells samples apart far better. Each
    product is what it would be if that difference had been left out of the patterns.
    """
    centred = differences - differences.mean(axis=0)
    products = centred @ centred.T
    penalty = SMALLEST_PATTERN * np.trace(products) / len(products) or 1.0
    inverse = np.linalg.inv(products + penalty * np.eye(len(products)))
    weights = rows @ centred.T @ inverse
    return rows - weights @ centred, weights / (np.diag(inverse) - inverse.mean(axis=0))


def _better_partners(old: Floats, new: Floats) -> dict[int, int]:
    """The source's row for each new one that has another, if that pairing brings the spectra far closer."""
    distances = squared_distances(new, old)
    rows, best = scipy.optimize.linear_sum_assignment(distances)
    mixed = rows[best != rows]
    if distances[mixed, mixed].sum() <= FAR_BETTER * distances[mixed, best[mixed]].sum():
        return {}
    # Samples that differ mostly in their baseline change places by chance. That shrinks the largest pattern of the
    # differences but swells the others, so each pattern counts by its log, and each further row must gain more.
    as_named, otherwise = (np.square(np.linalg.svd(new - side, compute_uv=False)) for side in (old, old[best]))
    floor = SMALLEST_PATTERN * otherwise.mean() + np.finfo(float).eps * as_named.max()
    if np.log((as_named + floor) / (otherwise + floor)).sum() <= (len(mixed) - 1) * np.log(FAR_BETTER) / 2:
        return {}
    return dict(zip(mixed.tolist(), best[mixed].tolist(), strict=True))


def _distances_both_ways(old: Floats, new: Floats) -> tuple[Floats, Floats]:
    """(n, n) twice: the squared distances of each two rows from their partners, as named and if exchanged."""
    distances = squared_distances(new, old)
    return np.diag(distances)[:, None] + np.diag(distances), distances + distances.T


def _suspects(views: list[View]) -> list[tuple[int, int]]:
    """The pairs that an exchange would bring closest in some view, unless it would part them in the first."""
    first, second = np.triu_indices(len(views[0][0]), k=1)
    distances = [[each[first, second] for each in _distances_both_ways(*view)] for view in views]
    likeliest = [np.argsort(np.arctan2(after, now), kind="stable")[:MOST_SUSPECTS] for now, after in distances]
    now, after = distances[0]
    return [(int(first[n]), int(second[n])) for n in np.unique(likeliest) if after[n] <= FAR_WORSE * now[n]]


def _sign_of_exchange(old: Floats, new: Floats, pair: tuple[int, int]) -> float:
    """How far both rows have moved to each other's places, in standard deviations of the others' moves that way."""
    first, second = pair
    rows = np.delete(np.arange(len(old)), pair)[:: len(old) // MOST_OTHERS + 1]
    others = new[rows] - old[rows]
    # Each instrument gives a line between the two, and both must show it: either one's may be mostly its own noise.
    apart = np.array([old[second] - old[first], new[first] - new[second]])
    lines, usual = _without_patterns(apart, others)
    lengths = np.sum(lines * apart, axis=1)
    if (np.sum(lines * apart[::-1], axis=1) <= CROSSED * lengths).any():
        return 0.0
    moves = lines @ (new[[first, second]] - old[[first, second]] - others.mean(axis=0)).T * [1, -1]
    spreads = np.maximum([rms(each) for each in usual], np.finfo(float).eps * np.abs(lengths) + np.finfo(float).tiny)
    return max(float((moves.min(axis=1) / spreads).min()), 0.0)


def _plainest_exchange(views: list[View], settled: set[int]) -> tuple[int, int] | None:
    """The pair that most plainly took each other's places, if beyond chance. The last view is of predictions."""
    count = len(views[0][0])
    best, highest = None, -scipy.special.stdtrit(min(count, MOST_OTHERS) - 3, CHANCE / count)
    for pair in filter(settled.isdisjoint, _suspects(views)):
        *in_spectra, in_predictions = (_sign_of_exchange(*view, pair) for view in views)
        if (sign := max(in_spectra) + in_predictions) > highest:
            best, highest = pair, sign
    return best


def mixed_up(measured: View, treated: View, predicted: View) -> dict[int, int]:
    """For each new row that plainly belongs to another of the source's, that row."""
    views = [without_disagreement(*measured), treated, predicted]
    views = [(old - old.mean(axis=0), new - new.mean(axis=0)) for old, new in views]
    order = np.arange(len(measured[0]))
    exchanged: dict[int, int] = {}
    # One wrong pair distorts how the others look, so each is put right before the next is sought.
    while pair := _plainest_exchange([(old, new[order]) for old, new in views], set(exchanged)):
        first, second = pair
        exchanged |= {first: second, second: first}
        order[[first, second]] = second, first
    for old, new in views[:2]:  # three or more in a ring, which those exchanges leave unexplained
        if (mixed := _better_partners(old, new)) and _better_partners(old, new[order]):
            return mixed
    return exchanged
