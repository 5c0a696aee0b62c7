"""Tables with one spectrum a column."""

from dataclasses import dataclass, replace

import numpy as np

from fda_core._base.arrays import Ints
from fda_core._base.errors import DataError
from fda_core._base.wording import with_options
from fda_core.io.options import AmbiguousFileError, ReadOptions
from fda_core.io.parts import NoSpectraError, Part
from fda_core.io.tables import extraction, settings, shapes, signals
from fda_core.io.tables.axis_column import MAX_HEADING_ROWS, AxisColumn
from fda_core.io.tables.blocks import Block
from fda_core.io.tables.column_headings import axis_unit, column_quantities, rows_above, sample_table
from fda_core.io.tables.grid import Grid, take
from fda_core.io.tables.header import headings_of
from fda_core.io.tables.layout import AXIS_WITHOUT_SPECTRA, Layout
from fda_core.io.tables.pairs import Pair, find_pairs, is_another_axis
from fda_core.io.tables.pieces import parts_of_pieces, with_quantities
from fda_core.io.tables.stacked import holds_stacked_spectra, read_stacked
from fda_core.notes.phrases import counted
from fda_core.samples import headings as labels

# So many rows above a table are an instrument's settings, and so the table is of one measurement.
MIN_SETTINGS = 8


@dataclass(frozen=True)
class Choices:
    """The columns of each part on offer, with its name. `doubt` says why the user must choose, if so."""

    parts: list[tuple[str, Ints]]
    doubt: str = ""


def read_columns(grid: Grid, layout: Layout, options: ReadOptions) -> list[Part]:
    """Read the table as one part, or as one for each signal where its columns are of one measurement."""
    axis = layout.axis_column
    turned = grid.transposed()
    block = _points(turned, layout, options)
    points = block.positions
    above = rows_above(grid, points, options)
    heading_rows = [headings_of(grid, row, points) for row in above]
    headings = heading_rows[-1] if heading_rows else [""] * grid.width
    rows_by_position = dict(zip(above, heading_rows, strict=True))
    top = int(points[0])
    if axis and (pairs := find_pairs(grid, top, headings)):
        last_row = int(points[-1]) if options.spectrum_columns else grid.height
        pairs = [replace(pair, rows=pair.rows[pair.rows <= last_row]) for pair in pairs]
        return _read_pairs(grid, axis, pairs, rows_by_position)
    unit = block.unit or (axis_unit(grid, axis.column, axis.heading, heading_rows, top) if axis else None)
    stated = settings.stated_quantity(settings.lines_above(grid, top))
    columns: Ints = np.flatnonzero(take(grid.numeric, points, np.arange(grid.width)).any(axis=0))
    if axis:
        _check_rows(grid, axis.column, points, columns)
        if holds_stacked_spectra(grid, axis.column, block):
            return read_stacked(grid, axis.column, block, headings, unit, stated)

    columns, left_out = _spectrum_columns(grid, axis, block, columns, headings)
    if not len(columns):
        raise NoSpectraError(AXIS_WITHOUT_SPECTRA)
    extraction.check_complete(grid, points, last_column=int(columns[-1]))
    if not options.spectrum_columns:
        _check_stated_points(grid, points)
    if not axis and not options.spectrum_columns:
        extraction.check_no_hidden_target(turned, columns, points)
    if axis and not options.spectrum_columns:
        extraction.check_no_lost_point(turned, columns, points, axis.column, turned.texts(axis.column))
    other_rows = grid.height - len(points) - len(above)
    if other_rows:
        left_out.append(f"{counted(other_rows, 'row')} of other text around the table")

    choices = _signal_choices(turned, columns, points, heading_rows)
    if choices:
        stated = None  # a setting does not say which of the signals it is about
    else:
        samples = extraction.without_summaries(turned, columns, points) if above else columns
        left_out += [f"{grid.column_name(column)}, a summary" for column in np.setdiff1d(columns, samples)]
        choices = Choices([("", samples)])
    parts = []
    for name, samples in choices.parts:
        part = Part(
            name=name,
            values=extraction.spectrum_values(turned, samples, points),
            axis=block.axis,
            unit=unit,
            is_numbered=block.is_counter and not unit,
            left_out=list(left_out),
            doubt=choices.doubt,
        )
        if len(samples) > 1:
            part.table = sample_table(grid, axis, samples, rows_by_position, points)
        part.used_options = ReadOptions(
            orientation="columns",
            header_row=grid.row_number(above[0]) if above else 0,
            spectrum_columns=(grid.row_number(points[0]), grid.row_number(points[-1])),
        )
        quantities = column_quantities(grid, samples, heading_rows, top, stated=stated)
        parts.append(with_quantities(part, quantities, [grid.column_name(column) for column in samples]))
    return parts


