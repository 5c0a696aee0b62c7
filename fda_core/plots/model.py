"""The inside of a model: its error against the number of components, and its weights."""

from __future__ import annotations  # or the hints would load `go.Figure`, which is slow

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from fda_core._base.arrays import Band, Floats
from fda_core._base.display import Display
from fda_core.plots.style import VERMILION, axis, line, method_color, new_plot, points, rule
from fda_core.plots.thinning import curve, spectral_plot


def components_plot(errors: Floats, used: int, method: str, display: Display) -> go.Figure:
    """The tuning error of PCR or PLSR against its number of components."""
    traces = [
        line(np.arange(1, len(errors) + 1), errors, color=method_color(method), mode="lines+markers"),
        points([used], [errors[used - 1]], f"used: {used}", VERMILION, 14, marker={"symbol": "star"}),
    ]
    vertical = axis(display.heading("Tuning RMSE"), rangemode="tozero")
    return new_plot(traces, height=280, xaxis=axis("Components"), yaxis=vertical, showlegend=True)


def weights_plot(
    wavelengths: Floats,
    weights: Floats,
    unit: str | None,
    method: str,
    true_bands: Sequence[Band] = (),
    name: str = "regression vector",
) -> go.Figure:
    trace = curve(wavelengths, weights, name, method_color(method), 1.5)
    layout = {"height": 280, "yaxis": axis("Coefficient"), "shapes": [rule(y=0)]}
    return spectral_plot([trace], wavelengths, unit, true_bands, **layout)
