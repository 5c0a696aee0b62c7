"""Tables whose numbers form curves though they may be no spectra, such as a budget by year or a log of a process."""

import re

import numpy as np

from fda_core._base.wording import with_options
from fda_core.io.options import AmbiguousFileError
from fda_core.io.parts import NoSpectraError
from fda_core.io.tables import cells, shapes, signals
from fda_core.io.tables.axis_column import AxisColumn
from fda_core.io.tables.blocks import GENERIC_COUNTERS, LOWEST_WAVELENGTH, Block, find_blocks
from fda_core.io.tables.body import Body
from fda_core.io.tables.grid import Grid, take
from fda_core.io.tables.header import Header
from fda_core.io.tables.reference_table import columns_are_alike, has_named_quantities
from fda_core.samples import headings as labels

# A year up to 2049, which its month and day may follow.
_DATE = re.compile(r"(?:19\d|20[0-4])\d(?:[01]\d(?:[0-3]\d)?)?")
MOST_SPACED_YEARS = 12  # a longer series with gaps is as likely to be wavelengths, near the water band
_PERIOD = re.compile(r"(?:year|quarter|month|week|day|period)s?|date|fy|q|qtr|wk")
_POINT_NAME = re.compile(r"x\w+|ch|filter|px|pix|b|wl|wn|nir|spc|spec\w*|abs\w*")


class DoubtfulTableError(AmbiguousFileError, NoSpectraError):
    """A question where the table comes alone. Beside spectra, it is taken for other data."""


def check_rows_are_spectra(grid: Grid, body: Body, header: Header | None) -> None:
    """Ask where the headings may be dates or periods, or each names a variable."""
    if header is None:
        return
    if not header.blocks:
        if has_named_quantities(grid, header, body.columns):
            raise _question("Its headings are names, not wavelengths", "rows")
        return
    block = header.blocks[0]
    is_called_axis = any(map(labels.names_axis, header.headings[: block.positions[0]]))
    if not is_called_axis and (doubt := _doubt_about_axis(block, block.name)):
        first, last = (header.headings[position] for position in block.positions[[0, -1]])
        raise _question(f"Its headings, from {first!r} to {last!r}, {doubt}", "rows")


def check_columns_are_spectra(grid: Grid, body: Body, header: Header | None, axis: AxisColumn | None) -> None:
    """Ask where the axis could be dates, or the columns have names of their own and little in common."""
    if axis and (axis.block.unit or labels.may_name_axis(axis.heading) or labels.names_channel(axis.heading)):
        return
    if axis and (doubt := _doubt_about_axis(axis.block, f"{axis.heading} {axis.block.name}")):
        raise _question(f"The numbers in {grid.column_name(axis.column)} {doubt}", "columns")
    if axis and header and axis.column == 1 and axis.heading:  # it may be an amount that grows with the periods
        rows = axis.block.positions
        if doubt := _doubt_about_axis(Block("", rows, grid.numbers[rows, 0]), header.headings[0]):
            raise _question(f"The numbers in {grid.column_name(0)} {doubt}", "columns")
    row_names = [] if axis or not body.columns[0] else grid.column_texts(0, body.rows[: shapes.SAMPLE_ROWS].tolist())
    for series in find_blocks(row_names, grid.decimal):
        if len(series) > len(row_names) / 2 and (doubt := _doubt_about_axis(series, series.name)):
            raise _question(f"The names in {grid.column_name(0)} {doubt}", "columns")
    if axis and shapes.is_stacked(axis.block.values):  # tidy data has the samples' values beside the spectra
        return
    columns = body.columns[body.columns != axis.column] if axis else body.columns
    if header is None or len(columns) < 2 or not has_named_quantities(grid, header, columns):
        return
    rows = axis.block.positions if axis else body.rows
    values = take(grid.numbers, rows[: shapes.SAMPLE_POINTS], columns[: shapes.SAMPLE_LINES])
    signal_count = sum(signals.names_signal(header.headings[column]) for column in columns)
    if columns_are_alike(values) or signal_count >= len(columns) / 2:
        return
    # The spectra of different substances are unlike too, but they lie on one scale, beside likely wavelengths.
    share_a_scale = np.fmax.reduce(np.fmin.reduce(values)) <= np.fmin.reduce(np.fmax.reduce(values))
    is_likely_axis = axis is not None and axis.block.values.min() >= LOWEST_WAVELENGTH
    has_other_name = axis is not None and cells.is_word(axis.heading) and not labels.names_row_number(axis.heading)
    if (is_likely_axis and share_a_scale) or (not has_other_name and (is_likely_axis or share_a_scale)):
        return
    raise _question("Its columns look like different variables, and no heading names wavelengths", "columns")


def _doubt_about_axis(block: Block, name: str) -> str:
    """What else than wavelengths these numbers may be, or nothing."""
    if block.unit:
        return ""
    if any(map(_PERIOD.fullmatch, labels.words(name))) or _are_dates(block):
        return "look like years or dates"
    if block.may_count_periods and not _names_points(name):
        return "may count months or questions as well as points"
    return ""


def _names_points(name: str) -> bool:
    """Whether the words are such as programs and instruments put before the number of a point."""
    return any(
        word in GENERIC_COUNTERS
        or _POINT_NAME.fullmatch(word)
        or labels.names_channel(word)
        or (len(word) > 1 and labels.names_axis(word))
        for word in labels.words(name)
    )


def _are_dates(block: Block) -> bool:
    skips_years = (
        block.values.max() < 10_000
        and len(block.values) > MOST_SPACED_YEARS
        and np.ptp(block.values) >= len(block.values)
    )
    return not skips_years and all(_DATE.fullmatch(cells.spell(number)) for number in block.values)


def _question(reason: str, orientation: str) -> DoubtfulTableError:
    wording = with_options(
        f"{reason}, so it may hold no spectra.",
        f"If each {orientation[:-1]} is a spectrum, set {{orientation}} to {{={orientation}}}. If these are reference "
        "values, give them as {references}.",
    )
    return DoubtfulTableError(wording, "orientation", [orientation])
