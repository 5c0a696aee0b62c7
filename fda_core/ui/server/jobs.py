"""Long work in background threads, in one queue for all visitors. Nothing here calls Streamlit."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from fda_core._base.errors import DataError
from fda_core._base.progress import Cancelled, Pace

State = Literal["queued", "running", "done", "cancelled", "failed"]
UNEXPECTED = "The run stopped on an unexpected error. Your data is still loaded; the details are in the server's log."
OUT_OF_MEMORY = "There is not enough memory for this. Your data is still loaded. Crop the spectra, or use fewer."


@dataclass(frozen=True)
class Address:
    """A screen, with the recipe's choices, the URL's parameters and the target in view under which it shows a job."""

    screen: str
    choices: Mapping[str, Any] = field(default_factory=dict)
    parameters: Mapping[str, str] = field(default_factory=dict)
    target: str | None = None


class Job:
    """One piece of work, ``work(job)``, which passes `job.report` to the library as its progress callback.

    Attributes
    ----------
    key : stands for all that the work depends on
    address : where the dashboard shows it
    updates : rises whenever a screen has something new to show
    """

    def __init__(
        self, title: str, work: Callable[["Job"], object], key: Hashable = None, address: Address | None = None
    ) -> None:
        self.title = title
        self.key = key
        self.address = address or Address("")
        self.state: State = "queued"
        self.fraction = 0.0
        self.message = ""
        self.error = ""
        self.updates = 0
        self.pace = Pace()
        self._work: Callable[[Job], object] | None = work
        self._cancel = threading.Event()
        self._ended = threading.Event()

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def place(self) -> int:
        """The job's place in the queue: 1 for the next to start, and 0 for a job that is not waiting."""
        return QUEUE.place(self)

    def report(self, fraction: float, message: str) -> None:
        if self._cancel.is_set():
            raise Cancelled
        self.pace.note(fraction)
        self.fraction = fraction
        self.message = message

    def announce(self) -> None:
        """Have the screen drawn again, since part of the result is ready."""
        self.updates += 1

    def start(self, jobs: dict[str, "Job"], name: str) -> "Job":
        """Queue the job, and put it among `jobs` in place of the last one of this name."""
        if earlier := jobs.get(name):
            earlier.cancel()
        jobs[name] = self
        QUEUE.submit(self)
        return self

    def cancel(self) -> None:
        self._cancel.set()
        if QUEUE.withdraw(self):
            self._end("cancelled")

    def wait(self, timeout: float | None = None) -> bool:
        return self._ended.wait(timeout)

    def run(self) -> None:
        self.state = "running"
        try:
            self.report(0.0, "")
            if self._work:
                self._work(self)
        except Cancelled:
            self._end("cancelled")
        except DataError as error:
            self._end("failed", error.worded_for("screen"))
        except MemoryError:
            self._end("failed", OUT_OF_MEMORY)
        except Exception:
            logging.getLogger(__name__).exception("The job %r failed", self.title)
            self._end("failed", UNEXPECTED)
        else:
            self._end("done")

    def _end(self, state: State, error: str = "") -> None:
        self.error = error
        self.state = state
        self._work = None
        self.updates += 1
        self._ended.set()


class JobQueue:
    """First come, first served, with at most `workers` jobs at a time."""

    def __init__(self, workers: int) -> None:
        self._workers = self._free = workers
        self._waiting: deque[Job] = deque()
        self._lock = threading.Condition()

    def wait_until_idle(self, timeout: float | None = None) -> None:
        with self._lock:
            self._lock.wait_for(lambda: self._free == self._workers, timeout)

    def submit(self, job: Job) -> None:
        with self._lock:
            self._waiting.append(job)
            if self._free:
                self._free -= 1
                # A daemon, unlike a pool's thread, does not keep the server from stopping.
                threading.Thread(target=self._serve, name="fda-core job", daemon=True).start()

    def place(self, job: Job) -> int:
        with self._lock:
            return self._waiting.index(job) + 1 if job in self._waiting else 0

    def withdraw(self, job: Job) -> bool:
        with self._lock:
            if waiting := job in self._waiting:
                self._waiting.remove(job)
            return waiting

    def _serve(self) -> None:
        while job := self._next():
            job.run()

    def _next(self) -> Job | None:
        with self._lock:
            if self._waiting:
                return self._waiting.popleft()
            self._free += 1
            self._lock.notify_all()
            return None


# Jobs share the interpreter with the screens, so more than a few would make sliders lag on any machine.
QUEUE = JobQueue(workers=max(1, min(3, (os.cpu_count() or 1) // 2)))
