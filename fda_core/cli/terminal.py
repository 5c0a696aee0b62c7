"""Results on standard output; progress, notes and errors on standard error. No text is taken as markup."""

import errno
import json
import math
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from fda_core._base.display import number
from fda_core._base.progress import Pace, Progress
from fda_core.cli.failures import printable, printing
from fda_core.notes import Note
from fda_core.report.blocks import Block, in_sequence
from fda_core.report.tables import holds_numbers, to_csv, written_out

UNBOUNDED = 10_000  # columns, so that nothing is wrapped or cut in a pipe


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit here, even with files still to write."""
        raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))


def _console(stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else UNBOUNDED
    return _Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def _worded(value: object) -> object:
    """A note gives the advice that suits the command line."""
    return value.worded_for("command") if isinstance(value, Note) else value


def _text(value: object, style: str = "") -> Text:
    return Text(printable(str(_worded(value))), style)


def say(*sentences: object, stderr: bool = False, style: str = "") -> None:
    console = _console(stderr)
    with printing(sys.stderr if stderr else sys.stdout):
        for sentence in sentences:
            console.print(_text(sentence, style), soft_wrap=True)


def note(sentences: Iterable[object]) -> None:
    say(*(f"Note: {_worded(sentence)}" for sentence in sentences), stderr=True)


def show_table(table: pd.DataFrame, *, stderr: bool = False, header: bool = True) -> None:
    """The columns of `table`, without its index."""
    numeric = [holds_numbers(column) for _, column in table.items()]
    columns = [
        Column(_text(name), justify="right" if right else "left", overflow="fold", no_wrap=right)
        for name, right in zip(table.columns, numeric, strict=True)
    ]
    shown = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    shown.show_header = header
    for row in written_out(table).itertuples(index=False):
        shown.add_row(*(_text(number(cell, 4) if isinstance(cell, float) else cell) for cell in row))
    with printing(sys.stderr if stderr else sys.stdout):
        _console(stderr).print(shown)


def show_blocks(blocks: Iterable[Block], *, stderr: bool = False) -> None:
    """Print what a presenter gave, with an empty line between the blocks. Plots are passed over."""
    for position, (kind, content) in enumerate(block for block in in_sequence(blocks) if block.kind != "plots"):
        say(*([""] if position else []), stderr=stderr)
        if kind == "table":
            show_table(content.written(), stderr=stderr)
        elif kind == "facts":
            show_facts(content, stderr=stderr)
        else:
            say(*(content if kind == "bullets" else [content]), stderr=stderr)


def is_piped() -> bool:
    return not sys.stdout.isatty()


def show_csv(table: pd.DataFrame) -> None:
    with printing(sys.stdout):
        sys.stdout.buffer.write(to_csv(table).decode("utf-8-sig").replace("\r\n", "\n").encode())


def show_facts(facts: Sequence[tuple[str, object]], *, stderr: bool = False) -> None:
    rows = [(name, number(value, 4) if isinstance(value, float) else value) for name, value in facts]
    show_table(pd.DataFrame([row for row in rows if row[1] not in (None, "")]), stderr=stderr, header=False)


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return _plain(value.reset_index().to_dict("records"))
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        return _plain(value.item())
    if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return _worded(value)


def show_json(document: dict[str, Any]) -> None:
    """Strict JSON: what is undefined or infinite is null. A table is a list of rows."""
    with printing(sys.stdout):
        print(json.dumps(_plain(document), indent=2, allow_nan=False, default=str))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and a line for each tenth of the work in a log."""
    pace = Pace()
    if not sys.stderr.isatty():
        tenths = -1

        def log(fraction: float, message: str) -> None:
            nonlocal tenths
            pace.note(fraction)
            if int(10 * fraction) > tenths:
                tenths = int(10 * fraction)
                parts = filter(None, [*message.split(" · ")[:2], pace.time_left()])
                say(f"{fraction:4.0%} {', '.join(parts)}".rstrip(), stderr=True)

        yield log
        return
    from rich import progress as bars  # slow to import

    description = bars.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = bars.BarColumn(24), bars.TaskProgressColumn(), description
    with bars.Progress(*columns, console=_console(stderr=True), transient=True, expand=True) as bar:
        task = bar.add_task("", total=1)

        def draw(fraction: float, message: str) -> None:
            pace.note(fraction)
            words = " · ".join(filter(None, [pace.time_left(), message]))
            bar.update(task, completed=fraction, description=_text(words).plain)

        yield draw
