"""How numerical work runs: compiled functions, steady rounding, and BLAS on one thread."""

import atexit
import importlib
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from fda_core._base.array_api import namespace, row_squares, times
from fda_core._base.arrays import Floats

Function = TypeVar("Function", bound=Callable[..., object])

KEPT_STEPS = 2.0**22  # about seven digits: finer than any measurement, and far coarser than rounding error
LARGEST_EXPONENT = 120.0  # exp(-120) is as good as zero, and a product of a few such values is still a normal number


def compiled(function: Function) -> Function:
    """Compile on first use. The function releases the GIL, so that the dashboard stays alive while it runs."""
    import numba  # slow to import, and a saved calibration has no use for it

    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "nsz", "nnan"},
    }
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder is writable for the cache
        return cast(Function, numba.njit(**options)(function))


@cache
def import_compiled(package: str) -> ModuleType:
    """Import a package that asks numba for a cache, which fails in a read-only install with no writable home."""
    try:
        return importlib.import_module(package)
    except RuntimeError:
        import numba

        folder = tempfile.mkdtemp(prefix="fda-core-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        numba.config.CACHE_DIR = folder  # type: ignore[attr-defined, unused-ignore]  # only newer numba is typed
        return importlib.import_module(package)


def without_last_digits(values: Floats) -> Floats:
    """Round values that are near one in size to about seven digits.

    A non-convex fit magnifies rounding error, so the same data in another unit would end in another minimum.
    """
    return np.round(values * KEPT_STEPS) / KEPT_STEPS


def bell(squares: Floats) -> Floats:
    """exp(-squares), with a floor that keeps later products clear of subnormal numbers, which are very slow."""
    xp = namespace(squares)
    return xp.exp(-xp.minimum(squares, LARGEST_EXPONENT))


@cache
def _controller(with_scipy: bool) -> ThreadpoolController:
    """Find the loaded BLAS libraries, which is slow. SciPy has its own, which a prediction does not load."""
    return ThreadpoolController()


_lock = threading.Lock()
_limit = ExitStack()
_limited: set[ThreadpoolController] = set()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread: quicker on small matrices, and the same sums whatever `n_jobs` is.

    The limit belongs to the whole process, so it is lifted only when the last thread that wants it leaves.
    """
    global _users
    with _lock:
        controller = _controller(with_scipy="scipy.linalg.cython_blas" in sys.modules)
        if controller not in _limited:
            _limit.enter_context(controller.limit(limits=1, user_api="blas"))
            _limited.add(controller)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
                _limited.clear()


def squared_distances(X: Floats, centers: Floats) -> Floats:
    """The squared distance from each row of `X` (n, d) to each of the `centers` (c, d), shape (n, c)."""
    middle = centers.mean(axis=0)  # far from the origin, the expansion below would lose its digits
    X = X - middle
    centers = centers - middle
    squares = row_squares(X)[:, None] + row_squares(centers) - times(2 * X, centers)
    return namespace(X).maximum(squares, 0.0)
