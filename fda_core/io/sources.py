"""Paths, folders, archives and uploads, as one stream of named files."""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from fda_core._base.errors import DataError
from fda_core._base.wording import Wording
from fda_core.io import limits
from fda_core.io.guard import guarded

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
ENCRYPTED_FLAG = 1
# Python unpacks these a piece at a time. With other methods, a few bytes can become gigabytes in one step.
PIECEWISE_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# What Windows writes names in, in Western Europe. It has every accented letter of the zip standard's cp437.
DOS_ENCODING = "cp850"
# A zip archive with one of these is a workbook or another document.
OFFICE_MEMBERS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}


@dataclass(frozen=True)
class NamedBytes:
    r"""A file held in memory, such as an upload.

    Parameters
    ----------
    name : str
        The file's name. It appears in messages, and is the id of a lone spectrum.
    content : bytes

    Examples
    --------
    >>> from fda_core import read_spectra
    >>> file = NamedBytes("oak.dpt", b"1100,0.41\n1102,0.43\n1104,0.44\n")
    >>> read_spectra(file).samples.index.tolist()
    ['oak']
    """

    name: str
    content: bytes = field(repr=False)


OneSource = str | os.PathLike[str] | NamedBytes
# What the reader takes: a file, a folder or a zip archive, or a list of them.
Source = OneSource | Sequence[OneSource]


@contextmanager
def errors_naming(name: str) -> Iterator[None]:
    """Put the file's name before every complaint, and turn a library's failure on damaged bytes into one."""
    try:
        yield
    except DataError as error:
        error.add_place(name)
        raise
    except OSError as error:
        if error.errno is None:
            raise _damaged(name) from error
        raise DataError(f"{name}: It cannot be opened ({error.strerror}). Check the path and its rights.") from error
    except MemoryError as error:
        raise DataError(f"{name}: There is too little memory to read it. Use fewer spectra or points.") from error
    except Exception as error:
        raise _damaged(name) from error


def _damaged(name: str) -> DataError:
    return DataError(f"{name}: The file is damaged or cut off. Copy or export it again, as CSV if this persists.")


@contextmanager
def going_past(name: str, unread: dict[str, Wording] | None) -> Iterator[None]:
    """Keep the error about this file in `unread`, and go on. If that is None, the error is raised."""
    try:
        yield
    except DataError as error:
        if unread is None:
            raise
        unread[name] = error.wording


def each_file(
    source: Source, encoding: str | None = None, unread: dict[str, Wording] | None = None
) -> Iterator[tuple[NamedBytes, bool]]:
    """Every file, one at a time, and whether the user named it (True) or it lay in a folder or archive.

    `encoding` is that of the names in an archive, where they are not UTF-8. `unread` is as for `going_past`.
    """
    entries = [source] if isinstance(source, str | os.PathLike | NamedBytes) else list(source)
    limits.check_limit(len(entries), limits.MAX_FILES, "files")
    for entry in entries:
        if isinstance(entry, NamedBytes):
            with going_past(entry.name, unread):
                with errors_naming(entry.name):
                    limits.check_limit(len(entry.content), limits.MAX_FILE_BYTES, "bytes")
                yield from _each_unpacked(entry, encoding, is_named=True)
        elif not isinstance(entry, str | os.PathLike):
            raise DataError(f"A {type(entry).__name__} is not a file. Give a path, or NamedBytes(name, content).")
        elif os.path.isdir(entry):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
            for name in _names_in_folder(Path(entry)):
                with going_past(name, unread):
                    yield from _each_unpacked(read_path(Path(entry, name), name), encoding, is_named=False)
        else:
            with going_past(Path(entry).name, unread):
                yield from _each_unpacked(read_path(Path(entry), Path(entry).name), encoding, is_named=True)


