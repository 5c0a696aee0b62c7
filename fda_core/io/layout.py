"""Where the axis of a table is, and whether its spectra lie in rows or in columns.

The axis may be a row of headings or a column. Each candidate is rated by how much it looks like an axis, the
direction in which the numbers are smooth casts a vote, and the better of the two is taken.
"""

from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from fda_core.arrays import Ints
from fda_core.errors import DataError
from fda_core.io import cells, labels, shapes
from fda_core.io.grid import Grid, take
from fda_core.io.labels import Block
from fda_core.io.options import AmbiguousFileError, ReadOptions
from fda_core.io.parts import NoSpectraError

MIN_POINTS_WITH_AXIS = 3
MIN_POINTS_WITHOUT_AXIS = 8
LONG_ENOUGH_TO_TRUST = 30
HEADER_REACH = 8
MAX_TIDY_COLUMNS = 16
NO_SPECTRA = (
    "No spectra were found: no row or column is a wavelength axis, and the numbers do not form curves. If these are "
    "reference values, give them as references; otherwise set orientation, header_row or spectrum_columns."
)


@dataclass(frozen=True)
class Body:
    """The rows from the first to the last that are mostly numbers, and the columns that are numbers there."""

    rows: Ints
    columns: Ints


@dataclass(frozen=True)
class Header:
    """A row of headings, one for each column of the grid, and the blocks of wavelengths or counters in it."""

    row: int
    headings: list[str]
    blocks: list[Block]


@dataclass(frozen=True)
class AxisColumn:
    """A column of wavelengths or counters. The positions of `block` are rows."""

    column: int
    block: Block
    heading: str


@dataclass(frozen=True)
class Layout:
    orientation: str
    body: Body
    header: Header | None
    axis_column: AxisColumn | None


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    body = _find_body(grid, options)
    header = _find_header(grid, body, options)
    column = _find_axis_column(grid, body)
    orientation = options.orientation or _orientation(grid, body, header, column, options)
    return Layout(orientation, body, header, column)


