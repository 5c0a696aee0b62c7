"""Running a reader in another process, so that no file can crash this one, fill its memory or hang it.

The worker is a second Python that is started on first use and kept for the next file. Files and results travel
through pipes, never over the disk. Limits that the system enforces differ between Linux, macOS and Windows, so a
thread watches the worker instead, and kills it when it takes too much.
"""

import atexit
import ctypes
import importlib
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import psutil

from fda_core._base.errors import DataError
from fda_core._base.orphans import end_with
from fda_core.io import limits

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# With two, one slow file does not hold up every visitor of a dashboard, and their memory together stays bounded.
MAX_WORKERS = 2
# A process fills a few gigabytes a second at most, so it passes its limit by some tens of megabytes.
WATCH_SECONDS = 0.01
# The system's own limit is this much later than ours, which has the better message.
SPARE_SECONDS = 5
# Freed memory is not always given back to the system, so a worker that has grown by this much is replaced.
MAX_GROWTH_BYTES = 250_000_000
# The rest of the free memory is left to the process that waits for the result.
SHARE_OF_FREE_MEMORY = 0.75
NO_CRASH_REPORT = 0x0002  # SEM_NOGPFAULTERRORBOX of Windows

CRASHED = "The file is damaged: its reader crashed on it. Copy or export it again, as CSV if this persists."
TOO_SLOW = "Reading it takes far longer than a file of its size should. Export it again, as CSV if this persists."
TOO_LARGE = (
    "Reading it takes more memory than is free, or than a file of its size should. Export the spectra alone into a "
    "new file, as CSV if this persists."
)
NOT_STARTED = "The process that reads this format could not be started. Free some memory, or give the data as CSV."


class Worker:
    """A process that imports `module`, and then runs one call at a time."""

    def __init__(self, module: str) -> None:
        self.owner = os.getpid()
        self.reason_for_killing = ""
        package_folder = str(Path(__file__).parents[2])
        search_path = os.pathsep.join(str(Path(folder).absolute()) for folder in [*sys.path, package_folder])
        # Unlike multiprocessing, this neither runs the user's script again nor forks a process that has threads.
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({self.owner}, {module!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": search_path, "OPENBLAS_NUM_THREADS": "1"},
        )
        assert self.child.stdin and self.child.stdout
        self.requests = self.child.stdin
        self.replies = self.child.stdout
        # In a virtual environment on Windows, the child is only a launcher, so the worker tells its own id.
        self.process = psutil.Process(pickle.load(self.replies))
        self.bytes_at_start = self.process.memory_info().rss

    def call(self, request: tuple, file_bytes: int) -> tuple[Any, Exception | None]:
        """The result of the call, or the error that it raised. Raises `DataError` if the worker dies of it."""
        done = threading.Event()
        free_bytes = SHARE_OF_FREE_MEMORY * psutil.virtual_memory().available
        most_bytes = self.process.memory_info().rss + min(limits.reading_bytes(file_bytes), free_bytes)
        most_seconds = self._processor_seconds() + limits.reading_seconds(file_bytes)
        watcher = threading.Thread(target=self._watch, args=(done, most_bytes, most_seconds), daemon=True)
        watcher.start()
        try:
            pickle.dump((limits.reading_seconds(file_bytes), *request), self.requests, pickle.HIGHEST_PROTOCOL)
            self.requests.flush()
            return pickle.load(self.replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise DataError(self.reason_for_killing or CRASHED) from None
        finally:
            done.set()
            watcher.join()

    def _watch(self, done: threading.Event, most_bytes: float, most_seconds: float) -> None:
        with suppress(psutil.Error):  # it has crashed
            while not self.reason_for_killing:
                if done.wait(WATCH_SECONDS):
                    return
                if self.process.memory_info().rss > most_bytes:
                    self.reason_for_killing = TOO_LARGE
                elif self._processor_seconds() > most_seconds:
                    self.reason_for_killing = TOO_SLOW
            self.process.kill()

    def _processor_seconds(self) -> float:
        """Return the worker's processor time, not clock time, so that a busy computer refuses no good file."""
        times = self.process.cpu_times()
        return times.user + times.system

    @property
    def is_reusable(self) -> bool:
        if self.reason_for_killing or self.child.poll() is not None:
            return False
        return self.process.memory_info().rss < self.bytes_at_start + MAX_GROWTH_BYTES

    def stop(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()
        with suppress(OSError):  # a part of a request may be left unsent
            self.requests.close()
        self.replies.close()
        self.child.wait()


_idle_workers: list[Worker] = []
_idle_lock = threading.Lock()
_turns = threading.Semaphore(MAX_WORKERS)


def guarded(
    reader: Callable[Concatenate[bytes, Arguments], Result],
) -> Callable[Concatenate[bytes, Arguments], Result]:
    """Wrap a reader to run in a worker, with memory and time in proportion to the bytes that it is given."""

    def read_in_worker(content: bytes, /, *args: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with _turns:
            worker = _take_worker(reader.__module__)
            try:
                result, error = worker.call((reader, (content, *args), keywords), file_bytes=len(content))
            except BaseException:
                worker.stop()
                raise
            _put_back(worker)
        if error is not None:
            raise error
        return result

    return read_in_worker


def _take_worker(module: str) -> Worker:
    with _idle_lock:
        while _idle_workers:
            worker = _idle_workers.pop()
            if worker.owner != os.getpid():  # inherited by a fork, and still its parent's
                continue
            if worker.is_reusable:
                return worker
            worker.stop()
    try:
        return Worker(module)
    except (EOFError, OSError, pickle.UnpicklingError, psutil.Error) as error:
        raise DataError(NOT_STARTED) from error


def _put_back(worker: Worker) -> None:
    if worker.is_reusable:
        with _idle_lock:
            _idle_workers.append(worker)
    else:
        worker.stop()


@atexit.register
def _stop_idle_workers() -> None:
    for worker in _idle_workers:
        if worker.owner == os.getpid():
            worker.stop()


def serve(parent_id: int, module: str) -> None:
    """The life of a worker: answer calls until the process that started it is gone."""
    end_with(parent_id)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for that process to handle
    # A crash report would put the user's file on the disk, and on Windows may wait for a click.
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetErrorMode(NO_CRASH_REPORT)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not pass for a reply
    importlib.import_module(module)  # the libraries' size differs between systems, and must not count against a file
    pickle.dump(os.getpid(), replies)
    replies.flush()
    with suppress(EOFError):
        while True:
            pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()


def _limit_processor_time(seconds: float) -> None:
    """A library that is stuck holds up every thread, so if the parent is gone, only the system can end it."""
    if sys.platform != "win32":
        import resource

        _, highest = resource.getrlimit(resource.RLIMIT_CPU)
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(time.process_time() + seconds) + SPARE_SECONDS, highest))


def _answer(
    seconds: float, reader: Callable[..., object], args: tuple, keywords: dict
) -> tuple[object, Exception | None]:
    _limit_processor_time(seconds)
    try:
        return reader(*args, **keywords), None
    except DataError as error:
        return None, error
    except MemoryError:
        return None, DataError(TOO_LARGE)
    except BaseException as error:  # a panic in a Rust library is no Exception, and cannot be pickled
        return None, ValueError(repr(error))
