"""The forecast of `learning_curve`, against what twice the samples really give, on simulated spectra.

    python -m benchmarks.learning --repeats 10

Each fold's model is fitted again with as many new samples as it had. Both models predict 1,000 fresh samples, and the
ratio of their errors is what the forecast is held against.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.tables import markdown
from fda_core import Study, simulate
from fda_core.comparison.evaluation import timed_fit
from fda_core.comparison.learning import measure_learning

FRESH = 1000
POINTS = 60


class Case(NamedTuple):
    samples: int
    method: str
    simulation: dict[str, Any]
    reference_error: float = 0.0  # added to a target whose standard deviation is 2


CASES = {
    "PLSR, 40 samples": Case(40, "plsr", {}),
    "PLSR, 80 noisy spectra": Case(80, "plsr", {"noise": 0.02}),
    "PLSR, 200 samples": Case(200, "plsr", {}),
    "PLSR, 100 with a curved response": Case(100, "plsr", {"nonlinearity": 1}),
    "PLSR, 60 with noisy references": Case(60, "plsr", {}, 0.5),
    "PLSR, 200 at the noise of the references": Case(200, "plsr", {"interfering": 3}, 0.8),
    "Ridge, 50 very noisy spectra": Case(50, "ridge", {"noise": 0.05}),
    "PCR, 120 samples, 30 interferents": Case(120, "pcr", {"interfering": 30}),
    "PLS-DA, 60 in three classes": Case(60, "plsda", {"classes": 3, "noise": 0.05}),
    "PLS-DA, 100 that overlap more": Case(100, "plsda", {"classes": 3, "noise": 0.25}),
}


def trial(case: Case, seed: int) -> dict[str, Any]:
    """Give the trend, the error now, and the forecast and the truth as shares of the error now."""
    count = case.samples
    spectra = simulate(2 * count + FRESH, POINTS, random_state=seed, **case.simulation).spectra
    if case.reference_error:
        spectra.samples["target"] += np.random.default_rng([seed, 1]).normal(0, case.reference_error, len(spectra))
    study = Study(spectra[:count], "target", split="none", groups="none")
    curve = measure_learning(study, case.method, "none")

    spectra.samples["split"] = ["train"] * 2 * count + ["test"] * FRESH
    larger = Study(spectra, "target", groups="none")
    estimator, fresh, task = larger.estimator(case.method, "none"), larger.rows.test, larger.task

    def true_error(rows: np.ndarray) -> float:
        model = timed_fit(estimator, larger.training.subset(rows)).model
        figure = task.figures(fresh, task.predictions(model, spectra.values[fresh]), fresh)[task.error]
        return 1 - figure if task.classes else figure

    fitted_on = [fit.fitted_on for fit in study.holdouts.fits]
    before = np.mean([true_error(rows) for rows in fitted_on])
    after = np.mean([true_error(np.r_[rows, rows + count]) for rows in fitted_on])
    now = curve.errors[-1, 0]
    forecast, low, high = np.array(curve.forecast) / now if now else np.ones(3)
    return {"trend": curve.trend, "now": now, "forecast": forecast, "low": low, "high": high, "true": after / before}


def summary(trials: pd.DataFrame) -> dict[str, str]:
    trends = trials["trend"].value_counts()
    return {
        "forecast": f"{trials['forecast'].mean():.2f}",
        "true": f"{trials['true'].mean():.2f}",
        "mean miss": f"{(trials['forecast'] - trials['true']).abs().mean():.2f}",
        "in the range": f"{trials['true'].between(trials['low'], trials['high']).mean():.0%}",
        "falling, unclear, flat": ", ".join(str(trends.get(each, 0)) for each in ("falling", "unclear", "flat")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10)
    seeds = range(200, 200 + parser.parse_args().repeats)  # the rule was designed on lower seeds
    trials = {name: pd.DataFrame([trial(case, seed) for seed in seeds]) for name, case in CASES.items()}
    trials["All"] = every = pd.concat(trials.values())
    print(markdown(pd.DataFrame({name: summary(each) for name, each in trials.items()}).T.rename_axis("case")))
    print("\nThe true ratio, by what was said:")
    print(markdown(every.groupby("trend")["true"].describe()[["count", "min", "50%", "max"]].round(2)))


if __name__ == "__main__":
    main()
