"""The weights of a linear model, folded back onto the spectrum."""

from typing import Any, Protocol

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core.calibration.correction import Correction
from fda_core.calibration.number import Calibration
from fda_core.calibration.transfer import Transfer
from fda_core.models.formulas import Linear
from fda_core.models.predictor import ClassPredictor, Member, Predictor
from fda_core.preprocessing import EPO, Autoscale, Crop, Detrend, ExcludeBands, SavitzkyGolay, Step


class FittedMethod(Protocol):
    @property
    def result_(self) -> Any: ...


def _parts(model: FittedMethod | Calibration) -> tuple[Predictor, Correction | None, Transfer | None]:
    """Give a model's predictor, and what a calibration does after and before it. A foreign model has no members."""
    if isinstance(model, Calibration):
        return model.predictor, model.correction, model.transfer
    return model.result_.predictor if hasattr(model, "result_") else Predictor(()), None, None


def is_linear(model: FittedMethod | Calibration) -> bool:
    """Whether a fitted method or a calibration has `linear_weights`."""
    predictor, _, transfer = _parts(model)
    if transfer:
        return False
    chains = {member.chain for member in predictor.members}
    is_on_own_scale = predictor.scale.transform == "none" and not isinstance(predictor, ClassPredictor)
    return len(chains) == 1 and is_on_own_scale and all(isinstance(each.formula, Linear) for each in predictor.members)


def _weights_of(member: Member) -> Floats:
    """Return a linear member's weights on the treated spectrum, times its share of the prediction."""
    coef = member.formula.coef
    return member.weight * (coef if member.projection is None else coef @ member.projection)


def _before(step: Step, weights: Floats) -> Floats | None:
    """Carry weights on a step's output back to its input. Return None unless the step is known to be linear."""
    if isinstance(step, SavitzkyGolay):
        return weights @ step.operator_
    if isinstance(step, Detrend | EPO):
        return step.apply(weights[None])[0]  # a projection is its own transpose
    if isinstance(step, Crop | ExcludeBands):
        spread = np.zeros(len(step.kept_))
        spread[step.kept_] = weights
        return spread
    return None


def linear_weights(model: FittedMethod | Calibration) -> pd.DataFrame:
    """prediction = intercept + Σ weight × value, for a linear method or calibration, with any correction.

    Returns
    -------
    DataFrame
        One row a wavelength. Derivatives, detrending, cropping and autoscaling are folded into the weights. What
        cannot be, such as SNV, must be done to the spectra first, and the column `applies_to` says so.

    Examples
    --------
    >>> from fda_core import calibrate, load_example
    >>> linear_weights(calibrate(load_example("tecator")[:60], "fat", "plsr", "d1")).at[0, "applies_to"]
    'spectra as measured'
    """
    predictor, correction, transfer = _parts(model)
    if transfer:
        raise DataError("This calibration was moved to another instrument, and its weights are those of the first.")
    if not is_linear(model):
        raise DataError("This model is not linear, so it has no weights. Choose a linear method, such as 'plsr'.")
    members = predictor.members
    chain = members[0].chain
    intercept = sum(member.weight * member.formula.intercept for member in members)
    weights = np.sum([_weights_of(member) for member in members], axis=0)
    if correction:
        weights = correction.slope * weights
        intercept = correction.offset + correction.slope * intercept
    steps = list(chain.steps_)
    if steps and isinstance(scaling := steps[-1], Autoscale):
        weights = weights / scaling.scale_
        intercept -= weights @ scaling.mean_
        steps.pop()
    while steps and (folded := _before(steps[-1], weights)) is not None:
        weights = folded
        steps.pop()
    done = ", then ".join(step.describe() for step in steps)
    columns = {
        "wavelength": steps[-1].wavelengths_ if steps else chain.axis_,
        "weight": weights,
        "intercept": intercept,
        "applies_to": f"spectra after {done}" if steps else "spectra as measured",
    }
    return pd.DataFrame(columns)
