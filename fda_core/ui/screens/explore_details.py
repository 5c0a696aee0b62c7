"""The other tabs of the Explore screen."""

from functools import partial

import numpy as np
import streamlit as st

from fda_core._base.display import number
from fda_core.comparison.outliers import LARGE_RESIDUAL, large_residuals
from fda_core.notes.phrases import counted, spectra_count
from fda_core.plots.coloring import class_styles
from fda_core.plots.comparison import large_residuals_plot
from fda_core.plots.exploration import classes_plot, correlation_plot, loadings_plot, variance_plot
from fda_core.plots.style import signal_title
from fda_core.report.tables import spectra_table
from fda_core.ui.screens.exclusions import offer_to_leave_out
from fda_core.ui.screens.explore_selection import LISTED_ROWS, show_rows
from fda_core.ui.screens.explore_state import Explored
from fda_core.ui.widgets.controls import control, view_control
from fda_core.ui.widgets.navigation import link
from fda_core.ui.widgets.outputs import chart, small_csv_download, table
from fda_core.ui.widgets.text import literal

REPLICATE_HEADINGS = {
    "group": "Group",
    "scans": "Scans",
    "spread": "Spread (SD)",
    "severity": "Times the limit",
    "odd_scan": "Odd scan",
}


def show_all_samples(screen: Explored) -> None:
    exploration = screen.exploration
    show_rows(screen, np.arange(len(exploration.rows)), "scores_and_distances", "Scores and distances of all spectra")
    treated = partial(spectra_table, exploration.treated, exploration.names)
    small_csv_download(treated, "treated_spectra", "All spectra after this preprocessing")


def show_loadings(screen: Explored) -> None:
    exploration = screen.exploration
    left, right = st.columns([2, 1])
    with left:
        plot = loadings_plot(exploration, screen.components)
        chart(plot, "loadings", lambda: exploration.loadings_table, "Loadings of all components")
    with right:
        plot = variance_plot(exploration.explained)
        chart(plot, "explained_variance", lambda: exploration.variance_table, "Variance explained")


def show_classes(screen: Explored) -> None:
    exploration = screen.exploration
    view = screen.view
    targets = screen.opened.project.targets
    repeating = [name for name in screen.columns if 0 < screen.samples[name].nunique() < screen.samples[name].count()]
    options = [name for name in dict.fromkeys([*screen.class_columns, *repeating]) if name not in targets]
    if screen.opened.project.typed_recipe.as_classes:
        options = [*(name for name in targets if screen.samples[name].count()), *options]
    if not options:
        st.caption("No column marks classes or batches. Add one to the file, with the same value for each member.")
        return
    column = next(name for name in (view.class_column, screen.color_by, options[0]) if name in options)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        store = partial(setattr, view, "class_column")
        control(st.selectbox, "Mean and SD by", column, store, key="class_column", options=options, width=240)
        centred = view_control(st.toggle, "Take off the mean of all", view, "classes_centred")
    classes = screen.once("classes", lambda: exploration.by_class(column), column)
    offset = exploration.treated.values.mean(axis=0) if centred else 0.0
    title = signal_title(screen.opened.project.spectra.quantity, exploration.chain)
    styles = class_styles(screen.samples[column])
    plot = classes_plot(classes, styles, exploration.treated.unit, "Less the mean" if centred else title, offset)
    chart(plot, "classes", lambda: classes, "Mean and SD of each class")


def show_replicates(screen: Explored) -> None:
    exploration = screen.exploration
    groups = screen.once("replicates", exploration.replicates)
    if groups.empty:
        st.caption(
            "No spectra are marked as replicates. If some are, choose “Groups of replicates” on the Data screen."
        )
        return
    worst = groups.iloc[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{groups['flagged'].sum():,} of {counted(len(groups), 'group')}** beyond the limit. The scans of a "
            f"typical group have an SD of {number(groups['spread'].median())}. Those of {literal(worst.name)} agree "
            f"least, with {number(worst['spread'])}, and the odd one is **{literal(worst['odd_scan'])}**.",
            width="stretch",
        )
        labels = exploration.groups
        scans = exploration.names[labels == worst.name].tolist()
        st.button("Show these scans", key="show_scans", on_click=screen.select, args=(scans,))
    listed = groups.head(LISTED_ROWS).reset_index()
    table(listed[list(REPLICATE_HEADINGS)].rename(columns=REPLICATE_HEADINGS), None)
    small_csv_download(lambda: groups, "replicates", "Spread of every group")
    st.caption("The odd scan lies farthest from its group's mean. Of two, it is the more extreme among all spectra.")


def show_target(screen: Explored) -> None:
    project = screen.opened.project
    target = project.target
    if target is None:
        st.caption(
            "With a target, this shows the wavelengths that go with it, and the samples that are poorly predicted."
        )
        link("data", "Choose one on the Data screen", "arrow_back")
        return
    if project.typed_recipe.as_classes:
        st.caption(
            "The target holds classes. Their means are under **Classes**, and Compare names those that are mistaken."
        )
        return
    exploration = screen.exploration
    recipe = project.recipe
    study = project.study
    correlation = screen.once("correlation", lambda: exploration.correlation(target), target)
    left, right = st.columns([5, 4])
    with left:
        st.markdown(f"**Correlation of each wavelength with {literal(target)}**")
        plot = correlation_plot(correlation, exploration.treated.unit)
        chart(plot, "correlation", correlation.to_frame, "Correlation at each wavelength")
    with right, st.spinner("Fitting PLSR…"):
        check = partial(large_residuals, study, recipe.preprocess, recipe.outlier_level)
        residuals = screen.once("residuals", check, target, recipe.preprocess)
        st.markdown("**Poorly predicted**")
        plot = large_residuals_plot(residuals, recipe.display(study).label)
        chart(
            plot, "large_residuals", lambda: residuals.table.rename_axis("sample"), "Residuals of the calibration set"
        )
    st.caption(
        f"On the {spectra_count(correlation.attrs['count'])} of the calibration set. The validation set's reference "
        f"values are not looked at. PLSR's preprocessing: {literal(residuals.preprocessing)}."
    )
    worst_first = np.argsort(-residuals.table["severity"].to_numpy(), kind="stable")[: residuals.table["flagged"].sum()]
    if len(worst_first):
        names = study.scans_of(study.rows.train[worst_first])
        offer_to_leave_out(screen.opened, dict.fromkeys(names, f"{LARGE_RESIDUAL} of {target}"), "poorly_predicted")
