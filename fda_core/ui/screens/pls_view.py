"""The inside of PLSR, PCR and PLS-DA. It shows nothing of the validation set, so pinning a count cannot peek at it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core.comparison.pls_view import PLSView, pls_view
from fda_core.methods import method_title, short_name
from fda_core.methods.baselines import ComponentMethod
from fda_core.project.project import Project
from fda_core.report.pls_view import PARTS, SCORES, about_model, pls_blocks
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import control, setting_control
from fda_core.ui.widgets.outputs import show_blocks
from fda_core.ui.widgets.text import literal, show_error


@dataclass
class PLSScreenView:
    part: str = SCORES
    method: str | None = None
    color_by: str | None = None
    across: int = 1
    up: int = 2


def show_pls_view(opened: OpenProject) -> None:
    project, view = opened.project, opened.views.get(PLSScreenView)
    st.subheader(f"Inside {short_name(project.typed_recipe.baseline)}", anchor=False)
    looks: dict[str, Any] = {"options": PARTS, "required": True, "label_visibility": "collapsed"}
    part = control(st.segmented_control, "Show", view.part, partial(setattr, view, "part"), key="pls_part", **looks)
    with st.container():
        try:
            _show_part(opened, view, part)
        except DataError as error:
            show_error(error)


def _show_part(opened: OpenProject, view: PLSScreenView, part: str) -> None:
    project = opened.project
    controls = st.container(horizontal=True, gap="medium")
    with controls:
        name = _choose_model(project, view)
    recipe, study = project.typed_recipe, project.study
    compared = recipe.estimators().get(name)
    method = compared if isinstance(compared, ComponentMethod) else recipe.method(name)
    with st.spinner("Fitting…"):
        key = (study, key_of([method, recipe.preprocess]))
        inside = opened.memos.get("pls view", key, lambda: pls_view(study, method, recipe.preprocess))
    with controls:
        color_by, components = _choose_scores(inside, view) if part == SCORES else (None, (1, 1))
    st.caption(literal(about_model(inside)))
    true_bands = project.origin.true_bands if project.origin else ()
    show_blocks(pls_blocks(inside, recipe.display(study), part, color_by, components, true_bands))


def _choose_model(project: Project, view: PLSScreenView) -> str:
    recipe = project.typed_recipe
    offered = [name for name, method in recipe.known_methods.items() if issubclass(method, ComponentMethod)]
    name = view.method if view.method in offered else recipe.baseline
    if len(offered) > 1:
        looks: dict[str, Any] = {"options": offered, "format_func": method_title, "width": 270}
        name = control(st.selectbox, "Model", name, partial(setattr, view, "method"), key="baseline", **looks)
    with st.container(width=170):
        for setting in recipe.known_methods[name].offered_settings:
            setting_control(project, name, setting)
    return name


def _choose_scores(inside: PLSView, view: PLSScreenView) -> tuple[str, tuple[int, int]]:
    """Ask what colours the scores, and which two components are drawn."""
    study, count = inside.study, inside.scores.shape[1]

    def ask(label: str, field: str, shown: object, **options: Any) -> Any:
        return control(st.selectbox, label, shown, partial(setattr, view, field), key=f"pls_{field}", **options)

    columns = list(dict.fromkeys([study.target, *study.label_columns]))
    shown = view.color_by if view.color_by in columns else study.target
    color_by = ask("Colour by", "color_by", shown, options=columns, format_func=str, width=190)
    if count == 1:
        return color_by, (1, 1)
    numbers: dict[str, Any] = {"options": range(1, count + 1), "width": 100}
    across, up = (ask(side.title(), side, min(getattr(view, side), count), **numbers) for side in ("across", "up"))
    return color_by, (across, up)
