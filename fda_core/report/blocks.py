"""What presenters give, and the report, the command and the screens render. Blocks hold plain text, never markup."""

from __future__ import annotations  # or the hints would load `go.Figure`, which is slow

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import pandas as pd
import plotly.graph_objects as go

from fda_core.notes.phrases import listed
from fda_core.report.tables import written_out

NAMES_A_ROW = 10  # of samples that were left out; more would squeeze the column of reasons
Formats: TypeAlias = Mapping[str, Callable[[float], str]]
MOST_NAMED = 6  # targets in a title


class Block(NamedTuple):
    kind: Literal["text", "heading", "bullets", "code", "signatures", "facts", "table", "plots", "columns"]
    content: Any


@dataclass(frozen=True)
class Table:
    """A table to show without its index. With a `name`, a screen offers it as a download."""

    frame: pd.DataFrame
    name: str | None = None
    formats: Formats = field(default_factory=dict)  # how to write the numbers of some columns
    digits: int = 4  # of the other numbers

    def written(self) -> pd.DataFrame:
        """Give the table with the numbers that have a format or decimals as text."""
        frame = written_out(self.frame)
        return frame.assign(**{heading: frame[heading].map(write) for heading, write in self.formats.items()})


class Plot(NamedTuple):
    figure: go.Figure
    name: str = ""  # on a screen, of its downloads
    numbers: pd.DataFrame | None = None  # behind it, where those are worth a download


class Plots(NamedTuple):
    plots: list[Plot]  # side by side
    caption: str
    height: int  # on paper


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]

    def about(self, target: str) -> Section:
        return Section(f"{target}: {self.title}", self.blocks)


def text(*sentences: str) -> Block:
    return Block("text", " ".join(filter(None, sentences)))


def heading(title: str) -> Block:
    return Block("heading", title)


def bullets(sentences: Iterable[str]) -> Block:
    return Block("bullets", list(sentences))


def code(source: str) -> Block:
    return Block("code", source)


def signatures(*roles: str) -> Block:
    return Block("signatures", roles)


def facts(pairs: Iterable[tuple[str, object]]) -> Block:
    return Block("facts", [(name, value) for name, value in pairs if value not in (None, "")])


def table(frame: pd.DataFrame | Table, name: str | None = None, digits: int = 4) -> Block:
    return Block("table", frame if isinstance(frame, Table) else Table(frame, name, digits=digits))


def plots(*drawn: go.Figure | Plot, caption: str = "", height: int = 280) -> Block:
    return Block("plots", Plots([each if isinstance(each, Plot) else Plot(each) for each in drawn], caption, height))


def columns(*parts: list[Block]) -> Block:
    """Put blocks side by side on a screen. On paper and in a terminal, they follow each other."""
    return Block("columns", parts)


def in_sequence(blocks: Iterable[Block]) -> Iterator[Block]:
    """Give the blocks that have something to show, with any columns one after the other."""
    for block in blocks:
        if block.kind == "columns":
            yield from in_sequence(each for part in block.content for each in part)
        elif block.content:
            yield block


def exclusions(reasons: Mapping[str, str]) -> Block:
    """Tabulate the excluded samples and their reasons. Samples with the same reason share rows."""
    names_of: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names_of.setdefault(reason or "No reason was given.", []).append(name)
    rows = [
        (listed(names[start : start + NAMES_A_ROW]), reason)
        for reason, names in names_of.items()
        for start in range(0, len(names), NAMES_A_ROW)
    ]
    return table(pd.DataFrame(rows, columns=["Sample", "Reason"]))
