"""Spectra in outline, for a report that is passed on and so shows no single spectrum."""

import numpy as np
import plotly.graph_objects as go

from fda_core.arrays import Floats
from fda_core.axis import stretches
from fda_core.plots.style import BLUE, axis, line, translucent
from fda_core.plots.thinning import curve, spectral_figure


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
    return spectral_figure([*outlines, curve(wavelengths, mean, width=1.5)], wavelengths, unit, yaxis=axis(title))
