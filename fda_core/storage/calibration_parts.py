"""The parts of a calibration to and from their schemas, with the shape of every array checked."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats
from fda_core.calibration.correction import FEWEST_FOR_BIAS, Correction, MovedDomain
from fda_core.calibration.domain import DISTANCES, Domain, Region, Subspace
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.calibration.intervals import Growth, Intervals
from fda_core.calibration.record import BatchesTried, ComponentErrors, Record
from fda_core.calibration.transfer import Move, Resampling, Transfer
from fda_core.calibration.transfer_ways import Line, Ways
from fda_core.io import MAX_COLUMNS
from fda_core.models.predictor import Member
from fda_core.preprocessing import Chain
from fda_core.storage.plain import copy_as, notes_from_stored, notes_to_stored, store_as
from fda_core.storage.predictors import chain_at
from fda_core.storage.schemas import calibration_v3 as schema
from fda_core.storage.schemas.arrays import ArrayReader, ArrayWriter
from fda_core.storage.schemas.parts import number_from_stored, number_to_stored
from fda_core.storage.schemas.schema import ArrayRef, require

MAX_FINGERPRINTS = 5_000_000  # far more spectra than can be fitted; it bounds the memory
PREDICTIONS = ["source", "before", "after"]


def axis_from_stored(reference: ArrayRef, arrays: ArrayReader) -> Floats:
    axis = arrays.floats(reference, ndim=1)
    require(0 < len(axis) <= MAX_COLUMNS, "its axis has no usable shape")
    require((np.diff(axis) > 0).all(), "its axis does not ascend")
    return axis


def chains_in(members: Iterable[Member], *domains: Domain) -> list[Chain]:
    """Each chain that the members or the domains use, once."""
    chains = [member.chain for member in members]
    chains += [subspace.chain for domain in domains for region in domain.regions for subspace in region.subspaces]
    return list(dict.fromkeys(chains))


def record_to_stored(record: Record) -> schema.Record:
    components = copy_as(schema.Components, record.components) if record.components else None
    batches = record.batches and copy_as(schema.Batches, record.batches)
    return copy_as(schema.Record, record, components=components, batches=batches, notes=notes_to_stored(record.notes))


def record_from_stored(stored: schema.Record) -> Record:
    components = copy_as(ComponentErrors, stored.components) if stored.components else None
    require(not components or components.used <= len(components.errors), "it uses more components than it tried")
    batches = stored.batches and copy_as(BatchesTried, stored.batches)
    return copy_as(Record, stored, components=components, batches=batches, notes=notes_from_stored(stored.notes))


def domain_to_stored(domain: Domain, chains: Sequence[Chain], arrays: ArrayWriter) -> schema.Domain:
    measured = None if domain.measured is None else _region_to_stored(domain.measured, chains, arrays)
    return schema.Domain(treated=_region_to_stored(domain.treated, chains, arrays), measured=measured)


def domain_from_stored(stored: schema.Domain, chains: Sequence[Chain], arrays: ArrayReader) -> Domain:
    measured = None if stored.measured is None else _region(stored.measured, chains, arrays)
    return Domain(treated=_region(stored.treated, chains, arrays), measured=measured)


def _region_to_stored(region: Region, chains: Sequence[Chain], arrays: ArrayWriter) -> schema.Region:
    subspaces = tuple(subspace_to_stored(subspace, chains, arrays) for subspace in region.subspaces)
    return schema.Region(subspaces=subspaces, limits=arrays.add(region.limits))


def subspace_to_stored(subspace: Subspace, chains: Sequence[Chain], arrays: ArrayWriter) -> schema.Subspace:
    return store_as(schema.Subspace, subspace, arrays, chain=chains.index(subspace.chain))


def _region(stored: schema.Region, chains: Sequence[Chain], arrays: ArrayReader) -> Region:
    limits = arrays.shaped(stored.limits, DISTANCES)
    require(stored.subspaces and (limits > 0).all(), "its domain has no limits")
    return Region(
        subspaces=tuple(subspace_from_stored(each, chains, arrays) for each in stored.subspaces), limits=limits
    )


def subspace_from_stored(stored: schema.Subspace, chains: Sequence[Chain], arrays: ArrayReader) -> Subspace:
    chain = chain_at(stored.chain, chains)
    points = len(chain.wavelengths_)
    loadings = arrays.shaped(stored.loadings, None, points)
    subspace = Subspace(
        chain=chain,
        weight=stored.weight,
        mean=arrays.shaped(stored.mean, points),
        loadings=loadings,
        score_variances=arrays.shaped(stored.score_variances, len(loadings)),
        residual_variances=arrays.shaped(stored.residual_variances, points),
        typical=arrays.shaped(stored.typical, DISTANCES),
    )
    divisors = np.concatenate([subspace.score_variances, subspace.residual_variances, subspace.typical])
    require((divisors > 0).all() and subspace.weight >= 0, "its domain has a variance that is not positive")
    return subspace


def fingerprints_to_stored(fingerprints: Fingerprints, arrays: ArrayWriter) -> schema.Fingerprints:
    codes = np.array(sorted(fingerprints.codes), dtype=np.int64)  # sorted, so the order of the spectra is not told
    return schema.Fingerprints(resolution=fingerprints.resolution, codes=arrays.add(codes))


def fingerprints_from_stored(stored: schema.Fingerprints, arrays: ArrayReader) -> Fingerprints:
    codes = arrays.ints(stored.codes, ndim=1)
    require(len(codes) <= MAX_FINGERPRINTS, f"it has more than {MAX_FINGERPRINTS:,} fingerprints")
    return Fingerprints(resolution=stored.resolution, codes=frozenset(codes.tolist()))


def transfer_to_stored(transfer: Transfer, chains: Sequence[Chain], arrays: ArrayWriter) -> schema.Transfer:
    ways = transfer.fitted
    line = transfer.to_first
    # With the means and covariances, a standard's predictions would tell where it lies.
    predictions = transfer.standards[PREDICTIONS] * (1 if transfer.holds_standards else np.nan)
    return store_as(
        schema.Transfer,
        transfer,
        arrays,
        **vars(ways) | {"chain": chains.index(ways.chain)},
        in_model_unit=transfer.resampling.given if transfer.resampling else None,
        ways=tuple(
            schema.Way(way, number_to_stored(transfer.errors[way]), weight)  # type: ignore[arg-type]
            for way, weight in transfer.weights.items()
        ),
        standards=tuple(schema.Standard(name, *map(number_to_stored, row)) for name, *row in predictions.itertuples()),
        error_before=number_to_stored(transfer.error_before),
        to_first=(arrays.add(line.origin), arrays.add(line.direction)) if line else None,
        fingerprints=fingerprints_to_stored(transfer.fingerprints, arrays),
        history=tuple(copy_as(schema.Move, move) for move in transfer.history),
        notes=notes_to_stored(transfer.notes),
    )


def transfer_from_stored(
    stored: schema.Transfer, axis: Floats, domain: Domain, chains: Sequence[Chain], arrays: ArrayReader
) -> Transfer:
    own_axis = arrays.floats(stored.wavelengths, ndim=1)
    require(0 < len(own_axis) <= MAX_COLUMNS and (np.diff(own_axis) > 0).all(), "its new axis does not ascend")
    resampling = None
    if stored.in_model_unit is not None:
        given = arrays.shaped(stored.in_model_unit, len(own_axis))
        require(len(np.unique(given)) == len(given), "its new axis repeats a point")
        resampling = Resampling(given, axis, domain.needed_points)
    chain = chain_at(stored.chain, chains)
    line = (
        Line(*(arrays.shaped(each, len(chain.wavelengths_)) for each in stored.to_first)) if stored.to_first else None
    )
    predictions = [[number_from_stored(getattr(each, name)) for name in PREDICTIONS] for each in stored.standards]
    return Transfer(
        wavelengths=own_axis,
        unit=stored.unit,
        quantity=stored.quantity,
        mean_spectrum=arrays.shaped(stored.mean_spectrum, len(own_axis)),
        resampling=resampling,
        fitted=_ways(stored, len(axis), chain, arrays),
        errors={way.name: number_from_stored(way.error) for way in stored.ways},
        weights={way.name: way.weight for way in stored.ways},
        standards=pd.DataFrame(
            predictions, pd.Index([each.id for each in stored.standards], name="sample"), PREDICTIONS
        ),
        error_before=number_from_stored(stored.error_before),
        holds_standards=stored.holds_standards,
        added_distances=arrays.shaped(stored.added_distances, DISTANCES),
        to_first=line,
        fingerprints=fingerprints_from_stored(stored.fingerprints, arrays),
        history=tuple(copy_as(Move, move) for move in stored.history),
        notes=notes_from_stored(stored.notes),
    )


def _ways(stored: schema.Transfer, points: int, chain: Chain, arrays: ArrayReader) -> Ways:
    shapes = arrays.shaped(stored.shapes, None, points)
    patterns = arrays.shaped(stored.noise_patterns, None, points)
    treated_points = len(chain.wavelengths_)
    return Ways(
        offset=arrays.shaped(stored.offset, points),
        center=arrays.shaped(stored.center, points),
        window_weights=arrays.shaped(stored.window_weights, points, schema.WINDOW),
        shapes=shapes,
        shape_effects=arrays.shaped(stored.shape_effects, len(shapes), points),
        chain=chain,
        noise_center=arrays.shaped(stored.noise_center, treated_points),
        noise_detectors=arrays.shaped(stored.noise_detectors, len(patterns), treated_points),
        noise_patterns=patterns,
    )


def intervals_to_stored(intervals: Intervals, arrays: ArrayWriter) -> schema.Intervals:
    growth = copy_as(schema.Growth, intervals.growth) if intervals.growth else None
    return store_as(schema.Intervals, intervals, arrays, growth=growth)


def intervals_from_stored(stored: schema.Intervals, arrays: ArrayReader) -> Intervals:
    scores = arrays.floats(stored.scores, ndim=1)
    levels = arrays.shaped(stored.levels, len(scores))
    require(len(scores), "its interval scores are incomplete")
    require((np.diff(scores, prepend=0) >= 0).all(), "its interval scores do not ascend")
    require((np.diff(levels, prepend=0, append=1) > 0).all(), "its interval levels do not ascend")
    growth = copy_as(Growth, stored.growth) if stored.growth else None
    return Intervals(scores=scores, levels=levels, samples=stored.samples, growth=growth)


def correction_to_stored(
    correction: Correction | None, chains: Sequence[Chain], arrays: ArrayWriter
) -> schema.Correction | None:
    if correction is None:
        return None
    moved = None
    if correction.moved:
        domain = domain_to_stored(correction.moved.domain, chains, arrays)
        moved = schema.MovedDomain(domain=domain, refuses_original=correction.moved.refuses_original)
    fingerprints = fingerprints_to_stored(correction.fingerprints, arrays) if correction.fingerprints else None
    return copy_as(schema.Correction, correction, moved=moved, fingerprints=fingerprints)


def correction_from_stored(
    stored: schema.Correction | None, chains: Sequence[Chain], arrays: ArrayReader
) -> Correction | None:
    if stored is None:
        return None
    require(stored.slope > 0 and stored.slope_leverage >= 0, "its slope and bias correction is impossible")
    require(stored.samples >= FEWEST_FOR_BIAS, "its slope and bias correction has too few samples")
    moved = None
    if stored.moved:
        moved = MovedDomain(domain_from_stored(stored.moved.domain, chains, arrays), stored.moved.refuses_original)
    fingerprints = fingerprints_from_stored(stored.fingerprints, arrays) if stored.fingerprints else None
    return copy_as(
        Correction, stored, moved=moved, fingerprints=fingerprints, before_change=0, order_matters=False, display=None
    )
