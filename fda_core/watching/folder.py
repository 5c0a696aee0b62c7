"""Which files of a folder have stopped changing.

The folder is listed again and again, since a network share does not report its changes reliably. The observers of
watchdog do the same, but end for good when a share drops out, so its snapshots are used directly.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple, Self

from watchdog.utils.dirsnapshot import DirectorySnapshot

from fda_core.io.sources import is_clutter
from fda_core.notes import Note
from fda_core.notes.watching import subfolder_passed_over

# Programs write under such a name, and then rename the file.
TEMPORARY_ENDINGS = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".swp", ".lock", "~")
OWN_ENDINGS = (".fdacal", ".fdaproj", ".ledger", ".ledger-journal")  # those of another watcher too
HIDDEN_ON_WINDOWS = 0x2


class Stamp(NamedTuple):
    """What changes when a file is written to."""

    modified_ns: int
    size: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_mtime_ns, status.st_size)


@dataclass(slots=True)
class FoundFile:
    """A file as it was last seen. Its `name` is its path within the folder."""

    name: str
    stamp: Stamp
    unchanged_since: float
    seconds_to_wait: float
    is_done: bool = False


class WatchedFolder:
    """The files in a folder and its subfolders whose names fit `pattern`, but for those that are to be ignored."""

    def __init__(
        self, path: Path, pattern: str, settle: float, is_ignored: Callable[[str], bool], tell: Callable[[Note], None]
    ) -> None:
        self.path = path
        self._pattern = pattern.lower()
        self._settle = settle
        self._is_ignored = is_ignored
        self._tell = tell
        self._files: dict[str, FoundFile] = {}
        self._passed_over: set[str | None] = set()

    def settled_files(self, now: float) -> list[FoundFile]:
        """List the folder, and give the files that have waited long enough unchanged, the oldest first."""
        files = {}
        for name, stamp in self._listing():
            known = self._files.get(name)
            files[name] = known if known and known.stamp == stamp else FoundFile(name, stamp, now, self._settle)
        self._files = files
        settled = [each for each in self.waiting_files() if now - each.unchanged_since >= each.seconds_to_wait]
        return sorted(settled, key=lambda each: (each.stamp.modified_ns, each.name))

    def waiting_files(self) -> list[FoundFile]:
        return [each for each in self._files.values() if not each.is_done]

    def _listing(self) -> Iterator[tuple[str, Stamp]]:
        root = str(self.path)
        snapshot = DirectorySnapshot(root, listdir=self._entries)
        for path in map(os.fsdecode, snapshot.paths):
            status = snapshot.stat_info(path)
            if S_ISREG(status.st_mode) and not getattr(status, "st_file_attributes", 0) & HIDDEN_ON_WINDOWS:
                yield path.removeprefix(root).replace(os.sep, "/").lstrip("/"), Stamp.of(status)

    def _entries(self, folder: str | None) -> Iterator[os.DirEntry]:
        try:
            with os.scandir(folder) as entries:
                yield from filter(self._is_wanted, entries)
        except PermissionError as error:  # a snapshot would pass over such a subfolder without a word
            if folder != str(self.path) and folder not in self._passed_over:
                self._passed_over.add(folder)
                self._tell(subfolder_passed_over(str(folder), str(error.strerror)))
            raise

    def _is_wanted(self, entry: os.DirEntry) -> bool:
        name = entry.name.lower()
        if is_clutter(entry.name) or name.endswith(TEMPORARY_ENDINGS):
            return False
        if entry.is_symlink() and not Path(entry.path).is_file():  # it leads nowhere, or maybe to the same files again
            return False
        if entry.is_dir():
            return True
        return fnmatch(name, self._pattern) and not (name.endswith(OWN_ENDINGS) or self._is_ignored(entry.path))
