"""Version 3 of the calibration file, as docs/reference/calibration-format.md describes it.

Saved files depend on every name. What is not defined here is as in version 2.
"""

from typing import Annotated, TypeAlias

from msgspec import Meta

from fda_core.spectra.quantity import Quantity
from fda_core.storage.schemas import calibration_v2 as v2
from fda_core.storage.schemas import parts
from fda_core.storage.schemas.parts import Number
from fda_core.storage.schemas.schema import ArrayRef, Count, PositiveCount, Schema

MOST_TARGETS = v2.MOST_TARGETS
WINDOW = v2.WINDOW

Components = v2.Components
Subspace = v2.Subspace
Region = v2.Region
Domain = v2.Domain
Growth = v2.Growth
Intervals = v2.Intervals
Fingerprints = v2.Fingerprints
MovedDomain = v2.MovedDomain
Correction = v2.Correction
Way = v2.Way
Standard = v2.Standard
Move = v2.Move

GivenName: TypeAlias = Annotated[str, Meta(max_length=80)]


class Despike(parts.Despike, frozen=True, tag="despike"):
    spare_counts: bool


class Autoscale(Schema, frozen=True, tag_field="name", tag="autoscale"):
    pass


class FittedAutoscale(Autoscale, frozen=True, tag="autoscale"):
    mean: ArrayRef
    scale: ArrayRef


class RepeatScans(Schema, frozen=True):
    wavelengths: ArrayRef
    unit: str | None
    quantity: Quantity | None
    labels: tuple[str, ...]
    by: str | None
    files: tuple[tuple[str, ...], ...]
    unpaired: tuple[str, ...]


class EPO(Schema, frozen=True, tag_field="name", tag="epo"):
    n_components: PositiveCount
    values: ArrayRef  # the repeat scans, or without `scans` the differences
    scans: RepeatScans | None


class FittedEPO(Schema, frozen=True, tag_field="name", tag="epo"):
    n_components: PositiveCount
    directions: ArrayRef
    share: float
    samples: Count
    samples_used: Count
    shows_scan: bool


_SettledStep: TypeAlias = (
    parts.Crop
    | parts.ExcludeBands
    | parts.FilterReadings
    | parts.SNV
    | parts.Detrend
    | parts.AsymmetricBaseline
    | Despike
    | parts.Normalise
)
Step: TypeAlias = _SettledStep | parts.Absorbance | parts.MSC | parts.EMSC | parts.SavitzkyGolay | EPO | Autoscale
FittedStep: TypeAlias = (
    _SettledStep
    | parts.FittedAbsorbance
    | parts.FittedMSC
    | parts.FittedEMSC
    | parts.FittedSavitzkyGolay
    | FittedEPO
    | FittedAutoscale
)
Chain: TypeAlias = Annotated[tuple[FittedStep, ...], Meta(max_length=parts.MAX_STEPS)]
Chains: TypeAlias = Annotated[tuple[Chain, ...], Meta(max_length=parts.MAX_CHAINS)]


class Batches(Schema, frozen=True):
    by: str
    noun: str
    count: Annotated[int, Meta(ge=2)]
    freedom: Annotated[float, Meta(ge=1)]


class Record(v2.Record, frozen=True):
    is_blurred: bool
    batches: Batches | None


class Transfer(v2.Transfer, frozen=True):
    error_before: Number
    holds_standards: bool


class Calibration(v2.Calibration, frozen=True, tag="number"):
    name: GivenName
    record: Record
    chains: Chains  # type: ignore[assignment]
    transfer: Transfer | None


class Classes(v2.Classes, frozen=True, tag="classes"):
    name: GivenName
    record: Record
    chains: Chains  # type: ignore[assignment]


class Identity(v2.Identity, frozen=True, tag="identity"):
    stretches: Count
    name: GivenName
    record: Record
    chains: Chains  # type: ignore[assignment]


Several: TypeAlias = Annotated[tuple[Calibration, ...], Meta(min_length=1, max_length=MOST_TARGETS)]
AnyCalibration: TypeAlias = Calibration | Several | Classes | Identity


class Document(Schema, frozen=True):
    calibration: AnyCalibration
