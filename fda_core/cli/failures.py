"""How a command ends when the machine fails it: with one line, and nothing left behind. Nothing heavy is imported."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TextIO

from fda_core._base.errors import DataError

STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]  # Windows lacks the second
SIGNAL_STATUS = 128  # plus the signal's number, as shells report it


def stand_in_for_closed_streams() -> None:
    """Python has no stream for one that was closed before it started. Printing results then fails as usual."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def keep_every_letter() -> None:
    """Write UTF-8 to a file or a pipe, where Windows would use an old code page. A terminal keeps its own."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


@contextmanager
def printing(stream: TextIO) -> Iterator[None]:
    """Progress and notes that nobody can read do not stop the work. Results that cannot be printed are an error."""
    try:
        yield
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python would fail on it again as it exits
        if stream is sys.stdout:
            raise DataError(
                f"Standard output is closed or full ({error.strerror}), so not all was printed. Any files that were "
                "asked for are written."
            ) from error


@contextmanager
def stopping_in_good_order() -> Iterator[None]:
    """Take a request to stop as Ctrl+C is taken, so that the workers end and no draft of a file stays."""

    received = []

    def stop(number: int, frame: FrameType | None) -> None:
        received.append(number)
        handler = signal.getsignal(signal.SIGTERM)
        if handler is stop or not callable(handler):
            raise SystemExit(SIGNAL_STATUS + received[0])
        handler(signal.SIGTERM, frame)  # the server's, which shuts it down and then passes the signal back

    is_main_thread = threading.current_thread() is threading.main_thread()  # no other may set a handler
    fatal = [each for each in STOP_SIGNALS if is_main_thread and signal.getsignal(each) == signal.SIG_DFL]
    for each in fatal:
        signal.signal(each, stop)
    try:
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


def cause_of(error: DataError | MemoryError | OSError) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory. Use fewer spectra or wavelengths, or fewer --jobs."
    if isinstance(error, OSError):
        where = f" for {error.filename}" if error.filename else ""
        return f"The system reports '{error.strerror or error}'{where}. Check the rights and the free space."
    return error.worded_for("command")


def printable(text: str) -> str:
    """Control characters from a user's file are spelled out, so that they cannot steer the terminal."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)
