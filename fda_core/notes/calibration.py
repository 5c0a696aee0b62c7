"""Notes on a calibration's predictions and checks."""

from collections.abc import Sequence

from fda_core._base.wording import Wording
from fda_core.notes.note import note
from fda_core.notes.phrases import quoted, spectra_count
from fda_core.notes.validation import changed_in_file_order


@note
def interpolated(needed: str, given: str, furthest: float) -> str:
    return (
        "The axis differs from the calibration's, so the spectra were interpolated onto it: the calibration needs "
        f"{needed}, and the new spectra have {given}. No point is further than {furthest:.3g} from a measured one."
    )


@note
def too_few_for_level(level: float, needed: int, samples: int, highest_level: float) -> str:
    return (
        f"There are too few samples for {100 * level:.6g}% intervals, so they have no bounds: that level needs "
        f"{needed:,} independent samples or groups, and the calibration has {samples:,}. Choose a level of "
        f"at most {highest_level:.1%}, or calibrate on more."
    )


@note
def limit_far_outside(target: str, limit: float, calibrated: str) -> str:
    return (
        f"The limit of {limit:.12g} for {target!r} lies far outside the calibrated range ({calibrated}). "
        "Check its decimal mark and its unit."
    )


@note
def no_better_than_guessing(of_classes: bool, batch: str | None) -> str:
    guess, known = ("chance", "labels") if of_classes else ("guessing the average", "reference values")
    where, more = (f"In a new {batch}", "batches") if batch else ("In cross-validation", "samples")
    return (
        f"{where}, this calibration did not do clearly better than {guess}. Do not rely on its results. "
        f"Check that its {known} belong to its spectra, or calibrate on more {more}."
    )


@note
def privacy_is_costly(cv_rmse: float, compared_cv_rmse: float) -> Wording:
    choice = "For the lower error, in a file from which those spectra can be rebuilt, fit again with"
    return Wording(
        f"Keeping the calibration spectra out of the model raises RMSECV by {cv_rmse / compared_cv_rmse - 1:.1%}, "
        f"from {compared_cv_rmse:.4g} to {cv_rmse:.4g}.",
        python=f"{choice} keep_spectra=True.",
        command=f"{choice} --keep-spectra.",
        screen=f"{choice} “Keep the calibration spectra in the model”, under “What the file may hold”.",
    )


@note
def not_averaged() -> Wording:
    return Wording(
        "The calibration was fitted on means of replicates, and these spectra were not averaged here. Its intervals "
        "are too narrow for single scans.",
        python="To average them, predict calibration.averaged(spectra).",
        command="To average them, add --average.",
        screen="To average them, use “Average the replicates by”, which Predict has under “Settings”.",
    )


@note
def new_spectra_averaged(scans: int, means: int, groups: str, is_fitted_on_means: bool) -> str:
    text = f"{scans:,} spectra were averaged into {means:,}, by {groups!r}"
    if is_fitted_on_means:
        return f"{text}, since the calibration is for means."
    return f"{text}. The intervals are still those of single scans, on which the calibration was fitted."


@note
def correction_not_needed(
    samples: int,
    rmse_before: float,
    rmse_after: float,
    set_aside: Sequence[str],
    written: Sequence[str],
    order_matters: bool,
) -> Wording:
    """Say that a correction brings no clear gain. `written` has the two errors in the target's unit and decimals."""
    before, after = written
    more = f" {correction_set_aside(set_aside)}" if set_aside else ""
    more += f" {changed_in_file_order()}" if order_matters else ""
    return Wording(
        f"No correction is needed, as far as these {samples:,} samples can show. Their RMSEP is {before} as "
        f"it is, and would be {after} with this correction, cross-validated. That is no clear gain that matters.{more}",
        python="Predictions are left as they are. To correct them all the same, give even_if_not_needed=True.",
        command="Nothing was saved. To save the correction all the same, add --even-if-not-needed.",
        screen="The calibration is left as it is.",
    )


@note
def correction_set_aside(samples: Sequence[str]) -> str:
    return f"The correction leaves out {quoted(samples)}, far from the line of the others. Check the reference values."


@note
def checked_on_calibration_set(count: int, checked: int) -> str:
    return (
        f"The calibration was fitted on {count:,} of the {spectra_count(checked)} checked here, so these figures are "
        "flattered. For a fair check, use samples that it has not seen."
    )


@note
def checked_on_correction_set(count: int, checked: int) -> str:
    return (
        f"The correction was fitted on {count:,} of the {spectra_count(checked)} checked here, so these figures are "
        "flattered. For a fair check, use other samples."
    )
