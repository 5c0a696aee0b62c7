"""The comparison's diagnostics."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fda_core._base.arrays import Ints
from fda_core._base.display import Display
from fda_core.comparison.comparison import Comparison
from fda_core.comparison.outliers import Outliers, Residuals
from fda_core.methods import method_title
from fda_core.plots.coloring import colored_parts, value_text
from fda_core.plots.style import (
    BLUE,
    GREY,
    VERMILION,
    axis,
    label,
    line,
    method_color,
    new_plot,
    points,
    rule,
    with_note,
)
from fda_core.plots.thinning import MARKERS, keep_extremes, markers_note

RATIO_TICKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.85, 1, 1.2, 1.5, 2, 3, 5, 10, 20, 50)
SET_GAP = 0.36  # between a method's two marks, in rows
NAMED = 12  # with more flagged samples than this, their names would hide the plot


def _ratio_mark(figures: pd.Series, prefix: str, name: str, symbol: str, place: float) -> dict[str, Any]:
    value, low, high = figures[[f"{prefix}_ratio", f"{prefix}_ratio_low", f"{prefix}_ratio_high"]]
    color = method_color(str(figures.name))
    bar = {"array": [high - value], "arrayminus": [value - low], "color": color, "width": 0, "thickness": 1.5}
    text = f"{name}: {value:.2f} ({low:.2f} to {high:.2f})"
    return points([value], [place], "", color, 9, marker={"symbol": symbol}, error_x=bar, text=text, hoverinfo="text")


def ratio_plot(comparison: Comparison) -> go.Figure:
    """Each method's error over PLSR's, with its 95% interval, in cross-validation and on the validation set."""
    table = comparison.table.loc[comparison.ranking]
    part = comparison.study.main_part
    sets = [(part, comparison.set_titles[part].lower(), "circle")]
    if len(comparison.study.rows.test):
        sets.append(("test", "validation set", "diamond-open"))
    traces = []
    for index, (prefix, name, symbol) in enumerate(sets):
        traces.append(points([None], [None], name, GREY, 9, marker={"symbol": symbol}))  # for the legend
        offset = SET_GAP * (index - (len(sets) - 1) / 2)
        traces += [_ratio_mark(table.iloc[row], prefix, name, symbol, row + offset) for row in range(len(table))]
    names = [label(method_title(name)) for name in table.index]
    vertical = {"tickvals": list(range(len(table))), "ticktext": names, "range": (len(table) - 0.5, -0.5)}
    title = "RMSE ÷ RMSE of PLSR, with its 95% interval (left of 1 is better)"
    horizontal = axis(title, type="log", tickvals=RATIO_TICKS)
    return new_plot(traces, height=100 + 30 * len(table), xaxis=horizontal, yaxis=vertical, shapes=[rule(x=1)])


def _against_reference(
    comparison: Comparison, method: str, display: Display, part: str, colors: pd.Series | None, *, residuals: bool
) -> go.Figure:
    """Draw a `part` of the calibration set as circles, and the validation set as diamonds."""
    study, evaluation = comparison.study, comparison.evaluations[method]
    rows = np.r_[study.rows_of(part), study.rows.test]
    reference, predicted = study.task.y[rows], np.r_[evaluation.predicted(part), evaluation.test]
    shown = keep_extremes([np.abs(predicted - reference)], reference, MARKERS)
    is_test = np.isin(rows, study.rows.test)
    symbols = np.where(is_test, "diamond", "circle-open")
    texts = np.array([f"sample {label(sample)}" for sample in study.spectra.samples.index[rows]], dtype=object)
    titles = comparison.set_titles
    parts: list[tuple[str, Ints, dict[str, Any]]] = [
        (titles[part].lower(), shown[~is_test[shown]], {"symbol": "circle-open", "opacity": 0.7}),
        ("validation set", shown[is_test[shown]], {"symbol": "diamond"}),
    ]
    if colors is not None:
        colors = colors.iloc[rows]
        texts += [f"<br>{value_text(each)}" for each in colors]
        parts = [(name, own, marker | {"symbol": symbols[own]}) for name, own, marker in colored_parts(shown, colors)]
    digits = f".{display.decimals}f"
    hover = f"%{{text}}<br>%{{x:{digits}}}, %{{y:{digits}}}<extra></extra>"
    heights = predicted - reference if residuals else predicted
    traces = [
        points(reference[own], heights[own], name, method_color(method), marker=marker, text=texts[own].tolist())
        | {"hovertemplate": hover}
        for name, own, marker in parts
        if len(own)
    ]
    ends = [reference.min(), reference.max()]
    traces.append(line(ends, [0, 0] if residuals else ends, color=GREY, width=1, dash="dash", hoverinfo="skip"))
    target = display.label
    vertical = axis(display.heading("Predicted − reference") if residuals else f"Predicted {target}")
    plot = new_plot(traces, xaxis=axis(f"Reference {target}"), yaxis=vertical, showlegend=True)
    return with_note(plot, markers_note(len(shown), len(rows)))


def predicted_plot(
    comparison: Comparison, method: str, display: Display, part: str, colors: pd.Series | None = None
) -> go.Figure:
    return _against_reference(comparison, method, display, part, colors, residuals=False)


def residual_plot(
    comparison: Comparison, method: str, display: Display, part: str, colors: pd.Series | None = None
) -> go.Figure:
    return _against_reference(comparison, method, display, part, colors, residuals=True)


def _scatter(outliers: Outliers | Residuals, x: str, y: str, **layout: Any) -> go.Figure:
    table = outliers.table
    scores = [np.abs(table[name].to_numpy()) for name in ("severity", x, y)]
    shown = table.iloc[keep_extremes(scores, table["reference"].to_numpy(), MARKERS)]
    traces = []
    for flagged, name, color, symbol in (False, "ordinary", BLUE, "circle"), (True, "flagged", VERMILION, "x"):
        part = shown[shown["flagged"] == flagged]
        style: dict[str, Any] = {
            "marker": {"symbol": symbol, "opacity": 1 if flagged else 0.55},
            "text": [label(sample) for sample in part.index],
            "hovertemplate": "sample %{text}<br>%{x:.3g}, %{y:.3g}<extra></extra>",
        }
        if flagged and len(part) <= NAMED:
            style |= {"mode": "markers+text", "textposition": "top center", "textfont": {"size": 10}}
            style["cliponaxis"] = False
        traces.append(points(part[x].to_numpy(), part[y].to_numpy(), name, color, 8 if flagged else 6, **style))
    return with_note(new_plot(traces, height=300, **layout), markers_note(len(shown), len(table)))


def distance_plot(outliers: Outliers) -> go.Figure:
    limits = [rule(x=outliers.t2_limit), rule(y=outliers.q_limit)]
    return _scatter(outliers, "t2", "q", xaxis=axis("Hotelling's T²"), yaxis=axis("Q (unexplained)"), shapes=limits)


def large_residuals_plot(outliers: Outliers | Residuals, target: str) -> go.Figure:
    limits = [rule(y=outliers.residual_limit), rule(y=-outliers.residual_limit)]
    axes = {"xaxis": axis(f"Reference {target}"), "yaxis": axis("PLSR's held-out residual")}
    return _scatter(outliers, "reference", "residual", shapes=limits, **axes)
