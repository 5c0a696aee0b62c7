"""The inside of PLSR, PCR or PLS-DA, as the report and the screen both show it."""

from collections.abc import Sequence

import pandas as pd

from fda_core._base.arrays import Band
from fda_core._base.display import Display
from fda_core.comparison.pls_view import HIGH_LEVERAGE, LARGE_RESIDUAL, PLSView
from fda_core.plots.pls_view import pls_drawers
from fda_core.report import blocks
from fda_core.report.blocks import Block, Plot

SCORES = "Scores and loadings"
COMPONENTS = "Variance and error"
WAVELENGTHS = "Regression vector and VIP"
INFLUENCE = "Leverage and residual"
PARTS = (SCORES, COMPONENTS, WAVELENGTHS, INFLUENCE)


def about_model(view: PLSView) -> str:
    whole = view.variance.iloc[-1]
    return (
        f"Fitted on the calibration set, with {view.result.summary} for {whole['x_cumulative']:.1%} of the variance "
        f"in X and {whole['y_cumulative']:.1%} in y. Preprocessing: {view.result.preprocessing}."
    )


def pls_blocks(
    view: PLSView,
    display: Display,
    part: str,
    color_by: str | None = None,
    components: tuple[int, int] = (1, 2),
    true_bands: Sequence[Band] = (),
) -> list[Block]:
    """Give the plots of one of the `PARTS`, with their numbers and a few words on how to read them."""
    color_by = view.study.target if color_by is None else color_by
    drawers = pls_drawers(view, color_by, components, display, true_bands)
    colors = view.column(color_by).set_axis(view.scores.index)
    tables = {name: getattr(view, name) for name in drawers} | {"scores": pd.concat([view.scores, colors], axis=1)}

    def drawn(names: list[str], *sentences: str) -> list[Block]:
        plots = (Plot(drawers[name](), f"{view.result.name}_{name}", tables[name]) for name in names)
        return [blocks.plots(*plots), blocks.text(*sentences)]

    parts = {
        SCORES: lambda: drawn(
            ["scores", "loadings"],
            f"Each point is a calibration spectrum, coloured by {color_by}. Clusters and stray points show here.",
            "A loading is the spectral shape that its component adds.",
        ),
        COMPONENTS: lambda: drawn(
            ["variance", "errors"],
            "Bars are each component's share, and lines their sum. The sum can only grow, so the held-out error picks",
            "the number. That makes its lowest value a little optimistic: quote the comparison's figure.",
        ),
        WAVELENGTHS: lambda: drawn(
            ["coefficients", "vip"],
            "The coefficients apply to the treated spectrum"
            + (", and give each class's log probability." if view.study.plan.as_classes else "."),
            "A VIP above 1 counts as important, though a model may use a band only to cancel something else.",
        ),
        INFLUENCE: lambda: drawn(
            ["influence"],
            "A sample with high leverage pulls the model towards itself, and one with a large residual fits poorly.",
            f"Check any that has both. The lines are at {HIGH_LEVERAGE} times the mean leverage, and at",
            f"{LARGE_RESIDUAL} standard deviations.",
        ),
    }
    return parts[part]()
