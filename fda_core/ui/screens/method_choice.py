"""Choosing the one method that a further test is about."""

from dataclasses import dataclass, field

import streamlit as st

from fda_core.methods import method_title
from fda_core.project.runs import MethodRun
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import control


@dataclass
class MethodChoiceView:
    chosen: dict[str, str] = field(default_factory=dict)  # by the kind of run


def choose_method(opened: OpenProject, run: type[MethodRun]) -> str:
    """Until the visitor picks one, it is the method of the latest such run, or else the recommended one."""
    project, chosen = opened.project, opened.views.get(MethodChoiceView).chosen
    recipe, latest = project.typed_recipe, project.results.latest_of_kind(run.kind)
    offered = list(dict.fromkeys([*recipe.estimators(), *recipe.known_methods]))
    last_run = latest.run.method if latest and isinstance(latest.run, MethodRun) else None
    wishes = [chosen.get(run.kind), last_run, project.recommended]
    shown = next((name for name in wishes if name in offered), None) or recipe.baseline

    def store(name: str) -> None:
        chosen[run.kind] = name

    looks = {"options": offered, "format_func": method_title, "width": 300}
    return control(st.selectbox, "Method", shown, store, key=f"{run.kind}_method", **looks)
