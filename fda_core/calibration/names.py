"""What a calibration's file is called, and what screens and reports call the calibration."""

import re
from pathlib import PurePath

from fda_core.calibration.base import SUFFIX, BaseCalibration
from fda_core.calibration.several import numbers_in
from fda_core.io.writing import file_stem

NAMED_TARGETS = 4  # more are counted
NUMBER = r"\d{1,3}"  # ends a file's name that was taken


def _about(subjects: list[str]) -> str:
    return ", ".join(subjects) if len(subjects) <= NAMED_TARGETS else f"{len(subjects)} targets"


def _subjects(calibration: BaseCalibration) -> list[str]:
    return [each.subject for each in calibration.by_target.values()]


def file_name_for(subjects: list[str], methods: set[str]) -> str:
    """Name a file for what a calibration is about, and for its method if all the targets have the same."""
    return (file_stem(_about(subjects), *(methods if len(methods) == 1 else ())) or "calibration") + SUFFIX


def _changes(calibration: BaseCalibration) -> list[str]:
    """Say what was done to a calibration since it was fitted. The names of its copies' files end in these words."""
    numbers = numbers_in(calibration).values()
    done = {"moved": any(each.transfer for each in numbers), "corrected": any(each.correction for each in numbers)}
    return [word for word, is_done in done.items() if is_done]


def _endings(calibration: BaseCalibration) -> str:
    """Give a pattern for all that may be added to the name of this calibration's file."""
    return f"(?:-(?:{'|'.join([NUMBER, *_changes(calibration)])}))*"


def _usual_stem(calibration: BaseCalibration) -> str:
    unnamed = file_name_for(_subjects(calibration), {record.method for record in calibration.records})
    return file_stem(calibration.name) or unnamed.removesuffix(SUFFIX)


def _without_ending(calibration: BaseCalibration, stem: str, word: str) -> str:
    """Take an ending such as -corrected-2 off a file's stem, if it is true of the calibration."""
    found = re.fullmatch(f"(.*)-{word}(?:-{NUMBER})?({_endings(calibration)})", stem)
    return found[1] + found[2] if found and word in _changes(calibration) else stem


def file_name_of(calibration: BaseCalibration) -> str:
    """Name a calibration's file after its `name`, or else as in fat-plsr.fdacal or fat-plsr-corrected.fdacal."""
    return "-".join([_usual_stem(calibration), *_changes(calibration)]) + SUFFIX


def file_name_of_copy(original: BaseCalibration, file_name: str, copy: BaseCalibration, change: str) -> str:
    """Name a copy's file after the original's. It ends in `change`, "moved" or "corrected", unless that was undone."""
    stem = _without_ending(original, PurePath(file_name).stem, change)
    return f"{stem}-{change}{SUFFIX}" if change in _changes(copy) else stem + SUFFIX


def _subjects_and_method(calibration: BaseCalibration) -> str:
    methods = {re.sub(r".*\((.+)\)$", r"\1", record.title) for record in calibration.records}  # abbreviated
    return " · ".join([_about(_subjects(calibration)), *(methods if len(methods) == 1 else ())])


def title_of(calibration: BaseCalibration, file_name: str) -> str:
    """Give what to call the calibration in a file, such as "fat · PLSR, corrected".

    A file that its owner called something else is known by that. Whatever it is called, the title says whether the
    calibration is moved or corrected.
    """
    pattern = f"{re.escape(_usual_stem(calibration))}({_endings(calibration)}){re.escape(SUFFIX)}"
    if found := re.fullmatch(pattern, file_name):
        called = calibration.name or _subjects_and_method(calibration)
        endings = [f"no. {word}" if word.isdigit() else word for word in found[1].split("-")[1:]]
        unsaid = [word for word in _changes(calibration) if word not in endings]
        return ", ".join([called, *endings, *unsaid])
    stem = PurePath(file_name).stem
    unsaid = [word for word in _changes(calibration) if _without_ending(calibration, stem, word) == stem]
    return ", ".join([f"{calibration.name} ({file_name})" if calibration.name else file_name, *unsaid])
