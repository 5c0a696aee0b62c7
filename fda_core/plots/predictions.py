"""A calibration's predictions of new spectra. `table` is the result of `Calibration.predict`, or a `Check.table`."""

from __future__ import annotations  # or the hints would load `go.Figure`, which is slow

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fda_core._base.arrays import Band, Floats
from fda_core._base.display import Display
from fda_core.calibration.limits import FAIL, PASS, RETEST
from fda_core.plots.against import horizontal
from fda_core.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    VERMILION,
    axis,
    label,
    line,
    new_plot,
    points,
    rule,
    translucent,
    with_note,
)
from fda_core.plots.thinning import MARKERS, keep_extremes, markers_note

# By in_domain: the name in the legend, the colour and the symbol.
MARKER_STYLES = {
    True: ("Like the calibration set", BLUE, "circle"),
    False: ("Spectral outlier, or outside the calibrated range", VERMILION, "x"),
}
RESULT_STYLES = {PASS: ("Pass", GREEN, "circle"), FAIL: ("Fail", VERMILION, "x"), RETEST: ("Retest", ORANGE, "diamond")}
USUAL_INTERVAL = 0.8  # the quantile of the widths that the view makes room for
BAR_ROOM = 1.1  # times that interval, so that its bar ends inside the plot
PADDING = 0.04  # of the range of the points


def _thinned(table: pd.DataFrame, *, with_reference: bool) -> tuple[pd.DataFrame, str]:
    """The rows to draw, with their place in the run, and a sentence on any that are left out.

    Thinning favours the spectra that are in doubt, and the largest residuals.
    """
    rows = table.assign(run=np.arange(1, len(table) + 1))
    rows = rows.dropna(subset=["prediction", "reference"] if with_reference else ["prediction"])
    interest = [1.0 - rows["in_domain"].to_numpy()]
    if "result" in rows:
        interest += [(rows["result"] == result).to_numpy(dtype=float) for result in (FAIL, RETEST)]
    if with_reference:
        interest.append(rows["residual"].abs().to_numpy())
    shown = rows.iloc[keep_extremes(interest, rows["run"].to_numpy(), MARKERS)]
    return shown, markers_note(len(shown), len(rows))


def _markers(
    rows: pd.DataFrame, x: str, y: str, write: Callable[[float], str], *, bars: bool, by: str = "in_domain"
) -> list[dict[str, Any]]:
    traces = []
    styles: dict[Any, tuple[str, str, str]] = RESULT_STYLES if by == "result" else MARKER_STYLES
    for verdict, (name, color, symbol) in styles.items():
        own = rows[rows[by] == verdict]
        if own.empty:
            continue
        margin = (own["upper"] - own["prediction"]).to_numpy()
        settings: dict[str, Any] = {
            "marker": {"symbol": symbol},
            "text": [f"{label(sample)}<br>{write(value)}" for sample, value in own[y].items()],
            "hovertemplate": "%{text}<extra></extra>",
        }
        if bars and np.isfinite(margin).all():
            below = (own["prediction"] - own["lower"]).to_numpy()  # shorter where the interval stops at zero
            look = {"width": 0, "thickness": 1.2, "color": translucent(color, 0.55)}
            settings["error_y"] = {"array": margin, "arrayminus": below} | look
        traces.append(points(own[x].to_numpy(), own[y].to_numpy(), name, color, **settings))
    return traces


def _view(rows: pd.DataFrame, y: str, *also: float) -> dict[str, Any]:
    """An axis range for every point and the usual interval. One wild spectrum's must not flatten the rest."""
    values: Floats = np.concatenate([rows[y].to_numpy(), also])
    half_widths = (rows["upper"] - rows["prediction"]).to_numpy()
    usual = 0.0
    if len(half_widths) and np.isfinite(half_widths).all():
        usual = float(np.quantile(half_widths, USUAL_INTERVAL))
    margin = BAR_ROOM * usual + PADDING * float(np.ptp(values))
    return {"range": [values.min() - margin, values.max() + margin]}


