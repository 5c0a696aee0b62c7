"""How each feature's time in Python grows with ten times the spectra or wavelengths, and what memory it takes.

python -m benchmarks.waits.growth [--only NAME ...] [--spectra 200 2000 20000] [--points 300]

The model is PLSR throughout. `benchmarks.scale` has the growth of the methods' own fits.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import pandas as pd

from benchmarks.tables import markdown
from benchmarks.waits.case import Case
from benchmarks.waits.features import FEATURES
from benchmarks.waits.timing import seconds, tell, warm_up, written

MOST_GROWTH = 12
WIDE = [(100, 1000), (100, 10_000)]
PEAK = "Peak memory of the process, GB"


def measure(names: list[str], size: tuple[int, int]) -> pd.Series:
    taken = {}
    with tempfile.TemporaryDirectory() as folder:
        with tempfile.TemporaryDirectory() as other:
            warm_up(names, Path(other), "plsr")
        case = Case.simulated(*size, Path(folder), "plsr")
        for name in names:
            feature = FEATURES[name]
            title = feature.title.replace("`auto`", "PLSR")
            taken[title] = seconds(feature.python, case)
            if name == "read" and feature.peer:
                taken[f"The same with {feature.peer[0]}"] = seconds(feature.peer[1], case)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
            tell(size, name, f"{taken[title]:.3f} s, peak so far {peak:.2f} GB")
    return pd.Series(taken | {PEAK: peak})


def columns_for(names: list[str], sizes: list[tuple[int, int]]) -> dict[str, pd.Series]:
    # Each size has a process of its own, so that the peak memory is its own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        taken = {"{:,} x {:,}".format(*size): pool.submit(measure, names, size).result() for size in sizes}
    columns = {heading: each.map(written) for heading, each in taken.items()}
    for smaller, larger in pairwise(taken):
        growth = (taken[larger] / taken[smaller]).drop(PEAK)
        marks = growth.map(lambda times: f" (**{times:.1f}x**)" if times > MOST_GROWTH else f" ({times:.1f}x)")
        columns[larger] += marks.reindex(columns[larger].index, fill_value="")
    return columns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    usual = [name for name, feature in FEATURES.items() if not feature.is_one_method and name != "predict_auto"]
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=usual, metavar="NAME")
    parser.add_argument("--spectra", nargs="*", type=int, default=[200, 2000, 20_000])
    parser.add_argument("--points", type=int, default=300)
    settings = parser.parse_args()
    tall = [(rows, settings.points) for rows in settings.spectra]
    table = pd.DataFrame(columns_for(settings.only, tall) | columns_for(settings.only, WIDE))
    print(markdown(table.rename_axis("seconds, by spectra x wavelengths")))


if __name__ == "__main__":
    main()
