"""The design of a filter instrument: its settings, its filters, their tolerance and their number."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from fda_core._base.scaling import rms
from fda_core.calibration.number import Calibration
from fda_core.comparison.comparison import Comparison
from fda_core.comparison.filter_design import errors_with_noise, shift_costs
from fda_core.methods import METHODS, method_title
from fda_core.methods.filter_choices import catalog_as_text, catalog_from_text
from fda_core.models.instrument import Instrument
from fda_core.notes.phrases import counted
from fda_core.plots import filters as plots
from fda_core.plots.selection import bands_plot
from fda_core.plots.style import unit_text
from fda_core.project.fitting_runs import filter_design_run
from fda_core.project.library import LibraryEntry
from fda_core.project.project import Project
from fda_core.project.runs import FilterCurveRun, Result
from fda_core.report.filters import design_table, readings_table
from fda_core.ui.screens.calibration_choice import ChosenCalibration, offer_calibration_file, use
from fda_core.ui.server.jobs import Address, Job
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.streamlit_internals import Container
from fda_core.ui.server.visitor import current_workspace, processes
from fda_core.ui.widgets.controls import control, setting_control
from fda_core.ui.widgets.job_panel import job_for_target, job_panel, marked_area, result_area, run_panel
from fda_core.ui.widgets.navigation import answer, open_screen
from fda_core.ui.widgets.outputs import chart, csv_download, table
from fda_core.ui.widgets.text import literal, show_notes

NAME = "filters"
ADDRESS = Address("selection", parameters={"find": "filters"})
ABOUT = "A few filters or LEDs can stand in for a spectrometer. The design chooses them, and predicts from them alone."
SETTING_WIDTHS = (125, 165, 170)  # pixels, for the number of filters, their width and the noise
ROWS_IN_VIEW = 7  # of the table beside the plot
USUAL_SHIFT = 0.1  # of the width: 2 nm for a filter of 20 nm


@dataclass
class FiltersView:
    shift: float | None = None


def choose_filters(project: Project) -> None:
    """Draw the instrument's settings, side by side in a horizontal container."""
    for setting, width in zip(METHODS[NAME].offered_settings, SETTING_WIDTHS, strict=True):
        with st.container(width=width):
            setting_control(project, NAME, setting)

    def store(text: str) -> None:
        project.recipe = project.recipe.with_setting(NAME, "catalog", catalog_from_text(text))

    control(
        st.text_input,
        "Only those that you can buy",
        catalog_as_text(project.recipe.settings.get(NAME, {}).get("catalog")),
        store,
        key="filters_catalog",
        placeholder="any, or 910/10, 940/50, 970",
        help="Filters or LEDs, with , or ; between: each as centre/width, or a centre with the width at left.",
    )


class Design(NamedTuple):
    entry: LibraryEntry
    calibration: Calibration
    result: Result[Comparison]


def _shown_design(project: Project) -> Design | None:
    """Find the design of the present choices, or else the latest.

    Among several targets, that of another target never stands in for it.
    """
    designs = [
        Design(entry, entry.numbers[target], result)
        for entry in project.library
        for target, result in entry.comparisons.items()
        if result.run.recipe.calibration_method == NAME
        and result.run.recipe.fit_on == "training"
        and not entry.is_corrected
        and (len(project.targets) == 1 or result.study.target == project.target)
    ]
    return max(reversed(designs), key=lambda design: project.is_current(design.result), default=None)


def design_filters(opened: OpenProject, next_step: Container) -> None:
    """Show the filters, then their tolerance, then what more or fewer would do."""
    project = opened.project
    run = filter_design_run(project.recipe)

    def work(job: Job) -> None:
        project.fit(run, n_jobs=processes(), progress=job.report)

    job = job_for_target(project, run, "Designing the filters", work, ADDRESS)
    design = _shown_design(project)
    is_done = design is not None and project.is_current(design.result)
    job_panel(opened.jobs, "filter_design", job, "Choose the filters", is_done=is_done, place=next_step)
    design = _shown_design(project)  # again, since the job may have ended meanwhile
    with st.container():
        if design and (instrument := design.calibration.instrument):
            with answer(), result_area("filter_design", project, design.result):
                _show_design(design, instrument)
            with marked_area("filter_details", is_current=project.is_current(design.result)):
                _downloads(opened, design, next_step if is_done else None)
                with st.container():
                    show_notes([*design.result.value.dominance_notes(method_title), *design.calibration.record.notes])
                _show_shifts(opened, design, instrument)
        else:
            with answer():
                target = literal(project.study.target)
                st.info(f"**Which filters would measure {target}?** {ABOUT}")
                chart(bands_plot(project.study, [], NAME).update_layout(height=400), "mean_spectrum")
    _curve_section(opened)


