"""GRAMS text files (.asp), which Agilent's MicroLab writes too. They are a list of numbers, usually one a line.

The first six are the number of points, the first and the last x, the types of x and y, and the resolution. Any of them
may be zero. A comment may follow them, behind an apostrophe.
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
from fda_core.io.tables import cells
from fda_core.io.tables.blocks import LOWEST_WAVELENGTH

HEADER_NUMBERS = 6
PADDING = "\"' \t,;"
MAX_RESOLUTION = 64
MAX_TITLE_LINES = 20

_COMMENT = re.compile(r"(?:^|(?<=[\s,]))'[^']*$|^\s*'.*[^\W\deE].*")
_DELIMITERS = re.compile(r"[\s,]+")


class Entry(NamedTuple):
    line_number: int
    text: str


def recognises(content: bytes) -> bool:
    """The format has no signature. A file that has lost its count is recognised too, so that it is refused."""
    first_lines = start_of(content).splitlines()[: MAX_TITLE_LINES + HEADER_NUMBERS]
    one_a_line = [entry.text for entry in _entries(first_lines, split=False)[:HEADER_NUMBERS]]
    readings = [cells.to_numbers(one_a_line, decimal) for decimal in ".,"]
    if any(_is_unlike_a_spectrum(numbers[1:]) or _is_unlike_a_spectrum(numbers[:-1]) for numbers in readings):
        return True
    several_a_line = [entry.text for entry in _entries(first_lines, split=True)[:HEADER_NUMBERS]]
    readings.append(cells.to_numbers(several_a_line, "."))
    if not any(_has_types(numbers[1:]) and numbers[0] > 1 for numbers in readings):
        return False
    return _counted_entries(text.read_lines(content, ReadOptions())) is not None


def is_named_so(name: str, content: bytes) -> bool:
    """A header of zeros looks like the start of a spectrum, so there only the extension can tell."""
    if not name.lower().endswith(".asp"):
        return False
    lines = start_of(content).splitlines()
    return any(_starts_with_header(_entries(lines, split=split)) for split in (False, True))


def _starts_with_header(entries: list[Entry]) -> bool:
    texts = [entry.text for entry in entries[:HEADER_NUMBERS]]
    return any(_has_types(cells.to_numbers(texts[1:], decimal)) for decimal in ".,")


def _has_types(settings: Floats) -> bool:
    """Whether these could be the five numbers after the count."""
    if len(settings) != HEADER_NUMBERS - 1 or np.isnan(settings).any():
        return False
    return settings[2] in grams_types.X_TYPES and settings[3] in grams_types.Y_TYPES


def _is_unlike_a_spectrum(settings: Floats) -> bool:
    """No spectrum starts with two numbers in the hundreds, and then two codes and a small number."""
    if not _has_types(settings):
        return False
    first, last, x_type, _, resolution = settings
    is_stated = resolution > 0 or x_type in grams_types.UNITS
    return bool(min(first, last) >= LOWEST_WAVELENGTH and 0 <= resolution <= MAX_RESOLUTION and is_stated)


def read(content: bytes, options: ReadOptions) -> Contents:
    lines = text.read_lines(content, options)
    entries = _counted_entries(lines) or _uncounted_entries(lines)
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
    return Contents([Part("", values[:points], axis, unit, quantity=quantity)])


def _counted_entries(lines: list[str]) -> list[Entry] | None:
    """The entries, if the first says how many values there are, either one a line or several."""
    for split in (False, True):
        entries = _entries(lines, split=split)
        if entries and cells.to_number(entries[0].text) == len(entries) - HEADER_NUMBERS:
            return entries
    return None


def _uncounted_entries(lines: list[str]) -> list[Entry]:
    """One entry a line, unless some line holds several numbers."""
    one_a_line, several_a_line = (_entries(lines, split=split) for split in (False, True))
    are_whole_lines = _starts_with_header(one_a_line) and all(cells.is_number(entry.text) for entry in one_a_line)
    if not are_whole_lines and all(cells.is_number(entry.text) for entry in several_a_line):
        return several_a_line
    return one_a_line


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
