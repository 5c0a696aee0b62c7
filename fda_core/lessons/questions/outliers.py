"""Questions on outliers and the domain."""

from fda_core.lessons.outliers import CALIBRATED, USUAL, NewSample, WrongReference, wrong_reference
from fda_core.lessons.questions.question import Question


def _at_the_centre(result: WrongReference) -> WrongReference:
    return wrong_reference(USUAL, result.mistake)


NEW_SAMPLE = [
    Question[NewSample](
        "Make a sample that T² flags and Q does not.",
        is_answered=lambda result: result.t2 > 1 >= result.q,
        hint="Q rises with a shape that is new. T² rises with a familiar shape in an unfamiliar amount.",
        explanation=lambda result: (
            f"At {result.analyte} g/L the shape is familiar, so Q is low. But the model has seen only "
            f"{CALIBRATED[0]} to {CALIBRATED[1]} g/L, and cannot know whether Beer's law holds beyond. T² warns "
            "that it is extrapolating."
        ),
    ),
    Question[NewSample](
        "Does a flag mean that the prediction is wrong? Take Q past five times its limit, with a miss of under twice "
        "the usual error.",
        is_answered=lambda result: result.q > 5 and result.miss < 2,
        hint="Keep the analyte near the middle of its range, and put the impurity where the model does not look.",
        explanation=lambda result: (
            f"Q is {result.q:.0f} times its limit, yet the prediction is {result.predicted:.2f} g/L for a true "
            f"{result.analyte}. A flag says that the model was never tested on such a sample. It cannot say whether "
            "the prediction is wrong."
        ),
    ),
]
REFERENCE = [
    Question[WrongReference](
        f"Make a mistake of +2 g/L. Move the sample until the RMSE is at least twice what it is at {USUAL} g/L, "
        "the centre of the set.",
        is_answered=lambda result: result.mistake == 2 and result.error >= 2 * _at_the_centre(result).error,
        hint=f"Note the RMSE with a mistake of +2 at {USUAL} g/L. Then think of a lever: where does a push do most?",
        explanation=lambda result: (
            f"The same mistake gives {_at_the_centre(result).error:.3f} at the centre, and {result.error:.3f} here. A "
            "sample with a high T² has leverage, and tilts the whole model. Check the reference values of such "
            "samples first."
        ),
    )
]
