"""Writing the export that a file's name asks for."""

from pathlib import Path

from fda_core._base.errors import DataError
from fda_core.calibration.base import BaseCalibration
from fda_core.export.onnx_file import USUAL_LEVEL, onnx_bytes
from fda_core.export.workbook import workbook_bytes
from fda_core.io.writing import Location
from fda_core.notes.note import Note, as_note

ONNX = ".onnx"
WORKBOOK = ".xlsx"


def export_bytes(
    calibration: BaseCalibration, path: Location, level: float | None = None, *, readings: bool = False
) -> tuple[bytes, list[Note]]:
    """Give the content of the file of this name, and what its user should be told."""
    suffix = Path(path).suffix.lower()
    if suffix == ONNX:
        level = USUAL_LEVEL if level is None else level
        content = onnx_bytes(calibration, level, readings=readings)
        notes = [note for each in calibration.by_target.values() for note in each.level_notes(level)]
        return content, list(dict.fromkeys([*notes, *map(as_note, calibration.leaks)]))
    if suffix != WORKBOOK:
        raise DataError(f"{Path(path).name} names no kind of export. End it in {ONNX}, or in {WORKBOOK} for Excel.")
    if level is not None or readings:
        raise DataError("A workbook has no intervals, and takes whole spectra. Leave out the level and the readings.")
    return workbook_bytes(calibration), list(map(as_note, calibration.leaks))
