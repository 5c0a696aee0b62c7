"""Principal components: the direction of most variance, how many are needed, and what they mean in real spectra."""

from fda_core.lessons import components
from fda_core.lessons.plots import components as plots
from fda_core.lessons.questions import components as questions
from fda_core.ui.widgets.lesson import Choice, Part, Scene, Slider, lesson

SOURCE = "simulated, so that the substances are known."


def turning(angle: int) -> Scene:
    result = components.turn_line(angle)
    return Scene(plots.cloud_plot(result), plots.variance_plot(result), result)


def rebuilding(count: int, substances: int) -> Scene:
    result = components.rebuild(count, substances)
    return Scene(plots.residuals_plot(result), plots.scree_plot(result), result)


def meaning(component: int, pretreatment: str) -> Scene:
    result = components.meat_component(component, pretreatment)
    return Scene(plots.loading_plot(result), plots.fat_plot(result), result)


lesson(
    direction=Part(
        "A direction",
        f"{components.MIXTURES} mixtures are read at two wavelengths, so each is a point. Turn the line until one "
        "number, the score, says as much as it can about them.",
        [Slider("angle", "Angle of the line (°)", components.ANGLES, 0)],
        turning,
        r"t_i = (x_i - \bar x) \cdot p, \qquad \max_{\| p \| = 1} \operatorname{var}(t)",
        r"The loading $p$ is the line's direction, and $t_i$ is the score of sample $x_i$.",
        SOURCE,
        questions.DIRECTION,
    ),
    rebuilding=Part(
        "How many?",
        "Whole spectra are rebuilt from their mean and a few components. Add components until only noise is left.",
        [
            Slider("count", "Number of components", components.COUNTS, 1),
            Choice("substances", "Substances", {count: str(count) for count in components.SUBSTANCES}, 4),
        ],
        rebuilding,
        r"x_i = \bar x + t_{i1}\, p_1 + \dots + t_{ik}\, p_k + e_i",
        r"Each spectrum is the mean, plus $k$ loadings $p$ times its scores $t$, plus a residual $e$.",
        SOURCE,
        questions.REBUILDING,
    ),
    meaning=Part(
        "Real spectra",
        "Tecator's meat spectra. The loading says which wavelengths a component is made of, and the scores how much "
        "of it each sample has.",
        [
            Slider("component", "Component", components.TECATOR_COMPONENTS, 1),
            Choice("pretreatment", "Pretreatment", {"none": "None", "snv": "SNV", "d2": "2nd derivative"}, "none"),
        ],
        meaning,
        r"\text{explained}_k = \frac{\operatorname{var}(t_k)}{\sum_j \operatorname{var}(x_j)}",
        r"The variance of the scores $t_k$, over that of all wavelengths $x_j$. The fat plays no part.",
        "the Tecator data (Tecator AB; Borggaard and Thodberg, 1992).",
        questions.MEANING,
    ),
)
