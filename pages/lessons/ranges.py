"""Why a coefficient has a wavelength range: a row of R and epsilon, against a principal component."""

from fda_core.lessons.papers.published import ROSSI
from fda_core.lessons.plots.splines import reach_plot
from fda_core.lessons.questions import ranges as questions
from fda_core.lessons.ranges import COMPONENTS, ranges, tecator_splines
from fda_core.plots.style import BLUE, method_color
from fda_core.ui.widgets.lesson import Choice, Part, Scene, Slider, lesson


def scene(coefficient: int, epsilon: float, component: int) -> Scene:
    result = ranges(coefficient, component, epsilon)
    left, right = reach_plot(result.coefficient, BLUE), reach_plot(result.component, method_color("pcr"))
    return Scene(left, right, result)


size = tecator_splines().size_
lesson(
    ranges=Part(
        "Ranges",
        "A B-spline coefficient and a principal component are both weighted sums of the spectrum. These are their "
        "weights, for Tecator's meat spectra.",
        [
            Slider("coefficient", "B-spline coefficient", range(1, size + 1), size // 2),
            Choice("epsilon", "Threshold ε", {value: f"{value:g}" for value in (0.001, 0.01, 0.05, 0.1)}, 0.05),
            Slider("component", "Principal component", range(1, COMPONENTS + 1), 2),
        ],
        scene,
        r"c_l = \sum_j R_{lj}\, s(w_j), \qquad |R_{lj}| \ge \varepsilon \max_k |R_{lk}|",
        r"The range of $c_l$ runs from the first to the last wavelength $w_j$ that passes this test.",
        f"{ROSSI}, section 3.2.",
        questions.QUESTIONS,
    ),
)
