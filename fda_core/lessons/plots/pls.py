"""A regression vector, and the errors by the number of components."""

import plotly.graph_objects as go

from fda_core.lessons.plots.common import here, padded, star
from fda_core.lessons.pls import ComponentFit
from fda_core.plots.style import BLUE, GREEN, GREY, axis, line, new_plot, rule, shaded, spectral_axis


def coefficients_plot(result: ComponentFit) -> go.Figure:
    """The regression vector. Its axis holds still until the vector outgrows it."""
    return new_plot(
        [line(result.wavelengths, result.coefficients, "regression vector", width=2.5)],
        xaxis=spectral_axis("nm"),
        yaxis=axis("Coefficient", range=padded([-3, 4], result.coefficients)),
        shapes=[*shaded(result.true_bands, "the analyte's band", GREEN, opacity=0.16), rule(y=0)],
    )


def errors_plot(result: ComponentFit) -> go.Figure:
    errors = result.errors
    counts = errors.index.to_numpy()
    traces = [
        line(counts, errors["cv"].to_numpy(), "cross-validation", BLUE, width=2.5),
        line(counts, errors["new"].to_numpy(), "new samples", GREEN, dash="dash"),
        line(counts, errors["fitting"].to_numpy(), "fitting", GREY),
        star(result.best_count, errors["cv"].min(), name=""),
        here(result.count, result.error["cv"], name=""),
    ]
    vertical = axis("RMSE", range=(0, 1.08 * errors.to_numpy().max()))
    return new_plot(traces, xaxis=axis("Number of components", range=padded(counts, share=0.03)), yaxis=vertical)
