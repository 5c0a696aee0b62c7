"""The ways in which a calibration can give single spectra away, in words. None is open under default settings."""

from collections.abc import Iterable, Sequence

from fda_core.calibration.blurring import needs_exact_scaling
from fda_core.calibration.domain import Subspace
from fda_core.calibration.record import Record
from fda_core.models.predictor import Member
from fda_core.preprocessing import EPO, MSC, Chain

KEPT_SPECTRA = (
    "This model keeps the basis coefficients of spectra in the calibration set, so those spectra can be rebuilt from "
    "the file, in part or whole. Share it as you would the data, or fit it again without keeping the spectra."
)
FEW_SAMPLES = (
    "With so few samples for each component, the file can come close to a single spectrum. Share it as you would the "
    "data, or fit it again with the default number of components."
)
PLAIN_REFERENCE = (
    "It is from an earlier release, whose reference for MSC is the exact mean of the calibration set. A spectrum that "
    "lies far from the others can be rebuilt from that. Fit it again before you share it."
)
EXACT_SCALING = (
    "With autoscaling, this method needs the exact mean and spread at each wavelength. Two such models that differ by "
    "one sample give its spectrum away. Share the file as you would the data, or fit it again without autoscaling."
)
STANDARDS = (
    "Its transfer is from an earlier release, and the spectra of the standards can be rebuilt from the file, with "
    "their ids. Share it as you would those spectra, or transfer the calibration again."
)
REPEAT_SCAN = (
    "The directions that EPO removes all but rebuild one of the repeat scans, so a file would give that spectrum away. "
    "Look for a failed scan, scan more samples, or remove fewer directions."
)


def shows_repeat_scan(chains: Iterable[Chain]) -> bool:
    return any(isinstance(step, EPO) and step.removal_.shows_scan for chain in chains for step in chain.steps_)


def leaks_of(
    record: Record, subspaces: Sequence[Subspace], members: Sequence[Member] = (), *, keeps_centers: bool = False
) -> list[str]:
    """What a model gives away by its centres and `members`, and by the `subspaces` of its domain."""
    has_reference = any(isinstance(step, MSC) for each in subspaces for step in each.chain.steps_)
    found = {
        KEPT_SPECTRA: keeps_centers,
        FEW_SAMPLES: any(each.comes_near_one_of(record.training_groups) for each in subspaces),
        REPEAT_SCAN: shows_repeat_scan(each.chain for each in subspaces),
        EXACT_SCALING: any(map(needs_exact_scaling, members)),
        PLAIN_REFERENCE: has_reference and not record.is_blurred,
    }
    return [leak for leak, is_open in found.items() if is_open]


def between_targets(first: str, second: str) -> str:
    """What two targets give away whose components are those of nearly the same spectra, and are not blurred."""
    return (
        f"The models for {first!r} and {second!r} are from an earlier release, and their components are not of quite "
        "the same spectra. The difference can give away a spectrum that only one of them has. Share the file as you "
        "would the data, or fit it again."
    )
