"""Tables with one spectrum a row."""

import numpy as np

from fda_core._base.arrays import Ints, Mask
from fda_core._base.errors import DataError
from fda_core.io.options import ReadOptions
from fda_core.io.parts import NoSpectraError, Part
from fda_core.io.tables import cells, extraction, settings, shapes
from fda_core.io.tables.blocks import GENERIC_COUNTERS, Block
from fda_core.io.tables.grid import Grid, take
from fda_core.io.tables.header import Header
from fda_core.io.tables.layout import AXIS_WITHOUT_SPECTRA, HEADINGS_WITHOUT_SPECTRA, Layout
from fda_core.io.tables.pieces import quantities_in_table, with_quantities
from fda_core.notes import Note
from fda_core.notes import reading as notes
from fda_core.notes.phrases import counted
from fda_core.samples import headings as labels
from fda_core.spectra.quantity import stated_alone, stated_in

MAX_NUMBERS_IN_REMARK = 3
MAX_LISTED_ROWS = 20


def read_rows(grid: Grid, layout: Layout, options: ReadOptions) -> list[Part]:
    """Read the table as one part for each block of wavelengths."""
    header = layout.header
    top = header.row + 1 if header else int(layout.body.rows[0])
    blocks, notices = _spectrum_blocks(grid, layout, options)
    spectrum = np.sort(np.concatenate([block.positions for block in blocks]))
    rows = _sample_rows(grid, top, spectrum, header)
    extraction.check_complete(grid, rows, last_column=int(spectrum[-1]))
    if header and not options.spectrum_columns:
        _check_under_headings(grid, rows, header, blocks)
    if not header and len(rows) == 1:
        line = grid.numbers[rows[0], spectrum]
        if shapes.is_steady(line) and shapes.is_ordered(line):
            raise NoSpectraError(AXIS_WITHOUT_SPECTRA)

    left_out = _describe_unused_rows(grid, top, rows, header)
    headings = _side_headings(grid, header, int(rows[0]))
    side = np.setdiff1d(np.arange(grid.width), spectrum)
    table = extraction.side_table(grid, rows, side, [headings[column] for column in side])
    above = settings.lines_above(grid, header.row if header else top)
    corner = _corner(grid, headings[: spectrum[0]], int(rows[0]))
    stated = next(filter(None, map(stated_in, corner)), None) or settings.stated_quantity(above)
    own_quantities = quantities_in_table(table) if len(blocks) == 1 else None
    parts = []
    for whole_block in blocks:
        block, empty_points = _without_empty_points(grid, rows, whole_block)
        name = block.name or "numbers"
        in_corner = labels.unless_absurd(labels.first_unit(corner), block.values.min())
        part = Part(
            name=name if len(blocks) > 1 else "",
            values=extraction.spectrum_values(grid, rows, block.positions),
            axis=block.axis,
            unit=block.unit or in_corner or settings.stated_unit(above),
            table=table,
            is_numbered=block.is_counter or block.axis is None,
            notices=list(notices),
            left_out=left_out + empty_points,
        )
        part.used_options = ReadOptions(
            orientation="rows",
            header_row=grid.row_number(header.row) if header else 0,
            spectrum_columns=(grid.column_number(block.positions[0]), grid.column_number(block.positions[-1])),
        )
        in_heading = stated_in(headings[block.positions[0]])
        part.quantity = in_heading or (stated if len(blocks) == 1 else None)
        if own_quantities:
            quantities = [quantity or part.quantity for quantity in own_quantities]
            part = with_quantities(part, quantities, [grid.row_name(row) for row in rows])
        parts.append(part)
    return parts


def _corner(grid: Grid, headings: list[str], first_sample: int) -> list[str]:
    """The headings left of the spectra that are about them. One such as `Thickness (um)` is about its own column."""
    corner = []
    for column, heading in enumerate(headings):
        is_above_names = cells.is_word(grid.text(first_sample, column))
        is_label = labels.may_name_axis(heading) or stated_alone(heading)
        if labels.names_axis(heading) or (column == 0 and is_above_names and is_label):
            corner.append(heading)
    return corner


