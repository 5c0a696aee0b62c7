"""From grids of cells to spectra and plain tables, for text files and workbooks alike."""

import re

import numpy as np

from fda_core.errors import DataError
from fda_core.io import cells, labels, shapes
from fda_core.io.grid import Grid
from fda_core.io.in_columns import read_columns
from fda_core.io.in_rows import check_complete, read_rows, side_table
from fda_core.io.layout import find_layout, headings_of
from fda_core.io.options import ReadOptions
from fda_core.io.parts import Contents, NoSpectraError, Part, Table

MAX_TABLE_COLUMNS = 1000
_UNIT_CELL = re.compile(
    r"|[\[(].*[\])]|.*%.*|\w+/\w+|ppm|ppb|°\w*|-|units?|float|int|str|string|numeric", re.IGNORECASE
)
_TEST = re.compile(r"test|(?<![a-z])[xyc]?val(?:id\w*)?(?![a-z])|unknown|pred")
_TRAIN = re.compile(r"train|(?<![a-z])[xyc]?cal(?:ib\w*)?(?![a-z])|learn")


def role(name: str) -> str | None:
    """ "train" or "test", where the name of a sheet or array says which set it belongs to."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return "train" if _TRAIN.search(spaced) else "test" if _TEST.search(spaced) else None


def without_role(name: str) -> str:
    """The same for `Ycal` and `Ytest`."""
    return re.sub(r"train(?:ing)?|cal(?:ibration)?|learn|test|val(?:idation)?|unknown|pred|[\W_]", "", name.casefold())


def evident_first(parts: list[Part]) -> list[Part]:
    """Keep the file's order, but put test sets, small blocks and mere lists of numbers behind the others."""
    most_points = max((part.values.shape[1] for part in parts), default=0)
    most_cells = max((part.values.size for part in parts), default=0)
    return sorted(
        parts,
        key=lambda part: (
            not part.has_axis and part.values.shape[1] < most_points / 2,
            role(part.name) == "test",
            part.values.size < most_cells / 4,
        ),
    )


def read_sheets(grids: dict[str, Grid], options: ReadOptions) -> Contents:
    contents = Contents()
    filled = {name: grid for name, grid in grids.items() if grid.height}
    if not filled:
        raise NoSpectraError("The file is empty. Export the data again.")
    axes = {name: grid for name, grid in filled.items() if len(filled) > 1 and _is_lone_axis(grid)}
    # Corrections are meant for the sheet of spectra, not for the small ones of reference values beside it.
    largest = max(grid.numbers.size for grid in filled.values())
    corrected = {name for name in filled if name.casefold() == (options.part or "").partition(": ")[0].casefold()}
    corrected = corrected or {name for name, grid in filled.items() if grid.numbers.size > largest / 8}
    for name, grid in filled.items():
        parts: list[Part] = []
        try:
            parts = [] if name in axes else _spectra_in(grid, options if name in corrected else ReadOptions())
        except DataError as error:
            error.args = (f"Sheet {name!r}: {error}" if name else str(error),)
            contents.faults[name] = error
        for part in parts:
            part.name = ": ".join(filter(None, [name, part.name]))
            _borrow_axis(part, axes)
        contents.parts += parts
        maybe_values = all(
            part.values.shape[1] < 3 or (part.details["orientation"] == "columns" and not part.unit) for part in parts
        )
        is_faulty = name in contents.faults and not isinstance(contents.faults[name], NoSpectraError)
        if maybe_values and not is_faulty and grid.width <= MAX_TABLE_COLUMNS and (len(filled) > 1 or not parts):
            contents.tables.append(plain_table(grid, name, strict=False))
    contents.parts = evident_first(contents.parts)
    return contents


def _spectra_in(grid: Grid, options: ReadOptions) -> list[Part]:
    with np.errstate(all="ignore"):
        layout = find_layout(grid, options)
        return (read_rows if layout.orientation == "rows" else read_columns)(grid, layout, options)


def _is_lone_axis(grid: Grid) -> bool:
    line = grid.numbers[grid.numeric] if min(grid.height, grid.width) == 1 else np.empty(0)
    return len(line) > 7 and shapes.order_share(line) == 1 and shapes.is_steady(line)


