"""What every preprocessing step has in common."""

from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from fda_core._base.arrays import Floats, Mask
from fda_core._base.checks import axis_or_channels
from fda_core.preprocessing.transformer import Transformer


class Step(Transformer):
    """A transformer from spectra to spectra. After fitting, each spectrum is treated on its own.

    Parameters
    ----------
    wavelengths : array of shape (m,), optional
        In any order. A `Chain` or a method fills it in. Alone and without it, a step works on channel numbers.

    Attributes
    ----------
    wavelengths_ : array
        The axis of the output.

    Examples
    --------
    >>> class Centre(Step):
    ...     def apply(self, X):
    ...         return X - X.mean(axis=1, keepdims=True)
    >>> Centre().fit_transform([[1, 2, 3]])
    array([[-1.,  0.,  1.]])
    """

    whole_spectrum: ClassVar[bool] = False  # every output point depends on every input point
    refuses_values: ClassVar[bool] = False  # `apply` may raise a `PointError`
    is_exportable: ClassVar[bool] = True  # `apply` keeps to the rules in `_base/array_api.py`

    def __init__(self, *, wavelengths: ArrayLike | None = None) -> None:
        self.wavelengths = wavelengths

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Set the step up for the axis, and learn what it needs from the training spectra `X`, shape (n, m).

        Examples
        --------
        >>> from fda_core import MSC
        >>> MSC().fit([[1, 2], [3, 6]]).reference_
        array([2., 4.])
        """
        values = self._checked(X, fitting=True)
        self.prepare(axis_or_channels(self.wavelengths, values.shape[1]))
        self._learn(values)
        return self

    def prepare(self, axis: Floats) -> None:
        """Set up all that follows from the settings and the axis alone."""
        self.n_features_in_ = len(axis)
        self.wavelengths_ = axis

    def _learn(self, X: Floats) -> None:
        """Take what the step needs from the training spectra."""

    def reach(self, used: Mask) -> Mask:
        """The input points behind these output points, (..., m). A `whole_spectrum` dependence is not counted."""
        return used

    def settings(self) -> dict[str, Any]:
        """The parameters, without the axis."""
        return {key: value for key, value in self.get_params().items() if key != "wavelengths"}

    def describe(self) -> str:
        """What the step does, in a few words."""
        return type(self).__name__
