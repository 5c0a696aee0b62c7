"""GRAMS text files (.asp), which Agilent's MicroLab writes too. They are a list of numbers, usually one a line.

The first six are the number of points, the first and the last x, the types of x and y, and the resolution. A comment
may follow them, behind an apostrophe.
"""

import re
from typing import NamedTuple

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core.io.formats import grams_types, text
from fda_core.io.formats.instrument_text import start_of
from fda_core.io.formats.last_number import MOST_COMPARED, check_last_number
from fda_core.io.options import ReadOptions
from fda_core.io.parts import Contents, Part
from fda_core.io.tables import cells, shapes
from fda_core.io.tables.blocks import LOWEST_WAVELENGTH

HEADER_NUMBERS = 6
PADDING = "\"' \t,;"
MAX_RESOLUTION = 64
MAX_TITLE_LINES = 20
COMPARED_VALUES = 6

_COMMENT = re.compile(r"(?:^|(?<=[\s,]))'[^']*$|^\s*'.*[^\W\deE].*")
_DELIMITERS = re.compile(r"[\s,]+")


class Entry(NamedTuple):
    line_number: int
    text: str


def recognises(content: bytes) -> bool:
    """The format has no signature. A file that has lost its count is recognised too, so that it is refused."""
    first_lines = start_of(content).splitlines()[: MAX_TITLE_LINES + HEADER_NUMBERS + COMPARED_VALUES]
    one_a_line = [entry.text for entry in _entries(first_lines, split=False)[: HEADER_NUMBERS + COMPARED_VALUES]]
    readings = [cells.to_numbers(one_a_line, decimal) for decimal in ".,"]
    for numbers in readings:
        settings = (numbers[1:HEADER_NUMBERS], numbers[: HEADER_NUMBERS - 1])
        if _stands_apart(numbers) or any(map(_is_unlike_a_spectrum, settings)):
            return True
    entries = _entries(first_lines, split=True)
    numbers = cells.to_numbers([entry.text for entry in entries[: HEADER_NUMBERS + COMPARED_VALUES]], ".")
    if len(entries) > HEADER_NUMBERS and not numbers[:HEADER_NUMBERS].any():
        return _has_header_of_zeros(text.read_lines(content, ReadOptions()))
    # In a table, six numbers about a sample may be followed by its spectrum on the same line.
    if _stands_apart(numbers) and entries[HEADER_NUMBERS - 1].line_number != entries[HEADER_NUMBERS].line_number:
        return True
    if not any(_has_types(numbers[1:HEADER_NUMBERS]) and numbers[0] > 1 for numbers in [*readings, numbers]):
        return False
    return _counted_entries(text.read_lines(content, ReadOptions())) is not None


def _has_types(settings: Floats) -> bool:
    """Whether these could be the five numbers after the count."""
    if len(settings) != HEADER_NUMBERS - 1 or np.isnan(settings).any():
        return False
    return settings[2] in grams_types.X_TYPES and settings[3] in grams_types.Y_TYPES


def _stands_apart(numbers: Floats) -> bool:
    """Whether the first six could be a header, with an end of the axis or two types far from the values that follow."""
    header, values = np.split(numbers[: HEADER_NUMBERS + COMPARED_VALUES], [HEADER_NUMBERS])
    if len(values) < COMPARED_VALUES or not _has_types(header[1:]) or not header[0] >= 0 or header[0] % 1:
        return False
    is_apart = (header != 0) & (np.abs(header - values[0]) > shapes.STRAY_JUMP * np.abs(np.diff(values)).max())
    return bool(np.ptp(values) and (is_apart[1:3].any() or is_apart[3:5].all()))


def _is_unlike_a_spectrum(settings: Floats) -> bool:
    """No spectrum starts with two numbers in the hundreds, and then two codes and a small number."""
    if not _has_types(settings):
        return False
    first, last, x_type, _, resolution = settings
    is_stated = resolution > 0 or x_type in grams_types.UNITS
    return bool(min(first, last) >= LOWEST_WAVELENGTH and 0 <= resolution <= MAX_RESOLUTION and is_stated)


def _has_header_of_zeros(lines: list[str]) -> bool:
    """All six may be zero. A spectrum that is padded with zeros has more of them, or has them at its end too."""
    entries = _entries(lines, split=False)
    values = cells.to_numbers([entry.text for entry in entries], ".")
    starts_so = len(values) > HEADER_NUMBERS and not values[:HEADER_NUMBERS].any()
    return bool(starts_so and np.isfinite(values).all() and values[[HEADER_NUMBERS, -1]].all())


def read(content: bytes, options: ReadOptions) -> Contents:
    lines = text.read_lines(content, options)
    entries = _counted_entries(lines) or _entries(lines, split=False)
    texts = [entry.text for entry in entries]
    numbers = cells.to_numbers(texts, decimal=options.decimal or cells.choose_decimal(texts))
    if not _has_types(numbers[1:HEADER_NUMBERS]) or not numbers[0] >= 0 or numbers[0] % 1:
        raise DataError(
            "It looks like a GRAMS or Agilent .asp file whose first six lines are damaged. Export it again."
        )
    count, first, last, x_type, y_type, _ = numbers[:HEADER_NUMBERS]
    values = numbers[HEADER_NUMBERS:]
    points = int(count) or len(values)  # a count of zero leaves it open
    for position in np.flatnonzero(np.isnan(values[:points])):
        line_number, word = entries[HEADER_NUMBERS + position]
        if not cells.is_missing(word):
            raise DataError(f"Line {line_number} has {word!r} in place of a number. Export the file again.")
    if len(values) < points or not np.isnan(values[points:]).all():
        raise DataError(
            f"It is a GRAMS or Agilent .asp file that states {points:,} points, but holds {len(values):,}. "
            "It is cut off or damaged. Export it again."
        )
    if lines[-1].endswith(texts[-1]):
        check_last_number(texts[HEADER_NUMBERS:][-MOST_COMPARED:], [values[-MOST_COMPARED:]], f"line {len(lines)}")
    unit, quantity = grams_types.unit_and_quantity(int(x_type), int(y_type))
    axis = np.linspace(first, last, points) if first or last else None
    left_out = [] if numbers[:HEADER_NUMBERS].any() else ["six zeros at the start, taken for an empty GRAMS header"]
    return Contents([Part("", values[:points], axis, unit, left_out=left_out, quantity=quantity)])


def _counted_entries(lines: list[str]) -> list[Entry] | None:
    """The entries, if the first says how many values there are or leaves it open, either one a line or several."""
    for split in (False, True):
        entries = _entries(lines, split=split)
        header = [cells.to_number(entry.text, "," if "," in entry.text else ".") for entry in entries[:HEADER_NUMBERS]]
        if _has_types(np.array(header[1:])) and header[0] in (0, len(entries) - HEADER_NUMBERS):
            return entries
    return None


def _entries(lines: list[str], *, split: bool) -> list[Entry]:
    """The lines from the first number on, without the comment. With `split`, what commas and spaces divide them in."""
    found: list[Entry] = []
    for line_number, line in enumerate(lines, start=1):
        uncommented = _COMMENT.sub("", line) if len(found) <= HEADER_NUMBERS else line
        content = uncommented.strip().strip(PADDING)
        pieces = _DELIMITERS.split(content) if split else [content]
        is_bare_comment = len(found) == HEADER_NUMBERS and cells.is_word(pieces[0])
        if content and not is_bare_comment and (found or cells.is_number(pieces[0])):
            found += [Entry(line_number, piece) for piece in pieces]
    return found
