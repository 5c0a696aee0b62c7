"""Figures for a report that is passed on, and so shows no single spectrum."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from fda_core.arrays import Floats
from fda_core.axis import stretches
from fda_core.plots.style import (
    BLUE,
    GREY,
    ORANGE,
    axis,
    figure,
    label,
    line,
    points,
    rule,
    shaded,
    spectral_axis,
    translucent,
)
from fda_core.validation import Comparison


def _broken(wavelengths: Floats, values: Floats) -> tuple[Floats, Floats]:
    """With a break in the line at each gap of the axis."""
    gaps = [part.start for part in stretches(wavelengths)[1:]]
    return np.insert(wavelengths, gaps, np.nan), np.insert(values, gaps, np.nan)


def mean_and_spread(values: Floats, wavelengths: Floats, unit: str | None, title: str) -> go.Figure:
    """The mean spectrum, in a band of one standard deviation each way."""
    mean, deviation = values.mean(axis=0), values.std(axis=0)
    outlines = [
        line(
            np.r_[wavelengths[part], wavelengths[part][::-1]],
            np.r_[(mean + deviation)[part], (mean - deviation)[part][::-1]],
            width=0,
            fill="toself",
            fillcolor=translucent(BLUE, 0.2),
            hoverinfo="skip",
        )
        for part in stretches(wavelengths)
    ]
    return figure(
        [*outlines, line(*_broken(wavelengths, mean), width=1.5)], xaxis=spectral_axis(unit), yaxis=axis(title)
    )


def reliance(model: Any, unit: str | None) -> go.Figure:
    """How much a fitted method leans on each wavelength, with its bands if it selects."""
    return figure(
        [line(*_broken(model.wavelengths_, model.importance_), width=1.5)],
        xaxis=spectral_axis(unit),
        yaxis=axis("Reliance", range=[0, 1.05]),
        shapes=shaded(getattr(model, "bands_", ()), "Bands", ORANGE),
    )


def held_out(comparison: Comparison, name: str) -> tuple[go.Figure, go.Figure]:
    """One method's predictions against the reference, and its residuals."""
    table, target = comparison.predictions, comparison.study.target
    table = table[table["method"] == name].assign(residual=lambda rows: rows["prediction"] - rows["reference"])
    ends = [table["reference"].min(), table["reference"].max()]

    def markers(column: str) -> list[dict[str, Any]]:
        return [
            points(rows["reference"], rows[column], str(part), color, 5, text=[label(each) for each in rows["sample"]])
            for (part, rows), color in zip(table.groupby("set"), (BLUE, ORANGE), strict=False)
        ]

    across = axis(f"Reference {target}")
    diagonal = line(ends, ends, color=GREY, width=1, dash="dash")
    return (
        figure([diagonal, *markers("prediction")], xaxis=across, yaxis=axis(f"Predicted {target}")),
        figure(markers("residual"), xaxis=across, yaxis=axis("Predicted − reference"), shapes=[rule(y=0)]),
    )