def _read_pairs(grid: Grid, axis: AxisColumn, pairs: list[Pair], above: dict[int, list[str]]) -> list[Part]:
    """Read each pair of columns as a spectrum with its own axis, unit and quantity."""
    turned = grid.transposed()
    heading_rows = list(above.values())
    longest = max((pair.rows for pair in pairs), key=len)
    top = int(longest[0])
    columns = np.array([pair.value_column for pair in pairs])
    stated = settings.stated_quantity(settings.lines_above(grid, top))
    quantities = column_quantities(grid, columns, heading_rows, top, stated=stated)
    pieces = []
    for pair, quantity in zip(pairs, quantities, strict=True):
        extraction.check_complete(grid, pair.rows[-1:], last_column=pair.value_column)
        heading = heading_rows[-1][pair.axis_column] if heading_rows else ""
        piece = Part(
            name=grid.column_name(pair.value_column),
            values=extraction.spectrum_values(turned, np.array([pair.value_column]), pair.rows),
            axis=grid.numbers[pair.rows, pair.axis_column],
            unit=axis_unit(grid, pair.axis_column, heading, heading_rows, top),
            used_options=ReadOptions(orientation="columns", header_row=grid.row_number(min(above)) if above else 0),
            quantity=quantity,
        )
        pieces.append(piece)
    first_axis = replace(axis, column=pairs[0].axis_column)
    return parts_of_pieces(pieces, sample_table(grid, first_axis, columns, above, longest))


def _points(turned: Grid, layout: Layout, options: ReadOptions) -> Block:
    """The rows that hold the points of the spectra, with their wavelengths."""
    axis = layout.axis_column
    if options.spectrum_columns:
        return extraction.chosen_block(turned, options.spectrum_columns, turned.texts(axis.column) if axis else None)
    return axis.block if axis else Block.without_axis(layout.body.rows)


def _signal_choices(turned: Grid, columns: Ints, points: Ints, heading_rows: list[list[str]]) -> Choices | None:
    """The signals on offer, or None where the columns are different samples."""
    own_headings = [[headings[column] for column in columns] for headings in heading_rows]
    in_pairs = bool((np.diff(columns) == 2).all())
    has_row_of_names = any(len(set(row)) > 1 and not any(map(signals.names_signal, row)) for row in own_headings)
    for headings, own in list(zip(heading_rows, own_headings, strict=True))[-MAX_HEADING_ROWS:]:
        order, is_evident = signals.named_signals(own, have_own_names=in_pairs or has_row_of_names)
        if order:
            named = [(headings[column], np.array([column])) for column in columns[order]]
            return Choices(named, "" if is_evident else "It holds several signals of one measurement")
    if heading_rows:
        return None
    if not signals.may_be_signals(take(turned.numbers, columns, points), has_settings=points[0] >= MIN_SETTINGS):
        return None
    unnamed = [(turned.row_name(column), np.array([column])) for column in columns]
    doubt = "Its unnamed columns may be samples or signals of one measurement"
    return Choices([*unnamed, ("all columns", columns)], doubt)


def _check_rows(grid: Grid, axis_column: int, points: Ints, columns: Ints) -> None:
    """Refuse values that have no wavelength, and a last line that was cut off within its wavelength."""
    for row in np.setdiff1d(np.arange(points[0], points[-1] + 1), points):
        if grid.numeric[row, columns].sum() >= max(1, len(columns) / 2):
            raise DataError(
                f"The wavelength in {grid.place(row, axis_column)} is {grid.text(row, axis_column)!r}, which is "
                "not a number. Correct that cell, or keep one table a file."
            )
    if grid.open_ended and points[-1] == grid.height - 2 and grid.numeric[-1, axis_column]:
        extraction.check_complete(grid, np.array([grid.height - 1]), last_column=int(columns[-1]))


def _check_stated_points(grid: Grid, points: Ints) -> None:
    """Refuse a table that runs to the end of the file with fewer points than its settings state."""
    stated = settings.stated_points(settings.lines_above(grid, int(points[0])))
    if len(points) < stated and points[-1] == grid.height - 1:
        first, last = map(grid.row_number, points[[0, -1]])
        raise AmbiguousFileError(
            with_options(
                f"The file states {stated:,} points, but holds {len(points):,}. It seems cut off.",
                f"Export it again. If it was shortened on purpose, set {{spectrum_columns}} to run from {first} to "
                f"{last}, and {{orientation}} to {{=columns}}.",
            ),
            "spectrum_columns",
        )


def _spectrum_columns(
    grid: Grid, axis: AxisColumn | None, block: Block, columns: Ints, headings: list[str]
) -> tuple[Ints, list[str]]:
    """The columns of values, less row numbers and further copies of the axis, and phrases for what was left out."""
    kept = []
    left_out = []
    step = float(np.median(np.abs(np.diff(block.values))))
    for column in columns.tolist():
        line = grid.numbers[block.positions, column]
        if axis:
            is_copy_of_axis = (np.abs(line - block.values) < step / 100).all()
            if column == axis.column or is_copy_of_axis:
                continue
            starts_a_pair = column > axis.column and (column - axis.column) % 2 == 0
            has_partner = column < grid.width - 1
            if starts_a_pair and has_partner and not block.is_counter and is_another_axis(line, block.values):
                raise DataError(
                    f"{grid.column_name(column).capitalize()} is another axis, which differs from the first. Keep "
                    "one column of values beside each axis, or save each spectrum in a file of its own."
                )
        heading = headings[column]
        is_named_as_axis = labels.names_channel(heading) or labels.names_axis(heading)
        is_named_as_axis |= labels.may_name_axis(heading) and shapes.is_even(line)
        is_before_axis = axis is not None and column < axis.column
        if shapes.counts_by_one(line) or ((is_named_as_axis or is_before_axis) and shapes.is_ordered(line)):
            left_out.append(f"{grid.column_name(column)}, row numbers or a second axis")
        else:
            kept.append(column)
    return np.array(kept, dtype=int), left_out
