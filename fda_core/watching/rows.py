"""From the bytes of one file to its rows in the results."""

import csv
import hashlib
import io
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from fda_core._base.errors import DataError
from fda_core._base.wording import Audience
from fda_core.calibration.base import BaseCalibration, TargetCalibration
from fda_core.calibration.predictions import Predictions
from fda_core.calibration.qualitative import Qualitative
from fda_core.io import NamedBytes, ReadOptions, read_spectra
from fda_core.io.sources import errors_naming
from fda_core.notes import Note
from fda_core.notes.watching import no_final_line_end
from fda_core.report.calibration import presenter_for
from fda_core.report.calibration.tables import renamed_apart
from fda_core.report.tables import to_csv, unused_name
from fda_core.spectra import Spectra
from fda_core.watching.ledger import Cells
from fda_core.watching.results_file import FIRST_COLUMNS

LAST_COLUMNS = ("notes", "calibration", "calibration_id", "modified", "row", "replaces")
ID_LENGTH = 12  # of the calibration's digest
ENDS_OF_TEXT = ("\n", "\r", "\x1a")  # the last is that of DOS
CLOSED_BY_A_MARK = "##END"  # JCAMP-DX


class Row(NamedTuple):
    """The `cells` of one spectrum, with the digests of its `values`, and of its id and other columns."""

    cells: Cells
    values: str
    labels: str


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_open_ended(content: bytes) -> bool:
    """Say whether this is text that stops in the middle of a line, as a file does while it is being written."""
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "latin-1"
    text = content.decode(encoding, errors="replace")
    last_line = text.rpartition("\n")[2].strip(" \t")
    return bool(last_line) and not ("\0" in text or text.endswith(ENDS_OF_TEXT) or CLOSED_BY_A_MARK in last_line)


@dataclass(frozen=True)
class RowMaker:
    """How files are read and predicted, and what the rows call the calibration."""

    calibration: BaseCalibration
    name: str
    digest: str
    level: float
    average: bool
    options: ReadOptions
    audience: Audience
    groups: str | None

    def columns(self) -> list[str]:
        """List the columns that every row has. The samples' other columns come after them."""
        return list(dict.fromkeys([*FIRST_COLUMNS, *self.failure("", "").cells]))

    def rows(self, file: NamedBytes) -> list[Row]:
        """Give a row for each spectrum, or raise the `DataError` that says why there are none."""
        with errors_naming(file.name):  # whatever a file holds, it must not end the watcher
            return self._rows(file)

    def _rows(self, file: NamedBytes) -> list[Row]:
        spectra = read_spectra(file, options=self.options)
        if self.average and len(spectra) > 1:
            spectra = self.calibration.averaged(spectra, self.groups)
        table = self.calibration.predict(spectra, self.level, skip_unusable=True, warn=False)
        predictions = Predictions.of(self.calibration, table)
        notes = [*spectra.notes, *predictions.notes, *([no_final_line_end()] if is_open_ended(file.content) else [])]
        results = self._results(predictions, file.name, notes)
        others = renamed_apart(spectra.samples, [*FIRST_COLUMNS, *results])
        labels = _as_cells(others.rename_axis("sample"))
        return [
            Row(cells | own, digest_of(values.tobytes()), digest_of(repr(own).encode()))
            for cells, own, values in zip(_as_cells(results), labels, spectra.values, strict=True)
        ]

    def cause(self, error: DataError, name: str) -> str:
        """Word an error without the file's name, which has a column of its own."""
        return error.worded_for(self.audience).replace(f"{name}: ", "")

    def failure(self, name: str, cause: str) -> Row:
        """Give the row of a file that has no spectra to predict."""
        tables = {target: self._empty_table(each) for target, each in self.calibration.by_target.items()}
        predictions = Predictions(self.calibration, tables).with_unread({name: cause})
        [cells] = _as_cells(self._results(predictions, name, []))
        return Row(cells, "", digest_of(cause.encode()))

    def _empty_table(self, calibration: TargetCalibration) -> pd.DataFrame:
        """Learn a calibration's columns by predicting its own mean spectrum."""
        source = calibration.input.transfer or calibration.input
        mean = Spectra(source.mean_spectrum[None], source.wavelengths, unit=source.unit, quantity=source.quantity)
        return calibration.predict_alone(mean, self.level, skip_unusable=True).iloc[:0]

    def _results(self, predictions: Predictions, name: str, notes: list[Note]) -> pd.DataFrame:
        table = presenter_for(self.calibration).results_table(predictions)
        if isinstance(self.calibration, Qualitative) and "prediction" not in table:
            table.insert(0, "prediction", self.calibration.said(table).to_numpy())
        taken = {*FIRST_COLUMNS, *LAST_COLUMNS}
        table = table.rename(columns=lambda heading: unused_name(heading, taken)).reset_index(drop=True)
        own = dict.fromkeys(LAST_COLUMNS, "") | {
            "notes": " ".join(note.worded_for(self.audience) for note in notes),
            "calibration": self.name,
            "calibration_id": f"sha256:{self.digest[:ID_LENGTH]}",
            "file": name,
        }
        return table.assign(**own)


def _as_cells(table: pd.DataFrame) -> list[Cells]:
    """Write the cells as `to_csv` does, but with spaces for line ends, so that a row is always one line."""
    headings, *rows = csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig"), newline=""))
    headings = [" ".join(heading.splitlines()) for heading in headings]
    return [dict(zip(headings, (" ".join(cell.splitlines()) for cell in row), strict=True)) for row in rows]
