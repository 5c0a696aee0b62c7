"""Mutual information: against correlation, of a pair, and along a search."""

import numpy as np
import plotly.graph_objects as go

from fda_core.lessons.information import VARIABLES, Dependence, Interaction, SearchStep
from fda_core.lessons.plots.common import bars, here, padded, star
from fda_core.plots.style import BLUE, GREY, ORANGE, VERMILION, axis, line, new_plot, points

NATS = "Information about y (nats)"
SIGNS = {"add": "+", "drop": "−"}
LABEL_LIFT = 0.17  # in nats: clears the ring around a point


def shape_plot(result: Dependence) -> go.Figure:
    ends = np.array([-1.0, 1.0])
    straight = np.polyval(np.polyfit(result.x, result.y, 1), ends)
    traces = [
        points(result.x, result.y, "samples", BLUE, size=5, opacity=0.7),
        line(ends, straight, f"best straight line (r = {result.correlation:z.2f})", ORANGE, width=3),
    ]
    return new_plot(traces, xaxis=axis("x"), yaxis=axis("y", range=(-4.5, 5.5)))


def measures_plot(result: Dependence) -> go.Figure:
    noises = result.curves.index.to_numpy()
    traces = [
        line(noises, result.curves["information"].to_numpy(), "mutual information", BLUE, width=2.5),
        line(noises, result.curves["linear"].to_numpy(), "what r implies", ORANGE, width=2.5),
        here(result.noise, result.information),
    ]
    return new_plot(traces, xaxis=axis("Noise (%)", range=padded(noises)), yaxis=axis(NATS, range=(-0.15, 2.5)))


def pair_plot(result: Interaction) -> go.Figure:
    first, second = result.X.T
    high = result.y > 0
    traces = [
        points(first[high], second[high], "y above 0", ORANGE, size=7),
        points(first[~high], second[~high], "y below 0", BLUE, size=7, marker={"symbol": "diamond"}),
    ]
    return new_plot(traces, xaxis=axis("x₁"), yaxis=axis("x₂"))


def together_plot(result: Interaction) -> go.Figure:
    trace = bars(["x₁ alone", "x₂ alone", "x₁ and x₂ together"], [*result.alone, result.together], [GREY, GREY, BLUE])
    return new_plot([trace], yaxis=axis(NATS, range=(-0.08, 0.75)))


def _information_range(result: SearchStep) -> tuple[float, float]:
    """One range for every step, with room for the labels, so that the axis holds still."""
    return -0.2, 1.18 * max(move.information for move in result.path)


def moves_plot(result: SearchStep) -> go.Figure:
    """The information after each move that the search could have made."""
    move = result.move
    scores = result.scores
    if move.action == "drop":
        taken = VERMILION
        title = "If this variable were dropped (the newest must stay)"
    else:
        taken = BLUE
        title = "If this variable were added"
    colors = [taken if variable == move.variable else GREY for variable in scores.index]
    trace = bars([VARIABLES[variable] for variable in scores.index], scores.to_numpy(), colors)
    slots = {"categoryorder": "array", "categoryarray": VARIABLES, "range": (-0.5, len(VARIABLES) - 0.5)}
    horizontal = axis(title, **slots)
    return new_plot([trace], xaxis=horizontal, yaxis=axis(NATS, range=_information_range(result)))


def path_plot(result: SearchStep) -> go.Figure:
    """The steps so far."""
    done = result.path[: result.step + 1]
    steps = np.arange(1, len(done) + 1)
    values = [move.information for move in done]
    moves = [f"{SIGNS[move.action]} {VARIABLES[move.variable]}" for move in done]
    traces = [
        line(steps, values, mode="lines+markers"),
        line(steps, np.add(values, LABEL_LIFT), mode="text", text=moves, hoverinfo="skip"),
        here(len(done), values[-1], "this step"),
    ]
    if result.step > result.stop:
        traces.append(star(result.stop + 1, values[result.stop], "published stop"))
    horizontal = axis("Step of the search", range=(0.5, len(result.path) + 0.5), dtick=1)
    return new_plot(traces, xaxis=horizontal, yaxis=axis(NATS, range=_information_range(result)), showlegend=True)
