"""A selection's settings and result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from fda_core.arrays import Band
from fda_core.axis import bands_of, inside
from fda_core.methods import METHODS
from fda_core.plots import selection as plots
from fda_core.plots.basis import EPSILONS
from fda_core.plots.style import number, unit_text
from fda_core.ui.analysis import Analysis
from fda_core.ui.preprocess_view import working_on
from fda_core.ui.settings import MethodSettings
from fda_core.ui.text import counted, literal, show_notes
from fda_core.ui.visitor import current_workspace
from fda_core.ui.widgets import bound, chart, csv_download

SELECTORS = {
    "spline-mi-rbfn": "Rossi et al.: adds the B-spline coefficients that tell most about the target, and drops any "
    "that become redundant. A nonlinear network judges each step.",
    "spline-mi-linear": "The same search by mutual information, with linear regression judging each step.",
    "gaussian-delta-lssvm": "Kärnä and Lendasse: scales each Gaussian function from 0 to 1, so that similar spectra "
    "have similar targets. A scalar of 0 drops the function.",
    "bands": "Looks for a few wavelength ranges that predict well on their own, as for a filter instrument.",
}
STOPS = {"best": "At the step with the least error", "first-fall": "At the first fall (as published)"}


@dataclass
class SelectionView:
    selector: str = "spline-mi-rbfn"
    epsilon: float = EPSILONS[0]
    step: int = 1
    stepped: object = None  # the model that `step` belongs to
    subsamples: int = 20


def choose_selector(view: SelectionView, settings: MethodSettings) -> str:
    choice, own = st.columns([3, 2], vertical_alignment="bottom")
    with choice:
        options: dict[str, Any] = {"options": list(SELECTORS), "format_func": lambda name: METHODS[name].title}
        name = bound(st.selectbox, "Method", view, "selector", **options)
    with own, st.container(horizontal=True, vertical_alignment="bottom"):
        if name == "bands":
            limits: dict[str, Any] = {"value": None, "min_value": 1, "max_value": 20, "placeholder": "no limit"}
            meaning = "With a limit, the model needs no wavelength outside its bands. Compare uses it too."
            bound(st.number_input, "Most bands allowed", settings, "max_bands", help=meaning, **limits)
        with st.popover("Advanced settings"):
            _advanced(name, settings)
    st.caption(SELECTORS[name])
    return str(name)


def _advanced(name: str, settings: MethodSettings) -> None:
    if name == "gaussian-delta-lssvm":
        bound(st.number_input, "Scalars move in steps of 1/h, with h", settings, "h", min_value=1, max_value=20)
    elif name == "bands":
        label = "Largest share of the wavelengths (%)"
        bound(st.number_input, label, settings, "coverage_percent", min_value=1, max_value=100, step=5)
    else:
        bound(st.number_input, "Neighbours in the estimate (k)", settings, "k", min_value=1, max_value=30)
        bound(st.number_input, "Most coefficients", settings, "max_variables", min_value=1, max_value=40)
        bound(st.radio, "Where to stop", settings, "stop", options=list(STOPS), format_func=STOPS.get)
    st.caption("Compare uses these settings too.")


def show_basis(analysis: Analysis, name: str) -> None:
    """The spectra and the basis that the selection will run on."""
    pins = analysis.basis.pins(name)
    basis = ", ".join(f"{setting} {value}" for setting, value in pins.items()) + ", set by hand"
    elsewhere = " Compare also chooses a pretreatment, so its selection may differ; to try one here, set it on Data."
    about = f"{working_on(analysis)} Basis: {basis if pins else 'automatic'}."
    st.caption(about + elsewhere * (analysis.automatic and not pins))
    with st.container():
        if name == "bands" and pins.get("order", 1) > 1:
            st.info(
                f"This run uses your B-splines of order {pins['order']}. On its own the method takes order 1, where "
                "each coefficient is the mean over a narrow range, as a filter measures it. For that, switch "
                "**Automatic** back on, on the Basis screen.",
                icon=":material/info:",
            )


def band_table(bands: Sequence[Band], analysis: Analysis) -> pd.DataFrame:
    unit = f" ({unit_text(analysis.unit)})" if analysis.unit else ""
    rows = [(*band, int(inside([band], analysis.study.spectra.wavelengths).sum())) for band in bands]
    return pd.DataFrame(rows, columns=[f"From{unit}", f"To{unit}", "Points"])


def show_selection(analysis: Analysis, model: Any, plsr: Any) -> None:
    study, truth = analysis.study, analysis.dataset.true_bands
    view, gaussian = current_workspace().part(SelectionView), hasattr(model, "scaler_")
    kept, count, share, cut = st.columns(4)
    bands = model.bands_
    if model.name != "bands":  # whose bands are exact
        with cut:
            meaning = "A coefficient's range holds every weight above ε times its largest."
            bound(st.segmented_control, "Cut-off ε", view, "epsilon", options=EPSILONS, required=True, help=meaning)
        bands = model.bands(view.epsilon)
    kept.metric(
        f"{'Functions' if gaussian else 'Coefficients'} kept", f"{len(model.selected_)} of {model.basis_.size_}"
    )
    count.metric("Bands", len(bands), help="The wavelength ranges of what was kept, merged where they touch.")
    share.metric("Share of the wavelengths", f"{inside(bands, model.wavelengths_).mean():.0%}")
    with st.container():
        show_notes(model.notes_)
        if study.exclude:
            st.caption(f"Left out by hand: {literal(', '.join(map(str, study.exclude)))}.")
    plot, listing = st.columns([2.4, 1])
    with plot:
        chart(plots.bands_plot(study, bands, model.name, truth), "bands")
    with listing:
        ranges = band_table(bands, analysis)
        st.dataframe(ranges.style.format("{:.5g}"), hide_index=True, height=min(36 + 33 * len(bands), 235))
        csv_download("Bands as CSV", lambda: ranges, "bands.csv", key="selection_csv")
    if gaussian:
        _show_scalars(analysis, model)
        return
    st.subheader("The search, step by step", anchor=False)
    _show_path(analysis, model)
    st.subheader("What the coefficients see, beside PLSR", anchor=False)
    st.caption(
        "Above, the weights of each selected coefficient. Below, the size of PLSR's standardised coefficients, which "
        "are spread over the whole spectrum."
    )
    chart(plots.weights_plot(model, plsr, analysis.unit, truth), "weights")


@st.fragment
def _show_path(analysis: Analysis, model: Any) -> None:
    search, view = getattr(model, "selector_", model), current_workspace().part(SelectionView)
    path = search.path_
    if view.stepped is not model:
        view.stepped, view.step = model, int(search.best_step_) + 1
    left, right = st.columns(2, gap="medium")
    with left:
        chart(plots.path_plot(path, search.best_step_, view.step - 1, model.name), "path")
        st.caption("The tuning error guided the choice, so it is optimistic. Compare gives one that can be believed.")
    with right:
        if len(path) > 1:
            bound(st.slider, "Step", view, "step", min_value=1, max_value=len(path))
        move = path.iloc[view.step - 1]
        done = f"{'Added' if move.action == 'add' else 'Dropped'} coefficient {move.variable + 1}"
        st.markdown(f"{done}, which leaves {counted(len(move.subset), 'coefficient')}.")
        own = inside(model.basis_.bands(np.array(move.subset), view.epsilon), model.basis_.wavelengths_)
        bands = bands_of(model.chain_.reach(own), model.wavelengths_)
        plot = plots.bands_plot(analysis.study, bands, model.name, analysis.dataset.true_bands)
        chart(plot.update_layout(height=250), "step_bands")


def _show_scalars(analysis: Analysis, model: Any) -> None:
    scaler = model.scaler_
    st.subheader("The scalars, and the search for them", anchor=False)
    meaning = "The Delta Test estimates the variance of the target that no smooth model could explain."
    if (scaler.scalars_ == 1).all():
        st.caption(f"{meaning} Here it is {number(scaler.delta_)}.")
        st.info(
            "No scaling that the search found gave a better model, so every function is kept at 1. Offsets between "
            "spectra can hide their shape: try SNV or a derivative on the Data screen, or fewer kernels on Basis.",
            icon=":material/info:",
        )
        return
    st.caption(f"{meaning} Scaling took it from {number(scaler.unscaled_delta_)} to {number(scaler.delta_)}.")
    left, right = st.columns(2)
    with left:
        chart(plots.scalars_plot(model), "scalars")
    with right:
        chart(plots.delta_path_plot(model), "delta_path")
    st.subheader("The selected orthonormal functions", anchor=False)
    chart(plots.functions_plot(model, analysis.unit, analysis.dataset.true_bands), "functions")
