"""One input, and everything that the features need to have been made from it beforehand."""

from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

import fda_core as fda

STEPS = "snv+d1"  # fixed, or the search for a pretreatment would hide what a feature itself costs
ROUNDS = 19
CHOSEN = 10
STANDARDS = 10
WATCHED = 20
CLASSES = "level"
FEW_FITS = {"folds": 2, "batches": "none"}  # three fits of a slow method, where a user would wait for six or more
UNGROUPED = {"groups": "none"}  # for the features that refuse a set of few samples, however many spectra it has


class Case:
    """Spectra with a target and a column "split". Each part is made when it is first wanted, in `folder`.

    `method` is the model of the features whose time depends on a model's size.
    """

    def __init__(self, spectra: fda.Spectra, target: str, folder: Path, method: str = "auto") -> None:
        self.spectra = spectra[spectra.samples[target].notna().to_numpy()]
        self.target, self.folder, self.method = target, folder, method
        self.is_new = (self.spectra.samples["split"] == "test").to_numpy()
        self._numbers = count()

    @classmethod
    def simulated(cls, rows: int, points: int, folder: Path, method: str) -> "Case":
        spectra = fda.simulate(rows, points).spectra
        samples = spectra.samples[["target"]].assign(split=np.where(np.arange(rows) % 4, "train", "test"))
        return cls(spectra.replace(samples=samples), "target", folder, method)

    def unused(self, suffix: str) -> Path:
        return self.folder / f"{next(self._numbers)}{suffix}"

    def written(self, spectra: fda.Spectra) -> Path:
        path = self.unused(".csv")
        values = pd.DataFrame(spectra.values, spectra.samples.index, spectra.wavelengths.round(4))
        pd.concat([spectra.samples, values], axis=1).to_csv(path, float_format="%.7g")
        return path

    def project(self, spectra: fda.Spectra | None = None, **choices: object) -> fda.Project:
        """A new one each time, since a project remembers its fits."""
        recipe = fda.Recipe(self.target, ["plsr"], STEPS, rounds=ROUNDS, fit_on="training", **choices)
        return fda.Project(self.spectra if spectra is None else spectra, recipe)

    @cached_property
    def file(self) -> Path:
        return self.written(self.spectra)

    @cached_property
    def new(self) -> fda.Spectra:
        return self.spectra[self.is_new]

    @cached_property
    def new_file(self) -> Path:
        return self.written(self.new)

    @cached_property
    def in_classes(self) -> fda.Spectra:
        """The thirds of the target stand in for classes."""
        levels = pd.qcut(self.spectra.samples[self.target], 3, ["low", "middle", "high"]).astype(str)
        return self.spectra.replace(samples=self.spectra.samples.assign(**{CLASSES: levels}))

    @cached_property
    def finished(self) -> fda.Project:
        """A project with a comparison and a calibration."""
        project = self.project()
        project.compare()
        project.calibrate("plsr")
        return project

    @cached_property
    def project_file(self) -> Path:
        return self.finished.save(self.unused(".fdaproj"))

    @cached_property
    def plsr(self) -> fda.Calibration:
        [calibration] = self.finished.calibrations.values()
        return calibration

    @cached_property
    def plsr_file(self) -> Path:
        return self.plsr.save(self.unused(".fdacal"))

    @cached_property
    def model(self) -> fda.Calibration:
        if self.method == "plsr":
            return self.plsr
        return fda.calibrate(self.spectra, self.target, self.method, split="split", **FEW_FITS)

    @cached_property
    def model_file(self) -> Path:
        return self.model.save(self.unused(".fdacal"))

    @cached_property
    def standards(self) -> tuple[fda.Spectra, fda.Spectra]:
        """Some spectra, and the same from a made-up second instrument."""
        first = self.spectra[np.linspace(0, len(self.spectra) - 1, STANDARDS).astype(int)]
        tilt = np.linspace(0, 0.2 * first.values.std(), len(first.wavelengths))
        return first, first.replace(values=0.9 * first.values + tilt)

    @cached_property
    def standards_files(self) -> list[Path]:
        return [self.written(each) for each in self.standards]

    @cached_property
    def before_update(self) -> fda.Project:
        """A calibration of the spectra that are not new."""
        old = self.spectra[~self.is_new]
        project = self.project(old.replace(samples=old.samples.drop(columns="split")), **UNGROUPED)
        project.calibrate("plsr")
        return project

    @cached_property
    def added(self) -> fda.Spectra:
        return self.new.replace(samples=self.new.samples.drop(columns="split"))

    @cached_property
    def before_update_file(self) -> Path:
        return self.before_update.save(self.unused(".fdaproj"))

    @cached_property
    def added_file(self) -> Path:
        return self.written(self.added)

    @cached_property
    def scans(self) -> Path:
        """A folder with a file for each of some spectra."""
        folder = self.unused("")
        folder.mkdir()
        for number, values in enumerate(self.spectra.values[:WATCHED]):
            np.savetxt(folder / f"scan{number}.dpt", np.column_stack([self.spectra.wavelengths, values]), "%.8g", ",")
        return folder
