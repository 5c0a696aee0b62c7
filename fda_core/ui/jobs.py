"""Long work in background threads, in one queue for all visitors. Nothing here calls Streamlit."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable, Hashable
from time import monotonic
from typing import Any, Literal

from fda_core.errors import DataError
from fda_core.progress import Cancelled

State = Literal["queued", "running", "done", "cancelled", "failed"]
UNEXPECTED = "The run stopped on an unexpected error. Your data is still loaded; the details are in the server's log."


class Job:
    """One piece of work, ``work(job)``, which passes `job.report` to the library as its progress callback.

    Attributes
    ----------
    key : stands for all that the work depends on. A result whose key is not the current one is out of date.
    context : whatever is needed to show the result later, such as the analysis that it belongs to
    screen : the name of the screen that shows the result
    result : what `work` returned, or the latest that it gave to `publish`
    """

    def __init__(
        self, title: str, work: Callable[["Job"], Any], key: Hashable = None, context: Any = None, screen: str = ""
    ) -> None:
        self.title, self.key, self.context, self.screen = title, key, context, screen
        self.state: State = "queued"
        self.fraction, self.message, self.error = 0.0, "", ""
        self.result: Any = None
        self.updates = 0  # rises whenever a screen has something new to show
        self._work: Callable[[Job], Any] | None = work
        self._cancel, self._ended = threading.Event(), threading.Event()
        self._paced_from: tuple[float, float] | None = None

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def place(self) -> int:
        """In the queue: 1 for the next to start, and 0 for a job that is not waiting."""
        return QUEUE.place(self)

    @property
    def seconds_left(self) -> float | None:
        """At the pace so far, or None while that would be a guess."""
        if self._paced_from is None:
            return None
        elapsed, gained = monotonic() - self._paced_from[0], self.fraction - self._paced_from[1]
        return elapsed * (1 - self.fraction) / gained if elapsed > 1 and gained > 0.02 else None

    def report(self, fraction: float, message: str) -> None:
        if self._cancel.is_set():
            raise Cancelled
        self._paced_from = self._paced_from or (monotonic(), fraction)
        self.fraction, self.message = fraction, message

    def publish(self, result: Any) -> None:
        """Offer a result so far, which stays if the job is then cancelled."""
        self.result = result
        self.updates += 1

    def submit(self) -> None:
        QUEUE.submit(self)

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
            self.result = self._work(self) if self._work else None
        except Cancelled:
            self._end("cancelled")
        except DataError as error:
            self._end("failed", str(error))
        except Exception:
            logging.getLogger(__name__).exception("The job %r failed", self.title)
            self._end("failed", UNEXPECTED)
        else:
            self._end("done")

    def _end(self, state: State, error: str = "") -> None:
        self.error, self.state, self._work = error, state, None
        self.updates += 1
        self._ended.set()


class JobQueue:
    """First come, first served, with at most `workers` jobs at a time."""

    def __init__(self, workers: int) -> None:
        self._free = workers
        self._waiting: deque[Job] = deque()
        self._lock = threading.Lock()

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
            return None


# Jobs share the interpreter with the screens, so more than a few would make sliders lag on any machine.
QUEUE = JobQueue(workers=max(1, min(3, (os.cpu_count() or 1) // 2)))
