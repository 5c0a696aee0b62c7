"""Steps in sequence, their short names, and the candidates of ``preprocess="auto"``."""

import re
from collections.abc import Sequence
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fda_core._base.array_api import columns_of
from fda_core._base.arrays import Floats, Mask
from fda_core._base.checks import axis_or_channels
from fda_core._base.errors import DataError
from fda_core.preprocessing.absorbance import Absorbance
from fda_core.preprocessing.autoscale import Autoscale
from fda_core.preprocessing.baselines import AsymmetricBaseline, Detrend
from fda_core.preprocessing.epo import EPO, Earlier
from fda_core.preprocessing.normalising import Normalise
from fda_core.preprocessing.savitzky_golay import SavitzkyGolay
from fda_core.preprocessing.scatter import EMSC, MSC, SNV
from fda_core.preprocessing.spikes import Despike
from fda_core.preprocessing.step import Step
from fda_core.preprocessing.transformer import Transformer
from fda_core.preprocessing.windows import points_read_by
from fda_core.spectra.quantity import Quantity

# What `preprocess` takes: names such as "snv+d1", a step, or a list of either.
Preprocess: TypeAlias = str | Step | Sequence[str | Step]

# These are patterns: a chain fits copies of them.
NAMED_STEPS: dict[str, Step] = {
    "absorbance": Absorbance(),
    "snv": SNV(),
    "msc": MSC(),
    "emsc": EMSC(),
    "area": Normalise("area"),
    "norm": Normalise("norm"),
    "despike": Despike(),
    "detrend": Detrend(),
    "baseline": AsymmetricBaseline(),
    "smooth": SavitzkyGolay(),
    "d1": SavitzkyGolay(derivative=1),
    "d2": SavitzkyGolay(derivative=2),
    "autoscale": Autoscale(),
}
PEAK = re.compile(r"peak\s*=\s*(\d+(?:\.\d+)?)\s*-\s*(\d+(?:\.\d+)?)")  # such as "peak=995-1005"
# What "auto" chooses among. `candidate_steps` relies on "none" coming first.
AUTO_CANDIDATES = ("none", "snv", "d1", "d2", "snv+d1", "d2+snv")


def steps_and_names(preprocess: Preprocess) -> list[str | Step]:
    """One name or step for each stage: "snv+d1" is two, and "none" is left out."""
    items = preprocess if isinstance(preprocess, list | tuple) else [preprocess]
    parts: list[str | Step] = []
    for item in items:
        if isinstance(item, str):
            parts += [word.strip().lower() for word in item.split("+")]
        elif isinstance(item, Step):
            parts.append(item)
        else:
            raise DataError(f"{item!r} is not a preprocessing step. Use a name such as 'snv', or a step such as SNV().")
    return [part for part in parts if part != "none"]


def _named_step(name: str) -> Step:
    if ends := PEAK.fullmatch(name):
        return Normalise("peak", (float(ends[1]), float(ends[2])))
    if name not in NAMED_STEPS:
        raise DataError(
            f"There is no preprocessing step named {name!r}. Use 'none', or join any of {', '.join(NAMED_STEPS)} and "
            "peak=LOW-HIGH with '+'. A method also takes 'auto' as the last step."
        )
    return NAMED_STEPS[name]


def _steps(parts: Sequence[str | Step]) -> list[Step]:
    """A new, unfitted step for each part."""
    return [(_named_step(part) if isinstance(part, str) else part).unfitted() for part in parts]


def _is_autoscaling(part: str | Step) -> bool:
    return part == "autoscale" or isinstance(part, Autoscale)


def _in_order(parts: list[str | Step]) -> list[str | Step]:
    """Give the parts, or refuse them if a step follows autoscaling."""
    if any(map(_is_autoscaling, parts[:-1])):
        raise DataError("Autoscaling takes the shape out of a spectrum, so no step can follow it. Put it last, once.")
    return parts


