"""Questions on the ways to fool yourself."""

from fda_core.lessons.leaks import NOISE_POINTS, Tuning, TwoWays
from fda_core.lessons.questions.question import Question


def _reported_share(result: Tuning) -> float:
    """Return the error that the wrong way reports, as a share of the error that it delivers."""
    errors = result.wrong.loc[result.tried]
    return float(errors["reported"] / errors["new"])


SELECTION = [
    Question[TwoWays](
        "Get a result that looks fit to publish from random numbers: make the wrong way claim an R² above 0.8.",
        is_answered=lambda result: result.wrong_r2 > 0.8,
        hint="Each variable that is chosen on all rows brings a little more of the held-out answers with it.",
        explanation=lambda result: (
            f"It claims {result.wrong_r2:.2f}, and the right way gives {result.right_r2:z.2f}. Among {NOISE_POINTS} "
            "random variables, some match any target by chance. Folds that are made after the choice miss this."
        ),
    )
]
REPLICATES = [
    Question[TwoWays](
        "Close the leak: find a setting at which dividing the scans claims no more than dividing the samples.",
        is_answered=lambda result: result.wrong_r2 <= result.right_r2,
        hint="The model cheats by finding another scan of the same sample among the rows that it learns from.",
        explanation=lambda result: (
            f"Both give {result.right_r2:z.2f}, because a held-out scan now has no twin to be recognised by. With real "
            "replicates, keep them all, and name their group so that they stay in one fold."
        ),
    )
]
TUNING = [
    Question[Tuning](
        "Try 50 models or more, and yet have the wrong way report at least 75% of the error that it delivers.",
        is_answered=lambda result: result.tried >= 50 and _reported_share(result) >= 0.75,
        hint="Set 50 models or more. The winner's advantage is luck, and luck averages out over many samples.",
        explanation=lambda result: (
            f"With {result.test_rows} validation samples it reports {_reported_share(result):.0%} of the true error. "
            "A larger set leaves less to luck, but the report stays too low until you choose elsewhere."
        ),
    )
]
