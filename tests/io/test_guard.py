"""Readers that crash, hang or fill the memory."""

import importlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from fda_core import DataError
from fda_core.io import guard, limits
from fda_core.io.guard import guarded

# The worker cannot import a test, so it is given expressions to evaluate.
evaluate = guarded(eval)
OWN_ID = b"__import__('os').getpid()"


def test_one_worker_reads_many_files():
    workers = {evaluate(OWN_ID) for _ in range(20)}
    assert len(workers) == 1
    assert os.getpid() not in workers


@pytest.mark.slow
def test_a_crash_is_a_data_error_and_the_next_file_is_read():
    with pytest.raises(DataError, match="crashed"):
        evaluate(b"__import__('os').abort()")
    assert evaluate(b"print('noise', flush=True) or 2") == 2


@pytest.mark.slow
def test_memory_is_capped():
    worker = evaluate(OWN_ID)
    with pytest.raises(DataError, match="memory"):
        evaluate(b"len([b'x' * 10_000_000 * (number > 0) for number in range(100)])")
    assert not psutil.pid_exists(worker)


@pytest.mark.slow
def test_large_libraries_count_neither_against_a_file_nor_against_keeping_the_worker(tmp_path, monkeypatch):
    (tmp_path / "large_reader.py").write_text(
        "import os, sys\n"
        "ballast = b'x' * 500_000_000 if 'pytest' not in sys.modules else None\n"
        "def read(content): return os.getpid()\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(guard, "_idle_workers", [])
    read = guarded(importlib.import_module("large_reader").read)
    assert read(b"") == read(b"")
    guard._stop_idle_workers()


@pytest.mark.slow
def test_a_worker_that_has_grown_is_replaced():
    keep_150_megabytes = b"globals().setdefault('kept', []).append(b'x' * 150_000_000) or " + OWN_ID
    assert len({evaluate(keep_150_megabytes) for _ in range(3)}) == 2


@pytest.mark.slow
def test_time_is_capped(monkeypatch):
    monkeypatch.setattr(limits, "READING_BASE_SECONDS", 0.1)
    with pytest.raises(DataError, match="longer"):
        evaluate(b"sum(range(10**12))")


@pytest.mark.slow
def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(evaluate, [b"%d" % number for number in range(40)])) == list(range(40))


@pytest.mark.slow
@pytest.mark.parametrize("reader", ["opus", "omnic"])
def test_the_worker_for_an_instruments_file_starts_without_pandas(reader):
    script = f"import sys, fda_core.io.guard, fda_core.io.formats.{reader}; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in imported and not {"pandas", "pyarrow", "scipy"}.intersection(imported)
