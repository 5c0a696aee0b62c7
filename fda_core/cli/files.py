"""Reading the files that a command names, and writing those that it is asked for."""

import zipfile
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from fda_core._base.errors import DataError
from fda_core.cli import terminal
from fda_core.cli.options import Exploring, Files, Fitting, Genuine, Joining, Layout
from fda_core.io import Reading, ReadOptions, inspect_spectra
from fda_core.io.writing import require_writable, write_file
from fda_core.notes.reading import option_without_effect
from fda_core.project.origin import COMPANIONS, Origin
from fda_core.spectra import Spectra
from fda_core.storage.file_kinds import CALIBRATION_FILE, PROJECT_FILE

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "bar": "|"}
JOIN_OPTIONS = ("join", "join_column", "reference_part")
FILE_OPTIONS = ("encoding", "delimiter", "part")  # which only some formats have


def read_options(source: Layout | Joining) -> ReadOptions:
    given = {option.name: vars(source).get(option.name) for option in fields(ReadOptions)}
    options: dict[str, Any] = given | {"delimiter": DELIMITERS.get(given["delimiter"] or "", given["delimiter"])}
    options["pairs"] = [_pair(text) for text in given["pairs"] or []]
    return ReadOptions(**options)


def _pair(text: str) -> tuple[str, str]:
    own_id, _, reference_id = text.partition("=")
    if not (own_id and reference_id):
        raise DataError(f"--pair got {text!r}. Give a spectrum's id and its reference id, as in --pair 9=9a.")
    return own_id, reference_id


def _companions(source: Files) -> dict[str, list[str]]:
    return {role: names for role in COMPANIONS if (names := vars(source).get(role))}


def paths_of(source: Files) -> list[str]:
    return [*source.files, *(name for names in _companions(source).values() for name in names)]


def inputs_of(source: Files, choices: Fitting | Genuine | Exploring) -> list[str]:
    """List every file that a fit reads."""
    return [*paths_of(source), *(choices.epo or [])]


def origin_of(source: Files) -> Origin:
    return Origin.of_files(source.files, read_options(source), **_companions(source))


def _entries(name: str) -> list[str]:
    """List the names in a zip archive. Any other file gives an empty list."""
    if not Path(name).is_file():
        return []
    try:
        with zipfile.ZipFile(name) as archive:
            return archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return []  # the reader says what it is


def is_calibration(name: str) -> bool:
    return CALIBRATION_FILE.document in _entries(name)


def refuse_saved_work(name: str) -> None:
    """A saved calibration or project is a zip of arrays, which the reader would take for spectra."""
    if PROJECT_FILE.document in _entries(name):
        raise DataError(f"{name} is a saved project, not spectra. Open it on the dashboard, or with load_project.")
    if is_calibration(name):
        raise DataError(f"{name} is a saved calibration, not spectra. Run the command once for each calibration.")


def read(source: Files, *, skip_unreadable: bool = False) -> Reading:
    for name in paths_of(source):
        refuse_saved_work(name)
    options = replace(read_options(source), skip_unreadable=skip_unreadable or None)
    given = _companions(source)
    if "test_references" in given and not ("test" in given or options.test_part):
        raise DataError("--test-references needs a test set. Give one with --test or --test-part.")
    # One name alone may be a sheet's.
    companions: dict[str, Any] = {role: names[0] if len(names) == 1 else names for role, names in given.items()}
    reading = inspect_spectra(source.files, options=options, **companions)
    terminal.note(option_without_effect(name) for name in _unused_options(source, reading))
    return reading


def read_with_notes(source: Files) -> Spectra:
    """Read the spectra, and tell what the reader guessed."""
    reading = read(source)
    terminal.note(reading.notices)
    return reading.spectra


def _unused_options(source: Files, reading: Reading) -> list[str]:
    """List the options that were given but did not apply. Of several files, a reading describes only the first."""
    companions = _companions(source)
    idle = list(JOIN_OPTIONS) if reading.join is None and not companions else []
    if len(reading.files) == 1 and not companions:
        idle += [name for name in FILE_OPTIONS if vars(reading)[name] is None]
    return [name for name in idle if vars(source)[name] is not None]


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """The files to write. `main` is the one of --output."""

    main: Path | None
    report: Path | None = None
    code: Path | None = None
    project: Path | None = None
    overwrite: bool

    def require_writable(self, inputs: list[str]) -> None:
        """Before any long work: every output can be written, and none would destroy an input or another output."""
        taken = {Path(name).resolve() for name in inputs}
        for path in filter(None, [self.main, self.report, self.code, self.project]):
            if path.resolve() in taken:
                raise DataError(f"{path} is also an input or another output of this command. Choose another name.")
            require_writable(path, self.overwrite, "add --overwrite")
            taken.add(path.resolve())

    def write(self, path: Path, content: bytes | str) -> None:
        write_file(path, content.encode(errors="replace") if isinstance(content, str) else content, self.overwrite)
        terminal.say(f"Wrote {path}", stderr=True)