def _borrow_axis(part: Part, axes: dict[str, Grid]) -> None:
    """Spectra without an axis take it from a sheet that holds nothing else."""
    for name, grid in axes.items():
        line = grid.numbers[grid.numeric]
        if not part.has_axis and len(line) == part.values.shape[1]:
            part.axis, part.counted = line, False
            part.unit = labels.unit_in(f"{name} {grid.texts(0, [0])[0]}")
            part.notices.append(f"The wavelengths were taken from the sheet {name!r}.")


def plain_table(grid: Grid, name: str, strict: bool = True) -> Table:
    """A table of reference values or other sample data. With `strict`, rows of the wrong length are refused."""
    if not grid.height:
        return Table(name)
    counts = grid.filled.sum(axis=1)
    header = _plain_header(grid, counts)
    full = np.flatnonzero(counts >= np.median(counts))
    rows = np.arange(full[0] if header is None else header + 1, grid.height)
    headings = [""] * grid.width if header is None else headings_of(grid, header, rows)
    unused: list[int] = []
    while len(rows) > 1 and header is not None and _is_unit_row(grid.texts(rows[0])):
        rows, unused = rows[1:], [*unused, rows[0]]
    while len(rows) > 1 and _is_table_footer(grid, rows):
        rows, unused = rows[:-1], [*unused, rows[-1]]
    if strict and len(rows) and grid.lengths is not None:
        _check_lengths(grid, rows, header, headings)
    table = side_table(grid, rows, np.arange(grid.width), headings) if len(rows) else Table()
    table.name = name
    table.left_out = [f"{grid.row_name(row)} of the reference values, not a sample" for row in sorted(unused)]
    if grid.width == 1 and len(rows):
        _restore_blank_rows(table, [grid.row_number(row) for row in rows])
    return table


def _restore_blank_rows(table: Table, numbers: list[int]) -> None:
    """In a single column an empty line is a missing value, unless every line is followed by one."""
    if len(numbers) > 1 and min(np.diff(numbers)) == 1:
        for name, texts in table.columns.items():
            known = dict(zip(numbers, texts, strict=True))
            table.columns[name] = [known.get(number, "") for number in range(numbers[0], numbers[-1] + 1)]


def _plain_header(grid: Grid, counts: np.ndarray) -> int | None:
    numeric = np.flatnonzero(grid.numeric.sum(axis=0) > grid.filled.sum(axis=0) / 3)
    width = np.median(counts[len(counts) // 2 :])
    best, best_rank = None, None
    for row in range(min(50, max(1, grid.height - 1))):
        texts = grid.texts(row)
        words = [cells.is_word(text) for text in texts]
        if counts[row] < width - 1 or not any(words) or sum(words[column] for column in numeric) < len(numeric) / 2:
            continue
        is_setting = texts[0].endswith(":") or _is_unit_row(texts)
        follows_gap = row > 0 and grid.row_number(row) > grid.row_number(row - 1) + 1 and row < grid.height / 2
        rank = (
            not is_setting,
            min(counts[row], width),
            any(map(labels.names_id, texts)),
            follows_gap and len(numeric) > 0,
        )
        if best_rank is None or rank > best_rank:
            best, best_rank = row, rank
    has_data_above = (
        best is not None and len(numeric) and grid.numeric[:best, numeric].all(axis=1).sum() > grid.height / 2
    )
    return None if has_data_above else best


def _is_unit_row(texts: list[str]) -> bool:
    return all(_UNIT_CELL.fullmatch(text) and not re.match(r"[<>]?\d", text) for text in texts)


def _is_table_footer(grid: Grid, rows: np.ndarray) -> bool:
    first = next(filter(None, grid.texts(rows[-1])), "")
    is_remark = grid.width > 1 and grid.filled[rows[-1]].sum() == 1 and (len(first.split()) > 2 or first[:1] in "#*")
    return bool(labels.names_summary(first) or is_remark)


def _check_lengths(grid: Grid, rows: np.ndarray, header: int | None, headings: list[str]) -> None:
    check_complete(grid, rows, 0)
    if header is None:
        return
    end = max(at for at, heading in enumerate(headings) if heading) + 1
    longer = grid.filled[rows, end:].any(axis=1) & (grid.lengths[grid.rows[rows]] > grid.lengths[grid.rows[header]])  # type: ignore[index]
    if longer.any():
        raise DataError(
            f"{grid.row_name(rows[np.argmax(longer)]).capitalize()} has more cells than there are headings. Put text "
            "or numbers that hold the delimiter in quotes, or remove the extra cells."
        )
