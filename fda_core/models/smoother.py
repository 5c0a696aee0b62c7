"""Exact cross-validation, without refitting, for models whose fitted values are linear in the target.

Ridge, principal components, RBF networks and the LS-SVM all have a hat matrix H = 11ᵀ/n + U diag(s) Uᵀ, where
only the shrinkage s depends on the setting. The errors on a held-out block B are (I - H_BB)⁻¹ (y - Hy)_B.
"""

from collections.abc import Iterator

import numpy as np

from fda_core._base.arrays import Floats, Ints, as_columns
from fda_core._base.progress import checkpoint

BATCH_CELLS = 2_000_000  # numbers in one stack of matrices, which bounds the memory
SMALL_BLOCK = 24  # rows; above this, the products of all its pairs take too much room
FLOOR = 1e-12  # a row that the fit passes through has no finite held-out error


def held_out_residuals(vectors: Floats, shrinkage: Floats, y: Floats, blocks: Ints) -> Floats:
    """Each row's error when its block is left out of the fit, shape (settings, n).

    Parameters
    ----------
    vectors : (n, r), orthonormal columns that sum to zero
    shrinkage : (settings, r), from 0 to 1
    blocks : (n,), labels from 0
    """
    centred = y - y.mean()
    residuals = centred - (shrinkage * (centred @ vectors)) @ vectors.T
    one_minus_leverage = np.maximum(1 - 1 / len(y) - shrinkage @ np.square(vectors).T, FLOOR)
    sizes = np.bincount(blocks)
    if len(sizes) == len(y):
        return residuals / one_minus_leverage

    # Single rows, small blocks and large blocks each have their quickest way. All three overwrite `residuals`.
    np.divide(residuals, one_minus_leverage, out=residuals, where=sizes[blocks] == 1)
    for members in _blocks_by_size(blocks):
        if members.shape[1] > SMALL_BLOCK:
            for block in members:
                _solve_large_block(vectors, shrinkage, block, residuals)
        elif members.shape[1] > 1:
            _solve_small_blocks(vectors, shrinkage, members, residuals)
    return residuals


def _blocks_by_size(blocks: Ints) -> Iterator[Ints]:
    """For each size that occurs, the rows of all its blocks, shape (blocks, size). They are solved in one call."""
    sizes = np.bincount(blocks)[blocks]
    rows = np.argsort(blocks, kind="stable")
    for size in np.unique(sizes):
        yield rows[sizes[rows] == size].reshape(-1, size)


def _batches(count: int, cells_each: int) -> Iterator[slice]:
    step = max(1, BATCH_CELLS // max(cells_each, 1))
    for start in range(0, count, step):
        checkpoint()
        yield slice(start, start + step)


def _solve_small_blocks(vectors: Floats, shrinkage: Floats, members: Ints, residuals: Floats) -> None:
    """Turn the residuals of blocks of one size, (blocks, size), into held-out errors, for all settings at once."""
    settings, rank = shrinkage.shape
    size = members.shape[1]
    for batch in _batches(len(members), size**2 * max(settings, rank)):
        rows = members[batch]
        pairs = (vectors[rows][:, :, None] * vectors[rows][:, None]).reshape(rows.size * size, rank)
        hats = (shrinkage @ pairs.T).reshape(settings, len(rows), size, size) + 1 / len(vectors)
        residuals[:, rows] = np.linalg.solve((1 + FLOOR) * np.eye(size) - hats, residuals[:, rows, None])[..., 0]


def _solve_large_block(vectors: Floats, shrinkage: Floats, members: Ints, residuals: Floats) -> None:
    """Turn the residuals of one block's `members` into held-out errors, for a batch of settings at a time."""
    mean_vector = np.full(len(members), len(vectors) ** -0.5)
    basis = np.column_stack([mean_vector, vectors[members]])
    roots = np.sqrt(np.column_stack([np.ones(len(shrinkage)), shrinkage]))
    for settings in _batches(len(shrinkage), basis.size):
        factors = basis * roots[settings, None, :]
        residuals[settings, members] = _solve_stack(factors, residuals[settings, members, None])[..., 0]


def held_out_by_factors(factors: Floats, residuals: Floats, blocks: Ints) -> Floats:
    """Each row's errors when its block is left out, for the hat matrix H = F Fᵀ of `factors` F, (n, r)."""
    columns = as_columns(residuals)
    errors = np.empty(columns.shape)
    for members in _blocks_by_size(blocks):
        for batch in _batches(len(members), members.shape[1] * factors.shape[1]):
            errors[members[batch]] = _solve_stack(factors[members[batch]], columns[members[batch]])
    return errors.reshape(residuals.shape)


def _solve_stack(factors: Floats, residuals: Floats) -> Floats:
    """(I - F Fᵀ)⁻¹ residuals for a stack of matrices F, through their smaller side."""
    _, rows, columns = factors.shape
    transposed = factors.transpose(0, 2, 1)
    if rows <= columns:
        return np.linalg.solve((1 + FLOOR) * np.eye(rows) - factors @ transposed, residuals)
    smaller_system = (1 + FLOOR) * np.eye(columns) - transposed @ factors  # Woodbury's identity
    return residuals + factors @ np.linalg.solve(smaller_system, transposed @ residuals)


def block_solutions(matrix: Floats, values: Floats, blocks: Ints) -> Floats:
    """matrix_BB⁻¹ values_B for each block B: the held-out errors, given I - H and the residuals."""
    columns = as_columns(values)
    solutions = np.empty(columns.shape)
    floor = FLOOR * np.diag(matrix).max()
    for members in _blocks_by_size(blocks):
        systems = matrix[members[:, :, None], members[:, None, :]] + floor * np.eye(members.shape[1])
        solutions[members] = np.linalg.solve(systems, columns[members])
    return solutions.reshape(values.shape)
