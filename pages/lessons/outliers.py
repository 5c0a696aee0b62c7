"""Outliers and the domain: what T² and Q see in a new sample, and a wrong reference value."""

from fda_core.lessons import outliers
from fda_core.lessons.plots import outliers as plots
from fda_core.lessons.questions import outliers as questions
from fda_core.ui.widgets.lesson import Choice, Part, Scene, Slider, lesson

LOW, HIGH = outliers.CALIBRATED
SOURCE = f"simulated mixtures of three substances. About {outliers.LEVEL:.0%} of ordinary samples lie below each limit."


def judging(analyte: int, impurity: int, place: str) -> Scene:
    result = outliers.new_sample(analyte, impurity, place)
    return Scene(plots.spectrum_plot(result), plots.distances_plot(result), result)


def mistaking(added: int, mistake: int) -> Scene:
    result = outliers.wrong_reference(added, mistake)
    return Scene(plots.leverage_plot(result), plots.harm_plot(result), result)


lesson(
    new=Part(
        "A new sample",
        f"A model was calibrated on {LOW} to {HIGH} g/L of analyte. Its domain is the spectra that resemble those. "
        "Give it more analyte, or an impurity that it has never seen.",
        [
            Slider("analyte", "Analyte (g/L)", outliers.CONCENTRATIONS, outliers.USUAL),
            Slider("impurity", "Impurity (mAU)", outliers.IMPURITIES, 0),
            Choice("place", "The impurity's band", {"under": "On the analyte's", "apart": "Apart"}, "under"),
        ],
        judging,
        r"T^2 = \sum_k \frac{t_k^2}{\operatorname{var}(t_k)}, \qquad Q = \sum_j e_j^2",
        "$t_k$ are the sample's scores on the principal components, and $e_j$ is what they leave.",
        SOURCE,
        questions.NEW_SAMPLE,
    ),
    reference=Part(
        "A wrong reference",
        f"One sample is added to a calibration set of {outliers.FEW_SAMPLES}, with {LOW} to {HIGH} g/L of analyte. Its "
        "spectrum is sound, but the laboratory's value for it may be wrong.",
        [
            Slider("added", "Its true analyte (g/L)", outliers.ODD_CONCENTRATIONS, outliers.USUAL),
            Slider("mistake", "Mistake in its reference value (g/L)", outliers.MISTAKES, 3),
        ],
        mistaking,
        r"r_i = y_i - \hat y_{(i)}, \qquad h_i = \frac{1}{n} + \frac{T_i^2}{n - 1}",
        r"$\hat y_{(i)}$ is predicted with sample $i$ held out. Its leverage $h_i$ is its pull on the fit.",
        SOURCE,
        questions.REFERENCE,
    ),
)
