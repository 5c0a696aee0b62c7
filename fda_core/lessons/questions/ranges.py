"""Questions on the wavelengths behind a coefficient."""

from fda_core.lessons.questions.question import Question
from fda_core.lessons.ranges import Ranges

FAT_BAND = 930  # nm


def _reads_fat_alone(result: Ranges) -> bool:
    low, high = result.coefficient.band
    return low <= FAT_BAND <= high and high - low < 30


QUESTIONS = [
    Question[Ranges](
        f"Fat absorbs near {FAT_BAND} nm. Make a coefficient's range hold that wavelength, and be under 30 nm wide.",
        is_answered=_reads_fat_alone,
        hint="The coefficient moves the range along the axis, and ε sets its width.",
        explanation=lambda result: (
            f"It reads {result.coefficient.band[0]:.0f} to {result.coefficient.band[1]:.0f} nm, so a model that "
            f"selects it points to the band of fat. By the same rule, {result.component.name} reads "
            f"{result.component.points} wavelengths, and points nowhere."
        ),
    ),
    Question[Ranges](
        "How much does a range depend on the threshold? Make one coefficient read more than 40 wavelengths.",
        is_answered=lambda result: result.coefficient.points > 40,
        hint="A weight counts if it passes ε. Stay away from the ends of the axis, which cut a range short.",
        explanation=lambda result: (
            f"At ε = {result.coefficient.epsilon:g} it reads {result.coefficient.points}, though its weights have not "
            "changed. They die away without reaching zero, so always give ε together with a range."
        ),
    ),
]
