"""What every preprocessing step has in common."""

from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin

from fda_core.arrays import Floats, Mask
from fda_core.axis import axis_or_channels
from fda_core.checks import checked_input


class Step(TransformerMixin, BaseEstimator):
    """A transformer of spectra, (n, m) in and out. After fitting, each spectrum is treated on its own.

    `wavelengths` may be in any order. Inside a `Chain` or a method it is filled in; alone and without it, a step
    works on channel numbers. After fitting, `wavelengths_` is the axis of the output.
    """

    name: ClassVar[str]  # stands for the class in saved calibrations
    learned: ClassVar[tuple[str, ...]] = ()  # the attributes that `_learn` sets
    whole_spectrum: ClassVar[bool] = False  # every output point depends on every input point
    refuses_values: ClassVar[bool] = False  # `apply` may raise a `PointError`

    def __init__(self, *, wavelengths: ArrayLike | None = None) -> None:
        self.wavelengths = wavelengths

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        values = checked_input(self, X, fitting=True)
        self.prepare(axis_or_channels(self.wavelengths, values.shape[1]))
        self._learn(values)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        return self.apply(checked_input(self, X, fitting=False))

    def prepare(self, axis: Floats) -> None:
        """Set up all that follows from the settings and the axis alone."""
        self.n_features_in_ = len(axis)
        self.wavelengths_ = axis

    def _learn(self, X: Floats) -> None:
        """Take what the step needs from the training spectra."""

    def apply(self, X: Floats) -> Floats:
        """`transform` for spectra that are already checked."""
        raise NotImplementedError

    def reach(self, used: Mask) -> Mask:
        """The input points behind these output points, (..., m). A `whole_spectrum` dependence is not counted."""
        return used

    def settings(self) -> dict[str, Any]:
        """The parameters, without the axis."""
        return {key: value for key, value in self.get_params().items() if key != "wavelengths"}

    def describe(self) -> str:
        return type(self).__name__
