"""A new sample against the limits of T² and Q, and the harm that a wrong reference value does."""

import plotly.graph_objects as go

from fda_core.lessons.mixtures import WAVELENGTHS
from fda_core.lessons.outliers import CALIBRATED, MISTAKES, NewSample, WrongReference, calibration_set
from fda_core.lessons.plots.common import here, padded
from fda_core.plots.style import BLUE, GREY, VERMILION, axis, line, new_plot, points, rule, spectral_axis
from fda_core.plots.thinning import curve

SPECTRA_DRAWN = 20
DECADES = {"type": "log", "dtick": 1, "tickformat": "~g"}


def spectrum_plot(result: NewSample) -> go.Figure:
    """The new spectrum among those of the calibration set, above what the components leave of it."""
    traces = [
        curve(WAVELENGTHS, calibration_set().spectra[:SPECTRA_DRAWN], "calibration set", GREY, width=1, opacity=0.5),
        line(WAVELENGTHS, result.spectrum, "new sample", VERMILION, width=2.5),
        line(WAVELENGTHS, result.residual, "its residual, which gives Q", BLUE, width=1.5, yaxis="y2"),
    ]
    return new_plot(
        traces,
        xaxis=spectral_axis("nm", anchor="y2"),
        yaxis=axis("Absorbance", domain=(0.36, 1), range=padded([0, 1], result.spectrum)),
        yaxis2=axis("Residual", domain=(0, 0.3), range=(-0.05, 0.11)),
    )


def distances_plot(result: NewSample) -> go.Figure:
    known = calibration_set()
    t2, q = (known.distances / known.limits).T
    return new_plot(
        [points(t2, q, "calibration set", GREY, size=6, opacity=0.7), here(result.t2, result.q, "new sample")],
        xaxis=axis("T² ÷ its limit", range=(-2.5, 1.2), **DECADES),
        yaxis=axis("Q ÷ its limit", range=(-0.5, 1.7), **DECADES),
        shapes=[rule(x=1) | {"name": "limits", "showlegend": True}, rule(y=1)],
    )


def leverage_plot(result: WrongReference) -> go.Figure:
    traces = [
        points(result.t2, result.residuals, "calibration set", GREY, opacity=0.7),
        here(result.t2[-1], result.residuals[-1], "added sample"),
    ]
    return new_plot(
        traces,
        xaxis=axis("T² ÷ its limit", range=(0, 1.8)),
        yaxis=axis("Held-out residual (g/L)", range=padded(MISTAKES, share=0.1)),
        shapes=[rule(x=1) | {"name": "limit", "showlegend": True}],
    )


def harm_plot(result: WrongReference) -> go.Figure:
    """The errors that the model then makes on ordinary new samples."""
    misses = result.new_predicted - result.new_reference
    return new_plot(
        [points(result.new_reference, misses, "new samples", BLUE, size=6, opacity=0.7)],
        xaxis=axis("True analyte (g/L)", range=padded(CALIBRATED)),
        yaxis=axis("Error of prediction (g/L)", range=padded([-0.8, 0.8], misses)),
        shapes=[rule(y=0)],
        showlegend=True,
    )
