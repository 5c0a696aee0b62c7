"""Fitting a transfer: each way is judged by leaving standards out, and the better ones are blended."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar

import numpy as np
import pandas as pd

from fda_core._base.arrays import Floats, Ints
from fda_core._base.compute import one_blas_thread
from fda_core._base.errors import DataError, PointError
from fda_core._base.progress import steps
from fda_core._base.scaling import rms
from fda_core.calibration.blurring import Blur
from fda_core.calibration.domain import DISTANCES, GROSS_DEVIATIONS, LIMIT_DEVIATIONS, Domain, Region
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.calibration.number import Calibration
from fda_core.calibration.transfer import Move, Transfer
from fda_core.calibration.transfer_ways import OFFSET, WAYS, Line, Ways, held_out_positions, lie_at
from fda_core.notes import transfer as notes
from fda_core.routine.transfer.pairs import Standards
from fda_core.routine.transfer.standards import Prepared, prepare_standards
from fda_core.spectra import Spectra
from fda_core.spectra.distances import limits_of

Moved = TypeVar("Moved", bound=Calibration)
Predict = Callable[[Floats], Floats]
ENOUGH_STANDARDS = 8  # fewer may agree by luck
MOST_FOLDS = 20  # with more standards, several are left out at a time
SHARPNESS = 4  # weights fall with this power of the squared error: a way with 10% more error gets under half
SMALLEST_WEIGHT = 0.01
SMALLEST_SHARE = 0.01  # of the mean distance that a transfer adds
USELESS = 0.25  # of the calibrated range, which is about the standard deviation of the target


@dataclass(frozen=True)
class HeldOut:
    """The standards' new spectra (n, m), each moved by ways that were fitted without its sample."""

    fold: Ints
    moved: dict[str, Floats]


def _hold_out(standards: Standards, blur: Blur, domain: Domain) -> HeldOut:
    fold = standards.group_ids % MOST_FOLDS
    moved = {way: np.empty_like(standards.new) for way in WAYS}
    for number in steps(range(fold.max() + 1)):
        rows = fold == number
        ways = Ways.fitted(standards.old[~rows], standards.new[~rows], domain.treated.subspaces[0], blur.only(~rows))
        for way in WAYS:
            moved[way][rows] = ways.apply(standards.new[rows], {way: 1.0})
    return HeldOut(fold, moved)


def _predicted_or_nan(predict: Predict, X: Floats) -> Floats:
    """Spectra that were moved badly, or not at all, may hold values that a step refuses."""
    try:
        with np.errstate(all="ignore"):
            return predict(X)
    except PointError:
        return np.full(len(X), np.nan)


def blend_weights(errors: Mapping[str, float]) -> dict[str, float]:
    """Weights that add up to 1, from each way's RMS error. Ten errors are too few to crown a single winner."""
    sizes = np.nan_to_num(np.array(list(errors.values())), nan=np.inf)
    if not 0 < sizes.min() < np.inf:
        best = list(errors)[sizes.argmin()]
        return {way: float(way == best) for way in errors}
    weights = (sizes.min() / sizes) ** (2 * SHARPNESS)
    weights[weights < SMALLEST_WEIGHT * weights.sum()] = 0
    return dict(zip(errors, (weights / weights.sum()).tolist(), strict=True))


def _blended(held_out: HeldOut, misses: Mapping[str, Floats]) -> Floats:
    """Each standard under the weights that the others' errors give, so that it had no say in its own blend."""
    blended = np.zeros_like(held_out.moved[OFFSET])
    for number in np.unique(held_out.fold):
        rows = held_out.fold == number
        for way, weight in blend_weights({way: rms(miss[~rows]) for way, miss in misses.items()}).items():
            blended[rows] += weight * held_out.moved[way][rows]
    return blended


def _added_distances(region: Region, old: Floats, moved: Floats) -> Floats:
    """(n, 3): how far what the transfer leaves over would take a spectrum from the very centre of the region."""
    added = np.zeros((len(old), DISTANCES))
    for subspace in region.subspaces:
        left_over = subspace.chain.apply(moved) - subspace.chain.apply(old)
        at_center = subspace.measure(subspace.mean[None])[0]  # not quite zero
        added += subspace.weight * (subspace.measure(subspace.mean + left_over)[0] - at_center)
    # Limits are set on a log scale, where a value near zero would count as a huge spread.
    return np.maximum(added, SMALLEST_SHARE * np.abs(added).mean(axis=0) + np.finfo(float).tiny)


def _widened(domain: Domain, old: Floats, moved: Floats) -> Domain:
    def widen(region: Region, deviations: float) -> Region:
        added = limits_of(_added_distances(region, old, moved), deviations)
        return replace(region, limits=np.square(np.sqrt(region.limits) + np.sqrt(added)))  # distances are squares

    measured = widen(domain.measured, GROSS_DEVIATIONS) if domain.measured else None
    return Domain(widen(domain.treated, LIMIT_DEVIATIONS), measured)


