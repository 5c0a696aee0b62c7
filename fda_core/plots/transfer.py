"""The standards of a transfer on both instruments, before and after."""

from __future__ import annotations  # or the hints would load `go.Figure`, which is slow

from typing import Any

import numpy as np
import plotly.graph_objects as go

from fda_core._base.arrays import Floats
from fda_core._base.display import Display
from fda_core.calibration.transfer import Transfer
from fda_core.plots.style import BLUE, GREEN, GREY, ORANGE, axis, label, line, new_plot, points, rule
from fda_core.plots.thinning import curve, spectral_plot, spread_band


def _outline(wavelengths: Floats, values: Floats, name: str, color: str, **style: Any) -> list[dict[str, Any]]:
    mean = values.mean(axis=0)
    band = spread_band(wavelengths, mean, values.std(axis=0), color)
    return [*band, curve(wavelengths, mean, name, color, 1.5, **style)]


def standards_plot(
    wavelengths: Floats, unit: str | None, signal: str, old: Floats, new: Floats, moved: Floats
) -> go.Figure:
    """The standards (n, m) as each instrument saw them, and the new one's after the transfer."""
    traces = [
        *_outline(wavelengths, old, "first instrument", BLUE),
        *_outline(wavelengths, new, "new, before", ORANGE),
        curve(wavelengths, moved.mean(axis=0), "new, after", GREEN, 1.5, dash="dot"),
    ]
    return spectral_plot(traces, wavelengths, unit, yaxis=axis(signal))


def differences_plot(wavelengths: Floats, unit: str | None, old: Floats, new: Floats, moved: Floats) -> go.Figure:
    traces = [*_outline(wavelengths, new - old, "before", ORANGE), *_outline(wavelengths, moved - old, "after", GREEN)]
    return spectral_plot(traces, wavelengths, unit, yaxis=axis("New − first instrument"), shapes=[rule(y=0)])


def agreement_plot(transfer: Transfer, display: Display) -> go.Figure:
    """Each standard's prediction on the new instrument, against that on the first."""
    table = transfer.standards
    source = table["source"].to_numpy()
    digits = f".{display.decimals}f"
    hover: dict[str, Any] = {
        "text": [label(sample) for sample in table.index],
        "hovertemplate": f"sample %{{text}}<br>%{{x:{digits}}}, %{{y:{digits}}}<extra></extra>",
    }
    ends = np.array([source.min(), source.max()])
    traces = [
        points(source, table["before"].to_numpy(), "before", ORANGE, marker={"symbol": "circle-open"}, **hover),
        points(source, table["after"].to_numpy(), "after, each left out in turn", GREEN, **hover),
        line(ends, ends, color=GREY, width=1, dash="dash", hoverinfo="skip"),
    ]
    horizontal = axis(f"{display.label} on the first instrument")
    return new_plot(traces, xaxis=horizontal, yaxis=axis("On the new instrument"), showlegend=True)
