"""Gaussian kernels moving to the peaks, and why distances need the orthonormal map."""

from collections.abc import Mapping

from fda_core.lessons.kernels import COMPARED_SPECTRA, distances, kernel_step, moving_basis
from fda_core.lessons.papers.published import KARNA
from fda_core.lessons.plots import kernels as plots
from fda_core.lessons.questions import kernels as questions
from fda_core.ui.widgets.lesson import Choice, Control, Part, Scene, Slider, lesson

DATA = Choice("data", "Spectra", {"peaks": "Five peaks", "tecator": "Tecator"}, "peaks")


def step_controls(asked: Mapping[str, str]) -> list[Control]:
    steps = len(moving_basis(DATA.parse(asked.get("data"))).error_path_)
    return [DATA, Slider("step", "Step of the optimisation", range(steps), 0)]


def moving(data: str, step: int) -> Scene:
    result = kernel_step(data, step)
    return Scene(plots.step_plot(result), plots.descent_plot(result), result)


def measuring(weights: str, size: int) -> Scene:
    result = distances(size, weights == "orthonormal")
    return Scene(plots.functions_plot(result), plots.distances_plot(result), result)


lesson(
    moving=Part(
        "Moving kernels",
        "Each kernel's centre and width follow the fitting error downhill, to a local minimum. Drag the "
        "slider to watch.",
        step_controls,
        moving,
        r"\varphi_k(x) = e^{-(x - t_k)^2 / \sigma_k^2}, \qquad \min_{t,\, \sigma} \sum_j \| G \omega_j - y_j \|^2",
        r"$G$ holds the kernels $\varphi_k$, and $\omega_j$ the best weights for spectrum $y_j$.",
        f"{KARNA}, section 2.2.",
        questions.MOVING,
    ),
    distances=Part(
        "Distances",
        f"Every pair among {COMPARED_SPECTRA} Tecator spectra. Its stretch is the distance between the two sets of "
        "weights, over that between the two fitted curves.",
        [
            Choice("weights", "Weights", {"raw": "Raw", "orthonormal": "Orthonormal"}, "raw"),
            Slider("size", "Number of kernels", range(4, 17), 6),
        ],
        measuring,
        r"\| \hat f - \hat g \|^2 = (\alpha - \beta)^\top \Phi\, (\alpha - \beta) = \| U\alpha - U\beta \|^2",
        r"$\alpha$ and $\beta$ are raw weights, and $\Phi = U^\top U$ holds the overlaps $\int \varphi_i \varphi_j$.",
        f"{KARNA}, section 2.1.",
        questions.DISTANCES,
    ),
)
