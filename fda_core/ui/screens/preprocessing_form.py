"""The fields of the preprocessing controls, and how they stand for a recipe's `preprocess`."""

import re
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from fda_core._base.arrays import Band
from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core._base.typed import typed_entries, typed_number
from fda_core.preprocessing import (
    EMSC,
    EPO,
    NAMED_STEPS,
    Absorbance,
    Crop,
    ExcludeBands,
    Normalise,
    Preprocess,
    SavitzkyGolay,
    Step,
)
from fda_core.preprocessing.chain import closing_epo
from fda_core.project.recipe import Recipe

BASELINES = ("detrend", "baseline")
SCATTER_CORRECTIONS = ("snv", "msc", "emsc", "area", "norm", "peak")
SMOOTHINGS = ("smooth", "d1", "d2")  # by the order of their derivative
_RANGE = re.compile(r"{0}\s*(?:-|–|to)\s*{0}".format(r"([-−]?[\d.,]+(?:e[-+]?\d+)?)"))


def parse_bands(text: str) -> list[Band]:
    """Ranges such as "1400-1450, 1900 to 1950", as pairs."""
    bands = []
    for piece in typed_entries(text):
        if not (match := _RANGE.fullmatch(piece)):
            raise DataError(f"{piece!r} is not a range to exclude. Write ranges like 1400-1450, with commas between.")
        bands.append((typed_number(match[1]), typed_number(match[2])))
    return bands


def bands_as_text(bands: list[Band]) -> str:
    """What `parse_bands` reads."""
    return ", ".join(f"{low:.10g}{' to ' if min(low, high) < 0 else '-'}{high:.10g}" for low, high in bands)


def epo_of(recipe: Recipe) -> list[EPO]:
    """The EPO that ends the recipe's steps, as a list of none or one."""
    return closing_epo(recipe.fixed_steps)


@dataclass
class PreprocessingForm:
    """The preprocessing form's fields. Steps that were set by hand are kept while the pretreatment is automatic."""

    despike: bool = False
    absorbance: bool = False
    crop_low: float | None = None
    crop_high: float | None = None
    bands: list[Band] = field(default_factory=list)
    pretreatment: str = "auto"  # or "manual", for the fields below
    baseline: str = "none"
    scatter: str = "none"
    emsc_degree: int = 2
    peak_low: float | None = None
    peak_high: float | None = None
    smoothing: str = "none"
    window: int | None = None
    polyorder: int = 2
    autoscale: bool = False

    def preprocess(self, *epo: Step) -> Preprocess:
        """Give the steps. An `epo` holds scans, which no form can, so it comes from the recipe."""
        steps: list[str | Step] = []
        if self.crop_low is not None or self.crop_high is not None:
            steps.append(Crop(self.crop_low, self.crop_high))
        if self.bands:
            steps.append(ExcludeBands(self.bands))
        if self.despike:
            steps.append("despike")
        if self.absorbance:
            steps.append("absorbance")
        closing: list[str | Step] = [*epo, *(["autoscale"] if self.autoscale else [])]
        if self.pretreatment == "auto":
            return [*steps, "auto", *closing] if steps or closing else "auto"
        steps += [step for step in (self.baseline, self._scatter_step()) if step != "none"]
        if self.smoothing != "none":
            steps.append(SavitzkyGolay(self.window, self.polyorder, SMOOTHINGS.index(self.smoothing)))
        return [*steps, *closing] or "none"

    def _scatter_step(self) -> str | Step:
        if self.scatter == "emsc":
            return EMSC(self.emsc_degree)
        if self.scatter != "peak":
            return self.scatter
        if self.peak_low is None and self.peak_high is None:
            return Normalise("peak")
        low = -np.inf if self.peak_low is None else self.peak_low
        return Normalise("peak", (low, np.inf if self.peak_high is None else self.peak_high))

    def stands_for(self, recipe: Recipe) -> bool:
        own = Recipe(preprocess=self.preprocess(*epo_of(recipe)))
        same_steps = key_of(own.fixed_steps) == key_of(recipe.fixed_steps)
        return same_steps and own.chooses_pretreatment == recipe.chooses_pretreatment

    @classmethod
    def of(cls, recipe: Recipe) -> Self | None:
        """The form that gives the recipe's steps. None if no form does, as for steps in another order."""
        form = cls(pretreatment="auto" if recipe.chooses_pretreatment else "manual")
        for step in recipe.fixed_steps:
            form._take(step)
        return form if form.stands_for(recipe) else None

    def _take(self, step: Step) -> None:
        name = next((name for name, named in NAMED_STEPS.items() if key_of(named) == key_of(step)), None)
        if isinstance(step, Crop):
            self.crop_low = None if step.low is None else float(step.low)
            self.crop_high = None if step.high is None else float(step.high)
        elif isinstance(step, ExcludeBands):
            self.bands = [(float(low), float(high)) for low, high in np.reshape(step.bands, (-1, 2))]
        elif isinstance(step, Absorbance):
            self.absorbance = True
        elif isinstance(step, SavitzkyGolay) and step.derivative in range(len(SMOOTHINGS)):
            self.smoothing = SMOOTHINGS[step.derivative]
            self.window = step.window
            self.polyorder = step.polyorder
        elif isinstance(step, EMSC):
            self.scatter = "emsc"
            self.emsc_degree = step.degree
        elif isinstance(step, Normalise) and step.by == "peak":
            self.scatter = "peak"
            ends = (-np.inf, np.inf) if step.band is None else step.band
            self.peak_low, self.peak_high = (float(end) if np.isfinite(end) else None for end in ends)
        elif name in ("despike", "autoscale"):
            setattr(self, name, True)
        elif name in BASELINES:
            self.baseline = name
        elif name in SCATTER_CORRECTIONS:
            self.scatter = name
