"""The command that writes a calibration for other programs."""

from fda_core.cli import terminal
from fda_core.cli.files import Outputs
from fda_core.export.formats import export_bytes
from fda_core.storage.calibration_file import load_calibration


def export(model: str, outputs: Outputs, level: float | None, readings: bool) -> None:
    outputs.require_writable([model])
    assert outputs.main
    content, notes = export_bytes(load_calibration(model), outputs.main, level, readings=readings)
    outputs.write(outputs.main, content)
    terminal.note(notes)
