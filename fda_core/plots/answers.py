"""The answers of a classifier or an identity: what is mistaken for what, and what is accepted."""

from __future__ import annotations  # or the hints would load `go.Figure`, which is slow

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fda_core.calibration.identity import Identity
from fda_core.plots.against import horizontal
from fda_core.plots.style import GREEN, GREY, VERMILION, axis, label, line, new_plot, points, translucent, with_note

MARKERS = 5000
SMALLEST_SHOWN = 1e-3  # a logarithmic axis has no place for zero
MARGIN = 1.5  # around the points, as a factor


def confusion_plot(confusion: pd.DataFrame) -> go.Figure:
    """Each cell is as dark as its share of the row: green where the answer is right, and red where it is not."""
    counts = confusion.to_numpy()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    is_right = confusion.index.to_numpy()[:, None] == confusion.columns.to_numpy()
    heatmap = go.Heatmap(
        z=np.where(is_right, 1, -1) * np.sqrt(shares),  # the root lets a few mistakes show
        x=[label(name) for name in confusion.columns],
        y=[label(name) for name in confusion.index],
        text=counts.astype(str),
        texttemplate="%{text}",
        textfont={"size": 14, "color": "#222"},
        hovertemplate="%{text} of %{y} were called %{x}<extra></extra>",
        colorscale=["#e89a66", "#f2f2f2", "#5cc3a6"],
        zmin=-1,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    plain = {"type": "category", "showgrid": False}
    layout = {"xaxis": axis("Prediction", **plain), "yaxis": axis("Reference", autorange="reversed", **plain)}
    return new_plot([heatmap], height=max(260, 110 + 26 * len(confusion)), **layout)


def answers_against(answers: pd.Series, column: pd.Series) -> go.Figure:
    """Each spectrum's answer against a column of the samples, such as the time."""
    along = horizontal(len(answers), column)
    rows = pd.DataFrame({"place": along.places.array, "answer": answers.array}, answers.index).dropna()
    note = f"The first {MARKERS:,} of {len(rows):,} spectra are drawn." if len(rows) > MARKERS else ""
    rows = rows[:MARKERS]
    hover: dict[str, Any] = {"text": [label(each) for each in rows.index], "hoverinfo": "text+x"}
    markers = points(rows["place"].to_numpy(), [label(each) for each in rows["answer"]], **hover)
    plot = new_plot([markers], xaxis=along.axis, yaxis=axis("Answer", type="category"))
    return with_note(plot, f"{along.note} {note}".strip())


def acceptance_plot(identity: Identity, table: pd.DataFrame | None = None, level: float = 0.95) -> go.Figure:
    """The genuine spectra as they lay when held out, and a `table` of predictions, against the limit.

    Examples
    --------
    >>> from fda_core import fit_identity, load_example
    >>> meat = load_example("tecator")
    >>> identity = fit_identity(meat[:100])
    >>> acceptance_plot(identity, identity.predict(meat[172:])).data[0].name
    'accepted within, at 95%'
    """
    shown = [np.maximum(identity.held_out, SMALLEST_SHOWN)]
    traces = [points(shown[0][:, 0], shown[0][:, 1], "genuine, held out", GREY, 5, opacity=0.6, hoverinfo="skip")]
    note = ""
    if table is not None:
        level = table.attrs["level"]
        measured = table[table["distance"].notna().to_numpy()]
        if len(measured) > MARKERS:
            note = f"The first {MARKERS:,} of {len(measured):,} spectra are drawn."
        for name, is_member, color, symbol in ("accepted", True, GREEN, "circle"), ("rejected", False, VERMILION, "x"):
            own = measured[(measured["member"] == is_member).to_numpy() & (np.arange(len(measured)) < MARKERS)]
            shown.append(np.maximum(own[["t2", "q"]].to_numpy(), SMALLEST_SHOWN))
            hover: dict[str, Any] = {"text": [label(each) for each in own.index], "hoverinfo": "text"}
            traces.append(points(shown[-1][:, 0], shown[-1][:, 1], name, color, marker={"symbol": symbol}, **hover))

    # Where the limit meets each axis. Without components T² has no share, and its end lies far outside the plot.
    ends = identity.limit(level) / np.maximum(identity.shares, np.finfo(float).eps)
    everything = np.vstack([*shown, np.where(identity.shares > 0, ends, 1)])
    low, high = everything.min(axis=0) / MARGIN, everything.max(axis=0) * MARGIN
    along = 1 / (1 + np.geomspace(1e6, 1e-6, 200))  # dense at both ends, where the axes stretch the line
    border = np.maximum(np.vstack([ends * np.column_stack([along, 1 - along]), low]), low)
    region: dict[str, Any] = {"fill": "toself", "fillcolor": translucent(GREEN, 0.08), "hoverinfo": "skip"}
    traces.insert(0, line(border[:, 0], border[:, 1], f"accepted within, at {100 * level:g}%", GREEN, 1.5, **region))
    titles = "T², within the usual variation", "Q, what the class cannot explain"
    xaxis, yaxis = (
        axis(title, type="log", range=np.log10([least, most]), dtick=1)
        for title, least, most in zip(titles, low, high, strict=True)
    )
    return with_note(new_plot(traces, height=380, xaxis=xaxis, yaxis=yaxis, showlegend=True), note)