def before_and_closing(parts: Sequence[str | Step]) -> tuple[list[str | Step], list[str | Step]]:
    """Split off any EPO and autoscaling that end the parts. They stay after whatever pretreatment is added.

    EPO then spends its directions on what the pretreatment leaves, and SNV still finds the offset that it corrects.
    """
    end = len(parts)
    while end and (isinstance(parts[end - 1], EPO) or _is_autoscaling(parts[end - 1])):
        end -= 1
    return list(parts[:end]), list(parts[end:])


def closing_epo(parts: Sequence[str | Step]) -> list[EPO]:
    """Give the last EPO among the closing steps, as a list of none or one."""
    return [part for part in before_and_closing(parts)[1] if isinstance(part, EPO)][-1:]


def with_epo(preprocess: Preprocess, *epo: EPO) -> list[str | Step]:
    """Give the steps with this EPO, or none, in place of any among the closing ones."""
    before, closing = before_and_closing(steps_and_names(preprocess))
    return [*before, *epo, *filter(_is_autoscaling, closing)]


def with_pretreatment(fixed: Sequence[str | Step], pretreatment: Preprocess) -> list[Step]:
    """Add a pretreatment to the fixed steps, before the closing ones."""
    before, closing = before_and_closing(fixed)
    added, added_closing = before_and_closing(steps_and_names(pretreatment))
    return _steps([*before, *added, *closing, *added_closing])


def candidate_steps(preprocess: Preprocess) -> list[list[Step]]:
    """List the chains that a method chooses among.

    Parameters
    ----------
    preprocess : str, Step, or a list of either
        Names may be joined with "+". The last may be "auto", which only an `EPO` and "autoscale" may follow.

    Returns
    -------
    list of lists of Step
        The first is the fixed steps alone. With "auto", the others add each of the `AUTO_CANDIDATES` to them.

    Examples
    --------
    >>> candidate_steps("msc")
    [[MSC()]]
    >>> candidate_steps("absorbance+auto")[:2]
    [[Absorbance()], [Absorbance(), SNV()]]
    """
    parts = _in_order(steps_and_names(preprocess))
    before, closing = before_and_closing(parts)
    if not before or before[-1] != "auto":
        return [_steps(parts)]
    return [with_pretreatment([*before[:-1], *closing], name) for name in AUTO_CANDIDATES]


def points_needed(preprocess: Preprocess, axis: Floats) -> Mask:
    """The points that spectra must have under this preprocessing: all but those that it starts by leaving out."""
    return points_read_by(candidate_steps(preprocess)[0], axis)


def for_quantity(preprocess: Preprocess, quantity: Quantity | None) -> Preprocess:
    """Tell any absorbance step what the values are, so that it converts them rightly, and never twice.

    The repeat scans of an `EPO` are converted to that quantity.

    Parameters
    ----------
    preprocess : str, Step, or a list of either
    quantity : Quantity or None
        That of the spectra.

    Returns
    -------
    str, Step, or a list of either
        `preprocess` itself, where there is nothing to tell.

    Examples
    --------
    >>> for_quantity("absorbance+snv", Quantity.REFLECTANCE)
    [Absorbance(quantity='reflectance'), 'snv']
    """
    parts = steps_and_names(preprocess)
    positions = [
        position for position, part in enumerate(parts) if part == "absorbance" or isinstance(part, Absorbance | EPO)
    ]
    if quantity is None or not positions:
        return preprocess
    as_measured = quantity
    for position in positions:
        [step] = _steps([parts[position]])
        if isinstance(step, Absorbance):
            parts[position] = step.set_params(quantity=step.quantity or quantity.value)
            quantity = Quantity.ABSORBANCE
        elif isinstance(step, EPO) and step.scans:
            parts[position] = step.set_params(differences=step.scans.in_quantity(as_measured))
    return parts


