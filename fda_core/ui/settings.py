"""What a visitor has chosen on the screens, and the library's arguments that it stands for."""

import re
from dataclasses import dataclass, field
from typing import Any

from fda_core.arrays import Band
from fda_core.errors import DataError
from fda_core.methods import METHODS
from fda_core.preprocessing import NAMED_STEPS, Absorbance, Crop, ExcludeBands, SavitzkyGolay, Step
from fda_core.validation.partition import NO_SPLIT
from fda_core.validation.splits import Split

COLUMN = "column: "  # marks a split that is a column, whatever the column is called
DERIVATIVES = {"smooth": 0, "d1": 1, "d2": 2}
_RANGE = re.compile(r"(\d+(?:\.\d+)?)\s*(?:-|–|to)\s*(\d+(?:\.\d+)?)")


@dataclass
class RowSettings:
    """What is predicted, and which rows train and test."""

    target: str | None = None
    groups: str | None = None
    average: bool = False
    split: str = "random"
    test_percent: int = 25
    folds: int = 5
    seed: int = 0
    exclusions: list[tuple[str, ...]] = field(default_factory=list)  # one entry an action, so that it can be undone

    @property
    def excluded(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(sample for action in self.exclusions for sample in action))

    @property
    def split_column(self) -> str | None:
        return self.split.removeprefix(COLUMN) if self.split.startswith(COLUMN) else None

    def split_argument(self) -> str | Split:
        if self.split_column is not None:
            return self.split_column
        return NO_SPLIT if self.split == NO_SPLIT else Split(self.split, self.test_percent / 100, self.seed)


def parse_bands(text: str) -> list[Band]:
    """ "1400-1450, 1900 to 1950" as pairs."""
    bands = []
    for piece in filter(None, map(str.strip, re.split("[,;]", text))):
        if not (match := _RANGE.fullmatch(piece)):
            raise DataError(f"{piece!r} is not a range to exclude. Write ranges like 1400-1450, with commas between.")
        bands.append((float(match[1]), float(match[2])))
    return bands


@dataclass
class PreprocessSettings:
    absorbance: bool = False
    crop_low: float | None = None
    crop_high: float | None = None
    excluded_bands: str = ""
    pretreatment: str = "auto"  # or "manual", for the five fields below
    baseline: str = "none"
    scatter: str = "none"
    smoothing: str = "none"
    window: int | None = None
    polyorder: int = 2

    def steps(self) -> list[Step]:
        """The named chain: every step that the user has asked for."""
        steps: list[Step] = []
        if self.crop_low is not None or self.crop_high is not None:
            steps.append(Crop(self.crop_low, self.crop_high))
        if bands := parse_bands(self.excluded_bands):
            steps.append(ExcludeBands(bands))
        if self.absorbance:
            steps.append(Absorbance())
        if self.pretreatment == "manual":
            steps += [NAMED_STEPS[name] for name in (self.baseline, self.scatter) if name != "none"]
            if self.smoothing != "none":
                steps.append(SavitzkyGolay(self.window, self.polyorder, DERIVATIVES[self.smoothing]))
        return steps


@dataclass
class BasisSettings:
    """While a basis is automatic, its numbers only say where the sliders stand."""

    splines_automatic: bool = True
    order: int = 4
    size: int = 0
    kernels_automatic: bool = True
    kernels: int = 13

    def pins(self, method: str) -> dict[str, int]:
        settings = METHODS[method]().get_params()
        if "order" in settings:
            return {} if self.splines_automatic else {"order": self.order, "size": self.size}
        return {"size": self.kernels} if "size" in settings and not self.kernels_automatic else {}


@dataclass
class MethodSettings:
    compared: list[str] = field(default_factory=lambda: list(METHODS))
    k: int = 6
    max_variables: int = 16
    stop: str = "best"
    h: int = 5
    max_bands: int | None = None
    coverage_percent: int = 40
    plsr_components: int | None = None
    pcr_components: int | None = None

    @property
    def max_coverage(self) -> float:
        return self.coverage_percent / 100

    def pins(self, method: str) -> dict[str, Any]:
        if method in ("plsr", "pcr"):
            return {"n_components": getattr(self, f"{method}_components")}
        own = METHODS[method]().get_params()
        names = "k", "max_variables", "stop", "h", "max_bands", "max_coverage"
        return {name: getattr(self, name) for name in names if name in own}
