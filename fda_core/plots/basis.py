"""Choosing a basis: its error, its fit, and the wavelengths behind a coefficient."""

import numpy as np
import plotly.graph_objects as go

from fda_core._base.arrays import Floats
from fda_core.basis import Basis, BSplineSearch, GaussianBasis
from fda_core.basis.search import ORDERS
from fda_core.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    VERMILION,
    axis,
    line,
    new_plot,
    points,
    shaded,
    spectral_axis,
)
from fda_core.plots.thinning import curve, spectral_plot

EPSILONS = (0.01, 0.05)
# These plots follow sliders. To fit its margins to the labels, Plotly would draw each of them several times.
FIXED_MARGINS = {"l": 85, "r": 15, "t": 36, "b": 56, "autoexpand": False}
TWO_LEGEND_ROWS = 56  # pixels; in a narrow window, the legend of the orders wraps
LOGARITHMIC = {"type": "log", "tickformat": ".1~e"}
RANGES_BESIDE = 1.5  # on each side of a coefficient's range, show this many times its width
LEAST_BESIDE = 20  # and at least one part in this many of the axis
FAINTEST_KERNEL = 1e-3  # lower tails are not drawn, since they would pile up along the axis


def error_curves(search: BSplineSearch, order: int | None = None, size: int | None = None) -> go.Figure:
    """The root of the leave-one-out error of every order against the size, with the best and the given basis marked."""
    errors = search.errors.replace(np.inf, np.nan) ** 0.5
    sizes = errors.index.to_numpy()
    traces = []
    for tried in errors:
        color = PALETTE[(tried - min(ORDERS)) % len(PALETTE)]  # an order keeps its colour, whichever were tried
        width = 2.5 if tried == order else 1.2
        traces.append(line(sizes, errors[tried].to_numpy(), f"order {tried}", color, width))
    traces.append(points([search.size], [search.error**0.5], "best", VERMILION, size=12, marker={"symbol": "star"}))
    if order is not None and size is not None:
        ring = {"symbol": "circle-open", "line": {"width": 3}}
        traces.append(points([size], [errors.at[size, order]], "chosen", VERMILION, size=18, marker=ring))
    vertical = axis("Typical miss (leave-one-out)", type="log" if search.error > 0 else "linear", tickformat="~g")
    margin = FIXED_MARGINS | {"t": TWO_LEGEND_ROWS}
    return new_plot(traces, height=300, xaxis=axis("Number of B-splines"), yaxis=vertical, margin=margin)


def fit_plot(basis: Basis, spectrum: Floats, unit: str | None, title: str) -> go.Figure:
    """One spectrum with its fit, above what the fit leaves."""
    wavelengths = basis.wavelengths_
    fitted = basis.inverse_transform(basis.transform(spectrum[None]))[0]
    traces = [
        curve(wavelengths, spectrum, "spectrum", GREY, width=4, opacity=0.6),
        curve(wavelengths, fitted, "fit", BLUE, width=1.5),
        curve(wavelengths, spectrum - fitted, "residual", VERMILION, width=1, yaxis="y2"),
    ]
    return spectral_plot(
        traces,
        wavelengths,
        unit,
        height=300,
        margin=FIXED_MARGINS,
        xaxis=spectral_axis(unit, anchor="y2"),
        yaxis=axis(title, domain=(0.38, 1)),
        yaxis2=axis("Residual", domain=(0, 0.32), tickformat=".2~g", nticks=5),
    )


def row_plot(basis: Basis, coefficient: int, unit: str | None) -> go.Figure:
    """One row of R, scaled to a largest weight of 1, around its ranges at each of `EPSILONS`."""
    row = basis.projection_[coefficient]
    wavelengths = basis.wavelengths_
    shapes = []
    for epsilon, color in zip(EPSILONS, (ORANGE, GREEN), strict=True):
        low, high = basis.ranges(epsilon)[coefficient]
        shapes += shaded([(low, high)], f"range at ε = {epsilon}", color)
    low, high = basis.ranges(min(EPSILONS))[coefficient]  # the widest of them
    beside = max(RANGES_BESIDE * (high - low), np.ptp(wavelengths) / LEAST_BESIDE)
    near = (wavelengths >= low - beside) & (wavelengths <= high + beside)
    trace = curve(wavelengths[near], row[near] / np.abs(row).max(), f"row {coefficient + 1} of R")
    vertical = axis("Relative weight")
    return spectral_plot(
        [trace], wavelengths[near], unit, height=290, margin=FIXED_MARGINS, yaxis=vertical, shapes=shapes
    )


def kernels_plot(basis: GaussianBasis, spectra: Floats, unit: str | None, title: str, step: int = -1) -> go.Figure:
    """The kernels after this step of their optimisation (0 is the start), over a few of the spectra."""
    wavelengths = basis.wavelengths_
    typical = np.percentile(spectra, [5, 50, 95], axis=0)
    kernels = basis.kernels(step)
    kernels = np.where(kernels > FAINTEST_KERNEL, kernels, np.nan)
    traces = [
        curve(wavelengths, typical, "spectra (5%, median, 95%)", GREY, width=1.2),
        curve(wavelengths, kernels, "kernels", BLUE if step else ORANGE, width=1.3, yaxis="y2"),
    ]
    behind = {"overlaying": "y", "visible": False, "range": (0, 2.5)}
    return spectral_plot(traces, wavelengths, unit, height=280, yaxis=axis(title), yaxis2=behind)


def optimisation_plot(basis: GaussianBasis) -> go.Figure:
    """The fitting error at each step of the kernels' optimisation."""
    trace = line(np.arange(len(basis.error_path_)), basis.error_path_)
    return new_plot(
        [trace], height=300, xaxis=axis("Step of the optimisation"), yaxis=axis("Fitting error", **LOGARITHMIC)
    )
