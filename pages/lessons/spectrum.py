"""What a spectrum is made of: Beer's law, scatter, and what each pretreatment removes."""

from fda_core.lessons import spectrum
from fda_core.lessons.plots import spectrum as plots
from fda_core.lessons.questions import spectrum as questions
from fda_core.ui.widgets.lesson import Choice, Part, Scene, Slider, lesson

SOURCE = "simulated, so that each cause can be switched on alone."


def reading(wavelength: int, interferent: int, scatter: int) -> Scene:
    result = spectrum.read_standards(wavelength, interferent, scatter)
    return Scene(plots.standards_plot(result), plots.calibration_line_plot(result), result)


def treating(disturbance: str, pretreatment: str) -> Scene:
    result = spectrum.treat(disturbance, pretreatment)
    return Scene(*plots.treatment_plots(result), result)


lesson(
    beer=Part(
        "Beer's law",
        f"{len(spectrum.STANDARDS)} standards of one analyte are read at one wavelength. Add varying amounts of a "
        "second substance, or scatter, and watch the points leave the line.",
        [
            Slider("wavelength", "Wavelength (nm)", spectrum.READINGS, spectrum.ANALYTE_BAND),
            Slider("interferent", "Interferent, up to (g/L)", spectrum.INTERFERENTS, 0),
            Slider("scatter", "Scatter (%)", spectrum.SCATTERS, 0),
        ],
        reading,
        r"A(w) = \ell \sum_k \varepsilon_k(w)\, c_k",
        r"Substance $k$ has the concentration $c_k$ and the pure spectrum $\varepsilon_k$; $\ell$ is the path length.",
        SOURCE,
        questions.BEER,
    ),
    pretreatment=Part(
        "Pretreatment",
        "Two samples are each scanned several times. A good pretreatment makes the scans of one sample agree, and "
        "keeps the two samples apart.",
        [
            Choice("disturbance", "Disturbance", {name: name.title() for name in spectrum.DISTURBANCES}, "offset"),
            Choice(
                "pretreatment",
                "Pretreatment",
                {name: each.title.replace("derivative", "deriv.") for name, each in spectrum.PRETREATMENTS.items()},
                "snv",
            ),
        ],
        treating,
        r"x(w) = m\, A(w) + a + b\, w + e(w)",
        "A scan $x$ is the true spectrum $A$ with a multiplier $m$, an offset $a$, a slope $b$ and noise $e$.",
        SOURCE,
        questions.PRETREATMENT,
    ),
)
