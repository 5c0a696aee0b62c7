"""A project on the dashboard, with all that belongs to its data: its files, its jobs and what its screens show."""

import secrets
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple, Self

from fda_core.datasets import load_example, simulate
from fda_core.datasets.examples import TARGET_UNITS
from fda_core.io import NamedBytes
from fda_core.project.origin import Origin
from fda_core.project.project import Project
from fda_core.project.recipe import Recipe
from fda_core.project.runs import Result
from fda_core.spectra import Spectra
from fda_core.storage.project_file import load_project
from fda_core.storage.schemas.autosave_v1 import Source
from fda_core.ui.server.jobs import Job
from fda_core.ui.server.memory import Memos, Views
from fda_core.ui.server.uploads import ReadRequest

MEASURED_EXAMPLES = ("tecator", "peach")
SIMULATIONS = {"simulated": "Simulated spectra", "classes": "Simulated classes"}
MEASURING = ("n_wavelengths", "noise", "scatter", "baseline", "nonlinearity")  # among the arguments of `simulate`


def new_token() -> str:
    return secrets.token_hex(8)


class AddedReferences(NamedTuple):
    """Reference values that were joined to a project, and what it had before."""

    request: ReadRequest
    spectra: Spectra
    origin: Origin | None


@dataclass(eq=False)
class OpenProject:
    """
    Attributes
    ----------
    request : how uploaded spectra were read
    file_name : of the saved project that this was opened from
    family : the same for all readings of the same samples, and for all simulations
    saving : held while a download makes its calibration
    """

    project: Project
    name: str
    source: Source
    request: ReadRequest | None = None
    file_name: str | None = None
    id: str = field(default_factory=new_token)
    family: str = field(default_factory=new_token)
    views: Views = field(default_factory=Views)
    jobs: dict[str, Job] = field(default_factory=dict)
    memos: Memos = field(default_factory=Memos)
    added_references: AddedReferences | None = None
    saving: threading.Lock = field(default_factory=threading.Lock)

    @property
    def has_results(self) -> bool:
        """Whether anything was computed, or is being computed."""
        return any(self.project.snapshot()) or any(job.active for job in list(self.jobs.values()))

    @property
    def is_untouched_example(self) -> bool:
        if self.source not in MEASURED_EXAMPLES or self.has_results:
            return False
        return self.project.recipe == Recipe(units=TARGET_UNITS[self.source])

    @property
    def is_unused_example(self) -> bool:
        """Whether it is the example that every visitor starts with, and holds at most calibrations from files."""
        project = self.project
        finished, unfinished, entries = project.snapshot()
        is_fitted_on = finished or unfinished or any(entry.data_name is not None for entry in entries)
        for_fitting = project.recipe.changed(level=Recipe().level, identity_level=Recipe().identity_level)
        return self.source == "tecator" and not is_fitted_on and for_fitting == Recipe(units=TARGET_UNITS[self.source])

    def continued(self, project: Project, source: Source, request: ReadRequest | None = None) -> Self:
        """Return this work carried over to another project. This one stays as it is, so the change can be undone."""
        name = project.origin.name if project.origin else self.name
        return type(self)(project, name, source, request, family=self.family, views=Views(self.views.plain()))

    def origin_for_script(self, result: Result[Any]) -> Origin | None:
        """Whoever was sent a project has that file, and perhaps not those that its spectra were read from."""
        needs_other_files = result.origin is None or result.origin.function == "read_spectra"
        if self.file_name and needs_other_files and result.study.prepared.loaded is self.project.studies.spectra:
            return Origin("load_project", (self.file_name,), name=self.name)
        return result.origin

    def free_memory(self) -> None:
        """Forget what can be computed again."""
        self.memos.clear()
        if not any(job.active for job in list(self.jobs.values())):
            self.project.studies.free_memory()


@cache
def example(name: str) -> Spectra:
    return load_example(name)


def open_example(source: Source = "tecator") -> OpenProject:
    origin = Origin("load_example", (source,), name=source.capitalize())
    return OpenProject(Project(example(source), Recipe(units=TARGET_UNITS[source]), origin), origin.name, source)


def open_simulation(arguments: dict[str, Any], earlier: OpenProject | None = None) -> OpenProject:
    """Open simulated spectra as a project. It keeps the choices of `earlier`, but no exclusions if samples differ."""
    simulation = simulate(**arguments)
    source: Source = "classes" if arguments.get("classes") else "simulated"
    origin = Origin("simulate", keywords=arguments, name=SIMULATIONS[source])
    origin = replace(origin, true_bands=tuple(simulation.true_bands))
    if earlier is None:
        return OpenProject(Project(simulation.spectra, origin=origin), origin.name, source)
    opened = earlier.continued(earlier.project.with_spectra(simulation.spectra, origin), source)
    if earlier.project.origin and _mixtures(earlier.project.origin.keywords) != _mixtures(arguments):
        opened.project.edit(exclude=())
    return opened


def _mixtures(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that decide which samples there are, and not how they are measured."""
    return {name: value for name, value in arguments.items() if name not in MEASURING}


def open_saved(file: NamedBytes) -> OpenProject:
    project = load_project(file)
    name = project.origin.name if project.origin and project.origin.name else file.name
    return OpenProject(project, name, "project", file_name=file.name)
