"""Fitting a slope and bias correction to new reference values, and moving the domain with it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fda_core._base.arrays import Band, Floats, Ints
from fda_core._base.compute import one_blas_thread
from fda_core._base.display import Display
from fda_core._base.errors import DataError
from fda_core._base.scaling import rms
from fda_core.calibration.advice import BIAS, SLOPE
from fda_core.calibration.correction import FEWEST_FOR_BIAS, Correction, MovedDomain, in_unit
from fda_core.calibration.fingerprints import Fingerprints
from fda_core.calibration.intervals import difficulty
from fda_core.calibration.model import Model
from fda_core.calibration.validation import Estimate
from fda_core.models.smoother import held_out_residuals
from fda_core.notes.calibration import correction_set_aside
from fda_core.notes.phrases import quoted
from fda_core.notes.validation import ONE_CHECK_SAMPLE
from fda_core.routine.moved_domain import move_domain
from fda_core.routine.order import FEWEST_BASELINE, group_checked, known_turns
from fda_core.routine.remedy import FEWEST_FOR_SLOPE, find_need, need_as_filed, show_a_slope
from fda_core.routine.validation_statistics import Pairs
from fda_core.samples.columns import target_values
from fda_core.samples.grouping import with_order_kept
from fda_core.samples.groups import group_means, renumbered, replicate_labels
from fda_core.spectra import Spectra

FAR_OFF = 2.0  # times the expected error; even a few samples hardly ever reach it by chance
MANY_FLAGGED = 0.25  # the domain flags far fewer spectra of an instrument that has not changed
MOST_FLAGGED = 0.75  # with this many flagged, the spectra alone prove a change


@one_blas_thread()
def fit_correction(
    model: Model,
    spectra: Spectra,
    target: str,
    groups: str | None,
    *,
    target_range: Band,
    display: Display,
    expected: Estimate | None,
    slope: bool,
    skip_unusable: bool,
    even_if_not_needed: bool,
) -> Correction:
    """Fit a line from the model's uncorrected predictions to the column `target`. Without `slope`, only the bias."""
    predictions = model.estimate(spectra, skip_unusable).uncorrected
    reference = target_values(spectra, target)
    known = ~np.isnan(predictions - reference)
    if not known.any():
        raise DataError("No spectrum has both a prediction and a reference value. Add some that do.")
    X = model.input.alignment(spectra).apply(spectra.values[known])
    spectra = with_order_kept(spectra, [target], groups)
    spectra, predictions, reference = spectra[known], predictions[known], reference[known]
    names = spectra.samples.index.astype(str)
    group_ids = group_checked(spectra, target, reference, groups).ids
    domain, scale, transfer = model.domain, model.predictor.scale, model.input.transfer
    promised = expected.value if expected else None

    _require_enough(len(np.unique(group_ids)), slope, len(spectra))
    pairs = Pairs(predictions, reference, replicate_labels(reference, group_ids))
    turns = None
    with suppress(DataError):  # a correction can do without dates that are unclear
        turns = known_turns(spectra)
    need = find_need(pairs, expected, target_range, turns)
    if not need.is_current.all() and len(np.unique(group_ids[need.rows])) < FEWEST_FOR_BIAS:
        need = find_need(pairs, expected, target_range, turns=None)
    order_matters = turns is None and need_as_filed(pairs, expected, target_range, need) is not None
    set_aside = tuple(dict.fromkeys(names[need.is_gross]))
    before_change = int((~need.is_current).sum())
    slope = slope and not before_change
    X, predictions, reference, names = (each[need.rows] for each in (X, predictions, reference, names))
    group_ids = renumbered(group_ids[need.rows])
    _require_enough(int(group_ids.max()) + 1, slope, len(X), set_aside)
    move = move_domain(domain, X, group_ids)
    spectra_differ = move.is_clearly_apart or move.flagged_share > MANY_FLAGGED
    is_other_instrument = move.is_clearly_apart and move.flagged_share > MOST_FLAGGED
    slope = slope and show_a_slope(predictions, reference, target_range)
    correction, errors = _fit_line(predictions, reference, group_ids, slope)
    # The line needs the values below zero too, but its errors are those of what `predict` gives.
    before, after = (rms(reference - scale.bounded(each)) for each in (predictions, reference - errors))
    is_needed = need.remedy == BIAS or (need.remedy == SLOPE and (slope or after < before))
    correction = replace(
        correction, rmse_before=before, rmse_after=after, is_needed=is_needed, before_change=before_change
    )
    is_far_off = promised is not None and correction.rmse_before > FAR_OFF * promised
    moved = None
    if correction.is_needed or even_if_not_needed:
        if spectra_differ:
            moved = MovedDomain(move.domain, refuses_original=move.is_clearly_apart and correction.is_needed)
    elif is_far_off and not is_other_instrument:
        worst = names[np.abs(reference - predictions).argmax()]
        raise DataError(
            f"RMSEP is {in_unit(correction.rmse_before, display)} on these samples, against "
            f"{in_unit(promised or 0, display)} expected, and no line lowers it clearly. Check their reference values, "
            f"beginning with {quoted([worst])}, or calibrate again with them."
        )
    else:
        correction = replace(correction, slope=1.0, offset=0.0, slope_leverage=0.0)
        errors = reference - predictions
        if is_other_instrument:
            moved = MovedDomain(move.domain, refuses_original=False)
    distances = move.distances if moved else domain.treated.measure(X)[0]
    scatter = float(np.sqrt(group_means(np.square(errors / difficulty(distances)), group_ids).mean()))
    correction = replace(correction, scatter=scatter, moved=moved, set_aside=set_aside, display=display)
    correction = replace(
        correction, earlier_moves=len(transfer.history) if transfer else 0, order_matters=order_matters
    )
    if correction.refusal:
        return correction
    return replace(correction, fingerprints=Fingerprints.of(X, domain.needed_points))


