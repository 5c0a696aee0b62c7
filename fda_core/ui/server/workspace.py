"""All that one visitor has. It outlives page changes and reloads, and the tabs of one browser share it."""

import threading
import time
from collections.abc import Hashable, Iterable
from typing import Any

from fda_core.notes.phrases import listed
from fda_core.project.origin import Origin
from fda_core.project.project import Project
from fda_core.project.recipe import Recipe
from fda_core.project.rereading import same_samples
from fda_core.spectra import Spectra
from fda_core.storage.schemas.autosave_v1 import Source
from fda_core.ui.server.jobs import Job
from fda_core.ui.server.memory import Memos, Views
from fda_core.ui.server.open_project import AddedReferences, OpenProject, open_example
from fda_core.ui.server.uploads import ReadRequest, ReferenceUpload, Upload

MOST_PROJECTS = 8
MOST_EARLIER_BYTES = 500_000_000  # of spectra, apart from those on show and those just before


class Workspace:
    """
    Attributes
    ----------
    projects : the one on show is last. Those before it are kept so that any change of data can be undone.
    data_upload, new_spectra, added_spectra : the uploads of the Data, Predict and Maintain screens
    reference_upload : reference values for the project on show, if that was opened from a file
    source_standards, new_standards, last_transfer : the uploads for a transfer, and what it last made of them
    jobs, views, memos : those that belong to no project
    reruns : the last finished rerun of each paper, with the key of its rows
    messages : what the visitor has yet to be told
    """

    def __init__(self, projects: Iterable[OpenProject] = ()) -> None:
        self.projects: list[OpenProject] = []
        self.data_upload = Upload()
        self.reference_upload = ReferenceUpload()
        self.new_spectra = Upload()
        self.added_spectra = Upload()
        self.source_standards = Upload()
        self.new_standards = Upload()
        self.last_transfer: Any = None
        self.jobs: dict[str, Job] = {}
        self.reruns: dict[str, tuple[Hashable, Any]] = {}
        self.views = Views()
        self.memos = Memos()
        self.messages: list[str] = []
        self.last_seen = time.monotonic()
        self._lock = threading.Lock()
        for opened in list(projects) or [open_example()]:
            self.show(opened)

    @property
    def current(self) -> OpenProject:
        return self.projects[-1]

    @property
    def has_work(self) -> bool:
        """Whether it differs from a new visitor's."""
        return self.new_spectra.accepted is not None or not all(each.is_untouched_example for each in self.projects)

    def latest_from(self, source: Source) -> OpenProject | None:
        return next((each for each in reversed(self.projects) if each.source == source), None)

    def project_for(self, spectra: Spectra, request: ReadRequest) -> OpenProject:
        """Return the project for an upload. Choices and results stay where the same samples were loaded before."""
        for earlier in reversed(self.projects):
            if earlier.source in ("upload", "project") and same_samples(earlier.project.spectra, spectra):
                if earlier.request == request:
                    return earlier
                return earlier.continued(self._read_anew(earlier, spectra, request.origin), "upload", request)
        return OpenProject(Project(spectra, origin=request.origin), request.origin.name, "upload", request)

    def project_with(
        self, spectra: Spectra, origin: Origin | None, added: AddedReferences | None = None
    ) -> OpenProject:
        """Return the project on show, with these spectra that differ only in their reference values."""
        opened = self.current.continued(self._read_anew(self.current, spectra, origin), "project")
        opened.added_references = added
        return opened

    def _read_anew(self, earlier: OpenProject, spectra: Spectra, origin: Origin | None) -> Project:
        family = [each.project for each in reversed(self.projects) if each.family == earlier.family]
        project = earlier.project.with_spectra(spectra, origin, family)
        self._tell_of_waiting_choices(earlier.project.recipe, project.recipe)
        return project

    def _tell_of_waiting_choices(self, before: Recipe, after: Recipe) -> None:
        choices = {"target": "the target", "groups": "the groups", "split": "the validation set"}
        gone = [text for name, text in choices.items() if vars(before)[name] and not vars(after)[name]]
        if len(after.excluded) < len(before.excluded):
            gone.append("some samples to leave out")
        if gone:
            self.messages.append(
                f"These files lack what you chose as {listed(gone)}. Your choice returns when it does."
            )

    def show(self, opened: OpenProject) -> None:
        """Make this the project that the screens work on."""
        with self._lock:
            others = [each for each in self.projects if each is not opened]
            for each in others:
                each.free_memory()
            self.projects = [*others, opened]
            if opened.request is not None:
                self.data_upload.return_to(opened.request)
            else:
                self.data_upload.put_away()
            if added := opened.added_references:
                self.reference_upload.turn_to(added.spectra, added.request)
            else:
                self.reference_upload.turn_to(opened.project.spectra, None)
            while self._holds_too_much():
                self._drop(min(self.projects[:-2], key=self._worth))

    def _holds_too_much(self) -> bool:
        earlier_bytes = sum(each.project.spectra.values.nbytes for each in self.projects[:-2])
        return len(self.projects) > MOST_PROJECTS or earlier_bytes > MOST_EARLIER_BYTES

    def _worth(self, opened: OpenProject) -> tuple[bool, bool]:
        """Whether it has results that no other project has, and choices that no later one has taken over."""
        others = [each for each in self.projects if each is not opened]
        elsewhere = set().union(*(each.project.snapshot().marks() for each in others))
        is_busy = any(job.active for job in list(opened.jobs.values()))
        later = self.projects[self.projects.index(opened) + 1 :]
        is_latest = all(each.family != opened.family for each in later)
        return is_busy or bool(
            opened.project.snapshot().marks() - elsewhere
        ), is_latest and not opened.is_untouched_example

    def _drop(self, opened: OpenProject) -> None:
        if any(self._worth(opened)):
            self.messages.append(
                f"Your work on {opened.name} was closed to make room. To keep a project for good, use Save project."
            )
        for job in list(opened.jobs.values()):
            job.cancel()
        self.projects = [each for each in self.projects if each is not opened]

    def active_jobs(self) -> dict[Job, OpenProject | None]:
        """Each job that runs or waits, with its project."""
        jobs: dict[Job, OpenProject | None] = dict.fromkeys(list(self.jobs.values()))
        for opened in self.projects:
            jobs |= dict.fromkeys(list(opened.jobs.values()), opened)
        return {job: opened for job, opened in jobs.items() if job.active}

    def free_memory(self) -> None:
        self.memos.clear()
        for opened in self.projects:
            opened.free_memory()

    def close(self) -> None:
        for job in self.active_jobs():
            job.cancel()
