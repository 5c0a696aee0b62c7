"""`Calibrations`: one calibration for each of several targets, in one file and with one table of predictions."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints
from fda_core._base.errors import DataError, MissingPart, naming_target
from fda_core._base.progress import Progress, reporting
from fda_core._base.wording import Wording
from fda_core.calibration.base import BaseCalibration, LimitsByTarget, TargetCalibration, not_a_number
from fda_core.calibration.check import Check
from fda_core.calibration.columns import joined, part_of, require_one_table
from fda_core.calibration.correction import Correction
from fda_core.calibration.leaks import between_targets
from fda_core.calibration.limits import Limits, checked_limits
from fda_core.calibration.number import Calibration
from fda_core.calibration.record import Record
from fda_core.calibration.transfer import SHOWS_STANDARDS, USUAL_STANDARDS
from fda_core.calibration.validation import Validation
from fda_core.notes.phrases import quoted
from fda_core.spectra import Spectra


class UnknownTarget(DataError, KeyError):
    """The error for a target that has no calibration here. It is a KeyError too, as a mapping promises."""

    __str__ = DataError.__str__


class Calibrations(Mapping[str, Calibration], BaseCalibration):
    """A read-only mapping from each target to its `Calibration`. `calibrate` gives one for a list of targets.

    Parameters
    ----------
    calibrations : Calibration objects, or a dict of them
        At most 20, each for another target. They may differ in method, preprocessing and calibration set.

    Predictions
    -----------
    For a target such as oil, `predict` gives the columns oil, oil_lower, oil_upper, oil_in_domain and, with limits,
    oil_result. After those of all targets come oil_reason and its like, and then oil_t2 and the other distances.
    ``attrs`` holds the level, the limits and the targets.

    Examples
    --------
    >>> from fda_core import calibrate, load_example
    >>> meat = load_example("tecator")
    >>> calibrations = Calibrations(calibrate(meat[:60], target, "plsr", "snv") for target in ["fat", "water"])
    >>> calibrations
    Calibrations(plsr for 'fat', plsr for 'water')
    >>> list(calibrations.predict(meat[172:]))[:5]
    ['fat', 'fat_lower', 'fat_upper', 'fat_in_domain', 'water']
    """

    def __init__(self, calibrations: Iterable[Calibration] | Mapping[str, Calibration]) -> None:
        given = list(calibrations.values() if isinstance(calibrations, Mapping) else calibrations)
        for each in given:
            if not isinstance(each, Calibration):
                raise DataError(f"Calibrations holds what calibrate gives, but got a {type(each).__name__}.")
        require_one_table([each.target for each in given])
        self._by_target = {each.target: each for each in given}

    def __getitem__(self, target: str) -> Calibration:
        if target not in self._by_target:
            raise UnknownTarget(f"There is no calibration for {target!r}. The targets are {quoted(self, len(self))}.")
        return self._by_target[target]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_target)

    def __len__(self) -> int:
        return len(self._by_target)

    def __repr__(self) -> str:
        return f"Calibrations({', '.join(f'{each.record.method} for {each.target!r}' for each in self.values())})"

    @property
    def discloses(self) -> str:
        """What someone who is given the file learns about the calibration set."""
        if leaks := self.leaks:
            return " ".join(leaks)
        most = max(self.values(), key=lambda each: (each.record.compared_cv_rmse is not None, bool(each.transfer)))
        text = most.discloses if most.record.compared_cv_rmse is None else self.about(most.target, most.discloses)
        return (
            f"{text} {SHOWS_STANDARDS}" if not most.transfer and any(each.transfer for each in self.values()) else text
        )

    @property
    def leaks(self) -> list[str]:
        targets: dict[str, str] = {}
        for target, each in self.items():
            targets |= {leak: target for leak in each.leaks if leak not in targets}
        found = [self.about(target, leak) for leak, target in targets.items()]
        plain = [each for each in self.values() if not each.record.is_blurred]
        unlike = [each for each in plain if not np.array_equal(each.mean_spectrum, plain[0].mean_spectrum)]
        return [*found, between_targets(plain[0].target, unlike[0].target)] if unlike else found

    @property
    def by_target(self) -> Mapping[str, Calibration]:
        return self

    @property
    def name(self) -> str:  # type: ignore[override]  # no kind lets it be set
        """The name that its targets share. Calibrations that were named apart have none together."""
        first, *others = {each.name for each in self.values()}
        return "" if others else first

    @property
    def wavelengths(self) -> Floats:  # type: ignore[override]  # no kind lets it be set
        return self._shared("wavelengths")

    @property
    def unit(self) -> str | None:  # type: ignore[override]  # no kind lets it be set
        return self._shared("unit")

    @property
    def record(self) -> Record:  # type: ignore[override]  # no kind lets it be set
        return self._shared("record")

    def _shared(self, name: str) -> Any:
        """Give an attribute that all the targets agree in. One target's must not pass for that of all."""
        first, *others = (getattr(each, name) for each in self.values())
        if not all(np.array_equal(first, other) for other in others):
            raise MissingPart(f"Each target has its own {name}. Take one, as in [{next(iter(self))!r}].{name}.")
        return first

    @property
    def limits(self) -> dict[str, Limits]:
        """The specification limits of each target that has any."""
        return {target: each.limits for target, each in self.items() if each.limits}

    def about(self, target: str, text: object) -> str:
        return f"For {target!r}: {text}" if len(self) > 1 else str(text)

    def replaced(self, *calibrations: TargetCalibration) -> Self:
        """Make a copy with these calibrations in place of those for the same targets. A new target comes last."""
        return type(self)(self._by_target | {each.target: cast(Calibration, each) for each in calibrations})

    def joined(self, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        return joined(tables)

    def parted(self, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
        if len(self) == 1 and "targets" not in table.attrs:  # the one target predicted alone
            return dict.fromkeys(self, table)
        return {target: part_of(table, target) for target in self}

    def with_limits(self, limits: LimitsByTarget) -> Self:
        """Make a copy in which these targets have these specification limits, as in ``{"fat": (None, 20)}``."""
        if not isinstance(limits, Mapping):
            raise DataError(
                f"For several targets, give the limits by target, as in {{{next(iter(self))!r}: (10, 20)}}. They are "
                f"{limits!r}."
            )
        return self.replaced(*(replace(self[target], limits=checked_limits(own)) for target, own in limits.items()))

    _judged_by = with_limits

    def only_references(self, column: str) -> dict[str, str]:
        """Take a column as the reference values of the only target."""
        if len(self) > 1:
            raise DataError(
                f"Say which target {column!r} holds, as in references={{{next(iter(self))!r}: {column!r}}}."
            )
        return dict.fromkeys(self, column)

    def _references(self, spectra: Spectra, given: Mapping[str, str] | None) -> dict[str, str]:
        references = self.reference_columns(spectra) if given is None else dict(given)
        if not references:
            raise DataError(
                f"The spectra have no reference values for {quoted(self)}. Add a column that is named as its target."
            )
        return references

    def check(
        self,
        spectra: Spectra,
        level: float = 0.95,
        *,
        references: Mapping[str, str] | None = None,
        skip_unusable: bool = False,
        warn: bool = True,
    ) -> dict[str, Check]:
        """Predict spectra that have reference values, and measure the errors target by target.

        Parameters
        ----------
        spectra, level, skip_unusable, warn
            As for `predict`.
        references : dict, optional
            The targets to check, each with its column of reference values. By default, `reference_columns`.

        Returns
        -------
        dict of Check, by target

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> calibrations = Calibrations(calibrate(meat[:60], target, "plsr", "snv") for target in ["fat", "water"])
        >>> calibrations.check(meat[172:])["water"].count
        43
        """
        predictions = self.predict(spectra, level, skip_unusable=skip_unusable, warn=warn)
        return self.check_predictions(spectra, predictions, references)

    def check_predictions(
        self, spectra: Spectra, predictions: pd.DataFrame, references: Mapping[str, str] | None = None
    ) -> dict[str, Check]:
        """Do as `check` does, given what `predict` gave for these spectra."""
        return {
            target: self[target].check_predictions(spectra, part_of(predictions, target), column)
            for target, column in self._references(spectra, references).items()
        }

    def validate(
        self,
        spectra: Spectra,
        level: float = 0.95,
        *,
        references: Mapping[str, str] | None = None,
        reference_error: Mapping[str, float] | None = None,
        **options: Any,
    ) -> dict[str, Validation]:
        """Validate each target that has reference values.

        Parameters
        ----------
        spectra, level, references
            As for `check`.
        reference_error : dict, optional
            The reference method's own error, by target.
        **options
            As for `Calibration.validate`: groups, exclude, only_independent and skip_unusable.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> calibrations = calibrate(meat[:60], ["fat", "water"], "plsr", "snv")
        >>> calibrations.validate(meat[172:], reference_error={"fat": 0.5})["fat"].reference_share < 0.1
        True
        """
        errors = {} if reference_error is None else reference_error
        if not isinstance(errors, Mapping) or errors.keys() - self.keys():
            raise DataError(f"reference_error must be a dict by target. The targets are {quoted(self, len(self))}.")
        found = {}
        for target, column in self._references(spectra, references).items():
            error = errors.get(target)
            calibration = self[target]
            with naming_target(target, self):
                found[target] = calibration.validate(spectra, level, target=column, reference_error=error, **options)
        return found

    def corrected(
        self, spectra: Spectra, *, references: Mapping[str, str] | None = None, warn: bool = True, **options: Any
    ) -> Self:
        """Make a copy in which each target with reference values has its own correction. The others stay as they are.

        Parameters
        ----------
        spectra : Spectra
        references : dict, optional
            The targets to correct, each with its column of reference values. By default, `reference_columns`.
        warn, **options
            As for `Calibration.corrected`: slope, groups, skip_unusable and even_if_not_needed.

        Returns
        -------
        Calibrations

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> calibrations = Calibrations(calibrate(meat[:60], target, "plsr", "snv") for target in ["fat", "water"])
        >>> corrected = calibrations.corrected(meat[172:].replace(samples=meat[172:].samples[["fat"]] + 5))
        >>> corrected["fat"].correction.is_needed, corrected["water"].correction
        (True, None)
        """
        corrected = []
        for target, column in self._references(spectra, references).items():
            calibration = self[target]
            with naming_target(target, self):
                corrected.append(calibration.corrected(spectra, target=column, warn=False, **options))
        for each in corrected:
            if warn and each.correction and each.correction.warning:
                warnings.warn(self.about(each.target, each.correction.warning), stacklevel=2)
        return self.replaced(*corrected)

    def corrections_since(self, earlier: "Calibrations") -> dict[str, Correction]:
        """Give what `corrected` did to the `earlier` calibrations, by target."""
        corrections = {target: each.correction for target, each in self.items()}
        return {target: new for target, new in corrections.items() if new and new is not earlier[target].correction}

    def refusal_since(self, earlier: "Calibrations") -> Wording | None:
        """Say why `corrected` changed nothing, if no target of the `earlier` calibrations needed a correction."""
        corrections = self.corrections_since(earlier)
        refusals = {target: each.refusal.wording for target, each in corrections.items() if each.refusal}
        if len(refusals) < len(corrections):
            return None
        statements = [self.about(target, wording.statement) for target, wording in refusals.items()]
        return replace(next(iter(refusals.values())), statement=" ".join(statements))

    def uncorrected(self) -> Self:
        """Make a copy in which no target has a slope and bias correction."""
        return type(self)(each.uncorrected() for each in self.values())

    def choose_standards(self, spectra: Spectra, count: int = USUAL_STANDARDS) -> Ints:
        """Say which samples to scan on both instruments, as the first target's `Calibration.choose_standards` does."""
        return next(iter(self.values())).choose_standards(spectra, count)

    def transferred(
        self, *, source: Spectra, to: Spectra, names: tuple[str, str] = ("", ""), progress: Progress | None = None
    ) -> Self:
        """Make a copy for another instrument, as `Calibration.transferred` does. Each target gets its own blend."""
        from fda_core.routine.transfer.fitting import moved_calibrations  # routine stands above this package

        with reporting(progress):
            return type(self)(moved_calibrations(list(self.values()), source, to, names))


def numbers_in(calibration: BaseCalibration) -> dict[str, Calibration]:
    """Pick out the targets that are numbers. Classes and identities have none."""
    return {target: each for target, each in calibration.by_target.items() if isinstance(each, Calibration)}


def of_numbers(calibration: BaseCalibration) -> Calibrations:
    """Take a calibration by target, for what can be done only with numbers. Its `replaced` is the way back."""
    if not (numbers := numbers_in(calibration)):
        raise not_a_number(calibration)
    return Calibrations(numbers)
