"""Principal components: a line through a cloud, what the components leave, and one component of meat spectra."""

import numpy as np
import plotly.graph_objects as go

from fda_core.lessons.components import TWO_WAVELENGTHS, Direction, MeatComponent, Rebuilding
from fda_core.lessons.plots.common import bars, here, padded, segments
from fda_core.plots.style import BLUE, GREY, ORANGE, VERMILION, axis, line, new_plot, points, rule, spectral_axis
from fda_core.plots.thinning import curve

SPECTRA_DRAWN = 12


def cloud_plot(result: Direction) -> go.Figure:
    """Each sample, joined to its place on the line."""
    direction = result.unit_vector
    on_line = np.outer(result.centred @ direction, direction)
    reach = 1.05 * np.linalg.norm(result.centred, axis=1).max()
    ends = np.array([-2, 2]) * reach
    traces = [
        line(*segments(result.centred, on_line), "left out", GREY, width=1, hoverinfo="skip"),
        line(ends * direction[0], ends * direction[1], color=ORANGE, width=1.5, hoverinfo="skip"),
        points(on_line[:, 0], on_line[:, 1], "scores", ORANGE, size=6),
        points(result.centred[:, 0], result.centred[:, 1], "samples", BLUE),
    ]
    first, second = (f"Centred absorbance, {wavelength} nm" for wavelength in TWO_WAVELENGTHS)
    # Equal scales, so that a right angle looks like one.
    vertical = axis(second, range=(-0.8 * reach, 0.8 * reach), scaleanchor="x")
    return new_plot(traces, xaxis=axis(first, range=(-reach, reach)), yaxis=vertical)


def variance_plot(result: Direction) -> go.Figure:
    shares = 100 * result.shares
    traces = [line(shares.index, shares.to_numpy(), "kept", width=2.5), here(result.angle, shares[result.angle])]
    horizontal = axis("Angle of the line (°)", range=(-5, 185), dtick=45)
    return new_plot(traces, xaxis=horizontal, yaxis=axis("Share of the variance (%)", range=(0, 100)))


def residuals_plot(result: Rebuilding) -> go.Figure:
    """Some of the mixtures, above what the components leave of them."""
    wavelengths = result.spectra.wavelengths
    traces = [
        curve(wavelengths, result.spectra.values[:SPECTRA_DRAWN], "mixtures", BLUE, width=1),
        curve(wavelengths, result.residuals[:SPECTRA_DRAWN], "what the components leave", VERMILION, 1, yaxis="y2"),
    ]
    return new_plot(
        traces,
        xaxis=spectral_axis("nm", anchor="y2"),
        yaxis=axis("Absorbance", domain=(0.53, 1)),
        yaxis2=axis("Residual", domain=(0, 0.47), range=(-0.45, 0.45)),
    )


def scree_plot(result: Rebuilding) -> go.Figure:
    shares = 100 * result.explained
    colors = [BLUE if number <= result.count else GREY for number in shares.index]
    vertical = axis("Variance explained (%)", range=(0, 1.12 * shares.max()))
    horizontal = axis("Component: the blue ones are used", dtick=1)
    return new_plot([bars(shares.index, shares.to_numpy(), colors)], xaxis=horizontal, yaxis=vertical)


def loading_plot(result: MeatComponent) -> go.Figure:
    trace = line(result.wavelengths, result.loading, f"component {result.number}", width=2.5)
    vertical = axis("Loading", range=padded([0], result.loading))
    return new_plot([trace], xaxis=spectral_axis("nm"), yaxis=vertical, shapes=[rule(y=0)], showlegend=True)


def fat_plot(result: MeatComponent) -> go.Figure:
    trace = points(result.fat, result.scores, f"samples (r = {result.correlation:z.2f})", opacity=0.7)
    vertical = axis(f"Score on component {result.number}")
    return new_plot([trace], xaxis=axis("Fat (%)"), yaxis=vertical, showlegend=True)
