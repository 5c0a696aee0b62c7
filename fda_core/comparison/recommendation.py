"""Which method to take, from cross-validation alone.

A real gain of a tenth is seldom clear in a hundred samples, so a rule that asks for proof gives it away. And the lowest
of nine noisy figures is a worse guide than the committee. So it is the other methods that have to show proof.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator

from fda_core.methods import COMMITTEE, Method

SUBSTANTIAL = 0.9  # a method must err at most this much of the committee's error to be taken in its place
LARGEST_TIE = 1.25  # a method that errs this much more than the best is no tie, however wide the interval


@dataclass(frozen=True)
class Recommendation:
    """The methods that a comparison puts forward.

    Attributes
    ----------
    method : the one to keep; None if no method does better than guessing
    simplest : the plainest that is not clearly worse than the best; None likewise
    best : the one with the lowest error
    without : the samples that dominate even the lowest error, and were not counted
    """

    method: str | None
    simplest: str | None
    best: str
    without: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    """What the choice rests on, for any kind of target.

    Attributes
    ----------
    errors : each method's cross-validated error; of equal ones, the first counts as the lower
    verdict : how one method stands against another: "better", "worse", or anything else where that is not clear
    beats_guessing : whether a method has clearly learnt something
    slack : a difference in error that is too small to count
    without : as in `Recommendation`
    """

    errors: Mapping[str, float]
    verdict: Callable[[str, str], str]
    beats_guessing: Callable[[str], bool]
    slack: float = 0.0
    without: tuple[str, ...] = ()


def recommend(models: Mapping[str, BaseEstimator], evidence: Evidence) -> Recommendation:
    """Take the committee. Take the best where it is missing, near guessing, or clearly and substantially beaten."""
    errors = evidence.errors
    ranking = sorted(errors, key=errors.__getitem__)
    best = ranking[0]
    if not evidence.beats_guessing(best):
        return Recommendation(None, None, best, evidence.without)

    committee = next((name for name in ranking if is_committee(models[name])), best)
    far_ahead = (name for name in ranking if errors[name] < SUBSTANTIAL * errors[committee])
    is_beaten = any(evidence.verdict(name, committee) == "better" for name in far_ahead)
    # Its own file would warn against a committee that has not clearly learnt anything.
    method = best if is_beaten or not evidence.beats_guessing(committee) else committee

    close = [name for name in ranking if errors[name] <= LARGEST_TIE * errors[best] + evidence.slack]
    tied = [name for name in close if evidence.verdict(name, best) != "worse"]
    simplest = min([method, *tied], key=lambda name: _complexity(models[name]))
    return Recommendation(method, simplest, best, evidence.without)


def is_committee(model: BaseEstimator) -> bool:
    return isinstance(model, Method) and model.name == COMMITTEE


def _complexity(model: BaseEstimator) -> float:
    return model.complexity if isinstance(model, Method) else np.inf
