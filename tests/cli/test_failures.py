"""What the machine does to a command: closed pipes, a full disk, signals and killed workers."""

import errno
import io
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
import pytest

from benchmarks.browser import free_port
from fda_core import load_example
from tests.cli.running import status_of

COMPARE = ["compare", "meat.csv", "--target", "fat", "--output", "table.csv"]
QUICK = [*COMPARE, "--methods", "plsr", "--preprocess", "none"]
COMMAND = [sys.executable, "-m", "fda_core.cli"]
PATIENCE_SECONDS = 120
WITH_WORKERS = """
from fda_core.cli import main
from fda_core.comparison.workers import map_in_order
list(map_in_order(abs, [1, 2], 2, affordable=2))
main()
"""

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals or devices")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    meat = load_example("tecator")
    table = pd.DataFrame(meat.values, meat.samples.index, meat.wavelengths.round(3))
    meat.samples[["fat"]].join(table).to_csv("meat.csv")


def files():
    return sorted(path.name for path in Path().iterdir())


def broken_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    return os.fdopen(writing, "w")


def failing(error):
    def fail(*arguments, **keywords):
        raise error

    return fail


@pytest.mark.parametrize("more", [[], ["--json"]], ids=["table", "json"])
@pytest.mark.parametrize("stream", [broken_pipe, lambda: None], ids=["broken pipe", "closed"])
def test_files_are_written_though_nothing_can_be_printed(capsys, monkeypatch, stream, more):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream())
        assert status_of(*QUICK, *more) == 1
    assert capsys.readouterr().err.splitlines()[-1].startswith("Error: Standard output is closed")
    assert files() == ["meat.csv", "table.csv"]


@pytest.mark.parametrize("stream", [broken_pipe, lambda: None], ids=["broken pipe", "closed"])
def test_progress_that_nobody_reads_does_not_stop_the_work(capsys, monkeypatch, stream):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream())
        assert status_of(*QUICK, "--code", "again.py") == 0
    assert "plsr" in capsys.readouterr().out
    assert files() == ["again.py", "meat.csv", "table.csv"]


@pytest.mark.parametrize(
    ("where", "error", "cause"),
    [
        ("os.fsync", OSError(errno.ENOSPC, "No space left on device"), "the disk is full"),
        ("fda_core.Project.compare", OSError(errno.ENOSPC, "No space left on device"), "No space left"),
        ("fda_core.Project.compare", MemoryError(), "not enough memory"),
    ],
)
def test_a_lack_of_room_is_named_and_leaves_nothing(capsys, monkeypatch, where, error, cause):
    monkeypatch.setattr(where, failing(error))
    assert status_of(*QUICK) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert files() == ["meat.csv"]


def test_a_file_that_excel_holds_is_found_before_the_work(capsys, monkeypatch):
    Path("table.csv").write_text("open")
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", failing(PermissionError(errno.EACCES, "Permission denied")))  # as Windows answers
        assert status_of(*QUICK, "--overwrite") == 1
    assert capsys.readouterr().err.startswith("Error: table.csv is open in another program")


def test_a_file_that_is_only_being_read_is_found_before_the_work(capsys, monkeypatch):
    Path("table.csv").write_text("open")
    for name in "os.rename", "os.replace":  # Windows lets such a file be written to, but not be replaced
        monkeypatch.setattr(name, failing(PermissionError(errno.EACCES, "Access is denied")))
    assert status_of(*QUICK, "--overwrite") == 1
    assert capsys.readouterr().err.startswith("Error: table.csv is open in another program")


def test_a_file_that_is_opened_during_the_work_is_named_as_open(capsys, monkeypatch):
    monkeypatch.setattr("os.replace", failing(PermissionError(errno.EACCES, "Access is denied")))
    assert status_of(*QUICK, "--overwrite") == 1
    assert capsys.readouterr().err.splitlines()[-1].startswith("Error: table.csv is open in another program")


@pytest.mark.parametrize(("stream", "arguments"), [("stdout", ["meat.csv"]), ("stderr", ["Łódź.csv"])])
def test_redirected_output_is_utf8_whatever_the_code_page(monkeypatch, stream, arguments):
    pd.read_csv("meat.csv").rename(columns={"fat": "Łódź"}).to_csv("meat.csv", index=False)
    redirected = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, stream, redirected)
    status_of("inspect", *arguments)
    assert "Łódź" in redirected.buffer.getvalue().decode()


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_the_dashboard_and_its_workers_end_quietly(name):
    port, number = free_port(), signal.Signals[name]
    arguments = [sys.executable, "-c", WITH_WORKERS, "--no-browser", "--no-autosave", f"--port={port}"]
    heeding = partial(signal.signal, number, signal.SIG_DFL)  # a test run in the background ignores it
    with psutil.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, preexec_fn=heeding) as server:
        try:
            assert any(b"URL" in line for line in server.stdout)
            time.sleep(1)
            server.send_signal(number)
            said, _ = server.communicate(timeout=PATIENCE_SECONDS)
        finally:
            if server.poll() is None:
                server.kill()
    assert server.returncode in (0, 128 + number)
    assert b"Traceback" not in said and b"Warning" not in said and len(said.splitlines()) < 10


@pytest.fixture
def busy():
    """A long command, and its two workers."""
    arguments = [*COMMAND, *COMPARE, "--methods", "auto", "--folds", "50", "--jobs", "2"]
    with psutil.Popen(arguments, stderr=subprocess.PIPE, text=True) as command:
        deadline = time.monotonic() + PATIENCE_SECONDS
        workers = []
        while len(workers) < 2 and command.poll() is None and time.monotonic() < deadline:
            time.sleep(0.1)
            workers = [child for child in command.children() if "LokyProcess" in " ".join(child.cmdline())]
        time.sleep(0.5)  # the pool is still being set up
        yield command, workers
        for process in [command, *workers]:
            if process.is_running():
                process.kill()


@pytest.mark.slow
@posix_only
def test_the_workers_end_with_the_command(busy):
    command, workers = busy
    command.terminate()
    _, said = command.communicate(timeout=PATIENCE_SECONDS)
    assert command.returncode == 128 + signal.SIGTERM
    assert len(workers) == 2 and not any(worker.is_running() for worker in workers)
    assert "Traceback" not in said and "Warning" not in said


@pytest.mark.slow
@posix_only
def test_a_killed_worker_is_named(busy):
    command, workers = busy
    workers[0].kill()
    _, said = command.communicate(timeout=PATIENCE_SECONDS)
    assert said.splitlines()[-1].startswith("Error: A worker process was killed")
    assert "Traceback" not in said
    assert files() == ["meat.csv"]
