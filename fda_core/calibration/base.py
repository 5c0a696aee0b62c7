"""What every kind of calibration has and does, whatever it says of a spectrum."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeAlias, cast

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Mask
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError
from fda_core._base.progress import Progress, reporting, steps
from fda_core.calibration.check import Check
from fda_core.calibration.diagnosis import Diagnosis, diagnosis_in, one_spectrum
from fda_core.calibration.domain import Domain, Subspace, needed_points
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.calibration.input import Input
from fda_core.calibration.limits import GivenLimits
from fda_core.calibration.record import Record
from fda_core.io.writing import LONGEST_NAME, Location, file_stem, write_file
from fda_core.notes.calibration import (
    checked_on_calibration_set,
    checked_on_correction_set,
    no_better_than_guessing,
    not_averaged,
    too_few_for_level,
)
from fda_core.notes.note import Note, with_code
from fda_core.notes.phrases import quoted
from fda_core.notes.rows import averaged
from fda_core.notes.transfer import checked_on_standards
from fda_core.samples.averaging import mean_spectra
from fda_core.samples.grouping import group_new_spectra
from fda_core.spectra import Spectra
from fda_core.spectra.quantity import Quantity
from fda_core.spectra.spectra import require_spectra

SUFFIX = ".fdacal"
SEEN_NOTES = {
    "calibration": checked_on_calibration_set,
    "correction": checked_on_correction_set,
    "transfer": checked_on_standards,
}
LimitsByTarget: TypeAlias = Mapping[str, GivenLimits | None]


class BaseCalibration(ABC):
    """A model to keep, of any kind: `Calibration`, `Calibrations`, `ClassCalibration` or `Identity`.

    Attributes
    ----------
    name : str
        What its owner calls it, or empty text. See `named`.
    wavelengths : array of shape (m,)
        The ascending axis that it was fitted on.
    unit : "nm", "cm-1" or None
    record : Record
        How it was made, and its validation figures. Several targets have one each: see `by_target`.

    Examples
    --------
    >>> from fda_core import calibrate, fit_identity, load_example
    >>> meat = load_example("tecator")
    >>> kinds = [calibrate(meat[:60], ["fat", "water"], "plsr", "snv"), fit_identity(meat[:60])]
    >>> [len(calibration.predict(meat[172:])) for calibration in kinds]
    [43, 43]
    """

    name: str
    wavelengths: Floats
    unit: str | None
    record: Record

    @property
    @abstractmethod
    def by_target(self) -> Mapping[str, "TargetCalibration"]:
        """The calibration of each target. Most kinds have one target, and are their own."""

    @property
    @abstractmethod
    def discloses(self) -> str:
        """What someone who is given the file learns about the calibration set."""

    @property
    @abstractmethod
    def leaks(self) -> list[str]:
        """Each way in which single spectra can be rebuilt from the file, in words."""

    @property
    def holds_spectra(self) -> bool:
        """Whether single spectra can be rebuilt from the file. `discloses` says how."""
        return bool(self.leaks)

    @abstractmethod
    def replaced(self, *calibrations: "TargetCalibration") -> Self:
        """Make a copy with these calibrations in place of those for the same targets."""

    @abstractmethod
    def joined(self, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """Put the table of each target into the one table that `predict` gives."""

    @abstractmethod
    def parted(self, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Take the table of each target out of the one that `predict` gave."""

    @abstractmethod
    def _judged_by(self, limits: Any) -> "BaseCalibration":
        """Make a copy with the limits that `predict` was given. It is for each kind to check them."""

    @abstractmethod
    def check(
        self, spectra: Spectra, level: float = 0.95, *, skip_unusable: bool = False
    ) -> Check | Mapping[str, Check]:
        """Predict spectra, and set the predictions against their reference values. Several targets give a dict."""

    def named(self, name: str) -> Self:
        """Make a copy with this name, which is saved in its file and shown on screens and in reports.

        Empty text takes the name away.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> calibrate(load_example("tecator")[:60], "fat", "plsr", "snv").named("Fat in pork, line 2").name
        'Fat in pork, line 2'
        """
        name = checked_name(name)
        return self.replaced(*(replace(each, name=name) for each in self.by_target.values()))

    def about(self, target: str, text: object) -> str:
        """Word something that holds for one target. Among several, it starts with that target's name."""
        return str(text)

    @property
    def records(self) -> tuple[Record, ...]:
        """The `record` of each target."""
        return tuple(each.record for each in self.by_target.values())

    @property
    def takes(self) -> str:
        """The axis that new spectra should come on, in words."""
        return " or ".join(dict.fromkeys(each.input.takes for each in self.by_target.values()))

    def predict(
        self,
        spectra: Spectra,
        level: float = 0.95,
        *,
        limits: GivenLimits | LimitsByTarget | None = None,
        skip_unusable: bool = False,
        warn: bool = True,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Predict new spectra, each with a verdict on whether to trust it.

        Parameters
        ----------
        spectra : Spectra
            n spectra. They are interpolated if their axis differs a little from the calibration's.
        level : float
            For a number, the share of reference values that the intervals should hold; with too few samples in the
            calibration set for it, the bounds are infinite. For an identity, the share of genuine samples to accept.
            Classes have no level.
        limits : (low, high), or for several targets a dict of them, optional
            Specification limits for a number, in place of the calibration's own. Either may be None.
        skip_unusable : bool
            Give no prediction for a spectrum with a point that cannot be used, in place of an error.
        warn : bool
            Warn of infinite bounds. A caller that shows the notes can turn this off.
        progress : callable, optional
            Called with the fraction done and a message.

        Returns
        -------
        DataFrame
            One row a spectrum, by sample id. Each kind of calibration lists its columns under "Predictions".
            ``attrs["notes"]`` tells of any conversion or interpolation, of too few samples for the level, and of
            replicates that should have been averaged.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> table = calibrate(meat[:60], "fat", "plsr", "snv").predict(meat[60:63], limits=(None, 20))
        >>> list(table.columns[:8])
        ['prediction', 'lower', 'upper', 'in_domain', 'reason', 'result', 't2', 't2_limit']
        """
        judging = self if limits is None else self._judged_by(limits)
        tables = {}
        with reporting(progress):
            for target in steps(list(self.by_target)):
                tables[target] = judging.by_target[target].predict_alone(spectra, level, skip_unusable)
        for target, table in tables.items():
            for shortfall in with_code(table.attrs["notes"], too_few_for_level) if warn else ():
                warnings.warn(self.about(target, shortfall), stacklevel=2)
        return self.joined(tables)

    @one_blas_thread()
    def diagnose(self, spectra: Spectra, position: int = 0, level: float = 0.95) -> Diagnosis:
        """Set the spectrum at this position against the calibration set, and find the wavelengths at fault.

        For classes, that is the set of its likeliest class. Among several targets, it is the set that the spectrum
        is furthest from. `level` matters only to an identity.
        `fda_core.plots.diagnosis.diagnosis_plot` draws the `Diagnosis`.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> meat = load_example("tecator")
        >>> spiked = meat.replace(values=meat.values + 0.01 * (meat.wavelengths == 1050))
        >>> calibrate(meat[:60], "fat", "plsr", "snv").diagnose(spiked, 180).at_fault
        ((1050.0, 1050.0),)
        """
        one = one_spectrum(spectra, position)
        found = []
        for each in self.by_target.values():
            row = each.predict_alone(one, level, skip_unusable=False).iloc[0]
            X = each.input.aligned(one)
            found.append(diagnosis_in(each.domain_for(row, X), X, str(row.name), row["reason"], each.unit))
        return max(found, key=lambda diagnosis: diagnosis.excess)

    def averaged(self, spectra: Spectra, groups: str | None = None) -> Spectra:
        """Average the replicates of new spectra, to predict, check or correct with their means.

        Parameters
        ----------
        spectra : Spectra
        groups : str, optional
            What marks the replicates, as in `Recipe`. By default, the column that the calibration set was averaged
            by, or else the sample ids.

        Returns
        -------
        Spectra
            One mean a sample, under the id of its first spectrum.

        Examples
        --------
        >>> from fda_core import calibrate, simulate
        >>> scans = simulate(30, 40, replicates=3).spectra
        >>> calibration = calibrate(scans[:75], "target", "plsr", "snv", groups="group", average=True)
        >>> len(calibration.predict(calibration.averaged(scans[75:])))
        5
        """
        fitted_groups = next((record.groups for record in self.records if record.averaged), None)
        return mean_spectra(group_new_spectra(spectra, groups, fitted_groups))

    def reference_columns(self, spectra: Spectra) -> dict[str, str]:
        """Return the column of reference values named after each target, for the targets that have one here."""
        found = {target: each.reference_column(spectra) for target, each in self.by_target.items()}
        # A column "N" is that target's, and not also that of a target "n".
        return {
            target: column for target, column in found.items() if column and (column == target or column not in found)
        }

    def to_bytes(self) -> bytes:
        """Give the content of the file that `save` writes."""
        from fda_core.storage.calibration_file import calibration_bytes  # storage stands above this package

        return calibration_bytes(self)

    def save(self, path: Location, overwrite: bool = False) -> Path:
        """Write one file of plain data, whole or not at all. `load_calibration` opens it.

        Parameters
        ----------
        path : str or Path
            By custom it ends in ``.fdacal``.
        overwrite : bool
            Replace a file that exists. Otherwise that is an error.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> calibrate(load_example("tecator")[:60], "fat", "plsr", "snv").save("fat.fdacal").name
        'fat.fdacal'
        """
        return write_file(path, self.to_bytes(), overwrite)

    def export(
        self, path: Location, overwrite: bool = False, *, level: float | None = None, readings: bool = False
    ) -> Path:
        """Write the calibration in a form that runs without FDA Core. It gives away no more than `save` does.

        Parameters
        ----------
        path : str or Path
            Ending in ``.onnx`` for a graph that many languages can run, or for a linear model in ``.xlsx`` for a
            workbook with live formulas. The graph takes "spectra", float64 of shape (n, m) on the ascending axis in
            its metadata. For numbers it gives "prediction", "lower", "upper" and "in_domain", each of shape (n,), or
            (n, targets) for several. Classes give "prediction", "probabilities" and "in_domain", and an identity
            "member" and "distance".
        overwrite : bool
            Replace a file that exists. Otherwise that is an error.
        level : float, optional
            As for `predict`, in a graph. By default 0.95.
        readings : bool
            For the method "filters": the graph takes the filters' readings, in place of spectra.

        Examples
        --------
        >>> from fda_core import calibrate, load_example
        >>> calibrate(load_example("tecator")[:60], "fat", "plsr", "snv").export("fat.onnx").name
        'fat.onnx'
        """
        from fda_core.export.formats import export_bytes  # it stands above this package

        content, notes = export_bytes(self, path, level, readings=readings)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return write_file(path, content, overwrite)


@dataclass(frozen=True, eq=False, repr=False)
class TargetCalibration(BaseCalibration):
    """The calibration of one target. A new kind of calibration starts from here, or from `Qualitative`."""

    target: str
    wavelengths: Floats
    unit: str | None
    quantity: Quantity | None
    mean_spectrum: Floats
    record: Record
    fingerprints: Fingerprints | None
    name: str = field(default="", kw_only=True)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.record.method} for {self.target!r}, {self.takes})"

    @property
    @abstractmethod
    def subspaces(self) -> tuple[Subspace, ...]:
        """The principal components of its spectra, under each pretreatment that it uses."""

    @property
    def needed_points(self) -> Mask:
        """The points of the axis that a new spectrum must have."""
        return needed_points(subspace.chain for subspace in self.subspaces)

    @abstractmethod
    def numbers_for(self, X: Floats) -> Floats:
        """Give what its predictions rest on, for spectra on its very axis. A saved file is tested by these."""

    @abstractmethod
    def outputs_for(self, X: Floats, level: float) -> dict[str, Any]:
        """Give the outputs of an export by name, for spectra on its very axis. See `_base/array_api.py`."""

    @abstractmethod
    def _predict(self, spectra: Spectra, level: float, skip_unusable: bool) -> pd.DataFrame:
        """Give this kind's table, with a column `reason` and with its notes in ``attrs``."""

    @abstractmethod
    def domain_for(self, prediction: pd.Series, X: Floats) -> Domain:
        """Give the domain that one aligned spectrum (1, m) was judged by, given its row of predictions."""

    @abstractmethod
    def reference_column(self, spectra: Spectra) -> str | None:
        """Find the column of reference values that is named as the target, if need be in another letter case."""

    @abstractmethod
    def against(self, spectra: Spectra, predictions: pd.DataFrame, column: str | None) -> Check | None:
        """Set the predictions of these spectra against a column of theirs. None if there is nothing to tell."""

    @property
    def by_target(self) -> Mapping[str, Self]:
        return {self.target: self}

    @property
    def subject(self) -> str:
        """What it is about, for the name of its file."""
        return self.target

    @property
    def input(self) -> Input:
        """The way from new spectra to the model's axis."""
        return Input(self.wavelengths, self.unit, self.quantity, self.mean_spectrum, self.needed_points)

    def replaced(self, *calibrations: "TargetCalibration") -> Self:
        return cast(Self, calibrations[-1]) if calibrations else self

    def joined(self, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        return tables[self.target]

    def parted(self, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return {self.target: table}

    def predict_alone(self, spectra: Spectra, level: float, skip_unusable: bool) -> pd.DataFrame:
        """Give this target's part of `predict`."""
        require_spectra(spectra)
        table = self._predict(spectra, level, skip_unusable)
        table.attrs["notes"] += tuple(with_code(self.record.notes, no_better_than_guessing))
        if self.record.averaged and not with_code(spectra.notes, averaged):
            table.attrs["notes"] += (not_averaged(),)
        return table

    def level_notes(self, level: float) -> tuple[Note, ...]:
        """Say so if its intervals or its limit cannot be had at this level, or only roughly."""
        return ()

    def _fingerprints_by_part(self) -> dict[str, Fingerprints | None]:
        return {"calibration": self.fingerprints}

    def fitted_on(self, X: Floats) -> dict[str, Mask]:
        """Mark which of these aligned spectra each part of the calibration was fitted on. Omit parts with none."""
        parts = self._fingerprints_by_part().items()
        found = {part: prints.matches(X, self.needed_points) for part, prints in parts if prints}
        return {part: matches for part, matches in found.items() if matches.any()}

    def was_fitted_on(self, spectra: Spectra) -> Mask:
        """Mark the spectra that any part of the calibration knows by their fingerprints."""
        seen = np.zeros(len(spectra), dtype=bool)

        def match(rows: slice, X: Floats) -> None:
            for matches in self.fitted_on(X).values():
                seen[rows] |= matches

        self.input.on_usable_rows(spectra, match, skip_unusable=True)
        return seen

    def notes_on_seen(self, X: Floats) -> tuple[Note, ...]:
        """Say how many of these aligned spectra each part was fitted on, since they flatter any figure."""
        return tuple(SEEN_NOTES[part](int(matches.sum()), len(X)) for part, matches in self.fitted_on(X).items())


def checked_name(name: object) -> str:
    """Give a calibration's name with its spaces tidied, or refuse it."""
    if not isinstance(name, str):
        raise DataError(f"A calibration's name is text, but got {name!r}.")
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME:
        raise DataError(f"A name has at most {LONGEST_NAME} characters, and this one has {len(name)}. Shorten it.")
    if name and not (file_stem(name) and name.isprintable()):
        raise DataError(f"A name needs a letter or a digit, and no hidden characters. {name!r} will not do.")
    return name


def not_a_number(calibration: BaseCalibration) -> DataError:
    """Make the error for asking of classes, or of an identity, what only a calibration of numbers can do."""
    subjects = quoted([each.subject for each in calibration.by_target.values()])
    return DataError(
        f"The calibration for {subjects} says what a sample is. Limits, corrections, transfers, updates, control "
        "charts and validation reports are for one that predicts a number. To check this one, predict labelled samples."
    )
