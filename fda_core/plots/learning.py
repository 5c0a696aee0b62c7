"""The error against the number of samples."""

from typing import Any

import plotly.graph_objects as go

from fda_core._base.display import Display
from fda_core.comparison.learning import LearningCurve
from fda_core.plots.style import BLUE, VERMILION, axis, line, new_plot


def learning_curve_plot(curve: LearningCurve, target: Display) -> go.Figure:
    """The measured curve with its intervals, and the forecast for twice the samples."""
    study, table = curve.study, curve.table
    name = study.task.error
    samples, figure = curve.samples, table[name].to_numpy()
    bars = {"array": table[f"{name}_high"] - figure, "arrayminus": figure - table[f"{name}_low"], "color": BLUE}
    traces = [line(samples, figure, "measured, with 95% interval", mode="lines+markers", error_y=bars)]
    if curve.beats_guessing:
        look: dict[str, Any] = {
            "mode": "lines+markers",
            "dash": "dash",
            "marker": {"symbol": "circle-open", "size": [0, 10]},
        }
        ahead = [samples[-1], 2 * samples[-1]], [figure[-1], table.attrs["doubled"][name]]
        traces.append(line(*ahead, "forecast", VERMILION, **look))
    where = f" in a new {study.batching.noun}" if study.batching else ""
    if study.plan.as_classes:
        vertical = axis(f"Balanced accuracy{where}", tickformat=".0%")
    else:
        vertical = axis(target.heading(f"RMSE{where}" if where else "RMSECV"), rangemode="tozero")
    return new_plot(traces, height=290, xaxis=axis("Samples in each fit", rangemode="tozero"), yaxis=vertical)
