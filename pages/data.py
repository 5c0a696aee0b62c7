"""Load spectra, say what to predict, and choose the preprocessing."""

import streamlit as st

from fda_core._base.errors import DataError, NoTargetError, OneClassError
from fda_core.notes import with_code
from fda_core.notes.rows import names_overruled, too_few_to_split
from fda_core.plots.spectra import spectra_plot, target_histogram
from fda_core.ui.screens.calibration_fitting import offer_identity
from fda_core.ui.screens.exclusions import offer_to_leave_out_gaps, show_exclusions
from fda_core.ui.screens.next_steps import offer_comparison, show_ways_without_target
from fda_core.ui.screens.preprocessing import choose_preprocessing, show_before_and_after
from fda_core.ui.screens.rows import choose_rows
from fda_core.ui.screens.sample_list import show_what_was_understood
from fda_core.ui.screens.source import choose_source
from fda_core.ui.server.visitor import current_project, current_workspace
from fda_core.ui.widgets.navigation import heading, link
from fda_core.ui.widgets.outputs import chart
from fda_core.ui.widgets.text import literal, show_error, show_notes

heading("Data", "Start with an example, or load your own spectra. The main way is Data, Compare, Predict.")
choose_source(current_workspace())
opened = current_project()
project = opened.project
with st.container():
    choose_rows(opened)
    show_exclusions(opened)
    show_what_was_understood(current_workspace())

study = None
shown_error = ""
with st.container():
    try:
        with st.spinner("Dividing the samples…"):
            study = project.study
    except NoTargetError as reason:
        show_ways_without_target(reason)
    except OneClassError:
        offer_identity(opened)
    except DataError as error:
        show_error(error)
        shown_error = str(error)
        offer_to_leave_out_gaps(opened)
        if project.typed_recipe.as_classes:
            link("predict", "Test for identity, on Predict", "fingerprint")
    else:
        offer_comparison(opened)

left, right = st.columns([2, 1]) if study else (st.container(), st.container())
with left:
    spectra = study.spectra if study else project.spectra
    target = project.target
    drawn = (spectra, target, project.target_unit)
    chart(opened.memos.get("spectra plot", drawn, lambda: spectra_plot(*drawn)), "spectra")

if study:
    with right:
        chart(target_histogram(study, project.recipe.display(study)), "histogram")
with st.container():
    if study:
        about = f"**{literal(study.target)}.** " if len(project.targets) > 1 else ""
        st.markdown(about + literal(study.describe_rows()))
        show_notes(with_code(study.decisions, names_overruled, too_few_to_split))
        show_notes(study.notes, warning=True)

st.subheader("Preprocessing", anchor=False)
choose_preprocessing(opened)
try:
    show_before_and_after(opened)
except DataError as error:
    if str(error) != shown_error:
        raise
