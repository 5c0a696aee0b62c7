"""Questions on the number of components in PLSR and PCR."""

from fda_core.lessons.pls import ComponentFit, fit_components
from fda_core.lessons.questions.question import Question


def _by_plsr(result: ComponentFit) -> ComponentFit:
    return fit_components(result.count, "plsr", result.samples)


QUESTIONS = [
    Question[ComponentFit](
        "Make a model that flatters itself: its error in fitting must be under a third of its error on new samples.",
        is_answered=lambda result: result.error["fitting"] < result.error["new"] / 3,
        hint="A model learns the noise by heart when it has many components, and few samples to fit with them.",
        explanation=lambda result: (
            f"It fits to {result.error['fitting']:.2f} and delivers {result.error['new']:.2f}. The error in fitting "
            f"falls with every component, so it cannot choose their number. Cross-validation, at "
            f"{result.error['cv']:.2f}, gives the warning."
        ),
    ),
    Question[ComponentFit](
        "With PLSR, find the fewest components whose cross-validated error is within 10% of the least.",
        is_answered=lambda result: result.method == "plsr" and result.count == result.good_counts[0],
        hint="Choose PLSR. Add components one at a time, and stop when the sentence first says “About right”.",
        explanation=lambda result: (
            f"{result.count} components give {result.error['cv']:.3f}, and {result.best_count} give "
            f"{result.errors['cv'].min():.3f}. So small a gap could be chance, and many chemists then prefer the "
            "simpler model."
        ),
    ),
    Question[ComponentFit](
        "Find a number of components at which PCR's cross-validated error is more than three times PLSR's. Leave the "
        "model on PCR.",
        is_answered=lambda result: result.error["cv"] > 3 * _by_plsr(result).error["cv"],
        hint="Switch between the two models with only a few components, and watch the error. Finish on PCR.",
        explanation=lambda result: (
            f"PCR has {result.error['cv']:.2f}, and PLSR {_by_plsr(result).error['cv']:.2f}. PCR takes the directions "
            "of most variance, whichever substance causes them. PLS takes those that vary with the analyte, and so "
            "needs fewer."
        ),
    ),
]
