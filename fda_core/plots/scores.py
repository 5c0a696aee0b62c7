"""An exploration's spectra as points: their scores, and T² against Q. A point's `customdata` is its row."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core.exploration import Exploration
from fda_core.plots.coloring import LEGEND_CHARACTERS, NO_VALUE, colored_parts, value_text
from fda_core.plots.style import BLUE, VERMILION, axis, label, new_plot, points, rule

MOST_TICKS = 6
MARKERS = 1000  # both plots are drawn anew at each selection
WORST_DRAWN = 50  # many more would look like clusters at the edge of the cloud
# Plotly draws all points again for each margin that it has to widen. These hold a colour bar and a row of legend.
STEADY_MARGINS = {"l": 70, "r": 10, "t": 30, "b": 50, "autoexpand": False}
BAR_MARGIN = 70
LEGEND_MARGIN = 80
# Beneath the axis, since the toolbar has the top margin. A lasso also takes the points that are not drawn, so none may
# be hidden by a click on the legend.
LEGEND = {"yref": "container", "y": 0, "yanchor": "bottom", "itemclick": False, "itemdoubleclick": False}
LEGEND_ROW = 3
NAMED = 3  # more names than these would hide the points
MOST_RINGS = 30  # a larger selection shows by fading the rest
SMALLEST_SHOWN = 1e-4  # as a share of its limit; a logarithmic axis has no place for zero


@dataclass(frozen=True)
class Cloud:
    """A point for each spectrum of an exploration, and the axes that they lie on."""

    exploration: Exploration
    x: Floats
    y: Floats
    layout: dict[str, Any]

    def drawn(self, selected: Ints) -> Ints:
        """The rows that are drawn: the most extreme, a random draw of the rest, and a small selection in full."""
        if len(self.x) <= MARKERS:
            return np.arange(len(self.x))
        worst = np.argsort(-self.exploration.flags["severity"].to_numpy(), kind="stable")[:WORST_DRAWN]
        edges = [self.x.argmin(), self.x.argmax(), self.y.argmin(), self.y.argmax()]
        spread = np.random.default_rng(0).choice(len(self.x), MARKERS - WORST_DRAWN, replace=False)
        rows = np.unique(np.r_[worst, edges, spread])
        return np.union1d(rows, selected) if len(selected) <= MOST_RINGS else rows

    def inside(self, outline_x: Floats, outline_y: Floats) -> Mask:
        """Which points, drawn or not, lie within a closed outline: those with an odd number of edges to the right."""
        x, y, corners_x, corners_y = self.x, self.y, np.asarray(outline_x), np.asarray(outline_y)
        if self.layout["xaxis"].get("type") == "log":  # the edges are straight on the screen
            x, y, corners_x, corners_y = np.log(x), np.log(y), np.log(corners_x), np.log(corners_y)
        is_inside = np.zeros(len(x), dtype=bool)
        for x0, y0, x1, y1 in zip(corners_x, corners_y, np.roll(corners_x, 1), np.roll(corners_y, 1), strict=True):
            if y0 != y1:
                is_inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        return is_inside


def scores_cloud(exploration: Exploration, across: int, up: int) -> Cloud:
    """The scores on two components, which are counted from 1."""
    x_axis, y_axis = (axis(f"PC {each} ({exploration.explained[each - 1]:.1%})") for each in (across, up))
    scores = exploration.scores
    return Cloud(exploration, scores[:, across - 1], scores[:, up - 1], {"xaxis": x_axis, "yaxis": y_axis})


def distance_cloud(exploration: Exploration) -> Cloud:
    """Lay out Q against T² on logarithmic axes, where one gross outlier does not press the others into a corner."""
    t2 = np.maximum(exploration.t2, SMALLEST_SHOWN * exploration.t2_limit)
    q = np.maximum(exploration.q, SMALLEST_SHOWN * exploration.q_limit)
    layout = {
        "xaxis": _log_axis("T²: extreme in the scores", t2),
        "yaxis": _log_axis("Q: left unexplained", q),
        "shapes": [rule(x=exploration.t2_limit), rule(y=exploration.q_limit)],
    }
    return Cloud(exploration, t2, q, layout)


def _log_axis(title: str, values: Floats) -> dict[str, Any]:
    """Return a logarithmic axis with ticks at powers of ten, and at 2 and 5 times those if there would be too few."""
    decades = math.log10(values.max() / values.min())
    return axis(title, type="log", tickformat="~g", dtick=math.ceil(decades / MOST_TICKS) if decades >= 2 else "D2")


def _colored_parts(cloud: Cloud, rows: Ints, colors: pd.Series | None, missing: str) -> list[tuple[str, Ints, Any]]:
    """A name for the legend, some of the rows and their markers, for each trace."""
    if colors is None:
        flagged = cloud.exploration.flags["flagged"].to_numpy()[rows]
        return [("ordinary", rows[~flagged], {"color": BLUE}), ("flagged", rows[flagged], {"color": VERMILION})]
    return colored_parts(rows, colors, missing)


def cloud_plot(
    cloud: Cloud,
    colors: pd.Series | None,
    selected: Ints,
    height: int,
    *,
    missing: str = NO_VALUE,
    legend: bool = True,
) -> go.Figure:
    """Plot the spectra as points coloured by `colors`, or else by flags. `missing` names those without a value."""
    rows = cloud.drawn(selected)
    names = cloud.exploration.names
    traces = []
    for name, part, marker in _colored_parts(cloud, rows, colors, missing):
        marker = {"opacity": 0.85, "size": 7 if len(rows) < MARKERS / 2 else 5, "showscale": False} | marker
        marker["showscale"] = legend and "colorscale" in marker
        if len(selected) > MOST_RINGS:
            marker["opacity"] = np.where(np.isin(part, selected), 1, 0.15)
        texts = [label(each) for each in names[part]]
        if colors is not None:
            texts = [
                f"{text}<br>{value_text(each, missing)}" for text, each in zip(texts, colors.iloc[part], strict=True)
            ]
        hover = {"text": texts, "hovertemplate": "%{text}<extra></extra>", "customdata": part.tolist()}
        traces.append(points(cloud.x[part], cloud.y[part], name[:LEGEND_CHARACTERS], marker=marker, **hover))
    plot = new_plot(
        [*traces, *_marks(cloud, selected)], height=height, dragmode="lasso", showlegend=legend, **cloud.layout
    )
    if len(rows) < len(cloud.x) and (not legend or len(traces) <= LEGEND_ROW):
        has_bar = any(trace["marker"]["showscale"] for trace in traces)
        wider = ({"r": BAR_MARGIN} if has_bar else {}) | ({"b": LEGEND_MARGIN} if legend else {})
        plot.update_layout(margin=STEADY_MARGINS | wider)
    return plot.update_layout(legend=LEGEND)


def _marks(cloud: Cloud, selected: Ints) -> list[dict[str, Any]]:
    """Rings around a small selection, and the names of the worst spectra and of a very small selection."""
    severity = cloud.exploration.flags["severity"].to_numpy()
    named = np.argsort(-severity, kind="stable")[: min(NAMED, np.count_nonzero(severity > 1))]
    if len(selected) <= NAMED:
        named = np.union1d(named, selected)
    texts = [label(name[:LEGEND_CHARACTERS]) for name in cloud.exploration.names[named]]
    look: dict[str, Any] = {"mode": "markers+text", "textposition": "top center", "textfont": {"size": 11}}
    quiet: dict[str, Any] = {"hoverinfo": "skip", "cliponaxis": False}
    marks = [points(cloud.x[named], cloud.y[named], marker={"opacity": 0}, text=texts, **look, **quiet)]
    if len(selected) <= MOST_RINGS:
        ring = {"symbol": "circle-open", "line": {"width": 2}}
        marks.append(points(cloud.x[selected], cloud.y[selected], "", VERMILION, 14, marker=ring, **quiet))
    return marks
