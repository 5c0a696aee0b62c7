"""Fitting a calibration or an identity on the loaded spectra."""

import streamlit as st

from fda_core._base.errors import DataError
from fda_core.methods import method_title
from fda_core.notes.phrases import listed, spectra_count
from fda_core.plots.spectra import spectra_plot, target_histogram
from fda_core.project.fitting_runs import CalibrationRun, IdentityRun
from fda_core.project.project import Project
from fda_core.project.recipe import Recipe
from fda_core.samples.labels import plain_label, read_labels
from fda_core.ui.screens.calibration_choice import IDENTITY, set_task, use
from fda_core.ui.server.jobs import Address, Job
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.visitor import processes
from fda_core.ui.widgets.controls import control, recipe_control
from fda_core.ui.widgets.job_panel import job_panel
from fda_core.ui.widgets.navigation import answer, link, next_screen, open_screen
from fda_core.ui.widgets.outputs import chart
from fda_core.ui.widgets.text import literal, show_error, show_notes

FIT_ON = {"all": "All samples", "training": "The calibration set only"}
EACH_ITS_OWN = ""  # among the methods


def _choose_method(project: Project, runs: list[CalibrationRun]) -> None:
    recipe = project.typed_recipe
    options = list(dict.fromkeys([*recipe.known_methods, *recipe.estimators(), runs[0].method]))
    shown = runs[0].method
    if len(runs) > 1:
        options.insert(0, EACH_ITS_OWN)
        shown = project.recipe.calibration_method or EACH_ITS_OWN
    control(
        st.selectbox,
        "Method" if len(runs) == 1 else f"Method, for {len(runs)} targets",
        shown,
        lambda name: project.edit(calibration_method=name or None),
        key="method",
        options=options,
        format_func=lambda name: method_title(name) if name else "The best for each target",
    )


def _show_recommendation(project: Project) -> None:
    if len(project.targets) == 1:
        compared = project.compared(project.recipe)
        if compared and project.is_current(compared):
            comparison = compared.value
            if comparison.recommended:
                lead = "The comparison recommends" if comparison.is_finished else "The best so far is"
                st.caption(literal(f"{lead} “{method_title(comparison.recommended)}”."))
            else:
                show_notes([comparison.explain_recommendation(method_title)], warning=True)
            if comparison.recommended and not comparison.is_finished:
                st.caption(literal(" ".join(comparison.unfinished_notes(method_title))))
        else:
            link("compare", "Compare the methods first, to see which is best here", "leaderboard")
        return
    targets_of: dict[str, list[str]] = {}
    for target, run in project.calibration_runs().items():
        compared = project.compared(run.recipe)
        if compared is None:
            basis = "not compared yet"
        elif not project.is_current(compared, run.recipe):
            basis = "the comparison is out of date"
        elif (recommended := compared.value.recommended) and recommended != run.method:
            basis = f"the comparison recommends “{method_title(recommended)}”"
        else:
            basis = "recommended" if recommended else "the comparison recommends none"
        if compared and not compared.value.is_finished:
            basis += ", of the methods that finished"
        targets_of.setdefault(f"“{method_title(run.method)}” ({basis})", []).append(target)
    st.caption("  \n".join(literal(f"{listed(targets)}: {text}.") for text, targets in targets_of.items()))


def _fit_controls(project: Project, runs: list[CalibrationRun]) -> None:
    _choose_method(project, runs)
    with st.container():
        _show_recommendation(project)
    control(
        st.selectbox,
        "Fit on",
        runs[0].recipe.fit_on,
        lambda rows: project.edit(fit_on=rows),
        key="fit_on",
        options=list(FIT_ON),
        format_func=FIT_ON.get,
        help="The calibration set gives the model that was compared. All samples give a new and often better one.",
    )
    with st.expander("What the file may hold", type="compact"):
        meaning = (
            "By default, a saved model holds no single spectrum, which seldom costs any accuracy. With the spectra "
            "it is exactly the model that was compared, but whoever has the file can rebuild them."
        )
        label = "Keep the calibration spectra in the model"
        recipe_control(st.checkbox, label, project, "keep_spectra", help=meaning)