def _spectrum_blocks(grid: Grid, layout: Layout, options: ReadOptions) -> tuple[list[Block], list[Note]]:
    """The blocks of columns that hold spectra, and a note if their ends had to be guessed."""
    header = layout.header
    body = layout.body
    headed = header.blocks if header else []
    if options.spectrum_columns:
        chosen = extraction.chosen_block(grid, options.spectrum_columns, header.headings if header else None)
        others = [block for block in headed if not np.isin(block.positions, chosen.positions).any()]
        return [chosen, *others], []
    if not headed:
        block = Block.without_axis(_longest_run_without_words(grid, body.rows, body.columns))
    elif len(headed) == 1 and headed[0].is_counter and headed[0].name in GENERIC_COUNTERS:
        block = headed[0]
    else:
        return headed, []

    rows = body.rows[body.rows > header.row] if header else body.rows
    before, after = shapes.stray_columns(take(grid.numbers, rows[: shapes.SAMPLE_ROWS], block.positions))
    kept = block.positions[before : len(block) - after]
    extraction.check_no_hidden_target(grid, rows, kept)
    if not before and not after:
        return [block], []
    strays = [grid.column_number(column) for column in np.setdiff1d(block.positions, kept)]
    return [Block.without_axis(kept, block.name)], [notes.stray_columns(strays)]


