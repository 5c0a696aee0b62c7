"""Spectra as functions: too few and too many B-splines, and the leave-one-out minimum."""

from fda_core.lessons.papers.published import ROSSI
from fda_core.lessons.plots.splines import errors_plot, fit_plot
from fda_core.lessons.questions import smoothing as questions
from fda_core.lessons.smoothing import NOISES, SIZES, SPECTRA, smooth
from fda_core.ui.widgets.lesson import Choice, Part, Scene, Slider, lesson


def scene(size: int, order: int, noise: float) -> Scene:
    result = smooth(size, order, noise)
    return Scene(fit_plot(result), errors_plot(result), result)


lesson(
    splines=Part(
        "B-splines",
        "A spectrum is fitted by a weighted sum of bumps. Left, one simulated spectrum; right, the mean errors of "
        f"{SPECTRA} such spectra. Drag the slider from end to end.",
        [
            Slider("size", "Number of B-splines", SIZES, 9),
            Choice("order", "Pieces", {2: "Straight", 3: "Quadratic", 4: "Cubic"}, 4),
            Choice("noise", "Noise", dict(zip(NOISES, ("Low", "Medium", "High"), strict=True)), 0.05),
        ],
        scene,
        r"E_\text{LOO} = \frac{1}{nm} \sum_{i,j} \left( \frac{s_i(w_j) - \hat s_i(w_j)}{1 - h_{jj}} \right)^2",
        r"$n$ spectra $s$ with fits $\hat s$, at $m$ wavelengths $w$; $h_{jj}$ is a point's pull on its own fit.",
        f"{ROSSI}, sections 3.1 and 3.3.",
        questions.QUESTIONS,
    ),
)
