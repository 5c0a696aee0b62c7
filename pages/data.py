"""Load spectra, say what to predict, and choose the preprocessing."""

import streamlit as st

from fda_core._base.errors import DataError, NoTargetError, OneClassError
from fda_core.notes import with_code
from fda_core.notes.batches import batches_chosen, dates_give_no_batches
from fda_core.notes.rows import names_overruled, too_few_to_split
from fda_core.plots.spectra import spectra_plot, target_histogram
from fda_core.ui.screens import data_reading
from fda_core.ui.screens.calibration_fitting import offer_identity
from fda_core.ui.screens.exclusions import offer_to_leave_out_gaps, show_exclusions
from fda_core.ui.screens.next_steps import offer_comparison, show_ways_without_target
from fda_core.ui.screens.preprocessing import choose_preprocessing, show_before_and_after
from fda_core.ui.screens.rows import choose_rows
from fda_core.ui.screens.sample_list import show_what_was_understood
from fda_core.ui.screens.source import choose_source, offer_earlier_data, show_simulator
from fda_core.ui.server.open_project import SIMULATIONS
from fda_core.ui.server.visitor import current_project, current_workspace
from fda_core.ui.widgets.navigation import answer, heading, link, next_screen
from fda_core.ui.widgets.outputs import chart
from fda_core.ui.widgets.text import literal, show_error, show_notes

SPECTRA_HEIGHT = 300
HISTOGRAM_HEIGHT = 230

next_step = heading("Data", "Your spectra, and what to predict from them.")
workspace = current_workspace()
with next_step:
    offer_earlier_data(workspace)
with st.container():
    choose_source(workspace)
    has_problem = data_reading.show_problems(workspace)
    opened = current_project()
    project = opened.project

    study = no_target = None
    shown_error = ""
    try:
        with st.spinner("Dividing the samples…"):
            study = project.study
    except NoTargetError as reason:
        no_target = reason
    except OneClassError:
        offer_identity(opened)
    except DataError as error:
        show_error(error)
        shown_error = str(error)
        offer_to_leave_out_gaps(opened)
        if project.typed_recipe.as_classes:
            link("predict", "Test for identity, on Predict", "fingerprint")

if not has_problem:  # else the next step would take the earlier data, and not what was just dropped
    with next_step:
        if study:
            link("explore", "Explore first", "scatter_plot")
            offer_comparison(opened)
        elif no_target:
            next_screen("explore", "Explore the spectra")

with answer():
    data_reading.describe_data(workspace)
    picture, choices = st.columns([5, 3])
    with picture:
        drawn = (study.spectra if study else project.spectra, project.target, project.target_unit)
        plot = opened.memos.get("spectra plot", drawn, lambda: spectra_plot(*drawn))
        chart(plot.update_layout(height=SPECTRA_HEIGHT), "spectra")
    with choices, st.container(key="choices"):
        choose_rows(opened)

with st.container():
    data_reading.show_unmatched(workspace)
    if no_target:
        show_ways_without_target(no_target)
    if opened.source in SIMULATIONS:
        show_simulator(workspace)
    notes, histogram = st.columns([5, 3]) if study else (st.container(), st.container())
    with notes:
        if study:
            about = f"**{literal(study.target)}.** " if len(project.targets) > 1 else ""
            st.markdown(about + literal(study.describe_rows()))
            show_notes(data_reading.not_yet_told(workspace, study.notes), warning=True)
            show_notes(
                with_code(study.decisions, names_overruled, too_few_to_split, batches_chosen, dates_give_no_batches)
            )
        data_reading.show_guesses(workspace)
    if study:
        with histogram:
            chart(
                target_histogram(study, project.recipe.display(study)).update_layout(height=HISTOGRAM_HEIGHT),
                "histogram",
            )
with st.container():
    show_exclusions(opened)
    show_what_was_understood(workspace)
    data_reading.offer_validation_files(workspace.data_upload)

st.subheader("Preprocessing", anchor=False)
choose_preprocessing(opened)
try:
    show_before_and_after(opened)
except DataError as error:
    if str(error) != shown_error:
        raise
