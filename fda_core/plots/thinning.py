"""Drawing less than there is, without losing peaks or outliers. A browser slows down beyond some 25,000 points."""

from __future__ import annotations  # or the hints would load `go.Figure`, which is slow

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from fda_core._base.arrays import Band, Floats, Ints
from fda_core.plots.style import BLUE, GREEN, line, new_plot, shaded, spectral_axis, translucent, with_note
from fda_core.spectra.axis import stretches

CURVE_POINTS = 2400  # a lowest and a highest point for each pixel across a wide plot
MARKERS = 1500
EXTREME_PARTS = 3  # one part in this many of the drawn rows goes to the extremes
TYPICAL_ROWS = 200  # enough for a median spectrum
CHUNK_ROWS = 1000  # scored at once, which bounds the memory


def _extremes(curves: Floats, step: int) -> Ints:
    """Return the columns of each curve's ends, and of its lowest and highest point in every `step` columns."""
    count = curves.shape[1]
    starts = np.arange(0, count, step)
    padding = len(starts) * step - count
    buckets = np.pad(curves, ((0, 0), (0, padding)), mode="edge").reshape(len(curves), len(starts), step)
    lowest = starts + buckets.argmin(axis=2)
    highest = starts + buckets.argmax(axis=2)
    ends = np.tile([0, count - 1], (len(curves), 1))
    return np.sort(np.hstack([lowest, highest, ends]), axis=1)


def joined(axis: Floats, curves: Floats, limit: int = CURVE_POINTS) -> tuple[Floats, Floats]:
    """Curves on an ascending axis as one line, broken between curves and at gaps, with about `limit` points each."""
    curves = np.atleast_2d(curves)
    pause = np.full((len(curves), 1), np.nan)  # Plotly breaks a line at a missing value
    xs = []
    ys = []
    for part in stretches(axis):
        values = curves[:, part]
        columns: Ints = np.broadcast_to(np.arange(values.shape[1]), values.shape)
        if len(axis) > limit:
            step = math.ceil(2 * len(axis) / limit)  # each step keeps two points
            columns = _extremes(values, step)
        xs += [axis[part][columns], pause]
        ys += [np.take_along_axis(values, columns, axis=1), pause]
    return np.hstack(xs).ravel().astype(np.float32), np.hstack(ys).ravel().astype(np.float32)


def curve(
    axis: Floats, values: Floats, name: str = "", color: str = BLUE, width: float = 2, **settings: Any
) -> dict[str, Any]:
    """A `line` of one or more curves over the spectral axis. Show it in a `spectral_plot`."""
    x, y = joined(axis, values)
    return line(x, y, name, color, width, **settings)


def points_note(points: int, limit: int) -> str:
    if points <= limit:
        return ""
    return f"Each curve is thinned from {points:,} to about {limit:,} points, keeping its peaks and troughs."


def spectral_plot(
    traces: Iterable[Any], axis: Floats, unit: str | None, true_bands: Sequence[Band] = (), **layout: Any
) -> go.Figure:
    """A plot over the spectral axis. A simulation's `true_bands` are outlined."""
    truth = shaded(true_bands, "true bands (simulated)", GREEN, opacity=0.08)
    outlined = [shape | {"line": {"color": GREEN, "width": 1.5, "dash": "dot"}} for shape in truth]
    layout = {"xaxis": spectral_axis(unit), "showlegend": True, **layout}
    layout["shapes"] = [*layout.get("shapes", ()), *outlined]
    return with_note(new_plot(traces, **layout), points_note(len(axis), CURVE_POINTS))


def keep_extremes(scores: Sequence[Floats], spread_by: Floats, limit: int) -> Ints:
    """At most `limit` rows: a third for the highest of each of the `scores`, and the rest evenly along `spread_by`."""
    if len(spread_by) <= limit:
        return np.arange(len(spread_by))
    rows_per_score = max(1, limit // (EXTREME_PARTS * len(scores)))
    highest = [np.argsort(-score, kind="stable")[:rows_per_score] for score in scores]
    extreme = np.unique(np.concatenate(highest))
    even = np.linspace(0, len(spread_by) - 1, limit - len(extreme)).round().astype(int)
    return np.union1d(extreme, np.argsort(spread_by, kind="stable")[even])


def telling_spectra(values: Floats, spread_by: Floats, limit: int) -> Ints:
    """At most `limit` rows, with the spectra that are most unusual in level or in shape, and the most spiked."""
    if len(values) <= limit:
        return np.arange(len(values))
    step = math.ceil(len(values) / TYPICAL_ROWS)
    typical = np.median(np.nan_to_num(values[::step]), axis=0)
    scores = []
    for start in range(0, len(values), CHUNK_ROWS):
        deviations = np.nan_to_num(values[start : start + CHUNK_ROWS] - typical, copy=False)
        above = deviations.max(axis=1)
        below = -deviations.min(axis=1)
        in_shape = deviations.std(axis=1)
        spikes = np.abs(np.diff(deviations, axis=1)).max(axis=1, initial=0)
        scores.append([above, below, in_shape, spikes])
    return keep_extremes(list(np.hstack(scores)), spread_by, limit)


def markers_note(shown: int, total: int) -> str:
    if shown >= total:
        return ""
    return f"{shown:,} of {total:,} samples are drawn, the most extreme among them."


def spread_band(wavelengths: Floats, mean: Floats, deviation: Floats, color: str) -> list[dict[str, Any]]:
    """Traces that shade `deviation` each way around `mean`."""
    upper = mean + deviation
    lower = mean - deviation
    outlines = []
    for part in stretches(wavelengths):  # out along the upper edge, and back along the lower
        x = np.concatenate([wavelengths[part], wavelengths[part][::-1]])
        y = np.concatenate([upper[part], lower[part][::-1]])
        outlines.append(line(x, y, width=0, fill="toself", fillcolor=translucent(color, opacity=0.2), hoverinfo="skip"))
    return outlines
