"""Where the spectra come from: an example, the simulator, the visitor's files, or a saved project."""

import inspect
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from fda_core._base.errors import DataError
from fda_core._base.wording import FIELD_LABELS
from fda_core.datasets import simulate
from fda_core.datasets.examples import SIMULATED_CLASSES
from fda_core.notes.phrases import counted, spectra_count
from fda_core.project.rereading import same_samples
from fda_core.samples.columns import possible_targets
from fda_core.storage.schemas.autosave_v1 import Source
from fda_core.ui.screens.references import add_references, add_waiting_references
from fda_core.ui.server.open_project import MEASURED_EXAMPLES, SIMULATIONS, OpenProject, open_example, open_simulation
from fda_core.ui.server.visitor import switch_to
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import Widget, control
from fda_core.ui.widgets.text import literal
from fda_core.ui.widgets.upload import companion_box, read_if_pending, show_waiting_references, spectra_box

EXAMPLES = {"tecator": "Tecator meat", "peach": "Peaches", **SIMULATIONS}


class Dial(NamedTuple):
    """The control for one argument of `simulate`."""

    widget: Widget
    label: str
    low: float
    high: float
    step: float
    help: str


DIALS = {
    "n_samples": Dial(st.number_input, "Samples", 12, 20_000, 20, "Different mixtures."),
    "n_wavelengths": Dial(st.number_input, "Wavelengths", 20, 4000, 100, "Points from 1000 to 2500 nm."),
    "informative": Dial(st.number_input, "Informative peaks", 1, 10, 1, "Their heights decide the target."),
    "interfering": Dial(st.number_input, "Interfering peaks", 0, 40, 1, "They overlap the others, and tell nothing."),
    "replicates": Dial(st.number_input, "Scans of each sample", 1, 10, 1, "Replicates share their composition."),
    "noise": Dial(st.slider, "Noise", 0.0, 0.1, 0.001, "Standard deviation at each point, in absorbance."),
    "scatter": Dial(st.slider, "Scatter", 0.0, 0.5, 0.01, "Spread of each scan's multiplier."),
    "baseline": Dial(st.slider, "Baseline drift", 0.0, 0.5, 0.01, "Spread of each scan's offset, slope and curvature."),
    "nonlinearity": Dial(st.slider, "Nonlinearity", 0.0, 1.0, 0.05, "0 is linear, and 1 strongly curved."),
    "classes": Dial(st.number_input, "Classes", 2, 8, 1, "They differ in the heights of the informative peaks."),
    "random_state": Dial(st.number_input, "Random seed", 0, 9999, 1, "Another seed gives other peaks and mixtures."),
}


def choose_source(workspace: Workspace) -> None:
    """Draw the boxes for spectra and reference values, with the examples beside them, and load what they give."""
    upload = workspace.data_upload
    source = workspace.current.source
    with st.container(key="sources"):
        spectra, references, examples = st.columns([7, 7, 6.4])
    with spectra:
        spectra_box(upload, "data", "**Spectra:** drop a table, many files or a zip")
    with references:
        companion_box(upload, "data", "references", f"**{FIELD_LABELS['references']},** if the lab's file is separate")
        if source == "project":
            add_references(workspace)
    with examples:
        shown = source if source in EXAMPLES else None
        looks: dict[str, Any] = {"format_func": EXAMPLES.get, "required": True, "wrap": True}
        store = partial(_turn_to, workspace)
        control(st.pills, "Or try an example", shown, store, key="source", options=list(EXAMPLES), **looks)
    with st.container(horizontal=True, vertical_alignment="center"):
        _load_upload(workspace)
        show_waiting_references(upload)
        if upload.request.references and not upload.request.files and source == "project":
            add_waiting_references(workspace)


def _turn_to(workspace: Workspace, source: Source) -> None:
    """Each example comes back as it was left."""
    if earlier := workspace.latest_from(source):
        switch_to(earlier)
    elif source in MEASURED_EXAMPLES:
        switch_to(open_example(source))
    elif source in SIMULATIONS:
        switch_to(open_simulation({"classes": SIMULATED_CLASSES} if source == "classes" else {}))


def _describe(opened: OpenProject) -> str:
    project = opened.project
    facts = [spectra_count(len(project.spectra)), project.spectra.axis_range]
    if opened.request and opened.request.references:
        facts.append(f"with {opened.request.references[0].name}")
    if opened.added_references:
        facts.append(f"with {opened.added_references.request.files[0].name}")
    if project.results.finished:
        facts.append(counted(len(project.results.finished), "result"))
    if project.library.entries:
        facts.append(counted(len(project.library.entries), "calibration"))
    return f"**{literal(opened.name)}**: {literal(', '.join(facts))}"


def offer_earlier_data(workspace: Workspace) -> None:
    earlier = workspace.projects[-2::-1]
    if all(each.is_untouched_example for each in earlier):
        return
    # A new key closes the list once a choice has been made.
    with st.popover(
        "Undo: earlier data", icon=":material/undo:", type="tertiary", key=f"earlier_{workspace.current.id}"
    ):
        st.caption("Each comes back with its own choices and results. The latest is first.")
        for number, opened in enumerate(earlier, start=1):
            st.button(_describe(opened), key=f"back_{number}", on_click=switch_to, args=(opened,), type="tertiary")


def show_simulator(workspace: Workspace) -> None:
    opened = workspace.current
    assert opened.project.origin
    given = opened.project.origin.keywords

    def simulate_with(name: str, value: float) -> None:
        # From the latest simulation, since two dials may be turned in one run.
        latest = workspace.latest_from(opened.source) or opened
        assert latest.project.origin
        try:
            switch_to(open_simulation({**latest.project.origin.keywords, name: value}, latest))
        except DataError as error:
            workspace.messages.append(error.worded_for("screen"))

    defaults = inspect.signature(simulate).parameters
    title = "**Simulated, not measured.** The true bands are known, and are drawn over every selection plot."
    with st.expander(title, expanded=True):
        cells = [*st.columns(5), *st.columns(5)]
        unused = "nonlinearity" if opened.source == "classes" else "classes"
        for cell, name in zip(cells, [name for name in DIALS if name != unused], strict=True):
            dial = DIALS[name]
            limits: dict[str, Any] = {"min_value": dial.low, "max_value": dial.high, "step": dial.step}
            with cell:
                control(
                    dial.widget,
                    dial.label,
                    given.get(name, defaults[name].default),
                    partial(simulate_with, name),
                    key=f"simulated_{name}",
                    help=dial.help,
                    format="%g" if dial.step < 1 else "%d",
                    **limits,
                )


def _load_upload(workspace: Workspace) -> None:
    upload = workspace.data_upload
    read_if_pending(upload)
    if upload.reading and upload.accepted and upload.accepted != workspace.current.request:
        spectra = upload.reading.spectra
        loaded = workspace.current.project.spectra
        is_mended = len(spectra.wavelengths) == len(loaded.wavelengths) and same_samples(loaded, spectra)
        if upload.replaced and is_mended:
            upload.ask(upload.replaced.for_mended(upload.accepted.files, bool(possible_targets(spectra))))
            upload.read()  # should that fail, the files are loaded as they are, and the question stays
        wanted = upload.request
        switch_to(workspace.project_for(upload.reading.spectra, upload.accepted))
        if wanted != upload.accepted:
            upload.ask(wanted)
        st.rerun()  # the sidebar names the data too
