"""Tables whose axis runs down a column: one spectrum a column, or all spectra one below the other."""

import re

import numpy as np

from fda_core.arrays import Floats, Ints
from fda_core.errors import DataError
from fda_core.io import cells, labels, shapes, signals
from fda_core.io.grid import Grid, take
from fda_core.io.in_rows import (
    check_complete,
    check_no_lost_point,
    chosen_block,
    side_table,
    spectrum_values,
    without_summaries,
)
from fda_core.io.labels import Block
from fda_core.io.layout import AxisColumn, Layout, headings_of
from fda_core.io.options import ReadOptions
from fda_core.io.parts import NoSpectraError, Part, Table

MAX_SAMPLE_ROWS = 60
MIN_SETTINGS = 8


def read_columns(grid: Grid, layout: Layout, options: ReadOptions) -> list[Part]:
    axis, body = layout.axis_column, layout.body
    block = axis.block if axis else Block("", body.rows, np.full(len(body.rows), np.nan))
    if options.spectrum_columns:
        turned = grid.transposed()
        block = chosen_block(turned, options.spectrum_columns, turned.texts(axis.column) if axis else None)
    points = block.positions
    above = _rows_above(grid, points, options)
    heading_rows = [headings_of(grid, row, points) for row in above]
    headings = heading_rows[-1] if heading_rows else [""] * grid.width
    unit = block.unit or _unit(grid, axis, heading_rows, int(points[0]))
    columns: Ints = np.flatnonzero(take(grid.numeric, points, np.arange(grid.width)).any(axis=0))
    if axis:
        _check_rows(grid, axis.column, points, columns)
        if shapes.is_stacked(block.values) and _repeats_are_samples(grid, axis.column, points):
            return _read_stacked(grid, axis.column, block, headings, unit)
    columns, left_out = _spectrum_columns(grid, axis, block, columns, headings)
    if not len(columns):
        raise NoSpectraError("It has an axis but no spectra. Export the table again.")
    check_complete(grid, points, int(columns[0 if len(columns) == 1 else -1]))
    if outside := grid.height - len(points) - len(above):
        left_out.append(f"{outside} row{'s' * (outside > 1)} of other text around the table")

    turned = grid.transposed()
    if axis and not options.spectrum_columns:
        check_no_lost_point(turned, columns, points, axis.column, turned.texts(axis.column))
    wavelengths = None if np.isnan(block.values).any() or (block.is_counter and block.name) else block.values
    details = {
        "orientation": "columns",
        "header_row": grid.row_number(above[0]) if above else 0,
        "spectrum_columns": (grid.row_number(points[0]), grid.row_number(points[-1])),
    }
    choices, doubt = _choices(turned, columns, points, heading_rows)
    if not choices:
        samples = without_summaries(turned, columns, points) if above else columns
        left_out += [f"{grid.column_name(column)}, a summary" for column in np.setdiff1d(columns, samples)]
        choices = [("", samples)]
    parts = []
    for name, samples in choices:
        table = _sample_table(grid, axis, samples, above, heading_rows, points) if len(samples) > 1 else Table()
        values = spectrum_values(turned, samples, points)
        counted = block.is_counter and not unit
        parts.append(Part(name, values, wavelengths, unit, table, counted, [], list(left_out), dict(details), doubt))
    return parts


def _choices(
    turned: Grid, columns: Ints, points: Ints, heading_rows: list[list[str]]
) -> tuple[list[tuple[str, Ints]], str]:
    """The signals on offer, if the columns may be those of one measurement, and why the user must choose, if so."""
    for headings in heading_rows[-3:]:
        order, is_evident = signals.named_signals([headings[column] for column in columns])
        if order:
            choices = [(headings[columns[at]], columns[at : at + 1]) for at in order]
            return choices, "" if is_evident else "It holds several signals of one measurement"
    if not heading_rows and signals.may_be_signals(take(turned.numbers, columns, points), points[0] >= MIN_SETTINGS):
        choices = [(turned.row_name(column), np.array([column])) for column in columns]
        return [*choices, ("all columns", columns)], "Its unnamed columns may be samples or signals of one measurement"
    return [], ""


