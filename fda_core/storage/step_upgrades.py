"""The steps of an earlier file, with the settings that steps have gained since."""

from typing import Any

from msgspec import structs

from fda_core.preprocessing.chain import steps_and_names
from fda_core.storage.schemas import calibration_v3, parts, project_v1
from fda_core.storage.schemas.schema import Schema

NAMED = parts.Despike(width=3, threshold=8.0)  # what "despike" stood for


def with_present_steps(stored: Any, *, spare_counts: bool) -> Any:
    """A copy in which every spike removal, at any depth, has this setting. Earlier releases spared no counts."""
    if isinstance(stored, parts.Despike):
        return calibration_v3.Despike(stored.width, stored.threshold, spare_counts)
    if isinstance(stored, project_v1.Method) and not spare_counts:  # the name would now stand for the other setting
        given = stored.preprocess if isinstance(stored.preprocess, tuple) else (stored.preprocess,)
        steps = [each for item in given for each in (steps_and_names(item) if isinstance(item, str) else [item])]
        if "despike" in steps:
            stored = structs.replace(stored, preprocess=tuple(NAMED if each == "despike" else each for each in steps))
    if isinstance(stored, tuple):
        return tuple(with_present_steps(each, spare_counts=spare_counts) for each in stored)
    if isinstance(stored, Schema):
        return type(stored)(*with_present_steps(structs.astuple(stored), spare_counts=spare_counts))
    return stored
