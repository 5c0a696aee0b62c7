"""Sections as one HTML file that opens offline and prints well."""

import json
from collections.abc import Iterable
from datetime import date
from importlib.resources import files

import pandas as pd
from jinja2 import Environment, StrictUndefined
from plotly.offline import get_plotlyjs

from fda_core._base.display import number
from fda_core.calibration.record import Record, versions
from fda_core.notes.note import as_note
from fda_core.plots.style import note_of
from fda_core.report import blocks
from fda_core.report.blocks import Block, Plots, Section, Table, in_sequence
from fda_core.report.tables import holds_numbers

PAGE_WIDTH = 700  # pixels that fit both A4 and Letter, so that printing needs no redrawing
FONT = {"family": "system-ui, sans-serif", "size": 11, "color": "#222"}


def html_page(
    title: str, about: str, lead: str, sections: list[Section], warning: str = "", *, is_alarm: bool = False
) -> str:
    """Return a report as HTML. `about` names the data; `lead` is the conclusion, shown as a warning if `is_alarm`."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(files("fda_core.report").joinpath("report.html.jinja").read_text("utf-8"))
    printed = [Section(each.title, list(map(_for_template, in_sequence(each.blocks)))) for each in sections]
    has_plots = any(block.kind == "plots" for section in printed for block in section.blocks)
    return template.render(
        title=title,
        subtitle=" · ".join(filter(None, [about, date.today().isoformat(), "FDA Core"])),
        warning=warning,
        lead=lead,
        is_alarm=is_alarm,
        sections=printed,
        width=PAGE_WIDTH,
        plotly=get_plotlyjs() if has_plots else "",
    )


def _for_template(block: Block) -> Block:
    match block.kind:
        case "bullets":  # a reader of the page has no option or button to follow a note's advice with
            return block._replace(content=[as_note(each).wording.statement for each in block.content])
        case "table":
            return block._replace(content=_table(block.content))
        case "plots":
            return block._replace(content=_plots(block.content))
    return block


def _table(table: Table) -> dict[str, object] | None:
    frame = table.written()
    numeric = [holds_numbers(column) for _, column in frame.items()]
    rows = [[_cell(value, table.digits) for value in row] for row in frame.itertuples(index=False)]
    return {"headings": list(frame.columns), "numeric": numeric, "rows": rows} if rows else None


def _cell(value: object, digits: int) -> str:
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if isinstance(value, float):
        return number(value, digits)
    return "–" if value is pd.NA else str(value)


def _plots(row: Plots) -> dict[str, object]:
    """Set plots side by side, over one caption that ends with their own notes."""
    figures = [each.figure for each in row.plots]
    size = {"width": PAGE_WIDTH // len(figures), "height": row.height}
    specs = [json.loads(figure.to_json()) for figure in figures]
    for spec in specs:  # here, since Plotly checks every point again when it copies a figure
        spec["layout"] |= {"font": spec["layout"].get("font", {}) | FONT, **size}
    notes = dict.fromkeys(filter(None, [row.caption, *map(note_of, figures)]))
    return {"specs": specs, "caption": " ".join(notes), **size}


def versions_section(records: Iterable[Record]) -> Section:
    def written(found: dict[str, str]) -> str:
        return ", ".join(f"{name} {version}" for name, version in found.items())

    now = written(versions())
    earlier = dict.fromkeys(written(record.versions) for record in records)
    facts = [("This report", now), *(("The calibration", each) for each in earlier if each != now)]
    return Section("Versions", [blocks.facts(facts)])
