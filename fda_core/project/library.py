"""The library of a project: its calibrations, each under the name of its file and with what made it."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Self

import pandas as pd

from fda_core._base.errors import DataError
from fda_core.calibration.base import BaseCalibration, TargetCalibration
from fda_core.calibration.identity import Identity
from fda_core.calibration.limits import Limits
from fda_core.calibration.names import file_name_of, file_name_of_copy, title_of
from fda_core.calibration.number import Calibration
from fda_core.calibration.several import Calibrations, numbers_in, of_numbers
from fda_core.calibration.transfer import Move
from fda_core.comparison.comparison import Comparison
from fda_core.notes.phrases import listed
from fda_core.project.fitting_runs import IdentityRun
from fda_core.project.recipe import Recipe
from fda_core.project.runs import Made, Result, ResultKey
from fda_core.project.studies import Studies

MOST_CALIBRATIONS = 100


@dataclass(frozen=True, eq=False)
class LibraryEntry:
    """A calibration in a project.

    Attributes
    ----------
    name : the name of its file, which no other calibration of the project has
    data_name : what the spectra that it was fitted on are called; None if it was not fitted in a project
    sources : for each target, the run that made it; or none at all, where that is not known
    first_name : the `name` that it came under, numbered if need be. It is as unique, and a rename does not change it.
    """

    name: str
    calibration: BaseCalibration
    data_name: str | None = None
    sources: tuple[Made, ...] = ()
    first_name: str = field(kw_only=True)

    @property
    def title(self) -> str:
        """What screens and reports call it."""
        return title_of(self.calibration, self.name)

    @property
    def comparisons(self) -> dict[str, Result[Comparison]]:
        """The comparison, if any, of each target's method with the baseline on the rows that it was fitted on."""
        by_target = zip(self.calibration.by_target, self.sources, strict=bool(self.sources))
        return {target: source for target, source in by_target if isinstance(source, Result)}

    @property
    def keys(self) -> tuple[ResultKey, ...]:
        return tuple(source.key for source in self.sources)

    @property
    def is_list(self) -> bool:
        """Whether it was asked for with a list of targets, even of one."""
        return isinstance(self.calibration, Calibrations)

    @property
    def numbers(self) -> dict[str, Calibration]:
        """The calibration of each target that is a number."""
        return numbers_in(self.calibration)

    @property
    def created(self) -> str:
        """When it was fitted, or last moved to another instrument."""
        return max([*(record.created for record in self.calibration.records), *(move.created for move in self.moves)])

    @property
    def moves(self) -> tuple[Move, ...]:
        return tuple(move for each in self.numbers.values() if each.transfer for move in each.transfer.history)

    @property
    def limits(self) -> dict[str, Limits]:
        return {target: each.limits for target, each in self.numbers.items() if each.limits}

    @property
    def is_corrected(self) -> bool:
        return any(each.correction for each in self.numbers.values())

    def with_targets(self, calibrations: Iterable[TargetCalibration]) -> Self:
        """Make a copy with these calibrations in place of those for the same targets."""
        return replace(self, calibration=self.calibration.replaced(*calibrations))

    def columns_in(self, samples: pd.DataFrame) -> dict[str, str]:
        """Give the column of each target whose values are still those that it was fitted on. Added rows do not count.

        Units and limits are those of the values as they are now, so a calibration on other values keeps its own.
        """
        columns = {}
        for target, judged in self.comparisons.items():
            column = judged.study.target
            then = judged.study.prepared.loaded.samples[column]
            if column in samples and len(samples) >= len(then):
                now = samples[column].iloc[: len(then)]
                if now.astype(object).set_axis(then.index).equals(then.astype(object)):
                    columns[target] = column
        return columns

    def traced(self, recipe: Recipe, studies: Studies) -> Self:
        """Find the source of an identity from a project file, once the recipe is the one that would make it again."""
        if self.sources or self.data_name is None or not isinstance(self.calibration, Identity):
            return self
        source = IdentityRun.source_of(self.calibration, studies, recipe)
        return replace(self, sources=(source,)) if source else self

    def annotated(self, recipe: Recipe, samples: pd.DataFrame) -> Self:
        """Take up the recipe's units, decimals, limits and reasons. Where they are the same, it is this very entry."""
        own = self.calibration.by_target if self.sources else {}
        columns = {target: judged.study.target for target, judged in self.comparisons.items()}
        wanted = {target: recipe.annotated(each, columns.get(target, target)) for target, each in own.items()}
        differing = [target for target, each in wanted.items() if _annotations(each) != _annotations(own[target])]
        changed = [
            wanted[target] for target in differing if target not in columns or target in self.columns_in(samples)
        ]
        return self.with_targets(changed) if changed else self


