"""Headings: which of them name wavelengths, units, sample ids or summary rows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fda_core.arrays import Floats, Ints
from fda_core.io import cells

_UNITS = {
    "cm-1": r"cm\s?(?:\^?[{(]?\s?[-−–._]\s?1[})]?)(?!\d)|(?<!\d)1\s?/\s?cm|/cm",
    "nm": r"(?<![a-z])(?:nm|nanomet(?:er|re)s?)(?![a-z])",
    "um": r"(?<![a-z])(?:[uμ]m|micromet(?:er|re)s?|microns?)(?![a-z])",
}
_ANY_UNIT = re.compile("|".join(_UNITS.values()))
_WAVENUMBER = re.compile(r"wave.?num|raman.?shift|wellenzahl|mero de onda|nombre d.onde|波数|^wn\b")
_AXIS = re.compile(r"wave|wellen|\bond[ae]\b|lambda|λ|波长|波長|длина волны|^(?:x|w$|wl|wvl|shift|freq\w*|x.?axis)\b")
_CHANNEL = re.compile(r"\b(?:pixel|channel|point|band|variable)s?\b")
_SAMPLE = (
    r"samples?|specimen|probe|muestra|amostra|[ée]chantillon|campione|образец|样品|样本|file|spectrum|spectra|object"
)
_KEY = r"id|ids|name|names|no|nr|num|number|code|label|#"
_ID = re.compile(rf"(?:{_SAMPLE})(?:[\W_]*(?:{_KEY}))?\.?|(?:id|name|code)(?:[\W_]*(?:{_SAMPLE}))?|identifier")
_WEAK_ID = re.compile(r".*(?<!ac)(?<!lip)(?<!sol)(?<!qu)(?<!flu)(?<!m)(?<!o)(?<!r)id|id[\W_].*|.*[\W_]id")
_ROW_NUMBER = re.compile(r"#|no\.?|nr\.?|n°|№|index|row(?:.?names?)?|obs|unnamed: \d+|\.\.\.1|x|number")
_SUMMARY = re.compile(
    r"(?:grand )?totals?|sum|summe|gesamt|mean|average|avg|median|mittelwert|moyenne|std|sd|st\.? ?dev|min|max"
    r"|minimum|maximum|count"
)
_NUMBER = r"\d+(?:[.,' ]\d{3})*(?:[.,]\d+)?(?:e[+-]?\d+)?"
# A word and a number; a name with digits of its own, then a number; a decimal mark saved as an underscore.
_GRAMMARS = (
    re.compile(rf"(\D*?)((?:(?<![^x_ ])-)?{_NUMBER})(\D*)"),
    re.compile(rf"(.*\D.*[_ :-])({_NUMBER})(\D*)"),
    re.compile(r"(\D+?)(\d+(?:_\d+)?)(\D*)"),
)
_PLAIN_PREFIX = re.compile(r"|x|w|wl|wn|wave\w*|lambda|λ")


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def unit_in(text: str) -> str | None:
    """The axis unit that a heading names or implies: "nm", "cm-1" or "um"."""
    folded = fold(text)
    found = [unit for unit, pattern in _UNITS.items() if re.search(pattern, folded)]
    return found[0] if found else "cm-1" if _WAVENUMBER.search(folded) else None


def names_axis(text: str) -> bool:
    folded = fold(text).lstrip("# ")
    return bool(_AXIS.search(folded) or unit_in(text)) and not re.search(r"\d{3}", folded)


def names_channel(text: str) -> bool:
    return bool(_CHANNEL.search(fold(text)))


def names_id(text: str) -> bool:
    return bool(_ID.fullmatch(fold(text).lstrip("# ")))


def may_name_id(text: str) -> bool:
    """Such as `plantid`, but not `acid` or `lipid`."""
    return bool(_WEAK_ID.fullmatch(fold(text)))


def names_row_number(text: str) -> bool:
    return bool(_ROW_NUMBER.fullmatch(fold(text)))


def names_summary(text: str) -> bool:
    return bool(_SUMMARY.fullmatch(fold(text).rstrip(":. ")))


@dataclass(frozen=True)
class Block:
    """Headings that are numbers with the same text around them, such as `X1100`, `X1102`."""

    name: str
    positions: Ints
    values: Floats
    unit: str | None = None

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
        first_allowed = 30 if self.name else 1
        return not self.unit and 0 <= self.values[0] <= first_allowed and bool((np.diff(self.values) == 1).all())


def find_blocks(texts: Sequence[str], decimal: str) -> list[Block]:
    """The blocks among these headings, in the order of the file."""
    folded = [fold(text) for text in texts]
    bare = [cells.is_number(text) for text in folded]
    stripped = [text if plain else _ANY_UNIT.sub("", text) for text, plain in zip(folded, bare, strict=True)]
    best: dict[str, dict[int, str]] = {}
    for grammar in _GRAMMARS:
        groups: dict[str, dict[int, str]] = defaultdict(dict)
        for position, text in enumerate(stripped):
            if bare[position]:
                groups[""][position] = text
            elif len(text) < 100 and (match := grammar.fullmatch(text)):
                number = match[2].replace("_", ".")
                # R writes the heading -20 as X.20.
                negative = match[1] == "x." and "x0" in stripped
                name = "x" if negative else re.sub(r"^[\W_]+|[\W_]+$", "", f"{match[1]} {match[3]}")
                groups[name][position] = f"-{number}" if negative else number
        if max(map(len, groups.values()), default=0) > max(map(len, best.values()), default=0) + bool(best):
            best = groups
    blocks = []
    for name, members in best.items():
        numbers = _without_copy_suffixes(list(members.values()))
        values = cells.to_numbers(numbers, cells.proven_decimal(numbers) or ("." if name else decimal))
        positions = np.array(list(members))
        unit = unit_in(texts[positions[0]]) or unit_in(texts[positions[-1]])
        blocks.append(Block(name, positions, values, unit)[~np.isnan(values)])
    return [block for block in blocks if len(block)]


def _without_copy_suffixes(numbers: list[str]) -> list[str]:
    """R and pandas save the headings `1100,1100,1102` as `1100,1100.1,1102`."""
    known = set(numbers)
    copies = [number.endswith(".1") and number[:-2] in known for number in numbers]
    if not any(copies):
        return numbers
    others = cells.to_numbers([number for number, copy in zip(numbers, copies, strict=True) if not copy], ".")
    if len(others) < 2 or not np.median(np.abs(np.diff(others))) > 0.45:
        return numbers
    return [number[:-2] if copy else number for number, copy in zip(numbers, copies, strict=True)]
