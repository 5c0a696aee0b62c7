"""Tuning the B-spline basis."""

import math
from dataclasses import dataclass

import numpy as np
import streamlit as st

from fda_core._base.display import number
from fda_core._base.errors import DataError
from fda_core.basis import BSplineBasis, BSplineSearch, GaussianBasis, default_sizes
from fda_core.basis.knots import MAX_ORDER
from fda_core.basis.search import ORDERS
from fda_core.methods.training import Treated
from fda_core.notes.phrases import counted
from fda_core.plots.basis import EPSILONS, error_curves, fit_plot, row_plot
from fda_core.plots.style import band_text, signal_title
from fda_core.preprocessing import without_smoothing
from fda_core.project.project import Project
from fda_core.project.working_set import coefficients_in, fitted_chain, spline_search, treated_spectra
from fda_core.report import exports
from fda_core.ui.screens.basis_error import typical_miss
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.visitor import redraw_unless_current
from fda_core.ui.widgets.controls import control
from fda_core.ui.widgets.live_slider import live_slider
from fda_core.ui.widgets.navigation import answer
from fda_core.ui.widgets.outputs import chart, csv_download
from fda_core.ui.widgets.text import literal, show_error, show_notes

MOST_SPLINES = 1000
SHAPES = {1: "Flat", 2: "Straight", 3: "Quadratic", 4: "Cubic", 5: "Quartic"}  # of the pieces, by order
AS_GOOD = 1.05  # times the least typical miss
CLEARLY_WORSE = 2  # times; up to that, the cause may be only where the knots happen to fall
BEST_HELP = "Of the sizes that were searched. If the curve is still falling at its end, more would fit closer."
ERROR_HELP = (
    "Each wavelength is left out in turn and predicted from the others. This is the mean squared miss, and its root "
    "is the typical miss. The target plays no part."
)


@dataclass
class BasisView:
    family: str = "B-splines"
    spectrum: int = 1
    position: float = 0.5  # of the coefficient along the axis, which it keeps when the size changes
    drawn: tuple[int, int] | None = None  # the basis in the slower plots, which wait for the slider to rest


def show_splines(opened: OpenProject) -> None:
    project = opened.project
    points = len(fitted_chain(project).wavelengths_)
    with st.container():
        try:
            with st.spinner("Trying every order and size…"):
                search = spline_search(project, project.recipe.search_orders, project.recipe.search_sizes)
                usual = spline_search(project)
            _tune(opened, treated_spectra(project), search, (usual.order, usual.size))
        except DataError as error:
            show_error(error)
    _choose_search_range(project, points)


def _choose_search_range(project: Project, points: int) -> None:
    recipe = project.recipe
    usual = default_sizes(points)
    sizes = recipe.search_sizes or (usual[0], usual[-1])
    orders = recipe.search_orders or (ORDERS[0], ORDERS[-1])
    with st.expander("Search other orders and sizes"):
        left, right, back = st.columns([2, 4, 1.3], vertical_alignment="center")
        with left:
            limits = {"min_value": 1, "max_value": max(MAX_ORDER, orders[1])}
            control(st.slider, "Orders", orders, lambda ends: project.edit(search_orders=ends), key="orders", **limits)
        with right:
            limits = {"min_value": 1, "max_value": max(min(points - 1, MOST_SPLINES), sizes[1], 2)}
            control(st.slider, "Sizes", sizes, lambda ends: project.edit(search_sizes=ends), key="sizes", **limits)
        back.button(
            "Usual range",
            key="usual_range",
            disabled=recipe.search_orders is None and recipe.search_sizes is None,
            on_click=lambda: project.edit(search_orders=None, search_sizes=None),
        )
        st.caption("Automatic always searches the usual range. Take the best of another range to use it.")


def _nearest(search: BSplineSearch, order: int, size: int) -> tuple[int, int]:
    """The basis nearest to this one among those that were searched."""
    possible = np.isfinite(search.errors)
    orders = possible.columns[possible.any()]
    order = int(np.clip(order, orders[0], orders[-1]))
    sizes = possible.index[possible[order]]
    return order, int(np.clip(size, sizes[0], sizes[-1]))


