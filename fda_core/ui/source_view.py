"""Where the spectra come from: an example, the simulator, or the visitor's files."""

from dataclasses import asdict, dataclass
from typing import Any

import streamlit as st

from fda_core.datasets import simulate, tecator_permission
from fda_core.errors import DataError
from fda_core.ui.dataset import Dataset, current_dataset, load, tecator
from fda_core.ui.text import literal, show_error
from fda_core.ui.upload import names_of, spectra_upload
from fda_core.ui.widgets import bound
from fda_core.ui.workspace import Workspace

SOURCES = {"tecator": "Tecator example", "simulated": "Simulated spectra", "upload": "Your files"}


@dataclass
class Source:
    source: str = "tecator"
    uploaded: Dataset | None = None


@dataclass
class SimulatorSettings:
    """The arguments of `simulate`."""

    n_samples: int = 160
    n_wavelengths: int = 400
    informative: int = 3
    interfering: int = 13
    noise: float = 0.005
    scatter: float = 0.02
    baseline: float = 0.02
    nonlinearity: float = 0.0
    replicates: int = 1
    random_state: int = 0


# field: widget, label, lowest, highest, step, help
CONTROLS: dict[str, tuple[Any, str, float, float, float, str]] = {
    "n_samples": (st.number_input, "Samples", 12, 20_000, 20, "Different mixtures."),
    "n_wavelengths": (st.number_input, "Wavelengths", 20, 4000, 100, "Points from 1000 to 2500 nm."),
    "informative": (st.number_input, "Informative peaks", 1, 10, 1, "Their heights decide the target."),
    "interfering": (st.number_input, "Interfering peaks", 0, 40, 1, "They overlap the others, and tell nothing."),
    "replicates": (st.number_input, "Scans of each sample", 1, 10, 1, "Replicates share their composition."),
    "noise": (st.slider, "Noise", 0.0, 0.1, 0.001, "Standard deviation at each point, in absorbance."),
    "scatter": (st.slider, "Scatter", 0.0, 0.5, 0.01, "Spread of each scan's multiplier."),
    "baseline": (st.slider, "Baseline drift", 0.0, 0.5, 0.01, "Spread of each scan's offset, slope and curvature."),
    "nonlinearity": (st.slider, "Nonlinearity", 0.0, 1.0, 0.05, "0 is linear, and 1 strongly curved."),
    "random_state": (st.number_input, "Random seed", 0, 9999, 1, "Another seed gives other peaks and mixtures."),
}


def choose_source(workspace: Workspace) -> None:
    """Show the chosen source's controls, and load what they give."""
    state = workspace.part(Source)
    options: dict[str, Any] = {"options": list(SOURCES), "format_func": SOURCES.get, "label_visibility": "collapsed"}
    bound(st.segmented_control, "Source of the spectra", state, "source", required=True, **options)
    with st.container():
        dataset = {"tecator": _tecator, "simulated": _simulated, "upload": _uploaded}[state.source](workspace)
    if dataset and dataset is not current_dataset(workspace):
        load(workspace, dataset)
        st.rerun()  # the sidebar names the data too


def _tecator(workspace: Workspace) -> Dataset:
    with st.expander("Near-infrared absorbance of chopped meat, with its fat, water and protein in percent"):
        st.markdown(literal(tecator().spectra.notes[0]))
        st.text(tecator_permission())
    return tecator()


def _simulated(workspace: Workspace) -> Dataset | None:
    settings, dataset = workspace.part(SimulatorSettings), current_dataset(workspace)
    title = "**Simulated, not measured.** The true bands are known, and are drawn over every selection plot."
    with st.expander(title, expanded=True):
        cells = [*st.columns(5), *st.columns(5)]
        for cell, (name, (widget, label, low, high, step, meaning)) in zip(cells, CONTROLS.items(), strict=True):
            with cell:
                limits: dict[str, Any] = {
                    "min_value": low,
                    "max_value": high,
                    "step": step,
                    "format": "%g" if step < 1 else "%d",
                }
                bound(widget, label, settings, name, key=f"simulated_{name}", help=meaning, **limits)
    arguments = asdict(settings)
    if dataset.kind == "simulated" and dataset.origin == arguments:
        return dataset
    try:
        simulation = simulate(**arguments)
    except DataError as error:
        show_error(error)
        return None
    groups = ("group",) if settings.replicates > 1 else ()
    return Dataset("Simulated spectra", "simulated", simulation.spectra, arguments, (*simulation.true_bands,), groups)


def _uploaded(workspace: Workspace) -> Dataset | None:
    state, upload = workspace.part(Source), spectra_upload("data", "Spectra: one table, many files, or a zip")
    reading, request = upload.reading, upload.accepted
    if reading is None or request is None:
        st.caption(f"Until a file is read, the data below is: {literal(current_dataset(workspace).name)}.")
    elif state.uploaded is None or state.uploaded.spectra is not reading.spectra:
        name = names_of(request.files)
        state.uploaded = Dataset(name, "upload", reading.spectra, request, likely_groups=reading.group_columns)
    return state.uploaded