def _fit_line(predictions: Floats, reference: Floats, group_ids: Ints, slope: bool) -> tuple[Correction, Floats]:
    """The least-squares line, and each spectrum's error under the line of the other samples."""
    center = float(predictions.mean())
    centred = predictions - center
    if slope:
        fitted_slope = _fit_slope(centred, reference)
        spread = np.square(group_means(centred, group_ids)).sum()
        slope_leverage = float(1 / spread) if spread else 0.0
        directions = centred[:, None] / np.linalg.norm(centred)
    else:
        fitted_slope = 1.0
        slope_leverage = 0.0
        directions = np.empty((len(predictions), 0))
    offset = float(reference.mean() - fitted_slope * center)
    errors = reference - predictions
    no_shrinkage = np.ones((1, directions.shape[1]))
    held_out = held_out_residuals(directions, no_shrinkage, errors, group_ids)[0]
    line = Correction(
        slope=fitted_slope,
        offset=offset,
        samples=int(group_ids.max()) + 1,
        center=center,
        slope_leverage=slope_leverage,
        rmse_before=rms(errors),
        rmse_after=rms(held_out),
        is_needed=False,
        scatter=None,
    )
    return line, held_out


def _require_enough(samples: int, slope: bool, spectra: int, set_aside: Sequence[str] = ()) -> None:
    why = f"{correction_set_aside(set_aside)} " if set_aside else ""
    if samples < FEWEST_FOR_BIAS and spectra > FEWEST_BASELINE * samples:
        raise DataError(
            f"A correction needs at least {FEWEST_FOR_BIAS} different samples, and there are {samples}. "
            f"{ONE_CHECK_SAMPLE}"
        )
    if slope and samples < FEWEST_FOR_SLOPE:
        raise DataError(
            f"{why}A slope and bias correction needs at least {FEWEST_FOR_SLOPE} different samples with reference "
            f"values, and there are {samples}. Add samples, or correct the bias alone."
        )
    if samples < FEWEST_FOR_BIAS:
        raise DataError(
            f"{why}A bias correction needs at least {FEWEST_FOR_BIAS} different samples with reference values, and "
            f"there are {samples}. Add samples."
        )


def _fit_slope(centred: Floats, reference: Floats) -> float:
    covariation = centred @ (reference - reference.mean())
    if covariation <= 0:
        raise DataError(
            "The reference values do not rise with the predictions, so no slope can mend them. Check that they "
            "belong to these spectra, add samples over a wider range, or correct the bias alone."
        )
    return float(covariation / (centred @ centred))
