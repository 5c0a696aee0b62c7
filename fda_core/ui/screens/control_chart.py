"""The control chart of check samples."""

from pathlib import PurePath
from typing import Any

import streamlit as st

from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core.notes.phrases import listed
from fda_core.plots.control_chart import control_plot
from fda_core.report.control_chart import charts_report, charts_table, runs_to_look_at
from fda_core.routine.control_chart.chart import ControlChart, NothingToChart, control_chart
from fda_core.ui.screens.advice import offer_next_step
from fda_core.ui.screens.calibration_choice import ChosenCalibration
from fda_core.ui.screens.validation_samples import Answers, Samples, choose_check_sample, choose_order
from fda_core.ui.server.open_project import OpenProject
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.controls import view_control
from fda_core.ui.widgets.outputs import chart, report_download, small_csv_download
from fda_core.ui.widgets.question import PLOT_HEIGHT, Places, choose_target
from fda_core.ui.widgets.text import literal, show_error, with_bold_lead


def find_charts(
    workspace: Workspace, chosen: ChosenCalibration, samples: Samples
) -> dict[str, ControlChart | DataError]:
    """Give each target's chart, or why it has none."""
    answers = samples.answers
    options: dict[str, Any] = {
        "order": answers.order,
        "date_format": answers.date_format,
        "check_sample": answers.check_sample,
        "groups": samples.groups,
        "exclude": list(samples.left_out),
        "baseline": (answers.baseline_from or 1, answers.baseline_to) if answers.baseline_to else None,
    }

    def chart_of(target: str) -> ControlChart | DataError:
        column = samples.references.get(target)
        try:
            return control_chart(chosen.numbers[target], samples.spectra, target=column, **options)
        except DataError as error:
            return error

    key = chosen.entry.calibration, samples.spectra, key_of([options, samples.references])
    return workspace.memos.get("control charts", key, lambda: {target: chart_of(target) for target in chosen.numbers})


def _choose_baseline(answers: Answers) -> None:
    empty: dict[str, Any] = {"value": None, "min_value": 1, "step": 1}
    help_text = "The runs that set the centre line and the limits. By default, the first half, up to 20."
    view_control(
        st.number_input, "Baseline up to run", answers, "baseline_to", placeholder="automatic", help=help_text, **empty
    )
    if answers.baseline_to:
        view_control(st.number_input, "From run", answers, "baseline_from", placeholder="1", **empty)


def _show_chart(places: Places, chosen: ChosenCalibration, target: str, found: ControlChart) -> None:
    plot = control_plot(found).update_layout(height=PLOT_HEIGHT)
    with places.answer:
        box = {"none": st.success, "repeat": st.info}.get(found.remedy, st.warning)
        box(with_bold_lead(chosen.numbers.about(target, found.advice.worded_for("screen"))))
        chart(plot, "control_chart")
    with places.notes:
        st.caption(literal(" ".join(found.notes)))
        small_csv_download(lambda: charts_table({target: found}), "control_chart")
    if len(marked := runs_to_look_at(found)):
        places.details.dataframe(marked, hide_index=True, key="marked_runs")


def show_control_chart(
    places: Places,
    opened: OpenProject,
    chosen: ChosenCalibration,
    samples: Samples,
    found: dict[str, ControlChart | DataError],
) -> None:
    charts = {target: each for target, each in found.items() if isinstance(each, ControlChart)}
    in_need = [target for target, each in charts.items() if each.remedy != "none"]
    target = choose_target(places, list(found), [*in_need, *charts, *found][0])
    shown = found[target]
    with places.given:
        choose_check_sample(samples)
        choose_order(samples)
        if samples.answers.baseline_to or (isinstance(shown, ControlChart) and shown.is_stable):
            _choose_baseline(samples.answers)
    with places.answer, st.container():
        if samples.gave_correction(chosen):
            st.markdown(f"The corrected calibration, **{literal(chosen.entry.title)}**, is now in use.")
        if others := [each for each in in_need if each != target]:
            st.markdown(literal(f"Look at {listed(others)} too."))
        if isinstance(shown, NothingToChart):
            st.info(literal(shown))
        elif isinstance(shown, DataError):
            show_error(shown)
    has_step = offer_next_step(places, opened, chosen, samples, charts, "follow_chart")
    if isinstance(shown, ControlChart):
        _show_chart(places, chosen, target, shown)
        with places.next_step:
            report_download(
                lambda warning: charts_report({target: shown}, chosen.entry.title, warning),
                f"{PurePath(chosen.entry.name).stem}-control-chart.html",
                "The chart, to print",
                key="download_chart",
                type="secondary" if has_step else "primary",
            )
