"""The Delta Test beside the true noise."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fda_core.lessons.delta import NoiseEstimate, Scaling
from fda_core.lessons.plots.common import bars, here, padded, segments
from fda_core.plots.style import BLUE, GREEN, GREY, ORANGE, axis, line, new_plot, points


def samples_plot(result: NoiseEstimate) -> go.Figure:
    """Each sample, joined to its nearest neighbour in x."""
    x = result.x
    y = result.y
    gap_before = np.diff(x, prepend=-np.inf)
    gap_after = np.diff(x, append=np.inf)
    nearest = np.arange(len(x)) + np.where(gap_before < gap_after, -1, 1)
    samples = np.column_stack([x, y])
    traces = [
        line(*result.truth, "true function (unknown to δ)", GREY, dash="dash"),
        line(*segments(samples, samples[nearest]), "nearest neighbours", ORANGE, width=1.5, hoverinfo="skip"),
        points(x, y, "samples", BLUE, size=5),
    ]
    return new_plot(traces, xaxis=axis("x", range=(-0.02, 1.02)), yaxis=axis("y", range=(-2.6, 2.6)))


def _deltas_plot(deltas: pd.Series, setting: int, levels: dict[str, float], title: str) -> go.Figure:
    settings = deltas.index.to_numpy()
    traces = [line(settings, deltas.to_numpy(), "δ", BLUE, width=2.5)]
    for (name, level), color in zip(levels.items(), (ORANGE, GREEN), strict=False):
        traces.append(line(settings[[0, -1]], [level, level], name, color, dash="dash"))
    vertical = axis("Variance", range=(0, 1.12 * max(deltas.max(), *levels.values())))
    horizontal = axis(title, range=padded(settings, share=0.04))
    return new_plot([*traces, here(setting, deltas[setting])], xaxis=horizontal, yaxis=vertical)


def convergence_plot(result: NoiseEstimate) -> go.Figure:
    return _deltas_plot(result.deltas, len(result.x), {"true noise": result.variance}, "Number of samples")


def scaling_plot(result: Scaling) -> go.Figure:
    levels = {"true noise": result.variance, "after the search": result.scaler.delta_}
    return _deltas_plot(result.deltas, result.scalar, levels, "Scalar of the useless variables (%)")


def scalars_plot(result: Scaling) -> go.Figure:
    scalars = result.scaler.scalars_
    numbers = np.arange(1, len(scalars) + 1)
    trace = bars([f"x<sub>{number}</sub>" for number in numbers], scalars, GREEN, digits=1)
    horizontal = axis("Variable: only the first two enter y")
    return new_plot([trace], xaxis=horizontal, yaxis=axis("Scalar that the search finds", range=(0, 1.1)))
