"""The preprocessing controls, and the spectra before and after."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from fda_core._base.keys import key_of
from fda_core.notes.phrases import spectra_count
from fda_core.plots.spectra import before_and_after
from fda_core.plots.style import unit_text
from fda_core.preprocessing import AUTO_CANDIDATES, candidate_steps
from fda_core.preprocessing.scatter import HIGHEST_DEGREE
from fda_core.project.project import Project
from fda_core.project.working_set import fitted_chain, treated_table, working_set
from fda_core.ui.screens.nuisance import choose_nuisance
from fda_core.ui.screens.preprocessing_form import (
    BASELINES,
    SCATTER_CORRECTIONS,
    SMOOTHINGS,
    PreprocessingForm,
    bands_as_text,
    epo_of,
    parse_bands,
)
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import Widget, control, holding, view_control
from fda_core.ui.widgets.outputs import chart, csv_download
from fda_core.ui.widgets.text import literal

STEP_TEXTS = {
    "none": "None",
    "detrend": "Detrend (quadratic)",
    "baseline": "Asymmetric (for Raman)",
    "despike": "Remove spikes",
    "snv": "SNV",
    "msc": "MSC",
    "emsc": "EMSC",
    "area": "Divide by the area",
    "norm": "Divide by the norm",
    "peak": "Divide by a peak",
    "smooth": "Smoothing",
    "d1": "1st derivative",
    "d2": "2nd derivative",
    "autoscale": "Autoscale",
}
MODES = {"auto": "Automatic: each method picks its own by cross-validation", "manual": "By hand"}
STEP_FIELDS = {
    "baseline": ("Baseline", BASELINES),
    "scatter": ("Scatter correction", SCATTER_CORRECTIONS),
    "smoothing": ("Savitzky-Golay", SMOOTHINGS),
}


@dataclass
class PreprocessingView:
    preview: str = "snv"


class _FormControls:
    """Controls that change the form, and with it the recipe."""

    def __init__(self, project: Project, form: PreprocessingForm) -> None:
        self.project = project
        self.form = form

    def store(self, name: str, value: object) -> None:
        changes: dict[str, Any] = {name: value}
        steps = replace(self.form, **changes).preprocess(*epo_of(self.project.recipe))
        self.project.edit(preprocess=steps)  # first, since it may refuse
        setattr(self.form, name, value)

    def draw(self, widget: Widget, label: str, name: str, **options: Any) -> Any:
        shown = getattr(self.form, name)
        return control(widget, label, shown, partial(self.store, name), key=name, **holding(shown, options))


def _chain_text(chain: str) -> str:
    return " + ".join(STEP_TEXTS.get(step, step) for step in chain.split("+"))


def choose_preprocessing(opened: OpenProject) -> None:
    project = opened.project
    view = opened.views.get(PreprocessingView)
    form = opened.views.get(PreprocessingForm)
    if not form.stands_for(project.recipe):
        of_recipe = PreprocessingForm.of(project.recipe)
        if of_recipe is None:
            st.markdown("These steps came with the project, and the controls here cannot show them:")
            st.code(repr(project.recipe.preprocess), language="python")
            st.button("Replace them", key="replace_steps", on_click=lambda: project.edit(preprocess="auto"))
            return
        vars(form).update(vars(of_recipe))
    controls = _FormControls(project, form)
    with st.container():
        looks: dict[str, Any] = {"format_func": MODES.get, "horizontal": True, "label_visibility": "collapsed"}
        if controls.draw(st.radio, "Pretreatment", "pretreatment", options=list(MODES), **looks) == "manual":
            _choose_steps(controls)
        else:
            candidates: dict[str, Any] = {"options": AUTO_CANDIDATES, "format_func": _chain_text, "required": True}
            view_control(st.segmented_control, "Preview a candidate", view, "preview", **candidates)
    with st.expander("Crop, exclude ranges, remove spikes, convert to absorbance, or autoscale"):
        _choose_ranges(controls)
    with st.expander("Ignore temperature or instrument, from repeat scans (EPO)"):
        choose_nuisance(opened, _previewed(opened))


def _previewed(opened: OpenProject) -> str:
    """The automatic pretreatment that is on show."""
    return opened.views.get(PreprocessingView).preview if opened.project.recipe.chooses_pretreatment else "none"


def _choose_steps(controls: _FormControls) -> None:
    *cells, window, degree = st.columns([3, 3, 3, 2.4, 2.4])
    for cell, (name, (label, steps)) in zip(cells, STEP_FIELDS.items(), strict=True):
        with cell:
            controls.draw(st.selectbox, label, name, options=["none", *steps], format_func=STEP_TEXTS.get)
    unused = controls.form.smoothing == "none"
    with window:
        limits: dict[str, Any] = {"value": None, "min_value": 3, "max_value": 9999, "step": 2}
        controls.draw(
            st.number_input, "Window (odd, points)", "window", disabled=unused, placeholder="automatic", **limits
        )
    with degree:
        controls.draw(st.number_input, "Polynomial degree", "polyorder", min_value=0, max_value=6, disabled=unused)
    with st.container(horizontal=True):
        if controls.form.scatter == "emsc":
            limits = {"min_value": 0, "max_value": HIGHEST_DEGREE, "help": "Fluorescence often needs 4 to 7."}
            controls.draw(st.number_input, "Degree of EMSC's baseline", "emsc_degree", width=220, **limits)
        elif controls.form.scatter == "peak":
            number: dict[str, Any] = {"value": None, "step": 1.0, "format": "%g", "width": 220}
            controls.draw(st.number_input, "The highest point from", "peak_low", placeholder="the start", **number)
            controls.draw(st.number_input, "to", "peak_high", placeholder="the end", **number)


def _choose_ranges(controls: _FormControls) -> None:
    spectra = controls.project.spectra
    unit = f" ({literal(unit_text(spectra.unit))})" if spectra.unit else ""
    low, high, excluded, absorbance = st.columns([2, 2, 3, 3], vertical_alignment="bottom")
    number: dict[str, Any] = {"value": None, "step": 1.0, "format": "%g"}
    with low:
        controls.draw(
            st.number_input, f"Keep from{unit}", "crop_low", placeholder=f"{spectra.wavelengths[0]:g}", **number
        )
    with high:
        controls.draw(
            st.number_input, f"Keep to{unit}", "crop_high", placeholder=f"{spectra.wavelengths[-1]:g}", **number
        )

    def store_bands(text: str) -> None:
        controls.store("bands", parse_bands(text))

    with excluded:
        shown = bands_as_text(controls.form.bands)
        example = "such as 1400-1450, 1900-1950"
        control(st.text_input, f"Exclude ranges{unit}", shown, store_bands, key="excluded_bands", placeholder=example)
    with absorbance:
        meaning = "For reflectance or transmittance R: takes log₁₀(1/R). Values known as absorbance stay as they are."
        controls.draw(st.checkbox, "Convert to absorbance", "absorbance", help=meaning)
        meaning = "For cosmic rays in Raman spectra: up to 3 points that stand far above their neighbours."
        controls.draw(st.checkbox, "Remove spikes", "despike", help=meaning)
        meaning = "The last step: gives every wavelength the same spread. Weak bands count more, and so does noise."
        controls.draw(st.checkbox, "Autoscale", "autoscale", help=meaning)


def show_before_and_after(opened: OpenProject) -> None:
    project = opened.project
    working = working_set(project)
    preview = _previewed(opened)
    chain = fitted_chain(project, *candidate_steps(preview)[0])
    plots = opened.memos.get(
        "before and after",
        (working.training, project.target, project.target_unit, key_of(project.recipe.fixed_steps), preview),
        lambda: before_and_after(working.spectra, chain, project.target, project.target_unit),
    )
    before = "the calibration set" if working.is_calibration_set else "the spectra as they are"
    titles = f"**Before:** {before}", f"**After:** {literal(chain.describe())}"
    for column, title, plot, name in zip(st.columns(2), titles, plots, ("before", "after"), strict=True):
        with column:
            st.markdown(title)
            chart(plot, name)
    csv_download(
        "Treated spectra",
        lambda: treated_table(project, preview),
        "treated-spectra.csv",
        key="download_treated",
        help="Every spectrum after the steps on show: one row each, with its id.",
    )


def working_on(project: Project) -> str:
    """The working set and its fixed preprocessing, in Markdown."""
    chain = fitted_chain(project)
    steps = f"after {chain.describe()}" if chain.steps_ else "with no preprocessing"
    working = working_set(project)
    count = spectra_count(len(working.training))
    if working.is_calibration_set:
        return literal(f"On the {count} of the calibration set, {steps}.")
    others = len(working.prepared.spectra) - len(working.training)
    without = f" Not among them: {spectra_count(others)}, left out or with missing points." if others else ""
    return literal(f"On {count}, {steps}.{without}")
