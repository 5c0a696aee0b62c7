"""Questions on principal components."""

from fda_core.lessons.components import (
    ONLY_NOISE,
    SUBSTANCES,
    Direction,
    MeatComponent,
    Rebuilding,
    meat_component,
)
from fda_core.lessons.questions.question import Question

DIRECTION = [
    Question[Direction](
        "Turn the line until it lies along the second principal component.",
        is_answered=lambda result: result.component == 2,
        hint="The first component keeps the most variance, and the second is at right angles to it.",
        explanation=lambda result: (
            f"It keeps {result.pca.explained[1]:.1%}, which is all that the first, with {result.pca.explained[0]:.1%}, "
            "leaves. With two wavelengths there are two components; with a hundred, each is at right angles to all "
            "before it."
        ),
    )
]
REBUILDING = [
    Question[Rebuilding](
        f"Mix {SUBSTANCES[-1]} substances, and find the fewest components that leave nothing but noise.",
        is_answered=lambda result: (
            result.substances == SUBSTANCES[-1] and result.residual <= ONLY_NOISE and not result.spare
        ),
        hint=f"With {SUBSTANCES[-1]} substances, add components until the last band leaves the residuals, and stop.",
        explanation=lambda result: (
            f"{result.substances} substances that vary independently need {result.count} components, however many "
            "wavelengths are measured. In real spectra, scatter and temperature add components of their own."
        ),
    )
]
MEANING = [
    Question[MeatComponent](
        "Find a component whose scores follow fat closely, with r beyond ±0.9.",
        is_answered=lambda result: abs(result.correlation) > 0.9,
        hint="The components describe whatever varies most. Which pretreatment takes away most of what is not fat?",
        explanation=lambda result: (
            f"Here r = {result.correlation:.2f}; untreated, the first component has "
            f"{meat_component(1, 'none').correlation:.2f}. Principal components never see the fat, so they find it "
            "only once it is what varies most. PLS looks at it from the start."
        ),
    )
]
