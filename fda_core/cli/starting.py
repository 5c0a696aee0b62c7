"""Starting sooner, which matters where a command has little to compute."""

import atexit
import copy
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

import typer

BLAS_THREADS = "OPENBLAS_NUM_THREADS"
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000  # more than the imports make


def narrowed(app: typer.Typer, arguments: list[str]) -> typer.Typer:
    """Keep only the command that the arguments begin with, if any. Typer would build all of them to run one."""
    narrow = copy.copy(app)
    narrow.registered_commands = [
        each
        for each in app.registered_commands
        if each.callback and [each.name or each.callback.__name__] == arguments[:1]
    ]
    return narrow if narrow.registered_commands else app


def end_quickly() -> None:
    """Keep Python from searching all that was imported for garbage as it exits."""
    atexit.register(gc.freeze)


@contextmanager
def starting_quickly() -> Iterator[None]:
    """Start no BLAS threads, and seldom search for garbage. Enter this before NumPy is imported.

    As they load, NumPy and SciPy each start a busy thread for every core, although a prediction uses only one.
    """
    threads, thresholds = os.environ.get(BLAS_THREADS), gc.get_threshold()
    os.environ[BLAS_THREADS] = "1"
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        if threads is None:
            del os.environ[BLAS_THREADS]
        else:
            os.environ[BLAS_THREADS] = threads
