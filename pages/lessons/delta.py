"""The Delta Test as an estimate of noise, and what scaling does."""

from fda_core.lessons.delta import COUNTS, SCALARS, estimate_noise, scale
from fda_core.lessons.papers.published import KARNA
from fda_core.lessons.plots import delta as plots
from fda_core.lessons.questions import delta as questions
from fda_core.ui.widgets.lesson import Choice, Part, Scene, Slider, lesson

DELTA = r"\delta = \frac{1}{2N} \sum_i \left( y_{NN(i)} - y_i \right)^2"
SOURCE = f"{KARNA}, section 2.3."


def estimating(noise: float, samples: int) -> Scene:
    result = estimate_noise(samples, noise)
    return Scene(plots.samples_plot(result), plots.convergence_plot(result), result)


def scaling(useless: int, scalar: int) -> Scene:
    result = scale(useless, scalar)
    return Scene(plots.scaling_plot(result), plots.scalars_plot(result), result)


lesson(
    noise=Part(
        "Noise",
        "A simulated curve with noise of known variance. The Delta Test, δ, compares each sample with its nearest "
        "neighbour. Add samples.",
        [
            Choice("noise", "Noise", {0.1: "Low", 0.25: "Medium", 0.5: "High"}, 0.25),
            Slider("samples", "Number of samples", COUNTS, 40),
        ],
        estimating,
        DELTA,
        "$NN(i)$ is the sample nearest to $i$ in $x$. Both carry noise, hence the 2.",
        SOURCE,
        questions.NOISE,
    ),
    scaling=Part(
        "Scaling",
        "Here y = sin 2πx₁ + x₂ + noise, and the other variables are useless. Turn them down, and compare with what "
        "the search finds.",
        [Slider("useless", "Useless variables", range(1, 9), 4), Slider("scalar", "Their scalar (%)", SCALARS, 100)],
        scaling,
        DELTA + r", \quad d_{ij}^2 = \sum_k a_k^2 (x_{ik} - x_{jk})^2",
        "The scalars $a_k$, from 0 to 1, set the distance $d$ and so decide who is nearest.",
        SOURCE,
        questions.SCALING,
    ),
)
