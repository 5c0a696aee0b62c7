"""What the server does once: read the calibration that it was started with, and compile the fast routines."""

import sys
import threading
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

from fda_core._base.progress import reporting
from fda_core.calibration.base import BaseCalibration
from fda_core.comparison.study import Study
from fda_core.datasets import simulate
from fda_core.methods import METHODS
from fda_core.storage.calibration_file import load_calibration
from fda_core.ui.server.jobs import QUEUE

LONGEST_PAUSE = 10.0  # seconds at a time, in case the run needs a lock that the warm-up holds


@dataclass
class StartingFile:
    name: str = ""
    calibration: BaseCalibration | None = None
    given_to: WeakSet[Any] = field(default_factory=WeakSet)  # workspaces; each gets it once, and may then put it aside

    def read(self, path: Path) -> None:
        self.calibration = load_calibration(path)
        self.name = path.name


STARTING_FILE = StartingFile()


def _give_way(fraction: float, message: str) -> None:
    """Pause while a visitor's run is under way, since compiling would halve its speed."""
    QUEUE.wait_until_idle(LONGEST_PAUSE)


def _fit_every_method() -> None:
    study = Study(simulate(24, 30, replicates=2).spectra, "target", groups="group", split="none")
    with reporting(_give_way):
        study.training.treated([]).spline_search()  # the Basis screen needs this first
        for name in METHODS:
            study.fit(name, "none")


@cache
def warm_up() -> None:
    """Compile the methods in the background, once a process, after a pause that lets the first screen be drawn."""
    sys.setswitchinterval(0.001)  # a screen waits this long, again and again, for a busy job to give way
    timer = threading.Timer(1.5, _fit_every_method)
    timer.daemon = True
    timer.start()
