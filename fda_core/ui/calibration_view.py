"""The first half of the Predict screen: fitting or opening a calibration, and what it is."""

import re
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from fda_core.calibration import SUFFIX, Calibration, calibrate_in, load_calibration
from fda_core.errors import DataError
from fda_core.methods import METHODS
from fda_core.progress import reporting, share
from fda_core.report import Origin, calibration_script, html_report, is_linear, linear_weights, summaries
from fda_core.spectra import Spectra
from fda_core.ui.analysis import Analysis, current_analysis
from fda_core.ui.hand_over import file_download, origin_of, show_code
from fda_core.ui.job_view import job_panel
from fda_core.ui.jobs import Job
from fda_core.ui.navigation import link
from fda_core.ui.text import literal, show_error, show_notes
from fda_core.ui.upload import dropped_files
from fda_core.ui.widgets import bound, csv_download
from fda_core.ui.workspace import Workspace
from fda_core.validation import FIGURES, Comparison, Study, compare_in
from fda_core.validation.partition import NO_SPLIT

JOB = "calibration"
ROWS = {"all": "Every row", "training": "Training rows only"}


@dataclass(frozen=True)
class Making:
    """How a calibration came about, where it was fitted on this screen."""

    key: Any
    comparison: Comparison  # of its method with PLSR
    origin: Origin


@dataclass(frozen=True)
class Held:
    calibration: Calibration
    file_name: str
    making: Making | None = None
    corrected_on: Spectra | None = None


@dataclass
class Desk:
    """The visitor's calibration stays until another has been fitted or opened."""

    method: str = "auto"
    picked: bool = False  # until the visitor picks a method, it follows the comparison's recommendation
    rows: str = "all"
    held: Held | None = None
    taken: Job | None = None  # the job whose result has been seen
    problem: str = ""

    def correct(self, calibration: Calibration, spectra: Spectra | None) -> None:
        self.held = self.held and replace(self.held, calibration=calibration, corrected_on=spectra)


def _on_every_row(workspace: Workspace, analysis: Analysis) -> Study:
    own = analysis.study
    if not len(own.rows.test):
        return own
    settings: dict[str, Any] = {name: getattr(own, name) for name in ("exclude", "folds", "random_state")}
    settings["groups"] = own.groups_argument
    return workspace.memo(
        "study of every row", analysis.study_key, lambda: Study(own.spectra, own.target, split=NO_SPLIT, **settings)
    )


def _recommended(workspace: Workspace, analysis: Analysis) -> str | None:
    """By the Compare screen, if its run is finished and not out of date."""
    job = workspace.jobs.get("compare")
    if job is None or job.state != "done":
        return None
    names = [name for name in METHODS if name in job.result.evaluations]
    return str(job.result.recommended) if job.key == analysis.key(*names) else None


def _fit_controls(workspace: Workspace, desk: Desk, analysis: Analysis) -> None:
    recommended = _recommended(workspace, analysis)
    if recommended and not desk.picked:
        desk.method = recommended

    def pick() -> None:
        desk.picked = True

    first, second = st.columns([3, 2])
    with first:
        titles = {name: method.title for name, method in METHODS.items()}
        name = bound(st.selectbox, "Method", desk, "method", then=pick, options=list(titles), format_func=titles.get)
    with second:
        meaning = "Every row gives the best model to keep. Training rows only leaves the test rows to judge it."
        rows = bound(st.selectbox, "Fit on", desk, "rows", options=list(ROWS), format_func=ROWS.get, help=meaning)
    with st.container():
        if recommended:
            st.caption(f"The comparison recommends “{titles[recommended]}”.")
    estimator, baseline, key = analysis.method(name), analysis.method("plsr"), analysis.key(name)

    def work(job: Job) -> Held:
        study = _on_every_row(workspace, analysis) if rows == "all" else analysis.study
        with reporting(job.report):
            with share(0, 0.95):
                comparison = compare_in(study, {"plsr": baseline, name: estimator})
            with share(0.95, 1):
                calibration = calibrate_in(study, estimator)
        stem = re.sub(r"\W+", "-", f"{study.target[:60]}-{name}").strip("-")
        return Held(calibration, stem + SUFFIX, Making(key, comparison, origin_of(analysis)))

    job = job_panel(JOB, "Fitting a calibration", "Fit", work, (key, rows))
    if job and job is not desk.taken:
        desk.held, desk.taken, desk.problem = job.result, job, ""


def choose_calibration(workspace: Workspace) -> Held | None:
    desk, analysis = workspace.part(Desk), None
    fitting, opening = st.columns([3, 2], gap="large")
    with fitting:
        try:
            analysis = current_analysis(workspace)
            _fit_controls(workspace, desk, analysis)
        except DataError as error:  # a saved calibration needs no data
            st.caption(literal(f"The loaded data cannot be calibrated. {error}"))
            link("data", "Go to the Data screen", "arrow_back")
    with opening:
        for file in dropped_files("Or open a saved calibration", "calibration_file", many=False):
            try:
                desk.held, desk.problem = Held(load_calibration(file), file.name), ""
            except DataError as error:
                desk.problem = f"{error}{' The calibration below is still the one in use.' * bool(desk.held)}"
    with st.container():
        if desk.problem:
            show_error(desk.problem)
        if (held := desk.held) and held.making:
            current = analysis and analysis.key(held.calibration.record.method)
            if held.making.key != current:
                st.warning(
                    "**Out of date.** The data or settings have changed since this calibration was fitted. It is "
                    "still as described below. Fit again to take up the changes.",
                    icon=":material/history:",
                )
    return held


def report_of(held: Held, predictions: Any = None) -> str:
    comparison, origin = (held.making.comparison, held.making.origin) if held.making else (None, None)
    return html_report(comparison, calibration=held.calibration, predictions=predictions, origin=origin)


def show_calibration(desk: Desk, held: Held) -> None:
    calibration, record = held.calibration, held.calibration.record
    facts = dict(summaries.calibration_facts(calibration))
    with st.container(border=True, key="calibration"):
        about = f"predicts {facts['Target']}. {facts['Method']}."
        st.markdown(f"**{literal(held.file_name)}** {literal(about)}  \n{literal(record.fitted_on)}")
        with st.container(horizontal=True):
            for label, value in summaries.validation_figures(record).items():
                st.metric(label, value, help=FIGURES["r2" if "R²" in label else "rmse"].formula)
        st.caption(literal(record.validated_by))
        show_notes(record.notes)
        if calibration.correction:
            st.info(literal(f"{calibration.correction.describe()} The figures above are from before."))
        with st.container(horizontal=True):
            file_download(
                "Save the calibration",
                calibration.to_bytes,
                held.file_name,
                "application/octet-stream",
                key="download_calibration",
                type="primary",
            )
            file_download("Report", lambda: report_of(held), "calibration.html", "text/html", key="download_report")
            if is_linear(calibration):
                csv_download("Linear weights", lambda: linear_weights(calibration), "weights.csv", key="weights")
            if calibration.correction:
                plain = calibration.uncorrected(), None
                st.button("Remove the correction", key="uncorrect", on_click=desk.correct, args=plain)
        st.caption(literal(calibration.discloses))
        with st.expander("Details, and the code" if held.making else "Details"):
            st.markdown("  \n".join(f"**{name}:** {literal(value)}" for name, value in facts.items()))
            if making := held.making:
                model = making.comparison.models[record.method]
                show_code(calibration_script(making.comparison.study, model, making.origin), "run_fit.py", "fit_code")
