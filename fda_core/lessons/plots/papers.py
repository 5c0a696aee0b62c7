"""The papers' figures, drawn from a rerun. Each function gives them by the name on their tab."""

import numpy as np
import plotly.graph_objects as go

from fda_core._base.display import number
from fda_core.lessons.papers.gaussians import GaussianRerun
from fda_core.lessons.papers.headline import Headline
from fda_core.lessons.papers.splines import SplineRerun
from fda_core.lessons.plots.common import LOG_TICKS, bars
from fda_core.plots.basis import error_curves, kernels_plot, row_plot
from fda_core.plots.selection import mean_spectrum, weights_plot
from fda_core.plots.style import BLUE, GREY, ORANGE, PALETTE, axis, line, new_plot, points, shaded, signal_title
from fda_core.plots.thinning import curve, spectral_plot

FUNCTIONS_SHOWN = 4  # those with the largest scalars; more hide each other


def spline_plots(rerun: SplineRerun) -> dict[str, go.Figure]:
    network, unit = rerun.models["MI + RBFN"], rerun.study.spectra.unit
    return {
        "Figs. 2, 3: weights": weights_plot(network.result_, rerun.models["PLSR"].result_, unit),
        "Fig. 1: a row of R": row_plot(network.basis_, int(network.selected_[0]), unit),
        "Basis": error_curves(rerun.search),
    }


def _errors_plot(rerun: GaussianRerun) -> go.Figure:
    """The test errors that the verdict rests on, beside the published ones if this is the paper's data."""
    names = ["Plain", "Scaled"]
    ours = rerun.judged_nmse
    series = [(f"ours: {rerun.preferred.pretreatment.title}", ours, [number(nmse) for nmse in ours], BLUE)]
    if rerun.experiment:
        theirs = [rerun.experiment.plain_nmse, rerun.experiment.scaled_nmse]
        series.append(("published", theirs, [f"{nmse:g}" for nmse in theirs], GREY))
    traces = [
        bars(names, errors, color, name=name, showlegend=True, texttemplate=labels)
        for name, errors, labels, color in series
    ]
    top = 1.15 * max(max(trace["y"]) for trace in traces)  # room for the labels
    return new_plot(traces, yaxis=axis("Test NMSE", tickformat="~g", range=(0, top)))


def _count_plot(rerun: GaussianRerun) -> go.Figure:
    """The errors by kernel count, under the pretreatment of the variant that validation prefers."""
    traces = []
    for variant, color in zip(rerun.judged, (BLUE, ORANGE), strict=True):
        errors = rerun.validation[variant.title]
        tests = rerun.test[variant.title]
        counts = errors.index.to_numpy()
        chosen = rerun.models[variant.title].kernels
        label = "scaled" if variant.scaled else "plain"
        traces.append(line(counts, errors.to_numpy(), f"{label}, 10-fold", color))
        traces.append(line(counts, tests.to_numpy(), f"{label}, test", color, dash="dot"))
        traces.append(points([chosen], [errors[chosen]], color=color, size=14, marker={"symbol": "star"}))
    title = f"Number of kernels ({rerun.preferred.pretreatment.title}); a star marks the choice"
    return new_plot(traces, xaxis=axis(title), yaxis=axis("NMSE", **LOG_TICKS))


def gaussian_plots(rerun: GaussianRerun) -> dict[str, go.Figure]:
    model = rerun.models[rerun.preferred.title]
    chain, basis, scalars = model.inputs.chain, model.inputs.basis, model.function_scalars
    unit = rerun.study.spectra.unit
    spectra = chain.apply(rerun.study.training.sample().spectra())
    signal = "After SNV" if chain.steps_ else signal_title(rerun.study.spectra.quantity)
    heaviest = np.argsort(-scalars, kind="stable")[: min(FUNCTIONS_SHOWN, np.count_nonzero(scalars))]
    kept = [
        curve(basis.wavelengths_, basis.functions_[each], f"{each + 1} (× {scalars[each]:g})", PALETTE[place])
        for place, each in enumerate(heaviest)
    ]
    return {
        "Errors": _errors_plot(rerun),
        "Fig. 2: kernels": kernels_plot(basis, spectra, unit, signal),
        "Fig. 4: functions": spectral_plot(kept, basis.wavelengths_, unit, yaxis=axis("Orthonormal function")),
        "Count": _count_plot(rerun),
    }


def headline_plots(rerun: Headline) -> dict[str, go.Figure]:
    table, spectra, mean = rerun.table, rerun.study.spectra, mean_spectrum(rerun.study)
    stages = ("selection_seconds", "selecting", BLUE), ("basis_seconds", "choosing the basis", GREY)
    times = [go.Bar(x=table.index, y=table[column], name=name, marker_color=color) for column, name, color in stages]
    heights = np.interp(rerun.wavelengths, spectra.wavelengths, mean)
    traces = [curve(spectra.wavelengths, mean, "", GREY), points(rerun.wavelengths, heights, "wavelengths", ORANGE, 9)]
    ranges = shaded(rerun.bands, "ranges of the coefficients", BLUE)
    chosen = spectral_plot(traces, spectra.wavelengths, spectra.unit, yaxis=axis("Mean spectrum"), shapes=ranges)
    return {"Time": new_plot(times, barmode="stack", yaxis=axis("Seconds")), "What was selected": chosen}
