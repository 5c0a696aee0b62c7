"""Taking spectra and sample data out of a grid, and refusing what would give wrong numbers.

Everything here is written for one spectrum a row. Spectra in columns come as a transposed grid.
"""

import re
from collections.abc import Sequence

import numpy as np

from fda_core._base.arrays import Floats, Ints
from fda_core._base.errors import DataError
from fda_core._base.wording import with_options
from fda_core.io.options import AmbiguousFileError
from fda_core.io.parts import Table
from fda_core.io.tables import cells, shapes
from fda_core.io.tables.blocks import Block, find_blocks
from fda_core.io.tables.grid import Grid, take
from fda_core.samples import headings as labels

SHOWN_CHARACTERS = 40
# With fewer rows, one may be the sum of the others by design, as a mixture is.
MIN_ROWS_FOR_TOTAL = 5
# How much of the spectra is compared with a row or column in doubt.
COMPARED_SPECTRA = 50
COMPARED_NEIGHBOURS = 8
COMPARED_POINTS = 20
_MISTYPED_WAVELENGTH = re.compile(r"\d\D{0,2}\d\D{0,2}\d")


def chosen_block(grid: Grid, ends: tuple[int, int], headings: list[str] | None) -> Block:
    """The columns that the user named as the spectrum, with their wavelengths if the headings give them all."""
    first, last = ends
    numbers = np.array([grid.column_number(column) for column in range(grid.width)])
    columns = np.flatnonzero((numbers >= first) & (numbers <= last))
    if not len(columns) or last > numbers[-1]:
        raise DataError(
            with_options(
                f"The table runs from {numbers[0]} to {numbers[-1]}, not from {ends[0]} to {ends[1]}.",
                "Set {spectrum_columns} within it.",
            )
        )
    if headings:
        for block in find_blocks([headings[column] for column in columns], grid.decimal):
            if len(block) == len(columns):
                return Block(block.name, columns, block.values, block.unit)
    return Block.without_axis(columns)


def without_summaries(grid: Grid, rows: Ints, spectrum: Ints) -> Ints:
    """The rows, less those at the end that are totals or means of the others."""
    while len(rows) > 2:
        if not (labels.names_summary(grid.first_text(rows[-1])) or _ends_in_total(grid, rows, spectrum)):
            break
        rows = rows[:-1]
    return rows


def _ends_in_total(grid: Grid, rows: Ints, spectrum: Ints) -> bool:
    if len(rows) < MIN_ROWS_FOR_TOTAL:
        return False
    values = take(grid.numbers, rows, spectrum[:COMPARED_POINTS])
    total = values[:-1].sum(axis=0)
    return bool(total.all() and np.allclose(values[-1], total, rtol=1e-5, atol=0))


def side_table(grid: Grid, rows: Ints, columns: Ints, headings: list[str]) -> Table:
    """Return these cells as a table of named columns of text."""
    table = Table(decimal=grid.decimal)
    texts = grid.text_block(rows, columns).T.tolist()
    for column, heading, values in zip(columns, headings, texts, strict=True):
        if heading or any(values):
            table.add(heading, values, fallback=grid.column_name(column))
    return table


def spectrum_values(grid: Grid, rows: Ints, columns: Ints) -> Floats:
    """The numbers, with NaN for cells that are empty or say so. Any other text is refused."""
    is_text = take(grid.filled, rows, columns) & ~take(grid.numeric, rows, columns)
    for position in np.flatnonzero(is_text.any(axis=1)):
        row = rows[position]
        text_columns = columns[is_text[position]]
        for column, text in zip(text_columns, grid.texts(row, text_columns), strict=True):
            if not cells.is_missing(text):
                raise DataError(
                    f"The spectrum has {text[:SHOWN_CHARACTERS]!r} in {grid.place(row, column)}, which is not a "
                    "number. Correct or empty that cell."
                )
    return take(grid.numbers, rows, columns)


def check_complete(grid: Grid, rows: Ints, *, last_column: int) -> None:
    """Refuse a line of text that ends before the spectrum does, or a last line that ends early."""
    if grid.lengths is None:
        return
    lengths = grid.lengths[grid.rows[rows]]
    needed = np.full(len(rows), grid.columns[last_column] + 1)
    if grid.open_ended and rows[-1] == grid.height - 1 and len(rows) > 1:
        needed[-1] = max(needed[-1], lengths[:-1].min())
    is_short = lengths < needed
    if is_short.any():
        first = int(np.argmax(is_short))
        cause = "The file seems cut off" if rows[first] == grid.height - 1 else "Cells are missing from it"
        raise DataError(
            f"{grid.row_name(rows[first]).capitalize()} has {lengths[first]:,} cells where {needed[first]:,} are "
            f"needed. {cause}. Export the file again, or delete that row."
        )


def check_no_lost_point(grid: Grid, rows: Ints, spectrum: Ints, header_row: int, headings: Sequence[str]) -> None:
    """Refuse a column that continues the spectrum but whose wavelength is mistyped or missing."""
    too_short_to_judge = len(spectrum) < 4
    if too_short_to_judge:
        return
    rows = rows[:COMPARED_SPECTRA]
    gaps = spectrum[np.flatnonzero(np.diff(spectrum) == 2)] + 1
    for column in [*gaps.tolist(), int(spectrum[0]) - 1, int(spectrum[-1]) + 1]:
        if not 0 <= column < grid.width:
            continue
        heading = headings[column]
        is_suspect = column in gaps or cells.is_missing(heading) or _MISTYPED_WAVELENGTH.search(heading)
        nearest = spectrum[np.argsort(np.abs(spectrum - column), kind="stable")[:COMPARED_NEIGHBOURS]]
        if is_suspect and shapes.continues(grid.numbers[rows, column], grid.numbers[np.ix_(rows, nearest)]):
            raise AmbiguousFileError(
                with_options(
                    f"The wavelength in {grid.place(header_row, column)} is {heading!r}, which is not a number, "
                    "though its values continue the spectrum.",
                    "Correct that cell, or set {spectrum_columns}.",
                ),
                "spectrum_columns",
            )


def check_no_hidden_target(grid: Grid, rows: Ints, spectrum: Ints) -> None:
    """Ask about columns at either end that may be noisy points, or reference values of the same size."""
    before, after = shapes.unrelated_columns(take(grid.numbers, rows[: shapes.SAMPLE_ROWS], spectrum))
    if not before and not after:
        return
    related = spectrum[before : len(spectrum) - after]
    names = ", ".join(grid.column_name(column) for column in np.setdiff1d(spectrum, related))
    first, last, related_first, related_last = map(grid.column_number, [*spectrum[[0, -1]], *related[[0, -1]]])
    also = " Set {orientation} to {=columns} too." if grid.flipped else ""
    raise AmbiguousFileError(
        with_options(
            f"The values in {names} do not vary as the points beside them do, or have fewer digits, and no heading "
            "says whether they belong to the spectra.",
            f"Set {{spectrum_columns}} to run from {related_first} to {related_last} if they are sample data, or from "
            f"{first} to {last} if they are points.{also}",
        ),
        "spectrum_columns",
    )
