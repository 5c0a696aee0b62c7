"""The two public calls."""

import io
from typing import Any

import pandas as pd

from fda_core.io.options import ReadOptions
from fda_core.io.reading import ColumnSummary, Reading
from fda_core.io.sources import Source, each_file, reading_file
from fda_core.spectra import Spectra


def read_spectra(source: Source, references: Source | None = None, **options: Any) -> Spectra:
    """The spectra of `inspect_spectra`."""
    return inspect_spectra(source, references, **options).spectra


def inspect_spectra(
    source: Source,
    references: Source | None = None,
    *,
    test: Source | None = None,
    test_references: Source | None = None,
    options: ReadOptions | None = None,
    **corrections: Any,
) -> Reading:
    """Read a wide CSV. `corrections` are fields of `ReadOptions`."""
    file, _ = next(each_file(source))
    with reading_file(file.name):
        table = pd.read_csv(io.BytesIO(file.content))
        table = table.set_index("sample") if "sample" in table else table
        axis = pd.to_numeric(table.columns, errors="coerce")
        spectra = Spectra(table.loc[:, axis.notna()], axis.dropna(), table.loc[:, axis.isna()])
    columns = tuple(
        ColumnSummary(str(name), column.dtype.kind in "if", int(column.isna().sum()))
        for name, column in spectra.samples.items()
    )
    return Reading(spectra=spectra, files=(file.name,), format="text table", columns=columns)
