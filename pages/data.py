"""Load spectra, say what to predict, and choose the preprocessing."""

import streamlit as st

from fda_core.errors import DataError
from fda_core.plots.spectra import spectra_plot, target_histogram
from fda_core.ui.analysis import current_analysis, current_study, working_spectra
from fda_core.ui.dataset import current_dataset
from fda_core.ui.navigation import heading, link
from fda_core.ui.preprocess_view import choose_preprocessing, show_before_and_after
from fda_core.ui.rows_view import choose_rows, offer_to_leave_out_gaps, rows_summary, show_exclusions
from fda_core.ui.settings import RowSettings
from fda_core.ui.source_view import choose_source
from fda_core.ui.text import show_error, show_notes
from fda_core.ui.visitor import current_workspace
from fda_core.ui.widgets import chart

heading("Data", "Start with the example, or load your own spectra and the reference values to predict from them.")
workspace = current_workspace()
choose_source(workspace)
dataset, rows = current_dataset(workspace), workspace.part(RowSettings)
with st.container():
    choose_rows(dataset, rows)
    show_exclusions(rows)

spectra, study = working_spectra(workspace), None
with st.container():
    try:
        with st.spinner("Dividing the rows…"):
            study = current_study(workspace)[0]
    except DataError as error:
        show_error(error)
        offer_to_leave_out_gaps(spectra, rows)

left, right = st.columns([2, 1])
with left:
    shown = dataset.token, rows.average and rows.groups, rows.target
    chart(workspace.memo("spectra_plot", shown, lambda: spectra_plot(spectra, rows.target)), "spectra")

if study:
    with right:
        chart(target_histogram(study), "histogram")
    with st.container():
        st.markdown(rows_summary(study))
        show_notes(study.rows.notes, warning=True)

    st.subheader("Preprocessing", anchor=False)
    choose_preprocessing(workspace, spectra)
    show_before_and_after(workspace, current_analysis(workspace))

    with st.container(horizontal=True, gap="medium"):
        link("outliers", "Next: look for outliers")
        link("basis", "Tune the basis")
        link("compare", "Go straight to the comparison")
