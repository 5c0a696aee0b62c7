"""Fit with and without EPO, and print the error under the conditions of the calibration set and under others.

    python -m benchmarks.nuisance FOLDER [--methods plsr,auto] [--directions 2]

FOLDER holds corn_m5.csv, corn_mp5.csv and hot_mixtures.csv. The repeat scans are always of calibration samples, and
the errors are those of the validation set.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import fda_core as fda
from benchmarks.tables import markdown
from fda_core._base.scaling import rms
from fda_core.comparison.splits import spread_out

CORN_SAMPLES = 10
MIXTURES = 5


class Case(NamedTuple):
    name: str
    study: fda.Study
    scans: object
    elsewhere: fda.Spectra | None  # the validation set on the other instrument


def most_varied(spectra: fda.Spectra, rows: np.ndarray, count: int) -> np.ndarray:
    return rows[spread_out([spectra.values[rows]], count)]


def cases(folder: Path) -> Iterator[Case]:
    m5, mp5 = (fda.read_spectra(folder / f"corn_{name}.csv") for name in ("m5", "mp5"))
    for target in m5.samples.columns.drop("split"):
        study = fda.Study(m5, target)
        rows = most_varied(m5, study.rows.train, CORN_SAMPLES)
        yield Case(f"corn {target}", study, fda.repeat_scans(m5[rows], mp5[rows]), mp5[study.rows.test])

    hot = fda.read_spectra(folder / "hot_mixtures.csv")
    study = fda.Study(hot, "ethanediol", groups="group", batches="none")
    samples = hot.samples
    coolest = np.flatnonzero(samples["temperature"] == samples["temperature"].min())
    repeats = hot[samples["group"].isin(samples["group"].iloc[most_varied(hot, coolest, MIXTURES)]).to_numpy()]
    scans = fda.repeat_scans(repeats, by="group")
    yield Case("mixtures, fitted at 30 to 50 °C", study, scans, None)
    only_coolest = hot[np.r_[coolest, study.rows.test]]
    yield Case("mixtures, fitted at 30 °C", fda.Study(only_coolest, "ethanediol", groups="group"), scans, None)


def errors(case: Case, method: str, preprocess: object) -> tuple[float, float]:
    """Give the RMSEP on the first instrument, where there is one, and that under the other conditions."""
    model = case.study.fit(method, preprocess)
    test = case.study.spectra[case.study.rows.test]
    found = [
        rms(model.predict(spectra.values) - spectra.samples[case.study.target].to_numpy())
        for spectra in (test, case.elsewhere or test)
    ]
    return found[0] if case.elsewhere else np.nan, found[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", default="plsr,auto")
    parser.add_argument("--directions", default="2")
    arguments = parser.parse_args()
    counts = [int(count) for count in arguments.directions.split(",")]
    for method in arguments.methods.split(","):
        rows = {}
        for case in cases(arguments.folder):
            steps = {"no EPO": "auto"} | {f"EPO {count}": ["auto", fda.EPO(case.scans, count)] for count in counts}
            found = {name: errors(case, method, preprocess) for name, preprocess in steps.items()}
            rows[case.name] = {
                f"{where}, {name}": "" if np.isnan(pair[side]) else f"{pair[side]:#.2g}"
                for side, where in ((1, "other"), (0, "same"))
                for name, pair in found.items()
            }
        print(markdown(pd.DataFrame(rows).T.rename_axis(f"`{method}`")), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
