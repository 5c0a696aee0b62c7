"""The standards of a transfer: choosing them, and bringing their scans onto the model's axis."""

from dataclasses import dataclass

import numpy as np

from fda_core._base.arrays import Floats, Ints, Mask
from fda_core._base.checks import require_count
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError, PointError
from fda_core.calibration.alignment import Alignment, conversion_to
from fda_core.calibration.domain import RESIDUAL, Subspace
from fda_core.calibration.model import Model
from fda_core.calibration.record import Record
from fda_core.calibration.transfer import Resampling
from fda_core.calibration.transfer_ways import held_out_positions, lie_at
from fda_core.comparison.splits import spread_out
from fda_core.notes import Note
from fda_core.notes import transfer as notes
from fda_core.routine.transfer.pairs import (
    FEWEST_STANDARDS,
    Standards,
    failed_scans,
    pair_by_id,
    require_same_samples,
    require_true_pairs,
)
from fda_core.samples.grouping import group_new_spectra, replicate_column
from fda_core.samples.groups import group_means
from fda_core.spectra import Spectra
from fda_core.spectra.quantity import Quantity
from fda_core.spectra.spectra import require_spectra

MOST_STANDARDS = 100
MOST = 0.5
MOST_CANDIDATES = 1000  # all their pairs are compared


@one_blas_thread()
def choose_standards(model: Model, spectra: Spectra, count: int, groups: str | None) -> Ints:
    """Give the positions of the ordinary samples that differ most. `groups` marks the scans of one sample."""
    count = require_count("The number of standards", count, FEWEST_STANDARDS, MOST_STANDARDS)
    predicted, _, _, reasons, _ = model.estimate(spectra, skip_unusable=True)
    ordinary = np.flatnonzero([not own for own in reasons])
    samples = group_new_spectra(spectra, groups).ids
    rows = ordinary[np.unique(samples[ordinary], return_index=True)[1]]  # one scan of each sample
    if len(rows) < count:
        raise DataError(
            f"{count} standards were asked for, but these {len(spectra):,} spectra hold {len(rows):,} different "
            "samples that are like the calibration's own. Give spectra from the instrument that it serves."
        )
    subspace = model.domain.treated.subspaces[0]
    scores = subspace.scores(subspace.chain.apply(model.input.aligned(spectra[rows])))
    spaces = [scores, predicted[rows, None]]
    candidates = _candidates(spaces)
    return rows[candidates[spread_out([space[candidates] for space in spaces], count)]]


def _candidates(spaces: list[Floats]) -> Ints:
    """All rows, or of very many, an even share and those that lie furthest out in each space."""
    count = len(spaces[0])
    if count <= MOST_CANDIDATES:
        return np.arange(count)
    each = MOST_CANDIDATES // (len(spaces) + 1)
    outermost = [np.argsort(np.linalg.norm(space - space.mean(axis=0), axis=1))[-each:] for space in spaces]
    return np.unique(np.concatenate([*outermost, np.linspace(0, count - 1, each).astype(int)]))


@dataclass(frozen=True)
class Prepared:
    """The `standards`, and what `Transfer` keeps about the new instrument."""

    standards: Standards
    failed: Mask  # of the paired scans; these are not among the standards
    wavelengths: Floats
    unit: str | None
    quantity: Quantity | None
    on_own_axis: Floats  # the standards' new spectra, before any resampling
    resampling: Resampling | None
    notes: tuple[Note, ...]


def _on_source(model: Model, source: Spectra, partners: list[list[int]]) -> Floats:
    """The mean of each set of partners, as the model sees it."""
    rows = sorted({row for found in partners for row in found})
    try:
        aligned = model.input.alignment(source).apply(source.values[rows])
        model.predictor.predict(aligned)  # meets any value that a step refuses
    except DataError as error:
        if isinstance(error, PointError):
            error = error.naming(source.samples.index[rows[error.row]])
        error.add_place("On the source instrument")
        raise error from None
    return np.array([aligned[np.searchsorted(rows, found)].mean(axis=0) for found in partners])