@st.fragment
def _tune(opened: OpenProject, treated: Treated, search: BSplineSearch, automatic: tuple[int, int]) -> None:
    """A fragment, so that a move of a slider redraws nothing else."""
    redraw_unless_current(opened)
    project = opened.project
    view = opened.views.get(BasisView)
    pinned = project.recipe.splines
    order, size = _nearest(search, *(pinned or automatic))
    is_moving = _controls(opened, search, order, size)
    with answer():
        _show_verdict(project, treated, search, order, size)
        left, right = st.columns(2)
    with left:
        chart(
            error_curves(search, order, size),
            "leave_one_out",
            lambda: search.errors.add_prefix("order ").rename_axis("size"),
        )
    if not is_moving or view.drawn is None:
        view.drawn = order, size
    drawn = view.drawn
    try:
        # Not `treated.splines`, which would keep every basis that the slider passes.
        unfitted = BSplineBasis(treated.chain.wavelengths_, *drawn)
        basis = opened.memos.get("splines", (treated.chain, drawn), lambda: unfitted.fit(treated.X[:1]))
    except DataError as problem:
        show_error(problem)
        return
    row = min(view.spectrum, len(treated.X)) - 1
    unit = project.spectra.unit
    title = signal_title(project.spectra.quantity, treated.chain)
    with right:
        chart(opened.memos.get("fit plot", (basis, row), lambda: fit_plot(basis, treated.X[row], unit, title)), "fit")
    with st.container():
        _explain(project, search, (order, size))
    points = treated.X.shape[1]
    error, best, compression = st.columns(3)
    error.metric("Leave-one-out error", number(float(search.errors.at[size, order]), 4), help=ERROR_HELP)
    best.metric(f"Best: order {search.order}, {search.size} B-splines", number(search.error, 4), help=BEST_HELP)
    compression.metric(f"Compression: {points:,} points to {size}", f"{points / size:.1f} to 1")
    offer_coefficients(project, basis)
    _show_row(opened, basis, len(treated.X))


def _show_verdict(project: Project, treated: Treated, search: BSplineSearch, order: int, size: int) -> None:
    error = float(search.errors.at[size, order])
    miss = typical_miss(error, treated.before_smoothing(), project.spectra.quantity)
    st.info(
        f"**With {counted(size, 'B-spline')} in place of {treated.X.shape[1]:,} points, the typical miss is "
        f"{miss}.**  \n{_against_best(search, order, size)}"
    )


def _against_best(search: BSplineSearch, order: int, size: int) -> str:
    if (order, size) == (search.order, search.size):
        return "No basis in the plot does better."
    errors = search.errors[order]
    best = f"the best, {search.size} of order {search.order}"
    if errors[size] <= AS_GOOD**2 * search.error:
        return f"That is about as good as {best}."
    times = f"{math.sqrt(errors[size] / search.error):,.1f} times" if search.error else "more than"
    cause = ""
    if errors[size] > CLEARLY_WORSE**2 * errors.min():
        cause = " Too few miss the peaks." if size < errors.idxmin() else " Too many follow the noise."
    return f"That is {times} the miss of {best}.{cause}"


def offer_coefficients(project: Project, basis: BSplineBasis | GaussianBasis) -> None:
    csv_download(
        "Coefficients of every spectrum",
        lambda: coefficients_in(project, basis),
        "basis-coefficients.csv",
        key="download_coefficients",
        help="In the basis on show: one row a spectrum, with its id.",
    )


def _explain(project: Project, search: BSplineSearch, shown: tuple[int, int]) -> None:
    pinned = project.recipe.splines
    st.caption(pin_text(f"order {pinned[0]} with {pinned[1]} B-splines" if pinned else None))
    if pinned and pinned != shown:
        st.warning(
            f"Your order {pinned[0]} with {pinned[1]} B-splines is kept, but it lies outside this search. The plots "
            f"show the nearest: order {shown[0]} with {shown[1]}."
        )
    if pinned and pinned[0] > 1:
        st.caption("That includes “A few bands”, which on its own takes order 1: the means over narrow ranges.")
    steps = project.recipe.fixed_steps
    if len(without_smoothing(steps)) < len(steps):
        st.caption("The error is taken before smoothing, which would hide the noise that makes it rise again.")
    show_notes(search.notes, warning=True)


