"""Questions on the number of B-splines."""

from fda_core.lessons.questions.question import Question
from fda_core.lessons.smoothing import NEAR_BEST, NOISES, Smoothing, smooth


def _error(result: Smoothing, kind: str) -> float:
    return float(result.errors[kind][result.basis.size_])


def _enough(result: Smoothing) -> int:
    """Return the fewest B-splines whose leave-one-out error is near the least."""
    errors = result.errors["leave_one_out"]
    return int((errors < NEAR_BEST * errors.min()).idxmax())


QUESTIONS = [
    Question[Smoothing](
        "Make a fit that flatters itself: its leave-one-out error must be more than five times its fitting error.",
        is_answered=lambda result: _error(result, "leave_one_out") > 5 * _error(result, "fitting"),
        hint="Look for the place where the two curves on the right are furthest apart.",
        explanation=lambda result: (
            f"With {result.basis.size_} B-splines the two errors differ "
            f"{_error(result, 'leave_one_out') / _error(result, 'fitting'):.0f}-fold. Each B-spline has so few points "
            "to itself that it follows their noise, and only leaving a point out shows this."
        ),
    ),
    Question[Smoothing](
        "Do noisier spectra need more B-splines, or fewer? At high noise, find the fewest that come within 10% of the "
        "least leave-one-out error.",
        is_answered=lambda result: result.noise == NOISES[-1] and result.basis.size_ == _enough(result),
        hint="Choose high noise. Come from the left, and stop as soon as the sentence no longer says “Too few”.",
        explanation=lambda result: (
            f"Fewer: {result.basis.size_} are enough, where low noise needs "
            f"{_enough(smooth(result.basis.size_, result.basis.order_, NOISES[0]))}. Fine detail that is smaller than "
            "the noise cannot be recovered, and a broader B-spline averages more points."
        ),
    ),
]
