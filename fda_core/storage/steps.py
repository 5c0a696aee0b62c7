"""Preprocessing steps and fitted chains to and from their schemas."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import msgspec
import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.errors import DataError, OwnCodeError
from fda_core.preprocessing import (
    EMSC,
    EPO,
    MSC,
    SNV,
    Absorbance,
    AsymmetricBaseline,
    Autoscale,
    Chain,
    Crop,
    Despike,
    Detrend,
    ExcludeBands,
    Normalise,
    SavitzkyGolay,
    Step,
)
from fda_core.preprocessing.filters import FilterReadings
from fda_core.spectra.quantity import as_quantity
from fda_core.storage.archive import plain
from fda_core.storage.epo import fitted_epo_from_stored, fitted_epo_to_stored
from fda_core.storage.plain import store_as
from fda_core.storage.schemas import calibration_v3, parts
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.schemas.parts import number_to_stored
from fda_core.storage.schemas.schema import ArrayRef, Damage, require

MAX_FILTER_CELLS = 200_000_000  # points × window × terms, over all smoothing steps; it bounds the memory


class StepFormat(NamedTuple):
    """How one kind of step is stored."""

    settings: type[calibration_v3.Step]  # the schema of the step as the user gave it
    fitted: type[calibration_v3.FittedStep] | None = None  # and with what fitting decided, where that is anything


STEP_FORMATS: dict[type[Step], StepFormat] = {
    Absorbance: StepFormat(parts.Absorbance, parts.FittedAbsorbance),
    AsymmetricBaseline: StepFormat(parts.AsymmetricBaseline),
    Autoscale: StepFormat(calibration_v3.Autoscale, calibration_v3.FittedAutoscale),
    Crop: StepFormat(parts.Crop),
    Despike: StepFormat(calibration_v3.Despike),
    Detrend: StepFormat(parts.Detrend),
    EMSC: StepFormat(parts.EMSC, parts.FittedEMSC),
    ExcludeBands: StepFormat(parts.ExcludeBands),
    FilterReadings: StepFormat(parts.FilterReadings),
    MSC: StepFormat(parts.MSC, parts.FittedMSC),
    Normalise: StepFormat(parts.Normalise),
    SavitzkyGolay: StepFormat(parts.SavitzkyGolay, parts.FittedSavitzkyGolay),
    SNV: StepFormat(parts.SNV),
}
STEP_OF_SCHEMA = {schema: step for step, schemas in STEP_FORMATS.items() for schema in schemas if schema}
# Each field that a fitted schema adds: the attribute that fitting leaves it in, and the one that it is restored to.
LEARNT = {
    "full_scale": ("full_scale_", "full_scale_"),
    "mean": ("mean_", "mean_"),
    "scale": ("scale_", "scale_"),
    "reference": ("reference_", "reference_"),
    "window_used": ("window_", "saved_window"),
}


def step_to_stored(step: Step) -> calibration_v3.Step:
    """Store a step's settings as the user gave them, without its axis or anything that fitting decided.

    A step of the user's own, a subclass too, is a `DataError`: a file holds no code.
    """
    if type(step) not in STEP_FORMATS:
        raise OwnCodeError(
            f"The step {type(step).__name__} is not one of FDA Core's, and a saved file holds no code. "
            "Apply it to the spectra before calibrating."
        )
    try:
        settings = {name: _setting_to_stored(name, value) for name, value in step.settings().items()}
        return msgspec.convert(plain(STEP_FORMATS[type(step)].settings(**settings)), calibration_v3.Step)
    except DataError:
        raise
    except (TypeError, ValueError, msgspec.ValidationError) as error:
        raise DataError(f"The step {step!r} has a setting that cannot be saved ({error}). Correct it.") from error


def _setting_to_stored(name: str, value: Any) -> Any:
    """Give the one form that the schema has for a setting that may be typed in several."""
    if value is None or name == "quantity":
        return as_quantity(value)
    if name in ("percent", "spare_counts"):
        return bool(value)
    if name == "bands":
        value = np.reshape(value, (-1, 2))
    if np.ndim(value):
        return tuple(_setting_to_stored("", item) for item in value)
    return number_to_stored(float(value)) if isinstance(value, float | np.floating) else value


def step_from_stored(stored: calibration_v3.Step) -> Step:
    """Make an unfitted step with these settings. They are checked when it is fitted."""
    kind = STEP_OF_SCHEMA[type(stored)]
    names = STEP_FORMATS[kind].settings.__struct_fields__
    return kind(**{name: _setting_from_stored(getattr(stored, name)) for name in names})


def _setting_from_stored(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_setting_from_stored, value))
    return float(value) if value in ("inf", "-inf", "nan") else value


def _fitted_to_stored(step: Step, arrays: ArrayWriter) -> calibration_v3.FittedStep:
    if type(step) is EPO:
        return fitted_epo_to_stored(step, arrays)
    settings = step_to_stored(step)
    schema = STEP_FORMATS[type(step)].fitted
    if schema is None:
        return cast(calibration_v3.FittedStep, settings)
    learnt = {name: getattr(step, LEARNT[name][0]) for name in schema.__struct_fields__ if name in LEARNT}
    return store_as(schema, settings, arrays, **learnt)


def _fitted_step(stored: calibration_v3.FittedStep, arrays: ArrayReader) -> Step:
    if isinstance(stored, calibration_v3.FittedEPO):
        return fitted_epo_from_stored(stored, arrays)
    step = step_from_stored(stored)
    for name in filter(LEARNT.__contains__, stored.__struct_fields__):
        value = getattr(stored, name)
        setattr(step, LEARNT[name][1], arrays.floats(value, ndim=1) if isinstance(value, ArrayRef) else value)
    return step


def chains_to_stored(chains: Sequence[Chain], arrays: ArrayWriter) -> calibration_v3.Chains:
    """Fitted chains, with every value that fitting decided."""
    return tuple(tuple(_fitted_to_stored(step, arrays) for step in chain.steps_) for chain in chains)


def chains_from_stored(stored: calibration_v3.Chains, axis: Floats, arrays: ArrayReader) -> list[Chain]:
    """The fitted chains, on this ascending axis."""
    filters = [step for steps in stored for step in steps if isinstance(step, parts.FittedSavitzkyGolay)]
    require(all(step.window in (None, step.window_used) for step in filters), "a smoothing step states two windows")
    cells = len(axis) * sum(_cells_a_point(step) for step in filters)
    require(cells <= MAX_FILTER_CELLS, "its smoothing windows are too large")
    optical = sum(len(step.centers) for steps in stored for step in steps if isinstance(step, parts.FilterReadings))
    require(optical <= parts.MAX_FILTERS, "it has too many filters")
    try:
        chains = [Chain.restored(axis, [_fitted_step(step, arrays) for step in steps]) for steps in stored]
    except DataError as error:
        raise Damage("a preprocessing step has settings that cannot be used") from error
    for chain in chains:
        for step in chain.steps_:
            if isinstance(step, MSC):
                require(step.reference_.shape == step.wavelengths_.shape, "a reference spectrum has the wrong shape")
            if isinstance(step, Autoscale):
                fits = step.mean_.shape == step.scale_.shape == step.wavelengths_.shape and (step.scale_ > 0).all()
                require(fits, "autoscaling lacks a mean or a positive scale for some wavelength")
            if isinstance(step, EPO):
                require(step.directions_.shape[1] == len(step.wavelengths_), "EPO's directions have the wrong shape")
    return chains


def _cells_a_point(step: parts.FittedSavitzkyGolay) -> int:
    terms = abs(step.polyorder) + 1
    return max(step.window_used, terms) * terms
