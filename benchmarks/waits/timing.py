"""Processor time, which other work on the machine disturbs less than it does the clock."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.waits.case import Case
from benchmarks.waits.features import FEATURES, Work
from fda_core.cli.commands import NOT_PASSED
from fda_core.preprocessing.baselines import kept_baseline

REPEATS = 3
LONG = 0.5  # seconds; work that has taken so long is not repeated


def seconds(prepare: Callable[[Case], Work], case: Case) -> float:
    """The least of a few runs, each prepared afresh."""
    taken: list[float] = []
    while len(taken) < REPEATS and sum(taken) < LONG:
        work = prepare(case)
        kept_baseline.cache_clear()
        start = time.process_time()
        work()
        taken.append(time.process_time() - start)
    return min(taken)


def command_seconds(arguments: list[object]) -> float:
    """From the start of Python to its end."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = spent()
    command = [sys.executable, "-m", "fda_core.cli", *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    if ended.returncode not in (0, NOT_PASSED):
        raise RuntimeError(ended.stderr)
    return spent() - start


def warm_up(names: Iterable[str], folder: Path, method: str) -> None:
    """Import and compile on a tiny input, so that the first feature does not pay for the rest."""
    case = Case.simulated(48, 40, folder, method)
    for name in names:
        FEATURES[name].python(case)()


def written(taken: float) -> str:
    """Two significant digits, and no exponent."""
    return f"{float(f'{taken:.2g}'):,g}"


def tell(*words: object) -> None:
    print(*words, file=sys.stderr, flush=True)
