"""The histogram of a permutation test."""

import numpy as np
import plotly.graph_objects as go

from fda_core._base.display import Display
from fda_core.comparison.permutation import PermutationTest
from fda_core.plots.style import GREY, VERMILION, axis, line, new_plot

BINS = 40  # over the shuffled figures and the real one


def permutation_plot(test: PermutationTest, target: Display | None = None) -> go.Figure:
    """Draw the histogram of the shuffled figures, and a line at the real one. `target` gives the unit.

    Examples
    --------
    >>> from fda_core import Study, permutation_test, simulate
    >>> test = permutation_test(Study(simulate(40, 30).spectra, "target"), "ridge", "none", rounds=19)
    >>> [trace.name for trace in permutation_plot(test).data]
    ['shuffled values', 'real values']
    """
    study = test.study
    edges = np.histogram_bin_edges(np.r_[test.shuffled, test.observed], BINS)
    counts = np.histogram(test.shuffled, edges)[0]
    bars = {"type": "bar", "x": (edges[:-1] + edges[1:]) / 2, "y": counts, "width": np.diff(edges)}
    traces = [
        bars | {"name": "shuffled values", "marker": {"color": GREY}},
        line([test.observed] * 2, [0, counts.max()], "real values", VERMILION, 3),
    ]
    where = f" in a new {study.batching.noun}" if study.batching else ""
    if study.plan.as_classes:
        horizontal = axis(f"Balanced accuracy{where}", tickformat=".0%")
    else:
        title = f"RMSE{where}" if where else "RMSECV"
        horizontal = axis(target.heading(title) if target else title)
    return new_plot(traces, height=280, xaxis=horizontal, yaxis=axis("Shuffles"), showlegend=True)
