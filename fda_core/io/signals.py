"""Whether the columns of a table are different samples, or the signals of one measurement."""

import re

import numpy as np

from fda_core.arrays import Floats
from fda_core.io import labels

MAX_SIGNALS = 12
FINISHED, UNFINISHED, AUXILIARY, UNKNOWN = range(4)
# A heading is of the first kind that it matches. Spectrometers also write the letters P, R, D and S alone.
KINDS = (
    (FINISHED, r"\babs(?:orb\w*|orption)?\b|log ?\(?1/[rt]"),
    (FINISHED, r"\breflect\w*|%\s?r\b"),
    (FINISHED, r"\btransm\w*|%\s?tr?\b"),
    (FINISHED, r"\bprocessed|subtracted|corrected|^p$"),
    (AUXILIARY, r"\bref(?:erence)?\b|\bwhite\b|^r$"),
    (AUXILIARY, r"\bdark\b|\bbackground\b|^d$"),
    (AUXILIARY, r"\b(?:error|sigma|std|noise)\b"),
    (UNFINISHED, r"\b(?:raw|signal|intensity|counts|target|scope)\b|^sample$|^s$"),
)


def _kind(heading: str) -> int | None:
    text = labels.fold(heading).replace("_", " ")
    return next((kind for kind, (_, pattern) in enumerate(KINDS) if re.search(pattern, text)), None)


def named_signals(headings: list[str]) -> tuple[list[int], bool]:
    """The positions of the signals, the most finished first, and whether that one is evident. Empty for samples."""
    if len(headings) > MAX_SIGNALS or len({re.sub(r"\d+", "", heading) for heading in headings}) < len(headings):
        return [], True
    kinds = [_kind(heading) for heading in headings]
    stages = [UNKNOWN if kind is None else KINDS[kind][0] for kind in kinds]
    known = {kind for kind in kinds if kind is not None}
    is_measurement = UNKNOWN not in stages or (AUXILIARY in stages and min(stages) < AUXILIARY and len(known) > 2)
    if len(known) < 2 or len(known) < len(headings) / 2 or not is_measurement:
        return [], True
    order = sorted(range(len(kinds)), key=lambda at: (stages[at], kinds[at] or 0))
    return order, stages.count(FINISHED) < 3


def may_be_signals(values: Floats, has_preamble: bool) -> bool:
    """Whether a few unnamed curves differ so in size, or come with such settings, that they may not be samples."""
    if not 1 < len(values) <= 4:
        return False
    sizes = np.abs(np.nan_to_num(values)).mean(axis=1)
    return has_preamble or bool(sizes.max() > 100 * sizes.min())
