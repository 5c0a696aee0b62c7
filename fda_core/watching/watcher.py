"""Watching a folder: the call, and the loop that joins the folder, the ledger and the results file."""

import logging
import math
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from threading import Event
from typing import Any

from fda_core._base.errors import DataError
from fda_core._base.wording import Audience, Wording
from fda_core.calibration.base import BaseCalibration
from fda_core.io import NamedBytes, ReadOptions
from fda_core.io.sources import read_path
from fda_core.io.writing import Location
from fda_core.notes import Note
from fda_core.notes import watching as notes
from fda_core.notes.phrases import quoted
from fda_core.storage.calibration_file import load_calibration
from fda_core.watching.folder import FoundFile, Stamp, WatchedFolder
from fda_core.watching.ledger import FileEntry, Ledger, ledger_path
from fda_core.watching.results_file import ResultsFile, is_results_file
from fda_core.watching.revisions import failed, revised
from fda_core.watching.rows import RowMaker, digest_of, is_open_ended

SETTLE_SECONDS = 2.0
PATIENCE = 5  # a file that may be unfinished waits this many times as long
PAUSE_SECONDS = 0.5
REST_FOR_LISTING = 4  # times as long as a listing took, so that a large share is not kept busy


def watch(
    calibration: BaseCalibration | Location,
    folder: Location,
    output: Location,
    *,
    level: float = 0.95,
    average: bool = False,
    groups: str | None = None,
    pattern: str = "*",
    settle: float = SETTLE_SECONDS,
    once: bool = False,
    stop: Event | None = None,
    tell: Callable[[Note], None] | None = None,
    options: ReadOptions | None = None,
    **corrections: Any,
) -> int:
    r"""Predict each file in a folder once it is complete, and append its rows to one CSV file.

    It runs until it is interrupted or stopped. A ledger beside `output` lets it go on where it ended.

    Parameters
    ----------
    calibration : BaseCalibration or path
    folder : path
        Its subfolders are watched too, and files that are there already count as new.
    output : path
        The CSV file, with a row for each spectrum, and one for each file that fails.
    level : float
        As in `predict`.
    average : bool
        Average the replicates within each file first.
    groups : str, optional
        What marks those replicates, as in `BaseCalibration.averaged`.
    pattern : str
        Only files with such a name are read, as in "*.spc".
    settle : float
        The seconds for which a file must stay unchanged. One that fails, or stops within a line, waits five times
        as long.
    once : bool
        Return when every file in the folder has its rows.
    stop : threading.Event, optional
        Setting it, from another thread, ends the call.
    tell : callable, optional
        Called with a `Note` on each file, and on each delay. By default they go to Python's `logging`.
    options, **corrections
        As in `inspect_spectra`.

    Returns
    -------
    int
        The number of new rows.

    Raises
    ------
    DataError
        If it cannot start, as when another watcher has the same `output`. With `once`, also if rows are left waiting.

    Examples
    --------
    >>> from fda_core import calibrate, load_example
    >>> meat = load_example("tecator")
    >>> Path("scans").mkdir()
    >>> _ = Path("scans/a.dpt").write_text("".join(f"{x},{y}\n" for x, y in zip(meat.wavelengths, meat.values[60])))
    >>> watch(calibrate(meat[:60], "fat", "plsr", "snv"), "scans", "results.csv", settle=0, once=True)
    1
    """
    if isinstance(calibration, BaseCalibration):
        model, loaded = None, calibration
    else:
        model, loaded = Path(calibration), load_calibration(calibration)
    maker = row_maker(loaded, model, level, average, replace(options or ReadOptions(), **corrections), "python", groups)
    watcher = Watcher(maker, folder, output, model=model, pattern=pattern, settle=settle, tell=tell or _log)
    with closing(watcher):
        return watcher.run(once=once, stop=stop)


def row_maker(
    calibration: BaseCalibration,
    model: Path | None,
    level: float,
    average: bool,
    options: ReadOptions,
    audience: Audience,
    groups: str | None = None,
) -> RowMaker:
    """Name the calibration as its owner does, or else after its file, which is `model`, or else after its targets."""
    if groups and not average:
        advice = {"python": "Add average=True, or leave them out.", "command": "Add --average, or leave them out."}
        raise DataError(Wording("The groups say which spectra to average.", **advice))
    name = calibration.name or (model.name if model else ", ".join(_subjects(calibration)))
    digest = digest_of(model.read_bytes() if model else calibration.to_bytes())
    return RowMaker(calibration, name, digest, level, average, options, audience, groups)


