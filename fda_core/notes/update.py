"""Notes on adding samples to a project, and on setting an old calibration beside a new one."""

from collections.abc import Sequence

from fda_core.notes.note import note
from fda_core.notes.phrases import listed, spectra_count


@note
def added(count: int, for_validation: int) -> str:
    return (
        f"Added {spectra_count(count)}: {count - for_validation:,} to the calibration set and {for_validation:,} to "
        "the validation set. Every earlier spectrum stays on its side, which the column 'split' now records."
    )


@note
def added_without_batch(count: int, column: str, was_in_order: bool) -> str:
    order = " The batches then have no order, so none is predicted from the earlier ones." if was_in_order else ""
    return (
        f"The column {column!r} gives the batches, but has no entry for {spectra_count(count)} of those added. All "
        f"without one count as a single batch of their own.{order} If they belong to others, fill in that column."
    )


@note
def already_there(samples: Sequence[str]) -> str:
    return f"Not added, since the project has the very same spectrum: {listed(samples)}."


@note
def which_to_keep(keep: str, reason: str, where: Sequence[str], errors: Sequence[str], spectra: int) -> str:
    """`where` names the targets or samples that the `reason` holds for. `errors` are a single target's, new and old."""
    reasons = {
        "worse": "the new one is clearly worse",
        "better": "it is clearly better",
        "too few": "there are too few samples to judge the new one",
        "more samples": "it was fitted on more samples, and their errors do not clearly differ",
        "no gain": "the new one is not clearly better",
    }
    text = f"Keep the {keep} calibration: {reasons[reason]}{f' for {listed(where)}' if where else ''}."
    if errors:
        new, old = errors
        text += f" RMSEP is {new} for the new and {old} for the old, on {spectra_count(spectra)} that neither has seen."
    return text


@note
def fitted_on_validation_rows(target: str, count: int) -> str:
    return (
        f"For {target!r}, {spectra_count(count)} of the validation set took part in making one of the two "
        "calibrations, and so count for neither."
    )


@note
def unknown_fitted_rows(target: str) -> str:
    return (
        f"For {target!r}, a file of an earlier release does not say which spectra it was fitted on. If those include "
        "the validation set, its figures here are flattered."
    )


@note
def made_for_other_instrument(target: str) -> str:
    return (
        f"For {target!r}, one of the calibrations was moved to another instrument. Its figures mean something only "
        "for samples that were scanned on that one."
    )
