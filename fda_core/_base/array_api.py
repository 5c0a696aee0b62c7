"""What lets one piece of code both predict with NumPy and be written down as an ONNX graph.

Such code takes its functions from the `namespace` of the spectra, changes no array in place, and asks nothing about
the values: in an export the spectra are only a placeholder. A model's own arrays are always NumPy's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from fda_core._base.arrays import Floats, Ints
from fda_core._base.errors import PointError
from fda_core._base.progress import checkpoint

CHUNK = 1000  # spectra treated at a time, which bounds the memory
BLOCK = 48  # rows of a banded matrix that NumPy multiplies at a time
NARROW = 0.25  # of the columns; a matrix with fewer weights in each row takes less room without its zeros


def namespace(X: Any) -> Any:
    """Give the module whose functions work on this array: NumPy, or in an export ndonnx."""
    return X.__array_namespace__()


def has_values(X: Any) -> bool:
    """Tell whether this is a real array, and not the placeholder of an export."""
    return isinstance(X, np.ndarray)


def columns_of(X: Floats, positions: Ints) -> Floats:
    xp = namespace(X)
    return xp.take(X, xp.asarray(positions), axis=1)


def row_squares(X: Floats) -> Floats:
    """Give each row's sum of squares."""
    return namespace(X).vecdot(X, X)


def in_chunks(work: Callable[[Any], Floats], X: Floats | Ints) -> Floats:
    """Give ``work(X)``, done on a few rows at a time. An error still names the right row."""
    if not has_values(X):
        return work(X)
    results = []
    for start in range(0, len(X) or 1, CHUNK):
        checkpoint()
        try:
            results.append(work(X[start : start + CHUNK]))
        except PointError as error:
            raise PointError(start + error.row, error.problem) from None
    return np.concatenate(results)


@dataclass(frozen=True, eq=False)
class Banded:
    """A matrix with a few `weights` in each row, which stand in these `columns`. Both have the shape (rows, width)."""

    columns: Ints
    weights: Floats

    @classmethod
    def of(cls, matrix: Floats) -> Self:
        """A row with fewer weights than the others is filled up with zeros."""
        width = max(np.count_nonzero(matrix, axis=1).max(), 1)
        columns = np.argsort(matrix == 0, axis=1, kind="stable")[:, :width]
        return cls(columns, np.take_along_axis(matrix, columns, axis=1))

    @cached_property
    def _blocks(self) -> list[tuple[Ints, Floats]]:
        """Small full matrices, each with the columns that it reads. NumPy is quickest at those."""
        blocks: list[tuple[Ints, Floats]] = []
        for start in range(0, len(self.columns), BLOCK):
            columns, weights = self.columns[start : start + BLOCK], self.weights[start : start + BLOCK]
            read, places = np.unique(columns.ravel(), return_inverse=True)
            block = np.zeros((len(read), len(columns)))
            np.add.at(block, (places.reshape(columns.shape), np.arange(len(columns))[:, None]), weights)
            blocks.append((read, block))
        return blocks

    def apply(self, X: Floats) -> Floats:
        """Give ``X @ matrix.T``."""
        if has_values(X):
            return np.hstack([columns_of(X, read) @ block for read, block in self._blocks])
        xp = namespace(X)
        windows = xp.reshape(columns_of(X, self.columns.ravel()), (-1, *self.columns.shape))
        return xp.sum(windows * self.weights, axis=2)


def times(X: Any, matrix: Floats) -> Floats:
    """Give ``X @ matrix.T``. In an export, this is smaller and far quicker to write than with the operator."""
    if has_values(X) or not matrix.size:
        return X @ matrix.T
    if np.count_nonzero(matrix, axis=1).max() <= NARROW * matrix.shape[1]:
        return Banded.of(matrix).apply(X)
    from spox.opset.ai.onnx import v21  # on which ndonnx builds; its own product adds many nodes, for empty arrays

    return namespace(X).asarray(v21.matmul(X.unwrap_spox(), v21.const(matrix.T)))
