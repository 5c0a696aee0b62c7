"""Mutual information against correlation, two variables that matter only together, and the search."""

from fda_core.lessons.information import NOISES, SAMPLES, SHAPES, dependence, interaction, search_steps
from fda_core.lessons.papers.published import ROSSI
from fda_core.lessons.plots import information as plots
from fda_core.lessons.questions import information as questions
from fda_core.ui.widgets.lesson import Choice, Part, Scene, Slider, lesson

NOISE = Slider("noise", "Noise (% of the signal)", NOISES, 25)
ESTIMATOR = "Estimator of Kraskov, Stögbauer and Grassberger (2004), with k = 6."


def shapes(shape: str, noise: int) -> Scene:
    result = dependence(shape, noise)
    return Scene(plots.shape_plot(result), plots.measures_plot(result), result)


def pair(noise: int) -> Scene:
    result = interaction(noise)
    return Scene(plots.pair_plot(result), plots.together_plot(result), result)


def search(step: int) -> Scene:
    result = search_steps()[step - 1]
    return Scene(plots.moves_plot(result), plots.path_plot(result), result)


lesson(
    shapes=Part(
        "Shapes",
        f"{SAMPLES} simulated samples. Mutual information is how much knowing x reduces the uncertainty about y.",
        [Choice("shape", "Dependence", {shape: shape.title() for shape in SHAPES}, "parabola"), NOISE],
        shapes,
        r"I = \iint p(x, y) \ln \frac{p(x, y)}{p(x)\, p(y)} \, dx \, dy",
        r"For normal variables, a correlation $r$ implies $I = -\tfrac12 \ln(1 - r^2)$.",
        ESTIMATOR,
        questions.SHAPES,
    ),
    together=Part(
        "Only together",
        "The signal in y is +1 where x₁ and x₂ have the same sign, and −1 elsewhere. Neither variable tells which.",
        [NOISE],
        pair,
        r"I(x_1; y) = I(x_2; y) = 0, \qquad I(x_1, x_2; y) > 0",
        r"The exact values for $y = \operatorname{sign}(x_1 x_2) + \text{noise}$. Estimates scatter around them.",
        ESTIMATOR,
        questions.TOGETHER,
    ),
    search=Part(
        "The search",
        "Here y = a + b. The decoy is a noisy copy of that sum, and three variables are pure noise. Step through.",
        lambda _: [Slider("step", "Step", range(1, len(search_steps()) + 1), 1)],
        search,
        r"\text{add } \operatorname*{argmax}_{x \notin S \cup D} I(S \cup x;\, y), \quad"
        r"\text{drop } x \text{ if } I(S \setminus x;\, y) > I(S;\, y)",
        "$S$ is held; $D$ was dropped, and cannot return. Noise lowers the estimate of $I$, but not its true value.",
        f"{ROSSI}, section 4.1.",
        questions.SEARCH,
    ),
)
