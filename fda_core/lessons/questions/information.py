"""Questions on mutual information."""

from fda_core.lessons.information import NOISES, VARIABLES, Dependence, Interaction, SearchStep, interaction
from fda_core.lessons.questions.question import Question


def _clearest() -> float:
    """Return what the pair of variables tells at the least noise."""
    return interaction(NOISES[0]).together


SHAPES = [
    Question[Dependence](
        "Find a dependence that correlation misses, with r within ±0.1, and that carries more than 1.5 nats.",
        is_answered=lambda result: abs(result.correlation) < 0.1 and result.information > 1.5,
        hint="You need a shape whose best straight line is flat, and little noise to blur it.",
        explanation=lambda result: (
            f"With r = {result.correlation:z.2f}, a ranking by correlation would discard x, yet it carries "
            f"{result.information:.2f} nats. The {result.shape} falls as much as it rises, and the two cancel in r."
        ),
    )
]
TOGETHER = [
    Question[Interaction](
        "Add noise until the pair tells less than half of what it tells at the least noise.",
        is_answered=lambda result: result.together < _clearest() / 2,
        hint="Read the blue bar at the least noise first. It takes a lot of noise to turn +1 into −1.",
        explanation=lambda result: (
            f"At {result.noise}% the pair carries {result.together:.2f} nats, down from {_clearest():.2f}. Noise costs "
            "little until it can change the sign of y, and mixes the colours on the left."
        ),
    )
]
SEARCH = [
    Question[SearchStep](
        "Go to the step after which the search holds exactly the variables that y is made from.",
        is_answered=lambda result: {VARIABLES[variable] for variable in result.move.subset} == {"a", "b"},
        hint="y is made from a and b. The decoy only resembles their sum, so it has to go.",
        explanation=lambda result: (
            f"Step {result.step + 1} drops the decoy, and the estimate rises to {result.move.information:.2f} nats. "
            "The decoy was the best single variable, so a search that only adds would have kept it."
        ),
    )
]
