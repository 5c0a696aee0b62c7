"""Questions on Beer's law and on pretreatments."""

from fda_core.lessons.questions.question import Question
from fda_core.lessons.spectrum import (
    ANALYTE_BAND,
    INTERFERENTS,
    PRETREATMENTS,
    REMOVED,
    Standards,
    Treatment,
    treat,
)

BEER = [
    Question[Standards](
        f"Set the interferent to {INTERFERENTS[-1]} g/L, with no scatter. Which wavelength is now best for the "
        "analyte? Come within 25% of the least RMSE.",
        is_answered=lambda result: (
            (result.interferent, result.scatter) == (INTERFERENTS[-1], 0) and result.error < 1.25 * result.errors.min()
        ),
        hint="Set the interferent and the scatter first. Then look for a place where the analyte still absorbs, and "
        "the interferent hardly does.",
        explanation=lambda result: (
            f"The RMSE is {result.error:.2f} g/L here on the flank, and {result.errors[ANALYTE_BAND]:.2f} at the top "
            "of the band. Where no wavelength is free of interferents, you need several at once, as PLS uses."
        ),
    )
]
PRETREATMENT = [
    Question[Treatment](
        "Particles of different size multiply a spectrum. Choose that disturbance, and a pretreatment that removes it "
        "completely.",
        is_answered=lambda result: result.disturbance == "multiplier" and result.share_left < REMOVED,
        hint="Choose the multiplier. No subtraction can undo a multiplication: look for a pretreatment that divides.",
        explanation=lambda result: (
            f"{PRETREATMENTS[result.pretreatment].title} divides each scan by a measure of its own size, so the "
            f"multiplier cancels. The 2nd derivative only subtracts, and leaves "
            f"{treat('multiplier', 'd2').share_left:.0%} of it."
        ),
    ),
    Question[Treatment](
        "A pretreatment can also do harm. Find one that makes a disturbance more than ten times as bad.",
        is_answered=lambda result: result.share_left > 10,
        hint="Which disturbance changes fastest from one point to the next, and which pretreatment looks at just that?",
        explanation=lambda result: (
            f"The {result.disturbance} is {result.share_left:.0f} times as large beside the bands. A derivative takes "
            "differences between neighbours, which are small for a broad band and large for noise. A wider window "
            "calms it."
        ),
    ),
]
