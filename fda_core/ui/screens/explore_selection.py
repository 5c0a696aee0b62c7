"""The selected spectra: against the rest, the wavelengths that make them unusual, their rows, and leaving them out."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from fda_core._base.arrays import Ints
from fda_core.notes.phrases import spectra_count
from fda_core.plots.exploration import against_the_rest, contributions_plot, the_rest
from fda_core.plots.style import signal_title, unit_text
from fda_core.report.tables import spectra_table
from fda_core.spectra import Spectra
from fda_core.ui.screens.exclusions import offer_to_leave_out
from fda_core.ui.screens.explore_state import Explored
from fda_core.ui.widgets.controls import view_control
from fda_core.ui.widgets.outputs import chart, small_csv_download, table
from fda_core.ui.widgets.text import literal

LISTED_ROWS = 200
HEADINGS = {"sample": "Sample", "severity": "Times the limit", "reason": "Why", "t2": "T²", "q": "Q"}
WHY_PIXELS = 300  # Streamlit judges a column's width by a few rows, and most have no reason
WAYS = ("Treated", "Difference", "As measured")


def _beside(figures: pd.DataFrame, columns: pd.DataFrame) -> pd.DataFrame:
    """The user's columns may have any name."""
    return figures.join(columns.rename(columns=lambda name: f"{name} (column)" if name in figures else name))


def show_rows(screen: Explored, rows: Ints, name: str, holds: str) -> None:
    """List these spectra with their distances and columns, the most extreme first. The download adds their scores."""
    exploration = screen.exploration
    figures = exploration.table
    figures = figures[figures.index.isin(exploration.names[rows])]
    whole = _beside(figures.assign(t2_limit=exploration.t2_limit, q_limit=exploration.q_limit), screen.samples)
    listed = figures.head(LISTED_ROWS).reset_index()[list(HEADINGS)].rename(columns=HEADINGS)
    own_columns = screen.samples.loc[listed["Sample"]].reset_index(drop=True)
    displays = screen.displays.values()
    own_columns = own_columns.rename(columns={each.name: each.label for each in displays})
    table(
        _beside(listed, own_columns),
        None,
        formats={each.label: each.value for each in displays},
        column_config={"Why": st.column_config.TextColumn(width=WHY_PIXELS)},
    )
    if len(figures) > LISTED_ROWS:
        st.caption(f"The {LISTED_ROWS} most extreme of {len(figures):,}. The download has them all.")
    small_csv_download(lambda: whole, name, holds)


def _in_view(screen: Explored) -> tuple[Ints, list[str]]:
    """Give the selected rows and their names, the most extreme first. With nothing selected, give the most extreme."""
    severity = screen.exploration.flags["severity"].to_numpy()
    rows = screen.selected if len(screen.selected) else np.array([severity.argmax()])
    rows = rows[np.argsort(-severity[rows], kind="stable")]
    return rows, screen.exploration.names[rows].tolist()


def show_selection(screen: Explored) -> None:
    """Show the selected spectra and what makes them unusual. With nothing selected, show the most extreme one."""
    exploration = screen.exploration
    rows, names = _in_view(screen)
    contributions = exploration.contributions(names)
    left, right = st.columns([5, 4])
    with left:
        _show_spectra(screen, rows, names)
    with right:
        plot = contributions_plot(exploration, contributions)
        chart(plot, "contributions", lambda: contributions, "Each wavelength's part of T² and Q")
    show_rows(screen, rows, "selected_samples", "Scores and distances of the selection")

    flags = exploration.flags.iloc[rows]
    ids = exploration.ids[rows]
    found = screen.view.selected if len(screen.view.selected) == 1 and len(screen.selected) else []  # perhaps an id
    suggested = dict.fromkeys([*found, *names, *ids], "") | flags["reason"].to_dict()
    offer_to_leave_out(screen.opened, suggested, "selected", together=() if found else names)
    if len(screen.selected) and screen.opened.project.targets:
        st.button(
            "Make the selection the validation set",
            key="pick_selection",
            type="tertiary",
            on_click=lambda: screen.opened.project.edit(split=names),
            help="Each spectrum takes its group along. The Data screen shows the choice, and can change it.",
        )


def describe_selection(screen: Explored) -> str:
    """Say in Markdown what is selected, and where it stands out."""
    exploration = screen.exploration
    _, names = _in_view(screen)
    contributions = exploration.contributions(names)
    shares = contributions["t2"] / exploration.t2_limit + contributions["q"] / exploration.q_limit
    where = f"{shares.idxmax():.5g} {unit_text(exploration.treated.unit)}".rstrip()
    if len(names) > 1:
        return f"**{spectra_count(len(names))} selected.** They stand out most at {literal(where)}."
    reason = exploration.flags.at[names[0], "reason"]
    verdict = f"Flagged: {reason}" if reason else "Within the limits"
    which = "" if len(screen.selected) else ", the most extreme"
    return f"**Sample {literal(names[0])}**{which}. {verdict}. It stands out most at {literal(where)}."


def _show_spectra(screen: Explored, rows: Ints, names: list[str]) -> None:
    way = screen.view.spectra_as
    exploration = screen.exploration
    loaded = screen.opened.project.spectra
    if way == "As measured":
        spectra = loaded[exploration.rows]
        title = signal_title(loaded.quantity)
    else:
        spectra = exploration.treated
        title = signal_title(loaded.quantity, exploration.chain) if way == "Treated" else "Less the others' mean"
    plot = against_the_rest(spectra, rows, names, title, centred=way == "Difference")

    def numbers() -> pd.DataFrame:
        mean, deviation = the_rest(spectra, rows)
        offset = mean if way == "Difference" else 0
        values = np.vstack([spectra.values[rows] - offset, mean - offset, deviation])
        return spectra_table(Spectra(values, spectra.wavelengths), [*names, "mean of the others", "SD of the others"])

    chart(plot, "selected_spectra")
    with st.container(horizontal=True, vertical_alignment="center"):
        looks: dict[str, Any] = {"options": WAYS, "required": True, "label_visibility": "collapsed"}
        view_control(st.segmented_control, "Show the spectra", screen.view, "spectra_as", **looks)
        small_csv_download(numbers, "selected_spectra", "These curves")