def _show_design(design: Design, instrument: Instrument) -> None:
    comparison, display = design.result.value, design.calibration.display
    study = comparison.study
    y = study.training.y
    evaluation = comparison.evaluations[NAME]
    error = rms(errors_with_noise(study, evaluation, study.main_part))
    without_noise = [rms(each.predicted(study.main_part) - y) for each in (evaluation, comparison.baseline)]
    own, noiseless, plsr, guess = (
        literal(display.with_unit(display.error(each))) for each in (error, *without_noise, y.std())
    )
    where = f" in a new {study.batching.noun}" if study.batching else ""
    verdict = (
        f"**With {counted(len(instrument.centers), 'filter')} and the sensor's noise, the expected error in "
        f"{literal(display.name)} is {own}{where}.**"
    )
    if error >= y.std():
        st.warning(f"{verdict} That is no better than guessing the average, which errs by {guess}.")
    else:
        st.success(f"{verdict} PLSR on the whole spectrum has {plsr}.")
    plot, listing = st.columns([2.8, 1])
    with plot:
        chart(plots.filters_plot(study, instrument), "filters")
    with listing:
        unit = f" ({unit_text(study.spectra.unit)})" if study.spectra.unit else ""
        shown = pd.DataFrame({f"Centre{unit}": instrument.centers, f"Width{unit}": instrument.widths})
        height: Any = "content" if len(shown) <= ROWS_IN_VIEW else 300
        st.dataframe(shown.style.format("{:g}"), hide_index=True, height=height)
    st.caption(f"Cross-validated, with the filters chosen afresh in each fold. Without the noise: {noiseless}.")


def _downloads(opened: OpenProject, design: Design, next_step: Container | None) -> None:
    """The button that leads to Predict stands among the downloads, unless it is the `next_step`."""
    entry, calibration, result = design
    stem = PurePath(entry.name).stem
    with st.container(horizontal=True):
        csv_download("The design", lambda: design_table(calibration), f"{stem}-design.csv", key="download_design")
        offer_calibration_file(
            ChosenCalibration(entry, opened, is_of_other_data=False), "Its calibration", key="download_calibration"
        )
        csv_download(
            "A file of readings",
            lambda: readings_table(calibration, result.study.training_spectra),
            f"{stem}-readings.csv",
            key="download_readings",
            help="What the filters would read from the calibration set. Lay out your instrument's file like it.",
        )
        look: dict[str, Any] = {"type": "primary" if next_step else "secondary", "icon_position": "right"}
        if (next_step or st).button("Predict with it", key="use_design", icon=":material/arrow_forward:", **look):
            use(opened, entry)
            open_screen("predict")


def _show_shifts(opened: OpenProject, design: Design, instrument: Instrument) -> None:
    st.subheader("What if a filter is off centre?", anchor=False)
    result = design.result
    study = result.value.study
    unit = study.spectra.unit
    view = opened.views.get(FiltersView)
    widest = float(instrument.widths.max())
    shift = min(widest, USUAL_SHIFT * float(instrument.widths.min()) if view.shift is None else view.shift)
    choice, plot = st.columns([1, 2.8], gap="medium")
    with choice:
        label = f"Shift ({unit_text(unit)})" if unit else "Shift"
        limits = {"min_value": 0.0, "max_value": widest, "step": widest / 20, "format": "%g"}
        control(st.number_input, label, shift, lambda value: setattr(view, "shift", value), key="shift", **limits)
        st.caption(
            "One centre at a time is moved up and down, and the worse error is drawn. A tall bar asks for a tight "
            "tolerance on that filter. Or measure the centres of the filters that you get, and list them above."
        )
    costs = current_workspace().memos.get("shift costs", (result, shift), lambda: shift_costs(study, NAME, shift))
    with plot:
        chart(plots.shift_plot(costs, unit, design.calibration.display), "shift_costs", lambda: costs)


def _curve_section(opened: OpenProject) -> None:
    project = opened.project
    st.subheader("How many filters are needed?", anchor=False)
    st.caption("The cross-validated error of the best design of each size. The validation set is not used.")
    result = run_panel(
        opened, FilterCurveRun(project.recipe), "Error against filters", "Try each number of filters", ADDRESS
    )
    if result is None:
        return
    errors = result.value.table
    display = project.recipe.display(result.study)
    centers = errors["centers"].map(catalog_as_text)
    with result_area("filter_curve", project, result):
        plot, listing = st.columns(2)
        with plot:
            numbers = errors.assign(centers=centers, plsr_cv_rmse=result.value.plsr_rmse)
            drawn = plots.filter_curve_plot(errors, result.value.plsr_rmse, display)
            chart(drawn, "filter_curve", lambda: numbers)
        with listing:
            rmsecv = errors["cv_rmse"].map(display.error)
            table(pd.DataFrame({"Filters": errors.index, display.heading("RMSECV"): rmsecv, "Centres": centers}), None)
