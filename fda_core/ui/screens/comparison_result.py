"""A comparison of any kind on the screen: its verdict, its tables, and one method in detail."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from fda_core.comparison.comparison import Comparison, Comparisons
from fda_core.methods import method_title
from fda_core.notes.phrases import listed
from fda_core.plots.selection import reliance_plot
from fda_core.plots.style import bands_text
from fda_core.project.runs import Result
from fda_core.report import exports
from fda_core.report.blocks import Table
from fda_core.report.comparison import presenter_for
from fda_core.report.comparison.presenter import HAND_MARK, ComparisonPresenter
from fda_core.report.document import html_report
from fda_core.report.exports import bands_table, coefficients_table, committee_table
from fda_core.report.paragraph import methods_paragraph
from fda_core.report.script import comparison_script
from fda_core.report.weights import is_linear, linear_weights
from fda_core.ui.screens.exclusions import leave_out
from fda_core.ui.screens.overview import run_together, show_overview
from fda_core.ui.screens.targets import switch_target
from fda_core.ui.screens.verdict import quoted_title, show_verdict
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.widgets.controls import control
from fda_core.ui.widgets.job_panel import marked_area, result_area
from fda_core.ui.widgets.navigation import answer
from fda_core.ui.widgets.outputs import (
    chart,
    csv_download,
    file_download,
    out_of_date_warning,
    report_download,
    show_blocks,
    show_code,
    table,
)
from fda_core.ui.widgets.text import literal, show_notes

RULE = (
    "The lowest of several close figures is often luck. So the committee is recommended, unless it is near guessing or "
    "another method is clearly better and errs a tenth less. The validation set has no say."
)
NO_COLORS = ""
ROW_HEIGHT = 30
# Together, the main table's columns fit a window of 1,280 pixels.
WIDTHS = {"Method": 285, "Role": 150, "Ratio to PLSR": 124, "Verdict": 118, "R²": 60}
USUAL_WIDTH = 64


@dataclass
class ComparisonView:
    detail: str | None = None  # until the visitor picks a method to look at, it follows the recommendation
    run: str = "finished"
    part: str = ""  # the set in which its mistakes are counted; until one is picked, that of the verdict
    color_by: str | None = None  # until a column is picked, any batches


def show_answer(opened: OpenProject, result: Result[Comparison], name: str = "comparison") -> None:
    """Show the verdict and one table: that of the methods, or of the targets where there are several."""
    project = opened.project
    with answer(), result_area(name, project, result):
        show_verdict(opened, result)
        if len(project.targets) > 1:
            show_overview(project)
        else:
            _show_main_table(presenter_for(result.value, project.recipe))


def show_comparison(opened: OpenProject, result: Result[Comparison]) -> None:
    project, comparison = opened.project, result.value
    presenter = presenter_for(comparison, project.recipe)
    show_answer(opened, result)
    with marked_area("details", is_current=project.is_current(result)):
        with st.container():
            if len(project.targets) > 1:
                switch_target(project)
                _show_main_table(presenter)
        _explain_main_table(presenter)
        with st.container():
            show_notes(presenter.caveats(quoted_title), warning=True)
            if partial_figures := presenter.partial_figures():
                has_exclusions = bool(len(comparison.study.rows.excluded_test))
                with st.expander("RMSEP with and without those spectra", expanded=has_exclusions):
                    _show_table(presenter, partial_figures)
            if project.is_current(result):
                _offer_to_leave_out(opened, comparison)
        _show_all_figures(presenter)
        with st.container():
            show_blocks(presenter.against_baseline())
        _show_one_method(opened.views.get(ComparisonView), presenter, result)
        hand_over(opened, result)


def _show_table(presenter: ComparisonPresenter[Comparison], shown: Table, **options: Any) -> None:
    """Give each figure its formula as a tooltip. Widths are fixed, or the first rows to finish would decide them."""
    tooltips = presenter.tooltips()
    widths = WIDTHS | {heading: USUAL_WIDTH for heading in tooltips if heading not in WIDTHS and " " not in heading}
    settings = {each: st.column_config.Column(help=tooltips.get(each), width=widths.get(each)) for each in shown.frame}
    table(shown.frame, shown.name, formats=shown.formats, column_config=settings, **options)


def _show_main_table(presenter: ComparisonPresenter[Comparison]) -> None:
    comparison = presenter.comparison
    marked = comparison.ranking.index(comparison.recommended) if comparison.recommended else None
    with st.container(key="comparison_table"):
        _show_table(presenter, presenter.short_figures(), height="content", row_height=ROW_HEIGHT, marked_row=marked)


def _explain_main_table(presenter: ComparisonPresenter[Comparison]) -> None:
    st.caption(literal(f"{presenter.comparison.study.describe_rows()} {presenter.short_meaning()}"))
    if presenter.comparison.has_rivals:
        st.caption(RULE)
    if by_hand := presenter.set_by_hand():
        st.caption(f"{HAND_MARK} **Set by hand**, and so not validated by the folds: {literal(by_hand)}.")


def _show_all_figures(presenter: ComparisonPresenter[Comparison]) -> None:
    tables = presenter.all_figures() | {"Models": presenter.model_table()}
    with st.expander("All figures of merit, and their formulas"):
        *tabs, formulas = st.tabs([*tables, "Formulas"])
        for tab, shown in zip(tabs, tables.values(), strict=True):
            with tab:
                _show_table(presenter, shown)
        with formulas:
            st.table(presenter.formulas().set_index("Figure"))


def _offer_to_leave_out(opened: OpenProject, comparison: Comparison) -> None:
    study = comparison.study
    rows = comparison.dominant_rows(comparison.most_accurate, "cv")
    if len(rows):
        label = f"Leave out {'sample' if len(rows) == 1 else 'samples'} {literal(listed(study.names(rows)))}"
        meaning = "Only if you know what went wrong. It holds for every target. Then run the comparison again."
        reason = f"dominated the cross-validated error of {study.target}"
        leave = partial(leave_out, opened, study.scans_of(rows), reason)
        st.button(label, key="leave_out_dominant", help=meaning, on_click=leave)


def _choose_part(view: ComparisonView, presenter: ComparisonPresenter[Comparison]) -> str:
    parts = presenter.diagnosed_parts()
    shown = view.part if view.part in parts else presenter.part
    if len(parts) == 1:
        return shown
    offered: dict[str, Any] = {"options": list(parts), "format_func": lambda part: literal(parts[part])}
    store = partial(setattr, view, "part")
    return control(st.segmented_control, "Counted in", shown, store, key="part", required=True, **offered)


def _choose_colors(view: ComparisonView, presenter: ComparisonPresenter[Comparison]) -> str | None:
    columns, batching = presenter.color_columns(), presenter.comparison.study.batching
    if not columns:
        return None
    shown = view.color_by if view.color_by in (NO_COLORS, *columns) else batching.by if batching else NO_COLORS
    offered: dict[str, Any] = {"options": [NO_COLORS, *columns], "format_func": lambda name: str(name or "Nothing")}
    store = partial(setattr, view, "color_by")
    return control(st.selectbox, "Colour by", shown, store, key="residual_colors", width=240, **offered) or None


def _method_in_detail(view: ComparisonView, comparison: Comparison) -> str:
    return view.detail if view.detail in comparison.evaluations else comparison.featured


def _show_one_method(
    view: ComparisonView, presenter: ComparisonPresenter[Comparison], result: Result[Comparison]
) -> None:
    comparison = result.value
    st.subheader("One method in detail", anchor=False)
    name = control(
        st.selectbox,
        "Method to look at",
        _method_in_detail(view, comparison),
        lambda name: setattr(view, "detail", name),
        key="detail",
        options=list(comparison.evaluations),
        format_func=method_title,
        label_visibility="collapsed",
    )
    found = comparison.results[name]
    st.markdown(f"**Preprocessing:** {literal(found.preprocessing)}. **Model:** {literal(found.summary)}.")
    with st.container():
        show_notes(found.notes)
    with st.container(horizontal=True, gap="medium"):
        part, color_by = _choose_part(view, presenter), _choose_colors(view, presenter)
    with st.container():
        show_blocks(presenter.diagnostics(name, part, color_by))
    st.markdown("**The wavelengths that it relies on**")
    reliance = reliance_plot(comparison.study, found, true_bands=result.true_bands)
    chart(reliance, "importance", partial(exports.importance, found))
    with st.container():
        if found.selection:
            st.caption(literal(f"Bands: {bands_text(found.bands(), comparison.study.spectra.unit)}"))
        if found.committee:
            st.markdown("**The committee's members.** Its prediction is their weighted mean.")
            table(committee_table(found), "committee")


def hand_over(opened: OpenProject, result: Result[Comparison]) -> None:
    """The report, the script and the two tables cover all the targets. The rest is about the one in view."""
    comparison = result.value
    has_several = len(result.study.plan.targets) > 1
    whole: Comparison | Comparisons = run_together(opened.project, result) if has_several else comparison
    origin = opened.origin_for_script(result)
    recipe = opened.project.recipe
    stem = "comparison"
    if not comparison.is_finished:
        stem += f"-{len(comparison.evaluations)}-of-{len(comparison.planned)}-finished"
    elif len(whole.by_target) < len(result.study.plan.targets):
        stem += f"-{len(whole.by_target)}-of-{len(result.study.plan.targets)}-targets"
    st.subheader("Hand over", anchor=False)
    with st.container(horizontal=True):
        report_download(
            lambda warning: html_report(whole, origin=origin, recipe=recipe, warning=warning),
            f"{stem}.html",
            key="download_report",
            help="One HTML file that opens offline and prints well. It holds no spectrum, but its scores and loadings "
            "give a rough likeness of each calibration spectrum.",
        )
        csv_download("Table as CSV", lambda: whole.table, f"{stem}.csv", key="comparison_csv")
        csv_download("Predictions as CSV", lambda: whole.predictions, f"{stem}-predictions.csv", key="predictions_csv")
        if any(found.selection for found in comparison.results.values()):
            bands = partial(bands_table, comparison.models, comparison.study.spectra.unit)
            csv_download(
                "Bands",
                lambda: bands().assign(target=comparison.study.target),
                f"{result.stem(stem, 'bands')}.csv",
                key="download_bands",
            )
        with st.popover("Coefficients and weights"):
            _offer_models(result)
    with st.container():
        if has_several:
            st.caption(literal(f"The report and the two tables cover {listed(list(whole.by_target))}."))
    if origin:
        with st.expander("Get the code"):
            st.caption("This script holds every choice, and computes the table above again.")
            script = comparison_script(whole, origin, recipe)
            show_code(script, "run_comparison.py", "download_code")
    _offer_paragraph(opened, result)


def _offer_paragraph(opened: OpenProject, result: Result[Comparison]) -> None:
    name = _method_in_detail(opened.views.get(ComparisonView), result.value)
    with st.expander("A methods paragraph, with its references"):
        st.caption(f"About “{literal(method_title(name))}”. For another, choose it under “One method in detail”.")
        text = methods_paragraph(result.value, name, recipe=opened.project.recipe)
        if warning := out_of_date_warning():
            text = f"{warning}\n\n{text}"
        st.code(text, language=None, wrap_lines=True)
        file_download(
            "Paragraph", lambda: text, f"{result.stem('methods')}.txt", "text/plain", key="download_paragraph"
        )


def _offer_models(result: Result[Comparison]) -> None:
    comparison = result.value
    study = comparison.study
    offers = {}
    for name, model in comparison.models.items():
        if is_linear(model):
            offers[name, "linear weights"] = partial(
                lambda model: exports.headed(linear_weights(model), study.spectra.unit), model
            )
        if comparison.results[name].basis:
            offers[name, "basis coefficients"] = partial(
                lambda model: coefficients_table(model, study.spectra[np.sort(study.rows.used)]), model
            )
    for (name, what), build in offers.items():
        label = f"{literal(method_title(name))}: {what}"
        csv_download(label, build, f"{result.stem(name, what)}.csv", key=f"{what} {name}")
    if not offers:
        st.caption("None of these methods is linear or has a single basis.")
