"""Notes on batches: which were taken, and what could be measured with them."""

from collections.abc import Sequence

from fda_core._base.wording import Wording
from fda_core.notes.note import note
from fda_core.notes.phrases import quoted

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