def without_smoothing(steps: Sequence[Step]) -> list[Step]:
    """Leave out smoothing and derivatives, which hide the noise that stops the search for a basis size.

    Parameters
    ----------
    steps : sequence of Step

    Returns
    -------
    list of Step

    Examples
    --------
    >>> without_smoothing([SNV(), SavitzkyGolay(derivative=1)])
    [SNV()]
    """
    return [step for step in steps if not isinstance(step, SavitzkyGolay)]


class Chain(Transformer):
    """Preprocessing steps in sequence, each on the axis that the one before leaves.

    Parameters
    ----------
    steps : str, Step, or a list of either
        The names are "absorbance", "despike", "snv", "msc", "emsc", "area", "norm", "peak=LOW-HIGH", "detrend",
        "baseline", "smooth", "d1", "d2" and "autoscale". They may be joined, as in "snv+d1".
    wavelengths : array of shape (m,), optional
        In any order. By default, channel numbers from 1.

    Attributes
    ----------
    steps_ : list of Step
        The fitted steps.
    axis_ : array of shape (m,)
        The input's axis, ascending.
    wavelengths_ : array
        The output's axis, ascending.

    Examples
    --------
    >>> from fda_core import Crop, load_example
    >>> meat = load_example("tecator")
    >>> chain = Chain([Crop(900, 1000), "snv+d1"], wavelengths=meat.wavelengths)
    >>> chain.fit_transform(meat.values).shape
    (215, 50)
    >>> chain.describe()
    'crop from 900 to 1000, then SNV, then 1st derivative (7 points)'
    """

    def __init__(self, steps: Preprocess = "none", *, wavelengths: ArrayLike | None = None) -> None:
        self.steps = steps
        self.wavelengths = wavelengths

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fit each step on what the one before gives, starting from the training spectra `X`, shape (n, m)."""
        self.fit_apply(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        """Fit the steps, and give the treated training spectra without treating them twice."""
        return self._as_output(self.fit_apply(X), X)

    def fit_apply(self, X: ArrayLike) -> Floats:
        """Do as `fit_transform` does, but give an array, whatever output scikit-learn has been set to."""
        measured = self._checked(X, fitting=True)
        axis = axis_or_channels(self.wavelengths, measured.shape[1])
        self._start(axis)
        values = self._ascending(measured)
        for step in _steps(_in_order(steps_and_names(self.steps))):
            step.set_params(wavelengths=self.wavelengths_)
            if isinstance(step, EPO):  # its differences must go through the steps so far
                step.prepare(self.wavelengths_)
                step.fit_after(Earlier(measured, axis, points_read_by(self.steps_, axis), self.apply), values)
            else:
                step.fit(values)
            values = step.apply(values)
            self._append(step)
        return values

    def points_read(self, axis: Floats) -> Mask:
        return points_needed(self.steps, axis)

    @classmethod
    def restored(cls, axis: Floats, steps: Sequence[Step]) -> Self:
        """A fitted chain from steps that already hold what they learnt."""
        chain = cls(list(steps), wavelengths=axis)
        chain._start(axis)
        for step in steps:
            step.prepare(chain.wavelengths_)
            chain._append(step)
        return chain

    def _start(self, axis: Floats) -> None:
        self.n_features_in_ = len(axis)
        self.order_ = np.argsort(axis)
        self.axis_ = axis[self.order_]
        self.wavelengths_ = self.axis_
        self.steps_: list[Step] = []

    def _append(self, step: Step) -> None:
        self.steps_.append(step)
        self.wavelengths_ = step.wavelengths_

    def _ascending(self, X: Floats) -> Floats:
        if (np.diff(self.order_) > 0).all():
            return X
        return columns_of(X, self.order_)

    def apply(self, X: Floats) -> Floats:
        """Run the fitted steps on spectra that are already checked, as `transform` does after checking."""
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
        """The fitted steps in words."""
        return ", then ".join(step.describe() for step in self.steps_) or "none"