def _find_body(grid: Grid, options: ReadOptions) -> Body:
    counts = grid.numeric.sum(axis=1)
    if options.header_row:
        counts[: _row_at(grid, options.header_row) + 1] = 0
    if not counts.any():
        raise NoSpectraError("It holds no numbers. Give a table of spectra, or set its delimiter and decimal mark.")
    ascending = np.sort(counts)
    typical = ascending[np.searchsorted(np.cumsum(ascending), ascending.sum() / 2)]
    full = np.flatnonzero(counts > typical / 2)
    runs = np.split(full, np.flatnonzero(np.diff(full) > 1) + 1)
    # The settings above a narrow table may hold as many numbers as its rows do, but never for long.
    shortest = 1 if typical >= 16 else min(8, max(map(len, runs)))
    runs = [run for run in runs if len(run) >= shortest]
    rows = full[(full >= runs[0][0]) & (full <= runs[-1][-1])]
    below_header = rows[1:] if len(rows) > 1 else rows
    shares = grid.numeric[below_header[:: max(1, len(rows) // 200)]].mean(axis=0)
    return Body(rows, np.flatnonzero(shares >= 0.5))


def _row_at(grid: Grid, number: int) -> int:
    row = next((row for row in range(grid.height) if grid.row_number(row) >= number), None)
    if row is None or grid.row_number(row) != number:
        raise DataError(f"header_row is {number}, but that row is empty. Give the row that holds the headings.")
    return row


def headings_of(grid: Grid, row: int, below: Ints) -> list[str]:
    """The row's cells, moved right by one where R wrote no heading above its row names."""
    texts = grid.texts(row)
    if not len(below) or not texts[0]:
        return texts
    below = below[:200]
    ends = grid.width - np.argmax(grid.filled[below, ::-1], axis=1)
    own_end = grid.width - int(np.argmax(grid.filled[row, ::-1]))
    if ends.max() != own_end + 1 or np.median(ends) < own_end + 1:
        return texts
    # A heading that was merely left empty has its delimiter.
    if grid.lengths is not None and grid.lengths[grid.rows[row]] >= grid.lengths[grid.rows[below]].max():
        return texts
    first = grid.numbers[below, 0]
    could_be_names = bool(np.all(np.isnan(first) | (first == np.round(first)))) or shapes.is_ordered(first)
    second = grid.numbers[below, 1]
    names_first_column = (labels.names_id(texts[0]) or labels.names_axis(texts[0])) and (
        np.any(second % 1 > 0) or np.isnan(first).all()
    )
    return ["", *texts[:-1]] if could_be_names and not names_first_column else texts


def _find_header(grid: Grid, body: Body, options: ReadOptions) -> Header | None:
    if options.header_row == 0:
        return None
    if options.header_row:
        row = _row_at(grid, options.header_row)
        return _header_at(grid, row, body, trusted=True)
    start = int(body.rows[0])
    wide_enough = [
        row
        for row in range(max(0, start - HEADER_REACH), start + 1)
        if grid.filled[row, body.columns].sum() >= len(body.columns) / 2
    ]
    headers = [_header_at(grid, row, body) for row in wide_enough]
    numbered = [header for header in headers if header.blocks]
    # A program that saved a table without headings may have numbered the columns above the real axis.
    if numbered and numbered[-1].blocks[0].is_counter and len(body.rows) > 2:
        following = _header_at(grid, int(body.rows[body.rows > numbered[-1].row][0]), body)
        numbered += [following] if following.blocks else []
    # Rows of settings, one for each point, may stand above the axis.
    for row in [] if numbered or len(body.columns) < LONG_ENOUGH_TO_TRUST else body.rows[1:4].tolist():
        line = grid.numbers[row, body.columns[-LONG_ENOUGH_TO_TRUST:]]
        if shapes.order_share(line) == 1 and line.min() > 100 and (later := _header_at(grid, row, body)).blocks:
            numbered += [later] if _rating(later.blocks[0]) >= 2 else []
    if numbered:
        return max(numbered, key=lambda header: (not header.blocks[0].is_counter, header.row))
    worded = [header for header in headers if header.row < start and len(set(header.headings)) > grid.width / 2]
    return worded[-1] if worded else None


def _header_at(grid: Grid, row: int, body: Body, trusted: bool = False) -> Header:
    below = body.rows[body.rows > row]
    headings = headings_of(grid, row, below)
    if not len(below):
        return Header(row, headings, [])
    sample = below[:200]
    is_text = grid.filled[sample].sum(axis=0) > 2 * grid.numeric[sample].sum(axis=0)
    for column in np.flatnonzero(is_text):
        is_text[column] = cells.is_word(grid.texts(sample[len(sample) // 2], [int(column)])[0])
    candidates = ["" if is_text[at] else heading for at, heading in enumerate(headings)]
    vouched = (
        trusted
        or any(cells.is_word(headings[column]) for column in body.columns)
        or any(
            (labels.names_id(heading) or labels.names_axis(heading)) and heading != under
            for heading, under in zip(headings, grid.texts(below[0], range(min(20, grid.width))), strict=False)
        )
        or (not headings[0] and is_text[0])
    )
    blocks = []
    for block in labels.find_blocks(candidates, grid.decimal):
        block = block if block.name else _without_strays(block)
        if len(block) < MIN_POINTS_WITH_AXIS:
            # One or two numbers are wavelengths only as the plain headings of a small table.
            has_words = any(map(cells.is_word, headings)) and not grid.numeric[:row].any()
            if vouched and has_words and block.is_plain and block.values.min() >= 100 and len(body.columns) <= 6:
                blocks.append(block)
        elif block.is_counter or shapes.is_axis(block.values, take(grid.numbers, below[:20], block.positions), vouched):
            blocks.append(block)
    longest = max(map(len, blocks), default=0)
    # Short blocks, such as y1 to y3, are targets.
    shortest_counter = min(longest / 2, 50) if all(block.is_counter for block in blocks) else 50
    blocks = [block for block in blocks if len(block) >= shortest_counter or not block.is_counter]
    blocks = [block for block in blocks if len(block) >= min(longest / 2, 10)]
    blocks.sort(key=lambda block: (block.is_counter, len(block) < longest / 2))
    enough = sum(map(len, blocks)) >= min(len(body.columns) // 3, LONG_ENOUGH_TO_TRUST)
    return Header(row, headings, blocks if enough else [])


def _without_strays(block: Block) -> Block:
    """Less a corner cell, and a few targets headed by numbers, such as years, that stand apart from the axis."""
    runs = np.split(np.arange(len(block)), np.flatnonzero(np.diff(block.positions) > 1) + 1)
    main = block.values[max(runs, key=len)]
    keep = np.ones(len(block), dtype=bool)
    for run in runs:
        if len(run) < len(main) / 10:
            keep[run] = [not shapes.starts_with_stray(np.r_[value, main]) for value in block.values[run]]
    block = block[keep]
    return block[1:] if shapes.starts_with_stray(block.values) else block


def _find_axis_column(grid: Grid, body: Body) -> AxisColumn | None:
    start, stop = int(body.rows[0]), int(body.rows[-1]) + 1
    found, stacked = [], []
    for column in range(grid.width if 1 < grid.width <= MAX_TIDY_COLUMNS else min(4, grid.width - 1)):
        block = _column_block(grid, column, start, stop)
        if block is None:
            continue
        top = int(block.positions[0])
        above = [headings_of(grid, row, block.positions) for row in range(top - 1, max(-1, top - 4), -1)]
        headings = [row[column] for row in takewhile(lambda row: sum(map(bool, row)) >= min(2, grid.width / 2), above)]
        heading = next(filter(labels.names_axis, headings), headings[0] if headings else "")
        is_tidy = grid.width <= MAX_TIDY_COLUMNS and _is_stacked_axis(block) and not labels.names_id(heading)
        if is_tidy:
            stacked.append(AxisColumn(column, block, heading))
        is_unsorted_axis = labels.names_axis(heading) and (column == 0 or shapes.is_steady(np.unique(block.values)))
        if shapes.is_ordered(block.values) or is_unsorted_axis or _is_repeated_axis(block):
            found.append(AxisColumn(column, block, heading))
    real = [axis for axis in found if not axis.block.is_counter]
    named = [axis for axis in real if labels.names_axis(axis.heading) and len(np.unique(axis.block.values)) > 2]
    named.sort(key=lambda axis: labels.fold(axis.heading).strip("# ") == "x")  # may be a position on a map
    # A second column can be the axis only beside row or pixel numbers; otherwise it is a spectrum that rises.
    first = [axis for axis in found if axis.column == 0]
    beside_counter = [
        axis
        for axis in real
        if axis.column == 1 and first and first[0].block.is_counter and grid.width > 2 and _is_even(axis.block)
    ]
    return next(iter(named + stacked + beside_counter + first), None)


def _is_even(block: Block) -> bool:
    return shapes.order_share(block.values) == 1 and shapes.is_steady(block.values) and block.values.max() > 50


def _is_stacked_axis(block: Block) -> bool:
    distinct = np.unique(block.values)
    is_axis = len(distinct) >= LONG_ENOUGH_TO_TRUST and distinct[0] > 100 and np.median(np.diff(distinct)) != 1
    return bool(is_axis and shapes.is_stacked(block.values) and shapes.is_steady(distinct))


def _is_repeated_axis(block: Block) -> bool:
    """Whether an axis is out of order only where a detector changes."""
    return len(block) > 5 and (np.diff(block.values) < 0).sum() == 1 and block.values.min() > 100


def _column_block(grid: Grid, column: int, start: int, stop: int) -> Block | None:
    """The numbers in a column, with the rows at either end that continue them though their values are missing."""
    line = grid.numbers[:, column]
    rows = start + np.flatnonzero(grid.numeric[start:stop, column])
    if len(rows) < (stop - start) / 2:
        return _labelled_column_block(grid, column, start, stop)
    if len(rows) < MIN_POINTS_WITH_AXIS:
        return None
    if shapes.starts_with_stray(line[rows]):
        rows = rows[1:]
    step = float(np.median(np.diff(line[rows])))
    first, last = int(rows[0]), int(rows[-1])
    while step and first > 0 and 0 < (line[first] - line[first - 1]) / step < 4:
        first -= 1
    while step and last + 1 < grid.height and 0 < (line[last + 1] - line[last]) / step < 4:
        last += 1
    rows = first + np.flatnonzero(grid.numeric[first : last + 1, column])
    return Block("", rows, line[rows])


def _labelled_column_block(grid: Grid, column: int, start: int, stop: int) -> Block | None:
    """Wavelengths such as `X1100` down a column, as a transposed table has them."""
    middle = grid.text_block([(start + stop) // 2, stop - 1], [column])
    probe = labels.find_blocks(middle[:, 0].tolist(), grid.decimal)
    if not probe or len(probe[0]) < 2 or not (probe[0].is_plain or probe[0].name == "v"):
        return None
    texts = grid.text_block(range(start, stop), [column])[:, 0].tolist()
    block = max(labels.find_blocks(texts, grid.decimal), key=len)
    return Block(block.name, block.positions + start, block.values, block.unit) if len(block) > 2 else None


def _rating(block: Block) -> float:
    """0 for a counter, up to 4 for even steps that no list of sample numbers would have."""
    if block.is_counter:
        return 0
    distinct = np.unique(block.values)
    if not (block.is_plain and shapes.is_steady(distinct)):
        return 1 + 2 * bool(block.unit)
    return (2 if np.median(np.diff(distinct)) == 1 else 3) + bool(block.unit)


def _orientation(grid: Grid, body: Body, header: Header | None, axis: AxisColumn | None, options: ReadOptions) -> str:
    if options.spectrum_columns:
        return "rows"
    rows = body.rows[body.rows > header.row] if header else body.rows
    columns = body.columns[body.columns != axis.column] if axis else body.columns
    if not len(rows):
        raise DataError("It has headings but no spectra below them. Export the table again.")
    block = take(grid.numbers, rows[:300], columns[:300])
    before, after = shapes.stray_columns(block)
    direction = shapes.smooth_direction(block[:, before : block.shape[1] - after])
    by_row = _rate_rows(block, header, direction)
    by_column = _rate_columns(take(grid.numbers, rows, columns[:20]), header, axis, direction)
    if by_row is None and by_column is None:
        _refuse(grid, body)
    if by_row is None or by_column is None:
        return "rows" if by_column is None else "columns"
    lead = by_row - by_column + 2.5 * direction
    # A sorted target or a time can pass for an axis, but it is short beside the curves that it labels.
    is_named = axis is not None and labels.names_axis(axis.heading)
    if not is_named and direction >= 0 and len(columns) > 3 * len(rows) and shapes.are_curves(block):
        lead += 3
    if lead == 0 and min(by_row, by_column) >= 2 and min(len(rows), len(columns)) > max(len(rows), len(columns)) / 5:
        raise AmbiguousFileError(
            "Both the top row and the first column could be the wavelengths. Set orientation to 'rows' if each row "
            "is a spectrum, or to 'columns'.",
            "orientation",
            ("rows", "columns"),
        )
    return "rows" if lead + (0.5 if len(columns) >= len(rows) else -0.5) > 0 else "columns"


def _rate_rows(block: np.ndarray, header: Header | None, direction: int) -> float | None:
    """How well spectra in rows would fit, or None where they cannot."""
    points = block.shape[1]
    curves = points >= MIN_POINTS_WITHOUT_AXIS and (direction > 0 or shapes.are_curves(block))
    if header and header.blocks:
        first = header.blocks[0]
        if (
            len(first) < MIN_POINTS_WITHOUT_AXIS
            and not first.is_plain
            and (first.is_counter or first.values.min() < 100)
        ):
            return None
        return _rating(first) if len(first) >= MIN_POINTS_WITH_AXIS else -1
    if header:
        return -1 if curves and points >= LONG_ENOUGH_TO_TRUST else None
    return 0 if curves or points >= LONG_ENOUGH_TO_TRUST else None


def _rate_columns(block: np.ndarray, header: Header | None, axis: AxisColumn | None, direction: int) -> float | None:
    curves = len(block) >= MIN_POINTS_WITHOUT_AXIS and (direction < 0 or shapes.are_curves(block.T))
    if axis is None:
        is_list_of_samples = header is not None and any(map(labels.names_id, header.headings))
        long_curves = len(block) >= LONG_ENOUGH_TO_TRUST and shapes.are_curves(block.T)
        return -1 if long_curves and not is_list_of_samples and (header is None or block.shape[1] > 2) else None
    if not block.size:
        return None
    rating = _rating(axis.block)
    if labels.names_axis(axis.heading) and not (axis.block.is_counter and labels.names_row_number(axis.heading)):
        return rating + 1
    if labels.names_channel(axis.heading):
        return rating + 1
    if not cells.is_word(axis.heading):
        return rating if curves or rating > 2 or (rating and header is None) or len(block) > 500 else None
    if labels.names_id(axis.heading) or labels.may_name_id(axis.heading) or labels.names_row_number(axis.heading):
        return rating - 2 if curves and rating > 1 else None
    rival = header.blocks[0] if header and header.blocks else None
    # Beside a row of wavelengths, a sorted column with a name of its own is a time or a concentration.
    if (
        rival
        and not rival.is_counter
        and shapes.is_ordered(rival.values)
        and (_rating(rival) >= 2 or len(rival) > len(block))
    ):
        return rating - (3.5 if len(rival) >= LONG_ENOUGH_TO_TRUST else 1) if curves else None
    return rating if curves or rating > 2 else None


def _refuse(grid: Grid, body: Body) -> None:
    if len(body.rows) == 1 and len(body.columns) >= MIN_POINTS_WITH_AXIS:
        line = grid.numbers[body.rows[0], body.columns]
        if shapes.is_ordered(line) and shapes.is_steady(line):
            raise NoSpectraError("It has an axis but no spectra. Export the table again.")
    raise NoSpectraError(NO_SPECTRA)
