"""The Compare screen's overview of several targets."""

from typing import Any

import pandas as pd
import streamlit as st

from fda_core.comparison.comparison import Comparison, Comparisons
from fda_core.project.project import Project
from fda_core.project.runs import ComparisonRun, Result
from fda_core.report.comparison.number import overview_row
from fda_core.ui.widgets.outputs import with_marked_row

SHOWN_TARGETS = 8  # the table scrolls beyond these


def _results(project: Project) -> dict[str, Result[Comparison] | None]:
    return {target: project.result(ComparisonRun(each)) for target, each in project.recipe.for_each_target().items()}


def _row(project: Project, target: str, result: Result[Comparison] | None) -> dict[str, str]:
    if result is None:
        return {"Target": str(target), "State": "not compared yet"}
    is_current = project.is_current(result, project.recipe.changed(focus=target))
    return overview_row(result.value, project.recipe) | ({} if is_current else {"State": "out of date"})


def show_overview(project: Project) -> None:
    """A row for each target. A click on one brings it into view."""
    results = _results(project)
    if len(results) < 2 or not any(results.values()):
        return
    targets = project.targets
    table = pd.DataFrame([_row(project, target, result) for target, result in results.items()]).fillna("")
    if "State" in table:
        table.insert(1, "State", table.pop("State"))
    in_view = targets.index(project.target)
    key = f"overview_{in_view}"  # a new table for each target in view, so that no old click stays on it

    def open_row() -> None:
        for row, _ in st.session_state[key].selection.cells:
            project.edit(focus=targets[row])

    st.dataframe(
        with_marked_row(table.style, in_view),
        hide_index=True,
        height="content" if len(table) <= SHOWN_TARGETS else 320,
        key=key,
        on_select=open_row,
        selection_mode="single-cell",
    )
    st.caption(
        "The targets share their validation set and folds, so RMSECV can differ from that of a run alone. "
        "Click a row for its verdict and details."
    )


def run_together(project: Project, shown: Result[Comparison]) -> Comparisons:
    """The comparison on show, and those of the other targets that were made with the same data and choices."""

    def choices(result: Result[Any]) -> object:
        return result.key.data, result.study.plan, result.key.run

    found = {
        result.study.target: result.value
        for result in [*project.results.finished, shown]
        if result.run.kind == ComparisonRun.kind and choices(result) == choices(shown)
    }
    return Comparisons({target: found[target] for target in shown.study.plan.targets if target in found})