def _rows_above(grid: Grid, points: Ints, options: ReadOptions) -> list[int]:
    """The rows just above the spectra that are filled across the table: names, units, perhaps targets."""
    top = int(points[0])
    needed = grid.filled[points[:50]].sum(axis=1).max()
    rows: list[int] = []
    for row in range(top - 1, max(-1, top - 1 - MAX_SAMPLE_ROWS), -1):
        is_title = grid.filled[row].sum() < needed / 2 or (grid.filled[row].sum() == 1 and needed > 2)
        if options.header_row == 0 or grid.row_number(row) < (options.header_row or 0) or is_title:
            break
        rows.insert(0, row)
        is_apart = row > 0 and grid.row_number(row - 1) < grid.row_number(row) - 1
        if needed <= 2 or is_apart:
            break
    return rows


def _unit(grid: Grid, axis: AxisColumn | None, heading_rows: list[list[str]], top: int) -> str | None:
    """From the axis column's heading, or from a setting above the table that names the x unit."""
    if axis is None:
        return None
    texts = [axis.heading, *(row[axis.column] for row in heading_rows[-2:])]
    for row in range(top - 1, max(-1, top - 200), -1):
        line = " ".join(grid.texts(row, range(min(4, grid.width))))
        if re.search(r"\bx.?(?:units?|label|axis)|axisunit\[1", line, re.IGNORECASE) or (
            row == top - 1 and labels.names_axis(line)
        ):
            texts.append(line)
    return next(filter(None, map(labels.unit_in, texts)), None)


def _check_rows(grid: Grid, axis_column: int, points: Ints, columns: Ints) -> None:
    """Refuse values that have no wavelength, and a last line that was cut off within its wavelength."""
    for row in np.setdiff1d(np.arange(points[0], points[-1] + 1), points):
        if grid.numeric[row, columns].sum() >= max(1, len(columns) / 2):
            raise DataError(
                f"The wavelength in {grid.place(row, axis_column)} is {grid.texts(row, [axis_column])[0]!r}, which is "
                "not a number. Correct that cell, or keep one table a file."
            )
    if grid.open_ended and points[-1] == grid.height - 2 and grid.numeric[-1, axis_column]:
        check_complete(grid, np.array([grid.height - 1]), int(columns[-1]))


def _spectrum_columns(
    grid: Grid, axis: AxisColumn | None, block: Block, columns: Ints, headings: list[str]
) -> tuple[Ints, list[str]]:
    """The columns of values, less row numbers and further copies of the axis."""
    kept, left_out = [], []
    step = np.median(np.abs(np.diff(block.values)))
    for column in columns.tolist():
        line = grid.numbers[block.positions, column]
        if axis and column == axis.column:
            continue
        offset = np.abs(line - block.values)
        if axis and (offset < step / 100).all():
            continue
        is_axis = (labels.names_axis(headings[column]) or labels.names_channel(headings[column])) and shapes.is_ordered(
            line
        )
        is_near_axis = axis is not None and not block.is_counter and (offset < 3 * step).mean() > 0.9
        is_second_of_pair = axis is not None and column > axis.column + 1 and (column - axis.column) % 2 == 0
        is_like_axis = axis is not None and column < grid.width - 1 and _is_like_axis(line, block.values)
        if is_second_of_pair and (is_near_axis or is_like_axis):
            raise DataError(
                f"{grid.column_name(column).capitalize()} is another axis, which differs from the first. Save each "
                "spectrum in a file of its own, and give the files together."
            )
        if is_axis or (axis and column < axis.column and shapes.is_ordered(line)) or (np.diff(line) == 1).all():
            left_out.append(f"{grid.column_name(column)}, row numbers or a second axis")
        else:
            kept.append(column)
    return np.array(kept, dtype=int), left_out