def _subjects(calibration: BaseCalibration) -> list[str]:
    return [each.subject for each in calibration.by_target.values()]


def _log(note: Note) -> None:
    is_routine = note.code in (notes.watching.__name__, notes.file_predicted.__name__)
    logging.getLogger("fda_core").log(logging.INFO if is_routine else logging.WARNING, note)


class Watcher:
    """One folder and one results file. Making it checks both, and takes the ledger until it is closed."""

    def __init__(
        self,
        maker: RowMaker,
        folder: Location,
        output: Location,
        *,
        model: Path | None = None,
        pattern: str = "*",
        settle: float = SETTLE_SECONDS,
        tell: Callable[[Note], None],
    ) -> None:
        _require_usable(Path(folder), Path(output), settle)
        results = Path(output).resolve()
        own_files = {str(path.resolve()) for path in (results, model) if path}

        def is_own(path: str) -> bool:
            return path in own_files or path.startswith(f"{results}.")  # a copy that was set aside

        self._maker = maker
        self._tell = tell
        self._patience = PATIENCE * settle
        self._folder = WatchedFolder(Path(folder).resolve(), pattern, settle, is_own, tell)
        self._results = ResultsFile(results, tell)
        self._troubles: dict[str, Note] = {}  # by what is out of reach
        self._unopened: set[str] = set()
        self._listing_seconds = 0.0
        self._new_rows = 0
        self._ledger: Ledger | None = _start_ledger(results, maker)

    def close(self) -> None:
        if self._ledger:
            self._ledger.close()
        self._ledger = None

    def run(self, *, once: bool = False, stop: Event | None = None) -> int:
        """Poll until told to `stop`, or with `once` until no file is waiting. Give the number of new rows."""
        stop = stop or Event()
        self._tell(notes.watching(str(self._folder.path), str(self._results.path)))
        while not stop.is_set():
            self.poll(time.monotonic(), stop)
            if once and self._troubles:
                raise DataError(f"{next(iter(self._troubles.values()))} Run it again once that is mended.")
            if once and all(each.name in self._unopened for each in self._folder.waiting_files()):
                break
            stop.wait(max(PAUSE_SECONDS, REST_FOR_LISTING * self._listing_seconds))
        return self._new_rows

    def poll(self, now: float, stop: Event | None = None) -> None:
        """Look at the folder once, at this time in seconds, and deal with each file that is ready."""
        path = ledger_path(self._results.path)
        try:
            if self._ledger is None:
                path.stat()  # a share that is away must not get a new, empty ledger
                self._ledger = Ledger(path)
            self._write_results(self._ledger)
            for file in self._settled_files(now):
                if stop and stop.is_set():
                    break
                self._take(self._ledger, file, now)
        except (sqlite3.DatabaseError, OSError) as error:
            self.close()
            self._report_trouble("ledger", notes.ledger_out_of_reach(str(path), _words_of(error)))
        else:
            self._report_mended("ledger")

    def _settled_files(self, now: float) -> list[FoundFile]:
        started = time.monotonic()
        try:
            files = self._folder.settled_files(now)
        except OSError as error:
            self._report_trouble("folder", notes.folder_out_of_reach(str(self._folder.path), _words_of(error)))
            return []
        self._listing_seconds = time.monotonic() - started
        self._report_mended("folder")
        return files

    def _write_results(self, ledger: Ledger) -> None:
        try:
            self._results.update(ledger)
        except (OSError, DataError) as error:
            self._report_trouble("results file", notes.results_held(str(self._results.path), _words_of(error)))
        else:
            self._report_mended("results file")

    def _report_trouble(self, part: str, note: Note) -> None:
        if part not in self._troubles:
            self._tell(note)
        self._troubles[part] = note

    def _report_mended(self, part: str) -> None:
        if self._troubles.pop(part, None):
            self._tell(notes.back_in_reach(part))

    def _take(self, ledger: Ledger, file: FoundFile, now: float) -> None:
        """Enter a file's rows, unless it has them already or should be given more time."""
        name = os.fsencode(file.name).decode(errors="backslashreplace")  # a name may be in no valid encoding
        earlier = ledger.entry(name)
        if earlier and earlier.stamp == file.stamp and not earlier.failure:
            file.is_done = True
            return
        may_wait = now - file.unchanged_since < self._patience
        content, rows, cause = None, [], ""
        try:
            content = self._content_of(file)
            if content is None:
                return
            if is_results_file(content):
                file.is_done = True
                return
            rows = self._maker.rows(NamedBytes(name, content))
        except DataError as error:
            cause = self._maker.cause(error, name if content is not None else str(self._folder.path / file.name))
        if may_wait and (not rows or is_open_ended(content or b"")):
            file.seconds_to_wait = self._patience
            return

        earlier = earlier or self._before_moving(ledger, file, content or b"")
        number = ledger.last_row + 1
        if content and rows:
            entry, added = revised(earlier, name, file.stamp, content, rows, number)
        else:
            entry, added = failed(earlier, name, file.stamp, content, self._maker.failure(name, cause), number)
        times = {"time": _local_time(time.time()), "modified": _local_time(file.stamp.modified_ns / 1e9)}
        ledger.enter(entry, [cells | times for cells in added], earlier.name if earlier else name)
        self._write_results(ledger)
        self._new_rows += len(added)
        if content is None:  # it may be opened later, with no change to its stamp
            self._unopened.add(file.name)
            file.seconds_to_wait = now - file.unchanged_since + self._patience
        else:
            self._unopened.discard(file.name)
            file.is_done = True
        if added:
            self._tell(notes.file_predicted(name, len(added)) if rows else notes.file_failed(name, cause))

    def _content_of(self, file: FoundFile) -> bytes | None:
        """Read a file. Give None if it has changed or gone since it was listed."""
        path = self._folder.path / file.name
        try:
            content = read_path(path, file.name).content
        except DataError:
            if _stamp_of(path) == file.stamp:
                raise
            return None
        return content if _stamp_of(path) == file.stamp else None

    def _before_moving(self, ledger: Ledger, file: FoundFile, content: bytes) -> FileEntry | None:
        """Find the entry of a file that was renamed or moved: it has the same content and time, and is gone."""
        alike = ledger.entries_with(digest_of(content), file.stamp)
        return next((each for each in alike if _stamp_of(self._folder.path / each.name) != each.stamp), None)


