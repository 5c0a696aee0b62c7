"""All that one visitor has: data, settings, jobs and results. Nothing here calls Streamlit."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from fda_core.ui.jobs import Job

Value = TypeVar("Value")


class Workspace:
    """It outlives page changes and reloads, and the tabs of one browser share it."""

    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        self.last_seen = time.monotonic()
        self.replaces_lost_one = False
        self._parts: dict[tuple[str, str], Any] = {}
        self._memos: dict[str, tuple[Hashable, Any]] = {}
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)

    def part(self, kind: type[Value], name: str = "") -> Value:
        """The visitor's own instance of `kind`, made on first use. This is where a screen keeps its state."""
        key = (kind.__qualname__, name)
        if key not in self._parts:
            self._parts[key] = kind()
        return self._parts[key]

    def put(self, part: object, name: str = "") -> None:
        self._parts[type(part).__qualname__, name] = part

    def memo(self, name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        """`compute()`, kept under `name` for as long as `key` stays the same."""
        with self._locks[name]:  # a rerun that overtakes a slow one waits for its result
            kept = self._memos.get(name)
            if kept is None or kept[0] != key:
                kept = self._memos[name] = key, compute()
            return kept[1]

    def start(self, name: str, job: Job) -> Job:
        """Queue the job in place of the last one of this name."""
        if earlier := self.jobs.get(name):
            earlier.cancel()
        self.jobs[name] = job
        job.submit()
        return job

    def forget_memos(self) -> None:
        self._memos.clear()

    def close(self) -> None:
        for job in list(self.jobs.values()):
            job.cancel()
