"""B-splines: how many, and which wavelengths each coefficient reads."""

import numpy as np
import plotly.graph_objects as go

from fda_core.lessons.plots.common import LOG_TICKS, here, padded, star
from fda_core.lessons.ranges import Reach
from fda_core.lessons.smoothing import Smoothing
from fda_core.plots.style import BLUE, GREEN, GREY, ORANGE, axis, line, new_plot, points, rule, shaded, spectral_axis
from fda_core.plots.thinning import curve


def fit_plot(result: Smoothing) -> go.Figure:
    """The noisy spectrum with its fit, above the B-splines themselves."""
    wavelengths = result.basis.wavelengths_
    functions = result.basis.functions_
    traces = [
        points(wavelengths, result.measured, "measured", GREY, size=4),
        line(wavelengths, result.truth, "true", ORANGE, width=2, dash="dash"),
        line(wavelengths, result.fitted, "fit", BLUE, width=2.5),
        curve(wavelengths, functions, "B-splines", GREEN, width=1, yaxis="y2", hoverinfo="skip"),
    ]
    return new_plot(
        traces,
        xaxis=spectral_axis("nm", anchor="y2", range=wavelengths[[0, -1]]),
        yaxis=axis("Absorbance", domain=(0.2, 1), range=padded(result.measured, share=0.1)),
        yaxis2={"domain": (0, 0.16), "range": (0, 1), "visible": False},
    )


def errors_plot(result: Smoothing) -> go.Figure:
    sizes = result.errors.index.to_numpy()
    left_out = result.errors["leave_one_out"]
    size = result.basis.size_
    best = result.best_size
    traces = [
        line(sizes, left_out.to_numpy(), "leave-one-out", BLUE, width=2.5),
        line(sizes, result.errors["fitting"].to_numpy(), "fitting", GREY),
        star(best, left_out[best], "minimum"),
        here(size, left_out[size]),
    ]
    vertical = axis("Mean squared error", range=padded(np.log10(result.errors)), **LOG_TICKS)
    return new_plot(traces, xaxis=axis("Number of B-splines", range=padded(sizes, share=0.03)), yaxis=vertical)


def reach_plot(reach: Reach, color: str) -> go.Figure:
    """The weights, the threshold on either side of zero, and the range that follows."""
    shapes = shaded([reach.band], f"its range: {reach.points} wavelengths", color, opacity=0.16)
    shapes += [rule(y=reach.epsilon) | {"name": "±ε", "showlegend": True}, rule(y=-reach.epsilon)]
    return new_plot(
        [line(reach.wavelengths, reach.weights, reach.name, color, width=2.5)],
        xaxis=spectral_axis("nm", range=padded(reach.wavelengths, share=0.01)),
        yaxis=axis("Weight ÷ largest weight", range=(-1.05, 1.05)),
        shapes=shapes,
    )
