"""The results file, which other programs may lock, take away, empty or save again at any time.

Every row has a number. So the file itself says how far it has come, and the ledger supplies the rows after that.
"""

import codecs
import csv
import io
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from fda_core.io.writing import write_file
from fda_core.notes import Note
from fda_core.notes.watching import results_set_aside
from fda_core.watching.folder import Stamp
from fda_core.watching.ledger import Ledger

FIRST_COLUMNS = ("time", "file", "sample")
ESSENTIAL_COLUMNS = {"file", "row", "calibration_id"}


class Contents(NamedTuple):
    """What a results file holds."""

    columns: list[str]
    last_row: int | None = None
    first_row: int | None = None
    open_line: bytes = b""  # what follows the last line end


class ResultsFile:
    def __init__(self, path: Path, tell: Callable[[Note], None]) -> None:
        self.path = path
        self._tell = tell
        self._stamp: Stamp | None = None  # while the file has this stamp, it need not be read again
        self._contents = Contents([])

    def update(self, ledger: Ledger) -> None:
        """Append the ledger's rows that the file lacks. If that fails, the next call takes it up again."""
        state = ledger.state
        contents = self._present_contents(ledger)
        if contents.open_line and not self._was_cut_short(contents, ledger):
            with self.path.open("ab") as stream:  # someone saved the file without its last line end
                stream.write(b"\r\n")
            contents = self._present_contents(ledger)
        last_taken = state.last_taken
        if contents.first_row is not None:  # rows that had seemed taken may be back
            last_taken = min(last_taken, contents.first_row - 1)
        elif not contents.open_line:
            last_taken = state.last_written
        if last_taken != state.last_taken:
            state.last_taken = last_taken
            ledger.save_state()
        if _last_row_given(contents, ledger) < ledger.last_row:
            self._append(contents, ledger)
        if state.last_written != ledger.last_row:
            state.last_written = ledger.last_row
            ledger.save_state()

    def _was_cut_short(self, contents: Contents, ledger: Ledger) -> bool:
        """Tell whether the line without an end is the start of what is to be written next, as after a kill."""
        lines = _lines_to_append(contents, ledger, contents.columns or ledger.state.columns)
        return lines.startswith(contents.open_line)

    def _present_contents(self, ledger: Ledger) -> Contents:
        try:
            stamp = Stamp.of(self.path.stat())
        except FileNotFoundError:
            self.path.parent.stat()  # it was not taken away if the whole share is gone
            return Contents([])
        if stamp != self._stamp:
            contents = _read(self.path)
            if contents is None or (contents.last_row or 0) > ledger.last_row:  # or new rows would pass for written
                self._set_aside(ledger)
                return Contents([])
            self._stamp, self._contents = stamp, contents
        return self._contents

    def _set_aside(self, ledger: Ledger) -> None:
        """Keep a file that was saved in another form under a new name, and have its rows written again."""
        aside = self.path.with_name(f"{self.path.name}.saved-{datetime.now():%Y%m%d-%H%M%S-%f}")
        ledger.state.last_written = ledger.state.last_taken
        ledger.save_state()
        self.path.rename(aside)
        self._tell(results_set_aside(self.path.name, aside.name))

    def _append(self, contents: Contents, ledger: Ledger) -> None:
        columns = list(dict.fromkeys([*contents.columns, *ledger.state.columns]))
        if contents.columns and len(columns) > len(set(contents.columns)):
            contents = self._widen(contents, [name for name in columns if name not in contents.columns])
        columns = contents.columns or columns
        lines = _lines_to_append(contents, ledger, columns)
        stamp, self._stamp = self._stamp, None
        # Unlike "ab", this never makes a file without headings if it was taken away a moment ago.
        with self.path.open("r+b" if contents.columns or contents.open_line else "ab") as stream:
            end = stream.seek(0, os.SEEK_END)
            if (end or contents.columns) and (stamp is None or end != stamp.size):
                raise BlockingIOError(0, "another program is writing to it")
            stream.seek(end - len(contents.open_line))  # a row that a kill cut short is written again
            stream.write(lines)
            stream.truncate()
            stream.flush()
            os.fsync(stream.fileno())
            size = stream.tell()
        with suppress(FileNotFoundError):  # the rows were written, even if the file has been taken since
            # Windows may set a file's time only as it is closed.
            self._stamp = Stamp(self.path.stat().st_mtime_ns, size)
        self._contents = Contents(columns, ledger.last_row, contents.first_row or ledger.state.last_taken + 1)

    def _widen(self, contents: Contents, added: list[str]) -> Contents:
        """Add columns at the right, so that those which a LIMS knows stay where they are."""
        text = self.path.read_bytes().removesuffix(contents.open_line).decode("utf-8-sig")
        columns = [*contents.columns, *added]
        _, *rows = csv.reader(io.StringIO(text, newline=""))
        padded = (row + [""] * (len(columns) - len(row)) for row in rows)
        write_file(self.path, codecs.BOM_UTF8 + _as_lines(chain([columns], padded)), overwrite=True)
        self._stamp, self._contents = Stamp.of(self.path.stat()), contents._replace(columns=columns, open_line=b"")
        return self._contents


def _last_row_given(contents: Contents, ledger: Ledger) -> int:
    return ledger.state.last_taken if contents.last_row is None else contents.last_row


def _lines_to_append(contents: Contents, ledger: Ledger, columns: list[str]) -> bytes:
    rows = ledger.rows_after(_last_row_given(contents, ledger))
    lines = _as_lines([row.get(name, "") for name in columns] for row in rows)
    return lines if contents.columns else codecs.BOM_UTF8 + _as_lines([columns]) + lines


def is_results_file(content: bytes) -> bool:
    """Say whether this is a results file, such as an earlier one that was renamed within the watched folder."""
    headings = content.removeprefix(codecs.BOM_UTF8).partition(b"\n")[0]
    return headings.startswith(",".join(FIRST_COLUMNS).encode()) and b",calibration_id," in headings


def _as_lines(rows: Iterable[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _read(path: Path) -> Contents | None:
    """Find the columns and the range of row numbers. None if rows cannot be appended to the file as it now is."""
    open_line = b""

    def whole_lines(stream: Iterable[bytes]) -> Iterable[str]:
        nonlocal open_line
        for line in stream:
            if line.endswith(b"\n"):
                yield line.decode("utf-8-sig")
            else:
                open_line = line

    with path.open("rb") as stream:
        try:
            rows = csv.DictReader(whole_lines(stream))
            own_rows = (row for row in rows if row.get("calibration_id"))  # and no line of totals
            numbers = [int(row["row"]) for row in own_rows if (row.get("row") or "").isdecimal()]
        except (UnicodeDecodeError, csv.Error):
            return None
        columns = list(rows.fieldnames or [])
    has_one_kind_of_line_end = b"\r" not in open_line.rstrip(b"\r")
    if has_one_kind_of_line_end and (not columns or ESSENTIAL_COLUMNS.issubset(columns)):
        return Contents(columns, max(numbers, default=None), min(numbers, default=None), open_line)
    return None
