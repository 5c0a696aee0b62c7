"""The bands that a method selects: their rank, how stable they are, and what fewer would cost."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from fda_core.comparison.selections import SUBSAMPLE_SHARE
from fda_core.methods import METHODS, method_title, short_name
from fda_core.notes.methods import first_of_several
from fda_core.notes.note import with_code
from fda_core.notes.phrases import listed, spectra_count
from fda_core.notes.verdict import narrowed_down, nothing_narrowed
from fda_core.plots import selection as plots
from fda_core.plots.basis import EPSILONS
from fda_core.plots.style import bands_text, unit_text
from fda_core.project.choices import SELECTORS
from fda_core.project.project import Project
from fda_core.project.runs import ON_BANDS, BandCurveRun, Result, Selection, SelectionRun, StabilityRun, cut_off
from fda_core.report import blocks, exports
from fda_core.report.comparison import presenter_for
from fda_core.spectra.axis import EPSILON
from fda_core.ui.screens.preprocessing import working_on
from fda_core.ui.screens.selection_search import show_search
from fda_core.ui.server.jobs import Address
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.widgets.controls import control, recipe_control, setting_control
from fda_core.ui.widgets.job_panel import marked_area, result_area, run_panel
from fda_core.ui.widgets.navigation import answer, next_screen
from fda_core.ui.widgets.outputs import chart, csv_download, show_blocks, table
from fda_core.ui.widgets.text import literal, show_notes

GOALS = {"bands": "Bands", "filters": "Filters or LEDs"}
SHOWN_COLUMNS = ("low", "high", "peak", "reliance", "stability", "candidates")  # the table's menu has the others
ROW_HEIGHT = 30


@dataclass
class SelectionView:
    goal: str = "bands"


def choose_goal(opened: OpenProject) -> str:
    """Ask which of `GOALS` to find. An address may name it, as in /selection?find=filters."""
    if opened.project.typed_recipe.as_classes:  # filters are designed to predict a number
        return "bands"
    view = opened.views.get(SelectionView)
    if (asked := st.query_params.get("find")) in GOALS:
        view.goal = asked

    def store(goal: str) -> None:
        view.goal = goal
        st.query_params.clear()

    offered: dict[str, Any] = {"options": list(GOALS), "format_func": GOALS.get, "required": True}
    return control(st.segmented_control, "Find", view.goal, store, key="goal", **offered)


def _address(project: Project) -> Address:
    return Address("selection", {"selector": project.recipe.selector}, {"find": "bands"})


def _headed(project: Project, result: Result[Any], numbers: pd.DataFrame) -> pd.DataFrame:
    return exports.headed(numbers, result.study.spectra.unit, project.recipe.display(result.study))


def choose_selector(project: Project) -> None:
    """Draw the method and its settings, side by side in a horizontal container."""
    known = project.typed_recipe.known_methods
    offered = [name for name in SELECTORS if name in known]
    name = recipe_control(st.selectbox, "Method", project, "selector", options=offered, format_func=method_title)
    method = known.get(name, METHODS[name])
    for setting in method.offered_settings:
        if not setting.advanced:
            with st.container(width=190):
                setting_control(project, name, setting)
    with st.popover("More settings"):
        st.caption(f"{method.explanation} Compare uses these settings too.")
        for setting in method.offered_settings:
            if setting.advanced:
                setting_control(project, name, setting)


def find_bands(opened: OpenProject, next_step: Container) -> None:
    """Show the ranked bands, then their stability, then the search."""
    project = opened.project
    result = run_panel(
        opened, SelectionRun(project.recipe), "Selection", "Run the selection", _address(project), next_step
    )
    is_current = result is not None and project.is_current(result)
    if is_current:
        with next_step:
            next_screen("compare", "Next: compare the methods")
    with answer():
        if result:
            with result_area("selection", project, result):
                _show_reliance(project, result)
        else:
            _show_what_will_run(project)
    with marked_area("ranking", is_current=is_current):
        if result:
            _show_ranking(project, result)
            _show_plsr_on_bands(project, result.value)
    with st.container():
        _explain_pinned_order(project)
    with st.container():
        if result:
            _stability_section(opened)
            with marked_area("search", is_current=is_current):
                show_search(opened, result)
    if project.recipe.selector == "bands" and not project.typed_recipe.as_classes:
        _band_curve_section(opened)


def _show_what_will_run(project: Project) -> None:
    recipe, study = project.recipe, project.study
    method = project.typed_recipe.known_methods.get(recipe.selector, METHODS[recipe.selector])
    st.info(f"**Which wavelengths predict {literal(study.target)}?** Run the selection to see.")
    true_bands = project.origin.true_bands if project.origin else ()
    chart(plots.bands_plot(study, [], recipe.selector, true_bands).update_layout(height=400), "mean_spectrum")
    spectra = working_on(project)
    if recipe.chooses_pretreatment:
        count = spectra_count(len(study.training))
        spectra = f"On the {count} of the calibration set. The method chooses its pretreatment."
    pins = ", ".join(f"{setting} {value}" for setting, value in recipe.basis_pins(recipe.selector).items())
    st.caption(f"{method.explanation} {spectra}" + (f" Basis set by hand: {pins}." if pins else ""))


def _explain_pinned_order(project: Project) -> None:
    recipe = project.recipe
    order = recipe.basis_pins(recipe.selector).get("order", 1)
    if METHODS[recipe.selector].has_exact_bands and order > 1:
        st.info(
            f"This run uses your B-splines of order {order}. On its own the method takes order 1, where each "
            "coefficient is the mean over a narrow range. For that, switch **Automatic** back on, on the Basis screen.",
            icon=":material/info:",
        )


def _show_reliance(project: Project, result: Result[Selection]) -> None:
    found = result.value.model.result_
    epsilon = cut_off(project.recipe)
    verdict = result.value.verdict(epsilon, project.recipe.display(result.study))
    text = f"**{literal(verdict)}**"
    if with_code([verdict], nothing_narrowed):
        text += " The curve still shows where it relies most."
        if found.name != "bands":
            text += f" For a few ranges, choose “{method_title('bands')}”."
    (st.success if with_code([verdict], narrowed_down) else st.warning)(text)
    chart(plots.reliance_plot(result.study, found, epsilon, result.true_bands), "bands")
    is_pinned = bool(result.run.recipe.basis_pins(found.name))
    basis = f" Basis set by hand: {found.basis.describe()}." if found.basis and is_pinned else ""
    st.caption(literal(f"Pretreatment: {found.preprocessing}.{basis}"))


def _show_bands_table(ranked: pd.DataFrame, unit: str | None) -> None:
    in_unit = f" ({unit_text(unit)})" if unit else ""
    on_axis = {"low": "From", "high": "To", "centre": "Centre", "width": "Width", "peak": "Peak"}
    columns = {name: st.column_config.NumberColumn(title + in_unit, format="%.5g") for name, title in on_axis.items()}
    for name in "reliance", "stability":
        columns[name] = st.column_config.ProgressColumn(name.title(), format="%.0f%%", min_value=0, max_value=100)
    columns["candidates"] = st.column_config.TextColumn("Candidate vibrations", width="large")
    columns["_index"] = st.column_config.NumberColumn("Rank")
    shown = ranked.assign(reliance=100 * ranked["reliance"], stability=100 * ranked["stability"])
    order = [name for name in SHOWN_COLUMNS if unit or name != "candidates"]
    st.dataframe(shown, column_config=columns, column_order=order, row_height=ROW_HEIGHT)


def _show_ranking(project: Project, result: Result[Selection]) -> None:
    study, found = result.study, result.value.model.result_
    epsilon = cut_off(project.recipe)
    measured = project.result(StabilityRun(project.recipe))
    stability = measured.value if project.is_current(result) and measured and project.is_current(measured) else None
    ranked = result.value.ranked_bands(epsilon, stability)
    _show_bands_table(ranked, study.spectra.unit)
    folds = f"{len(result.value.fold_bands)} folds" + ("" if epsilon == EPSILON else f", at ε = {EPSILON:g},")
    refits = f"{project.recipe.subsamples} subsamples" if stability else folds
    on_vibrations = "The vibrations are only candidates: a model may use a band to cancel something else."
    if not study.spectra.unit:
        on_vibrations = "To see the vibrations that are known in each band, give the unit of the axis on Data."
    st.caption(
        "Reliance is a band's share in the predictions, and is highest at its peak. Stability is how often the "
        f"{refits} chose it too. {on_vibrations}"
    )
    with st.container():
        of_search = with_code(found.notes, first_of_several)
        own = [note for note in found.notes if note not in of_search]
        show_notes([*result.value.comparison.dominance_notes(method_title), *own])
        if study.plan.exclude:
            st.caption(f"Left out by hand: {literal(listed(study.plan.exclude))}.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        csv_download(
            "Bands as CSV",
            lambda: _headed(project, result, ranked),
            f"{result.stem('selected bands')}.csv",
            key="selection_csv",
        )
        csv_download(
            "Reliance as CSV",
            lambda: _headed(project, result, exports.importance(found)),
            f"{result.stem('reliance')}.csv",
            key="reliance_csv",
        )
        if not METHODS[found.name].has_exact_bands:
            meaning = "A coefficient's range holds every weight above ε times its largest. A higher ε narrows it."
            recipe_control(
                st.segmented_control, "Cut-off ε", project, "epsilon", options=EPSILONS, required=True, help=meaning
            )
    with st.container():
        if study.plan.as_classes:
            st.markdown("**Where the classes differ**")
            chart(plots.class_differences_plot(study, found.bands(epsilon), found.name), "class_differences")


def _show_plsr_on_bands(project: Project, selection: Selection) -> None:
    if selection.on_bands is None:
        return
    pls, model = short_name(selection.plsr.name), selection.on_bands.model
    st.subheader(f"Plain {pls} on these bands", anchor=False)
    titles = {ON_BANDS: f"{pls} on these bands", selection.plsr.name: f"{pls} on the whole spectrum"}
    presenter = presenter_for(
        selection.with_plsr_on_bands, project.recipe, lambda name: titles.get(name, method_title(name))
    )
    show_blocks([blocks.table(presenter.held_out_figures("plsr_on_bands"))])
    at_cut_off = "" if cut_off(project.recipe) == EPSILON else f" The bands are those at ε = {EPSILON:g}."
    st.caption(
        f"It has the selection's pretreatment, and {model.summary_}. The figures are fair: each fold has the bands "
        f"that were selected without its samples.{at_cut_off}"
    )


def _stability_section(opened: OpenProject) -> None:
    project = opened.project
    st.subheader("Would other samples give the same bands?", anchor=False)
    st.caption(
        f"The selection is repeated on random subsamples of {SUBSAMPLE_SHARE:.0%} of the calibration set. Trust the "
        f"wavelengths that are chosen nearly every time. {short_name(project.typed_recipe.baseline)}'s VIP scores "
        "stand below: above 1 counts as important."
    )
    recipe_control(st.number_input, "Subsamples", project, "subsamples", min_value=5, max_value=200, step=5, width=160)
    selector = project.recipe.selector
    result = run_panel(opened, StabilityRun(project.recipe), "Stability", "Measure the stability", _address(project))
    if result is None:
        return
    frequency = result.value.frequency
    made_with = result.run.recipe
    with result_area("stability", project, result):
        plot = plots.stability_plot(result.study, frequency, selector, result.value.plsr.result_, result.true_bands)
        chart(plot, "stability")
        st.caption(f"Over {made_with.subsamples} subsamples, with the bands at cut-off ε = {cut_off(made_with):g}.")
        file_name = f"{result.stem('stability')}.csv"
        csv_download(
            "Stability as CSV", lambda: _headed(project, result, frequency.to_frame()), file_name, key="stability_csv"
        )


def _band_curve_section(opened: OpenProject) -> None:
    project = opened.project
    st.subheader("How many bands are needed?", anchor=False)
    st.caption("The cross-validated error under each limit on the number of bands. The validation set is not used.")
    run = BandCurveRun(project.recipe)
    result = run_panel(opened, run, "Error against bands", "Try each number of bands", _address(project))
    if result is None:
        return
    errors = result.value.table
    display = project.recipe.display(result.study)
    bands = [bands_text(each, result.study.spectra.unit) for each in errors["bands"]]
    with result_area("band_curve", project, result):
        plot, listing = st.columns([2, 3])
        with plot:
            chart(plots.band_curve_plot(errors, result.value.plsr_rmse, display), "band_curve")
        with listing:
            shares = errors["coverage"].map("{:.0%}".format)
            rmsecv = {display.heading("RMSECV"): errors["cv_rmse"].map(display.error)}
            table(pd.DataFrame({"Limit": errors.index, **rmsecv, "Share": shares, "Bands": bands}), None)
            for samples, spoiled in errors[errors["cv_dominated_by"] != ""].groupby("cv_dominated_by"):
                st.caption(literal(f"At a limit of {listed(spoiled.index)}, most of the error comes from: {samples}."))
            csv_download(
                "Curve as CSV",
                lambda: _headed(project, result, errors.assign(bands=bands)),
                f"{result.stem('error against bands')}.csv",
                key="band_curve_csv",
            )
