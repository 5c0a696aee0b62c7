"""What any calibration gave for new spectra, in one form for the screens, the command and the report."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

import pandas as pd

from fda_core._base.errors import DataError
from fda_core.calibration.base import BaseCalibration
from fda_core.calibration.check import Check
from fda_core.calibration.columns import once_each
from fda_core.calibration.limits import RETEST, Limits, overall_results
from fda_core.notes.note import Note
from fda_core.spectra import Spectra

Predicted: TypeAlias = pd.DataFrame | Check | Mapping[str, pd.DataFrame | Check]


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a `calibration` `predicted` for each target, with the `checks` of those that had reference values.

    `samples` has the other columns of the spectra, row for row, where they are known.
    """

    calibration: BaseCalibration
    predicted: Mapping[str, pd.DataFrame]
    checks: Mapping[str, Check] = field(default_factory=dict)
    samples: pd.DataFrame | None = None

    @classmethod
    def of(cls, calibration: BaseCalibration, given: Predicted | Self) -> Self:
        """Take up what `predict` or `check` gave. A dict with some of the targets gives the predictions of those."""
        if isinstance(given, Predictions):
            return cls(given.calibration, given.predicted, given.checks, given.samples)
        if isinstance(given, pd.DataFrame):
            return cls(calibration, calibration.parted(given))
        if not isinstance(given, Mapping):
            if len(calibration.by_target) > 1:
                raise DataError("These predictions are of one target. Give what the calibrations' check gave.")
            given = dict.fromkeys(calibration.by_target, given)
        checks = {target: each for target, each in given.items() if isinstance(each, Check)}
        return cls(calibration, {target: table_in(each) for target, each in given.items()}, checks)

    def checked(self, spectra: Spectra, references: Mapping[str, str]) -> Self:
        """Make a copy in which each target in `references` is checked against its column, and the others are kept."""
        found = {
            target: self.calibration.by_target[target].against(spectra, table, references.get(target))
            for target, table in self.predicted.items()
        }
        checks = {target: check for target, check in found.items() if check}
        in_checks = [column for target, column in references.items() if target in checks]
        return replace(self, checks=checks, samples=spectra.samples.drop(columns=in_checks, errors="ignore"))

    def with_unread(self, causes: Mapping[str, str]) -> Self:
        """Make a copy with a row at the end for each file that could not be read. `causes` are by the files' names."""
        if not causes:
            return self
        predicted = {target: _with_unread(table, causes) for target, table in self.predicted.items()}
        checks = {target: replace(each, table=_with_unread(each.table, causes)) for target, each in self.checks.items()}
        samples = None if self.samples is None else _with_empty_rows(_keeping_types(self.samples), list(causes))
        return replace(self, predicted=predicted, checks=checks, samples=samples)

    def only(self, target: str) -> Self:
        """Give one target's part, as if its calibration had predicted alone."""
        alone = self.of(self.calibration.by_target[target], self.checks.get(target, self.predicted[target]))
        return replace(alone, samples=self.samples)

    @property
    def level(self) -> float | None:
        """The confidence level of the intervals, or of an identity. Classes have none."""
        return next(iter(self.predicted.values())).attrs.get("level")

    @property
    def notes(self) -> tuple[Note, ...]:
        """The notes on how the spectra were predicted."""
        return once_each({target: table.attrs["notes"] for target, table in self.predicted.items()})

    @property
    def check_notes(self) -> tuple[Note, ...]:
        """What a reader of the checks' figures must know besides."""
        notes = once_each(
            {target: self.checks[target].notes if target in self.checks else () for target in self.predicted}
        )
        return tuple(note for note in notes if note not in self.notes)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each target's table, with the columns of its check if it has one."""
        return {**self.predicted, **{target: check.table for target, check in self.checks.items()}}

    @property
    def limits(self) -> dict[str, Limits]:
        """The limits that the results were judged by, for each target that had any."""
        return {target: own for target, table in self.predicted.items() if (own := table.attrs.get("limits"))}

    def results(self) -> pd.Series | None:
        """Give each spectrum's result over all the targets with limits. None where no target has any."""
        return overall_results(self.predicted)

    def doubts(self) -> pd.Series:
        """Say for each spectrum why any of its predictions is not to be trusted; empty text where all are."""
        return overall_doubts(self.predicted)


def _keeping_types(table: pd.DataFrame) -> pd.DataFrame:
    """Let whole numbers have gaps, or lot 7 would become lot 7.0."""
    return table.astype({name: "Int64" for name, dtype in table.dtypes.items() if dtype.kind in "iu"})


def _with_empty_rows(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    longer = table.reset_index(drop=True).reindex(range(len(table) + len(names)))
    return longer.set_axis(pd.Index([*table.index, *names], name=table.index.name))


def _with_unread(table: pd.DataFrame, causes: Mapping[str, str]) -> pd.DataFrame:
    """Add rows like those of a spectrum that cannot be used: no numbers, no trust, and a retest."""
    longer = _with_empty_rows(table, list(causes))
    for name in table.select_dtypes(bool).columns.drop("covered", errors="ignore"):
        longer[name] = [*table[name], *[False] * len(causes)]
    longer["reason"] = [*table["reason"], *(f"not predicted: {cause}" for cause in causes.values())]
    if "result" in table:
        longer["result"] = [*table["result"], *[RETEST] * len(causes)]
    longer.attrs = table.attrs
    return longer


def table_in(predicted: pd.DataFrame | Check) -> pd.DataFrame:
    return predicted.table if isinstance(predicted, Check) else predicted


def overall_doubts(tables: Mapping[str, pd.DataFrame]) -> pd.Series:
    """Join each spectrum's reasons over the targets. Each is given once, after the targets that it applies to."""
    reasons = {target: table["reason"].tolist() for target, table in tables.items()}
    texts = [_doubt(dict(zip(reasons, row, strict=True))) for row in zip(*reasons.values(), strict=True)]
    return pd.Series(texts, next(iter(tables.values())).index, dtype=object)


def _doubt(reasons: dict[str, str]) -> str:
    if len(reasons) == 1:
        return next(iter(reasons.values()))
    targets_of: dict[str, list[str]] = {}
    for target, reason in reasons.items():
        if reason:
            targets_of.setdefault(reason, []).append(target)
    return ". ".join(f"{', '.join(targets)}: {reason}" for reason, targets in targets_of.items())
