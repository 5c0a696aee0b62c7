"""The weights of a linear model, folded back onto the spectrum."""

from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError
from fda_core.calibration.correction import Correction
from fda_core.calibration.number import Calibration
from fda_core.calibration.transfer import Transfer
from fda_core.models.formulas import Linear
from fda_core.models.predictor import ClassPredictor, Member, Predictor
from fda_core.preprocessing import EPO, MSC, Autoscale, Crop, Detrend, ExcludeBands, SavitzkyGolay, Step
from fda_core.report.step_formulas import formula_in_words


class FittedMethod(Protocol):
    @property
    def result_(self) -> Any: ...


class Folded(NamedTuple):
    """prediction = intercept + Σ weight × value, where the values are those that `first_steps` leave."""

    first_steps: list[Step]
    wavelengths: Floats
    weights: Floats
    intercept: float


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


def fold(model: FittedMethod | Calibration) -> Folded:
    """Fold any correction, and the linear steps that end the preprocessing, into a linear model's weights."""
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
    while steps and (carried := _before(steps[-1], weights)) is not None:
        weights = carried
        steps.pop()
    return Folded(steps, steps[-1].wavelengths_ if steps else chain.axis_, weights, float(intercept))


def linear_weights(model: FittedMethod | Calibration) -> pd.DataFrame:
    """prediction = intercept + Σ weight × value, for a linear method or calibration, with any correction.

    Returns
    -------
    DataFrame
        One row a wavelength. Derivatives, detrending, cropping and autoscaling are folded into the weights. What
        cannot be, such as SNV, must be done to the spectra first, and so must any step before it. The column
        `applies_to` names those steps, and `formula` spells out the whole calculation. MSC and EMSC add their
        `reference` spectrum.

    Examples
    --------
    >>> from fda_core import calibrate, load_example
    >>> linear_weights(calibrate(load_example("tecator")[:60], "fat", "plsr", "d1")).at[0, "applies_to"]
    'spectra as measured'
    """
    steps, wavelengths, weights, intercept = fold(model)
    done = ", then ".join(step.describe() for step in steps)
    sentences = ["Start with the measured spectrum, x."]
    references: dict[str, Floats] = {}
    for step in steps:
        sentences.append(formula_in_words(step))
        if isinstance(step, MSC) and not references and np.array_equal(step.wavelengths_, wavelengths):
            references["reference"] = step.reference_
        elif isinstance(step, MSC):
            sentences.append("This step's reference is not in this table, but in the calibration's Excel workbook.")
    sentences.append("The prediction is intercept + SUMPRODUCT(weight, x).")
    if _parts(model)[0].scale.never_negative:
        sentences.append("A result below 0 is raised to 0.")
    columns = {
        "wavelength": wavelengths,
        "weight": weights,
        "intercept": intercept,
        "applies_to": f"spectra after {done}" if steps else "spectra as measured",
        "formula": " ".join(sentences),
    }
    return pd.DataFrame(columns | references)
