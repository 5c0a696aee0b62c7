"""What a user can say about a file, and the error that asks them to say it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from fda_core._base.errors import DataError
from fda_core._base.wording import Wording, with_options
from fda_core.notes.phrases import quoted
from fda_core.spectra.quantity import Quantity

# The values that these fields of `ReadOptions` may take.
CHOICES: dict[str, tuple[str, ...]] = {
    "delimiter": (",", ";", "\t", " ", "|"),
    "decimal": (".", ","),
    "orientation": ("rows", "columns"),
    "unit": ("nm", "cm-1"),
    "quantity": tuple(quantity.value for quantity in Quantity),
    "join": ("id", "number", "order"),
}
# A message names at most so many of the sheets or columns to choose from.
MAX_LISTED_CHOICES = 20


class AmbiguousFileError(DataError):
    r"""A file that can be read in more than one way. Read it again with `option` set to one of `choices`.

    Parameters
    ----------
    message : str or Wording
    option : str
        The field of `ReadOptions` that settles the question.
    choices : iterable of str
        Its possible values. There are none where the answer is a number or a pair of numbers.

    Examples
    --------
    >>> from fda_core import NamedBytes, read_spectra
    >>> file = NamedBytes("counts.txt", b"1100\t1,234\n1102\t1,250\n1104\t1,241\n")
    >>> try:
    ...     read_spectra(file)
    ... except AmbiguousFileError as error:
    ...     print(error.option, error.choices)
    decimal (',', '.')
    """

    def __init__(self, message: str | Wording, option: str = "", choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)


def choice_needed(problem: str, option: str, choices: Iterable[str]) -> AmbiguousFileError:
    """The error that asks for one of a file's own sheets or columns."""
    choices = tuple(choices)
    statement = f"{problem} The choices are: {quoted(choices, MAX_LISTED_CHOICES) or 'none'}."
    return AmbiguousFileError(with_options(statement, f"Set {{{option}}} to one of them."), option, choices)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    r"""Corrections to the reader's guesses. `None`, the default, leaves a choice to the reader.

    Parameters
    ----------
    encoding : str
        The name of a Python codec, such as "cp1250".
    delimiter : {",", ";", "\t", "|", " "}
        The sign between cells. " " stands for any run of spaces.
    decimal : {".", ","}
        The decimal mark.
    orientation : {"rows", "columns"}
        Whether each row or each column is one spectrum.
    header_row : int
        The row that holds the headings, counted from 1, or 0 where there is none.
    part : str
        The sheet, array or signal to take, one of `Reading.parts`.
    id_column : str
        The heading of the sample ids. "" numbers the samples instead.
    spectrum_columns : (int, int)
        The first and last column of the spectrum, counted from 1. They are rows for spectra in columns.
    axis_ends : (float, float)
        The wavelengths of the file's first and last point. The others are spaced evenly.
    unit : {"nm", "cm-1"}
        The unit of the axis.
    quantity : str
        What the values are: a `Quantity`, such as "absorbance" or "reflectance-percent". Files that state another
        are converted to it. It also says whether small values under a bare "Transmittance" are in percent.
    reference_part : str
        The sheet or array of reference values. "" takes none from the file of spectra.
    join : {"id", "number", "order"}
        How reference values find their spectra: by id, by the number in each id, or row by row.
    join_column : str
        The heading of the sample ids among the reference values.
    pairs : dict, or list of (str, str)
        For ids that differ, the reference id of each spectrum's id, such as ``{"9": "9a"}``. It is kept as a tuple.
    test_part : str
        The sheet or array that holds the test set.
    skip_unreadable : bool
        Among several files, go on past those that cannot be read, or whose axis is unlike the others'.
        `Reading.unread` has their causes.

    Examples
    --------
    >>> from fda_core import NamedBytes, read_spectra
    >>> file = NamedBytes("counts.txt", b"1100\t1,234\n1102\t1,250\n1104\t1,241\n")
    >>> read_spectra(file, options=ReadOptions(decimal=".", unit="nm")).values
    array([[1234., 1250., 1241.]])
    """

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    orientation: str | None = None
    header_row: int | None = None
    part: str | None = None
    id_column: str | None = None
    spectrum_columns: tuple[int, int] | None = None
    axis_ends: tuple[float, float] | None = None
    unit: str | None = None
    quantity: str | None = None
    reference_part: str | None = None
    join: str | None = None
    join_column: str | None = None
    pairs: tuple[tuple[str, str], ...] | None = None
    test_part: str | None = None
    skip_unreadable: bool | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "pairs", _as_pairs(self.pairs))  # a frozen class refuses plain assignment
        for name, allowed in CHOICES.items():
            value = getattr(self, name)
            if value is not None and value not in allowed:
                choices = ", ".join(map(repr, allowed))
                raise DataError(
                    with_options(f"{value!r} is not among the choices.", f"Set {{{name}}} to one of {choices}.")
                )
        if self.header_row is not None and self.header_row < 0:
            raise DataError(
                with_options(
                    f"There is no row {self.header_row}.", "Count {header_row} from 1, or give 0 for no headings."
                )
            )
        columns = self.spectrum_columns
        if columns is not None and not (len(columns) == 2 and 1 <= columns[0] <= columns[1]):
            raise DataError(
                with_options(
                    f"{columns} is not a range of columns.",
                    "Set {spectrum_columns} to two numbers counted from 1, the lower first.",
                )
            )
        ends = self.axis_ends
        if ends is not None and not (len(ends) == 2 and all(map(math.isfinite, ends)) and ends[0] != ends[1]):
            raise DataError(
                with_options(f"An axis cannot have the ends {ends}.", "Set {axis_ends} to two different wavelengths.")
            )


def _as_pairs(given: object) -> tuple[tuple[str, str], ...] | None:
    if given is None:
        return None
    pairs = list(given.items()) if isinstance(given, Mapping) else given
    if not isinstance(pairs, list | tuple) or not all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs
    ):
        raise DataError(f"pairs is {given!r}. Give the reference id of each spectrum's id, as in {{'9': '9a'}}.")
    partner_of: dict[str, str] = {}
    for own_id, reference_id in pairs:
        if partner_of.setdefault(str(own_id), str(reference_id)) != str(reference_id):
            raise DataError(f"The spectrum {str(own_id)!r} is paired with two reference ids. Keep one of the pairs.")
    return tuple(partner_of.items()) or None
