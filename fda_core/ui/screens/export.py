"""The downloads of a calibration that run without FDA Core."""

from functools import partial
from pathlib import PurePath
from typing import Any

from fda_core._base.wording import Wording
from fda_core.calibration.intervals import percent
from fda_core.export.onnx_file import can_take_readings, onnx_bytes, why_no_onnx
from fda_core.export.workbook import why_no_workbook, workbook_bytes
from fda_core.ui.screens.calibration_choice import ChosenCalibration, why_withheld
from fda_core.ui.widgets.outputs import EXCEL_TYPE, downloads_marked, file_download
from fda_core.ui.widgets.text import literal

BINARY_TYPE = "application/octet-stream"


def offer_exports(chosen: ChosenCalibration, level: float) -> None:
    """Draw a button for each export. One that cannot be had is greyed out, and its tooltip says why."""
    calibration, stem = chosen.entry.calibration, PurePath(chosen.entry.name).stem

    def looks(key: str, meaning: str, obstacle: Wording | str | None) -> dict[str, Any]:
        reason = why_withheld(chosen) or (obstacle.worded_for("screen") if isinstance(obstacle, Wording) else obstacle)
        return {"key": key, "help": literal(reason or meaning), "disabled": bool(reason)}

    build, obstacle = partial(onnx_bytes, calibration, level), why_no_onnx(calibration)
    meaning = f"Runs in C#, JavaScript and others, with the check for outliers. Its level is {percent(level)}."
    with downloads_marked(is_current=chosen.is_current):
        file_download("Model as ONNX", build, f"{stem}.onnx", BINARY_TYPE, **looks("export_onnx", meaning, obstacle))
        if can_take_readings(calibration):
            of_readings = why_no_onnx(calibration, readings=True)
            options = looks("export_readings", "The same, for an instrument that has only these filters.", of_readings)
            file_download(
                "ONNX for readings", partial(build, readings=True), f"{stem}-readings.onnx", BINARY_TYPE, **options
            )
        if chosen.entry.numbers:
            options = looks("export_workbook", "Paste a spectrum, and read the result.", why_no_workbook(calibration))
            file_download(
                "Model in Excel", partial(workbook_bytes, calibration), f"{stem}-model.xlsx", EXCEL_TYPE, **options
            )
