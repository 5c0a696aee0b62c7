"""Questions on the reruns of the papers. Each is answered by choosing data and running the protocol."""

from fda_core._base.display import number
from fda_core.lessons.papers.headline import COEFFICIENTS, WAVELENGTHS, Headline
from fda_core.lessons.papers.protocol import DEFAULT
from fda_core.lessons.papers.splines import SplineRerun
from fda_core.lessons.questions.question import Question


def _compression(result: Headline) -> float:
    """Return how many wavelengths there are for each coefficient."""
    candidates = result.table["candidates"]
    return float(candidates[WAVELENGTHS] / candidates[COEFFICIENTS])


SPLINES = [
    Question[SplineRerun](
        "When is PLSR hard to beat? Run the protocol on data where its NMSE is less than twice that of our default.",
        is_answered=lambda result: bool(result.table["nmse"]["PLSR"] < 2 * result.table["nmse"][DEFAULT]),
        hint="A network gains where the target bends with the spectra. Which data follows Beer's law?",
        explanation=lambda result: (
            f"PLSR has {number(result.table['nmse']['PLSR'])}, and our default "
            f"{number(result.table['nmse'][DEFAULT])}. Where the target is nearly linear in the spectra, a network "
            "has little to add."
        ),
    )
]
HEADLINE = [
    Question[Headline](
        "Run the protocol on data where B-splines leave the search under a tenth as many candidates.",
        is_answered=lambda result: _compression(result) > 10,
        hint="The bands decide how many B-splines are needed. Which data has many points on each band?",
        explanation=lambda result: (
            f"There are {_compression(result):.0f} wavelengths for each coefficient. More points on the same bands add "
            "candidates for the search, but few B-splines."
        ),
    )
]
