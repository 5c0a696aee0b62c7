"""A calibration as an ONNX graph. The graph is a record of the very code that predicts, run on a placeholder."""

import json
import math
import warnings
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np

from fda_core._base.array_api import namespace, times
from fda_core._base.arrays import Floats, Mask
from fda_core._base.errors import DataError
from fda_core._base.keys import key_of
from fda_core._base.wording import Wording
from fda_core.calibration.base import BaseCalibration, TargetCalibration
from fda_core.calibration.intervals import checked_level
from fda_core.calibration.record import versions
from fda_core.calibration.several import Calibrations, numbers_in
from fda_core.io.sources import NamedBytes
from fda_core.notes.phrases import listed
from fda_core.spectra.quantity import Quantity
from fda_core.storage.calibration_file import load_calibration

INPUT = "spectra"
USUAL_LEVEL = 0.95
NEGLIGIBLE = 1e-17  # a spline's weight for a point this far away is lost in rounding


@dataclass(frozen=True, eq=False)
class Entrance:
    """What a graph takes in, and the way from there to the model's axis.

    Attributes
    ----------
    used : the points that are read. The others may hold anything.
    typical : a mean that the calibration's file holds anyway, for the test case
    are_readings : whether the points are the readings of filters
    """

    calibration: TargetCalibration
    wavelengths: Floats
    unit: str | None
    quantity: Quantity | None
    used: Mask
    typical: Floats
    are_readings: bool = False

    @classmethod
    def of(cls, calibration: TargetCalibration, readings: bool) -> Self:
        own, transfer = calibration.input, calibration.input.transfer
        if readings and not can_take_readings(calibration):
            raise DataError(
                "This calibration takes whole spectra, and no readings of filters. Export it without those."
            )
        if transfer:
            used = transfer.resampling.used if transfer.resampling else np.ones(len(transfer.wavelengths), dtype=bool)
            source = transfer.wavelengths, transfer.unit, transfer.quantity, used, transfer.mean_spectrum
            return cls(calibration, *source, are_readings=transfer.resampling is None)
        if readings and own.instrument:
            centers, typical = own.instrument.centers, own.instrument.readings(own.mean_spectrum[None])[0]
            return cls(calibration, centers, own.unit, own.quantity, np.ones(len(centers), dtype=bool), typical, True)
        return cls(calibration, own.wavelengths, own.unit, own.quantity, own.needed, own.mean_spectrum)

    @property
    def takes(self) -> object:
        return key_of([self.wavelengths, self.unit, self.quantity and self.quantity.value, self.are_readings])

    def aligned(self, X: Floats) -> Floats:
        """Resampling and readings are linear, so what they make of each single point gives their matrices."""
        own, transfer = self.calibration.input, self.calibration.input.transfer
        if not self.used.all():
            X = namespace(X).where(namespace(X).asarray(self.used), X, 0.0)
        if self.are_readings and own.instrument:
            X = X @ own.instrument.spectra_reading(np.eye(len(self.wavelengths)))
        elif transfer and transfer.resampling:
            weights = transfer.resampling.apply(np.eye(len(self.wavelengths))).T
            X = times(X, np.where(np.abs(weights) > NEGLIGIBLE, weights, 0.0))
        return transfer.apply(X) if transfer else X


def can_take_readings(calibration: BaseCalibration) -> bool:
    """Tell whether it is a design of filters that has not been moved to another spectrometer."""
    inputs = [each.input for each in calibration.by_target.values()]
    return all(each.instrument and not (each.transfer and each.transfer.resampling) for each in inputs)


