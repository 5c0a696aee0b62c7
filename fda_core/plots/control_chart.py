"""A calibration in routine use: its control chart, and its errors beside those of its successor."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fda_core._base.display import Display
from fda_core.plots.style import BLUE, GREY, ORANGE, VERMILION, axis, label, line, new_plot, points, rule, with_note
from fda_core.plots.thinning import MARKERS, keep_extremes, markers_note
from fda_core.routine.control_chart.chart import ControlChart
from fda_core.routine.order import RUN_ORDER
from fda_core.samples.group_rules import BY_ID


def control_plot(chart: ControlChart) -> go.Figure:
    table = chart.table
    when = table["when"]
    differences = table["difference"]
    texts = np.array([label(f"{sample}: {signal}" if signal else sample) for sample, signal in table["signal"].items()])

    def marks(rows: Any, name: str, color: str, size: int, symbol: str) -> dict[str, Any]:
        hover = "%{text}<br>%{x}, %{y:.3g}<extra></extra>"
        style = {"symbol": symbol, "line": {"width": 2 if symbol.endswith("open") else 0}}
        return points(
            when[rows], differences[rows], name, color, size, marker=style, text=texts[rows], hovertemplate=hover
        )

    limits = [("warning limit", chart.warning, ORANGE), ("action limit", chart.action, VERMILION)]
    traces = [
        line(when, differences, color=GREY, width=1, hoverinfo="skip"),
        marks(np.ones(len(table), dtype=bool), "", BLUE, 7, "circle"),
        marks((table["signal"] != "").to_numpy(), "breaks a rule", VERMILION, 10, "diamond"),
        marks(table["spectral_outlier"].to_numpy(), "spectral outlier", GREY, 14, "circle-open"),
        *(line([None], [None], name, color, 1, dash="dash") for name, _, color in limits),  # for the legend
    ]
    shapes = [rule(y=0), *(rule(y=sign * size, color=color) for _, size, color in limits for sign in (1, -1))]
    title = "Predicted − first runs" if chart.is_stable else "Predicted − reference"
    horizontal = axis({RUN_ORDER: "Run", BY_ID: "Date"}.get(chart.order, str(chart.order)))
    vertical = axis(chart.display.heading(title))
    return new_plot(traces, height=340, xaxis=horizontal, yaxis=vertical, shapes=shapes, showlegend=True)


def old_and_new_plot(predictions: pd.DataFrame, display: Display) -> go.Figure:
    """Both calibrations' errors against the reference, from one target's rows of `SideBySide.predictions`."""
    reference = predictions["reference"].to_numpy()
    errors = {age: predictions[age].to_numpy() - reference for age in ("old", "new")}
    rows = keep_extremes([np.abs(each) for each in errors.values()], reference, MARKERS)
    texts = [label(f"{row.sample}, {row.samples}") for row in predictions.iloc[rows].itertuples()]
    styles = {"old": (ORANGE, "circle-open"), "new": (BLUE, "circle")}
    hover = "%{text}<br>%{x:.4g}, %{y:.3g}<extra></extra>"
    traces = [
        points(
            reference[rows], errors[age][rows], age, color, marker={"symbol": symbol}, text=texts, hovertemplate=hover
        )
        for age, (color, symbol) in styles.items()
    ]
    vertical = axis(display.heading("Predicted − reference"))
    plot = new_plot(traces, xaxis=axis(f"Reference {display.label}"), yaxis=vertical, shapes=[rule(y=0)])
    return with_note(plot, markers_note(len(rows), len(reference)))
