"""The comparison's tables, verdicts and diagnostics."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from fda_core.arrays import Band
from fda_core.plots.comparison import method_title, predicted_plot, ratio_plot, residual_plot
from fda_core.plots.selection import importance_plot
from fda_core.plots.style import band_text
from fda_core.ui.rows_view import rows_summary
from fda_core.ui.text import counted, literal, show_notes
from fda_core.ui.visitor import current_workspace
from fda_core.ui.widgets import bound, chart, csv_download, table
from fda_core.validation import FIGURES, Comparison

HAND_MARK = " ✎"
WIDTHS = {"Method": 290, "Variables": 72, "Ratio to PLSR": 128, "Verdict": 122, "R²": 58, "Time": 58}
OTHER_FIGURES = [name for name in FIGURES if name not in ("rmse", "ratio")]


@dataclass
class CompareView:
    detail: str | None = None
    picked: bool = False  # until the visitor picks a method to look at, it follows the recommendation
    baseline: str = "plsr"
    loadings: tuple[int, int] = (1, 4)


def _methods(figures: pd.DataFrame) -> list[str]:
    return [method_title(name) + HAND_MARK * bool(hand) for name, hand in figures["set_by_hand"].items()]


def _against_plsr(figures: pd.DataFrame, prefix: str) -> dict[str, object]:
    ratios = [
        "1" if verdict == "baseline" else f"{value:.2f}" + f" ({low:.2f} to {high:.2f})" * bool(np.isfinite(low))
        for value, low, high, verdict in figures[
            [f"{prefix}_{name}" for name in ("ratio", "ratio_low", "ratio_high", "verdict")]
        ].to_numpy()
    ]
    return {"Ratio to PLSR": ratios, "Verdict": figures[f"{prefix}_verdict"]}


def _column_settings() -> dict[str, object]:
    """Each figure's formula as its tooltip. Widths are fixed, or the first rows to finish would decide them."""
    names = {figure.label: name for name, figure in FIGURES.items()}
    names |= dict.fromkeys(("RMSEC", "RMSECV", "RMSEP"), "rmse")
    tooltips = {heading: f"{FIGURES[name].formula}. {FIGURES[name].meaning}" for heading, name in names.items()}
    return {
        heading: st.column_config.Column(help=tooltips.get(heading), width=WIDTHS.get(heading, 70))
        for heading in (*tooltips, *WIDTHS)
    }


def show_table(comparison: Comparison) -> None:
    figures, rows = comparison.table, comparison.study.rows
    last = "test" if len(rows.test) else "cv"
    columns = {"Method": _methods(figures), "Variables": figures["variables"], "RMSECV": figures["cv_rmse"]}
    columns |= _against_plsr(figures, "cv")
    columns |= {"RMSEP": figures["test_rmse"]} if len(rows.test) else {}
    columns |= {"NMSE": figures[f"{last}_nmse"], "R²": figures[f"{last}_r2"]}
    columns["Time"] = figures["seconds"].map("{:.1f} s".format)
    with st.container(key="comparison_table"):
        table(pd.DataFrame(columns), column_config=_column_settings(), height="content")
    sides = "RMSEP, NMSE and R² are on the test rows" if len(rows.test) else "so are NMSE and R²"
    formulas = "; ".join(f"{FIGURES[name].label} = {FIGURES[name].formula}" for name in ("rmse", "nmse", "r2"))
    st.caption(
        f"{rows_summary(comparison.study)} RMSECV, the ratio (with its 95% interval) and the verdict are "
        f"cross-validated; {sides}. {formulas}, where y is the reference and ŷ the prediction."
    )
    if by_hand := _set_by_hand(figures):
        st.caption(f"{HAND_MARK} **Set by hand**, and so not validated by the folds: {literal(by_hand)}.")


def _set_by_hand(figures: pd.DataFrame) -> str:
    """Each set of settings once, with the methods that have it."""
    entries = []
    for settings, methods in figures[figures["set_by_hand"] != ""].groupby("set_by_hand", sort=False):
        whose = "every method" if len(methods) == len(figures) else " and ".join(map(method_title, methods.index))
        entries.append(f"{str(settings).replace('preprocess', 'preprocessing')} for {whose}")
    return "; ".join(entries)


def show_recommendation(comparison: Comparison) -> None:
    names = "|".join(map(re.escape, sorted(comparison.evaluations, key=len, reverse=True)))

    def titled(name: re.Match[str]) -> str:
        if name[0] != comparison.recommended:
            return f"“{method_title(name[0])}”"
        return "this one" if name.start() else "It"

    reason = re.sub(rf"\b({names})\b", titled, comparison.recommendation)
    st.success(f"**Recommended: {method_title(comparison.recommended)}.** {reason}", icon=":material/thumb_up:")


