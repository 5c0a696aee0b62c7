"""The ledger: a database beside the results file, with every file that was read and every row that it gave.

A file and its rows are entered in one step, so a kill leaves both or neither. The results file is then brought up to
date from here, whenever it can be written to.
"""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import msgspec

from fda_core._base.errors import DataError
from fda_core.watching.folder import Stamp

Cells: TypeAlias = dict[str, str]  # one row, by heading

VERSION = 1
TABLES = f"""
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, digest TEXT, modified_ns TEXT, entry BLOB);
    CREATE INDEX IF NOT EXISTS files_by_digest ON files (digest, modified_ns);
    CREATE TABLE IF NOT EXISTS rows (number INTEGER PRIMARY KEY, cells BLOB);
    CREATE TABLE IF NOT EXISTS state (id INTEGER PRIMARY KEY, state BLOB);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
CACHE_KILOBYTES = 256


class EnteredRow(msgspec.Struct, array_like=True):
    """How to know a row's spectrum again: by the digests of its `values`, and of its id and other columns."""

    number: int
    values: str
    labels: str


class FileEntry(msgspec.Struct):
    """A file as it was last read, and the rows that stand for it."""

    name: str
    stamp: Stamp
    digest: str
    rows: list[EnteredRow] = []
    failure: EnteredRow | None = None
    is_open_ended: bool = False
    is_overwritten: bool = False  # the `rows` are from before another file, which failed, took the name


class State(msgspec.Struct):
    """What the results are for, and how far the results file has come."""

    subjects: list[str] = []
    columns: list[str] = []
    last_written: int = 0  # the number of a row
    last_taken: int = 0  # the last row of the results files that were taken away


def ledger_path(results: Path) -> Path:
    return results.with_name(f"{results.name}.ledger")


class Ledger:
    """An open ledger. It stays locked until it is closed or the process ends, which keeps a second watcher out."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, timeout=0)
        try:
            self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._database.execute(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
            if self._database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise DataError(f"{path} is from a newer release. Update FDA Core, or choose another results file.")
            self._database.executescript(TABLES)
            stored = self._database.execute("SELECT state FROM state").fetchone()
        except BaseException:
            self.close()
            raise
        self.state = msgspec.json.decode(stored[0], type=State) if stored else State()

    def close(self) -> None:
        self._database.close()

    def save_state(self) -> None:
        with self._database:
            self._write_state()

    def _write_state(self) -> None:
        self._database.execute("REPLACE INTO state VALUES (1, ?)", [msgspec.json.encode(self.state)])

    @property
    def last_row(self) -> int:
        return self._database.execute("SELECT coalesce(max(number), 0) FROM rows").fetchone()[0]

    def entry(self, name: str) -> FileEntry | None:
        return next(self._entries("name = ?", name), None)

    def entries_with(self, digest: str, stamp: Stamp) -> Iterator[FileEntry]:
        """Find the files that had this content and this time."""
        return self._entries("digest = ? AND modified_ns = ?", digest, str(stamp.modified_ns))

    def _entries(self, condition: str, *values: str) -> Iterator[FileEntry]:
        found = self._database.execute(f"SELECT entry FROM files WHERE {condition}", values).fetchall()
        return (msgspec.json.decode(entry, type=FileEntry) for (entry,) in found)

    def enter(self, entry: FileEntry, rows: list[Cells], former_name: str) -> None:
        """Record a file in place of what stood under its `former_name`, together with its new rows."""
        self.state.columns = list(dict.fromkeys([*self.state.columns, *(name for row in rows for name in row)]))
        with self._database:
            self._database.execute("DELETE FROM files WHERE name = ?", [former_name])
            values = entry.name, entry.digest, str(entry.stamp.modified_ns), msgspec.json.encode(entry)
            self._database.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", values)
            numbered = [(int(row["row"]), msgspec.json.encode(row)) for row in rows]
            self._database.executemany("INSERT INTO rows VALUES (?, ?)", numbered)
            self._write_state()

    def rows_after(self, number: int) -> Iterator[Cells]:
        for (cells,) in self._database.execute("SELECT cells FROM rows WHERE number > ? ORDER BY number", [number]):
            yield msgspec.json.decode(cells)
