"""Random numbers that a reader of a saved file cannot repeat."""

import hashlib

import numpy as np

from fda_core._base.arrays import Floats


def secret_generator(X: Floats, random_state: int = 0) -> np.random.Generator:
    """Random numbers that are the same for the same spectra (n, m), and that a reader of the file cannot repeat.

    The seed is the order of the spectra at each point: no file holds that, and no change of scale alters it.
    """
    order = np.argsort(X, axis=0, kind="stable").astype("<i8")
    return np.random.default_rng([int.from_bytes(hashlib.sha256(order.tobytes()).digest(), "little"), random_state])
