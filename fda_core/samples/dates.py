"""Reading a column of dates, however a laboratory writes them."""

import re
import unicodedata

import numpy as np
import pandas as pd

from fda_core._base.errors import DataError
from fda_core.samples.columns import code_columns
from fda_core.samples.headings import words
from fda_core.samples.months import ENGLISH, NAMES, month_number

DATE_FORMATS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
MONTHS = 12
DAYS = 31
DATE_WORDS = {"date", "datum", "fecha", "datetime", "timestamp"}
_PART = r"(\d{1,4}|[^\W\d_]{3,12})(?:st|nd|rd|th|er|º)?"
_GAP = r"(?: de |[-./年月]|[.,年月]? +)"
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
# A weekday may come first, and so may any name if the year has four digits. After the date comes any time of day.
_BEFORE = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?(?:\D*(?=\d.*\b\d{4}(?!\d)|\d{4}\D))??"
_AFTER = r"(?:\.|日| ?[^\W\d_]{1,4}\.)?(?:(?:T|[,_ ] *)(\d.*))?"  # some languages end with a dot, or a word for "year"
_DATE = re.compile(rf"^{_BEFORE}{_PART}{_GAP}{_PART}{_GAP}(\d{{1,4}}){_AFTER}$", re.IGNORECASE)
# Other ways of writing, and how each becomes one that is read.
_REWRITTEN = {
    r"\s+": " ",
    r"^(?:\D*[-_ ])?((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:\.0)?(?=$|[T_ ])": r"\1-\2-\3",  # 20260331
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)([0-2]\d[0-5]\d[0-5]\d)$": r"\1-\2-\3 \4",  # 20260331093000
    r"(?<!\d)((?:19|20)\d\d)_(\d\d)_(\d\d)(?!\d)": r"\1-\2-\3",  # 2026_03_31
    r"^(\d\d?)([^\W\d_]{3})(\d\d|\d{4})(?:$|[: ])": r"\1-\2-\3 ",  # 31MAR2026
    rf"(?i)^({_TIME}),? (.+)": r"\2 \1",  # 09:30 31/03/2026
    rf"(?i) ({_TIME})(?: [a-z]{{3,4}})? (\d{{4}})$": r" \2 \1",  # Tue Mar 31 09:30:00 2026
    r"(?<=\d),? (?:-|[^\W\d_]{1,2}|a las|alle) (?=\d\d?:\d\d)": " ",  # 31 March 2026 at 09:30
    r"(?<=\d{4}) (\d\d?)[.h](\d\d)$": r" \1:\2",  # 31.03.2026 09.30
    r" Uhr$": "",
}
# Every column is searched for dates, so ids and measured values are passed over at a glance. Any date has two gaps,
# or two numbers with more than a dot between them, or eight digits.
_MAY_BE_A_DATE = re.compile(r"(?s)[-./,\s年月].*[-./,\s年月]|\d[^\d.]+\d|(?<![.\d])\d{8}")
_NO_PARTS = (None,) * _DATE.groups
_DAY_AND_MONTH = r"^\d\d?[-./ ]+([^\W\d_]{3,})\.?$|^([^\W\d_]{3,})[-./ ]+\d\d?$"
YEARS = (1990, 2099)
EXCEL_DAYS = (32_874, 73_051)  # Excel's numbers for those years
EXCEL_START = "1899-12-30"
LONGEST_SPAN = pd.Timedelta(days=3653)  # a reading that spreads the runs over more than ten years took days for years
SHORT_YEARS = 69  # from here on, two digits are of the last century, as in POSIX


