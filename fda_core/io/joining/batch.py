"""Spectra on their way from the files to a `Reading`."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from fda_core._base.arrays import Floats
from fda_core._base.wording import Wording
from fda_core.io.joining.columns import Samples
from fda_core.io.options import ReadOptions
from fda_core.io.parts import Part
from fda_core.io.tables import cells
from fda_core.notes import Note
from fda_core.spectra.quantity import Stated


@dataclass(kw_only=True)
class Batch:
    """Spectra on one ascending axis. An attribute that is named like one of `Reading` means the same.

    Attributes
    ----------
    file_of_row : the name of each spectrum's file
    used_options : what the reader decided, or was told, for the first file
    id_heading : the heading that the file of spectra gives its ids, if any
    named_after_files : whether each file holds one spectrum, whose id is the file's name
    reference_ids : the id of each spectrum's row of reference values, where several spectra share one
    paired_by_hand : the ids for which a pair of `ReadOptions.pairs` was used
    joined_columns : those that a table gave, and whether that table was given as `references`
    ids_matched : for each table that `ReadOptions.join` joined by order or number, whether its ids would have done
    """

    values: Floats
    axis: Floats
    unit: str | None
    quantity: Stated | None
    has_axis: bool
    samples: Samples
    file_of_row: list[str]
    files: tuple[str, ...]
    format: str
    used_options: ReadOptions
    parts: tuple[str, ...]
    id_heading: str | None
    named_after_files: bool
    reference_parts: tuple[str, ...] = ()
    reference_ids: list[str] | None = None
    spectra_without_reference: tuple[str, ...] = ()
    references_without_spectrum: tuple[str, ...] = ()
    paired_by_hand: tuple[str, ...] = ()
    paired_with: dict[int, str] = field(default_factory=dict)  # by the spectrum's position
    spectra_with_clash: tuple[str, ...] = ()
    joined_columns: dict[str, bool] = field(default_factory=dict)
    ids_matched: tuple[bool, ...] = ()
    notices: list[Note] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    unread: dict[str, Wording] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def first_file(self) -> str:
        return self.files[0]

    @property
    def ids_or_row_numbers(self) -> list[str]:
        return self.samples.ids or [str(number) for number in range(1, len(self) + 1)]

    def as_part(self) -> Part:
        """The spectra alone, under the name of the first file."""
        is_numbered = not self.has_axis
        return Part(self.first_file, self.values, self.axis, self.unit, is_numbered=is_numbered, quantity=self.quantity)


def file_stem(name: str) -> str:
    """A file's name without its folder and its extension."""
    return cells.tidy(PurePosixPath(name).stem)
