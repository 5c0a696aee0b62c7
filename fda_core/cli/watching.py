"""The command that watches a folder."""

from contextlib import closing
from pathlib import Path

from fda_core.calibration.intervals import checked_level
from fda_core.cli import terminal
from fda_core.cli.files import read_options
from fda_core.cli.options import Layout
from fda_core.cli.prediction import with_limits
from fda_core.notes import Note
from fda_core.notes.phrases import counted
from fda_core.report.calibration import presenter_for
from fda_core.storage.calibration_file import load_calibration
from fda_core.watching.watcher import Watcher, row_maker


def watch(
    model: str,
    folder: Path,
    output: Path,
    layout: Layout,
    *,
    level: float,
    limits: list[str],
    average: bool,
    groups: str | None,
    pattern: str,
    settle: float,
    once: bool,
) -> None:
    calibration = load_calibration(model)
    if limits:
        calibration = with_limits(calibration, limits)
    maker = row_maker(calibration, Path(model), checked_level(level), average, read_options(layout), "command", groups)
    watcher = Watcher(maker, folder, output, model=Path(model), pattern=pattern, settle=settle, tell=_tell)
    with closing(watcher):
        terminal.note(presenter_for(calibration).changes())
        new_rows = watcher.run(once=once)
    terminal.say(f"Added {counted(new_rows, 'row')} to {output}", stderr=True)


def _tell(note: Note) -> None:
    terminal.say(note, stderr=True)
