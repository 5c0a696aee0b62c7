"""The tables that users take away. `tables.to_csv` makes any of them safe for a spreadsheet."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fda_core.arrays import Floats
from fda_core.calibration import Calibration
from fda_core.errors import DataError
from fda_core.methods import Member, Method
from fda_core.models import Linear
from fda_core.preprocessing import Crop, Detrend, ExcludeBands, SavitzkyGolay, Step
from fda_core.spectra import Spectra


def predictions_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """The result of `Calibration.predict` or a `Check.table`, with its level. A missing bound is an empty cell."""
    table = predictions.replace({name: {np.inf: np.nan, -np.inf: np.nan} for name in ("lower", "upper")})
    table = table.assign(level=predictions.attrs["level"])
    name = predictions.index.name
    return table.rename_axis("sample" if name is None or name in table else name)


def bands_table(models: Mapping[str, Any], unit: str | None) -> pd.DataFrame:
    """One row a band of each fitted method that selects. `also_needs` is any step that uses the whole spectrum."""
    rows = [
        (name, number, low, high, unit or "", ", ".join(model.whole_spectrum_steps_))
        for name, model in models.items()
        for number, (low, high) in enumerate(getattr(model, "bands_", ()), start=1)
    ]
    return pd.DataFrame(rows, columns=["method", "band", "low", "high", "unit", "also_needs"])


def has_basis(model: Any) -> bool:
    return isinstance(model, Method) and hasattr(model, "basis_")


def coefficients_table(model: Any, spectra: Spectra) -> pd.DataFrame:
    """Each spectrum's coefficients in a fitted method's basis, after its preprocessing.

    A heading gives the coefficient's number from 1, its wavelength range, and whether the model selected it.
    """
    if not has_basis(model):
        raise DataError("This method has no single basis. Choose one that uses B-splines or Gaussian kernels.")
    selected = set(getattr(model, "selected_", ()))
    headings = [
        f"c{index + 1} ({low:g} to {high:g}{', selected' * (index in selected)})"
        for index, (low, high) in enumerate(model.basis_.ranges())
    ]
    coefficients = model.basis_.transform(model.chain_.transform(spectra.values))
    return pd.DataFrame(coefficients, spectra.samples.index.rename(spectra.samples.index.name or "sample"), headings)


def _members(model: Any) -> tuple[Member, ...]:
    if isinstance(model, Calibration):
        return model.predictor.members
    return model.predictor_.members if isinstance(model, Method) else ()


def is_linear(model: Any) -> bool:
    """Whether a fitted method or a calibration has `linear_weights`."""
    members = _members(model)
    return len({member.chain for member in members}) == 1 and all(isinstance(m.formula, Linear) for m in members)


def _before(step: Step, weights: Floats) -> Floats | None:
    """The same weights for the step's input, where the step is linear."""
    if isinstance(step, SavitzkyGolay):
        return weights @ step.operator_
    if isinstance(step, Detrend):
        return step.apply(weights[None])[0]  # a projection is its own transpose
    if isinstance(step, Crop | ExcludeBands):
        spread = np.zeros(len(step.kept_))
        spread[step.kept_] = weights
        return spread
    return None


def linear_weights(model: Any) -> pd.DataFrame:
    """prediction = intercept + Σ weight × value, for a linear method or calibration, with any correction.

    One row a wavelength. Derivatives, detrending and cropping are folded into the weights. What cannot be, such as
    SNV, must be done to the spectra first, and the column `applies_to` says so.
    """
    if not is_linear(model):
        raise DataError("This model is not linear, so it has no weights. Choose a linear method, such as 'plsr'.")
    members = _members(model)
    chain = members[0].chain
    intercept = sum(member.weight * member.formula.intercept for member in members)
    weights = np.sum(
        [m.weight * (m.formula.coef if m.projection is None else m.formula.coef @ m.projection) for m in members],
        axis=0,
    )
    if correction := getattr(model, "correction", None):
        weights, intercept = correction.slope * weights, correction.apply(intercept)
    steps = list(chain.steps_)
    while steps and (folded := _before(steps[-1], weights)) is not None:
        weights, steps = folded, steps[:-1]
    done = ", then ".join(step.describe() for step in steps)
    columns = {
        "wavelength": steps[-1].wavelengths_ if steps else chain.axis_,
        "weight": weights,
        "intercept": intercept,
        "applies_to": f"spectra after {done}" if steps else "spectra as measured",
    }
    return pd.DataFrame(columns)
