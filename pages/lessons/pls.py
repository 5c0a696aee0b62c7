"""How many PLS components: the error in fitting, in cross-validation and on new samples."""

from fda_core.lessons.plots.pls import coefficients_plot, errors_plot
from fda_core.lessons.pls import COUNTS, MODELS, NEW_SAMPLES, SAMPLES, SUBSTANCES, fit_components
from fda_core.lessons.questions import pls as questions
from fda_core.ui.widgets.lesson import Choice, Part, Scene, Slider, lesson


def scene(count: int, method: str, samples: int) -> Scene:
    result = fit_components(count, method, samples)
    return Scene(coefficients_plot(result), errors_plot(result), result)


lesson(
    components=Part(
        "Components",
        f"One analyte is predicted in noisy mixtures of {SUBSTANCES} substances. Drag the slider from end to end. The "
        "star marks the least cross-validated error.",
        [
            Slider("count", "Number of components", COUNTS, 1),
            Choice("method", "Model", {name: name.upper() for name in MODELS}, "plsr"),
            Choice("samples", "Calibration samples", {count: str(count) for count in SAMPLES}, SAMPLES[0]),
        ],
        scene,
        r"\text{PLS: } \max_{\| w \| = 1} \operatorname{cov}(Xw,\, y), \qquad"
        r"\text{PCR: } \max_{\| w \| = 1} \operatorname{var}(Xw)",
        "Each component takes its weights $w$ from what the earlier ones left of the spectra $X$.",
        f"simulated, so that every model can be tried on {NEW_SAMPLES:,} new samples.",
        questions.QUESTIONS,
    ),
)
