"""What a calibration's file is called, and what screens and reports call the calibration."""

import re

from fda_core.calibration.base import SUFFIX, BaseCalibration
from fda_core.io.writing import file_stem

NAMED_TARGETS = 4  # more are counted
CORRECTED = "-corrected"
MOVED = "-moved"
ENDINGS = rf"(?:{CORRECTED}|{MOVED}|-\d{{1,3}})*"  # of the files of copies, and of those whose name was taken


def _about(subjects: list[str]) -> str:
    return ", ".join(subjects) if len(subjects) <= NAMED_TARGETS else f"{len(subjects)} targets"


def _subjects(calibration: BaseCalibration) -> list[str]:
    return [each.subject for each in calibration.by_target.values()]


def file_name_for(subjects: list[str], methods: set[str]) -> str:
    """Name a file for what a calibration is about, and for its method if all the targets have the same."""
    return (file_stem(_about(subjects), *(methods if len(methods) == 1 else ())) or "calibration") + SUFFIX


def file_name_of(calibration: BaseCalibration) -> str:
    """Name a calibration's file after its `name`, or else as in fat-plsr.fdacal."""
    if stem := file_stem(calibration.name):
        return stem + SUFFIX
    return file_name_for(_subjects(calibration), {record.method for record in calibration.records})


def _subjects_and_method(calibration: BaseCalibration) -> str:
    methods = {re.sub(r".*\((.+)\)$", r"\1", record.title) for record in calibration.records}  # abbreviated
    return " · ".join([_about(_subjects(calibration)), *(methods if len(methods) == 1 else ())])


def title_of(calibration: BaseCalibration, file_name: str) -> str:
    """Give what to call the calibration in a file, such as "fat · PLSR, corrected".

    A file that its owner called something else is known by that, so two files never look alike.
    """
    usual = file_name_of(calibration).removesuffix(SUFFIX)
    found = re.fullmatch(f"{re.escape(usual)}({ENDINGS}){re.escape(SUFFIX)}", file_name)
    if found is None:
        return f"{calibration.name} ({file_name})" if calibration.name else file_name
    endings = [f"no. {word}" if word.isdigit() else word for word in found[1].split("-")[1:]]
    return ", ".join([calibration.name or _subjects_and_method(calibration), *endings])
