"""Choosing the methods to compare, running them, and looking at what came of it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.comparison.compare import by_name
from fda_core.comparison.comparison import Comparison
from fda_core.methods import method_title, short_name
from fda_core.notes.phrases import listed
from fda_core.project.project import Project
from fda_core.project.runs import ComparisonRun, Result, ResultKey
from fda_core.ui.screens.comparison_result import ComparisonView, show_answer, show_comparison
from fda_core.ui.screens.overview import show_overview
from fda_core.ui.server.jobs import Address, Job
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.visitor import processes
from fda_core.ui.widgets.controls import control, recipe_control, view_control
from fda_core.ui.widgets.job_panel import job_panel
from fda_core.ui.widgets.navigation import answer, link
from fda_core.ui.widgets.text import literal

ABOUT = (
    "Every method is tuned and fitted afresh inside each fold, and then tried once on the validation set. "
    "{baselines} and the committee run first, so the verdict shows while the others fill in."
)


def choose_methods(project: Project) -> None:
    recipe = project.typed_recipe
    methods = recipe.methods
    names = list(by_name(methods, recipe.as_classes))
    known = recipe.known_methods

    def store(chosen: list[str]) -> None:
        project.edit(methods=[name for name in known if name in chosen or name == recipe.baseline])

    with st.popover("Choose the methods", key="choose_methods"):
        with suppress(DataError):  # the screen reports it
            _offer_next_batch(project)
        if isinstance(methods, Mapping) or not all(isinstance(method, str) for method in methods or ()):
            st.markdown(f"These methods came with the project, with settings of their own: {literal(listed(names))}.")
            st.button(
                "Replace them",
                key="replace_methods",
                on_click=lambda: project.edit(methods=None, calibration_method=None),
            )
            return
        control(
            st.pills,
            f"{short_name(recipe.baseline)} always runs, as the yardstick.",
            [name for name in known if name in names],
            store,
            key="compared",
            options=list(known),
            format_func=method_title,
            selection_mode="multi",
            wrap=True,
        )
        if recipe.as_classes:
            return
        control(
            st.toggle,
            "Let “A few bands”, “A few filters” and the committee set aside reference values that are plainly wrong",
            project.recipe.screening,
            lambda wanted: setattr(project, "recipe", project.recipe.with_screening(wanted)),
            key="screening",
            help="They name any that they set aside, and RMSECV still counts those. It holds on every screen.",
        )


def _offer_next_batch(project: Project) -> None:
    batching = project.study.batching
    if project.recipe.next_batch or (batching and batching.is_ordered):
        noun = batching.noun if batching else "batch"
        meaning = "As in real use. It takes more fits, and the first models have little to learn from."
        label = f"Also predict each {noun} from the earlier ones alone"
        recipe_control(st.toggle, label, project, "next_batch", help=meaning)


def _job(project: Project) -> Job:
    """One job compares for all the targets, whichever is in view."""
    _ = project.study  # a mistake on the Data screen is met here, before anything is started
    recipe = project.recipe

    def work(job: Job) -> None:
        def announce(so_far: Comparison) -> None:
            _ = so_far.table  # its intervals are resampled here, so that the screen need not wait for them
            job.announce()

        if len(recipe.targets) > 1:
            project.compare_all(recipe, n_jobs=processes(), progress=job.report, on_update=announce)
        else:
            announce(project.run(ComparisonRun(recipe), n_jobs=processes(), progress=job.report, on_update=announce))

    return Job("Comparison", work, _keys(project), Address("compare"))


def _keys(project: Project) -> tuple[ResultKey, ...]:
    recipes = project.recipe.for_each_target().values() or [project.recipe]
    return tuple(project.key(ComparisonRun(recipe)) for recipe in recipes)


def _is_done(project: Project) -> bool:
    return all(project.results.find(key) for key in _keys(project))


def start_comparison(opened: OpenProject) -> None:
    """Start what the button on Compare starts, from another screen, unless it is finished or under way."""
    job = _job(opened.project)
    earlier = opened.jobs.get(ComparisonRun.kind)
    is_under_way = earlier is not None and earlier.active and earlier.key == job.key
    if not is_under_way and not _is_done(opened.project):
        job.start(opened.jobs, ComparisonRun.kind)


def _button(project: Project) -> str:
    names = list(project.typed_recipe.estimators())
    text = f"Compare {len(names)} methods" if len(names) > 1 else f"Run {literal(method_title(names[0]))}"
    return f"{text} for {len(project.targets)} targets" if len(project.targets) > 1 else text


def run_and_show(opened: OpenProject, next_step: Container) -> None:
    """Show the verdict as soon as there is one. An earlier comparison stays until a later one has any."""
    project = opened.project
    run = ComparisonRun(project.recipe)
    kept = "The result that had finished before is kept." if project.result(run) else ""
    is_done = _is_done(project)
    job_panel(opened.jobs, run.topic, _job(project), _button(project), is_done=is_done, kept=kept, place=next_step)
    if is_done:
        with next_step:
            link("predict", "Next: predict new spectra")
    shown = project.result(run)  # only now, since the job may have ended meanwhile
    so_far = _unfinished(project, shown)
    job = opened.jobs.get(run.topic)
    is_running = job is not None and job.active
    with st.container():
        if so_far and (is_running or not shown or _wants_unfinished(opened)):
            shown = so_far
    if shown is None:
        with answer():
            show_overview(project)
            st.info(ABOUT.format(baselines="PLS-DA" if project.typed_recipe.as_classes else "PCR, PLSR"))
    elif is_running and shown is so_far:
        show_answer(opened, shown, "so_far")
    else:
        show_comparison(opened, shown)


def _unfinished(project: Project, finished: Result[Comparison] | None) -> Result[Comparison] | None:
    """Give the comparison that is running or was cancelled, if it says more than the finished one."""
    so_far = project.results.unfinished
    if so_far is None or (len(project.targets) > 1 and so_far.study.target != project.target):
        return None
    return None if finished and (project.is_current(finished) or not project.is_current(so_far)) else so_far


def _wants_unfinished(opened: OpenProject) -> bool:
    runs = {"finished": "The last finished comparison", "unfinished": "The one that did not finish"}
    options: dict[str, Any] = {"options": list(runs), "format_func": runs.get, "required": True}
    view = opened.views.get(ComparisonView)
    view_control(st.segmented_control, "Show", view, "run", **options)
    return view.run == "unfinished"
