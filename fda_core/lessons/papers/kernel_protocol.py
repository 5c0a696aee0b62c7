"""The models of Kärnä and Lendasse's protocol, each fitted on the calibration set alone."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.scaling import first_best, spread
from fda_core.basis import GaussianBasis
from fda_core.methods.training import TrainingSet
from fda_core.models.lssvm import LSSVM
from fda_core.preprocessing import Chain
from fda_core.selection import DeltaTestScaler
from fda_core.selection.delta import STARTS

FOLDS = 10  # the paper's
SCALAR_STEPS = 4  # the paper's h, which it does not give


class Pretreatment(NamedTuple):
    title: str
    preprocess: str
    keeps_mean_and_sd: bool = False  # what SNV removes from each spectrum becomes two more inputs


PRETREATMENTS = (
    Pretreatment("raw", "none"),
    Pretreatment("SNV", "snv"),
    Pretreatment("SNV + mean, SD", "snv", keeps_mean_and_sd=True),
)


class Variant(NamedTuple):
    pretreatment: Pretreatment
    scaled: bool

    @property
    def title(self) -> str:
        return f"{'Scaled' if self.scaled else 'Plain'}, {self.pretreatment.title}"


def _mean_and_sd(X: Floats) -> Floats:
    return np.column_stack([X.mean(axis=1), X.std(axis=1)])


@dataclass(frozen=True)
class KernelInputs:
    """Turns spectra into isometric weights. With a `factor`, each spectrum's mean and SD follow, multiplied by it."""

    chain: Chain
    basis: GaussianBasis
    factor: float | None = None

    def transform(self, X: Floats) -> Floats:
        weights = self.basis.transform(self.chain.apply(X))
        return weights if self.factor is None else np.hstack([weights, self.factor * _mean_and_sd(X)])


@dataclass(frozen=True)
class KernelModel:
    """The inputs, a scalar that multiplies each, and the LS-SVM on the products."""

    inputs: KernelInputs
    scalars: Floats
    lssvm: LSSVM

    @property
    def kernels(self) -> int:
        return self.inputs.basis.size_

    @property
    def function_scalars(self) -> Floats:
        """The scalars of the orthonormal functions, without those of the mean and SD."""
        return self.scalars[: self.kernels]

    def predict(self, X: Floats) -> Floats:
        return self.lssvm.predict(self.inputs.transform(X) * self.scalars)


def fit_variant(training: TrainingSet, variant: Variant, count: int) -> KernelModel:
    """The protocol's model with `count` kernels."""
    inputs = _fit_inputs(training, variant.pretreatment, count)
    values = inputs.transform(training.spectra())
    scalars = _scalars(values, training) if variant.scaled else np.ones(values.shape[1])
    lssvm = LSSVM(grid=10, rounds=4, folds=FOLDS, random_state=training.random_state)
    lssvm.fit_grouped(values * scalars, training.y, training.group_ids)
    return KernelModel(inputs, scalars, lssvm)


def _fit_inputs(training: TrainingSet, pretreatment: Pretreatment, count: int) -> KernelInputs:
    treated = training.sample().candidates(pretreatment.preprocess)[0]
    inputs = KernelInputs(treated.chain, treated.gaussians(count))
    if not pretreatment.keeps_mean_and_sd:
        return inputs
    # Together the two vary as much as the average weight, so the units of the signal and the axis do not matter.
    spectra = training.spectra()
    weight_variance = inputs.transform(spectra).var(axis=0).mean()
    deviations = spread(_mean_and_sd(spectra))
    variance = np.sum(deviations[np.isfinite(deviations)] ** 2)  # zero if the spectra came with SNV applied
    return replace(inputs, factor=float(np.sqrt(weight_variance / variance)) if variance else 0.0)


def _scalars(values: Floats, training: TrainingSet) -> Floats:
    """Validation picks among the ends of the searches, because the lowest Delta Test is that of too few variables."""
    ends = []
    errors = []
    for start in STARTS:
        scaler = DeltaTestScaler(SCALAR_STEPS, starts=(start,), random_state=training.random_state)
        scalars = scaler.fit_grouped(values, training.y, training.group_ids).scalars_
        quick = LSSVM(grid=4, rounds=2, folds=FOLDS, random_state=training.random_state)
        ends.append(scalars)
        errors.append(quick.fit_grouped(values * scalars, training.y, training.group_ids).cv_rmse_)
    return ends[first_best(errors)]
