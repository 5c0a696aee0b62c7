"""What the lines above a table state: the unit of the axis, and the quantity of the values."""

import re

from fda_core.io.tables.grid import Grid
from fda_core.samples import headings as labels
from fda_core.spectra.quantity import Stated, Unlisted, stated_alone, stated_in

MAX_SETTINGS = 200
SETTING_COLUMNS = 6

_X_SETTING = re.compile(r"\bx.?(?:units?|label|axis)|axisunit\[1", re.IGNORECASE)
_UNIT_SETTING = re.compile(r"\W*units?\b(.*)", re.IGNORECASE)
# "Measurement: reflectance" is no such setting: it tells how the light went, and log(1/R) may follow.
_Y_SETTING = re.compile(
    r"\W*(?:y[\W_]?(?:axis[\W_]?)?(?:units?|label|axis|mode|type)|ordinate(?: mode| type)?|axisunit\[0\]|quantity"
    r"|(?:data|photometric|measuring) ?(?:mode|format|units?)|units?)\b(.*)",
    re.IGNORECASE,
)
_POINTS_SETTING = re.compile(
    r"\W*(?:n|n(?:umber|um|o)\.?[ _](?:of[ _])?)(?:data[ _]?)?(?:points|wavelengths|pixels in (?:processed )?spectrum)"
    r"[\s:=]+(\d+)",
    re.IGNORECASE,
)
PLASTIC = "ABS"  # as a title, this is more likely a sample than an absorbance


def lines_above(grid: Grid, row: int) -> list[str]:
    """The start of each row above this one as a line of text, the nearest first."""
    columns = range(min(SETTING_COLUMNS, grid.width))
    rows = reversed(range(max(0, row - MAX_SETTINGS), row))
    return [" ".join(filter(None, grid.texts(above, columns))) for above in rows]


def stated_unit(lines: list[str]) -> str | None:
    """The unit in the nearest setting that is about the axis."""
    for line in lines:
        setting = _UNIT_SETTING.match(line)
        is_about_axis = _X_SETTING.search(line) or (setting and labels.names_axis(setting[1]))
        if is_about_axis and (unit := labels.unit_in(line)):
            return unit
    return None


def stated_points(lines: list[str]) -> int:
    """The number of points in the nearest setting that gives it, or 0."""
    return next((int(setting[1]) for setting in map(_POINTS_SETTING.fullmatch, lines) if setting), 0)


def stated_quantity(lines: list[str]) -> Stated | None:
    """The quantity in a setting that is about the values, or on a line of its own. None where they disagree."""
    found = set()
    for line in lines:
        if setting := _Y_SETTING.match(line):
            found.add(stated_in(setting[1]))
        elif line != PLASTIC and not isinstance(alone := stated_alone(line), Unlisted):
            found.add(alone)
    found.discard(None)
    return found.pop() if len(found) == 1 else None
