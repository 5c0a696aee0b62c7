"""Text tables, such as CSV files."""

import re
from dataclasses import replace
from itertools import islice

from fda_core._base.errors import DataError
from fda_core._base.wording import with_options
from fda_core.io import limits
from fda_core.io.formats import delimiters, quoting
from fda_core.io.formats.text_grid import grid_of_lines
from fda_core.io.options import ReadOptions
from fda_core.io.parts import Contents, NoSpectraError, Table
from fda_core.io.tables.grid import Grid
from fda_core.io.tables.plain_table import plain_table
from fda_core.io.tables.sheets import read_sheets
from fda_core.notes import reading as notes

WESTERN_ENCODINGS = ["cp1252", "latin_1"]
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", *WESTERN_ENCODINGS]
# So much of a file's start shows whether it is a table at all.
INSPECTED_CHARACTERS = 4000
DOS_END_OF_FILE = "\x1a"
# Stands around a table that was copied from Markdown.
CODE_FENCE = "```"

_CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_DOCUMENT_START = re.compile(r"\s*(?:%PDF|<\?xml|<!doctype|<html|\{\\rtf|[\[{]\s*[\[{\"])", re.IGNORECASE)


def decode(content: bytes, options: ReadOptions) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    import charset_normalizer  # slow to import, and a binary file has no use for it

    # A table has too few letters to tell code pages apart by their statistics: "año" would pass for Chinese.
    # So the library is given a sample of one byte, and takes the first encoding in which the whole is valid.
    match = charset_normalizer.from_bytes(
        content,
        cp_isolation=[options.encoding] if options.encoding else ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise DataError(
            with_options(
                f"It is not text in the encoding {options.encoding!r}.", "Change {encoding}, or leave it unset."
            )
        )
    return str(match), match.encoding


def read_lines(content: bytes, options: ReadOptions) -> list[str]:
    """The lines of a text file, the empty ones too."""
    text, _ = decode(content, options)
    return _split_lines(text.replace("\0", "").rstrip(DOS_END_OF_FILE))


def recognises(content: bytes) -> bool:
    """Text has no signature, so it is tried for whatever no other format has claimed."""
    return True


def read(content: bytes, options: ReadOptions) -> Contents:
    """Read the table as spectra."""
    grid, encoding, delimiter = _read_grid(content, options, for_spectra=True)
    contents = read_sheets({"": grid}, options)
    for part in contents.parts:
        part.used_options = replace(part.used_options, encoding=encoding, delimiter=delimiter, decimal=grid.decimal)
        if encoding in WESTERN_ENCODINGS and not options.encoding and not _is_ascii(part.table):
            part.notices.append(notes.western_encoding())
    return contents


def read_tables(content: bytes, options: ReadOptions) -> Contents:
    """Read the table as reference values."""
    grid, _, _ = _read_grid(content, options, for_spectra=False)
    return Contents(tables=[plain_table(grid, name="")])


def _is_ascii(table: Table) -> bool:
    return all(heading.isascii() and "".join(texts).isascii() for heading, texts in table.columns.items())


def _read_grid(content: bytes, options: ReadOptions, *, for_spectra: bool) -> tuple[Grid, str, str]:
    """The cells, the encoding and the delimiter."""
    text, encoding = decode(content, options)
    _check_is_table(text[:INSPECTED_CHARACTERS])
    # Some instruments pad their files with zero bytes.
    text = text.replace("\0", "")
    open_ended = not text.endswith(("\n", "\r", DOS_END_OF_FILE))
    lines = _split_lines(text.rstrip(DOS_END_OF_FILE))
    del text  # it is as large as the file

    if any(map(quoting.may_continue, lines)):
        likely_delimiter = options.delimiter or delimiters.choose_delimiter(delimiters.sample_of(lines))
        lines = quoting.join_continued_lines(lines, likely_delimiter)
    line_numbers = [number for number, line in enumerate(lines, start=1) if _holds_cells(line)]
    open_ended &= line_numbers[-1:] == [len(lines)]
    lines = [lines[number - 1] for number in line_numbers]
    grid, delimiter = grid_of_lines(lines, line_numbers, options, for_spectra=for_spectra, open_ended=open_ended)
    return grid, encoding, delimiter


def _check_is_table(start: str) -> None:
    has_control_characters = len(_CONTROL_CHARACTER.findall(start)) > max(2, len(start) / 100)
    is_mostly_zeros = start.count("\0") > 0.6 * len(start)
    if has_control_characters or is_mostly_zeros:
        raise NoSpectraError("It is not in a format that can be read. Export the spectra as CSV or JCAMP-DX.")
    if _DOCUMENT_START.match(start):
        raise NoSpectraError("It is a document (PDF, HTML, XML or JSON), not a table. Save the table as CSV or .xlsx.")


def _split_lines(text: str) -> list[str]:
    """Split at any kind of line end, and stop at the limit so that a file of line ends cannot fill the memory."""
    most = limits.MAX_ROWS + 1
    lines = text.split("\n", most)
    if "\r" in text:
        pieces = (piece for line in lines for piece in line.removesuffix("\r").split("\r", most))
        lines = list(islice(pieces, most + 1))
    limits.check_limit(len(lines) - 1, limits.MAX_ROWS, "rows or more")
    return lines


def _holds_cells(line: str) -> bool:
    return bool(line) and not line.isspace() and not line.startswith(CODE_FENCE)
