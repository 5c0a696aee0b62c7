"""The calibration file: writing one, and opening any of its versions."""

import msgspec
import numpy as np

from fda_core._base.scaling import rms
from fda_core.calibration.base import BaseCalibration
from fda_core.io import NamedBytes
from fda_core.io.writing import Location
from fda_core.storage.archive import Contents, opened, pack
from fda_core.storage.calibrations import calibration_from_stored, calibration_to_stored
from fda_core.storage.file_kinds import CALIBRATION_FILE
from fda_core.storage.plain import copy_as
from fda_core.storage.schemas import calibration_v1, calibration_v2, calibration_v3
from fda_core.storage.schemas.arrays import ArrayWriter
from fda_core.storage.schemas.calibration_v3 import Document
from fda_core.storage.schemas.parts import number_from_stored, number_to_stored
from fda_core.storage.step_upgrades import with_present_steps


def to_version_3(stored: calibration_v2.AnyCalibration) -> calibration_v3.AnyCalibration:
    """Upgrade one stored calibration of version 2, from its own file or from a project's. Its arrays stay."""
    stored = with_present_steps(stored, spare_counts=False)
    if isinstance(stored, tuple):
        return tuple(map(_number_to_version_3, stored))
    if isinstance(stored, calibration_v2.Calibration):
        return _number_to_version_3(stored)
    record = copy_as(calibration_v3.Record, stored.record, is_blurred=False, batches=None)
    if isinstance(stored, calibration_v2.Classes):
        return copy_as(calibration_v3.Classes, stored, name="", record=record)
    return copy_as(calibration_v3.Identity, stored, name="", record=record, stretches=0)


def _number_to_version_3(stored: calibration_v2.Calibration) -> calibration_v3.Calibration:
    transfer = None
    if old := stored.transfer:
        misses = np.array([number_from_stored(each.before) - number_from_stored(each.source) for each in old.standards])
        transfer = copy_as(
            calibration_v3.Transfer, old, error_before=number_to_stored(rms(misses)), holds_standards=True
        )
    record = copy_as(calibration_v3.Record, stored.record, is_blurred=False, batches=None)
    return copy_as(calibration_v3.Calibration, stored, name="", record=record, transfer=transfer)


def upgrade(contents: Contents) -> Document:
    """The file's document in the current version. Each step checks one version's schema and gives the next."""
    body = contents.body
    if contents.version < 2:
        body = calibration_v1.to_version_2(msgspec.convert(body, calibration_v1.Document), contents.arrays)
    if contents.version < 3:
        return Document(to_version_3(msgspec.convert(body, calibration_v2.Document).calibration))
    return msgspec.convert(body, Document)


def calibration_bytes(calibration: BaseCalibration) -> bytes:
    """The content of the calibration's file, once it is known to open again."""
    arrays = ArrayWriter()
    content = pack(CALIBRATION_FILE, Document(calibration_to_stored(calibration, arrays)), arrays)
    load_calibration(NamedBytes("The calibration", content))
    return content


def load_calibration(source: Location | NamedBytes) -> BaseCalibration:
    """Open a calibration that this or any earlier release saved. Nothing in the file is run.

    Parameters
    ----------
    source : path or NamedBytes
        The ``.fdacal`` file.

    Returns
    -------
    BaseCalibration
        Whichever kind was saved: `Calibration`, `Calibrations`, `ClassCalibration` or `Identity`.

    Raises
    ------
    DataError
        If the file is damaged, too large, of another kind, or from a newer release.

    Examples
    --------
    >>> from fda_core import calibrate, load_calibration, load_example
    >>> path = calibrate(load_example("tecator")[:60], "fat", "plsr", "snv").save("fat.fdacal")
    >>> load_calibration(path).target
    'fat'
    """
    with opened(CALIBRATION_FILE, source) as contents:
        return calibration_from_stored(upgrade(contents).calibration, contents.arrays)
