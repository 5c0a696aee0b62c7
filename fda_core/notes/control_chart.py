"""Notes on a control chart."""

from collections.abc import Sequence

from fda_core.notes.note import Note, note
from fda_core.notes.phrases import counted, listed


@note
def advice(remedy: str, points: int, shift: str, signals: int, harmless_beside: str, are_more: bool) -> str:
    """`harmless_beside` is the calibration's error, if the shift is small. `are_more` if unjudged runs follow."""
    latest = f"the latest {counted(points, 'run')}" + (" that could be judged" if are_more else "")
    small = f" That is small beside the calibration's own error of {harmless_beside}." if harmless_beside else ""
    earlier = f" Earlier, {counted(signals, 'run')} broke a rule." if signals else ""
    texts = {
        "none": f"Before that, {latest} broke no rule."
        if are_more
        else f"Nothing is called for: {latest} broke no rule.{earlier}",
        "repeat": (
            f"Repeat the marked runs, and check their reference values. A rule was broken in {latest}, but that shows "
            "no lasting change yet."
        ),
        "harmless": f"Nothing is called for. Over {latest}, predictions are off by {shift} on average.{small}",
        "bias correction": (
            f"A bias correction is called for. Over {latest}, predictions are off by {shift} on average.{small} Rule "
            "out a change in the check sample itself first."
        ),
        "transfer": (
            f"A transfer is called for. In {latest}, most spectra are spectral outliers, and in the same way, as after "
            "a change in the instrument. If it is the product that has changed, add new samples instead."
        ),
        "new samples": (
            f"New samples are called for. In {latest}, the errors or the spectra vary in ways that the calibration "
            "does not know, which no correction can mend. Add such samples and fit again."
        ),
        "service": (
            f"Check the instrument and the check samples. In {latest}, the same samples scatter more than at first, "
            "which no change to the calibration can mend."
        ),
    }
    return texts[remedy]


@note
def latest_not_judged(runs: int, are_unusable: bool, advice: str) -> str:
    cause = (
        "Find what is wrong with the spectra, and repeat" if are_unusable else "There is nothing to set them against"
    )
    return f"The latest {counted(runs, 'run')} could not be judged. {cause}. {advice}"


def with_unjudged(advice: Note, runs: int, are_unusable: bool) -> Note:
    return latest_not_judged(runs, are_unusable, str(advice)) if runs else advice


@note
def in_order_of(column: str | None, first: str, last: str, are_ids: bool) -> str:
    if column is None:
        return "The runs are taken in the order of the file."
    source = "the dates that are their ids" if are_ids else f"the column {column!r}"
    return f"The runs are in the order of {source}, from {first} to {last}."


@note
def corrected_since(run: int) -> str:
    return f"The calibration was corrected by the runs from {run:,} on, so the advice rests on those and later ones."


@note
def limits_from_error(error: str, is_given: bool, batch: str | None) -> str:
    own = f"the error to expect in a new {batch}" if batch else "the calibration's own error"
    source = "the standard deviation that was given" if is_given else own
    return f"Each point is a prediction less its reference value. The limits are 2 and 3 times {source}, {error}."


@note
def limits_from_baseline(runs: int, first: int, last: int, is_given: bool) -> str:
    source = "the standard deviation that was given" if is_given else "the differences between neighbouring runs"
    return (
        "The same samples come back again and again, so each point is a prediction less what that sample gave at "
        f"first. Of runs {first:,} to {last:,}, {runs:,} set those values, and the limits come from {source}. "
        "That shows changes, but not whether the predictions were right to begin with."
    )


@note
def not_charted(samples: Sequence[str], cause: str) -> str:
    return f"Not on the chart, since {cause}: {listed(samples)}."


@note
def scans_averaged(scans: int, runs: int) -> str:
    return f"Scans of one sample in one run were averaged: {scans:,} spectra give {counted(runs, 'point')}."
