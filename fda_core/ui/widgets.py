"""Widgets whose values live in the workspace, and the standard chart, table and download."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from fda_core.plots.style import note_of, number
from fda_core.report.tables import to_csv
from fda_core.ui.text import literal
from fda_core.ui.visitor import current_workspace


@dataclass
class Preferences:
    figure_format: str = "PNG"


def _default(widget: Callable[..., Any], value: object, options: dict[str, Any]) -> dict[str, Any]:
    parameters = signature(widget).parameters
    if "index" in parameters:
        choices = list(options["options"])
        return {"index": choices.index(value)} if value in choices else {}
    return {"default" if "default" in parameters else "value": value}


def bound(
    widget: Callable[..., Any],
    label: str,
    owner: object,
    field: str,
    *,
    key: str | None = None,
    then: Callable[[], None] | None = None,
    **options: Any,
) -> Any:
    """A Streamlit widget that shows and sets ``owner.field``, so that its value outlives page changes and reloads.

    `owner` is a part of the workspace, and `key` is `field` by default. `then` is called after the user's change.
    """
    key = key or field

    def store() -> None:
        setattr(owner, field, st.session_state[key])
        if then:
            then()

    value = getattr(owner, field)
    # The browser hears of a set value in one run only. A widget that it draws later (in a closed popover, or while
    # its code is still loading) starts from its default and reports that back, so the default is the value too.
    clearable = "value" in options or "index" in options  # whose default has to stay None
    if key not in st.session_state or st.session_state[key] != value or (clearable and value is not None):
        st.session_state[key] = value
    elif not clearable:
        options |= _default(widget, value, options)
    widget(label, key=key, on_change=store, **options)
    return value


def chart(plot: go.Figure, name: str, **options: Any) -> Any:
    """Show a figure and its note. `name` is its key and the name of its download."""
    image = {"format": current_workspace().part(Preferences).figure_format.lower(), "filename": name, "scale": 2}
    config = {"displaylogo": False, "toImageButtonOptions": image, "modeBarButtonsToRemove": ["autoScale2d"]}
    shown = st.plotly_chart(plot, key=name, config=config, **options)
    if note := note_of(plot):
        st.caption(literal(note))
    return shown


def table(frame: pd.DataFrame, **options: Any) -> None:
    """Show a table without its index, and with three significant digits."""
    fractional = [name for name in frame if pd.api.types.is_float_dtype(frame[name])]
    shown = frame.reset_index(drop=True).style.format(number, subset=fractional, na_rep="–")
    st.dataframe(shown, hide_index=True, placeholder="–", **options)


def csv_download(label: str, build: Callable[[], pd.DataFrame], file_name: str, **options: Any) -> None:
    """A button that builds its table when it is clicked, and leaves the page as it is."""
    st.download_button(
        label, lambda: to_csv(build()), file_name, "text/csv", on_click="ignore", icon=":material/download:", **options
    )
