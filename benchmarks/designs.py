"""Judge `auto`, `bands`, and `auto` without each of its families, on repeated splits of the calibration sets.

    python -m benchmarks.designs FOLDER [--tasks tasks more_tasks new_tasks] [--jobs 2]

No validation set is read, so this is the way to decide between designs. Each figure is the error over that of a
tuned PLS, as a geometric mean over splits and tasks. See `benchmarks.tasks` for the folder's layout.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
from scipy.stats import skew

from benchmarks.peers import PRETREATMENTS, pretreat
from benchmarks.tables import markdown
from benchmarks.tasks import Task, load_tasks
from fda_core import PLSR, Study, make_method
from fda_core._base.arrays import Floats, Mask
from fda_core._base.compute import one_blas_thread
from fda_core._base.scaling import rms
from fda_core.methods import TrainingSet, auto
from fda_core.samples.folds import assign_folds
from fda_core.samples.groups import group_means
from fda_core.spectra.distances import PCA

FOLDS = 4
SMALL_SET = 130  # rows; its folds are drawn twice
MOST_ROWS = 400  # to fit on, which bounds the time


def held_out_parts(training: TrainingSet) -> Iterator[tuple[str, Mask]]:
    """Random quarters, and two parts unlike the rest: the last quarter, and the tail of the first component."""
    groups = training.group_ids
    for seed in range(2 if len(training) <= SMALL_SET else 1):
        fold = assign_folds(groups, FOLDS, seed)
        yield from (("random", fold == number) for number in np.unique(fold))
    yield "shifted", groups >= 0.75 * training.group_count
    scores = group_means(PCA.of(training.spectra(), 1).scores(training.spectra())[:, 0], groups)
    scores *= np.sign(skew(scores))
    yield "shifted", (scores >= np.quantile(scores, 0.85))[groups]


def predictions(known: TrainingSet, new: Floats) -> dict[str, Floats]:
    """Each design's predictions. Our PLSR stands in for scikit-learn's, which gives the same and is far slower."""
    fits = {how: PLSR().fit(pretreat(known.spectra(), *how), known.y, known.group_ids) for how in PRETREATMENTS}
    best = min(fits, key=lambda how: fits[how].cv_rmse_)
    found = {"PLS": fits[best].predict(pretreat(new, *best))}
    for name in "bands", "auto":
        found[f"`{name}`"] = make_method(name).fit_training(known).predict(new)
    for family in auto.FAMILIES:
        with patch.object(auto, "FAMILIES", [other for other in auto.FAMILIES if other is not family]):
            found[f"without: {family.title}"] = make_method("auto").fit_training(known).predict(new)
    return found


@one_blas_thread()
def log_ratios(task: Task) -> pd.DataFrame:
    """One row for each kind of split, and a column for each design."""
    training = Study(task.spectra, task.target, groups=task.groups, split="split", batches="none").training
    rows, kinds = [], []
    for kind, held_out in held_out_parts(training):
        known = training.subset(np.flatnonzero(~held_out)).sample(MOST_ROWS)
        found = predictions(known, training.spectra(np.flatnonzero(held_out)))
        errors = pd.Series({name: rms(values - training.y[held_out]) for name, values in found.items()})
        rows.append(np.log(errors.drop("PLS") / errors["PLS"]))
        kinds.append(kind)
    return pd.DataFrame(rows, kinds).groupby(level=0).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tasks", nargs="+", default=["tasks", "more_tasks", "new_tasks"])
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    tasks = [task for listing in arguments.tasks for task in load_tasks(arguments.folder, listing)]
    by_task = pd.concat(joblib.Parallel(arguments.jobs)(joblib.delayed(log_ratios)(task) for task in tasks))
    means = by_task.groupby(level=0).mean().T.add_suffix(" splits")
    table = np.exp(means.assign(**{"worst task, random": by_task.loc[["random"]].max()}))
    print(markdown(table.map("{:.3f}".format).rename_axis("design")))


if __name__ == "__main__":
    main()