class UnclearDates(DataError):
    """Dates can be read in several ways. `readings` has, for each date format, how they would look."""

    def __init__(self, message: str, readings: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.readings = readings or {}


def _parts_in(cell: str) -> tuple[str | None, ...]:
    text = unicodedata.normalize("NFC", cell).strip()
    if not _MAY_BE_A_DATE.search(text):
        return _NO_PARTS
    for written, plain in _REWRITTEN.items():
        text = re.sub(written, plain, text)
    found = _DATE.search(text.strip())
    return found.groups() if found else _NO_PARTS


def _parts(column: pd.Series) -> pd.DataFrame:
    """Each cell's three parts and its time of day, as text."""
    cells = list(map(str, column.astype(str).tolist()))
    found = {cell: _parts_in(cell) for cell in set(cells)}
    return pd.DataFrame([found[cell] for cell in cells], column.index, range(len(_NO_PARTS)), dtype=object)


def _month_numbers(part: pd.Series, is_first: bool = False) -> pd.Series:
    """Only English puts the month first, so "Set 1-01" is no day of a Portuguese September."""
    languages = (ENGLISH,) if is_first else NAMES
    return part.map({word: month_number(word, languages) for word in part.dropna().unique()}).astype(float)


def _have_unknown_months(parts: pd.DataFrame) -> bool:
    """Whether the cells are a day, one of a few words and a full year, as dates are in a language that is not known."""
    day, word, year = (pd.to_numeric(parts[n], errors="coerce") for n in (0, 1, 2))
    is_like_a_date = day.between(1, DAYS) & word.isna() & year.between(*YEARS)
    return bool(is_like_a_date.mean() > 0.5 and parts[1].nunique() <= MONTHS)


def _lack_years(cells: pd.Series) -> bool:
    """Whether all cells are like 31-Mar, as Excel shows and saves a date that was typed without its year."""
    if cells.empty or not re.search(_DAY_AND_MONTH, str(cells.iloc[0]).strip()):
        return False
    found = cells.astype(str).str.strip().str.extract(_DAY_AND_MONTH)
    months = _month_numbers(found[0].where(found[0].notna(), found[1]))
    return not months.hasnans and months.nunique() > 1


def _are_excel_days(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and bool(column.dropna().between(*EXCEL_DAYS).all())


def holds_dates(column: pd.Series) -> bool:
    """Whether a column is meant as dates: by its heading, or by most of its cells. It may yet be unreadable."""
    cells = column.dropna()
    if column.nunique(dropna=False) < 2:
        return False
    if pd.api.types.is_datetime64_any_dtype(column) or DATE_WORDS & set(words(str(column.name))):
        return True
    if _are_excel_days(cells):
        return bool(code_columns(cells.to_frame()))
    parts = _parts(cells)
    if not parts[0].count():
        return _lack_years(cells)
    is_number_or_month = [parts[n].str.isdigit().eq(True) | _month_numbers(parts[n], n == 0).notna() for n in (0, 1)]
    return bool(np.logical_and(*is_number_or_month).mean() > 0.5) or _have_unknown_months(parts) or _lack_years(cells)


def _read_as(parts: pd.DataFrame, date_format: str) -> pd.Series:
    """A year of four digits or the name of a month says where it stands. `date_format` decides the rest."""
    named = [_month_numbers(parts[n], n == 0) for n in (0, 1)]
    numbers = np.column_stack([pd.to_numeric(parts[n], errors="coerce").to_numpy(dtype=float) for n in (0, 1, 2)])
    formats = np.full(len(parts), date_format)
    for n, is_named in enumerate(each.notna().to_numpy() for each in named):
        numbers[is_named, n] = named[n][is_named]
        formats[is_named] = "mdy" if n == 0 else date_format.replace("mdy", "dmy")
    formats[numbers[:, 0] > 999] = "ymd"
    year, month, day = (numbers[np.arange(len(parts)), np.char.find(formats, letter)] for letter in "ymd")
    year = np.where(year < 100, year + np.where(year < SHORT_YEARS, 2000, 1900), year)
    texts = [
        f"{y:04.0f}-{m:02.0f}-{d:02.0f} {time}".strip() if 1 <= m <= MONTHS and 1 <= d <= DAYS else None
        for y, m, d, time in zip(year, month, day, parts[3].fillna(""), strict=True)
    ]
    return pd.to_datetime(pd.Series(texts), format="mixed", yearfirst=True, errors="coerce", utc=True)


def _spans_few_years(dates: pd.Series) -> bool:
    return bool(dates.max() - dates.min() <= LONGEST_SPAN)


def read_dates(column: pd.Series, date_format: str | None = None) -> pd.Series:
    """Read a column without gaps as dates. Numbers that are no dates stay numbers, and sort as such."""
    column = column.reset_index(drop=True)
    if pd.api.types.is_datetime64_any_dtype(column):
        return column
    if _are_excel_days(column):
        return pd.to_datetime(column, unit="D", origin=EXCEL_START).dt.round("s")
    parts = _parts(column)
    if parts[0].hasnans and (numbers := pd.to_numeric(column, errors="coerce")).notna().all():
        return numbers
    readings = {each: _read_as(parts, each) for each in ([date_format] if date_format else DATE_FORMATS)}
    whole = {each: dates for each, dates in readings.items() if not dates.hasnans}
    if not whole:
        cell = column[min(readings.values(), key=lambda dates: dates.isna().sum()).isna()].iloc[0]
        raise DataError(
            f"The column {column.name!r} holds {str(cell)!r}, which is no date that can be read. "
            "Write dates as 2026-03-31."
        )
    likely = {each: dates for each, dates in whole.items() if _spans_few_years(dates)} or whole
    if "dmy" in likely and column.astype(str).str.match(r"\s*\d+(\.|[-/ ][^\W\d])").all():
        return likely["dmy"]  # no country writes 12.31.2026, and 03-Mar-24 is Excel's
    first, *others = likely.values()
    if all(first.equals(dates) for dates in others):
        return first
    looks = {each: f"{dates.min():%d %b %Y} to {dates.max():%d %b %Y}" for each, dates in likely.items()}
    doubt = "year may come first or last" if "ymd" in likely else "can have the day or the month first"
    subject = f"In the dates of {column.name!r}, the" if "ymd" in likely else f"The dates in {column.name!r}"
    ways = ", or ".join(f"{each} ({look})" for each, look in looks.items())
    raise UnclearDates(f"{subject} {doubt}. Give the date format: {ways}.", looks)