def pin_text(basis: str | None) -> str:
    """What it means that this `basis`, or none, is set by hand."""
    if basis is None:
        return "**Automatic:** each method chooses its own basis. Move the slider to set one by hand."
    return f"**Set by hand:** Selection and Compare use {basis}. The preprocessing stays as the Data screen has it."


def _controls(opened: OpenProject, search: BSplineSearch, order: int, size: int) -> bool:
    """Draw the controls of order and size, which each keep the other. Return whether the size is being dragged."""
    project = opened.project

    def pin_order(new_order: int) -> None:
        project.edit(splines=(new_order, (project.recipe.splines or (order, size))[1]))

    def pin_size(new_size: int) -> None:
        project.edit(splines=((project.recipe.splines or (order, size))[0], new_size))

    def set_automatic(is_automatic: bool) -> None:
        project.edit(splines=None if is_automatic else (order, size))

    possible = np.isfinite(search.errors)
    orders = possible.columns[possible.any()]
    sizes = possible.index[possible[order]]
    slider, shape, best, switch = st.columns([5, 2.4, 1.8, 1.7], gap="medium", vertical_alignment="bottom")
    with slider:
        label = "Number of B-splines: more follow finer detail"
        is_moving = live_slider(label, int(sizes[0]), int(sizes[-1]), size, pin_size, "size", opened.id)
    with shape:
        control(
            st.selectbox,
            "Shape of each piece",
            order,
            pin_order,
            key="order",
            options=[int(each) for each in orders],
            format_func=lambda each: f"{SHAPES[each]} (order {each})" if each in SHAPES else f"Order {each}",
            help="The order is the degree of the polynomial pieces, plus one. A higher one bends more smoothly.",
        )
    best.button(
        "Take the best",
        key="take_best",
        on_click=lambda: project.edit(splines=(search.order, search.size)),
        width="stretch",
    )
    with switch:
        control(st.toggle, "Automatic", project.recipe.splines is None, set_automatic, key="splines_automatic")
    return is_moving


def choose_spectrum(view: BasisView, label: str, count: int) -> None:
    shown = min(view.spectrum, count)
    limits = {"min_value": 1, "max_value": count}
    control(st.number_input, label, shown, lambda value: setattr(view, "spectrum", value), key="spectrum", **limits)


def _show_row(opened: OpenProject, basis: BSplineBasis, spectra: int) -> None:
    view = opened.views.get(BasisView)
    unit = opened.project.spectra.unit
    row = round(view.position * (basis.size_ - 1))

    def move(coefficient: int) -> None:
        view.position = (coefficient - 1) / max(basis.size_ - 1, 1)

    st.subheader("The wavelengths behind one coefficient", anchor=False)
    controls, plot = st.columns([1, 2.4], gap="medium")
    with controls:
        st.caption(
            "A coefficient is a weighted sum of the spectrum, and its weights are one row of the matrix R. Its range "
            "holds every weight above ε times the largest."
        )
        control(st.number_input, "Coefficient", row + 1, move, key="coefficient", min_value=1, max_value=basis.size_)
        ranges = {epsilon: tuple(basis.ranges(epsilon)[row]) for epsilon in EPSILONS}
        lines = [f"ε = {epsilon}: **{literal(band_text(ends, unit))}**" for epsilon, ends in ranges.items()]
        st.markdown("  \n".join(lines))
        choose_spectrum(view, "Spectrum in the fit above", spectra)
    with plot:
        weights = opened.memos.get("row plot", (basis, row), lambda: row_plot(basis, row, unit))
        chart(weights, "row_of_r", lambda: exports.by_wavelength(basis.wavelengths_, weight=basis.projection_[row]))
