"""The preprocessing controls, and the spectra before and after."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from fda_core.plots.spectra import before_and_after
from fda_core.plots.style import unit_text
from fda_core.preprocessing import AUTO_CANDIDATES, candidate_steps
from fda_core.spectra import Spectra
from fda_core.ui.analysis import Analysis
from fda_core.ui.settings import PreprocessSettings
from fda_core.ui.text import literal
from fda_core.ui.widgets import bound, chart
from fda_core.ui.workspace import Workspace

STEP_TEXTS = {
    "none": "None",
    "detrend": "Detrend (quadratic)",
    "baseline": "Asymmetric (for Raman)",
    "snv": "SNV",
    "msc": "MSC",
    "smooth": "Smoothing",
    "d1": "1st derivative",
    "d2": "2nd derivative",
}
MODES = {"auto": "Automatic: each method picks its own by cross-validation", "manual": "By hand"}
CHOICES = {
    "baseline": ("Baseline", ("none", "detrend", "baseline")),
    "scatter": ("Scatter correction", ("none", "snv", "msc")),
    "smoothing": ("Savitzky-Golay", ("none", "smooth", "d1", "d2")),
}


@dataclass
class Preview:
    preview: str = "snv"


def _chain_text(chain: str) -> str:
    return " + ".join(STEP_TEXTS.get(step, step) for step in chain.split("+"))


def choose_preprocessing(workspace: Workspace, spectra: Spectra) -> None:
    settings = workspace.part(PreprocessSettings)
    options: dict[str, Any] = {
        "options": list(MODES),
        "format_func": MODES.get,
        "horizontal": True,
        "label_visibility": "collapsed",
    }
    with st.container():
        if bound(st.radio, "Pretreatment", settings, "pretreatment", **options) == "manual":
            _choose_steps(settings)
        else:
            candidates: dict[str, Any] = {"options": AUTO_CANDIDATES, "format_func": _chain_text, "required": True}
            bound(st.segmented_control, "Preview a candidate", workspace.part(Preview), "preview", **candidates)
    with st.expander("Crop, exclude ranges, or convert to absorbance"):
        unit = f" ({unit_text(spectra.unit)})" if spectra.unit else ""
        cells = st.columns([2, 2, 3, 3], vertical_alignment="bottom")
        for cell, field, label, end in zip(cells, ("crop_low", "crop_high"), ("from", "to"), (0, -1), strict=False):
            with cell:
                empty: dict[str, Any] = {
                    "value": None,
                    "placeholder": f"{spectra.wavelengths[end]:g}",
                    "step": 1.0,
                    "format": "%g",
                }
                bound(st.number_input, f"Keep {label}{unit}", settings, field, **empty)
        with cells[2]:
            example = "such as 1400-1450, 1900-1950"
            bound(st.text_input, f"Exclude ranges{unit}", settings, "excluded_bands", placeholder=example)
        with cells[3]:
            meaning = "For reflectance or transmittance R: takes log₁₀(1/R)."
            bound(st.checkbox, "Convert to absorbance", settings, "absorbance", help=meaning)


def _choose_steps(settings: PreprocessSettings) -> None:
    *cells, window, degree = st.columns([3, 3, 3, 2.4, 2.4])
    for cell, (field, (label, choices)) in zip(cells, CHOICES.items(), strict=True):
        with cell:
            bound(st.selectbox, label, settings, field, options=choices, format_func=STEP_TEXTS.get)
    unused = settings.smoothing == "none"
    with window:
        limits: dict[str, Any] = {"value": None, "min_value": 3, "step": 2, "placeholder": "automatic"}
        bound(st.number_input, "Window (odd, points)", settings, "window", disabled=unused, **limits)
    with degree:
        bound(st.number_input, "Polynomial degree", settings, "polyorder", min_value=0, max_value=6, disabled=unused)


def show_before_and_after(workspace: Workspace, analysis: Analysis) -> None:
    preview = workspace.part(Preview).preview if analysis.automatic else "none"
    chain, study = analysis.treated(*candidate_steps(preview)[0]).chain, analysis.study
    plots = workspace.memo(
        "before_and_after",
        (analysis.chain_key, preview),
        lambda: before_and_after(study.training_spectra, chain, study.target),
    )
    titles = "**Before:** the training spectra", f"**After:** {literal(chain.describe())}"
    for column, title, plot, name in zip(st.columns(2), titles, plots, ("before", "after"), strict=True):
        with column:
            st.markdown(title)
            chart(plot, name)


def working_on(analysis: Analysis) -> str:
    """What the tuning screens look at, in Markdown."""
    chain = analysis.treated().chain
    steps = f"after {chain.describe()}" if chain.steps_ else "with no preprocessing"
    rows, used = len(analysis.study.training), len(analysis.study.training.sample())
    sampled = f" Choices are made on {used:,} of them." if used < rows else ""
    return literal(f"On the {rows:,} training spectra, {steps}.{sampled}")
