"""The plots of the inside of PLSR, PCR and PLS-DA."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fda_core._base.arrays import Band, Floats
from fda_core._base.checks import require_count
from fda_core._base.display import Display
from fda_core.comparison.pls_view import LARGE_RESIDUAL, PLSView
from fda_core.plots.coloring import colored_parts, value_text
from fda_core.plots.model import components_plot
from fda_core.plots.style import (
    BLUE,
    ORANGE,
    VERMILION,
    axis,
    class_looks,
    label,
    line,
    new_plot,
    points,
    rule,
    with_note,
)
from fda_core.plots.thinning import MARKERS, curve, keep_extremes, markers_note, spectral_plot

HEIGHT = 320
NAMED = 8  # of the samples beyond a limit; more names would hide the points


def pls_plots(
    view: PLSView,
    color_by: str | None = None,
    components: tuple[int, int] = (1, 2),
    *,
    target: Display | None = None,
    true_bands: Sequence[Band] = (),
) -> dict[str, go.Figure]:
    """Draw each table of a `pls_view`, under that table's name.

    Parameters
    ----------
    view : PLSView
    color_by : str, optional
        The column of the samples that colours the scores. By default, the target.
    components : (across, up)
        The two whose scores and loadings are drawn, counted from 1.
    target : Display, optional
        Gives the errors their unit.
    true_bands : list of (low, high)
        Ranges to shade.

    Examples
    --------
    >>> from fda_core import Study, load_example, pls_view
    >>> list(pls_plots(pls_view(Study(load_example("tecator"), "fat"), "plsr", "snv"), "water"))
    ['scores', 'loadings', 'variance', 'errors', 'coefficients', 'vip', 'influence']
    """
    return {name: draw() for name, draw in pls_drawers(view, color_by, components, target, true_bands).items()}


def pls_drawers(
    view: PLSView, color_by: str | None, components: tuple[int, int], target: Display | None, true_bands: Sequence[Band]
) -> dict[str, Callable[[], go.Figure]]:
    """Give what draws each of the `pls_plots`, since a screen shows only one or two."""
    study = view.study
    count = view.scores.shape[1]
    pair = [1] if count == 1 else [require_count("A component's number", each, 1, count) for each in components]
    display = target or Display.of(study.target, study.training.y)
    loadings = view.loadings.iloc[:, [number - 1 for number in dict.fromkeys(pair)]]
    return {
        "scores": lambda: _scores_plot(view, view.column(study.target if color_by is None else color_by), pair),
        "loadings": lambda: _curves_plot(view, loadings, "Loading", 0, true_bands),
        "variance": lambda: _variance_plot(view),
        "errors": lambda: _errors_plot(view, display),
        "coefficients": lambda: _curves_plot(view, view.coefficients, "Regression coefficient", 0, true_bands),
        "vip": lambda: _curves_plot(view, view.vip, "VIP", 1, true_bands),
        "influence": lambda: _influence_plot(view),
    }


def _curves_plot(view: PLSView, table: pd.DataFrame, title: str, level: float, bands: Sequence[Band]) -> go.Figure:
    """Draw each column against the wavelengths, with a dashed line at `level`."""
    wavelengths = table.index.to_numpy()
    traces = [
        curve(wavelengths, column.to_numpy(), str(name), look["color"], 1.5, dash=look["dash"])
        for (name, column), look in zip(table.items(), class_looks(table.shape[1]), strict=True)
    ]
    layout: dict[str, Any] = {"height": HEIGHT, "yaxis": axis(title), "shapes": [rule(y=level)]}
    layout["showlegend"] = len(traces) > 1
    return spectral_plot(traces, wavelengths, view.study.spectra.unit, bands, **layout)


def _errors_plot(view: PLSView, display: Display) -> go.Figure:
    errors, result = view.errors["tuning_rmse"].to_numpy(), view.result
    return components_plot(errors, result.n_variables, result.name, display).update_layout(height=HEIGHT)


def _score_title(view: PLSView, number: int) -> str:
    shares = view.variance.loc[number]
    return f"Component {number} (X {shares['x']:.1%}, y {shares['y']:.1%})"


def _drawn(x: Floats, y: Floats) -> Any:
    return keep_extremes([np.abs(x), np.abs(y)], x, MARKERS)


def _scores_plot(view: PLSView, colors: pd.Series, pair: list[int]) -> go.Figure:
    """A model of one component has its scores against the order of the spectra."""
    y, vertical = view.scores.iloc[:, pair[-1] - 1].to_numpy(), _score_title(view, pair[-1])
    x, horizontal = np.arange(1.0, len(y) + 1), "Spectrum of the calibration set"
    if len(pair) > 1:
        x, horizontal = view.scores.iloc[:, pair[0] - 1].to_numpy(), _score_title(view, pair[0])
    shown = _drawn(x, y)
    traces = []
    for name, rows, marker in colored_parts(shown, colors):
        texts = [f"sample {label(view.scores.index[row])}<br>{value_text(colors.iloc[row])}" for row in rows]
        hover: dict[str, Any] = {"text": texts, "hovertemplate": "%{text}<extra></extra>"}
        traces += [points(x[rows], y[rows], name, marker={"opacity": 0.85} | marker, **hover)] if len(rows) else []
    plot = new_plot(traces, height=HEIGHT, xaxis=axis(horizontal), yaxis=axis(vertical))
    return with_note(plot, markers_note(len(shown), len(x)))


def _variance_plot(view: PLSView) -> go.Figure:
    numbers = view.variance.index.to_numpy()
    traces = []
    for side, name, color in ("x", "X, the spectra", BLUE), ("y", "y, the target", ORANGE):
        bars = {"type": "bar", "x": numbers, "y": view.variance[side], "marker": {"color": color, "opacity": 0.5}}
        traces.append(bars | {"name": f"{name}: this component", "showlegend": False})
        traces.append(line(numbers, view.variance[f"{side}_cumulative"], name, color, mode="lines+markers"))
    vertical = axis("Variance explained", tickformat=".0%", range=(0, 1.03))
    return new_plot(
        traces, height=HEIGHT, xaxis=axis("Components", tickformat="d", nticks=len(numbers) + 1), yaxis=vertical
    )


def _influence_plot(view: PLSView) -> go.Figure:
    table, is_signed = view.influence, not view.study.plan.as_classes
    x, y = table["leverage"].to_numpy(), table["studentized"].to_numpy()
    excess = np.maximum(x / view.leverage_limit, np.abs(y) / LARGE_RESIDUAL)
    shown = _drawn(x, y)
    names = np.array([label(sample) for sample in table.index], dtype=object)
    hover = "sample %{text}<br>leverage %{x:.2f}, residual %{y:.1f}<extra></extra>"
    parts = (
        ("within the limits", BLUE, shown[excess[shown] <= 1]),
        ("beyond a limit", VERMILION, shown[excess[shown] > 1]),
    )
    traces = [
        points(x[rows], y[rows], name, color, marker={"opacity": 0.7}, text=names[rows].tolist(), hovertemplate=hover)
        for name, color, rows in parts
    ]
    worst = np.argsort(-excess, kind="stable")[: min(NAMED, int((excess > 1).sum()))]
    look: dict[str, Any] = {
        "mode": "markers+text",
        "textposition": "top center",
        "hoverinfo": "skip",
        "cliponaxis": False,
    }
    traces.append(
        points(x[worst], y[worst], marker={"opacity": 0}, text=names[worst].tolist(), textfont={"size": 10}, **look)
    )
    limits = [rule(x=view.leverage_limit), rule(y=LARGE_RESIDUAL), *([rule(y=-LARGE_RESIDUAL)] if is_signed else [])]
    vertical = axis("Studentized residual" if is_signed else "Studentized distance from its class")
    plot = new_plot(traces, height=HEIGHT, xaxis=axis("Leverage", rangemode="tozero"), yaxis=vertical, shapes=limits)
    return with_note(plot, markers_note(len(shown), len(x)))