def _longest_run_without_words(grid: Grid, rows: Ints, columns: Ints) -> Ints:
    if not len(columns):
        raise NoSpectraError("No column holds numbers throughout. Check the delimiter and the decimal mark.")
    span = np.arange(columns[0], columns[-1] + 1)
    middle_row = int(rows[len(rows) // 2])
    worded = [column for column in np.setdiff1d(span, columns) if cells.is_word(grid.text(middle_row, column))]
    runs = np.split(span, np.searchsorted(span, worded))
    return max((np.setdiff1d(run, worded) for run in runs), key=len)


def _sample_rows(grid: Grid, top: int, spectrum: Ints, header: Header | None) -> Ints:
    """The rows from `top` on that hold a spectrum."""
    rows = np.arange(top, grid.height)
    counts = take(grid.numeric, rows, spectrum).sum(axis=1)
    if not counts.any():
        raise DataError(HEADINGS_WITHOUT_SPECTRA)
    keep = counts > 0
    # A row with very few numbers is a remark, unless spectra follow it or it is a spectrum that was cut off.
    is_sparse = keep & (counts <= min(MAX_NUMBERS_IN_REMARK, len(spectrum) / 4))
    for position in np.flatnonzero(is_sparse)[::-1]:
        is_open_line = position == len(rows) - 1 and grid.open_ended
        is_cut_off = is_open_line and not _is_footer(grid, rows[position], rows[0])
        keep[position] = is_cut_off or keep[position + 1 :].any()
    ends_before_spectrum = grid.open_ended and not keep[-1] and grid.numeric[-1].any()
    if ends_before_spectrum and not _is_footer(grid, rows[-1], rows[keep][-1]):
        extraction.check_complete(grid, rows[-1:], last_column=int(spectrum[-1]))
    if header:
        _drop_repeated_headings(grid, rows, keep, spectrum, header)
    return extraction.without_summaries(grid, rows[keep], spectrum)


def _drop_repeated_headings(grid: Grid, rows: Ints, keep: Mask, spectrum: Ints, header: Header) -> None:
    """Clear `keep` for rows that repeat the headings, as files pasted one below the other do."""
    # Three numbers are compared first, since reading the text of every row is slow.
    tried = spectrum[[0, len(spectrum) // 2, -1]]
    wavelengths = cells.to_numbers([header.headings[column] for column in tried], grid.decimal)
    for position in np.flatnonzero((grid.numbers[rows[0] :, tried] == wavelengths).all(axis=1)):
        keep[position] = grid.texts(rows[position], spectrum) != [header.headings[column] for column in spectrum]


def _is_footer(grid: Grid, row: int, sample_row: int) -> bool:
    """Whether a short line is a remark such as `Count,60`, rather than the start of a sample's row."""
    first = grid.first_text(row)
    has_word_for_number = grid.numeric[sample_row, 0] and cells.is_word(first)
    return bool(has_word_for_number or labels.names_summary(first) or first.endswith(":") or first.startswith("#"))


def _describe_unused_rows(grid: Grid, top: int, sample_rows: Ints, header: Header | None) -> list[str]:
    left_out = []
    rows_above = header.row if header else top
    if rows_above:
        left_out.append(f"{counted(rows_above, 'row')} above the table")
    unused = np.setdiff1d(np.arange(top, grid.height), sample_rows)
    for row in unused[:MAX_LISTED_ROWS]:
        start = grid.first_text(row)[: extraction.SHOWN_CHARACTERS]
        left_out.append(f"{grid.row_name(row)} ({start!r}), not a spectrum")
    if len(unused) > MAX_LISTED_ROWS:
        left_out.append(f"{len(unused) - MAX_LISTED_ROWS:,} more rows without a spectrum")
    return left_out


def _check_under_headings(grid: Grid, rows: Ints, header: Header, blocks: list[Block]) -> None:
    """Refuse what would put values under the wrong wavelength, or lose a point."""
    headings = header.headings
    end = labels.end_of_headings(headings)
    runs_past_headings = grid.filled[rows, end:].any(axis=1)
    if runs_past_headings.any() and grid.lengths is not None:
        header_length = grid.lengths[grid.rows[header.row]]
        headings_were_moved = not headings[0] and grid.filled[header.row, 0]
        if headings_were_moved:
            header_length += 1
        is_too_long = runs_past_headings & (grid.lengths[grid.rows[rows]] > header_length)
        if is_too_long.any() and not is_too_long.all():
            raise DataError(
                f"{grid.row_name(rows[np.argmax(is_too_long)]).capitalize()} has more cells than there are headings. "
                "Put text that holds the delimiter in quotes, or remove the extra cells."
            )
    spectrum_is_last = blocks[-1].positions[-1] == end - 1
    if spectrum_is_last and runs_past_headings.mean() > 0.5 and grid.numeric[rows, end].mean() > 0.5:
        values = take(grid.numbers, rows[: shapes.SAMPLE_ROWS], np.arange(blocks[0].positions[0], end + 1))
        jumps = np.median(np.nan_to_num(np.abs(np.diff(values, axis=1))), axis=0)
        largest_nearby = jumps[-10:-1].max(initial=0)
        if jumps[-1] <= shapes.STRAY_JUMP * largest_nearby:
            raise DataError(
                f"The rows are longer than the headings in {grid.row_name(header.row)}, so values may lie under the "
                "wrong wavelength. Give every column a heading."
            )
    if len(blocks) == 1:
        extraction.check_no_lost_point(grid, rows, blocks[0].positions, header.row, headings)


def _side_headings(grid: Grid, header: Header | None, first_sample: int) -> list[str]:
    """The headings, with empty ones filled from the two rows below and the row above.

    The wavelengths may stand in one row, and the names of the other columns in another.
    """
    if header is None:
        return [""] * grid.width
    nearby_rows = list(range(header.row + 1, min(first_sample, header.row + 3)))
    if header.row and grid.filled[header.row - 1].sum() > grid.width / 2:
        nearby_rows.append(header.row - 1)
    headings = list(header.headings)
    for row in nearby_rows:
        for column, text in enumerate(grid.texts(row)):
            if not headings[column] and len(text) > 1:
                headings[column] = text
    return headings


def _without_empty_points(grid: Grid, rows: Ints, block: Block) -> tuple[Block, list[str]]:
    """The block without columns that are empty in every spectrum, and a phrase for what was left out."""
    is_used = np.asarray(take(grid.filled, rows, block.positions).any(axis=0))
    # In one or two spectra, an empty column is only a missing value.
    if is_used.all() or len(rows) < 3 or is_used.sum() < 2:
        return block, []
    empty = block.positions[~is_used]
    return block[is_used], [f"{len(empty):,} empty columns of the spectrum, from {grid.column_name(empty[0])}"]