def _is_like_axis(line: Floats, axis: Floats) -> bool:
    line = line[np.isfinite(line)]
    overlaps = len(line) > 7 and line.min() < axis.max() and line.max() > axis.min()
    return bool(overlaps and shapes.order_share(line) == 1 and shapes.is_steady(line))


def _sample_table(
    grid: Grid, axis: AxisColumn | None, samples: Ints, above: list[int], heading_rows: list[list[str]], points: Ints
) -> Table:
    """The rows above the spectra, and the named rows of numbers below them, as columns of sample data."""
    below = [
        row
        for row in range(points[-1] + 1, min(grid.height, points[-1] + 1 + MAX_SAMPLE_ROWS))
        if axis
        and grid.filled[row, samples].mean() > 0.5
        and not labels.names_summary(grid.texts(row, [axis.column])[0])
    ]
    table = Table(decimal=grid.decimal)
    in_pairs = bool((np.diff(samples) == 2).all())
    for row, texts in zip(above + below, heading_rows + [grid.texts(row) for row in below], strict=True):
        name = texts[axis.column] if axis else ""
        values = [texts[column] for column in samples]
        if in_pairs and not any(values):  # the names stand above each spectrum's own copy of the axis
            name, values = "", [texts[column - 1] for column in samples]
        if labels.names_axis(name) or labels.names_channel(name) or not cells.is_word(name):
            if len(set(values)) == 1:
                continue
            name = ""
        table.add(name, values, grid.row_name(row))
    return table


def _repeats_are_samples(grid: Grid, axis_column: int, points: Ints) -> bool:
    """Equal wavelengths in adjacent rows come from rounding, unless another column tells samples apart."""
    if (np.diff(grid.numbers[points, axis_column]) == 0).mean() < 0.2:
        return True
    others = np.delete(grid.numbers[points], axis_column, axis=1)
    return (
        any(np.isnan(line).all() or len(np.unique(line)) < len(line) / 10 for line in others.T) and others.shape[1] > 1
    )


def _read_stacked(grid: Grid, axis_column: int, block: Block, headings: list[str], unit: str | None) -> list[Part]:
    """The k-th time a wavelength occurs, it belongs to the k-th spectrum."""
    axis, counts = np.unique(block.values, return_counts=True)
    check_complete(grid, block.positions, int(np.flatnonzero(grid.filled[block.positions[0]])[-1]))
    if counts.min() < counts.max():
        raise DataError(
            f"The spectra lie one below the other, and the wavelength {axis[counts.argmin()]:g} is missing from some. "
            "The file may be cut off. Export it again, with every spectrum on the same axis."
        )
    rows = block.positions[np.argsort(block.values, kind="stable")].reshape(len(axis), -1).T
    constant, varying = [], []
    for column in np.flatnonzero(grid.filled[block.positions].any(axis=0)).tolist():
        values = grid.numbers[rows, column]
        if column == axis_column:
            continue
        if np.isnan(values).all():
            texts = grid.text_block(rows.ravel(), [column]).reshape(rows.shape)
            if (texts != texts[:, :1]).any():
                raise DataError(
                    f"The spectra lie one below the other, but {grid.column_name(column)} changes within a spectrum. "
                    "Sort the rows by sample and wavelength."
                )
            constant.append(column)
        elif (np.isnan(values) | (values == values[:, :1])).all():
            constant.append(column)
        elif not (np.diff(grid.numbers[block.positions, column]) == 1).all():
            varying.append(column)
    if not varying:
        raise NoSpectraError("It has an axis but no values that change along it. Export the table again.")
    table = side_table(grid, rows[:, 0], np.array(constant, dtype=int), [headings[column] for column in constant])
    notice = f"The file holds {len(rows):,} spectra one below the other."
    parts = []
    for column in varying:
        spectrum_values(grid, block.positions, np.array([column]))
        name = (headings[column] or grid.column_name(column)) if len(varying) > 1 else ""
        values = grid.numbers[rows, column]
        parts.append(Part(name, values, axis, unit, table, notices=[notice], details={"orientation": "columns"}))
    return parts
