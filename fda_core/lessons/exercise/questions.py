"""What the exercise asks. Every student gets the same questions, so their wording tells nothing of the answers."""

from typing import NamedTuple

from fda_core.lessons.exercise.student_data import DAYS, LAB_ERROR, SAMPLES
from fda_core.lessons.exercise.traps import TARGET, UNIT

BRIEF = (
    f"A lab scanned {SAMPLES} mixtures over {DAYS} days, and measured the {TARGET} in each. It wants a calibration, "
    "and an error that it can rely on. The data is simulated, and one thing is wrong with it."
)
WHERE_TO_LOOK = (
    "Is any spectrum far beyond the limits? On Explore, a few pass them narrowly by chance.",
    "Is any sample poorly predicted, though its spectrum is ordinary? See the tab Target on Explore.",
    "Do the days, or the two sets of the split, have the same mean spectrum? See the tab Classes on Explore.",
    "Does RMSEP agree with RMSECV? Both are on Compare.",
    "Would the error hold on a new day? Name the batches on Data, and compare again.",
)


class Question(NamedTuple):
    """`name` is what its answer is kept under, and `screen` is where to start looking."""

    name: str
    title: str
    text: str
    screen: str


QUESTIONS = (
    Question(
        "first",
        "A first model",
        "Compare the methods before you change anything. What are PLSR's RMSECV and RMSEP, and how many components "
        "does it take?",
        "compare",
    ),
    Question(
        "fault",
        "The fault",
        "What is wrong with the data, and where: in which samples, wavelengths or days? Say how you saw it, and what "
        "else you checked.",
        "explore",
    ),
    Question(
        "remedy",
        "The remedy",
        "Deal with the fault, on Explore or Data, and compare again. What did you do, and what are PLSR's errors now?",
        "data",
    ),
    Question(
        "bands",
        "The bands",
        f"Three peaks decide the {TARGET}. Run the selection. At which wavelengths are they, and how sure are you "
        "of each?",
        "selection",
    ),
    Question(
        "promise",
        "Your promise",
        "Which model would you keep, and what error would you promise for next week's samples? Why that figure?",
        "compare",
    ),
    Question(
        "floor",
        "The limit",
        f"The lab's own error is {LAB_ERROR:g} {UNIT} (SD). What share of your model's squared RMSECV is that? Could "
        f"any model reach an RMSECV of {LAB_ERROR / 2:g}?",
        "compare",
    ),
)


def numbered_title(question: Question) -> str:
    return f"{QUESTIONS.index(question) + 1}. {question.title}"
