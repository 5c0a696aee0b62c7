"""The cells of a workbook that are shown as percentages, or padded with zeros.

Excel stores 10% as 0.1 and 007 as 7, and writes them to CSV as it shows them. calamine gives the stored number and
not its format.
"""

import posixpath
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from fda_core.io.formats.compound_file import stream_of
from fda_core.io.formats.excel_extent import CHUNK_BYTES, column_number

PERCENT = "%"
BUILT_IN_FORMATS = {2: "0.00", 4: "0.00", 9: "0%", 10: "0.00%"}
# Records of an .xls file.
RECORD_HEADER = struct.Struct("<HH")
END_OF_SHEET = 0x0A
SHEET = 0x85
STYLE = 0xE0
NUMBER_FORMAT = 0x41E
ROW_OF_NUMBERS = 0xBD
NUMBERS = {0x06, 0x203, 0x27E}  # a formula, a number, and a short number

# In a format, what is quoted, escaped or in brackets does not scale the number.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
# Such as 000 or 0.00. More decimals are for measurements, and finding all those cells would be slow.
_PADDING = re.compile(r"00+|0+\.0{1,3}")
_ADDRESS = re.compile(r"([A-Za-z]+)(\d+)")
_CELL_TAG = re.compile(r"<(?:\w+:)?c\s")
_CELL_ADDRESS = re.compile(rf"""\sr=["']{_ADDRESS.pattern}""")

# Rows and columns, counted from 0, by their format: `PERCENT`, or one that pads.
Formatted = dict[str, list[tuple[int, int]]]
# By the position of the sheet.
Cells = dict[int, Formatted]


def _telling_styles(format_of_style: list[int], own_formats: dict[int, str]) -> dict[int, str]:
    """The format of each style that scales or pads its numbers."""
    formats = {}
    for number, code in (BUILT_IN_FORMATS | own_formats).items():
        bare = _LITERAL.sub("", code)
        for_positive = bare.partition(";")[0].strip()
        if PERCENT in bare:
            formats[number] = PERCENT
        elif _PADDING.fullmatch(for_positive):
            formats[number] = for_positive
    return {style: formats[number] for style, number in enumerate(format_of_style) if number in formats}


def in_xlsx(archive: zipfile.ZipFile) -> Cells:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    formats = ElementTree.fromstring(archive.read("xl/styles.xml"))
    styles = _telling_styles(
        [int(style.get("numFmtId", 0)) for style in formats.iterfind("{*}cellXfs/{*}xf")],
        {int(own.get("numFmtId", 0)): own.get("formatCode", "") for own in formats.iterfind("{*}numFmts/{*}numFmt")},
    )
    if not styles:
        return {}
    return {position: _cells_in_styles(archive, path, styles) for position, path in enumerate(_sheets(archive))}


def _sheets(archive: zipfile.ZipFile) -> Iterator[str]:
    """The path of each sheet in the archive."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        link = next(value for name, value in sheet.items() if name.endswith("}id"))
        yield posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")


def _cells_in_styles(archive: zipfile.ZipFile, path: str, styles: dict[int, str]) -> Formatted:
    """Search for the styles, which is several times quicker than parsing every cell, but needs the cells' addresses."""
    if 0 in styles:  # a cell need not name this one
        return _parsed_cells(archive, path, styles)
    in_style = re.compile(rf"""s=["']({"|".join(map(str, styles))})["']""")
    found: Formatted = defaultdict(list)
    with archive.open(path) as stream:
        rest = ""
        while chunk := stream.read(CHUNK_BYTES):
            tags, end, rest = (rest + chunk.decode("latin_1")).rpartition(">")
            tags += end
            for style in in_style.finditer(tags):
                tag = tags[tags.rfind("<", 0, style.start()) : tags.find(">", style.end())]
                if not _CELL_TAG.match(tag) or tag.endswith("/"):
                    continue
                if not (address := _CELL_ADDRESS.search(tag)):
                    return _parsed_cells(archive, path, styles)
                found[styles[int(style[1])]].append((int(address[2]) - 1, column_number(address[1]) - 1))
    return found


def _parsed_cells(archive: zipfile.ZipFile, path: str, styles: dict[int, str]) -> Formatted:
    """A row or a cell that does not give its address follows the one before."""
    found: Formatted = defaultdict(list)
    row = 0
    with archive.open(path) as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag.rpartition("}")[2] != "row":
                continue
            row = int(element.get("r", row + 1))
            column = 0
            for cell in element:
                address = _ADDRESS.match(cell.get("r", ""))
                column = column_number(address[1]) if address else column + 1
                if len(cell) and (code := styles.get(int(cell.get("s", 0)))):
                    found[code].append((row - 1, column - 1))
            element.clear()
    return found


def in_xls(content: bytes) -> Cells:
    book = stream_of(content, "Workbook")
    is_excel_95 = book is None
    book = book or stream_of(content, "Book") or b""
    format_of_style = []
    own_formats = {}
    sheet_starts = []
    for kind, body in _records(book, 0):
        if kind == STYLE:
            format_of_style.append(int.from_bytes(body[2:4], "little"))
        elif kind == NUMBER_FORMAT:
            code = body[3:].decode("latin_1") if is_excel_95 else _unicode_text(body[4:])
            own_formats[int.from_bytes(body[:2], "little")] = code
        elif kind == SHEET:
            sheet_starts.append(int.from_bytes(body[:4], "little"))
    styles = _telling_styles(format_of_style, own_formats)
    found: Cells = defaultdict(lambda: defaultdict(list))
    for position, start in enumerate(sheet_starts if styles else []):
        for kind, body in _records(book, start):
            if kind in NUMBERS or kind == ROW_OF_NUMBERS:
                row, first = struct.unpack_from("<HH", body)
                entries = struct.iter_unpack("<H4x", body[4:-2] if kind == ROW_OF_NUMBERS else body[4:10])
                for column, (style,) in enumerate(entries, first):
                    if style in styles:
                        found[position][styles[style]].append((row, column))
    return found


def _unicode_text(flag_and_text: bytes) -> str:
    has_wide_characters = flag_and_text[0] & 1
    return flag_and_text[1:].decode("utf-16-le" if has_wide_characters else "latin_1", errors="replace")


def _records(book: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """The kind and body of each record, to the end of the sheet or of the workbook's own records."""
    while position + RECORD_HEADER.size <= len(book):
        kind, size = RECORD_HEADER.unpack_from(book, position)
        if kind == END_OF_SHEET:
            return
        position += RECORD_HEADER.size + size
        yield kind, book[position - size : position]
