"""Tables with one spectrum a row."""

import re
from collections.abc import Sequence

import numpy as np

from fda_core.arrays import Floats, Ints
from fda_core.errors import DataError
from fda_core.io import cells, labels, shapes
from fda_core.io.grid import Grid, take
from fda_core.io.labels import Block
from fda_core.io.layout import Header, Layout
from fda_core.io.options import AmbiguousFileError, ReadOptions
from fda_core.io.parts import NoSpectraError, Part, Table

GENERIC_COUNTERS = {"", "v", "x", "var", "col", "column", "c", "f", "feature"}


def read_rows(grid: Grid, layout: Layout, options: ReadOptions) -> list[Part]:
    header, body = layout.header, layout.body
    top = header.row + 1 if header else int(body.rows[0])
    notices: list[str] = []
    blocks = _spectrum_blocks(grid, layout, options, notices)
    spectrum = np.sort(np.concatenate([block.positions for block in blocks]))
    rows, left_out = _sample_rows(grid, top, spectrum, header)
    check_complete(grid, rows, int(spectrum[-1]))
    if header and not options.spectrum_columns:
        _check_under_headings(grid, rows, header, blocks)
    elif (
        not header
        and shapes.is_steady(line := grid.numbers[rows[0], spectrum])
        and shapes.is_ordered(line)
        and len(rows) == 1
    ):
        raise NoSpectraError("It has an axis but no spectra. Export the table again.")
    if skipped := top - bool(header):
        left_out.insert(0, f"{skipped} row{'s' * (skipped > 1)} above the table")

    headings = _side_headings(grid, header, int(rows[0]))
    side = np.setdiff1d(np.arange(grid.width), spectrum)
    table = side_table(grid, rows, side, [headings[column] for column in side])
    corner = [headings[column] for column in side if labels.names_axis(headings[column]) and column < spectrum[0]]
    parts = []
    for block in blocks:
        block, dropped = _without_empty_points(grid, rows, block)
        unit = block.unit or next(filter(None, map(labels.unit_in, corner)), None)
        counted = block.is_counter or bool(np.isnan(block.values).any())
        axis = None if counted and (block.name or np.isnan(block.values).any()) else block.values
        details = {
            "orientation": "rows",
            "header_row": grid.row_number(header.row) if header else 0,
            "spectrum_columns": (grid.column_number(block.positions[0]), grid.column_number(block.positions[-1])),
        }
        values = spectrum_values(grid, rows, block.positions)
        name = (block.name or "numbers") if len(blocks) > 1 else ""
        parts.append(Part(name, values, axis, unit, table, counted, list(notices), left_out + dropped, details))
    return parts


def _spectrum_blocks(grid: Grid, layout: Layout, options: ReadOptions, notices: list[str]) -> list[Block]:
    header, body = layout.header, layout.body
    if options.spectrum_columns:
        chosen = chosen_block(grid, options.spectrum_columns, header.headings if header else None)
        others = header.blocks if header else []
        return [chosen, *(block for block in others if not np.isin(block.positions, chosen.positions).any())]
    if header and header.blocks:
        block = header.blocks[0]
        if len(header.blocks) > 1 or not (block.is_counter and block.name in GENERIC_COUNTERS):
            return header.blocks
    else:
        columns = _longest_run_without_words(grid, body.rows, body.columns)
        block = Block("", columns, np.full(len(columns), np.nan))
    rows = body.rows[body.rows > header.row] if header else body.rows
    before, after = shapes.stray_columns(take(grid.numbers, rows[:200], block.positions))
    kept = block[before : len(block) - after]
    if before or after:
        strays = [str(grid.column_number(column)) for column in np.setdiff1d(block.positions, kept.positions)]
        notices.append(
            f"The values in column{'s' * (len(strays) > 1)} {', '.join(strays)} do not continue the spectra, so they "
            "were taken as sample data. Set spectrum_columns if that is wrong."
        )
        kept = Block(kept.name, kept.positions, np.full(len(kept), np.nan))
    return [kept]


