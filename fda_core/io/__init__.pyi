# The public names. `__init__.py` reads this list, and imports each name when it is first used.

from .api import inspect_spectra, join_references, read_spectra
from .joining.ids import match_ids
from .limits import MAX_COLUMNS, MAX_FILE_BYTES
from .options import CHOICES, AmbiguousFileError, ReadOptions
from .parts import ReferenceTableError
from .reading import ColumnSummary, Reading
from .sources import NamedBytes, Source

__all__ = [
    "CHOICES",
    "MAX_COLUMNS",
    "MAX_FILE_BYTES",
    "AmbiguousFileError",
    "ColumnSummary",
    "NamedBytes",
    "ReadOptions",
    "Reading",
    "ReferenceTableError",
    "Source",
    "inspect_spectra",
    "join_references",
    "match_ids",
    "read_spectra",
]