def _on_new(model: Model, to: Spectra, quantity: Quantity | None) -> tuple[Floats, Floats, Resampling | None]:
    """The new instrument's spectra in the calibration's quantity: on their own axis, and on the model's."""
    first = model.input
    if readings := first.as_readings(to, quantity):
        return readings.conversion.apply(to.values, to.wavelengths), readings.apply(to.values), None
    resampling = Resampling.between(to.wavelengths, to.unit, first.wavelengths, first.unit, first.needed)
    used = resampling.used
    expected = np.interp(resampling.given[used], first.wavelengths, first.mean_spectrum)
    conversion = conversion_to(quantity, to, to.wavelengths[used], expected)
    own = Alignment(to, to.wavelengths, to.unit, used, conversion).apply(to.values)
    return own, resampling.apply(own), resampling


def _are_swapped(standards: Standards, samples: Subspace) -> bool:
    """Whether the calibration set plainly lies with the new instrument's spectra, and not with the source's."""
    try:
        old, new = samples.chain.apply(standards.old), samples.chain.apply(standards.new)
    except PointError:
        return False
    return lie_at(*held_out_positions(new, old, standards.group_ids, samples))


def _judge_source(model: Model, standards: Standards) -> list[Note]:
    """The source's spectra should be like those that the calibration serves now."""
    region = model.domain_in_use.treated
    earlier = model.input.transfer
    if earlier and earlier.from_first_instrument(standards.old).mean() > MOST:
        raise DataError(
            "This calibration was moved once, and the source's spectra look like those of its first instrument. Give "
            "spectra of the instrument that it serves now, or start from the calibration as it was fitted."
        )
    if not earlier and _are_swapped(standards, region.subspaces[0]):
        if model.correction and model.correction.moved:
            raise DataError(
                "This calibration was corrected for spectra like the new instrument's, and no longer serves the "
                "source. Move the calibration without its correction."
            )
        raise DataError(
            "The two sets of standards seem to be swapped: the new instrument's spectra are like the calibration's, "
            "and the source's are not. Give as the source the instrument that the calibration was made on."
        )
    are_unexplained = region.measure(standards.old)[0][:, RESIDUAL] > region.limits[RESIDUAL]
    return [notes.standards_unlike_samples()] if are_unexplained.mean() > MOST else []


def prepare_standards(
    model: Model, record: Record, target: str, source: Spectra, to: Spectra, failed: Mask | None = None
) -> Prepared:
    """Pair the two instruments' scans, bring them onto the model's axis, and refuse pairs that cannot be right.

    The `failed` pairs are left out. By default, they are found here.
    """
    require_spectra(source)
    require_spectra(to)
    pairing = pair_by_id(source, to, replicate_column(source, record.groups, target, averaged=record.averaged))
    to = to[pairing.rows]
    old = _on_source(model, source, pairing.partners)
    quantity = (model.input.transfer or model.input).quantity or source.quantity
    chain = model.domain.treated.subspaces[0].chain
    try:
        own, new, resampling = _on_new(model, to, quantity)
        standards = Standards(old, new, pairing.group_ids, to.samples.index.astype(str))
        found = [*pairing.notes, *_judge_source(model, standards)]
        standards.treated(chain)  # meets any value that a step refuses
    except PointError as error:
        named = error.naming(to.samples.index[error.row])
        named.add_place("On the new instrument")
        raise named from None
    require_true_pairs(standards, chain, model.predictor)
    if failed is None:
        failed = failed_scans(standards, chain)
    if failed.any():
        found.append(notes.standards_set_aside(standards.ids[failed].tolist()))
        if len(np.unique(standards.group_ids[~failed])) < FEWEST_STANDARDS:
            raise DataError(f"{found[-1]} Too few others are left.")
        standards = standards.only(~failed)
    require_same_samples(standards, chain, model.predictor)
    if resampling and not resampling.covered.all():
        found.append(notes.range_made_up(float(1 - resampling.covered.mean())))
    own = own[~failed]
    if record.averaged:
        own, standards = group_means(own, standards.group_ids), standards.averaged()
    return Prepared(standards, failed, to.wavelengths, to.unit, quantity or to.quantity, own, resampling, tuple(found))
