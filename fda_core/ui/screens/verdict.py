"""The verdict of a comparison, and the buttons that save the models which it names."""

from collections.abc import Mapping

import streamlit as st

from fda_core.calibration.names import file_name_for
from fda_core.comparison.comparison import Comparison
from fda_core.methods import method_title
from fda_core.project.runs import Result
from fda_core.ui.screens.calibration_choice import use
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.outputs import file_download
from fda_core.ui.widgets.text import literal

SAVED = "It is saved as it was compared, fitted on the calibration set. Predict then uses it."


def quoted_title(name: str) -> str:
    return f"“{method_title(name)}”"


def show_verdict(opened: OpenProject, result: Result[Comparison]) -> None:
    project, comparison = opened.project, result.value
    display = project.recipe.display(comparison.study)
    sentence = literal(comparison.verdict(quoted_title, display))
    reservations = " ".join(map(literal, comparison.reservations(quoted_title)))
    if comparison.recommended is None:
        st.warning(f"{sentence} {reservations}", icon=":material/block:")
        return
    current = _current_comparisons(opened, result)
    words, button = st.columns([4, 1], vertical_alignment="center") if current else (st.container(), None)
    (words.success if comparison.is_finished else words.info)(f"**{sentence}** {reservations}")
    if button:
        label = "Save this model" if len(current) == 1 else f"Save all {len(current)} models"
        methods = {target: each.featured for target, each in current.items()}
        with button:
            _offer_to_save(opened, methods, label, key="save_recommended", type="primary", width="stretch")
    if simplest := comparison.simplest_note(quoted_title, display):
        with st.container(horizontal=True, vertical_alignment="center", key="simplest"):
            st.caption(literal(simplest), width="content")
            if current:
                label = "Save it instead" if len(current) == 1 else "Save the simplest of each instead"
                methods = {target: each.simplest or each.featured for target, each in current.items()}
                _offer_to_save(opened, methods, label, key="save_simplest", type="tertiary")


def _current_comparisons(opened: OpenProject, shown: Result[Comparison]) -> dict[str, Comparison]:
    """Give each target's comparison, or nothing unless all are there and none is out of date."""
    project = opened.project
    recipes = project.recipe.for_each_target() or {shown.study.target: project.recipe}
    comparisons = {}
    for target, recipe in recipes.items():
        result = shown if target == shown.study.target else project.compared(recipe)
        if result is None or not project.is_current(result, recipe):
            return {}
        comparisons[target] = result.value
    return comparisons


def _offer_to_save(opened: OpenProject, methods: Mapping[str, str], label: str, **options: str) -> None:
    """The calibration is made on the click, from the fits that the comparison already has."""
    project = opened.project
    runs = project.calibration_runs(methods, fit_on="training").values()
    as_list = project.recipe.lists_targets

    def content() -> bytes:
        entry = project.fit(*runs, as_list=as_list)
        use(opened, entry)
        return entry.calibration.to_bytes()

    known = project.fitted(*runs, as_list=as_list)
    name = known.name if known else project.library.free_name(file_name_for([*map(str, methods)], {*methods.values()}))
    file_download(label, content, name, "application/octet-stream", help=SAVED, **options)
