"""Starting a job, watching it from any screen, and showing whether a result is current."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st

from fda_core.methods import method_title
from fda_core.project.project import Project
from fda_core.project.runs import Result, StudyRun, Value
from fda_core.ui.server.jobs import Address, Job
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.visitor import current_workspace, processes, switch_to
from fda_core.ui.widgets.navigation import current_screen, open_screen
from fda_core.ui.widgets.outputs import downloads_marked
from fda_core.ui.widgets.text import literal, show_error

SHOWN_PARTS = 2  # of a progress message, such as the method and its fold
SHOWN_JOBS = "shown_jobs"  # in the session's state: those whose progress the screen itself has drawn in this run


def status_text(job: Job) -> str:
    if place := job.place:
        return f"Waiting for the server: number {place} in the queue"
    doing = [method_title(part) for part in job.message.split(" · ")[:SHOWN_PARTS]]
    return " · ".join(filter(None, [f"{job.fraction:.0%}", job.pace.time_left(), *doing]))


def _watch(job: Job, key: str, updates: int | None) -> None:
    """A job far back in the queue is polled rarely: a whole class asking twice a second would slow every slider."""
    far_back = job.place > 1
    st.fragment(_show_progress, run_every=5 if far_back else 0.5)(job, key, updates, far_back)


def _show_progress(job: Job, key: str, updates: int | None, far_back: bool) -> None:
    """Redraw the whole screen once the job has ended, reached the front, or has more than `updates` to show."""
    current_workspace()  # a visitor who is waiting counts as present
    if not job.active or updates not in (None, job.updates) or (far_back and job.place <= 1):
        st.rerun()
    with st.container(horizontal=updates is not None, vertical_alignment="bottom"):
        st.progress(min(job.fraction, 1.0), literal(status_text(job)))
        st.button("Cancel", key=key, on_click=job.cancel)


def watch_other_jobs() -> None:
    """Progress, Cancel and a link for every job that the screen has not drawn. Call it after the screen."""
    workspace = current_workspace()
    shown = st.session_state.pop(SHOWN_JOBS, ())
    others = {job: opened for job, opened in workspace.active_jobs().items() if job not in shown}
    for job, opened in others.items():
        title = job.title
        if opened and opened is not workspace.current:
            title += f", on {opened.name}"
        if st.button(literal(title), key=f"open_job_{id(job)}", icon=":material/hourglass_top:", type="tertiary"):
            if opened:
                switch_to(opened)
                opened.project.edit(**job.address.choices)
                if job.address.target in opened.project.recipe.targets:
                    opened.project.edit(focus=job.address.target)
            open_screen(job.address.screen, job.address.parameters)
        _watch(job, f"cancel_job_{id(job)}", None)


def job_panel(
    jobs: dict[str, Job],
    name: str,
    new_job: Job,
    button: str,
    *,
    is_done: bool,
    kept: str = "",
    place: Container | None = None,
) -> None:
    """A button that starts `new_job` under this `name` among `jobs`, then its progress, error or cancellation.

    `is_done` says that its result is there already, and `kept` what a cancellation leaves on the screen. With a
    `place`, such as that of the next step, the button goes there, and only for as long as there is work to do.
    """
    job = jobs.get(name)
    is_same = job is not None and job.key == new_job.key
    # Read once, since the job may end at any moment; `_watch` then notices.
    updates, state = (job.updates, job.state) if job else (0, None)
    is_active = state in ("queued", "running")
    with st.container():
        if not (is_active and is_same) and not (place and is_done):
            look: Any = "secondary" if is_done else "primary"
            if (place or st).button(button, key=f"run_{name}", type=look, icon=":material/play_arrow:"):
                new_job.start(jobs, name)
                st.rerun()
        if job and is_active:
            if not is_same:
                st.caption(literal(f"Still running, with other choices: {job.title}. A new run stops it."))
            st.session_state[SHOWN_JOBS] = (*st.session_state.get(SHOWN_JOBS, ()), job)
            _watch(job, f"cancel_{name}", updates)
        elif job and is_same and state == "failed":
            show_error(job.error)
        elif is_same and state == "cancelled":
            st.info(f"Cancelled. {kept}".strip())


def job_for_target(
    project: Project,
    run: StudyRun[Any],
    title: str,
    work: Callable[[Job], object],
    address: Address | None = None,
) -> Job:
    """A job about the target in view. Its link leads back to that, at the `address` or else on this screen."""
    if len(project.targets) > 1:
        title += f" for {project.target}"
    return Job(title, work, project.key(run), replace(address or Address(current_screen()), target=project.target))


def run_panel(
    opened: OpenProject,
    run: StudyRun[Value],
    title: str,
    button: str,
    address: Address | None = None,
    place: Container | None = None,
) -> Result[Value] | None:
    """A `job_panel` for a run of the project. Gives its finished result, which may be out of date.

    `address` is where this run is shown, if the screen alone does not say.
    """
    project = opened.project
    _ = project.study  # a mistake on the Data screen is met here, before anything is started

    def work(job: Job) -> None:
        project.run(run, n_jobs=processes(), progress=job.report)

    job = job_for_target(project, run, title, work, address)
    result = project.result(run)
    is_done = result is not None and result.key == job.key
    kept = "The result that had finished before is kept." if result else ""
    job_panel(opened.jobs, run.topic, job, button, is_done=is_done, kept=kept, place=place)
    return project.result(run)  # again, since the job may have ended meanwhile


def show_out_of_date(about: str, remedy: str = "Run it again, or take the change back.") -> None:
    """Warn that something is out of date. `about` says how it was made, as in "computed for fat"."""
    text = f"**Out of date.** The data or your choices have changed since this was {literal(about)}. {remedy}"
    st.warning(text, icon=":material/history:")


@contextmanager
def result_area(name: str, project: Project, result: Result[Any]) -> Iterator[None]:
    """Draw a result within this. If it is out of date, it is faded under a warning, and its downloads say so."""
    is_current = project.is_current(result)
    with st.container():
        if not is_current:
            data = f" in {result.origin.name}" if result.origin and result.origin.name else ""
            show_out_of_date(f"computed for {result.study.target}{data}")
    with marked_area(name, is_current=is_current):
        yield


@contextmanager
def marked_area(name: str, *, is_current: bool) -> Iterator[None]:
    """Draw more of a result whose warning, if it is out of date, has been given."""
    with st.container(key=f"{'current' if is_current else 'outdated'}_{name}"), downloads_marked(is_current=is_current):
        yield
