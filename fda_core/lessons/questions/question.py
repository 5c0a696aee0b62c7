"""A question that a student answers by moving a lesson's controls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Question(Generic[Result]):
    """A task, which is judged by the result that the experiment gives at the student's settings.

    Attributes
    ----------
    text : states every condition that `is_answered` tests. The default settings must not meet them.
    hint : is shown after a wrong answer
    explanation : is shown after a right one, and is worded from its result
    """

    text: str
    is_answered: Callable[[Result], bool]
    hint: str
    explanation: Callable[[Result], str]
