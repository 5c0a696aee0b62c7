"""Time `read_spectra` against `pandas.read_csv` on a large clean CSV, and show how time and memory grow.

python benchmarks/reading.py [--spectra 8000] [--points 1000] [--repeats 3]
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from fda_core.io import read_spectra


def write_table(path: Path, spectra: int, points: int) -> None:
    random = np.random.default_rng(0)
    curves = 0.5 + np.cumsum(random.normal(0, 0.003, (min(spectra, 500), points)), axis=1)
    rows = [",".join(f"{value:.6f}" for value in curve) for curve in curves]
    with path.open("w") as file:
        print("sample", "fat", *range(1000, 1000 + 2 * points, 2), sep=",", file=file)
        for row in range(spectra):
            print(f"s{row}", f"{random.uniform(1, 40):.2f}", rows[row % len(rows)], sep=",", file=file)


def seconds(read: Callable[[Path], object], path: Path) -> float:
    """Processor time, which other work on the machine disturbs less than it does the clock."""
    start = time.process_time()
    read(path)
    return time.process_time() - start


def peak_megabytes(path: Path) -> float:
    tracemalloc.start()
    read_spectra(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spectra", type=int, default=8000)
    parser.add_argument("--points", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    settings = parser.parse_args()
    print("spectra  points  file MB  pandas s  read_spectra s  ratio  peak MB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "spectra.csv"
        for spectra in (settings.spectra // 4, settings.spectra // 2, settings.spectra):
            write_table(path, spectra, settings.points)
            pairs = [(seconds(pd.read_csv, path), seconds(read_spectra, path)) for _ in range(settings.repeats)]
            theirs, ours = np.min(pairs, axis=0)
            print(
                f"{spectra:7}  {settings.points:6}  {path.stat().st_size / 1e6:7.0f}  {theirs:8.2f}  {ours:14.2f}  "
                f"{ours / theirs:5.2f}  {peak_megabytes(path):7.0f}"
            )


if __name__ == "__main__":
    main()
