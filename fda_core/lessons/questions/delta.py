"""Questions on the Delta Test."""

from fda_core.lessons.delta import NoiseEstimate, Scaling
from fda_core.lessons.questions.question import Question

NOISE = [
    Question[NoiseEstimate](
        "When does the Delta Test mislead? Make δ more than four times the true noise variance.",
        is_answered=lambda result: result.delta > 4 * result.variance,
        hint="δ takes all that differs between neighbours for noise. When is most of that the curve itself?",
        explanation=lambda result: (
            f"δ is {result.delta / result.variance:.1f} times the variance. Among {len(result.x)} samples, neighbours "
            "are so far apart that the curve changes between them, and δ counts that change as noise."
        ),
    )
]
SCALING = [
    Question[Scaling](
        "Take six useless variables or more. Without switching them off, bring δ below twice the noise variance.",
        is_answered=lambda result: (
            result.useless >= 6 and result.scalar > 0 and result.deltas[result.scalar] < 2 * result.variance
        ),
        hint="Set six or more, and lower their scalar, but not to 0. The orange line is the noise variance.",
        explanation=lambda result: (
            f"δ falls from {result.deltas[100]:.3f} to {result.deltas[result.scalar]:.3f}. At {result.scalar}% the "
            "useless variables have little say in who is nearest, so neighbours are again alike in x₁ and x₂."
        ),
    )
]
