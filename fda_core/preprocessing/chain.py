"""Steps in sequence, their short names, and the candidates of ``preprocess="auto"``."""

from collections.abc import Sequence
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin, clone

from fda_core.arrays import Floats, Mask
from fda_core.axis import axis_or_channels
from fda_core.checks import checked_input
from fda_core.errors import DataError
from fda_core.preprocessing.absorbance import Absorbance
from fda_core.preprocessing.baselines import AsymmetricBaseline, Detrend
from fda_core.preprocessing.savitzky_golay import SavitzkyGolay
from fda_core.preprocessing.scatter import MSC, SNV
from fda_core.preprocessing.step import Step

Preprocess: TypeAlias = str | Step | Sequence[str | Step]

NAMED_STEPS: dict[str, Step] = {
    "absorbance": Absorbance(),
    "snv": SNV(),
    "msc": MSC(),
    "detrend": Detrend(),
    "baseline": AsymmetricBaseline(),
    "smooth": SavitzkyGolay(),
    "d1": SavitzkyGolay(derivative=1),
    "d2": SavitzkyGolay(derivative=2),
}
AUTO_CANDIDATES = ("none", "snv", "d1", "d2", "snv+d1", "d2+snv")


def _parts(preprocess: Preprocess) -> list[str | Step]:
    parts: list[str | Step] = []
    for item in preprocess if isinstance(preprocess, list | tuple) else [preprocess]:
        if isinstance(item, str):
            parts += [word.strip().lower() for word in item.split("+")]
        elif isinstance(item, Step):
            parts.append(item)
        else:
            raise DataError(f"{item!r} is not a preprocessing step. Use a name such as 'snv', or a step such as SNV().")
    return [part for part in parts if part != "none"]


def _steps(parts: Sequence[str | Step]) -> list[Step]:
    for part in parts:
        if isinstance(part, str) and part not in NAMED_STEPS:
            raise DataError(
                f"There is no preprocessing step named {part!r}. Use 'none', or join any of "
                f"{', '.join(NAMED_STEPS)} with '+'. A method also takes 'auto' as the last step."
            )
    return [clone(NAMED_STEPS[part] if isinstance(part, str) else part) for part in parts]


def candidate_steps(preprocess: Preprocess) -> list[list[Step]]:
    """The chains to choose among: one, or where "auto" comes last, each candidate after the fixed steps.

    The first is always the fixed steps alone.
    """
    parts = _parts(preprocess)
    if parts[-1:] != ["auto"]:
        return [_steps(parts)]
    return [_steps([*parts[:-1], *_parts(name)]) for name in AUTO_CANDIDATES]


def without_smoothing(steps: Sequence[Step]) -> list[Step]:
    """The steps to search a basis size under: smoothing hides the noise that stops the search."""
    return [step for step in steps if not isinstance(step, SavitzkyGolay)]


class Chain(TransformerMixin, BaseEstimator):
    """Preprocessing steps in sequence, each on the axis that the one before leaves.

    Parameters
    ----------
    steps : a name such as "snv+d1", a step, or a list of either
    wavelengths : array of shape (m,), in any order

    Attributes
    ----------
    steps_ : the fitted steps
    axis_ : the input's axis, ascending
    wavelengths_ : the output's axis, ascending
    """

    def __init__(self, steps: Preprocess = "none", *, wavelengths: ArrayLike | None = None) -> None:
        self.steps = steps
        self.wavelengths = wavelengths

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        values = checked_input(self, X, fitting=True)
        self._start(axis_or_channels(self.wavelengths, values.shape[1]))
        values = self._ascending(values)
        for step in _steps(_parts(self.steps)):
            values = step.set_params(wavelengths=self.wavelengths_).fit(values).apply(values)
            self._append(step)
        return values

    @classmethod
    def restored(cls, axis: Floats, steps: Sequence[Step]) -> Self:
        """A fitted chain from steps that already hold what they `learned`."""
        chain = cls(list(steps), wavelengths=axis)
        chain._start(axis)
        for step in steps:
            step.prepare(chain.wavelengths_)
            chain._append(step)
        return chain

    def _start(self, axis: Floats) -> None:
        self.n_features_in_ = len(axis)
        self.order_ = np.argsort(axis)
        self.axis_ = self.wavelengths_ = axis[self.order_]
        self.steps_: list[Step] = []

    def _append(self, step: Step) -> None:
        self.steps_.append(step)
        self.wavelengths_ = step.wavelengths_

    def _ascending(self, X: Floats) -> Floats:
        return X if (np.diff(self.order_) > 0).all() else np.take(X, self.order_, axis=1)

    def transform(self, X: ArrayLike) -> Floats:
        return self.apply(checked_input(self, X, fitting=False))

    def apply(self, X: Floats) -> Floats:
        """`transform` for spectra that are already checked."""
        X = self._ascending(X)
        for step in self.steps_:
            X = step.apply(X)
        return X

    def reach(self, used: Mask) -> Mask:
        """The points of `axis_` behind these points of `wavelengths_`, apart from `whole_spectrum_steps`."""
        for step in reversed(self.steps_):
            used = step.reach(used)
        return used

    def whole_spectrum_steps(self) -> list[str]:
        """The steps that make every point depend on the whole spectrum."""
        return [step.describe() for step in self.steps_ if step.whole_spectrum]

    def describe(self) -> str:
        return ", then ".join(step.describe() for step in self.steps_) or "none"
