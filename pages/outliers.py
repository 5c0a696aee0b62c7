"""Find unusual training samples, and leave them out by choice."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from fda_core.plots.outliers import distance_plot, large_residuals_plot, scores_plot
from fda_core.ui.analysis import current_analysis
from fda_core.ui.navigation import heading, link
from fda_core.ui.preprocess_view import working_on
from fda_core.ui.rows_view import leave_out, show_exclusions
from fda_core.ui.settings import RowSettings
from fda_core.ui.text import counted
from fda_core.ui.visitor import current_workspace
from fda_core.ui.widgets import bound, chart, table
from fda_core.validation import find_outliers

LEVELS = (0.95, 0.99, 0.999)
HEADINGS = {"reason": "Why", "t2": "T²", "q": "Q", "reference": "Reference", "residual": "Residual"}


@dataclass
class OutlierView:
    level: float = 0.99
    components: int | None = None
    marked: list[str] = field(default_factory=list)


heading("Outliers", "Optional. A flag is a reason to check a sample; nothing is left out here unless you say so.")
workspace = current_workspace()
view, rows = workspace.part(OutlierView), workspace.part(RowSettings)
show_exclusions(rows)
analysis = current_analysis(workspace)

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    meaning = "At 99%, about one ordinary sample in a hundred passes each dashed limit."
    percent: dict[str, Any] = {"options": LEVELS, "format_func": lambda level: f"{100 * level:g}%", "required": True}
    bound(st.segmented_control, "Limits", view, "level", help=meaning, **percent)
    empty: dict[str, Any] = {"value": None, "min_value": 1, "max_value": 30, "placeholder": "automatic", "width": 170}
    bound(st.number_input, "Principal components", view, "components", **empty)
    about = st.empty()
with st.spinner("Looking for outliers…"):
    analysis.treated()  # names the sample if a step refuses one
    outliers = workspace.memo(
        "outliers",
        (analysis.chain_key, view.level, view.components),
        lambda: find_outliers(analysis.study, analysis.named_chain, n_components=view.components, level=view.level),
    )
explained = f"{counted(len(outliers.explained), 'component')} explain {outliers.explained.sum():.1%} of the variance."
about.caption(f"{working_on(analysis)} {explained}")

plots = {
    "scores": ("Where the spectra lie", scores_plot(outliers)),
    "distances": ("Extreme (T²) or unlike the rest (Q)", distance_plot(outliers)),
    "large_residuals": ("Poorly predicted", large_residuals_plot(outliers, analysis.study.target)),
}
for column, (name, (title, plot)) in zip(st.columns(3), plots.items(), strict=True):
    with column:
        st.markdown(f"**{title}**")
        chart(plot, name)

samples = outliers.table.set_axis(outliers.table.index.astype(str)).sort_values(
    "flagged", ascending=False, kind="stable"
)
flagged = samples[samples["flagged"]]
listing, actions = st.columns([2, 1], gap="medium")
with listing:
    st.markdown(f"**{counted(len(flagged), 'sample')} flagged**")
    if len(flagged):
        table(flagged[list(HEADINGS)].rename(columns=HEADINGS).reset_index(names="Sample"))
with actions:
    view.marked = [sample for sample in view.marked if sample in samples.index]
    choices: dict[str, Any] = {
        "options": list(samples.index.unique()),
        "placeholder": "Flagged ones come first",
        "select_all": False,
    }
    marked = bound(st.multiselect, "Samples to leave out of training", view, "marked", **choices)
    with st.container(horizontal=True):
        st.button(
            "Leave out", key="leave_out", type="primary", disabled=not marked, on_click=leave_out, args=(rows, marked)
        )
        everyone = rows, flagged.index
        st.button(
            "Leave out all flagged", key="leave_out_flagged", disabled=flagged.empty, on_click=leave_out, args=everyone
        )
link("basis", "Next: tune the basis")
