"""Tuning the B-spline basis."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from fda_core.basis import BSplineBasis, BSplineSearch, default_sizes
from fda_core.basis.knots import MAX_ORDER
from fda_core.basis.search import ORDERS
from fda_core.errors import DataError
from fda_core.methods.training import Treated
from fda_core.plots.basis import EPSILONS, error_curves, fit_plot, row_plot
from fda_core.plots.style import band_text, number
from fda_core.preprocessing import without_smoothing
from fda_core.ui.analysis import Analysis
from fda_core.ui.live_slider import live_slider
from fda_core.ui.settings import BasisSettings
from fda_core.ui.text import literal, show_error, show_notes
from fda_core.ui.visitor import current_workspace
from fda_core.ui.widgets import bound, chart

MOST_SPLINES = 1000
ERROR_HELP = (
    "Each wavelength is left out in turn and predicted from the others; this is the mean squared miss. Too few "
    "B-splines miss the peaks, and too many follow the noise. The target plays no part."
)


@dataclass
class BasisView:
    """What is looked at, which changes no result."""

    family: str = "B-splines"
    spectrum: int = 1
    coefficient: int = 1
    position: float = 0.5  # of the coefficient along the axis, which it keeps when the size changes
    drawn: tuple[int, int] | None = None  # the basis in the slower plots, which wait for the slider to rest
    orders: tuple[int, int] = (ORDERS[0], ORDERS[-1])
    sizes: tuple[int, int] | None = None
    points: int = 0


def spline_search(treated: Treated, view: BasisView) -> BSplineSearch:
    """Over the ranges that the visitor has set. Left alone, it is the search that the methods make."""
    usual, points = default_sizes(treated.X.shape[1]), treated.X.shape[1]
    if view.points != points or view.sizes is None:
        view.points, view.sizes = points, (usual[0], usual[-1])
    sizes = range(view.sizes[0], view.sizes[1] + 1)
    return treated.spline_search(range(view.orders[0], view.orders[1] + 1), None if sizes == usual else sizes)


def choose_search_range(view: BasisView) -> None:
    with st.expander("Search other orders and sizes"):
        orders, sizes = st.columns([1, 2])
        with orders:
            bound(st.slider, "Orders", view, "orders", min_value=1, max_value=MAX_ORDER)
        with sizes:
            most = max(min(view.points - 1, MOST_SPLINES), 2)
            bound(st.slider, "Sizes", view, "sizes", min_value=1, max_value=most)
        st.caption("Automatic always searches the usual range. Take the best of another range to use it.")


@st.fragment
def tune_splines(analysis: Analysis, search: BSplineSearch) -> None:
    """A fragment, so that a move of a slider redraws nothing else."""
    workspace, treated = current_workspace(), analysis.treated()
    settings, view = workspace.part(BasisSettings), workspace.part(BasisView)
    moving = _controls(settings, search, treated.spline_search())
    order, size = settings.order, settings.size
    error = float(search.errors.at[size, order])
    numbers = st.columns(3)
    numbers[0].metric("Leave-one-out error", number(error, 4), help=ERROR_HELP)
    numbers[1].metric(f"Best: order {search.order}, {search.size} B-splines", number(search.error, 4))
    numbers[2].metric(f"Compression: {view.points:,} points to {size}", f"{view.points / size:.1f} to 1")
    left, right = st.columns(2)
    with left:
        chart(error_curves(search, order, size), "leave_one_out")
    if not moving or view.drawn is None:
        view.drawn = order, size
    drawn = view.drawn
    try:
        # Not `treated.splines`, which would keep every basis that the slider passes.
        basis = workspace.memo(
            "splines",
            (analysis.chain_key, drawn),
            lambda: BSplineBasis(treated.chain.wavelengths_, *drawn).fit(treated.X[:1]),
        )
    except DataError as problem:
        show_error(problem)
        return
    with right:
        view.spectrum = min(view.spectrum, len(treated.X))
        spectrum, key = treated.X[view.spectrum - 1], (analysis.chain_key, drawn, view.spectrum)
        chart(workspace.memo("fit_plot", key, lambda: fit_plot(basis, spectrum, analysis.unit)), "fit")
    with st.container():
        st.caption(pin_text(settings.splines_automatic, f"order {order} with {size} B-splines", analysis))
        if not settings.splines_automatic and order > 1:
            st.caption("That includes “A few bands”, which on its own takes order 1, as a filter instrument measures.")
        if len(without_smoothing(analysis.steps)) < len(analysis.steps):
            st.caption("The error is taken before smoothing, which would hide the noise that makes it rise again.")
        show_notes(search.notes, warning=True)
    _show_row(basis, view, analysis.unit, len(treated.X))


def pin_text(automatic: bool, basis: str, analysis: Analysis) -> str:
    if automatic:
        return "**Automatic:** each method chooses its own basis. Move a slider to set one by hand."
    chain = literal(analysis.treated().chain.describe())
    return f"**Set by hand:** Selection and Compare use {basis}, and with it this preprocessing: {chain}."


def _controls(settings: BasisSettings, search: BSplineSearch, automatic: BSplineSearch) -> bool:
    def pin(size: int | None = None, order: int | None = None) -> None:
        settings.splines_automatic = False
        settings.order, settings.size = order or settings.order, size or settings.size

    if settings.splines_automatic:
        settings.order, settings.size = automatic.order, automatic.size
    possible = np.isfinite(search.errors)
    orders = possible.columns[possible.any()]
    settings.order = int(np.clip(settings.order, orders[0], orders[-1]))
    sizes = possible.index[possible[settings.order]]
    settings.size = int(np.clip(settings.size, sizes[0], sizes[-1]))
    order, size, best, switch = st.columns([2, 5, 1.9, 1.7], gap="medium", vertical_alignment="center")
    with order:
        limits: dict[str, Any] = {"min_value": int(orders[0]), "max_value": int(max(orders[-1], orders[0] + 1))}
        meaning = "The degree of the polynomial pieces, plus one: 4 is cubic."
        bound(st.slider, "Order", settings, "order", then=pin, help=meaning, disabled=len(orders) < 2, **limits)
    with size:
        moving = live_slider("Number of B-splines", int(sizes[0]), int(sizes[-1]), settings.size, pin, "size")
    best.button("Take the best", key="take_best", on_click=pin, args=(search.size, search.order), width="stretch")
    with switch:
        bound(st.toggle, "Automatic", settings, "splines_automatic")
    return moving


def _show_row(basis: BSplineBasis, view: BasisView, unit: str | None, spectra: int) -> None:
    st.subheader("The wavelengths behind one coefficient", anchor=False)
    controls, plot = st.columns([1, 2.4], gap="medium")
    view.coefficient = 1 + round(view.position * (basis.size_ - 1))

    def moved() -> None:
        view.position = (view.coefficient - 1) / max(basis.size_ - 1, 1)

    with controls:
        st.caption(
            "A coefficient is a weighted sum of the spectrum, and its weights are one row of the matrix R. Its range "
            "holds every weight above ε times the largest."
        )
        bound(st.number_input, "Coefficient", view, "coefficient", then=moved, min_value=1, max_value=basis.size_)
        ranges = {epsilon: tuple(basis.ranges(epsilon)[view.coefficient - 1]) for epsilon in EPSILONS}
        st.markdown("  \n".join(f"ε = {epsilon}: **{band_text(ends, unit)}**" for epsilon, ends in ranges.items()))
        bound(st.number_input, "Training spectrum in the fit above", view, "spectrum", min_value=1, max_value=spectra)
    with plot:
        row = view.coefficient - 1
        chart(current_workspace().memo("row_plot", (basis, row), lambda: row_plot(basis, row, unit)), "row_of_r")
