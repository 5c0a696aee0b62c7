"""Uploaded files, and how far reading them has come. The last good reading stays until another succeeds."""

import io
import zipfile
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from fda_core._base.errors import DataError
from fda_core.io import (
    AmbiguousFileError,
    NamedBytes,
    Reading,
    ReadOptions,
    ReferenceTableError,
    inspect_spectra,
    join_references,
)
from fda_core.notes.phrases import counted
from fda_core.project.origin import COMPANIONS, Origin
from fda_core.spectra import Spectra
from fda_core.storage.archive import FileKind

Files: TypeAlias = tuple[NamedBytes, ...]
LAYOUT_OPTIONS = (
    "encoding",
    "delimiter",
    "decimal",
    "orientation",
    "header_row",
    "part",
    "id_column",
    "spectrum_columns",
    "reference_part",
    "test_part",
)
# The answers that end when the file in this role is replaced or removed.
ANSWERS_ABOUT = {
    "files": (*LAYOUT_OPTIONS, "join", "pairs"),
    "references": ("reference_part", "join", "join_column", "pairs"),
    "test": (),
    "test_references": ("join",),
}


def is_saved(file: NamedBytes, kind: FileKind) -> bool:
    """Whether the file is a saved project or calibration. One that is too damaged to tell goes by its name."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            return kind.document in archive.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return file.name.lower().endswith(kind.suffix)


def names_of(files: Files) -> str:
    if len(files) == 1:
        return files[0].name
    return f"{files[0].name} and {counted(len(files) - 1, 'more file')}"


@dataclass(frozen=True)
class ReadRequest:
    """The arguments of `inspect_spectra`."""

    files: Files = ()
    references: Files = ()
    test: Files = ()
    test_references: Files = ()
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def companions(self) -> dict[str, Files]:
        """The files that were given beside the spectra, by their role."""
        return {role: files for role, files in vars(self).items() if role in COMPANIONS and files}

    @property
    def origin(self) -> Origin:
        companions = {role: [file.name for file in files] for role, files in self.companions.items()}
        origin = Origin.of_files([file.name for file in self.files], self.options, **companions)
        return replace(origin, name=names_of(self.files))

    def with_files(self, role: str, files: Files) -> "ReadRequest":
        """This request with other files in one role, and without what was answered about the last."""
        forgotten: dict[str, Any] = dict.fromkeys(ANSWERS_ABOUT[role])
        changes: dict[str, Any] = {role: files, "options": replace(self.options, **forgotten)}
        return replace(self, **changes)

    def for_mended(self, files: Files, has_references: bool) -> "ReadRequest":
        """This request, for other files of the same samples. How those are laid out and joined is guessed afresh."""
        request = self.with_files("files", files)
        if has_references:
            request = request.with_files("references", ())
        if names_of(files) != names_of(self.files):  # they may hold the validation set themselves
            request = replace(request, test=(), test_references=())
        return request

    def read(self) -> Reading:
        companions: dict[str, Any] = {role: list(files) for role, files in self.companions.items()}
        return inspect_spectra(list(self.files), options=self.options, **companions)


@dataclass
class Upload:
    """An upload: `reading` came from `accepted`. `request` is the latest attempt, which `problem` may have stopped."""

    request: ReadRequest = field(default_factory=ReadRequest)
    accepted: ReadRequest | None = None
    reading: Reading | None = None
    problem: DataError | None = None
    attempts: int = 0
    replaced: ReadRequest | None = None  # by new files of spectra, which have yet to be looked at
    set_aside: Files = ()  # the reference values of the spectra before these
    offered_pairs: dict[str, list[str]] = field(default_factory=dict)  # spectra by reference id, in the order shown

    def ask(self, request: ReadRequest) -> None:
        self.request = request
        self.problem = None
        self.replaced = None
        self.attempts += 1

    def return_to(self, request: ReadRequest) -> None:
        """Take up files that were read earlier. They are read again when their reading is next shown."""
        if request != self.accepted:
            self.accepted = request
            self.reading = None
            self.set_aside = ()
            self.offered_pairs = {}
        self.ask(request)

    def put_away(self) -> None:
        """Let go of the spectra, since other data is on show. Reference values that came first go on waiting."""
        self.accepted, self.reading, self.set_aside = None, None, ()
        self.ask(ReadRequest() if self.request.files else self.request)

    def correct(self, options: ReadOptions) -> None:
        self.ask(replace(self.request, options=options))

    def take(self, role: str, files: Files) -> None:
        """Companions and answers belong to their spectra. Only those that came first wait for some."""
        self.offered_pairs = {}
        if role == "files" and self.request.files:
            waiting = self._waiting_references()
            self.set_aside = self.accepted.references if self.accepted and not waiting else ()
            self.ask(ReadRequest(files, waiting))
            self.replaced = None if waiting else self.accepted
        else:
            self.set_aside = ()
            self.ask(self.request.with_files(role, files))

    def _waiting_references(self) -> Files:
        """Reference values that have found no spectra yet, and are not at fault themselves."""
        if isinstance(self.problem, ReferenceTableError):
            return self.request.files
        if self.accepted is None or self.accepted.files != self.request.files:
            return self.request.references
        is_new = self.request.references != self.accepted.references
        return self.request.references if is_new and isinstance(self.problem, AmbiguousFileError) else ()

    def take_as_references(self) -> None:
        """Use the files that were given as spectra as the reference values of the last spectra, or of the next."""
        files = self.request.files
        self.request = self.accepted or ReadRequest()
        self.take("references", files)

    @property
    def is_pending(self) -> bool:
        is_read = self.reading is not None and self.request == self.accepted
        return bool(self.request.files) and not is_read and self.problem is None

    def read(self) -> None:
        request = self.request
        try:
            self.reading = self._reading_of(request)
        except DataError as error:
            self.problem = error.with_traceback(None)
        else:
            self.accepted = request

    def _reading_of(self, request: ReadRequest) -> Reading:
        return request.read()


@dataclass
class ReferenceUpload(Upload):
    """Reference values for spectra whose own files are not at hand. They are the `files` of its requests."""

    spectra: Spectra | None = None

    def turn_to(self, spectra: Spectra, request: ReadRequest | None) -> None:
        """Take up these spectra, and the reference values that were joined to them, if any."""
        if spectra is not self.spectra or request is None:
            self.spectra, self.accepted, self.reading = spectra, None, None
        if request is None:
            self.ask(ReadRequest())
        else:
            self.return_to(request)

    def take(self, role: str, files: Files) -> None:
        self.offered_pairs = {}
        self.ask(ReadRequest(files))

    def _reading_of(self, request: ReadRequest) -> Reading:
        assert self.spectra is not None
        return join_references(self.spectra, list(request.files), options=request.options)