def why_no_onnx(calibration: BaseCalibration, *, readings: bool = False) -> Wording | None:
    """Say what stands in the way of an export, if anything, and what to do about it."""
    if len({Entrance.of(each, readings).takes for each in calibration.by_target.values()}) > 1:
        return Wording(
            f"The calibrations for {listed(list(calibration.by_target))} take different spectra or readings, and an "
            "ONNX file has one input. Export each target by itself."
        )
    chains = [subspace.chain for each in calibration.by_target.values() for subspace in each.subspaces]
    steps = dict.fromkeys(step.describe() for chain in chains for step in chain.steps_ if not step.is_exportable)
    if not steps:
        return None
    return Wording(
        f"ONNX cannot hold this calibration's {' and '.join(steps)}. A derivative or EMSC also removes a baseline, "
        "and a spike is still flagged as an outlier.",
        python="Fit it again with other steps named, such as preprocess='snv+d1' or 'emsc'.",
        command="Fit it again with other steps named, such as --preprocess snv+d1 or --preprocess emsc.",
        screen="Under Preprocessing on the Data screen, choose other steps by hand, and fit it again.",
    )


def onnx_bytes(calibration: BaseCalibration, level: float = USUAL_LEVEL, *, readings: bool = False) -> bytes:
    """Give the content of the ONNX file. `BaseCalibration.export` describes it."""
    with warnings.catch_warnings(action="ignore"):  # that onnxruntime is missing, which only running the file needs
        import ndonnx  # slow to import

    level = checked_level(level)
    # Through its own file, so that the export can hold nothing that the file does not.
    calibration = load_calibration(NamedBytes("The calibration", calibration.to_bytes()))
    if reason := why_no_onnx(calibration, readings=readings):
        raise DataError(reason)
    entrances = [Entrance.of(each, readings) for each in calibration.by_target.values()]
    spectra: Any = ndonnx.argument(shape=("n", len(entrances[0].wavelengths)), dtype=ndonnx.float64)
    model = ndonnx.build({INPUT: spectra}, _outputs(calibration, entrances, spectra, level))
    _share_equal_constants(model.graph)
    model.producer_name, model.producer_version = "FDA Core", versions()["fda-core"]
    del model.metadata_props[:]
    for key, value in _metadata(calibration, entrances, level).items():
        model.metadata_props.add(key=key, value=json.dumps(value, ensure_ascii=False, allow_nan=False))
    return bytes(model.SerializeToString())


def _outputs(calibration: BaseCalibration, entrances: list[Entrance], X: Floats, level: float) -> dict[str, Any]:
    """Several targets have a column each."""
    by_target = [each.calibration.outputs_for(each.aligned(X), level) for each in entrances]
    if not isinstance(calibration, Calibrations):
        return by_target[0]
    return {name: namespace(X).stack([own[name] for own in by_target], axis=1) for name in by_target[0]}


def _share_equal_constants(graph: Any) -> None:
    """Members, domains and targets use many of the same arrays, and each use has written its own copy."""
    first_names: dict[bytes, str] = {}
    for node in graph.node:
        if node.op_type == "Constant":
            first = first_names.setdefault(node.attribute[0].SerializeToString(), node.output[0])
            if first != node.output[0]:
                node.op_type = "Identity"
                node.input.append(first)
                del node.attribute[:]


def _metadata(calibration: BaseCalibration, entrances: list[Entrance], level: float) -> dict[str, object]:
    first, numbers = entrances[0], numbers_in(calibration)
    used = reduce(np.logical_or, (each.used for each in entrances))
    # A mean is zero where one of its spectra lacked a point, so each point comes from a target that reads it.
    typical = np.select([each.used for each in entrances], [each.typical for each in entrances])
    expected = _outputs(calibration, entrances, typical[None], level)
    return {
        "name": calibration.name,
        "targets": list(calibration.by_target),
        "target_units": [each.target_unit for each in numbers.values()],
        "limits": [each.limits for each in numbers.values()],
        "classes": list(getattr(first.calibration, "classes", ())),
        "level": level,
        "input_is": "readings" if first.are_readings else "spectra",
        "wavelengths": first.wavelengths.tolist(),
        "unit": first.unit,
        "quantity": first.quantity and first.quantity.value,
        "unused_points": np.flatnonzero(~used).tolist(),
        "averaged": any(record.averaged for record in calibration.records),
        "test_input": typical.tolist(),
        "test_output": {name: _plain(values[0]) for name, values in expected.items()},
    }


def _plain(values: Any) -> object:
    """JSON has no number for an infinite bound, so that becomes null."""
    if np.ndim(values):
        return [_plain(each) for each in values]
    value = np.asarray(values).item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
