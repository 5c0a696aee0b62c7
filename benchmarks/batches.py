"""Whether the error and the intervals of a calibration hold in a batch that it has never seen.

    python -m benchmarks.batches FOLDER [--method auto] [--unnamed]

FOLDER holds batches.csv, with the columns data, target and batch, and a wide CSV for each data set.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.tables import markdown
from fda_core import Spectra, calibrate, read_spectra
from fda_core._base.scaling import rms

LAST = 4  # batches, each of which is kept back once
FITTED_ON = 400  # spectra at the most
LEVEL = 0.9


def measure(spectra: Spectra, target: str, column: str, method: str, is_named: bool) -> dict[str, float]:
    spectra = spectra[spectra.samples[target].notna().to_numpy()]
    batch, random, tables = spectra.samples[column].to_numpy(), np.random.default_rng(0), []
    choices = {"groups": "group" if "group" in spectra.samples else "none", "batches": column if is_named else "none"}
    for kept_back in pd.unique(batch)[-LAST:]:
        known = np.sort(random.permutation(np.flatnonzero(batch != kept_back))[:FITTED_ON])
        calibration = calibrate(spectra[known], target, method, split="none", **choices)
        new = spectra[batch == kept_back]
        promise = calibration.record.error_to_expect
        tables.append(calibration.predict(new, LEVEL).assign(lab=new.samples[target].to_numpy(), promise=promise))
    found = pd.concat(tables)
    error = rms((found["prediction"] - found["lab"]).to_numpy())
    return {
        "error over the promised": error / rms(found["promise"].to_numpy()),
        "coverage": found["lab"].between(found["lower"], found["upper"]).mean(),
        "width": (found["upper"] - found["lower"]).median() / np.ptp(stats.norm.interval(LEVEL, scale=error)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--unnamed", action="store_true", help="calibrate as if there were no batches")
    arguments = parser.parse_args()
    rows = {}
    for data, target, column in pd.read_csv(arguments.folder / "batches.csv").to_numpy():
        spectra = read_spectra(arguments.folder / f"{data}.csv")
        rows[f"{data}:{target}"] = measure(spectra, target, column, arguments.method, not arguments.unnamed)
    table = pd.DataFrame(rows).T.rename_axis("task")
    table.loc["mean"] = table.apply(stats.gmean).mask(table.columns == "coverage", table.mean())
    print(markdown(table.map("{:.2f}".format)))


if __name__ == "__main__":
    main()