def _line_to_first(
    standards: Standards, blur: Blur, moved: Floats, ways: Ways, weights: Mapping[str, float], domain: Domain
) -> Line | None:
    """Fit the line from the new instrument's spectra to the first one's, both moved. None if it cannot part them."""
    samples = domain.treated.subspaces[0]
    try:
        wrongly_moved = samples.chain.apply(ways.apply(standards.old, weights))
    except PointError:  # such spectra are refused anyway
        return None
    rightly_moved = samples.chain.apply(moved)
    if lie_at(*held_out_positions(rightly_moved, wrongly_moved, standards.group_ids % MOST_FOLDS, samples)):
        return Line.between(rightly_moved, wrongly_moved, samples, blur)
    return None


def _require_useful(calibration: Calibration, error: float) -> None:
    low, high = calibration.target_range
    if not error < high - low:
        raise DataError(
            f"No transfer was found for {calibration.target!r}: the instruments' predictions would still differ by "
            f"{error:.3g}, where the whole calibrated range is {low:g} to {high:g}. Check that both files hold the "
            "same samples and the same quantity, or calibrate on the new instrument."
        )


def _fit(calibration: Calibration, prepared: Prepared, names: tuple[str, str]) -> tuple[Transfer, Floats]:
    """The transfer, and the standards as it moves them when they are held out."""
    standards, model = prepared.standards, calibration.model
    domain = model.domain_in_use

    def predict(X: Floats) -> Floats:
        return model.predictor.scale.bounded(model.corrected(model.predictor.unbounded(X)))

    on_source = predict(standards.old)
    blur = Blur.of(standards.old[:, domain.needed_points], standards.group_ids)
    held_out = _hold_out(standards, blur, domain)
    misses = {way: _predicted_or_nan(predict, moved) - on_source for way, moved in held_out.moved.items()}
    errors = {way: rms(miss) for way, miss in misses.items()}
    moved = _blended(held_out, misses)
    after = _predicted_or_nan(predict, moved)
    error = rms(after - on_source)
    _require_useful(calibration, error)

    ways = Ways.fitted(standards.old, standards.new, domain.treated.subspaces[0], blur)
    weights = blend_weights(errors)
    predictions = {"source": on_source, "before": _predicted_or_nan(predict, standards.new), "after": after}
    earlier = model.input.transfer.history if model.input.transfer else ()
    step = Move(*names, standards.count, error, datetime.now(UTC).isoformat(timespec="seconds"))
    added = np.median(_added_distances(domain.treated, standards.old, moved), axis=0)
    found = list(prepared.notes)
    if standards.count < ENOUGH_STANDARDS:
        found.append(notes.few_standards(standards.count))
    if error > USELESS * np.ptp(calibration.target_range):
        found.append(notes.transfer_is_useless(calibration.target, error))
    elif (own := calibration.record.error_to_expect) and error > own:
        found.append(notes.transfer_is_costly(calibration.target, own, float(np.hypot(error, own))))
    transfer = Transfer(
        wavelengths=prepared.wavelengths,
        unit=prepared.unit,
        quantity=prepared.quantity,
        mean_spectrum=blur.mean(prepared.on_own_axis),
        resampling=prepared.resampling,
        fitted=ways,
        errors=errors,
        weights=weights,
        standards=pd.DataFrame(predictions, standards.ids.rename("sample")),
        error_before=rms(predictions["before"] - on_source),
        holds_standards=False,
        added_distances=added + (model.input.transfer.added_distances if model.input.transfer else 0),
        to_first=_line_to_first(standards, blur, moved, ways, weights, domain),
        fingerprints=Fingerprints.of(ways.apply(standards.new, weights), domain.needed_points),
        history=(*earlier, step),
        notes=tuple(found),
    )
    return transfer, moved


def _moved(calibration: Moved, prepared: Prepared, names: tuple[str, str]) -> Moved:
    """Give the calibration a transfer, and widen its domain by what that leaves over."""
    transfer, moved = _fit(calibration, prepared, names)
    old = prepared.standards.old
    correction = calibration.correction
    if correction and correction.moved:
        around_new = replace(correction.moved, domain=_widened(correction.moved.domain, old, moved))
        correction = replace(correction, moved=around_new)
    return replace(
        calibration, transfer=transfer, correction=correction, domain=_widened(calibration.domain, old, moved)
    )


@one_blas_thread()
def moved_calibrations(
    calibrations: Sequence[Moved], source: Spectra, to: Spectra, names: tuple[str, str]
) -> list[Moved]:
    """Move each target with the same standards, since means with and without a standard would tell of it."""
    prepared = [prepare_standards(each.model, each.record, each.target, source, to) for each in calibrations]
    failed = np.logical_or.reduce([each.failed for each in prepared])
    moved = []
    for position in steps(range(len(calibrations))):
        each, own = calibrations[position], prepared[position]
        if not np.array_equal(own.failed, failed):
            own = prepare_standards(each.model, each.record, each.target, source, to, failed)
        moved.append(_moved(each, own, names))
    return moved
