"""The table "What was understood" on the Data screen."""

import streamlit as st

from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core.notes import with_code
from fda_core.notes.rows import groups_chosen, replicates_by_name, twins_grouped
from fda_core.project.sample_list import list_samples
from fda_core.report.exports import sample_list_for_display
from fda_core.ui.screens.data_reading import reading_on_show
from fda_core.ui.screens.references import offer_removal
from fda_core.ui.server.workspace import Workspace
from fda_core.ui.widgets.outputs import csv_download
from fda_core.ui.widgets.reading import show_columns
from fda_core.ui.widgets.text import literal, show_notes


def show_what_was_understood(workspace: Workspace) -> None:
    opened = workspace.current
    recipe = opened.project.recipe
    reading = reading_on_show(workspace)
    with st.expander("What was understood: each spectrum's id, value, group and set"):
        key = reading is None, key_of([recipe.target, recipe.focus, recipe.row_choices()])
        try:
            samples = opened.memos.get("samples", key, lambda: list_samples(reading or opened.project.spectra, recipe))
        except DataError as error:
            st.caption(literal(error))
            return
        show_notes(with_code(samples.attrs["notes"], replicates_by_name, twins_grouped, groups_chosen))
        shown = sample_list_for_display(samples)
        st.dataframe(shown, hide_index=True, placeholder="–", height=min(38 + 35 * len(shown), 280), key="understood")
        csv_download(
            "This table as CSV", lambda: samples.set_index("id"), "samples-as-understood.csv", key="understood_csv"
        )
        if reading:
            show_columns(reading)
        offer_removal(workspace)
