"""Too few and too many components in PLSR and PCR, on simulated spectra with plenty of new samples to check on."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from fda_core._base.arrays import Band, Floats
from fda_core._base.compute import one_blas_thread
from fda_core._base.scaling import rms
from fda_core.datasets import Simulation, simulate
from fda_core.models.components import PCR, PLSR
from fda_core.notes.phrases import counted

COUNTS = range(1, 21)
SAMPLES = (40, 80, 160)
NEW_SAMPLES = 1000
POINTS = 50
SUBSTANCES = 8
NOISE = 0.04  # absorbance
MODELS = {"plsr": PLSR, "pcr": PCR}
NEAR_BEST = 1.1  # times the least cross-validated error


@dataclass(frozen=True)
class ComponentFit:
    """A model with `count` components. `errors` has, by count, the RMSE in "fitting", in "cv" and on "new" samples."""

    method: str
    samples: int
    count: int
    wavelengths: Floats
    coefficients: Floats
    true_bands: list[Band]
    errors: pd.DataFrame

    @property
    def error(self) -> pd.Series:
        return self.errors.loc[self.count]

    @property
    def best_count(self) -> int:
        return int(self.errors["cv"].idxmin())

    @property
    def good_counts(self) -> range:
        """From the fewest to the most components whose cross-validated error is `NEAR_BEST`."""
        near = self.errors.index[self.errors["cv"] < NEAR_BEST * self.errors["cv"].min()]
        return range(near[0], near[-1] + 1)

    @property
    def takeaway(self) -> str:
        error = self.error
        if self.count in self.good_counts:
            verdict, moral = (
                "About right",
                "This lies in the trough of the cross-validated curve.",
            )
        elif self.count < self.best_count:
            verdict, moral = "Too few", "The model cannot yet tell the analyte from all that overlaps it."
        else:
            verdict, moral = "Too many", "The last components fit noise, which other samples do not share."
        return (
            f"**{verdict}:** with {counted(self.count, 'component')}, the RMSE is {error['fitting']:.2f} in fitting, "
            f"**{error['cv']:.2f}** in cross-validation and {error['new']:.2f} on new samples. {moral}"
        )


@cache
def _simulation() -> Simulation:
    """Simulate the largest calibration set, followed by the new samples. Smaller sets are its first rows."""
    count = SAMPLES[-1] + NEW_SAMPLES
    return simulate(count, POINTS, informative=1, interfering=SUBSTANCES - 1, noise=NOISE, random_state=7)


@cache
@one_blas_thread()
def _fits(method: str, samples: int) -> tuple[dict[int, Floats], pd.DataFrame]:
    """Return the regression vectors and the errors, by the number of components."""
    spectra = _simulation().spectra
    X = spectra.values
    y = spectra.samples["target"].to_numpy()
    coefficients = {}
    errors = {}
    for count in COUNTS:
        model = MODELS[method](count, max_components=count, folds=10)
        model.fit_grouped(X[:samples], y[:samples], group_ids=np.arange(samples))
        misses = model.formula_.predict(X) - y
        coefficients[count] = model.coef_
        errors[count] = {"fitting": rms(misses[:samples]), "cv": model.cv_rmse_, "new": rms(misses[-NEW_SAMPLES:])}
    return coefficients, pd.DataFrame.from_dict(errors, orient="index")


def fit_components(count: int, method: str = "plsr", samples: int = 40) -> ComponentFit:
    """Fit one of the `MODELS` with one of the `COUNTS` of components, on one of the numbers of `SAMPLES`."""
    simulation = _simulation()
    coefficients, errors = _fits(method, samples)
    wavelengths = simulation.spectra.wavelengths
    return ComponentFit(method, samples, count, wavelengths, coefficients[count], simulation.true_bands, errors)
