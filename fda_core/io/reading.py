"""What was understood about the files, for a screen or for JSON."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from fda_core.spectra import Spectra


@dataclass(frozen=True)
class ColumnSummary:
    """A column beside the spectra. `made_missing` counts the missing cells that held text such as `<0.1`."""

    name: str
    numeric: bool
    missing: int
    made_missing: int = 0
    examples: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Reading:
    """Spectra, and how they were read.

    A field named like a field of `ReadOptions` holds the value that was used, or `None` where it does not apply.
    With several files, those fields describe the first.

    Attributes
    ----------
    parts : every sheet, array or signal block that holds spectra, the one taken included
    reference_parts : the sheets or arrays that could hold reference values
    has_axis : False where the points are merely numbered
    left_out : the files, sheets, rows and columns that were not used
    spectra_without_reference, references_without_spectrum : ids that found no partner
    group_columns : columns of `spectra.samples` that look like replicate groups, the likeliest first
    notices : plain sentences, the same as `spectra.notes`
    """

    spectra: Spectra
    files: tuple[str, ...]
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
    left_out: tuple[str, ...] = ()
    spectra_without_reference: tuple[str, ...] = ()
    references_without_spectrum: tuple[str, ...] = ()
    group_columns: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Everything but the values themselves, as plain data that `json.dumps` takes."""
        axis = self.spectra.wavelengths
        summary: dict[str, Any] = {
            "spectra": len(self.spectra),
            "points": len(axis),
            "axis": [float(axis[0]), float(axis[-1])],
            "unit": self.spectra.unit,
        }
        for field in fields(self):
            value = getattr(self, field.name)
            summary.setdefault(field.name, list(value) if isinstance(value, tuple) else value)
        summary["columns"] = [{**asdict(column), "examples": list(column.examples)} for column in self.columns]
        return summary
