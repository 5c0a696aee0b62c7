"""Each kind of calibration to and from its schema, with a check that it still predicts what it did."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fda_core._base.arrays import Floats
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError
from fda_core.calibration.base import BaseCalibration, TargetCalibration
from fda_core.calibration.classes import ClassCalibration
from fda_core.calibration.identity import STRETCHES, Identity
from fda_core.calibration.limits import checked_limits
from fda_core.calibration.number import Calibration
from fda_core.calibration.several import Calibrations
from fda_core.preprocessing.chain import Chain
from fda_core.storage import calibration_parts as parts
from fda_core.storage.plain import copy_as, store_as
from fda_core.storage.predictors import (
    class_members_from_stored,
    members_from_stored,
    members_to_stored,
    scale_to_stored,
)
from fda_core.storage.schemas import calibration_v3 as schema
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.schemas.schema import require
from fda_core.storage.steps import chains_from_stored, chains_to_stored

PROBE_TOLERANCE = 1e-3  # of a prediction's size: far above what another platform's rounding can do

Fields: TypeAlias = dict[str, Any]


class KindFormat(NamedTuple):
    """How one kind of calibration is stored. The functions convert the fields that no other kind has."""

    schema: type
    to_stored: Callable[[Any, ArrayWriter], Fields]
    from_stored: Callable[[Any, Floats, Sequence[Chain], ArrayReader], Fields]


def calibration_to_stored(calibration: BaseCalibration, arrays: ArrayWriter) -> schema.AnyCalibration:
    """Store all of a calibration, with its axis. One that holds code of the user's own is a `DataError`."""
    stored = tuple(_target_to_stored(each, arrays) for each in calibration.by_target.values())
    return stored if isinstance(calibration, Calibrations) else stored[0]


def calibration_from_stored(stored: schema.AnyCalibration, arrays: ArrayReader) -> BaseCalibration:
    if isinstance(stored, tuple):
        return Calibrations(_target_from_stored(each, arrays) for each in stored)
    return _target_from_stored(stored, arrays)


def _target_to_stored(calibration: TargetCalibration, arrays: ArrayWriter) -> Any:
    kind = next(KIND_FORMATS[each] for each in type(calibration).__mro__ if each in KIND_FORMATS)
    fingerprints = calibration.fingerprints
    return store_as(
        kind.schema,
        calibration,
        arrays,
        **kind.to_stored(calibration, arrays),
        record=parts.record_to_stored(calibration.record),
        fingerprints=parts.fingerprints_to_stored(fingerprints, arrays) if fingerprints else None,
        probe=_probe(calibration).tolist(),
    )


def _target_from_stored(stored: Any, arrays: ArrayReader) -> Any:
    """Make the calibration, once its shapes agree and it gives the prediction that it recorded."""
    kind = next(kind for kind, form in KIND_FORMATS.items() if form.schema is type(stored))
    axis = parts.axis_from_stored(stored.wavelengths, arrays)
    chains = chains_from_stored(stored.chains, axis, arrays)
    calibration = copy_as(
        kind,
        stored,
        **KIND_FORMATS[kind].from_stored(stored, axis, chains, arrays),
        wavelengths=axis,
        mean_spectrum=arrays.shaped(stored.mean_spectrum, len(axis)),
        record=parts.record_from_stored(stored.record),
        fingerprints=parts.fingerprints_from_stored(stored.fingerprints, arrays) if stored.fingerprints else None,
    )
    probe = _probe(calibration)
    size = np.ptp(stored.target_range) if probe.ndim == 0 else 1 + np.abs(stored.probe)
    is_as_recorded = (
        probe.shape == np.shape(stored.probe) and (np.abs(probe - stored.probe) <= PROBE_TOLERANCE * size).all()
    )
    require(is_as_recorded, "it no longer gives the prediction that it recorded")
    return calibration


@one_blas_thread()
def _probe(calibration: TargetCalibration) -> Floats:
    """Predict the mean spectrum. A file records the result, so that a library that computes otherwise is noticed."""
    with np.errstate(all="ignore"):
        return calibration.numbers_for(calibration.mean_spectrum[None])[0]


