"""The verdict of a comparison, in a sentence that a chemist can repeat."""

import math
from collections.abc import Callable, Sequence

from fda_core.notes.note import note
from fda_core.notes.phrases import counted, listed

AS_WELL = 5  # percent; an unclear gain below this is not worth doubting the baseline for
AS_WELL_IN_POINTS = 1  # the same for balanced accuracy
AS_A_COST = "less", "more", "the same"
NEAR_GUESSING = ", which is not clearly better than guessing"  # in place of how it stands against the baseline


@note
def verdict(method: str, expectation: str, standing: str, is_finished: bool) -> str:
    return f"{'Recommended' if is_finished else 'Best so far'}: {method}, with {expectation}{standing}."


@note
def only_method(method: str, expectation: str) -> str:
    return f"{method} has {expectation}. No other method was compared with it."


@note
def simplest(method: str, figure: str, cost: str) -> str:
    return f"The simplest that is not clearly worse is {method}, with {figure}: {cost}."


@note
def narrowed_down(bands: int, coverage: float, performance: str, whole_spectrum_steps: Sequence[str]) -> str:
    share = f"{coverage:.0%}" if coverage >= 0.01 else "under 1%"
    after = f", after {listed(whole_spectrum_steps)} on all of them" if whole_spectrum_steps else ""
    return f"The model relies on {counted(bands, 'band')}, {share} of the wavelengths{after}. It has {performance}."


@note
def nothing_narrowed(coverage: float, performance: str) -> str:
    share = "all" if coverage == 1 else f"{math.floor(100 * coverage)}% of"
    return f"Nothing was narrowed down: the model reads {share} the wavelengths. It has {performance}."


@note
def bands_in_doubt(bands: int, coverage: float, performance: str, whole_spectrum_steps: Sequence[str]) -> str:
    return f"Do not trust this selection. {narrowed_down(bands, coverage, performance, whole_spectrum_steps)}"


def percent_apart(ratio: float, lower: str = "below", higher: str = "above", same: str = "level with") -> str:
    """Word a ratio of errors.

    >>> percent_apart(0.65), percent_apart(1.12, *AS_A_COST), percent_apart(1.001, *AS_A_COST)
    ('35% below', '12% more', 'the same')
    """
    return f"{abs(ratio - 1):.0%} {lower if ratio < 1 else higher}" if round(ratio - 1, 2) else same


def points_apart(difference: float, lower: str = "below", higher: str = "above", same: str = "level with") -> str:
    """Word a difference in balanced accuracy."""
    return f"{100 * abs(difference):.1f} points {lower if difference < 0 else higher}" if round(difference, 3) else same


def error_against_plsr(ratio: float, low: float, high: float, outcome: str, units: str = "samples") -> str:
    """Say how an error stands against PLSR's. `outcome` is the verdict of the table."""
    return _standing("PLSR", percent_apart, ratio, (high, low), outcome, units, gain=100 * (1 - ratio) / AS_WELL)


def accuracy_against_plsda(difference: float, low: float, high: float, outcome: str, units: str = "samples") -> str:
    """Say how a balanced accuracy stands against PLS-DA's. `outcome` is the verdict of the table."""
    gain = 100 * difference / AS_WELL_IN_POINTS
    return _standing("PLS-DA", points_apart, difference, (low, high), outcome, units, gain=gain)


def _standing(
    baseline: str,
    word: Callable[[float], str],
    value: float,
    ends: Sequence[float],
    outcome: str,
    units: str,
    *,
    gain: float,
) -> str:
    """`ends` has the worse end of the interval first. `gain` counts in the smallest gains that matter."""
    if outcome == "baseline":
        return ": no other method does better"
    if math.isnan(value):  # the baseline makes no error at all
        return f", and {baseline} does as well"
    if outcome == "better":
        meaning = ""
    elif outcome == "worse":
        meaning, ends = f", so {baseline} does better here", ends[::-1]
    elif abs(gain) < 1:
        meaning = f", so {baseline} does as well"
    else:
        meaning = f", though {baseline} may do as well" if gain > 0 else f", so {baseline} may do better"
    interval = f"too few {units} for an interval"
    if not math.isnan(ends[0]):
        interval = f"95% interval: {_from_to(*(word(end).removesuffix(' with') for end in ends))}"
    return f", {word(value)} {baseline}'s{meaning} ({interval})"


def _from_to(first: str, last: str) -> str:
    """Name the side once, where both ends lie on it.

    >>> _from_to("20% below", "40% below"), _from_to("3% above", "9% below")
    ('20% to 40% below', '3% above to 9% below')
    """
    amount, _, side = first.rpartition(" ")
    return f"{amount if amount and last.endswith(side) else first} to {last}"
