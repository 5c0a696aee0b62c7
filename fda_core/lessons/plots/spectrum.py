"""Beer's law at one wavelength, and scans before and after a pretreatment."""

import numpy as np
import plotly.graph_objects as go

from fda_core.lessons.mixtures import WAVELENGTHS, pure_spectra
from fda_core.lessons.plots.common import padded
from fda_core.lessons.spectrum import (
    ANALYTE_BAND,
    INTERFERENT_BAND,
    PRETREATMENTS,
    STANDARDS,
    Scans,
    Standards,
    Treatment,
)
from fda_core.plots.style import BLUE, GREEN, GREY, ORANGE, VERMILION, axis, line, new_plot, points, rule, spectral_axis
from fda_core.plots.thinning import curve

ABSORBANCES = (-0.05, 1.35)  # one range for every setting, so that the axes hold still


def standards_plot(result: Standards) -> go.Figure:
    """The standards' spectra, above the bands that they are made of."""
    analyte, interferent = pure_spectra(ANALYTE_BAND, INTERFERENT_BAND)
    traces = [
        curve(WAVELENGTHS, result.spectra, "standards", BLUE, width=1),
        line(WAVELENGTHS, analyte, "analyte", GREEN, yaxis="y2"),
        line(
            WAVELENGTHS, interferent, "interferent", ORANGE, yaxis="y2", dash="solid" if result.interferent else "dot"
        ),
    ]
    return new_plot(
        traces,
        xaxis=spectral_axis("nm", anchor="y2", range=(1480, 1920)),
        yaxis=axis("Absorbance", domain=(0.25, 1), range=ABSORBANCES),
        yaxis2=axis("Pure", domain=(0, 0.2), showticklabels=False, showgrid=False),
        shapes=[rule(x=result.wavelength, color=VERMILION)],
    )


def calibration_line_plot(result: Standards) -> go.Figure:
    ends = np.array([0, STANDARDS[-1] + 0.5])
    straight = np.polyval(np.polyfit(STANDARDS, result.absorbances, 1), ends)
    traces = [
        points(STANDARDS, result.absorbances, "standards", BLUE, size=9),
        line(ends, straight, "best straight line", GREY, dash="dash"),
    ]
    vertical = axis(f"Absorbance at {result.wavelength} nm", range=padded([0], result.absorbances, share=0.1))
    return new_plot(traces, xaxis=axis("Analyte (g/L)", range=ends), yaxis=vertical)


def treatment_plots(result: Treatment) -> tuple[go.Figure, go.Figure]:
    """The scans as measured, and after the pretreatment."""

    def plot(scans: Scans, title: str) -> go.Figure:
        traces = [
            curve(result.wavelengths, values, f"{len(values)} scans of sample {name}", color, width=1.3)
            for values, name, color in zip(scans.disturbed, "AB", (BLUE, ORANGE), strict=True)
        ]
        return new_plot(traces, xaxis=spectral_axis("nm"), yaxis=axis(title))

    after = f"After {PRETREATMENTS[result.pretreatment].title}"
    return plot(result.before, "Absorbance, as measured"), plot(result.after, after)
