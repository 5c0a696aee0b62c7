"""How time and memory grow, what the scalable forms cost, and what a second core gains."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib.externals.loky import get_reusable_executor

import fda_core as fda
from fda_core._base.arrays import Floats
from fda_core._base.scaling import rms
from fda_core.comparison.workers import AS_NEEDED
from fda_core.methods import DEFAULT_METHODS
from fda_core.models import gaussian_process, lssvm

NEW_ROWS = 1000


def _simulated(rows: int, points: int) -> tuple[Floats, Floats, Floats]:
    spectra = fda.simulate(rows + NEW_ROWS, points, nonlinearity=0.3).spectra
    return spectra.wavelengths, spectra.values, spectra.samples["target"].to_numpy()


def _fit(name: str, rows: int, points: int) -> tuple[float, float, float]:
    """Seconds, RMSE on new spectra, and the longest wait between two chances to cancel."""
    axis, X, y = _simulated(rows, points)
    fda.make_method(name, axis[::20], "none").fit(X[:30, ::20], y[:30])
    calls = [time.perf_counter()]
    model = fda.make_method(name, axis).fit(X[:rows], y[:rows], progress=lambda *_: calls.append(time.perf_counter()))
    return calls[-1] - calls[0], rms(model.predict(X[rows:]) - y[rows:]), float(np.diff(calls).max())


def _growth(sizes: dict[str, tuple[int, int]], name: str) -> dict[str, str]:
    figures = {}
    fits, peaks = [], []
    for label, (rows, points) in sizes.items():
        fits.append(_fit(name, rows, points))
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6))
        figures[label] = f"{fits[-1][0]:.1f} s"
    (small, small_error, _), (large, large_error, wait) = fits
    return figures | {
        "growth": f"{large / small:.1f}x",
        "peak memory": f"{peaks[0]:.1f} → {peaks[1]:.1f} GB",
        "longest wait to cancel": f"{wait:.1f} s",
        "RMSE": f"{small_error:.3f} → {large_error:.3f}",
    }


def _growth_table(sizes: dict[str, tuple[int, int]]) -> pd.DataFrame:
    """One fit of each method at both sizes, each method in a fresh process so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = list(pool.map(partial(_growth, sizes), DEFAULT_METHODS))
    return pd.DataFrame(rows, pd.Index(list(DEFAULT_METHODS), name="method"))


def growth_in_spectra() -> pd.DataFrame:
    steps = [(200, 300), (2000, 300), (1000, 2000)]
    tables = {
        f"{rows:,} x {points:,}": _growth_table({"first": (rows, points), "ten times the spectra": (10 * rows, points)})
        for rows, points in steps
    }
    stacked = pd.concat(tables)
    return stacked.set_axis(pd.Index([f"{name}, from {size}" for size, name in stacked.index], name="method"))


def growth_in_wavelengths() -> pd.DataFrame:
    return _growth_table({"3,000 wavelengths": (100, 3000), "30,000 wavelengths": (100, 30_000)})


def narrow() -> pd.DataFrame:
    spectra = fda.simulate(2000, 20).spectra
    fda.compare(spectra[:30], "target", ["auto"])
    start = time.perf_counter()
    fda.compare(spectra, "target", ["auto"])
    return pd.DataFrame({"time": [f"{time.perf_counter() - start:.1f} s"]}, pd.Index(["2,000 x 20"], name="`auto` on"))


def approximation(rows: int = 2000, points: int = 200) -> pd.DataFrame:
    """The error with the scalable forms, and with choices on all rows and exact kernel models."""
    names, table = ["plsr", "spline-mi-rbfn", "gaussian-delta-lssvm", "bands", "auto"], []
    for name in names:
        scalable = _fit(name, rows, points)[1]
        with (
            patch.object(fda.METHODS[name], "tuning_rows", rows),
            patch.object(lssvm, "EXACT_ROWS", rows),
            patch.object(gaussian_process, "EXACT_ROWS", rows),
        ):
            exact = _fit(name, rows, points)[1]
        table.append({"scalable RMSE": f"{scalable:.4f}", "exact RMSE": f"{exact:.4f}"})
    return pd.DataFrame(table, pd.Index(names, name=f"method, {rows:,} x {points}"))


def several_targets(file: Path | None = None) -> pd.DataFrame:
    """One `compare` for four targets beside four single runs. The processor's time is counted, on one thread."""
    spectra = _with_four_targets() if file is None else fda.read_spectra(file)
    targets = list(spectra.samples.select_dtypes("number").columns[:4])
    fda.compare(spectra[:20], targets[0], preprocess="none", split="none")
    rows = {}
    for name, methods in {"`plsr` alone": ["plsr"], "all nine": None}.items():
        start = time.process_time()
        together = fda.compare(spectra, targets, methods, split="last")
        middle = time.process_time()
        alone = {target: fda.compare(spectra, target, methods, split="last") for target in targets}
        shared, single = middle - start, time.process_time() - middle
        for target in targets:
            pd.testing.assert_frame_equal(together[target].predictions, alone[target].predictions, check_exact=True)
        rows[name] = {"one run": f"{shared:.1f} s", "single runs": f"{single:.1f} s", "ratio": f"{shared / single:.2f}"}
    return pd.DataFrame(rows).T.rename_axis("methods")


def _with_four_targets() -> fda.Spectra:
    """The other three are noisy readings at single wavelengths."""
    spectra = fda.simulate(80, 700).spectra
    readings = spectra.values[:, [100, 300, 500]]
    readings = readings + 0.1 * readings.std(axis=0) * np.random.default_rng(0).normal(size=readings.shape)
    others = {f"other {number}": column for number, column in enumerate(readings.T, 1)}
    return spectra.replace(samples=spectra.samples[["target"]].assign(**others))


def parallel() -> pd.DataFrame:
    """`compare` of all methods on one core and on all, which must give the same table."""
    rows = {}
    for size in (106, 1050), (400, 1050):
        spectra = fda.simulate(*size).spectra
        # A process of its own has no workers yet.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            alone, first, again = pool.submit(_one_core_and_all, spectra).result()
        rows["{} x {:,}".format(*size)] = {
            "one core": f"{alone:.1f} s",
            "all cores, first run": f"{first:.1f} s ({alone / first:.2f}x)",
            "all cores, again": f"{again:.1f} s ({alone / again:.2f}x)",
        }
    return pd.DataFrame(rows).T.rename_axis("spectra")


def _one_core_and_all(spectra: fda.Spectra) -> list[float]:
    fda.compare(spectra[:20], "target", preprocess="none", split="none")
    seconds, tables = [], []
    for jobs in 1, AS_NEEDED, AS_NEEDED:
        start = time.perf_counter()
        tables.append(fda.compare(spectra, "target", split="none", n_jobs=jobs).table.drop(columns="seconds"))
        seconds.append(time.perf_counter() - start)
        pd.testing.assert_frame_equal(tables[0], tables[-1], check_exact=True)
    get_reusable_executor(reuse=True).shutdown()  # this process would wait for them
    return seconds
