"""Other processes that share the fits, through joblib: when they are worth using, and waiting for them."""

import importlib
import math
import multiprocessing
import os
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from time import monotonic, perf_counter
from typing import Any, TypeVar

import joblib
import psutil
from joblib.externals.loky.backend.process import LokyProcess
from joblib.externals.loky.process_executor import TerminatedWorkerError

from fda_core._base.errors import DataError
from fda_core._base.orphans import end_with
from fda_core._base.progress import checkpoint

Item = TypeVar("Item")
Value = TypeVar("Value")

AS_NEEDED = 0  # as `n_jobs`: all cores, once the work has proved long enough to repay starting the processes
SECONDS_BEFORE_STARTING = 1.0  # of work in this process
IDLE_SECONDS = 290  # joblib ends a worker that has had nothing to do for five minutes
POLL_SECONDS = 0.1  # between two chances to cancel
LOW_PRIORITY = psutil.BELOW_NORMAL_PRIORITY_CLASS if psutil.WINDOWS else 10
WORKER_BYTES = 400_000_000  # the libraries
COPIES_IN_A_FIT = 8  # of the spectra, at the peak
MEMORY_SHARE = 0.5  # of what is free


def _give_way() -> None:
    """Put the workers behind this process, which draws the screens, and which fits alone while they start."""
    for child in multiprocessing.active_children():
        if isinstance(child, LokyProcess):
            with suppress(psutil.Error):  # it has ended, or is lower already
                psutil.Process(child.pid).nice(LOW_PRIORITY)


class _Batch:
    """Work that is under way in the workers. A thread collects the results, so that nobody is stuck waiting."""

    def __init__(self, work: Callable[[Item], Any], items: Sequence[Item], count: int) -> None:
        # joblib replaces a worker that has grown, as any does on large spectra, and warns of it.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", UserWarning)
        # Without `max_nbytes`, joblib would write the user's spectra to temporary files.
        self._parallel = joblib.Parallel(
            count, return_as="generator", max_nbytes=None, batch_size=1, initializer=end_with, initargs=(os.getpid(),)
        )
        self._results = self._parallel(joblib.delayed(work)(item) for item in items)
        self._executor = getattr(self._parallel._backend, "_workers", None)  # joblib's other backends have none
        self._has_lost_a_worker = False
        self.count = count
        self._arrivals: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()
        self.succeeded_at = -math.inf
        self.collector = threading.Thread(target=self._collect, daemon=True)
        self.collector.start()

    def _collect(self) -> None:
        try:
            for result in self._results:
                self._arrivals.put((result, None))
            self.succeeded_at = monotonic()
        except BaseException as error:
            self._arrivals.put((None, error))

    def _end_if_a_worker_died(self) -> None:
        """End the others too, and close the pipe that they all answer through.

        joblib notices a death only between two results. It would wait for ever for the rest of one that was half
        sent, and it offers no public way to tell it.
        """
        processes = list((getattr(self._executor, "_processes", None) or {}).values())
        if not self._has_lost_a_worker and any(process.exitcode for process in processes):
            self._has_lost_a_worker = True
            for process in processes:
                if process.exitcode is None:
                    with suppress(psutil.Error):
                        psutil.Process(process.pid).kill()
            if answers := getattr(self._executor, "_result_queue", None):
                with suppress(OSError):  # joblib has noticed after all
                    answers._writer.close()

    def wait(self) -> None:
        while self.collector.is_alive():
            self._end_if_a_worker_died()
            self.collector.join(POLL_SECONDS)

    def next_result(self) -> Any:
        while True:
            checkpoint()
            try:
                result, error = self._arrivals.get(timeout=POLL_SECONDS)
            except Empty:
                self._end_if_a_worker_died()
                continue
            if isinstance(error, TerminatedWorkerError) or (error and self._has_lost_a_worker):
                raise DataError(
                    "A worker process was killed, which the system does when memory runs out. Close other programs, "
                    "or use fewer processes."
                ) from error
            if error:
                raise error
            return result

    def stop(self) -> None:
        """End the workers in the middle of their work, as joblib does once its time is up. Later work gets new ones."""
        self._parallel.timeout = 0
        self.wait()


@dataclass
class _Pool:
    """What is known about joblib's processes, which serve the whole program."""

    # Cancelling ends them all, so one run has them at a time.
    in_use: threading.Lock = field(default_factory=threading.Lock)
    seconds_alone: float = 0.0  # of work that had to do without them
    latest: _Batch | None = None

    @property
    def is_busy(self) -> bool:
        return self.latest is not None and self.latest.collector.is_alive()

    @property
    def ready_workers(self) -> int:
        return self.latest.count if self.latest and monotonic() < self.latest.succeeded_at + IDLE_SECONDS else 0

    def start_if_due(self, count: int) -> None:
        """Have the workers import the library, and do not wait for them."""
        if self.seconds_alone > SECONDS_BEFORE_STARTING and not self.is_busy:
            self.seconds_alone = 0.0
            self.latest = _Batch(_import_library, range(count), count)
            _give_way()

    def results(self, work: Callable[[Item], Value], items: Sequence[Item], count: int) -> Iterator[Value]:
        batch = self.latest = _Batch(work, items, count)
        try:
            for _ in items:
                yield batch.next_result()
            batch.wait()
        finally:
            batch.stop()


_pool = _Pool()


def _import_library(_: int) -> None:
    importlib.import_module("fda_core.comparison.compare")


def stop_workers() -> None:
    """End whatever the workers are doing, which Python would otherwise wait for before it exits."""
    if _pool.latest:
        _pool.latest.stop()


def affordable_workers(most: int, spectra_bytes: int) -> int:
    """One for each core, up to `most`, as far as the free memory allows."""
    each = WORKER_BYTES + COPIES_IN_A_FIT * spectra_bytes
    by_memory = int(MEMORY_SHARE * psutil.virtual_memory().available / each)
    return max(1, min(joblib.cpu_count(), most, by_memory))


def map_in_order(
    work: Callable[[Item], Value], items: Sequence[Item], n_jobs: int, affordable: int
) -> Generator[Value, None, None]:
    """Yield ``work(item)`` for each item in order, from `n_jobs` processes. Close the generator if not used up.

    `AS_NEEDED` takes the `affordable` number. This process then works alone until the others are ready, so a short
    run never waits for them to start.
    """
    is_optional = n_jobs == AS_NEEDED
    count = (_pool.ready_workers or affordable) if is_optional else n_jobs  # another count would start them anew
    for position, item in enumerate(items):
        if count != 1 and _pool.in_use.acquire(blocking=False):
            try:
                if not is_optional or _pool.ready_workers:
                    yield from _pool.results(work, items[position:], count)
                    return
                _pool.start_if_due(count)
            finally:
                _pool.in_use.release()
        start = perf_counter()  # on Windows, `monotonic` moves in steps of 16 ms, and misses short work
        result = work(item)
        _pool.seconds_alone += perf_counter() - start
        yield result