def _annotations(calibration: TargetCalibration) -> object:
    return calibration.record.left_out, [(each.display, each.limits) for each in numbers_in(calibration).values()]


def _marks_of_fit(entry: LibraryEntry) -> object:
    return [
        (each.record.method, each.record.created, each.fingerprints) for each in entry.calibration.by_target.values()
    ]


def _numbered(name: str, taken: Iterable[str]) -> str:
    folded = {each.casefold() for each in taken}
    path = PurePath(name)
    number = 1
    while name.casefold() in folded:
        number += 1
        name = f"{path.stem}-{number}{path.suffix}"
    return name


class Library:
    """The calibrations of a project, oldest first. Any thread may add to them."""

    def __init__(self, entries: tuple[LibraryEntry, ...] = ()) -> None:
        self.entries = entries
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[LibraryEntry]:
        return iter(self.entries)

    def __getitem__(self, name: str) -> LibraryEntry:
        for entry in self:
            if entry.name == name:
                return entry
        names = listed([entry.name for entry in self]) or "none"
        raise DataError(f"There is no calibration {name!r}. This project has: {names}.")

    def add(
        self,
        calibration: BaseCalibration,
        name: str | None = None,
        data_name: str | None = None,
        sources: tuple[Made, ...] = (),
    ) -> LibraryEntry:
        """Add a calibration under `name`, or one such as fat-plsr.fdacal. A name that is taken is numbered."""
        with self._lock:
            if len(self.entries) >= MOST_CALIBRATIONS:
                raise DataError(f"A project holds at most {MOST_CALIBRATIONS} calibrations. Remove one first.")
            name = self.free_name(name or file_name_of(calibration))
            first_name = _numbered(name, (each.first_name for each in self))
            entry = LibraryEntry(name, calibration, data_name, sources, first_name=first_name)
            self.entries += (entry,)
            return entry

    def free_name(self, name: str) -> str:
        """Give this name of a file, numbered if it is taken."""
        return _numbered(name, (entry.name for entry in self))

    def renamed(self, name: str, new_name: str) -> LibraryEntry:
        """Give an entry as `rename` would leave it, or the `DataError` that it would raise."""
        entry = self[name]
        calibration = entry.calibration.named(new_name)
        if not calibration.name:
            raise DataError("The name is empty. Type one.")
        new = replace(entry, name=file_name_of(calibration), calibration=calibration)
        for other in self:
            if other.name != name and (other.name.casefold() == new.name.casefold() or other.title == new.title):
                raise DataError(f"There is already a calibration called {other.title!r}. Choose another name.")
        return new

    def rename(self, name: str, new_name: str) -> LibraryEntry:
        """Give a calibration a name of the user's own. The name of its file follows."""
        new = self.renamed(name, new_name)
        self.update(lambda each: new if each.name == name else each)
        return new

    def was_fitted_here(self, entry: LibraryEntry) -> bool:
        """Say whether a calibration is one of the project's own fits, or a copy of one."""
        return any(each.sources and _marks_of_fit(each) == _marks_of_fit(entry) for each in self)

    def add_corrected(self, original: LibraryEntry, corrected: Calibrations) -> LibraryEntry:
        """Add a corrected copy of a calibration, under a name that says so."""
        return self._add_copy(original, corrected, "corrected")

    def uncorrected(self, entry: LibraryEntry) -> LibraryEntry:
        """Give the calibration that this one is a correction of. It is added if it is not here."""
        for other in self:
            is_same_model = (other.calibration.records, other.moves) == (entry.calibration.records, entry.moves)
            if is_same_model and other.limits == entry.limits and not other.is_corrected:
                return other
        return self._add_copy(entry, of_numbers(entry.calibration).uncorrected(), "corrected")

    def add_moved(self, original: LibraryEntry, moved: Calibrations) -> LibraryEntry:
        """Add a copy for another instrument. It has no sources: no run of the project would make it again."""
        return self._add_copy(replace(original, sources=()), moved, "moved")

    def _add_copy(self, original: LibraryEntry, changed: Calibrations, change: str) -> LibraryEntry:
        copy = original.calibration.replaced(*changed.values())
        name = file_name_of_copy(original.calibration, original.name, copy, change)
        return self.add(copy, name, original.data_name, original.sources)

    def update(self, change: Callable[[LibraryEntry], LibraryEntry]) -> None:
        """Replace each entry by what `change` gives for it."""
        with self._lock:
            self.entries = tuple(map(change, self.entries))

    def prefer(self, entry: LibraryEntry) -> None:
        """Put a calibration last, where whoever opens the project finds the one in use."""
        with self._lock:
            self.entries = tuple(sorted(self.entries, key=lambda other: other is entry))

    def remove(self, name: str) -> None:
        with self._lock:
            self.entries = tuple(entry for entry in self if entry.name != name)