def _longest_run_without_words(grid: Grid, rows: Ints, columns: Ints) -> Ints:
    if not len(columns):
        raise NoSpectraError("No column holds numbers throughout. Check the delimiter and the decimal mark.")
    span = np.arange(columns[0], columns[-1] + 1)
    row = int(rows[len(rows) // 2])
    words = [column for column in np.setdiff1d(span, columns) if cells.is_word(grid.texts(row, [column])[0])]
    runs = np.split(span, np.searchsorted(span, words))
    return max((np.setdiff1d(run, words) for run in runs), key=len)


def chosen_block(grid: Grid, ends: tuple[int, int], headings: list[str] | None) -> Block:
    """The columns that the user named as the spectrum, with their wavelengths if the headings give them all."""
    numbers = np.array([grid.column_number(column) for column in range(grid.width)])
    columns = np.flatnonzero((numbers >= ends[0]) & (numbers <= ends[1]))
    if not len(columns) or ends[1] > numbers[-1]:
        raise DataError(f"spectrum_columns is {tuple(ends)}, but the table runs from {numbers[0]} to {numbers[-1]}.")
    for block in labels.find_blocks([headings[column] for column in columns], grid.decimal) if headings else []:
        if len(block) == len(columns):
            return Block(block.name, columns, block.values, block.unit)
    return Block("", columns, np.full(len(columns), np.nan))


def _sample_rows(grid: Grid, top: int, spectrum: Ints, header: Header | None) -> tuple[Ints, list[str]]:
    """The rows that hold a spectrum, and words for those that do not."""
    rows = np.arange(top, grid.height)
    counts = take(grid.numeric, rows, spectrum).sum(axis=1)
    if not counts.any():
        raise DataError("It has headings but no spectra below them. Export the table again.")
    keep = counts > 0
    for at in np.flatnonzero(keep & (counts <= min(3, len(spectrum) / 4)))[::-1]:
        is_last_line = at == len(rows) - 1 and grid.open_ended
        keep[at] = keep[at + 1 :].any() or (is_last_line and not _is_footer(grid, rows[at], rows[0]))
    if grid.open_ended and not keep[-1] and grid.numeric[-1].any() and not _is_footer(grid, rows[-1], rows[keep][-1]):
        check_complete(grid, rows[-1:], int(spectrum[-1]))
    if header:
        # Files pasted one below the other repeat the headings.
        probe = spectrum[[0, len(spectrum) // 2, -1]]
        axis = cells.to_numbers([header.headings[column] for column in probe], grid.decimal)
        for at in np.flatnonzero((grid.numbers[top:, probe] == axis).all(axis=1)):
            keep[at] = grid.texts(rows[at], spectrum) != [header.headings[column] for column in spectrum]
    samples = without_summaries(grid, rows[keep], spectrum)
    unused = np.setdiff1d(rows, samples)
    left_out = [f"{grid.row_name(row)} ({_first_text(grid, row)[:40]!r}), not a spectrum" for row in unused[:20]]
    return samples, left_out + [f"{len(unused) - 20:,} more rows without a spectrum"] * (len(unused) > 20)


def _first_text(grid: Grid, row: int) -> str:
    return grid.texts(row, [int(np.argmax(grid.filled[row]))])[0]


def _is_footer(grid: Grid, row: int, sample_row: int) -> bool:
    """Whether a short line is a remark such as `Count,60`, rather than the start of a sample's row."""
    first = _first_text(grid, row)
    has_word_for_number = grid.numeric[sample_row, 0] and cells.is_word(first)
    return bool(has_word_for_number or labels.names_summary(first) or first.endswith(":") or first.startswith("#"))


def without_summaries(grid: Grid, rows: Ints, spectrum: Ints) -> Ints:
    """The rows, less those at the end that are totals or means of the others."""
    while len(rows) > 2:
        if not labels.names_summary(_first_text(grid, rows[-1])):
            block = take(grid.numbers, rows, spectrum[:20])
            total = block[:-1].sum(axis=0)
            if len(rows) < 5 or not (total.all() and np.allclose(block[-1], total, rtol=1e-5, atol=0)):
                break
        rows = rows[:-1]
    return rows


def check_complete(grid: Grid, rows: Ints, last_column: int) -> None:
    """Refuse a line of text that ends before the spectrum does, or a last line that ends early."""
    if grid.lengths is None:
        return
    lengths = grid.lengths[grid.rows[rows]]
    needed = np.full(len(rows), grid.columns[last_column] + 1)
    if grid.open_ended and rows[-1] == grid.height - 1 and len(rows) > 1:
        needed[-1] = max(needed[-1], lengths[:-1].min())
    if (lengths < needed).any():
        at = int(np.argmax(lengths < needed))
        cause = "The file seems cut off" if rows[at] == grid.height - 1 else "Cells are missing from it"
        raise DataError(
            f"{grid.row_name(rows[at]).capitalize()} has {lengths[at]:,} cells where {needed[at]:,} are needed. "
            f"{cause}. Export the file again, or delete that row."
        )


def _check_under_headings(grid: Grid, rows: Ints, header: Header, blocks: list[Block]) -> None:
    """Refuse what would put values under the wrong wavelength, or lose a point."""
    headings = header.headings
    end = max(at for at, heading in enumerate(headings) if heading) + 1
    beyond = grid.filled[rows, end:].any(axis=1)
    if beyond.any() and grid.lengths is not None:
        lengths = grid.lengths[grid.rows[rows]]
        odd = beyond & (
            lengths > grid.lengths[grid.rows[header.row]] + (not headings[0] and grid.filled[header.row, 0])
        )
        if odd.any() and not odd.all():
            raise DataError(
                f"{grid.row_name(rows[np.argmax(odd)]).capitalize()} has more cells than there are headings. Put text "
                "that holds the delimiter in quotes, or remove the extra cells."
            )
    last = blocks[-1].positions
    if beyond.mean() > 0.5 and last[-1] == end - 1 and grid.numeric[rows, end].mean() > 0.5:
        values = take(grid.numbers, rows[:200], np.arange(blocks[0].positions[0], end + 1))
        jumps = np.median(np.nan_to_num(np.abs(np.diff(values, axis=1))), axis=0)
        if jumps[-1] <= 8 * jumps[-10:-1].max(initial=0):
            raise DataError(
                f"The rows are longer than the headings in {grid.row_name(header.row)}, so values may lie under the "
                "wrong wavelength. Give every column a heading."
            )
    if len(blocks) == 1:
        check_no_lost_point(grid, rows, blocks[0].positions, header.row, headings)


def check_no_lost_point(grid: Grid, rows: Ints, spectrum: Ints, header_row: int, headings: Sequence[str]) -> None:
    """Refuse a column that continues the spectrum but whose wavelength is mistyped or missing."""
    gaps = spectrum[np.flatnonzero(np.diff(spectrum) == 2)] + 1
    for column in [*gaps.tolist(), int(spectrum[0]) - 1, int(spectrum[-1]) + 1]:
        if not 0 <= column < grid.width or len(spectrum) < 4:
            continue
        heading = headings[column]
        is_suspect = column in gaps or cells.is_missing(heading) or re.search(r"\d\D{0,2}\d\D{0,2}\d", heading)
        nearest = spectrum[np.argsort(np.abs(spectrum - column), kind="stable")[:8]]
        if is_suspect and shapes.continues(grid.numbers[rows[:50], column], grid.numbers[np.ix_(rows[:50], nearest)]):
            raise AmbiguousFileError(
                f"The wavelength in {grid.place(header_row, column)} is {heading!r}, which is not a number, though "
                "its values continue the spectrum. Correct that cell, or give spectrum_columns.",
                "spectrum_columns",
            )


def _side_headings(grid: Grid, header: Header | None, first_sample: int) -> list[str]:
    """Headings may take two rows, with the wavelengths in one and the other columns' names in the other."""
    if header is None:
        return [""] * grid.width
    headings = header.headings
    above = [header.row - 1] if header.row and grid.filled[header.row - 1].sum() > grid.width / 2 else []
    for row in [*range(header.row + 1, min(first_sample, header.row + 3)), *above]:
        texts = grid.texts(row)
        headings = [own or (other if len(other) > 1 else "") for own, other in zip(headings, texts, strict=True)]
    return headings


def side_table(grid: Grid, rows: Ints, columns: Ints, headings: list[str]) -> Table:
    """These cells as named columns of text."""
    table = Table(decimal=grid.decimal)
    texts = grid.text_block(rows, columns).T.tolist()
    for column, heading, values in zip(columns, headings, texts, strict=True):
        if heading or any(values):
            table.add(heading, values, grid.column_name(column))
    return table


def _without_empty_points(grid: Grid, rows: Ints, block: Block) -> tuple[Block, list[str]]:
    used = np.asarray(take(grid.filled, rows, block.positions).any(axis=0))
    if used.all() or len(rows) < 3 or used.sum() < 2:
        return block, []
    return block[used], [
        f"{(~used).sum():,} empty columns of the spectrum, from {grid.column_name(block.positions[~used][0])}"
    ]


def spectrum_values(grid: Grid, rows: Ints, columns: Ints) -> Floats:
    """The numbers, with NaN for cells that are empty or say so. Any other text is refused."""
    unread = take(grid.filled, rows, columns) & ~take(grid.numeric, rows, columns)
    for at in np.flatnonzero(unread.any(axis=1)):
        doubtful = columns[unread[at]]
        for column, text in zip(doubtful, grid.texts(rows[at], doubtful), strict=True):
            if not cells.is_missing(text):
                raise DataError(
                    f"The spectrum has {text[:40]!r} in {grid.place(rows[at], column)}, which is not a number. "
                    "Correct or empty that cell."
                )
    return take(grid.numbers, rows, columns)
