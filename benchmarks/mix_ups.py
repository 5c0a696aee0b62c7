"""How often two standards with each other's ids are named, and how often true pairs are refused.

    python -m benchmarks.mix_ups FOLDER OLD:NEW:TARGET ...

OLD and NEW name two files of FOLDER with the same samples. Only their calibration sets are used.
"""

import argparse
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import fda_core as fda
from benchmarks.tables import markdown
from fda_core.routine.transfer.pairs import Standards, require_true_pairs

STANDARDS = 10


def named(calibration: fda.Calibration, old: np.ndarray, new: np.ndarray) -> set[int]:
    """The rows that a transfer would name as mixed up."""
    rows = np.arange(len(old))
    chain = calibration.domain.treated.subspaces[0].chain
    try:
        require_true_pairs(Standards(old, new, rows, pd.Index(rows.astype(str))), chain, calibration.predictor)
    except fda.DataError as error:
        return {int(row) for row in re.findall(r"source's (\d+)", str(error))}
    return set()


def counts(old: fda.Spectra, new: fda.Spectra, target: str, draws: int) -> dict[str, int]:
    train = np.flatnonzero(old.samples["split"] == "train")
    old, new = old[train], new[train]
    calibration = fda.calibrate(old, target, "plsr", split="none", folds=2)
    found = {"others named": 0}
    for name, rows in {"chosen": calibration.choose_standards(old, STANDARDS), "first": np.arange(STANDARDS)}.items():
        found[name] = 0
        for first, second in combinations(range(STANDARDS), 2):
            swapped = rows.copy()
            swapped[[first, second]] = rows[[second, first]]
            suspects = named(calibration, old.values[rows], new.values[swapped])
            found[name] += suspects == {first, second}
            found["others named"] += bool(suspects - {first, second})
    generator = np.random.default_rng(1)
    for size in 5, STANDARDS:
        sets = (generator.choice(len(old), size, replace=False) for _ in range(draws))
        found[f"{size} true pairs refused"] = sum(bool(named(calibration, old.values[r], new.values[r])) for r in sets)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--draws", type=int, default=200, help="random sets of true pairs, of each size")
    arguments = parser.parse_args()
    rows = {}
    for case in arguments.cases:
        *files, target = case.split(":")
        old, new = (fda.read_spectra(arguments.folder / f"{name}.csv") for name in files)
        rows[case] = counts(old, new, target, arguments.draws)
    print(markdown(pd.DataFrame(rows).T.rename_axis("case").astype(str)))


if __name__ == "__main__":
    main()