def _set_aside(comparison: Comparison) -> list[str]:
    return [
        f"“{method_title(name)}” set {counted(len(model.outliers_), 'training row')} aside as gross outliers: "
        f"{comparison.study.training.describe_rows(model.outliers_)}. RMSECV still counts every row."
        for name, model in comparison.models.items()
        if len(getattr(model, "outliers_", ()))
    ]


def show_caveats(comparison: Comparison) -> None:
    """What was left out and what leaks, with the test error that is free of it."""
    figures, rows = comparison.table, comparison.study.rows
    show_notes([*rows.notes, *_set_aside(comparison)], warning=True)
    columns = {}
    if len(rows.test_copies):
        columns["RMSEP without the copies"] = figures["test_rmse_distinct"]
    if np.isin(rows.test, rows.excluded).any():
        columns["RMSEP without those left out"] = figures["test_rmse_kept"]
    if columns:
        with st.expander("The test error without those rows"):
            table(pd.DataFrame({"Method": _methods(figures), "RMSEP": figures["test_rmse"], **columns}))


def show_all_figures(comparison: Comparison) -> None:
    figures = comparison.table
    sides = [("Cross-validation", "cv", {"RMSEC": figures["fit_rmse"], "RMSECV": figures["cv_rmse"]})]
    sides += [("Test rows", "test", {"RMSEP": figures["test_rmse"]})] * bool(len(comparison.study.rows.test))
    with st.expander("All figures of merit, and their formulas"):
        *tabs, models, formulas = st.tabs([*(side[0] for side in sides), "Models", "Formulas"])
        for tab, (_, prefix, errors) in zip(tabs, sides, strict=True):
            others = {FIGURES[name].label: figures[f"{prefix}_{name}"] for name in OTHER_FIGURES}
            with tab:
                columns = {"Method": _methods(figures), **errors, **others, **_against_plsr(figures, prefix)}
                table(pd.DataFrame(columns), column_config=_column_settings())
        with models:
            about = figures[["preprocessing", "summary", "set_by_hand"]].reset_index()
            about.insert(0, "Method", _methods(figures))
            table(about.set_axis(["Method", "Name in code", "Preprocessing", "Model", "Set by hand"], axis=1))
        with formulas:
            st.table(pd.DataFrame(FIGURES.values(), columns=["Figure", "Formula", "Meaning"]).set_index("Figure"))


def show_downloads(comparison: Comparison) -> None:
    csv_download("Table as CSV", lambda: comparison.table, "comparison.csv", key="comparison_csv")
    csv_download("Predictions as CSV", lambda: comparison.predictions, "predictions.csv", key="predictions_csv")


def show_diagnostics(comparison: Comparison, true_bands: tuple[Band, ...]) -> None:
    st.subheader("Against PLSR", anchor=False)
    chart(ratio_plot(comparison), "ratios")
    st.subheader("One method in detail", anchor=False)
    view = current_workspace().part(CompareView)
    if not view.picked or view.detail not in comparison.evaluations:
        view.detail = comparison.recommended
    options: dict[str, Any] = {
        "options": list(comparison.evaluations),
        "format_func": method_title,
        "label_visibility": "collapsed",
    }
    name = bound(
        st.selectbox, "Method to look at", view, "detail", then=lambda: setattr(view, "picked", True), **options
    )
    model = comparison.models[name]
    st.markdown(f"**Preprocessing:** {literal(model.preprocessing_)}. **Model:** {literal(model.summary_)}.")
    show_notes(model.notes_)
    left, right = st.columns(2)
    with left:
        chart(predicted_plot(comparison, name), "predicted")
    with right:
        chart(residual_plot(comparison, name), "residuals")
    st.markdown("**The wavelengths that it relies on**")
    chart(importance_plot(comparison.study, model, true_bands), "importance")
    if bands := getattr(model, "bands_", None):
        st.caption("Bands: " + ", ".join(band_text(band, comparison.study.spectra.unit) for band in bands))
    if hasattr(model, "members_"):
        st.markdown("**The committee's members.** Its prediction is their weighted mean.")
        table(
            model.members_.rename(columns={"cv_rmse": "tuning RMSE"}).rename(
                columns=lambda name: name[0].upper() + name[1:]
            )
        )