def _number_to_stored(calibration: Calibration, arrays: ArrayWriter) -> Fields:
    predictor, transfer = calibration.predictor, calibration.transfer
    if not predictor.members:
        raise DataError(
            f"{calibration.record.method} is not one of FDA Core's methods, and a saved file holds no code, so it "
            "cannot be saved. Calibrate with a named method, such as 'plsr'."
        )
    chains = parts.chains_in(predictor.members, calibration.domain)
    return {
        "chains": chains_to_stored(chains, arrays),
        "members": members_to_stored(predictor, chains, arrays),
        "scale": scale_to_stored(predictor.scale),
        "domain": parts.domain_to_stored(calibration.domain, chains, arrays),
        "intervals": parts.intervals_to_stored(calibration.intervals, arrays),
        "correction": parts.correction_to_stored(calibration.correction, chains, arrays),
        "transfer": parts.transfer_to_stored(transfer, chains, arrays) if transfer else None,
    }


def _number_from_stored(
    stored: schema.Calibration, axis: Floats, chains: Sequence[Chain], arrays: ArrayReader
) -> Fields:
    low, high = stored.target_range
    require(low < high, "its target range is empty")
    domain = parts.domain_from_stored(stored.domain, chains, arrays)
    transfer = stored.transfer
    return {
        "limits": checked_limits(stored.limits),
        "predictor": members_from_stored(stored.members, stored.scale, chains, arrays),
        "domain": domain,
        "intervals": parts.intervals_from_stored(stored.intervals, arrays),
        "correction": parts.correction_from_stored(stored.correction, chains, arrays),
        "transfer": parts.transfer_from_stored(transfer, axis, domain, chains, arrays) if transfer else None,
    }


def _classes_to_stored(calibration: ClassCalibration, arrays: ArrayWriter) -> Fields:
    chains = parts.chains_in(calibration.predictor.members, *calibration.domains)
    return {
        "chains": chains_to_stored(chains, arrays),
        "members": members_to_stored(calibration.predictor, chains, arrays),
        "domains": tuple(parts.domain_to_stored(domain, chains, arrays) for domain in calibration.domains),
    }


def _classes_from_stored(stored: schema.Classes, axis: Floats, chains: Sequence[Chain], arrays: ArrayReader) -> Fields:
    require(len(stored.domains) == len(stored.probe) == len(stored.classes), "a class lacks its domain")
    return {
        "predictor": class_members_from_stored(stored.members, stored.classes, chains, arrays),
        "domains": tuple(parts.domain_from_stored(domain, chains, arrays) for domain in stored.domains),
    }


def _identity_to_stored(identity: Identity, arrays: ArrayWriter) -> Fields:
    chains = [identity.subspace.chain]
    return {
        "chains": chains_to_stored(chains, arrays),
        "subspace": parts.subspace_to_stored(identity.subspace, chains, arrays),
        "stretches": identity.subspace.stretches,
        "held_out": arrays.add(identity.held_out[np.lexsort(identity.held_out.T)]),  # the samples' order is not told
    }


def _identity_from_stored(
    stored: schema.Identity, axis: Floats, chains: Sequence[Chain], arrays: ArrayReader
) -> Fields:
    held_out = arrays.shaped(stored.held_out, None, 2)
    require(len(held_out) >= stored.samples and (held_out > 0).all(), "its held-out distances are incomplete")
    subspace = parts.subspace_from_stored(stored.subspace, chains, arrays)
    require(stored.stretches <= min(len(subspace.mean), STRETCHES), "it has too many stretches")
    return {"subspace": replace(subspace, stretches=stored.stretches), "held_out": held_out}


KIND_FORMATS: dict[type[TargetCalibration], KindFormat] = {
    Calibration: KindFormat(schema.Calibration, _number_to_stored, _number_from_stored),
    ClassCalibration: KindFormat(schema.Classes, _classes_to_stored, _classes_from_stored),
    Identity: KindFormat(schema.Identity, _identity_to_stored, _identity_from_stored),
}
