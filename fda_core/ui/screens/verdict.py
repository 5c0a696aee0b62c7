"""The verdict of a comparison, and the buttons that save the models which it names."""

from collections.abc import Mapping

import streamlit as st

from fda_core.calibration.names import file_name_for
from fda_core.comparison.comparison import Comparison
from fda_core.methods import method_title
from fda_core.project.project import Project
from fda_core.project.runs import Result
from fda_core.ui.screens.calibration_choice import use
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.outputs import file_download
from fda_core.ui.widgets.text import literal

SAVED = "It is saved as it was compared, fitted on the calibration set. Predict then uses it."
KEEPS_SPECTRA = (
    "**Keep the calibration spectra** is on, under Fit one on Predict. So the saved file may give them away."
)


def quoted_title(name: str) -> str:
    return f"“{method_title(name)}”"


def show_verdict(opened: OpenProject, result: Result[Comparison]) -> None:
    project, comparison = opened.project, result.value
    display = project.recipe.display(comparison.study)
    sentence = literal(comparison.verdict(quoted_title, display))
    reservations = " ".join(map(literal, comparison.reservations(quoted_title, display)))
    current = _comparisons_to_save(opened, result)
    words, button = st.columns([4, 1], vertical_alignment="center") if current else (st.container(), None)
    if comparison.recommended is None:
        words.warning(f"{sentence} {reservations}", icon=":material/block:")
    else:
        (words.success if comparison.is_finished else words.info)(f"**{sentence}** {reservations}")
    if button:
        methods = {target: each.featured for target, each in current.items()}
        with button:
            _offer_to_save(
                opened, methods, _label(project, list(current)), key="save_recommended", type="primary", width="stretch"
            )
        if project.recipe.keep_spectra:
            st.caption(KEEPS_SPECTRA)
    if simplest := comparison.simplest_note(quoted_title, display):
        with st.container(horizontal=True, vertical_alignment="center", key="simplest"):
            st.caption(literal(simplest), width="content")
            if current:
                label = "Save it instead" if len(project.targets) < 2 else "Save the simplest of each instead"
                methods = {target: each.simplest or each.featured for target, each in current.items()}
                _offer_to_save(opened, methods, label, key="save_simplest", type="tertiary")


def _comparisons_to_save(opened: OpenProject, shown: Result[Comparison]) -> dict[str, Comparison]:
    """Give the comparison of each target that has a recommendation.

    There is none while any is out of date or missing. Of several targets, only one is in view, so all must be finished.
    """
    project = opened.project
    recipes = project.recipe.for_each_target() or {shown.study.target: project.recipe}
    comparisons = {}
    for target, recipe in recipes.items():
        result = shown if target == shown.study.target else project.compared(recipe)
        if result is None or not project.is_current(result, recipe):
            return {}
        if len(recipes) > 1 and not result.value.is_finished:
            return {}
        if result.value.recommended:
            comparisons[target] = result.value
    return comparisons


def _label(project: Project, targets: list[str]) -> str:
    if len(project.targets) < 2:
        return "Save this model"
    if len(targets) == len(project.targets):
        return f"Save all {len(targets)} models"
    return f"Save {len(targets)} of {len(project.targets)} models"


def _offer_to_save(opened: OpenProject, methods: Mapping[str, str], label: str, **options: str) -> None:
    """The calibration is made on the click, from the fits that the comparison already has."""
    project = opened.project
    runs = [run for target, run in project.calibration_runs(methods, fit_on="training").items() if target in methods]
    as_list = project.recipe.lists_targets

    def content() -> bytes:
        with opened.saving:
            entry = project.fit(*runs, as_list=as_list)
            use(opened, entry)
        return entry.calibration.to_bytes()

    known = project.fitted(*runs, as_list=as_list)
    name = known.name if known else project.library.free_name(file_name_for([*map(str, methods)], {*methods.values()}))
    file_download(label, content, name, "application/octet-stream", help=SAVED, **options)
