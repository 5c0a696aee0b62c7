"""Blocks: series of headings such as `X1100`, `X1102`, and how much each looks like an axis."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fda_core._base.arrays import Floats, Ints
from fda_core.io.tables import cells, shapes
from fda_core.samples import headings as labels

# Smaller numbers are more often counts or codes than wavelengths or wavenumbers.
LOWEST_WAVELENGTH = 100
# A series such as V5, V6 starts late where other columns come before it.
MAX_COUNTER_START = 30
MAX_HEADING_LENGTH = 100
# Programs give these names to every column, so a target may hide among them.
GENERIC_COUNTERS = {"", "v", "x", "var", "col", "column", "c", "f", "feature"}
# Up to the days of a month, or whole years of months or weeks. A detector has more pixels.
COUNTS_OF_PERIODS = {*range(32), 36, 48, 52, 53, 60}

# Ratings of a block as an axis.
COUNTER = 0
UNEVEN_AXIS = 1
LIKELY_AXIS = 2  # even steps of 1, which sample numbers have too
CLEAR_AXIS = 3

_NUMBER = r"\d+(?:[.,' ]\d{3})*(?:[.,]\d+)?(?:e[+-]?\d+)?"
# Each pattern splits a heading into the text before, the number, and the text after.
_HEADING_PATTERNS = (
    re.compile(rf"(\D*?)((?:(?<![^x_ ])-)?{_NUMBER})(\D*)"),  # a word and a number: x1100
    re.compile(rf"(.*\D.*[_ :-])({_NUMBER})(\D*)"),  # a name with digits of its own: mp5_1100
    re.compile(r"(\D+?)(\d+(?:_\d+)?)(\D*)"),  # a decimal mark saved as an underscore: x1100_5
)
_PLAIN_PREFIX = re.compile(r"|x|w|wl|wn|wave\w*|lambda|λ")
_OUTER_PUNCTUATION = re.compile(r"^[\W_]+|[\W_]+$")

# For each name, the text of the number at each position.
Series = dict[str, dict[int, str]]


@dataclass(frozen=True)
class Block:
    """Headings that are numbers with the same text around them. `name` is that text."""

    name: str
    positions: Ints
    values: Floats
    unit: str | None = None

    @classmethod
    def without_axis(cls, positions: Ints, name: str = "") -> "Block":
        """Points whose wavelengths are not known."""
        return cls(name, positions, np.full(len(positions), np.nan))

    def __getitem__(self, keep: slice | np.ndarray) -> "Block":
        return Block(self.name, self.positions[keep], self.values[keep], self.unit)

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def is_plain(self) -> bool:
        """Whether the text around the numbers is such as wavelengths have, rather than samples."""
        return bool(self.unit or _PLAIN_PREFIX.fullmatch(self.name))

    @property
    def is_counter(self) -> bool:
        """Whether the numbers merely count the points."""
        latest_start = MAX_COUNTER_START if self.name else 1
        return not self.unit and 0 <= self.values[0] <= latest_start and shapes.counts_by_one(self.values)

    @property
    def may_count_periods(self) -> bool:
        """Whether the numbers could be those of a calendar, which does not count from 0 as programs do."""
        return bool(self.is_counter and self.values[0] and len(self) in COUNTS_OF_PERIODS)

    @property
    def axis(self) -> Floats | None:
        """The numbers, unless some are unknown or they are part of names such as V1, V2."""
        if np.isnan(self.values).any() or (self.name and self.is_counter):
            return None
        return self.values


def axis_rating(block: Block) -> float:
    """How much a block looks like an axis: 0 for a counter, up to 4 for even steps with a unit."""
    if block.is_counter:
        return COUNTER
    distinct = np.unique(block.values)
    if not (block.is_plain and shapes.is_steady(distinct)):
        return CLEAR_AXIS if block.unit else UNEVEN_AXIS
    rating = LIKELY_AXIS if np.median(np.diff(distinct)) == 1 else CLEAR_AXIS
    return rating + 1 if block.unit else rating


def find_blocks(texts: Sequence[str], decimal: str) -> list[Block]:
    """The blocks among these headings, in the order of the file."""
    blocks = []
    for name, members in _best_series(texts).items():
        numbers = _without_copy_suffixes(list(members.values()))
        usual_mark = "." if name else decimal
        values = cells.to_numbers(numbers, cells.proven_decimal(numbers) or usual_mark)
        positions = np.array(list(members))
        unit = labels.unit_in(texts[positions[0]]) or labels.unit_in(texts[positions[-1]])
        block = Block(name, positions, values, unit)[~np.isnan(values)]
        if len(block):
            blocks.append(block)
    return blocks


def _best_series(texts: Sequence[str]) -> Series:
    """Split the headings by the pattern that gives the longest series."""
    folded = [labels.fold(text) for text in texts]
    is_bare = [cells.is_number(text) for text in folded]
    headings = [text if bare else labels.without_unit(text) for text, bare in zip(folded, is_bare, strict=True)]
    best: Series = {}
    length_to_beat = 0
    for pattern in _HEADING_PATTERNS:
        series = _series(headings, is_bare, pattern)
        longest = max(map(len, series.values()), default=0)
        if longest > length_to_beat:
            best = series
            # A later pattern is less usual, so it must gain more than one heading.
            length_to_beat = longest + 1
    return best


def _series(headings: list[str], is_bare: list[bool], pattern: re.Pattern[str]) -> Series:
    series: Series = defaultdict(dict)
    passes_zero = "x0" in headings
    for position, heading in enumerate(headings):
        if is_bare[position]:
            series[""][position] = heading
        elif len(heading) < MAX_HEADING_LENGTH and (match := pattern.fullmatch(heading)):
            before, number, after = match.groups()
            number = number.replace("_", ".")
            if before == "x." and passes_zero:  # R writes the heading -20 as X.20
                series["x"][position] = f"-{number}"
            else:
                series[_OUTER_PUNCTUATION.sub("", f"{before} {after}")][position] = number
    return series


def _without_copy_suffixes(numbers: list[str]) -> list[str]:
    """Undo the `.1` that R and pandas add to a repeated heading: `1100,1100.1,1102` was `1100,1100,1102`."""
    known = set(numbers)
    copies = {number for number in numbers if number.endswith(".1") and number.removesuffix(".1") in known}
    if not copies:
        return numbers
    others = cells.to_numbers([number for number in numbers if number not in copies], ".")
    # On an axis with fine steps, 1100.1 is a wavelength of its own.
    has_coarse_steps = len(others) > 1 and np.median(np.abs(np.diff(others))) > 0.45
    if not has_coarse_steps:
        return numbers
    return [number.removesuffix(".1") if number in copies else number for number in numbers]