def read_path(path: Path, name: str) -> NamedBytes:
    with errors_naming(str(path)):
        limits.check_limit(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
        with path.open("rb") as stream:
            # A pipe or a device states no size.
            content = stream.read() if path.is_file() else stream.read(limits.MAX_FILE_BYTES + 1)
        limits.check_limit(len(content), limits.MAX_FILE_BYTES, "bytes")
    return NamedBytes(_composed(name), content)


def _names_in_folder(folder: Path) -> list[str]:
    names: list[str] = []
    with errors_naming(str(folder)):
        for path in folder.rglob("*"):
            name = path.relative_to(folder).as_posix()
            if not is_clutter(name) and path.is_file():
                names.append(name)
                limits.check_limit(len(names), limits.MAX_FILES, "files or more")
        limits.check_limit(sum((folder / name).stat().st_size for name in names), limits.MAX_UNPACKED_BYTES, "bytes")
        if not names:
            raise DataError("The folder is empty. Give the folder that holds the spectra.")
    return sorted(names, key=_natural_order)


@dataclass
class Unpacking:
    """What has come out of one archive so far. The limits hold for it and the archives inside it together."""

    packed_bytes: int
    encoding: str | None
    unpacked_bytes: int = 0
    files: int = 0

    def add(self, archive: zipfile.ZipFile) -> None:
        self.files += len(archive.infolist())
        self.unpacked_bytes += sum(member.file_size for member in archive.infolist())
        limits.check_limit(self.files, limits.MAX_FILES, "files")
        limits.check_unpacked(self.unpacked_bytes, self.packed_bytes)


def _each_unpacked(file: NamedBytes, encoding: str | None, *, is_named: bool) -> Iterator[tuple[NamedBytes, bool]]:
    """The members of a zip archive, or any other file as it is."""
    for found in _each_member(file, Unpacking(len(file.content), encoding), depth=0):
        yield found, is_named and found is file


def _each_member(file: NamedBytes, unpacking: Unpacking, *, depth: int) -> Iterator[NamedBytes]:
    """An archive inside another is opened too, and stands in its members' names as a folder does."""
    if not file.content.startswith(ZIP_SIGNATURES):
        yield file
        return
    with errors_naming(file.name):
        archive = open_archive(file.content, unpacking.encoding)
    if OFFICE_MEMBERS.intersection(archive.namelist()):
        yield file
        return
    members = [member for member in archive.infolist() if _is_users_file(member)]
    members.sort(key=lambda member: _natural_order(member.filename))
    with errors_naming(file.name):
        if depth == limits.MAX_ARCHIVE_DEPTH:
            raise DataError(f"It is an archive inside {depth} others. Unpack it first.")
        if not members and not depth:
            raise DataError("The archive is empty. Give one that holds the spectra.")
        unpacking.add(archive)
        risky = [member for member in members if member.compress_type not in PIECEWISE_METHODS]
        unpacked = guarded(_unpack_all)(file.content, risky, unpacking.encoding) if risky else {}
    for member in members:
        with errors_naming(f"{member.filename} in {file.name}"):
            is_piecewise = member.compress_type in PIECEWISE_METHODS
            content = _unpack(archive, member) if is_piecewise else unpacked.pop(member.header_offset)
        name = _composed(member.filename.replace("\\", "/"))
        if depth:
            name = f"{file.name}/{name}"
        yield from _each_member(NamedBytes(name, content), unpacking, depth=depth + 1)


def _is_users_file(member: zipfile.ZipInfo) -> bool:
    return not member.filename.endswith("/") and not is_clutter(member.filename)


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & ENCRYPTED_FLAG:
        raise DataError("It is protected by a password. Unpack the archive first.")
    limits.check_limit(member.file_size, limits.MAX_FILE_BYTES, "bytes")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except NotImplementedError as error:
        raise DataError("It is packed in a way that cannot be read. Unpack the archive first.") from error


def _unpack_all(content: bytes, members: list[zipfile.ZipInfo], encoding: str | None) -> dict[int, bytes]:
    """The content of each member, by where it starts in the archive."""
    archive = open_archive(content, encoding)
    return {member.header_offset: _unpack(archive, member) for member in members}


def open_archive(content: bytes, encoding: str | None = None) -> zipfile.ZipFile:
    """A zip archive whose stated sizes are within the limits; `zipfile` never yields more than is stated."""
    archive = _with_readable_names(content, encoding)
    Unpacking(len(content), encoding).add(archive)
    return archive


def _with_readable_names(content: bytes, encoding: str | None) -> zipfile.ZipFile:
    """macOS and Linux write names in UTF-8 without saying so. Names in a code page are hardly ever valid UTF-8."""
    for candidate in filter(None, ["utf-8", encoding]):
        with suppress(UnicodeError, LookupError):
            return zipfile.ZipFile(io.BytesIO(content), metadata_encoding=candidate)
    return zipfile.ZipFile(io.BytesIO(content), metadata_encoding=DOS_ENCODING)


def _composed(name: str) -> str:
    """macOS stores é as e and an accent, where a lab's sheet has one character."""
    return unicodedata.normalize("NFC", name)


def is_clutter(name: str) -> bool:
    """What operating systems and Excel leave beside a user's files."""
    return any(
        part.startswith((".", "~$", "__MACOSX")) or part.lower() in ("thumbs.db", "desktop.ini")
        for part in PurePosixPath(name).parts
    )


def _natural_order(name: str) -> list[str | int]:
    """Sorts `s2` before `s10`."""
    pieces = re.split(r"(\d{1,18})", name.casefold())
    # Text and numbers alternate, with text first.
    return [int(piece) if position % 2 else piece for position, piece in enumerate(pieces)]
