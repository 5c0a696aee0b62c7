"""Test error of each method on a folder of data sets, as a ratio to a tuned PLS from scikit-learn.

    python -m benchmarks.accuracy FOLDER [--methods recommended,auto,bands] [--tasks more_tasks] [--jobs 2]

`recommended` is the calibration that a user leaves with after the default comparison. Prints a Markdown table.
See `benchmarks.tasks` for the folder's layout.
"""

import argparse
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from benchmarks.peers import tuned_pls
from benchmarks.tables import markdown
from benchmarks.tasks import Task, load_tasks
from fda_core import Study, calibrate_in, compare_in
from fda_core._base.arrays import Floats
from fda_core._base.compute import one_blas_thread
from fda_core._base.scaling import rms
from fda_core.methods import COMMITTEE, DEFAULT_METHODS
from fda_core.project.choices import SELECTORS
from fda_core.spectra.axis import inside


def predictions(study: Study, name: str) -> Floats:
    """Predict the validation set with a method, or with the recommended calibration."""
    test = study.spectra[study.rows.test]
    if name != "recommended":
        return study.fit(name).predict(test.values)
    calibration = calibrate_in(study, compare_in(study).recommended or COMMITTEE)
    return calibration.predict(test)["prediction"].to_numpy()


def measure(task: Task, methods: list[str]) -> dict[str, float]:
    study = Study(task.spectra, task.target, groups=task.groups, split="split", batches="none")
    X, y, rows = task.spectra.values, study.task.y, study.rows
    groups = None if task.groups is None else study.training.group_ids
    with one_blas_thread():
        figures = {"PLS RMSE": rms(tuned_pls(X[rows.train], y[rows.train], groups)(X[rows.test]) - y[rows.test])}
    for name in methods:
        figures[name] = rms(predictions(study, name) - y[rows.test]) / figures["PLS RMSE"]
        if name in SELECTORS:
            figures[f"{name} cover"] = float(inside(study.fit(name).bands_, task.spectra.wavelengths).mean())
    print(task.name, file=sys.stderr)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", type=lambda names: names.split(","), default=list(DEFAULT_METHODS))
    parser.add_argument("--tasks", default="tasks", help="the list of tasks in the folder, without .csv")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    tasks, methods = load_tasks(arguments.folder, arguments.tasks), arguments.methods
    rows = joblib.Parallel(arguments.jobs)(joblib.delayed(measure)(task, methods) for task in tasks)
    figures = pd.DataFrame(rows, pd.Index([task.name for task in tasks], name="task"))
    ratios = figures[methods]
    table = ratios.map("{:.2f}".format)
    table.insert(0, "PLS RMSE", figures["PLS RMSE"].map("{:.3g}".format))
    table.loc["**geometric mean**"] = ["", *np.exp(np.log(ratios).mean()).map("**{:.2f}**".format)]
    rounded = ratios.round(2)  # a ratio that reads 1.00 is a tie
    for outcome, where in {"ahead on": rounded < 1, "tied on": rounded == 1, "behind on": rounded > 1}.items():
        table.loc[outcome] = ["", *where.sum().astype(str)]
    table.loc["worst"] = ["", *ratios.max().map("{:.2f}".format)]
    print(markdown(table))
    for name in filter(SELECTORS.__contains__, methods):
        print(f"\nThe bands of {name} cover a median of {figures[f'{name} cover'].median():.0%} of the wavelengths.")


if __name__ == "__main__":
    main()
