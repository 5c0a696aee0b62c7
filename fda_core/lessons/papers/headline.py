"""The headline of Rossi et al.: the same selection on B-spline coefficients and on raw wavelengths."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from time import perf_counter
from typing import TypeVar

import numpy as np
import pandas as pd

from fda_core._base.arrays import Band, Floats, Ints
from fda_core._base.compute import one_blas_thread
from fda_core._base.display import number
from fda_core._base.progress import Progress, reporting, share
from fda_core._base.scaling import spread
from fda_core.basis import BSplineBasis
from fda_core.comparison.study import Study
from fda_core.datasets import simulate
from fda_core.lessons.papers import published
from fda_core.lessons.papers.protocol import RAW, held_out_spectra, merits, own_study, row_notes
from fda_core.lessons.papers.splines import FOLDS, UNSTATED, grass_difference
from fda_core.models.rbf_network import RBFNetwork
from fda_core.selection import MutualInfoSelector

Result = TypeVar("Result")
COEFFICIENTS, WAVELENGTHS = published.GRASS_TIMES
REPEAT_BELOW_SECONDS = 2.0
LEAST_SPEEDUP = 10  # the least that "a few minutes" against "several hours" can mean


@cache
def paper_sized_study() -> Study:
    """Simulated spectra, as many and as long as the paper's."""
    return Study(simulate(*published.GRASS_SHAPE).spectra, "target")


def published_table() -> pd.DataFrame:
    return pd.DataFrame({"published_time": published.GRASS_TIMES})


@dataclass(frozen=True)
class Headline:
    """A timed rerun. `table` has, by kind of variable: candidates, kept, nmse, rmse, seconds in all and by stage."""

    study: Study
    bands: list[Band]
    wavelengths: Floats
    table: pd.DataFrame

    @property
    def differences(self) -> list[str]:
        return [
            grass_difference(self.study),
            "The paper timed a computer of 2006, estimated the search on wavelengths, and gives no error for it. Ours "
            "are both run on this server, and vary with its load; a quick step is the best of three.",
            UNSTATED,
            "Both of our searches walk on to 16 variables before the first fall is read off, and are timed whole.",
            *row_notes(self.study),
            RAW,
        ]

    @property
    def verdict(self) -> str:
        """Time depends above all on the size of the data, so only data of the paper's size gets a verdict."""
        splines, raw = self.table.loc[[COEFFICIENTS, WAVELENGTHS], "seconds"]
        times = (
            f"Selecting among wavelengths takes {number(raw)} s, and choosing a basis and selecting in it "
            f"{number(splines)} s: a ratio of {raw / splines:.1f}."
        )
        if (len(self.study.rows.used), len(self.study.spectra.wavelengths)) != published.GRASS_SHAPE:
            size = "{} spectra of {:,} points".format(*published.GRASS_SHAPE)
            return f"**No verdict:** this data is not of the paper's size, {size}. {times}"
        outcome = "Reproduced" if raw >= LEAST_SPEEDUP * splines else "Not reproduced"
        return (
            f"**{outcome} at the paper's size.** {times} We take minutes against hours to mean {LEAST_SPEEDUP} or more."
        )

    @property
    def takeaway(self) -> str:
        splines, raw = self.table.loc[COEFFICIENTS], self.table.loc[WAVELENGTHS]
        return (
            f"The selection alone took **{number(splines['selection_seconds'])} s** among {splines['candidates']:,} "
            f"coefficients, and **{number(raw['selection_seconds'])} s** among {raw['candidates']:,} wavelengths. The "
            f"test NMSE is {number(splines['nmse'])} against {number(raw['nmse'])}."
        )


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """The best of three times, unless the work is slow: the first may include compiling."""
    times: list[float] = []
    while not times or (len(times) < 3 and min(times) < REPEAT_BELOW_SECONDS):
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return result, min(times)


def _select_and_test(study: Study, train: Floats, test: Floats) -> tuple[Ints, dict[str, float]]:
    y, group_ids = study.training.y, study.training.group_ids
    selector, seconds = _timed(lambda: MutualInfoSelector(stop="first-fall").fit(train, y, group_ids))
    kept = selector.selected_
    scale = spread(train)[kept]
    network = RBFNetwork(folds=FOLDS, random_state=study.random_state).fit_grouped(train[:, kept] / scale, y, group_ids)
    counts = {"candidates": train.shape[1], "kept": len(kept), "selection_seconds": seconds}
    return kept, counts | merits(study, network.predict(test[:, kept] / scale))


def _compile() -> None:
    """Run both steps on a little data, so that neither side's timing includes compiling."""
    values = np.random.default_rng(0).normal(size=(20, 12))
    BSplineBasis().fit(values)
    MutualInfoSelector().fit(values, values[:, 0])


@one_blas_thread()
def rerun_headline(study: Study, progress: Progress | None = None) -> Headline:
    """The published search and network on each kind of variable, timed on the calibration set."""
    study = own_study(study)
    train, test = study.training.spectra(), held_out_spectra(study)
    _compile()
    with reporting(progress):
        with share(0, 0.2, "choosing the basis"):
            # A subset forgets what was computed, so that each attempt does the whole work.
            rows = np.arange(len(train))
            basis, seconds = _timed(lambda: study.training.subset(rows).sample().treated([]).splines())
        with share(0.2, 0.35, "selecting coefficients"):
            coefficients, splines = _select_and_test(study, basis.transform(train), basis.transform(test))
        with share(0.35, 1, "selecting wavelengths"):
            points, raw = _select_and_test(study, train, test)
    ours = pd.DataFrame([splines, raw], [COEFFICIENTS, WAVELENGTHS]).assign(basis_seconds=[seconds, 0.0])
    ours["seconds"] = ours["basis_seconds"] + ours["selection_seconds"]
    return Headline(study, basis.bands(coefficients), study.spectra.wavelengths[points], ours.join(published_table()))
