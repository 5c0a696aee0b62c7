"""Notes on batches: which were taken, and what could be measured with them."""

from collections.abc import Sequence

from fda_core._base.wording import Wording
from fda_core.notes.note import note
from fda_core.notes.phrases import quoted, spectra_count

_IGNORE_THEM = {
    "python": 'To ignore them, give batches="none".',
    "command": "To ignore them, use --batches none.",
    "screen": "To ignore them, change “Batches” on the Data screen.",
}


@note
def batches_chosen(by: str, noun: str, count: int) -> Wording:
    return Wording(
        f"The samples come in {count:,} batches, by {by!r}. So the error is also measured for a new {noun}, and that "
        "is the one to expect.",
        **_IGNORE_THEM,
    )


@note
def no_batch_held_out(by: str, noun: str, classes: Sequence[str]) -> str:
    lacking = f"none of {quoted(classes)} is left" if classes else "too little is left"
    return (
        f"The error for a new {noun} cannot be measured: without one batch of {by!r}, {lacking} to calibrate on. "
        "All errors are for more samples from the known batches, and a new one may err more."
    )


@note
def dates_give_no_batches(cause: str) -> str:
    return f"{cause} Until then the dates give no batches, and the errors are for more of the same samples."


@note
def without_a_batch(count: int, by: str, noun: str) -> str:
    return (
        f"There is no single batch of {by!r} for {spectra_count(count)}. They may belong to any, so they take no part "
        f"in predicting a new {noun}. They are predicted as one more batch."
    )


@note
def one_large_batch(noun: str, left: int, total: int) -> str:
    return (
        f"Without the largest batch, only {left:,} of {total:,} spectra are left to calibrate on. The error in a new "
        f"{noun} is mostly that of so small a model, and is probably too high."
    )


@note
def repeat_scans_stay(noun: str) -> str:
    return (
        f"EPO keeps its repeat scans while a batch is held out. So the error holds only for a new {noun} whose "
        "conditions were among those scans."
    )


@note
def fails_in_new_batch(noun: str, figure: str, known: str, new: str) -> str:
    return (
        f"Nothing is recommended, since no method does clearly better than guessing in a new {noun}. There, the best "
        f"{figure} is {new}, against {known} within known ones. If you will only meet those, set the batches to none."
    )


@note
def rough_intervals(noun: str, count: int) -> str:
    return f"The intervals are for a new {noun}. They are rough, since only {count} could be tried."


@note
def identity_batches_chosen(by: str) -> Wording:
    return Wording(f"The genuine samples were taken to come in batches, by {by!r}.", **_IGNORE_THEM)


@note
def identity_ignores_batches(by: str, noun: str) -> str:
    return (
        f"The limit cannot come from the batches of {by!r}: without the largest, too few genuine samples are left. It "
        f"comes from the order of the rows, and a new {noun} may be rejected more often than the level says."
    )


@note
def rough_limit(noun: str, count: int) -> str:
    return f"The limit is for a new {noun}. It is rough, since only {count} could be tried."
