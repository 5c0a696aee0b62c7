"""An exploration over the spectral axis: chosen spectra against the rest, loadings, classes and correlation."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fda_core._base.arrays import Floats, Ints
from fda_core.exploration import Exploration
from fda_core.plots.coloring import class_name
from fda_core.plots.style import BLUE, GREY, ORANGE, PALETTE, VERMILION, axis, line, new_plot, rule, with_note
from fda_core.plots.thinning import curve, joined, spectral_plot, spread_band, telling_spectra
from fda_core.spectra import Spectra

HEIGHT = 230
MOST_CURVES = 24
CURVE_POINTS = 700
MOST_CLASSES = 12
REST_DEVIATIONS = 2  # which hold about 95% of the other spectra


def the_rest(spectra: Spectra, selected: Ints) -> tuple[Floats, Floats]:
    """The mean and standard deviation of the spectra that are not selected, or of all where none is left."""
    others = np.delete(spectra.values, selected, axis=0) if len(selected) < len(spectra) else spectra.values
    return others.mean(axis=0), others.std(axis=0, ddof=min(1, len(others) - 1))


def against_the_rest(spectra: Spectra, selected: Ints, names: Sequence[str], title: str, centred: bool) -> go.Figure:
    """The selected spectra, which have these names, over the mean and spread of the others. `centred` takes it off."""
    mean, deviation = the_rest(spectra, selected)
    offset = mean if centred else 0
    wavelengths = spectra.wavelengths
    traces = spread_band(wavelengths, mean - offset, REST_DEVIATIONS * deviation, GREY)
    traces.append(
        curve(wavelengths, mean - offset, f"{'others' if len(selected) < len(spectra) else 'all'} ± 2 SD", GREY, 1.5)
    )
    values = spectra.values[selected] - offset
    if len(values) <= len(PALETTE) // 2:
        colors = VERMILION, *PALETTE
        traces += [curve(wavelengths, *each, width=1.5) for each in zip(values, names, colors, strict=False)]
    else:
        drawn = values[telling_spectra(values, values.mean(axis=1), MOST_CURVES)]
        name = "selected" if len(drawn) == len(values) else f"{len(drawn)} of the {len(values):,} selected"
        traces.append(line(*joined(wavelengths, drawn, CURVE_POINTS), name, VERMILION, 1, opacity=0.6))
    return spectral_plot(traces, wavelengths, spectra.unit, height=HEIGHT, yaxis=axis(title))


def contributions_plot(exploration: Exploration, contributions: pd.DataFrame) -> go.Figure:
    """Both distances as a share of their limits, so that the one that matters stands higher."""
    wavelengths = exploration.wavelengths
    traces = [
        curve(wavelengths, 100 * contributions["t2"].to_numpy() / exploration.t2_limit, "part of T²", BLUE, 1.5),
        curve(wavelengths, 100 * contributions["q"].to_numpy() / exploration.q_limit, "part of Q", ORANGE, 1.5),
    ]
    return spectral_plot(traces, wavelengths, exploration.treated.unit, height=HEIGHT, yaxis=axis("% of the limit"))


def loadings_plot(exploration: Exploration, shown: Sequence[int]) -> go.Figure:
    """The components `shown` are counted from 1. A click on the legend shows any other."""
    wavelengths = exploration.wavelengths
    traces = []
    for number, loading in enumerate(exploration.loadings, start=1):
        color = PALETTE[(number - 1) % len(PALETTE)]
        traces.append(curve(wavelengths, loading, f"PC {number}", color, 1.5, visible=number in shown or "legendonly"))
    layout: dict[str, Any] = {"height": HEIGHT, "yaxis": axis("Loading"), "shapes": [rule(y=0)]}
    return spectral_plot(traces, wavelengths, exploration.treated.unit, **layout)


def variance_plot(explained: Floats) -> go.Figure:
    numbers = np.arange(1, len(explained) + 1)
    bars = go.Bar(x=numbers, y=100 * explained, name="each", marker_color=BLUE)
    total = line(numbers, 100 * np.cumsum(explained), "together", ORANGE, mode="lines+markers")
    axes: dict[str, Any] = {"xaxis": axis("Component", type="category"), "yaxis": axis("Variance explained (%)")}
    return new_plot([bars, total], height=HEIGHT, **axes)


def classes_plot(
    classes: pd.DataFrame, styles: Mapping[Any, Mapping[str, str]], unit: str | None, title: str, offset: Floats | float
) -> go.Figure:
    """The largest classes of `Exploration.by_class`, less `offset`, each in a band of one standard deviation."""
    counts = classes["count"].groupby("class", sort=False).first()
    shown = counts[counts.index.isin(counts.nlargest(MOST_CLASSES).index)]
    wavelengths = classes.index.unique("wavelength").to_numpy()
    colors = {class_name(name): style["color"] for name, style in styles.items()}  # the code 1 is the class "1"
    traces = []
    for position, (name, count) in enumerate(shown.items()):
        own = classes.xs(name, level="class")
        mean = own["mean"].to_numpy() - offset
        color = colors.get(class_name(name), GREY)  # a class outside the calibration set has no colour
        parts = spread_band(wavelengths, mean, own["sd"].fillna(0).to_numpy(), color)
        parts.append(curve(wavelengths, mean, f"{class_name(name)} ({count:,})", color, 1.5))
        traces += [part | {"legendgroup": str(position)} for part in parts]
    plot = spectral_plot(traces, wavelengths, unit, yaxis=axis(title))
    if len(shown) < len(counts):
        return with_note(plot, f"The {len(shown)} largest of {len(counts):,} classes are drawn.")
    return plot


def correlation_plot(correlation: pd.Series, unit: str | None) -> go.Figure:
    wavelengths = correlation.index.to_numpy()
    layout: dict[str, Any] = {"height": 300, "yaxis": axis("Correlation", range=(-1, 1)), "shapes": [rule(y=0)]}
    return spectral_plot([curve(wavelengths, correlation.to_numpy(), width=1.5)], wavelengths, unit, **layout)