def fit_calibration(opened: OpenProject, next_step: Container) -> None:
    project = opened.project
    try:
        _ = project.study
    except DataError as error:  # a saved calibration needs no data
        with answer():
            st.info(literal(f"{opened.name} cannot be calibrated. {error.worded_for('screen')}"))
        with next_step:
            next_screen("data", "Go to Data")
        return
    runs = list(project.calibration_runs().values())

    def work(job: Job) -> None:
        use(opened, project.fit(*runs, n_jobs=processes(), progress=job.report))

    job = Job("Fitting a calibration", work, tuple(map(project.key, runs)), Address("predict"))
    with answer():
        st.markdown(f"Fit a calibration for **{literal(listed(list(project.targets)))}** on {literal(opened.name)}.")
        job_panel(opened.jobs, runs[0].topic, job, "Fit", is_done=False, place=next_step)
        choices, picture = st.columns(2, gap="large")
        with choices:
            _fit_controls(project, runs)
        with picture:
            study = project.study_of(runs[0].rows_recipe.changed(focus=project.recipe.focus))
            chart(target_histogram(study, project.recipe.display(study)), "fitted_samples")


def offer_identity(opened: OpenProject) -> None:
    """Say what can be done with a calibration set of one class, which is no mistake."""
    words, button = st.columns([4, 1], vertical_alignment="center")
    found = literal(f"The calibration set holds one class of {opened.project.target}, so there are none to tell apart.")
    words.info(f"{found} An **identity** tests whether new samples are of that class.")
    if button.button(IDENTITY, key="go_to_identity", type="primary", icon=":material/fingerprint:", width="stretch"):
        set_task(opened, IDENTITY)
        open_screen("predict")


def fit_identity(opened: OpenProject, next_step: Container) -> None:
    project = opened.project
    with answer():
        st.markdown(
            "**Is a sample genuine?** An identity learns genuine samples alone, and accepts or rejects new ones."
        )
        problems = st.container()
        choices, picture = st.columns([1, 2], gap="large")
    with choices:
        recipe = _choose_genuine(project)
    run = IdentityRun(recipe or project.recipe.changed(genuine=None))
    spectra = run.spectra_to_learn(project.studies)
    if recipe:
        choices.caption(literal(f"It learns from these {spectra_count(len(spectra))} of {opened.name}."))
    with picture:
        chart(spectra_plot(spectra, None if recipe else project.target), "genuine_spectra")
    if next_step.button("Fit", key="fit_identity", type="primary", icon=":material/fingerprint:", disabled=not recipe):
        with problems, st.spinner("Fitting…"):
            try:
                entry = project.fit(run)
            except DataError as error:
                show_error(error)
                return
        project.recipe = run.recipe
        use(opened, entry)
        st.rerun()


def _choose_genuine(project: Project) -> Recipe | None:
    """Ask which class is genuine, unless only one can be learnt. Give the recipe, once that is settled."""
    target, of_all = project.target, project.recipe.changed(genuine=None)
    if target is None or not project.typed_recipe.as_classes:
        st.caption("Every spectrum is taken as genuine, but for those that a split column keeps for validation.")
        return of_all
    to_learn = IdentityRun(of_all).spectra_to_learn(project.studies)
    at_hand = [plain_label(name) for name in read_labels(to_learn.column(target)).classes]
    names = [name for name in read_labels(project.spectra.column(target)).classes if plain_label(name) in at_hand]
    chosen = names[0] if len(names) == 1 else project.recipe.genuine if project.recipe.genuine in names else None
    control(
        st.selectbox,
        f"The genuine class of {literal(target)}",
        chosen,
        lambda name: project.edit(target=target, genuine=name),
        key="genuine",
        options=names,
        index=None,
    )
    return None if chosen is None else project.recipe.changed(target=target, genuine=chosen)