def _limit_line(limit: float, *, in_legend: bool) -> dict[str, Any]:
    look = {"line": {"color": VERMILION, "width": 1.5}, "name": "Specification limit", "showlegend": in_legend}
    return rule(y=limit) | look


def predictions_in_order(
    table: pd.DataFrame, target: Display, calibrated: Band, against: pd.Series | None = None
) -> go.Figure:
    """Each prediction with its interval. Dashed lines mark the calibrated range, and solid ones any limits.

    They stand in run order, or `against` a column of the samples.
    """
    along = horizontal(len(table), against)
    rows, note = _thinned(table.assign(place=along.places.array).dropna(subset="place"), with_reference=False)
    limits = [limit for limit in table.attrs.get("limits") or () if limit is not None]
    # A limit far beyond the calibrated range would flatten the points, and none of them is near it.
    low, high = calibrated
    in_view = [limit for limit in limits if low - (high - low) <= limit <= high + (high - low)]
    plot = new_plot(
        _markers(rows, "place", "prediction", target.value, bars=True, by="result" if limits else "in_domain"),
        xaxis=along.axis,
        yaxis=axis(f"Predicted {target.label}", **_view(rows, "prediction", *calibrated, *in_view)),
        shapes=[
            *(rule(y=end) for end in calibrated),
            *(_limit_line(limit, in_legend=limit == limits[0]) for limit in limits),
        ],
        showlegend=True,
    )
    notes = "Bars are the intervals, and dashed lines the calibrated range.", along.note, note
    return with_note(plot, " ".join(filter(None, notes)))


def against_reference(table: pd.DataFrame, target: Display) -> go.Figure:
    """Each prediction against its reference value. Perfect ones lie on the dashed line."""
    rows, note = _thinned(table, with_reference=True)
    ends = [rows["reference"].min(), rows["reference"].max()]
    diagonal = line(ends, ends, color=GREY, width=1, dash="dash", hoverinfo="skip")
    plot = new_plot(
        [diagonal, *_markers(rows, "reference", "prediction", target.value, bars=False)],
        xaxis=axis(f"Reference {target.label}"),
        yaxis=axis(f"Predicted {target.label}"),
    )
    return with_note(plot, note)


def residuals_with_limits(table: pd.DataFrame, target: Display, bias: float, margin: float) -> go.Figure:
    """The residuals against the reference values, with lines at the bias and at a `margin` each side of it."""
    rows, note = _thinned(table, with_reference=True)
    limits = [bias - margin, bias + margin]
    ends = np.array([rows["residual"].min(), rows["residual"].max(), *limits])
    padding = PADDING * np.ptp(ends)
    plot = new_plot(
        _markers(rows, "reference", "residual", target.error, bars=False),
        xaxis=axis(f"Reference {target.label}"),
        yaxis=axis(target.heading("Predicted − reference"), range=[ends.min() - padding, ends.max() + padding]),
        shapes=[rule(y=bias), *(rule(y=limit, color=VERMILION) for limit in limits)],
    )
    return with_note(plot, f"Among the residuals, lines mark the bias and the limits for outliers. {note}".strip())


def residuals_in_order(table: pd.DataFrame, target: Display) -> go.Figure:
    """The residuals in run order, where drift shows as a trend or a step."""
    rows, note = _thinned(table, with_reference=True)
    plot = new_plot(
        _markers(rows, "run", "residual", target.error, bars=True),
        xaxis=axis("Spectrum, in run order"),
        yaxis=axis(target.heading("Predicted − reference"), **_view(rows, "residual", 0)),
        shapes=[rule(y=0)],
        showlegend=True,
    )
    return with_note(plot, f"A trend or a step is drift. A bar that misses zero missed its reference. {note}".strip())