def _require_usable(folder: Path, output: Path, settle: float) -> None:
    if not (math.isfinite(settle) and settle >= 0):
        raise DataError(f"The time for a file to settle is {settle} seconds. Give 0 or more.")
    if not folder.is_dir():
        raise DataError(f"{folder} is not a folder, or cannot be reached. Give the folder that the spectra go into.")
    if output.suffix.lower() not in (".csv", ".txt") or output.is_dir():
        raise DataError(f"The results are appended to a CSV file, and {output} is none. End the name in .csv.")
    if not output.parent.is_dir():
        raise DataError(f"The folder {output.parent} does not exist. Create it, or choose another.")


def _start_ledger(results: Path, maker: RowMaker) -> Ledger:
    """Open the ledger, and refuse results that these rows do not belong with."""
    path = ledger_path(results)
    columns, subjects = maker.columns(), _subjects(maker.calibration)
    if not path.exists() and results.exists() and results.stat().st_size:
        raise DataError(
            f"{results} exists, but {path.name} is not beside it to say which files it holds. Put that back, or "
            "choose another name."
        )
    try:
        ledger = Ledger(path)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise DataError(f"Another watcher is writing to {results}. Stop it, or choose another name.") from error
        raise DataError(f"{path} cannot be used ({error}). Check its rights, or choose another name.") from error
    if ledger.last_row and ledger.state.subjects != subjects:
        ledger.close()
        raise DataError(
            f"{results} has the results for {quoted(ledger.state.subjects)}, but this calibration is for "
            f"{quoted(subjects)}. Choose another name, so that one column does not hold both."
        )
    ledger.state.subjects = subjects
    ledger.state.columns = list(dict.fromkeys([*(ledger.state.columns if ledger.last_row else []), *columns]))
    ledger.save_state()
    return ledger


def _stamp_of(path: Path) -> Stamp | None:
    try:
        return Stamp.of(path.stat())
    except OSError:
        return None


def _local_time(seconds: float) -> str:
    try:
        return datetime.fromtimestamp(seconds, UTC).astimezone().isoformat(timespec="seconds")
    except (OSError, OverflowError, ValueError):  # an instrument's clock may give any year
        return ""


def _words_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error).rstrip(".")
