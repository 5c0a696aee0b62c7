"""The column that could be the axis, where spectra run down the table."""

from dataclasses import dataclass

import numpy as np

from fda_core.io.tables import shapes
from fda_core.io.tables.blocks import LOWEST_WAVELENGTH, Block, find_blocks
from fda_core.io.tables.body import LONG_ENOUGH_TO_TRUST, MIN_POINTS_WITH_AXIS, Body
from fda_core.io.tables.grid import Grid
from fda_core.io.tables.header import headings_of
from fda_core.samples import headings as labels

# In a narrow table, such as tidy data, any column may be the axis. In a wide one it is among the first.
MAX_TIDY_COLUMNS = 16
LEADING_COLUMNS = 4
MAX_HEADING_ROWS = 3
# A number beyond the body continues the axis if it is less than this many steps on.
MAX_STEPS_ON = 4
# A rising column whose values are all below this is more likely a signal than an axis.
SIGNAL_CEILING = 50


@dataclass(frozen=True)
class AxisColumn:
    """A column of wavelengths or counters. The positions of `block` are rows."""

    column: int
    block: Block
    heading: str


def find_axis_column(grid: Grid, body: Body) -> AxisColumn | None:
    """Find the likeliest axis: one named as such, else a stacked one, else one in the first two columns."""
    is_narrow = grid.width <= MAX_TIDY_COLUMNS
    searched = grid.width if is_narrow and grid.width > 1 else min(LEADING_COLUMNS, grid.width - 1)
    ordered = []
    stacked = []
    for column in range(searched):
        block = _numbers_down(grid, column, start=int(body.rows[0]), stop=int(body.rows[-1]) + 1)
        if block is None:
            continue
        heading = _heading_above(grid, column, block)
        candidate = AxisColumn(column, block, heading)
        if is_narrow and _is_stacked_axis(block) and not labels.names_id(heading):
            stacked.append(candidate)
        is_unsorted_axis = labels.may_name_axis(heading) and (column == 0 or shapes.is_steady(np.unique(block.values)))
        if shapes.is_ordered(block.values) or is_unsorted_axis or _steps_back_once(block):
            ordered.append(candidate)

    named = [axis for axis in ordered if _is_named_axis(axis)]
    if named:
        return min(named, key=_drawbacks)
    if stacked:
        return stacked[0]
    by_column = {axis.column: axis for axis in ordered}
    first = by_column.get(0)
    second = by_column.get(1)
    # A second column can be the axis only beside row or pixel numbers; otherwise it is a spectrum that rises.
    if first and second and first.block.is_counter and not second.block.is_counter and grid.width > 2:
        values = second.block.values
        if shapes.is_even(values) and values.max() > SIGNAL_CEILING:
            return second
    return first


def _drawbacks(axis: AxisColumn) -> tuple[bool, bool, bool]:
    """A column called x may be a position on a map. Raman spectra are compared by shift, whatever the laser."""
    is_called_x = labels.fold(axis.heading).strip("# ") == "x"
    return is_called_x, not labels.names_axis(axis.heading), not labels.names_raman_shift(axis.heading)


def _heading_above(grid: Grid, column: int, block: Block) -> str:
    """Return the nearest heading above a column that names an axis, or else the nearest that may, or the nearest."""
    top = int(block.positions[0])
    found = []
    for row in reversed(range(max(0, top - MAX_HEADING_ROWS), top)):
        headings = headings_of(grid, row, block.positions)
        is_title = sum(map(bool, headings)) < min(2, grid.width / 2)
        if is_title:
            break
        if labels.names_axis(headings[column]):
            return headings[column]
        # A row of numbers, such as "thickness (um), 10, 20", describes the samples.
        is_sample_data = grid.numeric[row].sum() >= max(1, grid.width - 1) and row != top - 1
        if not is_sample_data:
            found.append(headings[column])
    return next(filter(labels.may_name_axis, found), found[0] if found else "")


def _is_named_axis(axis: AxisColumn) -> bool:
    has_points = len(np.unique(axis.block.values)) >= MIN_POINTS_WITH_AXIS
    return has_points and not axis.block.is_counter and labels.may_name_axis(axis.heading)


def _is_stacked_axis(block: Block) -> bool:
    distinct = np.unique(block.values)
    if len(distinct) < LONG_ENOUGH_TO_TRUST or distinct[0] <= LOWEST_WAVELENGTH:
        return False
    could_be_sample_numbers = np.median(np.diff(distinct)) == 1
    return not could_be_sample_numbers and shapes.is_stacked(block.values) and shapes.is_steady(distinct)


def _steps_back_once(block: Block) -> bool:
    """Whether an axis is out of order only where a detector changes."""
    steps_back = (np.diff(block.values) < 0).sum()
    return bool(len(block) > 5 and steps_back == 1 and block.values.min() > LOWEST_WAVELENGTH)


def _numbers_down(grid: Grid, column: int, *, start: int, stop: int) -> Block | None:
    """The numbers in a column, with the rows at either end that continue them though their values are missing."""
    line = grid.numbers[:, column]
    rows = start + np.flatnonzero(grid.numeric[start:stop, column])
    if len(rows) < (stop - start) / 2:
        return _labels_down(grid, column, start=start, stop=stop)
    if len(rows) < MIN_POINTS_WITH_AXIS:
        return None
    if shapes.starts_with_stray(line[rows]):
        rows = rows[1:]
    step = float(np.median(np.diff(line[rows])))
    first = int(rows[0])
    last = int(rows[-1])
    while step and first > 0 and 0 < (line[first] - line[first - 1]) / step < MAX_STEPS_ON:
        first -= 1
    while step and last + 1 < grid.height and 0 < (line[last + 1] - line[last]) / step < MAX_STEPS_ON:
        last += 1
    rows = first + np.flatnonzero(grid.numeric[first : last + 1, column])
    return Block("", rows, line[rows])


def _labels_down(grid: Grid, column: int, *, start: int, stop: int) -> Block | None:
    """Wavelengths such as `X1100` down a column, as a transposed table has them."""
    # Two cells are tried first, since reading the text of a whole column is slow.
    tried = find_blocks(grid.column_texts(column, [(start + stop) // 2, stop - 1]), grid.decimal)
    if not tried or len(tried[0]) < 2 or not (tried[0].is_plain or tried[0].name == "v"):
        return None
    block = max(find_blocks(grid.column_texts(column, range(start, stop)), grid.decimal), key=len)
    if len(block) < MIN_POINTS_WITH_AXIS:
        return None
    return Block(block.name, block.positions + start, block.values, block.unit)
