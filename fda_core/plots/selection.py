"""Which wavelengths a method chose, how it got there, and how far the choice can be trusted.

`true_bands` are those of a simulation.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.ndimage import maximum_filter1d

from fda_core._base.arrays import Band, Floats
from fda_core._base.display import Display
from fda_core.comparison.selections import ranked_bands
from fda_core.comparison.study import Study
from fda_core.methods import MethodResult, short_name
from fda_core.methods.result import Scaling, Search
from fda_core.plots.spectra import class_means
from fda_core.plots.style import (
    GREY,
    PALETTE,
    VERMILION,
    axis,
    line,
    method_color,
    new_plot,
    points,
    rule,
    shaded,
    signal_title,
    spectral_axis,
    translucent,
)
from fda_core.plots.thinning import curve, spectral_plot
from fda_core.spectra.axis import EPSILON

MEAN_ROWS = 1000
STAR = {"symbol": "star"}
ACTION_SYMBOLS = {"add": "triangle-up", "drop": "triangle-down-open"}
MOST_NUMBERED = 5  # bands; more numbers would run into each other
INVISIBLE = 1e-4  # a weight below this share of the largest is not drawn


def mean_spectrum(study: Study) -> Floats:
    """Return the mean spectrum of the calibration set, or of an even sample of it where it is large."""
    step = math.ceil(len(study.training) / MEAN_ROWS)
    return study.training.spectra(slice(None, None, step)).mean(axis=0)


def _means(study: Study) -> list[dict[str, Any]]:
    """The mean spectrum, or that of each class."""
    if study.plan.as_classes:
        return class_means(study)
    return [curve(study.spectra.wavelengths, mean_spectrum(study), "mean spectrum", GREY)]


def class_differences_plot(study: Study, bands: Sequence[Band], method: str) -> go.Figure:
    """The bands over each class's mean less the mean of the classes, where small differences show."""
    layout: dict[str, Any] = {
        "height": 240,
        "yaxis": axis("Less the mean"),
        "shapes": shaded(bands, "bands", method_color(method)),
    }
    plot = spectral_plot(
        class_means(study, less_the_mean=True), study.spectra.wavelengths, study.spectra.unit, **layout
    )
    return plot.update_layout(showlegend=False)


def bands_plot(study: Study, bands: Sequence[Band], method: str, true_bands: Sequence[Band] = ()) -> go.Figure:
    """The bands over the mean spectrum of the calibration set."""
    wavelengths = study.spectra.wavelengths
    shapes = shaded(bands, "selected bands", method_color(method), 0.28)
    vertical = axis(signal_title(study.spectra.quantity))
    return spectral_plot(
        _means(study), wavelengths, study.spectra.unit, true_bands, height=290, yaxis=vertical, shapes=shapes
    )


def reliance_plot(
    study: Study, result: MethodResult, epsilon: float = EPSILON, true_bands: Sequence[Band] = ()
) -> go.Figure:
    """Draw how much a model relies on each wavelength, over the mean spectrum or that of each class.

    Parameters
    ----------
    study : Study
    result : MethodResult
        The `result_` of any named method that was fitted on the study. The curve is its `importance_`.
    epsilon : float
        The cut-off of the bands. They are shaded and numbered by rank, unless they cover nearly everything.
    true_bands : list of (low, high)
        Those of a simulation, to outline.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> from fda_core import Study, load_example
    >>> study = Study(load_example("tecator")[:60], "fat")
    >>> [trace.name for trace in reliance_plot(study, study.fit("plsr", "snv").result_).data]
    ['mean spectrum', 'reliance']
    """
    spectra = study.spectra
    color = GREY if study.plan.as_classes else method_color(result.name)  # the classes have the colours
    filled = {"fill": "tozeroy", "fillcolor": translucent(color, 0.45), "yaxis": "y2"}
    traces = [*_means(study), curve(spectra.wavelengths, result.importance, "reliance", color, 1.5, **filled)]
    layout: dict[str, Any] = {
        "yaxis": axis(signal_title(spectra.quantity), side="right", showgrid=False),
        "yaxis2": axis("Reliance", overlaying="y", side="left", range=(0, 1.15), tickvals=(0, 0.5, 1)),
    }
    if result.narrows_down(epsilon):
        ranked = ranked_bands(result, epsilon, spectra.unit)
        top = {"y": 1, "yref": "paper", "yanchor": "top", "showarrow": False, "font": {"weight": "bold"}}
        centres = ranked["centre"].head(MOST_NUMBERED)
        layout["annotations"] = [top | {"x": centre, "text": str(rank)} for rank, centre in centres.items()]
        layout["shapes"] = shaded(result.bands(epsilon), "bands, by rank", color, 0.14)
    return spectral_plot(traces, spectra.wavelengths, spectra.unit, true_bands, height=290, **layout)


