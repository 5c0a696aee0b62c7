"""The standard chart, table and downloads."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any, TypeAlias

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from pandas.io.formats.style import Styler

from fda_core._base.display import Display, number
from fda_core.plots.style import AXIS_TITLES, note_of, r_squared
from fda_core.report.blocks import Block
from fda_core.report.calibration.presenter import Metric
from fda_core.report.tables import to_csv, to_excel, unused_name, with_axis_title
from fda_core.ui.server.visitor import current_workspace
from fda_core.ui.widgets.download_guard import why_no_downloads
from fda_core.ui.widgets.text import literal

TableBuilder: TypeAlias = Callable[[], pd.DataFrame]
EXCEL_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MARKED = "background-color: rgba(15, 111, 176, 0.16)"
OUT_OF_DATE = "Out of date: the data or the choices have changed since this was computed."


@dataclass
class Preferences:
    plot_format: str = "PNG"


_is_current = ContextVar("is_current", default=True)


@contextmanager
def downloads_marked(*, is_current: bool) -> Iterator[None]:
    """Have every download within say so if it is out of date: in its name, and inside, which outlives a renaming."""
    token = _is_current.set(is_current)
    try:
        yield
    finally:
        _is_current.reset(token)


def out_of_date_warning() -> str:
    """Give the sentence for what is drawn now, or nothing if that is current."""
    return "" if _is_current.get() else OUT_OF_DATE


def chart(plot: go.Figure, name: str, numbers: TableBuilder | None = None, holds: str = "", **options: Any) -> None:
    """Show a plot and its note. `name` is its key and names its downloads.

    `numbers` builds the table behind it, and `holds` says on the button what that is.
    """
    image = {
        "format": current_workspace().views.get(Preferences).plot_format.lower(),
        "filename": _marked(name),
        "scale": 2,
    }
    config = {"displaylogo": False, "toImageButtonOptions": image, "modeBarButtonsToRemove": ["autoScale2d"]}
    st.plotly_chart(plot, key=name, config=config, **options)
    if note := note_of(plot):
        st.caption(literal(note))
    if numbers:
        small_csv_download(lambda: with_axis_title(numbers(), _spectral_title(plot)), name, holds)


def _spectral_title(plot: go.Figure) -> str:
    titles = (axis.title.text for axis in plot.select_xaxes())
    return next((title for title in titles if title in AXIS_TITLES.values()), "wavelength")


def table(
    frame: pd.DataFrame,
    name: str | None,
    *,
    formats: Mapping[str, Callable[[float], str]] | None = None,
    marked_row: int | None = None,
    **options: Any,
) -> None:
    """Show a table without its index. With a `name`, it downloads in full.

    Numbers have three significant digits, but in the columns that have `formats`.
    """
    plain = frame.reset_index(drop=True)
    usual = {each: r_squared if each == "R²" else number for each in plain if pd.api.types.is_float_dtype(plain[each])}
    styled = plain.style.format({**usual, **(formats or {})}, na_rep="–")
    st.dataframe(with_marked_row(styled, marked_row), hide_index=True, placeholder="–", **options)
    if name:
        small_csv_download(lambda: plain, name)


def with_marked_row(styled: Styler, position: int | None) -> Styler:
    if position is None:
        return styled
    return styled.apply(lambda row: [MARKED if row.name == position else ""] * len(row), axis="columns")


def error_metric(label: str, error: float, display: Display, meaning: str | None = None) -> None:
    """An error in the target's unit and decimals."""
    st.metric(label, literal(display.with_unit(display.error(error))), help=meaning)


def small_csv_download(build: TableBuilder, name: str, holds: str = "") -> None:
    file_name = f"{name.replace('_', '-')}.csv"
    label = f"{holds} as CSV" if holds else "CSV"
    csv_download(label, build, file_name, key=f"csv_{name}", type="tertiary", help=file_name)


def _marked(file_name: str) -> str:
    path = PurePath(file_name)
    return file_name if _is_current.get() else f"{path.stem}-out-of-date{path.suffix}"


def file_download(label: str, build: Callable[[], str | bytes], file_name: str, mime: str, **options: Any) -> None:
    """A button that builds its file when it is clicked, and leaves the page as it is. A field in error stops it."""
    name = _marked(file_name)
    if reason := why_no_downloads():
        options |= {"disabled": True, "help": reason}
    st.download_button(label, build, name, mime, on_click="ignore", icon=":material/download:", **options)


def _table_download(
    write: Callable[[pd.DataFrame], bytes], label: str, build: TableBuilder, file_name: str, mime: str, **options: Any
) -> None:
    warning = out_of_date_warning()  # taken now, since the file is built only when it is asked for

    def content() -> bytes:
        frame = build()
        return write(frame.assign(**{unused_name("warning", frame): warning}) if warning else frame)

    file_download(label, content, file_name, mime, **options)


def csv_download(label: str, build: TableBuilder, file_name: str, **options: Any) -> None:
    _table_download(to_csv, label, build, file_name, "text/csv", **options)


def excel_download(label: str, build: TableBuilder, file_name: str, **options: Any) -> None:
    _table_download(to_excel, label, build, file_name, EXCEL_TYPE, **options)


def report_download(build: Callable[[str], str], file_name: str, label: str = "Report", **options: Any) -> None:
    """Offer an HTML page. `build` gets the warning to put at its top."""
    file_download(label, partial(build, out_of_date_warning()), file_name, "text/html", **options)


def show_code(script: str, file_name: str, key: str) -> None:
    if warning := out_of_date_warning():
        script = f"# {warning}\n{script}"
    st.code(script, language="python")
    file_download("Script", lambda: script, file_name, "text/x-python", key=key)


def show_metrics(metrics: Iterable[Metric]) -> None:
    for label, value, meaning in metrics:
        st.metric(label, literal(value), help=literal(meaning))


def show_blocks(blocks: Iterable[Block]) -> None:
    """Draw what a presenter gave."""
    for kind, content in (block for block in blocks if block.content):
        match kind:
            case "heading":
                st.markdown(f"**{literal(content)}**")
            case "text":
                st.caption(literal(content))
            case "table":
                table(content.frame, content.name, formats=content.formats)
            case "plots":
                for place, plot in zip(st.columns(len(content.plots)), content.plots, strict=True):
                    with place:
                        chart(plot.figure, plot.name, None if plot.numbers is None else plot.numbers.copy)
            case "columns":
                for place, part in zip(st.columns(len(content), gap="medium"), content, strict=True):
                    with place:
                        show_blocks(part)
            case _:
                raise NotImplementedError(f"No screen draws a block of {kind}.")
