"""Starting a job, watching it, and showing whether its result is current."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fda_core.plots.comparison import method_title
from fda_core.ui.jobs import Job
from fda_core.ui.navigation import current_screen, link
from fda_core.ui.text import literal, show_error
from fda_core.ui.visitor import current_workspace


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"about {seconds / 60:.0f} min left" if seconds > 90 else f"about {math.ceil(seconds)} s left"


def status_text(job: Job) -> str:
    if place := job.place:
        return f"Waiting for the server: number {place} in the queue"
    doing = [method_title(part) for part in job.message.split(" · ")[:2]]
    return " · ".join(filter(None, [f"{job.fraction:.0%}", _time_left(job.seconds_left), *doing]))


def _watch(name: str, updates: int | None) -> None:
    """A job far back in the queue is polled rarely: a whole class asking twice a second would slow every slider."""
    far_back = current_workspace().jobs[name].place > 1
    st.fragment(_show_progress, run_every=5 if far_back else 0.5)(name, updates, far_back)


def _show_progress(name: str, updates: int | None, far_back: bool) -> None:
    """Redraw the whole screen once the job has ended, reached the front, or has more than `updates` to show."""
    job = current_workspace().jobs.get(name)
    if job is None or not job.active or updates not in (None, job.updates) or (far_back and job.place <= 1):
        st.rerun()
    with st.container(horizontal=updates is not None, vertical_alignment="bottom"):
        st.progress(min(job.fraction, 1.0), literal(status_text(job)))
        st.button("Cancel", key=f"cancel_{name}", on_click=job.cancel)


def watch_other_screens() -> None:
    """Progress and Cancel for the jobs that were started elsewhere."""
    for name, job in list(current_workspace().jobs.items()):
        if job.active and job.screen != current_screen():
            link(job.screen, job.title, "hourglass_top")
            _watch(name, None)


def start_job(name: str, title: str, work: Callable[[Job], Any], key: Hashable, context: Any = None) -> Job:
    """Queue `work`, which must not call Streamlit. See `Job` for the arguments."""
    return current_workspace().start(name, Job(title, work, key, context, current_screen()))


def job_panel(
    name: str, title: str, button: str, work: Callable[[Job], Any], key: Hashable, context: Any = None
) -> Job | None:
    """A button that starts the job, then its progress, error or cancellation. Gives the job once it has a result."""

    def start() -> None:
        start_job(name, title, work, key, context)

    job = current_workspace().jobs.get(name)
    current = job is not None and job.key == key
    # Read once, since the job may end at any moment; `_watch` then notices.
    updates, active, state = (job.updates, job.active, job.state) if job else (0, False, None)
    with st.container():
        if not (active and current):
            st.button(
                button,
                key=f"run_{name}",
                type="secondary" if current and state == "done" else "primary",
                icon=":material/play_arrow:",
                on_click=start,
            )
        if active:
            _watch(name, updates)
        elif job and current and state == "failed":
            show_error(job.error)
        elif job and current and state == "cancelled":
            st.info("Cancelled." if job.result is None else "Cancelled. What had finished is shown below.")
    return job if job and job.result is not None else None


def result_area(job: Job, key: Hashable, name: str) -> DeltaGenerator:
    """The container for a job's result: under a warning, and faded, if the settings have changed since."""
    with st.container():
        if job.key != key:
            st.warning(
                "**Out of date.** The data or settings have changed since this result was computed. Run it again.",
                icon=":material/history:",
            )
        return st.container(key=f"{'current' if job.key == key else 'outdated'}_{name}")
