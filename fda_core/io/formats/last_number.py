"""The last number of a text file that has no final line end, which may have lost digits."""

import re
from collections.abc import Sequence

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core.io.tables import cells, shapes
from fda_core.io.tables.grid import Grid
from fda_core.samples import headings as labels

FEWEST_COMPARED = 8
MOST_COMPARED = 30
NEARBY_POINTS = 8
UNLIKELY_ZEROS = 3  # one number in a thousand ends in so many, which a writer may drop

_NUMBER = re.compile(r"[+-]?(?P<whole>\d*)[.,]?(?P<rest>\d*(?:[eE][+-]?\d+)?)")
_PADDED = re.compile(r".*[.,]\d*0(?:[eE].*)?")


def check_last_cell(grid: Grid) -> None:
    """Compare the last cell with those above it, or in a short table of spectra with those before it."""
    last = grid.height - 1
    if not grid.height or not grid.numeric[last, -1] or labels.names_summary(grid.first_text(last)):
        return
    above = np.flatnonzero(grid.numeric[:, -1])[1:]  # the first may be a wavelength
    is_like_row_above = last > 0 and grid.numeric[last, 0] == grid.numeric[last - 1, 0]
    if len(above) > FEWEST_COMPARED and is_like_row_above:
        rows = above[-MOST_COMPARED - 1 :].tolist()
        lines = [grid.numbers[rows, -1], grid.numbers[last, -MOST_COMPARED:]]
        check_last_number(grid.column_texts(grid.width - 1, rows), lines, grid.row_name(last))
    elif grid.numeric[last, -MOST_COMPARED:].sum() == MOST_COMPARED:
        in_column = grid.column_texts(grid.width - 1, range(last))
        is_named = any(cells.is_word(text) and not re.search(r"\d\d", text) for text in in_column)
        texts = grid.texts(last, range(grid.width - MOST_COMPARED, grid.width))
        if not is_named:
            others = grid.column_texts(grid.width - 1, above[:-1].tolist())
            check_last_number([*others, *texts], [grid.numbers[last, -MOST_COMPARED:]], grid.row_name(last))


def check_last_number(texts: Sequence[str], lines: Sequence[Floats], place: str) -> None:
    """Refuse the last of `texts` if it is too short beside the others. It ends each of `lines`, which may be curves."""
    lost = _digits_lost(texts)
    if len(lost) < FEWEST_COMPARED or min(lost) < 1:
        return
    curves = [line for line in lines if len(line) > FEWEST_COMPARED and shapes.are_curves(line[None, :-1])]
    have_one_format = len({len(re.split("[.,]", text)[-1]) for text in texts[:-1]}) == 1
    if texts[-1].endswith((".", ",")) or (have_one_format and any(map(_PADDED.fullmatch, texts[:-1]))):
        is_cut = True
    elif curves:  # a short number that lies on its curve has lost no more than noise
        is_cut = all(map(_leaves_curve, curves))
    else:
        is_cut = bool(np.median(lost) >= UNLIKELY_ZEROS)
    if is_cut:
        raise DataError(
            f"The file seems cut off: it ends in {place} with {texts[-1]!r}, which has fewer digits than the numbers "
            f"before it, such as {texts[-2]!r}. Export it again. If that number is right, add a line end after it."
        )


def _digits_lost(texts: Sequence[str]) -> list[int]:
    """How many digits the last number has fewer than each of the others. A bare mark at its end counts for one."""
    last = _NUMBER.fullmatch(texts[-1]) if texts else None
    if last is None:
        return []
    lost = []
    for other in filter(None, map(_NUMBER.fullmatch, texts[:-1])):
        before_mark = 0 if last["rest"] else max(0, len(other["whole"]) - len(last["whole"]))
        bare_mark = last[0].endswith((".", ",")) and not other[0].endswith((".", ","))
        lost.append(len(other["rest"]) - len(last["rest"]) + before_mark + bare_mark)
    return lost


def _leaves_curve(line: Floats) -> bool:
    """Whether the last point is further from the parabola through the three before it than they are from theirs."""
    misses = np.abs(np.diff(line[-NEARBY_POINTS:], n=3))
    return bool(misses[-1] > 2 * misses[:-1].max())
