"""Fitting a Gaussian process or an LS-SVM to more rows than an n x n system allows (the subset of regressors)."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack
from sklearn.utils import gen_batches

from fda_core._base.arrays import Floats, Ints
from fda_core._base.progress import checkpoint
from fda_core.models.smoother import held_out_by_factors

EXACT_ROWS = 1500  # the exact fit takes time as the cube of the rows, and is too slow beyond this
INDUCING_ROWS = 1000
CHUNK_ROWS = 1000  # handled at once, which bounds the memory
NEGLIGIBLE_VARIANCE = 1e-12  # a centre that the others explain but for this share adds only rounding error


class InducedFit(NamedTuple):
    intercept: Any  # one number, or an array with one for each output
    weights: Floats  # one for each centre
    held_out_errors: Floats  # one for each row
    leverages: Floats


def _inverse_root(matrix: Floats, negligible: float) -> Floats:
    """W, (n, rank), such that Wᵀ matrix W = I. It passes over a row that adds only a `negligible` share."""
    factor, order, rank, _ = lapack.dpstrf(matrix, tol=negligible * matrix.diagonal().max(), lower=True)
    root = np.zeros((len(matrix), rank))
    root[order[:rank] - 1] = lapack.dtrtri(np.tril(factor[:rank, :rank]), lower=True)[0].T  # LAPACK counts from 1
    return root


def fit_inducing(
    covariance: Callable[[Floats, Floats], Floats], X: Floats, y: Floats, noise: Floats, centers: Floats, blocks: Ints
) -> InducedFit:
    """The intercept and weights of f = b + Σ w covariance(x, centre) that minimise Σ (y - f)² / noise + |f - b|².

    With every row as a centre, this is the exact solution. Rows of one of the `blocks` are held out together. `y` may
    have a column for each of several outputs.
    """
    whitening = _inverse_root(covariance(centers, centers), NEGLIGIBLE_VARIANCE)

    # In whitened coordinates this is a ridge regression. Its first unknown is the intercept, which has no penalty.
    unknowns = 1 + whitening.shape[1]
    normal = np.eye(unknowns)
    normal[0, 0] = 0.0
    root_weights = noise**-0.5
    design = np.empty((len(X), unknowns))
    for rows in gen_batches(len(X), CHUNK_ROWS):
        checkpoint()
        features = covariance(X[rows], centers) @ whitening
        design[rows] = np.column_stack([np.ones(len(features)), features]) * root_weights[rows, None]
        normal += design[rows].T @ design[rows]
    weighted = (y.T * root_weights).T
    solution = np.linalg.solve(normal, design.T @ weighted)
    residuals = weighted - design @ solution

    # The design is overwritten by the factors of the hat matrix.
    inverse_root = _inverse_root(normal, float(np.finfo(float).eps))
    factors = design[:, : inverse_root.shape[1]]
    for rows in gen_batches(len(X), CHUNK_ROWS):
        checkpoint()
        factors[rows] = design[rows] @ inverse_root
    return InducedFit(
        intercept=solution[0],
        weights=whitening @ solution[1:],
        held_out_errors=(held_out_by_factors(factors, residuals, blocks).T / root_weights).T,
        leverages=np.einsum("ij,ij->i", factors, factors),
    )
