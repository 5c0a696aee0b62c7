"""What was understood about the files, for a screen or for JSON."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from fda_core.notes import Note
from fda_core.spectra import Spectra


@dataclass(frozen=True)
class ColumnSummary:
    r"""A column beside the spectra, as `Reading.columns` describes it.

    Attributes
    ----------
    name : str
    numeric : bool
        Whether it holds numbers rather than text.
    missing : int
        How many of its cells have no value.
    made_missing : int
        How many of those held text such as `<0.1`.
    examples : tuple of str
        The first few of those texts.

    Examples
    --------
    >>> from fda_core import NamedBytes, inspect_spectra
    >>> file = NamedBytes("meat.csv", b"id,fat,850,852,854\na,12.5,2.61,2.62,2.64\nb,<0.1,2.83,2.84,2.87\n")
    >>> inspect_spectra(file).columns
    (ColumnSummary(name='fat', numeric=True, missing=1, made_missing=1, examples=('<0.1',)),)
    """

    name: str
    numeric: bool
    missing: int
    made_missing: int = 0
    examples: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Reading:
    r"""Spectra, and how they were read. `inspect_spectra` returns it.

    An attribute that is named like a field of `ReadOptions` holds the value that was used, or `None` where it does
    not apply. With several files, those attributes describe the first.

    Attributes
    ----------
    spectra : Spectra
    files : tuple of str
        The files that held spectra.
    file_of_spectrum : tuple of str
        The file of each spectrum.
    format : str
        Such as "text table", "Excel" or "Bruker OPUS".
    parts : tuple of str
        Every sheet, array or signal that holds spectra, the one taken included.
    reference_parts : tuple of str
        The sheets or arrays that could hold reference values.
    has_axis : bool
        False where the points are merely numbered.
    columns : tuple of ColumnSummary
        One for each column of `spectra.samples`.
    left_out : tuple of str
        The files, sheets, rows and columns that were not used.
    unread : dict of Note
        With `skip_unreadable`, why each file that was passed over could not be used, by its name.
    spectra_without_reference, references_without_spectrum : tuple of str
        The ids that found no partner.
    candidates : dict
        For some of `spectra_without_reference`, the id among `references_without_spectrum` that is most like it.
        It never has another number.
    paired_with : tuple of str or None
        For each spectrum, the id of its row of reference values, or the like of "row 7" where that has none.
    spectra_with_clash : tuple of str
        The ids that have several rows, which disagree. Those values are missing.
    group_columns : tuple of str
        The columns of `spectra.samples` that look like groups of replicates, the likeliest first.
    notices : tuple of Note
        What was guessed, changed or left out. They are the same as `spectra.notes`.

    Examples
    --------
    >>> from fda_core import NamedBytes, inspect_spectra
    >>> file = NamedBytes("meat.csv", b"id,fat,850,852,854\na,12.5,2.61,2.62,2.64\nb,40.1,2.83,2.84,2.87\n")
    >>> reading = inspect_spectra(file)
    >>> reading.orientation, reading.header_row, reading.spectrum_columns
    ('rows', 1, (3, 5))
    >>> reading.to_dict()["axis"]
    [850.0, 854.0]
    """

    spectra: Spectra
    files: tuple[str, ...]
    file_of_spectrum: tuple[str, ...]
    format: str
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    orientation: str | None = None
    header_row: int | None = None
    spectrum_columns: tuple[int, int] | None = None
    part: str | None = None
    parts: tuple[str, ...] = ()
    has_axis: bool = True
    id_column: str | None = None
    columns: tuple[ColumnSummary, ...] = ()
    reference_parts: tuple[str, ...] = ()
    join: str | None = None
    join_column: str | None = None
    unread: dict[str, Note] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()
    spectra_without_reference: tuple[str, ...] = ()
    references_without_spectrum: tuple[str, ...] = ()
    candidates: dict[str, str] = field(default_factory=dict)
    paired_with: tuple[str | None, ...] = ()
    spectra_with_clash: tuple[str, ...] = ()
    group_columns: tuple[str, ...] = ()
    notices: tuple[Note, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Everything but the values themselves, as plain data that `json.dumps` takes."""
        axis = self.spectra.wavelengths
        summary: dict[str, Any] = {
            "spectra": len(self.spectra),
            "points": len(axis),
            "axis": [float(axis[0]), float(axis[-1])],
            "unit": self.spectra.unit,
            "quantity": self.spectra.quantity,
        }
        for attribute in fields(self):
            value = getattr(self, attribute.name)
            summary.setdefault(attribute.name, list(value) if isinstance(value, tuple) else value)
        summary["columns"] = [{**asdict(column), "examples": list(column.examples)} for column in self.columns]
        summary["notices"] = [str(notice) for notice in self.notices]
        return summary
