"""The one error that users are expected to meet."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from fda_core._base.wording import Audience, Wording


class DataError(ValueError):
    """Something that the user can mend. The message names the cause and the remedy.

    Parameters
    ----------
    message : str or Wording
        A `Wording` where the remedy differs between Python, the command and the screens. See `worded_for`.

    Examples
    --------
    >>> from fda_core import Spectra
    >>> try:
    ...     Spectra([[0.1, 0.2, 0.3]], wavelengths=[900, 910])
    ... except DataError as error:
    ...     print(error)
    The spectra have 3 points but the axis has 2. Give one wavelength a point.
    """

    def __init__(self, message: str | Wording = "") -> None:
        self.wording = message if isinstance(message, Wording) else Wording(str(message))
        super().__init__(self.wording.worded_for("python"))

    def worded_for(self, audience: Audience) -> str:
        """The message, with the remedy that "python", the "command" or a "screen" offers."""
        return self.wording.worded_for(audience)

    def add_place(self, place: str) -> None:
        """Begin the message with the file or sheet that it is about."""
        self.wording = self.wording.about(place)
        self.args = (self.worded_for("python"),)


class OwnCodeError(DataError):
    """A step or a model of the user's own, which neither a saved file nor a script can hold."""


class NoTargetError(DataError):
    """The spectra have no reference values, which this needs."""


class OneClassError(DataError):
    """The calibration set has a single class, which suits an identity and nothing else."""


class PointError(DataError):
    """One point of one spectrum cannot be used. Callers that know the sample ids word it again with `naming`."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(f"The spectrum in row {row + 1} {problem}")
        self.row = row
        self.problem = problem

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.row, self.problem), vars(self)

    def naming(self, sample: object) -> DataError:
        """Return this error with the sample's id in place of its row."""
        return DataError(f"Sample {sample} {self.problem}")


class MissingPart(DataError, AttributeError):
    """Something was asked of an object that only others of its family have. `hasattr` gives False for it."""


@contextmanager
def naming_target(target: str, targets: Collection[str]) -> Iterator[None]:
    """Make a `DataError` raised in the block say which target it is about, if there are several."""
    try:
        yield
    except DataError as error:
        if len(targets) > 1 and repr(target) not in str(error):
            error.add_place(f"For {target!r}")
        raise