def _path_panel(search: Search, values: Floats, color: str, yaxis: str) -> list[dict[str, Any]]:
    numbers = np.arange(1, len(values) + 1)
    placing = {"yaxis": yaxis, "showlegend": yaxis == "y"}
    traces = [line(numbers, values, color=color, width=1.5, yaxis=yaxis, hoverinfo="skip")]
    for action, symbol in ACTION_SYMBOLS.items():
        rows = [row for row, step in enumerate(search.steps) if step.action == action]
        if rows:
            texts = [f"{action} coefficient {search.steps[row].variable + 1}" for row in rows]
            marker = {"symbol": symbol}
            traces.append(points(numbers[rows], values[rows], action, color, 9, marker=marker, text=texts, **placing))
    taken = search.taken
    return [*traces, points([taken + 1], [values[taken]], "taken", VERMILION, 14, marker=STAR, **placing)]


def path_plot(search: Search, shown: int, method: str, target: Display) -> go.Figure:
    """The tuning error at each step, under the mutual information if the search has it. `shown` counts from 0."""
    color = method_color(method)
    title = target.heading("Tuning RMSE")
    errors = np.array([step.error for step in search.steps], dtype=float)
    information = np.array([step.information for step in search.steps], dtype=float)
    if np.isnan(information).all():
        traces = _path_panel(search, errors, color, "y")
        axes = {"yaxis": axis(title)}
    else:
        traces = _path_panel(search, information, color, "y") + _path_panel(search, errors, color, "y2")
        axes = {"yaxis": axis("Information (nats)", domain=(0.54, 1)), "yaxis2": axis(title, domain=(0, 0.46))}
    horizontal = axis("Step of the search", anchor=traces[-1]["yaxis"], dtick=1 + len(errors) // 12)
    return new_plot(traces, height=340, xaxis=horizontal, shapes=[rule(x=shown + 1)], **axes)


def _above_plsr(
    top: list[dict[str, Any]], title: str, plsr: MethodResult, values: Floats, name: str, unit: str | None, **more: Any
) -> go.Figure:
    """Two panels on one spectral axis, with a curve of PLSR's in the lower."""
    lower = curve(plsr.chain.wavelengths_, values, "", method_color("plsr"), 1.5, yaxis="y2")
    return spectral_plot(
        [*top, lower],
        plsr.chain.axis_,
        unit,
        height=360,
        xaxis=spectral_axis(unit, anchor="y2"),
        yaxis=axis(title, domain=(0.53, 1), range=(0, 1.05)),
        yaxis2=axis(name, domain=(0, 0.45), rangemode="tozero"),
        **more,
    )


def weights_plot(
    result: MethodResult, plsr: MethodResult, unit: str | None, true_bands: Sequence[Band] = ()
) -> go.Figure:
    """The selected rows of |R|, each scaled to a largest weight of 1, above PLSR's importance of each wavelength."""
    assert result.basis and result.selection and plsr.components
    rows = np.abs(result.basis.projection[result.selection.selected])
    rows = rows / rows.max(axis=1, keepdims=True)
    visible = np.where(maximum_filter1d(rows, 3) > INVISIBLE, rows, np.nan)  # each down to zero, and no further
    top = curve(result.chain.wavelengths_, visible, "weights of each coefficient", method_color(result.name), 1.5)
    return _above_plsr([top], "Weight", plsr, plsr.components.importance, "PLSR's weights", unit, true_bands=true_bands)


def scalars_plot(result: MethodResult, scaling: Scaling) -> go.Figure:
    """The Delta Test's scalar for each orthonormal function."""
    assert result.basis and result.basis.centers is not None
    numbers = np.arange(1, len(scaling.scalars) + 1)
    centres = [f"kernel at {centre:.5g}" for centre in result.basis.centers]
    bars = go.Bar(x=numbers, y=scaling.scalars, marker_color=method_color(result.name), hovertext=centres)
    horizontal = axis("Orthonormal function", dtick=1 + len(numbers) // 18)
    return new_plot([bars], height=280, xaxis=horizontal, yaxis=axis("Scalar", range=(0, 1.05)))


def delta_path_plot(result: MethodResult, scaling: Scaling) -> go.Figure:
    path = scaling.path
    trace = line(np.arange(len(path)), path, color=method_color(result.name), mode="lines+markers")
    horizontal = axis("Step of the search", dtick=1 + len(path) // 10)
    return new_plot([trace], height=280, xaxis=horizontal, yaxis=axis("Delta Test"))


def functions_plot(
    result: MethodResult, scaling: Scaling, unit: str | None, true_bands: Sequence[Band] = ()
) -> go.Figure:
    """The selected orthonormal functions, each multiplied by its scalar."""
    assert result.basis and result.basis.functions is not None
    wavelengths = result.chain.wavelengths_
    selected = np.flatnonzero(scaling.scalars)
    traces = []
    for position, index in enumerate(selected):
        values = scaling.scalars[index] * result.basis.functions[index]
        trace = curve(wavelengths, values, f"function {index + 1}", PALETTE[position % len(PALETTE)], 1.5)
        traces.append(trace | {"showlegend": len(selected) <= len(PALETTE)})
    return spectral_plot(traces, wavelengths, unit, true_bands, height=340, yaxis=axis("Function × scalar"))


def stability_plot(
    study: Study, frequency: pd.Series, method: str, plsr: MethodResult, true_bands: Sequence[Band] = ()
) -> go.Figure:
    """The result of `selection_stability` over the mean spectrum, above PLSR's VIP scores."""
    assert plsr.components and plsr.components.vip is not None
    wavelengths = study.spectra.wavelengths
    mean = mean_spectrum(study)
    outline = (mean - mean.min()) / (np.ptp(mean) or 1.0)
    color = method_color(method)
    filled = {"fill": "tozeroy", "fillcolor": translucent(color, 0.3)}
    top = [
        curve(wavelengths, frequency.to_numpy(), "share of subsamples that select it", color, 1.5, **filled),
        curve(wavelengths, outline, "mean spectrum (scaled)", GREY, 1.5, dash="dot", hoverinfo="skip"),
    ]
    more = {"true_bands": true_bands, "shapes": [rule(y=1, yref="y2")]}
    return _above_plsr(
        top, "Selected", plsr, plsr.components.vip, f"{short_name(plsr.name)}'s VIP", study.spectra.unit, **more
    )


def band_curve_plot(errors: pd.DataFrame, plsr_rmse: float | None, target: Display) -> go.Figure:
    """The result of `band_curve`, against PLSR's cross-validated error on the whole spectrum."""
    caps = errors.index.to_numpy()
    color = method_color("bands")
    error = errors["cv_rmse"].to_numpy()
    bars = {"array": errors["cv_rmse_high"] - error, "arrayminus": error - errors["cv_rmse_low"], "color": color}
    traces = [line(caps, error, "a few bands, with 95% interval", color, mode="lines+markers", error_y=bars)]
    if len(spoiled := errors[errors["cv_dominated_by"] != ""]):
        without = spoiled["cv_rmse_without"].to_numpy()
        name = "without the samples that dominate it"
        traces.append(points(spoiled.index.to_numpy(), without, name, color, 10, marker={"symbol": "circle-open"}))
    if plsr_rmse is not None:
        traces.append(line(caps[[0, -1]], [plsr_rmse] * 2, "PLSR, whole spectrum", method_color("plsr"), dash="dash"))
    horizontal = axis("Most bands allowed", tickvals=caps)
    return new_plot(traces, height=290, xaxis=horizontal, yaxis=axis(target.heading("RMSECV"), rangemode="tozero"))
